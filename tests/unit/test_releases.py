import json

import pytest
import yaml

from plugins.plugin_utils._base.bundled import bundled
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._base.versions import Version, parse_version
from plugins.plugin_utils._installers.kubespray import releases, source
from tests.fake.ansible import first_install


def checkout(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return source.from_checkout(folder, "given", lambda path: yaml.safe_load(path.read_bytes()))


def defaulting_to(kubernetes):
    return {"roles/kubespray-defaults/defaults/main.yaml": {"kube_version": kubernetes}}


def test_every_history_starts_at_the_oldest_release_and_is_in_order():
    generated, reviewed = bundled(releases.GENERATED), bundled(releases.REVIEWED)
    for name, history in {**generated["defaults"], **generated["facts"], **reviewed["behaviour"]}.items():
        versions = [parse_version(since) for since in history]
        assert versions == sorted(versions), name
        assert versions[0] == releases.oldest() and versions[-1] <= releases.newest(), name


@pytest.mark.parametrize(("release", "algorithm"), [("2.18.2", "aescbc"), ("2.19", "secretbox"), ("3.0", "secretbox")])
def test_a_value_holds_until_the_next_change(release, algorithm):
    assert releases.defaults(parse_version(release))["kube_encryption_algorithm"] == algorithm


def test_a_variable_is_absent_before_its_first_release():
    assert "kube_apiserver_feature_gates" not in releases.defaults(Version(2, 18))
    assert releases.defaults(Version(2, 19))["kube_apiserver_feature_gates"] == []


def test_without_a_release_only_what_never_changed_is_known():
    variables = first_install({"cp1": {}}, belay_kubespray_version=None).variables
    assert variables.value("kube_encryption_resources") == ["secrets"]
    for name in ("kube_encryption_algorithm", "kube_version"):
        assert "depends on the release" in variables.variable(name).reason


@pytest.mark.parametrize(
    ("kubernetes", "files", "release"),
    [
        ("v1.23.7", {}, "2.19.0"),
        ("v1.23.17", {}, "2.19.0"),
        ("v1.27.7", {"galaxy.yml": {"version": "2.22.1"}}, "2.23.1"),
        ("v1.27.7", {"galaxy.yml": ""}, "2.23.1"),
        ("v1.27.7", {"MANIFEST.json": {"collection_info": {"version": "2.22.1"}}}, "2.23.1"),
        ("v1.27.7", {"galaxy.yml": {"version": "2.24.1"}}, "2.24.1"),
        ("{{ newest }}", {"MANIFEST.json": {"collection_info": {"version": "2.40.0"}}}, "2.40.0"),
        ("{{ newest }}", {}, None),
    ],
)
def test_the_release_of_a_checkout(kubernetes, files, release, tmp_path):
    assert checkout(tmp_path, {**defaulting_to(kubernetes), **files}).release == parse_version(release)


@pytest.mark.parametrize("manifest", ["", "[]", "{}"])
def test_a_damaged_manifest_is_refused(manifest, tmp_path):
    with pytest.raises(Refusal, match=r"MANIFEST\.json is damaged"):
        checkout(tmp_path, {**defaulting_to("v1.28.6"), "MANIFEST.json": manifest})


def test_a_release_before_the_oldest_is_refused(tmp_path):
    with pytest.raises(Refusal, match=r"older than Kubespray 2\.18"):
        checkout(tmp_path, defaulting_to("v1.21.6"))
    with pytest.raises(Refusal, match=r"knows 2\.18\.0 and later"):
        source.from_release_data(Version(2, 17, 1))


def test_the_control_plane_role_outranks_the_shared_defaults_and_the_shim_is_ignored(tmp_path):
    found = checkout(
        tmp_path,
        {
            "roles/kubespray-defaults/defaults/main.yml": {"shim": 1},
            "roles/kubespray_defaults/defaults/main/main.yml": {"a": "shared", "b": "shared"},
            "roles/kubespray_defaults/vars/main/checksums.yml": {"c": "constant"},
            "roles/kubernetes/control-plane/defaults/main/main.yml": {"b": "role"},
            "roles/kubernetes/control-plane/defaults/main/empty.yml": "---\n",
        },
    )
    assert (found.defaults, found.constants) == ({"a": "shared", "b": "role"}, {"c": "constant"})
    assert source.checkout_holding(tmp_path / "playbooks" / "cluster.yml") == tmp_path
    assert source.checkout_holding(tmp_path / "inventory" / "site.yml") is None

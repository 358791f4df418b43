"""The upgrade checks' data against Kubespray's tags, and its sample inventories against the checks."""

import functools
import io
import re
import subprocess
import tarfile

import pytest
import yaml

from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._installers.kubespray import releases
from plugins.plugin_utils._installers.kubespray.source import from_checkout
from plugins.plugin_utils._installers.openshift.run import facts
from plugins.plugin_utils._kube.kubeadm_config import PROGRAMS
from plugins.plugin_utils._model.run import Run
from tests.fake.installed import InstalledCluster

TAGS = facts.data("releases")["tags"].split()
SAMPLES = [f"2.{minor}.0" for minor in range(24, 32)]
DEFAULTS = (":(glob)roles/**/defaults/**", ":(glob)roles/**/vars/**")


def some(tags, *usual):
    return [pytest.param(tag, marks=() if tag in usual else pytest.mark.exhaustive) for tag in tags]


def git(kubespray_dir, *arguments):
    return subprocess.run(["git", "-C", kubespray_dir, *arguments], capture_output=True).stdout


def export(kubespray_dir, tag, folder):
    """Only its variables, and its sample."""
    galaxy = ["galaxy.yml"] * (facts.version(tag) >= (2, 22))
    archive = git(kubespray_dir, "archive", f"v{tag}", "--", *DEFAULTS, "inventory/sample", *galaxy)
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, [member for member in tar if member.isfile()], filter="data")
    return folder


def merged(paths, load=lambda path: yaml.load(path.read_bytes(), yaml.CSafeLoader)):
    loaded = map(load, sorted(paths))
    return {name: value for variables in loaded if isinstance(variables, dict) for name, value in variables.items()}


def mentioned(kubespray_dir, tag, names, *but):
    patterns = [word for name in names for word in ("-e", name)]
    return set(git(kubespray_dir, "grep", "-ohwF", *patterns, f"v{tag}", "--", "roles", *but).decode().split())


@pytest.mark.parametrize("tag", some(TAGS, "2.26.0", "2.31.0"))
def test_defaults_and_versions(kubespray_dir, tmp_path, monkeypatch, tag):
    checkout, release = export(kubespray_dir, tag, tmp_path / "kubespray"), facts.version(tag)
    run = Run(InstalledCluster(tmp_path, control_plane=1, workers=0), {}, ())
    source = from_checkout(checkout, "a test", run.load_yaml)
    others = (path for path in checkout.glob("roles/**/defaults/**/*.y*ml") if "win_nodes" not in path.parts)
    variables = {**merged(others, run.load_yaml), **source.defaults, **source.constants}

    def value(name, **more):
        return run.template(variables[name], {**variables, **more})

    for name in facts.data("releases")["defaults"]:
        ours = facts.default(name, release)
        if name.endswith("_version"):
            assert parse_version(ours) == parse_version(value(name)), name
        elif name == "calico_network_backend" and release < (2, 19):  # Only its template has the default.
            assert name not in variables
        elif ours is not None:
            assert ours == value(name), name
    lowest = parse_version(value("kube_version_min_required"))
    theirs = {it for it in map(parse_version, variables["kubelet_checksums"]["amd64"]) if it >= lowest}
    assert set(facts.installable(release)) == theirs
    spelled = "v" * facts.behaviour("versions_have_v", release)
    assert value("kube_version").startswith(f"{spelled}1.")
    for target in {it[:2]: it for it in sorted(theirs) if it[:2] <= parse_version(value("kube_version"))[:2]}.values():
        assert spelled + facts.etcd_of(release, target) == value("etcd_version", kube_version=f"{spelled}{target}")


@pytest.mark.parametrize("tag", some(facts.data("variables")["removed"], "2.23.0", "2.31.0"))
def test_removed_variables_are_read_until_then_and_never_again(kubespray_dir, tag):
    data = facts.data("variables")
    names = set(data["removed"][tag].split()) - set(data["asserted"])
    assert mentioned(kubespray_dir, TAGS[TAGS.index(tag) - 1], names) == names
    for later in {tag, TAGS[-1]}:
        # A default may outlive its last use.
        assert mentioned(kubespray_dir, later, names, ":!*/defaults/*") == set(), later


@pytest.mark.parametrize("tag", some(TAGS, "2.26.0", "2.30.0"))
def test_behaviour(kubespray_dir, tag):
    def has(text, folder="roles"):
        return bool(git(kubespray_dir, "grep", "-lF", "-e", text, f"v{tag}", "--", folder))

    ours = functools.partial(facts.behaviour, release=facts.version(tag))
    assert ours("first_by_inventory") != has("joined_control_planes")
    assert ours("only_first_applies") == has("kubeadm upgrade node", "roles/kubernetes/control-plane/tasks")
    assert ours("heeds_kubeadm_preflight") == has("kubeadm_ignore_preflight_errors")
    assert ours("heeds_ipip") == has("{{ ipip_mode }}")
    assert ours("has_ipv6_stack") == has("ipv6_stack")
    assert ours("heeds_etcd_kubeadm_enabled") == (has("etcd_kubeadm_enabled") and not has("_enabled` is removed"))
    assert ours("enforces_etcd_floor") == has("upgrade etcd to 3.5.26")
    assert (ours("facts_outside_limit") == "first_only") == has("ansible_play_hosts_all + [groups")
    assert (ours("facts_outside_limit") in ("cached", "computed")) == has("does not have a fact cache")
    assert (ours("facts_outside_limit") == "computed") == has("main_access_ip")


@pytest.mark.parametrize("tag", some(SAMPLES, "2.24.0", "2.28.0", "2.31.0"))
def test_the_sample_inventory_is_quiet(kubespray_dir, tmp_path, monkeypatch, tag):
    """Before a first install, and on the cluster that the release before it left."""
    checkout, release = export(kubespray_dir, tag, tmp_path / "kubespray"), facts.version(tag)
    sample = merged(checkout.glob("inventory/sample/group_vars/**/*.yml"))
    before = facts.version(f"2.{release.minor - 1}.0")
    now, target = (facts.version(releases.facts("defaults", it)["kube_version"]) for it in (before, release))
    for with_checkout in ({"belay_kubespray_dir": str(checkout)}, {}):
        folder = tmp_path / f"hosts{len(with_checkout)}"
        cluster = InstalledCluster(folder, str(now))
        (folder / "group_vars").symlink_to(checkout / "inventory/sample/group_vars")
        for member in cluster.etcd:
            member["version"] = facts.etcd_of(before, now)
        cluster.runc = facts.default("runc_version", before)
        assert cluster.judge("upgrade", tag, **sample, **with_checkout).is_clean()

        cluster = InstalledCluster(folder, str(target))
        for member in cluster.etcd:
            member["version"] = facts.etcd_of(release, target)
        for operation in ("cluster", "scale"):
            assert cluster.judge(operation, tag, **sample, **with_checkout).is_clean()
        assert cluster.judge("upgrade", tag, verify=True, **sample, **with_checkout).is_clean()
        for manifest in folder.glob("*/etc/kubernetes/manifests/*"):
            manifest.unlink()
        assert cluster.judge("cluster", tag, **sample, **with_checkout).is_clean()


def test_the_hardening_guide_is_quiet(kubespray_dir, tmp_path, monkeypatch):
    guide = git(kubespray_dir, "show", "v2.30.0:docs/operations/hardening.md").decode()
    variables = yaml.safe_load(guide.partition("```yaml\n")[2].partition("```")[0])
    checkout = export(kubespray_dir, "2.30.0", tmp_path / "kubespray")
    assert "kubelet_secure_addresses" in variables
    assert InstalledCluster(tmp_path).judge(belay_kubespray_dir=str(checkout), **variables).is_clean()


def test_each_variable_makes_its_flag(kubespray_dir):
    path = "v2.30.0:roles/kubernetes/control-plane/templates/kubeadm-config.v1beta4.yaml.j2"
    template = git(kubespray_dir, "show", path).decode()
    for component, rules in facts.data("settings")["flags"].items():
        section = re.search(rf"\n{PROGRAMS[component]}:\n(.*?)\n[\w-]", template, re.DOTALL).group(1)
        assert f"for key in {facts.data('settings')['extra_arguments'][component]} " in section
        for name, rule in rules.items():
            flag = f"- name: {rule['flag']}\n"
            assert re.search(rf"if {name} %}}\n +{flag}" if rule.get("switch") else rf"{flag}.*\b{name}\b", section), (
                name
            )


def test_the_checkout_has_the_last_word(kubespray_dir, tmp_path, monkeypatch):
    checkout = export(kubespray_dir, "2.30.0", tmp_path / "kubespray")
    judge = functools.partial(InstalledCluster(tmp_path).judge, belay_kubespray_dir=str(checkout))
    assert judge(kube_version="1.34.9").only("version_unknown", "error")
    assert judge(kube_pods_subnets="10.244.0.0/16").only("variable_unread", "warning")
    (checkout / "roles/kubespray_defaults/defaults/main/zz_fork.yml").write_text(
        "krew_enabled: false\ndns_domain: fork"
    )
    assert judge(krew_enabled=True).only("fixed_setting", "error").subject == "dns_domain"

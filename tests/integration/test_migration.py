"""Each kind of migration on three real API servers, with a client at work throughout."""

import re

import pytest
import yaml

from plugins.plugin_utils._changes.encryption.texts import MARKER
from tests.integration.migrating import AESCBC, KUBESPRAY, MIGRATE, files, objects, readable_after_a_restart
from tests.lab import binaries
from tests.lab.cluster import Lab, wait_for
from tests.lab.encryption import KEY_A, config, forms_of, provider
from tests.lab.traffic import SECRETS, Traffic

MAPS, WIDGETS = "/api/v1/namespaces/default/configmaps", "/apis/example.com/v1/widgets"
FOLDERS = {"secrets": "secrets", "configmaps": "configmaps", "widgets.example.com": "example.com/widgets"}
WIDGET_DEFINITION = {
    "metadata": {"name": "widgets.example.com"},
    "spec": {
        "group": "example.com",
        "scope": "Cluster",
        "names": {"plural": "widgets", "kind": "Widget"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
            }
        ],
    },
}
THREE = list(FOLDERS)
exhaustive = pytest.mark.exhaustive


def to(algorithm, resources=("secrets",), **extra):
    return algorithm, list(resources), extra


DECRYPT = to("identity", [], belay_encryption_allow_decrypt=True)
FEWER = {"belay_encryption_allow_decrypt": True}
DEFAULT = binaries.DEFAULT_KUBERNETES
# With those of the kill matrix, which go the other way round, these cover every pair of providers.
AROUND = [
    to("aescbc", ["*.*"]),
    to("aesgcm", THREE, **FEWER),
    to("secretbox", **FEWER),
    to("secretbox", belay_encryption_rotate="q1"),
]
# In every CI run, the host scenario migrates three servers under traffic.
JOURNEYS = [
    pytest.param("kubespray", "1.31", AESCBC, [to("secretbox")], id="1.31", marks=exhaustive),
    pytest.param("kubespray", "1.25", AESCBC, [to("secretbox")], id="1.25", marks=exhaustive),
    pytest.param(
        "kubespray",
        DEFAULT,
        config(provider("secretbox", key=KEY_A)),
        AROUND,
        id="providers-resources-and-rotation",
        marks=exhaustive,
    ),
    pytest.param("kubeadm", DEFAULT, None, [to("aesgcm", THREE), DECRYPT], id="enable-and-decrypt", marks=exhaustive),
]


def fill(lab):
    lab.api.create_secrets(30)
    lab.api.ok("POST", SECRETS, {"metadata": {"name": "frozen"}, "immutable": True, "stringData": {"a": "b"}})
    lab.api.ok("POST", MAPS, {"metadata": {"name": "settings"}, "data": {"a": "b"}})
    lab.api.ok("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", WIDGET_DEFINITION)
    widget = {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "one"}, "spec": {"size": 1}}
    wait_for("custom resource", lambda: lab.api.request("POST", WIDGETS, widget)[0] == 201)


def variables(layout, algorithm, resources):
    if layout == "kubeadm":
        return {
            "belay_installer": "kubeadm",
            "belay_encryption_provider": algorithm,
            "belay_encryption_resources": resources,
        }
    wanted = {"kube_encryption_algorithm": algorithm, "kube_encryption_resources": resources}
    return {**KUBESPRAY, **(wanted if resources else {"kube_encrypt_secret_data": False})}


@pytest.mark.parametrize(("layout", "version", "start", "targets"), JOURNEYS)
def test_every_object_stays_identical_and_no_request_fails_to_decrypt(controller, layout, version, start, targets):
    with Lab(3, start, layout=layout, version=version) as lab:
        fill(lab)
        manifests = [yaml.safe_load(host.manifest.read_bytes()) for host in lab.hosts]
        for algorithm, resources, extra in targets:
            controller.write_inventory(lab.hosts, **variables(layout, algorithm, resources), kube_version=lab.version)
            before, restarts = objects(lab.api, SECRETS, MAPS, WIDGETS), len(lab.restarts())
            old_key = controller.credentials.read_bytes() if controller.credentials.exists() else None
            with Traffic(lab) as traffic:
                run = controller.play(MIGRATE, "-vvv", "--diff", **extra).succeeded()
            assert traffic.failures == [] and min(traffic.succeeded[kind] for kind in ("read", "write", "page")) > 10
            planned = int(re.search(r"with (\d+) restarts", run.text)[1])
            assert lab.restarts()[restarts:] == ["cp1", "cp2", "cp3"] * (planned // 3)
            for resource, folder in FOLDERS.items():
                encrypted = resource in resources or any(name.startswith("*") for name in resources)
                assert {prefix.partition(":")[0] for prefix in lab.stored_prefixes(folder)} == {
                    algorithm if encrypted else "plaintext"
                }
            if layout == "kubespray" and resources:
                key = controller.credentials.read_bytes().strip()
                assert set(lab.stored_prefixes()) == {f"{algorithm}:key"} and key != (old_key or b"").strip()
                assert not any(form in run.output for form in forms_of(key))
            after = objects(lab.api, SECRETS, MAPS, WIDGETS)
            assert {name: after[name] for name in before} == before
            assert traffic.written <= {name for _path, name in after}

            settled = files(lab)
            again = controller.play(
                MIGRATE, "belay.k8s.preflight", belay_operation="upgrade", belay_checks="encryption.*", **extra
            )
            assert again.is_clean() and "changed=0" in again.output and files(lab) == settled
        assert readable_after_a_restart(lab, after, SECRETS, MAPS, WIDGETS)
        if not resources:
            assert [yaml.safe_load(host.manifest.read_bytes()) for host in lab.hosts] == manifests
            assert lab.kubeadm_api_server() == {} and not list(lab.hosts[0].path("/etc").rglob("*encryption*.yaml"))


@pytest.mark.parametrize(
    "version", [pytest.param(v, marks=exhaustive) for v in ("1.29.4", "1.30.3", "1.32.3", "1.33")] + ["1.25"]
)
def test_the_api_server_ignores_the_second_document(version):
    with Lab(1, AESCBC + MARKER, version=version) as lab:
        lab.api.create_secrets(1)
        assert lab.stored_prefixes() == {"aescbc:key": 1}


@exhaustive
@pytest.mark.parametrize("version", ["1.31", binaries.DEFAULT_KUBERNETES])
def test_automatic_reload_is_used_where_it_is_on(controller, version):
    with Lab(1, AESCBC, version=version, flags={"encryption-provider-config-automatic-reload": "true"}) as lab:
        lab.api.create_secrets(5)
        before = objects(lab.api)
        controller.write_inventory(lab.hosts, **KUBESPRAY)
        assert "Outage" not in controller.play(MIGRATE).succeeded().output
        assert lab.restarts() == ["cp1"] and lab.stored_prefixes() == {"secretbox:key": 5}
        assert readable_after_a_restart(lab, before)

"""The reader as a module, against values that a real API server wrote."""

import pytest

from plugins.module_utils._portable.etcd import Etcdctl, Gateway, connect
from plugins.module_utils._portable.etcd_pages import scan
from plugins.plugin_utils._kube.static_pod import read_static_pod
from tests.lab import binaries
from tests.lab.cluster import Lab
from tests.lab.encryption import IDENTITY, KEY_A, KEY_B, KEY_C, config, document, entry, provider
from tests.lab.serving import host_at

COUNT = {"belay.k8s.encryption_config_info": {"count_stored": True}}
# The name has a colon, as k3s' have; the AES key has 16 bytes.
PROVIDERS = [provider("aescbc", **{"a:1": KEY_A[:16]}), provider("aesgcm", b=KEY_B), provider("secretbox", c=KEY_C)]
EXPECTED = {("identity", None, 2), ("aescbc", "a:1", 3), ("aesgcm", "b", 4), ("secretbox", "c", 700)}


@pytest.fixture(scope="module")
def shared_lab():
    with Lab(1, document(entry(IDENTITY))) as lab:
        lab.api.create_secrets(2, "plain")
        for index, count in enumerate((3, 4, 700)):
            lab.configure(config(*PROVIDERS[index::-1]))
            lab.restart()
            lab.api.create_secrets(count, f"under-{index}")
        yield lab


@pytest.fixture
def lab(shared_lab, controller):
    shared_lab.configure(config(*PROVIDERS[::-1]))
    controller.write_inventory(shared_lab.hosts, group="control_plane")
    return shared_lab


def counts(result, readable=True):
    return {(row["provider"], row["name"], row["count"]) for row in result["stored"] if row["readable"] == readable}


def test_it_counts_what_etcd_holds_and_proves_that_the_keys_open_it(lab, controller):
    _run, result = controller.task(COUNT, "--check")
    assert counts(result) == EXPECTED and result["all_readable"] and result["valid"] and not result["changed"]
    secrets = result["resources"]["secrets"]
    assert secrets["write"]["provider"] == "secretbox" and [key["name"] for key in secrets["read"]] == [
        "c",
        "b",
        "a:1",
        None,
    ]
    assert {row["fingerprint"] for row in result["stored"]} == {key["fingerprint"] for key in secrets["read"]}


def test_the_right_names_with_the_wrong_keys_open_nothing(lab, controller):
    lab.configure(
        config(provider("secretbox", c=KEY_A), provider("aesgcm", b=KEY_A), provider("aescbc", **{"a:1": KEY_A}))
    )
    _run, result = controller.task(COUNT)
    assert counts(result, readable=False) == EXPECTED - {("identity", None, 2)} and not result["all_readable"]


def test_a_path_and_a_version(lab, controller):
    lab.hosts[0].write("/root/draft.yaml", config(*PROVIDERS, resources=["*.apps"]) + "extra: 1\n")
    for version, problems in (("v1.30", []), (1.31, ["/root/draft.yaml: the file has the unknown field 'extra'"])):
        _run, result = controller.task(
            {"belay.k8s.encryption_config_info": {"path": "/root/draft.yaml", "kube_version": version}}
        )
        assert result["problems"] == problems and list(result["resources"]) == ["*.apps"]


def test_a_host_without_an_api_server_is_named(lab, controller):
    _run, result = controller.task({**COUNT, "delegate_to": "w1"}, ansible_python_interpreter=binaries.host_python())
    assert result["failed"] and "does not exist on w1" in result["msg"]


def test_preflights_sample_finds_plaintext_left_and_an_unlisted_resource(lab, controller):
    lab.restart()
    run = controller.preflight().succeeded()
    assert run.ids() == {"encryption.plaintext_left"} and "etcd holds 2 secrets as plaintext" in run.text
    lab.configure(config(*PROVIDERS, resources=["configmaps"]))
    controller.preflight().failed("encryption.unreadable", "700 secrets", "not for these resources")


def test_etcd_needs_no_gateway(lab, controller):
    lab.start_etcd("--enable-grpc-gateway=false")
    assert counts(controller.task(COUNT)[1]) == EXPECTED
    # Python 2 cannot speak gRPC, and has only etcdctl then.
    host, (etcd,) = host_at(lab.hosts[0].root), read_static_pod(lab.hosts[0].manifest.read_bytes()).etcd_stores()
    host.bin_dir = "/usr/local/bin"
    lab.hosts[0].path("/usr/local/bin/etcdctl").symlink_to(binaries.etcd() / "etcdctl")
    client = connect(host, etcd, [Gateway, Etcdctl])
    keys = [value.key.decode() for page in scan(client, b"/registry/secrets/") for value in page.values]
    assert isinstance(client, Etcdctl) and keys == list(lab.stored())
    lab.start_etcd()

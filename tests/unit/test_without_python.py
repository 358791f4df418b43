"""What the shell of a host without Python answers, against what the module would."""

import subprocess

import pytest

from plugins.module_utils._portable.dispatch import answer
from plugins.module_utils._portable.reads import READS
from plugins.plugin_utils._ansible.without_python import replies_without_python
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._model.host import PATTERNS, traces_arguments
from plugins.plugin_utils._model.layout import Layout
from plugins.plugin_utils._transport.fleet import Request
from tests.lab.serving import host_at

MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml"
TRACES = Request("cluster_traces", **{**traces_arguments(Layout(), "cp1"), "etcd_data": "/data/etcd"})
EVERY_TRACE = [
    MANIFEST,
    "/data/etcd/member",
    *(pattern.replace("*", "x") for kind in PATTERNS for pattern in TRACES.wire["arguments"]["patterns"][kind]),
]
FOLDERS = {"config_dir": "/etc/kubernetes", "manifest_dir": "/etc/kubernetes/manifests"}
REQUESTS = [
    TRACES,
    Request("read_file", path=MANIFEST),
    Request("find_files", folder="/etc/cni/net.d", pattern="*.conf*"),
    Request("kubelet_files", config_dir="/etc/kubernetes"),
    Request("installed_state", **FOLDERS, etcd_cert_dir="/etc/ssl/etcd/ssl", downloads="/tmp/releases"),
    Request("kernel_settings", names=["vm.overcommit_memory", "kernel.panic"]),
]


@pytest.fixture
def root(tmp_path):
    """With a name that a shell would take apart."""
    folder = tmp_path / "it's a $(touch hacked) *"
    folder.mkdir()
    return folder


def write(root, path, text=""):
    file = root / path.lstrip("/")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def replies(root, *requests, shell="sh"):
    def run(command):
        return subprocess.run([shell, "-c", command], capture_output=True, text=True, cwd=root.parent).stdout

    batch = {"host": {"root": str(root)}, "requests": [request.wire for request in requests]}
    return replies_without_python(run, batch, TRACES)


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_new_host_answers_as_it_would_with_python(root, shell):
    write(root, "/etc/hostname", "W1\n")
    write(root, "/etc/cni/net.d/87 podman's.conflist", "{}")
    write(root, "/usr/lib/sysctl.d/50-default.conf", "# A long comment.\n" * 20 + "kernel.panic = 3\n")
    write(root, "/proc/sys/vm/overcommit_memory", "0\n")
    (root / "etc/kubernetes/manifests").mkdir(parents=True)
    expected = [answer(host_at(root), request.wire, READS, None) for request in REQUESTS]
    assert all("value" in reply for reply in expected) and expected[-1]["value"]["boot"]
    assert replies(root, *REQUESTS, shell=shell) == expected
    assert list(root.parent.iterdir()) == [root]


@pytest.mark.parametrize("trace", EVERY_TRACE)
def test_any_trace_of_a_cluster_refuses_all_answers(root, trace):
    write(root, trace)
    with pytest.raises(Refusal, match=f"it has {trace}"):
        replies(root, Request("kubelet_files", config_dir="/etc/kubernetes"))


def test_a_file_that_only_python_can_read_fails_its_request_alone(root):
    write(root, "/own/keys.yaml", "a key")
    write(root, "/usr/lib/systemd/system/kubelet.service")
    file, kubelet, other = replies(root, Request("read_file", path="/own/keys.yaml"), REQUESTS[3], REQUESTS[1])
    assert "/own/keys.yaml" in file["error"] and "kubelet.service" in kubelet["error"] and other == {"value": None}


def test_what_needs_the_network_or_a_program_is_not_answered_from_the_controller(root):
    served = Request("read_trust", wanted=[["served", "https://127.0.0.1:1", None, None]])
    assert [reply["kind"] for reply in replies(root, served, Request("host_identity"))] == ["no_python"] * 2


def test_a_root_that_is_missing_or_has_a_link_out_of_it_proves_nothing(root):
    with pytest.raises(Refusal, match="could not look into"):
        replies(root / "missing")
    write(root, "/elsewhere/manifests/kube-apiserver.yaml")
    (root / "etc").mkdir()
    (root / "etc/kubernetes").symlink_to("/elsewhere")
    with pytest.raises(Refusal, match="a link that leaves belay_root"):
        replies(root)

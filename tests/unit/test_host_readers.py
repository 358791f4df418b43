"""What the host code makes of machines and objects that are set up in less usual ways."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from plugins.module_utils._portable.errors import HostError
from plugins.module_utils._portable.files import find_files, read_bytes, text_of
from plugins.module_utils._portable.flags import parse_flags
from plugins.module_utils._portable.identity import host_identity
from plugins.module_utils._portable.machine_network import machine_network
from plugins.module_utils._portable.pem import public_view, with_blocks
from plugins.module_utils._reads import webhooks
from plugins.module_utils._reads.crashes import last_crash
from plugins.module_utils._reads.endpoints import _summary
from plugins.module_utils._reads.head_requests import proxies_of_go
from plugins.module_utils._reads.kubelet import kubelet_files
from plugins.module_utils._reads.programs import _network_fault
from plugins.module_utils._reads.questions import answer_questions
from plugins.plugin_utils._installers.kubespray.flags import own_flag
from plugins.plugin_utils._kube.config.flags import flag_defects
from plugins.plugin_utils._kube.flags import flags_from
from plugins.plugin_utils._kube.kubelet import KubeletFlag, KubeletSettings
from plugins.plugin_utils._kube.static_pod import APISERVER, StaticPod, command_words
from plugins.plugin_utils._model.planned import WantedFlag
from tests.lab.serving import host_at

OWN_NETWORK = ["unshare", "--map-root-user", "--net", "sh", "-ec"]
LINKS = "ip link add eth0 type veth peer name eth1; for name in lo eth0 eth1; do ip link set $name up; done"
FIRST, SECOND = "ip address add 192.0.2.9/24 dev eth0", "ip address add 198.51.100.9/24 dev eth0"
SIX = "ip address add 2001:db8::9/64 dev eth0 nodad"
PRINT_DEFAULTS = """
from plugins.module_utils._portable.host import Host
from plugins.module_utils._portable.identity import host_identity
found = host_identity(Host(None, {}))
print(found['default_address'], found['default_address6'])
"""


@pytest.fixture(scope="module")
def can_have_a_network():
    if subprocess.run(["env", *OWN_NETWORK, LINKS], capture_output=True).returncode:
        pytest.skip("it needs ip, and a network namespace of its own")


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ([FIRST, SIX], "None None"),
        ([FIRST, SIX, "ip route add unreachable default", "ip -6 route add unreachable default"], "None None"),
        ([FIRST, SECOND, "ip route add default via 192.0.2.1"], "192.0.2.9 None"),
        ([FIRST, SECOND, "ip route add default via 198.51.100.1"], "198.51.100.9 None"),
        (
            [FIRST, "ip address add 203.0.113.9 dev lo", "ip route add default via 192.0.2.1 src 203.0.113.9"],
            "203.0.113.9 None",
        ),
        ([FIRST, "ip route add default via 192.0.2.1 table 7", "ip rule add table 7"], "192.0.2.9 None"),
        ([SIX, "ip -6 route add default via 2001:db8::1"], "None 2001:db8::9"),
        (["ip address add fe80::9/64 dev eth0 nodad", "ip -6 route add default via fe80::1 dev eth0"], "None None"),
    ],
)
def test_the_default_address_is_the_one_that_the_kernel_would_send_from(can_have_a_network, commands, expected):
    script = "; ".join([LINKS, *commands, '"$0" -Sc "$1"'])
    printed = subprocess.check_output(
        [*OWN_NETWORK, script, sys.executable, PRINT_DEFAULTS], cwd=Path(__file__).parents[2], text=True
    )
    assert printed.strip() == expected


def test_a_hosts_file_may_be_of_any_size(tmp_path):
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/hostname").write_text("w1\n")
    (tmp_path / "etc/hosts").write_text(f"0.0.0.0 {'a' * 60}.example.org\n" * 20000 + "192.0.2.9 w1.example.org\n")
    assert host_identity(host_at(tmp_path))["aliases"] == ["w1.example.org"]
    assert not machine_network(host_at(tmp_path), [], [])["names_localhost"]


def test_dev_null_is_an_empty_file_of_settings_but_no_file_to_replace(tmp_path):
    host, link, pipe = host_at("/"), tmp_path / "masked.conf", tmp_path / "pipe"
    link.symlink_to(os.devnull)
    os.mkfifo(pipe)
    assert text_of(host, str(link)) == ""
    assert machine_network(host, [os.devnull], [])["name_servers"] == {os.devnull: []}
    for read, path in ((read_bytes, link), (text_of, pipe)):
        with pytest.raises(HostError, match="not a regular file"):
            read(host, str(path))


def test_a_search_by_content_passes_over_a_folder(tmp_path):
    (tmp_path / "manifests/old").mkdir(parents=True)
    for name in ("kms", "other"):
        (tmp_path / f"manifests/{name}.yaml").write_text(f"/run/{name}.sock")
    assert find_files(host_at(tmp_path), "/manifests", "*", "kms.sock") == ["/manifests/kms.yaml"]


@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_a_block_that_is_added_starts_on_a_line_of_its_own(ending):
    certificate, key = (
        b"-----BEGIN %s-----\nAAAA\n-----END %s-----" % (it, it) for it in (b"CERTIFICATE", b"PUBLIC KEY")
    )
    edited = with_blocks(certificate + ending, b"PUBLIC KEY", key + b"\n")
    assert edited == certificate + b"\n" + key + b"\n" and not public_view(edited)["skipped"]


@pytest.mark.parametrize(("sources", "expected"), [(None, []), ([{"configMap": {"name": "a"}}], ["a"])])
def test_a_projected_volume_may_have_no_sources(sources, expected):
    pod = {"containers": [], "volumes": [{"name": "all", "projected": {"sources": sources}}]}
    item = {"metadata": {"namespace": "shop", "name": "web"}, "spec": {"template": {"spec": pod}}}
    assert _summary("Deployment", item)["config_maps"] == expected


def test_a_container_that_never_started_has_not_run_since_1970():
    def lasted(started):
        start, end = (time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(when)) for when in (started, now))
        state = {"lastState": {"terminated": {"startedAt": start, "finishedAt": end}}}
        return round(last_crash({"metadata": {}, "spec": {}, "status": {"containerStatuses": [state]}})["lasted"])

    now = int(time.time())
    assert (lasted(0), lasted(now - 40)) == (0, 40)


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b"-----BEGIN PRIVATE KEY-----", "it holds a private key"), (b"caf\xe9", "it is not UTF-8 text"), (b"a", None)],
)
def test_a_file_that_is_not_sent_has_a_reason_in_words(tmp_path, content, reason):
    (tmp_path / "file").write_bytes(content)
    question = json.dumps(["file", "/file"])
    assert answer_questions(host_at(tmp_path), [question])[question].get("unknown") == reason


def test_cri_o_names_the_folders_of_its_network_plugins(tmp_path):
    (tmp_path / "etc/cni/net.d").mkdir(parents=True)
    (tmp_path / "etc/cni/net.d/10.conflist").write_text('{"plugins": [{"type": "bridge"}]}')
    (tmp_path / "own").mkdir()
    (tmp_path / "own/bridge").touch(0o755)
    assert _network_fault(host_at(tmp_path), 'plugin_dirs = [\n "/own/",\n]') == ""
    assert "needs the plugin bridge" in _network_fault(host_at(tmp_path), "")


@pytest.mark.parametrize(
    ("no_proxy", "name", "is_direct"),
    [
        ("a, .Example.org", "hook.example.org", True),
        (".example.org", "example.org", False),
        ("ple.org,", "hook.example.org", False),
        ("example.org:8443", "hook.example.org", True),
        ("example.org:443", "hook.example.org", False),
        ("192.0.2.0/24", "192.0.2.9", True),
        ("192.0.2.0/29", "192.0.2.9", False),
    ],
)
def test_webhooks_and_registries_read_no_proxy_as_go_does(monkeypatch, no_proxy, name, is_direct):
    environment = {"https_proxy": "http://proxy.example.org", "NO_PROXY": no_proxy}
    monkeypatch.setattr(webhooks, "find_processes", lambda server: [{"id": "1@0"}])
    monkeypatch.setattr(webhooks, "environment_of", lambda pid: environment)
    assert webhooks._is_rerouted({"listens": {}}, {"name": name, "port": 8443}) != is_direct
    assert bool(proxies_of_go(environment)(urlsplit(f"https://{name}:8443"))) != is_direct


def test_lists_add_up_and_of_other_flags_the_last_counts():
    words = ["--requestheader-allowed-names=a", "--v=1", "--requestheader-allowed-names", "b", "--v=2"]
    assert parse_flags(words) == {"requestheader-allowed-names": "a,b", "v": "2"}


@pytest.mark.parametrize(("extra", "problems"), [("Node,RBAC", ["names a mode twice"]), ("AlwaysDeny", [])])
def test_an_extra_argument_adds_to_kubesprays_authorization_modes(extra, problems):
    flags = flags_from([("authorization-mode", "Node,RBAC"), ("authorization-mode", extra)], None)
    assert [defect.problem for defect in flag_defects(APISERVER, flags)] == problems


@pytest.mark.parametrize(("flag", "competes"), [("feature-gates", False), ("runtime-config", False), ("v", True)])
def test_an_extra_argument_competes_with_the_rehearsed_one_only_if_they_do_not_add_up(flag, competes):
    arguments = [(flag, "1"), (flag, "2")]
    written = {APISERVER: SimpleNamespace(arguments=arguments, pod=StaticPod(flags_from(arguments, None)))}
    variables = SimpleNamespace(rehearsed=SimpleNamespace(flags=lambda host: written))
    extra = WantedFlag("cp1", APISERVER, flag, "kube_kubeadm_apiserver_extra_args", "2")
    assert bool(own_flag(variables, None, extra)) == competes


def test_the_kubelets_gates_add_up_over_its_files_of_flags():
    given = {"/var/lib/kubelet/kubeadm-flags.env": "A=true,B=true", "/etc/default/kubelet": "B=false"}
    flags = tuple(KubeletFlag(file, "feature-gates", value) for file, value in given.items())
    assert KubeletSettings(flags=flags).gates == {"A": True, "B": False}


@pytest.mark.parametrize("shell", ["sh -c", "/bin/bash -ec", "bash -x -c", "/busybox/sh -exc", "bash -o pipefail -c"])
def test_a_static_pod_that_a_shell_starts_shows_its_flags(shell):
    container = {"command": shell.split(), "args": ["exec kube-apiserver \\\n --secure-port='7443'"]}
    assert parse_flags(command_words(container)) == {"secure-port": "7443"}


@pytest.mark.parametrize(
    "words",
    [
        ["haproxy", "-W", "-c", "--name=it's"],
        ["/start.sh", "--secure-port=7443", "-config", "/etc/own"],
        ["bash", "-e", "/start.sh", "--secure-port=7443", "-config", "/etc/own"],
    ],
)
def test_a_programs_own_short_option_starts_no_script(words):
    assert command_words({"command": words}) == words


def test_the_kubelets_drop_ins_are_read_from_subfolders_in_its_order(tmp_path):
    wanted = ["10.conf", "20/own.conf", "20-more.conf", "30.conf"]
    for name in [*wanted, "30.conf.bak"]:
        (tmp_path / "etc/drop" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "etc/drop" / name).write_text(name)
    (tmp_path / "etc/kubelet.env").write_text('KUBELET_ARGS="--config-dir=/etc/drop"\n')
    assert kubelet_files(host_at(tmp_path), "/etc")["configs"] == [(f"/etc/drop/{name}", name) for name in wanted]

"""The host code that needs no server."""

import base64
import contextlib
import errno
import itertools
import json
import os
import subprocess

import pytest
import yaml

from plugins.module_utils._changes import lease, restart
from plugins.module_utils._portable import writes
from plugins.module_utils._portable.dispatch import answer
from plugins.module_utils._portable.errors import HostError
from plugins.module_utils._portable.etcd import _parse_page
from plugins.module_utils._portable.files import digest, find_files, read_bytes
from plugins.module_utils._portable.host import Host
from plugins.module_utils._portable.reads import READS
from plugins.plugin_utils._model.layout import Layout
from plugins.plugin_utils._observe.hosts import host_from, host_requests

SERVER = {"listens": {"secure-port": "none"}}


def run_command(argv):
    done = subprocess.run(argv, capture_output=True)
    return done.returncode, done.stdout, done.stderr


@pytest.fixture
def host(tmp_path):
    (tmp_path / "etc").mkdir()
    return Host(run_command, {"root": str(tmp_path)})


def replacement(path, content, expected):
    return {"path": path, "content": base64.b64encode(content).decode(), "expected": digest(expected)}


def test_links_and_dots_stay_under_the_root(host, tmp_path):
    (tmp_path / "etc/pki").symlink_to("/etc/ssl")
    assert host.path("/etc/pki/ca.crt") == f"{tmp_path}/etc/ssl/ca.crt"
    assert host.path("/../../etc/x") == f"{tmp_path}/etc/x"
    assert host.path("/absent/../etc/pki/./more//") == f"{tmp_path}/etc/ssl/more"
    (tmp_path / "root").symlink_to(tmp_path)
    assert Host(run_command, {"root": str(tmp_path / "root")}).path("/etc/pki") == f"{tmp_path}/root/etc/ssl"


def test_odd_files_are_refused_at_once(host, tmp_path):
    os.mkfifo(tmp_path / "etc/pipe")
    (tmp_path / "etc/large").write_bytes(bytes(2**20 + 1))
    for name, complaint in (("pipe", "not a regular file"), ("large", "limit of 1 MiB")):
        with pytest.raises(HostError, match=complaint):
            read_bytes(host, f"/etc/{name}")
    assert read_bytes(host, "/etc/missing") is None


def test_a_write_keeps_the_mode_and_the_link(host, tmp_path):
    (tmp_path / "etc/real").write_bytes(b"old")
    (tmp_path / "etc/real").chmod(0o640)
    (tmp_path / "etc/link").symlink_to("real")
    writes.write_files(host, [replacement("/etc/link", b"new", b"old"), replacement("/etc/sub/new", b"x", None)])
    assert (tmp_path / "etc/link").is_symlink() and (tmp_path / "etc/real").read_bytes() == b"new"
    assert [(tmp_path / "etc" / name).stat().st_mode & 0o777 for name in ("real", "sub", "sub/new")] == [
        0o640,
        0o700,
        0o600,
    ]


def test_nothing_is_written_if_any_file_is_not_the_one_observed(host, tmp_path):
    (tmp_path / "etc/a").write_bytes(b"old")
    (tmp_path / "etc/b").write_bytes(b"edited")
    with pytest.raises(HostError, match="/etc/b was changed by someone else"):
        writes.write_files(host, [replacement("/etc/a", b"new", b"old"), replacement("/etc/b", b"new", b"old")])
    assert (tmp_path / "etc/a").read_bytes() == b"old"


def test_an_interrupted_write_leaves_the_old_file_and_no_other(tmp_path):
    (tmp_path / "file").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), writes.replacing(str(tmp_path / "file")) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"file": b"old"}


def test_a_run_that_lost_its_lease_can_change_nothing(tmp_path):
    first, second = (
        Host(run_command, {"root": str(tmp_path), "lease": {"run": run, "by": run, "seconds": 60}}) for run in "ab"
    )
    lease.take_lease(first, None)
    with pytest.raises(HostError, match="started by a"):
        lease.take_lease(second, None)
    lease.take_lease(second, dead_run="a")
    with pytest.raises(HostError, match="taken this change over"), lease.leased(first, {"operation": "write_files"}):
        pass


@pytest.mark.parametrize(
    ("programs", "kubelet", "expected"),
    [
        (
            ["crictl", "docker"],
            "containerRuntimeEndpoint: unix:///run/crio/crio.sock",
            [
                "crictl crio.sock --timeout 30s pods",
                "crictl crio.sock --timeout 30s ps --pod id1 --quiet",
                "crictl crio.sock --timeout 30s stop --timeout 2 id1",
                "crictl crio.sock --timeout 30s stopp id1",
                "crictl crio.sock --timeout 30s rmp id1",
            ],
        ),
        (
            ["crictl", "docker"],
            'ARGS="--container-runtime-endpoint=unix:///run/cri-dockerd.sock"',
            ["docker ps", "docker rm --force id1"],
        ),
        (["docker"], "", ["docker ps", "docker rm --force id1"]),
    ],
)
def test_the_restart_goes_through_the_kubelets_runtime(tmp_path, monkeypatch, programs, kubelet, expected):
    calls = []
    host = Host(lambda argv: calls.append(argv) or (0, b"id1\n", b""), {"root": str(tmp_path)})
    monkeypatch.setattr(host, "find_program", lambda name: name if name in programs else None)
    monkeypatch.setattr(restart.time, "sleep", lambda seconds: None)
    writes.put(host, "/var/lib/kubelet/config.yaml", kubelet.encode())
    restart.restart_server(host, SERVER, None)
    spoken = [" ".join(word.rpartition("/")[2] for word in argv if word != "--runtime-endpoint") for argv in calls]
    assert len(spoken) == len(expected) and all(map(str.startswith, spoken, expected))


def test_a_failing_restart_command_is_quoted(host):
    with pytest.raises(HostError, match="status 3: no such unit"):
        restart.restart_server(host, SERVER, "echo no such unit; exit 3")


def test_an_etcd_page_is_read_in_any_chunks_and_never_taken_for_whole_when_cut():
    values = [
        {"key": base64.b64encode(b"/k%d" % n).decode(), "mod_revision": str(n), "value": "QUJD" * 900} for n in (1, 2)
    ]
    reply = json.dumps({"header": {"revision": "9"}, "kvs": values, "more": True, "count": "5"}).encode()
    for size in (1, 7, 10**6):
        page = _parse_page(reply[at : at + size] for at in range(0, len(reply), size))
        assert ([value.key for value in page.values], page.revision, page.more) == ([b"/k1", b"/k2"], 9, True)
    for cut in (0, 30, len(reply) // 2, reply.index(b"]"), len(reply) - 1):
        with pytest.raises(HostError, match="cut short"):
            _parse_page([reply[:cut]])


class Killed(BaseException):
    pass


def kill_at(monkeypatch, call, number):
    """Let so many calls of this function of `os` through, and die in the next."""
    real, calls = getattr(os, call), itertools.count()

    def counted(*arguments, **options):
        if next(calls) == number:
            raise Killed
        return real(*arguments, **options)

    monkeypatch.setattr(os, call, counted)


@pytest.mark.parametrize("number", range(2))
def test_a_purge_finds_a_backup_that_was_never_finished(host, tmp_path, monkeypatch, number):
    (tmp_path / "etc/keys").write_bytes(b"key")
    (tmp_path / "backup").mkdir()
    with monkeypatch.context() as patch, pytest.raises(Killed):
        kill_at(patch, "rename", number)
        writes.back_up(host, "/backup", {"keys.before": "/etc/keys"}, {"backup.json": "{}"})
    writes.remove_backup(host, "/backup")
    assert not list(tmp_path.glob("backup/*"))


@pytest.mark.parametrize("number", range(2))
def test_an_interrupted_purge_is_finished_by_the_next(host, tmp_path, monkeypatch, number):
    writes.back_up(host, "/backup", {}, {"backup.json": "{}", "etcd.db": "secrets"})
    scandir, listdir = os.scandir, os.listdir
    with monkeypatch.context() as patch, pytest.raises(Killed):
        # A file system may list the files in any order.
        patch.setattr(os, "scandir", lambda it: contextlib.nullcontext(sorted(scandir(it), key=lambda e: e.name)))
        patch.setattr(os, "listdir", lambda it: sorted(listdir(it)))
        kill_at(patch, "unlink", number)
        writes.remove_backup(host, "/backup")
    writes.remove_backup(host, "/backup")
    assert not (tmp_path / "backup").exists()


def test_a_purge_leaves_a_folder_that_is_no_backup(host, tmp_path):
    (tmp_path / "etc/keys").write_bytes(b"key")
    writes.remove_backup(host, "/etc")
    assert (tmp_path / "etc/keys").exists()


def test_a_folder_that_cannot_be_listed_is_not_taken_for_empty(host, tmp_path, monkeypatch):
    (tmp_path / "etc/file").touch()
    assert find_files(host, "/missing", "*") == find_files(host, "/etc/file", "*") == []

    def refuse(path):
        raise PermissionError(errno.EACCES, "Permission denied", path)

    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr(os, "listdir", refuse)
        find_files(host, "/etc", "*")


ETCD_POD = """\
kind: Pod
metadata:
  name: etcd
  namespace: kube-system
spec:
  containers:
  - command:
    - etcd
    - --data-dir=/var/lib/etcd{comment}
    - "--name=a #1"{comment}
"""


def installed(host):
    requests = host_requests({**Layout().folders(), "manifest_dir": "/manifests"}, is_control_plane=False)
    return host_from("cp1", {name: answer(host, one.wire, READS, None)["value"] for name, one in requests.items()})


@pytest.mark.parametrize(("comment", "newline"), [("", "\n"), ("", "\r\n"), ("  # by hand", "\n")])
def test_a_static_pod_is_read_as_people_save_it(host, comment, newline):
    writes.put(host, "/manifests/etcd.yaml", ETCD_POD.format(comment=comment).replace("\n", newline).encode())
    assert (installed(host).etcd.data_dir, installed(host).etcd.name) == ("/var/lib/etcd", "a #1")
    assert installed(host).static_pod_names == ["kube-system/etcd"]


WORDS = ["kube-scheduler", "--v", "2", "--profiling=false", "--leader-elect"]
SCHEDULER = {"spec": {"containers": [{"command": WORDS, "env": [{"name": "A", "value": "b"}]}]}}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(SCHEDULER),
        yaml.safe_dump(SCHEDULER),
        yaml.safe_dump(SCHEDULER).replace("    - '2'", "\n# x\n    - 2"),
    ],
)
def test_a_flag_may_have_its_value_in_the_next_item(host, text):
    writes.put(host, "/manifests/kube-scheduler.yaml", text.encode())
    flags = installed(host).static_pods["/manifests/kube-scheduler.yaml"].flags
    assert flags == {"v": "2", "profiling": "false", "leader-elect": "true"}

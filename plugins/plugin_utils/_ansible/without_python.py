"""Answers for a new host on which the installer has yet to put Python.

One shell command proves that the host has no trace of a cluster, and tells of the few files that the requests would
read. The usual readers then run on the controller, on a folder that has those files. No secret is copied.
"""

from __future__ import annotations

import base64
import posixpath
import re
import shlex
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...module_utils._portable.dispatch import answer
from ...module_utils._portable.host import Host
from ...module_utils._portable.machine import CGROUPS, MODPROBE_FOLDERS, V1_HIERARCHIES
from ...module_utils._portable.reads import READS
from ...module_utils._portable.units import PREFIXES, UNIT_FOLDERS
from .._base.errors import Refusal
from .._base.text import listed
from .._model.answers import FACTS, NO_PYTHON_YET
from .._transport.fleet import Request

KUBELET_UNITS = [f"{folder}/kubelet.service" for folder in UNIT_FOLDERS]
HOSTNAME = "/etc/hostname"
# `tell NUMBER PATHS` names those that exist, and `copy NUMBER PATHS` adds their content. `way NUMBER FOLDER` says if a
# path could be there unseen: a folder on the way is closed or, in an image, is a link that leads out of it.
FUNCTIONS = r"""
tell() {
  n=$1; shift;
  for path do
    if [ -e "$path" ] || [ -L "$path" ]; then printf "found %s - %s\n" $n "$path"; fi;
  done;
};
copy() {
  n=$1; shift;
  for path do
    [ -f "$path" ] || continue;
    content=$(base64 <"$path") || echo "closed $n";
    printf "found %s -%s %s\n" $n "$(echo $content | tr -d " ")" "$path";
  done;
};
way() {
  folder=$2;
  while [ "$folder" != . ]; do
    if [ -d "$folder" ] && ! { [ -r "$folder" ] && [ -x "$folder" ]; }; then echo "closed $1"; fi;
    if [ "$PWD" != / ] && [ -L "$folder" ]; then
      case $(readlink "$folder") in /*) echo "closed $1";; esac;
    fi;
    folder=${folder%/*};
  done;
}
"""
# The running machine says nothing about an image under belay_root.
MACHINE = """
if [ "$PWD" = / ]; then
  echo "hostname $(uname -n)";
  if grep -qsx kube-apiserver /proc/[0-9]*/comm; then echo running; fi;
fi;
echo "end $(date +%s)"
"""


@dataclass
class Needs:
    """The files that a request reads, as patterns in which `*` and `?` are wildcards."""

    # If one of these exists, only Python can answer.
    absent: Sequence[str] = ()
    # It is enough to know the names of these.
    named: Sequence[str] = ()
    copied: Sequence[str] = ()


@dataclass
class ShellView:
    # By pattern, the paths that match, with the content of those that were copied.
    files: dict[str, dict[str, bytes]] = field(default_factory=dict)
    # The patterns that could not be looked for.
    closed: set[str] = field(default_factory=set)
    api_server_runs: bool = False
    clock: float = 0


def _needs(request: Mapping[str, Any], bin_dir: str | None) -> Needs | None:
    """Return None for a request that only a program on the host can answer."""
    operation, given = request["operation"], request["arguments"]
    if operation == "read_file":
        return Needs(absent=[given["path"]])
    if operation == "find_files":
        patterns = [posixpath.join(given["folder"], given["pattern"])]
        return Needs(absent=patterns) if given.get("containing") else Needs(named=patterns)
    if operation == "cluster_traces":
        patterns = [pattern for of_kind in given["patterns"].values() for pattern in of_kind]
        return Needs(absent=[*filter(None, [given.get("manifest")]), *patterns, f"{given['etcd_data']}/member"])
    if operation == "kubelet_files":
        return Needs(absent=[*KUBELET_UNITS, f"{given['config_dir']}/kubelet.*"])
    if operation == "read_trust" and all(item[0] != "served" for item in given["wanted"]):
        return Needs(absent=[item[1] for item in given["wanted"]], copied=[HOSTNAME])
    if operation == "installed_state":
        named = [f"{given['config_dir']}/patches/*", f"{given['downloads']}/kubelet-*"]
        named += [f"{given['etcd_cert_dir']}/ca-key.pem", f"{bin_dir}/containerd"]
        return Needs(absent=[f"{given['manifest_dir']}/*", "/etc/etcd.env"], named=named, copied=[HOSTNAME])
    if operation == "answer_questions":
        return Needs(copied=["/etc/os-release", "/etc/debian_version", HOSTNAME])
    if operation == "kernel_settings":
        now = ["/proc/sys/" + name.replace(".", "/") for name in given["names"]]
        return Needs(copied=["/proc/cmdline", *(f"{prefix}/sysctl.d/*.conf" for prefix in PREFIXES), *now])
    return _machine_needs(operation, given)


def _machine_needs(operation: str, given: Mapping[str, Any]) -> Needs | None:
    """The machine is then judged as an image is: by its files."""
    if operation == "machine_system":
        files = ["/etc/os-release", "/etc/fstab", "/etc/selinux/config", "/sys/fs/selinux/enforce", "/proc/swaps"]
        files += ["/proc/sys/kernel/osrelease", "/proc/cgroups", f"{CGROUPS}/cgroup.controllers", HOSTNAME]
        return Needs(named=[f"{CGROUPS}/{name}" for name in V1_HIERARCHIES], copied=[*files, "/etc/machine-id"])
    if operation == "machine_kernel":
        return Needs(copied=[f"{folder}/*.conf" for folder in MODPROBE_FOLDERS])
    if operation == "machine_storage":
        return Needs()  # The options of a mount may hold a password.
    if operation == "machine_network":
        return Needs(copied=[*given["resolvers"], "/etc/hosts"])
    if operation == "machine_software":
        units = [f"{folder}/{unit}" for folder in UNIT_FOLDERS for unit in given["units"]]
        drop_ins = [f"{folder}/kubelet.service.d/10-kubeadm.conf" for folder in UNIT_FOLDERS]
        return Needs(named=[*units, *given["files"], "/var/lib/dpkg/updates/*"], copied=drop_ins)
    return None


def _one_line(script: str) -> str:
    """Join the lines, since some login shells cannot pass a newline on to /bin/sh."""
    return " ".join(script.split())


def _as_shell_word(pattern: str) -> str:
    parts = re.split(r"([*?])", pattern)
    return "".join(part if part in ("", "*", "?") else shlex.quote(part) for part in parts)


def _look(shell: Callable[[str], str], root: str, needs: Sequence[Needs]) -> ShellView:
    copied = {pattern for need in needs for pattern in need.copied}
    patterns = list(dict.fromkeys(pattern for need in needs for pattern in (*need.absent, *need.named, *need.copied)))
    home, rest = re.findall(r"(?s)^(~[\w.-]*(?:/|$))?(.*)", root)[0]
    commands = [_one_line(FUNCTIONS), f"cd {home}{shlex.quote(rest) if rest else ''} || exit"]
    for number, pattern in enumerate(patterns):
        relative = "./" + pattern.lstrip("/")
        folder = re.split(r"[*?]", relative)[0].rpartition("/")[0]
        commands.append(f"way {number} {shlex.quote(folder)}")
        commands.append(f"{'copy' if pattern in copied else 'tell'} {number} {_as_shell_word(relative)}")
    output = shell("; ".join([*commands, _one_line(MACHINE)])).replace("\r", "")
    end = re.search(r"(?m)^end (\d+)$", output)
    if not end:
        raise Refusal(f"its shell could not look into {root}")
    view = ShellView(api_server_runs="running" in output.splitlines(), clock=float(end[1]))
    view.closed = {patterns[int(number)] for number in re.findall(r"(?m)^closed (\d+)$", output)}
    for number, content, path in re.findall(r"(?m)^found (\d+) -(\S*) \.(/.*)$", output):
        view.files.setdefault(patterns[int(number)], {})[path] = base64.b64decode(content)
    if hostname := re.search(r"(?m)^hostname (.*)$", output):
        view.files[HOSTNAME] = {HOSTNAME: hostname[1].encode()}
    return view


def _obstacle(view: ShellView, need: Needs, guesses: bool = False) -> str | None:
    """Say why the shell's answer is not enough. With `guesses`, a closed folder is passed over, as for traces."""
    if found := list(dict.fromkeys(path for pattern in need.absent for path in view.files.get(pattern, ()))):
        return f"it has {listed(found)}"
    for pattern in (*need.absent, *need.named, *need.copied):
        if pattern in view.closed and not (guesses and "*" in pattern):
            return f"{pattern} is behind a link that leaves belay_root, or a folder that needs --become"
    return None


def _no_programs(argv: list[str]) -> tuple[int, bytes, bytes]:
    return 1, b"", b"the host has no Python"


def _told_by_the_files(answers: Mapping[str, Any], has_os_release: bool) -> dict[str, Any]:
    """Keep the facts that the copied files tell. The other answers would be about the controller."""
    told: dict[str, Any] = {asked: {"unknown": NO_PYTHON_YET} for asked in answers}
    if FACTS in answers and has_os_release:
        told[FACTS] = {**answers[FACTS], "machine": None, "kernel": None}
    return told


def _reply(request: Mapping[str, Any], need: Needs, view: ShellView, bin_dir: str | None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as image:
        for pattern in (*need.named, *need.copied):
            for path, content in view.files.get(pattern, {}).items():
                file = Path(image, posixpath.normpath(path).lstrip("/"))
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
        reply = answer(Host(_no_programs, {"root": image, "bin_dir": bin_dir}), dict(request), READS, None)
    if request["operation"] == "read_trust" and "value" in reply:
        reply["value"]["clock"] = view.clock
    if request["operation"] == "answer_questions" and "value" in reply:
        reply["value"] = _told_by_the_files(reply["value"], "/etc/os-release" in view.files)
    return reply


def replies_without_python(
    shell: Callable[[str], str], batch: Mapping[str, Any], traces: Request
) -> list[dict[str, Any]]:
    """Return a reply to each request of the batch. Refuse, with the reason, unless the host is proven to be new."""
    bin_dir = batch["host"].get("bin_dir")
    proof = _needs(traces.wire, bin_dir)
    if proof is None:
        raise ValueError(f"a shell cannot answer {traces.wire['operation']}")
    needs = [_needs(request, bin_dir) for request in batch["requests"]]
    view = _look(shell, batch["host"].get("root") or "/", [proof, *filter(None, needs)])
    if obstacle := "it runs kube-apiserver" if view.api_server_runs else _obstacle(view, proof, guesses=True):
        raise Refusal(obstacle)
    replies = []
    for request, need in zip(batch["requests"], needs):
        obstacle = _obstacle(view, need, request["operation"] == "cluster_traces") if need else None
        if need and not obstacle:
            replies.append(_reply(request, need, view, bin_dir))
        else:
            reason = f"it has no Python yet, and {obstacle}" if obstacle else "it has no Python yet"
            replies.append({"error": reason, "kind": "no_python"})
    return replies

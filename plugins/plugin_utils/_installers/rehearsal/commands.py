"""Commands: the few that only ask, and what any other may change."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..._base.text import HOLE
from ..._kube import go_yaml
from ..._kube.documents import dig
from .machine import Change, Effect, Entry, Machine, normal
from .values import Gap

_SHELL_SYNTAX = re.compile(r"[|;&<>$`*?(){}\n]")
_GREP = re.compile(r"(?:set -o pipefail && )?(?P<command>[^|]*)\| *grep -(?:Ev|vE) '(?P<pattern>[\w|]+)'")
_ABSOLUTE_PATH = re.compile(r"""(?:^|(?<=[\s='"<>,]))/[^\s'"<>|;&,)]+""")
_REMOVES = re.compile(r"\b(rm|rmdir|mv|unlink|shred|umount|reset)\b|\s-delete\b")
_CHANGING_KUBEADM = re.compile(r"\bkubeadm\b.*\b(init|join|upgrade|reset|certs)\b", re.DOTALL)
KUBEADM_FOLDERS = ("/etc/kubernetes", "/var/lib/kubelet", "/var/lib/etcd")
# What the pods of a network plugin write, as soon as a kubelet runs them.
POD_FOLDERS = ("/etc/cni", "/opt/cni", "/sys/class/net")
KUBEADM_PROGRAMS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy")


class Output(NamedTuple):
    status: int | Gap
    text: str | Gap


def _from_host(answer: Mapping[str, Any] | Gap, is_quiet: bool = False) -> Output | Gap:
    return answer if isinstance(answer, Gap) else Output(answer["status"], "" if is_quiet else answer["output"])


def _cat(machine: Machine, path: str) -> Output | Gap:
    found = machine.read(path)
    if isinstance(found, Entry):
        return Output(0, found.text) if found.kind == "file" else Gap(path)
    return Output(1, "") if found is None else found


def _test(machine: Machine, option: str, path: str) -> Output | Gap:
    found = machine.stat(path)
    if isinstance(found, Gap) or (found and isinstance(found.kind, Gap)):
        return Gap(path)
    return Output(0 if found and {"-f": "file", "-d": "directory"}.get(option, found.kind) == found.kind else 1, "")


def _kubeadm_images(machine: Machine, config: str, left_out: str) -> Output | None:
    """Return what `kubeadm config images list` prints, if the images that only kubeadm knows are left out.

    https://github.com/kubernetes/kubernetes/blob/v1.33.0/cmd/kubeadm/app/images/images.go
    """
    found = machine.read(config)
    if not (
        isinstance(found, Entry) and isinstance(found.text, str) and {"coredns", "pause"} <= {*left_out.split("|")}
    ):
        return None
    stated = next((part for part in re.split(r"(?m)^---$", found.text) if "kind: ClusterConfiguration" in part), "")
    try:
        settings = go_yaml.load(stated.encode()).data
    except go_yaml.YamlError:
        return None
    repository, version = dig(settings, "imageRepository"), dig(settings, "kubernetesVersion")
    etcd, has_own_etcd = dig(settings, "etcd", "local") or {}, not dig(settings, "etcd", "external")
    if not (repository and str(version).startswith("v")) or (has_own_etcd and not etcd.get("imageTag")):
        return None
    images = [f"{repository}/{program}:{version}" for program in KUBEADM_PROGRAMS]
    if has_own_etcd:
        images.append(f"{etcd.get('imageRepository') or repository}/etcd:{etcd['imageTag']}")
    return Output(0, "\n".join(image for image in images if not re.search(left_out, image)))


def _asked(machine: Machine, program: str, arguments: Sequence[str], not_found: int) -> Output | Gap | None:
    name, options = posixpath.basename(program), [word for word in arguments if word not in ("--quiet", "-q")]
    if name == "true":
        return Output(0, "")
    if name == "cat" and len(arguments) == 1 and arguments[0].startswith("/"):
        return _cat(machine, arguments[0])
    if name == "test" and len(arguments) == 2 and arguments[0] in ("-e", "-f", "-d") and arguments[1].startswith("/"):
        return _test(machine, *arguments)
    if name == "which" and len(arguments) == 1 and "/" not in arguments[0]:
        path = machine.which(arguments[0])
        return path if isinstance(path, Gap) else Output(0, Gap(f"where {arguments[0]} is")) if path else Output(1, "")
    if name == "systemctl" and len(options) == 2 and options[0] in ("is-active", "is-enabled"):
        return _from_host(machine.unit(*options), is_quiet=len(options) < len(arguments))
    if program.startswith("/") and list(arguments) == ["--version"]:
        return (
            Output(not_found, "")
            if machine.stat(program) is None
            else _from_host(machine.version(program, "--version"))
        )
    return None


def answer(machine: Machine, command: str, in_shell: bool) -> Output | Gap | None:
    """Return what a command that only asks will give, or a Gap if that is not known. Any other gives None."""
    piped = _GREP.fullmatch(command.strip()) if in_shell else None
    if piped and (images := re.fullmatch(r"\S*kubeadm config images list --config[= ](/\S+)\s*", piped["command"])):
        return _kubeadm_images(machine, images[1], piped["pattern"])
    if _SHELL_SYNTAX.search(command.strip()):
        return None
    try:
        program, *arguments = shlex.split(command)
    except ValueError:
        return None
    return _asked(machine, program, arguments, not_found=127 if in_shell else 2)


def known_part(path: str) -> str:
    """Return a path, or the folder above its first part that is not known."""
    return normal(posixpath.dirname(path.partition(HOLE)[0]) if HOLE in path else path)


def changes_by_pods(machine: Machine, applied: str, gap: Gap) -> Iterator[Change]:
    """Yield what the pods of a chart, or of manifests that the run has written, may create."""
    manifests = [machine.written(path) for path in _ABSOLUTE_PATH.findall(applied)]
    if re.search(r"\b(helm|cilium)\b", applied) or any("/etc/cni" in text for text in manifests):
        yield from (Change(Effect.MAY_CREATE, folder, gap) for folder in POD_FOLDERS)


def changes_by(machine: Machine, command: str, gap: Gap) -> Iterator[Change]:
    """Yield what a command may change. It is taken to touch only the paths that it names, and kubeadm its own."""
    effect = Effect.MAY_REMOVE if _REMOVES.search(command) else Effect.MAY_ADD
    arguments = re.sub(r"(^|&&|\|\|?|;)\s*/\S+", r"\1 ", command.strip().replace(HOLE, HOLE.replace(" ", "_")))
    paths = [known_part(path.replace(HOLE.replace(" ", "_"), HOLE)) for path in _ABSOLUTE_PATH.findall(arguments)]
    paths = [re.sub(r"/[^/]*[*?].*", "", path) for path in paths]
    if "kubectl" in command:
        yield Change(Effect.MAY_CREATE, "/root/.kube/cache", gap)
    if _CHANGING_KUBEADM.search(command):
        paths += KUBEADM_FOLDERS
    if re.search(r"\b(kubectl|helm|cilium)\b.*\b(apply|create|install|upgrade)\b", command, re.DOTALL):
        yield from changes_by_pods(machine, command, gap)
    for path in dict.fromkeys(paths):
        if path.strip("/"):
            yield Change(effect, path, gap)
    for unit in re.findall(r"\bsystemctl\s+(?:-\S+\s+)*(?:re)?(?:start|stop|enable|disable|mask)\s+([\w@-]+)", command):
        yield Change(Effect.CONTROLS_UNIT, unit, gap)

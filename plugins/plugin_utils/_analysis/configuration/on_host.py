"""What a new configuration needs to find on its host: the files that it names, and the kubelet's checkpoints."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..._kube.config.defects import KeyPath, spelled
from ..._kube.config.documents import document_of, documents_in
from ..._kube.config.flags import files_in
from ..._kube.config.values import is_known, values_at
from ..._model.answers import Question, question
from ..._model.rehearsal import Rehearsal, Setting, Verb, WrittenText
from .given_files import GivenFile, given_files
from .host_files import file_questions
from .static_pods import planned_pods
from .written import is_patch, unit_flags

# By checkpoint: the key and the flag that choose its policy, and the default.
POLICIES = {
    "cpu_manager_state": ("cpuManagerPolicy", "cpu-manager-policy", "none"),
    "memory_manager_state": ("memoryManagerPolicy", "memory-manager-policy", "None"),
}
# What kubeadm makes in its folder of certificates.
_KUBEADMS_OWN = (
    "apiserver",
    "apiserver-etcd-client",
    "apiserver-kubelet-client",
    "ca",
    "front-proxy-ca",
    "front-proxy-client",
    "sa",
)


class NamedFile(NamedTuple):
    program: str
    flag: str
    # As the program sees it, and on the host. The second is None if no mount has it.
    path: str
    host_path: str | None
    settings: list[Setting]
    # Where it is named in the flag's file. Empty if the flag names it.
    key: str = ""

    @property
    def question(self) -> Question:
        return question("stat", self.host_path, True)


class Policy(NamedTuple):
    checkpoint: str
    key: str
    name: str
    file: WrittenText
    lines: range

    @property
    def question(self) -> Question:
        return question("policy", self.checkpoint)


def _is_made(rehearsal: Rehearsal, host: str, path: str, cert_dir: str) -> bool:
    """Tell whether the run makes a file, or may."""
    stem, ending = posixpath.splitext(posixpath.relpath(path, cert_dir))
    if stem in _KUBEADMS_OWN and ending in (".crt", ".key", ".pub"):
        return True
    # Many tasks name kubeadm's own folders, and make only kubeadm's files there.
    folder = posixpath.dirname(path)
    targets = {path} if folder in (cert_dir, posixpath.dirname(cert_dir)) else {path, folder}
    actions = rehearsal.actions_on(host, Verb.WRITES, Verb.MAY_CHANGE)
    # etcd's certificates are copied under names that only the run knows.
    return "/etcd/" in path or any(action.target in targets for action in actions)


def _is_opened(given: GivenFile, data: Any, keys: KeyPath) -> bool:
    if keys[0] == "plugins":
        enabled = given.pod.flags.get("enable-admission-plugins", "") if given.pod else ""
        return data["plugins"][keys[1]].get("name") in enabled.split(",")
    # Of a kubeconfig with several clusters or users, only those of its context count.
    return keys[0] not in ("clusters", "users") or len(data[keys[0]]) == 1


def _named_in(given: GivenFile) -> Iterator[NamedFile]:
    for document in documents_in(given.file.text)[:1] if given.path_keys else ():
        for keys, path in (one for pattern in given.path_keys for one in values_at(document.data, pattern.split("."))):
            if isinstance(path, str) and path[:1] == "/" and is_known(path) and _is_opened(given, document.data, keys):
                host_path, lines = given.pod.on_host(path) if given.pod else path, document.lines_of(keys)
                settings = given.file.settings(lines)
                # Where a file's lines cannot be told apart, the value shows which variable it is.
                settings = [one for one in settings if posixpath.basename(path) in one.value] or settings
                if not any(map(given.file.is_secret, lines)):
                    yield NamedFile(given.program, given.flag, path, host_path, settings, spelled(keys))


def named_files(rehearsal: Rehearsal, host: str) -> Iterator[NamedFile]:
    """Yield the files that the operator's variables name, and that are not mounted or not made by the run."""
    files, pods = rehearsal.files(host), planned_pods(rehearsal, host)
    found = [
        NamedFile(program, flag, path, planned.pod.on_host(path), planned.file.settings(planned.lines[flag]))
        for program, planned in pods.items()
        for flag, path in files_in(program, planned.pod.flags).items()
    ]
    found += [
        NamedFile(given.program, flag, path, path, files[given.path].settings(given.lines[flag]))
        for given in unit_flags(files)
        for flag, path in files_in(given.program, given.flags).items()
    ]
    found += [named for given in given_files(rehearsal, host) for named in _named_in(given)]
    authorities = (planned.derived.get("client-ca-file") for planned in pods.values())
    cert_dir = posixpath.dirname(next(filter(None, authorities), "/etc/kubernetes/ssl/ca.crt"))
    for named in found:
        if named.settings and not (named.host_path and _is_made(rehearsal, host, named.host_path, cert_dir)):
            yield named


def may_be_mounted_by_a_patch(rehearsal: Rehearsal, host: str, program: str) -> bool:
    return any(
        is_patch(path) and posixpath.basename(path).startswith(program) and "mountPath" in file.text
        for path, file in rehearsal.files(host).items()
    )


def policies(rehearsal: Rehearsal, host: str) -> Iterator[Policy]:
    """Yield the policies that the kubelet will be started with, unless the run removes their checkpoints."""
    files = rehearsal.files(host)
    flags = next((given for given in unit_flags(files) if given.program == "kubelet"), None)
    file = files.get(flags.flags.get("config", "")) if flags else None
    document = document_of(file.text, "KubeletConfiguration") if file else None
    if not (flags and file and document and not document.has_holes):
        return
    for name, (key, flag, usual) in POLICIES.items():
        checkpoint = posixpath.join(flags.flags.get("root-dir", "/var/lib/kubelet"), name)
        if any(name in action.target for action in rehearsal.actions_on(host)):
            continue
        if flag in flags.flags:
            yield Policy(checkpoint, f"--{flag}", flags.flags[flag], files[flags.path], flags.lines[flag])
        else:
            lines = document.lines_of((key,)) if key in document.data else range(0)
            yield Policy(checkpoint, key, str(document.data.get(key) or usual), file, lines)


def questions_for(rehearsal: Rehearsal, host: str) -> list[Question]:
    mounted = (named for named in named_files(rehearsal, host) if named.host_path)
    asked = [*(named.question for named in mounted), *(policy.question for policy in policies(rehearsal, host))]
    return [*asked, *file_questions(rehearsal, host)]

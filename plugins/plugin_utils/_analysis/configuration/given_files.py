"""The files of a run that a program is given by a flag, and what it expects to find in them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..._base.bundled import bundled
from ..._kube.config.defects import UNREADABLE, Defect
from ..._kube.config.documents import documents_in
from ..._kube.config.files import reader_of
from ..._kube.config.values import RULES, is_known
from ..._kube.static_pod import APISERVER, StaticPod
from ..._model.rehearsal import Rehearsal, WrittenText
from .static_pods import planned_pods
from .written import PlacedDefect, readers_of, unit_flags


class GivenFile(NamedTuple):
    program: str
    flag: str
    file: WrittenText
    # The kind of document that it must have, if any, and the keys whose values are paths.
    kind: str
    path_keys: list[str]
    # None for a program that runs on the host itself.
    pod: StaticPod | None


def given_files(rehearsal: Rehearsal, host: str) -> Iterator[GivenFile]:
    files = rehearsal.files(host)
    programs: list[tuple[str, Mapping[str, str], StaticPod | None]] = [
        *((given.program, given.flags, None) for given in unit_flags(files)),
        *((program, planned.pod.flags, planned.pod) for program, planned in planned_pods(rehearsal, host).items()),
    ]
    for program, flags, pod in programs:
        for flag, expected in bundled(RULES)["given_files"].get(program, {}).items():
            path = flags.get(flag)
            if path and (file := files.get((pod.on_host(path) or "") if pod else path)):
                yield GivenFile(program, flag, file, expected.get("kind", ""), expected.get("paths", "").split(), pod)


def _absence(text: str, kind: str) -> Defect | None:
    """Say why a text has no document of this kind. None if it has one, be it with an error."""
    documents = documents_in(text)
    if any(one.kind == kind or (one.error and not one.has_holes and reader_of(one)) for one in documents):
        return None
    if not is_known(text):
        return UNREADABLE
    if not documents and re.search(rf"(?m)^kind: *{kind}\b", text):
        return Defect((), f"its {kind} is too large to be judged", is_doubt=True)
    return Defect((), f"has no document of the kind {kind}")


def absent_documents(rehearsal: Rehearsal, host: str) -> Iterator[tuple[WrittenText, PlacedDefect]]:
    """Yield each file that lacks the document which its program looks for. Nothing else in it would be judged."""

    def placed(program: str, file: WrittenText, defect: Defect, is_of_pod: bool) -> tuple[WrittenText, PlacedDefect]:
        return file, PlacedDefect(program, "the file", None, defect, (range(len(file.text.splitlines())),), is_of_pod)

    for given in given_files(rehearsal, host):
        if given.kind and (defect := _absence(given.file.text, given.kind)):
            yield placed(given.program, given.file, defect, given.pod is not None)
    for path, file in rehearsal.files(host).items():
        # Of kubeadm's files, this one has the flags of the control plane.
        readers = readers_of(path) if "kubeadm" in path else []
        if {"kubeadm", APISERVER} <= {*readers} and (defect := _absence(file.text, "ClusterConfiguration")):
            # kubeadm would go on with its defaults, so this is no refusal.
            doubt = defect if defect.is_doubt else Defect((), f"it {defect.problem}", is_doubt=True)
            yield from (placed(program, file, doubt, False) for program in ("kubeadm", APISERVER))

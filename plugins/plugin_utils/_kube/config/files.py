"""Judges a YAML document as the program that reads it would."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..documents import Json
from . import control_plane
from .defects import UNREADABLE, Defect
from .documents import ConfigDocument
from .kubelet import kubelet_defects
from .schema import struct_of, type_defects, version_defect, versions_beside
from .values import is_known, value_defects, values_at

THE_API = "the API"


class Reader(NamedTuple):
    program: str
    # Whether it refuses a key that it does not know, or that is repeated.
    is_strict: bool = False
    between_values: Callable[[Json, int], Iterator[Defect]] | None = None


READERS = {
    "KubeletConfiguration": Reader("kubelet", False, kubelet_defects),
    "KubeProxyConfiguration": Reader("kube-proxy", False, control_plane.proxy_defects),
    "KubeSchedulerConfiguration": Reader("kube-scheduler", True, control_plane.scheduler_defects),
    "ClusterConfiguration": Reader("kubeadm", False, control_plane.cluster_defects),
    **dict.fromkeys(("InitConfiguration", "JoinConfiguration", "UpgradeConfiguration"), Reader("kubeadm")),
    "Policy": Reader("kube-apiserver", False, control_plane.audit_defects),
    "AuthenticationConfiguration": Reader("kube-apiserver", True, control_plane.authentication_defects),
    "AuthorizationConfiguration": Reader("kube-apiserver", True, control_plane.authorization_defects),
    "Configuration": Reader("kube-apiserver", False, control_plane.event_limit_defects),
    **dict.fromkeys(
        ("AdmissionConfiguration", "PodSecurityConfiguration", "TracingConfiguration"), Reader("kube-apiserver")
    ),
}


def reader_of(document: ConfigDocument) -> Reader | None:
    """Return who reads a document, if it is one of Kubernetes'."""
    if document.error:
        kind = re.search(r"(?m)^kind: *(\w+)", document.text)
        return READERS.get(kind[1], Reader(THE_API)) if kind and re.search(r"(?m)^apiVersion:", document.text) else None
    if document.kind in READERS:
        return READERS[document.kind] if versions_beside(document.data) else None
    return Reader(THE_API) if document.kind and struct_of(document.data) else None


def _repeated_keys(document: ConfigDocument) -> Iterator[Defect]:
    last = dict(document.keys)
    repeated: set[tuple[str | int, ...]] = set()
    for path, lines in document.keys:
        if lines != last[path] and not any(path[:length] in repeated for length in range(len(path))):
            repeated.add(path)
            yield Defect(path, f"is given again in line {last[path].start + 1}, which wins", True, line=lines.start)


def document_defects(document: ConfigDocument, reader: Reader, minor: int) -> list[Defect]:
    if document.error:
        place = re.match(r"line (\d+): (.*)", document.error, re.DOTALL)
        line = document.first_line + (int(place[1]) - 1 if place else 0)
        problem = f"is not valid YAML: {place[2] if place else document.error}"
        return [UNREADABLE] if document.has_holes else [Defect((), problem, line=line)]
    data = document.data
    if unserved := version_defect(data, minor):
        return [unserved]
    if not struct_of(data):
        return []
    found = [*type_defects(struct_of(data) or "any", data, minor), *_repeated_keys(document)]
    if all(defect.is_ignored for defect in found):  # Otherwise it is not decoded, and so not validated.
        found += value_defects(document.kind, data)
        for defect in reader.between_values(data, minor) if reader.between_values else ():
            paths = (defect.path, *defect.related)
            values = [value for path in paths for _path, value in values_at(data, path)]
            if (
                all(map(document.is_complete, paths))
                and is_known(values)
                and defect.path not in (one.path for one in found)
            ):
                found.append(defect)
    return [replace(defect, is_ignored=False) if reader.is_strict else defect for defect in found]

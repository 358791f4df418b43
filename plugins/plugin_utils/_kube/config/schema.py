"""Decodes a document as Kubernetes does, by the types that were read from its programs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._base.bundled import bundled
from ..._base.errors import nearest
from ..._base.text import HOLE
from ..documents import Json
from .defects import Defect, KeyPath
from .formats import GENERATED, problem_with, whole_number_problem


def struct_of(document: Json) -> str | None:
    return bundled(GENERATED)["kinds"].get(f"{document.get('apiVersion')} {document.get('kind')}")


def versions_beside(document: Json) -> list[str]:
    """Return each known apiVersion of a document's kind and group."""
    group = str(document.get("apiVersion")).rpartition("/")[0]
    known = (name.split() for name in bundled(GENERATED)["kinds"])
    return [version for version, kind in known if (version.rpartition("/")[0], kind) == (group, document.get("kind"))]


def version_defect(document: Json, minor: int) -> Defect | None:
    """Say whether the program of a minor cannot decode this version of its file at all."""
    data, given = bundled(GENERATED), document.get("apiVersion")

    def is_absent(version: Any) -> bool:
        return bool(minor <= data["absent_until"].get(f"{version} {document.get('kind')}", 0))

    if HOLE in str(given) or minor < data["read"][0] or (struct_of(document) and not is_absent(given)):
        return None
    if minor > data["kinds_end"]:
        problem = (
            f"whether 1.{minor} knows its apiVersion is not known: belay.k8s lists them up to 1.{data['kinds_end']}"
        )
        return Defect(("apiVersion",), problem, is_doubt=True)
    valid = [version for version in versions_beside(document) if not is_absent(version)]
    # The newest: a stable one, and else the last beta.
    best = max(valid, key=lambda version: (version[-2:] == "v1", version), default=None)
    return Defect(("apiVersion",), f"must be one that Kubernetes 1.{minor} has" + (f", such as {best}" if best else ""))


def _lacks(minors: list[str], minor: int) -> bool:
    """Tell whether a key is sure to be missing. A minor that was not read lies between two that were."""
    read = bundled(GENERATED)["read"]
    around = [
        max((one for one in read if one <= minor), default=0),
        min((one for one in read if one >= minor), default=0),
    ]
    return all(str(one) in minors for one in around)


def _scalar_problem(kind: str, value: Any) -> str | None:
    if kind == "quantity":
        return problem_with(kind, value.strip() if isinstance(value, str) else value)
    if kind == "duration":
        return problem_with(kind, value if isinstance(value, str) else "")
    if kind == "string":
        is_scalar = not isinstance(value, (dict, list))
        return None if isinstance(value, str) else "must be a text" + (", so it needs quotes" if is_scalar else "")
    if kind == "bool":
        return None if isinstance(value, bool) else "must be true or false, without quotes"
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return "must be a number, without quotes or a unit"
    return None if kind.startswith("float") else whole_number_problem(kind, value if isinstance(value, int) else None)


def _struct_defects(name: str, value: Json, path: KeyPath, minor: int) -> Iterator[Defect]:
    fields, last = bundled(GENERATED)["structs"][name], bundled(GENERATED)["ends"][name.rpartition(".")[0]]
    for key, item in value.items():
        kind, *lacking = fields.get(key, "").split() or [""]
        if HOLE in key:
            continue
        if not kind:
            meant = next((own for own in fields if own.lower() == key.lower()), key)
            hint = nearest(meant, fields)
            if minor > last and not hint:
                problem = f"whether 1.{minor} knows {key} is not known: belay.k8s lists keys up to 1.{last}"
                yield Defect((*path, key), problem, is_ignored=True, is_doubt=True)
            else:
                yield Defect((*path, key), f"is no key that it knows. {hint}".strip(), is_ignored=True)
        elif _lacks(lacking, min(minor, last)):
            yield Defect((*path, key), f"is no key of Kubernetes 1.{minor}", is_ignored=True)
        else:
            yield from type_defects(kind, item, minor, (*path, key))


def type_defects(kind: str, value: Any, minor: int, path: KeyPath = ()) -> Iterator[Defect]:
    """Yield each value of another type than the program's own. A key that it does not know is `is_ignored`."""
    if value is None or kind == "any" or (isinstance(value, str) and HOLE in value):
        return
    if kind.startswith("[]"):
        if not isinstance(value, list):
            yield Defect(path, "must be a list")
            return
        for index, item in enumerate(value):
            yield from type_defects(kind[2:], item, minor, (*path, index))
    elif kind.startswith("{}") or "." in kind:
        if not isinstance(value, dict):
            yield Defect(path, "must be a mapping")
        elif kind.startswith("{}"):
            for key, item in value.items():
                yield from type_defects(kind[2:], item, minor, (*path, key))
        else:
            yield from _struct_defects(kind, value, path, minor)
    elif problem := _scalar_problem(kind, value):
        yield Defect(path, problem)

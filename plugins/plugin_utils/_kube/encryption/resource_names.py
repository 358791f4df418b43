"""Finds the names in an encryption configuration that match no resource.

The API server accepts any such name, and goes on storing the resource that was meant as plaintext.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .resources import BUILT_IN_RESOURCES, WITHOUT_API, group_of, is_wildcard, normalised
from .validation import masked

DISCOVERY = "stored_resources"
# From this ratio of difflib's, a name is taken for a typing error: widgts is one for widgets, and gadgets is not.
SIMILAR = 0.85
_VERSION = re.compile(r"v\d+((alpha|beta)\d+)?")
# For when there is no API server to ask.
_SHORT_NAMES = {
    "configmaps": "cm",
    "cronjobs.batch": "cj",
    "customresourcedefinitions.apiextensions.k8s.io": "crd crds",
    "daemonsets.apps": "ds",
    "deployments.apps": "deploy",
    "namespaces": "ns",
    "persistentvolumeclaims": "pvc",
    "persistentvolumes": "pv",
    "pods": "po",
    "serviceaccounts": "sa",
    "services": "svc",
    "statefulsets.apps": "sts",
}


@dataclass(frozen=True)
class UnmatchedName:
    name: str
    # False for what may be a custom resource that is not installed yet.
    is_mistake: bool
    meant: str | None = None
    is_aggregated: bool = False

    def __str__(self) -> str:
        name = masked(self.name)
        if self.is_aggregated:
            return f"'{name}' is in an aggregated API, whose objects this API server does not store."
        if not self.is_mistake:
            return f"The cluster has no resource '{name}' yet. Its objects are encrypted once it is installed."
        return f"'{name}' matches no resource, so nothing is encrypted for it. Did you mean {self.meant}?"


def _matches(name: str, resources: Collection[str]) -> bool:
    return name in resources or name == "*.*" or (is_wildcard(name) and group_of(name) in map(group_of, resources))


def _plural_and_group(name: str) -> tuple[str, str]:
    """Read a name as it was probably meant. It may have a version, and be written as `apps/v1/Deployment`."""
    path = name.strip().lower().split("/")
    dotted = ".".join([path[-1], *path[:-1]] if not is_wildcard(path[0]) else path)
    plural, *group = [part for part in dotted.split(".") if part and not _VERSION.fullmatch(part)] or [""]
    return plural, "" if group == ["core"] else ".".join(group)


def _similar(word: str, choices: Iterable[str], cutoff: float = SIMILAR) -> str | None:
    return next(iter(difflib.get_close_matches(word, sorted(choices), n=1, cutoff=cutoff)), None)


def _meant(name: str, other_names: Mapping[str, Sequence[str]], is_mistake: bool) -> str | None:
    """Return what the name is a slip for. Where it is wrong for certain, the nearest will do."""
    plural, group = _plural_and_group(name)
    groups = set(map(group_of, other_names))
    near_group = group if group in groups else _similar(group, groups)
    if plural == "*":
        near_group = _similar(group, groups, 0) if near_group is None and is_mistake else near_group
        return None if near_group is None else f"*.{near_group}"
    plurals = {resource: resource.partition(".")[0] for resource in sorted(other_names, key=len)}
    forms = (plural, f"{plural}s", f"{plural}es", f"{plural[:-1]}ies")
    called_so = [resource for resource in plurals if plurals[resource] in forms or plural in other_names[resource]]
    in_group = {plurals[resource]: resource for resource in plurals if group_of(resource) == near_group}
    if exact := [resource for resource in called_so if group_of(resource) == near_group]:
        return exact[0]
    if called_so and is_mistake:
        return called_so[0]
    if misspelt := _similar(plural, in_group):
        return in_group[misspelt]
    if not is_mistake:
        return None
    by_plural = {plural: resource for resource, plural in reversed(plurals.items())}
    return by_plural[_similar(plural, by_plural, 0) or plural]


def unmatched_names(
    names: Iterable[str], discovery: Mapping[str, Any] | None, stored: Iterable[str] = ()
) -> list[UnmatchedName]:
    """Judge names by the built-in resources, by those `stored` in etcd, and by the API's discovery if it was read."""
    other_names: dict[str, Sequence[str]] = {
        **dict.fromkeys(stored, ()),
        **{resource: _SHORT_NAMES.get(resource, "").split() for resource in BUILT_IN_RESOURCES},
        **(discovery["other_names"] if discovery else {}),
    }
    suggestible = {resource: other_names[resource] for resource in other_names if resource not in WITHOUT_API}
    unmatched = []
    for name in dict.fromkeys(map(normalised, names)):
        group = group_of(name)
        # validation.py has the API server's own words for a wildcard in the wrong place.
        if _matches(name, other_names) or name == "*" or group == "*":
            continue
        if discovery and group in discovery["aggregated"]:
            unmatched.append(UnmatchedName(name, is_mistake=True, is_aggregated=True))
            continue
        # The group of a custom resource has a dot, and all of its name is in lower case.
        is_mistake = not re.fullmatch(r"(\*|[a-z][-a-z0-9]*)(\.[-a-z0-9]+){2,}", name) or group == "events.k8s.io"
        meant = _meant(name, suggestible, is_mistake)
        unmatched.append(UnmatchedName(name, is_mistake or meant is not None, meant))
    return unmatched


def mistaken_names(names: Iterable[str], stored: Iterable[str]) -> set[str]:
    """Return the names under which nothing can be stored, as far as that shows without the API."""
    return {name.name for name in unmatched_names(names, None, stored) if name.is_mistake}

"""What etcd really holds: how many values of each resource, under which key."""

from __future__ import annotations

import base64
import functools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from .._base.errors import Unknown
from .._base.versions import parse_version
from .._kube.encryption.config import IDENTITY, NO_KNOWN_KEY, Config, Key
from .._kube.encryption.keyring import Keyring
from .._kube.encryption.resources import ALIAS_GROUPS, folder_of, group_of, is_wildcard, resource_in
from .._kube.static_pod import StaticPod
from .._model.control_plane import ControlPlaneHost
from .._model.etcd import EtcdMember, EtcdScan, StoredGroup
from .._model.layout import Layout
from .._transport.fleet import Fleet, HostFailure, Request
from .control_plane import through_any

EXAMPLES_KEPT = 3
TRIES_AFTER_COMPACTION = 3


def _named_key(prefix: str) -> Key:
    if not prefix:
        return IDENTITY
    match = re.fullmatch(r"k8s:enc:([a-z]+):(v\d+):(.*):", prefix, re.DOTALL)
    provider, version, name = match.groups() if match else ("unknown", "v1", "")
    return Key(provider, name, "" if provider == "kms" else NO_KNOWN_KEY, version)


def _stored_groups(group: dict[str, Any], keyring: Keyring, partly_read: bool) -> Iterable[StoredGroup]:
    key, values = _named_key(group["prefix"]), group["values"]
    by_key: dict[Key, list[Any]] = {key: values}
    if key.fingerprint:
        by_opener: dict[str, list[Any]] = {}
        heads = [base64.b64decode(head) for _revision, _key, head in values]
        for opener, value in zip(keyring.find_openers(key.provider, heads), values):
            by_opener.setdefault(opener, []).append(value)
        by_key = {replace(key, fingerprint=opener): opened for opener, opened in by_opener.items()}
    for opened_by, opened in by_key.items():
        share = len(opened) / len(values)
        yield StoredGroup(
            resource=resource_in(group["folder"]),
            key=opened_by,
            count=round(group["count"] * share),
            size=round(group["size"] * share),
            newest_revision=opened[-1][0] if len(by_key) > 1 else group["newest"],
            examples=tuple(value[1] for value in opened[:EXAMPLES_KEPT]),
            estimated=partly_read or (len(by_key) > 1 and len(values) < group["count"]),
        )


def _merged(groups: Iterable[StoredGroup]) -> list[StoredGroup]:
    merged: dict[tuple[str, Key], StoredGroup] = {}
    for new in groups:
        old = merged.get((new.resource, new.key)) or StoredGroup(new.resource, new.key, 0)
        merged[new.resource, new.key] = replace(
            new,
            count=old.count + new.count,
            size=old.size + new.size,
            newest_revision=max(old.newest_revision, new.newest_revision),
            examples=(old.examples + new.examples)[:EXAMPLES_KEPT],
            estimated=old.estimated or new.estimated,
        )
    return [merged[name] for name in sorted(merged)]


@dataclass(frozen=True)
class EtcdSource:
    """An API server's etcd clusters, the main one first, and that server if it answers."""

    stores: Sequence[dict[str, Any]]
    server: dict[str, Any] | None


def scan_request(
    source: EtcdSource, number: int, configs: Sequence[Config], sample: bool, cursor: Any = None
) -> Request:
    patterns = {"secrets", *(pattern for config in configs for pattern in config.patterns)}
    everything = not sample or any(map(is_wildcard, patterns))
    # There are always namespaces, so they show a wrong etcd or prefix even where there is no Secret.
    named = (name for name in sorted({"namespaces", *patterns}) if not is_wildcard(name))
    compared = {name: folder_of(name) for name in named if group_of(name) not in ALIAS_GROUPS}
    witness = {"stores": source.stores, "server": source.server, "folders": compared}
    return Request(
        "etcd_census",
        etcd=source.stores[number],
        known_prefixes=sorted({key.prefix for config in configs for key in config.keys} - {""}),
        sample=sample,
        whole_folders=None if everything else sorted(map(folder_of, patterns)),
        cursor=cursor,
        witness=witness if number == 0 and cursor is None else None,
    )


def _count_store(
    fleet: Fleet, host: str, keyring: Keyring, timeout: float, request_at: Callable[[Any], Request]
) -> tuple[list[StoredGroup], int]:
    groups: list[StoredGroup] = []
    cursor, tries = None, 1
    while True:
        try:
            part = fleet.call(host, request_at(cursor), timeout)
        except HostFailure as failure:
            if failure.kind != "compacted" or tries == TRIES_AFTER_COMPACTION:
                raise
            groups, cursor, tries = [], None, tries + 1
            continue
        for group in part["groups"]:
            groups += _stored_groups(group, keyring, group["folder"] in part["partly_read"])
        groups, cursor = _merged(groups), part["cursor"]
        if cursor is None:
            return groups, part["revision"]


def scan_etcd(
    fleet: Fleet,
    host: str,
    source: EtcdSource,
    configs: Iterable[Config],
    keyring: Keyring,
    *,
    sample: bool,
    timeout: float,
) -> EtcdScan:
    """Count what etcd holds. Without `sample`, every value is counted and tried.

    With it, a sample of each prefix is tried, and of a resource that no configuration names only the start is read.
    """
    configs = list(configs)
    counted = [
        _count_store(fleet, host, keyring, timeout, functools.partial(scan_request, source, number, configs, sample))
        for number in range(len(source.stores))
    ]
    groups = _merged(group for found, _revision in counted for group in found)
    return EtcdScan(tuple(groups), tuple(revision for _found, revision in counted))


def etcd_source(layout: Layout, member: ControlPlaneHost) -> EtcdSource:
    pod = member.pod or StaticPod()
    return EtcdSource(pod.etcd_stores(), layout.own_server(member.name, pod) if member.server.answers else None)


def sample_requests(layout: Layout, members: Sequence[ControlPlaneHost], asked: ControlPlaneHost) -> list[Request]:
    """Return what `sample_etcd` asks first of a member."""
    source, configs = etcd_source(layout, asked), [config for member in members for config in member.configs()]
    return [scan_request(source, number, configs, sample=True) for number in range(len(source.stores))]


def sample_etcd(
    fleet: Fleet, layout: Layout, members: Sequence[ControlPlaneHost], keyring: Keyring, timeout: float, *more: Config
) -> EtcdScan | Unknown:
    """Count what etcd holds, and try a sample of it with the keys of the members' files and of `more`."""
    configs = [*(config for member in members for config in member.configs()), *more]
    sources = {member.name: etcd_source(layout, member) for member in members}
    return through_any(
        members,
        lambda host, _pod: scan_etcd(fleet, host, sources[host], configs, keyring, sample=True, timeout=timeout),
    )


def health_request(pod: StaticPod) -> Request:
    return Request("etcd_health", etcd=pod.etcd_stores()[0], learners=True)


def _etcd_member(entry: Mapping[str, Any]) -> EtcdMember:
    return EtcdMember(
        entry["id"],
        entry["name"],
        tuple(urlsplit(url).hostname or "" for url in entry["urls"]),
        parse_version(entry.get("version")),
        entry.get("problem", "") if entry["name"] else "it was added, but has never started",
        entry["learner"],
        tuple(entry.get("alarms", ())),
        entry.get("size", 0),
        entry.get("quota"),
    )


def read_etcd_members(
    fleet: Fleet, members: Sequence[ControlPlaneHost], timeout: float
) -> tuple[EtcdMember, ...] | Unknown:
    entries = through_any(members, lambda host, pod: fleet.call(host, health_request(pod), timeout))
    return Unknown(entries.reason, "etcd") if isinstance(entries, Unknown) else tuple(map(_etcd_member, entries))

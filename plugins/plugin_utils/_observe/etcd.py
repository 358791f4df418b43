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
from .._model.kms import KmsPlugin
from .._model.layout import Layout
from .._transport.fleet import Fleet, HostFailure, Request
from .control_plane import through_any
from .kms_values import KmsOpener, Verdict

EXAMPLES_KEPT = 3
TRIES_AFTER_COMPACTION = 3


def _named_key(prefix: str) -> Key:
    if not prefix:
        return IDENTITY
    match = re.fullmatch(r"k8s:enc:([a-z]+):(v\d+):(.*):", prefix, re.DOTALL)
    provider, version, name = match.groups() if match else ("unknown", "v1", "")
    return Key(provider, name, "" if provider == "kms" else NO_KNOWN_KEY, version)


def _stored_groups(key: Key, group: dict[str, Any], keyring: Keyring, partly_read: bool) -> Iterable[StoredGroup]:
    values = group["values"]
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


def _kms_groups(key: Key, group: dict[str, Any], verdicts: Sequence[Verdict]) -> Iterable[StoredGroup]:
    values = group["values"]
    alike: dict[tuple[str, tuple[str, ...], tuple[str, ...]], list[tuple[Any, Verdict]]] = {}
    for value, verdict in zip(values, verdicts):
        alike.setdefault(_fate(verdict), []).append((value, verdict))
    for judged in alike.values():
        share, verdict = len(judged) / len(values), judged[0][1]
        # Those that were tried themselves come first, since the operator may go and look at them.
        names = [value[1] for value, _verdict in sorted(judged, key=lambda pair: not pair[1].is_own)]
        is_inferred = bool(verdict.closed_on) and not all(own.is_own for _value, own in judged)
        yield StoredGroup(
            resource=resource_in(group["folder"]),
            key=key,
            count=round(group["count"] * share),
            size=round(group["size"] * share),
            newest_revision=judged[-1][0][0],
            examples=tuple(names[:EXAMPLES_KEPT]),
            estimated=is_inferred or (len(alike) > 1 and len(values) < group["count"]),
            key_id=verdict.key_id,
            opened_on=verdict.opened_on,
            closed_on=verdict.closed_on,
        )


def _fate(judged: StoredGroup | Verdict) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """Return what must be equal for values under KMS to be counted together. A plugin's words may vary."""
    return judged.key_id, judged.opened_on, tuple(host for host, _reason in judged.closed_on)


def _merged(groups: Iterable[StoredGroup]) -> list[StoredGroup]:
    merged: dict[tuple[str, Key, Any], StoredGroup] = {}
    for new in groups:
        name = new.resource, new.key, _fate(new)
        old = merged.get(name) or StoredGroup(new.resource, new.key, 0)
        merged[name] = replace(
            new,
            count=old.count + new.count,
            size=old.size + new.size,
            newest_revision=max(old.newest_revision, new.newest_revision),
            examples=(old.examples + new.examples)[:EXAMPLES_KEPT],
            estimated=old.estimated or new.estimated,
        )
    return [merged[name] for name in sorted(merged)]


def _opened(part: dict[str, Any], keyring: Keyring, opener: KmsOpener) -> Iterable[StoredGroup]:
    """Yield the groups of one slice of a census."""
    under_kms = []
    for group in part["groups"]:
        if (key := _named_key(group["prefix"])).is_kms:
            under_kms.append((key, group))
        else:
            yield from _stored_groups(key, group, keyring, group["folder"] in part["partly_read"])
    for (key, group), verdicts in zip(under_kms, opener.judge(under_kms)):
        yield from _kms_groups(key, group, verdicts)


@dataclass(frozen=True)
class EtcdSource:
    """An API server's etcd clusters, the main one first, and that server if it answers."""

    stores: Sequence[dict[str, Any]]
    server: dict[str, Any] | None
    # False for an etcd that need not hold a whole cluster, such as the one for events.
    holds_a_cluster: bool = True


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
        witness=witness if source.holds_a_cluster and number == 0 and cursor is None else None,
    )


def _count_store(
    fleet: Fleet, host: str, keyring: Keyring, opener: KmsOpener, timeout: float, request_at: Callable[[Any], Request]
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
        groups, cursor = _merged([*groups, *_opened(part, keyring, opener)]), part["cursor"]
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
    plugins: Sequence[KmsPlugin] = (),
) -> EtcdScan:
    """Count what etcd holds. Without `sample`, every value is counted and tried.

    With it, a sample of each prefix is tried, and of a resource that no configuration names only the start is read.
    Values under KMS are tried with each of the `plugins`, on that plugin's host.
    """
    configs, opener = list(configs), KmsOpener(fleet, plugins, sample, timeout)
    requests = [functools.partial(scan_request, source, n, configs, sample) for n in range(len(source.stores))]
    counted = [_count_store(fleet, host, keyring, opener, timeout, request_at) for request_at in requests]
    groups = _merged(group for found, _revision in counted for group in found)
    revisions = tuple(revision for _found, revision in counted)
    return EtcdScan(tuple(groups), revisions, tuple(opener.problems), tuple(opener.witnesses.values()))


def etcd_source(layout: Layout, member: ControlPlaneHost) -> EtcdSource:
    pod = member.pod or StaticPod()
    return EtcdSource(pod.etcd_stores(), layout.own_server(member.name, pod) if member.server.answers else None)


def sample_requests(layout: Layout, members: Sequence[ControlPlaneHost], asked: ControlPlaneHost) -> list[Request]:
    """Return what `sample_etcd` asks first of a member."""
    source, configs = etcd_source(layout, asked), [config for member in members for config in member.configs()]
    return [scan_request(source, number, configs, sample=True) for number in range(len(source.stores))]


def sample_etcd(
    fleet: Fleet,
    layout: Layout,
    members: Sequence[ControlPlaneHost],
    keyring: Keyring,
    timeout: float,
    *more: Config,
    plugins: Sequence[KmsPlugin] = (),
) -> EtcdScan | Unknown:
    """Count what etcd holds, and try a sample of it with the keys of the members' files and of `more`."""
    configs = [*(config for member in members for config in member.configs()), *more]
    sources = {member.name: etcd_source(layout, member) for member in members}

    def scan(host: str, _pod: StaticPod) -> EtcdScan:
        return scan_etcd(fleet, host, sources[host], configs, keyring, sample=True, timeout=timeout, plugins=plugins)

    return through_any(members, scan)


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

"""etcd's members, as the first control-plane host that can reach them sees them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from .._base.errors import Unknown
from .._base.versions import Version, parse_version
from .._kube.static_pod import StaticPod
from .._transport.fleet import Request, successful
from ..snapshot.cluster import through_any
from ..snapshot.collector import Collector
from ..snapshot.snapshot import Section


@dataclass(frozen=True)
class EtcdMember:
    id: str
    # Empty for one that was added and has never started.
    name: str
    addresses: tuple[str, ...] = ()
    version: Version | None = None
    problem: str = ""
    learner: bool = False
    alarms: tuple[str, ...] = ()
    size: int = 0
    quota: int | None = None

    @property
    def label(self) -> str:
        return self.name or self.id


def _member(entry: Mapping[str, Any]) -> EtcdMember:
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


def _requests(setup: StaticPod) -> list[Request]:
    return [Request("etcd_health", etcd=setup.etcd_stores()[0], learners=True)]


def _collect(collector: Collector) -> tuple[EtcdMember, ...] | Unknown:
    if collector.snapshot.is_first_install or collector.installer.operation.installer == "openshift3":
        return ()

    def read(host: str, setup: StaticPod) -> tuple[EtcdMember, ...]:
        return tuple(map(_member, successful(collector.ask_hosts({host: _requests(setup)})[host])[0]))

    members = through_any(collector.snapshot.installed, read)
    return Unknown(members.reason, "etcd") if isinstance(members, Unknown) else members


# Not in the first round, whose deadline leaves no time to wait for dead members.
ETCD: Section[tuple[EtcdMember, ...]] = Section("upgrade_members", _collect, with_census=_requests)

"""What the encryption checks read beside the members' files and etcd."""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._portable.paths import HISTORY
from .._ansible.credentials_file import CredentialsFile
from .._base.errors import Unknown
from .._installers.kubespray.installer import Kubespray
from .._kube.encryption.config import NO_KNOWN_KEY, unique
from .._kube.encryption.keyring import Keyring
from .._kube.encryption.resource_names import DISCOVERY, unmatched_names
from .._model.control_plane import ControlPlaneHost
from .._model.encryption import EncryptionVariables, PlannedServer
from .._model.history import Finished, history_from, merged
from .._observe.etcd import EtcdScan, StoredGroup
from .._observe.key_search import KeySearch, retirements_beside
from .._transport.fleet import HostFailure, Request
from ..snapshot.cluster import read_census
from ..snapshot.collect import ETCD_SECONDS
from ..snapshot.collector import HOST_SECONDS, Collector
from ..snapshot.snapshot import ApiRequest, Section, Snapshot

_READ_HISTORY = Request("read_file", path=HISTORY)
_DISCOVER: ApiRequest = (DISCOVERY, {})


@dataclass(frozen=True)
class Histories:
    by_member: dict[str, list[Finished] | Unknown] = field(default_factory=dict)
    # What the backups of Kubespray's credentials file tell.
    retirements: tuple[Finished, ...] = ()

    @property
    def merged(self) -> list[Finished]:
        return merged(history for history in self.by_member.values() if not isinstance(history, Unknown))


@dataclass(frozen=True)
class FoundKeys:
    """The result of looking for the keys that etcd's values need and that no member has."""

    # etcd, counted again with every key that was found.
    holdings: tuple[StoredGroup, ...] = ()
    # By fingerprint.
    places: dict[str, list[str]] = field(default_factory=dict)
    not_searched: tuple[str, ...] = ()


def _readable_members(snapshot: Snapshot) -> list[ControlPlaneHost]:
    return [member for member in snapshot.members.values() if isinstance(member, ControlPlaneHost)]


def _credentials(collector: Collector) -> CredentialsFile | None:
    for host, intent in collector.snapshot.outlook.intents.items():
        if isinstance(collector.installer, Kubespray) and isinstance(intent, EncryptionVariables):
            return CredentialsFile(collector.installer, host, intent)
    return None


def _history(host: str, reply: Any) -> list[Finished] | Unknown:
    if isinstance(reply, HostFailure):
        return Unknown(reply.reason, host)
    try:
        return history_from(json.loads(base64.b64decode(reply["content"])) if reply else None)
    except (KeyError, TypeError, ValueError):
        return Unknown(f"{HISTORY} is damaged. Copy it from another member.", host)


def _histories(collector: Collector) -> Histories:
    requests = {member.name: [_READ_HISTORY] for member in _readable_members(collector.snapshot)}
    credentials = _credentials(collector)
    return Histories(
        {host: _history(host, reply) for host, (reply,) in collector.ask_hosts(requests).items()},
        tuple(retirements_beside(credentials, Keyring())) if credentials else (),
    )


def _search(collector: Collector, counted: EtcdScan) -> FoundKeys:
    snapshot, settings, search = collector.snapshot, collector.settings, KeySearch(Keyring())
    backup_dir, history = settings["belay_encryption_backup_dir"], _histories(collector).merged
    search.on_hosts(collector.fleet, _readable_members(snapshot), history, backup_dir, settings.timeout(HOST_SECONDS))
    if credentials := _credentials(collector):
        search.beside(credentials)
    not_searched = (*search.not_searched, *map(str, collector.unread))
    known = {key.fingerprint for member in snapshot.installed for config in member.configs() for key in config.keys}
    if set(search.places) <= known:
        return FoundKeys(not_searched=not_searched)
    seconds = settings.timeout(ETCD_SECONDS)
    census = read_census(
        collector.fleet, collector.installer, snapshot.installed, search.keyring, seconds, [search.as_config()]
    )
    if isinstance(census, Unknown):
        return FoundKeys(not_searched=(*not_searched, f"the keys in backups could not be tried: {census}"))
    opened_before = {holding.key for holding in counted.holdings if holding.key.fingerprint != NO_KNOWN_KEY}
    holdings = tuple(holding for holding in census.holdings if holding.key not in opened_before)
    used = {holding.key.fingerprint for holding in holdings}
    return FoundKeys(holdings, {key: places for key, places in search.places.items() if key in used}, not_searched)


def _found_keys(collector: Collector) -> FoundKeys | Unknown:
    census = collector.snapshot.census
    if not isinstance(census, EtcdScan) or all(holding.key.fingerprint != NO_KNOWN_KEY for holding in census.holdings):
        return FoundKeys()
    return collector.observed(FOUND_KEYS.name, lambda: _search(collector, census))


def listed_resources(snapshot: Snapshot) -> dict[str, list[str]]:
    """Return, for each host, the names in the inventory and in the file that it will have after the run."""
    names: dict[str, list[str]] = {}
    for host, intent in snapshot.outlook.intents.items():
        if isinstance(intent, EncryptionVariables) and intent.enabled and not intent.is_invalid:
            names[host] = list(intent.resources)
    for world in snapshot.outlook.worlds:
        for host, planned in world.items():
            if isinstance(planned, PlannedServer) and planned.file is not None:
                names[host] = unique([*names.get(host, ()), *planned.file.config.patterns])
    return names


def resources_in_etcd(snapshot: Snapshot) -> list[str]:
    return [holding.resource for holding in snapshot.census.holdings] if isinstance(snapshot.census, EtcdScan) else []


def _discovery(collector: Collector) -> Mapping[str, Any] | Unknown | None:
    snapshot = collector.snapshot
    if snapshot.is_first_install or snapshot.operation.installer == "openshift3":
        return None
    names = [name for listed in listed_resources(snapshot).values() for name in listed]
    if not unmatched_names(names, None, resources_in_etcd(snapshot)):
        return None
    return collector.ask_api(_DISCOVER)[0]


HISTORIES: Section[Histories] = Section(
    "migration history", _histories, with_members=lambda installer, host: [_READ_HISTORY]
)
FOUND_KEYS: Section[FoundKeys] = Section("keys in backups", _found_keys)
SERVED_RESOURCES: Section[Mapping[str, Any] | None] = Section("served resources", _discovery, for_later=[_DISCOVER])

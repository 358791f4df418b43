"""Where data from before a migration, and the keys that open it, still lie."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ..._base.errors import Unknown
from ..._base.text import unique
from ..._installers.context import RunContext
from ..._model.history import FinishedMigration
from ..._observe.key_search import DEFAULT_BACKUP_DIR, KeySearch
from ..._transport.fleet import HostFailure, Request
from .control_plane import ControlPlane

KUBESPRAY_BACKUP_PREFIX = "/var/backups"
# Folders and patterns. kubeadm copies etcd's data before an upgrade.
KUBEADM_BACKUPS = ("/etc/kubernetes/tmp", "kubeadm-backup-etcd*")


@dataclass
class OldCopies:
    found: list[str] = field(default_factory=list)
    # Each with the reason.
    not_searched: list[str] = field(default_factory=list)


def _installer_places(site: RunContext, host: str, copies: OldCopies) -> list[tuple[str, str]]:
    places = [KUBEADM_BACKUPS, (KUBESPRAY_BACKUP_PREFIX, "etcd-*")]
    for place in site.installer.etcd_snapshot_places(host):
        if isinstance(place, Unknown):
            copies.not_searched.append(f"{host}: {place.reason}")
        else:
            places.append(place)
    return unique(places)


def _etcd_elsewhere(plane: ControlPlane) -> list[str]:
    """Return etcd's endpoints that are at no member's address."""
    setups = [seen.pod for seen in plane.seen.values()]
    own = {"localhost", "127.0.0.1", "::1", *plane.seen, *(pod.flags.get("advertise-address") for pod in setups)}
    endpoints = unique(url for pod in setups for store in pod.etcd_stores() for url in store["endpoints"])
    return [url for url in endpoints if urlsplit(url if "//" in url else f"//{url}").hostname not in own]


def _find_backups(
    site: RunContext, plane: ControlPlane, history: Sequence[FinishedMigration], copies: OldCopies
) -> None:
    ours = [posixpath.split(entry.backup_folder) for entry in history if not entry.purged]
    etcd_hosts = site.run.group("etcd")
    hosts = [host for host in unique([*plane.installer.control_plane, *etcd_hosts]) if host not in site.lost]
    places = {host: [*ours, *_installer_places(site, host, copies)] for host in hosts}
    requests = {
        host: [Request("find_files", folder=folder, pattern=pattern) for folder, pattern in places[host]]
        for host in hosts
    }
    for host, replies in site.fleet.ask(requests, plane.timeout).items():
        for reply in replies:
            if isinstance(reply, HostFailure):
                copies.not_searched.append(str(reply))
            else:
                copies.found += [f"{host}:{path}" for path in reply]
    copies.not_searched += [f"{host}: it is in belay_lost_hosts" for host in site.lost]
    if not etcd_hosts and (endpoints := _etcd_elsewhere(plane)):
        copies.not_searched.append(f"the hosts of {', '.join(endpoints)}: the inventory has no group etcd")


def _find_key_files(site: RunContext, plane: ControlPlane, retired: Collection[str], copies: OldCopies) -> None:
    """Add the files with a retired key that are not ours. They stay, since the operator's playbooks may write them."""
    search = KeySearch(plane.keyring)
    search.on_hosts(site.fleet, plane.members, [], DEFAULT_BACKUP_DIR, plane.timeout)
    for place in unique(place for fingerprint in retired for place in search.places.get(fingerprint, ())):
        if posixpath.dirname(place) not in copies.found:
            copies.found.append(f"{place}, which no API server reads any more; remove it yourself")
    copies.not_searched += search.not_searched


def find_old_copies(
    site: RunContext, plane: ControlPlane, history: Sequence[FinishedMigration], retired: Collection[str]
) -> OldCopies:
    """Look on the control-plane and etcd hosts. `retired` has fingerprints."""
    copies = OldCopies()
    _find_backups(site, plane, history, copies)
    _find_key_files(site, plane, retired, copies)
    return OldCopies(unique(copies.found), unique(copies.not_searched))

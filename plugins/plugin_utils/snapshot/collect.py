"""Takes the snapshot: the control plane first, then the sections that the checks want."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from ..encryption.keyring import Keyring
from ..encryption.outlook import Outlook
from ..errors import Refusal, Unknown
from ..fleet import Fleet, Request
from ..installers.base import Installer
from ..settings import Settings
from .cluster import best_first, census_requests, object_request, read_census, read_object
from .collector import HOST_SECONDS, Collector
from .config_maps import KUBEADM, kubeadm_config_from, path_of
from .members import MemberReader
from .model import KubeadmConfig, Member
from .saved import LACKING, Replay, Saved
from .setup import Setup
from .snapshot import Data, Need, Section, Snapshot

ETCD_SECONDS = 120


def _hosts_with_etcd_data(fleet: Fleet, installer: Installer, gone: Collection[str], timeout: float) -> tuple[str, ...]:
    folders = {host: folder for host, folder in installer.etcd_data().items() if host not in gone}
    requests = {host: [Request("find_files", folder=folder, pattern="member")] for host, folder in folders.items()}
    return tuple(host for host, (found,) in fleet.ask(requests, timeout).items() if isinstance(found, list) and found)


def _as_the_run_finds_them(
    members: dict[str, Member | Unknown], installer: Installer, gone: Collection[str]
) -> dict[str, Member | Unknown]:
    members = {host: member for host, member in members.items() if host not in gone}
    for host, member in members.items():
        if host in installer.operation.wiped and isinstance(member, Member):
            members[host] = Member(host, files=dict.fromkeys(member.files))
    if not members:
        raise Refusal("Every control-plane host counts as lost, so there is nothing to judge. See belay_lost_hosts.")
    return members


def _sections(wanted: Collection[Need]) -> list[Section[Any]]:
    return sorted((need for need in wanted if isinstance(need, Section)), key=lambda section: section.name)


def _shared_requests(
    installer: Installer, installed: Sequence[Member], wanted: Collection[Need], reads_kubeadm: bool
) -> dict[str, list[Request]]:
    """What will be asked of whichever member can answer. If the best one cannot, each reader goes on to the next."""
    if not installed:
        return {}
    best = best_first(installed)[0]
    setup, requests = best.setup or Setup(), []
    if reads_kubeadm and best.server.answers:
        requests.append(object_request(installer, best.name, setup, path_of(KUBEADM)))
    if Data.ETCD in wanted:
        requests += census_requests(installed, setup)
    if installer.operation.installer != "openshift3":
        requests += [request for section in _sections(wanted) for request in section.with_census(setup)]
    return {best.name: requests}


def read_control_plane(
    fleet: Fleet,
    installer: Installer,
    settings: Settings,
    lost: Collection[str],
    wanted: Collection[Need],
    keyring: Keyring,
) -> Collector:
    if installer.operation.name == "reset":  # Nothing is judged, so no dead host is waited for.
        return Collector(fleet, installer, settings, Snapshot(installer.operation, {}, Outlook(())))
    timeout = settings.timeout(HOST_SECONDS)
    reader = MemberReader(fleet, installer, keyring, timeout)
    first = {host: reader.first_requests(host) for host in installer.control_plane if host not in lost}
    for host, requests in first.items():
        requests += [request for section in _sections(wanted) for request in section.with_members(installer, host)]
    fleet.ask_ahead(first, timeout)
    members = reader.read(list(first))
    gone = {*lost, *reader.silent.intersection(installer.expendable)}
    members = _as_the_run_finds_them(members, installer, gone)
    installed = [member for member in members.values() if isinstance(member, Member) and member.setup is not None]
    exists = bool(installed) or any(isinstance(member, Unknown) for member in members.values())

    reads_kubeadm = exists and Data.OUTLOOK in wanted and installer.operation.installer != "openshift3"
    fleet.ask_ahead(_shared_requests(installer, installed, wanted, reads_kubeadm), settings.timeout(ETCD_SECONDS))
    stored = None
    if reads_kubeadm:
        stored = kubeadm_config_from(read_object(fleet, installer, installed, path_of(KUBEADM), timeout))
    if isinstance(stored, KubeadmConfig) and (path := stored.setup.host_path):
        for host, member in members.items():
            if isinstance(member, Member) and path not in member.files:
                members[host] = reader.with_file(member, path)

    snapshot = Snapshot(
        operation=installer.operation,
        members=members,
        # Before the census, so that the controller's own keys are tried too.
        outlook=installer.encryption_outlook(members, stored, keyring),
        kubeadm_config=stored,
        lost=tuple(host for host in installer.control_plane if host in gone),
    )
    if snapshot.is_first_install and Data.ETCD in wanted:
        snapshot = replace(snapshot, hosts_with_etcd_data=_hosts_with_etcd_data(fleet, installer, gone, timeout))
    elif Data.ETCD in wanted:
        snapshot = replace(
            snapshot, census=read_census(fleet, snapshot.installed, keyring, settings.timeout(ETCD_SECONDS))
        )
    return Collector(fleet, installer, settings, snapshot)


def replay_control_plane(
    saved: Saved, fleet: Fleet, installer: Installer, settings: Settings, lost: Collection[str], keyring: Keyring
) -> Collector:
    if saved.installer != installer.operation.installer:
        raise Refusal(
            f"The snapshot is of a {saved.installer} cluster, but the inventory is for {installer.operation.installer}."
        )
    seen, gone = saved.control_plane["members"], {*lost, *saved.control_plane["lost"]}
    members = {host: seen.get(host, Unknown(LACKING, host)) for host in installer.control_plane}
    members = _as_the_run_finds_them(members, installer, gone)
    outlook = installer.encryption_outlook(members, saved.control_plane["kubeadm_config"], keyring)
    observed = {
        **saved.control_plane,
        "members": members,
        "lost": tuple(it for it in installer.control_plane if it in gone),
    }
    snapshot = Snapshot(installer.operation, outlook=outlook, lacks=saved.lacks, **observed)
    return Replay(fleet, installer, settings, snapshot, saved.observations, saved.answers)


def with_sections(collector: Collector, wanted: Collection[Need]) -> Snapshot:
    if collector.snapshot.operation.name == "reset":
        return collector.snapshot
    sections = _sections(wanted)
    first_round: dict[str, list[Request]] = {}
    for section in sections:
        for host, requests in section.first_round(collector).items():
            first_round.setdefault(host, []).extend(requests)
    collector.prefetch(first_round)
    if not collector.snapshot.is_first_install and collector.snapshot.operation.installer != "openshift3":
        collector.prefetch_api(request for section in sections for request in section.first_api(collector))
    return replace(collector.snapshot, sections={section.name: section.collect(collector) for section in sections})


def read_for_later(collector: Collector, wanted: Collection[Need]) -> None:
    """A saved snapshot may be judged for an upgrade, or with an inventory that makes a section ask for more."""
    installer, snapshot = collector.installer, collector.snapshot
    if snapshot.is_first_install or snapshot.operation.name == "reset":
        return
    collector.ask_api(*(request for need in wanted if isinstance(need, Section) for request in need.for_later))
    if snapshot.operation.name != "upgrade":
        installer.operation = replace(snapshot.operation, name="upgrade")
        collector.snapshot = replace(snapshot, operation=installer.operation)
        with_sections(collector, wanted)
        installer.operation, collector.snapshot = snapshot.operation, snapshot

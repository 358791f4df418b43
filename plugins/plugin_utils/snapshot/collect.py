"""Takes the snapshot: the control plane first, then the sections that the checks want."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from .._ansible.settings import Settings
from .._base.crashes import isolated
from .._base.errors import Refusal, Unknown
from .._installers.base import Installer
from .._kube.encryption.keyring import Keyring
from .._kube.kubeadm_config import KUBEADM, kubeadm_config_from, path_of
from .._kube.static_pod import StaticPod
from .._model.control_plane import ControlPlaneHost, KubeadmConfig
from .._model.encryption import PredictedEncryption
from .._observe.control_plane import ControlPlaneReader
from .._transport.fleet import Fleet, Request
from .cluster import best_first, census_requests, object_request, read_census, read_object
from .collector import HOST_SECONDS, Collector
from .saved import LACKING, Replay, Saved
from .snapshot import Data, Need, Section, Snapshot

ETCD_SECONDS = 120

_T = TypeVar("_T")


def _with_etcd_traces(
    snapshot: Snapshot, reader: ControlPlaneReader, installer: Installer, gone: Collection[str]
) -> Snapshot:
    left_out = {*snapshot.members, *gone, *installer.operation.wiped}
    snapshot = replace(snapshot, etcd_traces=reader.read_traces([h for h in installer.etcd if h not in left_out]))
    with_data = tuple(host for host, traces in snapshot.traces.items() if traces.etcd_data)
    return replace(snapshot, hosts_with_etcd_data=with_data)


def _as_the_run_finds_them(
    members: dict[str, ControlPlaneHost | Unknown], installer: Installer, gone: Collection[str]
) -> dict[str, ControlPlaneHost | Unknown]:
    members = {host: member for host, member in members.items() if host not in gone}
    for host, member in members.items():
        if host in installer.operation.wiped and isinstance(member, ControlPlaneHost):
            members[host] = ControlPlaneHost(host, files=dict.fromkeys(member.files))
    if not members:
        raise Refusal("Every control-plane host counts as lost, so there is nothing to judge. See belay_lost_hosts.")
    return members


def _sections(wanted: Collection[Need]) -> list[Section[Any]]:
    return sorted((need for need in wanted if isinstance(need, Section)), key=lambda section: section.name)


def _ahead(section: Section[Any], hook: Callable[..., Iterable[_T]], *arguments: Any) -> list[_T]:
    """Return what a section wants asked ahead of time. If its hook fails, the section asks by itself later."""
    requests = isolated(f"preparing to read {section.name}", lambda: list(hook(*arguments)))
    return [] if isinstance(requests, Unknown) else requests


def _outlook(
    installer: Installer,
    members: Mapping[str, ControlPlaneHost | Unknown],
    stored: KubeadmConfig | Unknown | None,
    keyring: Keyring,
) -> PredictedEncryption:
    outlook = isolated("predicting the control plane", installer.encryption_outlook, members, stored, keyring)
    if not isinstance(outlook, Unknown):
        return outlook
    hosts = list(members)
    return PredictedEncryption(
        (dict.fromkeys(hosts, outlook),), dict.fromkeys(hosts, outlook), (), dict.fromkeys(hosts, outlook)
    )


def _shared_requests(
    installer: Installer, installed: Sequence[ControlPlaneHost], wanted: Collection[Need], reads_kubeadm: bool
) -> dict[str, list[Request]]:
    """What will be asked of whichever member can answer. If the best one cannot, each reader goes on to the next."""
    if not installed:
        return {}
    best = best_first(installed)[0]
    setup, requests = best.setup or StaticPod(), []
    if reads_kubeadm and best.server.answers:
        requests.append(object_request(installer, best.name, setup, path_of(KUBEADM)))
    if Data.ETCD in wanted:
        requests += census_requests(installer, installed, best)
    if installer.operation.installer != "openshift3":
        requests += [
            request for section in _sections(wanted) for request in _ahead(section, section.with_census, setup)
        ]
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
        return Collector(fleet, installer, settings, Snapshot(installer.operation, {}, PredictedEncryption(())))
    snapshot = isolated("reading the control plane", _control_plane, fleet, installer, settings, lost, wanted, keyring)
    if isinstance(snapshot, Unknown):
        unread: dict[str, ControlPlaneHost | Unknown] = {
            host: Unknown(snapshot.reason, host) for host in installer.control_plane
        }
        members, gone = _as_the_run_finds_them(unread, installer, lost), tuple(host for host in unread if host in lost)
        outlook = _outlook(installer, members, snapshot, keyring)
        snapshot = Snapshot(installer.operation, members, outlook, snapshot, snapshot, gone)
    return Collector(fleet, installer, settings, snapshot)


def _control_plane(
    fleet: Fleet,
    installer: Installer,
    settings: Settings,
    lost: Collection[str],
    wanted: Collection[Need],
    keyring: Keyring,
) -> Snapshot:
    timeout = settings.timeout(HOST_SECONDS)
    reader = ControlPlaneReader(fleet, installer, keyring, timeout)
    first = {host: reader.first_requests(host) for host in installer.control_plane if host not in lost}
    for host, requests in first.items():
        for section in _sections(wanted):
            requests += _ahead(section, section.with_members, installer, host)
    fleet.ask_ahead(first, timeout)
    members = reader.read(list(first))
    gone = {*lost, *reader.silent.intersection(installer.expendable)}
    members = _as_the_run_finds_them(members, installer, gone)
    installed = [
        member for member in members.values() if isinstance(member, ControlPlaneHost) and member.setup is not None
    ]
    exists = bool(installed) or any(isinstance(member, Unknown) for member in members.values())

    reads_kubeadm = exists and Data.OUTLOOK in wanted and installer.operation.installer != "openshift3"
    fleet.ask_ahead(_shared_requests(installer, installed, wanted, reads_kubeadm), settings.timeout(ETCD_SECONDS))
    stored = None
    if reads_kubeadm:
        config_map = read_object(fleet, installer, installed, path_of(KUBEADM), timeout)
        stored = isolated(f"reading the ConfigMap kube-system/{KUBEADM}", kubeadm_config_from, config_map)
    if isinstance(stored, KubeadmConfig) and (path := stored.setup.host_path):
        for host, member in members.items():
            if isinstance(member, ControlPlaneHost) and path not in member.files:
                members[host] = reader.with_file(member, path)

    snapshot = Snapshot(
        operation=installer.operation,
        members=members,
        # Before the census, so that the controller's own keys are tried too.
        outlook=_outlook(installer, members, stored, keyring),
        kubeadm_config=stored,
        lost=tuple(host for host in installer.control_plane if host in gone),
    )
    if snapshot.has_no_api_server:
        snapshot = _with_etcd_traces(snapshot, reader, installer, gone)
    if Data.ETCD in wanted and not snapshot.is_first_install:
        seconds = settings.timeout(ETCD_SECONDS)
        census = isolated(
            "counting what etcd holds", read_census, fleet, installer, snapshot.installed, keyring, seconds
        )
        snapshot = replace(snapshot, census=census)
    return snapshot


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
    outlook = _outlook(installer, members, saved.control_plane["kubeadm_config"], keyring)
    observed = {
        **saved.control_plane,
        "members": members,
        "lost": tuple(it for it in installer.control_plane if it in gone),
    }
    snapshot = Snapshot(installer.operation, outlook=outlook, lacks=saved.lacks, **observed)
    if snapshot.census is None and not snapshot.is_first_install:  # It was saved as a first install.
        snapshot = replace(snapshot, census=Unknown(LACKING, "etcd"))
    return Replay(fleet, installer, settings, snapshot, saved.observations, saved.answers)


def _prefetch(collector: Collector, sections: Sequence[Section[Any]]) -> None:
    def first_round_of(section: Section[Any]) -> Iterable[tuple[str, Sequence[Request]]]:
        return section.first_round(collector).items()

    first_round: dict[str, list[Request]] = {}
    for section in sections:
        for host, requests in _ahead(section, first_round_of, section):
            first_round.setdefault(host, []).extend(requests)
    collector.prefetch(first_round)
    if not collector.snapshot.is_first_install and collector.snapshot.operation.installer != "openshift3":
        collector.prefetch_api(
            request for section in sections for request in _ahead(section, section.first_api, collector)
        )


def with_sections(collector: Collector, wanted: Collection[Need]) -> Snapshot:
    if collector.snapshot.operation.name == "reset":
        return collector.snapshot
    sections = _sections(wanted)
    isolated("asking ahead for the checks' data", _prefetch, collector, sections)
    collected: dict[str, Any] = {}
    broken: dict[str, Unknown] = {}

    def collect(section: Section[Any]) -> None:
        collected[section.name] = section.collect(collector)

    for section in sections:
        if (failure := isolated(f"reading {section.name}", collect, section)) is not None:
            broken[section.name] = failure
    return replace(collector.snapshot, sections=collected, broken=broken)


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

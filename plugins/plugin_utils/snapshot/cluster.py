"""Reads what all members share, through the first of them that can."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from .._base.errors import Unknown
from .._installers.base import Installer
from .._kube.encryption.config import Config
from .._kube.encryption.keyring import Keyring
from .._kube.static_pod import StaticPod
from .._model.control_plane import ControlPlaneHost
from .._observe.control_plane import own_server
from .._observe.etcd import EtcdScan, EtcdSource, scan_etcd, scan_request
from .._transport.fleet import Fleet, HostFailure, Request

_T = TypeVar("_T")


def best_first(members: Sequence[ControlPlaneHost]) -> list[ControlPlaneHost]:
    """Members with a ready server are the likeliest to reach etcd too."""
    return sorted(members, key=lambda member: not member.server.ready)


def through_any(members: Sequence[ControlPlaneHost], read: Callable[[str, StaticPod], _T]) -> _T | Unknown:
    problems = {}
    for member in best_first(members):
        try:
            return read(member.name, member.setup or StaticPod())
        except HostFailure as failure:
            problems[failure.reason] = str(failure)
    return Unknown("; ".join(problems.values()) or "no control-plane host could be asked")


def _configs(members: Sequence[ControlPlaneHost]) -> list[Config]:
    return [config for member in members for config in member.configs()]


def census_source(installer: Installer, member: ControlPlaneHost) -> EtcdSource:
    setup = member.setup or StaticPod()
    return EtcdSource(setup.etcd_stores(), own_server(installer, member.name, setup) if member.server.answers else None)


def census_requests(
    installer: Installer, members: Sequence[ControlPlaneHost], asked: ControlPlaneHost
) -> list[Request]:
    """Return what `read_census` asks first of a member."""
    source = census_source(installer, asked)
    return [scan_request(source, number, _configs(members), sample=True) for number in range(len(source.stores))]


def read_census(
    fleet: Fleet,
    installer: Installer,
    members: Sequence[ControlPlaneHost],
    keyring: Keyring,
    timeout: float,
    more_configs: Sequence[Config] = (),
) -> EtcdScan | Unknown:
    configs = [*_configs(members), *more_configs]
    sources = {member.name: census_source(installer, member) for member in members}
    return through_any(
        members,
        lambda host, _setup: scan_etcd(fleet, host, sources[host], configs, keyring, sample=True, timeout=timeout),
    )


def object_request(installer: Installer, host: str, setup: StaticPod, path: str) -> Request:
    return Request("api_get", server=own_server(installer, host, setup), path=path)


def read_object(
    fleet: Fleet, installer: Installer, members: Sequence[ControlPlaneHost], path: str, timeout: float
) -> Any:
    """An object of the API, None if there is none, or an Unknown."""
    answering = [member for member in members if member.server.answers]
    if not answering:
        return Unknown("no API server answers")
    return through_any(
        answering,
        lambda host, setup: fleet.call(host, object_request(installer, host, setup, path), timeout),
    )

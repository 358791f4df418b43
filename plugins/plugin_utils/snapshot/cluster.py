"""Reads what all members share, through the first of them that can."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ..encryption.census import Census, Source, census_request, take_census
from ..encryption.config import Config
from ..encryption.keyring import Keyring
from ..errors import Unknown
from ..fleet import Fleet, HostFailure, Request
from ..installers.base import Installer
from .members import own_server
from .model import Member
from .setup import Setup

_T = TypeVar("_T")


def best_first(members: Sequence[Member]) -> list[Member]:
    """Members with a ready server are the likeliest to reach etcd too."""
    return sorted(members, key=lambda member: not member.server.ready)


def through_any(members: Sequence[Member], read: Callable[[str, Setup], _T]) -> _T | Unknown:
    problems = {}
    for member in best_first(members):
        try:
            return read(member.name, member.setup or Setup())
        except HostFailure as failure:
            problems[failure.reason] = str(failure)
    return Unknown("; ".join(problems.values()) or "no control-plane host could be asked")


def _configs(members: Sequence[Member]) -> list[Config]:
    return [config for member in members for config in member.configs()]


def census_source(installer: Installer, member: Member) -> Source:
    setup = member.setup or Setup()
    return Source(setup.etcd_stores(), own_server(installer, member.name, setup) if member.server.answers else None)


def census_requests(installer: Installer, members: Sequence[Member], asked: Member) -> list[Request]:
    """Return what `read_census` asks first of a member."""
    source = census_source(installer, asked)
    return [census_request(source, number, _configs(members), sample=True) for number in range(len(source.stores))]


def read_census(
    fleet: Fleet,
    installer: Installer,
    members: Sequence[Member],
    keyring: Keyring,
    timeout: float,
    more_configs: Sequence[Config] = (),
) -> Census | Unknown:
    configs = [*_configs(members), *more_configs]
    sources = {member.name: census_source(installer, member) for member in members}
    return through_any(
        members,
        lambda host, _setup: take_census(fleet, host, sources[host], configs, keyring, sample=True, timeout=timeout),
    )


def object_request(installer: Installer, host: str, setup: Setup, path: str) -> Request:
    return Request("api_get", server=own_server(installer, host, setup), path=path)


def read_object(fleet: Fleet, installer: Installer, members: Sequence[Member], path: str, timeout: float) -> Any:
    """An object of the API, None if there is none, or an Unknown."""
    answering = [member for member in members if member.server.answers]
    if not answering:
        return Unknown("no API server answers")
    return through_any(
        answering,
        lambda host, setup: fleet.call(host, object_request(installer, host, setup, path), timeout),
    )

"""What the hosts must be like for a restore: which lack their files, which members make up each etcd, what runs."""

from __future__ import annotations

import base64
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any
from urllib.parse import urlsplit

from ....module_utils._changes.outage import parked_path
from ....module_utils._reads.etcd_members import DEFAULT_QUOTA
from ..._base.errors import Refusal, nearest
from ..._base.text import listed
from ..._installers.context import RunContext
from ..._kube.static_pod import APISERVER
from ..._model.credentials import CONTROLLER_MANAGER, ETCD, ETCD_EVENTS, KUBELET, SCHEDULER
from ..backup.machines import Machine, Member
from ..backup.manifest import Manifest, file_name
from ..backup.transfer import Folder
from .keys import Entries

CONTROLLERS = (CONTROLLER_MANAGER, SCHEDULER)
CLIENTS = (APISERVER, *CONTROLLERS)
_PROGRAMS = (ETCD, ETCD_EVENTS, *CLIENTS)
# Without these, etcd and the API server do not come back.
_LEAF_FLAGS = ("cert-file", "peer-cert-file", "etcd-certfile", "tls-cert-file")

Machines = Mapping[str, Machine]


def lacking_files(machines: Machines, manifest: Manifest | None, begun: Sequence[str]) -> list[str]:
    """Return the set's hosts that have lost a program or a file that one needs, or that a run has `begun` to refill."""
    saved = manifest.hosts if manifest else {}
    return [
        host
        for host, machine in machines.items()
        if host in saved and (host in begun or machine.missing_files or set(saved[host].programs) - set(machine.pods))
    ]


def saved_files(machine: Machine, manifest: Manifest, folder: Folder, replaces: bool) -> Entries:
    """Return a host's files from a set. The control plane's static pods are parked, so that none starts too soon."""
    saved = manifest.hosts[machine.name].entries
    contents = folder.read(file_name(machine.name, path) for path in saved if saved[path]["kind"] == "file")
    pods = {machine.manifest_path(program): program for program in _PROGRAMS}
    entries = {}
    for path, entry in saved.items():
        if entry["kind"] == "file":
            entry = {**entry, "content": base64.b64encode(contents[file_name(machine.name, path)]).decode()}
        if replaces or pods.get(path) not in machine.pods:
            entries[parked_path(path) if path in pods else path] = entry
    return entries


def units_of(manifest: Manifest, host: str) -> list[str]:
    saved = manifest.hosts[host]
    units = [member["unit"] for member in saved.members.values() if member["unit"]]
    return [*units, KUBELET] if len(units) < len(saved.programs) else units


def members_of(machines: Machines, program: str) -> dict[str, Member]:
    return {host: machine.members[program] for host, machine in machines.items() if program in machine.members}


def _ports(store: Mapping[str, Any]) -> set[int | None]:
    return {urlsplit(url if "//" in url else f"//{url}").port for url in store["endpoints"]}


def program_of(machines: Machines, number: int, store: Mapping[str, Any]) -> str | None:
    """Return the program that serves one of the API server's etcd clusters, if any host has it."""
    if number == 0:
        return ETCD if members_of(machines, ETCD) else None
    serves = any(member.client_ports & _ports(store) for member in members_of(machines, ETCD_EVENTS).values())
    return ETCD_EVENTS if serves else None


def file_obstacles(machines: Machines) -> Iterator[str]:
    for host, machine in machines.items():
        yield from (f"{host}: {problem}." for problem in machine.problems)
        if machine.missing_files:
            yield f"{host} lacks {listed(machine.missing_files)}, which the backup does not have. Put that back."
        if machine.api_server is None and set(CONTROLLERS) & set(machine.pods):
            yield f"{host} is a control-plane host, but {machine.manifest_path(APISERVER)} is missing. Put it back."
        if doubt := machine.api_server and machine.api_server.doubt:
            yield f"{host}: {doubt}."
        paths = {path for program in machine.pods for flag in _LEAF_FLAGS for path in machine.paths_in(program, flag)}
        leaves = {path: pem.leaf for path in sorted(paths) if (pem := machine.files.get(path))}
        if expired := [path for path, leaf in leaves.items() if leaf and leaf.not_after < time.time()]:
            yield f"{host}: {listed(expired)} has expired. Run belay.k8s.renew_certificates first."


def member_obstacles(program: str, members: Mapping[str, Member], size: int) -> Iterator[str]:
    for what, values in (
        ("name", [member.name for member in members.values()]),
        ("peer URL", [url for member in members.values() for url in member.peer_urls]),
    ):
        if twice := sorted({value for value in values if values.count(value) > 1}):
            yield f"Several members of {program} have the {what} {listed(twice)}."
    for host, member in members.items():
        if 0 < (quota := member.quota or DEFAULT_QUOTA) < size:
            yield f"{host}: the snapshot has {size >> 20} MiB, and the quota of {program} is {quota >> 20}. Raise it."


def _command(context: RunContext, host: str, variable: str, program: str) -> str | None:
    commands = context.settings_of(host)[variable]
    if variable != "belay_restart_commands" and (wrong := [name for name in commands if name not in _PROGRAMS]):
        raise Refusal(f"{variable} names {wrong[0]}, which a restore does not stop. {nearest(wrong[0], _PROGRAMS)}")
    return commands.get(program)


def described(context: RunContext, machine: Machine, names: Sequence[str]) -> list[dict[str, Any]]:
    """Return those of these programs that the host has, as host code takes them."""
    host, programs = machine.name, []
    for name in (name for name in names if name in machine.pods):
        member, stop = machine.members.get(name), _command(context, host, "belay_stop_commands", name)
        start = _command(context, host, "belay_start_commands", name)
        if stop and not start:  # What restarts a program starts one that is stopped too.
            own = context.settings_of(host)["belay_apiserver_restart_command"] if name == APISERVER else None
            start = _command(context, host, "belay_restart_commands", name) or own
        programs.append(
            {
                "name": name,
                "manifest": machine.manifest_path(name) if name in machine.manifests else None,
                "unit": member and member.unit,
                "member": member and asdict(member),
                "server": machine.pods[name].own_server() if name == APISERVER else None,
                "stop": stop,
                "start": start,
            }
        )
    return programs

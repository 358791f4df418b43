"""The hosts of the control plane and of etcd, from their files alone: a restore may find nothing running."""

from __future__ import annotations

import base64
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from ....module_utils._changes.outage import parked_path
from ....module_utils._portable.flags import etcd_flags_in
from ..._base.errors import Refusal
from ..._base.text import unique
from ..._kube import go_yaml
from ..._kube.documents import mappings, section_of, split_list
from ..._kube.static_pod import APISERVER, StaticPod, main_container, read_static_pod
from ..._kube.x509.certificates import Pem, pem_of
from ..._model.credentials import CONTROLLER_MANAGER, ETCD, ETCD_EVENTS, SCHEDULER
from ..._transport.fleet import Change, HostFailure, Request, successful
from ..engine.change import ChangeRun

CLUSTER_CA, FRONT_PROXY_CA, SERVICE_ACCOUNT_KEY = "cluster CA", "front-proxy CA", "service-account key"
# The API server's flags for what makes a cluster this one, and no other.
_AUTHORITY_FLAGS = {
    CLUSTER_CA: "client-ca-file",
    "etcd CA": "etcd-cafile",
    FRONT_PROXY_CA: "requestheader-client-ca-file",
    SERVICE_ACCOUNT_KEY: "service-account-key-file",
}
_FILE_FLAGS = ("file", "key", "certificate", "authority", "config")
_STATIC_PODS = (ETCD, ETCD_EVENTS, APISERVER, CONTROLLER_MANAGER, SCHEDULER)

# The ids of the public keys, by the titles above.
Authorities = dict[str, list[str]]


@dataclass(frozen=True)
class Member:
    """A member of etcd, as host code takes it. Paths are the host's."""

    program: str
    name: str
    peer_urls: list[str]
    listens: list[str]
    data_dir: str
    wal_dir: str | None = None
    quota: int | None = None
    # How its own host reaches it.
    client: dict[str, Any] = field(default_factory=dict)
    # A static pod's manifest, its image, and where it sees the data.
    pod: dict[str, str] | None = None
    unit: str | None = None
    program_dir: str | None = None
    in_docker: bool = False
    user: str | None = None

    @property
    def client_ports(self) -> set[int | None]:
        return {urlsplit(url).port for url in self.client["endpoints"]}


@dataclass
class Machine:
    name: str
    manifest_dir: str
    # By program: static pods and, for etcd's units, their settings.
    pods: dict[str, StaticPod] = field(default_factory=dict)
    manifests: dict[str, bytes] = field(default_factory=dict, repr=False)
    # The programs whose static pods a restore has moved out of the kubelet's folder.
    parked: list[str] = field(default_factory=list)
    members: dict[str, Member] = field(default_factory=dict)
    unit_files: list[str] = field(default_factory=list)
    # Why a member could not be restored.
    problems: list[str] = field(default_factory=list)
    # What is public of each file that the programs' flags name. None for one that is missing.
    files: dict[str, Pem | None] = field(default_factory=dict)
    encryption_file: bytes | None = field(default=None, repr=False)

    @property
    def api_server(self) -> StaticPod | None:
        return self.pods.get(APISERVER)

    @property
    def encryption_path(self) -> str | None:
        return self.api_server.host_path or self.api_server.config_path if self.api_server else None

    def manifest_path(self, program: str) -> str:
        return f"{self.manifest_dir}/{program}.yaml"

    def paths_in(self, program: str, flag: str) -> list[str]:
        pod = self.pods.get(program, StaticPod())
        paths = [] if flag in pod.unresolved else pod.flags.get(flag, "").split(",")
        if flag == "tls-sni-cert-key":
            paths = [path for certificate, key, _names in pod.named_certificates for path in (certificate, key)]
        # Without a mount, a static pod's file is in its image.
        on_host = (pod.on_host(path) if program in self.manifests else path for path in paths if path.startswith("/"))
        return list(filter(None, on_host))

    @property
    def named_files(self) -> list[str]:
        """Return the files that the programs need in order to start."""
        flags = [(name, flag) for name, pod in self.pods.items() for flag in pod.flags if flag.endswith(_FILE_FLAGS)]
        return unique(path for name, flag in flags if flag != "log-file" for path in self.paths_in(name, flag))

    @property
    def missing_files(self) -> list[str]:
        """Return those that are not there, but for the encryption configuration, which a restore writes anew."""
        return [path for path, pem in self.files.items() if pem is None and path != self.encryption_path]


def authorities_of(machines: Iterable[Machine]) -> Authorities:
    found: Authorities = {}
    for machine in machines:
        for title, flag in _AUTHORITY_FLAGS.items():
            for pem in filter(None, map(machine.files.get, machine.paths_in(APISERVER, flag))):
                found[title] = sorted({*found.get(title, ()), *key_ids(pem)})
    return {title: ids for title, ids in found.items() if ids}


def key_ids(pem: Pem) -> set[str]:
    return {*(certificate.key for certificate in pem.certificates), *pem.keys, *pem.public_keys} - {""}


def _urls(text: str) -> list[str]:
    return list(split_list(text))


def _add_member(machine: Machine, program: str, **how_it_runs: Any) -> None:
    flags = machine.pods[program].flags

    def path(flag: str) -> str | None:
        return next(iter(machine.paths_in(program, flag)), None)

    peers, data_dir = _urls(flags.get("initial-advertise-peer-urls", "")), path("data-dir")
    if not (peers and data_dir) or "$" in flags.get("name", "") + "".join(peers):
        machine.problems.append(f"the settings of {program} do not state its data-dir and initial-advertise-peer-urls")
        return
    client = {"ca": path("trusted-ca-file"), "certificate": path("peer-cert-file"), "key": path("peer-key-file")}
    quota = flags.get("quota-backend-bytes", "")
    machine.members[program] = Member(
        program,
        flags.get("name", "default"),
        peers,
        _urls(flags.get("listen-peer-urls", "")) or peers,
        posixpath.normpath(data_dir),
        path("wal-dir"),
        int(quota) if quota.lstrip("-").isdigit() else None,
        {"endpoints": _urls(flags.get("advertise-client-urls", "")), **client},
        **how_it_runs,
    )


def _add_static_pod(machine: Machine, program: str, content: bytes) -> None:
    pod = read_static_pod(content)
    machine.pods[program], machine.manifests[program] = pod, content
    if program in (ETCD, ETCD_EVENTS):
        container = main_container(go_yaml.load(content).data)
        variables = {str(entry.get("name")): str(entry.get("value", "$")) for entry in mappings(container.get("env"))}
        machine.pods[program] = pod = replace(pod, flags={**etcd_flags_in(variables), **pod.flags})
        where = {"manifest": machine.manifest_path(program), "data_dir": pod.flags.get("data-dir", "")}
        _add_member(machine, program, pod={**where, "image": str(container.get("image"))})


def _configured(text: str) -> dict[str, str]:
    """Return the settings of etcd's configuration file under the names of their flags."""
    data = section_of(go_yaml.load(text.encode()).data)
    peer = {f"peer-{name}": value for name, value in section_of(data, "peer-transport-security").items()}
    return {
        name: str(value) for name, value in {**data, **section_of(data, "client-transport-security"), **peer}.items()
    }


def _add_service(machine: Machine, service: Mapping[str, Any]) -> None:
    program, flags = service["unit"], service["flags"]
    if program in machine.pods:  # Under kubeadm, Kubespray may have left a unit that does not run.
        return
    if service["config"] is not None:  # With a file, etcd ignores every flag.
        flags = {**_configured(service["config"]), "config-file": flags["config-file"]}
    machine.pods[program] = StaticPod(flags)
    machine.unit_files += service["files"]
    _add_member(machine, program, **{name: service[name] for name in ("unit", "program_dir", "in_docker", "user")})


def _first_requests(machine: Machine) -> list[Request]:
    paths = [path for program in _STATIC_PODS for path in _both_places(machine.manifest_path(program))]
    return [Change("etcd_services"), *(Request("read_file", path=path) for path in paths)]


def _both_places(manifest: str) -> tuple[str, str]:
    return manifest, parked_path(manifest)


def _take_first(machine: Machine, replies: Sequence[Any]) -> None:
    services, *files = replies
    for program, in_place, parked in zip(_STATIC_PODS, files[::2], files[1::2]):
        if in_place or parked:
            try:
                _add_static_pod(machine, program, base64.b64decode((in_place or parked)["content"]))
            except go_yaml.YamlError as error:
                path = _both_places(machine.manifest_path(program))[not in_place]
                raise Refusal(f"{machine.name}: {path} cannot be read: {error}. Mend it, or move it away.") from None
            machine.parked += [] if in_place else [program]
    for service in services:
        try:
            _add_service(machine, service)
        except go_yaml.YamlError as error:
            machine.problems.append(f"{service['flags']['config-file']} cannot be read: {error}")


def read_machines(change: ChangeRun) -> dict[str, Machine]:
    installer, fleet = change.context.installer, change.fleet
    machines = {host: Machine(host, posixpath.dirname(installer.manifest_path(host))) for host in change.hosts}
    for host, replies in fleet.ask(
        {host: _first_requests(machines[host]) for host in machines}, change.timeout
    ).items():
        _take_first(machines[host], successful(replies))
    requests: dict[str, list[Request]] = {}
    for host, machine in machines.items():
        requests[host] = [Change("public_views", paths=machine.named_files)]
        requests[host] += [Request("read_file", path=machine.encryption_path)] if machine.encryption_path else []
    for host, replies in fleet.ask(requests, change.timeout).items():
        views, *file = successful(replies)
        machines[host].files = {path: view and pem_of(path, view) for path, view in views.items()}
        machines[host].encryption_file = base64.b64decode(file[0]["content"]) if any(file) else None
    return machines


def running_etcd(
    change: ChangeRun, machines: Mapping[str, Machine], number: int = 0, own_peers: list[str] | None = None
) -> dict[str, Any]:
    """Return the reply to `etcd_contents` from each API server's host that gets one."""
    stores = {host: machine.api_server.etcd_stores() for host, machine in machines.items() if machine.api_server}
    requests = {
        host: [Change("etcd_contents", etcd=own[number], own_peers=own_peers)]
        for host, own in stores.items()
        if number < len(own)
    }
    replies = change.fleet.ask(requests, 2 * change.timeout)
    return {host: reply for host, (reply,) in replies.items() if not isinstance(reply, HostFailure)}


def split_of(running: Mapping[str, Any]) -> str | None:
    """Describe members that are not of one cluster, as when the first was emptied and has begun a new one."""
    if len({contents["cluster_id"] for contents in running.values()}) < 2:
        return None
    each = (f"{host} has {one['cluster_id']} at revision {one['revision']}" for host, one in running.items())
    return f"the API servers use different etcd clusters ({', '.join(each)})"

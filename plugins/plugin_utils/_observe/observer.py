"""Reads a Cluster, in fixed phases. Each phase runs at most one module on a host, unless a file names another.

1. The control-plane hosts.
2. The files that those name, and the other hosts.
3. The API's objects, and then etcd.
4. The objects that those name.
5. What depends on the run: dry runs, handshakes and DNS lookups.
6. What the installer's own tasks ask of the hosts, and dry runs of the manifests that they apply.
7. The probes of the paths between hosts, and of what those tasks fetch.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .._analysis.configuration.manifests import edited_manifests
from .._analysis.serving.forecast import dns_question
from .._ansible.credentials_file import CredentialsFile
from .._base.crashes import isolated
from .._base.errors import NOT_READ, Unknown, attempted
from .._base.text import unique
from .._kube.encryption.keyring import Keyring
from .._kube.kubeadm_config import KubeadmConfig
from .._model.cluster import Cluster, Part
from .._model.layout import Layout
from .._model.machine import Machine
from .._model.objects import DnsAnswers
from .._model.run import Run
from .._model.trust import CLUSTER
from .._transport.fleet import Fleet, HostFailure, Request
from .answers import open_questions, questions_request, read_answers, with_answers
from .api import API_SECONDS, Api
from .certificate_layouts import certificate_rounds
from .certificates import HostRounds, finish_rounds
from .control_plane import ControlPlaneReader, read_pod_security
from .etcd import health_request, read_etcd_members, sample_etcd, sample_requests
from .health import look_at_health
from .hosts import CNI_FILES, HOST_IDENTITY, cni_files_from, host_from, host_requests, routes_from
from .key_search import search_backups
from .kms import plugins_for, read_kms_plugins
from .machines import machine_from, machine_requests
from .objects import is_needed, minor_step, read_named_objects, read_objects
from .plugin_ports import read_plugin_ports
from .probes import probe_network
from .webhooks import probe_webhooks

HOST_SECONDS = 30
ETCD_SECONDS = 120
# What is needed to make sense of a part.
_IMPLIED = {
    Part.KEYS_IN_BACKUPS: (Part.ETCD_SCAN,),
    Part.KMS_PLUGINS: (Part.PREDICTED_ENCRYPTION,),
    Part.RESOURCES: (Part.PREDICTED_ENCRYPTION,),
    Part.KUBEADM: (Part.HOSTS, Part.NODES, Part.CONFIG_MAPS),
    Part.WEBHOOKS: (Part.NODES, Part.NAMESPACES, Part.WORKLOADS, Part.CONFIG_MAPS),
    Part.POD_SECURITY: (Part.NAMESPACES, Part.WORKLOADS),
    Part.SERVING_CERTIFICATES: (Part.NODES, Part.WORKLOADS, Part.CONFIG_MAPS),
    Part.HEALTH: (Part.HOSTS, Part.NODES, Part.NAMESPACES, Part.CONFIG_MAPS),
}
_OF_OPENSHIFT = (
    Part.ETCD_SCAN,
    Part.KEYS_IN_BACKUPS,
    Part.CERTIFICATES,
    Part.MACHINES,
    Part.NODES,
    Part.NAMESPACES,
    Part.WORKLOADS,
    Part.STORAGE_CLASSES,
    Part.PROBES,
)


@dataclass(frozen=True)
class Scope:
    """What to read, and how."""

    parts: Collection[Part] = ()
    # A snapshot that is saved may be judged for another run, so it needs all that one could look at.
    for_any_run: bool = False
    # Turns the usual seconds for a wait into the operator's.
    timeout: Callable[[float], float] = float
    # Where else lost keys may lie.
    credentials: Callable[[], CredentialsFile | None] = lambda: None
    backup_dir: str = ""


def with_implied(parts: Collection[Part]) -> set[Part]:
    return {*parts, *(implied for part in parts for implied in _IMPLIED.get(part, ()))}


def _with_reason(cluster: Cluster, failure: Unknown) -> Cluster:
    """Return the cluster with the failure in place of all that has not been read."""
    unread: dict[str, Any] = {name: failure for name, part in vars(cluster).items() if part is NOT_READ}
    in_api = {CLUSTER: Unknown(failure.reason, CLUSTER)} if cluster.nodes is NOT_READ else {}
    return replace(cluster, **unread, certificates={**cluster.certificates, **in_api})


def read_admission(api: Api, plan: Callable[[Cluster], Run], cluster: Cluster) -> Cluster:
    """Read the API for the webhook checks alone."""
    wanted = with_implied([Part.WEBHOOKS])
    cluster = read_objects(api, plan(cluster), wanted)
    return probe_webhooks(api, plan(read_named_objects(api, plan(cluster), wanted)))


class Observer:
    def __init__(
        self, fleet: Fleet, layout: Layout, plan: Callable[[Cluster], Run], keyring: Keyring, scope: Scope
    ) -> None:
        # `plan` tells what the run will do to a cluster, which decides some of what is read.
        self._fleet, self._layout, self._plan, self._keyring, self._scope = fleet, layout, plan, keyring, scope
        self._wanted = with_implied(scope.parts)
        if layout.is_openshift:
            self._wanted &= set(_OF_OPENSHIFT)
        self._seconds = scope.timeout(HOST_SECONDS)
        self._reader = ControlPlaneReader(fleet, layout, keyring, self._seconds)
        self._run = plan(Cluster(is_openshift=layout.is_openshift))
        if self._run.doubt is not None and self._wanted:  # Its own tasks then stand in for the bundled data.
            self._wanted.add(Part.ANSWERS)
        self._certificates: dict[str, HostRounds] = {}
        self._silent: set[str] = set()
        self._machines: dict[str, Machine | Unknown] = {}

    def observe(self) -> Cluster:
        """Return the cluster as the run will find it. A crash costs what its phase would have read."""
        cluster, operation = self._run.cluster, self._run.operation
        if operation.name == "reset":  # Nothing is judged, so no dead host is waited for.
            return replace(cluster, answers={})
        read = isolated("reading the control plane", self._read_hosts)
        if isinstance(read, Unknown):
            unread = {host: Unknown(read.reason, host) for host in self._run.control_plane}
            return self._found(replace(cluster, control_plane=dict(unread), etcd_scan=read, kubeadm_config=read))
        cluster = read
        api = Api.through(self._fleet, self._layout, cluster.installed, self._scope.timeout(API_SECONDS))
        phases = [self._read_objects, self._read_etcd, self._read_named, self._probe, self._look_up_names]
        phases += [self._read_answers, self._try_manifests]
        if cluster.is_first_install:
            phases = [self._look_up_names, self._read_answers]
        for phase in [*phases, self._call_kms_plugins, self._probe_network]:
            read = isolated("reading the cluster", phase, api, self._plan(cluster))
            cluster = _with_reason(cluster, read) if isinstance(read, Unknown) else read
        return cluster

    def _found(self, cluster: Cluster) -> Cluster:
        return cluster.found_by(self._run.operation, self._run.control_plane, self._run.etcd)

    def _ask(self, requests: Mapping[str, Mapping[str, Request]]) -> dict[str, dict[str, Any]]:
        """Ask each host, with the next request for its certificates."""
        rounds = self._certificates
        whole = {host: {**own, **(rounds[host].requests if host in rounds else {})} for host, own in requests.items()}
        asked = time.time()
        replies = self._fleet.ask_by_name(whole, self._seconds)
        answered = time.time()
        for host, own in replies.items():
            if "system" in own:
                machine = isolated("reading the machine", machine_from, host, whole[host], own, asked, answered)
                self._machines[host] = Unknown(machine.reason, host) if isinstance(machine, Unknown) else machine
            if any(isinstance(reply, HostFailure) and reply.kind == "no_contact" for reply in own.values()):
                self._silent.add(host)
            if host in rounds:
                rounds[host].take(own)
        return replies

    def _begin(self, hosts: Sequence[str]) -> dict[str, dict[str, Request]]:
        """Return what is asked of these hosts before anything is known of them."""
        control_plane, wanted = self._run.control_plane, self._wanted
        if Part.CERTIFICATES in wanted:
            self._certificates.update(certificate_rounds(self._layout, hosts, control_plane))
        folders = attempted(self._layout.folders) if Part.HOSTS in wanted else NOT_READ
        requests = self._begin_new(hosts)
        for host in hosts:
            if not isinstance(folders, Unknown):
                requests[host].update(host_requests(folders, host in control_plane, Part.HEALTH in wanted))
            if self._run.operation.name == "recover" and host in self._run.etcd[:1]:
                requests[host]["restorers"] = Request("snapshot_restorers")
            if host in control_plane:
                requests[host].update(self._reader.first_requests(host), cni=CNI_FILES)
        return requests

    def _begin_new(self, hosts: Sequence[str]) -> dict[str, dict[str, Request]]:
        """Return what is asked even of hosts that are not part of a cluster yet."""
        questions = open_questions(self._run, self._scope.for_any_run) if Part.ANSWERS in self._wanted and hosts else {}
        requests: dict[str, dict[str, Request]] = {host: {} for host in hosts}
        for host in hosts:
            if host in questions:
                requests[host]["answers"] = questions_request(questions[host])
            if Part.MACHINES in self._wanted:
                machine = isolated("choosing what to read", machine_requests, self._run.needs_of(host))
                requests[host].update({} if isinstance(machine, Unknown) else machine)
        return requests

    def _with_hosts(self, cluster: Cluster, replies: Mapping[str, Mapping[str, Any]]) -> Cluster:
        hosts, routes, cni_files = dict(cluster.hosts), dict(cluster.routes), dict(cluster.cni_files)
        folders = attempted(self._layout.folders)
        for host, own in replies.items():
            if "installed" in own:
                read = isolated("reading what is installed", host_from, host, own)
                hosts[host] = Unknown(read.reason, host) if isinstance(read, Unknown) else read
            elif isinstance(folders, Unknown):
                hosts[host] = folders
            if "identity" in own:
                routes[host] = routes_from(host, own["identity"])
            if "cni" in own:
                cni_files[host] = cni_files_from(host, own["cni"])
        if answered := {host: own["answers"] for host, own in replies.items() if "answers" in own}:
            cluster = with_answers(cluster, answered)
        return replace(cluster, hosts=hosts, routes=routes, cni_files=cni_files)

    def _read_hosts(self) -> Cluster:
        operation, reader = self._run.operation, self._reader
        replies = self._ask(self._begin([host for host in self._run.control_plane if host not in operation.lost]))
        members = {host: reader.begun(host, own) for host, own in replies.items()}
        lost = tuple(host for host in members if host in self._silent and host in operation.expendable)
        cluster = self._with_hosts(replace(self._run.cluster, control_plane=members, lost=lost), replies)

        # Without an API server, only the second round tells whether there is a cluster, and so any host to read.
        begun = self._found(cluster)
        others = [host for host in begun.hosts_of_run if host not in members and not begun.has_no_api_server]
        requests = self._begin(others)
        requests.update({member.name: reader.second_requests(member) for member in cluster.readable})
        if begun.has_no_api_server:
            left_out = {*members, *operation.lost, *operation.wiped}
            etcd_hosts = (host for host in self._run.etcd if host not in left_out)
            requests.update({host: {"traces": reader.traces_request(host)} for host in etcd_hosts})
        replies = self._ask(requests)
        completed = {member.name: reader.completed(member, replies[member.name]) for member in cluster.readable}
        members = {**members, **completed}
        traces = {host: reader.traces(host, own["traces"]) for host, own in replies.items() if "traces" in own}
        cluster = self._found(self._with_hosts(replace(cluster, control_plane=members, etcd_traces=traces), replies))

        late = [host for host in cluster.hosts_of_run if host not in members and host not in others]
        asked = {*self._machines, *self._silent, *late}
        new = [host for host in self._run.needs if host not in asked and Part.MACHINES in self._wanted]
        cluster = self._with_hosts(cluster, self._ask({**self._begin(late), **self._begin_new(new)}))
        cluster = self._with_routes(cluster)
        if Part.MACHINES in self._wanted:
            cluster = replace(cluster, machines=self._machines)
        rounds = {host: own for host, own in self._certificates.items() if host in cluster.hosts_of_run}
        cluster = replace(cluster, certificates=finish_rounds(self._fleet, rounds, self._seconds))
        if cluster.is_first_install:
            return cluster
        return replace(cluster, etcd_scan=NOT_READ, kubeadm_config=None if cluster.is_openshift else NOT_READ)

    def _with_routes(self, cluster: Cluster) -> Cluster:
        """Add the default routes of new hosts, where the installer will take an address from them."""
        run = self._plan(cluster)
        left_out = {*cluster.routes, *run.lost, *run.operation.removed, *self._silent}
        hosts = unique([*cluster.control_plane, *run.etcd, *run.operation.nodes])
        unread = [host for host in hosts if host not in left_out]
        needed = isolated("choosing what to read", run.hosts_needing_routes, unread) if unread and self._wanted else []
        if isinstance(needed, Unknown):
            return cluster
        replies = self._fleet.ask_by_name({host: {"identity": HOST_IDENTITY} for host in needed}, self._seconds)
        return self._with_hosts(cluster, replies)

    def _read_objects(self, api: Api, run: Run) -> Cluster:
        # Verify has the APIServices from its look at the cluster's health.
        wanted = self._wanted - {Part.APISERVICES} if Part.HEALTH in self._wanted else self._wanted
        cluster = read_objects(api, run, wanted, self._scope.for_any_run)
        stored, members = cluster.kubeadm_config, dict(cluster.control_plane)
        path = stored.api_server.host_path if isinstance(stored, KubeadmConfig) else None
        if path and Part.PREDICTED_ENCRYPTION in wanted:
            for member in cluster.readable:
                if path not in member.files:
                    members[member.name] = self._reader.with_file(member, path)
        cluster = replace(cluster, control_plane=members)
        if self._wanted & {Part.POD_SECURITY, Part.HEALTH} and cluster.installed:
            read = isolated("reading PodSecurity", read_pod_security, self._fleet, self._plan(cluster), self._seconds)
            return replace(cluster, pod_security=read, planned_pod_security=read) if isinstance(read, Unknown) else read
        return cluster

    def _read_etcd(self, api: Api, run: Run) -> Cluster:
        cluster, wanted, fleet, seconds = run.cluster, self._wanted, self._fleet, self._scope.timeout(ETCD_SECONDS)
        metrics = self._metrics_requests(run)
        ahead = {host: [request] for host, request in metrics.items()}
        if best := max(cluster.installed, key=lambda member: member.server.ready, default=None):
            own = ahead.setdefault(best.name, [])
            own += sample_requests(self._layout, cluster.installed, best) if Part.ETCD_SCAN in wanted else []
            own += [health_request(cluster.api_servers[best.name])] if Part.ETCD_MEMBERS in wanted else []
        fleet.ask_ahead(ahead, seconds)
        hosts = dict(cluster.hosts)
        for name, (reply,) in fleet.ask({host: [request] for host, request in metrics.items()}, seconds).items():
            requested = Unknown(reply.reason, name) if isinstance(reply, HostFailure) else tuple(reply)
            hosts[name] = replace(cluster.read_hosts[name], deprecated_requests=requested)
        cluster = replace(cluster, hosts=hosts)
        if Part.ETCD_MEMBERS in wanted:
            members = isolated("reading etcd's members", read_etcd_members, fleet, cluster.installed, seconds)
            cluster = replace(cluster, etcd_members=members)
        if Part.ETCD_SCAN in wanted:
            # The prediction puts the inventory's keys into the keyring, so that they are tried too.
            _predicted = run.encryption
            plugins = plugins_for(run) if Part.KMS_PLUGINS in wanted else []
            scan = isolated(
                "counting what etcd holds",
                lambda: sample_etcd(fleet, self._layout, cluster.installed, self._keyring, seconds, plugins=plugins),
            )
            cluster = replace(cluster, etcd_scan=scan)
        if Part.KEYS_IN_BACKUPS in wanted:
            scope = self._scope
            found = isolated(
                "looking for keys in backups",
                lambda: search_backups(fleet, self._layout, cluster, scope.credentials(), scope.backup_dir, seconds),
            )
            cluster = replace(cluster, found_keys=found)
        return cluster

    def _metrics_requests(self, run: Run) -> dict[str, Request]:
        """Return the request for each API server's count of deprecated requests, if the run may remove an API."""
        cluster = run.cluster
        if Part.REMOVED_APIS not in self._wanted or not (self._scope.for_any_run or is_needed(lambda: minor_step(run))):
            return {}
        return {
            member.name: Request("deprecated_requests", server=self._layout.own_server(member.name, member.pod))
            for member in cluster.installed
            if member.pod and member.server.answers and member.name in cluster.read_hosts
        }

    def _read_named(self, api: Api, run: Run) -> Cluster:
        return read_named_objects(api, run, self._wanted, self._scope.for_any_run)

    def _probe(self, api: Api, run: Run) -> Cluster:
        cluster = probe_webhooks(api, run) if Part.WEBHOOKS in self._wanted else run.cluster
        if Part.WEBHOOKS in self._wanted and self._scope.for_any_run and run.operation.name != "upgrade":
            upgrade = self._plan(cluster)  # A snapshot is most often judged for the next upgrade.
            upgrade.operation, upgrade.purpose = replace(run.operation, name="upgrade", removed=()), "upgrade"
            cluster = probe_webhooks(api, upgrade)
        if Part.HEALTH in self._wanted:
            cluster = look_at_health(self._fleet, self._layout, self._plan(cluster), self._scope.timeout(API_SECONDS))
        return cluster

    def _look_up_names(self, api: Api, run: Run) -> Cluster:
        """Ask DNS, from a control-plane host, for the names that the approver will have to resolve."""
        cluster = run.cluster
        question = dns_question(cluster, run) if Part.SERVING_CERTIFICATES in self._wanted else None
        if question is None or not cluster.readable:
            return cluster
        request = Request("dns_lookup", names=question.names, servers=question.servers, search=question.search)
        reply = self._fleet.call(cluster.readable[0].name, request, self._seconds)
        addresses = {name: None if found is None else tuple(found) for name, found in reply["addresses"].items()}
        answers = DnsAnswers(
            tuple(reply["servers"]), tuple(reply["search"]), addresses, question.servers, question.search
        )
        return replace(cluster, dns_answers=answers)

    def _read_answers(self, api: Api, run: Run) -> Cluster:
        if Part.ANSWERS not in self._wanted:
            return run.cluster
        return read_answers(self._fleet, self._plan, run.cluster, self._silent, self._seconds, self._scope.for_any_run)

    def _try_manifests(self, api: Api, run: Run) -> Cluster:
        rehearsal = run.rehearsal_if_any if Part.DRY_RUNS in self._wanted else None
        manifests = {one.path: one.document.data for one in edited_manifests(rehearsal)} if rehearsal else {}
        replies = api.ask({"verdicts": ("try_manifests", {"manifests": manifests})}) if manifests else {}
        return replace(run.cluster, invalid_manifests=replies.get("verdicts", {}))

    def _call_kms_plugins(self, api: Api, run: Run) -> Cluster:
        if Part.KMS_PLUGINS not in self._wanted:
            return run.cluster
        return replace(run.cluster, kms_plugins=read_kms_plugins(self._fleet, self._layout, run, self._seconds))

    def _probe_network(self, api: Api, run: Run) -> Cluster:
        paths, sources = Part.PROBES in self._wanted, Part.SOURCES in self._wanted
        if not ((paths or sources) and run.options.sends_probes):
            return run.cluster
        if paths and run.cluster.installed and run.traffic.takes_plugin_as_found:
            run = self._plan(replace(run.cluster, plugin_ports=read_plugin_ports(api, run.cluster)))
        return probe_network(self._fleet, run, self._silent, self._scope.timeout, paths=paths, sources=sources)

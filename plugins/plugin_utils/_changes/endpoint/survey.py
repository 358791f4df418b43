"""Reads the hosts and the API into the planner's `Situation`, and finds what a move leaves behind."""

from __future__ import annotations

import fnmatch
import posixpath
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ..._base.errors import Refusal
from ..._base.text import listed
from ..._installers.kubespray.installer import Kubespray
from ..._kube.endpoint import Endpoint
from ..._kube.static_pod import APISERVER
from ..._kube.x509.chains import covers
from ..._model.credentials import KUBELET, HostCredentials
from ..._model.trust import CertificateRole
from ..._transport.fleet import Request
from ..credentials.keys import authorities, issuer_of, key_places
from ..credentials.site import Site
from ..engine.api import ApiHosts
from .files import CNI_FOLDER, KUBE_VIP, PROGRAMS, HostView, files_request, own_endpoints, served_certificate
from .model import Reader, Server, Situation, Target
from .objects import name_of, objects_naming, read_system_objects, service_endpoints, unsigned_tokens
from .records import with_records
from .target import KubesprayEndpoints, kubeadm_target

# Listing every ConfigMap and workload of a large cluster takes a while.
API_SECONDS = 300
LEAVE_IT = "To go on without it, name it in belay_lost_hosts, and run this again if it comes back."


class Survey:
    """The cluster as last read. Creating it reads the hosts' files, and changes nothing."""

    def __init__(self, site: Site) -> None:
        self.site, self._change, self._installer = site, site.change, site.change.context.installer
        for host in site.servers:
            state = site.programs.states[host.name, APISERVER].status
            if not state.ready:
                raise Refusal(f"{host.name}: the API server is not ready: {state.problem or 'it does not run'}.")
        api = ApiHosts(self._change.context, self._change.fleet, max(self._change.timeout, API_SECONDS))
        own_server = self._installer.own_server
        api.use_own_servers({host.name: own_server(host.name, host.programs[APISERVER].pod) for host in site.servers})
        self._search, self.call_api = api.call, self._change.api.call
        self.port = own_endpoints(site.servers[0].trust)[-1].port
        self.target = self._target()
        self._found: dict[str, Any] = {}
        self.read_files(self.nodes)

    @property
    def nodes(self) -> list[str]:
        """Return the hosts that have joined."""
        return [name for name, host in self.site.hosts.items() if {KUBELET, APISERVER} & set(host.programs)]

    @property
    def views(self) -> dict[str, HostView]:
        return {
            name: HostView(self.site.hosts[name], posixpath.dirname(self._installer.kubeconfig_path(name)), found)
            for name, found in self._found.items()
        }

    @property
    def node_names(self) -> set[str]:
        return {name for view in self.views.values() for name in view.node_names}

    def _target(self) -> Target:
        installer, given = self._installer, self._change.settings["belay_endpoint"]
        if not isinstance(installer, Kubespray):
            return kubeadm_target(given, self.nodes, self.port)
        if given:
            raise Refusal(
                "belay_endpoint is for kubeadm. Kubespray's next run would undo it, so set loadbalancer_apiserver, or "
                "the order of kube_control_plane, in the inventory."
            )
        advertised = {host.name: own_endpoints(host.trust)[-1] for host in self.site.servers}
        release = installer.source.release
        return KubesprayEndpoints(installer.variables, release, installer.control_plane, advertised).target(self.nodes)

    def read_files(self, hosts: Sequence[str]) -> None:
        requests = {host: files_request(self._installer, self.site.hosts[host], self.port) for host in hosts}
        self._found.update(self._change.fleet.call_all(requests, self._change.timeout))

    def read_again(self) -> None:
        self.site.read(self.nodes)
        self.read_files(self.nodes)

    def _server(self, host: HostCredentials) -> Server:
        served, pair = served_certificate(host.trust), host.trust.pair(CertificateRole.API)
        stored = host.trust.pem(pair.certificate).leaf if pair else None
        if served is None or stored is None:
            raise Refusal(f"{host.name}: the API server's certificate cannot be read.")
        # A name that only the running process has would be gone after its restart.
        names = {*(endpoint.host for endpoint in self.target.endpoints), *self.target.other_names}
        covered = frozenset(name for name in names if covers(served, name) and covers(stored, name))
        issuer = issuer_of(stored, authorities(self.site.hosts))
        can_sign = issuer is not None and bool(key_places(self.site.hosts, issuer.key))
        obstacle = "" if can_sign else "no host has the key of its CA. Have that CA issue one, and run this again"
        return Server(frozenset(own_endpoints(host.trust)), covered, obstacle)

    def _absent(self) -> Iterator[str]:
        site, lost = self.site, self._change.context.lost
        for host, reason in site.away.items():
            yield f"{host} was not read: {reason.rstrip('.')}. {LEAVE_IT}"
        for name, view in self.views.items():
            if site.programs.is_down(name, KUBELET) and not view.credentials.owed:
                yield f"The kubelet of {name} is down, so its restart could prove nothing. {LEAVE_IT}"
            if view.unreadable:
                yield f"{name}: no line `server: https://HOST:PORT` was found in {listed(view.unreadable)}."
        if site.away:  # They may be the Nodes of any name.
            return
        accounted = {*self.node_names, *(str(name).lower() for name in lost)}
        accounted |= {str(self._installer.node_name(host)).lower() for host in lost if host in self._inventory}
        nodes = self.call_api(Request, "api_list", path="/api/v1/nodes", fields=["metadata.name"])
        if others := [node["metadata"]["name"] for node in nodes if node["metadata"]["name"] not in accounted]:
            yield (
                f"The inventory has no host for the Node {listed(others)}, whose kubelet would be left behind. Add "
                "it, or name the Node in belay_lost_hosts."
            )

    @property
    def _inventory(self) -> list[str]:
        return self._change.context.run.group("all")

    def unsigned_tokens(self) -> list[str]:
        return unsigned_tokens(self.call_api, self.site.clock)

    def _is_ignored(self, place: str) -> bool:
        return any(fnmatch.fnmatchcase(place, pattern) for pattern in self._change.settings["belay_endpoint_ignore"])

    def services(self) -> dict[Endpoint, str]:
        return {at: name for at, name in service_endpoints(self._search).items() if not self._is_ignored(name)}

    def situation(self) -> Situation:
        self.objects = objects = read_system_objects(self.call_api, self.port)
        views, pin, mounts = self.views, self.target.pin, objects.mounts
        holders = [*(holder for view in views.values() for holder in view.holders(mounts)), *objects.holders()]
        situation = Situation(
            tuple(views),
            {host.name: self._server(host) for host in self.site.servers},
            tuple(one for one in holders if one.kind.is_the_installers or not self._is_ignored(str(one))),
            {host: view.addresses_of(pin.name) for host, view in views.items()} if pin else {},
            tuple(self._absent()),
            is_unsigned=bool(self._change.journal and self.unsigned_tokens()),
            owed_on_hosts=frozenset(Reader(host, name) for host in views for name in self.site.hosts[host].owed),
        )
        return with_records(situation, self._change.journal, self._change.history)

    def callers_of(self, old: Collection[Endpoint]) -> dict[str, str]:
        """Return each of Kubernetes' programs that is connected to one of these, whatever its files say by now."""
        requests = {}
        for host in self.nodes if old else ():
            kept = [*self.target.endpoints, *own_endpoints(self.site.hosts[host].trust)]
            requests[host] = Request("endpoint_callers", programs=[*PROGRAMS, KUBE_VIP], old=sorted(old), new=kept)
        found = {
            f"{program} on {host}": f"is connected to {endpoint}, until it is restarted"
            for host, callers in self._change.fleet.call_all(requests, self._change.timeout).items()
            for program, endpoint in callers.items()
        }
        return {place: remark for place, remark in found.items() if not self._is_ignored(place)}

    def places_naming(self, old: Collection[Endpoint]) -> dict[str, str]:
        """Return each file and object that names one of these, with a remark. A host may go on calling itself."""
        found = {}
        for host, view in self.views.items():
            for path, endpoint in view.mentions():
                if endpoint in old and endpoint not in own_endpoints(view.trust):
                    remark = ", until the pod that wrote it starts again" if path.startswith(CNI_FOLDER) else ""
                    found[f"{host}:{path}"] = f"names {endpoint}{remark}"
        for summary in objects_naming(self._search, old):
            remark = f", and its {summary['owner']} decides that" if summary["owner"] else ""
            if named := [one for one in self.objects.named_by(summary) if one in old]:
                found[name_of(summary)] = f"names {listed(named)}{remark}"
        return {place: remark for place, remark in found.items() if not self._is_ignored(place)}

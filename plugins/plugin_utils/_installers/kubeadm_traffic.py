"""The connections of a kubeadm cluster. The operator's playbooks are not known, so it is taken as it is found."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from urllib.parse import urlsplit

from .._base.errors import Unknown
from .._base.text import unique
from .._kube.addresses import address_in
from .._kube.endpoint import Endpoint
from .._model.run import Run, node_names
from .._model.traffic import Fetch, Flow, Port
from .._model.trust import HostTrust
from .._model.variables import Variables
from .kubeadm_images import KubeadmImages
from .traffic import ClusterTraffic, port_number

_WORKER_GROUP = re.compile(r"worker|node|minion|agent")


class KubeadmTraffic(ClusterTraffic):
    def __init__(self, run: Run, inventory: Variables, etcd_group: Sequence[str], exact_target: str) -> None:
        super().__init__(run)
        self._inventory, self._etcd_group, self._exact_target = inventory, etcd_group, exact_target

    def _has_joined(self, host: str) -> bool:
        read = self._run.cluster.read_hosts.get(host)
        return bool(read and read.kubelet.joined)

    def _will_join(self, host: str) -> bool:
        """The inventory may have other hosts too, such as a load balancer."""
        groups = self._inventory.value_or("group_names", (), host)
        is_meant_to = host in (*self._run.control_plane, *self._etcd_group) or any(map(_WORKER_GROUP.search, groups))
        return is_meant_to and self._run.operation.name in ("cluster", "scale", "recover")

    @cached_property
    def visited(self) -> frozenset[str]:
        if self._run.operation.name in ("remove_node", "reset"):
            return frozenset()
        return frozenset(host for host in self._run.hosts if self._has_joined(host) or self._will_join(host))

    @property
    def takes_plugin_as_found(self) -> bool:
        return True

    @property
    def _inventory_hosts(self) -> Sequence[str]:
        return list(self._inventory.value_or("groups", {}).get("all", ()))

    @cached_property
    def nodes(self) -> list[str]:
        only_etcd = {host for host in self._etcd_group if not self._has_joined(host)} - set(self.control_plane)
        return [host for host in super().nodes if host not in only_etcd]

    @cached_property
    def etcd(self) -> list[str]:
        if self._run.cluster.installed:
            return self.control_plane if self._run.stacks_etcd else []
        return self._staying(self._etcd_group) or self.control_plane

    @cached_property
    def _node_addresses(self) -> dict[str, str]:
        cluster = self._run.cluster
        nodes = cluster.nodes if isinstance(cluster.nodes, dict) else {}
        names = node_names(filter(self._has_joined, self.nodes), cluster, self._run)
        return {host: next(iter(nodes[name].addresses("InternalIP")), "") for host, name in names.items()}

    def address(self, host: str) -> str:
        return self._node_addresses.get(host, "")

    def api_address(self, host: str) -> str:
        pod = self._run.cluster.api_servers.get(host)
        return (pod and address_in(pod.flags.get("advertise-address"))) or self.address(host)

    def etcd_address(self, host: str) -> str:
        return self.api_address(host)

    def changes_firewall(self, host: str) -> str:
        is_member = self._has_joined(host) or host in self.neighbours
        return "" if is_member else "your playbook may open the firewall of a new host"

    def likely_address(self, host: str) -> str:
        stated = (self._inventory.value_or(name, "", host) for name in ("ip", "node_ip", "ansible_host"))
        return next(filter(None, map(address_in, (*stated, host))), "")

    def port(self, name: str, host: str) -> Port:
        port, servers = super().port(name, host), self._run.cluster.api_servers
        pod = servers.get(host) or next(iter(servers.values()), None)
        if name == "api" and pod and "secure-port" in pod.flags:
            return replace(port, number=port_number(pod.flags["secure-port"], "the API server's --secure-port"))
        return port

    def _port_names(self, host: str) -> Iterator[str]:
        yield from super()._port_names(host)
        yield from ("controller_manager", "scheduler") if host in self.control_plane else ()
        yield from ("etcd_metrics",) if host in self.etcd else ()
        yield from ("kubelet_health",) if host in self._node_set else ()

    def balancer_flows(self) -> Iterator[Flow | Unknown]:
        """Yield the way to the server that the administrator's kubeconfig names, where other hosts call it."""
        trusts = (self._run.cluster.certificates.get(host) for host in self.control_plane)
        files = (file for trust in trusts if isinstance(trust, HostTrust) for file in trust.kubeconfigs)
        for url in unique(urlsplit(file.server) for file in files if file.path.endswith("/admin.conf"))[:1]:
            # A name may be one that the playbook writes into the /etc/hosts of a new host.
            if url.hostname and not Endpoint(url.hostname, 0).is_loopback:
                flows = self.to_balancer(url.hostname, url.port or 443)
                doubt = "" if address_in(url.hostname) else "your playbook may give the name another address"
                yield from (replace(flow, doubt=doubt) for flow in flows)

    def plugin_flows(self) -> Iterator[Flow | Unknown]:
        return self.found_plugin_flows()

    @cached_property
    def _images(self) -> KubeadmImages:
        return KubeadmImages(self._run, (host for host in self.nodes if host in self.visited), self._exact_target)

    @cached_property
    def fetches(self) -> Mapping[str, Sequence[Fetch]]:
        return self._images.fetches()

    def unknown_sources(self) -> str:
        return self._images.left_out() if self.visited else ""

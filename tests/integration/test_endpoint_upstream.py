"""The endpoints that a move takes from an inventory, against those that Kubespray's own defaults come to."""

import pytest

from plugins.plugin_utils._changes.endpoint.target import KubesprayEndpoints
from plugins.plugin_utils._kube.endpoint import Endpoint, parse_endpoint
from tests.fake.ansible import FakeAnsible
from tests.lab.upstream import GROUPS, HOSTS, TAGS, some

BALANCER = {"loadbalancer_apiserver": {"address": "192.0.2.5", "port": 443}}
INVENTORIES = [
    {},
    {"loadbalancer_apiserver_localhost": False},
    {"kube_apiserver_bind_address": "192.0.2.11"},
    BALANCER,
    {"loadbalancer_apiserver": {"address": "192.0.2.5"}},
    {**BALANCER, "apiserver_loadbalancer_domain_name": "api.example.com"},
    {**BALANCER, "loadbalancer_apiserver_localhost": True},
]
# Kubespray works these out from facts.
FIRST = dict.fromkeys(("first_kube_control_plane_address", "first_kube_control_plane"), HOSTS["cp1"]["ip"])


@pytest.mark.parametrize("tag", some(TAGS, "2.28.0", TAGS[-1]))
def test_each_host_is_moved_to_where_kubespray_would_point_it(upstream, tag):
    advertised = {host: Endpoint(HOSTS[host]["ip"], 6443) for host in GROUPS["kube_control_plane"]}
    for inventory in INVENTORIES:
        installer = FakeAnsible(GROUPS, HOSTS, {"belay_kubespray_version": tag, **inventory}).context().installer
        endpoints = KubesprayEndpoints(installer.variables, installer.source.release, list(advertised), advertised)
        target = endpoints.target(["cp1", "w1"])
        for host, endpoint in target.hosts.items():
            theirs = upstream(tag).value("kube_apiserver_endpoint", host=host, **FIRST, **inventory)
            assert parse_endpoint(theirs) == endpoint, (inventory, host)
        # Early releases gave add-ons the first host even where each worker has a balancer.
        theirs = parse_endpoint(upstream(tag).value("kube_apiserver_global_endpoint", **FIRST, **inventory))
        assert theirs in (target.add_ons, *([target.cluster] if tag < "2.22" else [])), inventory

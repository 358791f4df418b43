"""Reads which ports the network plugin has that runs in a cluster."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from .._base.errors import Unknown, unknowns
from .._base.text import unique
from .._kube.go_yaml import YamlError
from .._kube.network_plugins import Plugin, PluginPort, plugin_of
from .._model.cluster import Cluster
from .api import Api, ApiRequest, listing

_ON_SOME_NODES = "the plugin runs on only some of the nodes"


def _ports(plugin: Plugin, name: str, replies: Mapping[str, Any], nodes: int) -> Iterator[PluginPort]:
    daemon = replies[name]
    # One that was replaced is often left without pods.
    if daemon and daemon["nodes"] != 0:
        is_partial = (daemon["nodes"] or nodes) < nodes
        for port in plugin.ports({**daemon["settings"], **{path: replies[path] for path, _fields in plugin.lists}}):
            yield replace(port, doubt=port.doubt or (_ON_SOME_NODES if is_partial else ""))


def read_plugin_ports(api: Api, cluster: Cluster) -> tuple[PluginPort, ...] | Unknown:
    """It takes one module run, and none where no plugin is recognised."""
    daemons = cluster.workloads.get("DaemonSet", ())
    if isinstance(daemons, Unknown):
        return daemons
    plugins, requests = {}, dict[str, ApiRequest]()
    for daemon in daemons:
        if plugin := plugin_of(daemon.name):
            plugins[daemon.full_name] = plugin
            arguments = {"namespace": daemon.namespace, "name": daemon.name, "wanted": plugin.settings}
            requests[daemon.full_name] = ("daemon_settings", arguments)
            requests.update({path: listing(path, fields) for path, fields in plugin.lists})
    replies = api.ask(requests) if requests else {}
    if failures := unknowns(*replies.values()):
        return failures[0]
    found: list[PluginPort] = []
    for name, plugin in plugins.items():
        try:
            found += _ports(plugin, name, replies, len(cluster.nodes) if isinstance(cluster.nodes, dict) else 0)
        except (AttributeError, ValueError, YamlError):
            return Unknown(f"the settings of the DaemonSet {name} are not as its plugin has them", "API")
    return tuple(unique(found))

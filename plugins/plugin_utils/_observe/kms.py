"""Calls the KMS plugins: whether each works, and whether each unwraps what the others wrap."""

from __future__ import annotations

import base64
import hashlib
import math
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...module_utils._reads.kms import CALLS_AT_ONCE, PLUGIN_FAULT
from .._base.text import unique
from .._model.control_plane import ControlPlaneHost, HostFile
from .._model.encryption import PlannedServer
from .._model.kms import KmsPlugin, PluginState, Witness, plugins_of, settings_of
from .._model.layout import Layout
from .._model.run import Run
from .._transport.fleet import Fleet, HostFailure, Request

# The most that one call is waited for, whatever the provider's timeout.
CALL_SECONDS = 30
# A probe makes up to five calls. An unwrapping that meets a refusal makes two probes more.
PROBE_CALLS = 5
_END = r"/?(?![\w./-])"

# By envelope: what it holds, or the plugin's reason for refusing it.
Unwrapped = dict[bytes, "bytes | str"]


def _seconds(plugin: KmsPlugin) -> float:
    return min(settings_of(plugin.key).seconds, CALL_SECONDS)


def _call(fleet: Fleet, requests: Mapping[KmsPlugin, Request], calls: int, timeout: float) -> dict[KmsPlugin, Any]:
    by_host: dict[str, dict[KmsPlugin, Request]] = {}
    for plugin, request in requests.items():
        by_host.setdefault(plugin.host, {})[plugin] = request
    longest = max((sum(map(_seconds, plugins)) for plugins in by_host.values()), default=0)
    replies = fleet.ask_by_name(by_host, timeout + calls * longest)
    return {plugin: replies[plugin.host][plugin] for plugin in requests}


def _request(operation: str, plugin: KmsPlugin, **more: Any) -> Request:
    described = {"socket": plugin.socket, "version": plugin.key.version, "seconds": _seconds(plugin)}
    return Request(operation, plugin=described, **more)


def unwrap(
    fleet: Fleet, envelopes: Mapping[KmsPlugin, Sequence[bytes]], timeout: float
) -> dict[KmsPlugin, Unwrapped | HostFailure]:
    """Have each plugin unwrap its envelopes. A HostFailure stands for one that gave no verdict."""
    texts = {plugin: [base64.b64encode(one).decode() for one in own] for plugin, own in envelopes.items() if own}
    requests = {plugin: _request("kms_unwrap", plugin, envelopes=own) for plugin, own in texts.items()}
    calls = 2 * (math.ceil(max(map(len, texts.values()), default=0) / CALLS_AT_ONCE) + PROBE_CALLS)
    results: dict[KmsPlugin, Unwrapped | HostFailure] = {}
    for plugin, reply in _call(fleet, requests, calls, timeout).items():
        if not isinstance(reply, HostFailure):
            reply = {
                base64.b64decode(text): result.get("problem") or base64.b64decode(result["seed"])
                for text, result in reply.items()
            }
        results[plugin] = reply
    return results


def witness_problem(witness: Witness, unwrapped: Unwrapped) -> str:
    """Say why a plugin has failed on a witness. Empty if it gave back what that holds."""
    result = unwrapped[witness.envelope]
    if isinstance(result, str):
        return result
    return "" if hashlib.sha256(result).hexdigest() == witness.digest else "it gives back other bytes than were wrapped"


def _failed(plugin: KmsPlugin, failure: HostFailure) -> PluginState:
    if failure.kind == PLUGIN_FAULT:
        return PluginState(plugin, problem=failure.reason)
    return PluginState(plugin, doubt=failure.reason)


def probe_plugins(
    fleet: Fleet, plugins: Sequence[KmsPlugin], timeout: float
) -> tuple[list[PluginState], list[Witness]]:
    """Return the state of each plugin, and what those that work have wrapped."""
    states, wrapped, requests = dict[KmsPlugin, PluginState](), dict[KmsPlugin, Witness](), {}
    for plugin in plugins:
        if plugin.out_of_reach:
            states[plugin] = PluginState(plugin, doubt=plugin.out_of_reach)
        elif not plugin.socket:
            problem = f"the endpoint {settings_of(plugin.key).endpoint} has no path: write three slashes after unix:"
            states[plugin] = PluginState(plugin, problem=problem)
        else:
            requests[plugin] = _request("kms_probe", plugin)
    for plugin, reply in _call(fleet, requests, PROBE_CALLS, timeout).items():
        if isinstance(reply, HostFailure):
            states[plugin] = _failed(plugin, reply)
        else:
            states[plugin] = PluginState(plugin, key_id=reply["key_id"])
            wrapped[plugin] = Witness(plugin.key, reply["key_id"], base64.b64decode(reply["envelope"]), reply["digest"])
    peers = {plugin: [other for other in wrapped if other.key == plugin.key and other != plugin] for plugin in wrapped}
    envelopes = {plugin: [wrapped[other].envelope for other in others] for plugin, others in peers.items()}
    for plugin, result in unwrap(fleet, envelopes, timeout).items():
        if isinstance(result, HostFailure):
            states[plugin] = _failed(plugin, result)
        else:
            problems = {other.host: witness_problem(wrapped[other], result) for other in peers[plugin]}
            states[plugin] = replace(states[plugin], cannot_unwrap={host: why for host, why in problems.items() if why})
    return [states[plugin] for plugin in plugins], list(wrapped.values())


def _present_plugins(host: str, model: ControlPlaneHost) -> list[KmsPlugin]:
    file = model.active_file
    return plugins_of(host, model.pod, file.config) if model.pod and isinstance(file, HostFile) else []


def plugins_for(run: Run) -> list[KmsPlugin]:
    """Return the plugins that the API servers call, now or after the run. A new host will need those of the others."""
    cluster, plugins = run.cluster, list[KmsPlugin]()
    for member in cluster.readable:
        own = _present_plugins(member.name, member)
        for outcome in run.encryption.outcomes:
            planned = outcome.get(member.name)
            if isinstance(planned, PlannedServer) and planned.file:
                own += plugins_of(member.name, planned.pod, planned.file)
        if member.pod is None and not own:
            own = [plugin for model in cluster.installed for plugin in _present_plugins(member.name, model)]
        by_key = {plugin.key: plugin for plugin in reversed(own)}
        plugins += [by_key[key] for key in unique(plugin.key for plugin in own)]
    return plugins


def _with_static_pods(fleet: Fleet, layout: Layout, state: PluginState, timeout: float) -> PluginState:
    host, socket = state.plugin.host, state.plugin.socket
    # The pod may see the socket under another path, and then only its volume names the folder.
    names = [re.escape(socket)] + ([] if socket.startswith("@") else [re.escape(posixpath.dirname(socket)) + _END])
    folder = posixpath.dirname(layout.manifest_path(host))
    request = Request("find_files", folder=folder, pattern="*", containing="|".join(names))
    (found,) = fleet.ask({host: [request]}, timeout)[host]
    return state if isinstance(found, HostFailure) else replace(state, static_pods=tuple(found))


def read_kms_plugins(fleet: Fleet, layout: Layout, run: Run, timeout: float) -> tuple[PluginState, ...]:
    states, _witnesses = probe_plugins(fleet, plugins_for(run), timeout)
    new_hosts = [member.name for member in run.cluster.readable if member.pod is None]
    return tuple(
        _with_static_pods(fleet, layout, state, timeout)
        if state.problem and state.plugin.socket and state.plugin.host in new_hosts
        else state
        for state in states
    )

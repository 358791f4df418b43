"""Whether every API server will reach a KMS plugin that works, and that still has the keys of all stored values."""

from __future__ import annotations

import functools
import json
from collections.abc import Sequence

from ..._base.errors import NOT_READ, Unknown, known
from ..._base.text import listed, unique
from ..._kube.encryption.config import Key
from ..._kube.kubeadm_config import KubeadmConfig
from ..._kube.static_pod import StaticPod
from ..._model.check import Results, require_cluster
from ..._model.cluster import LACKING, Cluster, Part
from ..._model.control_plane import ControlPlaneHost
from ..._model.etcd import StoredGroup
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.kms import PluginState, kubeadm_volume, lacks_mount, settings_of, socket_mount
from ..._model.run import Run
from .common import (
    MIGRATE,
    counts_of,
    encryption_check,
    joins,
    member_of,
    planned_members,
    resources_of,
    stored_groups,
    unless_removing_a_node,
)

kms_check = functools.partial(encryption_check, needs=(), not_on_openshift="OpenShift 3 has no KMS v2")


def _states(cluster: Cluster, run: Run) -> list[PluginState]:
    """Return the plugins of the hosts that have an API server after the run."""
    if cluster.kms_plugins in (NOT_READ, Unknown(LACKING)):
        raise NotApplicable("the snapshot lacks the KMS plugins; save a new one")
    members = [member.name for member in cluster.installed if member.name not in run.operation.removed]
    states = [
        state
        for state in known(cluster.kms_plugins)
        if state.plugin.host in members or joins(cluster, run, state.plugin.host)
    ]
    if not states and not cluster.readable:
        known(cluster.unread[0])
    if not states:
        raise NotApplicable("no API server uses KMS")
    return states


def _works_unmounted(member: ControlPlaneHost, key: Key) -> bool:
    """Tell whether a server shows that it reaches a socket for which its static pod has no mount."""
    is_in_use = any(key in config.keys for config in member.configs()) and member.has_loaded_its_file()
    return bool(member.pod and lacks_mount(member.pod, key) and member.server.ready and is_in_use)


def _fix_for(state: PluginState) -> str:
    if "timed out" in state.problem:
        return "Repair the plugin or its way to the KMS. If the KMS is always that slow, raise the provider's timeout."
    return f"Start or repair the plugin, so that it serves {state.plugin.socket or 'the endpoint'} on these hosts."


def _not_working(cluster: Cluster, run: Run, state: PluginState) -> Finding | Unknown:
    host, key = state.plugin.host, state.plugin.key
    member = member_of(cluster, host)
    if _works_unmounted(member, key):
        return Unknown(f"its API server is ready, but its pod does not show where the {key} has its socket", host)
    if member.pod is not None:
        message = (
            f"The plugin of the {key} does not work. Within minutes the API server can no longer write with it, and "
            "after a restart it cannot read."
        )
        fix = f"{_fix_for(state)} Restart no API server before that."
        return Finding(unless_removing_a_node(run), host, message, [state.problem], fix)
    if state.static_pods:
        return Unknown(f"the plugin in {listed(state.static_pods)} cannot be tried until the kubelet runs it", host)
    message = f"The new API server will not become ready without the plugin of the {key}, which does not work here."
    if not run.tasks_are_known:
        fix = f"{_fix_for(state)} If your playbook does that before the join, nothing is wrong."
        return Finding(Severity.WARNING, host, message, [state.problem], fix)
    return Finding(Severity.ERROR, host, message, [state.problem, "Kubespray installs no KMS plugin"], _fix_for(state))


def _with_other_keys(cluster: Cluster, run: Run, key: Key, states: Sequence[PluginState]) -> Results:
    by_host = {state.plugin.host: state for state in states}
    failures = [
        (host, other, problem)
        for host, state in by_host.items()
        for other, problem in state.cannot_unwrap.items()
        if other in by_host
    ]
    key_ids = [f"{host} has the key ID '{state.key_id}'" for host, state in by_host.items() if state.key_id]
    fix = "Give every member's plugin the same key in the same KMS. Keep each key that values are stored under."

    def oddness(host: str) -> tuple[int, bool]:
        return sum(host in failure[:2] for failure in failures), member_of(cluster, host).pod is None

    if failures:
        oddest = max(map(oddness, by_host))
        for host in (host for host in by_host if oddness(host) == oddest):
            own = [failure for failure in failures if host in failure[:2]]
            evidence = [f"{one} cannot unwrap what {other} wraps: {problem}" for one, other, problem in own]
            message = f"The plugins of the {key} have different keys, so one member cannot read what another writes."
            yield Finding(unless_removing_a_node(run), host, message, [*evidence, *key_ids], fix)
    elif len({state.key_id for state in states}) > 1:
        message = (
            f"The plugins of the {key} wrap with different keys. All can unwrap them, but a rotation is half done."
        )
        yield from (Finding(Severity.WARNING, host, message, key_ids, fix) for host in by_host)


@kms_check(
    "encryption.kms_plugin",
    "Every control-plane host has a KMS plugin that works, with the same keys.",
    uses=[Part.KMS_PLUGINS],
)
def kms_plugin(cluster: Cluster, run: Run) -> Results:
    states = _states(cluster, run)
    yield from cluster.unread
    for state in states:
        if state.doubt:
            yield Unknown(f"the plugin of the {state.plugin.key} cannot be called: {state.doubt}", state.plugin.host)
        elif state.problem:
            yield _not_working(cluster, run, state)
    for key in unique(state.plugin.key for state in states):
        yield from _with_other_keys(cluster, run, key, [one for one in states if one.plugin.key == key and one.works])


def _by_key_id(groups: Sequence[StoredGroup]) -> list[list[StoredGroup]]:
    by_key: dict[tuple[Key, str], list[StoredGroup]] = {}
    for group in sorted(groups, key=lambda group: group.newest_revision):
        by_key.setdefault((group.key, group.key_id), []).append(group)
    return list(by_key.values())


def _lost_fix(cluster: Cluster, group: StoredGroup, present_key_ids: Sequence[str]) -> str:
    fix = "Bring the key back in the KMS, or give the plugin access to it again."
    if not any(member.server.ready for member in cluster.installed):
        return f"{fix} If it is gone for good, only a backup from before it was used has these objects."
    fix = f"Do not restart any API server: the running ones may hold the only copy of what it unwraps. {fix}"
    if group.key_id and group.key_id not in present_key_ids:
        return f"{fix} If it is gone for good, run {MIGRATE} now: it stores again what those servers can still read."
    return f"{fix} If it is gone for good, export the objects while they can be read."


def _lost(cluster: Cluster, run: Run, host: str, groups: list[StoredGroup], states: Sequence[PluginState]) -> Finding:
    group = groups[0]
    evidence = [f"etcd holds {counts_of(groups)} under {group.under}", f"for example {group.examples[0]}"]
    evidence.append(f"its plugin works, but does not open them: {dict(group.closed_on)[host]}")
    if holders := unique(holder for own in groups for holder in own.opened_on):
        cause, fix = "Its KMS plugin lacks a key that others have", "Give it the keys that the other plugins have."
        evidence.append(f"the plugin on {listed(holders)} opens them")
    else:
        cause = "The KMS has lost a key, which a running API server hides"
        fix = _lost_fix(cluster, group, [state.key_id for state in states if state.plugin.key == group.key])
    when = "when it starts" if member_of(cluster, host).pod is None else "after its next restart"
    message = f"{cause}. The API server cannot read some {resources_of(groups)} {when}, and will not become ready."
    return Finding(unless_removing_a_node(run), host, message, evidence, fix)


@kms_check(
    "encryption.kms_key_lost",
    "The KMS still has every key that stored values need.",
    uses=[Part.KMS_PLUGINS, Part.ETCD_SCAN],
)
def kms_key_lost(cluster: Cluster, run: Run) -> Results:
    states = _states(cluster, run)
    require_cluster(cluster)
    known(cluster.etcd_scan)
    yield from cluster.unread
    for state in states:
        host, key = state.plugin.host, state.plugin.key
        groups = [group for group in stored_groups(cluster) if group.key == key]
        for closed in _by_key_id([group for group in groups if host in dict(group.closed_on)]):
            yield _lost(cluster, run, host, closed, states)
        is_tried = all(host in (*group.opened_on, *dict(group.closed_on)) for group in groups)
        if not is_tried and member_of(cluster, host).pod is not None:
            reason = state.problem or state.doubt or "it failed during the count"
            yield Unknown(f"the plugin of the {key} could not try the stored values: {reason}", host)


@kms_check(
    "encryption.kms_old_key",
    "No value is stored under an earlier key of the KMS.",
    uses=[Part.KMS_PLUGINS, Part.ETCD_SCAN],
)
def kms_old_key(cluster: Cluster, run: Run) -> Results:
    states = [state for state in _states(cluster, run) if state.plugin.key.version == "v2"]
    require_cluster(cluster)
    if not states:
        raise NotApplicable("KMS v1 stores no key ID")
    known(cluster.etcd_scan)
    for key in unique(state.plugin.key for state in states):
        present = {state.key_id for state in states if state.plugin.key == key and state.works}
        groups = [group for group in stored_groups(cluster) if group.key == key and group.key_id]
        if groups and not present:
            yield Unknown(f"no plugin of the {key} tells its present key", "KMS")
        elif any(group.key_id not in present for group in groups):
            evidence = [
                f"{counts_of(own)} under the key ID '{own[0].key_id}'"
                + (", the present one" if own[0].key_id in present else "")
                for own in _by_key_id(groups)
            ]
            message = f"Some values of the {key} still need an earlier key. A new key in the KMS rewrites nothing."
            fix = f"Keep those keys in the KMS. To retire them, run {MIGRATE}: it restarts nothing, and says when."
            yield Finding(Severity.INFO, "etcd", message, evidence, fix)


def _unmounted(cluster: Cluster, run: Run, host: str, key: Key, pod: StaticPod, this_run: bool) -> Results:
    """Judge the pod that this run, or else an upgrade, leaves a host with."""
    member, socket = member_of(cluster, host), settings_of(key).socket
    if not (pod.config_path and lacks_mount(pod, key)) or _works_unmounted(member, key):
        return
    models = [member.pod] if member.pod else cluster.api_servers.values()
    mounts = [mount for model in models if (mount := model.mount_of(socket))]
    if any(not mount.host_path for mount in mounts):  # Only a patch can have given it such a volume.
        return
    own = cluster.read_hosts.get(host)
    patches = [path for path in (own.patches if own and mounts else ()) if "kube-apiserver" in path]
    evidence = [f"the pod would mount {listed(sorted({mount.path for mount in pod.mounts})) or 'nothing'}"]
    evidence += [f"{path} may add the mount, if kubeadm is given --patches" for path in patches]
    who = "After this run" if this_run else "After an upgrade"
    message = f"{who}, the API server cannot reach the plugin of the {key}: {socket} is outside its pod's mounts."
    volume = f"- {json.dumps(kubeadm_volume(mounts[0] if mounts else socket_mount(key)))}"
    severity = unless_removing_a_node(run) if this_run and not patches else Severity.WARNING
    yield Finding(severity, host, message, evidence, run.advice.mount_in_api_server(volume))


@kms_check(
    "encryption.kms_not_mounted",
    "Every API server's pod has a mount for its KMS plugin's socket, also after an upgrade.",
    uses=[Part.KMS_PLUGINS, Part.HOSTS],
)
def kms_not_mounted(cluster: Cluster, run: Run) -> Results:
    states, stored = _states(cluster, run), cluster.kubeadm_config
    planned = {host: after.pod for host, after in planned_members(run)}
    yield from cluster.unread
    for state in (state for state in states if settings_of(state.plugin.key).socket.startswith("/")):
        host, key = state.plugin.host, state.plugin.key
        joining = stored.api_server if isinstance(stored, KubeadmConfig) and joins(cluster, run, host) else None
        pod, upgraded = planned.get(host, joining), run.encryption.next_upgrade.get(host)
        if pod and lacks_mount(pod, key):
            yield from _unmounted(cluster, run, host, key, pod, this_run=True)
        elif isinstance(upgraded, Unknown):
            yield Unknown(upgraded.reason, host)
        elif upgraded and (now := member_of(cluster, host).pod):
            yield from _unmounted(cluster, run, host, key, upgraded.keeping_installer_mounts(now), this_run=False)

"""What a run changes in the cluster's programs: versions, flags and certificates."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._base.errors import Undecided, Unknown
from ..._base.secrecy import HIDDEN
from ..._base.text import listed
from ..._base.versions import Version, parse_version
from ..._kube.config.values import is_known
from ..._kube.flags import same_value
from ..._kube.kubeadm_config import PROGRAMS, KubeadmConfig
from ..._model.cluster import Cluster
from ..._model.finding import NotApplicable
from ..._model.host import ControlPlanePod
from ..._model.plan import NotApplied, NotPredicted, Origin, PlannedChange
from ..._model.rehearsal import Rehearsal, Verb
from ..._model.run import Run, node_names
from ..configuration.api_names import reissues
from ..configuration.in_effect import KUBE_PROXY, Difference, differences, shown
from ..configuration.static_pods import flag_changes, planned_pods
from ..configuration.stranded import unused_settings
from .origins import BY_HAND, Edit, Explanation, Witness, explained, without_a_setting

KUBEADM_BUILDS = r"kubeadm\b.* (init\s+--|join\b|upgrade\b|init phase control-plane)"


def wave_of(rehearsal: Rehearsal | None, host: str, pattern: str) -> int:
    """Return the place in the run of the first thing on a host that has this pattern."""
    actions = rehearsal.actions_on(host, Verb.RUNS, Verb.WRITES, Verb.MAY_CHANGE) if rehearsal else ()
    return next((action.wave for action in actions if re.search(pattern, action.target, re.DOTALL)), 0)


def values_diff(before: object, after: object) -> str:
    return "".join(f"{sign}{value}\n" for sign, value in (("-", before), ("+", after)) if value is not None)


def _version(
    run: Run, host: str, program: str, now: Version | None, new: Version | None, variable: str
) -> Iterator[PlannedChange]:
    if new is None or now == new:
        return
    setting = run.variables.variable(variable, host) if run.tasks_are_known else None
    if setting is None or isinstance(setting, Unknown):
        causes, reason = [], "; ".join(run.target_evidence())
    else:
        causes, reason = [variable], str(setting)
    pattern = KUBEADM_BUILDS if program in PROGRAMS else f"/{program}[^/]*$"
    wave = wave_of(run.rehearsal_if_any, host, pattern)
    yield PlannedChange(
        "version", program, (host,), not run.target_is_assumed, values_diff(now, new), tuple(causes), reason, wave=wave
    )


def _etcd_versions(cluster: Cluster, run: Run) -> Iterator[PlannedChange | NotPredicted]:
    try:
        hosts, new = run.etcd_installed, run.etcd_version()[0]
    except NotApplicable:
        return
    except Undecided as doubt:
        yield NotPredicted("the version of etcd", tuple(run.etcd), str(doubt))
        return
    members = () if isinstance(cluster.etcd_members, Unknown) else cluster.etcd_members
    for host in hosts:
        read = cluster.read_hosts.get(host)
        installed = read.etcd if read else None
        now = next((one.version for one in members if installed and one.name == installed.name), None)
        if now or cluster.is_first_install or (read and not installed):
            yield from _version(run, host, "etcd", now, new, "etcd_version")
        else:
            yield NotPredicted("the version of etcd", (host,), "its member does not tell its present one")


def version_changes(cluster: Cluster, run: Run) -> Iterator[PlannedChange | NotPredicted]:
    if isinstance(run.target, Unknown):
        yield NotPredicted("the version of Kubernetes", run.hosts, run.target.reason)
    yield from _etcd_versions(cluster, run)
    for member in cluster.readable:
        is_new = member.pod is None and member.name in run.kubelets
        for program in PROGRAMS if is_new or member.name in run.rebuilt else ():
            now = member.pod.version if member.pod else None
            yield from _version(run, member.name, program, now, run.target_of(member.name), "kube_version")
    if isinstance(cluster.nodes, Unknown) and not cluster.is_first_install:
        yield NotPredicted("the versions on the nodes", run.kubelets, cluster.nodes.reason)
        return
    names = node_names(run.kubelets, cluster, run)
    for host in run.kubelets:
        node = cluster.nodes[names[host]] if host in names and not isinstance(cluster.nodes, Unknown) else None
        yield from _version(
            run, host, "kubelet", node.kubelet_version if node else None, run.target_of(host), "kube_version"
        )
        installs = run.tasks_are_known and run.operation.tags.select("container-engine", "containerd")
        if installs and run.variables.value_or("container_manager", host=host) == "containerd":
            now = node.runtime_version if node else None
            new = parse_version(run.variables.value_or("containerd_version", host=host))
            yield from _version(run, host, "containerd", now, new, "containerd_version")


def _flag_witness(cluster: Cluster, found: Difference) -> Witness:
    """Ask kubeadm's ConfigMap, and else the other static pods. A run may have rewritten the ConfigMap alone."""
    flag, stored = found.name.removeprefix("--"), cluster.kubeadm_config
    if found.program not in PROGRAMS or HIDDEN in f"{found.before}{found.after}" or found.settings:
        return Witness()
    recorded = {} if not isinstance(stored, KubeadmConfig) or isinstance(stored.flags, Unknown) else stored.flags
    if same_value(recorded.get(found.program, {}).get(flag), found.before):
        return Witness(False, "the ConfigMap kubeadm-config has that value too")
    pods = (one for one in cluster.control_plane_pods() if isinstance(one, ControlPlanePod))
    values = [one.pod.flags.get(flag) for one in pods if one.program == found.program and one.host != found.host]
    if len(values) > 1 and all(value == found.after or same_value(value, found.after) for value in values):
        return Witness(True, "the other hosts have what the run writes")
    return Witness()


def _why(cluster: Cluster, run: Run, found: Difference) -> Explanation:
    witness = _flag_witness(cluster, found)
    if found.lines:
        return explained(run.earlier_defaults, found.file, [Edit(found.lines, found.before or "")], "", witness)
    if witness.is_by_hand is None:
        return Explanation((), f"a setting was removed, or {BY_HAND}", (Origin.UNKNOWN,))
    return without_a_setting((), witness)


def rehearsed_flags(cluster: Cluster, run: Run, rehearsal: Rehearsal) -> Iterator[PlannedChange | NotApplied]:
    for found in (*differences(cluster, run, rehearsal), *unused_settings(cluster, run, rehearsal)):
        target, hosts = f"{found.program} {found.name}", (found.host,)
        causes, reason, origins = _why(cluster, run, found)
        if found.is_applied:
            wave, diff = wave_of(rehearsal, found.host, KUBEADM_BUILDS), values_diff(found.before, found.after)
            consequence = "its pods take it when they next start" if found.program == KUBE_PROXY else ""
            yield PlannedChange(
                "flag", target, hosts, not run.has_patches, diff, causes, reason, consequence, wave, origins
            )
        elif not run.has_patches or found.program not in PROGRAMS:
            yield NotApplied(target, hosts, f"{reason}. But {found.unapplied}", run.advice.apply_flags(), causes)
    # Of a new pod, only the flags that the operator has chosen.
    for host in (member.name for member in cluster.readable if member.pod is None):
        for program, planned in planned_pods(rehearsal, host).items():
            for flag, value in planned.flags.items():
                if settings := planned.file.settings(planned.lines[flag]):
                    diff = values_diff(None, shown(flag, value, any(map(planned.file.is_secret, planned.lines[flag]))))
                    causes, reason = tuple(one.name for one in settings), "; ".join(map(str, settings))
                    wave = wave_of(rehearsal, host, KUBEADM_BUILDS)
                    yield PlannedChange(
                        "flag", f"{program} --{flag}", (host,), is_known(value), diff, causes, reason, wave=wave
                    )


def recorded_flags(cluster: Cluster, run: Run) -> Iterator[PlannedChange | NotPredicted]:
    """Yield the flags that change where an upgrade builds the static pods from the ConfigMap kubeadm-config."""
    stored = cluster.kubeadm_config
    if not run.rebuilt or run.builds_from_inventory:
        return
    if not isinstance(stored, KubeadmConfig) or isinstance(stored.flags, Unknown):
        yield NotPredicted("the flags of the static pods", run.rebuilt, "the ConfigMap kubeadm-config is not known")
        return
    for live in cluster.control_plane_pods():
        if isinstance(live, ControlPlanePod) and live.host in run.rebuilt:
            read = cluster.read_hosts.get(live.host)
            is_certain = not (read and any(name.startswith(live.program) for name in read.patches))
            reason = f"the static pod differs from kubeadm-config: that was edited, or {BY_HAND}"
            wave = wave_of(run.rehearsal_if_any, live.host, KUBEADM_BUILDS)
            for flag, before, after in flag_changes(live.program, live.pod.flags, stored.flags.get(live.program, {})):
                diff = values_diff(shown(flag, before), shown(flag, after))
                yield PlannedChange(
                    "flag", f"{live.program} --{flag}", (live.host,), is_certain, diff, (), reason, wave=wave
                )


def certificate_changes(cluster: Cluster, run: Run, rehearsal: Rehearsal) -> Iterator[PlannedChange]:
    """Yield the API servers' certificates that lack a name, and so are issued again."""
    for one in reissues(cluster, run, rehearsal):
        causes = tuple(setting.name for setting in one.settings if any(name in setting.value for name in one.added))
        reason = f"it is issued again, since it lacks {listed(one.added)}"
        wave = wave_of(rehearsal, one.host, "phase certs")
        yield PlannedChange("file", one.path, (one.host,), True, "", causes, reason, wave=wave)

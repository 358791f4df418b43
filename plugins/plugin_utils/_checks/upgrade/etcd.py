"""Whether etcd survives the run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..._base.errors import NOT_READ, Unknown, known, unknowns
from ..._base.text import listed, pasted
from ..._base.versions import Version, known_version
from ..._kube.releases import kubernetes_fact, version_doubt
from ..._model.check import PREFLIGHT, VERIFY, Results, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.etcd import EtcdMember
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import unless_assumed, upgrade_check

NEARLY_FULL = 0.9
MAKE_ROOM = (
    "Compact etcd to its current revision, and then, one member at a time:\n  etcdctl defrag\n  etcdctl alarm disarm"
)


def _margin(voters: Sequence[EtcdMember]) -> int:
    """Return how many more members may stop before the quorum is lost."""
    return sum(not voter.problem for voter in voters) - (len(voters) // 2 + 1)


def _describe_quorum(voters: Sequence[EtcdMember]) -> str:
    answering = sum(not voter.problem for voter in voters)
    return f"{answering} of {len(voters)} members answer, and a quorum is {len(voters) // 2 + 1}"


def _storage_faults(member: EtcdMember, severity: Severity) -> Results:
    if any("CORRUPT" in alarm for alarm in member.alarms):
        fix = "Replace the member that the alarm names, then:\n  etcdctl alarm disarm"
        yield Finding(severity, member.label, "etcd has found corrupt data, and serves no request.", member.alarms, fix)
    elif any("NOSPACE" in alarm for alarm in member.alarms):
        yield Finding(severity, member.label, "etcd is out of space, and takes no write.", member.alarms, MAKE_ROOM)
    elif member.quota and 0 < member.quota * NEARLY_FULL < member.size:  # A negative quota is none.
        evidence = [f"its database has {member.size >> 20} of {member.quota >> 20} MiB"]
        yield Finding(Severity.WARNING, member.label, "etcd will soon be out of space.", evidence, MAKE_ROOM)


def _members_on(hosts: Iterable[str], members: Iterable[EtcdMember], cluster: Cluster, run: Run) -> list[EtcdMember]:
    """Return the members that run on these hosts, going by their names and addresses."""
    names: set[str | None] = set()
    for host in hosts:
        read = cluster.read_hosts.get(host)
        names.add((read.etcd.name if read.etcd else None) if read else run.etcd_member_name(host))
        names.update([host, *(run.addresses_of(host) if host in (*run.control_plane, *run.etcd) else ())])
    return [member for member in members if names.intersection(filter(None, [member.name, *member.addresses]))]


@upgrade_check(
    "upgrade.etcd_health",
    "etcd is healthy, and keeps its quorum during the run.",
    uses=[Part.ETCD_MEMBERS, Part.HOSTS],
    stages=(*PREFLIGHT, *VERIFY),
    softened_for=(),
)
def etcd_health(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    members = known(cluster.etcd_members)
    name = run.operation.name
    leaving = _members_on(run.operation.removed, members, cluster, run) if name == "remove_node" else []
    voters = [member for member in members if not member.learner]
    touched = run.etcd_installed if name != "verify" else []
    joining = run.etcd_joining if name == "cluster" else []
    if name == "scale" and not run.tasks_are_known and run.stacks_etcd:
        new = {host for host, read in cluster.read_hosts.items() if not (read.etcd or read.kubelet.joined)}
        joining = [host for host in run.control_plane if host in new and host in run.hosts]
    installed = {name: host.etcd for name, host in cluster.read_hosts.items() if host.etcd}
    services = [host for host in touched if host in installed and installed[host].deployment_type != "kubeadm"]
    restarts = any(not member.problem for member in _members_on(touched, members, cluster, run))
    # Kubespray starts a stopped service before it restarts any, which may be the cure.
    started = _members_on(services, members, cluster, run)
    # A larger quota comes with a run that installs etcd.
    may_cure = name in ("recover", "remove_node") or (name == "cluster" and touched)
    for member in members:
        yield from _storage_faults(member, Severity.WARNING if may_cure else Severity.ERROR)

    staying = [member for member in voters if member not in leaving]
    if staying and any(not member.problem for member in leaving) and _margin(staying) < 0:
        dead = [member for member in staying if member.problem]
        yield Finding(
            Severity.ERROR,
            ", ".join(member.label for member in leaving),
            "Without this member etcd would have no quorum, so it refuses the removal, after the node is drained.",
            [f"now, {_describe_quorum(voters)}", f"afterwards, {_describe_quorum(staying)}"],
            "Remove the dead members first:\n" + "\n".join(f"  etcdctl member remove {member.id}" for member in dead),
        )
    for member in members:
        if member in leaving or not (member.problem or member.learner):
            continue
        severity, message = Severity.WARNING, f"This member is down. Of the others, {_margin(voters)} more may stop."
        if _margin(voters) < 0:
            message = "This member is down, and etcd has no quorum."
        fix = f"Start it again or, if it is gone for good, remove it:\n  etcdctl member remove {member.id}"
        if member.learner and not member.problem:
            message = "This member is still a learner, and has no vote."
            fix = f"Promote it, or remove it if its join failed:\n  etcdctl member promote {member.id}"
        if name == "recover":
            severity = Severity.INFO
        elif joining and (member.problem or not run.tasks_are_known or run.stacks_etcd):
            severity = Severity.ERROR
            message = f"etcd takes no new member while this one is listed: {listed(joining)} cannot join."
        elif name == "upgrade" and not member.learner and _margin(voters) < 1 and restarts and member not in started:
            severity = Severity.ERROR
            message = "This member is down, so etcd loses its quorum when the run restarts another."
        yield Finding(severity, member.label, message, [*filter(None, [member.problem]), _describe_quorum(voters)], fix)


def _step_problem(run: Run, now: Version, planned: Version) -> tuple[Severity, str, str] | None:
    """Return the severity, the message and the fix if etcd does not support this change of version."""
    floors = kubernetes_fact("etcd_floors")
    if planned.minor > now.minor + 1:
        step = now.next_minor
        via = floors.get(step.next_minor.series, {}).get("floor", step)
        message = f"etcd cannot go from {now} to {planned.series}, past a minor."
        return Severity.ERROR, message, run.advice.etcd_version(via)
    # kubeadm leaves a newer etcd alone.
    if planned < now and run.tasks_are_known:
        pinned = pasted({"etcd_version": run.advice.spelled(now)})
        keep = f"Keep the version, adding its checksum if this release lacks it:\n{pinned}"
        if planned[:2] < now[:2]:
            return Severity.ERROR, f"etcd {planned} does not start on the data of {now.series}.", keep
        return Severity.WARNING, f"The run would take etcd back from {now} to {planned}.", keep
    rule = floors.get(planned.series)
    if not rule or now[:2] >= planned[:2] or now >= known_version(rule["floor"]):
        return None
    message = f"Every member must run {rule['floor']} or later before {planned.series}"
    fix = run.advice.etcd_version(rule["floor"])
    if run.tasks_are_known and run.doubt is None and run.fact("enforces_etcd_floor") and not run.stacks_etcd:
        return Severity.ERROR, f"{message}; Kubespray stops for that in mid-run.", fix
    if now < known_version(rule["fails_below"]):
        return Severity.ERROR, f"{message}, or voters come back as learners.", fix
    return Severity.WARNING, f"{message}, or members that were once removed may come back.", fix


@upgrade_check(
    "upgrade.etcd_version",
    "etcd supports the change of version that the run makes.",
    uses=[Part.ETCD_MEMBERS, Part.HOSTS, Part.CONFIG_MAPS],
)
def etcd_version(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    if not run.etcd_installed:
        raise NotApplicable("the run does not install etcd")
    yield from unknowns(cluster.etcd_members)
    planned, source = run.etcd_version()
    members = known(cluster.etcd_members)
    problems = {one.version: _step_problem(run, one.version, planned) for one in members if one.version}
    for member in members:
        if member.version is None:
            if not member.learner:
                yield Unknown(f"its version is not known: {member.problem}", member.label)
        elif problem := problems[member.version]:
            severity, message, fix = problem
            evidence = [f"the member runs {member.version}", *source]
            yield Finding(unless_assumed(run, severity), member.label, message, evidence, fix)
        elif member.version[:2] < planned[:2] and (doubt := version_doubt(planned, "etcd")) is not None:
            yield Unknown(f"what the members must run first is not known: {doubt.reason}", doubt.subject)


def _removed_flags(planned: Version) -> set[str]:
    by_minor = kubernetes_fact("etcd_removed_flags")
    return {flag for minor, flags in by_minor.items() if planned >= known_version(minor) for flag in flags}


def _given_flags(cluster: Cluster, run: Run) -> tuple[dict[str, Any], str]:
    """Return what the operator adds to etcd's flags or, for a service, to its environment. And where that is."""
    if run.tasks_are_known:
        name, host = "etcd_extra_vars", run.etcd_installed[0]
        given = known(run.variables.variable(name, host)).value if run.variables.is_set(name, host) else None
        if not run.stacks_etcd or run.builds_from_inventory:
            return dict(given) if isinstance(given, Mapping) else {}, name
    stored = known(cluster.kubeadm_config)
    flags = known(stored.etcd).flags if stored and stored.etcd is not NOT_READ else ()
    return dict.fromkeys(flags), "etcd.local.extraArgs in the ConfigMap kubeadm-config"


@upgrade_check(
    "upgrade.etcd_flag_removed",
    "etcd is given no setting that its new version has removed.",
    uses=[Part.HOSTS, Part.CONFIG_MAPS],
)
def etcd_flag_removed(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    if not run.etcd_installed:
        raise NotApplicable("the run does not install etcd")
    given, place = _given_flags(cluster, run)
    if not given:
        return
    planned, source = run.etcd_version()
    clean_up = "If the v2 API was on, first see that `etcdutl check v2store` finds no data on any member."
    for flag in sorted(_removed_flags(planned)):
        variable = f"ETCD_{flag.upper().replace('-', '_')}"
        if run.stacks_etcd and flag in given:
            message = f"etcd {planned.series} does not start with --{flag}."
            fix = f"Remove {flag} from {place}. {clean_up}"
            yield Finding(unless_assumed(run, Severity.ERROR), flag, message, [f"{place} has it", *source], fix)
        # etcd only logs a variable that it does not know.
        elif not run.stacks_etcd and str(given.get(variable, "")).lower() not in ("", "false", "0", "off"):
            message = f"etcd {planned.series} ignores {variable}, and does not start on data of the v2 API."
            fix = f"Remove {variable} from {place}. {clean_up}"
            yield Finding(Severity.WARNING, variable, message, [f"{place} has it", *source], fix)

"""What the upgrade checks share."""

from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._model.check import NotApplicable, Severity
from ...checks.knowledge import kubespray
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.hosts import HOSTS, Hosts, LiveNode
from ...upgrade.live import LIVE, Live
from ...upgrade.plan import PLAN, Plan

BEFORE, AFTER = ["preflight"], ["verify"]
KUBESPRAY_STEPS = kubespray("upgrade/releases.yml")
KUBESPRAY_SETTINGS = kubespray("upgrade/settings.yml", in_verify=True)
KUBESPRAY_VARIABLES = kubespray("upgrade/variables.yml")


def plan_of(snapshot: Snapshot, *, kubespray: bool = False, cluster: bool = True) -> Plan:
    plan = snapshot[PLAN]
    if not isinstance(plan, Plan):
        raise NotApplicable(str(plan))
    if kubespray and not plan.kubespray:
        raise NotApplicable("only Kubespray's variables and steps are known")
    if cluster and snapshot.is_first_install:
        raise NotApplicable("there is no cluster yet")
    return plan


def live_of(snapshot: Snapshot) -> Live:
    live = snapshot[LIVE]
    return Live(live, live, live, live, live, live, live) if isinstance(live, Unknown) else live


def hosts_of(snapshot: Snapshot) -> Hosts:
    hosts = snapshot[HOSTS]
    return dict.fromkeys(snapshot.members, hosts) if isinstance(hosts, Unknown) else hosts


def nodes_of(snapshot: Snapshot) -> dict[str, LiveNode] | Unknown:
    return live_of(snapshot).nodes


def unread_members(snapshot: Snapshot) -> Iterator[Unknown]:
    return iter(snapshot.unread)


def unversioned_members(snapshot: Snapshot) -> Iterator[Unknown]:
    yield from unread_members(snapshot)
    for member in snapshot.installed:
        if member.setup and member.setup.version is None:
            yield Unknown("neither its API server nor its image tells its version", member.name)


def upgrade_target(plan: Plan) -> Version | Unknown:
    if not plan.rebuilt or plan.target is None:
        raise NotApplicable("the run upgrades no control-plane host")
    return plan.target


def graded(plan: Plan, severity: Severity) -> Severity:
    """A removal or a recovery is never stopped, and a target that is only assumed makes nothing certain."""
    if plan.assumed:
        return Severity.WARNING if severity is Severity.ERROR else Severity.INFO
    return Severity.WARNING if severity is Severity.ERROR and plan.operation in ("remove_node", "recover") else severity


def assumption(plan: Plan) -> list[str]:
    return ["the target is taken to be the next minor; belay_kube_version names another"] * plan.assumed


def target_evidence(plan: Plan) -> list[str]:
    if plan.kubespray:
        return [str(plan.setting("kube_version"))]
    return assumption(plan) or [f"belay_kube_version is {plan.target}"]


def target_doubt(snapshot: Snapshot) -> Unknown | None:
    """Be the basis for what is bundled about the version of Kubernetes, and of kubeadm, that the run goes to."""
    return facts.version_doubt(plan_of(snapshot).target)

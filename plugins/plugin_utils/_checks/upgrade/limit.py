from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._model.check import Finding, Severity, check
from ..._model.control_plane import ControlPlaneHost
from ...checks.knowledge import rests_on
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.hosts import HOSTS
from ...upgrade.plan import PLAN, Plan, server_versions
from .common import BEFORE, KUBESPRAY_STEPS, graded, hosts_of, plan_of, target_evidence
from .membership import joining_hosts


def _addresses(plan: Plan) -> Iterator[Finding]:
    by_facts = facts.behaviour("facts_outside_limit", plan.release) != "first_only"
    for host in plan.unaddressed:
        yield Finding(
            graded(plan, Severity.ERROR),
            host,
            "The run needs the address of this host, which --limit leaves out, and fails on an undefined variable.",
            [
                "the fact cache does not have it"
                if by_facts
                else f"it has no ip, and Kubespray {plan.release} does not look"
            ],
            "Fill the fact cache first, without --limit:\n  ansible-playbook -i INVENTORY playbooks/facts.yml"
            if by_facts
            else "Set ip for it in the inventory, or add it to --limit.",
        )


def _leader(snapshot: Snapshot, plan: Plan) -> Iterator[Finding]:
    """Only one host runs `kubeadm upgrade apply`; `upgrade node` on the others follows what that recorded."""
    now, target = server_versions(snapshot), plan.target
    if not (
        plan.rebuilt and now and isinstance(target, Version) and facts.behaviour("only_first_applies", plan.release)
    ):
        return
    first = plan.control_plane[0] if facts.behaviour("first_by_inventory", plan.release) else min(now)
    if first in now and first not in plan.rebuilt and now[first] < target:
        yield Finding(
            Severity.ERROR,
            first,
            "Only this host upgrades the cluster itself, and --limit leaves it out while others get the new version.",
            [f"it is at {now[first]}", *target_evidence(plan)],
            f"Begin with it:\n  --limit {','.join([first, *plan.rebuilt])}",
        )


def _newcomers(snapshot: Snapshot, plan: Plan) -> Iterator[Finding]:
    whole = f"  --limit {','.join(dict.fromkeys([*plan.etcd, *plan.control_plane]))}"
    if plan.operation == "scale":
        for host, member in snapshot.members.items():
            if isinstance(member, ControlPlaneHost) and member.setup is None and host in plan.in_run:
                message = "scale.yml does not install a control plane, so this host will not become part of it."
                yield Finding(
                    Severity.WARNING, host, message, ["it has no API server"], f"Run cluster.yml with:\n{whole}"
                )
    elif plan.etcd and plan.etcd[0] not in plan.in_run and not plan.stacks_etcd:
        for host in joining_hosts(plan, snapshot.operation.tags, hosts_of(snapshot)):
            if plan.value("cert_management") == "script":
                yield Finding(
                    graded(plan, Severity.ERROR),
                    host,
                    "This new etcd member would get a certificate that lacks its name and address.",
                    [f"Kubespray renews that list only on {plan.etcd[0]}, which --limit leaves out"],
                    f"Run with:\n{whole}",
                )


@check(
    "upgrade.limit",
    "The run leaves out no host that it depends on.",
    needs=[PLAN],
    uses=[HOSTS],
    stages=BEFORE,
)
@rests_on(KUBESPRAY_STEPS)
def limit(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan = plan_of(snapshot, kubespray=True)
    if plan.release is None and snapshot.operation.outside_limit:
        yield Unknown("what --limit skips depends on the release. Set belay_kubespray_dir or belay_kubespray_version.")
        return
    yield from _addresses(plan)
    yield from _leader(snapshot, plan)
    yield from _newcomers(snapshot, plan)

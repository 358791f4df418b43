"""The order of Kubespray's steps, from the roles that its plays list. The bundled data is made in the same way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..._base.errors import Undecided
from ..._model.rehearsal import PlayRoles, RoleUse

CONTROL_PLANE, APPS = "kubernetes/control-plane", "kubernetes-apps"
# By role: our name for the step, and the tag that the planner gives it.
STEPS = {
    CONTROL_PLANE: ("control-plane", None),
    "kubernetes/kubeadm": ("join", "kubeadm"),
    "kubernetes/node-label": ("label", "node-label"),
    "kubernetes/node-taint": ("taint", "node-taint"),
    "network_plugin": ("network", "network"),
    "kubernetes-apps/network_plugin": ("network-apps", "network"),
    "kubernetes-apps/kubelet-csr-approver": ("approver", "kubelet-csr-approver"),
    "kubernetes-apps/external_cloud_controller": ("cloud", "external-cloud-controller"),
    "kubernetes-apps/ansible": ("dns", None),
    "kubernetes-apps/metallb": ("metallb", "metallb"),
    "upgrade/pre-upgrade": ("drain", "pre-upgrade"),
    "upgrade/post-upgrade": ("uncordon", "post-upgrade"),
}


def _steps_in(roles: Iterable[RoleUse]) -> Iterator[str]:
    for role in roles:
        step, tag = STEPS.get(role.name, ("", None))
        if role.name == APPS and role.tags not in (("apps",), ("csi-driver",)):
            raise Undecided(f"the role {APPS} has the tags {', '.join(role.tags)}, which are new")
        if tag is not None and tag not in role.tags:
            raise Undecided(f"the role {role.name} no longer has the tag {tag}")
        if step or role.name == APPS:
            yield step or role.tags[0]


def order_facts(operation: str, plays: Sequence[PlayRoles]) -> dict[str, Any]:
    """Return what the plays of one playbook tell of the order of steps, under the names of the bundled facts."""
    roles = [role for play in plays for role in play.roles]
    by_name = {role.name: role for role in roles}
    facts: dict[str, Any] = {}
    if operation == "upgrade":
        each = (role for play in plays if play.takes_hosts_one_by_one for role in play.roles)
        rest = (role for play in plays if not play.takes_hosts_one_by_one for role in play.roles)
        facts["upgrade_each"] = list(_steps_in(each))
        facts["upgrade_rest"] = [step for step in _steps_in(rest) if step not in ("drain", "uncordon")]
    else:
        facts[operation] = list(_steps_in(roles))
    if CONTROL_PLANE in by_name and by_name[CONTROL_PLANE].tags:
        facts[f"{operation}_tag"] = by_name[CONTROL_PLANE].tags[0]
    if APPS in by_name:
        facts["apps"] = list(_steps_in(by_name[APPS].dependencies))
    return facts

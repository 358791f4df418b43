from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.text import pasted
from ..._model.check import Finding, NotApplicable, Severity, check
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.hosts import HOSTS
from ...upgrade.inventory import Setting
from ...upgrade.live import LIVE, Stored
from ...upgrade.plan import PLAN, Plan
from .common import BEFORE, graded, hosts_of, live_of, plan_of
from .live_values import LiveValue, agrees, of_control_plane, of_hosts, of_network, only_widens, running_flags


def _planned(plan: Plan, observed: LiveValue) -> Setting | Unknown:
    setting = plan.setting(observed.variable, observed.host)
    if observed.variable == "kube_override_hostname" and isinstance(setting, Setting) and setting.value is None:
        return Setting(observed.variable, observed.host, "Kubespray")
    return setting


@check(
    "upgrade.fixed_setting",
    "The run changes nothing that cannot change on a live cluster.",
    needs=[PLAN],
    uses=[LIVE, HOSTS],
    stages=BEFORE,
)
def fixed_setting(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, live, hosts = plan_of(snapshot, kubespray=True), live_of(snapshot), hosts_of(snapshot)
    if plan.operation == "remove_node":
        raise NotApplicable("the run installs nothing")
    yield from (it for it in (live.stored, live.network, live.nodes, *hosts.values()) if isinstance(it, Unknown))
    seen = list(of_hosts(plan, hosts, {} if isinstance(live.nodes, Unknown) else live.nodes))
    seen += [] if isinstance(live.network, Unknown) else of_network(plan, live.network)
    stored = live.stored if isinstance(live.stored, Stored) else None
    for shown in of_control_plane(plan, stored, running_flags(snapshot, hosts)):
        if isinstance(shown, LiveValue):
            seen.append(shown)
        elif not isinstance(live.stored, Unknown):
            yield shown
    changes: dict[tuple[str, str], tuple[LiveValue, Setting]] = {}
    for observed in seen:
        setting = _planned(plan, observed)
        if isinstance(setting, Unknown):
            yield setting
        elif setting.doubt is not None:
            yield setting.doubt
        elif (setting.value is not None or observed.value is True) and not agrees(observed.value, setting.value):
            changes.setdefault((observed.variable, observed.host), (observed, setting))
    counts = Counter(variable for variable, _host in changes)
    for (variable, host), (observed, setting) in changes.items():
        rule = facts.data("settings")["fixed"][variable]
        # A migration that is meant, and made host by host, as long as etcd is not moved with it.
        careless = setting.default_of or counts[variable] > 1 or ("etcd_deployment_type", host) in changes
        risk = rule.get("risk") and not (rule.get("one_host_at_a_time") and careless)
        widens = variable.startswith("kube_service_") and only_widens(observed.value, setting.value)
        effect = (
            "existing Services keep their addresses, but Kubernetes does not support it" if widens else rule["effect"]
        )
        where = " for this host" if variable == "kube_override_hostname" else ""
        yield Finding(
            graded(plan, Severity.WARNING if risk or widens else Severity.ERROR),
            host or variable,
            f"The run would change {variable} on a live cluster: {effect}.",
            [f"{observed.source} has {observed.value}", str(setting)],
            f"Pin the live value{where}:\n{pasted({variable: observed.value})}"
            + (
                "\nTo migrate, change nothing else, and give --limit one host at a time."
                * rule.get("one_host_at_a_time", 0)
            ),
        )

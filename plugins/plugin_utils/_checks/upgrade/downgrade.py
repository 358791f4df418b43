from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.text import pasted
from ..._base.versions import Version, parse_version
from ..._model.check import Finding, NotApplicable, Severity, check
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.hosts import HOSTS, node_names, read
from ...upgrade.live import LIVE
from ...upgrade.plan import PLAN, Plan
from .common import BEFORE, hosts_of, live_of, plan_of


def _installed(snapshot: Snapshot, plan: Plan) -> Iterator[tuple[str, str, Version] | Unknown]:
    """Each variable that the run applies, with a subject and the version that it has now."""
    live, tags, hosts = live_of(snapshot), snapshot.operation.tags, hosts_of(snapshot)
    if tags.select("container-engine"):
        yield from (state for state in hosts.values() if isinstance(state, Unknown))
        in_run = set(plan.in_run)
        own = [host for host, state in read(hosts).items() if host in in_run and state.own_containerd]
        yield from (("runc_version", host, it) for host, it in live.runc.items() if host in in_run)
        if isinstance(live.nodes, Unknown):
            yield live.nodes
        else:
            for host, name in node_names(own, hosts, live.nodes).items():
                runtime, _slashes, text = live.nodes[name].runtime.partition("://")
                if runtime == plan.value("container_manager", host) == "containerd" and (it := parse_version(text)):
                    yield "containerd_version", host, it
    if isinstance(live.network, Unknown):
        yield live.network
    elif tags.select("network") and set(plan.control_plane) & set(plan.in_run) and plan.operation != "scale":
        plugin = str(plan.value("kube_network_plugin"))
        if version := live.network.versions.get(f"{plugin}_version"):
            yield f"{plugin}_version", plugin, version


@check(
    "upgrade.downgrade",
    "The run lowers no version of the runtime or the network plugin.",
    needs=[PLAN],
    uses=[LIVE, HOSTS],
    stages=BEFORE,
)
def downgrade(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan = plan_of(snapshot, kubespray=True)
    if plan.operation == "remove_node":
        raise NotApplicable("the run installs nothing")
    for found in _installed(snapshot, plan):
        if isinstance(found, Unknown):
            yield found
            continue
        name, subject, now = found
        setting = plan.setting(name, subject)
        if isinstance(setting, Unknown):
            yield setting
        elif (planned := parse_version(setting.value)) and planned < now:
            history = facts.data("releases")["defaults"][name].items()
            later = [
                tag for tag, it in history if facts.version(it) >= now and facts.version(tag) > (plan.release or ())
            ]
            advice = f"Use Kubespray {later[0]}, whose default is no older, or keep" if later else "Keep"
            spelled = str(now) if name == "containerd_version" else plan.spelled(now)
            yield Finding(
                Severity.WARNING,
                subject,
                f"The run would take {name.partition('_')[0]} back from {now} to {planned}.",
                [str(setting)],
                f"{advice} the version, adding its checksum if this release lacks it:\n{pasted({name: spelled})}",
            )

"""A migration's plan, steps and counts, in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from ..._base.text import listed
from ..._kube.encryption.config import IDENTITY
from ..._model.etcd import StoredGroup
from ..engine.narration import Narrator
from ..engine.pacing import Pacing
from .model import AwaitKeyId, Compact, Count, Load, Purpose, RecordInKubeadm, Rescue, Rewrite, Step, Target, Write


def describe_target(target: Target) -> str:
    return f"{', '.join(target.resources)} under {target.key}" if target.resources else "no encryption"


def describe_group(group: StoredGroup) -> str:
    return f"{group} {'as' if group.key == IDENTITY else 'under'} {group.under}"


def describe_groups(groups: Sequence[StoredGroup], target: Target) -> list[str]:
    return [
        describe_group(group)
        for group in groups
        if group.key != IDENTITY or group.resource == "secrets" or target.config.pattern_for(group.resource)
    ] or ["none of it"]


def describe_step(step: Step, reloading: Collection[str]) -> str:
    if isinstance(step, Write):
        if not step.config.entries:
            return f"{step.host}: remove the encryption flag"
        aims = {
            Purpose.READ: "reads the old keys and the new",
            Purpose.WRITE: "writes the new way",
            Purpose.RETIRE: "drops the old keys",
        }
        return f"{step.host}: write a file that {aims[step.purpose]}"
    if isinstance(step, Load):
        how = "wait for the API server to reload it" if step.host in reloading else "restart the API server"
        return f"{step.host}: {how}, and prove that it is ready on that file"
    if isinstance(step, Rescue):
        return f"save {listed(step.lost)}, whose key the KMS has lost: a running API server stores them again"
    if isinstance(step, AwaitKeyId):
        return f"wait until every API server writes with the key ID '{step.key_id}'"
    if isinstance(step, Rewrite):
        counts: Counter[str] = Counter()
        for group in step.needs_rewrite:
            counts[group.resource] += group.count
        return "rewrite " + ", ".join(f"{count:,} {resource}" for resource, count in counts.items())
    return {
        RecordInKubeadm: "change kubeadm's stored configuration to match",
        Count: "prove in etcd that every value opens with a key that stays",
        Compact: "compact etcd, whose older revisions need the old keys",
    }[type(step)]


def show_plan(
    narrator: Narrator, steps: Sequence[Step], members: int, reloading: Collection[str], pacing: Pacing
) -> None:
    restarts = sum(isinstance(step, Load) and step.host not in reloading for step in steps)
    heading = f"Plan, after an etcd snapshot: {len(steps)} steps, with {restarts} restarts, one member at a time"
    narrator.items(heading, [describe_step(step, reloading) for step in steps], numbered=True)
    conditions = []
    if pacing.pause > 0:
        conditions.append(f"it has run for {pacing.pause:g} s, so that the controllers beside it keep up")
    if pacing.balancer_delay > 0:
        conditions.append(
            f"the others have been ready for {pacing.balancer_delay:g} s, so that load balancers have taken them "
            "back (belay_balancer_delay)"
        )
    if restarts and conditions:
        narrator.say(f"An API server is not restarted until {', and until '.join(conditions)}.", "Pauses: ")
    if members == 1 and restarts:
        outage = (
            f"There is only one API server, so the API will be down {restarts} times, each for as long as it takes "
            "to start: usually under a minute. Running workloads are not affected."
        )
        narrator.say(outage, "Outage: ", "warning")

"""A migration's plan, steps and counts, in words."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from ..._base.text import wrapped
from ..._kube.encryption.config import IDENTITY, Key
from ..._model.etcd import StoredGroup
from .model import Compact, Count, Load, Purpose, RecordInKubeadm, Rewrite, Step, Target, Write
from .pacing import Pacing


def describe_target(target: Target) -> str:
    return f"{', '.join(target.resources)} under {target.key}" if target.resources else "no encryption"


def describe_holdings(holdings: Sequence[StoredGroup], target: Target) -> list[str]:
    shown = [
        h for h in holdings if h.key != IDENTITY or h.resource == "secrets" or target.config.pattern_for(h.resource)
    ]
    return [f"{holding} {'as' if holding.key == IDENTITY else 'under'} {holding.key}" for holding in shown] or [
        "none of it"
    ]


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
    if isinstance(step, Rewrite):
        counts: dict[str, int] = {}
        for holding in step.needs_rewrite:
            counts[holding.resource] = counts.get(holding.resource, 0) + holding.count
        return "rewrite " + ", ".join(f"{count:,} {resource}" for resource, count in counts.items())
    return {
        RecordInKubeadm: "change kubeadm's stored configuration to match",
        Count: "prove in etcd that every value opens with a key that stays",
        Compact: "compact etcd, whose older revisions need the old keys",
    }[type(step)]


class Narrator:
    def __init__(self, show: Callable[[str, str], None]) -> None:
        self._show = show

    def say(self, text: str, label: str = "", tone: str = "plain") -> None:
        self._show("\n".join(wrapped(text, label)), tone)

    def progress(self, text: str) -> None:
        self._show("\n".join(wrapped(text, indent=6)), "plain")

    def items(self, heading: str, items: Sequence[str], numbered: bool = False) -> None:
        lines = wrapped(heading)
        for number, item in enumerate(items, 1):
            lines += wrapped(item, f"{number:2}. " if numbered else "- ", indent=4)
        self._show("\n".join(lines), "plain")

    def plan(self, steps: Sequence[Step], members: int, reloading: Collection[str], pacing: Pacing) -> None:
        restarts = sum(isinstance(step, Load) and step.host not in reloading for step in steps)
        heading = f"Plan, after an etcd snapshot: {len(steps)} steps, with {restarts} restarts, one member at a time"
        self.items(heading, [describe_step(step, reloading) for step in steps], numbered=True)
        conditions = []
        if pacing.pause > 0:
            conditions.append(f"it has run for {pacing.pause:g} s, so that the controllers beside it keep up")
        if pacing.balancer_delay > 0:
            conditions.append(
                f"the others have been ready for {pacing.balancer_delay:g} s, so that load balancers have taken them "
                "back (belay_balancer_delay)"
            )
        if restarts and conditions:
            self.say(f"An API server is not restarted until {', and until '.join(conditions)}.", "Pauses: ")
        if members == 1 and restarts:
            self.say(
                f"There is only one API server, so the API will be down {restarts} times, each for as long as it takes "
                "to start: usually under a minute. Running workloads are not affected.",
                "Outage: ",
                "warning",
            )

    def old_copies(
        self, retired: Sequence[Key], copies: Sequence[str], not_searched: Sequence[str], can_purge: bool
    ) -> None:
        heading = (
            f"The old {' and '.join(map(str, retired))} still opens, or lies in:"
            if retired
            else "Earlier data is still in:"
        )
        leftovers = [
            "etcd's write-ahead log, until etcd reuses it",
            "any backup of etcd that you took before this migration",
        ]
        self.items(heading, [*copies, *["etcd's free pages, until it is defragmented"] * can_purge, *leftovers])
        if not_searched:
            self.items("There may be more where the run could not look:", not_searched)
        if can_purge:
            self.say(
                "If a key has leaked, run the same command again with -e belay_encryption_purge=true, "
                "and replace the Secrets themselves."
            )

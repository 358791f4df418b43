"""One run of move_endpoint: the plan, the steps, and the proof that nothing in sight names the old endpoint."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ..._base.errors import Refusal
from ..._base.text import listed, unique
from ..credentials.site import Site
from ..engine.change import ChangeRun
from ..engine.journal import new_change_id
from ..engine.waiting import SHOWN_AT_MOST
from . import steps
from .executor import Executor
from .planner import Planner
from .survey import Survey

# How often the last look may find more to do.
MAX_ROUNDS = 3
UNSEEN = (
    "Not searched: kubeconfigs off these hosts, Secrets, custom resources, DNS, and the lists of your load balancers."
)


def _refusal(stop: steps.Stop) -> Refusal:
    more = len(stop.reasons) - SHOWN_AT_MOST
    return Refusal(" ".join([*stop.reasons[:SHOWN_AT_MOST], *([f"There are {more} more."] if more > 0 else [])]))


def _work_of(step: steps.Step) -> object:
    """Return what is equal for steps that do the same to other hosts."""
    if isinstance(step, steps.MoveHosts):
        return str(replace(step, hosts=()))
    return step.names if isinstance(step, steps.ExtendNames) else step


def describe(plan: Sequence[steps.Step]) -> Iterator[str]:
    """Yield a line for each run of steps that do the same."""
    told = (step for step in plan if not isinstance(step, steps.Record))
    for _work, group in itertools.groupby(told, _work_of):
        first, *others = alike = list(group)
        if others and isinstance(first, (steps.MoveHosts, steps.ExtendNames)):
            hosts = [host for step in alike for host in getattr(step, "hosts", ())]
            pace = "one at a time" if len(hosts) == len(alike) else f"in {len(alike)} batches"
            yield f"{listed(hosts)}, {pace}: {str(first).partition(': ')[2]}"
        else:
            yield str(first)


class EndpointMove:
    """Creating it reads the cluster, and changes nothing."""

    def __init__(self, change: ChangeRun) -> None:
        self._change, self._narrator = change, change.narrator
        self._survey = Survey(Site(change))
        change_id = change.journal["id"] if change.journal else new_change_id()
        self._executor = Executor(self._survey, change_id)
        self._planner = Planner(self._survey.situation(), self._survey.target, self._survey.site.batch_size, change_id)

    def _take(self, step: steps.Step) -> None:
        self._planner = replace(self._planner, situation=self._executor.take(step, self._planner))

    def _plan(self) -> list[steps.Step]:
        """Try the new endpoint, which changes nothing, and return the steps from there on."""
        if isinstance(first := self._planner.next_step(), steps.Prove):
            self._take(first)
        plan: list[steps.Step] = []
        for step in self._planner.forecast():
            if isinstance(step, steps.Stop):
                raise _refusal(step)
            if isinstance(step, steps.MoveHosts):
                wanted = {host: [one.name for one in step.restarts if one.host == host] for host in step.hosts}
                self._survey.site.programs.require_ways_to_restart(wanted)
            plan.append(step)
        if isinstance(first, steps.Prove):
            endpoints, hosts = (unique(part) for part in zip(*((one.endpoint, one.host) for one in first.routes)))
            self._narrator.say(f"{listed(hosts)} reached this cluster's API servers at {listed(endpoints)}.")
        return plan

    def _look_again(self) -> None:
        self._survey.read_again()
        before = self._planner.situation
        now = replace(
            self._survey.situation(), is_backed_up=before.is_backed_up, proofs=before.proofs, restarted=before.restarted
        )
        self._planner = replace(self._planner, situation=now)

    def _carry_out(self) -> None:
        site, rounds, is_fresh = self._survey.site, 0, False
        if any(host.has_pending_edit for host in site.hosts.values()):
            site.finish_pending_edits()
            self._look_again()
        while (step := self._planner.next_step()) is not None:
            if isinstance(step, steps.Stop):
                raise _refusal(step)
            if not isinstance(step, steps.Record) and not is_fresh:
                self._narrator.say(str(step), indent=4)
            if isinstance(step, steps.Finish) and not is_fresh:
                self._look_again()
                rounds, is_fresh = rounds + 1, True
                continue
            if is_fresh and rounds >= MAX_ROUNDS and not isinstance(step, steps.Finish):
                places = listed(
                    [move.holder for move in self._planner.moves] or [*self._planner.pins] or ["a certificate"]
                )
                raise Refusal(f"Something puts the old value back into {places}. Stop that, and run this again.")
            self._take(step)
            is_fresh = False

    def _remaining(self, is_only_planned: bool) -> dict[str, str]:
        """Return what needs an old endpoint after the move, each with a remark."""
        found = self._survey.places_naming(self._planner.old)
        if not is_only_planned:
            return {**found, **self._survey.callers_of(self._planner.old)}
        moved = {str(move.holder) for move in self._planner.moves}
        return {place: remark for place, remark in found.items() if place not in moved}

    def _notes(self) -> Iterator[str]:
        summaries, moves = self._survey.objects.summaries, self._planner.moves
        if charts := unique(one.holder.name for one in moves if summaries.get(one.holder.name, {}).get("is_helms")):
            yield f"Helm manages the {listed(charts)}. Its next upgrade must have the new endpoint among its values."
        if lost := self._change.context.lost:
            yield f"Left out: {listed(lost)}. If one comes back, run this again, and only then let a balancer use it."

    def run(self, check_mode: bool) -> dict[str, Any]:
        target, moves, plan = self._planner.target.cluster, self._planner.moves, self._plan()
        if plan:
            self._narrator.items("Plan:", list(describe(plan)), numbered=True)
            for note in self._notes():
                self._narrator.say(note, "Note: ", "warning")
        if (plan or self._change.has_leftovers) and not check_mode:
            with self._change.locked():
                self._carry_out()
                if self._change.has_leftovers:
                    self._change.finish(None)
        is_only_planned = check_mode and bool(plan)
        old, remaining = sorted(self._planner.old), self._remaining(is_only_planned)
        if remaining:
            places = [f"{place} {remark}." for place, remark in remaining.items()]
            self._narrator.items("These are not moved:", places, tone="warning")
        if remaining and not is_only_planned:
            raise Refusal(
                f"The cluster is at {target}, and the installer may run. But {listed(old)} must stay in service for "
                "the places above. Change them, or list them in belay_endpoint_ignore, and run this again."
            )
        if is_only_planned:
            message = f"The cluster would be moved to {target}."
        else:
            message = f"The cluster {'has moved to' if plan else 'is at'} {target}."
            message += f" Nothing in sight needs {listed(old)}. {UNSEEN}" if old else ""
            if old and (lost := self._change.context.lost):
                message += f" What was left out may still need it: {listed(lost)}."
        result = {
            "changed": bool(plan),
            "msg": message,
            "endpoint": str(target),
            "old_endpoints": list(map(str, old)),
            "moved": unique(str(move.holder) for move in moves),
            "remaining": list(remaining),
        }
        return {**result, "backup": self._executor.backup_folder} if plan and not check_mode else result

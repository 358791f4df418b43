"""Carries out the plans of a window, and proves each by observing again."""

from __future__ import annotations

import datetime
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from ..._analysis.webhooks.admission import Admission
from ..._analysis.webhooks.record import Alteration, AlterationState, Configurations
from ..._base.errors import Refusal, Unknown
from ..._kube.documents import Json
from .window import WindowPlan, in_the_way, plan_closing, plan_opening

# Going around one webhook can show the next, and a write can lose against another's.
ROUNDS = 4
# For every API server to learn of a change, and for an operator that watches its configuration to undo it.
SETTLE_SECONDS = 2

# False if an object changed after it was read.
Write = Callable[[list[Json]], bool]


@dataclass
class WindowResult:
    changed: bool = False
    alterations: list[Alteration] = field(default_factory=list)
    unenforced: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Why the run would still fail.
    problems: list[str] = field(default_factory=list)

    def add(self, plan: WindowPlan) -> None:
        self.changed |= bool(plan.edits)
        self.alterations = list(dict.fromkeys([*self.alterations, *plan.alterations]))
        self.unenforced = list(dict.fromkeys([*self.unenforced, *plan.unenforced]))


def _undone(made: list[Alteration], configurations: Configurations) -> list[str]:
    return [
        f"{it} was undone at once, probably by the operator that owns the configuration. "
        "Make the change there: the preflight prints the Helm values for Gatekeeper and Kyverno."
        for it in made
        if it.state(configurations) in (AlterationState.REVERTED, AlterationState.EDITED)
    ]


def open_window(
    observe: Callable[[], Admission], write: Write, users: Collection[str], check_mode: bool
) -> WindowResult:
    now = datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    admission = observe()
    plan = plan_opening(admission, users, now)
    outcome = WindowResult(notes=plan.notes)
    if check_mode:
        outcome.add(plan)
        return outcome
    for _round in range(ROUNDS):
        if not plan.edits:
            break
        outcome.add(plan)
        written = write(plan.edits)
        time.sleep(SETTLE_SECONDS)
        admission = observe()
        if written and (undone := _undone(plan.alterations, admission.configurations)):
            outcome.problems = undone
            return outcome
        plan = plan_opening(admission, users, now)
    outcome.problems = [
        f"{webhook.subject} is still in the way of {', '.join(sorted({call.key for call in calls}))}."
        for webhook, calls in in_the_way(admission).items()
    ]
    return outcome


def close_window(read: Callable[[], Configurations | Unknown], write: Write, check_mode: bool) -> WindowResult:
    outcome = WindowResult()
    for _round in range(ROUNDS):
        configurations = read()
        if isinstance(configurations, Unknown):
            raise Refusal(f"The webhook configurations cannot be read: {configurations}")
        plan = plan_closing(configurations)
        # After a write that was cut short, what it did restore looks reverted.
        outcome.notes = [note for note in plan.notes if not note.startswith(tuple(map(str, outcome.alterations)))]
        outcome.add(plan)
        if check_mode or not plan.edits or write(plan.edits):
            return outcome
    raise Refusal(f"Someone else changed the webhook configurations during each of {ROUNDS} tries. Run this again.")

"""Opens and closes a window. Each is planned from what is observed, so resuming is planning again."""

from __future__ import annotations

import copy
import datetime
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from ..._analysis.webhooks import record
from ..._analysis.webhooks.admission import Admission
from ..._analysis.webhooks.obstacles import Level, deadlocks, delaying, denying, failing_closed, out_of_reach
from ..._analysis.webhooks.record import CONDITIONS, Alteration, AlterationState, Configurations, WindowRecord
from ..._analysis.webhooks.remedies import clause_for, condition, failing_open, takes_condition
from ..._base.errors import Refusal, Unknown
from ..._base.text import unique
from ..._kube.admission.model import Call, Webhook
from ..._kube.documents import Json

# Going around one webhook can show the next, and a write can lose against another's.
ROUNDS = 4
# For every API server to learn of a change, and for an operator that watches its configuration to undo it.
SETTLE_SECONDS = 2

# False if an object changed after it was read.
Write = Callable[[list[Json]], bool]


@dataclass
class WindowPlan:
    # For module_utils/_changes/webhooks.py.
    edits: list[Json] = field(default_factory=list)
    alterations: list[Alteration] = field(default_factory=list)
    unenforced: list[str] = field(default_factory=list)
    # What others did to the window's changes.
    notes: list[str] = field(default_factory=list)


def in_the_way(admission: Admission) -> dict[Webhook, set[Call]]:
    found: dict[Webhook, set[Call]] = {}
    for obstacle in (*failing_closed(admission), *delaying(admission), *out_of_reach(admission), *denying(admission)):
        if obstacle.level in (Level.FAILS, Level.MAY_FAIL):
            found.setdefault(obstacle.webhook, set()).update(obstacle.calls)
    for deadlock in deadlocks(admission):
        if deadlock.kind == "own" and admission.taken_down(deadlock.webhook.backend):
            found.setdefault(deadlock.webhook, set()).update(deadlock.calls)
    return found


def _path(key: tuple[str, str]) -> str:
    return f"{key[0]}webhookconfigurations/{key[1]}"


def _version(configuration: Json) -> Json:
    return {"resourceVersion": configuration["metadata"]["resourceVersion"]}


def _patches(before: Configurations, after: Configurations) -> list[Json]:
    """Return the patches. With the version, the server refuses one if anything, such as a caBundle, has changed."""
    return [
        {"method": "PATCH", "path": _path(key), "body": {"metadata": _version(new), "webhooks": new["webhooks"]}}
        for key, new in after.items()
        if new != before[key]
    ]


def _saving(configurations: Configurations, new: WindowRecord) -> Json:
    if record.KEY not in configurations:
        return {"method": "POST", "path": "validatingwebhookconfigurations", "body": {"metadata": new.metadata()}}
    metadata = {**new.metadata(), **_version(configurations[record.KEY])}
    return {"method": "PATCH", "path": _path(record.KEY), "body": {"metadata": metadata}}


def _open_one(
    admission: Admission, webhook: Webhook, calls: set[Call], users: Collection[str], entry: Json, plan: WindowPlan
) -> None:
    uid = admission.configurations[webhook.kind, webhook.configuration]["metadata"]["uid"]
    place = (webhook.kind, webhook.configuration, uid, webhook.name)
    if takes_condition(webhook, admission.has_conditions):
        added = condition("window", calls, users)
        if all(present["name"] != added["name"] for present in entry.get(CONDITIONS) or ()):
            entry[CONDITIONS] = [*(entry.get(CONDITIONS) or ()), added]
            plan.alterations.append(Alteration(*place, CONDITIONS, None, added["name"]))
            requests = {f"{call.key} by {call.actor.title}" for call in calls}
            requests |= {f"anything by {user}" for user in users}
            plan.unenforced += [f"{webhook.subject} does not see {request}" for request in sorted(requests)]
    elif fields := failing_open(webhook, calls):
        plan.alterations += [Alteration(*place, name, entry[name], value) for name, value in fields.items()]
        entry.update(fields)
        plan.unenforced.append(f"{webhook.subject} admits every request not answered in {entry['timeoutSeconds']} s")


def _lacking_users(users: Collection[str], admission: Admission, earlier: WindowRecord) -> list[Webhook]:
    """Return the opened webhooks that still see users who were named since."""
    opened = {(alteration.kind, alteration.subject, alteration.after) for alteration in earlier.alterations}
    found = []
    for webhook in admission.webhooks:
        conditions = webhook.spec.get(CONDITIONS) or ()
        ours = [item["expression"] for item in conditions if (webhook.kind, webhook.subject, item["name"]) in opened]
        lacking = users and ours and not any(clause_for(users) in expression for expression in ours)
        if lacking and takes_condition(webhook, admission.has_conditions):
            found.append(webhook)
    return found


def plan_opening(admission: Admission, users: Collection[str], now: str) -> WindowPlan:
    before = admission.configurations
    earlier = record.read_record(before) or WindowRecord(now, admission.run.operation, [])
    after, plan = copy.deepcopy(before), WindowPlan(notes=record.notes_on(earlier.alterations, before))
    wanted = in_the_way(admission)
    for webhook in _lacking_users(users, admission, earlier):
        wanted.setdefault(webhook, set())
    for webhook, calls in wanted.items():
        entries = after[webhook.kind, webhook.configuration]["webhooks"]
        entry = next(entry for entry in entries if entry["name"] == webhook.name)
        _open_one(admission, webhook, calls, users, entry, plan)
    touched = {(new.kind, new.subject, new.field) for new in plan.alterations if new.field != CONDITIONS}
    for old in earlier.alterations:
        if (old.kind, old.subject, old.field) in touched and old.state(before) is AlterationState.EDITED:
            raise Refusal(f"{old} was since edited by someone else. Close the window, then open it again.")
    if new := [alteration for alteration in plan.alterations if alteration not in earlier.alterations]:
        # First, so that whatever a crash leaves can be undone.
        plan.edits.append(_saving(before, replace(earlier, alterations=[*earlier.alterations, *new])))
    plan.edits += _patches(before, after)
    return plan


def plan_closing(before: Configurations) -> WindowPlan:
    stored = record.read_record(before)
    if stored is None:
        return WindowPlan()
    after, plan = copy.deepcopy(before), WindowPlan(notes=record.notes_on(stored.alterations, before))
    for alteration in stored.alterations:
        entry = alteration.entry_in(after)
        if entry is None or alteration.state(before) is not AlterationState.APPLIED:
            continue
        plan.alterations.append(alteration)
        if alteration.field == CONDITIONS:
            entry[CONDITIONS] = [kept for kept in entry[CONDITIONS] if kept["name"] != alteration.after]
        else:
            entry[alteration.field] = alteration.before
    removal = {"method": "DELETE", "path": _path(record.KEY), "body": {"preconditions": _version(before[record.KEY])}}
    plan.edits = [*_patches(before, after), removal]
    return plan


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
        self.alterations = unique([*self.alterations, *plan.alterations])
        self.unenforced = unique([*self.unenforced, *plan.unenforced])


def _undone(made: list[Alteration], configurations: Configurations) -> list[str]:
    return [
        f"{alteration} was undone at once, probably by the operator that owns the configuration. "
        "Make the change there: the preflight prints the Helm values for Gatekeeper and Kyverno."
        for alteration in made
        if alteration.state(configurations) in (AlterationState.REVERTED, AlterationState.EDITED)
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

"""One task on one host: its loop, conditions, arguments and result. It changes nothing, so it can be tried again.

https://github.com/ansible/ansible/blob/v2.18.0/lib/ansible/executor/task_executor.py
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..._ansible.ansible_private import plain
from ..._ansible.lookups import fetches_content
from ..._ansible.private_playbooks import APPLIED_TAGS, OTHER_KEYWORDS, Task
from ..._model.rehearsal import COMMAND_MODULES
from ..._model.variables import is_on
from .call import Call, Done, Failure
from .first_found import possible_terms
from .modules import rehearse
from .scope import HostState, Scope, Variables
from .values import FETCHED, OMITTED, Fault, Gap, PartialDict, Reading, flaw_in, list_of, mapping_of, without_templates

INCLUDES = ("include_tasks", "include_role")
# Their results hold only what the playbook's own expressions give.
_ON_THE_CONTROLLER = ("set_fact", "debug", "assert", "fail")
_WITHOUT_HOST = (*_ON_THE_CONTROLLER, "include_vars", "group_by", "add_host", "meta")
_SKIPPED = {"changed": False, "skipped": True, "skip_reason": "Conditional result was False"}


@dataclass(eq=False)
class Pass:
    """One pass through a task that is not skipped for certain: the only one, or that for an item of its loop."""

    # The loop's variables.
    own: Mapping[str, Reading]
    conditions: Sequence[Reading]
    # Why it is not known whether it happens.
    doubt: Gap | None
    done: Done = field(default_factory=Done)
    target: HostState | None = None
    # Of an include: its arguments, or why they are not known.
    include: Mapping[str, Any] | Gap | None = None
    changed: bool | Gap = False
    # Why it may fail, where a rescue would then take over.
    may_fail: Gap | None = None
    # Of a module that runs on a host: what it is given, and whether the run may go on after its failure.
    arguments: Mapping[str, Reading] | None = None
    environment: Any = None
    is_tolerated: bool = False


@dataclass
class Outcome:
    passes: list[Pass] = field(default_factory=list)
    result: Any = None
    # What the result may quote: the loop's items, and a file's content.
    quoted: list[Reading] = field(default_factory=list)
    # All that was read, whether it ran or not.
    readings: list[Reading] = field(default_factory=list)
    ignores_errors: bool | Gap = False

    @property
    def failed(self) -> Pass | None:
        """Return the pass that fails, if any. One that is sure to happen counts first."""
        failing = [one for one in self.passes if one.done.failure]
        return min(failing, key=lambda one: one.doubt is not None, default=None)


def _fault_in(readings: Iterable[Reading]) -> Failure | None:
    for reading in readings:
        flaw = flaw_in(reading.value)
        if isinstance(flaw, Fault):
            return Failure(flaw.message, (reading,))
    return None


def _is_omitted(value: Any) -> bool:
    return value is OMITTED or (isinstance(value, str) and value.startswith("__omit_place_holder__"))


def truth(conditions: Sequence[Any], scope: Scope) -> tuple[bool | Gap | Fault, list[Reading]]:
    """Evaluate conditions that must all hold. After one that is not known, only a false one decides."""
    readings, doubt = [], None
    for condition in conditions:
        readings.append(scope.condition(condition))
        value = readings[-1].value
        if isinstance(value, Gap):
            doubt = value if doubt is None else doubt
        elif isinstance(value, Fault):
            return value if doubt is None else doubt, readings
        elif not value:
            return False, readings
    return True if doubt is None else doubt, readings


def switch(unevaluated: Any, scope: Scope) -> bool | Gap:
    """Evaluate a keyword such as `run_once`."""
    value = scope.value(unevaluated).value if isinstance(unevaluated, str) else unevaluated
    return (
        Gap("a keyword that cannot be evaluated")
        if isinstance(value, Fault)
        else value
        if isinstance(value, Gap)
        else is_on(value)
    )


class TaskRun:
    def __init__(self, variables: Variables, task: Task, scope: Scope, place: str, can_be_rescued: bool) -> None:
        self._variables, self._task, self._scope, self._can_be_rescued = variables, task, scope, can_be_rescued
        self._gap = Gap(f"the result of {place}")
        self._outcome = Outcome()

    def outcome(self) -> Outcome:
        task, outcome = self._task, self._outcome
        if task.loop is None and not task.loop_with:
            outcome.result = self._pass(self._scope, {}, None)
        else:
            outcome.result = self._loop()
        return outcome

    # Loops.

    def _items(self) -> Reading:
        task, scope = self._task, self._scope
        stated = scope.value(task.loop)
        if not task.loop_with:
            if isinstance(stated.value, (list, Gap, Fault)):
                return stated
            kind = "a mapping" if isinstance(stated.value, dict) else "nothing" if stated.value is None else "a text"
            return replace(stated, value=Fault(f"its loop needs a list, and gets {kind}"))
        lookup, terms = plain(task.loop_with).rpartition(".")[2], stated.value
        # As for the module, first_found looks in the folder that fits the task.
        folder = next((f"{kind}s" for kind in ("template", "var") if kind in task.action), "files")
        search_path = [*(f"{path}/{folder}" for path in task.search_path), *task.search_path]
        if lookup == "first_found":
            terms = possible_terms(task.loop, scope, search_path)
        if lookup == "items" and isinstance(terms, list):  # The real lookup could not pass on what is partly known.
            flat = (item for term in terms for item in (term if isinstance(term, list) else [term]))
            return replace(stated, value=list_of(flat))
        if flaw_in(terms) is not None:
            return replace(stated, value=flaw_in(terms))
        listed = terms if isinstance(terms, list) else [terms]
        own = {"belay_terms": Reading.of(listed, [stated]), "ansible_search_path": Reading.of(search_path)}
        found = self._variables.evaluator.lookup(task.loop_with, scope.including(own).read)
        inputs = (stated, FETCHED) if fetches_content(task.loop_with) else (stated,)
        return replace(found, inputs=inputs, depends_on=stated.depends_on)

    def _loop(self) -> Any:
        task, control, items = self._task, self._task.loop_control, self._items()
        self._outcome.readings.append(items)
        self._outcome.quoted.append(items)
        name = plain(getattr(control, "loop_var", None) or "item")
        flaw = flaw_in(items.value)
        if isinstance(flaw, Fault):
            return self._with_faulty_loop(Failure(flaw.message, (items,)), flaw.is_undefined)
        if isinstance(items.value, Gap):
            own = {name: Reading.of(Gap(items.value.reason)), **self._counters(control, items.value, 0)}
            self._pass(self._scope.including(own), own, items.value)
            if self._outcome.passes:
                return Gap(items.value.reason)
            return PartialDict({"changed": False, "skipped": True}, items.value)
        results: list[dict[str, Any]] = []
        carried: dict[str, Reading] = {}
        for index, item in enumerate(items.value):
            own = {name: Reading.of(item, [items]), **self._counters(control, items.value, index)}
            own[name].is_fact, count = False, len(self._outcome.passes)
            scope = self._scope.including({**carried, **own})
            # An unknown term of with_items may be a list, even an empty one.
            may_be_list = task.loop_with and isinstance(item, Gap) and not item.text
            result = self._pass(scope, own, item if may_be_list else None)
            for latest in self._outcome.passes[count:]:
                carried.update(self._seen_by_later_items(latest))
            if task.result_name:
                carried[task.result_name] = Reading.of(result)
                known = {name: item, "ansible_loop_var": name}
                results.append(mapping_of({**result, **known}, getattr(result, "rest", None)))
        return self._summary(results)

    def _seen_by_later_items(self, latest: Pass) -> dict[str, Reading]:
        if latest.doubt is None:
            return latest.done.facts
        return dict.fromkeys(latest.done.facts, Reading.of(Gap(latest.doubt.reason, is_defined=False)))

    @staticmethod
    def _counters(control: Any, items: list[Any] | Gap, index: int) -> dict[str, Reading]:
        counters: dict[str, Any] = {}
        if getattr(control, "index_var", None):
            counters[plain(control.index_var)] = items if isinstance(items, Gap) else index
        if getattr(control, "extended", None) and isinstance(items, Gap):
            counters["ansible_loop"] = items
        elif getattr(control, "extended", None) and isinstance(items, list):
            known = {"index": index + 1, "index0": index, "first": index == 0, "last": index + 1 == len(items)}
            rest = Gap("ansible_loop", is_defined=False)
            counters["ansible_loop"] = PartialDict({**known, "length": len(items)}, rest)
        return {name: Reading.of(value) for name, value in counters.items()}

    def _with_faulty_loop(self, failure: Failure, is_undefined: bool) -> Any:
        """An undefined variable in a loop is forgiven if the task is skipped without its item."""
        holds, conditions = truth(self._task.when, self._scope) if is_undefined else (True, [])
        self._outcome.readings += conditions
        if holds is False:
            return dict(_SKIPPED)
        doubt = holds if isinstance(holds, Gap) else None
        return self._failing(Pass({}, conditions, doubt), failure, self._scope)

    @staticmethod
    def _summary(results: list[dict[str, Any]]) -> dict[str, Any]:
        def of_any(key: str, wanted: bool) -> Any:
            values = [result.get(key, False) for result in results]
            if any(value is wanted for value in values):
                return wanted
            return next((value for value in values if isinstance(value, Gap)), not wanted)

        summary = {"changed": of_any("changed", True), "skipped": of_any("skipped", False), "results": list_of(results)}
        failed = of_any("failed", True)
        return mapping_of(summary if failed is False else {**summary, "failed": failed})

    # One pass.

    def _pass(self, scope: Scope, own: Mapping[str, Reading], doubt: Gap | None) -> dict[str, Any]:
        holds, conditions = truth(self._task.when, scope)
        self._outcome.readings += conditions
        if holds is False:
            return dict(_SKIPPED)
        current = Pass(own, conditions, holds if isinstance(holds, Gap) and doubt is None else doubt)
        if isinstance(holds, Fault):
            current.conditions = conditions[:-1]
            return self._failing(current, Failure(holds.message, (conditions[-1],)), scope)
        arguments = self._arguments(scope)
        keywords = [] if self._task.action in INCLUDES else list(map(scope.value, self._task.other_keywords))
        delegate = scope.value(self._task.delegate_to)
        self._outcome.readings += [*arguments.values(), delegate]
        if failure := _fault_in([delegate, *arguments.values(), *keywords]):
            return self._failing(current, failure, scope)
        self._outcome.passes.append(current)
        if self._task.action in INCLUDES:
            values = mapping_of({name: reading.value for name, reading in arguments.items()})
            flaw = flaw_in(values)
            current.include = flaw if isinstance(flaw, Gap) else plain(values)
            current.conditions = [*conditions, *arguments.values()]
            return {"changed": False}
        current.target = self._target(delegate.value)
        if self._task.action not in _WITHOUT_HOST:
            current.arguments, current.environment = arguments, keywords[OTHER_KEYWORDS.index("environment")].value
        current.done = rehearse(Call(self._task, scope, self._variables, current.target, arguments, self._gap))
        self._outcome.readings += current.done.readings
        if current.done.only_asks or self._task.action == "slurp":
            self._outcome.quoted.append(FETCHED)
        elif self._task.action == "set_fact":
            self._outcome.quoted += arguments.values()
        return self._result(current, scope)

    def _arguments(self, scope: Scope) -> dict[str, Reading]:
        # Conditions are evaluated as such, and `apply` by the tasks that it is applied to.
        unevaluated = (
            ("that",) if self._task.action == "assert" else ("apply",) if self._task.action in INCLUDES else ()
        )
        arguments = {name: scope.value(value) for name, value in self._task.args.items() if name not in unevaluated}
        if self._task.action in INCLUDES and "tags" in (self._task.args.get("apply") or {}):
            arguments[APPLIED_TAGS] = scope.value(self._task.args["apply"]["tags"])  # They may name the loop's item.
        given = arguments.pop("_variable_params", None)
        if given is not None and isinstance(given.value, dict):
            arguments = {**{name: Reading.of(value, [given]) for name, value in given.value.items()}, **arguments}
        elif given is not None:
            arguments["_raw_params"] = given
        return {name: reading for name, reading in arguments.items() if not _is_omitted(reading.value)}

    def _target(self, delegate: Any) -> HostState:
        if isinstance(delegate, Gap):
            return self._variables.state_of("")
        return self._variables.state_of(str(delegate)) if delegate and not _is_omitted(delegate) else self._scope.host

    def _failing(self, current: Pass, failure: Failure, scope: Scope) -> dict[str, Any]:
        current.done.failure = failure
        self._outcome.readings += failure.readings
        if current not in self._outcome.passes:
            self._outcome.passes.append(current)
        self._outcome.ignores_errors = switch(self._task.ignore_errors, scope)
        is_tolerated = self._outcome.ignores_errors is True or self._can_be_rescued
        if is_tolerated and current.doubt is None:
            return PartialDict({"failed": True, "changed": False, "msg": self._gap}, self._unknown_rest())
        return self._unknown(self._gap if current.doubt is None else current.doubt)

    def _unknown_rest(self, gap: Gap | None = None) -> Gap:
        return Gap((self._gap if gap is None else gap).reason, is_defined=False)

    def _unknown(self, gap: Gap) -> dict[str, Any]:
        unknown = dict.fromkeys(("failed", "skipped"), self._unknown_rest(gap))
        return PartialDict({**unknown, "changed": Gap(gap.reason)}, self._unknown_rest(gap))

    def _result(self, current: Pass, scope: Scope) -> dict[str, Any]:
        task, done = self._task, current.done
        if done.failure and not (done.failure.is_deliberate and task.failed_when):
            return self._failing(current, done.failure, scope)
        ignores = switch(task.ignore_errors, scope)
        # Where a failure would end the run, the tasks after this one only ever see a success.
        is_tolerated = ignores is not False or self._can_be_rescued
        current.is_tolerated = is_tolerated or bool(task.failed_when)
        unknown = Gap((self._gap if done.rest is None else done.rest).reason)
        result = {
            "changed": unknown,
            "failed": bool(done.failure) or (done.rest is not None and unknown),
            **done.result,
        }
        rest = None if done.rest is None else self._unknown_rest(done.rest)
        if result["failed"] is True and not (is_tolerated or task.failed_when):
            # The host's answer may be out of date by then, so it makes no task fail.
            result, rest = {"changed": unknown, "failed": unknown}, self._unknown_rest()
        if task.action not in _ON_THE_CONTROLLER:
            result = without_templates(result, self._gap)
        if not is_tolerated and not task.failed_when:
            result["failed"] = False
            if task.action in COMMAND_MODULES and "rc" not in result:
                result["rc"] = 0
        if failure := self._judge(result, rest, scope, done):
            return self._failing(current, failure, scope)
        done.failure, self._outcome.ignores_errors = None, ignores
        if result["failed"] is True:
            if not is_tolerated:
                return self._unknown(self._gap)
            done.failure = Failure("it fails", is_deliberate=True)
        elif isinstance(result["failed"], Gap) and is_tolerated:
            current.may_fail = result["failed"]
        else:
            result["failed"] = False
        current.changed = result["changed"]
        return mapping_of(result, rest) if current.doubt is None else self._unknown(current.doubt)

    def _judge(self, result: dict[str, Any], rest: Gap | None, scope: Scope, done: Done) -> Failure | None:
        """Apply `changed_when` and `failed_when` to the result."""
        task = self._task
        for key, conditions in (("changed", task.changed_when), ("failed", task.failed_when)):
            if not conditions:
                continue
            own = {task.result_name: Reading.of(mapping_of(result, rest))} if task.result_name else {}
            holds, readings = truth(conditions, scope.including({**done.facts, **own}))
            if isinstance(holds, Fault):
                return Failure(holds.message, (readings[-1],))
            result[key] = Gap(holds.reason) if isinstance(holds, Gap) else holds
            if key == "failed" and holds is True and task.action in _ON_THE_CONTROLLER:
                return done.failure or Failure("its failed_when holds", tuple(readings), is_deliberate=True)
        return None

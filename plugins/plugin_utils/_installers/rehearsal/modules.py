"""What each kind of task gives and does, without its module being run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..._ansible.private_playbooks import is_encrypted
from ..._base.text import HOLE
from ..._model.answers import FACTS
from ..._model.rehearsal import COMMAND_MODULES, PACKAGE_MODULES, SERVICE_MODULES
from ..._model.variables import is_on
from . import commands, facts
from .call import Call, Done, Failure, texts_in
from .file_modules import FILE_MODULES, unreadable
from .machine import Change, Effect, normal
from .scope import Scope
from .values import (
    Fault,
    Gap,
    Interruption,
    PartialDict,
    Reading,
    flaw_in,
    list_of,
    mapping_of,
    whole,
)

# Their results are not known, but they leave the host as it is.
READING_MODULES = ("pause", "ping", "uri", "wait_for", "wait_for_connection", "fetch", "validate_argument_spec")


def _message(call: Call, otherwise: str) -> tuple[str, tuple[Reading, ...]]:
    quoted = tuple(call.arguments[name] for name in ("fail_msg", "msg") if name in call.arguments)[:1]
    parts = list(texts_in(quoted[0].value)) if quoted else []
    return " ".join(" ".join(parts).split()) or otherwise, quoted


def _assert(call: Call) -> Done:
    done, stated = Done({"changed": False}), call.task.args.get("that")
    if isinstance(stated, str) and isinstance((listed := call.scope.value(stated)).value, list):
        stated, done.readings = whole(listed.value), [listed]
        if any(source.is_fact for source in listed.sources()):
            raise Interruption(Gap("a condition that is made of a task's result"))
    for condition in stated if isinstance(stated, list) else [stated]:
        reading = call.scope.condition(condition)
        done.readings.append(reading)
        if isinstance(reading.value, Gap):
            done.unjudged = done.rest = reading.value
        elif isinstance(reading.value, Fault):
            done.failure = Failure(reading.value.message, (reading,))
        elif not reading.value:
            message, quoted = _message(call, f"it asserts that {' '.join(str(condition).split())}")
            done.failure = Failure(message, (reading,), is_deliberate=True, quoted=quoted)
        if done.failure:
            break
    return done


def _fail(call: Call) -> Done:
    message, quoted = _message(call, "the task is meant to fail")
    return Done({"changed": False}, failure=Failure(message, is_deliberate=True, quoted=quoted))


def _set_fact(call: Call) -> Done:
    found = {}
    for name, reading in call.arguments.items():
        value = reading.value
        if call.variables.evaluator.has_old_types and isinstance(value, str):
            value = {"true": True, "yes": True, "false": False, "no": False}.get(value.lower(), value)
        if name != "cacheable":
            found[str(whole(call.scope.value(name).value))] = Reading.of(value, reading.inputs)
    result = {"changed": False, "ansible_facts": mapping_of({name: fact.value for name, fact in found.items()})}
    return Done(result, facts=found, gathered=found if is_on(call.get("cacheable")) else None)


def _include_vars(call: Call) -> Done:
    if "dir" in call.arguments or flaw_in(list_of(reading.value for reading in call.arguments.values())) is not None:
        return Done({"changed": False}, call.gap, unjudged=call.gap, sets_unknown_names=True)
    stage, name = call.variables.stage, str(call.get("file", "_raw_params")).strip()
    try:
        path = stage.find_file(call.task, "vars", name)
        loaded = stage.load_yaml(path) or {}
    except Exception as error:
        return unreadable(call, name, error)
    if call.get("name") and is_encrypted(path):
        stage.loader.vaulted_names.add(str(call.get("name")))
    return Done({"changed": False}, included={call.get("name"): loaded} if call.get("name") else dict(loaded))


def _group_by(call: Call) -> Done:
    group, parents = str(call.get("key")).replace(" ", "-"), call.words("parents") or ["all"]
    parents = [name.replace(" ", "-") for name in parents]
    return Done({"changed": call.gap}, additions=[(call.scope.host.name, [group], parents, {})])


def _add_host(call: Call) -> Done:
    names, groups = ("name", "host", "hostname"), ("groups", "group", "groupname")
    variables = {name: call.get(name) for name in call.arguments if name not in (*names, *groups)}
    return Done({"changed": call.gap}, additions=[(str(call.get(*names)), call.words(*groups), [], variables)])


def _setup(call: Call) -> Done:
    answer = call.machine.ask(FACTS, "the host's facts")
    found: dict[str, Any] = dict.fromkeys(facts.NETWORK_FACTS, answer)
    if not isinstance(answer, Gap):
        own = Scope(call.variables, call.target)
        stated = [own.read(name).value for name in ("ip", "ip6", "ansible_host", "access_ip", "inventory_hostname")]
        subsets, filters = call.words("gather_subset") or ["all"], call.words("filter")
        addresses = [address for address in stated if isinstance(address, str)]
        found = facts.gathered(answer, subsets, filters, call.machine.hostname, addresses)
    return _gathering(call, found)


def _gathering(call: Call, found: Mapping[str, Any], changed: bool | Gap = False) -> Done:
    gathered = {name: Reading.of(value) for name, value in found.items()}
    return Done({"changed": changed, "ansible_facts": PartialDict(found, call.gap), "failed": False}, gathered=gathered)


def _hostname(call: Call) -> Done:
    name = str(call.get("name"))
    answer = call.machine.ask(FACTS, "the host's facts")
    names = facts.names_of(name, {} if isinstance(answer, Gap) else answer)
    done = _gathering(call, {f"ansible_{key}": value for key, value in names.items()}, call.gap)
    done.hostname, done.changes = name, [Change(Effect.MAY_ADD, "/etc/hostname", call.gap)]
    return done


def _folders_in_environment(call: Call) -> Iterator[Change]:
    """A script may be told in this way where to put its files."""
    stated = call.scope.value(call.task.environment).value
    for variables in stated if isinstance(stated, list) else [stated]:
        for name, value in variables.items() if isinstance(variables, dict) else ():
            if str(name).endswith("DIR") and isinstance(value, str) and value.startswith("/"):
                yield Change(Effect.MAY_CREATE, normal(value), call.gap)


def _command(call: Call) -> Done:
    action, text = call.task.action, call.text("_raw_params", "cmd", "argv")
    in_shell = action != "command" or is_on(call.text("_uses_shell"))
    is_plain = HOLE not in text and not {"creates", "removes", "stdin"} & set(call.arguments) and not call.task.until
    output = commands.answer(call.machine, text, in_shell) if is_plain else None
    if output is None:
        named = " ".join([text, *(call.text(name) for name in ("creates", "chdir"))])
        is_sure_to_run = not {"creates", "removes"} & set(call.arguments)
        done = Done({"changed": True if is_sure_to_run else call.gap}, call.gap, command=text)
        done.content = call.arguments.get("stdin")
        done.changes = [*commands.changes_by(call.machine, named, call.gap), *_folders_in_environment(call)]
        return done
    if isinstance(output, Gap):
        return Done({"changed": call.gap}, Gap(output.reason), only_asks=True)
    lines = output.text.splitlines() if isinstance(output.text, str) else Gap(output.text.reason)
    # `raw` may have a terminal, which ends lines in another way.
    stdout = output.text.rstrip("\r\n") if isinstance(output.text, str) and action != "raw" else call.gap
    result = {"rc": output.status, "stdout": stdout, "stdout_lines": lines, "failed": output.status != 0}
    others = dict.fromkeys(("stderr", "stderr_lines", "cmd", "msg", "start", "end", "delta"), call.gap)
    # Where the program is missing, the module reports no change.
    return Done({**others, **result, "changed": True if output.status == 0 else call.gap}, only_asks=True)


def _package(call: Call) -> Done:
    names = [word for name in ("name", "pkg") for word in re.split(r"[\s,]+", call.text(name).replace(HOLE, "?"))]
    stems = [re.split(r"[-=._:*?]", word.strip("'"))[0] for word in names if word]
    if call.text("state") in ("absent", "removed"):
        units = [Change(Effect.CONTROLS_UNIT, stem, call.gap) for stem in stems]
        return Done(rest=call.gap, changes=[*units, *(Change(Effect.UNINSTALLS, stem, call.gap) for stem in stems)])
    return Done(
        rest=call.gap, changes=[Change(Effect.INSTALLS, stem, call.gap) for stem in dict.fromkeys(stems) if stem]
    )


def _service(call: Call) -> Done:
    name = call.text("name", "service", "unit").partition(HOLE)[0].removesuffix(".service")
    done = Done(rest=call.gap)
    if name:
        paths = [f"{folder}/{name}" for folder in ("/run", "/var/run", "/var/lib")]
        # The files that a kubelet is given are kubeadm's work, and its pods write the network plugin's.
        if name == "kubelet":
            paths = list(commands.POD_FOLDERS) if call.variables.has_cluster else []
        done.changes = [Change(Effect.MAY_CREATE, path, call.gap) for path in paths]
        done.changes.append(Change(Effect.CONTROLS_UNIT, name, call.gap))
    return done


def _get_url(call: Call) -> Done:
    done = _other(call)
    done.changes = [replace(change, digest=call.text("checksum")) for change in done.changes]
    return done


def _other(call: Call) -> Done:
    """Any other module is taken to change only the paths that its arguments name."""
    name = call.task.action.rpartition(".")[2]
    if name.endswith("_facts"):
        noun = name.removesuffix("_facts") + "s"
        return _gathering(call, {noun: call.gap})
    if name in READING_MODULES or name.endswith("_info") or call.task.action.startswith("belay.k8s."):
        return Done({"changed": False}, call.gap)
    texts = [text for key, reading in call.arguments.items() if key != "src" for text in texts_in(reading.value)]
    paths = [commands.known_part(text) for text in texts if re.fullmatch(r"/\S+", text.replace(HOLE, "?"))]
    paths += ["/proc/sys", "/sys/module"] if name == "modprobe" else []
    effect = Effect.MAY_REMOVE if name == "mount" else Effect.MAY_ADD
    changes = [Change(effect, path, call.gap) for path in dict.fromkeys(paths) if path != "/"]
    if name in ("kube", "helm", "k8s"):
        changes = list(commands.changes_by_pods(call.machine, " ".join([name, *texts]), call.gap))
    return Done(rest=call.gap, changes=changes)


MODULES: dict[str, Callable[[Call], Done]] = {
    "assert": _assert,
    "fail": _fail,
    "debug": lambda _call: Done({"changed": False}),
    "set_fact": _set_fact,
    "include_vars": _include_vars,
    "group_by": _group_by,
    "add_host": _add_host,
    "setup": _setup,
    "gather_facts": _setup,
    "hostname": _hostname,
    "getent": lambda call: _gathering(call, {f"getent_{call.get('database')}": call.gap}),
    **FILE_MODULES,
    "get_url": _get_url,
    **dict.fromkeys(COMMAND_MODULES, _command),
    **dict.fromkeys((*PACKAGE_MODULES, "pip"), _package),
    **dict.fromkeys(SERVICE_MODULES, _service),
}


def rehearse(call: Call) -> Done:
    try:
        return MODULES.get(call.task.action, _other)(call)
    except Interruption as interruption:
        gap = interruption.cause if isinstance(interruption.cause, Gap) else call.gap
        changes_variables = call.task.action in ("set_fact", "group_by", "add_host")
        return Done(rest=gap, unjudged=gap, sets_unknown_names=changes_variables)

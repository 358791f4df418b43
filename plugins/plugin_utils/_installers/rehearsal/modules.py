"""What each kind of task gives and does, without its module being run."""

from __future__ import annotations

import base64
import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..._ansible.ansible_private import TaskVars
from ..._ansible.private_playbooks import Task, is_encrypted
from ..._base.text import HOLE
from ..._model.answers import FACTS
from ..._model.variables import is_on
from . import commands, facts
from .machine import Change, Effect, Entry, Machine, normal
from .scope import HostState, Scope, Variables
from .values import (
    LOOKED_UP,
    UNDEFINED,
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

COMMANDS = ("command", "shell", "raw")
PACKAGE_MODULES = ("package", "apt", "dnf", "dnf5", "yum", "zypper", "pip")
SERVICE_MODULES = ("service", "systemd", "systemd_service")
# Their results are not known, but they leave the host as it is.
READING_MODULES = ("pause", "ping", "uri", "wait_for", "wait_for_connection", "fetch", "validate_argument_spec")
TEMPLATE_SYNTAX = [f"{part}_{end}_string" for part in ("block", "variable", "comment") for end in ("start", "end")]
TEMPLATE_VARIABLES = [f"template_{name}" for name in "host uid path fullpath destpath mtime run_date".split()]


@dataclass(frozen=True)
class Failure:
    message: str
    # What the failing expression read.
    readings: tuple[Reading, ...] = ()
    # Whether the playbook asks for it, as with `assert`. Otherwise Ansible cannot evaluate something.
    is_deliberate: bool = False
    # What only the message was made of.
    quoted: tuple[Reading, ...] = ()


@dataclass
class Done:
    """What one call of a module comes to."""

    result: dict[str, Any] = field(default_factory=dict)
    # Why the result may have other keys. With it, the module may also fail.
    rest: Gap | None = None
    failure: Failure | None = None
    # Why it is not known whether an assertion holds, or what a template gives.
    unjudged: Gap | None = None
    facts: dict[str, Reading] = field(default_factory=dict)
    gathered: dict[str, Reading] | None = None
    included: TaskVars = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    # Each a host, with its new groups, their parents, and its new variables.
    additions: list[tuple[str, list[str], list[str], TaskVars]] = field(default_factory=list)
    hostname: str | None = None
    # Whether it sets variables whose names are not known.
    sets_unknown_names: bool = False
    readings: list[Reading] = field(default_factory=list)
    # Of a command: its text, and whether it is one of those that only ask.
    command: str = ""
    only_asks: bool = False
    # What the content of its file, or a command's standard input, was made of.
    content: Reading | None = None


@dataclass(frozen=True)
class Call:
    """One call of a module, with its arguments evaluated."""

    task: Task
    scope: Scope
    variables: Variables
    # The host that it runs on, which `delegate_to` may name.
    target: HostState
    arguments: Mapping[str, Reading]
    # Stands for its result.
    gap: Gap

    @property
    def machine(self) -> Machine:
        return self.target.machine

    def get(self, *names: str, otherwise: Any = None) -> Any:
        """Return the first of these arguments that is given. Interrupts if it is not known."""
        given = next((self.arguments[name].value for name in names if name in self.arguments), otherwise)
        return whole(given)

    def words(self, *names: str) -> list[str]:
        given = self.get(*names) or []
        return [str(word).strip() for word in (given if isinstance(given, list) else str(given).split(","))]

    def text(self, *names: str) -> str:
        """Return an argument as a text, with HOLE for each part that is not known."""
        given = next((self.arguments[name].value for name in names if name in self.arguments), "")
        return _with_holes(given)

    def path(self, *names: str) -> str:
        path = str(self.get(*names) or "")
        if not path.startswith("/") or "$" in path:
            raise Interruption(self.gap)
        return normal(path)


def _with_holes(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(shlex.quote(part) if HOLE not in part else part for part in map(_with_holes, value))
    return (value.text or HOLE) if isinstance(value, Gap) else str(value)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, (str, Gap)):
        yield _with_holes(value)


def _message(call: Call, otherwise: str) -> tuple[str, tuple[Reading, ...]]:
    quoted = tuple(call.arguments[name] for name in ("fail_msg", "msg") if name in call.arguments)[:1]
    parts = list(_texts(quoted[0].value)) if quoted else []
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
        return _unreadable(call, name, error)
    if call.get("name") and is_encrypted(path):
        stage.loader.vaulted_names.add(str(call.get("name")))
    return Done({"changed": False}, included={call.get("name"): loaded} if call.get("name") else dict(loaded))


def _unreadable(call: Call, name: str, error: Exception) -> Done:
    """A file of the playbook's own is missing for certain. Any other may be made by a task before this one."""
    is_local = call.scope.read(LOOKED_UP).value
    if type(error).__name__ != "AnsibleFileNotFound" or (os.path.isabs(name) and is_local):
        return Done(rest=call.gap, unjudged=Gap(f"the file {name}"), sets_unknown_names=True)
    sources = tuple(reading for key, reading in call.arguments.items() if key in ("src", "file", "_raw_params"))
    return Done({"changed": False}, failure=Failure(f"the file {name} does not exist", sources))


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


def _status(entry: Entry, path: str, gap: Gap) -> dict[str, Any]:
    kinds = {"isdir": "directory", "isreg": "file", "islnk": "link"}
    known = {key: gap if isinstance(entry.kind, Gap) else entry.kind == kind for key, kind in kinds.items()}
    checksum = {"checksum": entry.checksum} if entry.kind == "file" else {}
    rest = Gap(gap.reason, is_defined=False)
    return PartialDict({"exists": True, "path": path, "writeable": entry.writeable, **known, **checksum}, rest)


def _stat(call: Call) -> Done:
    path = call.path("path", "dest", "name")
    found = call.machine.stat(path, is_on(call.get("follow")))
    if isinstance(found, Entry):
        status = _status(found, path, call.gap)
        if not is_on(call.get("get_checksum", otherwise=True)):
            status.pop("checksum", None)
    else:
        status = {"exists": False} if found is None else PartialDict({"exists": Gap(found.reason)}, found)
    return Done({"changed": False, "failed": False, "stat": status})


def _slurp(call: Call) -> Done:
    found = call.machine.read(call.path("src", "path"))
    if found is None:
        return Done({"changed": False, "failed": True, "msg": call.gap})
    if isinstance(found, Gap) or found.kind != "file":
        return Done({"changed": False}, found if isinstance(found, Gap) else call.gap)
    text = found.text
    if isinstance(text, str) and re.search(r"\{[{%#]", text):  # Once decoded, it could be taken for a template.
        text = call.gap
    content = Gap(text.reason) if isinstance(text, Gap) else base64.b64encode(text.encode()).decode()
    return Done({"changed": False, "failed": False, "content": content, "encoding": "base64", "source": call.gap})


def _find(call: Call) -> Done:
    simple = "paths path name patterns pattern use_regex recurse file_type get_checksum hidden".split()
    if not set(call.arguments) <= set(simple):
        return Done({"changed": False}, call.gap)
    kind, files = call.get("file_type", otherwise="file"), []
    is_regex, recurse = is_on(call.get("use_regex")), is_on(call.get("recurse"))
    patterns = call.words("patterns", "pattern") or [".*" if is_regex else "*"]
    results = [call.machine.find(path, patterns, is_regex, recurse) for path in call.words("paths", "path", "name")]
    for found in results:
        if isinstance(found, Gap):
            return Done({"changed": False, "failed": False}, found)
        for path, entry in found.items():
            if kind in ("any", entry.kind) and (
                is_on(call.get("hidden")) or not os.path.basename(path).startswith(".")
            ):
                files.append({"path": path, "checksum": entry.checksum} if is_on(call.get("get_checksum")) else None)
    # The order of several files, and all else that is told of each, are not known.
    return Done({"changed": False, "failed": False, "matched": len(files), "files": call.gap if files else []})


def _writing(call: Call, content: str | Gap | None, made_of: Reading | None = None) -> Done:
    destination = call.text("dest")
    done = Done({"changed": call.gap, "dest": call.gap if HOLE in destination else destination}, call.gap)
    if not destination.startswith("/"):
        done.changes = [Change(Effect.MAY_ADD, destination, call.gap)] if destination else []
        return done
    path = commands.known_part(destination)
    if HOLE in destination or destination.endswith("/") or content is None:
        done.changes = [Change(Effect.MAY_ADD, path, call.gap)]
        return done
    is_forced = is_on(call.get("force", otherwise=True))
    text = content if isinstance(content, str) else content.text or HOLE
    if (call.task.notify or call.task.result_name or not is_forced) and call.machine.stat(path) is None:
        done.result["changed"], is_forced = True, True
    # A template that is not known yet may be once the host has answered. Asking now saves a round.
    if call.variables.compares_files and is_forced and (text != HOLE or call.task.action == "template"):
        mode = call.get("mode", otherwise="")
        mode = f"{mode:o}" if isinstance(mode, int) else str(mode)
        is_same = call.machine.has_content(path, text, mode, call.text("owner"))
        done.result["changed"] = done.result["changed"] if isinstance(is_same, Gap) else not is_same
    done.changes, done.content = (
        [Change(Effect.WRITES if is_forced else Effect.MAY_ADD, path, call.gap, content)],
        made_of,
    )
    return done


def _template(call: Call) -> Done:
    if flaw_in(call.arguments["src"].value) is not None:
        done = _writing(call, call.gap)
        done.unjudged = call.gap
        return done
    name = str(call.get("src"))
    try:
        path = call.variables.stage.find_file(call.task, "templates", name)
    except Exception as error:
        return _unreadable(call, name, error)
    syntax = {key: str(call.get(key)) for key in TEMPLATE_SYNTAX if key in call.arguments}
    switches = {
        "trim_blocks": is_on(call.get("trim_blocks", otherwise=True)),
        "lstrip_blocks": is_on(call.get("lstrip_blocks")),
    }
    own = {key: Reading.of(Gap(key)) for key in TEMPLATE_VARIABLES}
    if call.scope.read("ansible_managed").value is UNDEFINED:
        own["ansible_managed"] = Reading.of("Ansible managed")
    scope = call.scope.including(own)
    reading = call.variables.evaluator.file(path, call.task.search_path, {**syntax, **switches}, scope.read)
    if isinstance(reading.value, Fault):
        return Done(failure=Failure(f"{reading.value.message}, in {os.path.basename(path)}", (reading,)))
    done = _writing(call, reading.value, reading)
    done.readings = [reading]
    if isinstance(reading.value, Gap) and not reading.value.text:
        done.unjudged = reading.value
    return done


def _copy(call: Call) -> Done:
    if "content" in call.arguments:
        content = call.arguments["content"]
        return _writing(call, content.value if isinstance(content.value, (str, Gap)) else call.gap, content)
    done = _writing(call, None)
    if call.variables.compares_files and done.changes and is_on(call.text("remote_src")):
        path, source = done.changes[0].target, normal(call.text("src"))
        if isinstance(is_same := call.machine.has_download(path, source), bool):
            done.result["changed"] = not is_same
            done.changes = [Change(Effect.WRITES, path, call.gap, digest=call.machine.download(source))]
    return done


def _get_url(call: Call) -> Done:
    done = _other(call)
    done.changes = [replace(change, digest=call.text("checksum")) for change in done.changes]
    return done


def _file(call: Call) -> Done:
    stated, state = call.text("path", "dest", "name"), call.text("state")
    done = Done({"changed": call.gap}, call.gap)
    if call.variables.compares_files and state == "absent" and stated.startswith("/") and HOLE not in stated:
        before = call.machine.stat(stated, follow=False)
        done.result["changed"] = call.gap if isinstance(before, Gap) else before is not None
    if stated.startswith("/") and (state or is_on(call.text("recurse"))):
        effect = {"absent": Effect.REMOVES, "directory": Effect.MAKES_FOLDER}.get(state, Effect.MAY_ADD)
        if HOLE in stated + state:
            effect = Effect.MAY_REMOVE if state in ("absent", HOLE) else Effect.MAY_ADD
        done.changes = [Change(effect, commands.known_part(stated), call.gap)]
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


def _other(call: Call) -> Done:
    """Any other module is taken to change only the paths that its arguments name."""
    name = call.task.action.rpartition(".")[2]
    if name.endswith("_facts"):
        noun = name.removesuffix("_facts") + "s"
        return _gathering(call, {noun: call.gap})
    if name in READING_MODULES or name.endswith("_info") or call.task.action.startswith("belay.k8s."):
        return Done({"changed": False}, call.gap)
    texts = [text for key, reading in call.arguments.items() if key != "src" for text in _texts(reading.value)]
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
    "stat": _stat,
    "slurp": _slurp,
    "find": _find,
    "template": _template,
    "copy": _copy,
    "get_url": _get_url,
    "file": _file,
    **dict.fromkeys(COMMANDS, _command),
    **dict.fromkeys(PACKAGE_MODULES, _package),
    **dict.fromkeys(SERVICE_MODULES, _service),
}


def rehearse(call: Call) -> Done:
    try:
        return MODULES.get(call.task.action, _other)(call)
    except Interruption as interruption:
        gap = interruption.cause if isinstance(interruption.cause, Gap) else call.gap
        changes_variables = call.task.action in ("set_fact", "group_by", "add_host")
        return Done(rest=gap, unjudged=gap, sets_unknown_names=changes_variables)

"""The modules that read or write a host's files."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Callable
from typing import Any

from ..._base.text import HOLE
from ..._model.variables import is_on
from . import commands
from .call import Call, Done, Failure
from .machine import Change, Effect, Entry, normal
from .values import (
    LOOKED_UP,
    UNDEFINED,
    Fault,
    Gap,
    PartialDict,
    Reading,
    flaw_in,
)

TEMPLATE_SYNTAX = [f"{part}_{end}_string" for part in ("block", "variable", "comment") for end in ("start", "end")]
TEMPLATE_VARIABLES = [f"template_{name}" for name in "host uid path fullpath destpath mtime run_date".split()]


def unreadable(call: Call, name: str, error: Exception) -> Done:
    """A file of the playbook's own is missing for certain. Any other may be made by a task before this one."""
    is_local = call.scope.read(LOOKED_UP).value
    if type(error).__name__ != "AnsibleFileNotFound" or (os.path.isabs(name) and is_local):
        return Done(rest=call.gap, unjudged=Gap(f"the file {name}"), sets_unknown_names=True)
    sources = tuple(reading for key, reading in call.arguments.items() if key in ("src", "file", "_raw_params"))
    return Done({"changed": False}, failure=Failure(f"the file {name} does not exist", sources))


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
    if isinstance(flaw := flaw_in(call.arguments["src"].value), Gap):
        done = _writing(call, call.gap)
        done.unjudged = flaw
        return done
    name = str(call.get("src"))
    try:
        path = call.variables.stage.find_file(call.task, "templates", name)
    except Exception as error:
        return unreadable(call, name, error)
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


FILE_MODULES: dict[str, Callable[[Call], Done]] = {
    "stat": _stat,
    "slurp": _slurp,
    "find": _find,
    "template": _template,
    "copy": _copy,
    "file": _file,
}

"""What the rehearsed tasks take for granted on a host: the files that they copy, units, programs and packages."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._base.errors import Unknown
from .._base.text import HOLE
from .._model.answers import Question, question
from .._model.rehearsal import COMMAND_MODULES, PACKAGE_MODULES, SERVICE_MODULES, Action, ModuleCall, Rehearsal, Verb
from .._model.variables import is_on

# Packages, programs and the kernel put files there, under names that no task gives.
_OF_OTHERS = re.compile(r"/(usr(?!/local)|s?bin|lib(64)?|etc|var/lib|(var/)?run|sys|proc|dev|boot)/")
_UNIT_FOLDERS = ("/etc/systemd/system/", "/usr/lib/systemd/system/", "/lib/systemd/system/", "/etc/init.d/")
_COMMANDS = (*COMMAND_MODULES, "script")
# The installer's own commands name the paths that they write.
_OWN_TASKS = ("roles/", "playbooks/")
# A package and its unit begin alike, as ntp and ntpd do.
_SHARED_LETTERS = 3
# The programs that minimal systems may lack, each with what the names of its packages begin with.
_PROGRAM_PACKAGES = {
    "ip": "iproute",
    "iptables": "iptables",
    "modprobe": "kmod",
    "openssl": "openssl",
    "ping": "iputils",
    "sysctl": "procps",
    "tar": "tar",
    "unzip": "unzip",
}
_NO_ADDRESSES = "without it Ansible gathers no addresses, and a task that reads them fails"


class Need(NamedTuple):
    """A path, a unit, a program or a package that no task of the run is seen to make."""

    name: str
    call: ModuleCall
    question: Question
    # Why an earlier task may make it all the same. Empty if none may.
    doubt: str


def _text(call: ModuleCall, *names: str) -> str:
    given = call.argument(*names, otherwise="")
    parts = given if isinstance(given, list) else [given]
    return " ".join((getattr(one, "text", "") or HOLE) if isinstance(one, Unknown) else str(one) for one in parts)


def _unseen_work(earlier: Sequence[ModuleCall]) -> str:
    for call in earlier:
        if call.module.startswith("include_") or (call.module in _COMMANDS and not call.place.startswith(_OWN_TASKS)):
            return f"the task at {call.place} may put it there"
    return ""


def _changes(rehearsal: Rehearsal, host: str) -> list[Action]:
    return rehearsal.actions_on(host, Verb.WRITES, Verb.MAY_CHANGE)


def needed_files(rehearsal: Rehearsal, host: str) -> Iterator[Need]:
    calls, changes = rehearsal.calls_on(host), _changes(rehearsal, host)
    for index, call in enumerate(calls):
        if call.module not in ("copy", "unarchive") or call.may_fail or "creates" in call.arguments:
            continue
        source = _text(call, "src")
        if not is_on(_text(call, "remote_src")) or not re.fullmatch(r"/[\w.@+/-]+", source) or _OF_OTHERS.match(source):
            continue
        path = posixpath.normpath(source)
        # An archive is often unpacked into its own folder, and a task that fills a folder also makes it.
        others = (one.target for one in changes if one.place != call.place or one.target == path)
        if not any(f"{path}/".startswith(f"{target}/") or target.startswith(f"{path}/") for target in others):
            folders = (_text(one, "path", "dest") for one in calls[:index] if one.module == "file")
            if not any(f"{folder}/".startswith(f"{path}/") for folder in folders):
                yield Need(path, call, question("stat", path, True), _unseen_work(calls[:index]))


def _installed(call: ModuleCall) -> str:
    """Return the text that names the packages which a task installs."""
    if call.module in PACKAGE_MODULES and _text(call, "state") not in ("absent", "removed"):
        return _text(call, "name", "pkg", "deb")
    command = _text(call, "_raw_params", "cmd", "argv") if call.module in _COMMANDS else ""
    return command if re.search(r"\binstall\b", command) else ""


def _may_be_unit(target: str, unit: str) -> bool:
    stem = re.split(r"[.@]", unit)[0]
    return any(one.startswith(f"{target}/") or target.startswith(f"{one}{stem}") for one in _UNIT_FOLDERS)


def needed_units(rehearsal: Rehearsal, host: str) -> Iterator[Need]:
    calls, changes = rehearsal.calls_on(host), _changes(rehearsal, host)
    for index, call in enumerate(calls):
        if call.module not in SERVICE_MODULES or call.may_fail or _text(call, "scope") not in ("", "system"):
            continue
        unit = _text(call, "name", "service", "unit").strip()
        is_started = _text(call, "state") in ("started", "restarted", "reloaded") or is_on(_text(call, "enabled"))
        if not is_started or not re.fullmatch(r"[\w-]+(@[\w-]+)?(\.(service|socket|timer))?", unit):
            continue
        installs = [(text, one) for one in calls[:index] if (text := _installed(one).lower())]
        is_installed = any(HOLE.lower() in text or unit[:_SHARED_LETTERS].lower() in text for text, _one in installs)
        if not is_installed and not any(_may_be_unit(one.target, unit) for one in changes):
            by_package = f"a package that {installs[-1][1].place} installs may bring it" if installs else ""
            yield Need(unit, call, question("has_unit", unit), _unseen_work(calls[:index]) or by_package)


def _program_of(call: ModuleCall) -> str:
    if call.module == "setup":
        return "ip" if "network" in re.split(r"[,\s]+", _text(call, "gather_subset")) else ""
    if call.module == "unarchive":
        return "tar" if re.search(r"\.(tar(\.\w+)?|tgz)$", _text(call, "src")) else ""
    if call.module not in ("command", "shell"):
        return call.module
    command = _text(call, "_raw_params", "cmd", "argv")
    # A script may get by without its first program, and `creates` or `removes` may keep it from starting.
    is_plain = not re.search(r"[|;&\n]", command.strip()) and not {"creates", "removes"} & call.arguments.keys()
    return next(iter(command.split()), "") if is_plain else ""


def needed_programs(rehearsal: Rehearsal, host: str) -> Iterator[Need]:
    calls, changes = rehearsal.calls_on(host), _changes(rehearsal, host)
    installs = [(index, text, call) for index, call in enumerate(calls) if (text := _installed(call))]
    written = {posixpath.basename(one.target) for one in changes}
    for index, call in enumerate(calls):
        name, has_own_path = _program_of(call), isinstance(call.environment, Unknown) or "PATH" in call.environment
        if name not in _PROGRAM_PACKAGES or name in written or call.may_fail or has_own_path:
            continue
        # Gathering does not fail, and may be done again after the package has come.
        earlier = [(text, one) for at, text, one in installs if at < index or call.module == "setup"]
        if not any(HOLE in text or re.search(rf"\b{_PROGRAM_PACKAGES[name]}", text) for text, _one in earlier):
            by_package = f"a package that {earlier[-1][1].place} installs may bring it" if earlier else ""
            doubt = _NO_ADDRESSES if call.module == "setup" else _unseen_work(calls[:index]) or by_package
            yield Need(name, call, question("which", name), doubt)


def installed_by(call: ModuleCall) -> list[str]:
    state, names = call.argument("state", otherwise="present"), call.argument("name", "pkg")
    if call.may_fail or not isinstance(state, str) or state not in ("present", "installed", "latest"):
        return []
    given = names if isinstance(names, list) else [names]
    return [name.strip() for entry in given if isinstance(entry, str) for name in entry.split(",")]


def needed_packages(rehearsal: Rehearsal, host: str) -> Iterator[Need]:
    """Yield those that dnf would have to install beside all that is there."""
    for call in rehearsal.calls_on(host, "package", "dnf", "yum"):
        if not is_on(_text(call, "allowerasing")):
            names = (name for name in installed_by(call) if re.fullmatch(r"\w[\w.+-]*", name))
            yield from (Need(name, call, question("conflict", name), "") for name in names)


def need_questions(rehearsal: Rehearsal, host: str) -> list[Question]:
    """A task that is in doubt counts too, since the host's next answers may make it certain."""
    kinds = (needed_files, needed_units, needed_programs, needed_packages)
    return [need.question for needs in kinds for need in needs(rehearsal, host)]

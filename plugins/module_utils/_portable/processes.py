"""The processes of a host."""

from __future__ import absolute_import, division, print_function

import os
import time

from .compat import ignoring_os_errors

MYPY = False
if MYPY:
    from typing import Dict, Iterable, List, Tuple


def processes_of(programs):
    # type: (Iterable[str]) -> Dict[str, List[Tuple[str, List[str]]]]
    """Return, by program, the id and the words of each of its processes in the host's own network."""
    found = {program: [] for program in programs}  # type: Dict[str, List[Tuple[str, List[str]]]]
    for pid in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else []):
        with ignoring_os_errors():  # It may end while we look.
            with open("/proc/%s/cmdline" % pid, "rb") as file:
                argv = file.read().decode("utf-8", "replace").rstrip("\0").split("\0")
            program = os.path.basename(argv[0])
            if program in found and os.readlink("/proc/%s/ns/net" % pid) == os.readlink("/proc/self/ns/net"):
                found[program].append((pid, argv))
    return found


def command_lines(program):
    # type: (str) -> List[Tuple[str, List[str]]]
    return processes_of([program])[program]


def environment_of(pid):
    # type: (str) -> Dict[str, str]
    """Return the variables that a process was started with. It raises if that has ended, or is another user's."""
    with open("/proc/%s/environ" % pid, "rb") as file:
        entries = file.read().decode("utf-8", "replace").split("\0")
    return dict(entry.partition("=")[::2] for entry in entries)


def started(pid):
    # type: (str) -> float
    with open("/proc/%s/stat" % pid) as stat, open("/proc/uptime") as uptime:
        since_boot = int(stat.read().rpartition(")")[2].split()[19]) / os.sysconf("SC_CLK_TCK")
        return time.time() - float(uptime.read().split()[0]) + since_boot

"""Where systemd finds a unit's files."""

from __future__ import absolute_import, division, print_function

import os

from .files import find_files
from .host import Host

MYPY = False
if MYPY:
    from typing import Dict, List, Sequence

# The strongest first.
PREFIXES = ("/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib")
UNIT_FOLDERS = tuple(prefix + "/systemd/system" for prefix in PREFIXES)


def layered(host, folders, pattern):
    # type: (Host, Sequence[str], str) -> List[str]
    """Return the matching files in the order of their names. One hides those of its name in later folders."""
    by_name = {}  # type: Dict[str, str]
    for folder in folders:
        for path in find_files(host, folder, pattern):
            by_name.setdefault(os.path.basename(path), path)
    # A link to /dev/null hides the others, and says nothing.
    return [path for _name, path in sorted(by_name.items()) if os.path.isfile(host.path(path))]


def drop_ins_of(host, unit):
    # type: (Host, str) -> List[str]
    """Return their paths, in the order in which systemd reads them."""
    return layered(host, ["%s/%s.d" % (folder, unit) for folder in UNIT_FOLDERS], "*.conf")

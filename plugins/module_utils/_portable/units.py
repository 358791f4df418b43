"""Where systemd finds a unit's files."""

from __future__ import absolute_import, division, print_function

import os

from .files import find_files
from .host import Host

MYPY = False
if MYPY:
    from typing import Dict, List

# The strongest first.
UNIT_FOLDERS = tuple(prefix + "/systemd/system" for prefix in ("/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib"))


def drop_ins_of(host, unit):
    # type: (Host, str) -> List[str]
    """Return their paths, in the order in which systemd reads them."""
    by_name = {}  # type: Dict[str, str]
    for folder in UNIT_FOLDERS:
        for path in find_files(host, "%s/%s.d" % (folder, unit), "*.conf"):
            by_name.setdefault(os.path.basename(path), path)
    return [path for _name, path in sorted(by_name.items()) if os.path.isfile(host.path(path))]

"""Configuration that is spread over systemd's folders."""

import os
from typing import Dict, Iterator, List, Sequence, Tuple

from .._portable.files import find_files, text_of
from .._portable.host import Host

# The strongest first.
PREFIXES = ("/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib")


def layered(host: Host, folders: Sequence[str], pattern: str) -> List[str]:
    """Return the matching files in the order of their names. One hides those of its name in later folders."""
    by_name: Dict[str, str] = {}
    for folder in folders:
        for path in find_files(host, folder, pattern):
            by_name.setdefault(os.path.basename(path), path)
    # A link to /dev/null hides the others, and says nothing.
    return [path for _name, path in sorted(by_name.items()) if os.path.isfile(host.path(path))]


def assignments(host: Host, path: str) -> Iterator[Tuple[str, str]]:
    lines = (line for line in text_of(host, path).splitlines() if not line.lstrip().startswith(("#", ";")))
    for line in "\n".join(lines).replace("\\\n", " ").splitlines():
        name, equals, value = line.partition("=")
        if equals:
            yield name.strip(), value.strip()


def unit_settings(host: Host, unit: str) -> List[Tuple[str, str, str]]:
    """Return the file, name and value of each setting, drop-ins last. There are none without such a unit."""
    # `systemctl set-property` writes to the first two.
    folders = ["/etc/systemd/system.control", "/run/systemd/system.control"]
    folders += [f"{prefix}/systemd/system" for prefix in PREFIXES]
    files = layered(host, folders, unit)
    if files:
        files += layered(host, [f"{folder}/{unit}.d" for folder in folders], "*.conf")
    return [(path, name, value) for path in files for name, value in assignments(host, path)]

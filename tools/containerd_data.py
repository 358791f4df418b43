"""Lists the types and choices of the keys in containerd's TOML files, from the tags of its clone."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from plugins.plugin_utils._kube.config.formats import ANY_CASE

from .go_source import git

RELEASES = ("1.7.34", "2.0.0", "2.3.4")
_TYPES = {"bool": "bool", "string": "string", **dict.fromkeys("int int32 int64 uint uint32 uint64".split(), "int")}
_TAGGED = re.compile(r'(?m)^\s*[A-Z]\w*\s+\*?(\S+)\s+`[^`]*toml:"(\w+)')
# A runtime's options have the names of the fields of runc's.
_OPTION = re.compile(r"(?m)^\s*([A-Z]\w*)\s+(\S+)\s+`protobuf:")


def containerd(clone: Path) -> dict[str, Any]:
    """Keep a key only if it has one type, wherever it stands and in every release."""
    found: dict[str, set[str]] = {}
    for release in RELEASES:
        tagged = git(clone, "grep", "-h", 'toml:"', f"v{release}", "--", "*.go", ":!vendor", ":!*_test.go")
        options = git(clone, "grep", "-h", "`protobuf:", f"v{release}", "--", "*/runc/options/oci.pb.go")
        for key, kind in (*((key, kind) for kind, key in _TAGGED.findall(tagged)), *_OPTION.findall(options)):
            found.setdefault(key, set()).add(_TYPES.get(kind, ""))
    types = {key: kind for key, (kind, *others) in found.items() if kind and not others}
    return {"releases": [RELEASES[0], RELEASES[-1]], "types": types}


def registry_choices(clone: Path) -> dict[str, str]:
    """Return the rule for `capabilities` in a registry's hosts.toml, which containerd reads only when it pulls."""
    words: set[str] = set()
    for release in RELEASES:
        code = git(clone, "grep", "-h", "-B1", "capabilities |= ", f"v{release}", "--", "*/docker/config/hosts.go")
        words.update(re.findall(r'case "(\w+)":', code))
    return {"capabilities": ANY_CASE + "|".join(sorted(words))}

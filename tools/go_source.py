"""Reads the structs and enumerations of Kubernetes' own Go packages, from the tags of their clones."""

from __future__ import annotations

import functools
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

# Under github.com/kubernetes. kubeadm's types are only in the main repository.
REPOSITORIES = ("api", "apiserver", "kube-proxy", "kube-scheduler", "kubelet")


class SourceField(NamedTuple):
    # Its name in JSON. Empty for a struct whose fields stand among those of its holder.
    key: str
    # As Go spells it, but with the import path of each named type, such as []k8s.io/api/core/v1.Taint.
    type: str


@dataclass
class Package:
    structs: dict[str, list[SourceField]] = field(default_factory=dict)
    # What each other named type stands for.
    aliases: dict[str, str] = field(default_factory=dict)
    # By type: its constants, and whether its comment says that there are no other values.
    constants: dict[str, list[str]] = field(default_factory=dict)
    closed: set[str] = field(default_factory=set)


def git(clone: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, text=True, check=True).stdout


def _qualified(spelled: str, path: str, imports: dict[str, str]) -> str:
    def whole(found: re.Match[str]) -> str:
        return f"{imports[found[1]] if found[1] else path}.{found[2]}"

    return re.sub(r"(?:(\w+)\.)?\b([A-Z]\w*)$", whole, re.sub(r"map\[[^]]*\]", "{}", spelled).replace("*", ""))


def _read_file(text: str, path: str, package: Package) -> None:
    named = re.findall(r'(?m)^(?:\t|import )(?:(\w+) )?"([\w./-]+)"$', text)
    imports = {alias or own.rpartition("/")[2]: own for alias, own in named}
    package.closed.update(re.findall(r"(?m)^// \+enum\n(?://.*\n)*type (\w+)", text))
    code = re.sub(r"(?m)^\s*//.*\n", "", text)
    for name, body in re.findall(
        r"(?ms)^type (\w+) struct \{\n?(.*?)^\}", re.sub(r"struct ?\{\}", "struct {\n}", code)
    ):
        fields = re.findall(r'(?m)^\t(?:([A-Z]\w*) +)?([^\s`]+)(?: +`[^`]*?json:"([^",]*)[^`]*`)? *(?://.*)?$', body)
        package.structs[name] = [
            SourceField(key or own, _qualified(spelled, path, imports)) for own, spelled, key in fields if key != "-"
        ]
    for name, spelled in re.findall(r"(?m)^type (\w+) (?:= )?(?!struct|interface|func)(\S+)", code):
        package.aliases[name] = _qualified(spelled, path, imports)
    for name, value in re.findall(r'(?m)^(?:\t|const )\w+ +(\w+) *= "([^"]*)"', code):
        package.constants.setdefault(name, []).append(value)


@functools.cache
def package_at(clones: Path, path: str, minor: int) -> Package | None:
    """Return a package such as k8s.io/api/core/v1 as a minor's first release has it, or None if no clone has it."""
    _host, repository, folder = [*path.split("/", 2), "", ""][:3]
    if repository not in REPOSITORIES:
        return None
    clone, tag, package = clones / repository, f"v0.{minor}.0", Package()
    for name in git(clone, "ls-tree", "--name-only", tag, f"{folder}/").splitlines():
        if re.search(r"/types(?!.*(_test|_generated))\w*\.go$", name):
            _read_file(git(clone, "show", f"{tag}:{name}"), path, package)
    return package

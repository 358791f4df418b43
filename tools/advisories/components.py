"""The candidates of Kubernetes and etcd, from their release notes and upgrade guides."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path

from plugins.plugin_utils._base.bundled import spans

from .candidates import Candidate, is_warning, key_of_text
from .clone import git

# The minors of etcd that kubeadm and the mined releases of Kubespray install.
_ETCD_MINORS = ("3.5", "3.6")
_ETCD_PROGRAMS = re.compile(r"### (etcd server|etcdctl|etcdutl)")
_FIX = re.compile(r"(?i)\b((bug)?fix|regression|revert|panic|deadlock)")


def _without_links(text: str) -> str:
    return " ".join(re.sub(r"\(https?://[^)]*\)", "", text).split())


def _sections(text: str, level: str) -> list[tuple[str, str]]:
    """Return each heading of this level, with all that is under it."""
    parts = re.split(rf"(?m)^({level} .*)$", text)
    return list(zip(parts[1::2], parts[2::2]))


def kubernetes_notes(clone: Path) -> Iterator[Candidate]:
    """Yield each minor's required actions, known issues and fixes of kubeadm, from kubernetes/sig-release.

    A fix in a patch release is made on master first, so the next minor's notes have it.
    """
    ((first, last, _by_minor),) = spans("_analysis/advisories/components.yml", "Kubernetes")
    for minor in range(first.minor, last.minor + 2):
        release = f"{first.major}.{minor}"
        notes = f"HEAD:releases/release-{release}/release-notes/release-notes-draft"
        for number, note in json.loads(git(clone, "show", f"{notes}.json")).items():
            text = _without_links(note["text"])
            is_urgent = note.get("action_required") or "action required" in text.lower()
            is_fix = {"bug", "regression"} & set(note.get("kinds") or ()) or _FIX.search(text)
            if (is_urgent and minor <= last.minor) or (is_fix and "kubeadm" in text.lower()):
                yield Candidate(f"kubernetes-{number}", release, text)
        for heading, text in _sections(git(clone, "show", f"{notes}.md"), "##"):
            if "Known Issues" in heading:
                for issue in re.findall(r"(?m)^(?:###|-) (.*)", text):
                    yield Candidate(key_of_text("kubernetes", issue), release, _without_links(issue))


def etcd_fixes(clone: Path) -> Iterator[Candidate]:
    """Yield each fix of the server and its tools in a patch release, from etcd-io/etcd."""
    for minor in _ETCD_MINORS:
        for heading, changes in _sections(git(clone, "show", f"HEAD:CHANGELOG/CHANGELOG-{minor}.md"), "##"):
            if patch := re.match(r"## \[?v(\d+\.\d+\.[1-9]\d*)", heading):
                own = (text for program, text in _sections(changes, "###") if _ETCD_PROGRAMS.match(program))
                for entry in filter(_FIX.search, re.findall(r"(?m)^- (.*)", "".join(own))):
                    yield Candidate(key_of_text("etcd", entry), patch[1], _without_links(entry))


def etcd_guides(clone: Path) -> Iterator[Candidate]:
    """Yield each line of an upgrade guide that warns or demands, from etcd-io/website."""
    for minor in _ETCD_MINORS:
        guide = git(
            clone, "show", f"HEAD:content/en/docs/v{_ETCD_MINORS[-1]}/upgrades/upgrade_{minor.replace('.', '_')}.md"
        )
        # A box's color says that its first line warns. The name of a flag says nothing.
        for line in re.sub(r"(\{\{% alert .*)\s+", r"\1 ", guide).splitlines():
            if is_warning(re.sub(r"--[\w-]+", "", line)) or "Flags removed" in line:
                yield Candidate(key_of_text("etcd-guide", line), minor, _without_links(line))

"""The candidates of Kubespray: its commits, the warnings in its docs, and its open pull requests."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from plugins.plugin_utils._base.versions import Version
from plugins.plugin_utils._installers.kubespray import releases

from .candidates import Candidate, History, changed_lines, each_once, is_warning, key_of_text
from .clone import MASTER, git

# Mining starts at this release.
FIRST = Version(2, 22)
UNRELEASED = "unreleased"
# What a run executes.
_EXECUTED = re.compile(r"(roles|(extra_)?playbooks|library|plugins|inventory/sample)/|[\w-]+\.yml$|ansible\.cfg$")
_NOT_EXECUTED = re.compile(r".*/molecule/|.*\.md$|.*/OWNERS$|(galaxy|_config)\.yml$")
# A line of a table of checksums or versions, one that only sets a version, or a comment.
_VERSION_LINE = re.compile(
    r"""\s*(["']?v?\d[\w.-]*["']?:.*|(amd64|arm64|arm|ppc64le):"""
    r"""|\w+_(version|tag|checksums): *["']?[v\d.]*["']?|#.*)?\s*"""
)
_MENDED_CHECKSUM = re.compile(r"(?m)^-( +\S+:) *(?:sha\d+:)?(\w{64,})\n(?:-.*\n)*(?:\+.*\n)*?\+\1(?!.*\2)")
_DOCS_FOR_DEVELOPERS = re.compile(r"docs/(developers/|roadmap|ci|test_cases|vagrant|_sidebar)")


def _changes_a_run(patch: str) -> bool:
    for section in re.split(r"(?m)^diff --git a/", patch)[1:]:
        path = section.split(None, 1)[0]
        if _EXECUTED.match(path) and not _NOT_EXECUTED.match(path):
            lines = changed_lines(section)
            if not lines or not all(map(_VERSION_LINE.fullmatch, lines)) or _MENDED_CHECKSUM.search(section):
                return True
    return False


def _spans(tags: list[Version], end: str, label: str) -> list[tuple[str, str]]:
    released = [(f"v{earlier}..v{later}", str(later)) for earlier, later in zip(tags, tags[1:])]
    return [*released, (f"v{tags[-1]}..{end}", label)]


def _commits(clone: Path) -> list[Candidate]:
    tags = [tag for tag in releases.tags() if tag >= FIRST]
    minors = [tag for tag in tags if tag.patch == 0]
    history = History(clone, _changes_a_run)
    for span, release in _spans(minors, MASTER, UNRELEASED):
        history.add(span, release, has_backports=False)
    for minor in minors:
        patches = [tag for tag in tags if tag.series == minor.series]
        for span, release in _spans(patches, f"origin/release-{minor.series}", f"{minor.series}.x"):
            history.add(span, release, has_backports=True)
    return history.candidates


def _warnings(clone: Path) -> Iterator[Candidate]:
    """Yield each line of the docs that warns or demands, the oldest release first."""
    minors = [(f"v{tag}", str(tag)) for tag in releases.tags() if tag.patch == 0 and tag >= FIRST]
    for name, release in [*minors, (MASTER, UNRELEASED)]:
        for hit in git(clone, "grep", "-n", "", name, "--", "docs/*.md", "README.md").split("\n")[:-1]:
            _name, path, number, line = hit.split(":", 3)
            if is_warning(line) and not _DOCS_FOR_DEVELOPERS.match(path):
                yield Candidate(key_of_text("docs", line), release, f"{path}:{number}: {line.strip()}")


def open_pulls(clone: Path, since: str) -> Iterator[Candidate]:
    """Yield each open pull request that changes a run, if the clone has fetched refs/pull.

    GitHub keeps a trial merge of each one. Some outlive their request, so only those made after `since` count.
    """
    start = int(git(clone, "log", "-1", "--format=%ct", since))
    for line in git(
        clone, "for-each-ref", "--format=%(refname) %(committerdate:unix)", "refs/pull/*/merge"
    ).splitlines():
        merge, made = line.split()
        if int(made) > start and _changes_a_run(git(clone, "diff", "--unified=0", f"{merge}^1", merge)):
            titles = git(clone, "log", "--reverse", "--no-merges", "--format=%s", f"{merge}^1..{merge}^2")
            yield Candidate(f"pull-{merge.split('/')[2]}", "open", titles.partition("\n")[0])


def candidates(clone: Path) -> list[Candidate]:
    return [*_commits(clone), *each_once(_warnings(clone)), *open_pulls(clone, f"v{releases.tags()[-1]}")]

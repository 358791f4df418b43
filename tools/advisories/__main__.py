"""Keeps the advisories in step with upstream."""

from __future__ import annotations

import argparse
from collections import Counter
from pathlib import Path

from plugins.plugin_utils._analysis.advisories.database import BUNDLED

from .candidates import OUTCOMES, decisions, outcome_of
from .projects import KUBESPRAY, PROJECTS, candidates_in, project_in
from .ranges import write_ranges


def list_candidates(arguments: argparse.Namespace) -> None:
    decided = decisions()
    for candidate in candidates_in(arguments.clone):
        if candidate.key not in decided and candidate.release.startswith(tuple(arguments.releases or [""])):
            copies = f"  [also {', '.join(candidate.copies)}]" if candidate.copies else ""
            print(f"{candidate.key} {candidate.release} {candidate.title}{copies}")


def print_counts(arguments: argparse.Namespace) -> None:
    decided = decisions()
    releases = {candidate.key: candidate.release for candidate in candidates_in(arguments.clone)}
    if project_in(arguments.clone) == KUBESPRAY:
        # What is not in the clone, such as a release note, says its release itself.
        releases = {key: decision["release"] for key, decision in decided.items() if "release" in decision} | releases
    counts = Counter(
        (".".join(release.split(".")[:2]), outcome_of(decided[key]) if key in decided else "undecided")
        for key, release in releases.items()
    )
    columns = (*OUTCOMES, "undecided")
    print("release", *columns, sep="\t")
    for release in sorted({release for release, _outcome in counts}):
        print(release, *(counts[release, outcome] for outcome in columns), sep="\t")


def update_ranges(arguments: argparse.Namespace) -> None:
    for line in write_ranges(arguments.files or sorted(BUNDLED.glob("*.yml")), arguments.clone):
        print(line)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.advisories", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    candidates = commands.add_parser("candidates", help="list the candidates that have no decision yet")
    counts = commands.add_parser("counts", help="count the decisions by release and outcome")
    ranges = commands.add_parser("ranges", help="write each advisory's releases, from its tests of the files")
    for command, work in ((candidates, list_candidates), (counts, print_counts), (ranges, update_ranges)):
        command.add_argument("clone", type=Path, help=f"a clone of one of these: {', '.join(PROJECTS)}")
        command.set_defaults(work=work)
    candidates.add_argument("releases", nargs="*", help="only those of these releases, such as 2.30 or unreleased")
    ranges.add_argument("files", nargs="*", type=Path, help="only these files of advisories")
    arguments = parser.parse_args()
    arguments.work(arguments)


if __name__ == "__main__":
    main()

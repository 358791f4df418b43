"""Works out which releases have an advisory's defect, from its tests of the files."""

from __future__ import annotations

import functools
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from plugins.plugin_utils._analysis.advisories.advisory import Advisory
from plugins.plugin_utils._analysis.advisories.database import bundled_advisories, read_file
from plugins.plugin_utils._base.version_ranges import VersionRange
from plugins.plugin_utils._base.versions import Version, known_version
from plugins.plugin_utils._installers.kubespray import releases

from .clone import MASTER, Revision, git, revision
from .projects import KUBESPRAY, OPENSHIFT_ANSIBLE, project_in


@functools.cache
def _openshift_tags(clone: Path) -> dict[Version, Revision]:
    """Return the first build of each release. There are hundreds, so only the files that advisories test are listed."""
    own = (advisory for advisory in bundled_advisories() if advisory.installers == ("openshift3",))
    files = tuple({path for advisory in own for test in advisory.defect for path in test.files})
    tags: dict[Version, str] = {}
    for name in git(clone, "tag", "--sort=version:refname").split():
        if match := re.fullmatch(r"openshift-ansible-(3\.1[01]\.[1-9]\d*)-\d", name):
            tags.setdefault(known_version(match[1]), name)
    return {release: Revision(clone, name, files) for release, name in tags.items()}


def _installer_in(clone: Path) -> str:
    installers = {KUBESPRAY: "kubespray", OPENSHIFT_ANSIBLE: "openshift3"}
    if (project := project_in(clone)) not in installers:
        raise SystemExit(f"{clone} is a clone of {project}. Only Kubespray and openshift-ansible have ranges.")
    return installers[project]


def ranges_of(advisory: Advisory, clone: Path) -> tuple[VersionRange, ...]:
    if advisory.installers == ("openshift3",):
        tags = _openshift_tags(clone)
    else:
        tags = {tag: revision(clone, f"v{tag}") for tag in releases.tags()}
    runs = itertools.groupby(tags, lambda tag: advisory.is_in_files(tags[tag]))
    starts = [(has_it, next(members)) for has_it, members in runs]
    # A branch's first tag may have any patch. What ends with one branch is in no build of the next.
    firsts = {next(members) for _series, members in itertools.groupby(tags, lambda tag: tag.series)}
    ends = [*(start._replace(patch=0) if start in firsts else start for _has_it, start in starts[1:]), None]
    return tuple(VersionRange(start, end) for (has_it, start), end in zip(starts, ends) if has_it)


def write_ranges(paths: Sequence[Path], clone: Path) -> Iterator[str]:
    """Bring the `releases` of the clone's installer up to date in these files, and yield what each of them is."""
    installer = _installer_in(clone)
    for path in paths:
        text = path.read_text()
        for advisory in read_file(path):
            if advisory.defect and advisory.installers == (installer,):
                ranges = json.dumps(list(map(str, ranges_of(advisory, clone))))
                own = rf"(?m)^(  - id: {advisory.name}\n)(    releases: .*\n)?"
                text = re.sub(own, rf"\1    releases: {ranges}\n", text)
                is_open = installer == "kubespray" and advisory.is_in_files(revision(clone, MASTER))
                yield f"{advisory.name}: {ranges}{', and master' if is_open else ''}"
        path.write_text(text)

"""Records the public names of a release. It needs the release's snapshots."""

from tests.released.public_names import judge_both_stages, public_names

from .release import Release


def record_public_names(release: Release) -> None:
    controller = release.controller()
    names = public_names(controller, judge_both_stages(controller, release.samples))
    release.keep("public-names.txt", "".join(f"{name}\n" for name in sorted(names)))

"""Every name that a release made public is still there, and takes what it took. New names are welcome."""

import pytest

from tests.released.public_names import judge_both_stages, public_names
from tests.released.samples import releases


@pytest.mark.parametrize("release", releases(), ids=lambda release: release.name)
def test_every_public_name_still_exists(release, controller):
    released = set((release / "public-names.txt").read_text().splitlines())
    assert sorted(released - public_names(controller, judge_both_stages(controller, release))) == []

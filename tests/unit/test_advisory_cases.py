"""Every bundled advisory, through the real matcher. tests/advisories/cases has the cases."""

import pytest

from plugins.plugin_utils._analysis.advisories.database import BUNDLED, bundled_advisories, read_file
from plugins.plugin_utils._analysis.advisories.matching import Match, Matcher
from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._installers.kubespray import releases
from tests.advisories.situations import CASES, firing_case, overlaid, run_of

each_advisory = pytest.mark.parametrize("advisory", bundled_advisories(), ids=lambda advisory: advisory.name)


def match(advisory, case):
    return Matcher(run_of(case)).match(advisory)


def test_every_file_is_sound_and_every_advisory_has_its_cases():
    names = [advisory.name for path in BUNDLED.glob("*.yml") for advisory in read_file(path)]
    assert sorted(names) == sorted(CASES)


@each_advisory
def test_it_fires_and_each_near_miss_and_each_way_out_is_quiet(advisory):
    case, near_misses = firing_case(advisory), CASES[advisory.name]["near_misses"]
    fired = match(advisory, case)
    assert fired.findings and not fired.gaps
    assert near_misses
    for changes in near_misses:
        assert match(advisory, overlaid(case, changes)) == Match(), changes
    if advisory.error_when:
        spared = match(advisory, overlaid(case, CASES[advisory.name]["only_warns"]))
        assert {finding.severity.value for finding in fired.findings} == {"error"}
        assert {finding.severity.value for finding in spared.findings} == {"warning"}
    if advisory.settings:
        assert match(advisory, overlaid(case, {"variables": advisory.settings})) == Match(), "its setting"
    if fixed := advisory.fixed_in(parse_version(case.get("release"))):
        assert match(advisory, {**case, "release": fixed}) == Match(), fixed


@each_advisory
def test_it_can_be_decided_without_a_checkout_and_names_a_way_out(advisory):
    conditions = [*advisory.conditions, *advisory.error_conditions]
    read = {name for condition in conditions for name in condition.fields_of("variables")}
    if advisory.installers == ("kubespray",):
        assert read - releases.tracked_variables() <= set(advisory.defaults), "give these under defaults"
        assert bool(advisory.releases) == bool(advisory.defect), "releases are checked against defect"
    assert set(advisory.defaults) <= read
    assert (
        advisory.fix
        or advisory.settings
        or (advisory.is_fixed_by_release and all(one.end for one in advisory.releases))
    )
    assert advisory.source.startswith("https://")


@pytest.mark.parametrize(("release", "is_offered"), [("3.11.92", True), ("3.10.181", False)])
def test_only_a_release_of_its_own_branch_is_a_way_out_for_openshift(release, is_offered):
    advisory = next(one for one in bundled_advisories() if one.name == "openshift_upgrade_starts_missing_docker")
    (finding, *_others) = match(advisory, {**firing_case(advisory), "release": release}).findings
    assert ("3.11.94" in finding.fix) is is_offered

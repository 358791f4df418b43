import datetime
import json

import pytest
import yaml

from plugins.plugin_utils._ansible.settings import ROLES
from plugins.plugin_utils._base.errors import Refusal, Unknown
from plugins.plugin_utils._guard.judging import judge
from plugins.plugin_utils._model.check import Check, select
from plugins.plugin_utils._model.finding import Finding, Severity
from plugins.plugin_utils._report import as_json, text
from plugins.plugin_utils._report.waivers import Waiver, read_waivers
from tests.lab.encryption import KEY_A, KEY_B, config, provider
from tests.unit.scenario import UNREACHABLE, Scenario, stored

CHANGE = "encryption.provider_change"
INCIDENT = Scenario([config(provider("aescbc", key=KEY_A))] * 3, [stored("aescbc", secret=KEY_A)])
HEALTHY = config(provider("secretbox", key=KEY_A))
TODAY = datetime.date(2030, 1, 31)


def waived(scenario, **waiver):
    return scenario.report(waivers=read_waivers([{"id": CHANGE, "reason": "ticket 7", **waiver}]), today=TODAY)


def printed(report):
    return "\n".join(block for block, _tone in text.render(report))


def test_the_same_finding_on_many_hosts_is_reported_once():
    document = json.loads(as_json.render(INCIDENT.report()))
    assert (document["format"], document["status"]) == (1, "failed")
    assert [(f["id"], f["severity"], f["subject"], f["waived"]) for f in document["findings"]] == [
        (CHANGE, "error", "cp1, cp2, cp3", False)
    ]
    assert [check["id"] for check in document["checks"] if check["status"] == "failed"] == [CHANGE]


@pytest.mark.parametrize(
    "waiver", [{}, {"id": "encryption.*"}, {"subject": "cp*"}, {"subject": "cp1, cp2, cp3"}, {"expires": "2030-01-31"}]
)
def test_a_waiver_lets_the_run_go_on_and_shows_its_reason(waiver):
    report = waived(INCIDENT, **waiver)
    assert report.status == "passed"
    assert f"WAIVED ERROR {CHANGE}" in printed(report) and "ticket 7" in printed(report)


def test_a_waiver_for_one_subject_leaves_the_others():
    report = waived(INCIDENT, subject="cp2")
    assert report.stops_the_run
    assert [(r.finding.subject, r.waiver is not None) for r in report.findings] == [("cp1, cp3", False), ("cp2", True)]


def test_an_expired_waiver_no_longer_counts_and_says_so():
    report = waived(INCIDENT, expires="2030-01-30")
    assert report.stops_the_run and "expired on 2030-01-30" in printed(report)


def test_a_waiver_covers_an_unknown():
    scenario = Scenario([HEALTHY, UNREACHABLE], [stored("secretbox", secret=KEY_A)])
    assert waived(scenario, id="encryption.*", subject="cp1").stops_the_run
    assert waived(scenario, id="encryption.*", subject="cp2").status == "passed"


@pytest.mark.parametrize("subject", [[], ""])
def test_a_waiver_for_an_empty_group_covers_no_host(subject):
    assert waived(INCIDENT, subject=subject).stops_the_run


@pytest.mark.parametrize("subject", ["[2001:db8::1]:6443", "O=system:nodes,CN=w1"])
def test_a_subject_can_be_copied_from_the_report(subject):
    (waiver,) = read_waivers([{"id": CHANGE, "reason": "r", "subject": subject}])
    assert waiver.covers(CHANGE, subject) and not waiver.covers(CHANGE, "cp1")


@pytest.mark.parametrize(("waivers", "status"), [([], "unknown"), ([Waiver("a.b", "r", ("cp2",))], "passed")])
def test_a_warning_on_one_host_does_not_hide_that_another_was_not_read(waivers, status):
    results = [Finding(Severity.WARNING, "cp1", "A risk.", [], "Mind it."), Unknown("it cannot be reached", "cp2")]
    check = Check("a.b", "", lambda *_: results, (), (), ("preflight",), (), "", lambda *_: False)
    run = INCIDENT.run()
    assert judge(run.cluster, run, [check], waivers=waivers).status == status


@pytest.mark.parametrize(
    ("waiver", "complaint"),
    [
        ({"id": "encryption.provider_chnage", "reason": "r"}, f"Did you mean {CHANGE}"),
        ({"id": CHANGE}, "needs a reason"),
        ({"id": CHANGE, "reason": "r", "expiry": "2030-01-01"}, "Did you mean expires"),
        ({"id": CHANGE, "reason": "r", "expires": "01/02/2030"}, "not a date"),
    ],
)
def test_a_bad_waiver_is_refused(waiver, complaint):
    with pytest.raises(Refusal, match=complaint):
        read_waivers([waiver])


def test_fail_on():
    warns = Scenario([HEALTHY], [stored("secretbox", secret=KEY_A)], token=KEY_B)
    assert [warns.report(fail_on=level).stops_the_run for level in ("error", "warning", "never")] == [
        False,
        True,
        False,
    ]
    assert (INCIDENT.report(fail_on="never").status, INCIDENT.report(fail_on="never").stops_the_run) == (
        "failed",
        False,
    )


def test_selecting_checks():
    assert [check.id for check in select(["*.provider_*"], "preflight")] == [CHANGE]
    assert select([CHANGE], "verify") == []
    with pytest.raises(Refusal, match=r"Did you mean encryption\.\*"):
        select(["encrytion.*"], "preflight")


def test_names_from_the_cluster_cannot_drive_the_terminal():
    name = "\x1b[2J\u202e\nPreflight PASSED"
    output = printed(Scenario([HEALTHY], [stored("aescbc", name)]).report())
    assert "\\x1b[2J\\u202e\\nPreflight" in output and "\x1b" not in output and "\nPreflight PASSED" not in output


def test_the_roles_agree_on_the_variables_that_they_share():
    seen = {}
    for path in ROLES.glob("*/meta/argument_specs.yml"):
        for name, option in yaml.safe_load(path.read_bytes())["argument_specs"]["main"]["options"].items():
            shape = {key: option.get(key) for key in ("type", "elements", "default", "choices")}
            assert seen.setdefault(name, shape) == shape, f"{name} in {path}"

"""Turning findings into waivers: what is covered afterwards, and what still stops a run."""

import datetime
import fnmatch
import json
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from plugins.action import guard
from plugins.plugin_utils._analysis.advisories.database import bundled_advisories
from plugins.plugin_utils._base.errors import Refusal, Unknown
from plugins.plugin_utils._guard.judging import judge
from plugins.plugin_utils._guard.waiving import Terms, waive
from plugins.plugin_utils._model.check import Check, all_checks
from plugins.plugin_utils._model.finding import Finding, Severity
from plugins.plugin_utils._report import data_loss, waiver_file
from tests.fake import action
from tests.fake.whole import FEATURES, WholeCluster
from tests.unit.test_report import INCIDENT

TODAY = datetime.date(2030, 1, 1)
TERMS = Terms("CHG-7", datetime.date(2030, 1, 31))
OLD = Finding(Severity.ERROR, "w1", "A port is closed.", ["10250/tcp from cp1", "179/tcp from cp1"], "Open it.")
RUN = INCIDENT.run()


def judged(*results, waivers=(), check_id="host.path_closed", today=TODAY):
    check = Check(check_id, "", lambda *_: results, (), (), ("preflight",), (), "", lambda *_: True)
    return judge(RUN.cluster, RUN, [check], waivers=waivers, fail_on="warning", today=today)


@pytest.fixture
def recorded(tmp_path):
    """A function from findings to their waivers, by way of the file."""

    def record(*findings, **options):
        (tmp_path / "file").write_text(
            waiver_file.render(waive(judged(*findings, **options), (), TERMS, TODAY).waivers)
        )
        return waiver_file.read_file(tmp_path / "file")

    return record


@pytest.mark.parametrize("change", [{}, {"evidence": OLD.evidence[1:]}, {"severity": Severity.WARNING}, {"fix": "Go."}])
def test_the_same_finding_or_less_of_it_stays_waived(recorded, change):
    assert judged(replace(OLD, **change), waivers=recorded(OLD)).status == "passed"


@pytest.mark.parametrize(
    "change",
    [
        {"subject": "w2"},
        {"message": "A port is filtered."},
        {"evidence": [*OLD.evidence, "6443/tcp from cp1"]},
        {"evidence": ["10256/tcp from cp1"]},
        {"evidence": ["10250/tcp from cp2"]},
    ],
)
def test_a_new_finding_of_the_same_check_stops_the_run(recorded, change):
    new = replace(OLD, **change)
    (blocking,) = judged(OLD, new, waivers=recorded(OLD)).blocking_findings
    assert blocking.finding == replace(new, evidence=tuple(new.evidence))


def test_a_warning_that_becomes_an_error_is_new(recorded):
    assert judged(OLD, waivers=recorded(replace(OLD, severity=Severity.WARNING))).stops_the_run


def test_another_check_and_an_unknown_are_not_covered(recorded):
    assert judged(OLD, waivers=recorded(OLD), check_id="host.port_in_use").stops_the_run
    assert judged(Unknown("it cannot be reached", "w1"), waivers=recorded(OLD)).stops_the_run


@pytest.mark.parametrize("subject", ["*", "w?", "[::1]:6443", "a, b", "{{ 1 + 1 }}", "no", "https://bob:hunter2@idp"])
def test_a_subject_is_only_a_text(recorded, subject):
    odd = replace(OLD, subject=subject)
    waivers = recorded(odd)
    assert not judged(odd, waivers=waivers).stops_the_run and "hunter2" not in str(waivers)
    assert judged(OLD, replace(OLD, subject="a"), waivers=waivers).blocking_findings[0].subjects == ("w1", "a")


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        ("a certificate that expires in 19 days.", "a certificate that expires in 1 day.", True),
        ("/var has 1.2 GiB free, of 20.0 GiB", "/var has 980 MiB free, of 20.0 GiB", True),
        ("/var has 1200 free, of 65536", "/var has 900 free, of 65536", True),
        ("etcd holds 25 secrets and 3 configmaps as", "etcd holds about 1,026 secrets and 4 configmaps as", True),
        ("1 of its 1 pods are healthy", "2 of its 2 pods are healthy", True),
        ("has restarted 3 times", "has restarted 40 times", True),
        ("It is not ready. Verify waited 11 s for that to change.", "It is not ready.", True),
        ("in group_vars/all.yml:12", "in group_vars/all.yml:14", True),
        ("for example default/a", "for example default/b", True),
        ("in group_vars/all.yml:12", "in group_vars/etcd.yml:12", False),
        ("etcd holds 25 secrets as", "etcd holds 25 secrets and 3 configmaps as", False),
        ("from 1.32 to 1.34", "from 1.32 to 1.35", False),
        ("it blocks 192.0.2.12", "it blocks 192.0.2.13", False),
        ("and 7 more requests", "and 8 more requests", False),
        ("would be 4 minors behind", "would be 5 minors behind", False),
        ("--request-timeout=30s", "--request-timeout=1s", False),
    ],
)
def test_a_measurement_may_change_and_a_setting_may_not(recorded, before, after, is_same):
    for part, old, new in (("message", before, after), ("evidence", [before], [after])):
        waivers = recorded(replace(OLD, **{part: old}))
        assert judged(replace(OLD, **{part: new}), waivers=waivers).stops_the_run != is_same


def test_a_waiver_ends_after_its_last_day_and_many_make_one_note(recorded):
    both = [OLD, replace(OLD, message="Another.")]
    assert not judged(*both, waivers=recorded(*both), today=TERMS.expires).stops_the_run
    report = judged(*both, waivers=recorded(*both), today=TERMS.expires + datetime.timedelta(1))
    assert report.stops_the_run and len(report.notes) == 1 and "expired on 2030-01-31" in report.notes[0]


def test_a_second_run_prolongs_no_waiver_until_it_has_expired(recorded):
    first, later = recorded(OLD), Terms("CHG-8", datetime.date(2030, 6, 1))
    again = waive(judged(OLD, replace(OLD, subject="w2"), waivers=first), first, later, TODAY)
    assert [(one.subjects, one.reason) for one in again.waivers] == [(("w1",), "CHG-7"), (("w2",), "CHG-8")]
    spring = datetime.date(2030, 3, 1)
    again = waive(judged(OLD, waivers=first, today=spring), first, later, spring)
    assert [one.expires for one in again.waivers] == [later.expires] and again.dropped == 1


def test_the_founding_incident_is_never_waived_not_even_by_an_edit_of_the_file():
    waived = waive(INCIDENT.report(), (), TERMS, TODAY)
    assert waived.waivers == () and waived.report.stops_the_run
    (one,) = waived.refused
    what = (one.finding.severity, one.finding.message, tuple(one.finding.evidence))
    forged = waiver_file.RecordedWaiver(one.id, "r", one.subjects, TERMS.expires, *what)
    assert INCIDENT.report(waivers=[forged], today=TODAY).stops_the_run


@pytest.mark.parametrize(
    ("check_id", "severity", "is_waived"),
    [
        ("encryption.key_loss", "warning", False),
        ("encryption.a_check_of_next_year", "warning", False),
        ("encryption.plaintext_left", "warning", True),
        ("upgrade.etcd_health", "warning", False),
        ("advisory.etcd_removal_matches_other_member", "warning", False),
        ("installer.too_many_hosts", "error", False),
        ("upgrade.edit_reverted", "error", False),
        ("upgrade.edit_reverted", "warning", True),
        ("upgrade.fixed_setting", "error", False),
        ("upgrade.fixed_setting", "warning", True),
        ("upgrade.drain_blocked", "info", False),
    ],
)
def test_what_is_waived(recorded, check_id, severity, is_waived):
    assert bool(recorded(replace(OLD, severity=Severity(severity)), check_id=check_id)) == is_waived


def test_the_list_of_data_loss_names_real_checks_and_has_all_that_block_when_unknown():
    ids = [check.id for check in (*all_checks(), *bundled_advisories())]
    patterns = (*data_loss.AT_ANY_SEVERITY, *data_loss.AS_ERRORS, *data_loss.HARMLESS)
    assert [pattern for pattern in patterns if not fnmatch.filter(ids, pattern)] == []
    guarding = [check.id for check in all_checks() if check.blocks_when_unknown(RUN.cluster, RUN)]
    assert guarding and [name for name in guarding if not data_loss.means_data_loss(name, OLD)] == []


SAMPLE = Path(__file__).parents[1] / "released/formats/waivers-1/waivers.yml"
ENTRY = yaml.safe_load(SAMPLE.read_bytes())["waivers"][0]


def test_the_frozen_sample_of_format_1_still_covers_its_finding():
    assert judged(OLD, waivers=waiver_file.read_file(SAMPLE)).status == "passed"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("a: [", "file:1: this is not YAML"),
        ({"belay_waivers": []}, "is not a file of belay.k8s.waive"),
        ({"format": 2, "waivers": []}, "has the format 2"),
        ({"format": "1", "waivers": []}, "has the format '1'"),
        ({"format": 1, "waivers": "all"}, "waivers must be a list"),
        ({"format": 1, "waivers": ["host.*"]}, r"waivers\[0\] must be a mapping"),
        *(
            ({"format": 1, "waivers": [{**ENTRY, **change}]}, complaint)
            for change, complaint in [
                ({"expires": None}, "lacks the field expires"),
                ({"expires": "soon"}, "not a date"),
                ({"reason": " "}, "lacks the field reason"),
                ({"subject": "w1"}, "Did you mean subjects"),
                ({"subjects": "w1"}, "subjects must be a list of texts"),
                ({"severity": "fatal"}, "must be error or warning"),
            ]
        ),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, content, complaint):
    (tmp_path / "file").write_text(content if isinstance(content, str) else yaml.safe_dump(content))
    with pytest.raises(Refusal, match=complaint):
        waiver_file.read_file(tmp_path / "file")


@pytest.fixture
def task(tmp_path):
    """A function that runs the guard's task on a cluster with a feature gate that the target has removed."""
    cluster = WholeCluster(tmp_path)
    (tmp_path / "hosts.ini").touch()
    site = {
        **FEATURES,
        "inventory_file": str(tmp_path / "hosts.ini"),
        "belay_checks": ["hardening.feature_gate", "encryption.provider_change"],
        "kube_feature_gates": ["PodSecurity=true"],
    }

    def run(stage, **variables):
        (tmp_path / "belay-task").unlink(missing_ok=True)
        return action.run_action(guard, cluster, {"stage": stage}, **{**site, **variables})

    run.file = tmp_path / ".belay-waivers.hosts.yml"
    return run


def test_the_task_writes_once_and_the_guard_reads_it(task, tmp_path):
    assert task("preflight")["failed"]
    result = task("waive", belay_waive_reason="CHG-7", belay_waive_days=7, belay_report_dir=str(tmp_path / "report"))
    assert result["changed"] and not result.get("failed"), result
    assert f"until {datetime.date.today() + datetime.timedelta(7)}" in result["msg"]
    assert json.loads((tmp_path / "report/report.json").read_bytes())["findings"][0]["waiver_reason"] == "CHG-7"
    written = task.file.read_bytes()
    assert not task("waive", belay_waive_reason="again")["changed"] and task.file.read_bytes() == written
    assert not task("preflight").get("failed") and not task("plan", belay_plan_fail_on_findings=True).get("failed")
    assert task("preflight", kube_feature_gates=["PodSecurity=true", "TTLAfterFinished=true"])["failed"]
    (tmp_path / "staging.ini").touch()
    assert task("preflight", inventory_file=str(tmp_path / "staging.ini"))["failed"]


def test_a_plan_gives_the_verdict_of_belay_fail_on_and_ends_green(task, tmp_path, monkeypatch):
    def judged(stage, level):
        rule = {"id": "site.a", "expression": "nodes[0].name", "severity": "warning", "message": "A.", "fix": "B."}
        given = {"belay_checks": ["site.a"], "belay_site_rules": [rule], "belay_report_dir": str(tmp_path / "report")}
        result = task(stage, belay_fail_on=level, **given)
        return json.loads((tmp_path / "report/report.json").read_bytes())["status"], bool(result.get("failed"))

    monkeypatch.setattr("plugins.plugin_utils._model.check._registered", {one.id: one for one in all_checks()})
    assert judged("preflight", "warning") == ("failed", True)
    assert judged("plan", "warning") == ("failed", False)
    assert judged("plan", "error") == ("passed", False)


def test_the_task_waives_the_rest_and_fails_where_data_could_be_lost(task):
    result = task("waive", belay_waive_reason="CHG-7", kube_encryption_algorithm="secretbox")
    assert result["failed"] and "since data could be lost: encryption.provider_change" in result["msg"]
    assert {waiver.id for waiver in waiver_file.read_file(task.file)} == {"hardening.feature_gate"}


def test_the_task_writes_nothing_under_check(task, monkeypatch):
    def in_check_mode(context, *arguments):
        context.run.check_mode = True
        return real(context, *arguments)

    real = guard.guard
    monkeypatch.setattr(guard, "guard", in_check_mode)
    result = task("waive", belay_waive_reason="CHG-7")
    assert result["changed"] and "Would waive" in result["msg"] and not task.file.exists()


@pytest.mark.parametrize(
    ("variables", "complaint"),
    [
        ({"belay_waive_reason": None}, "Say why"),
        ({"belay_waive_reason": " "}, "Say why"),
        ({"belay_waive_days": 367}, "must be from 0"),
        ({"belay_waive_days": -1}, "must be from 0"),
        ({"belay_waive_days": "soon"}, "must be of the type int"),
        ({"belay_waive_stage": "plan"}, "must be one of preflight, verify"),
        ({"inventory_file": "cp1,cp2"}, "Set belay_waivers_file"),
        ({"belay_waivers_file": "."}, "is a folder"),
    ],
)
def test_the_task_refuses_bad_input(task, variables, complaint):
    result = task("waive", **{"belay_waive_reason": "CHG-7", **variables})
    assert result["failed"] and complaint in result["msg"] and not task.file.exists(), result


def test_a_named_file_that_is_missing_is_noted(task, tmp_path):
    task("preflight", belay_waivers_file=str(tmp_path / "lost.yml"), belay_report_dir=str(tmp_path))
    assert "lost.yml, but there is no such file" in (tmp_path / "report.json").read_text()

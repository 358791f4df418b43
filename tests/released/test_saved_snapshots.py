"""A snapshot that a release saved gets the verdict that the release gave it, but for the listed corrections."""

import fnmatch
import json
from collections import Counter
from pathlib import Path

import pytest
import yaml

from plugins.plugin_utils._model.cluster import Evidence
from tests.released.samples import saved_snapshots

CORRECTIONS = yaml.safe_load(Path(__file__).with_name("corrections.yml").read_bytes())["corrections"]
SNAPSHOTS = saved_snapshots()


def findings_of(report, check_ids):
    return Counter(
        f"{finding['id']}, {finding['severity']}, on {finding['subject']}" + (" (waived)" if finding["waived"] else "")
        for finding in report["findings"]
        if finding["id"] in check_ids
    )


def differences(released, today):
    """Return a line for each way in which today's report departs from the released one."""
    before, after = ({check["id"]: check for check in report["checks"]} for report in (released, today))
    lines = [
        f"{key} of the report: {released[key]} -> {today[key]}"
        for key in ("stage", "installer", "release", "operation", "first_install")
        if released[key] != today[key]
    ]
    for name, check in before.items():
        if name not in after:
            lines.append(f"check gone: {name}")
        elif check["status"] != after[name]["status"]:
            lines.append(f"status of {name}: {check['status']} -> {after[name]['status']}")
        elif check["blocks"] != after[name]["blocks"]:
            lines.append(f"blocking of {name}: {check['blocks']} -> {after[name]['blocks']}")
    for name in after.keys() - before.keys():
        if after[name]["status"] == "unknown":
            lines.append(f"new check is unknown: {name}")
        elif after[name]["blocks"]:
            lines.append(f"new check blocks: {name}")
    old, new = findings_of(released, before), findings_of(today, before)
    lines += [f"finding gone: {finding}" for finding in (old - new).elements()]
    lines += [f"finding added: {finding}" for finding in (new - old).elements()]
    return sorted(lines)


def corrections_of(name):
    return sorted(
        line
        for correction in CORRECTIONS
        if any(fnmatch.fnmatch(name, pattern) for pattern in correction["samples"])
        for line in correction["differences"]
    )


@pytest.mark.parametrize("sample", SNAPSHOTS, ids=lambda sample: sample.name)
def test_the_verdict_is_the_released_one(sample, controller):
    released, run = json.loads((sample.folder / "report.json").read_bytes()), sample.judge(controller)
    assert run.report, run.output
    found, listed = Counter(differences(released, run.report)), Counter(corrections_of(sample.name))
    problems = [f"not in corrections.yml: {json.dumps(line)}" for line in found - listed]
    problems += [f"in corrections.yml, but does not occur: {json.dumps(line)}" for line in listed - found]
    reasons = [f"{it['id']} is unknown: {it['reason']}" for it in run.report["checks"] if it["status"] == "unknown"]
    assert not problems, "\n".join([*problems, *reasons])
    blocked = any(check["blocks"] for check in run.report["checks"])
    assert (run.status != 0) == run.report["stopped"] == blocked, run.output

    collected, notes = json.loads(sample.content()).get("evidence", []), " ".join(run.report["notes"])
    for evidence in Evidence:
        assert (evidence.value in notes) == (evidence.name.lower() not in collected), notes


@pytest.mark.parametrize("correction", CORRECTIONS, ids=lambda correction: correction["differences"][0])
def test_a_correction_has_a_reason_and_names_samples_that_exist(correction):
    assert correction["reason"].strip() and correction["samples"]
    for pattern in correction["samples"]:
        assert fnmatch.filter([sample.name for sample in SNAPSHOTS], pattern), pattern


def report(*checks, findings=()):
    return {
        **dict.fromkeys(("stage", "installer", "release", "operation", "first_install")),
        "checks": [{"id": name, "status": status, "blocks": status == "failed"} for name, status in checks],
        "findings": [{"id": "a", "severity": "error", "subject": subject, "waived": False} for subject in findings],
    }


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        (report(("a", "failed"), ("b", "passed"), findings=["cp1"]), []),
        (report(("a", "unknown"), findings=["cp1"]), ["status of a: failed -> unknown"]),
        (report(("a", "failed"), ("b", "unknown"), findings=["cp1"]), ["new check is unknown: b"]),
        (report(("a", "failed"), ("b", "failed"), findings=["cp1"]), ["new check blocks: b"]),
        (report(("a", "failed"), findings=["cp1", "cp1"]), ["finding added: a, error, on cp1"]),
        (report(), ["check gone: a", "finding gone: a, error, on cp1"]),
    ],
)
def test_the_comparison_names_each_kind_of_difference(today, expected):
    assert differences(report(("a", "failed"), findings=["cp1"]), today) == expected

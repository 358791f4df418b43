"""The guard's task, on the fake cluster."""

import functools
import json
import threading
from unittest import mock

import pytest
from ansible.utils.display import Display

from plugins.action import guard
from plugins.plugin_utils._ansible.ansible_private import output_overheard
from tests.fake.action import action_of, run_action
from tests.fake.cluster import FakeCluster


@pytest.fixture
def reports(tmp_path):
    """A folder with the reports of an earlier preflight and an earlier verify."""
    (tmp_path / "reports").mkdir()
    for name in ("report.json", "preflight.xml", "verify.json"):
        (tmp_path / "reports" / name).write_text("earlier")
    return tmp_path / "reports"


def preflight(reports, **variables):
    cluster = FakeCluster(reports.parent)
    return run_action(guard, cluster, {"stage": "preflight"}, belay_report_dir=str(reports), **variables)


def test_a_run_that_is_refused_at_once_leaves_no_earlier_verdict(reports):
    result = preflight(reports, belay_chekcs=[])
    assert result["failed"]
    assert "Did you mean belay_checks" in result["msg"]
    assert [path.name for path in reports.iterdir()] == ["verify.json"]


def test_a_run_replaces_the_reports_of_its_own_stage(reports):
    result = preflight(reports)
    assert not result.get("failed"), result
    assert json.loads((reports / "report.json").read_text())["status"] == "passed"
    assert (reports / "verify.json").read_text() == "earlier"


def test_progress_is_shown_while_the_rehearsal_silences_ansible(monkeypatch):
    queue, told = mock.Mock(), threading.Event()
    queue.send_display.side_effect = lambda *_arguments, **_options: told.set()

    def rehearse(*_arguments):
        with output_overheard():
            told.clear()
            assert told.wait(30)

    monkeypatch.setattr(Display(), "_final_q", queue)
    monkeypatch.setattr(guard, "guard", rehearse)
    monkeypatch.setattr(guard.Progress, "shown", functools.partialmethod(guard.Progress.shown, pauses=[0.05]))
    action = action_of(guard, {})
    action.keyring = None
    action._judged("preflight", mock.Mock(), ())
    assert " s: starting" in str(queue.send_display.call_args)

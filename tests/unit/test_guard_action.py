"""The guard's task, up to where it would contact a host."""

from types import SimpleNamespace

import pytest

from plugins.action import guard
from plugins.plugin_utils._base.errors import Refusal


def test_a_run_that_is_refused_at_once_leaves_no_earlier_verdict(tmp_path, monkeypatch):
    for name in ("report.json", "preflight.xml", "verify.json"):
        (tmp_path / name).write_text("passed")
    run = SimpleNamespace(group=lambda name: [], template=lambda value, _variables: value)
    monkeypatch.setattr(guard, "AnsibleRun", lambda action: run)
    action = guard.ActionModule.__new__(guard.ActionModule)
    action.validate_argument_spec = lambda spec: (None, {"stage": "preflight"})
    action.once = lambda run, work: work()
    with pytest.raises(Refusal, match="Did you mean belay_checks"):
        action.perform({"belay_report_dir": str(tmp_path), "belay_chekcs": []})
    assert [path.name for path in tmp_path.iterdir()] == ["verify.json"]

import os

import pytest

from tests.hostlab import cgroups, requirements
from tests.hostlab.process import LabError


def test_a_machine_that_cannot_run_the_host_lab_is_told_all_that_it_lacks(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(cgroups, "missing_controllers", lambda: ["memory"])
    with pytest.raises(LabError, match=r"(?s)cannot run here.*- root, .*- cgroup v1 hierarchies for memory"):
        requirements.ensure()

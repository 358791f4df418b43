"""Jobs in forked processes, and the three ways in which one gives no result."""

import os
import signal
import subprocess
import time
from pathlib import Path

from plugins.plugin_utils._transport.forks import Died, run_forked
from tests.lab.cluster import wait_for


def run(timeout=60, **jobs):
    return run_forked(jobs, 2, timeout, lambda: None)


def test_a_job_that_dies_is_told_from_one_that_runs_out_of_time():
    results = run(good=lambda: [1], killed=lambda: os.kill(os.getpid(), signal.SIGKILL), raises=lambda: 1 / 0)
    assert results == {"good": [1], "killed": Died("was ended by signal 9"), "raises": Died("ended with status 1")}
    assert run(timeout=0.1, slow=lambda: time.sleep(60)) == {}


def test_the_programs_of_a_job_that_dies_are_ended(tmp_path):
    def job():
        (tmp_path / "pid").write_text(str(subprocess.Popen(["sleep", "600"]).pid))
        os.kill(os.getpid(), signal.SIGKILL)

    def has_ended():
        try:
            return Path("/proc", (tmp_path / "pid").read_text(), "cmdline").read_bytes() == b""
        except (FileNotFoundError, ProcessLookupError):
            return True

    assert isinstance(run(job=job)["job"], Died)
    wait_for("end of the job's program", has_ended)

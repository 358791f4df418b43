"""A callback for tests: writes down how each task really ended on each host, in the file $BELAY_RECORDED_TASKS."""

import json
import os

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "record_tasks"

    def _record(self, result, ending):
        host, task = (result.host, result.task) if hasattr(result, "task") else (result._host, result._task)
        if os.environ.get("BELAY_RECORDED_TASKS") and not task.implicit and task.action != "gather_facts":
            with open(os.environ["BELAY_RECORDED_TASKS"], "a") as file:
                print(json.dumps([host.name, task.get_path(), ending]), file=file)

    def v2_runner_on_ok(self, result):
        self._record(result, "runs")

    def v2_runner_on_skipped(self, result):
        self._record(result, "skipped")

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self._record(result, "fails")

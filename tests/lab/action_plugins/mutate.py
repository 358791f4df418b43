"""An action for a benchmark: rehearses once for each mutation of a variable, and writes down what the findings name."""

import json
import os
from pathlib import Path

from ansible.plugins.action import ActionBase
from ansible_collections.belay.k8s.plugins.plugin_utils._ansible.ansible_private import AnsibleRun, plain, trusted
from ansible_collections.belay.k8s.plugins.plugin_utils._guard.guard import observe
from ansible_collections.belay.k8s.plugins.plugin_utils._installers.context import RunContext
from ansible_collections.belay.k8s.plugins.plugin_utils._kube.encryption.keyring import Keyring
from ansible_collections.belay.k8s.plugins.plugin_utils._model.cluster import Part

SIDE_BY_SIDE = 2


def outcome(rehearser, answers, mutation):
    variables = rehearser.stage.extra_variables
    variables.pop(mutation["name"], None)
    variables.update(trusted(mutation["variables"]))
    try:
        failures = rehearser.rehearse(answers, {}, has_cluster=False).failures
    except Exception as error:
        return {"stopped": repr(error)}
    named = [[*failure.missing, *(one.name for one in (*failure.causes, *failure.switches))] for failure in failures]
    return {"named": named, "failures": [f"{failure.place}: {failure.message}" for failure in failures]}


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        run = observe(RunContext(AnsibleRun(self), task_vars), Keyring(), [Part.ANSWERS])
        folder = Path(self._task.args["folder"])
        (values,) = run.rehearsal.values.values()
        (folder / "values.json").write_text(json.dumps(plain(values)))
        for number, mutation in enumerate(json.loads((folder / "mutations.json").read_text())):
            if number >= SIDE_BY_SIDE:
                os.wait()
            # Each child starts with the templates that the first walk has evaluated, and leaves nothing behind.
            if not os.fork():
                try:
                    result = {**mutation, **outcome(run._rehearsal._rehearser, run.cluster.answers, mutation)}
                    (folder / f"result-{number}.json").write_text(json.dumps(result))
                finally:
                    os._exit(0)
        while True:
            try:
                os.wait()
            except ChildProcessError:
                return {"failed": bool(run.rehearsal.failures), "msg": repr(run.rehearsal.failures)}

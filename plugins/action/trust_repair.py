"""Repairs the nodes whose trust is broken: the one task of the trust_repair role."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._ansible.actions import Action, Result
from ..plugin_utils._ansible.ansible_private import AnsibleRun
from ..plugin_utils._changes.engine.narration import Narrator
from ..plugin_utils._changes.serving_certs.hosts import ClusterHosts
from ..plugin_utils._changes.trust_repair.repair import Repair


class ActionModule(Action):
    def perform(self, variables: dict[str, Any]) -> Result:
        self.validate_argument_spec({})
        run = AnsibleRun(self)
        return self.once(run, lambda: self._repair(ClusterHosts(run, variables), run.check_mode))

    def _repair(self, hosts: ClusterHosts, check_mode: bool) -> Result:
        repair = Repair(hosts, Narrator(self.show))
        outcome = self.guarded(lambda: {"msg": repair.run(check_mode)})
        if not outcome.get("failed"):
            self.show(outcome["msg"], "ok")
        return {**repair.result, **outcome}

"""Approves the kubelets' own requests and waits for their certificates: the one task of the serving_certs role."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._ansible.actions import Action, Result
from ..plugin_utils._ansible.ansible_private import AnsibleRun
from ..plugin_utils._changes.engine.narration import Narrator
from ..plugin_utils._changes.engine.waiting import GRACE, TIMEOUT, Waiter
from ..plugin_utils._changes.serving_certs.approval import Approval, described
from ..plugin_utils._changes.serving_certs.hosts import ClusterHosts


class ActionModule(Action):
    def perform(self, variables: dict[str, Any]) -> Result:
        self.validate_argument_spec({})
        run = AnsibleRun(self)
        if variables["ansible_play_hosts"][-1] not in variables["ansible_play_batch"]:
            return {"changed": False, "msg": "Requests are approved after the last batch."}
        return self.once(run, lambda: self._approve(ClusterHosts(run, variables), run.check_mode))

    def _approve(self, hosts: ClusterHosts, check_mode: bool) -> Result:
        waiter = Waiter(hosts.settings.timeout(TIMEOUT), GRACE, self.show)
        approval = Approval(hosts.call, hosts.identify(), joining_clients=hosts.openshift)
        if check_mode:
            approved, failure = approval.plan()[1], {}
        else:
            failure = self.guarded(lambda: waiter.wait(approval.look).failure)
            approved = list(approval.approved.values())
        passed = [described(request) for request in approved]
        pending = [{**described(request), "reasons": reasons} for request, reasons in approval.refused.values()]
        verb = "Would approve" if check_mode else "Approved"
        for entry in passed:
            self._say(f"{verb} {entry['name']} of {entry['node']}: {', '.join(entry['sans']) or 'a client'}", "ok")
        for entry in pending:
            why = "; ".join(entry["reasons"])
            self._say(f"Left pending: {entry['name']} of {entry['requester']}: {why}", "warning")
        result = {"changed": bool(passed), "approved": passed, "pending": pending, "issued": approval.issued}
        if failure:
            return {**result, **failure}
        counts = f"{len(approval.issued)} of {len(approval.nodes)} nodes hold an issued certificate"
        self._say(message := f"{verb} {len(passed)}, and left {len(pending)} pending. {counts}.", "plain")
        return {**result, "msg": message}

    def _say(self, text: str, tone: str) -> None:
        Narrator(self.show).say(text.replace("\n", "\\n"), tone=tone, indent=0)

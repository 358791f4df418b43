"""Opens or closes a webhook window: the one task of the webhook_window role."""

from __future__ import annotations

import functools
from typing import Any

from ..plugin_utils._analysis.webhooks.admission import Admission
from ..plugin_utils._analysis.webhooks.survey import admission_of
from ..plugin_utils._ansible.actions import Action, Result
from ..plugin_utils._ansible.ansible_private import AnsibleRun
from ..plugin_utils._ansible.settings import Settings
from ..plugin_utils._base.errors import Refusal, Unknown, attempted
from ..plugin_utils._changes.engine.narration import Narrator
from ..plugin_utils._changes.webhook_window.window import WindowResult, close_window, open_window
from ..plugin_utils._guard.guard import observe
from ..plugin_utils._installers.context import RunContext
from ..plugin_utils._kube.documents import Json
from ..plugin_utils._kube.static_pod import StaticPod
from ..plugin_utils._observe.api import API_SECONDS, Api
from ..plugin_utils._observe.control_plane import through_any
from ..plugin_utils._observe.observer import read_admission
from ..plugin_utils._observe.webhooks import read_configurations
from ..plugin_utils._transport.fleet import Change


class ActionModule(Action):
    def perform(self, variables: dict[str, Any]) -> Result:
        self.validate_argument_spec({})
        run = AnsibleRun(self)
        state = Settings(variables, run.template)["belay_webhook_window"]
        if state is None:
            raise Refusal("Set belay_webhook_window to open or closed.")
        if state == "closed" and variables["ansible_play_hosts"][-1] not in variables["ansible_play_batch"]:
            return {"changed": False, "msg": "The window is closed after the last batch."}
        opening = state == "open"
        return self.once(run, lambda: self._change(RunContext(run, variables, after_the_run=not opening), opening))

    def _change(self, context: RunContext, opening: bool) -> Result:
        cluster = observe(context, self.keyring, ()).cluster
        installer, check_mode = context.installer, context.run.check_mode
        if cluster.is_first_install or installer.operation.name == "reset":
            return {"changed": False, "msg": "There is no cluster to keep a window in."}
        if opening and cluster.is_openshift:
            raise Refusal("OpenShift 3's webhooks are not modelled, so no window can be opened.")
        seconds, plan = context.settings.timeout(API_SECONDS), functools.partial(installer.plan, keyring=self.keyring)
        api = Api.through(context.fleet, installer, cluster.installed, seconds)

        def read() -> Admission:
            run = plan(read_admission(api, plan, cluster))
            admission = attempted(admission_of, run.cluster, run)
            if isinstance(admission, Unknown):
                raise Refusal(f"The cluster's webhooks cannot be read: {admission}")
            return admission

        def write(edits: list[Json]) -> bool:
            def through(host: str, pod: StaticPod) -> bool:
                change = Change("edit_webhook_configurations", server=installer.own_server(host, pod), edits=edits)
                return context.fleet.call(host, change, seconds)

            written = through_any([member for member in cluster.installed if member.server.answers], through)
            if isinstance(written, Unknown):
                raise Refusal(f"The webhook configurations cannot be written: {written}")
            return written

        if opening:
            users = [str(user) for user in context.settings["belay_webhook_window_users"]]
            outcome = open_window(read, write, users, check_mode)
        else:
            outcome = close_window(lambda: read_configurations(api), write, check_mode)
        return self._report(outcome, opening, check_mode)

    def _report(self, outcome: WindowResult, opening: bool, check_mode: bool) -> Result:
        verb = "set" if opening else "undone"
        for title, lines, tone in (
            (f"{'Would be' if check_mode else 'Now'} {verb}:", list(map(str, outcome.alterations)), "plain"),
            ("Not enforced while the window is open:", outcome.unenforced, "warning"),
            ("Changed by others:", outcome.notes, "warning"),
            ("The run would still fail:", outcome.problems, "error"),
        ):
            if lines:
                Narrator(self.show).items(title, lines, tone=tone)
        if outcome.problems:
            message = (
                f"The window does not let the run through; see {self.where_shown}. "
                "belay.k8s.close_webhook_window undoes it."
            )
        elif outcome.changed:
            message = f"The window {'would be' if check_mode else 'is'} {'open' if opening else 'closed'}."
        else:
            message = "No webhook is in the way of this run." if opening else "No window is open."
        return {"changed": outcome.changed, "failed": bool(outcome.problems), "msg": message}

"""The one task of the encryption_migrate role."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._ansible.actions import Action, Result
from ..plugin_utils._ansible.ansible_private import AnsibleRun
from ..plugin_utils._base.errors import Refusal
from ..plugin_utils._changes.encryption.migration import Migration
from ..plugin_utils._changes.engine.narration import Narrator
from ..plugin_utils._installers.context import RunContext


class ActionModule(Action):
    def perform(self, variables: dict[str, Any]) -> Result:
        self.validate_argument_spec({})
        run = AnsibleRun(self)
        return self.once(run, lambda: self._migrate(run, variables))

    def _migrate(self, run: AnsibleRun, variables: dict[str, Any]) -> Result:
        narrator, migration = Narrator(self.show), None
        self.show("belay.k8s encryption migration" + (" (check mode)" if run.check_mode else ""))
        try:
            migration = Migration(RunContext(run, variables), self.keyring, narrator)
            changed = migration.run(run.check_mode)
        except Refusal as refusal:
            changed = migration is not None and migration.has_begun
            text = str(refusal).strip().rstrip(".") + ("." if changed else ". Nothing was changed.")
            narrator.say(text, "Stopped: ", "error")
            message = f"The migration stopped. The cause is {self.where_shown}."
            return {"failed": True, "changed": changed, "msg": message}
        outcome = "There is nothing to migrate."
        if changed:
            outcome = "Nothing was changed." if run.check_mode else "Done."
        narrator.say(outcome, tone="ok")
        return {"changed": changed, "msg": outcome}

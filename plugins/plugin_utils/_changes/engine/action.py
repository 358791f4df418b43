"""The action plugin of a change. It runs once, tells what it does, and says whether a refusal came too late."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

from ..._ansible.actions import Action, Result
from ..._ansible.ansible_private import AnsibleRun
from ..._base.errors import Refusal
from ..._installers.context import RunContext
from ..._model.changes import ChangeKind
from .change import ChangeRun, control_plane_and_etcd
from .narration import Narrator


class ChangeAction(Action):
    kind: ChangeKind

    @abstractmethod
    def change(self, change: ChangeRun, check_mode: bool) -> Result:
        """Make the change, or show its plan. Return the task's result, with `changed` and `msg`."""

    def perform(self, variables: dict[str, Any]) -> Result:
        self.validate_argument_spec({})
        run = AnsibleRun(self)
        return self.once(run, lambda: self._narrated(run, variables))

    def _narrated(self, run: AnsibleRun, variables: dict[str, Any]) -> Result:
        narrator, change = Narrator(self.show), None
        self.show(f"belay.k8s {self.kind.title}" + (" (check mode)" if run.check_mode else ""))
        try:
            context = RunContext(run, variables)
            for note in context.notes:
                narrator.say(note, "Note: ")
            change = ChangeRun(context, self.kind, control_plane_and_etcd(context), narrator)
            result = self.change(change, run.check_mode)
        except Refusal as refusal:
            changed = change is not None and change.has_begun
            text = str(refusal).strip().rstrip(".") + ("." if changed else ". Nothing was changed.")
            narrator.say(text, "Stopped: ", "error")
            message = f"The {self.kind.title} stopped. {' '.join(text.split())}"
            return {"failed": True, "changed": changed, "msg": message}
        narrator.say(result["msg"], tone="ok")
        return result

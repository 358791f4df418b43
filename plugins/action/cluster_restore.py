"""The first task of the restore role."""

from __future__ import annotations

from ..plugin_utils._ansible.actions import Result
from ..plugin_utils._changes.engine.action import ChangeAction
from ..plugin_utils._changes.engine.change import ChangeRun
from ..plugin_utils._changes.restore.restore import Restore
from ..plugin_utils._model.changes import RESTORE


class ActionModule(ChangeAction):
    kind = RESTORE

    def change(self, change: ChangeRun, check_mode: bool) -> Result:
        is_confirmed = change.settings["belay_restore_confirm"] and not check_mode
        return {"migrate": False, "verify": False, **Restore(change, self.keyring).run(is_confirmed)}

"""The one task of the backup role."""

from __future__ import annotations

from ..plugin_utils._ansible.actions import Result
from ..plugin_utils._changes.backup.backup import BackupRun
from ..plugin_utils._changes.engine.action import ChangeAction
from ..plugin_utils._changes.engine.change import ChangeRun
from ..plugin_utils._model.changes import BACKUP


class ActionModule(ChangeAction):
    kind = BACKUP

    def change(self, change: ChangeRun, check_mode: bool) -> Result:
        backup = BackupRun(change, self.keyring)
        if check_mode:
            backup.show_plan()
            return {"changed": True, "msg": "Nothing was changed."}
        return {"changed": True, "msg": "Done.", **backup.run()}

"""The one task of the credentials_rotate role."""

from __future__ import annotations

from ..plugin_utils._ansible.actions import Result
from ..plugin_utils._changes.engine.action import ChangeAction
from ..plugin_utils._changes.engine.change import ChangeRun
from ..plugin_utils._changes.rotation.rotation import Rotation
from ..plugin_utils._model.changes import ROTATION


class ActionModule(ChangeAction):
    kind = ROTATION

    def change(self, change: ChangeRun, check_mode: bool) -> Result:
        return Rotation(change).run(check_mode)

"""The one task of the certificates_renew role."""

from __future__ import annotations

from ..plugin_utils._ansible.actions import Result
from ..plugin_utils._changes.engine.action import ChangeAction
from ..plugin_utils._changes.engine.change import ChangeRun
from ..plugin_utils._changes.renewal.renewal import Renewal
from ..plugin_utils._model.changes import RENEWAL


class ActionModule(ChangeAction):
    kind = RENEWAL

    def change(self, change: ChangeRun, check_mode: bool) -> Result:
        return Renewal(change).run(check_mode)

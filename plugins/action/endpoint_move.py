"""Moves the API's endpoint: the one task of the endpoint_move role."""

from __future__ import annotations

from ..plugin_utils._ansible.actions import Result
from ..plugin_utils._changes.endpoint.move import EndpointMove
from ..plugin_utils._changes.engine.action import ChangeAction
from ..plugin_utils._changes.engine.change import ChangeRun
from ..plugin_utils._model.changes import ENDPOINT_MOVE


class ActionModule(ChangeAction):
    kind = ENDPOINT_MOVE

    def change(self, change: ChangeRun, check_mode: bool) -> Result:
        return EndpointMove(change).run(check_mode)

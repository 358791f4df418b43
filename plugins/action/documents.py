"""Returns the reports and the plan of this run so far: the first task of the publish role."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._ansible.actions import Action, Result
from ..plugin_utils._ansible.ansible_private import AnsibleRun
from ..plugin_utils._report.published import read_documents


class ActionModule(Action):
    def perform(self, variables: dict[str, Any]) -> Result:
        self.validate_argument_spec({})
        return {"changed": False, "documents": read_documents(AnsibleRun(self).scratch_folder)}

"""What our action plugins share: one place where a refusal becomes a failure, and where text is shown."""

from __future__ import annotations

import fcntl
import json
import os
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from .._base import crashes
from .._base.errors import Refusal
from .._base.secrecy import safe_text, safe_texts
from .._base.text import is_for_people, printable
from .._kube.encryption.keyring import Keyring
from .._transport.fleet import Fleet
from .ansible_private import AnsibleRun
from .settings import Settings
from .transports import task_transport

Result = dict[str, Any]
API_ARGUMENTS = {name: {"type": "str"} for name in ("kubeconfig", "context", "kubectl")}
COLOURS = {"error": "red", "warning": "yellow", "ok": "green", "plain": None}


class Action(ActionBase):
    _supports_async = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._shown: list[str] = []

    @property
    def read_by_program(self) -> bool:
        """Tell whether standard output belongs to a callback that a program may parse."""
        return not is_for_people(constants.DEFAULT_STDOUT_CALLBACK)

    @property
    def where_shown(self) -> str:
        """Say where the reader of the task's `msg` finds the text that `show` was given."""
        return "in the result's `output`" if self.read_by_program else "above"

    @abstractmethod
    def perform(self, variables: dict[str, Any]) -> Result: ...

    def run(self, tmp: Any = None, task_vars: Any = None) -> Result:
        super().run(tmp, task_vars)
        self.keyring = Keyring()
        result = self.guarded(lambda: self.perform(task_vars))
        if self._shown and "report" not in result:
            result["output"] = self._shown
        return result

    def guarded(self, work: Callable[[], Result]) -> Result:
        try:
            return json.loads(self.keyring.redact(json.dumps(safe_texts(work()))))
        except Refusal as refusal:
            return {"failed": True, "msg": self._line(str(refusal))}
        except AnsibleError:
            raise
        except Exception as error:
            return {"failed": True, "msg": self._line(crashes.described(error, "running the task"))}
        finally:
            for crash in dict.fromkeys(crashes.met):
                Display().warning(self._line(crash))
            crashes.met.clear()

    def _line(self, text: str) -> str:
        return printable(safe_text(self.keyring.redact(text)).strip().replace("\n", " "))

    def show(self, text: str, tone: str = "plain") -> None:
        """Print text at once. If a program reads standard output, it goes to standard error and into the result."""
        text = safe_text(self.keyring.redact(text))
        Display().display(text, color=COLOURS[tone], stderr=self.read_by_program)
        if self.read_by_program:
            self._shown += text.rstrip().split("\n")

    def once(self, run: AnsibleRun, work: Callable[[], Result]) -> Result:
        """Do the work once. `run_once` repeats for each `serial` batch, and the later ones get the first result."""
        with open(os.path.join(run.scratch_folder, f"belay-{run.task_id}"), "a+", encoding="utf-8") as memo:
            fcntl.flock(memo, fcntl.LOCK_EX)
            memo.seek(0)
            if earlier := memo.read():
                return json.loads(earlier)
            result = self.guarded(work)
            json.dump(result, memo)
            return result

    def own_host(self, variables: dict[str, Any], **options: Any) -> tuple[Fleet, str]:
        """Return a fleet of only the task's host, and its name. `options` outrank that host's belay_ variables."""
        host = str(self._task.delegate_to or variables["inventory_hostname"])
        own = variables.get("ansible_delegated_vars", {}).get(host, variables)
        settings = Settings(own, AnsibleRun(self).template)
        defaults = {name: settings[f"belay_{name}"] for name in ("root", "kubeconfig", "kubectl")}
        given = {name: value for name, value in options.items() if value is not None}
        return Fleet(task_transport(self, variables), lambda _host: {**defaults, **given}), host

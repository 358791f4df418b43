"""What may be printed of a value, and where the operator has set it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..._ansible.ansible_private import TaskVars, plain
from ..._ansible.private_playbooks import Task, is_vaulted
from ..._ansible.private_stage import Stage
from ..._base.secrecy import holds_a_secret, safe_value
from ..._model.rehearsal import Setting
from .origins import Origins
from .values import INCOMPLETE, LOOKED_UP, UNDEFINED, Fault, Gap, Reading

MAX_TEXT = 300


def variables_in(readings: Iterable[Reading]) -> list[Reading]:
    """Return the variables that these are made of, the nearest first. Of those read together, the last is nearest.

    What a variable of another host is made of belongs to that host too.
    """
    found: dict[tuple[str, str], Reading] = {}
    pending, seen = [(reading, reading.host) for reading in readings][::-1], set()
    for reading, host in pending:
        if (id(reading), host) not in seen:
            seen.add((id(reading), host))
            pending += [(source, source.host or host) for source in reading.inputs[::-1]]
            if reading.name and (host, reading.name) not in found:
                found[host, reading.name] = reading if reading.host == host else replace(reading, host=host)
    return list(found.values())


def _has_vault(value: Any) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return is_vaulted(value) or any(map(_has_vault, parts))


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}…"


class Disclosure:
    def __init__(self, stage: Stage, origins: Origins) -> None:
        self._stage, self._origins = stage, origins
        self._secret_values: dict[tuple[str, str], bool] = {}
        self._defaults: dict[tuple[int, ...], TaskVars] = {}

    def defaults(self, task: Task) -> TaskVars:
        if task.role_context not in self._defaults:
            self._defaults[task.role_context] = self._stage.defaults(task.play, task)
        return self._defaults[task.role_context]

    def is_secret(self, host: str, reading: Reading) -> bool:
        """Tell whether a value is made of anything that is vaulted, looked up, or secret by its name."""
        for source in (source for source in reading.sources() if source.name):
            if (
                source.name == LOOKED_UP
                or source.name in self._stage.loader.vaulted_names
                or self._looks_secret(source)
            ):
                return True
            if source.is_given and self._origins.is_encrypted(source.name, source.host or host):
                return True
        return False

    def _looks_secret(self, variable: Reading) -> bool:
        key = (variable.name, variable.key)
        if key not in self._secret_values:
            has_value = variable.value is not UNDEFINED and not isinstance(variable.value, (Gap, Fault))
            value = variable.value if has_value else variable.unevaluated
            self._secret_values[key] = (
                value is not None and not is_vaulted(value) and holds_a_secret(variable.name, plain(value))
            )
        return self._secret_values[key] or _has_vault(variable.unevaluated)

    def shown(self, host: str, reading: Reading) -> str:
        """Return a value as it may be printed, or nothing."""
        if reading.value is UNDEFINED or isinstance(reading.value, INCOMPLETE) or self.is_secret(host, reading):
            return ""
        return shortened(json.dumps(safe_value(reading.name, plain(reading.value)), ensure_ascii=False))

    def setting(self, host: str, reading: Reading) -> Setting:
        return Setting(reading.name, self.shown(host, reading), self._origins.place(reading.name, reading.host or host))

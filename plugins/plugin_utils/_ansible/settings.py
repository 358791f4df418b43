"""The `belay_` variables. The roles' argument specs are the one list of them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from .._base.bundled import read_yaml
from .._base.errors import Refusal, nearest

ROLES = Path(__file__).parents[3] / "roles"


@functools.cache
def _specification() -> dict[str, Any]:
    options: dict[str, Any] = {}
    for path in sorted(ROLES.glob("*/meta/argument_specs.yml")):
        options.update(read_yaml(path)["argument_specs"]["main"]["options"])
    return options


def _is_mistyped(name: str) -> bool:
    return name.lower().startswith("belay_") and name not in _specification()


def without_mistyped(variables: Mapping[str, Any]) -> dict[str, Any]:
    return {name: variables[name] for name in variables if not _is_mistyped(str(name))}


class Settings:
    """One host's belay_ variables. Each is evaluated when first needed, so a guard never touches a vaulted key."""

    def __init__(self, variables: Mapping[str, Any], template: Callable[[Any, Mapping[str, Any]], Any]) -> None:
        self._variables, self._template = variables, template
        self._values: dict[str, Any] = {}
        for name in map(str, variables):
            if _is_mistyped(name):
                raise Refusal(f"{name} is not a variable of belay.k8s. {nearest(name.lower(), _specification())}")

    def is_set(self, name: str) -> bool:
        return self._variables.get(name) is not None

    def first_set(self, name: str, *others: str) -> Any:
        """Return the first of these variables that is set, or else the default of the first."""
        return self[next(filter(self.is_set, (name, *others)), name)]

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            self._values[name] = self._evaluate(name)
        return self._values[name]

    def _evaluate(self, name: str) -> Any:
        option = {key: value for key, value in _specification()[name].items() if key != "options"}
        try:
            value = self._template(self._variables.get(name), self._variables)
        except Exception as error:
            cause = type(error).__name__ if option.get("no_log") else str(error).strip()
            raise Refusal(f"{name} cannot be evaluated: {cause}") from None
        given = {} if value in (None, "") else {name: value}
        choices, is_list = option.get("choices"), option.get("type") == "list"
        if choices and is_list and isinstance(value, str) and given:  # As `-e name=a,b` gives it.
            given[name] = value = [word.strip() for word in value.split(",")]
        for word in value if is_list and isinstance(value, list) else [value]:
            if choices and isinstance(word, str) and given and word not in choices:
                verb, hint = "has" if is_list else "is", nearest(word, choices)
                raise Refusal(f"{name} {verb} '{word}', but must be one of {', '.join(choices)}. {hint}")
        result = ArgumentSpecValidator({name: option}).validate(given)
        if result.error_messages:
            elements = f" of {option['elements']}" if "elements" in option else ""
            raise Refusal(f"{name} must be of the type {option['type']}{elements}.")
        return result.validated_parameters[name]

    def timeout(self, fitting: float) -> float:
        """Return the seconds for one wait: belay_timeout, or else `fitting`."""
        seconds = self["belay_timeout"]
        if seconds is not None and seconds <= 0:
            raise Refusal(f"belay_timeout is {seconds:g}, but must be a number of seconds above 0.")
        return seconds or fitting

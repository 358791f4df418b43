"""The variables of the inventory, as the installer's plays will see them."""

from __future__ import annotations

import enum
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._base.errors import Undecided, Unknown, known
from .._base.secrecy import safe_value


class Origin(str, enum.Enum):
    EXTRA_VARS = "extra vars"
    INVENTORY = "inventory"
    DEFAULT = "default"


@dataclass(frozen=True)
class Variable:
    name: str
    # None for one that is not set and that the release does not define.
    value: Any
    origin: Origin = Origin.DEFAULT
    # Whose default it is.
    default_of: str = ""
    # Why the value is not certain: it is only the default of the nearest release that is known.
    doubt: Unknown | None = None
    # The file of the `password` lookup that it comes from.
    password_file: Path | None = None

    @property
    def is_set(self) -> bool:
        return self.origin is not Origin.DEFAULT

    def __str__(self) -> str:
        value = str(self.value).lower() if isinstance(self.value, bool) else safe_value(self.name, self.value)
        if self.default_of and not self.is_set:
            return f"{self.name} is not set; {self.default_of} defaults to {value}"
        return f"{self.name} is {value}"


def is_on(value: Any) -> bool:
    """Apply Ansible's `bool` filter. Kubespray tests most switches without that, and then "false" is true."""
    return str(value).strip().lower() in ("true", "yes", "on", "1", "1.0", "y", "t")


class Variables:
    """Without a host, a variable is that of the first control-plane host that stays.

    This base class has no variables, as for a playbook whose tasks are not known.
    """

    def variable(self, name: str, host: str = "") -> Variable | Unknown:
        return Variable(name, None)

    def default(self, name: str, host: str = "") -> Any:
        """Return what the variable would be if the operator had not set it. None if that is not known."""
        return None

    def given(self, host: str = "") -> Mapping[str, Any]:
        """Return what the inventory, cached facts and the extra vars hold, unevaluated."""
        return {}

    def inputs(self, name: str, host: str = "") -> Collection[str]:
        """Return the variable's name, and those of all that it is made of."""
        return [name]

    def is_set(self, name: str, host: str = "") -> bool:
        return name in self.given(host)

    def is_literal(self, name: str, host: str = "") -> bool:
        """Tell whether the value comes from no vault, lookup or other variable, and so is safe to print."""
        return len(self.inputs(name, host)) == 1

    def value(self, name: str, host: str = "") -> Any:
        """Return the value. Raises Undecided if it is not known."""
        return known(self.variable(name, host)).value

    def value_or(self, name: str, otherwise: Any = None, host: str = "") -> Any:
        """Return the value, or `otherwise` if there is none or it is not known."""
        variable = self.variable(name, host)
        return otherwise if isinstance(variable, Unknown) or variable.value is None else variable.value

    def setting(self, name: str, otherwise: Any = None, host: str = "") -> Any:
        """Like `value_or`, but raise Undecided if the operator has set the variable and it cannot be resolved."""
        if not self.is_set(name, host):
            return self.value_or(name, otherwise, host)
        value = self.value(name, host)
        return otherwise if value is None else value

    def stated(self, name: str, host: str = "") -> Any:
        """Return the value if the operator set it, and otherwise None. Raises Undecided."""
        return self.value(name, host) if self.is_set(name, host) else None

    def switch(self, name: str, host: str = "") -> bool:
        """Return the value through Ansible's `bool` filter. What that makes of a list depends on Ansible's release."""
        value = self.value(name, host)
        if isinstance(value, (list, dict)):
            raise Undecided(f"{name} is not a single value, but must be true or false", "inventory")
        return is_on(value)

    def words(self, name: str, host: str = "") -> list[str]:
        """Return a list's entries as texts. A single value counts as a list of one."""
        value = self.value(name, host)
        if isinstance(value, list):
            return [str(entry) for entry in value]
        return [str(value)] if value else []

    def mapping(self, name: str, host: str = "") -> dict[str, Any]:
        value = self.value(name, host)
        return value if isinstance(value, dict) else {}

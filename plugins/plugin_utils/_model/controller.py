"""What keeps a task of the installer from working on the controller."""

from __future__ import annotations

import enum
from dataclasses import dataclass

from .rehearsal import ModuleCall


class Hindrance(enum.Enum):
    UNWRITABLE = enum.auto()
    FOREIGN_FILE = enum.auto()
    NO_RSYNC = enum.auto()


@dataclass(frozen=True)
class ControllerFault:
    hindrance: Hindrance
    # The folder or file that is in the way, or the program that is missing.
    path: str
    call: ModuleCall

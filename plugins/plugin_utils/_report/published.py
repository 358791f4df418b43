"""The documents of one ansible-playbook run, kept from a guard's task for the role that publishes them."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from .._base import local_files

NAMES = ("preflight", "plan", "verify")


def path_of(scratch_folder: str, name: str) -> Path:
    return Path(scratch_folder, f"belay-document-{name}.json")


def read_documents(scratch_folder: str) -> dict[str, Any]:
    contents = {name: local_files.read(path_of(scratch_folder, name)) for name in NAMES}
    return {name: json.loads(content) for name, content in contents.items() if content}

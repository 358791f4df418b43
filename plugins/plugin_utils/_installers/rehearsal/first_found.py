"""The terms of `with_first_found`, without the names that cannot be the one that it finds."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from typing import Any

from ..._base.text import HOLE
from .scope import Scope
from .values import Fault, Gap, flaw_in, list_of, mapping_of


def _cannot_be_found(name: Any, folders: Sequence[str]) -> bool:
    if isinstance(name, Fault):
        return name.is_undefined
    # A name that starts with what is not known may be any path.
    if not (folders and isinstance(name, Gap) and name.text.partition(HOLE)[0]):
        return False
    pattern = "*".join(map(glob.escape, name.text.split(HOLE)))
    return not any(glob.glob(os.path.normpath(os.path.join(glob.escape(folder), pattern))) for folder in folders)


def possible_terms(terms: Any, scope: Scope, folders: Sequence[str]) -> Any:
    """Leave out each name with an undefined variable, and each whose known parts fit no file in the folders."""
    if isinstance(terms, dict):
        options = {key: possible_terms(value, scope, ()) for key, value in terms.items()}
        paths = options.get("paths", [])
        if "files" in terms and flaw_in(paths) is None:
            listed = paths if isinstance(paths, list) and paths else re.split("[,:;]", str(paths or ""))
            within = [os.path.join(folder, str(path)) for folder in folders for path in listed]
            options["files"] = possible_terms(terms["files"], scope, within)
        return mapping_of(options)
    if isinstance(terms, list):
        found = (possible_terms(term, scope, folders) for term in terms)
        return list_of(term for term in found if not _cannot_be_found(term, folders))
    return scope.value(terms).value

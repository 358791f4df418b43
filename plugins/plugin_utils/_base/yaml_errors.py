"""What to tell an operator whose file is not YAML."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path

import yaml

from .errors import Refusal


@contextlib.contextmanager
def refusing_bad_yaml(path: Path) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Refusal(f"{path}:{line}: this is not YAML: {error.problem}.") from None
    except (yaml.YAMLError, ValueError) as error:  # The second is for a date such as 2030-02-30.
        raise Refusal(f"{path}: this is not YAML: {str(error).splitlines()[0]}.") from None

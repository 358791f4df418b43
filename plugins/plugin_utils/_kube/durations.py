"""Durations as Go parses them."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any

_NANOSECONDS = {"ns": 1, "us": 10**3, "µs": 10**3, "μs": 10**3, "ms": 10**6, "s": 10**9}
_NANOSECONDS.update(m=60 * 10**9, h=3600 * 10**9)
_SPAN = rf"([0-9]+(?:\.[0-9]*)?|\.[0-9]+)({'|'.join(_NANOSECONDS)})"


def seconds(text: Any) -> float | None:
    """Parse a duration, or return None. Go counts whole nanoseconds, in 64 bits."""
    match = re.fullmatch(rf"([-+]?)(0|(?:{_SPAN})+)", text) if isinstance(text, str) else None
    if match is None:
        return None
    total = sum(int(Decimal(number) * _NANOSECONDS[unit]) for number, unit in re.findall(_SPAN, match[2]))
    if total >= 2**63:
        return None
    return (-total if match[1] == "-" else total) / 10**9


def positive_seconds(text: str) -> float | None:
    """Return a duration, if Go reads one above zero."""
    return max(seconds(text) or 0, 0) or None

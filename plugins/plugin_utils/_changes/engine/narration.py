"""Tells the operator what a change is doing, while it runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..._base.text import wrapped

Progress = Callable[[str], None]


class Narrator:
    def __init__(self, show: Callable[[str, str], None]) -> None:
        self._show = show

    def say(self, text: str, label: str = "", tone: str = "plain", indent: int = 2) -> None:
        self._show("\n".join(wrapped(text, label, indent)), tone)

    def progress(self, text: str) -> None:
        self.say(text, indent=6)

    def items(self, heading: str, items: Sequence[str], numbered: bool = False, tone: str = "plain") -> None:
        lines = wrapped(heading)
        for number, item in enumerate(items, 1):
            lines += wrapped(item, f"{number:2}. " if numbered else "- ", indent=4)
        self._show("\n".join(lines), tone)

"""A known defect of an installer or of a component, and when a run meets it."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..._base.version_ranges import VersionRange
from ..._base.versions import Version
from ..._model.checkout import Checkout
from ..._model.finding import Severity
from ..expressions import Expression
from .facts import FACTS, FIELDS

FAMILY = "advisory"


@dataclass(frozen=True)
class FileTest:
    """Something that is true of the installer's files while they have the defect."""

    # Globs. A file that has moved needs one for each place.
    files: tuple[str, ...]
    has: str = ""
    lacks: str = ""
    absent: bool = False

    def holds(self, checkout: Checkout) -> bool:
        texts = [text for pattern in self.files for text in checkout.texts(pattern)]
        if self.absent or not texts:
            return self.absent and not texts

        def is_found(pattern: str) -> bool:
            return any(re.search(pattern, text, re.MULTILINE) for text in texts)

        return is_found(self.has) and not (self.lacks and is_found(self.lacks))


@dataclass(frozen=True, eq=False)
class Advisory:
    name: str
    # Its file and line.
    place: str
    installers: tuple[str, ...]
    operations: tuple[str, ...]
    severity: Severity
    message: str
    source: str
    # Empty for one that does not depend on the installer's release.
    releases: tuple[VersionRange, ...] = ()
    defect: tuple[FileTest, ...] = ()
    tags: tuple[str, ...] = ()
    each_host: str = ""
    when: tuple[str, ...] = ()
    # Where one of these does not hold, a cluster may be spared, and an error is only a warning.
    error_when: tuple[str, ...] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)
    fix: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    # False where later releases lack the defect only because they lack the feature, or have a worse one.
    is_fixed_by_release: bool = True
    # For one that most runs meet and few suffer from. It is a finding only if belay_checks names it.
    is_on_request: bool = False

    @property
    def id(self) -> str:
        return f"{FAMILY}.{self.name}"

    @cached_property
    def conditions(self) -> list[Expression]:
        """Compiled only when needed: most advisories are about other releases than the one that is run."""
        return self._compiled(self.when)

    @cached_property
    def error_conditions(self) -> list[Expression]:
        return self._compiled(self.error_when)

    @cached_property
    def host_files(self) -> list[str]:
        """Return the paths on a host that its conditions ask for."""
        if not any("files" in text for text in (*self.when, *self.error_when)):
            return []
        return [path for one in (*self.conditions, *self.error_conditions) for path in one.fields_of("files")]

    def _compiled(self, texts: tuple[str, ...]) -> list[Expression]:
        facts = [name for name in FACTS if self.each_host or name != "host"]
        conditions = [Expression(text, f"{self.id} ({self.place})", facts) for text in texts]
        for condition in conditions:
            condition.require_fields(FIELDS)
        return conditions

    def is_reported(self, patterns: Collection[str]) -> bool:
        """Tell whether it may be a finding, given the patterns of belay_checks that select it."""
        return not self.is_on_request or self.id in patterns

    def is_in_release(self, release: Version) -> bool:
        return not self.releases or any(release in bounds for bounds in self.releases)

    def is_in_files(self, checkout: Checkout) -> bool:
        return all(test.holds(checkout) for test in self.defect)

    def fixed_in(self, release: Version | None) -> Version | None:
        """Return the first release after this one that does not have it."""
        return next((bounds.end for bounds in self.releases if release in bounds), None)

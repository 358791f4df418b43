"""Symptoms, grouped under their causes."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from ..._base.text import listed
from ..._model.finding import Finding, Severity

_ORDER = list(Severity)


@dataclass(eq=False)
class Symptom:
    # The check that reports it, unless it has a cause.
    check: str
    subjects: list[str]
    # Its text as a link of a chain, with {} for the subjects.
    link: str
    # The finding's message and fix, where the chain starts here.
    message: str
    fix: str
    severity: Severity = Severity.ERROR
    # Whether it may clear by itself.
    transient: bool = True
    # The operator has said that it would be so. Then what follows from it is no fault either.
    expected: bool = False
    # For a program that runs, and has yet to show that it keeps running: the seconds that this takes.
    watch: float = 0
    causes: list[Symptom] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.link.replace("{}", listed(self.subjects), 1)


@dataclass(frozen=True)
class SymptomChain:
    cause: Symptom
    effects: tuple[Symptom, ...]

    @property
    def severity(self) -> Severity:
        if self.cause.expected:
            return Severity.INFO
        return min((symptom.severity for symptom in (self.cause, *self.effects)), key=_ORDER.index)

    @property
    def is_worth_a_wait(self) -> bool:
        return bool(self.cause.watch) or (self.cause.transient and self.severity is not Severity.INFO)

    def findings(self) -> Iterator[Finding]:
        evidence = (self.cause.text, *(f"so {effect.text}" for effect in self.effects))
        for subject in self.cause.subjects:
            yield Finding(self.severity, subject, self.cause.message, evidence, self.cause.fix)


def chains(symptoms: Sequence[Symptom], checks: Collection[str] | None = None) -> list[SymptomChain]:
    """Group the symptoms of `checks` under their causes. None is hidden behind a cause that nobody reports."""
    counted = [symptom for symptom in symptoms if checks is None or symptom.check in checks]
    effects: dict[Symptom, list[Symptom]] = {symptom: [] for symptom in counted}
    for symptom in counted:
        for cause in symptom.causes:
            effects.get(cause, []).append(symptom)
    found, explained = [], set()
    roots = [symptom for symptom in counted if not any(cause in effects for cause in symptom.causes)]
    for root in (*roots, *counted):  # What is left after the roots is a circle, which may start anywhere.
        if root not in explained:
            reached = [root]
            for symptom in reached:
                reached += [effect for effect in dict.fromkeys(effects[symptom]) if effect not in reached]
            explained.update(reached)
            found.append(SymptomChain(root, tuple(reached[1:])))
    return found

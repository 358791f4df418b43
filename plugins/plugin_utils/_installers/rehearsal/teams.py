"""Hosts that differ only in name and address share the work: one is walked, and the others follow it."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from ..._model.answers import FACTS, Answers, present_text
from ..variables import structural_key
from .scope import PERSONAL, HostState, Variables

_PERSONAL_FACTS = ("hostname", "fqdn", "addresses", "default_ipv4", "default_ipv6", "memory", "swap")
# Fewer hosts of one kind are all walked.
SMALLEST_TEAM = 3


def _shape(answer: Mapping[str, Any], own_words: Sequence[str]) -> Hashable:
    """Return what decides a host's way through the tasks: what exists and runs, and not what each file holds."""
    found = sorted(status["kind"] or "" for status in answer.get("found", {}).values())
    # Except for a file that the run writes: whether that changes decides which handlers run.
    text = present_text(answer) or ""
    for word in own_words:
        text = text.replace(word, "")
    written = (text, answer.get("mode"), answer.get("digest"))
    return ("unknown" in answer, answer.get("kind"), answer.get("status"), bool(answer.get("path")), *written, *found)


class Teams:
    def __init__(self, variables: Variables, answers: Mapping[str, Answers]) -> None:
        self._variables, self._answers = variables, answers
        self._keys: dict[int, Hashable] = {}
        self._kinds: dict[str, Hashable] = {}
        self._plays: dict[str, list[int]] = {}
        self._numbers: dict[Hashable, int] = {}
        self._named: set[str] = set()

    def _key(self, value: Any) -> Hashable:
        if id(value) not in self._keys:  # Most values are those of a group, and so are met many times.
            self._keys[id(value)] = self._numbers.setdefault(structural_key(value), len(self._numbers))
            self._named.update(re.findall(r"[\w.-]+", str(structural_key(value))))
        return self._keys[id(value)]

    def _kind(self, host: str) -> Hashable:
        if host not in self._kinds:
            given, answers = self._variables.given(host), self._answers.get(host, {})
            settings = [(name, name in PERSONAL or self._key(value)) for name, value in given.items()]
            facts = [(name, name in _PERSONAL_FACTS or value) for name, value in answers.get(FACTS, {}).items()]
            # A question about a file that has the host's name is one that the others are not asked.
            own_words = [host, *(str(given[name]) for name in sorted(PERSONAL & given.keys()))]
            own_words += [str(answers.get(FACTS, {}).get(name)) for name in ("default_ipv4", "default_ipv6")]
            shapes = {asked.replace(host, ""): _shape(answer, own_words) for asked, answer in answers.items()}
            kind: Hashable = (frozenset(settings), tuple(facts), frozenset(shapes.items()))
            self._kinds[host] = self._numbers.setdefault(kind, len(self._numbers))
        return self._kinds[host]

    def form(self, play: int, hosts: Sequence[HostState]) -> dict[HostState, list[HostState]]:
        """Return each host that is walked in this play, with those that follow it."""
        kinds = {host: self._kind(host.name) for host in hosts} if len(hosts) >= SMALLEST_TEAM else {}
        # Tasks single out the first and the last of a group, and hosts that a variable names.
        groups = self._variables.groups.values()
        special = {name for members in groups for name in (*members[:1], *members[-1:])} | self._named
        alike: dict[Hashable, list[HostState]] = {}
        for host in hosts:
            self._plays.setdefault(host.name, []).append(play)
            history = (self._variables.groups_of(host.name), *self._plays[host.name], *host.corrected)
            is_special = host.name in special or not kinds or host is hosts[0]
            alike.setdefault(host if is_special else (kinds[host], history), []).append(host)
        teams: dict[HostState, list[HostState]] = {}
        for first, *others in alike.values():
            is_team = len(others) + 1 >= SMALLEST_TEAM
            teams.update({first: others} if is_team else {host: [] for host in (first, *others)})
        for leader, followers in teams.items():
            leader.leader = None
            for follower in followers:
                follower.leader = leader
        return teams

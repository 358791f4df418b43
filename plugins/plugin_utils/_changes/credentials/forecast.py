"""Plays a planner to its end on paper, and proves that at every step everyone who must trust another does."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Optional

from ..._analysis.trust.graph import Graph, Link
from ..._base.errors import Refusal
from ..._base.text import listed, unique
from ..._kube.x509.chains import Flaw
from ..._model.trust import file_of
from .edits import Hosts, Step, after_step

Planner = Callable[[Hosts], Optional[Step]]
_FLAWS = {
    Flaw.AUTHORITY: "is from a CA that it lacks",
    Flaw.NAME: "lacks the name that is called",
    Flaw.TIME: "is not valid at that host's time",
    Flaw.USAGE: "is not meant for that",
}


def _identity(link: Link) -> tuple[object, ...]:
    """Return what stays the same of a link when its bundle moves to another file."""
    return link.presenter, link.pair.certificate, link.verifier, link.verifier_title, link.usage


def flawed_links(hosts: Hosts) -> dict[tuple[object, ...], tuple[Link, Flaw]]:
    graph = Graph({name: host.trust for name, host in hosts.items()})
    return {
        (*_identity(link), flaw): (link, flaw) for link, verdict in graph.verdicts.items() for flaw in verdict.flaws
    }


def describe_flaw(link: Link, flaw: Flaw) -> str:
    presented = f"{link.pair.certificate} of {link.presenter}"
    return f"on {link.verifier}, {link.verifier_title} refuses {presented}, which {_FLAWS[flaw]}"


def forecast(hosts: Hosts, planner: Planner) -> Iterator[tuple[Step, Hosts]]:
    """Yield each step with the hosts after it. Refuse if one would break a link that holds."""
    broken, seen = flawed_links(hosts), set()
    while step := planner(hosts):
        if step in seen:
            raise Refusal(f"The step '{step.title}' would not bring {step.hosts[0].host} any further.")
        seen.add(step)
        hosts = after_step(hosts, step)
        now = flawed_links(hosts)
        if new := [describe_flaw(*flawed) for identity, flawed in now.items() if identity not in broken]:
            raise Refusal(f"The step '{step.title}' would break trust: {new[0]}.")
        broken = now
        yield step, hosts


def describe(steps: list[Step]) -> list[str]:
    """Return a line for each run of steps that do the same."""
    alike: list[tuple[tuple[str, tuple[str, ...]], list[Step]]] = []
    for step in steps:
        kind = step.title, tuple(unique(name for own in step.hosts for name in own.restarts))
        if not alike or alike[-1][0] != kind:
            alike.append((kind, []))
        alike[-1][1].append(step)
    lines = []
    for (title, restarts), own_steps in alike:
        hosts = [own for step in own_steps for own in step.hosts]
        files = unique(file_of(edit.path) for own in hosts for edit in own.edits)
        pace = ""
        if len(own_steps) > 1:
            pace = ", one at a time" if len(own_steps) == len(hosts) else f", in {len(own_steps)} batches"
        line = f"{title}, on {listed([own.host for own in hosts])}{pace}."
        line += f" Files: {listed(files)}." if files else ""
        lines.append(line + (f" Restarts: {', '.join(restarts)}." if restarts else ""))
    return lines

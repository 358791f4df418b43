"""Has the API server store objects again as they are, which puts them under the key that it writes with now."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ....module_utils._changes.rewrite import NAMED, PAGE_SIZE
from ....module_utils._changes.rewrite_client import REQUEST_SECONDS
from ....module_utils._grpc.etcd_grpc import SLOW_SECONDS
from ..._base.errors import Refusal, nearest
from ..._base.text import printable
from ..._kube.encryption.resources import folder_of, group_of, normalised
from ..._transport.fleet import Change, Fleet, HostFailure
from ..engine.narration import Progress

# The API server reads whole objects from etcd even for a list of metadata.
LIST_BYTES = 8 << 20
SLICE_SECONDS = 12.0
MAX_CONCURRENCY = 128
MUTATIONS_QUOTED = 5

Resource = dict[str, Any]


def _is_positive(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool) and 0 < value < math.inf


@dataclass(frozen=True)
class RewriteOptions:
    """`rate` is in writes a second. `timeout` is the seconds for which the work may make no progress."""

    concurrency: int = 16
    rate: float | None = None
    allow_mutation: bool = False
    timeout: float = 120
    # What the operator knows `allow_mutation` as.
    consent_name: str = "allow_mutation"

    def __post_init__(self) -> None:
        count = self.concurrency
        if not (_is_positive(count) and isinstance(count, int) and count <= MAX_CONCURRENCY):
            raise Refusal(f"concurrency is {count!r}, but must be a whole number from 1 to {MAX_CONCURRENCY}.")
        if self.rate is not None and not _is_positive(self.rate):
            raise Refusal(f"rate is {self.rate!r}, but must be a number of objects a second above 0, or left out.")
        if not isinstance(self.allow_mutation, bool):
            raise Refusal(f"allow_mutation is {self.allow_mutation!r}, but must be true or false.")
        if not _is_positive(self.timeout):
            raise Refusal(f"timeout is {self.timeout!r}, but must be a number of seconds above 0.")


@dataclass(frozen=True)
class NamedResource:
    """An object and what became of it. Without a name, the resource's list."""

    resource: str
    name: str
    reason: str

    @property
    def subject(self) -> str:
        return printable(f"{self.resource} {self.name}".strip())

    def __str__(self) -> str:
        return f"{self.subject}: {printable(self.reason)}"


@dataclass
class RewriteSummary:
    """Counts of every outcome for each resource, and the first few objects of each bad one."""

    counts: dict[str, Counter[str]] = field(default_factory=dict)
    named: dict[str, list[NamedResource]] = field(default_factory=dict)

    def add(self, part: dict[str, Any]) -> None:
        for resource, counts in part["counts"].items():
            self.counts.setdefault(resource, Counter()).update(counts)
        for kind, entries in part["named"].items():
            self.named[kind] = (self.named.get(kind, []) + [NamedResource(*entry) for entry in entries])[:NAMED]

    def count(self, *kinds: str) -> int:
        return sum(counts[kind] for counts in self.counts.values() for kind in kinds)

    @property
    def total(self) -> int:
        return sum(sum(counts.values()) for counts in self.counts.values())

    @property
    def rewritten(self) -> int:
        return self.count("rewritten")

    @property
    def unchanged(self) -> int:
        return self.count("unchanged")

    @property
    def gone(self) -> int:
        return self.count("gone")

    @property
    def refused_count(self) -> int:
        return self.count("refused", "failed")

    @property
    def refused(self) -> list[NamedResource]:
        return sorted(self.named.get("failed", []) + self.named.get("refused", []), key=str)[:NAMED]


class Stopped(Refusal):
    """The work ended early. `summary` is what had been done by then, and `kind` that of the host's failure."""

    def __init__(self, message: str, summary: RewriteSummary, kind: str) -> None:
        super().__init__(message)
        self.summary, self.kind = summary, kind


def _matches(rule: dict[str, Any], resource: Resource) -> bool:
    """Tell whether a rule may apply. Versions, selectors and conditions are left to the dry run."""
    groups = {"*", group_of(resource["name"]), *(["events.k8s.io"] if resource["name"] == "events" else [])}
    names = {f"{plural}{below}" for plural in ("*", resource["plural"]) for below in ("", "/*")}
    wanted = {"operations": {"*", "UPDATE"}, "apiGroups": groups, "resources": names}
    return all(values.intersection(rule.get(part) or []) for part, values in wanted.items())


def _covered(pattern: str, known: Sequence[Resource]) -> list[Resource]:
    return [entry for entry in known if pattern in (entry["name"], f"*.{group_of(entry['name'])}", "*.*")]


def _unknown(pattern: str, survey: dict[str, Any]) -> Refusal:
    if group_of(pattern) in survey["aggregated"]:
        return Refusal(f"'{pattern}' is in an aggregated API, whose objects this API server does not store.")
    names = [entry["name"] for entry in survey["resources"]]
    if pattern.startswith("*"):
        names = ["*.*", *(f"*.{group_of(name)}" for name in names)]
    # A name without its group is nearer to its own resource than to any that is spelled like it.
    alike = [name for name in names if name.partition(".")[0] == pattern.lower().partition(".")[0]]
    return Refusal(
        f"'{printable(pattern)}' names nothing that the API server can rewrite. "
        + nearest(pattern.lower(), alike or names)
    )


def _progress_line(summary: RewriteSummary, dry_run: bool, trouble: str | None) -> str:
    if dry_run:
        line = f"Dry run: {summary.total:,} objects tried, {summary.count('altered'):,} would be altered"
    else:
        line = f"Rewrite: {summary.rewritten:,} rewritten, {summary.unchanged:,} unchanged, {summary.gone:,} gone"
    return printable(f"{line}, {summary.refused_count:,} refused" + (f"; waiting: {trouble}" if trouble else ""))


def _mutations(summary: RewriteSummary, resources: Sequence[Resource]) -> list[str]:
    """Name the objects that would be altered. Not knowing is no pass, so one whose dry run failed is named too."""
    suspects = {entry["name"]: printable(" or ".join(entry["mutators"])) for entry in resources if entry["mutators"]}
    sentences = [
        f"{entry.subject} would be altered in {printable(entry.reason)} by {suspects[entry.resource]}."
        for entry in sorted(summary.named.get("altered", []), key=str)
    ] + [
        f"{entry.subject} might be altered by {suspects[entry.resource]}, as its dry run failed "
        f"({printable(entry.reason)})."
        for entry in sorted(summary.named.get("failed", []), key=str)
        if entry.resource in suspects
    ]
    total = sum(summary.counts[name][kind] for name in suspects for kind in ("altered", "failed"))
    return sentences + ([f"The same holds for {total - len(sentences):,} more."] if total > len(sentences) else [])


@dataclass(frozen=True)
class EtcdRoom:
    """Keeps a rewrite gentle with etcd. `quota` is for members that do not tell their own."""

    fleet: Fleet
    host: str
    stores: Sequence[dict[str, Any]]
    quota: int | None = None

    def limits(self, resources: Sequence[str]) -> dict[str, Any]:
        """Return the arguments with which a slice of a rewrite of these resources keeps within etcd's means."""
        request = Change("etcd_largest_value", stores=self.stores, folders=sorted(map(folder_of, resources)))
        largest = self.fleet.call(self.host, request, SLOW_SECONDS)
        return {
            "page_size": max(1, min(PAGE_SIZE, LIST_BYTES // (largest or 1))),
            "room": {"stores": self.stores, "quota": self.quota, "largest": largest},
        }

    def compact(self) -> None:
        self.fleet.call(self.host, Change("etcd_make_room", stores=self.stores), 2 * SLOW_SECONDS)


@dataclass
class RewriteJob:
    fleet: Fleet
    host: str
    options: RewriteOptions
    progress: Progress
    server: dict[str, Any] | None = None
    room: EtcdRoom | None = None

    def find_mutations(self, resources: Sequence[str]) -> list[str]:
        """Return sentences that name objects which mutating admission would alter. It sends only dry runs."""
        return self._dry_run_suspects(self._resolve(resources, with_mutators=True))

    def rehearse(self, resources: Sequence[str]) -> RewriteSummary:
        """Do `rewrite` in dry runs. They do not tell what is under an old key, so nothing counts as rewritten."""
        resolved = self._resolve(resources, with_mutators=not self.options.allow_mutation)
        summary = self._run(resolved, dry_run=True)
        self._refuse_mutations(_mutations(summary, resolved))
        return summary

    def rewrite(self, resources: Sequence[str]) -> RewriteSummary:
        """Store every object again. Those that the server refuses are in the summary, and do not stop the others."""
        resolved = self._resolve(resources, with_mutators=not self.options.allow_mutation)
        self._refuse_mutations(self._dry_run_suspects(resolved))
        return self._run(resolved, dry_run=False)

    def _dry_run_suspects(self, resources: Sequence[Resource]) -> list[str]:
        suspects = [entry for entry in resources if entry["mutators"]]
        return _mutations(self._run(suspects, dry_run=True), suspects)

    def _refuse_mutations(self, mutations: list[str]) -> None:
        if mutations:
            quoted = " ".join(mutations[:MUTATIONS_QUOTED])
            more = " There are more." if len(mutations) > MUTATIONS_QUOTED else ""
            raise Refusal(
                f"Nothing was written, since a write would not leave every object as it is. {quoted}{more} "
                f"Exempt these objects from mutation, or consent with {self.options.consent_name}: true."
            )

    def _resolve(self, resources: Sequence[str], with_mutators: bool) -> list[Resource]:
        """Return each resource once, with the mutating webhooks and policies that could see a write to it."""
        if isinstance(resources, str) or not resources or not all(isinstance(r, str) and r for r in resources):
            raise Refusal("resources must be a list of names, such as secrets, widgets.example.com or *.apps.")
        patterns = [normalised(pattern) for pattern in resources]
        survey = self._survey(None if "*.*" in patterns else sorted(set(map(group_of, patterns))), with_mutators)
        found: dict[str, Resource] = {}
        for pattern in patterns:
            if not (covered := _covered(pattern, survey["resources"])):
                raise _unknown(pattern, self._survey(None, with_mutators=False))
            for entry in covered:
                seen_by = [m["name"] for m in survey["mutators"] if any(_matches(rule, entry) for rule in m["rules"])]
                found[entry["name"]] = {**entry, "mutators": seen_by, "compare": bool(seen_by)}
        return list(found.values())

    def _run(self, resources: Sequence[Resource], dry_run: bool) -> RewriteSummary:
        summary, cursor = RewriteSummary({entry["name"]: Counter() for entry in resources}), None
        sent = [{**entry, "mutators": None, "compare": dry_run and entry["compare"]} for entry in resources]
        pace: dict[str, Any] = {"concurrency": self.options.concurrency, "rate": self.options.rate}
        while sent:
            try:
                if self.room and cursor is None:
                    pace.update(self.room.limits([entry["name"] for entry in resources]))
                part = self._call("rewrite_slice", resources=sent, dry_run=dry_run, cursor=cursor, **pace)
                summary.add(part)
                if part["failure"]:
                    raise HostFailure(self.host, *part["failure"])
                if self.room and part["cursor"] and part["compaction_due"]:
                    self.progress("Compacting etcd, to free the room that the objects' old copies take.")
                    self.room.compact()
            except HostFailure as failure:
                done = "Nothing was written" if dry_run else f"{summary.rewritten:,} objects had been rewritten"
                message = f"{str(failure).rstrip('.')}. {done}; it is safe to run again."
                raise Stopped(message, summary, failure.kind) from None
            cursor = part["cursor"]
            self.progress(_progress_line(summary, dry_run, cursor and cursor["client"]["trouble"]))
            if cursor is None:
                break
        return summary

    def _survey(self, groups: list[str] | None, with_mutators: bool) -> dict[str, Any]:
        cursor = None
        while True:
            survey = self._call("rewrite_survey", groups=groups, with_mutators=with_mutators, cursor=cursor)
            if (cursor := survey.get("cursor")) is None:
                return survey
            self.progress(printable(f"Waiting: {cursor['trouble']}"))

    def _call(self, operation: str, **arguments: Any) -> Any:
        timeout = self.options.timeout
        request = Change(operation, server=self.server, seconds=SLICE_SECONDS, patience=timeout, **arguments)
        # A try that starts at the end of a slice can take a few requests.
        return self.fleet.call(self.host, request, SLICE_SECONDS + timeout + 3 * REQUEST_SECONDS)

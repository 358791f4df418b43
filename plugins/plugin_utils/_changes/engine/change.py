"""What every run of a change begins and ends with: its hosts, the lock, the journal and the history."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ..._analysis.serving.progress import Awaited
from ..._base.errors import Refusal
from ..._base.text import listed, unique
from ..._installers.context import RunContext
from ..._model.changes import ENDPOINT_MOVE, ChangeKind
from ..._transport.fleet import HostFailure
from .api import ApiHosts
from .journal import (
    Record,
    hosts_with_journal,
    put_records,
    read_stored,
    refuse_if_another_is_unfinished,
    state_request,
)
from .lock import Lock
from .narration import Narrator
from .waiting import GRACE, TIMEOUT, Waiter

HOST_SECONDS = 60


def control_plane_and_etcd(context: RunContext) -> list[str]:
    """Return the hosts that no change can do without, but for those that are gone for good."""
    hosts = unique([*context.installer.control_plane, *context.run.group("etcd")])
    return [host for host in hosts if host not in context.lost]


def _entries(history: Record) -> list[dict[str, Any]]:
    return [{**entry, "id": entry["id"]} for entry in history["finished"]]


def _journal(record: Record) -> dict[str, Any]:
    return {**record, "id": record["id"], "revision": int(record["revision"])}


class ChangeRun:
    """One run. `hosts` keep the lease and the records, and must all answer. Creating it changes nothing."""

    def __init__(self, context: RunContext, kind: ChangeKind, hosts: Sequence[str], narrator: Narrator) -> None:
        self.context, self.kind, self.hosts, self.narrator = context, kind, list(hosts), narrator
        self.settings = settings = context.settings
        self.has_begun = False
        if context.installer.is_openshift:
            raise Refusal(f"{kind.playbook} is for Kubespray and kubeadm clusters, and not for OpenShift 3.")
        if not hosts:
            raise Refusal("Every control-plane host is in belay_lost_hosts.")
        within_limit = context.run.hosts_within_limit()
        if left_out := [host for host in hosts if host not in within_limit]:
            raise Refusal(f"--limit leaves out {listed(left_out)}, which must take part. Run without it.")
        self._lock = Lock(settings.first_set("belay_lease", "belay_encryption_lease"), "change", "belay_lease")
        # For one module run. A short belay_timeout is meant for waits, and must not cut a change off.
        self.timeout = max(settings.timeout(HOST_SECONDS), HOST_SECONDS)
        # Empty until the lock is taken, so that a plan writes nothing on a host.
        self._claim: dict[str, Any] = {}
        self.fleet = context.fleet_leasing(self.hosts, self._claim)
        self.api = ApiHosts(context, self.fleet, self.timeout)
        # The replies to `state_request`, from the start of the run.
        self.states = self._read_states()
        self._lock.refuse_if_held(self._leases())
        # The endpoint may be a dead host's, without which the rotation cannot go on.
        refuse_if_another_is_unfinished(kind, self.states, kind is ENDPOINT_MOVE and bool(context.lost))
        entries = [entry for own in read_stored(self.states, kind.folder, "history", _entries) for entry in own]
        finished = {entry["id"]: entry for entry in entries}
        # Oldest first, since an id begins with its time.
        self.history = [finished[name] for name in sorted(finished)]
        journals = read_stored(self.states, kind.folder, "journal", _journal)
        # A run may have died between two hosts, or a host may have been away.
        unfinished = [journal for journal in journals if journal["id"] not in finished]
        self.journal = max(unfinished, key=lambda journal: (journal["id"], journal["revision"]), default=None)
        # The journal of a change that is in the history. `finish` removes it.
        self.has_leftovers = len(unfinished) < len(journals)

    def _read_states(self) -> dict[str, Record]:
        try:
            return self.fleet.call_all(dict.fromkeys(self.hosts, state_request(self.kind.folder)), self.timeout)
        except HostFailure as failure:
            if failure.kind != "no_contact":
                raise
            raise Refusal(
                f"{failure.host} cannot be reached ({failure.reason.rstrip('.')}). "
                "If it is gone for good, add it to belay_lost_hosts."
            ) from None

    def _leases(self) -> dict[str, Any]:
        return {host: state["lease"] for host, state in self.states.items()}

    def waiter(self) -> Waiter:
        return Waiter(self.settings.timeout(TIMEOUT), GRACE, self.narrator.progress)

    def wait(self, look: Callable[[], Iterable[Awaited]], advice: str) -> None:
        """Look until nothing is awaited. Refuse, with this advice, if that does not come about."""
        if (ending := self.waiter().wait(lambda: list(look()))).cause:
            raise Refusal(f"{ending.message} {advice}")

    def is_unfinished(self, kind: ChangeKind) -> bool:
        return bool(hosts_with_journal(kind, self.states))

    @contextlib.contextmanager
    def _claiming(self) -> Iterator[None]:
        self._claim.update(self._lock.claim)
        try:
            yield
        finally:
            self._claim.clear()

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        with self._claiming(), self._lock.held(self.fleet, self._leases(), self.timeout):
            now, records = self._read_states(), ("journal", "history", "unfinished")
            if any(now[host][name] != self.states[host][name] for host in self.hosts for name in records):
                raise Refusal("Another change came and went while this one made its plan. Run this again.")
            self.has_begun = True
            yield

    def save(self, journal: Record) -> None:
        """Write the journal, which has an `id`, to every host. The guard blocks the installer from then on."""
        self.journal = {**journal, "revision": self.journal["revision"] + 1 if self.journal else 1}
        put_records(self.fleet, self.hosts, {self.kind.journal: self.journal}, self.timeout)

    def finish(self, entry: Record | None) -> None:
        """End the change. `entry`, with the journal's `id`, is in every host's history before any journal goes."""
        self.history += [dict(entry)] if entry else []
        history = {f"{self.kind.folder}/history.json": {"finished": self.history}}
        put_records(self.fleet, self.hosts, history, self.timeout)
        put_records(self.fleet, self.hosts, {self.kind.journal: None}, self.timeout)
        self.journal, self.has_leftovers = None, False

"""The hosts of a change of credentials, as last read, and the loop that takes a planner's steps on them."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Sequence

from ..._analysis.trust.graph import doubts
from ..._base.errors import Refusal, Unknown
from ..._base.text import unique
from ..._kube.static_pod import APISERVER
from ..._model.credentials import ETCD, KUBELET, HostCredentials, in_restart_order
from ..._model.trust import CertificateRole
from ..._observe.credentials import CredentialReader
from ..._transport.fleet import Change
from ..engine.backup import Backup, backup_dir
from ..engine.change import ChangeRun
from ..engine.programs import Programs
from .edits import HostStep, Step
from .forecast import Planner, describe, forecast
from .keys import SharedKeys
from .writer import write

_SERVERS = {CertificateRole.API: APISERVER, CertificateRole.ETCD: ETCD, CertificateRole.KUBELET: KUBELET}


def _not_serving_their_files(host: HostCredentials) -> tuple[str, ...]:
    trust, behind = host.trust, []
    for role, program in _SERVERS.items():
        pair = trust.pair(role)
        served = trust.pem(trust.served.get(pair.certificate)).leaf if pair else None
        if pair and served and served != trust.pem(pair.certificate).leaf and program in host.programs:
            behind.append(program)
    return in_restart_order(behind)


def _unseen(host: HostCredentials) -> dict[str, str]:
    """Return the servers whose handshake gave no certificate, each with the reason."""
    trust, unseen = host.trust, {}
    for role, program in _SERVERS.items():
        pair = trust.pair(role)
        if pair is None or program not in host.programs:
            continue
        if pair.certificate in trust.served:
            if (served := trust.pem(trust.served[pair.certificate])).leaf is None:
                unseen[program] = served.doubt or "it presents no certificate"
        elif program == KUBELET and not host.is_image and trust.pem(pair.certificate).leaf:
            unseen[program] = "its port does not answer"
    return unseen


class Site:
    """Creating it reads every node, and changes nothing."""

    def __init__(self, change: ChangeRun) -> None:
        self.change, context = change, change.context
        self.batch_size = change.settings["belay_batch_size"]
        if self.batch_size < 1:
            raise Refusal(f"belay_batch_size is {self.batch_size}, but must be at least 1.")
        self._reader = CredentialReader(
            change.fleet, context.installer, context.installer.control_plane, change.timeout
        )
        self.hosts: dict[str, HostCredentials] = {}
        # The workers that are left as they are, each with the reason.
        self.away: dict[str, str] = {}
        workers = [host for host in context.all_nodes() if host not in (*change.hosts, *context.lost)]
        within_limit = context.run.hosts_within_limit()
        self.away.update({host: "--limit leaves it out" for host in workers if host not in within_limit})
        self.read([*change.hosts, *(host for host in workers if host not in self.away)], may_be_away=workers)
        if not self.servers:
            raise Refusal("No control-plane host has an API server yet.")
        own_server = context.installer.own_server
        change.api.use_own_servers(
            {host.name: own_server(host.name, host.programs[APISERVER].pod) for host in self.servers}
        )
        self.keys = SharedKeys(change, self.hosts)
        self.programs = Programs(change, self.hosts)
        self.programs.look({name: list(host.programs) for name, host in self.hosts.items()})

    @property
    def servers(self) -> list[HostCredentials]:
        """Return the hosts that have an API server."""
        return [host for host in self.hosts.values() if APISERVER in host.programs]

    @property
    def clock(self) -> float:
        """Return the time on the control plane, whose clock judges certificates. The controller's may differ."""
        return self._clock_offset + time.monotonic()

    def read(self, hosts: Sequence[str], may_be_away: Sequence[str] = ()) -> None:
        for name, host in self._reader.read(hosts).items():
            problem = host.reason if isinstance(host, Unknown) else next(iter(doubts(host.trust)), "")
            if problem and name not in may_be_away:
                raise Refusal(f"{name} cannot be read: {problem}.")
            if problem or isinstance(host, Unknown):
                self.leave_out(name, problem)
            else:
                self.hosts[name] = host
                if APISERVER in host.programs:
                    self._clock_offset = host.trust.clock - time.monotonic()

    def leave_out(self, host: str, reason: str) -> None:
        self.hosts.pop(host, None)
        self.away[host] = reason

    def leave_out_broken_workers(self, but: Sequence[str] = ()) -> None:
        """Leave alone each worker whose kubelet was down before any edit. Its restart could prove nothing."""
        for name, host in list(self.hosts.items()):
            if host.is_worker and self.programs.is_down(name, KUBELET) and not host.owed and name not in but:
                self.leave_out(name, f"its kubelet is down ({self.programs.states[name, KUBELET].status.problem})")

    def require_healthy_members(self) -> None:
        """Refuse if a program of the control plane or of etcd is down, unless an earlier run has yet to restart it."""
        for (host, name), state in self.programs.states.items():
            own = self.hosts.get(host)
            if own and not own.is_worker and not own.owed and "/" not in name and self.programs.is_down(host, name):
                raise Refusal(
                    f"{host}: {name} is not healthy: {state.status.problem}. belay.k8s.verify may name the cause."
                )

    def backup_folder(self, change_id: str) -> str:
        return f"{backup_dir(self.change.context)}/{change_id}-{posixpath.basename(self.change.kind.folder)}"

    def plan(self, planner: Planner) -> list[Step]:
        """Return all the steps. Refuse if one would break trust, or needs a restart that cannot be made."""
        steps = [step for step, _hosts in forecast(self.hosts, planner)]
        for step in steps:
            self.programs.require_ways_to_restart({own.host: own.restarts for own in step.hosts})
        return steps

    def show(self, steps: list[Step], before: Sequence[str] = (), after: Sequence[str] = ()) -> None:
        for host, reason in self.away.items():
            self.change.narrator.say(f"{host} is left out: {reason}.", "Note: ", "warning")
        if lines := [*before, *describe(steps), *after]:
            self.change.narrator.items("Plan:", lines, numbered=True)
        restarted = {name for step in steps for own in step.hosts for name in own.restarts}
        if len(self.servers) == 1 and APISERVER in restarted:
            self.change.narrator.say("There is one API server, so the API is away while that restarts.", "Note: ")

    def finish_pending_edits(self) -> None:
        if torn := [name for name, host in self.hosts.items() if host.has_pending_edit]:
            self.change.fleet.call_all(dict.fromkeys(torn, Change("finish_edit")), self.change.timeout)
            self.read(torn)

    def prove_served(self) -> None:
        """See that each server presents the certificate in its file. One that has not loaded it is restarted."""
        self.read([name for name in self.hosts if self._running_unseen(name)])
        for name in list(self.hosts):
            if behind := _not_serving_their_files(self.hosts[name]):
                self.take(Step("Restart what has not loaded its certificate", (HostStep(name, (), behind),)), "")
            if behind and (behind := _not_serving_their_files(self.hosts[name])):
                raise Refusal(
                    f"{name}: {behind[0]} does not present the certificate in its file, even after a restart."
                )
            for program, reason in self._running_unseen(name).items():
                text = f"{name}: the certificate that {program} presents was not seen: {reason}."
                # A kubelet is restarted for each new certificate. The others are trusted to load theirs.
                if program != KUBELET:
                    raise Refusal(f"{text} Run this again when it answers.")
                self.change.narrator.say(text, "Not proved: ", "warning")

    def _running_unseen(self, host: str) -> dict[str, str]:
        unseen = _unseen(self.hosts[host]).items()
        return {name: reason for name, reason in unseen if not self.programs.states[host, name].is_stopped}

    def back_up_etcd(self, change_id: str, folder: str) -> str:
        """Take a snapshot of each etcd, unless an earlier attempt has. Return the host that has them."""
        backup, first = Backup(self.change.fleet, folder, self.change.timeout), self.servers[0]
        if holder := backup.snapshot_holder(host.name for host in self.servers):
            return holder
        backup.save_files(change_id, {first.name: {}})
        backup.save_etcd(first.name, first.programs[APISERVER].pod.etcd_stores())
        return first.name

    def write(self, step: Step, backup_folder: str) -> None:
        """Make a step's edits, and no restart. The hosts keep a list of those that they owe."""
        write(self.change, self.hosts, step.hosts, self.keys, backup_folder, self.clock)
        self.read([own.host for own in step.hosts if own.edits])

    def take(self, step: Step, backup_folder: str) -> None:
        names = [own.host for own in step.hosts]
        self.change.narrator.say(f"{step.title}: {', '.join(names)}", indent=4)
        for own in step.hosts:
            if not self.hosts[own.host].is_worker:
                self.programs.make_way(own.host, own.restarts)
        self.write(step, backup_folder)
        wanted = {own.host: unique([*own.restarts, *self.hosts[own.host].owed]) for own in step.hosts}
        if any(wanted.values()):
            self.programs.restart(wanted)
            self.read(names)

    def carry_out(self, planner: Planner, backup_folder: str) -> None:
        """Take one step after another, each planned on what the one before has really left."""
        self.finish_pending_edits()
        taken: set[Step] = set()
        while True:
            # A kubelet may have renewed its certificate since its host was read.
            step = planner(self.hosts)
            if step and (aged := [own.host for own in step.hosts if self._was_read_long_ago(own.host)]):
                self.read(aged)
                step = planner(self.hosts)
            if step is None:
                return
            if step in taken:
                raise Refusal(f"{step.hosts[0].host} is as it was after the step '{step.title}'. Something undoes it.")
            taken.add(step)
            self.take(step, backup_folder)

    def _was_read_long_ago(self, host: str) -> bool:
        return abs(self.clock - self.hosts[host].trust.clock) > 30

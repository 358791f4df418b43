"""Takes the steps of a move, and proves each."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..._analysis.serving.progress import Awaited
from ..._base.errors import Refusal
from ..._base.text import listed, unique
from ..._kube.x509.chains import covers
from ..._model.trust import CertificateRole
from ..._transport.fleet import Change, Request, successful
from ..credentials import edits
from ..credentials.keys import authorities, issuer_of
from ..credentials.writer import edit_request
from ..engine.backup import Backup, copies_of
from ..engine.restart import DidNotComeBack
from . import steps
from .files import served_certificate
from .model import Route, Situation
from .objects import move_object
from .planner import Planner
from .proofs import prove
from .records import history_entry, journal_record
from .rollout import Rollout
from .steps import Move
from .survey import Survey


class Executor:
    def __init__(self, survey: Survey, change_id: str) -> None:
        self._survey, self._site, self._change = survey, survey.site, survey.site.change
        self._fleet, self._say = self._change.fleet, self._change.narrator.progress
        self._id = change_id
        self.backup_folder = self._site.backup_folder(change_id)

    def take(self, step: steps.Step, planner: Planner) -> Situation:
        """Take the step, and return the situation after it."""
        situation = planner.situation
        if isinstance(step, steps.Prove):
            views, services = self._survey.views, self._survey.services()
            proofs = prove(self._fleet, step.routes, views, planner.pins, planner.old, services, self._change.timeout)
            return replace(situation, proofs={**situation.proofs, **proofs})
        if isinstance(step, steps.Record):
            self._change.save(journal_record(step.journal))
        elif isinstance(step, steps.BackUp):
            self._say(f"Backup: {self._site.back_up_etcd(self._id, self.backup_folder)}:{self.backup_folder}")
        elif isinstance(step, steps.ExtendNames):
            self._extend_names(step)
        elif isinstance(step, steps.MoveHosts):
            self._move_hosts(step)
        elif isinstance(step, steps.MoveObject):
            move_object(self._survey.call_api, step.move)
        elif isinstance(step, steps.ReplacePods):
            Rollout(self._survey.call_api, step.workload.name, self._survey.node_names).run(self._change.waiter())
        elif isinstance(step, steps.AwaitSignatures):
            self._await_signatures()
        elif situation.journal:
            self._change.finish(history_entry(situation.journal, step.retired))
        return step.after(situation)

    def _extend_names(self, step: steps.ExtendNames) -> None:
        site = self._site
        trust = site.hosts[step.host].trust
        pair = trust.pair(CertificateRole.API)
        if pair is None:
            raise Refusal(f"{step.host}: the API server's static pod names no certificate.")
        leaf, *chain = trust.pem(pair.certificate).certificates
        issuer = issuer_of(leaf, authorities(site.hosts))
        if issuer is None:
            raise Refusal(f"{step.host}: {pair.certificate} is from a CA that no host has.")
        if not all(covers(leaf, name) for name in step.names):
            edit = edits.Reissue(pair, issuer, tuple(chain), more_names=step.names)
            site.write(edits.Step(str(step), (edits.HostStep(step.host, (edit,)),)), self.backup_folder)

        def look() -> list[Awaited]:
            site.read([step.host])
            served = served_certificate(site.hosts[step.host].trust)
            is_loaded = served is not None and all(covers(served, name) for name in step.names)
            return (
                [] if is_loaded else [Awaited(step.host, "its API server still presents the certificate from before")]
            )

        self._change.wait(look, "No client was moved. Restart that API server, and run this again.")

    def _send(self, requests: dict[str, list[Request]]) -> None:
        for replies in self._fleet.ask(requests, self._change.timeout).values():
            successful(replies)

    def _edit_request(self, host: str, moves: Iterable[Move], restarts: Sequence[str]) -> Change:
        view = self._survey.views[host]
        wire = [
            {"path": holder.name, "field": "server", "was": text, "text": to.url}
            for holder, to in moves
            if holder.host == host and view.is_kubeconfig(holder.name)
            for text in view.spellings(holder.name, holder.endpoint)
        ]
        expected = {edit["path"]: view.found["files"][edit["path"]]["digest"] for edit in wire}
        return edit_request(host, wire, expected, restarts, self.backup_folder)

    def _move_hosts(self, step: steps.MoveHosts) -> None:
        views = self._survey.views
        owes = {host: [reader.name for reader in sorted(step.owes) if reader.host == host] for host in step.hosts}
        restarts = {host: [reader.name for reader in step.restarts if reader.host == host] for host in step.hosts}
        for host in (host for host in step.hosts if views[host].trust.is_master):
            self._site.programs.make_way(host, restarts[host])
        texts = [move for move in step.moves if not views[move.holder.host].is_kubeconfig(move.holder.name)]
        copies = {host: {f"{copies_of(host)}/etc/hosts": "/etc/hosts"} for host in step.pins}
        for holder, _to in texts:
            copies.setdefault(holder.host, {})[f"{copies_of(holder.host)}{holder.name}"] = holder.name
        Backup(self._fleet, self.backup_folder, self._change.timeout).save_files(self._id, copies)
        # Each in a run of its own, since a host goes on with a batch after a failure.
        self._send({host: [Change("note_restarts", owed=owes[host], done=[])] for host in step.pins})
        self._send({host: [Change("pin_name", name=pin.name, address=pin.address)] for host, pin in step.pins.items()})
        requests: dict[str, list[Request]] = {
            host: [self._edit_request(host, step.moves, owes[host])]
            for host in unique(move.holder.host for move in step.moves)
        }
        for holder, to in texts:
            change = {"path": holder.name, "old": str(holder.endpoint), "new": str(to)}
            requests[holder.host].append(Change("repoint_kubeadm_file", default_port=self._survey.port, **change))
        self._send(requests)
        try:
            if any(restarts.values()):
                self._site.programs.restart(restarts)
        except DidNotComeBack as failure:
            raise Refusal(f"{failure} {self._put_back(step)}") from None

    def _put_back(self, step: steps.MoveHosts) -> str:
        """Return programs that did not come back to the endpoint from before, before their pods are evicted."""
        moves = [move for move in step.moves if set(move.holder.readers) & set(step.restarts)]
        routes = unique(Route(holder.host, holder.endpoint) for holder, _to in moves if holder.endpoint)
        proofs = prove(self._fleet, routes, self._survey.views, {}, (), {}, self._change.timeout)
        if not moves or any(proof.problem for proof in proofs.values()):
            return "Mend that, and run this again."
        hosts = unique(move.holder.host for move in moves)
        restarts = {host: [reader.name for reader in step.restarts if reader.host == host] for host in hosts}
        with contextlib.suppress(Refusal):
            self._survey.read_files(hosts)
            back = [Move(replace(holder, endpoint=to), holder.endpoint) for holder, to in moves if holder.endpoint]
            self._send({host: [self._edit_request(host, back, restarts[host])] for host in hosts})
            self._site.programs.restart_together(restarts)
            return (
                f"On {listed(hosts)}, the old endpoint was put back, and works. A firewall by process or a unit's "
                "IPAddressAllow may keep only that program from the new one. Mend that, and run this again."
            )
        return f"On {listed(hosts)}, putting the old endpoint back did not help either."

    def _await_signatures(self) -> None:
        def look() -> list[Awaited]:
            return [
                Awaited("cluster-info", f"it is not signed for the token {token}")
                for token in self._survey.unsigned_tokens()
            ]

        self._change.wait(
            look,
            "The controller manager's bootstrapsigner signs it. Mend that or delete the token, and run this again.",
        )

"""Carries out the phases of a rotation under the lock: the planner's steps, and the proofs between them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..._analysis.serving.progress import Awaited
from ..._kube.static_pod import APISERVER
from ..._kube.x509.chains import Chain
from ..._model.changes import PREPARED
from ..._model.credentials import CONTROLLER_MANAGER, ETCD, ETCD_EVENTS, KEPT_KEYS
from ..._transport.fleet import Change
from ..credentials import published
from ..credentials.edits import HostStep, Remove, Step
from ..credentials.site import Site
from .beginning import beginnings, clear_away, forget_beginning, note_beginning
from .holders import Holder
from .model import DROPPING, PREPARING, PROVED, SERVICE_ACCOUNT, Journal
from .planner import RotationPlanner, is_in_use, with_both, without_old
from .pods import let_pods_read_their_tokens, renew_tokens
from .trials import Trials

# Its script would take the second CA out of kubeconfigs and serving chains.
# https://github.com/kubernetes-sigs/kubespray/blob/v2.30.0/roles/kubernetes/control-plane/templates/k8s-certs-renew.sh.j2
RENEWAL_TIMER = "k8s-certs-renew.timer"
# kubeadm hands the shared keys to joining members in it, for two hours.
_UPLOADED_KEYS = "/api/v1/namespaces/kube-system/secrets/kubeadm-certs"


def hosts_with_renewal_timer(site: Site) -> list[str]:
    request = Change("switch_timer", unit=RENEWAL_TIMER, on=None)
    replies = site.change.fleet.call_all({host.name: request for host in site.servers}, site.change.timeout)
    return [host for host, is_on in replies.items() if is_on]


def _to_undo_first(site: Site) -> frozenset[str]:
    """Return the hosts that an edit may have broken, and that a restart would then not bring back."""
    is_resumed = site.change.journal and site.change.journal["is_rollback"]
    return frozenset(
        name
        for name, host in site.hosts.items()
        if (host.owed and (host.is_worker or not is_resumed))
        or (not host.is_worker and any(site.programs.is_down(name, program) for program in host.programs))
    )


class Executor:
    def __init__(self, site: Site, journal: Journal) -> None:
        self._site, self._change, self._api, self.journal = site, site.change, site.change.api, journal
        broken = _to_undo_first(site) if journal.is_rollback else frozenset()
        self.planner = RotationPlanner(journal.underway, journal.is_rollback, site.batch_size, broken)
        self._trials = Trials(site, journal.underway)

    def _save(self, **fields: Any) -> None:
        self.journal = replace(self.journal, **fields)
        self._change.save(self.journal.as_record())

    def _wait(self, look: Callable[[], Sequence[Awaited]]) -> None:
        self._change.wait(look, "Run this again when the cause is gone.")

    def _switch_timers(self, on: bool) -> None:
        hosts = [host for host in self.journal.timers if host in self._site.hosts]
        self._change.fleet.call_all(
            dict.fromkeys(hosts, Change("switch_timer", unit=RENEWAL_TIMER, on=on)), self._change.timeout
        )

    def with_both(self, certificates: Chain) -> Chain:
        return functools.reduce(with_both, self.journal.underway, certificates)

    def _without_old(self, certificates: Chain) -> Chain:
        return functools.reduce(without_old, self.journal.underway, certificates)

    def _unpublished(self, wanted: Callable[[Chain], Chain], text: str) -> list[Awaited]:
        """Return the ConfigMaps that controllers have yet to bring up to date. A missing one is made with both CAs."""
        bundles = {
            f"{name} in extension-apiserver-authentication": own
            for name, own in published.authentication_bundles(self._api).items()
        }
        managers = (state for (_host, name), state in self._site.programs.states.items() if name == CONTROLLER_MANAGER)
        if any(not state.is_stopped for state in managers):
            bundles |= {
                f"{namespace}/kube-root-ca.crt": own for namespace, own in published.bundles_of_pods(self._api).items()
            }
        return [Awaited(name, text) for name, own in bundles.items() if wanted(own) != own]

    def _discard_uploaded_keys(self) -> None:
        self._api.call(Change, "api_send", method="DELETE", path=_UPLOADED_KEYS, tolerated=[404])

    def _prove_both_trusted(self) -> None:
        published.update_cluster_info(self._api, self.with_both)
        if in_use := [change for change in self.journal.underway if is_in_use(self._site.hosts, change)]:
            trials = Trials(self._site, in_use)
            self._wait(lambda: trials.not_accepting_both([APISERVER, ETCD, ETCD_EVENTS]))
            trials.end()
            self._wait(lambda: self._unpublished(self.with_both, "it does not have both CAs yet"))

    def switch(self) -> None:
        """Make both trusted, and the one that stays used."""
        site, folder = self._site, self.journal.backup_folder
        site.finish_pending_edits()
        is_new = self._change.journal is None
        if is_new:
            if begun := beginnings(self._change):
                clear_away(self._change, begun)
                site.read(self._change.hosts)
            note_beginning(self._change, self.journal)
            site.back_up_etcd(self.journal.id, folder)
        # The journal names keys that only these files have.
        site.write(self.planner.keeping(site.hosts), folder)
        timers = sorted({*self.journal.timers, *hosts_with_renewal_timer(site)})
        self._save(
            phase=PREPARING, timers=timers, untouched=[host for host in self.journal.untouched if host in site.away]
        )
        if is_new or beginnings(self._change):
            forget_beginning(self._change)
        self._switch_timers(on=False)
        if self.journal.is_rollback and not self.journal.was_used:
            return
        site.carry_out(self.planner.trusting, folder)
        if not self.journal.is_rollback:
            self._prove_both_trusted()
            self._save(was_used=True)
        site.carry_out(self.planner.switching, folder)
        site.prove_served()
        self._discard_uploaded_keys()
        self._save(switched=self.journal.switched or site.clock)

    def renew_tokens(self) -> list[Holder]:
        change = next((change for change in self.journal.underway if change.kind == SERVICE_ACCOUNT), None)
        return renew_tokens(self._site, change.old) if change else []

    def rest(self) -> None:
        self._site.programs.pacing.at_the_end()
        self._save(phase=PREPARED)

    def _prune(self) -> list[Awaited]:
        published.update_cluster_info(self._api, self._without_old)
        published.prune_authentication(self._api, self._without_old)
        return self._unpublished(self._without_old, "it still has the CA that is to go")

    def drop(self) -> None:
        """Take the credential that goes from every host and from the cluster, prove it, and end the rotation."""
        site = self._site
        if self.journal.phase != PROVED:
            has_given_tokens = SERVICE_ACCOUNT in self.journal.kinds and self.journal.was_used
            if self.journal.is_rollback and has_given_tokens and self.journal.phase != DROPPING:
                let_pods_read_their_tokens(site)
            self._save(phase=DROPPING)
            site.carry_out(self.planner.dropping, self.journal.backup_folder)
            site.prove_served()
            self._discard_uploaded_keys()
            self._wait(self._prune)
            self._wait(self._trials.not_refusing_the_old)
            self._trials.end()
            self._change.narrator.say(
                f"{self._trials.tried} ports of servers refuse what was dropped, and accept what stays.", "Proved: "
            )
            for server in self._trials.open:
                self._change.narrator.say(f"{server} accepts a stranger's credential too.", "Not proved: ", "warning")
            self._save(phase=PROVED)
        kept = {
            name: [Remove(path) for path in host.files if path.startswith(f"{KEPT_KEYS}/")]
            for name, host in site.hosts.items()
        }
        site.write(
            Step("", tuple(HostStep(name, tuple(edits)) for name, edits in kept.items())), self.journal.backup_folder
        )
        self._switch_timers(on=True)
        site.programs.pacing.at_the_end()
        self._change.finish(self.journal.as_finished())

"""One run of rotate_credentials: what is asked, what is unfinished, the plan, and what the operator is told."""

from __future__ import annotations

import base64
import fnmatch
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..._base import local_files
from ..._base.errors import Refusal
from ..._base.text import listed, printable
from ..._kube.static_pod import APISERVER
from ..._model.changes import PREPARED, ROTATION
from ..._transport.fleet import Request
from ..credentials.published import update_cluster_info
from ..credentials.site import Site
from ..engine.change import ChangeRun
from ..engine.journal import new_change_id
from ..engine.waiting import SHOWN_AT_MOST
from . import preconditions
from .beginning import beginnings, clear_away
from .executor import Executor
from .holders import CANNOT_BE_SEEN, Holder, Holders
from .model import CLUSTER_CA, DROPPING, KINDS, PREPARING, PROVED, Journal
from .pods import can_be_evicted, evict
from .successors import replacements_for

Result = dict[str, Any]
PREPARE, COMPLETE, ROLLBACK = "prepare", "complete", "rollback"


class Rotation:
    def __init__(self, change: ChangeRun) -> None:
        self._change, self._narrator, settings = change, change.narrator, change.settings
        self._phase, self._kinds = settings["belay_rotate_phase"], settings["belay_rotate"]
        label = settings["belay_rotate_label"]
        self._label = None if label is None else str(label)
        try:
            self._unfinished = Journal.read(change.journal) if change.journal else None
        except (KeyError, TypeError, ValueError):
            raise Refusal(f"{ROTATION.journal} is damaged. Copy it from another member.") from None
        target = settings["belay_rotate_kubeconfig"]
        self._kubeconfig = Path(target) if target else None
        if self._kubeconfig and (problem := local_files.write_problem(self._kubeconfig)):
            raise Refusal(f"belay_rotate_kubeconfig cannot be written: {problem}")

    def _nothing_to_do(self) -> Result | None:
        """Return the result where no rotation is unfinished and none is to begin."""
        history = [entry for entry in self._change.history if self._label in (None, entry["label"])]
        last = history[-1] if history else None
        named = f"The rotation '{self._label}'" if self._label else "The last rotation"
        if self._phase == ROLLBACK:
            if last and not last["is_rollback"]:
                raise Refusal(f"{named} is complete, and the old credentials are gone. It cannot be undone.")
            return {
                "phase": "rolled_back" if last else "none",
                "msg": "No rotation is unfinished, so there is nothing to undo.",
            }
        if last and not last["is_rollback"] and (self._label or self._phase == COMPLETE):
            covered = {*last.get("asked", ()), *last["retired"]}
            if others := [kind for kind in self._kinds if kind not in covered]:
                raise Refusal(
                    f"{named} is complete, but {listed(others)} was no part of it. "
                    "To rotate that, run belay_rotate_phase=prepare with a new belay_rotate_label."
                )
            return {"phase": "complete", "msg": f"{named} is complete already."}
        if self._phase == COMPLETE:
            raise Refusal("No rotation is prepared. Run this with belay_rotate_phase=prepare first.")
        if not self._kinds:
            raise Refusal(f"belay_rotate is empty. Name any of {', '.join(KINDS)}.")
        return None

    def _resumed(self, journal: Journal) -> Journal:
        """Return the unfinished rotation as this run takes it on. Refuse if another is asked for."""
        asked_for_another = self._kinds and set(self._kinds) != set(journal.asked)
        if asked_for_another or (self._label and self._label != journal.label):
            label = f" with the label '{journal.label}'" if journal.label else " without a label"
            raise Refusal(
                f"A rotation of {listed(journal.asked)}{label} is unfinished. Complete it or roll it back first."
            )
        if journal.is_rollback and self._phase != ROLLBACK:
            raise Refusal("A rollback is unfinished. Run this with belay_rotate_phase=rollback, and then begin anew.")
        if self._phase == ROLLBACK and not journal.is_rollback:
            if journal.phase in (DROPPING, PROVED):
                raise Refusal(
                    "Some hosts have dropped the old credentials already. Finish with belay_rotate_phase=complete."
                )
            return replace(journal, is_rollback=True, phase=PREPARING, switched=None)
        if self._phase == PREPARE and journal.phase in (DROPPING, PROVED):
            raise Refusal("This rotation is being completed. Run this with belay_rotate_phase=complete.")
        if self._phase == COMPLETE and journal.switched is None:
            raise Refusal("This rotation is not prepared yet. Run this with belay_rotate_phase=prepare first.")
        return journal

    def _new_journal(self, site: Site) -> Journal:
        preconditions.require_sound_trust(site)
        name = new_change_id()
        replacements = replacements_for(site, self._kinds, name)
        return Journal(
            name,
            self._label,
            list(self._kinds),
            replacements,
            site.backup_folder(name),
            site.clock,
            untouched=list(site.away),
        )

    def run(self, check_mode: bool) -> Result:
        change = self._change
        if self._unfinished is None and (result := self._nothing_to_do()):
            begun = beginnings(change)
            has_leftovers = change.has_leftovers or bool(begun)
            if has_leftovers and not check_mode:
                with change.locked():
                    if begun:
                        clear_away(change, begun)
                    if change.has_leftovers:
                        change.finish(None)
            return {"changed": has_leftovers, "holders": [], **result}
        resumed = self._unfinished and self._resumed(self._unfinished)
        site = Site(change)
        if self._phase != ROLLBACK:
            site.require_healthy_members()
        if any(site.programs.states[host.name, APISERVER].status.ready for host in site.servers):
            preconditions.leave_out_workers_that_are_not_ready(site)
        elif self._phase != ROLLBACK and not any(host.owed for host in site.servers):
            raise Refusal(
                "No API server is ready. If certificates have expired, run belay.k8s.renew_certificates first."
            )
        executor = Executor(site, resumed or self._new_journal(site))
        return (
            self._prepare(site, executor, check_mode)
            if self._phase == PREPARE
            else self._end(site, executor, check_mode)
        )

    def _planned(self, site: Site, executor: Executor, to_the_end: bool) -> bool:
        """Show the plan, and refuse what is unsafe. Return whether anything is left to do before the drop."""
        journal, planner = executor.journal, executor.planner
        has_begun_to_drop = journal.phase in (DROPPING, PROVED)
        steps = site.plan(
            planner.dropping if has_begun_to_drop else planner.to_the_end() if to_the_end else planner.switching
        )
        if steps and not planner.broken and not any(host.owed for host in site.hosts.values()):
            preconditions.require_all_of_etcd(site, journal)
        preconditions.require_openssl(site, steps)
        kinds = listed([f"{change.kind} (key {change.old} to {change.new})" for change in journal.underway])
        self._narrator.say(kinds + (f", resuming {journal.id}" if self._unfinished else ""), "Replacing: ")
        before = (
            []
            if self._unfinished
            else [f"Take a snapshot of etcd into {journal.backup_folder}, where each host also keeps its files."]
        )
        after = ["Prove that every server refuses what was dropped."] if to_the_end else []
        site.show(steps, before, after)
        if has_begun_to_drop:
            return False
        is_behind = planner.switching(site.hosts) is not None or bool(planner.keeping(site.hosts).hosts)
        # A restore of etcd may have taken cluster-info back.
        return (
            journal.phase != PREPARED
            or is_behind
            or update_cluster_info(self._change.api, executor.with_both, check_mode=True)
        )

    def _holders(self, site: Site, journal: Journal, more: list[Holder]) -> list[Holder]:
        found = {holder.name: holder for holder in [*more, *Holders(site, journal).find()]}
        patterns = self._change.settings["belay_rotate_ignore"]
        return [
            holder
            for name, holder in found.items()
            if not any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)
        ]

    def _tell_of(self, holders: list[Holder]) -> list[dict[str, str]]:
        alike: dict[tuple[str, str], list[str]] = {}
        for holder in holders:
            alike.setdefault((holder.reason, holder.fix), []).append(printable(holder.name))
        for (reason, fix), names in alike.items():
            more = (
                f", and {len(names) - 5 * SHOWN_AT_MOST} more in the task's result"
                if len(names) > 5 * SHOWN_AT_MOST
                else ""
            )
            self._narrator.say(
                f"{', '.join(names[: 5 * SHOWN_AT_MOST])}{more}: {printable(reason)}. {fix}", "Holder: ", "warning"
            )
        return [{"name": holder.name, "reason": holder.reason, "fix": holder.fix} for holder in holders]

    def _hand_out_kubeconfig(self, site: Site, journal: Journal) -> bool:
        """Say where the admin kubeconfig is, and copy it if that is asked for. Return whether the copy changed."""
        host = site.servers[0].name
        path = self._change.context.installer.kubeconfig_path(host)
        if self._kubeconfig is None:
            if CLUSTER_CA in journal.kinds:
                self._narrator.say(
                    f"{host}:{path} is the admin kubeconfig to hand out. belay_rotate_kubeconfig would copy it here.",
                    "Users: ",
                )
            return False
        content = base64.b64decode(
            self._change.fleet.call(host, Request("read_file", path=path), self._change.timeout)["content"]
        )
        self._narrator.say(f"{self._kubeconfig} is the admin kubeconfig to hand out.", "Users: ")
        if local_files.read(self._kubeconfig) == content:
            return False
        local_files.write_atomically(self._kubeconfig, content, 0o600)
        return True

    def _prepare(self, site: Site, executor: Executor, check_mode: bool) -> Result:
        changed, left = self._planned(site, executor, to_the_end=False), []
        if check_mode:
            holders = self._tell_of(self._holders(site, executor.journal, [])) if executor.journal.switched else []
            phase = self._unfinished.phase if self._unfinished else "none"
            return {"changed": changed, "phase": phase, "holders": holders, "msg": "Nothing was changed."}
        if changed:
            with self._change.locked():
                executor.switch()
                left = executor.renew_tokens()
                executor.rest()
        changed |= self._hand_out_kubeconfig(site, executor.journal)
        holders = self._tell_of(self._holders(site, executor.journal, left))
        self._narrator.say(f"{CANNOT_BE_SEEN}.", "Not seen: ")
        message = (
            f"Prepared: both are trusted, and the new one is used. {len(holders)} known holders remain. "
            "Run no installer, but to replace a dead host, until you have run this with belay_rotate_phase=complete."
        )
        return {
            "changed": changed,
            "phase": PREPARED,
            "holders": holders,
            "backup": executor.journal.backup_folder,
            "msg": message,
        }

    def _refuse_for(self, holders: list[Holder]) -> None:
        if holders:
            self._tell_of(holders)
            pods = " belay_rotate_restart_pods: true evicts pods for you." if any(map(can_be_evicted, holders)) else ""
            raise Refusal(
                f"{listed([holder.name for holder in holders])} would break, so both credentials stay trusted. See to "
                f"them and run this again, or name those that may break in belay_rotate_ignore.{pods}"
            )

    def _end(self, site: Site, executor: Executor, check_mode: bool) -> Result:
        """Complete the rotation, or its rollback."""
        is_behind, journal = self._planned(site, executor, to_the_end=True), executor.journal
        looks_for_holders = journal.was_used and journal.phase not in (DROPPING, PROVED)
        evicts = self._change.settings["belay_rotate_restart_pods"]
        holders = self._holders(site, journal, []) if looks_for_holders and not journal.is_rollback else []
        to_evict = [holder for holder in holders if evicts and can_be_evicted(holder)]
        self._refuse_for([holder for holder in holders if holder not in to_evict])
        if check_mode:
            if to_evict:
                self._narrator.say(f"{len(to_evict)} pods are evicted, one at a time.", "Before the drop: ")
            return {"changed": True, "phase": journal.phase, "holders": [], "msg": "Nothing was changed."}
        with self._change.locked():
            if is_behind:
                executor.switch()
            if looks_for_holders and (is_behind or to_evict):
                left = executor.renew_tokens() if journal.is_rollback else []
                for holder in self._holders(site, executor.journal, []) if evicts else []:
                    if can_be_evicted(holder):
                        evict(site, holder)
                if holders := self._holders(site, executor.journal, left):
                    if not journal.is_rollback:
                        executor.rest()
                    self._refuse_for(holders)
            executor.drop()
        self._hand_out_kubeconfig(site, journal)
        message = f"Complete. {journal.backup_folder} has the old keys, and a snapshot of etcd with every Secret."
        if journal.is_rollback:
            message = "Rolled back. Kubeconfigs and tokens that were handed out during the rotation no longer work."
        if site.away and CLUSTER_CA in journal.kinds:
            message += f" {listed(list(site.away))} may still trust what was dropped. Run belay.k8s.repair_trust there."
        phase = "rolled_back" if journal.is_rollback else "complete"
        return {"changed": True, "phase": phase, "holders": [], "backup": journal.backup_folder, "msg": message}

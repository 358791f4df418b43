"""One run of a restore: show its plan, begin it, or go on with it from where it stopped."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from ....module_utils._changes.etcd_data import aside_name
from ....module_utils._grpc.etcd_grpc import SLOW_SECONDS
from ....module_utils._portable.host import COMMAND_SECONDS
from ..._base.errors import Refusal
from ..._base.text import listed
from ..._kube.encryption.keyring import Keyring
from ..._model.changes import ENDPOINT_MOVE, JOURNALLED, MIGRATION, RESTORE, ROTATION
from ..._transport.fleet import Change
from ..backup.machines import SERVICE_ACCOUNT_KEY, read_machines, running_etcd
from ..backup.scratch import Workshop
from ..engine.change import ChangeRun
from ..engine.journal import FORMAT, new_change_id, rotation_rests
from . import hosts
from .examination import Examination, Store
from .histories import Histories
from .plan import show_plan
from .source import Source, SourceFinder, time_of
from .steps import REVISION_BUMP, STAGED_FILES, Steps

# The phase that a journal names is the next one to take. In the first, only files were put back.
REFILL, EXCHANGE, START, NODES = "refill", "exchange", "start", "nodes"
_AGAIN = f"The restore is unfinished. Run {RESTORE.playbook} again when the cause is gone, and no installer until then."


class Restore:
    def __init__(self, change: ChangeRun, keyring: Keyring) -> None:
        self._change, self._keyring, self._narrator, self._fleet = change, keyring, change.narrator, change.fleet
        self._wanted, self._label = change.settings["belay_restore_from"], change.settings["belay_restore_label"]
        self._workshop, self._histories = Workshop(change), Histories(change)
        self._machines = read_machines(change)
        # The changes that keep a migration from running.
        self._others = [kind for kind in JOURNALLED if kind is not RESTORE and change.is_unfinished(kind)]
        self._rotation_rests = rotation_rests(change.fleet, change.states, change.timeout)

    def _resumable(self) -> Mapping[str, Any]:
        """Return the journal, if these hosts can go on with it. If it is empty, a new restore takes its place."""
        change, journal = self._change, self._change.journal
        if journal is None or journal["phase"] == REFILL or self._label not in (None, journal["label"]):
            return {}
        if journal["phase"] == NODES:  # The cluster serves, and has newer data by now, whichever hosts are left.
            return journal
        # Nothing is stopped before every host has the journal.
        has_it = {host for host, state in change.states.items() if (state["journal"] or {}).get("id") == journal["id"]}
        return journal if has_it == set(change.hosts) == set(journal["hosts"]) else {}

    def run(self, is_confirmed: bool) -> dict[str, Any]:
        """Return the task's result. `verify` and `migrate` tell the role what follows."""
        change, resumable = self._change, self._resumable()
        with change.locked() if is_confirmed else contextlib.nullcontext(), self._workshop.opened(is_confirmed):
            change.has_begun = False
            if resumable and self._wanted in (None, resumable["from"]):
                return self._resume(resumable, is_confirmed)
            source = SourceFinder(change, self._workshop, self._histories).find(self._from())
            if resumable and resumable["snapshot"] == source.digest:
                return self._resume(resumable, is_confirmed)
            if done := self._done_already(source.digest):
                return self._unchanged(done, is_confirmed)
            return self._begin(source, is_confirmed)

    def _resume(self, journal: Mapping[str, Any], is_confirmed: bool) -> dict[str, Any]:
        self._narrator.say(f"the restore {journal['id']} from {journal['place']}", "Resuming: ")
        if not is_confirmed:
            return {"changed": False, "msg": "The restore is unfinished. It goes on with belay_restore_confirm=true."}
        self._change.has_begun = True
        return self._carry_on(is_fresh=False)

    def _begin(self, source: Source, is_confirmed: bool) -> dict[str, Any]:
        change, earlier = self._change, self._change.journal
        if earlier:
            self._narrator.say(f"The restore {earlier['id']} is unfinished. This one takes its place.", "Note: ")
        refilled = hosts.lacking_files(self._machines, source.manifest, (earlier or {}).get("refilled", ()))
        found = Examination(change, self._workshop, self._histories, source, self._machines, self._keyring, refilled)
        advice = list(self._advice(found))
        show_plan(self._narrator, found, self._migrates(found.keys.needs_migration), advice)
        if not is_confirmed:
            return self._planned(found)
        self._require_no_obstacle(found)
        restore_id = new_change_id()
        if found.refilled:
            found = self._refill(found, restore_id)
        is_fresh = change.journal is None and not any(machine.parked for machine in self._machines.values())
        self._lay_ready(found, restore_id)
        return self._carry_on(is_fresh)

    def _planned(self, found: Examination) -> dict[str, Any]:
        if found.obstacles:
            self._narrator.items("This would stop the restore:", found.obstacles, tone="error")
            return {"changed": False, "ready": False, "msg": "Nothing was changed. The restore cannot start like this."}
        message = "Nothing was changed. To restore, run this with belay_restore_confirm=true, and without --check."
        return {"changed": False, "ready": True, "msg": message}

    def _require_no_obstacle(self, found: Examination) -> None:
        if found.obstacles:
            raise Refusal("\n".join(found.obstacles))

    def _done_already(self, digest: str) -> Mapping[str, Any] | None:
        """Return the last restore, if it was this one and etcd still runs on what it made."""
        last = self._change.history[-1] if self._change.history and not self._change.journal else None
        if last is None or last["snapshot"] != digest or self._label not in (None, last["label"]):
            return None
        clusters = {contents["cluster_id"] for contents in running_etcd(self._change, self._machines).values()}
        return last if clusters == {last["cluster"]} and self._has_quorum() else None

    def _has_quorum(self) -> bool:
        stores = {host: one.api_server.etcd_stores()[0] for host, one in self._machines.items() if one.api_server}
        requests = {host: [Change("etcd_cluster_id", etcd=store)] for host, store in stores.items()}
        return any(isinstance(reply, str) for (reply,) in self._fleet.ask(requests, self._change.timeout).values())

    def _unchanged(self, done: Mapping[str, Any], is_confirmed: bool) -> dict[str, Any]:
        changed = is_confirmed and self._change.has_leftovers
        if changed:
            self._change.finish(None)
        message = (
            f"The cluster runs on this backup already, since the restore {done['id']}. "
            "To restore it once more, set belay_restore_label to something new."
        )
        # The first run may have died before the migration ended. Any other that has finished since has done its work.
        is_owed = done["migrate"] and done["migrations"] == self._finished_migrations()
        return {
            "changed": changed,
            "msg": message,
            "verify": is_confirmed,
            "migrate": is_confirmed and self._migrates(is_owed),
        }

    def _finished_migrations(self) -> int:
        """Count those that ended on a key. One that was given up has none."""
        return sum(bool(entry.key) for entry in self._histories.migrations)

    def _migrates(self, is_needed: bool) -> bool:
        is_free = all(kind is MIGRATION or (kind is ROTATION and self._rotation_rests) for kind in self._others)
        return bool(is_needed and is_free and self._change.settings["belay_restore_migrate"])

    def _advice(self, found: Examination) -> Iterator[str]:
        """Say what the restored data means for other changes. Their files stay, and what they wrote to etcd goes."""
        migrates = self._migrates(found.keys.needs_migration)
        for kind in (kind for kind in self._others if not (kind is MIGRATION and migrates)):
            yield (
                f"Run {kind.playbook} again as before. The {kind.title} stays unfinished, and what it has written "
                "into the cluster since the backup is undone."
            )
        if found.keys.needs_migration and not migrates and MIGRATION not in self._others:
            yield f"Run {MIGRATION.playbook}, and no installer before it: some data is not under the present key."
        moves = [move for move in self._histories.moves if (time_of(move) or 0) > found.source.taken]
        if moves and ENDPOINT_MOVE not in self._others and not found.replaces_files:
            yield f"Run {ENDPOINT_MOVE.playbook} again: the backup's ConfigMaps name the endpoint from before the move."
        if self._change.settings["belay_restore_certificates"] == "hosts":
            yield (
                "If the API has another address now, put that into the ConfigMaps kubeadm-config, kube-proxy and "
                "cluster-info, which are the backup's, and delete the Nodes that are gone."
            )
        if SERVICE_ACCOUNT_KEY in found.changed and ROTATION not in self._others:
            yield "Create the Secrets of the type service-account-token anew: an earlier key signed the backup's."
        if found.replaces_files:
            yield "Run belay.k8s.repair_trust for the nodes that have joined under other CAs than the backup's."
        if not found.can_bump:
            yield "Restart every pod that watches the API: this etcd cannot raise its revision, so they miss changes."
        if lost := self._change.context.lost:
            yield (
                f"Never start etcd or the API server of {listed(lost)} again. Remove that from the cluster, whose "
                "restored Nodes still list it, and join a new host."
            )

    def _refill(self, found: Examination, restore_id: str) -> Examination:
        """Put back the files that hosts have lost, and look at everything again."""
        change, source = self._change, found.source
        if source.manifest is None:
            raise Refusal("This backup has no hosts' files to put back.")
        change.has_begun = True
        # A restore whose place this one takes may have raised the revision already.
        stores = (change.journal or {}).get("stores", [])
        change.save(
            {"id": restore_id, "phase": REFILL, "from": self._from(), "refilled": found.refilled, "stores": stores}
        )
        self._narrator.say(f"Putting back the files of {listed(found.refilled)}.")
        try:
            for host in found.refilled:
                entries = hosts.saved_files(self._machines[host], source.manifest, source.folder, replaces=False)
                self._fleet.call(host, Change("put_files", entries=entries, kept_in=None), change.timeout)
                units = Change("load_units", units=hosts.units_of(source.manifest, host))
                self._fleet.call(host, units, change.timeout + COMMAND_SECONDS)
            self._machines = read_machines(change)
            again = Examination(
                change, self._workshop, self._histories, source, self._machines, self._keyring, [], found.refilled
            )
            self._require_no_obstacle(again)
        except Refusal as refusal:
            raise Refusal(f"{str(refusal).rstrip('.')}. Nothing was stopped. {_AGAIN}") from None
        return again

    def _from(self) -> str | None:
        return self._wanted or (self._change.journal or {}).get("from")

    def _lay_ready(self, found: Examination, restore_id: str) -> None:
        """Restore the snapshots beside the present data, and write the journal. A failure here has stopped nothing."""
        change, source = self._change, found.source
        earlier = [*change.history, *([change.journal] if change.journal else [])]
        known = [store["revision"] for entry in earlier for store in entry.get("stores", ())]
        known += [backup.revision for backup in self._histories.backups.values()]
        files = {host: found.files_for(machine) for host, machine in self._machines.items()}
        stores = []
        for store in found.stores:
            own, live = found.tried[store.number].contents["revision"], found.live[store.number] or {}
            # Clients may have seen any revision that this cluster ever had, also after an earlier restore.
            bump = max([own, live.get("revision", 0), *known]) - own + REVISION_BUMP if found.can_bump else 0
            about = {"number": store.number, "program": store.program, "cluster_before": live.get("cluster_id")}
            stores.append({**about, "bump": bump, "revision": own + bump})
        rewritten = [host for host in files if files[host]]
        manifest = source.manifest if found.replaces_files else None
        self._narrator.say("Laying the restored data ready. Nothing is stopped yet.")
        try:
            for store, planned in zip(found.stores, stores):
                self._stage(found, store, restore_id, planned["bump"])
            for host in rewritten:
                staged = Change("put_record", path=STAGED_FILES, record={"format": FORMAT, "entries": files[host]})
                self._fleet.call(host, staged, change.timeout)
        except Refusal as refusal:
            with contextlib.suppress(Refusal):  # The first failure is the one to report.
                Steps(change, self._machines, restore_id, stores).discard()
            raise Refusal(
                f"{str(refusal).rstrip('.')}. {_AGAIN if change.journal else 'Nothing was stopped.'}"
            ) from None
        change.has_begun = True
        change.save(
            {
                "id": restore_id,
                "phase": EXCHANGE,
                "from": self._from(),
                "place": source.place,
                "snapshot": source.digest,
                "label": self._label,
                "hosts": change.hosts,
                "stores": stores,
                "rewritten": rewritten,
                "units": {host: hosts.units_of(manifest, host) for host in rewritten} if manifest else {},
                "unreadable": bool(found.unreadable),
                "publishes": bool(found.changed),
                "migrate": found.keys.needs_migration,
                "advice": list(self._advice(found)),
            }
        )

    def _stage(self, found: Examination, store: Store, restore_id: str, bump: int) -> None:
        file = found.source.snapshots[store.snapshot]
        paths = self._workshop.bring(found.source.folder, store.snapshot, file, list(store.members))
        cluster = ",".join(f"{member.name}={url}" for member in store.members.values() for url in member.peer_urls)
        # With a token of its own it is a new cluster, which no member that has the old data can take part in.
        flags = [f"--initial-cluster={cluster}", f"--initial-cluster-token=belay-{restore_id}"]
        flags += [f"--bump-revision={bump}", "--mark-compacted"] if bump else []
        flags += [] if file["own_hash"] else ["--skip-hash-check"]
        requests = {
            host: Change(
                "stage_data",
                member=asdict(member),
                restore_id=restore_id,
                snapshot=paths[host],
                flags=flags,
                **self._workshop.programs_on(host),
            )
            for host, member in store.members.items()
        }
        self._fleet.call_all(requests, 2 * SLOW_SECONDS)

    def _stop(self, steps: Steps, is_fresh: bool) -> None:
        self._narrator.say("Stopping the control plane and etcd.")
        try:
            steps.stop()
        except Refusal as refusal:
            if not is_fresh or getattr(refusal, "kind", "") == "locked":
                raise
            self._narrator.say(f"{str(refusal).rstrip('.')}. Starting everything again.", tone="warning")
            steps.start_as_before()
            self._change.finish(None)
            steps.discard()
            raise

    def _carry_on(self, is_fresh: bool) -> dict[str, Any]:
        change, say, journal = self._change, self._narrator.say, dict(self._change.journal or {})
        steps = Steps(change, self._machines, journal["id"], journal["stores"])
        try:
            if journal["phase"] == EXCHANGE:
                if not is_fresh:
                    steps.require_staged()
                self._stop(steps, is_fresh)
                say("Moving the present data aside, and the restored data in.")
                steps.exchange(journal["rewritten"], journal["units"])
                change.save(journal := {**journal, "phase": START})
            if journal["phase"] == START:
                say("Starting etcd.")
                cluster = steps.start_etcd()
                say("Starting the API servers and the controllers.")
                steps.start_control_plane(journal["unreadable"])
                change.save(journal := {**journal, "phase": NODES, "cluster": cluster})
            if journal["publishes"]:
                steps.publish_authorities()
            left = steps.restart_kubelets()
            steps.forget_staged_files()
            kept = {
                name: journal[name] for name in ("id", "place", "snapshot", "label", "stores", "cluster", "migrate")
            }
            change.finish({**kept, "migrations": self._finished_migrations()})
        except Refusal as refusal:
            after = _AGAIN if change.journal else "No data was touched, and everything was started again."
            if getattr(refusal, "kind", "") == "not_staged":
                after = f"To begin anew, run {RESTORE.playbook} with a new belay_restore_label."
            raise Refusal(f"{str(refusal).rstrip('.')}. {after}") from None
        return self._concluded(journal, steps, left)

    def _concluded(self, journal: Mapping[str, Any], steps: Steps, left: list[str]) -> dict[str, Any]:
        aside = [
            f"{host}:{member.data_dir}/{aside_name(journal['id'])}"
            for store in journal["stores"]
            for host, member in hosts.members_of(self._machines, store["program"]).items()
        ]
        aside += [f"{host}:{steps.kept_in}" for host in journal["rewritten"]]
        self._narrator.items("What was there before is in these folders. Remove them once you are satisfied:", aside)
        if advice := [*journal["advice"], *left]:
            self._narrator.items("Left for you to do:", advice, tone="warning")
        follows = {"verify": True, "migrate": self._migrates(journal["migrate"])}
        return {"changed": True, "msg": "The cluster is restored.", "id": journal["id"], "aside": aside, **follows}

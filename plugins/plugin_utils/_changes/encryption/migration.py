"""One run of a migration: observe, decide on the target, refuse what is unsafe, execute, and tidy up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ....module_utils._portable.paths import STATE_DIR
from ..._ansible.credentials_file import CredentialsFile, retirements_beside
from ..._base import local_files
from ..._base.errors import Refusal
from ..._base.text import listed, unique
from ..._installers.context import RunContext
from ..._kube.encryption.config import IDENTITY, NO_KNOWN_KEY, Config, Key
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.reader import ConfigFile
from ..._model.changes import MIGRATION
from ..._model.history import (
    FinishedMigration,
    history_from,
    history_record,
    once_retired_by,
    recalled,
    with_retirements,
)
from ..._observe.key_search import KeySearch
from ..._transport.fleet import HostFailure, Request
from ..engine.journal import JournalStore, new_change_id, refuse_if_another_is_unfinished, rotation_rests
from ..engine.lock import Lock
from ..engine.narration import Narrator
from ..engine.pacing import Pacing
from ..engine.restart import OUT_OF_REACH, Restarter
from ..storage_rewrite.job import RewriteOptions
from . import backups, kms_preconditions, preconditions
from . import target as targets
from .control_plane import ControlPlane
from .executor import Executor, count_etcd
from .inventory import InventoryUpdate
from .kms_on_kubespray import require_kubespray_to_keep
from .kms_plugins import KmsPlugins, with_timeout_of
from .kms_retirement import old_kms_keys, show_retirement
from .kubeadm_record import KubeadmRecord
from .member_steps import MemberSteps
from .model import MigrationState, Rewrite, Step, Write
from .narration import describe_groups, describe_target, show_plan
from .new_members import NewMembers
from .planner import forecast
from .records import Journal, read_records
from .request import read_request
from .situation import Situation

HOST_SECONDS = 60
RESTART_SECONDS = 300
WORK_SECONDS = 120


class Migration:
    """One run. Creating it changes nothing: it observes, and settles the target and the plan."""

    def __init__(self, context: RunContext, keyring: Keyring, narrator: Narrator) -> None:
        self._context, self._settings, self._narrator = context, context.settings, narrator
        settings, installer = context.settings, context.installer
        self.has_begun = False
        self._notes = list(context.notes)
        if installer.is_openshift:
            raise Refusal("belay.k8s migrates Kubespray and kubeadm clusters, and not OpenShift 3.")
        hosts = [host for host in installer.control_plane if host not in context.lost]
        if not hosts:
            raise Refusal("Every control-plane host is in belay_lost_hosts.")
        if left_out := [host for host in hosts if host in installer.operation.outside_limit]:
            names = ", ".join(left_out)
            raise Refusal(f"--limit leaves out {names}, but every API server must take part. Run without it.")
        self._request = request = read_request(installer, settings, hosts, keyring)
        self._lock = Lock(settings["belay_encryption_lease"], "migration", "belay_encryption_lease")
        self._options = RewriteOptions(
            concurrency=settings["belay_encryption_concurrency"],
            rate=settings["belay_encryption_rate"],
            allow_mutation=settings["belay_encryption_allow_mutation"],
            timeout=settings.timeout(WORK_SECONDS),
            consent_name="belay_encryption_allow_mutation",
        )
        timeout = max(settings.timeout(HOST_SECONDS), HOST_SECONDS)
        fleet = context.fleet_with(lease=self._lock.claim)
        self._plane = plane = ControlPlane(context, fleet, hosts, keyring, timeout)
        self._store = JournalStore(fleet, list(plane.hosts), STATE_DIR, timeout)
        # Where the flag was dropped, nothing else leads to the file that has the keys.
        self._place = targets.choose_place(request, list(plane.pods.values()), settings["belay_encryption_path"])
        plane.observe(also=[self._place.host_path])
        self._lock.refuse_if_held(plane.leases())

        states = {host: current.state for host, current in plane.hosts.items()}
        unfinished, self._history = read_records(states, keyring)
        self._resumes = unfinished is not None
        if not self._resumes:
            refuse_if_another_is_unfinished(MIGRATION, states, rotation_rests(fleet, states, timeout))
        self._kms = kms = KmsPlugins(plane, request.kms, self._options.timeout, narrator.progress)
        kms.learn([*(unfinished.as_config().keys if unfinished else ()), *plane.keys_with(()), request.kms or IDENTITY])
        # A count is proof only if the servers had taken up the present key before it.
        keys_in_use = kms.keys_in_use() if any(member.uses_kms for member in plane.members) else {}
        self._scan = count_etcd(plane, kms, unfinished, self._options.timeout)
        credentials = installer.credentials_file(hosts[0])
        # What is known of retired keys beside the members' history.
        self._retirements = retirements_beside(credentials, keyring) if credentials else []
        stored_keys = [group.key for group in self._scan.groups]
        if any(key.fingerprint == NO_KNOWN_KEY or (key.is_kms and not kms.knows(key)) for key in stored_keys):
            self._find_missing_keys(unfinished, credentials)
        kms_preconditions.require_known_providers(plane, kms, self._scan.groups)
        if unfinished:
            targets.require_same_request(request, unfinished, {entry.label for entry in self._history})
            target = replace(unfinished.target, key=with_timeout_of(request.kms, unfinished.target.key))
            unfinished = replace(unfinished, target=target)
        journal = self._resumed(unfinished) if unfinished else self._new_journal()
        self._journal = journal = journal.having_seen(self._scan.groups)
        history = with_retirements(self._history, self._retirements)
        targets.require_unretired_key(journal.target, request, history, self._resumes)
        if any(journal.place.host_path not in member.files for member in plane.members):
            plane.observe(also=[journal.place.host_path])

        kms.target = key = journal.target.key
        plugin = kms.plugins([key])[0] if key.is_kms else None
        if plugin:
            kms_preconditions.require_mountable_sockets(plane, kms, [key])
            require_kubespray_to_keep(plane, journal.place, plugin)
            kms.require_working([key], waits=False, before_restart=False)
        self._record = KubeadmRecord(plane, journal.place, bool(journal.target.resources), plugin)
        observed = MigrationState(
            plane.states(journal.place, key),
            self._scan.groups,
            recorded=self._record.agrees(),
            key_id=kms.key_id,
            key_id_adopted=key.is_kms and not kms.behind(keys_in_use),
            owes_compaction=key.is_kms and self._resumes,
        )
        situation = Situation(observed, journal.target)
        self._observed = replace(observed, counted_under=situation.goal.key if situation.is_settled() else None)
        commands = {host: context.settings_of(host)["belay_apiserver_restart_command"] for host in plane.hosts}
        restarter = Restarter(plane, settings.timeout(RESTART_SECONDS), narrator.progress)
        self._members = MemberSteps(plane, journal.place, commands, restarter, kms)
        self._new_members = NewMembers(plane, context.fleet, journal)
        pause, balancer_delay = settings["belay_encryption_pause"], settings["belay_balancer_delay"]
        self._pacing = Pacing(plane, pause, balancer_delay, narrator.progress)
        self._inventory = None
        if request.installer_variables and credentials:
            self._inventory = InventoryUpdate(
                installer.variables, credentials, hosts[0], request.installer_variables, journal.target, keyring
            )

    def _find_missing_keys(self, unfinished: Journal | None, credentials: CredentialsFile | None) -> None:
        """Count again with the keys in backups: etcd may have been restored from before a rotation."""
        plane, search = self._plane, KeySearch(self._plane.keyring)
        before = {group.key for group in self._scan.groups}
        backup_dir = self._settings["belay_encryption_backup_dir"]
        search.on_hosts(plane.fleet, plane.members, self._history, backup_dir, plane.timeout)
        if credentials:
            search.beside(credentials)
        self._kms.learn(search.as_config().keys)
        self._scan = count_etcd(plane, self._kms, unfinished, self._options.timeout, more_configs=[search.as_config()])
        for key in unique(group.key for group in self._scan.groups):
            if key not in before and key.fingerprint in search.places:
                self._retirements.append(FinishedMigration("", "", retired=[key.fingerprint]))
                self._notes.append(
                    f"etcd holds data under {key}, which no member has. That key is in "
                    f"{listed(search.places[key.fingerprint])}. It is used until the data is rewritten."
                )
            elif key.fingerprint == NO_KNOWN_KEY and search.not_searched:
                self._narrator.items(f"The {key} may be where the run could not look:", search.not_searched)

    def _resumed(self, journal: Journal) -> Journal:
        """Return the journal, with the backup folder that this run asks for unless a snapshot was taken already."""
        if not self._settings.is_set("belay_encryption_backup_dir"):
            return journal
        folder = backups.backup_folder(self._plane, self._settings["belay_encryption_backup_dir"], journal.id)
        if folder == journal.backup_folder:
            return journal
        if holder := self._plane.backup(journal.backup_folder).snapshot_holder(self._plane.hosts):
            self._notes.append(
                f"This migration has its snapshot in {holder}:{journal.backup_folder} already, and keeps its backups "
                "there. belay_encryption_backup_dir applies from the next migration."
            )
            return journal
        # The first folder has copies of the members' files, so a purge must still find it.
        self._history.append(FinishedMigration(f"{journal.id}-moved-{len(self._history)}", journal.backup_folder))
        return replace(journal, backup_folder=folder)

    def _configs_to_keep(self) -> list[Config]:
        """Return the members' valid files. If no flag leads to one, those that the stored data was written with."""
        members = self._plane.hosts.values()
        configs = [current.config for current in members if current.config is not None]
        if any(config.entries for config in configs):
            return configs
        stored = {group.key for group in self._scan.groups} - {IDENTITY}
        return [
            file.config.as_applied_by(current.pod.version)
            for current in members
            if isinstance(file := current.member.config_at(self._place.host_path), ConfigFile)
            and not file.rejections(current.pod.server)
            and stored.intersection(file.config.keys)
        ]

    def _new_journal(self) -> Journal:
        plane, settings, groups = self._plane, self._settings, self._scan.groups
        history = with_retirements(self._history, self._retirements)
        target = targets.choose_target(self._request, self._configs_to_keep(), groups, history, plane.keyring)
        variable = "kube_encryption_resources" if self._request.installer_variables else "belay_encryption_resources"
        self._notes += preconditions.require_known_resources(plane, target, groups, variable)
        targets.require_usable_resources(target, list(plane.pods.values()))
        name = new_change_id()
        return Journal(
            id=name,
            target=target,
            place=self._place,
            backup_folder=backups.backup_folder(plane, settings["belay_encryption_backup_dir"], name),
            label=self._request.label,
            old_keys=tuple(self._old_keys()),
            originals=plane.digests(),
        )

    def _old_keys(self) -> list[Key]:
        plane, groups = self._plane, self._scan.groups
        local = [key for key in plane.keys_with(groups) if key.fingerprint not in ("", NO_KNOWN_KEY)]
        in_files = [key for current in plane.hosts.values() for key in current.kms_keys]
        providers = unique([*in_files, *(group.key for group in groups if group.key.is_kms)])
        return [*local, *unique(plugin.key for plugin in self._kms.plugins(providers))]

    def _remarks(self) -> Iterator[str]:
        journal, settings = self._journal, self._settings
        for host in self._plane.not_installed:
            yield f"{host} has no API server yet, and is left out."
        if self._request.kms and not journal.target.key.is_kms:
            yield "belay_encryption_kms is not used: that needs belay_encryption_provider: kms."
        path = settings["belay_encryption_path"]
        if settings.is_set("belay_encryption_path") and path not in (journal.place.path, journal.place.host_path):
            yield (
                f"belay_encryption_path is not used: the file stays at {journal.place.host_path}, which the API "
                "server's flag, the installer or the unfinished migration names."
            )
        if retired_by := once_retired_by(self._history, journal.target.key.fingerprint):
            yield (
                f"The target's key was retired once, by the migration {retired_by}. If it has leaked, "
                "rotate with belay_encryption_rotate, and without belay_encryption_key."
            )

    def _has_leftovers(self) -> bool:
        """Tell whether a journal or a stray copy of a key is left, or a new member lacks the history."""
        return bool(self._stray_copies()) or any(
            current.member.has_migration_journal or len(history_from(current.state["history"])) < len(self._history)
            for current in self._plane.hosts.values()
        )

    def _stray_copies(self) -> list[Path]:
        if not self._inventory:
            return []
        # Only a purge removes a file that may be the operator's own.
        keys = {self._journal.target.key.fingerprint, *(entry.key for entry in self._history)}
        return self._inventory.stray_copies(keys if self._settings["belay_encryption_purge"] else ())

    def _can_purge(self) -> bool:
        return any(not entry.purged for entry in self._history) or bool(self._inventory and self._inventory.backups())

    def run(self, check_mode: bool) -> bool:
        """Migrate, or show the plan. Return whether anything changed, or would."""
        plane, journal, narrator = self._plane, self._journal, self._narrator
        for note in [*self._notes, *self._remarks()]:
            narrator.say(note, "Note: ")
        resuming = f" (resuming {journal.id})" if self._resumes else ""
        narrator.say(describe_target(journal.target) + resuming, "Target: ")
        narrator.items("etcd holds:", describe_groups(self._scan.groups, journal.target))
        steps = list(forecast(self._observed, journal.target))
        migrates = bool(steps) or self._resumes
        self._refuse_unsafe_kms(steps, migrates)
        if migrates:
            self._refuse_the_unsafe(steps)
            show_plan(narrator, steps, len(plane.hosts), self._members.reloading(), self._pacing)
        has_leftovers = self._has_leftovers()
        updates_credentials = bool(self._inventory and self._inventory.needs_update(migrates))
        if updates_credentials and self._inventory:
            self._inventory.require_writable()
        purges = self._settings["belay_encryption_purge"] and (migrates or updates_credentials or self._can_purge())
        changes = migrates or has_leftovers or purges or updates_credentials or bool(self._new_members.lacking)
        if check_mode:
            if new_hosts := list(self._new_members.lacking):
                narrator.say(f"{journal.place.host_path} is brought up to date on {listed(new_hosts)}.", "Then: ")
            if updates_credentials and self._inventory:
                narrator.say(f"{self._inventory.credentials} is brought up to date, with a backup.", "Then: ")
            if purges:
                narrator.say("The backups of all migrations are removed, and etcd is defragmented.", "Then: ")
            return changes
        if changes:
            self._change(migrates, updates_credentials, purges)
        self._conclude(migrates, updates_credentials, purges)
        return changes

    def _refuse_unsafe_kms(self, steps: Sequence[Step], migrates: bool) -> None:
        plane, kms, label = self._plane, self._kms, self._journal.label
        keys = kms_preconditions.other_providers(plane, steps, kms.target)
        kms_preconditions.require_mountable_sockets(plane, kms, keys)
        kms_preconditions.require_visible_key_ids(plane, kms.target)
        kms_preconditions.require_acceptable_files(plane, kms, steps)
        kms.require_working(keys, waits=False, before_restart=False)
        kms.require_opened(self._scan, [group for group in self._scan.groups if not kms.can_be_rescued(group)])
        if kms.target.is_kms and not migrates and label not in (None, *(entry.label for entry in self._history)):
            raise Refusal(
                f"belay_encryption_rotate is '{label}', but only the KMS can rotate its key, and every value has the "
                f"present one, '{kms.key_id}'. Rotate it there and run again, which needs no label."
            )

    def _refuse_the_unsafe(self, steps: Sequence[Step]) -> None:
        plane, target = self._plane, self._journal.target
        decrypted = targets.to_be_decrypted(self._observed, target)
        if decrypted and not (self._resumes or self._settings["belay_encryption_allow_decrypt"]):
            raise Refusal(
                f"This would store {', '.join(decrypted)} as plaintext. If you mean that, set "
                "belay_encryption_allow_decrypt: true. If not, keep them among the encrypted resources."
            )
        preconditions.require_provable_servers(plane)
        if not self._resumes:
            preconditions.require_healthy_servers(plane, self._observed, target)
        preconditions.require_one_etcd(plane)
        preconditions.require_all_servers(plane)
        preconditions.require_healthy_etcd(plane, steps)
        preconditions.require_a_way_to_restart(plane, self._members.through_runtime(steps))
        self._require_replaceable_files(steps)
        needs_rewrite = [group for step in steps if isinstance(step, Rewrite) for group in step.needs_rewrite]
        job = plane.rewrite_job(self._context.fleet, self._options, self._narrator.progress)  # No lease is held yet.
        preconditions.require_rewritable(plane, job, needs_rewrite)

    def _require_replaceable_files(self, steps: Sequence[Step]) -> None:
        """Refuse a file that could only be overwritten in place, since a crash in between would lose its keys."""
        plane, place, requests = self._plane, self._journal.place, {}
        writes = [step for step in steps if isinstance(step, Write)]
        for host in unique(step.host for step in writes):
            paths = [place.host_path]
            if any(self._members.changes_manifest(step) for step in writes if step.host == host):
                paths.append(plane.installer.manifest_path(host))
            requests[host] = Request("irreplaceable_files", paths=paths)
        replies = plane.fleet.call_all(requests, plane.timeout)
        problems = [
            f"{host}: {path} cannot be replaced, since {reason}."
            for host, reasons in replies.items()
            for path, reason in reasons.items()
        ]
        if problems:
            raise Refusal(f"{' '.join(problems)} Make it a plain file or a link, in a writable folder, and run again.")

    def _change(self, migrates: bool, updates_credentials: bool, purges: bool) -> None:
        plane, journal = self._plane, self._journal
        with self._lock.held(plane.fleet, plane.leases(), plane.timeout):
            self._require_unchanged_records()
            self.has_begun = True
            self._history += recalled(self._history, self._retirements, journal.target.key.fingerprint)
            if migrates:
                self._migrate()
                self._history.append(journal.finished())
            try:
                if updates_credentials and self._inventory:
                    self._inventory.update(journal.id)
                for path in self._stray_copies():
                    local_files.remove(path)
                    self._narrator.say(f"{path}, a stray copy of a key.", "Removed: ")
                self._store.close(history_record(self._history))
            except Refusal as refusal:
                raise self._late_failure(refusal, "to finish, and run no installer until then") from None
            try:
                if new_hosts := list(self._new_members.lacking):
                    self._new_members.give_file()
                    self._narrator.say(f"{journal.place.host_path} is up to date on {listed(new_hosts)}.", "New: ")
            except Refusal as refusal:
                raise self._late_failure(refusal, "before that host joins") from None
            try:
                if purges:
                    self._purge()
            except Refusal as refusal:
                raise self._late_failure(refusal, "with belay_encryption_purge to finish the purge") from None

    def _late_failure(self, refusal: Refusal, what_is_left: str) -> Refusal:
        return Refusal(
            f"{str(refusal).rstrip('.')}. The cluster itself is migrated, and every member has the target: "
            f"{describe_target(self._journal.target)}. When the cause is gone, run again {what_is_left}."
        )

    def _require_unchanged_records(self) -> None:
        """Refuse if another run came and went between our first look and our lease."""
        plane = self._plane

        def records() -> list[object]:
            return [
                plane.digests(),
                [(current.state["journal"], current.state["history"]) for current in plane.hosts.values()],
            ]

        before = records()
        plane.observe()
        if records() != before:
            raise Refusal("The members' files changed while the migration was being planned. Run it again.")

    def _migrate(self) -> None:
        plane, journal = self._plane, self._journal
        if self._resumes:  # The history may name a backup folder that the journal is about to forget.
            self._store.save("history", history_record(self._history))
        self._store.save("journal", journal.to_record(plane.keyring))
        executor = Executor(
            plane,
            journal,
            self._members,
            self._pacing,
            self._record,
            self._options,
            self._narrator,
            self._scan,
            self._kms,
            self._store,
        )
        try:
            self._back_up(Situation(self._observed, journal.target).for_a_snapshot())
            executor.run(self._observed)
            self._scan, self._journal = executor.scan, executor.journal
            if not journal.target.resources:
                self._members.remove_unused_files()
        except Refusal as refusal:
            # A new key in a KMS changes no file, and after the rewrite only the journal knows the old one.
            stays_open = executor.has_rewritten and bool(old_kms_keys(executor.journal, self._kms.key_id))
            raise Refusal(f"{str(refusal).rstrip('.')}. {self._after_failure(refusal, stays_open)}") from None

    def _back_up(self, opens_everything: Config) -> None:
        try:
            self._narrator.say(backups.back_up(self._plane, self._kms, self._journal, opens_everything), "Snapshot: ")
        except HostFailure as failure:
            if failure.kind in OUT_OF_REACH:
                raise
            advice = "If the folder is the cause, name another in belay_encryption_backup_dir."
            if failure.kind == "denied":
                advice = "A snapshot needs etcd's role root. Grant it to the API server's user for this run."
            raise Refusal(f"{str(failure).rstrip('.')}. {advice}") from None

    def _after_failure(self, refusal: Refusal, stays_open: bool) -> str:
        try:
            # After an earlier run, data may be under the journal's key even where the files are as they began.
            if not (self._resumes or stays_open) and getattr(refusal, "kind", "") not in OUT_OF_REACH:
                self._plane.observe()
                if self._plane.digests() == self._journal.originals:
                    self._history.append(FinishedMigration(self._journal.id, self._journal.backup_folder))
                    self._store.close(history_record(self._history))
                    return "Every member has the files that it started with, so no migration is left open."
        except Refusal:
            pass  # The first failure is the one to report.
        return "The migration is unfinished. Run it again when the cause is gone, and run no installer until then."

    def _purge(self) -> None:
        unpurged = [entry for entry in self._history if not entry.purged]
        skipped = backups.purge(self._plane, unpurged, self._scan.revisions)
        if self._inventory:
            for path in self._inventory.backups():
                local_files.remove(path)
        if skipped:  # The history stays as it is, so that another run tries again.
            raise Refusal(
                f"The backups are removed, but these etcd members could not be defragmented: {', '.join(skipped)}."
            )
        self._history = [replace(entry, purged=True) for entry in self._history]
        self._store.save("history", history_record(self._history))
        self._narrator.say("The migrations' backups are removed, and etcd is compacted and defragmented.", "Purged: ")

    def _conclude(self, migrated: bool, updated_credentials: bool, purged: bool) -> None:
        narrator, journal = self._narrator, self._journal
        if migrated:
            narrator.items("etcd now holds:", describe_groups(self._scan.groups, journal.target))
        elif journal.target.key.is_kms:
            only = f"No value in etcd needs another key in the KMS than '{self._kms.key_id}'."
            narrator.say(f"{only} Backups from before that key still need the earlier ones.", "Proven: ")
        kept = ("", journal.target.key.fingerprint)
        retired = [key for key in journal.old_keys if migrated and key.fingerprint not in kept]
        if purged or retired or (migrated and (journal.target.key != IDENTITY or journal.old_keys)):
            copies = backups.find_old_copies(self._context, self._plane, self._history)
            if migrated:
                show_retirement(narrator, self._context.fleet, journal, self._kms.key_id, copies)
            if self._inventory:
                copies.found += map(str, self._inventory.backups())
            elif credentials := self._context.installer.credentials_file(next(iter(self._plane.hosts))):
                copies.found += backups.unused_credentials(credentials, self._plane.keyring, retired)
            if self._resumes:
                copies.found.append("~/.ansible/tmp on the hosts, if a run without pipelining was killed")
            copies.show(narrator, retired, self._can_purge())
        advice = list(self._inventory.advice(updated_credentials)) if self._inventory else []
        if retired and self._request.key:
            advice.append(
                f"If {self._request.key_variable} has the old key anywhere, replace it: later runs refuse it."
            )
        if migrated and not self._inventory:
            path = journal.place.host_path
            advice.append(f"If your own playbooks write {path} or kubeadm's configuration, give them the new state.")
        if journal.target.key.is_kms and (new_hosts := self._plane.not_installed):
            advice.append(f"Run the KMS plugin on {listed(new_hosts)} before the join. The preflight tries it.")
        if migrated and (lost := ", ".join(self._context.lost)):
            advice.append(f"Never start the API server of {lost} again: it has only the old keys.")
        if advice:
            narrator.items("Left for you to do:", advice)

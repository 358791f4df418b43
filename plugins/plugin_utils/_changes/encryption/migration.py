"""One run of a migration: observe, decide on the target, refuse what is unsafe, execute, and tidy up."""

from __future__ import annotations

import datetime
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ....module_utils._portable.paths import HISTORY, JOURNAL, LAST_WRITE
from ..._ansible.credentials_file import CredentialsFile, retirements_beside
from ..._base import local_files
from ..._base.errors import Refusal
from ..._base.text import listed, unique
from ..._installers.context import RunContext
from ..._kube.encryption.config import IDENTITY, NO_KNOWN_KEY, Config, Key
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.reader import ConfigFile
from ..._model.history import FinishedMigration, history_from, once_retired_by, recalled, retired_keys, with_retirements
from ..._observe.key_search import KeySearch
from ..._transport.fleet import Change, HostFailure, Request, successful
from ..storage_rewrite import job as rewrite
from . import backups, preconditions
from .control_plane import OUT_OF_REACH, ControlPlane
from .executor import Executor, count_etcd
from .inventory import InventoryUpdate
from .kubeadm_record import KubeadmRecord
from .lock import Lock
from .member_steps import MemberSteps
from .membership import require_all_servers
from .model import Load, MigrationState, Rewrite, Step, Write
from .narration import Narrator, describe_holdings, describe_target
from .old_copies import find_old_copies
from .pacing import Pacing
from .planner import forecast
from .preconditions import require_known_resources
from .records import Journal, history_record, read_records
from .request import read_request
from .situation import Situation
from .target import (
    choose_place,
    choose_target,
    require_same_request,
    require_unretired_key,
    require_usable_resources,
    to_be_decrypted,
)

HOST_SECONDS = 60
RESTART_SECONDS = 300
WORK_SECONDS = 120


class Migration:
    """Creating one changes nothing: it observes, and settles the target and the plan."""

    def __init__(self, site: RunContext, keyring: Keyring, narrator: Narrator) -> None:
        self._site, self._settings, self._narrator = site, site.settings, narrator
        settings, installer = site.settings, site.installer
        self.has_begun = False
        self._notes = list(site.notes)
        if installer.is_openshift:
            raise Refusal("belay.k8s migrates Kubespray and kubeadm clusters, and not OpenShift 3.")
        hosts = [host for host in installer.control_plane if host not in site.lost]
        if not hosts:
            raise Refusal("Every control-plane host is in belay_lost_hosts.")
        if left_out := [host for host in hosts if host in installer.operation.outside_limit]:
            raise Refusal(
                f"--limit leaves out {', '.join(left_out)}, but every API server must take part. Run without it."
            )
        self._wish = wish = read_request(installer, settings, hosts, keyring)
        self._lock = Lock(settings["belay_encryption_lease"])
        self._options = rewrite.RewriteOptions(
            concurrency=settings["belay_encryption_concurrency"],
            rate=settings["belay_encryption_rate"],
            allow_mutation=settings["belay_encryption_allow_mutation"],
            timeout=settings.timeout(WORK_SECONDS),
            consent_name="belay_encryption_allow_mutation",
        )
        timeout = max(settings.timeout(HOST_SECONDS), HOST_SECONDS)
        fleet = site.fleet_with(lease=self._lock.claim)
        self._plane = plane = ControlPlane(fleet, installer, hosts, keyring, timeout, settings["belay_etcd_quota"])
        # Where the flag was dropped, nothing else leads to the file that has the keys.
        self._place = choose_place(wish, [seen.pod for seen in plane.seen.values()], settings["belay_encryption_path"])
        plane.observe(also=[self._place.host_path])
        self._lock.refuse_if_held(plane.leases())

        unfinished, self._history = read_records({host: seen.state for host, seen in plane.seen.items()}, keyring)
        self._resumes = unfinished is not None
        self._census = count_etcd(plane, unfinished, self._options.timeout)
        preconditions.refuse_kms(plane, self._census.groups)
        credentials = installer.credentials_file(hosts[0])
        # What is known of retired keys beside the members' history.
        self._retirements = retirements_beside(credentials, keyring) if credentials else []
        if any(holding.key.fingerprint == NO_KNOWN_KEY for holding in self._census.groups):
            self._find_missing_keys(unfinished, credentials)
        if unfinished:
            require_same_request(wish, unfinished, self._used_labels())
        self._journal = journal = self._resumed(unfinished) if unfinished else self._new_journal()
        require_unretired_key(journal.target, wish, with_retirements(self._history, self._retirements), self._resumes)
        if any(journal.place.host_path not in member.files for member in plane.members):
            plane.observe(also=[journal.place.host_path])

        self._record = KubeadmRecord(plane, journal.place, encrypts=bool(journal.target.resources))
        observed = MigrationState(plane.states(journal.place), self._census.groups, recorded=self._record.agrees())
        situation = Situation(observed, journal.target)
        self._observed = replace(observed, counted_under=situation.goal.key if situation.is_settled() else None)
        commands = {host: site.settings_of(host)["belay_apiserver_restart_command"] for host in plane.seen}
        self._members = MemberSteps(
            plane, journal.place, commands, settings.timeout(RESTART_SECONDS), narrator.progress
        )
        self._pacing = Pacing(
            plane, settings["belay_encryption_pause"], settings["belay_balancer_delay"], narrator.progress
        )
        self._inventory = None
        if wish.requested and credentials:
            self._inventory = InventoryUpdate(
                installer.variables, credentials, hosts[0], wish.requested, journal.target, keyring
            )

    def _used_labels(self) -> set[str | None]:
        return {entry.label for entry in self._history}

    def _find_missing_keys(self, unfinished: Journal | None, credentials: CredentialsFile | None) -> None:
        """Count again with the keys in backups: etcd may have been restored from before a rotation."""
        plane, search = self._plane, KeySearch(self._plane.keyring)
        before = {holding.key for holding in self._census.groups}
        backup_dir = self._settings["belay_encryption_backup_dir"]
        search.on_hosts(plane.fleet, plane.members, self._history, backup_dir, plane.timeout)
        if credentials:
            search.beside(credentials)
        self._census = count_etcd(plane, unfinished, self._options.timeout, more_configs=[search.as_config()])
        for key in unique(holding.key for holding in self._census.groups):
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
        if holder := backups.snapshot_holder(self._plane, journal):
            self._notes.append(
                f"This migration has its snapshot in {holder}:{journal.backup_folder} already, and keeps its backups "
                "there. belay_encryption_backup_dir applies from the next migration."
            )
            return journal
        # The first folder has copies of the members' files, so a purge must still find it.
        self._history.append(FinishedMigration(f"{journal.id}-moved-{len(self._history)}", journal.backup_folder))
        return replace(journal, backup_folder=folder)

    def _configs_to_keep(self) -> list[Config]:
        """The members' valid files. If no flag leads to one, those that the stored data was written with."""
        members = self._plane.seen.values()
        configs = [seen.config for seen in members if seen.config is not None]
        if any(config.entries for config in configs):
            return configs
        stored = {holding.key for holding in self._census.groups} - {IDENTITY}
        return [
            file.config.as_applied_by(seen.pod.version)
            for seen in members
            if isinstance(file := seen.member.config_at(self._place.host_path), ConfigFile)
            and not file.rejections(seen.pod.server)
            and stored.intersection(file.config.keys)
        ]

    def _new_journal(self) -> Journal:
        plane, settings = self._plane, self._settings
        setups = [seen.pod for seen in plane.seen.values()]
        history = with_retirements(self._history, self._retirements)
        target = choose_target(self._wish, self._configs_to_keep(), self._census.groups, history, plane.keyring)
        variable = "kube_encryption_resources" if self._wish.requested else "belay_encryption_resources"
        self._notes += require_known_resources(plane, target, self._census.groups, variable)
        require_usable_resources(target, setups)
        name = f"{datetime.datetime.now(datetime.timezone.utc):%Y%m%dT%H%M%SZ}-{secrets.token_hex(2)}"
        keys = [key for member in plane.members for config in member.configs() for key in config.keys]
        keys += [holding.key for holding in self._census.groups]
        return Journal(
            id=name,
            target=target,
            place=self._place,
            backup_folder=backups.backup_folder(plane, settings["belay_encryption_backup_dir"], name),
            label=self._wish.label,
            old_keys=tuple(key for key in unique(keys) if key.fingerprint not in ("", NO_KNOWN_KEY)),
            originals=plane.digests(),
        )

    def _remarks(self) -> Iterator[str]:
        journal, settings = self._journal, self._settings
        for host in self._plane.not_installed:
            yield f"{host} has no API server yet, and is left out."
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
            seen.member.has_migration_journal or len(history_from(seen.state["history"])) < len(self._history)
            for seen in self._plane.seen.values()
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
        """Returns whether anything changed, or would."""
        plane, journal, narrator = self._plane, self._journal, self._narrator
        for note in [*self._notes, *self._remarks()]:
            narrator.say(note, "Note: ")
        narrator.say(
            describe_target(journal.target) + (f" (resuming {journal.id})" if self._resumes else ""), "Target: "
        )
        narrator.items("etcd holds:", describe_holdings(self._census.groups, journal.target))
        steps = list(forecast(self._observed, journal.target))
        migrates = bool(steps) or self._resumes
        if migrates:
            self._refuse_the_unsafe(steps)
            narrator.plan(steps, len(plane.seen), self._members.reloading(), self._pacing)
        has_leftovers = self._has_leftovers()
        updates_credentials = bool(self._inventory and self._inventory.needs_update(migrates))
        if updates_credentials and self._inventory:
            self._inventory.require_writable()
        purges = self._settings["belay_encryption_purge"] and (migrates or updates_credentials or self._can_purge())
        if check_mode:
            if updates_credentials and self._inventory:
                narrator.say(f"{self._inventory.credentials} is brought up to date, with a backup.", "Then: ")
            if purges:
                narrator.say("The backups of all migrations are removed, and etcd is defragmented.", "Then: ")
        elif migrates or has_leftovers or purges or updates_credentials:
            self._change(migrates, updates_credentials, purges)
        if not check_mode:
            self._conclude(migrates, updates_credentials, purges)
        return migrates or has_leftovers or purges or updates_credentials

    def _refuse_the_unsafe(self, steps: Sequence[Step]) -> None:
        plane, target, lost = self._plane, self._journal.target, self._site.lost
        decrypted = to_be_decrypted(self._observed, target)
        if decrypted and not (self._resumes or self._settings["belay_encryption_allow_decrypt"]):
            raise Refusal(
                f"This would store {', '.join(decrypted)} as plaintext. If you mean that, set "
                "belay_encryption_allow_decrypt: true. If not, keep them among the encrypted resources."
            )
        preconditions.require_provable_servers(plane)
        if not self._resumes:
            preconditions.require_healthy_servers(plane, self._observed, target)
        preconditions.require_one_etcd(plane)
        require_all_servers(plane, lost)
        preconditions.require_healthy_etcd(plane, steps, lost)
        restarted = {step.host for step in steps if isinstance(step, Load)}
        preconditions.require_a_way_to_restart(
            plane, [host for host in self._members.through_runtime() if host in restarted]
        )
        self._require_replaceable_files(steps)
        needs_rewrite = [holding for step in steps if isinstance(step, Rewrite) for holding in step.needs_rewrite]
        preconditions.require_rewritable(
            self._site.fleet,
            plane,
            needs_rewrite,
            self._options,
            self._narrator.progress,
        )

    def _require_replaceable_files(self, steps: Sequence[Step]) -> None:
        """Refuse a file that could only be overwritten in place, since a crash in between would lose its keys."""
        plane, place, requests = self._plane, self._journal.place, {}
        for host in unique(step.host for step in steps if isinstance(step, Write)):
            paths = [place.host_path]
            if plane.seen[host].pod.host_path != place.host_path or not self._journal.target.resources:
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
                self._close()
            except Refusal as refusal:
                raise self._late_failure(refusal, "to finish, and run no installer until then") from None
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
        """Another run may have come and gone between our first look and our lease."""
        plane = self._plane

        def records() -> list[object]:
            return [plane.digests(), [(seen.state["journal"], seen.state["history"]) for seen in plane.seen.values()]]

        before = records()
        plane.observe()
        if records() != before:
            raise Refusal("The members' files changed while the migration was being planned. Run it again.")

    def _migrate(self) -> None:
        plane, journal = self._plane, self._journal
        if self._resumes:  # The history may name a backup folder that the journal is about to forget.
            self._put_on_all({HISTORY: history_record(self._history)})
        self._put_on_all({JOURNAL: journal.to_record(plane.keyring)})
        executor = Executor(
            plane,
            journal,
            self._members,
            self._pacing,
            self._record,
            self._options,
            self._site.lost,
            self._narrator,
            self._census,
        )
        try:
            situation = Situation(self._observed, journal.target)
            opens_everything = situation.everything(lambda pattern: situation.needed(pattern)[0])
            self._back_up(opens_everything)
            executor.run(self._observed)
            self._census = executor.census
            if not journal.target.resources:
                self._members.remove_unused_files()
        except Refusal as refusal:
            raise Refusal(f"{str(refusal).rstrip('.')}. {self._after_failure(refusal)}") from None

    def _back_up(self, opens_everything: Config) -> None:
        try:
            self._narrator.say(backups.back_up(self._plane, self._journal, opens_everything), "Snapshot: ")
        except HostFailure as failure:
            if failure.kind in OUT_OF_REACH:
                raise
            advice = "If the folder is the cause, name another in belay_encryption_backup_dir."
            if failure.kind == "denied":
                advice = "A snapshot needs etcd's role root. Grant it to the API server's user for this run."
            raise Refusal(f"{str(failure).rstrip('.')}. {advice}") from None

    def _after_failure(self, refusal: Refusal) -> str:
        try:
            # After an earlier run, data may be under the journal's key even where the files are as they began.
            if not self._resumes and getattr(refusal, "kind", "") not in OUT_OF_REACH:
                self._plane.observe()
                if self._plane.digests() == self._journal.originals:
                    self._history.append(FinishedMigration(self._journal.id, self._journal.backup_folder))
                    self._close()
                    return "Every member has the files that it started with, so no migration is left open."
        except Refusal:
            pass  # The first failure is the one to report.
        return "The migration is unfinished. Run it again when the cause is gone, and run no installer until then."

    def _put_on_all(self, records: dict[str, object]) -> None:
        plane, requests = self._plane, [Change("put_record", path=path, record=r) for path, r in records.items()]
        for replies in plane.fleet.ask(dict.fromkeys(plane.seen, requests), plane.timeout).values():
            successful(replies)

    def _close(self) -> None:
        """The history is on every member before any journal goes, so a rotation's label is never forgotten."""
        self._put_on_all({HISTORY: history_record(self._history)})
        self._put_on_all({LAST_WRITE: None, JOURNAL: None})

    def _purge(self) -> None:
        skipped = backups.purge(
            self._plane, [entry for entry in self._history if not entry.purged], self._census.revisions
        )
        for path in self._inventory.backups() if self._inventory else ():
            local_files.remove(path)
        if skipped:  # The history stays as it is, so that another run tries again.
            raise Refusal(
                f"The backups are removed, but these etcd members could not be defragmented: {', '.join(skipped)}."
            )
        self._history = [replace(entry, purged=True) for entry in self._history]
        self._put_on_all({HISTORY: history_record(self._history)})
        self._narrator.say("The migrations' backups are removed, and etcd is compacted and defragmented.", "Purged: ")

    def _list_old_copies(self, retired: Sequence[Key]) -> None:
        copies = find_old_copies(self._site, self._plane, self._history, retired_keys(self._history))
        if self._inventory:
            copies.found += map(str, self._inventory.backups())
        if self._resumes:
            copies.found.append("~/.ansible/tmp on the hosts, if a run without pipelining was killed")
        self._narrator.old_copies(retired, copies.found, copies.not_searched, self._can_purge())

    def _conclude(self, migrated: bool, updated_credentials: bool, purged: bool) -> None:
        narrator, journal = self._narrator, self._journal
        if migrated:
            narrator.items("etcd now holds:", describe_holdings(self._census.groups, journal.target))
        retired = [key for key in journal.old_keys if migrated and key.fingerprint != journal.target.key.fingerprint]
        if purged or retired or (migrated and journal.target.key != IDENTITY):
            self._list_old_copies(retired)
        advice = list(self._inventory.advice(updated_credentials)) if self._inventory else []
        if retired and self._wish.key:
            advice.append(f"If {self._wish.key_variable} has the old key anywhere, replace it: later runs refuse it.")
        if migrated and not self._inventory:
            advice.append(
                f"If your own playbooks write {journal.place.host_path} or kubeadm's "
                "configuration, give them the new state."
            )
        if migrated and self._site.lost:
            advice.append(
                f"Never start the API server of {', '.join(self._site.lost)} again: it has only the old keys."
            )
        if advice:
            narrator.items("Left for you to do:", advice)

"""Takes the planner's steps one at a time, and observes again after each."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ....module_utils._grpc.etcd_grpc import SLOW_SECONDS
from ..._base.errors import Refusal
from ..._base.text import unique
from ..._kube.encryption.config import Config
from ..._kube.encryption.resources import WITHOUT_API
from ..._kube.releases import first_version_with
from ..._model.etcd import EtcdScan
from ..._observe.etcd import etcd_source, scan_etcd
from ..._transport.fleet import Change, HostFailure
from ..engine.journal import JournalStore
from ..engine.narration import Narrator
from ..engine.pacing import Pacing
from ..engine.restart import OUT_OF_REACH, DidNotComeBack
from ..storage_rewrite.job import RewriteOptions, Stopped
from .control_plane import ControlPlane
from .kms_plugins import DO_NOT_RESTART, EXPORT, KmsPlugins
from .kubeadm_record import KubeadmRecord
from .member_steps import MemberSteps
from .model import AwaitKeyId, Compact, Count, Load, MigrationState, RecordInKubeadm, Rescue, Rewrite, Step, Write
from .narration import describe_group, describe_step
from .planner import expected_after, next_step, with_key_id
from .preconditions import require_all_servers
from .records import Journal
from .situation import Situation

REWRITE_ROUNDS = 3
# The API server writes its own records again within three minutes.
OWN_RECORDS_SECONDS = 200
STEPS_PER_MEMBER = 50
# After so long, a look at an API server's readiness makes it ask its KMS plugin for the present key.
KEY_ID_SECONDS = 21


def count_etcd(
    plane: ControlPlane, kms: KmsPlugins, journal: Journal | None, timeout: float, more_configs: Sequence[Config] = ()
) -> EtcdScan:
    """Read every value in etcd, and try it with every known key, or with every member's KMS plugin."""
    configs = [config for member in plane.members for config in member.configs()]
    configs += [journal.as_config(), *more_configs] if journal else more_configs
    host, timeout = plane.best_host(), plane.timeout + timeout
    try:
        source = etcd_source(plane.installer, plane.hosts[host].member)
        scan = scan_etcd(
            plane.fleet, host, source, configs, plane.keyring, sample=False, timeout=timeout, plugins=kms.plugins()
        )
    except HostFailure as failure:
        raise Refusal(f"{failure}. Without reading etcd nothing can be proven, so every key is kept.") from None
    kms.take(scan)
    return scan


@dataclass
class Executor:
    plane: ControlPlane
    journal: Journal
    members: MemberSteps
    pacing: Pacing
    record: KubeadmRecord
    options: RewriteOptions
    narrator: Narrator
    scan: EtcdScan
    kms: KmsPlugins
    store: JournalStore
    has_rewritten: bool = False
    # Since the writers last changed.
    _rounds: int = 0
    _first_round: float = 0
    _refused: list[str] = field(default_factory=list)

    def run(self, observed: MigrationState) -> None:
        taken: Step | None = None
        for number in range(1, STEPS_PER_MEMBER * (len(observed.members) + 1)):
            observed, step = self._plan(observed)
            self.pacing.note_readiness()
            if (host := self.members.restarted_by(step)) and self.pacing.before_restart(host):
                observed, step = self._plan(observed)
                if self.members.restarted_by(step) not in (None, host):  # The wait was for another member's sake.
                    continue
            if self._require_plugins(step, after=taken):  # The servers may have suffered from what it waited for.
                self.plane.observe()
                continue
            if self.kms.key_id != observed.key_id:
                self.narrator.progress(f"The KMS has a new key, with the ID '{self.kms.key_id}'.")
                observed, step = self._plan(with_key_id(observed, self.kms.key_id))
                if not isinstance(step, AwaitKeyId):  # It has yet to pass the pacing and the proof above.
                    continue
            if step is None:
                self.pacing.at_the_end()
                return
            self.narrator.say(describe_step(step, self.members.reloading()), f"Step {number}: ")
            self._take(step, observed)
            observed, taken = expected_after(observed, step), step
            if isinstance(step, AwaitKeyId):  # The key may have changed again during the wait.
                observed = replace(observed, key_id=self.kms.key_id)
            if isinstance(step, (Load, Rescue, Count, Compact)):  # What follows these relies on every member.
                self.plane.observe()
        raise Refusal(
            "The members keep changing or failing under the migration. Every key is kept; see the steps above."
        )

    def _plan(self, observed: MigrationState) -> tuple[MigrationState, Step | None]:
        members = self.plane.states(self.journal.place, self.journal.target.key)
        observed = replace(observed, members=members, groups=self.scan.groups)
        return observed, next_step(observed, self.journal.target)

    def _require_plugins(self, step: Step | None, after: Step | None) -> bool:
        """Prove what the step needs of KMS plugins, and return whether that took a wait."""
        if isinstance(step, Load) and isinstance(after, Write) and after.host == step.host:
            return False  # It was proven a moment ago.
        if isinstance(step, (Write, Load)):  # A server that restarts or reloads forgets what it has unwrapped.
            keys = step.config.kms_keys if isinstance(step, Write) else self.plane.hosts[step.host].kms_keys
            self.kms.require_opened(self.scan, [group for group in self.scan.groups if group.key in keys])
            return self.kms.require_working(keys, waits=True, before_restart=True)
        needs_target = self.kms.target.is_kms and (step is None or isinstance(step, (Rewrite, Count)))
        return needs_target and self.kms.require_working([self.kms.target], waits=True, before_restart=False)

    def _take(self, step: Step, observed: MigrationState) -> None:
        if isinstance(step, Write):
            self._rounds, self._refused = 0, []
            self.members.write(step)
        elif isinstance(step, Load):
            self._load(step.host, observed)
        elif isinstance(step, RecordInKubeadm):
            self.record.update(self.journal.backup_folder)
        elif isinstance(step, Rewrite):
            self._rewrite(step)
        elif isinstance(step, Count):
            require_all_servers(self.plane)  # One may have joined since the start.
            self._count()
        elif isinstance(step, Rescue):
            self._rescue(step)
        elif isinstance(step, AwaitKeyId):
            self.kms.await_key_id()
        elif isinstance(step, Compact):
            host = self.plane.best_host()
            for etcd, revision in zip(self.plane.etcd_stores(), self.scan.revisions):
                self.plane.fleet.call(host, Change("etcd_compact", etcd=etcd, revision=revision), SLOW_SECONDS)

    def _count(self) -> None:
        kms = self.kms
        self.scan = count_etcd(self.plane, kms, self.journal, self.options.timeout)
        if self.scan.plugin_problems:  # One slow call is enough for that.
            stored = unique(group.key for group in self.scan.groups if group.key.is_kms)
            kms.require_working(stored, waits=True, before_restart=False)
            self.scan = count_etcd(self.plane, kms, self.journal, self.options.timeout)
        if (journal := self.journal.having_seen(self.scan.groups)) != self.journal:
            self.journal = journal
            self.store.save("journal", journal.to_record(self.plane.keyring))
        kms.require_opened(self.scan, [group for group in self.scan.groups if not kms.can_be_rescued(group)])

    def _rescue(self, step: Rescue) -> None:
        lost, refused = step.lost, list[str]()
        for attempt in range(REWRITE_ROUNDS):
            if attempt:
                time.sleep(KEY_ID_SECONDS)
                self.plane.observe()
            refused = self._store_again(unique(group.resource for group in lost if group.resource not in WITHOUT_API))
            self._count()
            lost = tuple(group for group in self.scan.groups if group.has_lost_its_key)
            if not lost:
                return
            if refused:
                break
        left = "; ".join(f"{describe_group(group)} ({', '.join(group.examples)})" for group in lost)
        cause = "".join(f"{reason} " for reason in refused)
        raise Refusal(f"etcd still holds {left}, and the KMS has lost that key. {cause}{DO_NOT_RESTART} {EXPORT}")

    def _load(self, host: str, observed: MigrationState) -> None:
        try:
            self.members.load(host)
        except DidNotComeBack as failure:
            self.narrator.progress(str(failure))
            situation = Situation(observed, self.journal.target)
            outcome = self.members.restore_last_good(host, lambda config: situation.opens(config, situation.in_use))
            raise DidNotComeBack(f"{failure} {outcome} No other member was touched. Its log has the cause.") from None

    def _rewrite(self, step: Rewrite) -> None:
        resources = unique(group.resource for group in step.needs_rewrite if group.resource not in WITHOUT_API)
        self._first_round = self._first_round if self._rounds else time.monotonic()
        self._rounds += 1
        waited_enough = time.monotonic() - self._first_round > OWN_RECORDS_SECONDS and self._rounds > REWRITE_ROUNDS
        if (self._refused or self._rounds > REWRITE_ROUNDS) if resources else waited_enough:
            raise Refusal(self._stuck(step))
        if not resources:
            self.narrator.progress("Only the API servers' own records are left; waiting for them to be renewed.")
            time.sleep(min(5 * self._rounds, 30))
        self._refused += self._store_again(resources)

    def _store_again(self, resources: Sequence[str]) -> list[str]:
        """Return what the API server refused."""
        self.has_rewritten = True
        job, refused = self.plane.rewrite_job(self.plane.fleet, self.options, self.narrator.progress), []
        for resource in resources:
            try:
                summary = job.rewrite([resource])
            except HostFailure:
                raise
            except Refusal as refusal:  # Such as a resource that is no longer served; the others can still be done.
                if isinstance(refusal, Stopped) and refusal.kind in (*OUT_OF_REACH, "no_room"):
                    raise
                refused.append(str(refusal))
            else:
                refused += map(str, summary.refused)
        return refused

    def _stuck(self, step: Rewrite) -> str:
        left = [f"{describe_group(group)} ({', '.join(group.examples)})" for group in step.needs_rewrite]
        cause = " ".join(self._refused)
        cause = cause or "Something writes them the old way, or they cannot be written through the API."
        if any(group.resource == "serviceipallocations" for group in step.needs_rewrite):
            cause += " The record ranges/serviceips is written when a Service is created. From Kubernetes "
            cause += f"{first_version_with('no_service_ip_record').series} it is unused: remove it with `etcdctl del`."
        return (
            f"etcd still holds {'; '.join(left)}, so every old key is kept. {cause} "
            "Let these objects be updated, or delete them."
        )

"""Whether the encryption that is configured is in effect on every member."""

from __future__ import annotations

from ....module_utils._portable.paths import JOURNAL
from ..._base.errors import Unknown
from ..._base.text import listed, unique
from ..._kube.encryption.config import IDENTITY, Config, Key
from ..._kube.encryption.resources import WITHOUT_API
from ..._model.check import Results, gaps_in, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.control_plane import ControlPlaneHost, HostFile
from ..._model.encryption import PlannedServer
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import (
    MIGRATE,
    data_check,
    encryption_check,
    member_of,
    planned_members,
    requested_for,
    require_kubespray,
    resources_of,
    stored_evidence,
    stored_groups,
    unless_removing_a_node,
)


def _writers(configs: dict[str, Config], pattern: str) -> dict[Key, list[str]]:
    writers: dict[Key, list[str]] = {}
    for host, config in configs.items():
        writers.setdefault(config.writer(pattern), []).append(host)
    return writers


@data_check("encryption.members_disagree", "Every API server can read what the others write.")
def members_disagree(cluster: Cluster, run: Run) -> Results:
    fix = f"Run {MIGRATE}: it gives every member the keys of all, then moves the data to one."
    if cluster.is_first_install:
        fix = "Give every control-plane host the same kube_encrypt_* and kube_encryption_* variables."
    for outcome in run.encryption.outcomes:
        servers = {host: planned for host, planned in outcome.items() if isinstance(planned, PlannedServer)}
        configs = {host: planned.config for host, planned in servers.items() if planned.config is not None}
        for pattern in unique(pattern for config in configs.values() for pattern in config.patterns):
            writers = _writers(configs, pattern)
            evidence = [
                f"{listed(hosts)}: writes {'plaintext' if key == IDENTITY else f'with {key}'}"
                for key, hosts in writers.items()
            ]
            blind = [host for host, config in configs.items() if not all(config.opens(pattern, key) for key in writers)]
            for host in blind:
                message = f"After this run and a restart, these members cannot read the {pattern} that others write."
                yield Finding(unless_removing_a_node(run), host, message, evidence, fix)
            if len(writers) > 1 and not blind:
                message = (
                    f"The members write {pattern} with different keys. All can read them, but a rotation is half done."
                )
                yield from (Finding(Severity.WARNING, host, message, evidence, fix) for host in configs)


@encryption_check("encryption.not_in_effect", "Encryption that is turned on for a live cluster takes effect safely.")
def not_in_effect(cluster: Cluster, run: Run) -> Results:
    require_kubespray(run)
    require_cluster(cluster)
    for host, planned in planned_members(run):
        requested, now = requested_for(run, host), member_of(cluster, host).pod
        if not (requested and requested.enabled and now and now.config_path is None):
            continue
        evidence = [requested.evidence["kube_encrypt_secret_data"], "the API server runs without the encryption flag"]
        fix = f"Run {MIGRATE}: it turns encryption on without an outage, and encrypts what is stored."
        if planned.pod.config_path is None:
            message = (
                "The inventory asks for encryption, but the API server goes on writing "
                "plaintext: this run adds no flag."
            )
            yield Finding(Severity.WARNING, host, message, evidence, fix)
        elif len(cluster.control_plane) > 1:
            message = (
                "This run turns encryption on one member at a time. Until it ends, the others "
                "cannot read what the first one writes."
            )
            yield Finding(Severity.WARNING, host, message, evidence, fix)


def _not_loaded_evidence(member: ControlPlaneHost, wanted: bool) -> str:
    if not wanted or member.server.encrypts is False:
        return "the static pod and the running process differ in the encryption flag"
    if member.active_file is None:
        return "the file no longer exists"
    if member.server.loaded_digest:
        return "the hash that the server reports is not that of the file"
    return "the file was written after the server last read it; this version reports no hash that tells if it differs"


@encryption_check("encryption.not_loaded", "Each API server has loaded its current file.", needs=[Part.CONTROL_PLANE])
def not_loaded(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    yield from (gap for gap in cluster.missing_api_servers if gap.subject in cluster.control_plane)
    for member in cluster.installed:
        loaded, wanted = member.has_loaded_its_file(), bool(member.pod and member.pod.config_path)
        if loaded is None and wanted and not isinstance(member.active_file, Unknown):
            yield Unknown(member.server.problem or "its API server does not tell when it started", member.name)
        elif loaded is False:
            yield Finding(
                Severity.WARNING,
                member.name,
                "The encryption configuration changed after the API server loaded it, so its next restart runs a file "
                "that has never been tried.",
                [_not_loaded_evidence(member, wanted)],
                "If encryption.unreadable passed, restart these API servers one at a time. "
                f"If it did not, restart none, and follow its fix. {MIGRATE} does both.",
            )


@encryption_check(
    "encryption.plaintext_left",
    "No resource that should be encrypted is still stored as plaintext.",
    needs=[Part.PREDICTED_ENCRYPTION, Part.ETCD_SCAN],
)
def plaintext_left(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    configs = [planned.config for _host, planned in planned_members(run) if planned.config is not None]
    is_off = configs and not any(config.entries for config in configs)
    if is_off and not list(gaps_in(Part.PREDICTED_ENCRYPTION, cluster, run)):
        raise NotApplicable("encryption is off")
    left = [
        group
        for group in stored_groups(cluster)
        if group.key == IDENTITY
        and group.resource not in WITHOUT_API
        and any(config.writer(group.resource) != IDENTITY for config in configs)
    ]
    if left:
        yield Finding(
            Severity.WARNING,
            "etcd",
            f"Some {resources_of(left)} stay in etcd as plaintext: turning encryption on does not rewrite what is "
            "stored.",
            [stored_evidence(cluster, IDENTITY, left), f"for example {left[0].examples[0]}"],
            f"Run {MIGRATE}: it rewrites them, and proves it in etcd.",
        )


@data_check("encryption.migration_unfinished", "No encryption migration is unfinished.", needs=[Part.CONTROL_PLANE])
def migration_unfinished(cluster: Cluster, run: Run) -> Results:
    for member in cluster.readable:
        evidence = [f"{JOURNAL} exists"] if member.has_migration_journal else []
        evidence += [
            f"{path} is an intermediate file"
            for path, file in member.files.items()
            if isinstance(file, HostFile) and file.config.mid_migration
        ]
        if evidence:
            yield Finding(
                unless_removing_a_node(run),
                member.name,
                "An encryption migration is unfinished, and an installer could drop a key that the data still needs.",
                evidence,
                f"Wait for it or, if it was interrupted, run {MIGRATE} again: it goes on from where it stopped.",
            )

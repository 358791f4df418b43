"""Whether the encryption that is configured is in effect on every member."""

from __future__ import annotations

from collections.abc import Iterator

from ....module_utils._portable.paths import JOURNAL
from ..._base.errors import Unknown
from ..._base.text import listed, unique
from ..._kube.encryption.config import IDENTITY, Config, Key
from ..._kube.encryption.resources import WITHOUT_API
from ..._model.check import Results, gaps_in, require_cluster
from ..._model.cluster import Cluster, Part
from ..._model.control_plane import ControlPlaneHost, HostFile
from ..._model.encryption import PlannedServer
from ..._model.etcd import EtcdScan
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import (
    MIGRATE,
    data_at_risk,
    encryption_check,
    member_of,
    planned_members,
    requested_for,
    require_kubespray,
    resources_of,
    stored_evidence,
    unless_removing_a_node,
)


def _writers(configs: dict[str, Config], pattern: str) -> dict[Key, list[str]]:
    writers: dict[Key, list[str]] = {}
    for host, config in configs.items():
        writers.setdefault(config.writer(pattern), []).append(host)
    return writers


@encryption_check(
    "encryption.members_disagree",
    "Every member can read what every other member writes.",
    needs=[Part.PREDICTED_ENCRYPTION],
    blocks_when_unknown=data_at_risk,
)
def members_disagree(cluster: Cluster, run: Run) -> Iterator[Finding]:
    fix = f"Run {MIGRATE}: it gives every member the keys of all, then moves the data to one."
    if cluster.is_first_install:
        fix = "Give every control-plane host the same kube_encrypt_* and kube_encryption_* variables."
    for world in run.encryption.outcomes:
        configs = {host: p.config for host, p in world.items() if isinstance(p, PlannedServer) and p.config is not None}
        for pattern in unique(pattern for config in configs.values() for pattern in config.patterns):
            writers = _writers(configs, pattern)
            evidence = [
                f"{listed(hosts)}: writes {'plaintext' if key == IDENTITY else f'with {key}'}"
                for key, hosts in writers.items()
            ]
            blind = [host for host, config in configs.items() if not all(config.opens(pattern, key) for key in writers)]
            for host in blind:
                message = f"After this run and a restart, these members cannot read the {pattern} that others write."
                yield Finding(unless_removing_a_node(cluster, run), host, message, evidence, fix)
            for host in configs if len(writers) > 1 and not blind else ():
                message = (
                    f"The members write {pattern} with different keys. All can read them, but a rotation is half done."
                )
                yield Finding(Severity.WARNING, host, message, evidence, fix)


@encryption_check(
    "encryption.not_in_effect",
    "Turning encryption on for a live cluster takes effect, and safely.",
    needs=[Part.PREDICTED_ENCRYPTION],
)
def not_in_effect(cluster: Cluster, run: Run) -> Iterator[Finding]:
    require_kubespray(cluster, run)
    require_cluster(cluster)
    for host, planned in planned_members(cluster, run):
        requested, now = requested_for(cluster, run, host), member_of(cluster, run, host).pod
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


def _evidence(member: ControlPlaneHost, wanted: bool) -> str:
    if not wanted or member.server.encrypts is False:
        return "the static pod and the running process differ in the encryption flag"
    if member.active_file is None:
        return "the file no longer exists"
    if member.server.loaded_digest:
        return "the hash that the server reports is not that of the file"
    return "the file was written after the server last read it; before Kubernetes 1.34, no hash tells if it differs"


@encryption_check(
    "encryption.not_loaded",
    "Each running API server has loaded the file that is on its disk.",
    needs=[Part.CONTROL_PLANE],
)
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
                [_evidence(member, wanted)],
                "If encryption.unreadable passed, restart these API servers one at a time. "
                f"If it did not, restart none, and follow its fix. {MIGRATE} does both.",
            )


@encryption_check(
    "encryption.plaintext_left",
    "No resource that should be encrypted is still stored as plaintext.",
    needs=[Part.PREDICTED_ENCRYPTION, Part.ETCD_SCAN],
)
def plaintext_left(cluster: Cluster, run: Run) -> Iterator[Finding]:
    require_cluster(cluster)
    configs = [planned.config for _host, planned in planned_members(cluster, run) if planned.config is not None]
    if (
        configs
        and not any(config.entries for config in configs)
        and not list(gaps_in(Part.PREDICTED_ENCRYPTION, cluster, run))
    ):
        raise NotApplicable("encryption is off")
    left = [
        holding
        for holding in (cluster.etcd_scan.groups if isinstance(cluster.etcd_scan, EtcdScan) else ())
        if holding.key == IDENTITY
        and holding.resource not in WITHOUT_API
        and any(config.writer(holding.resource) != IDENTITY for config in configs)
    ]
    if left:
        yield Finding(
            Severity.WARNING,
            "etcd",
            f"Some {resources_of(left)} stay in etcd as plaintext: turning encryption "
            "on does not rewrite what is stored.",
            [stored_evidence(cluster, run, IDENTITY, left), f"for example {left[0].examples[0]}"],
            f"Run {MIGRATE}: it rewrites them, and proves it in etcd.",
        )


@encryption_check(
    "encryption.migration_unfinished",
    "No encryption migration is running or interrupted.",
    needs=[Part.CONTROL_PLANE],
    blocks_when_unknown=data_at_risk,
)
def migration_unfinished(cluster: Cluster, run: Run) -> Iterator[Finding]:
    for member in cluster.control_plane.values():
        if not isinstance(member, ControlPlaneHost):
            continue
        evidence = [f"{JOURNAL} exists"] * member.has_migration_journal
        evidence += [
            f"{path} is an intermediate file"
            for path, file in member.files.items()
            if isinstance(file, HostFile) and file.config.mid_migration
        ]
        if evidence:
            yield Finding(
                unless_removing_a_node(cluster, run),
                member.name,
                "An encryption migration is unfinished, and an installer could drop a key that the data still needs.",
                evidence,
                f"Wait for it or, if it was interrupted, run {MIGRATE} again: it goes on from where it stopped.",
            )

"""Whether the API server will accept its encryption configuration."""

from __future__ import annotations

import posixpath
from dataclasses import replace

from ..._analysis.encryption.losses import listed_resources, needs_discovery, present_configs, resources_in_etcd
from ..._base.errors import Unknown, unknowns
from ..._base.text import listed
from ..._kube.encryption.config import KEY_SIZES, Config, Entry
from ..._kube.encryption.resource_names import UnmatchedName, unmatched_names
from ..._kube.encryption.resources import normalised
from ..._kube.releases import first_version_with
from ..._model.check import PREFLIGHT, Results, check
from ..._model.cluster import Cluster, Evidence, Part
from ..._model.encryption import Abort, PlannedServer
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.run import Run
from .common import (
    MIGRATE,
    changes_control_plane,
    data_check,
    encryption_check,
    member_of,
    planned_members,
    requested_for,
    require_kubespray,
    unless_removing_a_node,
)

PROBLEMS_SHOWN = 10


def _missing_file(cluster: Cluster, run: Run, host: str, planned: PlannedServer) -> Finding:
    path = planned.pod.host_path
    if planned.reset:
        return Finding(
            Severity.ERROR,
            host,
            f"Kubespray resets this host before it joins it again. That removes {path}, "
            "and the API server will not start.",
            ["it has the API server's static pod but no /var/lib/kubelet/config.yaml, as after a join that failed"],
            f"See that another member or a backup has {path}. Then reset the host yourself, before the run:\n"
            "  kubeadm reset -f",
        )
    fix = f"Copy {path} from another member or a backup, or run {MIGRATE}."
    if member_of(cluster, host).pod is None:
        fix = f"Put {path} on the host before it joins, or let Kubespray write it:\n  kube_encrypt_secret_data: true"
        if any(member.uses_kms for member in cluster.installed):
            fix = f"Run {MIGRATE} first: it gives the file to a host that has not joined, and restarts nothing."
    message = f"The API server will not start, because {path} does not exist."
    evidence = [f"its flag names {planned.pod.config_path}, and this run does not write the file"]
    return Finding(unless_removing_a_node(run), host, message, evidence, fix)


def _invalid_key(source: Abort) -> Finding:
    return Finding(
        Severity.ERROR,
        source.host,
        f"No API server accepts the key in {source.path}. Kubespray would keep it, and may copy it to other members.",
        [problem.text for problem in source.file.problems[:PROBLEMS_SHOWN]],
        f"On each of these hosts, replace {source.path} with the file of a sound member or a backup. "
        "Do not restart its API server before that.",
    )


def _fix_for_written(run: Run, host: str, planned: PlannedServer) -> str:
    requested = requested_for(run, host)
    if requested is None:
        return "Correct openshift_encryption_config."
    token = planned.token
    if not token or token.size in KEY_SIZES.get(requested.algorithm, ()):
        return "Correct kube_encryption_resources."
    source = f"{token.source}, which gives " if token.in_file else ""
    return f"Correct {source}kube_encrypt_token."


def _rejected_file(run: Run, host: str, planned: PlannedServer, problems: list[str]) -> Finding:
    path, version = planned.pod.host_path, planned.pod.version
    server = f"The API server of Kubernetes {version.series}" if version else "The API server"
    more = [f"and {len(problems) - PROBLEMS_SHOWN} more"] if len(problems) > PROBLEMS_SHOWN else []
    message = f"{server} will not start with {path}."
    fix = f"Correct {path} on each of these hosts, keeping every key and its name."
    if planned.written:
        message = f"{server} will not start with {path}, as this run would write it."
        fix = _fix_for_written(run, host, planned)
    return Finding(unless_removing_a_node(run), host, message, problems[:PROBLEMS_SHOWN] + more, fix)


@data_check("encryption.config_invalid", "The API server accepts its encryption configuration after the run.")
def config_invalid(cluster: Cluster, run: Run) -> Results:
    yield from map(_invalid_key, run.encryption.invalid_keys)
    reported = {(source.host, source.path) for source in run.encryption.invalid_keys}
    for host, planned in planned_members(run):
        server = planned.pod.server
        if planned.pod.host_path is None or (host, planned.pod.host_path) in reported:
            continue
        if planned.file is None:
            yield _missing_file(cluster, run, host, planned)
            continue
        problems = planned.file.rejections(server)
        if server.version is None:
            oldest = replace(server, version=first_version_with("encryption_configuration_v1"))
            certain = planned.file.rejections(oldest)
            if problems and not set(problems) & set(certain):
                reason = f"the Kubernetes version is not known, and newer ones reject the file: {problems[0]}"
                yield Unknown(reason, host)
                continue
        if problems:
            yield _rejected_file(run, host, planned, problems)
    for abort in run.encryption.aborts:
        if abort.file.mid_migration:
            continue
        if abort.file.followed_by_more or abort.file.ansible_fault:
            yield Finding(
                Severity.ERROR,
                abort.host,
                f"Kubespray will fail in reading {abort.path}, although the API server accepts it.",
                [abort.file.ansible_fault or "it holds a second YAML document"],
                "Save it as one plain YAML document in UTF-8, with no `---` after it, keeping every key and its name.",
            )
        elif not abort.file.config.keys and member_of(cluster, abort.host).active_file is None:
            yield Finding(
                Severity.ERROR,
                abort.host,
                f"Kubespray will fail on {abort.path}, because it finds no key there.",
                [problem.text for problem in abort.file.problems[:PROBLEMS_SHOWN]],
                "The API server does not use this file. Move it away.",
            )


def _unmatched_severity(run: Run, name: UnmatchedName, patterns: list[str], is_live: bool) -> Severity:
    if not name.is_mistake:
        return Severity.INFO
    if name.meant is None or Config((Entry(tuple(patterns), ()),)).pattern_for(name.meant):
        return Severity.WARNING
    # A mistake that the cluster already lives with does not stop an upgrade.
    is_introduced = changes_control_plane(run) and not is_live
    return Severity.ERROR if is_introduced or run.operation.name == "verify" else Severity.WARNING


def _unmatched(run: Run, host: str, name: UnmatchedName, patterns: list[str], is_live: bool) -> Finding:
    requested = requested_for(run, host)
    evidence = ["the API server's file lists it"] if is_live else []
    correction = f"Write {name.meant} in its place" if name.meant else "Leave it out"
    if requested and requested.enabled and name.name in map(normalised, requested.resources):
        evidence.append(requested.evidence["kube_encryption_resources"])
        fix = f"{correction} in kube_encryption_resources" + (f", and run {MIGRATE}." if is_live else ".")
    elif requested and requested.enabled:
        fix = f"Run {MIGRATE}: it gives the file the names in kube_encryption_resources."
    else:
        fix = f"Run {MIGRATE} with the file's list in belay_encryption_resources. {correction} there."
    if not name.is_mistake:
        fix = "If you expected it to exist, compare the name with `kubectl api-resources -o name`."
    return Finding(_unmatched_severity(run, name, patterns, is_live), host, str(name), evidence, fix)


@encryption_check(
    "encryption.resource_unknown", "Every resource to be encrypted exists.", uses=[Part.RESOURCES, Part.ETCD_SCAN]
)
def resource_unknown(cluster: Cluster, run: Run) -> Results:
    if Evidence.SERVED_RESOURCES in cluster.lacks:
        raise NotApplicable("the snapshot lacks the API's resources; save a new one")
    if cluster.is_openshift:
        raise NotApplicable("OpenShift 3's resources are not modelled")
    discovery = cluster.resources if needs_discovery(cluster, run) and not cluster.is_first_install else None
    yield from unknowns(discovery)
    stored, present = resources_in_etcd(cluster), present_configs(cluster, run)
    for host, names in listed_resources(cluster, run).items():
        for name in unmatched_names(names, None if isinstance(discovery, Unknown) else discovery, stored):
            if name.is_mistake or not isinstance(discovery, Unknown):
                yield _unmatched(run, host, name, names, name.name in present.get(host, Config()).patterns)


@data_check("encryption.not_mounted", "The encryption configuration is mounted in the API server's pod.")
def not_mounted(cluster: Cluster, run: Run) -> Results:
    for host, planned in planned_members(run):
        path, now = planned.pod.config_path, member_of(cluster, host).pod
        if path is None or planned.pod.host_path or (now and now.host_path):  # The last is encryption.flag_dropped.
            continue
        folder = posixpath.dirname(path)
        volume = f"- {{name: encryption, hostPath: {folder}, mountPath: {folder}, readOnly: true}}"
        message = f"The API server will not start, because {path} is outside its pod's mounts."
        evidence = [f"the pod mounts {listed(sorted({mount.path for mount in planned.pod.mounts})) or 'nothing'}"]
        yield Finding(unless_removing_a_node(run), host, message, evidence, run.advice.mount_in_api_server(volume))


@check("encryption.variable_misread", "Kubespray reads the encryption variables as they were meant.", stages=PREFLIGHT)
def variable_misread(cluster: Cluster, run: Run) -> Results:
    require_kubespray(run)
    for host, requested in run.encryption.requested_by_host.items():
        if isinstance(requested, Unknown):
            yield Unknown(requested.reason, host)
            continue
        for misreading in requested.misreadings:
            severity = Severity.ERROR if misreading.fatal and changes_control_plane(run) else Severity.WARNING
            yield Finding(severity, host, misreading.message, [], misreading.fix)

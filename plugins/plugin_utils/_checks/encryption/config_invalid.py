from __future__ import annotations

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._kube.encryption.config import KEY_SIZES
from ..._kube.encryption.validation import ServerTraits
from ..._model.check import Results
from ..._model.cluster import Cluster, Part
from ..._model.encryption import Abort, PlannedServer
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import (
    MIGRATE,
    data_at_risk,
    encryption_check,
    intent_of,
    member_of,
    planned_members,
    unless_removing_a_node,
)

PROBLEMS_SHOWN = 10
OLDEST = Version(1, 13)


def _missing(cluster: Cluster, run: Run, host: str, planned: PlannedServer) -> Finding:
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
    if member_of(cluster, run, host).pod is None:
        fix = f"Put {path} on the host before it joins, or let Kubespray write it:\n  kube_encrypt_secret_data: true"
    return Finding(
        unless_removing_a_node(cluster, run),
        host,
        f"The API server will not start, because {path} does not exist.",
        [f"its flag names {planned.pod.config_path}, and this run does not write the file"],
        fix,
    )


def _invalid_key(source: Abort) -> Finding:
    return Finding(
        Severity.ERROR,
        source.host,
        f"No API server accepts the key in {source.path}. Kubespray would keep it, and may copy it to other members.",
        [problem.text for problem in source.file.problems[:PROBLEMS_SHOWN]],
        f"On each of these hosts, replace {source.path} with the file of a sound member or a backup. "
        "Do not restart its API server before that.",
    )


def _fix_for_written(cluster: Cluster, run: Run, host: str, planned: PlannedServer) -> str:
    intent = intent_of(cluster, run, host)
    if intent is None:
        return "Correct openshift_encryption_config."
    if planned.token and planned.token.size not in KEY_SIZES.get(intent.algorithm, ()):
        return (
            f"Correct {planned.token.source}, which gives kube_encrypt_token."
            if planned.token.in_file
            else "Correct kube_encrypt_token."
        )
    return "Correct kube_encryption_resources."


def _rejected(cluster: Cluster, run: Run, host: str, planned: PlannedServer, problems: list[str]) -> Finding:
    path, version = planned.pod.host_path, planned.pod.version
    server = f"The API server of Kubernetes {version.major}.{version.minor}" if version else "The API server"
    more = [f"and {len(problems) - PROBLEMS_SHOWN} more"] if len(problems) > PROBLEMS_SHOWN else []
    return Finding(
        unless_removing_a_node(cluster, run),
        host,
        f"{server} will not start with {path}" + (", as this run would write it." if planned.written else "."),
        problems[:PROBLEMS_SHOWN] + more,
        _fix_for_written(cluster, run, host, planned)
        if planned.written
        else f"Correct {path} on each of these hosts, keeping every key and its name.",
    )


@encryption_check(
    "encryption.config_invalid",
    "The API server accepts the file, in the version that the run leaves.",
    needs=[Part.PREDICTED_ENCRYPTION],
    blocks_when_unknown=data_at_risk,
)
def config_invalid(cluster: Cluster, run: Run) -> Results:
    yield from map(_invalid_key, run.encryption.invalid_keys)
    reported = {(source.host, source.path) for source in run.encryption.invalid_keys}
    for host, planned in planned_members(cluster, run):
        server = planned.pod.server
        if planned.pod.host_path is None or (host, planned.pod.host_path) in reported:
            continue
        if planned.file is None:
            yield _missing(cluster, run, host, planned)
            continue
        problems = planned.file.rejections(server)
        if server.version is None:
            certain = planned.file.rejections(ServerTraits(OLDEST, server.feature_gates, server.reloads))
            if problems and not set(problems) & set(certain):
                yield Unknown(
                    f"the Kubernetes version is not known, and newer ones reject the file: {problems[0]}", host
                )
                continue
        if problems:
            yield _rejected(cluster, run, host, planned, problems)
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
        elif not abort.file.config.keys and member_of(cluster, run, abort.host).active_file is None:
            yield Finding(
                Severity.ERROR,
                abort.host,
                f"Kubespray will fail on {abort.path}, because it finds no key there.",
                [problem.text for problem in abort.file.problems[:PROBLEMS_SHOWN]],
                "The API server does not use this file. Move it away.",
            )

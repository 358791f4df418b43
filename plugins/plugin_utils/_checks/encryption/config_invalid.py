from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._kube.encryption.config import KEY_SIZES
from ..._kube.encryption.validation import ServerTraits
from ..._model.check import Finding, Severity
from ..._model.encryption import Abort, PlannedServer
from ...snapshot.snapshot import Data, Snapshot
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


def _missing(snapshot: Snapshot, host: str, planned: PlannedServer) -> Finding:
    path = planned.setup.host_path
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
    if member_of(snapshot, host).setup is None:
        fix = f"Put {path} on the host before it joins, or let Kubespray write it:\n  kube_encrypt_secret_data: true"
    return Finding(
        unless_removing_a_node(snapshot),
        host,
        f"The API server will not start, because {path} does not exist.",
        [f"its flag names {planned.setup.config_path}, and this run does not write the file"],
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


def _fix_for_written(snapshot: Snapshot, host: str, planned: PlannedServer) -> str:
    intent = intent_of(snapshot, host)
    if intent is None:
        return "Correct openshift_encryption_config."
    if planned.token and planned.token.size not in KEY_SIZES.get(intent.algorithm, ()):
        return (
            f"Correct {planned.token.source}, which gives kube_encrypt_token."
            if planned.token.in_file
            else "Correct kube_encrypt_token."
        )
    return "Correct kube_encryption_resources."


def _rejected(snapshot: Snapshot, host: str, planned: PlannedServer, problems: list[str]) -> Finding:
    path, version = planned.setup.host_path, planned.setup.version
    server = f"The API server of Kubernetes {version.major}.{version.minor}" if version else "The API server"
    more = [f"and {len(problems) - PROBLEMS_SHOWN} more"] if len(problems) > PROBLEMS_SHOWN else []
    return Finding(
        unless_removing_a_node(snapshot),
        host,
        f"{server} will not start with {path}" + (", as this run would write it." if planned.written else "."),
        problems[:PROBLEMS_SHOWN] + more,
        _fix_for_written(snapshot, host, planned)
        if planned.written
        else f"Correct {path} on each of these hosts, keeping every key and its name.",
    )


@encryption_check(
    "encryption.config_invalid",
    "The API server accepts the file, in the version that the run leaves.",
    needs=[Data.OUTLOOK],
    blocks_when_unknown=data_at_risk,
)
def config_invalid(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    yield from map(_invalid_key, snapshot.outlook.invalid_keys)
    reported = {(source.host, source.path) for source in snapshot.outlook.invalid_keys}
    for host, planned in planned_members(snapshot):
        server = planned.setup.server
        if planned.setup.host_path is None or (host, planned.setup.host_path) in reported:
            continue
        if planned.file is None:
            yield _missing(snapshot, host, planned)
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
            yield _rejected(snapshot, host, planned, problems)
    for abort in snapshot.outlook.aborts:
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
        elif not abort.file.config.keys and member_of(snapshot, abort.host).active_file is None:
            yield Finding(
                Severity.ERROR,
                abort.host,
                f"Kubespray will fail on {abort.path}, because it finds no key there.",
                [problem.text for problem in abort.file.problems[:PROBLEMS_SHOWN]],
                "The API server does not use this file. Move it away.",
            )

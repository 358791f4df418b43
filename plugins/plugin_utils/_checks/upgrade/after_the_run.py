"""Whether the cluster works after the run, and has what the run was to bring."""

from __future__ import annotations

import functools
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..._analysis.configuration.in_effect import KUBE_PROXY, differences, shown
from ..._analysis.configuration.static_pods import flag_changes
from ..._analysis.diagnosis import diagnosis, programs, symptoms, tokens
from ..._analysis.diagnosis.chains import SymptomChain
from ..._analysis.diagnosis.diagnosis import diagnose, unread_objects
from ..._analysis.diagnosis.hosts import IDLE, WORKLOAD
from ..._analysis.plan.files import file_changes
from ..._analysis.plan.kubeadm_file import unsettled_lines
from ..._base.errors import Unknown, attempted, known, unknowns
from ..._base.text import LISTED_AT_MOST, listed
from ..._kube.documents import Invalid
from ..._kube.flags import is_encryption_flag, spell_flag
from ..._kube.kubeadm_config import KubeadmConfig
from ..._kube.node import Node, Taint
from ..._model.check import VERIFY, Results, installer_settings, require_cluster, rests_on
from ..._model.cluster import LACKING, Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.health import ServerState
from ..._model.operation import Tags
from ..._model.plan import PlannedChange
from ..._model.programs import Programs
from ..._model.rehearsal import Rehearsal, Setting
from ..._model.run import Run, node_names
from .common import (
    flag_gaps,
    is_same_version,
    server_versions,
    staying_pods,
    unmet_flags,
    unversioned_members,
    upgrade_check,
)
from .kubeadm import is_patched

SUMMARIES = {
    symptoms.SERVER_NOT_READY: "Every API server is ready.",
    symptoms.STALE: "No API server needs a restart to load the files that are on its disk.",
    symptoms.UNFIT: "Every node is Ready, and neither cordoned nor uninitialized.",
    symptoms.NO_MIRROR: "Every static pod has a mirror pod in the API.",
    symptoms.BLOCKED: "No kubelet's allow-list keeps a pod or a node from being ready.",
    symptoms.REFUSED: "System workloads can create their pods.",
    WORKLOAD: "The pods of all system workloads are ready.",
    diagnosis.APISERVICE: "After the run, every APIService is available.",
    diagnosis.NAMESPACE: "No namespace is stuck in Terminating.",
    programs.SERVICE_DOWN: "The kubelet, the container runtime and etcd run on their hosts.",
    programs.LOOP: "No service, static pod or system workload restarts in a loop.",
    programs.PROCESS_STALE: "No process holds certificates, keys or settings that are older than its files.",
    IDLE: "A controller manager and a scheduler are at work.",
    tokens.TOKEN_REFUSED: "Every API server accepts the service-account tokens that are in use.",
}
PROGRAM_CHECKS = (
    IDLE,
    programs.SERVICE_DOWN,
    programs.LOOP,
    programs.PROCESS_STALE,
    tokens.TOKEN_REFUSED,
)
SERVER_CHECKS = (symptoms.SERVER_NOT_READY, symptoms.STALE)
HOST_CHECKS = (symptoms.UNFIT, symptoms.NO_MIRROR, symptoms.BLOCKED)
NOT_IN_EFFECT = "upgrade.not_in_effect"
NO_MANIFEST = "it has no kube-apiserver.yaml"
# Read only to see whether the Node shows them.
NODE_VARIABLES = ("kubelet_max_pods", "node_labels", "node_taints")


def _not_installed(cluster: Cluster, run: Run) -> Results:
    for member in cluster.readable:
        if member.pod is None and not _left_out(run, member.name):
            message, fix = "This control-plane host has no API server.", "Join it to the control plane."
            yield Finding(Severity.WARNING, member.name, message, [NO_MANIFEST], fix)


def _no_cluster(cluster: Cluster, run: Run) -> Results:
    operation = run.operation
    hosts = [host for host in cluster.control_plane if host not in operation.removed and not _left_out(run, host)]
    if not hosts or run.purpose == "reset" or operation.check_mode:
        raise NotApplicable("there is no cluster, and this run was to leave none")
    for host in hosts:
        if not run.tasks_are_known and operation.tags != Tags():
            yield Unknown("it has no API server, and whether your playbook's tags install one is not known", host)
        else:
            fix = "Check that this is the right inventory. Then run the installer, and read what kubeadm says."
            yield Finding(Severity.ERROR, host, "No control-plane host has an API server.", [NO_MANIFEST], fix)


def _left_out(run: Run, host: str) -> bool:
    """Tell whether --limit or --tags kept the run from this host's control plane."""
    return host not in run.hosts or not run.selects_control_plane


def _token_gaps(cluster: Cluster) -> Iterator[Unknown]:
    held = {kind.key for kind in tokens.tokens_of_pods(cluster)}
    for host, server in known(cluster.health).servers.items():
        if isinstance(server, Unknown):
            yield server
        elif not server.ready:
            yield Unknown("its API server is not ready", host)
        elif isinstance(server.tokens, Unknown):
            yield from [server.tokens] if server.tokens.subject else []
        elif server.tokens.keys is None and held - {server.tokens.signs and server.tokens.signs.key}:
            yield Unknown("pods hold tokens of an earlier key, and its API server does not publish its keys", host)


def _are_images(cluster: Cluster) -> bool:
    seen = [host if isinstance(host, Unknown) else host.programs for host in cluster.existing_hosts.values()]
    return all(isinstance(one, Programs) and not (one.is_machine or one.units) for one in seen)


def _program_gaps(check_id: str, cluster: Cluster) -> Iterator[Unknown]:
    if known(cluster.health).logs == Unknown(LACKING):
        raise NotApplicable("the snapshot is from before this check. Save a new one")
    yield from unknowns(*cluster.existing_hosts.values())
    yield from (gap for gap in unknowns(*(host.programs for host in cluster.read_hosts.values())) if gap.subject)
    if check_id == programs.SERVICE_DOWN and _are_images(cluster):
        raise NotApplicable("the hosts are images, which have no units and no processes")
    if check_id in (programs.LOOP, IDLE):
        yield from unread_objects(cluster)
    if check_id == tokens.TOKEN_REFUSED:
        yield from _token_gaps(cluster)


def _gaps(check_id: str, cluster: Cluster) -> Iterator[Unknown]:
    servers = known(cluster.health).servers
    if check_id in PROGRAM_CHECKS:
        yield from _program_gaps(check_id, cluster)
    elif check_id in SERVER_CHECKS:
        yield from cluster.unread
        for host, server in servers.items():
            if isinstance(server, Unknown):
                yield server
            elif not server.can_be_asked:
                yield Unknown(str(server.problem), host)
            if check_id == symptoms.STALE and isinstance(server, ServerState) and not server.ready:
                yield Unknown("it is not ready", host)
    else:
        yield from unread_objects(cluster)
    if check_id in HOST_CHECKS:
        yield from unknowns(*cluster.existing_hosts.values())


def _formerly(chain: SymptomChain, subject: str) -> tuple[str, tuple[str, ...]] | None:
    """Return where the chain started before the checks of units, processes and tokens took it further back."""
    effect = next((effect for effect in chain.effects if effect.check not in PROGRAM_CHECKS), None)
    if effect is None or chain.cause.check not in PROGRAM_CHECKS:
        return None
    return effect.check, (subject,) if subject in effect.subjects else tuple(effect.subjects)


def _report_diagnosis(check_id: str, cluster: Cluster, run: Run) -> Results:
    """Report the chains of symptoms whose cause belongs to this check."""
    if check_id == symptoms.SERVER_NOT_READY and cluster.has_no_api_server:
        yield from _no_cluster(cluster, run)
        return
    require_cluster(cluster)
    found: list[Finding | Unknown] = list(_gaps(check_id, cluster))
    if check_id == symptoms.SERVER_NOT_READY and run.purpose in ("cluster", "recover"):
        found += _not_installed(cluster, run)
    chains, waited = diagnose(cluster, run), known(cluster.health).waited
    for chain in (chain for chain in chains if chain.cause.check == check_id):
        note = f" Verify waited {waited:.0f} s for that to change." if waited and chain.is_worth_a_wait else ""
        found += (
            replace(finding, message=finding.message + note, formerly=_formerly(chain, finding.subject))
            for finding in chain.findings()
        )
    # What is reported under its cause has not passed.
    causes = {chain.cause.check for chain in chains if any(effect.check == check_id for effect in chain.effects)}
    if causes and not found:
        raise NotApplicable(f"what it finds is reported under its cause, by {listed(sorted(causes))}")
    yield from found


for _check_id, _summary in SUMMARIES.items():
    upgrade_check(_check_id, _summary, uses=[Part.HEALTH], stages=VERIFY)(
        functools.partial(_report_diagnosis, _check_id)
    )


def _old_versions(cluster: Cluster, run: Run, nodes: Mapping[str, Node]) -> Results:
    target = run.target
    if target is None or not (run.rebuilt or run.kubelets):
        return
    if isinstance(target, Unknown):
        yield target
        return
    yield from unversioned_members(cluster)
    fix = "Run the upgrade again for these hosts, and read what kubeadm says."
    for host, now in server_versions(cluster, run).items():
        if host in run.rebuilt and not is_same_version(run, now, target):
            yield Finding(Severity.ERROR, host, f"The API server is still at {now}.", run.target_evidence(), fix)
    fix = "Run the installer again for these hosts or, if the new kubelet is there:\n  systemctl restart kubelet"
    for host in run.kubelets:
        kubelet, wanted = nodes[host].kubelet_version if host in nodes else None, run.target_of(host)
        # A kubelet that is down has not said what it runs.
        if kubelet and wanted and nodes[host].ready and not is_same_version(run, kubelet, wanted):
            severity = Severity.ERROR if run.tasks_are_known else Severity.WARNING
            yield Finding(severity, host, f"The kubelet is still at {kubelet}.", run.target_evidence(), fix)


def _has_taint(node: Node, given: object) -> bool:
    try:
        return Taint.read(given) in node.taints
    except Invalid:  # Such as key:Effect-, which takes one away.
        return True


def _missing_node_settings(run: Run, host: str, node: Node) -> Results:
    stated = [attempted(run.variables.stated, name, host) for name in NODE_VARIABLES]
    yield from unknowns(*stated)
    max_pods, labels, taints = (None if isinstance(value, Unknown) else value for value in stated)
    missing = []
    if max_pods and node.max_pods.isdigit() and node.max_pods != str(max_pods):
        missing.append(f"kubelet_max_pods is {max_pods}, but the Node has room for {node.max_pods}")
    for key, value in (labels if isinstance(labels, dict) else {}).items():
        # Kubespray writes the value as Python prints it, None included.
        if node.labels.get(key) != str(value):
            missing.append(f"node_labels has {key}={value}, but the Node does not")
    given = taints if isinstance(taints, list) else []
    # Those of Kubernetes and of the network plugins are there to be taken off.
    lacking = [str(taint) for taint in given if not _has_taint(node, taint) and not str(taint).startswith("node.")]
    by_hand = lacking if run.tasks_are_known and run.release and "taint" not in run.fact("cluster") else []
    missing += [f"node_taints has {taint}, but the Node does not" for taint in lacking]
    fixes = []
    if len(missing) > len(by_hand):
        fixes.append("Run cluster.yml for these hosts with:\n  --tags download,node,node-label,node-taint")
    if by_hand:
        command = f"kubectl taint node NODE {shlex.join(by_hand)} --overwrite"
        fixes.append(f"Kubespray {run.release} taints a node only as it joins. For each of these:\n  {command}")
    if missing:
        yield Finding(Severity.WARNING, host, "The node lacks a setting of the inventory.", missing, "\n".join(fixes))


def _unapplied_flags(cluster: Cluster, run: Run, rehearsal: Rehearsal) -> Results:
    """Yield what a plan would still list of the control plane and kube-proxy, beyond the bundled list of flags."""
    reported = {(host, wanted.component, f"--{wanted.flag}") for host, wanted, _flags in unmet_flags(cluster, run)}
    groups: dict[tuple[str, str, bool, tuple[Setting, ...]], list[str]] = {}
    for found in differences(cluster, run, rehearsal):
        if (found.host, found.program, found.name) not in reported:
            has_failed = found.is_applied and found.host in run.rebuilt
            text = f"{found.name} is {found.before or 'unset'}, and should be {found.after or 'unset'}"
            groups.setdefault((found.host, found.program, has_failed, tuple(found.settings)), []).append(text)
    for (host, program, has_failed, settings), texts in groups.items():
        evidence, fix = [*map(str, settings), *texts], run.advice.apply_flags()
        if not settings:
            message = f"{program} differs from Kubespray's defaults: a setting was removed, or it was edited by hand."
            yield Finding(Severity.INFO, host, message, evidence, fix)
            continue
        severity = Severity.ERROR if has_failed else Severity.WARNING
        if run.has_patches and program != KUBE_PROXY:
            severity = Severity.INFO
            evidence.append("one of kubeadm_patches may be overriding it")
        yield Finding(severity, host, f"A setting of the inventory has not reached {program}.", evidence, fix)


def _unwritten_files(cluster: Cluster, run: Run, rehearsal: Rehearsal) -> Results:
    """Yield the files that a plan would still write or change because of the inventory."""
    fix = "Run the installer for these hosts, with no tags. belay.k8s.plan shows what that changes."
    for host in (host for host in rehearsal.groups if host in run.hosts and host in cluster.read_hosts):
        for change in file_changes(cluster, rehearsal, host):
            if not (isinstance(change, PlannedChange) and change.certain):
                continue
            causes = [name for name in change.causes if run.variables.is_set(name, host)]
            if causes and change.diff.startswith(f"--- {change.target}"):
                changed = unsettled_lines(cluster, rehearsal, host, change)
                lines = [f"it {'lacks' if line[0] == '+' else 'has'}: {line[1:].strip()}" for line in changed]
                message = f"{change.target} does not have what the inventory says in {listed(causes)}."
                if lines or "\n@@ " not in change.diff:  # A secret's change has no lines.
                    yield Finding(Severity.WARNING, host, message, lines[:LISTED_AT_MOST], fix)
            # An image need not have every file.
            elif (
                causes
                and change.diff.startswith("--- /dev/null")
                and programs.programs_of(cluster.read_hosts[host]).is_machine
            ):
                message = f"The host lacks {change.target}, which the inventory asks for in {listed(causes)}."
                yield Finding(Severity.WARNING, host, message, ["there is no such file"], fix)


def _unapplied_record(cluster: Cluster, run: Run) -> Results:
    """Yield what a plan of a kubeadm upgrade would still list of the flags that kubeadm-config asks for."""
    stored = cluster.kubeadm_config
    recorded = stored.flags if isinstance(stored, KubeadmConfig) else stored or {}
    if isinstance(recorded, Unknown):
        yield recorded
        return
    for host, program, _path, pod in staying_pods(cluster, run):
        wanted = recorded.get(program, {})
        evidence = [
            f"--{flag} is {shown(flag, now) or 'unset'}, and kubeadm-config has {shown(flag, value)}"
            for flag, now, value in flag_changes(program, pod.flags, wanted)
            # The kubelet expands $(NAME).
            if flag in wanted and not is_encryption_flag(flag) and "$(" not in wanted[flag]
        ]
        if evidence:
            # A playbook may give kubeadm patches from any folder, so this is never an error.
            has_failed = host in run.rebuilt and not is_patched(cluster, run, host, program)
            fix = f"{run.advice.apply_flags()} Or, if the static pod is right, correct the ConfigMap."
            message = f"A flag in the ConfigMap kubeadm-config has not reached {program}."
            yield Finding(Severity.WARNING if has_failed else Severity.INFO, host, message, evidence, fix)


def _still_planned(cluster: Cluster, run: Run) -> Results:
    try:
        rehearsal = run.rehearsal
    except NotApplicable:  # Then the bundled list of flags is all that is known.
        return
    yield from rehearsal.unread
    yield from _unapplied_flags(cluster, run, rehearsal)
    yield from _unwritten_files(cluster, run, rehearsal)


@upgrade_check(
    NOT_IN_EFFECT,
    "The run applied its versions and settings.",
    uses=[Part.HEALTH, Part.ANSWERS, Part.CERTIFICATES],
    stages=VERIFY,
)
@rests_on(installer_settings)
def not_in_effect(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    if not (run.tasks_are_known or (run.target and run.rebuilt) or isinstance(cluster.kubeadm_config, KubeadmConfig)):
        raise NotApplicable("only kubeadm-config, and an upgrade to belay_kube_version, are known to be planned")
    yield from (*unread_objects(cluster), *flag_gaps(cluster, run))
    live = cluster.nodes if isinstance(cluster.nodes, dict) else {}
    nodes = {host: live[name] for host, name in node_names(run.hosts, cluster, run).items()}
    yield from _old_versions(cluster, run, nodes)
    for host, node in nodes.items():
        yield from _missing_node_settings(run, host, node)
    for host, wanted, flags in unmet_flags(cluster, run):
        # Only a run that rebuilt the pod has failed at it; after any other, the setting is merely still to come.
        severity = Severity.ERROR if host in run.rebuilt else Severity.WARNING
        evidence = [str(wanted), f"its static pod has {spell_flag(wanted.flag, flags)}"]
        if run.has_patches:
            severity = Severity.INFO
            evidence.append("one of kubeadm_patches may be overriding it")
        message = f"A setting of the inventory has not reached {wanted.component}."
        yield Finding(severity, host, message, evidence, run.advice.apply_flags())
    yield from _still_planned(cluster, run) if run.tasks_are_known else _unapplied_record(cluster, run)

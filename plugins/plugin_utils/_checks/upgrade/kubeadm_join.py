"""What in the cluster turns away a host that joins."""

from __future__ import annotations

import shlex

from ..._base.errors import known, unknowns
from ..._base.text import pasted
from ..._kube.documents import split_list
from ..._kube.endpoint import parse_endpoint
from ..._kube.flags import GO_TRUE
from ..._kube.kubeadm_config import KUBELET, KubeadmConfig
from ..._kube.static_pod import APISERVER
from ..._model.changes import ENDPOINT_MOVE
from ..._model.check import Results
from ..._model.cluster import Cluster
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.host import ControlPlanePod
from ..._model.kubeadm import ANONYMOUS, CLUSTER_INFO, JOIN_RIGHTS, TOKEN_GROUP, Right, StoredDocument
from ..._model.operation import JOINING
from ..._model.run import Run
from .common import staying_pods, upgrade_check
from .kubeadm import RECORDS, join_severity, require_marks, state_of, stored_configuration

FILE_DISCOVERY = "kubeadm_use_file_discovery"
RECONCILE = "--dry-run=client -o yaml | kubectl auth reconcile -f -"


def _uses_file_discovery(run: Run) -> bool:
    return bool(run.tasks_are_known and run.variables.value_or(FILE_DISCOVERY))


def _discovery_severity(run: Run) -> Severity:
    """An operator's own playbook may join with a file, and so without cluster-info."""
    return join_severity(run) if run.tasks_are_known else Severity.WARNING


def _cluster_info(cluster: Cluster, run: Run, document: StoredDocument | None) -> Results:
    if document and not document.obstacles:
        return
    stored = cluster.kubeadm_config
    endpoint = known(stored.endpoint) if isinstance(stored, KubeadmConfig) else ""
    authority = next((pod.flags.get("client-ca-file") for pod in cluster.api_servers.values()), None)
    template = """'clusters:\\n- name: ""\\n  cluster: {server: "%s", certificate-authority-data: %s}\\n'"""
    server = parse_endpoint(endpoint, default_port=6443) or "HOST:PORT"
    encoded = f"$(base64 -w0 {shlex.quote(authority or 'ca.crt')})"
    values = f'"https://{server}" "{encoded}"'
    yield Finding(
        _discovery_severity(run),
        f"kube-public/{CLUSTER_INFO}",
        "A host that joins takes the API's endpoint and the CA from this ConfigMap, and fails on it.",
        document.obstacles if document else ["it does not exist"],
        f"On a control-plane host, write it anew:\n  printf {template} {values} > kubeconfig\n"
        f"  kubectl -n kube-public create configmap {CLUSTER_INFO} --from-file=kubeconfig --dry-run=client -o yaml"
        " | kubectl apply -f -",
    )


def _granting(right: Right) -> str:
    kubectl, scope = (f"kubectl -n {right.namespace}", "") if right.namespace else ("kubectl", "cluster")
    subject = f"--user={ANONYMOUS}" if right.is_anonymous else f"--group={TOKEN_GROUP}"
    commands = [f"create {scope}rolebinding {right.binding or right.role} --{scope}role={right.role} {subject}"]
    if not right.binding:  # The API server keeps the other roles in order by itself.
        name = f" --resource-name={right.name}" if right.name else ""
        commands.insert(0, f"create {scope}role {right.role} --verb={right.verb} --resource={right.resource}{name}")
    return "\n".join(f"  {kubectl} {command} {RECONCILE}" for command in commands)


def _denied(run: Run, key: str) -> Results:
    right = JOIN_RIGHTS[key]
    severity, fix = join_severity(run), f"Grant it again:\n{_granting(right)}"
    message = "A host that joins is denied this, and kubeadm fails."
    if right.is_anonymous:
        if _uses_file_discovery(run):
            return
        severity, message = _discovery_severity(run), "A host that joins with token discovery is denied this."
        fix += "\nOr, if it was taken away on purpose, join with a file"
        fix += f":\n{pasted({FILE_DISCOVERY: True})}" if run.tasks_are_known else ", and waive this finding."
    elif key == "approval":
        severity = Severity.WARNING
        message = "Unless something else approves a new kubelet's certificate, kubeadm times out waiting for it."
    who = "an anonymous request" if right.is_anonymous else f"the group {TOKEN_GROUP}"
    what = " ".join(filter(None, [right.verb, right.resource, right.name]))
    yield Finding(severity, right.binding or right.role, message, [f"the API does not allow {who} to {what}"], fix)


def _runs_controller(found: ControlPlanePod, name: str, full_name: str, by_default: bool) -> bool:
    for entry in (entries := split_list(found.pod.flags.get("controllers", "*"))):
        if entry.removeprefix("-") in (name, full_name):
            return not entry.startswith("-")
    return by_default and "*" in entries


def _switched_off(run: Run, found: ControlPlanePod) -> Results:
    flags = found.pod.flags

    def finding(severity: Severity, message: str, evidence: str, remedy: str) -> Finding:
        fix = f"{remedy}, in that file and in the settings from which it is built."
        return Finding(severity, found.host, message, [f"{found.path} {evidence}"], fix)

    if found.program == APISERVER and flags.get("enable-bootstrap-token-auth", "false") not in ("", *GO_TRUE):
        message = "This API server accepts no bootstrap token, with which hosts join."
        yield finding(_discovery_severity(run), message, "has them off", "Set --enable-bootstrap-token-auth=true")
    if found.program != "kube-controller-manager":
        return
    signs = _runs_controller(found, "bootstrapsigner", "bootstrap-signer-controller", by_default=False)
    if not signs and not _uses_file_discovery(run):
        message = "While this controller manager leads, cluster-info is not signed for new tokens, so discovery fails."
        remedy = "Add bootstrapsigner to --controllers, beside *"
        yield finding(_discovery_severity(run), message, "does not run bootstrapsigner", remedy)
    has_key = flags.get("cluster-signing-key-file") or flags.get("cluster-signing-kubelet-client-key-file")
    if not (has_key and _runs_controller(found, "csrsigning", "certificatesigningrequest-signing-controller", True)):
        yield finding(
            Severity.INFO,  # Nobody turns signing off by accident.
            "This controller manager signs no certificate. Unless a new host is given its kubelet.conf, or another "
            "signer runs, its join times out.",
            "does not run csrsigning" if has_key else "names no key for signing, as with an external CA",
            "Give each new host its kubelet.conf. Or run csrsigning with --cluster-signing-key-file",
        )


@upgrade_check(
    "upgrade.join_refused", "A host that joins can discover the cluster, and get its credentials.", uses=RECORDS
)
def join_refused(cluster: Cluster, run: Run) -> Results:
    if not run.may_join:
        raise NotApplicable("no host joins")
    state = state_of(cluster)
    require_marks(cluster)
    yield from (gap for gap in unknowns(*cluster.control_plane_pods()) if gap.subject not in run.operation.removed)
    for found in staying_pods(cluster, run):
        yield from _switched_off(run, found)
    yield from _cluster_info(cluster, run, known(state.documents[CLUSTER_INFO]))
    for key in known(state.denied):
        # Older clusters have the kubelet's ConfigMap under another name.
        if key != KUBELET or known(state.documents[KUBELET]):
            yield from _denied(run, key)


@upgrade_check(
    "upgrade.endpoint_missing", "A cluster that a control-plane host joins has a controlPlaneEndpoint.", uses=RECORDS
)
def endpoint_missing(cluster: Cluster, run: Run) -> Results:
    members = [host for host in run.joining if host in run.control_plane]
    unread = unknowns(*cluster.control_plane.values()) if run.operation.name in JOINING else []
    if not ((members or unread) and cluster.installed):
        raise NotApplicable("no control-plane host joins")
    state_of(cluster)
    require_marks(cluster)
    if known(stored_configuration(cluster).endpoint):
        return
    yield from unread
    for host in members:
        yield Finding(
            Severity.ERROR,
            host,
            "kubeadm adds no control-plane host to a cluster that was set up without a stable endpoint.",
            ["kubeadm-config has no controlPlaneEndpoint"],
            "Give the cluster one, best a load balancer. This also puts it into the certificates and kubeconfigs:\n"
            f"  ansible-playbook -i INVENTORY -b {ENDPOINT_MOVE.playbook} -e belay_endpoint=HOST:PORT",
        )

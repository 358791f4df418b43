"""The requests that each kind of run depends on, with who makes them and how long they wait.

They are those that a webhook on everything saw during kubeadm's join, upgrade and drain, but for events and clean-up.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..._base.crypto import NameOID, ec, hashes, serialization, x509
from ..._base.errors import Unknown, attempted, known
from ..._base.text import unique
from ..._base.versions import Version
from ..._kube.admission.model import Actor, Call, DryRun, Labels, NodeChanges
from ..._kube.documents import Json
from ..._kube.flags import gates_in
from ..._kube.kubeadm_config import KubeadmConfig
from ..._kube.node import CONTROL_PLANE_ROLE, Node
from ..._kube.releases import may_have_feature
from ..._kube.workload import Workload
from ..._model.cluster import Cluster
from ..._model.operation import INSTALLING, JOINING, Tags
from ..._model.run import Run, node_names

# Seconds. The API server ends a write by itself after the longest.
PATIENT, BRISK, ELECTION = 34, 10, 5
SYSTEM = "kube-system"
NODES = "/v1/nodes"
LEASES = "coordination.k8s.io/v1/leases"
CSRS = "certificates.k8s.io/v1/certificatesigningrequests"
RBAC = "rbac.authorization.k8s.io/v1"

ADMIN = Actor("the installer", "kubernetes-admin", ("kubeadm:cluster-admins",))
BOOTSTRAP = Actor(
    "a joining kubelet",
    "system:bootstrap:belay0",
    ("system:bootstrappers", "system:bootstrappers:kubeadm:default-node-token"),
    prefix="system:bootstrap:",
)
SCHEDULER = Actor("the scheduler", "system:kube-scheduler")
MANAGER = Actor("the controller manager", "system:kube-controller-manager")
_UNCHANGED = DryRun()


def _kubelet(node: str) -> Actor:
    return Actor("a kubelet", f"system:node:{node}", ("system:nodes",), prefix="system:node:")


def _controller(name: str) -> Actor:
    groups = ("system:serviceaccounts", f"system:serviceaccounts:{SYSTEM}")
    return Actor(f"the {name}", f"system:serviceaccount:{SYSTEM}:{name}", groups)


def _creation(title: str, actor: Actor, target: str, deadline: int, body: Json, faithful: bool = True) -> Call:
    metadata = body["metadata"]
    place = (metadata.get("namespace", ""), metadata.get("name", ""), (metadata.get("labels", {}),))
    return Call(title, actor, "CREATE", target, deadline, *place, dry_run=DryRun(body, faithful=faithful))


def pod_creation(title: str, controller: str, namespace: str, labels: Labels, dry_run: DryRun | None = None) -> Call:
    return Call(title, _controller(controller), "CREATE", "/v1/pods", PATIENT, namespace, "", (labels,), (), dry_run)


def _stand_in_pod(metadata: Json, **spec: Any) -> Json:
    containers = [{"name": "probe", "image": "registry.k8s.io/pause:3.10"}]
    return {"metadata": {**metadata, "namespace": SYSTEM}, "spec": {"containers": containers, **spec}}


def _system_pod(title: str, controller: str, app: str) -> Call:
    pod = _stand_in_pod({"generateName": f"{app}-", "labels": {"k8s-app": app}})
    return pod_creation(title, controller, SYSTEM, {"k8s-app": app}, DryRun(pod, faithful=False))


def network_pods(daemon_sets: Sequence[Workload]) -> list[Call]:
    """Return the pod creations of kube-proxy, and of each DaemonSet on the host's network that mounts a CNI folder."""
    calls = []
    for daemon in daemon_sets:
        is_of_network = daemon.name == "kube-proxy" or any("cni" in path.split("/") for path in daemon.host_paths)
        if daemon.pod_spec.get("hostNetwork") and is_of_network:
            dry_run = DryRun(pod_of=f"/apis/apps/v1/namespaces/{daemon.namespace}/daemonsets/{daemon.name}")
            title = f"the pods of {daemon.name}"
            calls.append(pod_creation(title, "daemon-set-controller", daemon.namespace, daemon.pod_labels, dry_run))
    return calls or [_system_pod("the pods of kube-proxy", "daemon-set-controller", "kube-proxy")]


def _node_labels(name: str) -> Labels:
    return {"kubernetes.io/hostname": name[:63].rstrip(".-"), "kubernetes.io/os": "linux"}


def _on_nodes(title: str, actor: Actor, operation: str, target: str, node: str, nodes: Sequence[Node]) -> Call:
    labels = tuple(other.labels for other in nodes) or (_node_labels(node),)
    dry_run = _UNCHANGED if operation == "UPDATE" else None
    return Call(title, actor, operation, target, BRISK, name=node, labels=labels, dry_run=dry_run)


def _steady(node: str, nodes: Sequence[Node]) -> Iterator[Call]:
    kubelet = _kubelet(node)
    yield replace(_on_nodes("node status", kubelet, "UPDATE", "/v1/nodes/status", node, nodes), races_network=True)
    yield Call("node heartbeats", kubelet, "UPDATE", LEASES, BRISK, "kube-node-lease", node, dry_run=_UNCHANGED)
    for actor in (MANAGER, SCHEDULER):
        name = actor.user.partition(":")[2]
        yield Call("leader election", actor, "UPDATE", LEASES, ELECTION, SYSTEM, name, dry_run=_UNCHANGED)
    yield Call("the controllers' tokens", MANAGER, "CREATE", "/v1/serviceaccounts/token", PATIENT, SYSTEM)


def _join(node: str, admin: Actor) -> Iterator[Call]:
    kubelet, named = _kubelet(node), {"name": node}
    signing = {
        "request": _node_signing_request(node),
        "signerName": "kubernetes.io/kube-apiserver-client-kubelet",
        "usages": ["digital signature", "client auth"],
    }
    csr = {"metadata": {"generateName": "csr-"}, "spec": signing}
    registration = {"metadata": {**named, "labels": _node_labels(node)}}
    yield replace(_creation("node registration", kubelet, NODES, PATIENT, registration), precedes_network=True)
    yield replace(_creation("the kubelet's first CSR", BOOTSTRAP, CSRS, PATIENT, csr), precedes_network=True)
    yield _creation("the kubelet's later CSRs", kubelet, CSRS, PATIENT, csr)
    lease = {"metadata": {**named, "namespace": "kube-node-lease"}, "spec": {"holderIdentity": node}}
    yield replace(_creation("the node's lease", kubelet, LEASES, BRISK, lease), races_network=True)
    csi_node = {"metadata": named, "spec": {"drivers": []}}
    csi_call = _creation("the CSINode", kubelet, "storage.k8s.io/v1/csinodes", PATIENT, csi_node)
    yield replace(csi_call, races_network=True)
    metadata = {"name": "bootstrap-token-belay0", "namespace": SYSTEM}
    token = {"metadata": metadata, "type": "bootstrap.kubernetes.io/token"}
    yield _creation("the bootstrap token", admin, "/v1/secrets", BRISK, token, faithful=False)
    signer, approver = _controller("bootstrap-signer"), _controller("certificate-controller")
    yield Call("the token's signature", signer, "UPDATE", "/v1/configmaps", PATIENT, "kube-public", "cluster-info")
    yield Call("CSR approval", approver, "CREATE", "authorization.k8s.io/v1/subjectaccessreviews", PATIENT)
    yield Call("CSR approval", approver, "UPDATE", f"{CSRS}/approval", PATIENT)
    yield Call("CSR signing", approver, "UPDATE", f"{CSRS}/status", PATIENT)
    labels = (_node_labels(node),)
    yield Call("the node's annotations", kubelet, "UPDATE", NODES, BRISK, name=node, labels=labels, races_network=True)
    yield Call("the node's taints and range", _controller("node-controller"), "UPDATE", NODES, PATIENT, labels=labels)


def _pod_start(pods: Call, node: str) -> Iterator[Call]:
    """Yield the requests that follow the creation of these pods."""
    kubelet, namespace = _kubelet(node), pods.namespace
    yield Call("the scheduling of system pods", SCHEDULER, "CREATE", "/v1/pods/binding", PATIENT, namespace)
    tokens = Call("the tokens of system pods", kubelet, "CREATE", "/v1/serviceaccounts/token", PATIENT, namespace)
    yield replace(tokens, precedes_network=True)
    yield Call("the status of system pods", kubelet, "UPDATE", "/v1/pods/status", PATIENT, namespace, "", pods.labels)
    yield Call("the rollout of system pods", pods.actor, "UPDATE", "apps/v1/daemonsets/status", PATIENT, namespace)


def _mirror_pods(node: str) -> Iterator[Call]:
    labels = {"component": "kube-apiserver", "tier": "control-plane"}
    metadata = {"name": f"kube-apiserver-{node}", "labels": labels, "annotations": {"kubernetes.io/config.mirror": "0"}}
    pod = _stand_in_pod(metadata, nodeName=node, hostNetwork=True)
    yield _creation("mirror pods", _kubelet(node), "/v1/pods", PATIENT, pod, faithful=False)
    yield Call("mirror pods", _kubelet(node), "DELETE", "/v1/pods", PATIENT, SYSTEM, labels=(labels,))
    yield Call("mirror pods", _kubelet(node), "UPDATE", "/v1/pods/status", PATIENT, SYSTEM, labels=(labels,))


def _applied(title: str, admin: Actor, target: str, namespace: str, sample: str) -> Iterator[Call]:
    """Yield kubeadm's creation of an object, and its update when told that it exists. `sample` is one of several."""
    dry_run = DryRun(name=sample)
    # A copy of a Service is refused for its address, before validating webhooks see it.
    yield Call(title, admin, "CREATE", target, BRISK, namespace, dry_run=None if target == "/v1/services" else dry_run)
    yield Call(title, admin, "UPDATE", target, BRISK, namespace, dry_run=dry_run)


def _share_certificates(admin: Actor) -> Iterator[Call]:
    yield from _applied("kubeadm's shared certificates", admin, "/v1/secrets", SYSTEM, "kubeadm-certs")
    yield from _applied("kubeadm's RBAC", admin, f"{RBAC}/clusterrolebindings", "", "kubeadm:get-nodes")
    for kind in ("roles", "rolebindings"):
        yield from _applied("kubeadm's RBAC", admin, f"{RBAC}/{kind}", SYSTEM, "kubeadm:nodes-kubeadm-config")


def _configure(admin: Actor) -> Iterator[Call]:
    for title, target, namespace, sample in (
        ("kubeadm's ConfigMaps", "/v1/configmaps", SYSTEM, "kubeadm-config"),
        ("kubeadm's RBAC", f"{RBAC}/clusterroles", "", "kubeadm:get-nodes"),
        ("kubeadm's RBAC", f"{RBAC}/roles", "kube-public", "kubeadm:bootstrap-signer-clusterinfo"),
        ("kubeadm's RBAC", f"{RBAC}/rolebindings", "kube-public", "kubeadm:bootstrap-signer-clusterinfo"),
        ("kube-proxy and DNS", "/v1/serviceaccounts", SYSTEM, "kube-proxy"),
        ("kube-proxy", "apps/v1/daemonsets", SYSTEM, "kube-proxy"),
        ("DNS", "apps/v1/deployments", SYSTEM, "coredns"),
        ("DNS", "/v1/services", SYSTEM, "kube-dns"),
    ):
        yield from _applied(title, admin, target, namespace, sample)


def _upgrade(admin: Actor, node: str) -> Iterator[Call]:
    reviews = "authentication.k8s.io/v1/selfsubjectreviews"
    yield Call("finding the node's name", _kubelet(node), "CREATE", reviews, BRISK)
    for operation in ("CREATE", "UPDATE"):
        yield Call("DNS", _controller("deployment-controller"), operation, "apps/v1/replicasets", PATIENT, SYSTEM)
    title, controller = "kubeadm's health check", _controller("job-controller")
    yield Call(title, admin, "CREATE", "batch/v1/jobs", BRISK, SYSTEM)
    yield pod_creation(title, "job-controller", SYSTEM, {})
    yield Call(title, controller, "UPDATE", "/v1/pods", PATIENT, SYSTEM)
    yield Call(title, controller, "UPDATE", "batch/v1/jobs/status", PATIENT, SYSTEM)


def _drain(admin: Actor, node: str, namespaces: Sequence[str]) -> Iterator[Call]:
    for namespace in namespaces:
        yield Call("evictions", admin, "CREATE", "/v1/pods/eviction", PATIENT, namespace)
        yield Call("the end of evicted pods", _kubelet(node), "DELETE", "/v1/pods", PATIENT, namespace, can_wait=True)


def _of_changes(changes: NodeChanges, admin: Actor, nodes: Sequence[Node], network: Sequence[Call]) -> Iterator[Call]:
    present = next((node.name for node in nodes if node.ready), nodes[0].name if nodes else UNNAMED)
    newcomer = changes.joining[0] if changes.joining else present
    upgrades = changes.operation == "upgrade"
    if changes.joining:
        yield from _join(newcomer, admin)
    yield from _steady(present, nodes)
    if changes.joining or changes.drained or upgrades:
        yield _on_nodes("labels, taints and cordons", admin, "UPDATE", NODES, present, nodes)
    if changes.joining or upgrades:
        for pods in network:
            yield pods
            yield from _pod_start(pods, newcomer)
    if changes.new_servers or upgrades:
        yield from _mirror_pods(newcomer)
    if changes.new_servers or changes.operation in INSTALLING:
        yield from _share_certificates(admin)
    if changes.operation in INSTALLING:
        yield from _configure(admin)
    if upgrades:
        yield from _upgrade(admin, present)
    if changes.drained or upgrades:
        yield _system_pod("DNS pods", "replicaset-controller", "kube-dns")
    if changes.operation == "remove_node":
        leaving = [node for node in nodes if node.name in changes.removed]
        yield _on_nodes("the node's removal", admin, "DELETE", NODES, min(changes.removed, default=present), leaving)


def calls_of(
    changes: NodeChanges, admin: Actor, nodes: Sequence[Node], namespaces: Sequence[str], network: Sequence[Call]
) -> list[Call]:
    calls = list(_of_changes(changes, admin, nodes, network))
    if changes.drained or changes.operation == "remove_node":
        # These never hold a pod.
        inhabited = [name for name in namespaces if name not in ("kube-node-lease", "kube-public")]
        calls += _drain(admin, min(changes.drained, default=UNNAMED), inhabited)
    distinct = {(call.title, call.key, call.actor.title): call for call in calls}
    return list(distinct.values())


# For a join whose host is not known, or has a name that no Node can have.
UNNAMED = "belay-probe"
_NODE_NAME = re.compile(r"[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*")


def _half_joined(installed: Mapping[str, str], nodes: Sequence[Node]) -> list[str]:
    """Return the hosts with an API server but no Node. That shows only where the others' names are understood."""
    registered = {node.name for node in nodes if node.ready and CONTROL_PLANE_ROLE in node.labels}
    if not registered or not registered <= set(installed.values()):
        return []
    names = {node.name for node in nodes}
    return [host for host, name in installed.items() if name not in names]


def _nonblocking_reason(run: Run, run_joins: bool, removes_the_living: bool) -> str:
    operation = run.operation
    if operation.name == "recover":
        return "the run recovers the control plane"
    if operation.name == "remove_node" and operation.removed and not removes_the_living:
        return "the run removes only dead hosts"
    if operation.name == "cluster" and run.lost and not run_joins:
        return "the run adds no host, and may be removing the lost ones"
    if operation.name != "verify" and operation.tags.only != Tags().only:
        return "with --tags, the run may not make this request"
    return ""


def _registers_locally(cluster: Cluster, version: Version | None) -> bool:
    gate, stored = "ControlPlaneKubeletLocalMode", cluster.kubeadm_config
    entries = stored.feature_gates if isinstance(stored, KubeadmConfig) else ()
    gates = {} if isinstance(entries, Unknown) else gates_in(*entries)
    return gates.get(gate, may_have_feature(version, gate))


def node_changes(cluster: Cluster, run: Run, version: Version | None) -> NodeChanges:
    operation, nodes = run.operation, list(known(cluster.nodes).values())
    hosts = [*operation.nodes, *operation.removed, *operation.wiped, *run.lost, *cluster.control_plane]
    registered = node_names(unique(hosts), cluster, run)

    def named(host: str) -> str:
        if host in registered:
            return registered[host]
        name = attempted(run.node_name, host) if host in operation.nodes else host.lower()
        return name if isinstance(name, str) and _NODE_NAME.fullmatch(name) else UNNAMED

    lost, removed = frozenset(map(named, run.lost)), frozenset(map(named, operation.removed))
    living = frozenset(node.name for node in nodes if node.ready) - lost - set(map(named, operation.wiped))
    in_run = [named(host) for host in operation.nodes if host not in run.lost]
    new_servers: tuple[str, ...] = ()
    joining: tuple[str, ...] = ()
    if operation.name in JOINING:
        if operation.name != "scale" or run.scale_joins_control_plane:
            waiting = [member.name for member in cluster.readable if member.pod is None]
            waiting += _half_joined({host: named(host) for host in cluster.api_servers}, nodes)
            new_servers = tuple(named(host) for host in waiting if host not in operation.outside_limit)
        # A host whose Node is not ready may have been reinstalled.
        joining = tuple(unique([*new_servers, *(name for name in in_run if name not in living)]))
    return NodeChanges(
        operation.name,
        joining=joining or ((UNNAMED,) if operation.name == "scale" else ()),
        new_servers=new_servers,
        drained=frozenset(node.name for node in nodes).intersection(in_run) if run.evicts_pods else removed,
        removed=removed,
        lost=lost,
        has_room=len(living - removed) > (0 if removed else 1),
        registers_locally=_registers_locally(cluster, version),
        nonblocking_reason=_nonblocking_reason(run, bool(joining), bool(removed & living)),
    )


def _node_signing_request(node: str) -> str:
    """Return a certificate request as a kubelet files it. The key is thrown away."""
    # X.509 allows a common name of 64 characters.
    parts = ((NameOID.ORGANIZATION_NAME, "system:nodes"), (NameOID.COMMON_NAME, f"system:node:{node}"[:64]))
    builder = x509.CertificateSigningRequestBuilder(x509.Name([x509.NameAttribute(*part) for part in parts]))
    request = builder.sign(ec.generate_private_key(ec.SECP256R1()), hashes.SHA256())
    return base64.b64encode(request.public_bytes(serialization.Encoding.PEM)).decode()

"""What kubeadm has noted about each host, and reads again when it upgrades one."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Sequence

from ..._base.errors import known, unknowns
from ..._base.text import listed
from ..._kube.endpoint import host_and_port, parse_endpoint
from ..._kube.flags import gates_in
from ..._kube.kubeadm_config import PROGRAMS, KubeadmConfig
from ..._kube.kubelet import KUBELET_CONFIG
from ..._kube.node import CRI_SOCKET, Node
from ..._kube.releases import has_feature, kubernetes_fact, may_have_feature
from ..._kube.static_pod import APISERVER, StaticPod
from ..._model.check import Results, require_cluster, rests_on
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.kubeadm import ADDRESS_ANNOTATIONS, FLAGS_FILE, INSTANCE_CONFIG, MirrorPod
from ..._model.needs import KUBELET_DIR
from ..._model.run import Run, node_names
from .common import target_doubt, unless_assumed, upgrade_check
from .kubeadm import (
    RECORDS,
    is_patched,
    join_severity,
    kubeadm_version,
    require_marks,
    state_of,
    stored_configuration,
    upgrade_severity,
    upgraded_hosts,
)

GATE = "NodeLocalCRISocket"


def _unread(cluster: Cluster, run: Run) -> Results:
    visited = run.rebuilt if run.tasks_are_known else run.kubelets
    return iter(unknowns(*map(cluster.existing_hosts.get, visited)))


def _reads_socket(cluster: Cluster, run: Run) -> bool:
    return not has_feature(kubeadm_version(cluster, run), "no_cri_socket_gate")


def _socket_is_in_file(cluster: Cluster, run: Run) -> bool:
    stored = cluster.kubeadm_config
    gates = known(stored.feature_gates) if isinstance(stored, KubeadmConfig) else ()
    return gates_in(*gates).get(GATE, may_have_feature(kubeadm_version(cluster, run), GATE))


def _socket(cluster: Cluster, run: Run, host: str, node: Node) -> Results:
    version, in_file = kubeadm_version(cluster, run), _socket_is_in_file(cluster, run)
    if in_file and INSTANCE_CONFIG in known(cluster.read_hosts[host].kubelet.kubeadm_files):
        return
    is_member = host in run.control_plane
    if not is_member and has_feature(version, "upgrade_skips_workers_node") and not has_feature(version, GATE):
        return
    severity = upgrade_severity(cluster, run) if is_member else unless_assumed(run, Severity.ERROR)
    runtime, sockets = node.runtime_name, kubernetes_fact("cri_sockets")
    usual = sockets.get(runtime, {}).get("usual", "unix:///PATH/TO/SOCKET")
    fix = (
        "Note the socket that its kubelet uses:\n"
        f"  kubectl annotate node {shlex.quote(node.name)} --overwrite {CRI_SOCKET}={usual}"
    )
    if node.cri_socket is None:
        evidence = [f"the Node {node.name} has no annotation {CRI_SOCKET}, as after it was deleted and came back"]
        evidence += [f"the host has no {KUBELET_DIR}/{INSTANCE_CONFIG}"] if in_file else []
        message = "kubeadm cannot tell this host's runtime. Its upgrade fails, and blames the ConfigMap kubeadm-config."
        yield Finding(severity, host, message, evidence, fix)
        return
    named = [name for name, socket in sockets.items() if socket["word"] in node.cri_socket]
    # Only the control plane's images are pulled through it.
    if is_member and named and runtime in sockets and runtime not in named:
        evidence = [f"its annotation {CRI_SOCKET} is {node.cri_socket}", f"its kubelet uses {node.runtime}"]
        message = "kubeadm pulls the new images through another runtime than this host's, and fails if that is gone."
        yield Finding(Severity.WARNING, host, message, evidence, fix)


def _files(cluster: Cluster, run: Run, host: str, node: Node | None) -> Results:
    files, message = known(cluster.read_hosts[host].kubelet.kubeadm_files), "kubeadm's upgrade fails without this file."
    severity = unless_assumed(run, Severity.ERROR)
    # Without this one Kubespray does not upgrade a host, but takes it for a new one.
    backs_up = has_feature(kubeadm_version(cluster, run), "backs_up_kubelet_config") and not run.tasks_are_known
    if backs_up and posixpath.basename(KUBELET_CONFIG) not in files:
        fix = (
            "Write it from the cluster's:\n"
            f"  kubectl -n kube-system get configmap kubelet-config -o jsonpath={{.data.kubelet}} > {KUBELET_CONFIG}"
        )
        yield Finding(severity, host, message, [f"it backs up {KUBELET_CONFIG}, which does not exist"], fix)
    if (
        _reads_socket(cluster, run)
        and _socket_is_in_file(cluster, run)
        and not {INSTANCE_CONFIG, FLAGS_FILE} & set(files)
    ):
        socket = shlex.quote((node and node.cri_socket) or "unix:///PATH/TO/SOCKET")
        line = """'KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=%s"\\n'"""
        evidence = [f"it makes {INSTANCE_CONFIG} from {KUBELET_DIR}/{FLAGS_FILE}, and neither exists"]
        fix = f"Write it, with the socket that the kubelet uses:\n  printf {line} {socket} > {KUBELET_DIR}/{FLAGS_FILE}"
        yield Finding(severity, host, message, evidence, fix)


@upgrade_check(
    "upgrade.kubeadm_node",
    "kubeadm finds the runtime's socket and the kubelet's files of each host that it upgrades.",
    uses=[Part.KUBEADM],
)
@rests_on(target_doubt)
def kubeadm_node(cluster: Cluster, run: Run) -> Results:
    hosts = upgraded_hosts(cluster, run)
    if not hosts:
        raise NotApplicable("kubeadm upgrades no host")
    state_of(cluster)
    require_marks(cluster)
    yield from _unread(cluster, run)
    names, nodes = node_names(hosts, cluster, run), known(cluster.nodes)
    for host in (host for host in hosts if host in cluster.read_hosts):
        node = nodes.get(names.get(host, ""))
        if node and _reads_socket(cluster, run):  # upgrade.node_identity reports a member without one.
            yield from _socket(cluster, run, host, node)
        yield from _files(cluster, run, host, node)


def _annotate(program: str, value: str) -> str:
    line = f"{ADDRESS_ANNOTATIONS[program]}: {value}"
    return f"Put this under metadata.annotations in the host's {program}.yaml:\n  {line}"


def _api_address(host: str, pod: StaticPod, mirror: MirrorPod, stored: KubeadmConfig, severity: Severity) -> Results:
    address, port = pod.flags.get("advertise-address", ""), pod.flags.get("secure-port", "6443")
    listens = parse_endpoint(host_and_port(address, port))
    fix = _annotate(APISERVER, str(listens or "ADDRESS:PORT"))
    is_overridden = {"advertise-address", "secure-port"} & stored.api_server.flags.keys()
    if not mirror.address:
        message = (
            "kubeadm takes this host's address from an annotation of its API server's pod, and times out without it."
        )
        yield Finding(severity, host, message, [f"the pod has no {ADDRESS_ANNOTATIONS[APISERVER]}"], fix)
    elif listens and parse_endpoint(mirror.address) != listens and not is_overridden:
        message = "The upgrade gives this host's API server, and its etcd, the address that an old annotation has."
        evidence = [f"the pod's annotation has {mirror.address}", f"its flags have {listens}"]
        yield Finding(severity, host, message, evidence, fix)


def _own_pods(cluster: Cluster, run: Run, host: str, mirrors: Sequence[MirrorPod], stored: KubeadmConfig) -> Results:
    read, severity = cluster.read_hosts[host], upgrade_severity(cluster, run)
    for program in [*PROGRAMS, *(["etcd"] if known(stored.etcd).data_dir else [])]:
        own = [mirror for mirror in mirrors if mirror.program == program]
        if not read.manifest_of(program):
            message = "kubeadm upgrades no control-plane host that lacks one of its static pods."
            fix = "Put the file back, under this name."
            if program == "etcd":
                fix += " If etcd runs elsewhere, describe it under etcd.external in kubeadm-config."
            yield Finding(severity, host, message, [f"it has no {program}.yaml"], fix)
        elif not own:
            message = "kubeadm follows each static pod by its mirror pod in the API, and times out without one."
            evidence = [f"its Node has no pod with the labels component={program} and tier=control-plane"]
            fix = "Give the static pod these labels if it lacks them. Otherwise belay.k8s.verify looks for the cause."
            # Kubespray first renews the kubelet, which may then make the mirror pod.
            yield Finding(Severity.WARNING if run.tasks_are_known else severity, host, message, evidence, fix)
        elif program == APISERVER and not (own[0].address and is_patched(cluster, run, host, program)):
            yield from _api_address(host, cluster.api_servers[host], own[0], stored, severity)


def _etcd_addresses(run: Run, mirrors: Sequence[MirrorPod], severity: Severity) -> Results:
    message = "kubeadm finds etcd by an annotation of each member's pod, and times out unless all have it."
    members = [mirror for mirror in mirrors if mirror.program == "etcd"]
    for node in (mirror.node for mirror in members if not mirror.address):
        evidence = [f"etcd's pod has no {ADDRESS_ANNOTATIONS['etcd']}"]
        yield Finding(severity, node, message, evidence, _annotate("etcd", "https://ADDRESS:2379"))
    if not members:
        evidence = ["kubeadm-config has a local etcd", "no pod has the labels component=etcd and tier=control-plane"]
        fix = (
            "If etcd runs elsewhere, describe it under etcd.external in kubeadm-config. Otherwise mend its static pods."
        )
        yield Finding(
            Severity.WARNING if run.tasks_are_known and run.rebuilt else severity, "etcd", message, evidence, fix
        )


@upgrade_check("upgrade.kubeadm_pods", "kubeadm finds the control plane's pods, and their addresses.", uses=RECORDS)
def kubeadm_pods(cluster: Cluster, run: Run) -> Results:
    hosts = [host for host in upgraded_hosts(cluster, run) if host in run.control_plane]
    if not (hosts or set(run.joining).intersection(run.control_plane)):
        raise NotApplicable("kubeadm neither upgrades nor joins a control-plane host")
    mirrors = known(state_of(cluster).mirror_pods)
    require_marks(cluster)
    stored, names = stored_configuration(cluster), node_names(hosts, cluster, run)
    yield from unknowns(*map(cluster.existing_hosts.get, run.rebuilt))
    for host in (host for host in hosts if host in cluster.read_hosts and host in names):
        yield from _own_pods(cluster, run, host, [mirror for mirror in mirrors if mirror.node == names[host]], stored)
    if known(stored.etcd).data_dir:
        yield from _etcd_addresses(run, mirrors, upgrade_severity(cluster, run) if hosts else join_severity(run))


@upgrade_check(
    "upgrade.manifest_repeated", "No copy of a static pod that the upgrade rewrites lies beside it.", uses=[Part.HOSTS]
)
def manifest_repeated(cluster: Cluster, run: Run) -> Results:
    require_cluster(cluster)
    if not run.rebuilt:
        raise NotApplicable("the run upgrades no control-plane host")
    yield from unknowns(*map(cluster.existing_hosts.get, run.rebuilt))
    for host in (host for host in run.rebuilt if host in cluster.read_hosts):
        read = cluster.read_hosts[host]
        names = {path: pod.name for path, pod in read.static_pods.items() if isinstance(pod, StaticPod) and pod.name}
        for path in filter(None, map(read.manifest_of, (*PROGRAMS, "etcd"))):
            if copies := [other for other, name in names.items() if other != path and name == names.get(path)]:
                elsewhere = posixpath.dirname(posixpath.dirname(path))
                yield Finding(
                    # Each time that it lists the folder, the kubelet keeps the file whose name comes last.
                    Severity.ERROR if max(copies) > path else Severity.WARNING,
                    host,
                    "The kubelet reads every file in this folder, and runs one pod of a name. It may keep the old "
                    "copy, so that the upgrade times out, or go back to it later.",
                    [f"{listed([path, *copies])} have the pod {names[path]}"],
                    f"Move the copies away:\n  mv -n {shlex.join([*copies, elsewhere])}/",
                )

"""Turns a test case of an advisory into a cluster, and the real installer's run on it."""

import time
from dataclasses import replace
from pathlib import Path

import yaml

from plugins.module_utils._portable.pem import public_view
from plugins.plugin_utils._analysis.advisories.database import bundled_advisories
from plugins.plugin_utils._analysis.advisories.facts import file_question
from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._installers.kubespray import releases
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._kube.node import nodes_by_name
from plugins.plugin_utils._kube.static_pod import StaticPod
from plugins.plugin_utils._kube.workload import Workload
from plugins.plugin_utils._kube.x509.certificates import pem_of
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.control_plane import ControlPlaneHost
from plugins.plugin_utils._model.etcd import EtcdMember
from plugins.plugin_utils._model.host import EtcdInstallation, Host
from plugins.plugin_utils._model.machine import Machine, System
from plugins.plugin_utils._model.objects import NetworkPlugin
from plugins.plugin_utils._model.trust import CertificateRole, HostTrust, KeyPair
from tests.fake.ansible import FakeAnsible
from tests.lab import pki

CASES = {
    name: cases
    for path in sorted((Path(__file__).parent / "cases").glob("*.yml"))
    for name, cases in yaml.load(path.read_bytes(), yaml.CSafeLoader).items()
}
USUAL = {
    "installer": "kubespray",
    "release": None,
    "checkout": None,
    "operation": "cluster",
    "variables": {},
    "host_variables": {},
    "groups": {"kube_control_plane": ["cp1"], "etcd": ["cp1"], "kube_node": ["w1", "w2"]},
    "removed": [],
    "limit": [],
    "tags": ["all"],
    "system": {"id": "ubuntu", "id_like": ["debian"], "version": "22.04"},
    "architecture": "x86_64",
    "kernel": "5.15.0",
    # Of an existing cluster: how etcd is deployed, and the hosts whose names are not those of the inventory.
    "etcd": "host",
    "hostnames": {},
    # The names of kubeadm's patches on every host.
    "patches": [],
    # What the network plugin says of itself.
    "plugin": {},
    # The texts of the files that every host has, by path.
    "files": {},
    # With any of these, or with another operation, there is a cluster already.
    "now": {},
    "new_hosts": [],
    "daemonsets": [],
    "deployments": [],
    "flags": {},
    "not_ready": [],
    "taints": {},
    # Of the StorageClasses.
    "provisioners": [],
    # By the path of an API server's certificate, the days that it has left.
    "certificates": {},
}


def overlaid(case, changes):
    """Return a case with these changes. Those to a mapping, such as the variables, keep its other entries."""
    assert changes.keys() <= USUAL.keys(), f"a case has no field {changes.keys() - USUAL.keys()}"
    merged = {name: {**case.get(name, {}), **value} for name, value in changes.items() if isinstance(value, dict)}
    return {**case, **changes, **merged, **({"system": changes["system"]} if "system" in changes else {})}


def _workload(kind, given):
    metadata = {"name": given["name"], "namespace": given.get("namespace", "kube-system")}
    pod = {"containers": [{"image": image} for image in given.get("images", ())]}
    spec = {"replicas": given.get("replicas", 1), "template": {"spec": pod}}
    labels, status = given.get("labels", {}), {"readyReplicas": given.get("ready", 0)}
    return Workload(kind, {"metadata": {**metadata, "labels": labels}, "spec": spec, "status": status})


def _node(host, case, info):
    labels = {"node-role.kubernetes.io/control-plane": ""} if host in case["groups"]["kube_control_plane"] else {}
    conditions = [{"type": "Ready", "status": str(host not in case["not_ready"])}]
    return {
        "metadata": {"name": host, "labels": labels},
        "spec": {"taints": case["taints"].get(host, [])},
        "status": {"nodeInfo": info, "conditions": conditions},
    }


def _trust(host, case):
    days_left = case["certificates"] if host in case["groups"]["kube_control_plane"] else {}
    files = {path: pem_of(path, public_view(pki.issue(host, days=days).pem)) for path, days in days_left.items()}
    pairs = tuple(KeyPair(CertificateRole.API, path, path) for path in files)
    return HostTrust(host, time.time(), files=files, pairs=pairs)


def _existing_cluster(case, hosts):
    groups, now = case["groups"], {name: parse_version(version) for name, version in case["now"].items()}
    release = parse_version(case["release"]) if case["installer"] == "kubespray" else None
    usual = parse_version(releases.defaults(release or releases.newest())["kube_version"])
    kubernetes, old = now.get("kubernetes", usual), [host for host in hosts if host not in case["new_hosts"]]
    runtime = next((name for name in ("crio", "docker") if name in now), "containerd")
    info = {
        "kubeletVersion": f"v{now.get('kubelet', kubernetes)}",
        "containerRuntimeVersion": f"{runtime.replace('crio', 'cri-o')}://{now.get(runtime, '1.7.0')}",
    }
    nodes = [host for host in old if host in (*groups["kube_control_plane"], *groups["kube_node"])]
    return Cluster(
        {
            host: ControlPlaneHost(host, StaticPod(case["flags"], version=kubernetes) if host in old else None)
            for host in groups["kube_control_plane"]
        },
        is_openshift=case["installer"] == "openshift3",
        hosts={
            host: Host(
                host,
                case["hostnames"].get(host, host),
                etcd=EtcdInstallation(case["etcd"]) if host in old and host in groups["etcd"] else None,
                patches=tuple(case["patches"]),
            )
            for host in hosts
        },
        etcd_members=tuple(EtcdMember(host, host, version=now.get("etcd")) for host in groups["etcd"] if host in old),
        nodes=nodes_by_name(_node(host, case, info) for host in nodes),
        certificates={host: _trust(host, case) for host in hosts},
        storage_classes=[{"metadata": {"name": "usual"}, "provisioner": name} for name in case["provisioners"]],
        network_plugin=NetworkPlugin(
            settings=case["plugin"],
            versions={f"{name}_version": now[name] for name in ("calico", "cilium") if name in now},
        ),
        workloads={
            kind: tuple(_workload(kind, one) for one in case[f"{kind.lower()}s"])
            for kind in ("DaemonSet", "Deployment")
        },
    )


def _inventory(case, nodes):
    groups, release = case["groups"], case["release"] and str(case["release"])
    if case["installer"] == "kubeadm":
        return {"control_plane": groups["kube_control_plane"]}, {}
    if case["installer"] == "openshift3":
        own = {"OSEv3": nodes, "masters": groups["kube_control_plane"], "nodes": nodes}
        return {**own, **groups}, {"belay_openshift_ansible_version": release}
    source = {"belay_kubespray_dir": str(case["checkout"])} if case["checkout"] else {}
    return {**groups, "k8s_cluster": nodes}, source or {"belay_kubespray_version": release}


def _answers(files):
    texts = {path: files.get(path) for advisory in bundled_advisories() for path in advisory.host_files}
    return {file_question(path): {"kind": text and "file", "text": text} for path, text in texts.items()}


def run_of(changes):
    case = overlaid(USUAL, changes)
    members = case["groups"]["kube_control_plane"]
    nodes = list(dict.fromkeys([*members, *case["groups"]["kube_node"]]))
    names = dict.fromkeys(host for group in case["groups"].values() for host in group)
    hosts = {host: case["host_variables"].get(host, {}) for host in names}
    groups, source = _inventory(case, nodes)
    variables = {"belay_operation": case["operation"], "inventory_dir": "/nonexistent", **source, **case["variables"]}
    extra = {"node": ",".join(case["removed"])} if case["removed"] else {}
    ansible = FakeAnsible(groups, hosts, variables, case["limit"], extra_variables=extra)
    installer = ansible.context(tags=case["tags"]).installer
    signs = ("now", "new_hosts", "not_ready", "daemonsets", "deployments", "flags")
    if case["operation"] != "cluster" or any(case[name] for name in signs):
        cluster = _existing_cluster(case, hosts)
    else:
        bare = {host: ControlPlaneHost(host) for host in members}
        cluster = Cluster(bare, is_openshift=case["installer"] == "openshift3")
    cluster = cluster.found_by(installer.operation, installer.control_plane, installer.etcd)
    system = System(**case["system"], architecture=case["architecture"], kernel=case["kernel"])
    cluster = replace(cluster, machines=dict.fromkeys(hosts, Machine(system=system)))
    if case["files"]:
        cluster = replace(cluster, answers=dict.fromkeys(hosts, _answers(case["files"])))
    return installer.plan(cluster, Keyring())


def firing_case(advisory):
    """Return the case that fires. Unless it says otherwise, it is the first operation, on the last release."""
    usual = {"installer": advisory.installers[0], "operation": advisory.operations[0]}
    if CASES[advisory.name]["fires"].get("installer", usual["installer"]) == "kubespray":
        usual["release"] = max(filter(advisory.is_in_release, releases.tags()), default=None)
    return overlaid(usual, CASES[advisory.name]["fires"])

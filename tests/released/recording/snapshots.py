"""Records snapshots of loopback labs, each with the report that the release gives when it judges the saved file."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Iterator
from pathlib import Path

import yaml

from tests.lab import binaries, origin_node
from tests.lab.cluster import Lab
from tests.lab.encryption import KEY_A, config, provider
from tests.released.labs import openshift, openshift_encryption
from tests.released.samples import SavedSnapshot

from .cluster import FurnishedCluster
from .release import Release

PREFLIGHT, VERIFY = "belay.k8s.preflight", "belay.k8s.verify"
VARIABLES = yaml.safe_load(Path(__file__).with_name("variables.yml").read_bytes())


class Recorder:
    """Saves snapshots of the hosts under `roots`."""

    def __init__(self, release: Release, roots: dict[str, Path], python: str, core: str = binaries.DEFAULT_CORE):
        self._release, self._roots, self._python, self._core = release, roots, python, core

    def record(self, name: str, inventory: dict, *arguments: str, **extra_vars: object) -> None:
        controller, live = self._release.controller(self._core), copy.deepcopy(inventory)
        live["all"]["hosts"] = {host: {"belay_root": str(root)} for host, root in self._roots.items()}
        controller.write(controller.inventory, live)
        saved = controller.folder / "snapshot.json"
        local = {"ansible_connection": "local", "ansible_python_interpreter": self._python}
        patience = {"belay_timeout": 10} if VERIFY in arguments else {}
        run = controller.play(*arguments, **extra_vars, **local, **patience, belay_save_snapshot=str(saved))
        assert saved.exists(), run.output
        how = {"arguments": list(arguments), "extra_vars": extra_vars, "inventory": inventory}
        self._release.keep(f"snapshots/{name}/run.yml", yaml.safe_dump(how, sort_keys=False, explicit_start=True))
        self._release.keep(f"snapshots/{name}/snapshot.json.gz", saved.read_bytes())
        record_report(self._release, name)


def record_report(release: Release, name: str) -> None:
    controller = release.controller()
    run = SavedSnapshot(release.samples / "snapshots" / name).judge(controller)
    assert run.report, run.output
    release.keep(f"snapshots/{name}/report.json", controller.report_file.read_bytes())
    unknown = [check["id"] for check in run.report["checks"] if check["status"] == "unknown"]
    print(f"{name}: {run.report['status']}; findings {sorted(run.ids())}; unknown {unknown}", flush=True)


def record_missing_reports(release: Release) -> None:
    """Judge the snapshots that were put among the samples by other means."""
    for folder in release.samples.glob("snapshots/*"):
        if not (folder / "report.json").exists():
            record_report(release, folder.name)


def inventory_of(groups: dict[str, list[str]], addresses: dict[str, str], *variables: dict) -> dict:
    children = {
        group: {"hosts": {host: {"ip": addresses[host]} if host in addresses else {} for host in hosts}}
        for group, hosts in groups.items()
    }
    merged = {name: value for layer in variables for name, value in layer.items()}
    return {"all": {"children": children, "vars": merged}}


@contextlib.contextmanager
def furnished(release: Release, installer: str, version: str) -> Iterator[tuple[FurnishedCluster, Recorder]]:
    network = "127.96.0"
    flags = {"service-cluster-ip-range": f"{network}.0/24", "enable-admission-plugins": "NodeRestriction"}
    with Lab(2, config(provider("aescbc", key=KEY_A)), layout=installer, version=version, flags=flags) as lab:
        cluster = FurnishedCluster(lab, network, installer)
        roots = {name: lab.folder / name for name in (*cluster.hosts, "cp3", "n3")}
        for root in roots.values():
            root.mkdir(exist_ok=True)
        try:
            yield cluster, Recorder(release, roots, binaries.host_python())
        finally:
            cluster.webhooks.reset()


def record_kubespray(release: Release) -> None:
    with furnished(release, "kubespray", "1.33") as (cluster, recorder):
        addresses = {name: host.address for name, host in cluster.hosts.items()}
        addresses |= {"cp3": "192.0.2.13", "n3": "192.0.2.23"}
        live = {"kube_service_addresses": cluster.service_range, "kube_version": cluster.lab.version}

        def inventory(*layers: str, members=("cp1", "cp2"), workers=("n1", "n2")) -> dict:
            groups = {"kube_control_plane": members, "kube_node": workers, "etcd": ["cp1"]}
            return inventory_of(groups, addresses, live, VARIABLES["kubespray"], *(VARIABLES[name] for name in layers))

        record, upgrade = recorder.record, {"belay_operation": "upgrade"}
        record("kubespray-healthy-cluster", inventory(), PREFLIGHT)
        record("kubespray-healthy-upgrade", inventory(), PREFLIGHT, **upgrade, kube_version="1.34.3")
        record("kubespray-healthy-verify", inventory(), VERIFY)
        cluster.damage()
        faults = ("site_rules", "kubespray_faults")
        record("kubespray-faulty-cluster", inventory(*faults, "waivers", "mistyped_taint"), PREFLIGHT)
        record("kubespray-faulty-upgrade", inventory(*faults, "kubespray_upgrade_faults"), PREFLIGHT, **upgrade)
        record("kubespray-faulty-remove-node", inventory(*faults), PREFLIGHT, belay_operation="remove_node", node="n1")
        record("kubespray-faulty-verify", inventory(*faults), VERIFY)
        # A dry run of a certificate request has a new key each time, so no snapshot holds its answer.
        cluster.remove_wildcard_webhooks()
        grown = inventory(*faults, members=("cp1", "cp2", "cp3"), workers=("n1", "n2", "n3"))
        record("kubespray-faulty-scale", grown, PREFLIGHT, "--limit", "cp3,n3", belay_operation="scale")


def record_first_install(release: Release) -> None:
    addresses = {"cp1": "192.0.2.11", "n1": "192.0.2.21"}
    roots = {
        name: release.controller().write("etc/hosts", f"{ip} {name}\n").parents[1] for name, ip in addresses.items()
    }
    recorder = Recorder(release, roots, binaries.host_python())
    groups = {"kube_control_plane": ["cp1"], "kube_node": ["n1"], "etcd": ["cp1"]}
    recorder.record("kubespray-healthy-install", inventory_of(groups, addresses, VARIABLES["kubespray"]), PREFLIGHT)
    recorder.record("kubespray-faulty-install", inventory_of(groups, addresses, VARIABLES["install_faults"]), PREFLIGHT)


def record_kubeadm(release: Release) -> None:
    with furnished(release, "kubeadm", "1.34") as (cluster, recorder):

        def inventory(*layers: str, members=("cp1", "cp2"), workers=("n1", "n2")) -> dict:
            groups = {"control_plane": members, "workers": workers}
            return inventory_of(groups, {}, *(VARIABLES[name] for name in layers))

        record, upgrade = recorder.record, {"belay_operation": "upgrade"}
        record("kubeadm-healthy-upgrade", inventory(), PREFLIGHT, **upgrade, belay_kube_version="1.35.0")
        record("kubeadm-healthy-verify", inventory(), VERIFY)
        cluster.damage()
        record("kubeadm-faulty-upgrade", inventory("site_rules"), PREFLIGHT, **upgrade, belay_kube_version="1.35.0")
        grown = inventory("site_rules", members=("cp1", "cp2", "cp3"), workers=("n1", "n2", "n3"))
        record("kubeadm-faulty-scale", grown, PREFLIGHT, belay_operation="scale")
        cluster.lab.hosts[1].stop()
        record("kubeadm-faulty-verify", inventory("site_rules"), VERIFY, belay_kube_version="1.35.0")


def record_openshift(release: Release) -> None:
    with openshift() as cluster:
        hosts = list(cluster.files.hosts.values())
        master = {"hosts": {cluster.master.address: {}}}
        nodes = {"hosts": {host.address: {"openshift_hostname": host.name} for host in hosts}}
        everything = {"children": {"masters": master, "etcd": copy.deepcopy(master), "nodes": nodes}}
        inventory = {"all": {"children": {"OSEv3": everything}, "vars": {"deployment_type": "origin"}}}
        roots = {host.address: host.folder for host in hosts}
        record = Recorder(release, roots, str(binaries.python("2.7")), "2.16").record
        version = {"belay_openshift_ansible_version": "3.10.41"}

        same = {"openshift_encryption_config": str(openshift_encryption("key1"))}
        record("openshift-healthy-cluster", inventory, PREFLIGHT, belay_operation="cluster", **same)
        record("openshift-healthy-verify", inventory, VERIFY)
        renamed = {"openshift_encryption_config": str(openshift_encryption("key2"))}
        record("openshift-faulty-cluster", inventory, PREFLIGHT, belay_operation="cluster", **renamed)
        cluster.files.redeploy_ca()
        cluster.restart_master()
        origin_node.start(cluster.worker.folder, cluster.worker.name)
        record("openshift-faulty-redeploy", inventory, PREFLIGHT, belay_operation="redeploy_certificates", **version)
        cluster.files.redeploy_certificates()
        cluster.restart_master()
        record("openshift-faulty-verify", inventory, VERIFY)

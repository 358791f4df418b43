"""A cluster of files and API objects, taken through the real collection, host code included, to a report."""

from __future__ import annotations

import copy
import json
import re
from pathlib import Path
from urllib.parse import parse_qs

import yaml
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar

from plugins.module_utils._portable import api
from plugins.module_utils._portable.dispatch import answer
from plugins.module_utils._portable.errors import HostError
from plugins.module_utils._portable.host import Host
from plugins.module_utils._portable.reads import READS
from plugins.module_utils._reads import cluster_health as upgrade_health
from plugins.module_utils._reads import disruption_budgets as upgrade_budgets
from plugins.module_utils._reads import network_plugin as upgrade_network
from plugins.module_utils._reads import removed_apis as upgrade_apis
from plugins.plugin_utils._ansible.ansible_private import plain, trusted
from plugins.plugin_utils._ansible.settings import Settings
from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._installers.command_line import Imported, InstallerPlaybook
from plugins.plugin_utils._installers.kubeadm import Kubeadm
from plugins.plugin_utils._installers.kubespray.installer import Kubespray
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._model.check import select
from plugins.plugin_utils._model.operation import Operation, Tags
from plugins.plugin_utils._report.report import judge
from plugins.plugin_utils._transport.fleet import Fleet, HostFailure
from plugins.plugin_utils.snapshot.collect import read_control_plane, with_sections

CONTROL_PLANE = "node-role.kubernetes.io/control-plane"
MANIFESTS, CONFIG_MAPS = "/etc/kubernetes/manifests", "/api/v1/namespaces/kube-system/configmaps"
POOLS = "/apis/crd.projectcalico.org/v1/ippools"


def pasted(fix: str, index: int = -1):
    return yaml.safe_load(re.findall(r"(?:^ .*\n?)+", fix, re.MULTILINE)[index])


def _trusted(value):
    if isinstance(value, list):
        return [_trusted(it) for it in value]
    return {key: _trusted(it) for key, it in value.items()} if isinstance(value, dict) else trusted(value)


class Run:
    """In place of AnsibleRun."""

    play_file, collection_paths = "", ()

    def __init__(self, cluster, variables, limit):
        self._cluster, self._variables, self._limit = cluster, _trusted(variables), limit
        self.groups = {**cluster.groups, "k8s_cluster": cluster.nodes}
        self.extra_variables, self.templated = {}, 0

    def group(self, name):
        return list(self.groups.get(name, []))

    def hosts_within_limit(self):
        return set(self._limit or (host for hosts in self.groups.values() for host in hosts))

    def variables(self, host, basedir=None, in_this_play=True):
        magic = {"inventory_hostname": host, "groups": self.groups, "inventory_dir": str(self._cluster.folder)}
        magic["ansible_inventory_sources"] = [str(self._cluster.folder / "hosts.yml")]
        return {**self._variables, **_trusted(self._cluster.host_vars.get(host, {})), **magic}

    def load_yaml(self, path):
        return _trusted(yaml.load(Path(path).read_bytes(), yaml.CSafeLoader))

    def template(self, value, variables):
        self.templated += 1
        return plain(Templar(loader=DataLoader(), variables=dict(variables)).template(value))


class Api:
    def __init__(self, objects):
        self._objects = objects

    def get(self, path):
        folder, _slash, name = path.rpartition("/")
        return copy.deepcopy(self._objects.get(folder, {}).get(name))

    def items(self, path, page_size=None, headers=None):
        folder, _mark, query = path.partition("?")
        wanted = dict(term.split("=") for it in parse_qs(query).get("labelSelector", ()) for term in it.split(","))
        for item in copy.deepcopy(list(self._objects.get(folder, {}).values())):
            terminating = "Terminating" not in query or item["metadata"].get("deletionTimestamp")
            if terminating and wanted.items() <= item["metadata"].get("labels", {}).items():
                yield item


class Result:
    def __init__(self, report):
        self.report = report
        self.findings = [it.finding for it in report.findings]
        self.found = {(it.id.partition(".")[2], it.finding.severity.value) for it in report.findings}
        self.unknown = {it.id.partition(".")[2] for it in report.outcomes if it.status == "unknown"}

    def status(self, name):
        return next(it.status for it in self.report.outcomes if it.id == f"upgrade.{name}")

    def of(self, name):
        return [it.finding for it in self.report.findings if it.id == f"upgrade.{name}"]

    def only(self, name, severity):
        assert self.found == {(name, severity)}, self.report.findings
        (finding,) = self.findings
        return finding

    def is_clean(self):
        assert not self.findings and not self.unknown, (
            self.report.findings,
            [it for it in self.report.outcomes if it.reason],
        )
        return True


class Cluster:
    """As Kubespray's defaults leave it: healthy, with Calico, containerd, and etcd on the control plane's hosts."""

    def __init__(self, folder, monkeypatch, version="1.33.7", control_plane=3, workers=2):
        self.folder, self.version, self.objects, self.host_vars = folder, version, {}, {}
        members, others = [f"cp{n + 1}" for n in range(control_plane)], [f"w{n + 1}" for n in range(workers)]
        self.groups = {"kube_control_plane": members, "etcd": list(members), "kube_node": others or list(members)}
        self.silent, self.servers, self.requested, self.runc, self.module_runs = set(), {}, [], "1.0.0", []
        self.answers_at_first = True
        self.etcd = [
            {
                "id": f"a{n}",
                "name": f"etcd{n}",
                "urls": [f"https://192.0.2.{n}:2379"],
                "learner": False,
                "version": "3.5.10",
            }
            for n in range(1, control_plane + 1)
        ]
        for module in (api, upgrade_apis, upgrade_budgets, upgrade_health, upgrade_network):
            monkeypatch.setattr(module, "connect", self._connect)
        self.put("/api/v1/namespaces", "kube-system")
        self.store()
        self.put(CONFIG_MAPS, "calico-config", data={"calico_backend": "vxlan"})
        self.pool = {"cidr": "10.233.64.0/18", "blockSize": 26, "ipipMode": "Never", "vxlanMode": "Always"}
        self.put(POOLS, "default-pool", spec=self.pool)
        for number, host in enumerate(self.nodes, 1):
            self._join(host, number)

    @property
    def nodes(self):
        return list(dict.fromkeys([*self.groups["kube_control_plane"], *self.groups["kube_node"]]))

    def _connect(self, *_arguments, **_options):
        if self.objects is None:
            raise HostError("GET gave 403")
        return Api(self.objects)

    def _join(self, host, number):
        self.host_vars[host] = {"ip": f"192.0.2.{number}"}
        self.write(host, "/etc/kubernetes/kubelet.conf", "clusters:\n- cluster:\n    server: https://127.0.0.1:6443\n")
        self.write(host, "/etc/kubernetes/kubelet.env", f'KUBELET_HOSTNAME="--hostname-override={host}"\n')
        self.write(host, "/etc/cni/net.d/10-calico.conflist", "{}")
        self.write(host, "/etc/containerd/config.toml", 'root = "/var/lib/containerd"\n')
        self.write(host, "/usr/local/bin/containerd", "")
        leads = host in self.groups["kube_control_plane"]
        tainted = leads and host not in self.groups["kube_node"]
        status = {
            "conditions": [{"type": "Ready", "status": "True"}],
            "addresses": [{"type": "InternalIP", "address": f"192.0.2.{number}"}],
            "capacity": {"pods": "110"},
            "nodeInfo": {"kubeletVersion": f"v{self.version}", "containerRuntimeVersion": "containerd://1.4.0"},
        }
        spec = {"taints": [{"key": CONTROL_PLANE, "effect": "NoSchedule"}] * tainted}
        self.put("/api/v1/nodes", host, {"labels": {CONTROL_PLANE: ""} if leads else {}}, spec=spec, status=status)
        for component in ("kube-apiserver", "kube-controller-manager", "kube-scheduler") if leads else ("nginx-proxy",):
            self.static_pod(host, component)
            mirror = {"annotations": {"kubernetes.io/config.mirror": "1"}}
            self.pod("kube-system", f"{component}-{host}", host, True, mirror)
        if leads:
            self.write(host, "/etc/systemd/system/etcd.service", "ExecStart=/usr/local/bin/etcd\n")
            self.write(host, "/etc/etcd.env", f"ETCD_DATA_DIR=/var/lib/etcd\nETCD_NAME=etcd{number}\n")
            self.write(host, "/etc/ssl/etcd/ssl/ca-key.pem", "")

    def write(self, host, path, text):
        target = self.path(host, path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text)

    def path(self, host, path):
        return self.folder / host / path.lstrip("/")

    def static_pod(self, host, component, *flags, version=None):
        container = {
            "name": component,
            "image": f"{component}:v{version or self.version}",
            "command": [component, *flags],
        }
        pod = {"metadata": {"labels": {"name": "x"}, "name": component, "namespace": "kube-system"}}
        self.write(host, f"{MANIFESTS}/{component}.yaml", yaml.safe_dump({**pod, "spec": {"containers": [container]}}))

    def add_host(self, host, *groups, first=False):
        (self.folder / host).mkdir()
        for group in groups:
            self.groups[group].insert(0 if first else len(self.groups[group]), host)

    def put(self, folder, name, metadata=None, **parts):
        item = {"metadata": {"name": name, **(metadata or {})}, **parts}
        self.objects.setdefault(folder, {})[name] = item
        return item

    def node(self, name):
        return self.objects["/api/v1/nodes"][name]

    def stop(self, name, message="Kubelet stopped posting node status.", status="Unknown"):
        self.node(name)["status"]["conditions"] = [{"type": "Ready", "status": status, "message": message}]

    def store(self, **sections):
        networking = {"serviceSubnet": "10.233.0.0/18", "podSubnet": "10.233.64.0/18", "dnsDomain": "cluster.local"}
        configuration = {**sections, "networking": {**networking, **sections.get("networking", {})}}
        self.put(CONFIG_MAPS, "kubeadm-config", data={"ClusterConfiguration": yaml.safe_dump(configuration)})

    def pod(self, namespace, name, node, ready, metadata=None, container=None, **status):
        conditions = [{"type": "Ready", "status": str(ready)}]
        return self.put(
            f"/api/v1/namespaces/{namespace}/pods",
            name,
            metadata,
            spec={"containers": [container or {}], **({"nodeName": node} if node else {})},
            status={"phase": "Running" if node else "Pending", "conditions": conditions, **status},
        )

    def _server(self, host, **_arguments):
        return {"ready": True, **self.servers.get(Path(host.root).name, {})}

    def _transport(self, _module, batches, _timeout):
        operations = {
            **READS,
            "server_status": lambda host, **_: dict.fromkeys(("ready", "answers"), self.answers_at_first),
            "server_state": self._server,
            "etcd_health": lambda host, **_: self.etcd,
            "program_version": lambda host, **_: self.runc,
            "deprecated_requests": lambda host, **_: self.requested,
        }
        replies = {}
        for name, text in batches.items():
            batch = json.loads(text)
            self.module_runs.append(name)
            answers = [answer(Host(None, batch["host"]), it, operations, None) for it in batch["requests"]]
            assert not [it for it in answers if it.get("kind") == "bug"], answers
            replies[name] = HostFailure(name, "no route", "no_contact") if name in self.silent else json.dumps(answers)
        return replies

    def judge(
        self,
        operation="upgrade",
        release="2.30.0",
        *,
        verify=False,
        limit=(),
        tags=None,
        removed=(),
        playbook=None,
        **variables,
    ):
        """Without a release, the installer is kubeadm."""
        variables = {"belay_checks": ["upgrade.*"], "belay_timeout": 0.001, **variables}
        self.run = run = Run(self, {"belay_kubespray_version": release or None, **variables}, limit)
        settings, within = Settings(run.variables("cp1"), lambda value, _: plain(value)), run.hosts_within_limit()
        planned = Operation(
            "kubeadm" if release is None else "kubespray",
            "verify" if verify else operation,
            tags=tags or Tags(),
            outside_limit=tuple(host for host in self.groups["kube_control_plane"] if host not in within),
            removed=tuple(removed),
            nodes=tuple(host for host in self.nodes if host in within),
            after=operation if verify else "",
        )
        if release is None:
            installer = Kubeadm(
                planned, self.groups["kube_control_plane"], parse_version(settings["belay_kube_version"])
            )
        else:
            installer = Kubespray(
                run, settings, planned, playbook and InstallerPlaybook(playbook, operation, Imported())
            )
        fleet = Fleet(self._transport, lambda host: {"root": str(self.folder / host), "bin_dir": "/usr/local/bin"})
        stage = "verify" if verify else "preflight"
        checks = select(settings["belay_checks"], stage)
        wanted = {need for check in checks for need in check.needs + check.uses}
        collector = read_control_plane(fleet, installer, settings, settings["belay_lost_hosts"], wanted, Keyring())
        self.snapshot = with_sections(collector, wanted)
        return Result(judge(self.snapshot, checks, stage=stage))

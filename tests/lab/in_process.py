"""A preflight without ansible-playbook: the real adapter, templating, host code and checks, on folders as hosts."""

from __future__ import annotations

import functools
import json
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.utils.collection_loader import AnsibleCollectionConfig

from plugins.module_utils._portable.api import trimmed
from plugins.module_utils._portable.dispatch import answer
from plugins.module_utils._portable.reads import READS
from plugins.plugin_utils._ansible.ansible_private import AnsibleRun, trusted
from plugins.plugin_utils._ansible.settings import Settings
from plugins.plugin_utils._installers.kubeadm import Kubeadm
from plugins.plugin_utils._installers.kubespray.installer import Kubespray
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._model.check import Finding, select
from plugins.plugin_utils._model.operation import Operation, Tags
from plugins.plugin_utils._report.report import Report, judge
from plugins.plugin_utils._transport.fleet import Fleet, HostFailure
from plugins.plugin_utils.snapshot.collect import read_control_plane, with_sections

from .serving import host_at

MANIFESTS = "/etc/kubernetes/manifests"


def as_inventory(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: as_inventory(item) for key, item in value.items()}
    return [as_inventory(item) for item in value] if isinstance(value, list) else trusted(value)


@functools.cache
def _parsed(content: bytes) -> Any:
    return as_inventory(yaml.load(content, Loader=yaml.CSafeLoader))


class Run(AnsibleRun):
    limit, playbooks = (), ()

    def __init__(self, groups: dict, hosts: dict, variables: dict) -> None:
        if not AnsibleCollectionConfig.collection_finder:
            init_plugin_loader()
        self._loader, self._groups, self._hosts = DataLoader(), groups, as_inventory(hosts)
        self._shared, self._members = as_inventory(variables), {name: set(own) for name, own in groups.items()}
        self.extra_variables, self.basedir, self.collection_paths, self.evaluations = {}, ".", [], 0

    def group(self, name):
        return self._groups.get(name, [])

    def hosts_within_limit(self):
        return set(self.limit or self._hosts)

    def variables(self, host, basedir=None):
        names = [name for name, members in self._members.items() if host in members]
        magic = {"inventory_hostname": host, "group_names": names, "groups": self._groups, "hostvars": self._hosts}
        return {**self._shared, **self._hosts[host], **magic}

    def load_yaml(self, path):
        return _parsed(Path(path).read_bytes())

    def template(self, value, variables):
        self.evaluations += 1
        return super().template(value, variables)


@dataclass
class Result:
    report: Report

    def findings(self, name: str = "") -> list[Finding]:
        return [it.finding for it in self.report.findings if it.id.startswith(f"hardening.{name}")]

    def one(self, name: str, severity: str) -> Finding:
        (finding,) = self.findings(name)
        assert finding.severity == severity, finding
        return finding

    @property
    def unknown(self) -> dict[str, str]:
        return {it.id.partition(".")[2]: it.reason for it in self.report.outcomes if it.status == "unknown"}

    def is_quiet(self) -> bool:
        assert [it for it in self.findings() if it.severity != "info"] == []
        assert self.unknown == {}
        return True


@dataclass
class Cluster:
    """Hosts named cp* are the control plane. Without `objects`, the API is the one that the hosts' files name."""

    folder: Path
    hosts: dict = field(
        default_factory=lambda: {"cp1": {"ip": "192.0.2.11"}, "w1": {"ip": "192.0.2.21"}, "w2": {"ip": "192.0.2.22"}}
    )
    installer: str = "kubespray"
    # By path.
    objects: dict | None = field(default_factory=dict)
    silent: tuple[str, ...] = ()
    operations: dict = field(default_factory=dict)

    def path(self, host: str, path: str) -> Path:
        return self.folder / host / path.lstrip("/")

    def write(self, host: str, path: str, content: Any) -> None:
        self.path(host, path).parent.mkdir(parents=True, exist_ok=True)
        self.path(host, path).write_text(content if isinstance(content, str) else yaml.safe_dump(content))

    def static_pod(self, *flags: str, program: str = "kube-apiserver", version: str = "1.32.3", **more: Any) -> None:
        container = {"name": program, "image": f"{program}:v{version}", "command": [program, *flags], **more}
        self.write("cp1", f"{MANIFESTS}/{program}.yaml", {"kind": "Pod", "spec": {"containers": [container]}})

    def config_map(self, name: str, key: str, content: dict) -> None:
        self.objects[f"/api/v1/namespaces/kube-system/configmaps/{name}"] = {"data": {key: yaml.safe_dump(content)}}

    def kubelet(self, host: str, flags: str = "", config: str = "", extra: str = "") -> None:
        """As kubeadm's packages lay it out."""
        drop_in = (
            "[Service]\n"
            'Environment="A=--kubeconfig=/etc/kubernetes/kubelet.conf --config=/var/lib/kubelet/config.yaml"\n'
            "EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env\nEnvironmentFile=-/etc/default/kubelet\n"
            "ExecStart=\nExecStart=/usr/bin/kubelet $A \\\n  $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS\n"
        )
        self.write(host, "/usr/lib/systemd/system/kubelet.service", "[Service]\nExecStart=/usr/bin/kubelet\n")
        self.write(host, "/usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf", drop_in)
        self.write(host, "/var/lib/kubelet/kubeadm-flags.env", f'KUBELET_KUBEADM_ARGS="{flags}"\n')
        self.write(host, "/etc/default/kubelet", f"KUBELET_EXTRA_ARGS={extra}\n")
        self.write(host, "/var/lib/kubelet/config.yaml", f"kind: KubeletConfiguration\n{config}")
        self.write(host, "/etc/kubernetes/kubelet.conf", "clusters:\n- cluster:\n    server: https://192.0.2.11:6443\n")

    def run_fix(self, host: str, fix: str) -> None:
        """The commands of a fix that write files, with the paths moved into the host's folder."""
        lines = [line for line in fix.splitlines() if line.startswith(("  sed", "  printf", "  mkdir"))]
        assert lines, fix
        script = re.sub(r" (/etc/|/var/)", rf" {self.folder / host}\1", "\n".join(lines))
        subprocess.run(["sh", "-ec", script], check=True)

    def _transport(self, _module: str, batches: dict, _seconds: float) -> dict:
        stand_ins = {
            "server_status": lambda host, server: {"ready": True, "answers": True},
            "api_get": lambda host, server, path: self.objects.get(path),
            "api_list": lambda host, server, path, fields: trimmed(self.objects.get(path, []), fields),
            "pod_templates": lambda host, server, path, **wanted: self.objects.get(f"templates:{path}", []),
        }
        operations = {**READS, **(stand_ins if self.objects is not None else {}), **self.operations}
        self.module_runs.update(list(batches))
        replies = {}
        for name, batch in batches.items():
            (self.folder / name).mkdir(exist_ok=True)
            host, requests = host_at(self.folder / name), json.loads(batch)["requests"]
            replies[name] = json.dumps([answer(host, request, operations, None) for request in requests])
            self.sent += replies[name]
        return {**replies, **{name: HostFailure(name, "no route", "no_contact") for name in self.silent}}

    def check(
        self,
        variables: dict | None = None,
        release: str | Path | None = "2.30.0",
        operation: str = "cluster",
        limit: tuple[str, ...] = (),
        tags: tuple[str, ...] = ("all",),
        checks: str = "hardening.*",
    ) -> Result:
        """`release` is a version or a checkout."""
        self.module_runs, self.sent = Counter(), ""
        control_plane = [host for host in self.hosts if host.startswith("cp")]
        workers = [host for host in self.hosts if host not in control_plane]
        groups = {"kube_control_plane": control_plane, "etcd": control_plane, "kube_node": workers}
        self.run = Run({**groups, "k8s_cluster": list(self.hosts)}, self.hosts, variables or {})
        self.run.limit = limit
        source = {
            "belay_kubespray_dir" if isinstance(release, Path) else "belay_kubespray_version": release and str(release)
        }
        own = {name: value for name, value in (variables or {}).items() if name.startswith("belay_")}
        settings, nodes = Settings({**source, **own}, lambda value, _variables: value), limit or tuple(self.hosts)
        outside = tuple(host for host in control_plane if host not in nodes)
        planned = Operation(self.installer, operation, tags=Tags(tags), outside_limit=outside, nodes=nodes)
        if self.installer == "kubespray":
            installer = Kubespray(self.run, settings, planned, None)
        else:
            installer = Kubeadm(planned, control_plane, None)
        stage = "verify" if operation == "verify" else "preflight"
        chosen = select([checks], stage)
        wanted = {need for check in chosen for need in check.needs + check.uses}
        fleet = Fleet(self._transport, lambda host: {})
        self.snapshot = with_sections(read_control_plane(fleet, installer, settings, [], wanted, Keyring()), wanted)
        return Result(judge(self.snapshot, chosen, stage=stage))

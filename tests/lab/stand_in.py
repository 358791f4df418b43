"""A small stand-in for a Kubespray checkout, and hosts that have what a checkout writes. It is only ever rehearsed."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from .cluster import Host, Lab
from .controller import Controller
from .rehearsals import made_up_checkout, play

KUBELET_CONFIG = "/etc/kubernetes/kubelet-config.yaml"
CONTAINERD = "2.2.1"
TEMPLATE = """\
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
staticPodPath: {{ kube_config_dir }}/manifests
maxPods: {{ kubelet_max_pods }}
"""


def write_checkout(controller: Controller, version: str) -> Path:
    """Write it into kubespray/. It has Kubespray's names and defaults for encryption, and configures the kubelet."""
    defaults = {
        "kube_config_dir": "/etc/kubernetes",
        "kube_cert_dir": "{{ kube_config_dir }}/ssl",
        "kube_version": version,
        "kube_encrypt_secret_data": False,
        "kube_encryption_algorithm": "secretbox",
        "kube_encryption_resources": ["secrets"],
        "kube_encrypt_token": "{{ lookup('password', inventory_dir + '/credentials/kube_encrypt_token.creds') }}",
        "kube_kubeadm_apiserver_extra_args": {},
        "apiserver_extra_volumes": {},
        "kubelet_max_pods": 110,
        "containerd_version": CONTAINERD,
    }
    task = {"template": {"src": "kubelet.j2", "dest": KUBELET_CONFIG, "mode": "0600"}, "notify": "Restart"}
    handler = {"name": "Restart", "service": {"name": "kubelet", "state": "restarted"}}
    files = {"templates/kubelet.j2": TEMPLATE}
    return made_up_checkout(controller, [play(task, handlers=[handler], tags="kubelet")], defaults, **files)


def write_kubelet_config(hosts: Sequence[Host]) -> None:
    """Give the hosts the file as the stand-in's defaults would write it."""
    for host in hosts:
        text = TEMPLATE.replace("{{ kube_config_dir }}", "/etc/kubernetes").replace("{{ kubelet_max_pods }}", "110")
        host.write(KUBELET_CONFIG, text)
        host.path(KUBELET_CONFIG).chmod(0o600)


def register_nodes(lab: Lab) -> None:
    """Leave the traces of a kubelet on each host, so that a plan does not have them join."""
    for host in lab.hosts:
        host.write("/etc/kubernetes/kubelet.conf", lab.kubeconfig.read_text())
        status = {
            "conditions": [{"type": "Ready", "status": "True"}],
            "addresses": [{"type": "InternalIP", "address": host.advertised}],
            "nodeInfo": {"kubeletVersion": f"v{lab.version}", "containerRuntimeVersion": f"containerd://{CONTAINERD}"},
        }
        lab.api.ok("POST", "/api/v1/nodes", {"metadata": {"name": host.name}, "status": status})

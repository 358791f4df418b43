"""Kubespray's groups, which its first play makes from those of earlier releases."""

from __future__ import annotations

from ..._ansible.ansible_private import AnsibleRun

# In this order: k8s_cluster is made of the groups above it.
RUN_TIME_GROUPS = {
    "kube_control_plane": ("kube-master", "kube_master"),
    "kube_node": ("kube-node",),
    "calico_rr": ("calico-rr",),
    "no_floating": ("no-floating",),
    "k8s_cluster": ("k8s-cluster", "kube_control_plane", "kube_node", "calico_rr"),
}


def add_run_time_groups(run: AnsibleRun) -> None:
    for group, sources in RUN_TIME_GROUPS.items():
        run.add_to_group(group, [host for source in sources for host in run.group(source)])

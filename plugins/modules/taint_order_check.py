#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: taint_order_check
short_description: Find the first wait of an installer that can never end
description:
  - Follows an installer's steps on a model of the cluster, with its taints, cordons, pod network and DNS, and fails
    with the chain of causes and a fix if a step waits for something that cannot happen by then.
  - With O(steps), it serves any installer and needs no cluster. Without O(steps), it judges the Kubespray run of the
    inventory, as the check C(ordering.deadlock) does.
  - It changes nothing. Resources, volumes, host ports and affinity between pods are not modelled.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: [belay.k8s.attributes, belay.k8s.api]
options:
  nodes:
    description: The nodes. One that no step joins is there from the start.
    type: list
    elements: dict
    default: []
    suboptions:
      name:
        description: The Node's name.
        type: str
        required: true
      taints:
        description: Each as V(key=value:Effect), or as in a Node.
        type: list
        elements: raw
        default: []
      labels:
        description: Its labels, beside C(kubernetes.io/os) and C(kubernetes.io/hostname).
        type: dict
        default: {}
      network:
        description: Whether it has a pod network. Until it has, it carries the not-ready taint.
        type: bool
        default: false
      cordoned:
        description: Whether it is cordoned.
        type: bool
        default: false
  live_nodes:
    description: Read the cluster's Nodes through this host. They replace O(nodes) of the same names.
    type: bool
    default: false
  manifests:
    description: Kubernetes objects, or YAML text with any number. Each object with pods becomes a workload.
    type: list
    elements: raw
    default: []
  workloads:
    description: What runs in pods. An entry with a manifest's name adds to that, and replaces what it gives.
    type: list
    elements: dict
    default: []
    suboptions:
      name:
        description: The name by which steps refer to it.
        type: str
        required: true
      tolerations:
        description: As in a pod.
        type: list
        elements: dict
      node_selector:
        description: As in a pod.
        type: dict
      affinity:
        description: As in a pod. Only required node affinity counts.
        type: dict
      host_network:
        description: Whether it uses the host's network, and so needs no pod network.
        type: bool
      daemon_set:
        description: Whether it runs on every node that it fits.
        type: bool
      needs:
        description: Names that others provide, such as V(dns), or keys (with a slash) of taints that must be gone.
        type: list
        elements: str
        default: []
      provides:
        description: V(network), V(dns), or any other name.
        type: list
        elements: str
        default: []
      clears:
        description: Keys of the taints that it takes off every node.
        type: list
        elements: str
        default: []
      installed:
        description: Whether it is there before the first step.
        type: bool
        default: false
  steps:
    description: The steps in order. Their parts happen in the order below. V(all) stands for every node.
    type: list
    elements: dict
    suboptions:
      name:
        description: Shown in the result.
        type: str
        required: true
      tags:
        description: Its tags. A step without any always runs.
        type: list
        elements: str
        default: []
      join:
        description: Nodes that join.
        type: list
        elements: str
        default: []
      untaint:
        description: By node, the keys of the taints to take off.
        type: dict
        default: {}
      taint:
        description: By node, the taints to add.
        type: dict
        default: {}
      cordon:
        description: Nodes to cordon.
        type: list
        elements: str
        default: []
      drain:
        description: Nodes to cordon, and to empty of all but DaemonSets.
        type: list
        elements: str
        default: []
      uncordon:
        description: Nodes to uncordon.
        type: list
        elements: str
        default: []
      apply:
        description: Workloads to install or update. They get new pods.
        type: list
        elements: str
        default: []
      wait:
        description: Workloads to wait for.
        type: list
        elements: str
        default: []
      wait_for_nodes:
        description: Nodes that must become Ready.
        type: list
        elements: str
        default: []
  run_tags:
    description: The installer's C(--tags). By default those of this run.
    type: list
    elements: str
  skip_tags:
    description: The installer's C(--skip-tags). By default those of this run.
    type: list
    elements: str
  fail_on_deadlock:
    description: Whether a deadlock fails the task.
    type: bool
    default: true
"""

EXAMPLES = r"""
- name: Judge the Kubespray run of this inventory
  belay.k8s.taint_order_check:
  run_once: true

- name: Judge an installer of our own
  belay.k8s.taint_order_check:
    nodes:
      - name: cp1
        taints: ["node.cloudprovider.kubernetes.io/uninitialized=true:NoSchedule"]
    manifests:
      - "{{ lookup('ansible.builtin.file', 'cni.yaml') }}"
      - "{{ lookup('ansible.builtin.file', 'cloud-controller.yaml') }}"
    workloads:
      - {name: cni, provides: [network]}
      - {name: cloud-controller, clears: [node.cloudprovider.kubernetes.io/uninitialized]}
    steps:
      - {name: Network, apply: [cni], wait_for_nodes: [all]}
      - {name: Cloud, apply: [cloud-controller]}
"""

RETURN = r"""
deadlock:
  description: Whether a wait can never end.
  returned: unless the arguments are refused
  type: bool
subject:
  description: The workload that is waited for, or the step that waits for nodes.
  returned: on a deadlock
  type: str
chain:
  description: The causes, each the reason for the one before.
  returned: on a deadlock
  type: list
  elements: str
fix:
  description: The ways out, the smallest first.
  returned: on a deadlock
  type: str
"""

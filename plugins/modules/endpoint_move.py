#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: endpoint_move
short_description: Move the cluster to another endpoint of the API (internal)
version_added: 0.2.0
description:
  - The one task of the role C(belay.k8s.endpoint_move), which documents its variables.
  - It reaches the nodes and the API by itself, whichever host the task runs for.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
options: {}
"""

EXAMPLES = r"""
- name: Use the role, which calls this action
  ansible.builtin.import_role:
    name: belay.k8s.endpoint_move
  vars:
    belay_endpoint: api.example.com:6443
"""

RETURN = r"""
endpoint:
  description: The endpoint that C(cluster-info) names afterwards.
  returned: success
  type: str
  sample: api.example.com:6443
old_endpoints:
  description: The endpoints that this move and earlier ones have left.
  returned: success
  type: list
  elements: str
moved:
  description: The files and objects that this run changed, or under check mode would.
  returned: success
  type: list
  elements: str
  sample: ["w1:/etc/kubernetes/kubelet.conf", "ConfigMap kube-system/kube-proxy"]
remaining:
  description:
    - Under check mode, the places that name an old endpoint and would not be changed.
    - Otherwise, any such place fails the task.
  returned: success
  type: list
  elements: str
backup:
  description: The folder in which each host has its files from before, and one has the snapshot of etcd.
  returned: when something was changed
  type: str
"""

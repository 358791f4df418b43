#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: csr_approver_wait
short_description: Wait until the kubelets' serving certificates are issued
description:
  - Waits until the approver has a ready pod and the nodes hold an issued serving certificate, showing what is missing.
  - Fails early, with the cause, when waiting cannot help. Keeps waiting through a restart of the API server.
  - Each kubelet is asked for its certificate with a TLS handshake, since requests are deleted an hour after they are
    issued. An issued request counts only for a kubelet that does not answer.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: [belay.k8s.attributes, belay.k8s.api]
options:
  nodes:
    description:
      - Names of the Nodes to wait for. An empty list waits for the approver alone.
      - By default all Nodes, except those whose kubelet serves its own certificate and has asked for no other.
    type: list
    elements: str
  require_approver:
    description: Set it to V(false) where requests are approved by hand, or from outside the cluster.
    type: bool
    default: true
  name:
    description:
      - The approver's Deployment.
      - By default one with C(csr-approver), C(cert-approver) or C(machine-approver) in its name or image.
    type: str
  namespace:
    description: The approver's namespace. By default all are searched.
    type: str
  timeout:
    description: Seconds to wait at most.
    type: float
    default: 300
  grace:
    description: Seconds that a cause must last before the wait ends for it.
    type: float
    default: 15
notes:
  - Run it on a host that reaches the kubelets' port, such as a control-plane host.
  - Under C(--check) it looks once, and returns what it would wait for.
"""

EXAMPLES = r"""
- name: Wait until kubectl logs works on every node
  belay.k8s.csr_approver_wait:
  become: true
  run_once: true

- name: Wait for one new node
  belay.k8s.csr_approver_wait:
    nodes: ["{{ inventory_hostname }}"]
    timeout: 120
  delegate_to: "{{ groups['kube_control_plane'] | first }}"
  become: true
"""

RETURN = r"""
issued:
  description: The nodes that hold an issued certificate.
  returned: unless it is refused
  type: list
  elements: str
waiting_for:
  description: What was still missing.
  returned: unless it is refused
  type: list
  elements: str
cause:
  description:
    - For the approver, it is V(no_approver), V(taint), V(selector), V(no_pod_network), V(admission), V(image)
      or V(crash_loop).
    - For a node, it is V(denied), V(no_signer), V(signer_refused), V(malformed) or V(not_requested).
    - Otherwise it is V(api_refused) or V(timeout).
  returned: when the wait fails
  type: str
elapsed:
  description: Seconds waited.
  returned: unless under C(--check)
  type: float
"""

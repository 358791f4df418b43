#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: webhook_check
short_description: Tell which admission webhooks and policies will hold up a join, an upgrade or a removal
description:
  - Matches the requests of an operation against every webhook and ValidatingAdmissionPolicy, as the API server does.
  - Confirms the result with server-side dry runs, and with a TLS handshake from the host to each backend.
  - These are the C(webhooks.*) checks of C(belay.k8s.preflight), without an inventory. Nothing is stored.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: [belay.k8s.attributes, belay.k8s.api]
options:
  operation:
    description: The coming run. V(verify) judges only what a running cluster needs, and fails on an open window.
    type: str
    choices: [cluster, scale, upgrade, remove_node, verify]
    default: cluster
  nodes:
    description:
      - The nodes that join, are drained for an upgrade, or are removed. V(remove_node) needs them.
      - By default one worker joins, or every node is upgraded.
    type: list
    elements: str
    default: []
  new_control_planes:
    description: The names of the control-plane nodes that join.
    type: list
    elements: str
    default: []
  probe:
    description: Whether to send the dry runs. They need the right to impersonate.
    type: bool
    default: true
  fail_on:
    description: What fails the task. With V(warning), so does every unknown.
    type: str
    choices: [error, warning, never]
    default: error
notes:
  - Run it on a control-plane host. From elsewhere, a backend that no dry run reaches may wrongly seem to be down.
  - It does not read the API server's flags, and assumes that the server reaches a Service by its cluster IP.
"""

EXAMPLES = r"""
- name: Stop if a webhook would keep cp4 from joining
  belay.k8s.webhook_check:
    new_control_planes: [cp4]
  become: true

- name: List what would get in the way of an upgrade
  belay.k8s.webhook_check:
    operation: upgrade
    fail_on: never
  become: true
  register: webhooks
"""

RETURN = r"""
status:
  description: V(passed), V(failed) or V(unknown).
  returned: when the cluster could be read
  type: str
findings:
  description: Each has C(id), C(severity), C(subject), C(message), C(evidence) and C(fix), as in C(report.json).
  returned: when the cluster could be read
  type: list
  elements: dict
unknown:
  description: For each check that could not decide everything, the reason.
  returned: when the cluster could be read
  type: dict
requests:
  description: The requests that the operation depends on. Empty if the cluster has no webhook and no policy.
  returned: when the cluster could be read
  type: list
  elements: dict
  contains:
    purpose:
      description: What it is for.
      type: str
      sample: node registration
    request:
      description: The operation, resource and namespace.
      type: str
      sample: CREATE nodes
    user:
      description: Who makes it.
      type: str
    deadline:
      description: Seconds after which it is given up.
      type: int
    webhooks:
      description: The webhooks that match, each with C(name), and C(certain) unless a match condition is undecided.
      type: list
      elements: dict
    probe:
      description: V(admitted), V(call_failed), V(denied), V(late), V(skipped), V(inconclusive) or V(none).
      type: str
"""

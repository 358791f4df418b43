#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: serving_certs
short_description: Approve the kubelets' own requests, and wait (internal)
description:
  - The one task of the role C(belay.k8s.serving_certs), which documents its variables.
  - It reaches the nodes and the API by itself, whichever host the task runs for.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
options: {}
"""

EXAMPLES = r"""
- name: Use the role, which calls this action
  ansible.builtin.import_role:
    name: belay.k8s.serving_certs
"""

RETURN = r"""
approved:
  description: The requests that were approved, each with C(name), C(requester), C(node) and C(sans).
  returned: with the last batch, unless it is refused at the start
  type: list
  elements: dict
pending:
  description: The requests that stay pending, each with those keys and C(reasons).
  returned: with the last batch, unless it is refused at the start
  type: list
  elements: dict
issued:
  description: The nodes that hold an issued certificate.
  returned: with the last batch, unless it is refused at the start
  type: list
  elements: str
"""

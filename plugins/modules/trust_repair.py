#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: trust_repair
short_description: Repair the nodes whose trust is broken (internal)
description:
  - The one task of the role C(belay.k8s.trust_repair), which documents its variables.
  - It reaches the nodes and the API by itself, whichever host the task runs for.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
options: {}
"""

EXAMPLES = r"""
- name: Use the role, which calls this action
  ansible.builtin.import_role:
    name: belay.k8s.trust_repair
"""

RETURN = r"""
nodes:
  description: The repaired nodes, each with C(host), C(causes) and C(backup).
  returned: unless it is refused at the start
  type: list
  elements: dict
secrets:
  description: The serving Secrets that were issued again.
  returned: unless it is refused at the start
  type: list
  elements: str
"""

#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: guard
short_description: Run the checks of a preflight, a verify or a plan (internal)
description:
  - The one task of the roles C(belay.k8s.preflight), C(belay.k8s.verify), C(belay.k8s.plan) and C(belay.k8s.waive).
    They document its variables.
  - It reaches the control-plane hosts, the etcd hosts and the nodes by itself, whichever host the task runs for.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
options:
  stage:
    description:
      - Whether to judge the cluster as the coming run will leave it, or as it is.
      - A plan is a preflight that also shows what the run will change.
      - V(waive) writes the findings to a file of waivers on the controller.
      - V(plan) and V(waive) were added in belay.k8s 0.2.0.
    type: str
    choices: [preflight, verify, plan, waive]
    required: true
"""

EXAMPLES = r"""
- name: Use the role, which calls this action
  ansible.builtin.import_role:
    name: belay.k8s.preflight
"""

RETURN = r"""
msg:
  description: The verdict, in one line.
  returned: always
  type: str
report:
  description: The same document as C(report.json), with its C(status), C(checks) and C(findings).
  returned: when the cluster was judged, if the task is registered or the stdout callback is one for programs
  type: dict
  version_added: 0.2.0
plan:
  description: The same document as C(plan.json), with its C(changes), C(not_applied) and C(not_predicted).
  returned: for a plan, if the task is registered or the stdout callback is one for programs
  type: dict
  version_added: 0.2.0
"""

#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: documents
short_description: Return the reports and the plan of this run so far (internal)
version_added: 0.2.0
description:
  - The first task of the role C(belay.k8s.publish). It contacts no host.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
"""

EXAMPLES = r"""
- name: Use the role, which calls this action
  ansible.builtin.import_role:
    name: belay.k8s.publish
"""

RETURN = r"""
documents:
  description:
    - Under C(preflight) and C(verify), the last C(report.json) of that stage. Under C(plan), the last C(plan.json).
    - A stage that has not run, or was refused before it judged anything, has no key.
  returned: always
  type: dict
"""

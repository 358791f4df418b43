#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: encryption_migration
short_description: Plan and carry out an encryption migration (internal)
description:
  - The one task of the role C(belay.k8s.encryption_migrate), which documents its variables.
  - It reaches the control-plane hosts by itself, whichever host the task runs for.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
"""

EXAMPLES = r"""
- name: Use the role, which calls this action
  ansible.builtin.import_role:
    name: belay.k8s.encryption_migrate
"""

RETURN = r"""
msg:
  description: The outcome, in one line.
  returned: always
  type: str
"""

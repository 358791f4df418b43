#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: credential_rotation
short_description: Rotate CAs and the key that signs tokens (internal)
version_added: 0.2.0
description:
  - The one task of the role C(belay.k8s.credentials_rotate), which documents its variables.
  - It reaches the nodes and the API by itself, whichever host the task runs for.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
options: {}
"""

EXAMPLES = r"""
- name: Use the role, which calls this action
  ansible.builtin.import_role:
    name: belay.k8s.credentials_rotate
"""

RETURN = r"""
phase:
  description: Where the rotation stands, such as V(prepared), V(complete), V(rolled_back) or V(none).
  returned: success
  type: str
holders:
  description: Who is known to depend on the old credential still, each with C(name), C(reason) and C(fix).
  returned: success
  type: list
  elements: dict
backup:
  description: The folder in which each host has its files from before.
  returned: when a rotation was begun
  type: str
"""

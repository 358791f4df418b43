#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: certificate_renewal
short_description: Renew the certificates that end soon (internal)
version_added: 0.2.0
description:
  - The one task of the role C(belay.k8s.certificates_renew), which documents its variables.
  - It reaches the nodes and the API by itself, whichever host the task runs for.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
options: {}
"""

EXAMPLES = r"""
- name: Use the role, which calls this action
  ansible.builtin.import_role:
    name: belay.k8s.certificates_renew
"""

RETURN = r"""
renewed:
  description: The certificates that were renewed, or under check mode would be, each with C(host) and C(path).
  returned: success
  type: list
  elements: dict
pods:
  description: The pods that mount a renewed file of their host, as namespace/name. They are not restarted.
  returned: success
  type: list
  elements: str
backup:
  description: The folder in which each host has its files from before.
  returned: when files were changed
  type: str
"""

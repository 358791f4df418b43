#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: webhook_window
short_description: Open or close a webhook window (internal)
description:
  - The one task of the role C(belay.k8s.webhook_window), which documents its variables.
  - It reaches the control-plane hosts by itself, whichever host the task runs for.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
"""

EXAMPLES = r"""
- name: Use the role, which calls this action
  ansible.builtin.import_role:
    name: belay.k8s.webhook_window
  vars:
    belay_webhook_window: open
"""

RETURN = r"""
msg:
  description: What became of the window, in one line.
  returned: always
  type: str
"""

#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: cluster_backup
short_description: Back up etcd, the keys and the control plane's files, and prove the backup (internal)
version_added: 0.2.0
description:
  - The one task of the role C(belay.k8s.backup), which documents its variables.
  - It reaches the hosts of the control plane and of etcd by itself, whichever host the task runs for.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
options: {}
"""

EXAMPLES = r"""
- name: Use the role, which calls this action
  ansible.builtin.import_role:
    name: belay.k8s.backup
"""

RETURN = r"""
id:
  description: The id of the set, which C(belay_restore_from) takes.
  returned: when a backup was made
  type: str
folder:
  description: The set's folder on the hosts.
  returned: when a backup was made
  type: str
hosts:
  description: The hosts that have it.
  returned: when a backup was made
  type: list
  elements: str
proved:
  description: Whether it was proved.
  returned: when a backup was made
  type: bool
fetched:
  description: Its folder on the controller, or null.
  returned: when a backup was made
  type: str
removed:
  description: The older sets that were removed.
  returned: when a backup was made
  type: list
  elements: str
"""

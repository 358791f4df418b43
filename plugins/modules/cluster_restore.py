#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

DOCUMENTATION = r"""
module: cluster_restore
short_description: Restore a cluster from a backup (internal)
version_added: 0.2.0
description:
  - The first task of the role C(belay.k8s.restore), which documents its variables.
  - It reaches the hosts of the control plane and of etcd by itself, whichever host the task runs for.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
options: {}
"""

EXAMPLES = r"""
- name: Use the role, which calls this action
  ansible.builtin.import_role:
    name: belay.k8s.restore
"""

RETURN = r"""
ready:
  description: Whether nothing is known that would stop the restore.
  returned: with a plan
  type: bool
id:
  description: The id of the restore.
  returned: when the cluster was restored
  type: str
aside:
  description: The folders that hold the data and the files from before, each as C(host:path).
  returned: when the cluster was restored
  type: list
  elements: str
migrate:
  description: Whether the role goes on with the encryption migration.
  returned: success
  type: bool
verify:
  description: Whether the role goes on with verify.
  returned: success
  type: bool
"""

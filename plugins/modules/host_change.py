#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import absolute_import, division, print_function

DOCUMENTATION = r"""
module: host_change
short_description: Carry out the collection's changes on a host (internal)
description:
  - Takes single steps of a change for the collection's action plugins, which plan them and report them.
  - Not for use in playbooks. Its interface may change in any release, and its request can hold keys.
author: The belay.k8s maintainers (!UNKNOWN)
extends_documentation_fragment: belay.k8s.attributes
options:
  batch:
    description: The host's settings and the requests, as JSON.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Use the role, which calls this module
  ansible.builtin.import_role:
    name: belay.k8s.encryption_migrate
"""

RETURN = r"""
replies:
  description: A value or an error for each request, as JSON.
  returned: success
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._portable.changes import CHANGES, GUARD
from ..module_utils._portable.dispatch import ARGUMENT_SPEC, serve
from ..module_utils._portable.reads import READS


def main():
    # type: () -> None
    serve(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True, no_log=True), dict(READS, **CHANGES), GUARD)


if __name__ == "__main__":
    main()

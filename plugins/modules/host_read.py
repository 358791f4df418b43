#!/usr/bin/python
# Copyright (c) the belay.k8s maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import absolute_import, division, print_function

DOCUMENTATION = r"""
module: host_read
short_description: Answer the collection's read-only requests on a host (internal)
description:
  - Reads files, the host's API server and etcd for the collection's action plugins, and changes nothing.
  - Not for use in playbooks. Its interface may change in any release, and its reply can hold keys.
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
    name: belay.k8s.preflight
"""

RETURN = r"""
replies:
  description: A value or an error for each request, as JSON.
  returned: success
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._portable.dispatch import ARGUMENT_SPEC, serve
from ..module_utils._portable.reads import READS


def main():
    # type: () -> None
    serve(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True, no_log=True), READS)


if __name__ == "__main__":
    main()

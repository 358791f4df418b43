"""What holds for all the modules."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
notes:
  - No host is read under C(ANSIBLE_DEBUG) or C(ANSIBLE_KEEP_REMOTE_FILES), which would expose keys.
requirements:
  - cryptography, on the controller
attributes:
  check_mode:
    description: Can run under C(--check), and then changes nothing.
    support: full
  diff_mode:
    description: Shows what it changes under C(--diff).
    support: none
"""

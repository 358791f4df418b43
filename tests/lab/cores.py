"""The releases of ansible-core that a test runs on, and a way to play one that has changed."""

import pytest

from . import binaries

# Only the default one is part of every run.
EACH_CORE = [
    pytest.param(core, marks=() if core == binaries.DEFAULT_CORE else pytest.mark.exhaustive)
    for core in dict.fromkeys([*binaries.CORES, binaries.DEFAULT_CORE])
]
CHANGED_CORE = """
from ansible.plugins.callback import CallbackBase

{change}

class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "aggregate", "changed_core"
"""


def change_core(controller, change):
    """Run this code in a callback plugin, which Ansible loads into its own process."""
    plugin = controller.write("plugins/changed_core.py", CHANGED_CORE.format(change=change))
    controller.environment["ANSIBLE_CALLBACK_PLUGINS"] = str(plugin.parent)

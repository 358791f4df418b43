"""Plays an ansible-core that has changed. A callback plugin is loaded into Ansible's own process, and patches it."""

CHANGED_CORE = """
from ansible.plugins.callback import CallbackBase

{change}

class CallbackModule(CallbackBase):
    CALLBACK_VERSION, CALLBACK_TYPE, CALLBACK_NAME = 2.0, "aggregate", "changed_core"
"""


def change_core(controller, change):
    plugin = controller.write("plugins/changed_core.py", CHANGED_CORE.format(change=change))
    controller.environment["ANSIBLE_CALLBACK_PLUGINS"] = str(plugin.parent)

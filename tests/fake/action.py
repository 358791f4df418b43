"""Runs a real action plugin, from its `run` on, against the fake cluster."""

from unittest import mock

from ansible.parsing.dataloader import DataLoader
from ansible.playbook.task import Task

from plugins.plugin_utils._installers import context


def action_of(module, arguments):
    task = Task()
    task.args, task.async_val, task.check_mode = arguments, 0, False
    return module.ActionModule(task, mock.Mock(), None, DataLoader(), None, None)


def run_action(module, cluster, arguments, **variables):
    """Return the task's result. The variables are those of the inventory."""
    cluster.context()
    ansible, hosts = cluster.ansible, list(cluster.hosts)
    ansible._shared.update(variables)
    ansible.scratch_folder, ansible.task_id, ansible.check_mode = str(cluster.folder), "task", False
    play = {
        "ansible_play_hosts": hosts,
        "ansible_play_batch": hosts,
        "ansible_run_tags": ["all"],
        "ansible_skip_tags": [],
    }
    transport = mock.Mock(side_effect=cluster._transport, read_without_python=())
    with (
        mock.patch.object(module, "AnsibleRun", lambda _action: ansible),
        mock.patch.multiple(context, InventoryTransport=lambda *_: transport, prove_lookups_intercepted=mock.DEFAULT),
    ):
        return action_of(module, arguments).run(task_vars={**ansible.variables(hosts[0]), **play})

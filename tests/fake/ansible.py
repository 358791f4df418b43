"""An inventory and a command line without ansible-playbook. The templating is Ansible's own."""

import functools
from pathlib import Path
from unittest import mock

import yaml
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.utils.collection_loader import AnsibleCollectionConfig

from plugins.plugin_utils._ansible.ansible_private import AnsibleRun, trusted
from plugins.plugin_utils._installers import context
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.control_plane import ControlPlaneHost
from plugins.plugin_utils._model.finding import NotApplicable


@functools.cache
def _parsed(content):
    return trusted(yaml.load(content, Loader=yaml.CSafeLoader))


class FakeAnsible(AnsibleRun):
    play_file, basedir, collection_paths = "", ".", ()

    def __init__(self, groups, hosts, variables, limit=(), playbooks=(), extra_variables=None):
        """`hosts` has each host's own variables, and `variables` those of all."""
        if not AnsibleCollectionConfig.collection_finder:
            init_plugin_loader()
        self._loader, self._hosts, self._shared = DataLoader(), trusted(hosts), trusted(variables)
        self._groups = {"all": list(hosts), **{name: list(members) for name, members in groups.items()}}
        self.limit, self.playbooks, self.extra_variables = limit, list(playbooks), trusted(extra_variables or {})
        self.evaluations = 0

    @property
    def inventory_at_start(self):
        raise NotApplicable("a rehearsal needs the real Ansible")

    def group(self, name):
        return list(self._groups.get(name, []))

    def add_to_group(self, name, hosts):
        self._groups[name] = list(dict.fromkeys([*self.group(name), *hosts]))

    def hosts_within_limit(self):
        return set(self.limit or self._hosts)

    def hosts_matching(self, pattern):
        return pattern.split(",")

    def variables(self, host, basedir=None, in_this_play=True):
        names = [name for name, members in self._groups.items() if host in members and name != "all"]
        magic = {"inventory_hostname": host, "group_names": names, "groups": self._groups, "hostvars": self._hosts}
        return {**self._shared, **self._hosts[host], **self.extra_variables, **magic}

    def load_yaml(self, path):
        return _parsed(Path(path).read_bytes())

    def template(self, value, variables):
        self.evaluations += "{" in str(value)
        return super().template(value, variables)

    def context(self, transport=None, tags=("all",), skip_tags=(), after_the_run=False, is_planned=False):
        """Return what an action makes of this run. `transport` stands in for running a module on hosts."""
        task_variables = {**self._shared, "ansible_run_tags": list(tags), "ansible_skip_tags": list(skip_tags)}
        carrier = mock.Mock(side_effect=transport, read_without_python=())
        # The proof takes longer than most of these runs, and has tests of its own.
        with mock.patch.multiple(
            context, InventoryTransport=lambda *_: carrier, prove_lookups_intercepted=mock.DEFAULT
        ):
            return context.RunContext(self, task_variables, after_the_run, is_planned)


def first_install(hosts, groups=None, **variables):
    """Return Kubespray's run on hosts that have nothing. The first is the control plane, and the others are workers."""
    first, *others = hosts
    groups = groups or {"kube_control_plane": [first], "kube_node": others}
    ansible = FakeAnsible(groups, hosts, {"belay_kubespray_version": "2.30.0", **variables})
    run = ansible.context().installer.plan(Cluster({first: ControlPlaneHost(first)}), Keyring())
    run.ansible = ansible
    return run

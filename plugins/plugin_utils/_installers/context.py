"""The operator's inventory and command line, understood: which installer, which run, which hosts."""

from __future__ import annotations

import functools
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from .._ansible.ansible_private import AnsibleRun, TaskVars, command_line_option, plain
from .._ansible.safeguards import prove_lookups_intercepted
from .._ansible.settings import Settings
from .._ansible.transports import InventoryTransport
from .._base.errors import Refusal, nearest
from .._base.text import listed
from .._model.host import traces_arguments
from .._model.operation import Operation, Tags
from .._transport.fleet import Fleet, Request
from .base import Installer
from .command_line import InstallerPlaybook, installer_playbooks, main_playbook, outcome_of, sure_to_run_before
from .kubeadm import Kubeadm
from .kubespray.installer import Kubespray, add_run_time_groups
from .openshift.installer import OpenShift

KUBESPRAY_GROUPS = ("kube_control_plane", "kube-master", "kube_master")
KUBEADM_GROUPS = ("control_plane", "controlplane", "control_planes", "masters", "master")


class RunContext:
    def __init__(
        self, run: AnsibleRun, task_variables: Mapping[str, Any], after_the_run: bool = False, is_planned: bool = False
    ) -> None:
        self.run, self._task_variables, self._is_planned = run, task_variables, is_planned
        self.installer = self._find_installer(after_the_run)
        self.notes = list(self.installer.notes)
        self.variables_of = functools.cache(self._variables_of)
        self.settings_of = functools.cache(lambda host: Settings(self.variables_of(host), run.template))
        self._transport = InventoryTransport(run, self.variables_of, self._traces_request)
        self.fleet = self.fleet_with()
        self.lost = self.installer.operation.lost
        for host in sorted(set(self.lost) - set(run.group("all"))):
            hint = nearest(host, run.group("all"))
            self.notes.append(f"belay_lost_hosts names {host}, which is not in the inventory. {hint}")

    def fleet_with(self, **more_settings: Any) -> Fleet:
        return Fleet(self._transport, lambda host: {**self._host_settings(host), **more_settings})

    def fleet_leasing(self, hosts: Collection[str], claim: Mapping[str, Any]) -> Fleet:
        """Return a fleet whose requests to these hosts, and to no others, need the lease."""
        return Fleet(
            self._transport, lambda host: {**self._host_settings(host), "lease": claim if host in hosts else {}}
        )

    def watch_hosts(self, on_progress: Callable[[list[str], int], None]) -> None:
        """Have a function told which hosts have not answered yet, and how many were asked."""
        self._transport.on_progress = on_progress

    def notes_on_hosts(self) -> list[str]:
        """Return what the report should say of how the hosts have been read so far."""
        if hosts := sorted(self._transport.read_without_python):
            return [
                f"Taken for new, with no Python yet and no trace of a cluster: {listed(hosts)}. "
                "Without Python, a host's room, clock, ports and addresses are not judged."
            ]
        return []

    def _traces_request(self, host: str) -> Request:
        return Request("cluster_traces", **traces_arguments(self.installer, host))

    def _settings_with(self, control_plane: list[str]) -> Settings:
        """Return the settings as a control-plane host has them, since the host that runs the task may be any worker."""
        variables = self.run.variables(control_plane[0]) if control_plane else {}
        return Settings({**self._task_variables, **variables}, self.run.template)

    def _find_installer(self, after_the_run: bool) -> Installer:
        run = self.run
        group = next((name for name in KUBESPRAY_GROUPS + KUBEADM_GROUPS if run.group(name)), "")
        settings = self._settings_with(run.group(group))
        by_groups = "openshift3" if run.group("OSEv3") else "kubespray" if group in KUBESPRAY_GROUPS else "kubeadm"
        name = settings["belay_installer"] or by_groups
        if name == "openshift3":
            group = "masters"
        elif name == "kubespray":
            add_run_time_groups(run)
            group = "kube_control_plane"
        else:
            group = settings["belay_control_plane_group"] or group
        control_plane = run.group(group)
        if not control_plane:
            raise Refusal(
                f"The inventory has no hosts in the group {group or 'kube_control_plane'}. "
                "Give the installer's inventory with -i or, on kubeadm, name the group in belay_control_plane_group."
            )
        self.settings = settings = self._settings_with(control_plane)
        prove_lookups_intercepted(run)  # Before any of the installer's variables is evaluated.
        if name == "openshift3" and not (after_the_run or settings["belay_operation"]):
            raise Refusal(
                "On OpenShift 3 the guard cannot see the installer's playbook. Name it in belay_operation: "
                "cluster, upgrade, scale, redeploy_certificates or redeploy_ca."
            )
        found = installer_playbooks(run, settings["belay_playbook"], settings["belay_kubespray_dir"])
        playbook, planned = main_playbook(found), self._operation(name, found, control_plane)
        if after_the_run:
            after = settings["belay_operation"] or outcome_of(found)
            planned = replace(planned, name="verify", name_source="", wiped=(), after=after)
        if name == "kubespray":
            return Kubespray(run, settings, planned, playbook)
        if name == "openshift3":
            return OpenShift(run, settings, planned)
        return Kubeadm(run, settings, planned, control_plane)

    def _operation(self, installer: str, found: list[InstallerPlaybook], control_plane: list[str]) -> Operation:
        playbook = main_playbook(found)
        if self.settings["belay_operation"]:
            name, source = self.settings["belay_operation"], "from belay_operation"
        elif playbook:
            name, source = playbook.operation, f"from {playbook.name}"
        else:
            name, source = "cluster", "assumed; set belay_operation for another"
        if name.startswith("redeploy_") and installer != "openshift3":
            raise Refusal(f"belay_operation is {name}, which only openshift-ansible has.")
        tags = Tags(*(tuple(plain(self._task_variables[f"ansible_{kind}_tags"])) for kind in ("run", "skip")))
        within_limit, wiped = self.run.hosts_within_limit(), set[str]()
        for earlier in sure_to_run_before(found, tags):
            if earlier.operation in ("reset", "remove_node"):
                wiped |= within_limit if earlier.operation == "reset" else set(self._removed(earlier))
        if wiped.issuperset(control_plane):
            name, source = "reset", "an earlier playbook removes the whole control plane"
        return Operation(
            installer=installer,
            name=name,
            name_source=source,
            tags=replace(tags, inherited=playbook.imported.tags if playbook else ()),
            outside_limit=tuple(host for host in control_plane if host not in within_limit),
            removed=self._removed(playbook) if name == "remove_node" else (),
            wiped=tuple(sorted(wiped)),
            nodes=tuple(host for host in self._nodes_of(installer) if host in within_limit),
            lost=tuple(str(host).strip() for host in self.settings["belay_lost_hosts"]),
            check_mode=bool(command_line_option("check")),
            is_planned=self._is_planned,
        )

    def all_nodes(self) -> list[str]:
        """Return the hosts that are, or may be meant to become, nodes."""
        return self._nodes_of(self.installer.operation.installer)

    def _nodes_of(self, installer: str) -> list[str]:
        run = self.run
        groups = {"kubespray": ["k8s_cluster"], "openshift3": ["masters", "new_masters", "nodes", "new_nodes"]}
        others = {"bastion", *run.group("bastion")}
        found = dict.fromkeys(host for group in groups.get(installer, ["all"]) for host in run.group(group))
        return [host for host in found if host not in others and (host != "localhost" or installer in groups)]

    def _removed(self, playbook: InstallerPlaybook | None) -> tuple[str, ...]:
        passed = playbook.imported.variables if playbook else {}
        variables = {**self._task_variables, **passed, **self.run.extra_variables}
        pattern = self.run.template(variables.get("node"), variables)
        return tuple(self.run.hosts_matching(pattern)) if pattern else ()

    def _variables_of(self, host: str) -> TaskVars:
        basedir = self.installer.basedir
        return {**(self.run.variables(host, basedir) if basedir else {}), **self.run.variables(host)}

    def _host_settings(self, host: str) -> dict[str, Any]:
        settings = self.settings_of(host)
        return {
            "root": settings["belay_root"],
            "kubeconfig": settings["belay_kubeconfig"],
            "kubectl": settings["belay_kubectl"],
            "bin_dir": self.installer.bin_dir(host),
        }

"""Which playbook is run, and on which hosts: what the command line tells."""

from __future__ import annotations

from dataclasses import dataclass

# The operations whose playbooks have the control plane, etcd and the add-ons.
INSTALLING = ("cluster", "upgrade", "recover")
# Those that join the hosts which are not nodes yet.
JOINING = ("cluster", "scale", "recover")
# Those that work on a cluster, and make none.
NEEDING_A_CLUSTER = ("upgrade", "recover", "scale", "remove_node", "redeploy_certificates", "redeploy_ca")
# The installers as people call them, by the values of belay_installer.
PRODUCTS = {"kubespray": "Kubespray", "kubeadm": "kubeadm", "openshift3": "openshift-ansible"}


@dataclass(frozen=True)
class Tags:
    only: tuple[str, ...] = ("all",)
    skipped: tuple[str, ...] = ()
    # From the imports of the installer's playbook, which give them to every task.
    inherited: tuple[str, ...] = ()
    # Of the roles that this playbook lacks, and others of its operation have.
    absent: tuple[str, ...] = ()

    def select(self, *tags: str) -> bool:
        """Tell whether Ansible runs a task that has these tags."""
        own = {*self.inherited, *tags}
        matching = {"all", "tagged", *own}
        if matching.intersection(self.skipped) or set(tags).intersection(self.absent):
            return False
        return "always" in own or not (own if "never" in own else matching).isdisjoint(self.only)


@dataclass(frozen=True)
class Operation:
    # Only for reports and snapshots to name it.
    installer: str
    # A value of belay_operation, or "verify" when no run is coming.
    name: str
    # These two open the report, with how each was known.
    name_source: str = ""
    release: str = ""
    release_source: str = ""
    tags: Tags = Tags()
    # Of the control-plane hosts.
    outside_limit: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    # Hosts that an earlier playbook on the command line resets, so that this run installs them anew.
    wiped: tuple[str, ...] = ()
    # The hosts within --limit that are, or may be meant to become, nodes.
    nodes: tuple[str, ...] = ()
    # For verify: the operation that has just run, if the command line or belay_operation tells.
    after: str = ""
    # From belay_lost_hosts.
    lost: tuple[str, ...] = ()
    # Hosts that the run removes or replaces, and that count as lost if they do not answer.
    expendable: tuple[str, ...] = ()
    # Under --check, the installer changes nothing.
    check_mode: bool = False
    # Whether a plan of it is asked for.
    is_planned: bool = False

    @property
    def needs_a_cluster(self) -> bool:
        """Tell whether finding no cluster means that something is wrong. Verify may follow a dry run."""
        if self.name == "verify":
            return self.after not in ("cluster", "remove_node", "reset")
        return self.name in NEEDING_A_CLUSTER

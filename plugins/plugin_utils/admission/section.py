"""Admission control as a section of the snapshot."""

from __future__ import annotations

from .._analysis.webhooks.admission import Admission
from .._analysis.webhooks.node_changes import Intention
from .._base.errors import Unknown
from .._base.versions import parse_version
from .._installers.kubespray.installer import Kubespray
from .._kube.admission.model import NodeChanges
from .._model.control_plane import ControlPlaneHost
from ..snapshot.collector import Collector
from ..snapshot.snapshot import Section
from .observe import FIRST_REQUESTS, Server, observe


def _intention(collector: Collector) -> Intention:
    installer, snapshot = collector.installer, collector.snapshot
    new_members = [
        host for host, it in snapshot.members.items() if isinstance(it, ControlPlaneHost) and it.setup is None
    ]
    installed = [member.name for member in snapshot.installed]
    lost = [*snapshot.lost, *(str(host).strip() for host in collector.settings["belay_lost_hosts"])]
    if not isinstance(installer, Kubespray):
        return Intention(snapshot.operation, new_members, installed, lost)
    value = installer.resolver.value
    upgrades = snapshot.operation.name == "upgrade"
    return Intention(
        snapshot.operation,
        new_members,
        installed,
        lost,
        drains=upgrades and bool(value(installer.control_plane[0], "drain_nodes", True)),
        node_name=lambda host: (
            str(value(host, "kube_override_hostname", host) or host)
            if host in snapshot.operation.nodes or host in snapshot.operation.removed
            else host
        ),
    )


def collect_admission(collector: Collector) -> Admission | Unknown:
    snapshot = collector.snapshot
    if snapshot.is_first_install or snapshot.operation.installer == "openshift3":
        return Admission(NodeChanges(snapshot.operation.name))
    setups = [member.setup for member in snapshot.installed if member.setup]
    versions = [parse_version(member.server.version) for member in snapshot.installed]
    oldest = min(filter(None, [*versions, *(setup.version for setup in setups)]), default=None)
    return observe(collector.ask_api, _intention(collector), Server(oldest, setups[0].flags if setups else {}))


ADMISSION: Section[Admission] = Section("admission", collect_admission, first_api=lambda _: FIRST_REQUESTS.values())

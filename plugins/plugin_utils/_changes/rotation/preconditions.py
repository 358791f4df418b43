"""What must hold before a rotation touches a host."""

from __future__ import annotations

from ..._base.errors import Refusal
from ..._base.text import listed
from ..._kube.documents import is_ready
from ..._kube.node import CONTROL_PLANE_ROLE
from ..._kube.static_pod import APISERVER
from ..._kube.x509.chains import Flaw
from ..._model.credentials import ETCD
from ..._transport.fleet import Change, HostFailure, Request
from ..credentials.edits import Reissue, Step
from ..credentials.forecast import describe_flaw, flawed_links
from ..credentials.site import Site
from ..engine.programs import node_name
from .model import Journal

_NODE_FIELDS = ["metadata.name", "metadata.labels", "status.conditions"]


def leave_out_workers_that_are_not_ready(site: Site) -> None:
    """Leave alone the workers that could not prove their restart. Refuse if the control plane has a stranger."""
    site.leave_out_broken_workers()
    found = site.change.api.call(Request, "api_list", path="/api/v1/nodes", fields=_NODE_FIELDS)
    nodes = {node["metadata"]["name"]: node for node in found}
    for name, host in list(site.hosts.items()):
        node = nodes.pop(node_name(host), None) or nodes.pop(name.lower(), None)
        if host.is_worker and node and not is_ready(node) and not (host.owed or host.is_image):
            site.leave_out(name, "its Node is not Ready")
    if strangers := [
        name
        for name, node in nodes.items()
        if is_ready(node) and CONTROL_PLANE_ROLE in node["metadata"].get("labels", {})
    ]:
        raise Refusal(
            f"{listed(strangers)} belongs to the control plane, but is not among the inventory's hosts that "
            "answer. It would be cut off."
        )


def require_sound_trust(site: Site) -> None:
    members = {name: host for name, host in site.hosts.items() if not host.is_worker}
    for link, flaw in flawed_links(members).values():
        # A missing name or usage stays as it is.
        if flaw in (Flaw.AUTHORITY, Flaw.TIME) and not link.dormant:
            raise Refusal(f"Trust is broken already: {describe_flaw(link, flaw)}. belay.k8s.preflight has the fix.")


def require_all_of_etcd(site: Site, journal: Journal) -> None:
    """Refuse to replace etcd's CA unless every member that answers runs on a host that we reach."""
    server = site.servers[0]
    program = server.programs[APISERVER]
    trusted = server.trust.pem(program.files.get("etcd-cafile")).certificates
    if not any(own.key in (change.old, change.new) for own in trusted for change in journal.replacements):
        return
    for store in program.pod.etcd_stores():
        members = site.change.fleet.call(
            server.name, Request("etcd_health", etcd=store, learners=True), 2 * site.change.timeout
        )
        ours = {
            url.strip()
            for host in site.hosts.values()
            for own in host.programs.values()
            for url in own.pod.flags.get("advertise-client-urls", "").split(",")
        }
        missing = [member for member in members if not ours.intersection(member["urls"])]
        dead = [member for member in missing if "problem" in member]
        if len(missing) > min(len(dead), len(site.change.context.lost)):
            raise Refusal(
                f"The {ETCD} member {listed([member['name'] for member in missing])} runs on no host of the "
                "inventory that answers, and would be cut off. Add its host or, if that is gone for good, name it in "
                "belay_lost_hosts."
            )


def require_openssl(site: Site, steps: list[Step]) -> None:
    hosts = {own.host for step in steps for own in step.hosts if any(isinstance(edit, Reissue) for edit in own.edits)}
    replies = site.change.fleet.ask({host: [Change("can_make_keys")] for host in hosts}, site.change.timeout)
    if failures := [reply for (reply,) in replies.values() if isinstance(reply, HostFailure)]:
        raise Refusal(f"{listed([failure.host for failure in failures])}: {failures[0].reason}.")

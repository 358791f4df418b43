"""What must hold before the first change."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from ....module_utils._changes.etcd_room import usable
from ....module_utils._reads.etcd_quota import DEFAULT_QUOTA
from ..._base.errors import Refusal
from ..._base.text import unique
from ..._kube.encryption.config import IDENTITY
from ..._kube.encryption.resource_names import DISCOVERY, unmatched_names
from ..._kube.encryption.resources import WITHOUT_API
from ..._model.etcd import StoredGroup
from ..._transport.fleet import Fleet, HostFailure, Request
from ..storage_rewrite.job import RewriteOptions, Stopped, find_mutations
from .control_plane import ControlPlane
from .model import MigrationState, Rewrite, Step, Target
from .situation import Situation

# A first estimate, which spares most operators a migration that stops half way. The rewrite watches the real size.
GROWTH = 1.5


def refuse_kms(plane: ControlPlane, holdings: Sequence[StoredGroup]) -> None:
    keys = [key for member in plane.members for config in member.configs() for key in config.keys]
    for key in [*keys, *(holding.key for holding in holdings)]:
        if key.provider == "kms":
            raise Refusal(f"The cluster uses the {key}. belay.k8s cannot migrate to or from KMS yet.")


def require_provable_servers(plane: ControlPlane) -> None:
    for member in plane.members:
        if not member.server.can_be_asked:
            raise Refusal(f"{member.name}: its API server cannot be asked whether it is ready: {member.server.problem}")


def require_healthy_servers(plane: ControlPlane, observed: MigrationState, target: Target) -> None:
    """A server may be down only where the migration is its cure."""
    situation = Situation(observed, target)
    if not any(member.ready for member in observed.members):
        return
    for member in observed.members:
        if not member.ready and situation.opens(member.config, situation.in_use):
            server = plane.seen[member.name].member.server
            if member.loaded or server.process is None:
                raise Refusal(
                    f"The API server of {member.name} is not ready ({server.problem}), although its file opens all "
                    "that etcd holds. Repair it first or, if the host is gone for good, add it to belay_lost_hosts."
                )


def require_one_etcd(plane: ControlPlane) -> None:
    requests = {host: Request("etcd_cluster_id", etcd=seen.pod.etcd_stores()[0]) for host, seen in plane.seen.items()}
    clusters = plane.fleet.call_all(requests, plane.timeout)
    if len(set(clusters.values())) > 1:
        raise Refusal(
            f"{', '.join(clusters)} do not all use the same etcd, so they are not one cluster. Check the inventory."
        )


def _require_room(member: Mapping[str, Any], growth: float, assumed_quota: int | None) -> None:
    quota = member["quota"] or assumed_quota or DEFAULT_QUOTA
    if quota < 0 or (member["size"] < usable(quota) and member["used"] + growth <= quota):
        return
    advice = "Compact and defragment it, or raise --quota-backend-bytes."
    if not member["quota"]:
        advice += " It does not tell its quota: if that is larger, set belay_etcd_quota to it."
    raise Refusal(
        f"etcd has too little room for the rewrite: the database of {member['name']} has {member['size'] / 2**20:.1f} "
        f"of {quota / 2**20:.1f} MiB, with {member['used'] / 2**20:.1f} MiB in use, and that would grow by about "
        f"{growth / 2**20:.1f} MiB. {advice}"
    )


def require_healthy_etcd(plane: ControlPlane, steps: Sequence[Step], lost: Collection[str]) -> None:
    host = plane.best_host()
    growth = GROWTH * max(
        (sum(h.size for h in step.needs_rewrite) for step in steps if isinstance(step, Rewrite)), default=0
    )
    for etcd in plane.seen[host].pod.etcd_stores():
        members = plane.fleet.call(host, Request("etcd_health", etcd=etcd), plane.timeout * 2)
        down = [member for member in members if "problem" in member]
        if len(down) > len(lost):
            problems = "; ".join(f"{member['name']}: {member['problem']}" for member in down)
            raise Refusal(
                f"etcd is not healthy ({problems}). Repair it first, or name its dead host in belay_lost_hosts."
            )
        for member in (member for member in members if member not in down):
            if member["alarms"]:
                raise Refusal(
                    f"etcd is not healthy: {member['name']} reports {', '.join(member['alarms'])}. Clear that first."
                )
            if growth:
                _require_room(member, growth, plane.etcd_quota)


def require_a_way_to_restart(plane: ControlPlane, hosts: Sequence[str]) -> None:
    """Of the hosts that have no restart command."""
    for host, pods in plane.fleet.call_all({host: Request("running_pods") for host in hosts}, plane.timeout).items():
        if not pods and plane.seen[host].member.server.ready:
            raise Refusal(
                f"{host}: the container runtime does not list the API server. Set belay_apiserver_restart_command."
            )


def require_rewritable(
    unleased: Fleet,
    plane: ControlPlane,
    needs_rewrite: Sequence[StoredGroup],
    options: RewriteOptions,
    progress: Callable[[str], None],
) -> None:
    """The rewrite looks again; this only spares the operator a migration that stops half way."""
    host, altered = plane.best_host(), []
    if not all(member.server.ready for member in plane.members):
        return
    for holding in {h.resource: h for h in needs_rewrite if h.resource not in WITHOUT_API}.values():
        try:
            altered += find_mutations(
                unleased,
                host,
                [holding.resource],
                options,
                server=plane.server(host),
                progress=progress,
                room=plane.etcd_room(unleased),
            )
        except Stopped:  # A list cannot be read yet, which is what a rescue is for.
            return
        except HostFailure:
            raise
        except Refusal as refusal:
            raise Refusal(
                f"etcd holds {holding}, such as {', '.join(holding.examples)}, that cannot be rewritten: {refusal} "
                "If they are left over from an API that was removed, delete them with `etcdctl del`."
            ) from None
    if altered and not options.allow_mutation:
        raise Refusal(
            f"Rewriting would change objects. {' '.join(altered)} To accept that, set "
            "belay_encryption_allow_mutation: true."
        )


def require_known_resources(
    plane: ControlPlane, target: Target, holdings: Sequence[StoredGroup], variable: str
) -> list[str]:
    """Refuse a name that is a mistake. Return a note for each that may be a resource that is not installed yet."""
    host, discovery, stored = plane.best_host(), None, [holding.resource for holding in holdings]
    if unmatched_names(target.resources, None, stored) and plane.seen[host].member.server.ready:
        discovery = plane.fleet.call(host, Request(DISCOVERY, server=plane.server(host)), plane.timeout)
    unmatched = unmatched_names(target.resources, discovery, stored)
    if mistakes := [str(name) for name in unmatched if name.is_mistake]:
        message = f"{' '.join(mistakes)} Set {variable} to the right names, and run again."
        encrypted = unique(holding.resource for holding in holdings if holding.key != IDENTITY)
        if dropped := [resource for resource in encrypted if target.config.pattern_for(resource) is None]:
            message += (
                f" As it is, the list leaves out {', '.join(dropped)}. Do not set belay_encryption_allow_decrypt "
                "unless you mean to store them as plaintext."
            )
        raise Refusal(message)
    if discovery is None:
        return [f"No API server is ready, so the name '{name.name}' could not be checked." for name in unmatched]
    return [str(name) for name in unmatched]

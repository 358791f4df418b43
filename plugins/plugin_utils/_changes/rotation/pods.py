"""Gets what pods hold renewed: their tokens by the kubelet, and the rest by evicting them."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from ..._analysis.serving.progress import Awaited
from ..._kube.documents import dig, is_ready
from ..._kube.x509.tokens import token_key_id
from ..._model.credentials import KUBELET
from ..._transport.fleet import Change, HostFailure, Request
from ..credentials.edits import HostStep, in_turn
from ..credentials.mounts import controller_of
from ..credentials.site import Site
from ..engine.waiting import GRACE, Waiter
from .holders import Holder

# A kubelet that has started mounts its pods' volumes again within this time.
REMOUNT_SECONDS = 120
# client-go reads its token's file once a minute.
REREAD_SECONDS = 65
_FIELDS = ["metadata.uid", "metadata.ownerReferences", "metadata.deletionTimestamp", "status.conditions"]


def _with_tokens_of(site: Site, hosts: Sequence[str], key: str) -> dict[str, list[str]]:
    request = Change("pods_with_tokens_of", key=token_key_id(site.keys[key]))
    found = site.change.fleet.call_all(dict.fromkeys(hosts, request), site.change.timeout)
    return {host: pods for host, pods in found.items() if pods}


def renew_tokens(site: Site, key: str) -> list[Holder]:
    """Have each kubelet ask anew for the tokens that this key has signed. Return the pods that still have one."""
    say = site.change.narrator.progress
    left = _with_tokens_of(site, [name for name, host in site.hosts.items() if KUBELET in host.programs], key)
    hosts = list(left)
    while step := in_turn(
        "Give pods new tokens", site.hosts, [HostStep(host, (), (KUBELET,)) for host in hosts], site.batch_size
    ):
        site.take(step, "")
        hosts = [host for host in hosts if host not in (own.host for own in step.hosts)]

    def look() -> list[Awaited]:
        nonlocal left
        left = _with_tokens_of(site, list(left), key) if left else {}
        return [Awaited(pod, "it has no new token yet") for pods in left.values() for pod in pods]

    Waiter(site.change.settings.timeout(REMOUNT_SECONDS), GRACE, say).wait(look)
    return [
        Holder(f"pod/{pod}", "its kubelet has not renewed its token", "Restart it.")
        for pods in left.values()
        for pod in pods
    ]


def let_pods_read_their_tokens(site: Site) -> None:
    if seconds := min(site.programs.pacing.pause, REREAD_SECONDS):
        site.change.narrator.progress(f"Waiting {seconds:.0f} s, until programs have read their new tokens.")
        time.sleep(seconds)


def can_be_evicted(holder: Holder) -> bool:
    return holder.pod is not None and controller_of(holder.pod).get("kind") not in (None, "Job")


def evict(site: Site, holder: Holder) -> None:
    """Evict a pod within its disruption budget, and wait until its controller has as many ready pods as before."""
    pod: Mapping[str, Any] = holder.pod or {}
    api, metadata, owner = site.change.api, pod["metadata"], controller_of(pod)["uid"]
    path = f"/api/v1/namespaces/{quote(metadata['namespace'])}/pods"

    def siblings() -> list[Any]:
        return [
            own
            for own in api.call(Request, "api_list", path=path, fields=_FIELDS)
            if controller_of(own).get("uid") == owner
        ]

    def count_ready(pods: list[Any]) -> int:
        return sum(is_ready(own) and not dig(own, "metadata", "deletionTimestamp") for own in pods)

    ready = count_ready(siblings())
    eviction = {
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"name": metadata["name"]},
        "deleteOptions": {"preconditions": {"uid": metadata["uid"]}},
    }

    def look() -> list[Awaited]:
        pods = siblings()
        if own := next((own for own in pods if own["metadata"]["uid"] == metadata["uid"]), None):
            try:
                if not dig(own, "metadata", "deletionTimestamp"):
                    api.call(
                        Change,
                        "api_send",
                        method="POST",
                        path=f"{path}/{quote(metadata['name'])}/eviction",
                        body=eviction,
                        tolerated=[404, 409],
                    )
            except HostFailure as failure:
                return [Awaited(holder.name, failure.reason)]
            return [Awaited(holder.name, "it has not ended yet")]
        now = count_ready(pods)
        return (
            [Awaited(holder.name, f"{now} pods of its controller are ready, and {ready} were")] if now < ready else []
        )

    site.change.narrator.say(f"Evict {holder.name}", indent=4)
    site.change.wait(look, "No other pod was touched since. Run this again when the cause is gone.")

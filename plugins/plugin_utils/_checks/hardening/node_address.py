from __future__ import annotations

import shlex
from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._model.check import Finding, Severity, check
from ...checks.knowledge import rests_on
from ...hardening.node_address import ADDRESSLESS
from ...snapshot.snapshot import Snapshot
from .common import KUBESPRAY_TEMPLATES, collected, setting, some

ADVICE = (
    "Give the kubelet an address. From 1.31, 0.0.0.0 lets it choose one until the cloud controller runs. "
    "Before that, put the node's own in its place, which hides the node's other addresses"
)


def _fix(place: str) -> str:
    if place == "kubelet_address":
        return setting(ADVICE, {place: "0.0.0.0"})
    script = "s/--cloud-provider[= ]external/& --node-ip=0.0.0.0/"
    return (
        f"{ADVICE}. Do the same in the kubeletExtraArgs of new nodes.\n"
        f"  sed -i -E {shlex.quote(script)} {shlex.quote(place)}"
    )


@check(
    "hardening.node_address",
    "No pod needs a node's address before the cloud controller has given it one.",
    needs=[ADDRESSLESS],
    stages=["preflight"],
)
@rests_on(KUBESPRAY_TEMPLATES)
def node_address(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    found = collected(snapshot, ADDRESSLESS)
    if found is None:
        return
    yield from found.gaps
    if found.readers == ():
        return
    readers = (
        f"these start earlier, and read it: {some(found.readers)}"
        if found.readers
        else "Calico, for one, reads it earlier"
    )
    fixes = {place: _fix(place) for place in set(found.hosts.values())}
    for host, place in found.hosts.items():
        yield Finding(
            Severity.WARNING,
            host,
            "A node that registers with these settings has no address until the cloud controller runs, so pods that "
            "start before it get an empty status.hostIP.",
            [
                f"{place} gives no --node-ip, and from 1.29 a kubelet with an external cloud provider does not guess",
                readers,
            ],
            fixes[place],
        )

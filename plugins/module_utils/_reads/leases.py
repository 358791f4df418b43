"""The leases of nodes and of the controllers' leaders that nobody renews."""

from typing import Dict, Optional, Sequence

from .._portable.api import Api
from .pods import Json, age_of

LEASES = "/apis/coordination.k8s.io/v1/namespaces"
# A leader that steps down leaves a lease of one second, and its successor needs longer.
SHORTEST_LEASE = 15


def _lapse(lease: Optional[Json], holder: str) -> Optional[Json]:
    """Return the age and the renewTime of a lease that is older than it lasts. One that nobody took has no age."""
    spec = (lease or {}).get("spec") or {}
    if not (lease and spec.get("renewTime")):
        return {"age": None, "renewed": ""}
    writes = [one.get("time") for one in lease["metadata"].get("managedFields") or [] if one.get("manager") == holder]
    # renewTime is by its holder's clock, which may be behind. The time of the write is by the API server's.
    age = min(map(age_of, filter(None, [spec["renewTime"], *writes])))
    lasts = max(spec.get("leaseDurationSeconds", float("inf")), SHORTEST_LEASE)
    return {"age": age, "renewed": spec["renewTime"]} if age > lasts else None


def stale_node_leases(api: Api, expected: Sequence[str]) -> Dict[str, Json]:
    """Only the `expected` nodes must have one: not every Node has a real kubelet behind it."""
    lapses = {name: _lapse(None, "kubelet") for name in expected}
    for lease in api.items(f"{LEASES}/kube-node-lease/leases"):
        lapses[lease["metadata"]["name"]] = _lapse(lease, "kubelet")
    return {name: lapse for name, lapse in lapses.items() if lapse and (lapse["renewed"] or name in expected)}


def _is_written_by(lease: Json, program: str) -> bool:
    return any(one.get("manager") == program for one in lease["metadata"].get("managedFields") or [])


def leaderless(api: Api, elections: Dict[str, Json]) -> Dict[str, Json]:
    """Each program has the `namespace` and `name` of its lease, and says whether a file `may_rename` it."""
    found = {}
    for program, election in elections.items():
        lapse = _lapse(api.get(f"{LEASES}/{election['namespace']}/leases/{election['name']}"), program)
        if lapse and not lapse["renewed"] and election["may_rename"]:
            others = api.items(f"{LEASES}/{election['namespace']}/leases")
            lapses = [_lapse(lease, program) for lease in others if _is_written_by(lease, program)] or [lapse]
            lapse = lapses[0] if all(lapses) else None
        if lapse:
            found[program] = lapse
    return found

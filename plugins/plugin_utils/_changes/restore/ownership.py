"""Whether a backup is one of this cluster. Each sign may have changed for a good reason, so none is trusted alone."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from ..backup.machines import CLUSTER_CA, FRONT_PROXY_CA, SERVICE_ACCOUNT_KEY, Authorities


@dataclass(frozen=True)
class Identity:
    # That of the namespace kube-system. An API server that finds etcd empty makes a new one.
    uid: str | None
    authorities: Authorities


def _share(backup: Identity, now: Identity, title: str) -> bool | None:
    then, present = backup.authorities.get(title), now.authorities.get(title)
    return bool(set(then) & set(present)) if then and present else None


def why_foreign(backup: Identity, now: Identity, retired: Collection[str] = ()) -> str | None:
    """Say why the backup is not known to be this cluster's, or return None if it is. Its rotations `retired` keys."""
    now = Identity(now.uid, {title: [*keys, *retired] for title, keys in now.authorities.items()})
    same_uid = backup.uid == now.uid if backup.uid and now.uid else None
    same_ca, same_signer = _share(backup, now, CLUSTER_CA), _share(backup, now, SERVICE_ACCOUNT_KEY)
    # Clusters may share a CA, so that counts only if the other two signs are not both against it.
    if same_uid or same_signer or (same_ca and not (same_uid is False and same_signer is False)):
        return None
    signs = {"namespace kube-system": same_uid, CLUSTER_CA: same_ca, SERVICE_ACCOUNT_KEY: same_signer}
    differing = [title for title, is_same in signs.items() if is_same is False]
    return (
        f"it has another {', another '.join(differing)}" if differing else "nothing in it can be held against the hosts"
    )


def changed_authorities(backup: Identity, now: Identity) -> dict[str, str]:
    """Return, for each CA or key that both have and that differs, what has become of it."""
    changed = {}
    for title, then in backup.authorities.items():
        present = set(now.authorities.get(title, then))
        if present - set(then):
            changed[title] = "has a new one beside it" if present & set(then) else "was replaced"
        elif set(then) - present:
            changed[title] = "has lost one that was trusted beside it"
    return changed


def no_longer_trusted(published: Collection[str], now: Identity) -> dict[str, str]:
    """Return the same for a snapshot alone, which tells only which CAs of clients its cluster has `published`."""
    trusted = {key for title in (CLUSTER_CA, FRONT_PROXY_CA) for key in now.authorities.get(title, ())}
    return {"list of the clients' CAs": "has lost one"} if set(published) - trusted else {}

"""Says which keys in a KMS the cluster no longer needs, and which backups still do. The operator retires them."""

from __future__ import annotations

import base64
from dataclasses import dataclass

from ....module_utils._grpc import protobuf
from ....module_utils._grpc.etcd_grpc import SLOW_SECONDS
from ....module_utils._grpc.kms_envelope import KEY_ID
from ..._base.text import listed
from ..._kube.encryption.config import Key
from ..._model.etcd import described
from ..._transport.fleet import Fleet, HostFailure, Request
from ..engine.narration import Narrator
from .backups import OldCopies
from .records import Journal


@dataclass(frozen=True)
class OldKey:
    """A key in a KMS. Without an ID it stands for any key of its provider."""

    provider: Key
    key_id: str = ""

    def __str__(self) -> str:
        return described(self.provider, self.key_id)

    @property
    def pattern(self) -> str:
        """Return, in base64, what every value under it has."""
        content = protobuf.encode({KEY_ID: self.key_id.encode()}) if self.key_id else self.provider.prefix.encode()
        return base64.b64encode(content).decode()


def old_kms_keys(journal: Journal, key_id: str) -> list[OldKey]:
    """Return what a finished migration has moved away from. `key_id` is that of the key which it ended on."""
    old = []
    for provider in (key for key in journal.as_config().keys if key.is_kms):
        key_ids = journal.key_ids.get(provider.prefix, [])
        old += [OldKey(provider, own) for own in key_ids if own != key_id]
        # Two plugins may give one ID to different keys. Only the prefix then tells their values apart.
        if provider != journal.target.key and (not key_ids or key_id in key_ids):
            old.append(OldKey(provider))
    return old


def _backups_needing(fleet: Fleet, copies: OldCopies, old: list[OldKey]) -> list[str]:
    requests: dict[str, dict[str, Request]] = {}
    for host, path in copies.of_etcd:
        request = Request("etcd_copy_holds", path=path, patterns=[key.pattern for key in old])
        requests.setdefault(host, {})[path] = request
    lines = []
    for host, replies in fleet.ask_by_name(requests, SLOW_SECONDS).items():
        for path, reply in replies.items():
            if isinstance(reply, HostFailure):
                lines.append(f"perhaps {host}:{path}, which could not be searched: {reply.reason}")
            elif reply is None and path not in copies.of_migrations:
                lines.append(f"perhaps {host}:{path}, in which no plain database of etcd was found")
            elif reply:
                needed = [str(key) for key in old if key.pattern in reply]
                lines.append(f"{host}:{path}" + (f" ({listed(needed)})" if len(old) > 1 else ""))
    return [*lines, "any other backup that you took or fetched while it was in use"]


def show_retirement(narrator: Narrator, fleet: Fleet, journal: Journal, key_id: str, copies: OldCopies) -> None:
    target = journal.target.key
    if dropped := [str(key) for key in journal.old_keys if key.is_kms and key != target]:
        both = f", unless that also serves the {target}" if target.is_kms else ""
        narrator.say(f"No API server uses the {listed(dropped)} any more, so its plugin may be stopped{both}.")
    if not (old := old_kms_keys(journal, key_id)):
        return
    if any(key_id in journal.key_ids.get(key.provider.prefix, []) for key in old if key.provider != target):
        same = f"The old and the new plugin both report the key ID '{key_id}'. If that is one key, it must stay."
        narrator.say(same, "Warning: ", "warning")
    unless = "unless another cluster or a backup that you keep needs it"
    if target.is_kms:
        # Two plugins may well use one key, and some stores keep all versions of a key as one.
        unless += f", or it is also what stands behind the key ID '{key_id}'"
    narrator.say(
        f"No value in etcd needs the {' or the '.join(map(str, old))}. The old key may go from the KMS, {unless}. "
        "Disable it first, and delete it only after belay.k8s.verify has passed.",
        "Proven: ",
    )
    narrator.items("These backups still need the old key:", _backups_needing(fleet, copies, old))

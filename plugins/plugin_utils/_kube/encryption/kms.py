"""How an API server reaches a KMS plugin, and what it stores beside each ciphertext."""

from __future__ import annotations

import re
from dataclasses import dataclass
from urllib.parse import unquote

from ....module_utils._grpc import protobuf
from ....module_utils._grpc.kms_envelope import KEY_ID, SEED_TYPE, WRAPPED_SEED
from ....module_utils._portable.errors import HostError
from ..durations import positive_seconds

DEFAULT_SECONDS = 3.0
_PATH_OF_A_URL = re.compile(r"unix:(?://[^/?#]*)?(/[^?#]*)?", re.IGNORECASE)


@dataclass(frozen=True)
class KmsSettings:
    """What a file says of a KMS provider, beside its name and version."""

    endpoint: str
    timeout: str = ""
    cachesize: int | None = None

    @property
    def socket(self) -> str:
        """Return the path in the pod, or @ and the name of an abstract socket. Empty if the endpoint has no path.

        https://github.com/kubernetes/kms/blob/v0.34.0/pkg/util/util.go
        """
        match = _PATH_OF_A_URL.match(self.endpoint)
        path = unquote(match[1] or "") if match else ""
        return path[1:] if path.startswith("/@") else path

    @property
    def seconds(self) -> float:
        return positive_seconds(self.timeout) or DEFAULT_SECONDS


@dataclass(frozen=True)
class Envelope:
    """What a plugin needs to unwrap the key of a value. In v2, all values of one server's lifetime share it."""

    content: bytes
    key_id: str = ""
    # Whether each value's key is derived from what is unwrapped, and is not that itself.
    is_seed: bool = False


def read_envelope(content: bytes) -> Envelope | None:
    """Read what follows the ciphertext in a value of KMS v2. None if an API server could not.

    https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/storage/value/encrypt/envelope/kmsv2/v2/api.proto
    """
    try:
        fields = dict(protobuf.fields(content))
    except (HostError, IndexError):
        return None
    key_id, wrapped, kind = fields.get(KEY_ID), fields.get(WRAPPED_SEED), fields.get(SEED_TYPE, 0)
    if not (key_id and wrapped and isinstance(key_id, bytes) and isinstance(wrapped, bytes) and kind in (0, 1)):
        return None
    return Envelope(content, key_id.decode("utf-8", "replace"), is_seed=kind == 1)


def split_v1(head: bytes) -> tuple[Envelope | None, bytes]:
    """Return the envelope of a value of KMS v1, and the start of its ciphertext."""
    end = 2 + int.from_bytes(head[:2], "big")
    return Envelope(head[2:end]) if 2 < end < len(head) else None, head[end:]

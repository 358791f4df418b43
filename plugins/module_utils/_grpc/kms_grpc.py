"""A KMS plugin's protocol, in both its versions.

https://github.com/kubernetes/kms/blob/v0.34.0/apis/v2/api.proto
https://github.com/kubernetes/kms/blob/v0.34.0/apis/v1beta1/api.proto

An envelope is what a plugin needs to unwrap a seed. In v1 that is the wrapped key alone. In v2 it is what follows the
ciphertext in a stored value: the fields of EncryptedObject from the second on.
"""

import uuid
from typing import Dict, Union

from .._portable.errors import HostError
from . import protobuf
from .grpc_channel import Channel, unix_socket
from .kms_envelope import ANNOTATIONS, KEY_ID, WRAPPED_SEED

_V1_VERSION = b"v1beta1"
_V2_VERSIONS = ("v2", "v2beta1")
# The API server's limits, for a key ID and for a wrapped seed.
_MAX_BYTES = 1024


def _annotations(message: bytes, field: int) -> bytes:
    """Return a message's annotations as the field that they are in an envelope, and in a request to decrypt."""
    return b"".join(protobuf.encode({ANNOTATIONS: entry}) for entry in protobuf.repeated(message, field))


def _text(content: bytes) -> str:
    return content.decode("utf-8", "replace")


class Plugin:
    """`seconds` is for each call. `name` stands for the plugin in errors."""

    def __init__(self, name: str, address: str, version: str, seconds: float) -> None:
        self._name, self._is_v1, self._seconds = name, version == "v1", seconds
        self._channel = Channel(name, "http://localhost", lambda: unix_socket(address, seconds))

    def close(self) -> None:
        self._channel.close()

    def _call(self, method: str, request: Dict[int, Union[int, bytes]], more: bytes = b"") -> bytes:
        service = f"/{'v1beta1' if self._is_v1 else 'v2'}.KeyManagementService"
        return self._channel.call(f"{service}/{method}", protobuf.encode(request) + more, self._seconds)

    def key_id(self) -> str:
        """Return the ID of the key that it wraps with, which is empty in v1. Raises where an API server would."""
        if self._is_v1:
            version = dict(protobuf.fields(self._call("Version", {1: _V1_VERSION}))).get(1, b"")
            if version != _V1_VERSION:
                raise HostError(f"{self._name} has the version '{_text(version)}', and not {_text(_V1_VERSION)}")
            return ""
        status = dict(protobuf.fields(self._call("Status", {})))
        version, health, key_id = (status.get(field, b"") for field in (1, 2, 3))
        if _text(version) not in _V2_VERSIONS:
            raise HostError(f"{self._name} has the version '{_text(version)}', and not v2")
        if health != b"ok":
            raise HostError(f"{self._name} says that it is not healthy: {_text(health)}")
        if not 0 < len(key_id) <= _MAX_BYTES:
            raise HostError(f"{self._name} gives a key ID of {len(key_id)} bytes, and not of 1 to {_MAX_BYTES}")
        return _text(key_id)

    def wrap(self, seed: bytes) -> bytes:
        """Return the envelope of a seed."""
        if self._is_v1:
            return dict(protobuf.fields(self._call("Encrypt", {1: _V1_VERSION, 2: seed}))).get(1, b"")
        reply = self._call("Encrypt", {1: seed, 2: str(uuid.uuid4()).encode()})
        parts = dict(protobuf.fields(reply))
        wrapped = parts.get(1, b"")
        if not 0 < len(wrapped) <= _MAX_BYTES:
            raise HostError(f"{self._name} wraps a seed in {len(wrapped)} bytes, and not in 1 to {_MAX_BYTES}")
        return protobuf.encode({KEY_ID: parts.get(2, b""), WRAPPED_SEED: wrapped}) + _annotations(reply, 3)

    def unwrap(self, envelope: bytes) -> bytes:
        if self._is_v1:
            reply = self._call("Decrypt", {1: _V1_VERSION, 2: envelope})
        else:
            parts, uid = dict(protobuf.fields(envelope)), str(uuid.uuid4()).encode()
            request = {1: parts[WRAPPED_SEED], 2: uid, 3: parts[KEY_ID]}
            reply = self._call("Decrypt", request, _annotations(envelope, ANNOTATIONS))
        return dict(protobuf.fields(reply)).get(1, b"")

    def key_id_in(self, envelope: bytes) -> str:
        return "" if self._is_v1 else _text(dict(protobuf.fields(envelope))[KEY_ID])

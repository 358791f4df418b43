"""Calls the host's KMS plugins as its API server would, and asks that server which key it writes with.

A `plugin` has the `socket` on the host, the `version` of the protocol, and the `seconds` that a call may take.
"""

import base64
import contextlib
import hashlib
import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Dict, Iterator, List, Tuple

from .._grpc.grpc_channel import CallFailed
from .._grpc.kms_grpc import Plugin
from .._portable.api import connect
from .._portable.errors import HostError
from .._portable.host import Host

# The kind of a failure that is the plugin's. Any other says nothing about it.
PLUGIN_FAULT = "kms_plugin"
CALLS_AT_ONCE = 8
SEED_BYTES = 32
PROBLEM_CHARACTERS = 400
KEY_ID_METRIC = "apiserver_envelope_encryption_key_id_hash_status_last_timestamp_seconds"
_LABEL = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*")')


@contextlib.contextmanager
def _calling(host: Host, plugin: Dict[str, Any]) -> Iterator[Plugin]:
    socket = plugin["socket"]
    address = socket if socket.startswith("@") else host.path(socket)
    try:
        with contextlib.closing(Plugin(socket, address, plugin["version"], plugin["seconds"])) as client:
            yield client
    except HostError as error:
        if isinstance(error.__cause__, PermissionError):  # The API server runs as root.
            raise HostError(f"{error}; run with --become") from None
        problem = str(error).replace("timed out", f"timed out after {plugin['seconds']:g} s")
        raise HostError(problem[:PROBLEM_CHARACTERS], PLUGIN_FAULT) from None


def _round_trip(client: Plugin, socket: str) -> Tuple[str, bytes, bytes]:
    """Return the key ID, and a random seed with its envelope."""
    before, seed = client.key_id(), os.urandom(SEED_BYTES)
    envelope = client.wrap(seed)
    key_id = client.key_id_in(envelope)
    if key_id != before and key_id != client.key_id():  # The key may have changed this very moment.
        raise HostError(f"{socket} reports the key ID '{before}', but wraps with '{key_id}'")
    if client.unwrap(envelope) != seed:
        raise HostError(f"{socket} does not give back what it has wrapped")
    return key_id, seed, envelope


def kms_probe(host: Host, plugin: Dict[str, Any]) -> Dict[str, str]:
    """Have random bytes wrapped and unwrapped. Return the key ID, the envelope, and the digest of those bytes."""
    with _calling(host, plugin) as client:
        key_id, seed, envelope = _round_trip(client, plugin["socket"])
    return {
        "key_id": key_id,
        "envelope": base64.b64encode(envelope).decode(),
        "digest": hashlib.sha256(seed).hexdigest(),
    }


def _unwrapped(client: Plugin, envelope: str) -> Dict[str, str]:
    try:
        return {"seed": base64.b64encode(client.unwrap(base64.b64decode(envelope))).decode()}
    except CallFailed as error:
        return {"problem": str(error)[:PROBLEM_CHARACTERS]}


def kms_unwrap(host: Host, plugin: Dict[str, Any], envelopes: List[str]) -> Dict[str, Dict[str, str]]:
    """Return, by envelope, its `seed` or the `problem` for which the plugin refuses it."""

    def unwrap(share: List[str]) -> Dict[str, Dict[str, str]]:
        with _calling(host, plugin) as client:
            results = {envelope: _unwrapped(client, envelope) for envelope in share}
            refused = [envelope for envelope in share if "problem" in results[envelope]]
            if refused:
                # Plugins give the same error code for a lost key and for a KMS that is down or busy. So a refusal
                # counts only if it is repeated, and the plugin works before and after that.
                _round_trip(client, plugin["socket"])
                results.update({envelope: _unwrapped(client, envelope) for envelope in refused})
                _round_trip(client, plugin["socket"])
            return results

    shares = [envelopes[start::CALLS_AT_ONCE] for start in range(min(len(envelopes), CALLS_AT_ONCE))]
    with ThreadPoolExecutor(CALLS_AT_ONCE) as pool:
        return {envelope: result for results in pool.map(unwrap, shares) for envelope, result in results.items()}


def kms_keys_in_use(host: Host, server: Dict[str, Any]) -> Dict[str, str]:
    """Return, by provider, the SHA-256 of the key ID that the host's API server is proven to write with.

    The server records an ID in its metrics, and then makes a seed for it. Both happen within its health check, under
    one lock, and the check fails if the second does. So one that shows the ID and is ready afterwards has the seed.
    https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/server/options/encryptionconfig/config.go
    """
    api = connect(host, server, timeout=30)
    api.request("GET", "/readyz")  # This makes it ask its plugins, if their last answer is 20 s old.
    seen = []
    for labels, when in re.findall(rf"^{KEY_ID_METRIC}{{(.*)}} (\S+)$", api.metrics().decode(), re.MULTILINE):
        values = {name: json.loads(value, strict=False) for name, value in _LABEL.findall(labels)}
        seen.append((float(when), values["provider_name"], values["key_id_hash"].rpartition(":")[2]))
    if api.request("GET", "/readyz").status != 200:
        return {}
    return {provider: digest for _when, provider, digest in sorted(seen)}

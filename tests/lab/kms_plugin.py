"""A KMS plugin on grpcio, for v2 and v1. It shares no code with the collection.

Run as `kms_plugin.py SOCKET SETTINGS`. SETTINGS is a JSON file, which is read again for every call:

- `keys`: by key ID, in hexadecimal; and `current`, the ID that it wraps with. Or `vault`: the `address`, `token` and
  `key` of a transit engine.
- `delay`: seconds before each answer. `healthz`: what Status says. `annotation`: how many bytes of one it adds.
- `careless`: it gives random bytes for what it cannot unwrap, as a plugin without authenticated encryption would.
"""

from __future__ import annotations

import base64
import json
import os
import sys
import time
import urllib.error
import urllib.request
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

ANNOTATION = b"lab.kms.example.com"


class Failure(Exception):
    pass


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields: tuple[int, bytes]) -> bytes:
    return b"".join(varint(number << 3 | 2) + varint(len(value)) + value for number, value in fields)


def parsed(data: bytes) -> dict[int, bytes]:
    """The last value of each field. A number is given as the bytes of its varint."""
    fields, at = defaultdict(bytes), 0
    while at < len(data):
        tag, start = data[at], at + 1
        at = next(index for index in range(start, len(data)) if data[index] < 128) + 1
        if tag & 7 == 2:
            start, at = at, at + sum((byte & 127) << 7 * n for n, byte in enumerate(data[start:at]))
        fields[tag >> 3] = data[start:at]
    return fields


class Keys:
    def __init__(self, settings: dict) -> None:
        self._keys, self.current = settings["keys"], settings["current"]

    def wrap(self, plain: bytes) -> tuple[str, bytes]:
        nonce = os.urandom(12)
        return self.current, nonce + AESGCM(bytes.fromhex(self._keys[self.current])).encrypt(nonce, plain, None)

    def unwrap(self, key_id: str | None, wrapped: bytes) -> bytes:
        if key_id and key_id not in self._keys:
            raise Failure(f"the key {key_id} does not exist")
        for key in [self._keys[key_id]] if key_id else self._keys.values():
            try:
                return AESGCM(bytes.fromhex(key)).decrypt(wrapped[:12], wrapped[12:], None)
            except InvalidTag:
                continue
        raise Failure("message authentication failed")


class Vault:
    def __init__(self, settings: dict) -> None:
        self._vault = settings["vault"]

    def _ask(self, operation: str, body: dict | None = None) -> dict:
        url = f"{self._vault['address']}/v1/transit/{operation}/{self._vault['key']}"
        request = urllib.request.Request(
            url, body and json.dumps(body).encode(), {"X-Vault-Token": self._vault["token"]}
        )
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=5) as reply:
                return json.load(reply)["data"]
        except urllib.error.HTTPError as error:
            raise Failure("; ".join(json.load(error)["errors"])) from None
        except OSError as error:
            raise Failure(f"Vault does not answer: {error}") from None

    @property
    def current(self) -> str:
        return f"{self._vault['key']}/{self._ask('keys')['latest_version']}"

    def wrap(self, plain: bytes) -> tuple[str, bytes]:
        reply = self._ask("encrypt", {"plaintext": base64.b64encode(plain).decode()})
        return f"{self._vault['key']}/{reply['key_version']}", reply["ciphertext"].encode()

    def unwrap(self, _key_id: str | None, wrapped: bytes) -> bytes:
        return base64.b64decode(self._ask("decrypt", {"ciphertext": wrapped.decode()})["plaintext"])


def status(store, settings, _request):
    return message((1, b"v2"), (2, settings.get("healthz", "ok").encode()), (3, store.current.encode()))


def encrypt(store, settings, request):
    key_id, wrapped = store.wrap(request[1])
    annotation = message((1, ANNOTATION), (2, b"a" * settings.get("annotation", 1)))
    return message((1, wrapped), (2, key_id.encode()), (3, annotation))


def decrypt(store, settings, request):
    if parsed(request[4])[1] != ANNOTATION:
        raise Failure("the annotation is missing")
    try:
        return message((1, store.unwrap(request[3].decode(), request[1])))
    except Failure:
        if settings.get("careless"):
            return message((1, os.urandom(32)))
        raise


SERVICES = {
    "v2": {"Status": status, "Encrypt": encrypt, "Decrypt": decrypt},
    "v1beta1": {
        "Version": lambda store, settings, request: message((1, b"v1beta1"), (2, b"lab"), (3, b"1")),
        "Encrypt": lambda store, settings, request: message((1, store.wrap(request[2])[1])),
        "Decrypt": lambda store, settings, request: message((1, store.unwrap(None, request[2]))),
    },
}


def serve(socket: str, settings_file: Path) -> None:
    def handler(method):
        def handle(request: bytes, context: grpc.ServicerContext) -> bytes:
            settings = json.loads(settings_file.read_bytes())
            time.sleep(settings.get("delay", 0))
            try:
                return method((Vault if "vault" in settings else Keys)(settings), settings, parsed(request))
            except Failure as failure:
                return context.abort(grpc.StatusCode.UNKNOWN, str(failure))

        return grpc.unary_unary_rpc_method_handler(handle)

    services = [
        grpc.method_handlers_generic_handler(
            f"{package}.KeyManagementService", {name: handler(method) for name, method in methods.items()}
        )
        for package, methods in SERVICES.items()
    ]
    server = grpc.server(ThreadPoolExecutor(32), services)
    if not socket.startswith("@"):  # An address is short, and a test's folder may not be.
        os.chdir(os.path.dirname(socket))
    server.add_insecure_port(f"unix-abstract:{socket[1:]}" if socket[0] == "@" else f"unix:{os.path.basename(socket)}")
    server.start()
    print("serving", flush=True)
    server.wait_for_termination()


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]))

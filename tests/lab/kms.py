"""A KMS for tests: one process of tests/lab/kms_plugin.py on each host, and optionally a real Vault behind them."""

from __future__ import annotations

import contextlib
import json
import secrets
import subprocess
import sys
import urllib.request
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from . import binaries, kubelet
from .cluster import Lab, wait_for
from .kms_plugin import parsed

PLUGIN = Path(__file__).with_name("kms_plugin.py")


class Kms:
    """Use it in a `with`. The hosts are folders in `folder`.

    By default each host has a socket file, which a lab's API server reaches only through a mount. An abstract socket
    is the same for all hosts, and one process serves it.
    """

    def __init__(
        self, folder: Path, hosts: Iterable[str], name: str = "lab", socket: str | None = None, **settings: Any
    ) -> None:
        self.name, self.socket = name, socket or f"{kubelet.POD}/{name}/plugin.sock"
        self._folder, self._hosts, self._own = folder, list(hosts), dict[str, dict]()
        self.settings = {"keys": {}, **settings}
        self._number = 0

    def __enter__(self) -> Kms:
        self.rotate()
        self.start(*(self._hosts[:1] if self.socket.startswith("@") else self._hosts))
        return self

    def __exit__(self, *_exception: object) -> None:
        self.stop(*self._hosts)

    @property
    def folder(self) -> str:
        return self.socket.rpartition("/")[0]

    @property
    def variable(self) -> dict[str, str]:
        return {"name": self.name, "endpoint": f"unix:///{self.socket.lstrip('/')}"}

    @property
    def as_target(self) -> dict[str, Any]:
        return {"belay_encryption_provider": "kms", "belay_encryption_kms": self.variable}

    def provider(self, version: str = "v2", **more: Any) -> dict:
        return {"kms": {"apiVersion": version, **self.variable, **more}}

    def _file(self, host: str, suffix: str) -> Path:
        (self._folder / host).mkdir(exist_ok=True)
        return self._folder / host / f"kms-{self.name}.{suffix}"

    def _save(self) -> None:
        for host in self._hosts:
            self._file(host, "new").write_text(json.dumps({**self.settings, **self._own.get(host, {})}))
            self._file(host, "new").replace(self._file(host, "json"))

    def start(self, *hosts: str) -> None:
        self._hosts += [host for host in hosts if host not in self._hosts]
        self._save()
        for host in hosts:
            socket = self.socket if self.socket.startswith("@") else f"{self._folder / host}{self.socket}"
            if socket != self.socket:
                Path(socket).parent.mkdir(parents=True, exist_ok=True)
            kubelet.spawn(self._file(host, "pid"), [sys.executable, str(PLUGIN), socket, str(self._file(host, "json"))])
        for host in hosts:
            wait_for("KMS plugin", lambda host=host: "serving" in self._file(host, "log").read_text(), 60)

    def stop(self, *hosts: str) -> None:
        for host in hosts:
            kubelet.kill(self._file(host, "pid"))

    def rotate(self) -> str:
        """Wrap with a new key from now on, and return its ID."""
        self._number += 1
        self.settings["current"] = key_id = f"{self.name}-{self._number}"
        self.settings["keys"][key_id] = secrets.token_hex(32)
        self._save()
        return key_id

    @property
    def key_id(self) -> str:
        return self.settings["current"]

    def forget(self, key_id: str) -> None:
        del self.settings["keys"][key_id]
        self._save()

    def set_on(self, host: str, **settings: Any) -> None:
        """Make one host's plugin differ from the others. Without settings, make it the same again."""
        self._own[host] = settings
        self._save()

    @contextlib.contextmanager
    def differing(self, host: str, **settings: Any) -> Iterator[None]:
        self.set_on(host, **settings)
        try:
            yield
        finally:
            self.set_on(host)

    @contextlib.contextmanager
    def dead_on(self, host: str) -> Iterator[None]:
        self.stop(host)
        try:
            yield
        finally:
            self.start(host)

    def other_keys(self) -> dict[str, dict[str, str]]:
        """Return the settings for other keys under the same IDs."""
        return {"keys": {key_id: secrets.token_hex(32) for key_id in self.settings["keys"]}}


def for_lab(lab: Lab, name: str = "lab", **options: Any) -> Kms:
    return Kms(lab.folder, [host.name for host in lab.hosts], name, **options)


def abstract_socket() -> str:
    return f"@belay-test-{secrets.token_hex(8)}"


def stored_key_ids(lab: Lab, folder: str = "secrets") -> Counter[str]:
    """Count etcd's values by key ID. Every one must be under KMS v2."""
    parts = [value.split(b":", 5) for value in lab.stored(folder).values()]
    assert all(part[:4] == [b"k8s", b"enc", b"kms", b"v2"] for part in parts), lab.stored_prefixes(folder)
    return Counter(parsed(part[5])[2].decode() for part in parts)


class Vault:
    """A real Vault in its development mode, on the lab's own addresses, with one transit key."""

    def __init__(self, lab: Lab) -> None:
        program = binaries.conda_prefix("vault", ["vault"]) / "bin" / "vault"
        address, token = f"{lab.network}.3:8200", secrets.token_hex(16)
        self.settings = {"address": f"http://{address}", "token": token, "key": "kubernetes"}
        self.version = subprocess.check_output([program, "version"], text=True).split()[1]
        options = ["-dev", "-dev-no-store-token", f"-dev-root-token-id={token}", f"-dev-listen-address={address}"]
        kubelet.spawn(lab.folder / "vault.pid", [str(program), "server", *options])
        wait_for("Vault", lambda: "Root Token" in (lab.folder / "vault.log").read_text())
        self.post("sys/mounts/transit", type="transit")
        self.post("transit/keys/kubernetes")

    def post(self, path: str, **body: Any) -> None:
        headers = {"X-Vault-Token": self.settings["token"]}
        request = urllib.request.Request(f"{self.settings['address']}/v1/{path}", json.dumps(body).encode(), headers)
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30).close()

"""A mirror, a registry and a proxy in one server, which notes each request."""

from __future__ import annotations

import base64
import contextlib
import http.server
import json
import select
import socket
import ssl
import threading
from collections.abc import Callable
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from . import pki

TOKEN = "token-of-the-registry"
# A status, or a status with headers and perhaps a body.
Answer = int | tuple


def basic(login: str) -> str:
    return "Basic " + base64.b64encode(login.encode()).decode()


class _Handler(http.server.BaseHTTPRequestHandler):
    server: Mirror
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self) -> None:
        self.server.connections.append(self.client_address)
        super().setup()

    def _answer(self) -> None:
        self.server.requests.append((self.command, self.path, dict(self.headers)))
        answer = self.server.answer(self)
        status, headers, body = (*answer, b"")[:3] if isinstance(answer, tuple) else (answer, {}, b"")
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)
        if self.command == "CONNECT" and status == 200:
            self._tunnel()
        if self.command == "CONNECT" or self.server.hangs_up:
            self.close_connection = True

    do_HEAD = do_GET = do_CONNECT = _answer

    def _tunnel(self) -> None:
        """Every name leads to the loopback interface."""
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as far:
            other = {far: self.connection, self.connection: far}
            with contextlib.suppress(OSError):
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                    other[ready].sendall(data)

    def log_message(self, *_arguments: object) -> None:
        pass


class Mirror(http.server.ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, folder: Path | None = None, address: str = "127.0.0.1") -> None:
        """With a folder, it speaks TLS, and writes its authority there."""
        super().__init__((address, 0), _Handler)
        self.requests: list[tuple[str, str, dict]] = []
        self.connections: list[tuple] = []
        # After each reply, without saying so.
        self.hangs_up = False
        # By path. Any other gives `otherwise`.
        self.paths: dict[str, Answer | Callable] = {}
        self.otherwise: Answer | Callable = 404
        self.name = f"{address}:{self.server_port}"
        self.url = f"{'https' if folder else 'http'}://{self.name}"
        if folder:
            authority = pki.issue("mirror's authority")
            self.authority, pair = folder / f"ca-{self.server_port}.crt", folder / f"pair-{self.server_port}.pem"
            self.authority.write_bytes(authority.certificate_pem)
            pair.write_bytes(pki.issue("mirror", authority, addresses=[address], names=["mirror.invalid"]).pem)
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(pair)
            self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, request: _Handler) -> Answer:
        found = self.paths.get(urlsplit(request.path).path, self.otherwise)
        return found(request) if callable(found) else found

    def handle_error(self, *_arguments: object) -> None:
        """Clients hang up when they do not trust it."""

    def methods(self) -> set[str]:
        return {method for method, _path, _headers in self.requests}

    def serve_images(self, *images: str, login: str = "") -> None:
        """Serve manifests, such as library/nginx:1, to the holder of a token for their repository."""

        def grant(request: _Handler) -> Answer:
            scope = parse_qs(urlsplit(request.path).query)["scope"][0]
            if login and request.headers["Authorization"] != basic(login):
                return 401
            return 200, {}, json.dumps({"token": f"{TOKEN} {scope}"}).encode()

        def manifest(request: _Handler) -> Answer:
            repository, _word, tag = urlsplit(request.path).path.partition("/v2/")[2].partition("/manifests/")
            if request.headers["Authorization"] != f"Bearer {TOKEN} repository:{repository}:pull":
                return 401, {"WWW-Authenticate": f'Bearer realm="{self.url}/token",service="mirror"'}
            headers = {"Docker-Content-Digest": "sha256:" + "0" * 64, "Content-Type": "application/json"}
            return (200, headers, b"{}") if f"{repository}:{tag}" in images else 404

        self.paths["/token"], self.otherwise = grant, manifest

    def __exit__(self, *_failure: object) -> None:
        self.shutdown()
        self.server_close()

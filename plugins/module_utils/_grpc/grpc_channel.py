"""One gRPC call at a time over one HTTP/2 connection (RFC 9113), since hosts have no library for it.

https://github.com/grpc/grpc/blob/master/doc/PROTOCOL-HTTP2.md
"""

import contextlib
import os
import socket
import ssl
import struct
from typing import Callable, Dict, Iterator, Tuple
from urllib.parse import unquote, urlsplit

from .._portable import web
from .._portable.errors import HostError
from . import hpack

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
DATA, HEADERS, RESET, SETTINGS, PING, GO_AWAY, WINDOW_UPDATE = 0, 1, 3, 4, 6, 7, 8
END_STREAM = ACKNOWLEDGE = 1
END_HEADERS, PADDED = 4, 8
HEADER_TABLE_SIZE, INITIAL_WINDOW_SIZE = 1, 4
FRAME_HEADER_BYTES, MESSAGE_HEADER_BYTES, MAX_FRAME_BYTES = 9, 5, 1 << 14
WINDOW_BYTES, READ_BYTES = 1 << 24, 1 << 17


class CallFailed(HostError):
    """The server speaks gRPC, and has answered with an error."""


def _frame(kind: int, flags: int, stream: int, payload: bytes) -> bytes:
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


def _window_update(stream: int, size: int) -> bytes:
    return _frame(WINDOW_UPDATE, 0, stream, struct.pack(">I", size))


def tcp_socket(url: str, context: ssl.SSLContext, timeout: float) -> socket.socket:
    """Connect for HTTP/2, with TLS if the URL asks for it."""
    context.set_alpn_protocols(["h2"])
    connection = web.connection(url, context, timeout)
    try:
        connection.connect()
    except web.NETWORK_ERRORS:
        connection.close()
        raise
    return connection.sock


def unix_socket(address: str, seconds: float) -> socket.socket:
    """Connect to a socket's file or, if the address starts with @, to an abstract socket."""
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(seconds)
        if address.startswith("@"):
            connection.connect("\0" + address[1:])
            return connection
        # An address has 107 bytes at most, and the path on the host may be longer than the one in the pod.
        descriptor = os.open(os.path.dirname(address), os.O_RDONLY | os.O_DIRECTORY)
        try:
            connection.connect(f"/proc/self/fd/{descriptor}/{os.path.basename(address)}")
        finally:
            os.close(descriptor)
        return connection
    except OSError:
        connection.close()
        raise


class Channel:
    """It is of no further use after any failure but a CallFailed. `name` stands for the server in errors."""

    def __init__(self, name: str, url: str, connect: Callable[[], socket.socket]) -> None:
        self._name, parts = name, urlsplit(url)
        self._headers = {":method": "POST", ":scheme": parts.scheme, ":authority": parts.netloc}
        self._encoded_headers: Dict[str, bytes] = {}
        self._stream, self._unacknowledged = -1, 0
        settings = struct.pack(">HIHI", HEADER_TABLE_SIZE, 0, INITIAL_WINDOW_SIZE, WINDOW_BYTES)
        try:
            with contextlib.ExitStack() as opened:
                self._socket = opened.enter_context(connect())
                self._reader = self._socket.makefile("rb", READ_BYTES)
                opened.enter_context(self._reader)
                self._socket.sendall(PREFACE + _frame(SETTINGS, 0, 0, settings) + _window_update(0, WINDOW_BYTES))
                self._read_frame()  # The server's settings. etcd takes no call before it has read ours.
                opened.pop_all()
        except web.NETWORK_ERRORS as error:
            raise self._no_answer(web.describe(error)) from error

    def close(self) -> None:
        self._reader.close()
        self._socket.close()

    def call(self, method: str, request: bytes, timeout: float) -> bytes:
        """Return the one reply of a method such as /etcdserverpb.KV/Range."""
        replies = list(self.stream(method, request, timeout))
        if len(replies) != 1:
            raise HostError(f"{self._name} gave {len(replies)} replies to {method}")
        return replies[0]

    def stream(self, method: str, request: bytes, timeout: float) -> Iterator[bytes]:
        """Yield the replies as they arrive. `timeout` is for each of them."""
        pending = bytearray()
        try:
            self._socket.settimeout(timeout)
            self._send(method, request)
            for data in self._read_response():
                pending += data
                while len(pending) >= MESSAGE_HEADER_BYTES:
                    end = MESSAGE_HEADER_BYTES + int.from_bytes(pending[1:MESSAGE_HEADER_BYTES], "big")
                    if len(pending) < end:
                        break
                    yield bytes(pending[MESSAGE_HEADER_BYTES:end])
                    del pending[:end]
        except web.NETWORK_ERRORS as error:
            raise self._no_answer(web.describe(error)) from None
        if pending:
            raise self._no_answer("its reply was cut short")

    def _no_answer(self, reason: str) -> HostError:
        return HostError(f"{self._name} does not answer: {reason}", "unreachable")

    def _send(self, method: str, request: bytes) -> None:
        self._stream += 2
        if method not in self._encoded_headers:
            headers = {**self._headers, ":path": method, "content-type": "application/grpc", "te": "trailers"}
            self._encoded_headers[method] = hpack.encode(headers)
        frames = _frame(HEADERS, END_HEADERS, self._stream, self._encoded_headers[method])
        rest = struct.pack(">BI", 0, len(request)) + request
        while rest:
            part, rest = rest[:MAX_FRAME_BYTES], rest[MAX_FRAME_BYTES:]
            frames += _frame(DATA, 0 if rest else END_STREAM, self._stream, part)
        self._socket.sendall(frames)

    def _read_response(self) -> Iterator[bytes]:
        while True:
            kind, flags, stream, payload = self._read_frame()
            if kind == GO_AWAY or (kind == RESET and stream == self._stream):
                raise self._no_answer("it has ended the call")
            if stream != self._stream or kind not in (DATA, HEADERS):
                continue
            if flags & PADDED:
                payload = payload[1 : len(payload) - payload[0]]
            if kind == DATA:
                yield payload
            if flags & END_STREAM:
                trailers = hpack.decode(payload) if kind == HEADERS else {}
                if "grpc-status" not in trailers:
                    raise HostError(f"{self._name} does not speak gRPC")
                if trailers["grpc-status"] != "0":
                    raise CallFailed(f"{self._name} answers: {unquote(trailers.get('grpc-message', 'an error'))}")
                return

    def _read(self, size: int) -> bytes:
        data = self._reader.read(size)
        if len(data) < size:
            raise self._no_answer("it has closed the connection")
        return data

    def _read_frame(self) -> Tuple[int, int, int, bytes]:
        """Return the next frame's kind, flags, stream and payload, after any answer that the protocol demands."""
        header = self._read(FRAME_HEADER_BYTES)
        size, (kind, flags, stream) = int.from_bytes(header[:3], "big"), struct.unpack(">BBI", header[3:])
        if size > MAX_FRAME_BYTES:
            raise HostError(f"{self._name} does not speak gRPC")
        payload = self._read(size)
        if kind in (SETTINGS, PING) and not flags & ACKNOWLEDGE:
            self._socket.sendall(_frame(kind, ACKNOWLEDGE, 0, payload if kind == PING else b""))
        elif kind == DATA:
            self._unacknowledged += size
            if self._unacknowledged > WINDOW_BYTES // 2:
                self._socket.sendall(b"".join(_window_update(window, self._unacknowledged) for window in (0, stream)))
                self._unacknowledged = 0
        return kind, flags, stream, payload

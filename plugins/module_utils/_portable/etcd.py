"""Connects to etcd with the API server's own certificates. Python 2 has only the JSON gateway and etcdctl.

gRPC comes first: it works wherever the API server does, and costs etcd a third of the gateway's memory.
"""

from __future__ import absolute_import, division, print_function

import base64
import contextlib
import json
import os
import re
import ssl
import sys

from . import web
from .compat_http import http_client
from .errors import HostError
from .etcd_pages import CONNECT_TIMEOUT, HEAD_BYTES, KMS_PREFIX, TIMEOUT, Page, Value, end_of, failure, root_of
from .files import read_bytes
from .host import Host

if sys.version_info >= (3,):
    from .._grpc.etcd_grpc import Grpc

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterable, Iterator, Optional, Sequence


def _parse_page(chunks):
    # type: (Iterable[bytes]) -> Page
    """Read a range reply one value at a time: a page of large Secrets would not fit a small host's memory.

    No field of the reply can hold a brace, so every `}` ends the header, a value or the reply.
    """
    values, revision, more, count, depth, rest = [], 0, False, 0, 0, b""
    for chunk in chunks:
        depth += chunk.count(b"{") - chunk.count(b"}")
        pieces = (rest + chunk).split(b"}")
        rest = pieces.pop()
        for piece in pieces:
            if b"{" not in piece:
                more = b'"more":true' in piece.replace(b" ", b"")
                count = int(b"".join(re.findall(b"[0-9]+", piece)) or 0)
                continue
            fields = json.loads((piece[piece.rindex(b"{") :] + b"}").decode())
            if "key" in fields:
                text = fields.get("value", "")
                key, head = base64.b64decode(fields["key"]), base64.b64decode(text[: HEAD_BYTES * 4 // 3])
                if head.startswith(KMS_PREFIX):
                    head = base64.b64decode(text)
                values.append(Value(key, head, len(text) * 3 // 4, int(fields["mod_revision"])))
            else:
                revision = int(fields.get("revision", revision))
    if depth or not revision:
        raise HostError("etcd's reply was cut short")
    return Page(values, revision, more, count)


def _tls_context(host, etcd):
    # type: (Host, Dict[str, Any]) -> ssl.SSLContext
    def content(role):
        # type: (str) -> Optional[bytes]
        found = read_bytes(host, etcd[role]) if etcd.get(role) else None
        if etcd.get(role) and found is None:
            raise HostError("%s does not exist" % etcd[role])
        return found

    return web.tls_context(content("ca"), content("certificate"), content("key"))


class Gateway(object):
    page_size = 6  # etcd holds a page about nine times over, and a Secret can have 1 MiB.

    def __init__(self, host, etcd, endpoint):
        # type: (Host, Dict[str, Any], str) -> None
        self.endpoint = endpoint
        # It stays open, since a count takes thousands of pages.
        self._connection = web.connection(endpoint, _tls_context(host, etcd), CONNECT_TIMEOUT)
        self._prefixes = ["/v3/", "/v3beta/", "/v3alpha/"]  # etcd 3.4 and later; 3.3; OpenShift 3's 3.2

    def _request(self, path, body, timeout):
        # type: (str, Optional[Dict[str, Any]], float) -> http_client.HTTPResponse
        connection = self._connection
        if connection.sock is None:
            connection.connect()
        connection.sock.settimeout(timeout)
        own_path = path.replace("/v3/", self._prefixes[0])
        connection.request("GET" if body is None else "POST", own_path, None if body is None else json.dumps(body))
        return connection.getresponse()

    @contextlib.contextmanager
    def open(self, path, body, timeout):
        # type: (str, Optional[Dict[str, Any]], float) -> Iterator[http_client.HTTPResponse]
        """Yield the response, which must be read to its end."""
        is_read = False
        try:
            response = self._request(path, body, timeout)
            while response.status == 404 and path.startswith("/v3/") and len(self._prefixes) > 1:
                response.read()
                del self._prefixes[0]
                response = self._request(path, body, timeout)
            if response.status != 200:
                text = response.read(400).decode("utf-8", "replace").strip()
                raise failure("%s%s gave %s: %s" % (self.endpoint, path, response.status, text))
            yield response
            is_read = True
        except web.NETWORK_ERRORS as error:
            raise HostError("%s does not answer: %s" % (self.endpoint, web.describe(error)), "unreachable")
        finally:
            if not is_read:
                self._connection.close()

    def page(self, start, end, limit, revision=0, timeout=TIMEOUT):
        # type: (bytes, bytes, int, int, float) -> Page
        bounds = {"key": base64.b64encode(start).decode(), "range_end": base64.b64encode(end).decode()}
        with self.open("/v3/kv/range", dict(bounds, limit=limit, revision=revision), timeout) as response:
            return _parse_page(iter(lambda: response.read(1 << 18), b""))


class Etcdctl(object):
    page_size = 16  # As for gRPC, which it speaks.

    def __init__(self, host, etcd, endpoint):
        # type: (Host, Dict[str, Any], str) -> None
        program = host.find_program("etcdctl")
        if not program:
            raise HostError("etcdctl is not installed")
        self.endpoint, self._host = endpoint, host
        # Kubespray's hosts may export ETCDCTL_ variables, which etcdctl refuses beside flags.
        self._argv = ["env", "-i", "ETCDCTL_API=3", program, "--endpoints=%s" % endpoint]
        for flag, role in (("cacert", "ca"), ("cert", "certificate"), ("key", "key")):
            if etcd.get(role):
                self._argv.append("--%s=%s" % (flag, host.path(etcd[role])))

    def run(self, *arguments, **options):
        # type: (*str, **float) -> bytes
        limit = "--command-timeout=%ss" % options.get("timeout", TIMEOUT)
        try:
            return self._host.run(self._argv + [limit] + list(arguments), "etcdctl")
        except HostError as error:
            raise failure(str(error))

    def page(self, start, end, limit, revision=0, timeout=TIMEOUT):
        # type: (bytes, bytes, int, int, float) -> Page
        # An argument cannot hold NUL; no key of Kubernetes holds \x01 either.
        as_argument = getattr(os, "fsdecode", bytes)  # type: Any
        bounds = [as_argument(bound.replace(b"\0", b"\1")) for bound in (start, end)]
        arguments = ["get", "--limit=%s" % limit, "--rev=%s" % revision, "--write-out=json", "--"] + bounds
        return _parse_page([self.run(*arguments, timeout=timeout)])


def grpc_client(host, etcd, endpoint):
    # type: (Host, Dict[str, Any], str) -> Grpc
    if "://" not in endpoint:  # The API server accepts a bare address too.
        endpoint = ("https://" if etcd.get("ca") or etcd.get("certificate") else "http://") + endpoint
    return Grpc(endpoint, _tls_context(host, etcd))


CLIENTS = (grpc_client, Gateway, Etcdctl) if sys.version_info >= (3,) else (Gateway, Etcdctl)


def current_revision(client, etcd):
    # type: (Any, Dict[str, Any]) -> int
    """Make a read that needs a quorum. It stays within the prefix, since etcd's user may be limited to that."""
    key = root_of(etcd) + b"health"
    return client.page(key, end_of(key), 1, timeout=CONNECT_TIMEOUT).revision


def connect_endpoint(host, etcd, endpoint, clients=CLIENTS):
    # type: (Host, Dict[str, Any], str, Sequence[Any]) -> Any
    """Return the first of these clients that can read at this endpoint."""
    problems = []
    for make_client in clients:
        try:
            client = make_client(host, etcd, endpoint)
            current_revision(client, etcd)
            return client
        except HostError as error:
            is_down = error.kind == "unreachable" and ("refused" in str(error) or "timed out" in str(error))
            if is_down or error.kind == "denied":  # No other client would fare better.
                raise
            problems.append(str(error))
    raise HostError(", and ".join(sorted(set(problems), key=problems.index)))


def connect(host, etcd, clients=CLIENTS):
    # type: (Host, Dict[str, Any], Sequence[Any]) -> Any
    """Return a client of the first of the API server's etcd endpoints that works."""
    problems = []
    for endpoint in etcd["endpoints"]:
        try:
            return connect_endpoint(host, etcd, endpoint, clients)
        except HostError as error:
            problems.append(str(error))
    raise HostError(
        "etcd cannot be read: " + ("; ".join(dict.fromkeys(problems)) or "the API server names no endpoint")
    )

"""Clients of etcd that use the API server's own certificates: the JSON gateway, and etcdctl where that is off."""

from __future__ import absolute_import, division, print_function

import base64
import collections
import contextlib
import json
import os

from . import web
from .compat import http_client
from .errors import HostError
from .files import read_bytes
from .host import Host

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterable, Iterator, Optional, Union

CONNECT_TIMEOUT = 5
TIMEOUT = 60
# Enough base64 for the longest sensible prefix and the 64 bytes after it.
HEAD_CHARACTERS = 1024


# The key and the start of the value are bytes.
Value = collections.namedtuple("Value", "key head size revision")
Page = collections.namedtuple("Page", "values revision more")


def _parse_page(chunks):
    # type: (Iterable[bytes]) -> Page
    """Read a range reply one value at a time: a page of large Secrets would not fit a small host's memory.

    No field of the reply can hold a brace, so every `}` ends the header, a value or the reply.
    """
    values, revision, more, depth, rest = [], 0, False, 0, b""
    for chunk in chunks:
        depth += chunk.count(b"{") - chunk.count(b"}")
        pieces = (rest + chunk).split(b"}")
        rest = pieces.pop()
        for piece in pieces:
            if b"{" not in piece:
                more = b'"more":true' in piece.replace(b" ", b"")
                continue
            fields = json.loads((piece[piece.rindex(b"{") :] + b"}").decode())
            if "key" in fields:
                text = fields.get("value", "")
                head = base64.b64decode(text[:HEAD_CHARACTERS])
                values.append(
                    Value(base64.b64decode(fields["key"]), head, len(text) * 3 // 4, int(fields["mod_revision"]))
                )
            else:
                revision = int(fields.get("revision", revision))
    if depth or not revision:
        raise HostError("etcd's reply was cut short")
    return Page(values, revision, more)


def _failure(text):
    # type: (str) -> HostError
    return HostError(text, "compacted" if "has been compacted" in text else "failed")


class Gateway(object):
    page_size = 500

    def __init__(self, host, etcd, endpoint):
        # type: (Host, Dict[str, Any], str) -> None
        def content(role):
            # type: (str) -> Optional[bytes]
            found = read_bytes(host, etcd[role]) if etcd.get(role) else None
            if etcd.get(role) and found is None:
                raise HostError("%s does not exist" % etcd[role])
            return found

        self.endpoint = endpoint
        self._context = web.tls_context(content("ca"), content("certificate"), content("key"))

    @contextlib.contextmanager
    def open(self, path, body, timeout):
        # type: (str, Optional[Dict[str, Any]], float) -> Iterator[http_client.HTTPResponse]
        connection = web.connection(self.endpoint, self._context, CONNECT_TIMEOUT)
        try:
            connection.connect()
            connection.sock.settimeout(timeout)
            connection.request("GET" if body is None else "POST", path, None if body is None else json.dumps(body))
            response = connection.getresponse()
            for older in ("/v3beta/", "/v3alpha/") if path.startswith("/v3/") else ():  # etcd 3.3; OpenShift 3's 3.2
                if response.status == 404:
                    response.read()
                    connection.request("POST", path.replace("/v3/", older), json.dumps(body))
                    response = connection.getresponse()
            if response.status != 200:
                text = response.read(400).decode("utf-8", "replace").strip()
                raise _failure("%s%s gave %s: %s" % (self.endpoint, path, response.status, text))
            yield response
        except web.NETWORK_ERRORS as error:
            raise HostError("%s does not answer: %s" % (self.endpoint, web.describe(error)), "unreachable")
        finally:
            connection.close()

    def call(self, path, body, timeout=TIMEOUT):
        # type: (str, Dict[str, Any], float) -> Dict[str, Any]
        with self.open(path, body, timeout) as response:
            return json.loads(response.read().decode())

    def page(self, start, end, limit, revision=0, timeout=TIMEOUT):
        # type: (bytes, bytes, int, int, float) -> Page
        bounds = {"key": base64.b64encode(start).decode(), "range_end": base64.b64encode(end).decode()}
        with self.open("/v3/kv/range", dict(bounds, limit=limit, revision=revision), timeout) as response:
            return _parse_page(iter(lambda: response.read(1 << 18), b""))


class Etcdctl(object):
    page_size = 100  # Its output arrives in one piece.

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
            raise _failure(str(error))

    def page(self, start, end, limit, revision=0, timeout=TIMEOUT):
        # type: (bytes, bytes, int, int, float) -> Page
        # An argument cannot hold NUL; no key of Kubernetes holds \x01 either.
        as_argument = getattr(os, "fsdecode", bytes)  # type: Any
        bounds = [as_argument(bound.replace(b"\0", b"\1")) for bound in (start, end)]
        arguments = ["get", "--limit=%s" % limit, "--rev=%s" % revision, "--write-out=json", "--"] + bounds
        return _parse_page([self.run(*arguments, timeout=timeout)])


if MYPY:
    Client = Union[Gateway, Etcdctl]


def connect_endpoint(host, etcd, endpoint):
    # type: (Host, Dict[str, Any], str) -> Client
    """A client that has just made a read which needs a quorum."""
    client = Gateway(host, etcd, endpoint)  # type: Client
    try:
        client.page(b"health", b"healti", 1, timeout=CONNECT_TIMEOUT)
    except HostError as gateway_error:
        if gateway_error.kind == "unreachable" and (
            "refused" in str(gateway_error) or "timed out" in str(gateway_error)
        ):
            raise
        try:
            client = Etcdctl(host, etcd, endpoint)
            client.page(b"health", b"healti", 1, timeout=CONNECT_TIMEOUT)
        except HostError as error:
            raise HostError("%s, and %s" % (gateway_error, error))
    return client


def connect(host, etcd):
    # type: (Host, Dict[str, Any]) -> Client
    """The first of the API server's etcd endpoints that works."""
    problems = []
    for endpoint in etcd["endpoints"]:
        try:
            return connect_endpoint(host, etcd, endpoint)
        except HostError as error:
            problems.append(str(error))
    raise HostError(
        "etcd cannot be read: " + ("; ".join(dict.fromkeys(problems)) or "the API server names no endpoint")
    )

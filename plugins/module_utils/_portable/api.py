"""A small client of the Kubernetes API, with one kept-alive connection for each thread."""

from __future__ import absolute_import, division, print_function

import json
import ssl
import threading
import time

from . import web
from .compat import quote, urlsplit
from .compat_http import http_client
from .errors import HostError
from .host import Host
from .kubeconfig import Credentials, credentials_for

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List, Optional, Sequence

PAGE_SIZE = 500
THROTTLED_RETRIES = 3
METADATA_LIST = {"Accept": "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"}


class Response(object):
    def __init__(self, status, body, retry_after):
        # type: (int, bytes, Optional[str]) -> None
        self.status, self.body, self.retry_after = status, body, retry_after

    def json(self):
        # type: () -> Any
        return json.loads(self.body.decode("utf-8", "replace"))

    def problem(self):
        # type: () -> str
        try:
            return "%s: %s" % (self.status, self.json()["message"][:500])
        except (ValueError, KeyError, TypeError):
            return "%s: %s" % (self.status, self.body[:200].decode("utf-8", "replace").strip())


class Api(object):
    def __init__(self, credentials, own_server=None, timeout=10):
        # type: (Credentials, Optional[str], float) -> None
        # `own_server` is this host's API server, to be asked in place of the kubeconfig's load balancer.
        self.server = own_server or credentials.server
        self._credentials, self._timeout, self._local = credentials, timeout, threading.local()
        self._context = web.tls_context(credentials.authorities, credentials.certificate, credentials.key)
        self._server_name = credentials.server_name
        # kubeadm's certificates lack the loopback address, so the host's own server is judged by its chain alone.
        if own_server or credentials.insecure:
            self._context.check_hostname = False
        if credentials.insecure:
            self._context.verify_mode = ssl.CERT_NONE

    def request(self, method, path, body=None, headers=None):
        # type: (str, str, Optional[bytes], Optional[Dict[str, str]]) -> Response
        """Any answer of the server. No answer raises a HostError of the kind `unreachable`."""
        sent = {"Accept": "application/json", "User-Agent": "belay.k8s"}
        sent.update(headers or {})
        if self._credentials.token:
            sent["Authorization"] = "Bearer %s" % self._credentials.token
        connection = self._connection()
        try:
            connection.request(str(method), str(urlsplit(self.server).path.rstrip("/") + path), body, sent)
            reply = connection.getresponse()
            return Response(reply.status, reply.read(), reply.getheader("Retry-After"))
        except web.NETWORK_ERRORS as error:
            connection.close()
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise HostError(
                    "the kubeconfig does not trust %s: %s" % (self.server, web.describe(error)), "credentials"
                )
            raise HostError("the API server %s does not answer: %s" % (self.server, web.describe(error)), "unreachable")

    def get(self, path, headers=None):
        # type: (str, Optional[Dict[str, str]]) -> Any
        """Return the object at a path, or None if there is none."""
        response = self.request("GET", path, None, headers)
        for _retry in range(THROTTLED_RETRIES):
            if response.status == 429:
                time.sleep(1)
                response = self.request("GET", path, None, headers)
        if response.status == 404:
            return None
        if response.status != 200:
            raise HostError("GET %s gave %s" % (path, response.problem()))
        return response.json()

    def items(self, path, page_size=PAGE_SIZE, headers=None):
        # type: (str, int, Optional[Dict[str, str]]) -> Iterator[Dict[str, Any]]
        """Yield the items of a list, page by page. There are none if the server has no such kind."""
        token = ""
        while True:
            query = "%slimit=%s&continue=%s" % ("&" if "?" in path else "?", page_size, quote(token))
            page = self.get(path + query, headers)
            if page is None and token:
                raise HostError("%s disappeared while it was read" % path)
            for item in (page or {}).get("items") or []:  # pylint: disable=use-yield-from
                yield item
            token = page["metadata"].get("continue") if page else ""
            if not token:
                return

    def metrics(self):
        # type: () -> bytes
        response = self.request("GET", "/metrics", headers={"Accept": "text/plain"})
        if response.status != 200:
            raise HostError("GET /metrics gave %s" % response.problem())
        return response.body

    def _connection(self):
        # type: () -> http_client.HTTPConnection
        if not hasattr(self._local, "connection"):
            self._local.connection = web.connection(self.server, self._context, self._timeout, self._server_name)
        return self._local.connection


def connect(host, server=None, timeout=10):
    # type: (Host, Optional[Dict[str, Any]], float) -> Api
    """Return a client of the kubeconfig's server, or of the host's own, which `server` describes."""
    server = server or {}
    try:
        return Api(credentials_for(host, server), server.get("url"), timeout)
    except HostError as error:
        raise HostError(str(error), "credentials")


def api_get(host, server, path):
    # type: (Host, Dict[str, Any], str) -> Any
    return connect(host, server).get(path)


def api_patch(host, server, path, patch):
    # type: (Host, Dict[str, Any], str, Dict[str, Any]) -> None
    headers = {"Content-Type": "application/merge-patch+json"}
    response = connect(host, server).request("PATCH", path, json.dumps(patch).encode(), headers)
    if response.status != 200:
        raise HostError("PATCH %s gave %s" % (path, response.problem()))


def api_send(host, server, method, path, body=None, tolerated=()):
    # type: (Host, Dict[str, Any], str, str, Optional[Dict[str, Any]], Sequence[int]) -> None
    """Create or delete an object. The answer, which may be a Secret, stays here."""
    sent = None if body is None else json.dumps(body).encode()
    response = connect(host, server).request(method, path, sent, {"Content-Type": "application/json"})
    if response.status >= 300 and response.status not in tolerated:
        raise HostError("%s %s gave %s" % (method, path, response.problem()))


def trimmed(value, fields):
    # type: (Any, List[str]) -> Any
    """Return only the fields with these dotted paths, which pass through lists. A path's last key may have dots."""
    if isinstance(value, list):
        return [trimmed(item, fields) for item in value]
    if "" in fields or not isinstance(value, dict):
        return value
    below = {}  # type: Dict[str, List[str]]
    for path in fields:
        name, _dot, rest = (path, "", "") if path in value else path.partition(".")
        below.setdefault(name, []).append(rest)
    return {name: trimmed(value[name], rest) for name, rest in below.items() if name in value}


def api_list(host, server, path, fields):
    # type: (Host, Dict[str, Any], str, List[str]) -> List[Dict[str, Any]]
    return [trimmed(item, fields) for item in connect(host, server, timeout=30).items(path)]

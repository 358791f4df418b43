"""Asks a server for the headers of a URL, by the way that the run's own client would take."""

import base64
import contextlib
import functools
import http.client
import ipaddress
import os
import re
import socket
import ssl
import threading
import time
from typing import Callable, Dict, Hashable, Iterator, Mapping, NamedTuple, Optional, Sequence, Tuple
from urllib.parse import SplitResult, quote, unquote, urljoin, urlsplit, urlunsplit

from .._portable.web import describe
from .no_proxy import bypasses

# As long as get_url waits.
SECONDS = 10
PAUSE_SECONDS = 0.5
MAX_REDIRECTS = 10
MAX_BODY_BYTES = 64 * 1024
USER_AGENT = "belay.k8s"
_REDIRECTS = (301, 302, 303, 307, 308)
_PORTS = {"http": 80, "https": 443}
_ERRORS = (OSError, ValueError, http.client.HTTPException)
_loading_authorities = threading.Lock()

# From a URL to that of its proxy, or to nothing.
ProxyChoice = Callable[[SplitResult], str]


class Trust(NamedTuple):
    verifies: bool = True
    # In place of the system's, as SSL_CERT_FILE and SSL_CERT_DIR give them.
    store_file: str = ""
    store_folder: str = ""
    # Beside those.
    authorities: Tuple[str, ...] = ()
    # The files of a client's certificate and its key.
    client: Tuple[str, ...] = ()


class Way(NamedTuple):
    proxy_for: ProxyChoice
    trust: Trust = Trust()


class Reply(NamedTuple):
    url: str
    status: int
    headers: http.client.HTTPMessage
    body: bytes
    proxy: str


class Failure(Exception):
    """A probe has failed. `outcome` is a value of the controller's FetchOutcome."""

    def __init__(self, outcome: str, url: str, reason: str, proxy: str = "", doubt: str = "") -> None:
        super().__init__(f"{shown(url)}{f' through the proxy {proxy}' if proxy else ''}: {reason}")
        self.outcome, self.server, self.proxy, self.doubt = outcome, server_of(url), proxy, doubt


def shown(url: str) -> str:
    """Leave out a URL's user, and its query, which a redirect may have signed."""
    scheme, authority, path = re.findall(r"^(\w+://)?([^/?#]*)([^?#]*)", url)[0]
    server = authority.rpartition("@")[2]
    # What stands in the port's place may be the start of a password with a slash in it.
    return scheme + server + path if re.fullmatch(r"(\[.*\]|[^:]*)(:\d*)?", server) else f"{scheme}(malformed)"


def server_of(url: str) -> str:
    return shown(url).split("://", 1)[-1].partition("/")[0]


def basic(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def credentials_in(url: str) -> Optional[str]:
    parts = urlsplit(url)
    return basic(unquote(parts.username), unquote(parts.password or "")) if parts.username else None


def store_in(environment: Mapping[str, str], verifies: bool = True) -> Trust:
    return Trust(verifies, environment.get("SSL_CERT_FILE", ""), environment.get("SSL_CERT_DIR", ""))


# Proxies. Clients differ in which variable wins, and in what no_proxy may hold.


def _is_within(name: str, network: str) -> bool:
    try:
        return ipaddress.ip_address(name) in ipaddress.ip_network(network, strict=False)
    except ValueError:
        return False


def is_exempt(url: SplitResult, no_proxy: str, knows_networks: bool) -> bool:
    name = (url.hostname or "").lower()
    for entry in filter(None, (part.strip().lower() for part in no_proxy.split(","))):
        domain = entry.lstrip("*" if knows_networks else "").lstrip(".")
        for own in (name, f"{name}:{url.port or _PORTS.get(url.scheme)}"):
            if domain and (own == domain or own.endswith(f".{domain}")):
                return True
        if knows_networks and (entry == "*" or _is_within(name, entry)):
            return True
    return no_proxy.strip() == "*"


def proxies_of_python(environment: Mapping[str, str]) -> ProxyChoice:
    """As urllib, and so get_url, chooses: lower case wins even if it is empty, and a network exempts nothing."""

    def setting(name: str) -> str:
        return environment.get(name, environment.get(name.upper(), ""))

    return lambda url: "" if is_exempt(url, setting("no_proxy"), False) else setting(f"{url.scheme}_proxy")


def is_loopback(name: str) -> bool:
    return name == "localhost" or _is_within(name, "127.0.0.0/8") or name == "::1"


def proxies_of_go(environment: Mapping[str, str]) -> ProxyChoice:
    """As the container runtimes and their tools choose."""

    def setting(name: str) -> str:
        return environment.get(name.upper()) or environment.get(name, "")

    def choose(url: SplitResult) -> str:
        is_direct = bypasses(setting("no_proxy"), url.hostname or "", str(url.port or _PORTS.get(url.scheme)))
        return "" if is_direct else setting(f"{url.scheme}_proxy")

    return choose


# Requests.


class _Kept(threading.local):
    links: Optional[Dict[Hashable, http.client.HTTPConnection]] = None


_kept = _Kept()


@contextlib.contextmanager
def keeping_connections() -> Iterator[None]:
    """Let this thread's requests to one server share a connection, since a handshake costs more than they do."""
    _kept.links = {}
    try:
        yield
    finally:
        for link in _kept.links.values():
            link.close()
        _kept.links = None


@functools.lru_cache(maxsize=None)
def _context(trust: Trust) -> ssl.SSLContext:
    context, usual = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), ssl.get_default_verify_paths()
    if trust.verifies:
        files = [trust.store_file or usual.cafile or "", *trust.authorities]
        for file in filter(os.path.isfile, files):
            with contextlib.suppress(ssl.SSLError):  # As the clients do, with a file that has no certificate.
                context.load_verify_locations(cafile=file)
        if os.path.isdir(trust.store_folder or usual.capath or ""):
            context.load_verify_locations(capath=trust.store_folder or usual.capath)
    else:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if trust.client:
        context.load_cert_chain(trust.client[0], trust.client[-1], password="")
    return context


def _has_a_store() -> bool:
    usual = ssl.get_default_verify_paths()
    return bool(usual.cafile or (usual.capath and os.listdir(usual.capath)))


def _proxy_login(proxy: str) -> Dict[str, str]:
    login = credentials_in(proxy)
    return {"Proxy-Authorization": login} if login else {}


def _connection(url: SplitResult, proxy: str, trust: Trust) -> http.client.HTTPConnection:
    target = (url.hostname or "", url.port or _PORTS[url.scheme])
    through = urlsplit(proxy)
    first = (through.hostname or "", through.port or 80) if proxy else target
    if url.scheme == "http":
        return http.client.HTTPConnection(*first, timeout=SECONDS)
    with _loading_authorities:  # Or each thread would load them, which costs more than its requests.
        context = _context(trust)
    link = http.client.HTTPSConnection(*first, timeout=SECONDS, context=context)
    if proxy:
        link.set_tunnel(*target, headers=_proxy_login(proxy))
    return link


def _failure_to_connect(error: Exception, url: str, proxy: str) -> Failure:
    reason = describe(error)
    tunnel = re.match(r"Tunnel connection failed: (\d+)", reason)
    if tunnel:
        outcome = "proxy_refuses" if tunnel.group(1).startswith("4") else "unreachable"
        return Failure(outcome, url, f"the proxy answers {tunnel.group(1)} to CONNECT", proxy)
    if isinstance(error, ssl.CertificateError) or "CERTIFICATE_VERIFY_FAILED" in reason:
        reason = getattr(error, "verify_message", None) or re.sub(r"\[.*?\] | \(_ssl.*", "", reason)
        doubt = "" if _has_a_store() else "the host has no CA certificates yet, and the run may install them"
        return Failure("untrusted", url, f"its certificate is refused: {reason}", proxy, doubt)
    if isinstance(error, socket.gaierror):
        return Failure("unresolved", url, f"the {'proxy' if proxy else 'server'}'s name does not resolve", proxy)
    if isinstance(error, ssl.SSLError):
        is_plain = re.search("WRONG_VERSION_NUMBER|UNKNOWN_PROTOCOL|RECORD_LAYER_FAILURE", reason)
        if is_plain:
            return Failure("unreachable", url, "it does not speak TLS", proxy)
        return Failure("inconclusive", url, f"the TLS handshake failed: {getattr(error, 'reason', reason)}", proxy)
    if isinstance(error, socket.timeout):
        reason = f"no connection within {SECONDS} s"
    return Failure("unreachable", url, reason[:1].lower() + reason[1:], proxy)


def _once(method: str, url: str, way: Way, headers: Mapping[str, str]) -> Reply:
    proxy = ""
    try:
        parts = urlsplit(url)
        if parts.scheme not in _PORTS or not parts.hostname:
            raise Failure("inconclusive", url, "only HTTP and HTTPS are probed")
        chosen = way.proxy_for(parts)
        chosen = f"http://{chosen}" if chosen and "://" not in chosen else chosen
        proxy = server_of(chosen)
        if chosen and not chosen.startswith("http://"):
            raise Failure("inconclusive", url, "only a proxy that speaks plain HTTP is probed", proxy)
        link = _connection(parts, chosen, way.trust)
    except _ERRORS as error:
        reason = (
            "the URL or its proxy is malformed"
            if isinstance(error, ValueError)
            else "its client certificate is unusable"
        )
        raise Failure("inconclusive", url, reason, proxy) from None
    sent = {"User-Agent": USER_AGENT, **headers}
    target = urlunsplit(("", "", quote(parts.path or "/", safe="%/:@!$&'()*+,;=~"), parts.query, ""))
    if chosen and parts.scheme == "http":
        target = f"http://{parts.netloc.rpartition('@')[2]}{target}"
        sent.update(_proxy_login(chosen))
    route = (parts.scheme, server_of(url), chosen, way.trust)

    def exchange(over: http.client.HTTPConnection) -> Reply:
        with contextlib.ExitStack() as closing:
            closing.callback(over.close)
            over.request(method, target, headers=sent)
            response = over.getresponse()
            body = response.read(MAX_BODY_BYTES)
            if _kept.links is not None and response.isclosed() and not response.will_close:
                _kept.links[route] = over
                closing.pop_all()
            return Reply(url, response.status, response.msg, body, proxy)

    if _kept.links and route in _kept.links:
        with contextlib.suppress(*_ERRORS):  # The server may have closed it since, which proves nothing.
            return exchange(_kept.links.pop(route))
    try:
        link.connect()
    except _ERRORS as error:
        link.close()
        raise _failure_to_connect(error, url, proxy) from None
    try:
        return exchange(link)
    except _ERRORS as error:
        # The error's own text may quote a header.
        reason = f"no reply within {SECONDS} s" if isinstance(error, socket.timeout) else f"no valid reply to {method}"
        raise Failure("inconclusive", url, reason, proxy) from None


def _twice(method: str, url: str, way: Way, headers: Mapping[str, str]) -> Reply:
    """The run tries again too, so a connection that fails once proves nothing."""
    try:
        return _once(method, url, way, headers)
    except Failure as failure:
        if failure.outcome not in ("unreachable", "unresolved") or str(failure).endswith(f"within {SECONDS} s"):
            raise
    time.sleep(PAUSE_SECONDS)
    return _once(method, url, way, headers)


def ask(url: str, way: Way, headers: Mapping[str, str], method: str = "HEAD") -> Reply:
    """Follow redirects. Credentials go to no other server than the first."""
    sent: Dict[str, str] = dict(headers)
    for _hop in range(MAX_REDIRECTS):
        reply = _twice(method, url, way, sent)
        if reply.status not in _REDIRECTS or not reply.headers.get("Location"):
            return reply
        following = urljoin(url, reply.headers["Location"])
        if server_of(following) != server_of(url) or not following.startswith(("https:", url[:5])):
            sent = {name: value for name, value in sent.items() if name == "Accept"}
        url = following
    raise Failure("inconclusive", url, f"it redirects more than {MAX_REDIRECTS} times")


def ask_with_login(url: str, way: Way, headers: Mapping[str, str], logins: Sequence[str]) -> Reply:
    """Give each of these values of Authorization only once the server has asked for one."""
    reply = ask(url, way, headers)
    for login in logins:
        if reply.status == 401 and server_of(reply.url) == server_of(url):
            reply = ask(url, way, {**headers, "Authorization": login})
    return reply


def require_success(reply: Reply, doubt_of_denial: str = "") -> None:
    status, reason = reply.status, f"{reply.status} {http.client.responses.get(reply.status, '')}".strip()
    if 200 <= status < 300:
        return
    challenge = reply.headers.get("WWW-Authenticate", "Basic").lower()
    outcome = "inconclusive"
    if status in (404, 410):
        outcome = "missing"
    elif status == 407:
        outcome = "proxy_refuses"
    elif status == 401 and challenge.startswith(("basic", "bearer")):
        outcome = "denied"
    raise Failure(outcome, reply.url, reason, reply.proxy, doubt_of_denial if outcome == "denied" else "")

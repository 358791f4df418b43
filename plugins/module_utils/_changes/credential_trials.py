"""Presents credentials to the host's own servers, and reads the tokens that the cluster has handed out."""

import base64
import contextlib
import json
import socket
import ssl
from typing import Any, Dict, List, Optional
from urllib.parse import urlsplit

from .._portable import web
from .._portable.api import connect
from .._portable.errors import HostError
from .._portable.flags import parse_flags
from .._portable.host import Host
from .._portable.processes import command_lines
from .._reads.tokens import tokens_of_pods

Json = Dict[str, Any]
_ACCOUNTS = "/api/v1/namespaces/kube-system/serviceaccounts"
# It has no rights.
_ACCOUNT = "belay-k8s-trial"
_JSON = {"Content-Type": "application/json"}
_SECONDS = 10


def _is_accepted(trial: Json) -> bool:
    pair = [trial[name].encode() if name in trial else None for name in ("certificate", "key")]
    context, parts = web.tls_context(None, pair[0], pair[1], verify=False), urlsplit(trial["url"])
    headers = {"Host": parts.netloc, "Connection": "close", **trial.get("headers", {})}
    request = f"GET {parts.path} HTTP/1.1\r\n" + "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    plain = socket.create_connection((parts.hostname, parts.port), _SECONDS)
    try:
        with contextlib.closing(plain), context.wrap_socket(plain) as secured:
            with contextlib.suppress(ConnectionError, ssl.SSLEOFError):  # Its alert may still be there to read.
                secured.sendall(f"{request}\r\n".encode())
            reply = secured.recv(64)
    except ssl.SSLError as error:
        if "ALERT" not in str(error):  # etcd refuses in the handshake.
            raise
        return False
    # A port that speaks only gRPC answers with something else, once it has accepted the client.
    status = reply.split()[1].decode("ascii", "replace") if reply.startswith(b"HTTP/1") else ""
    if not reply or status == "429" or status.startswith("5"):
        raise OSError(f"it gave {status or 'nothing'}")
    return status != "401"


def try_credentials(host: Host, trials: List[Json]) -> List[Any]:
    """Return whether each `url` accepts a client's `certificate` and `key`, or its `headers`; or else a problem."""
    verdicts: List[Any] = []
    for trial in trials:
        try:
            verdicts.append(_is_accepted(trial))
        except OSError as error:
            verdicts.append(f"it does not answer: {web.describe(error)}")
    return verdicts


def trial_claims(host: Host, server: Json) -> str:
    """Return the claims of a real token without its signature, for the controller to sign with either key."""
    api = connect(host, server)
    api.request("POST", _ACCOUNTS, json.dumps({"metadata": {"name": _ACCOUNT}}).encode(), _JSON)
    issued = api.request("POST", f"{_ACCOUNTS}/{_ACCOUNT}/token", b'{"spec": {"expirationSeconds": 3600}}', _JSON)
    if issued.status != 201:
        raise HostError(f"no token was given for kube-system/{_ACCOUNT}: {issued.problem()}")
    return issued.json()["status"]["token"].split(".")[1]


def end_trials(host: Host, server: Json) -> None:
    connect(host, server).request("DELETE", f"{_ACCOUNTS}/{_ACCOUNT}")


def _key_of(token: str) -> Optional[str]:
    try:
        return json.loads(base64.urlsafe_b64decode(token.split(".")[0] + "==").decode()).get("kid")
    except (AttributeError, ValueError):
        return None


def token_secrets(host: Host, server: Json) -> List[Json]:
    """Return each Secret that holds a service-account token, with the id of its key if the token names one."""
    path = "/api/v1/secrets?fieldSelector=type%3Dkubernetes.io/service-account-token"
    tokens = (
        (secret["metadata"], base64.b64decode((secret.get("data") or {}).get("token", "")).decode("ascii", "replace"))
        for secret in connect(host, server, timeout=60).items(path, page_size=100)
    )
    return [
        {"namespace": own["namespace"], "name": own["name"], "key": _key_of(token)} for own, token in tokens if token
    ]


def pods_with_tokens_of(host: Host, key: str) -> List[str]:
    """Return the pods of this node whose mounted token was signed with the key of this id."""
    roots = (parse_flags(argv).get("root-dir") for _pid, argv in command_lines("kubelet") if host.root == "/")
    tokens = tokens_of_pods(host, next(filter(None, roots), "/var/lib/kubelet"))
    return [pod for kind in tokens if kind["key"] == key for pod in kind["holders"]]

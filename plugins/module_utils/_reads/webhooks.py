"""Asks whether webhooks answer: by server-side dry runs, and by a TLS handshake with each backend."""

import base64
import json
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Dict, List, Optional

from .._portable import web
from .._portable.api import Api, connect, trimmed
from .._portable.apiserver import find_processes
from .._portable.compat import ignoring_os_errors
from .._portable.errors import HostError
from .._portable.host import Host
from .._portable.kubeconfig import credentials_for
from .._portable.processes import environment_of
from .no_proxy import bypasses, no_proxy_in

WIDTH = 32
# Go accepts a chain that ends at any certificate of the bundle. Python names this flag only from 3.10.
PARTIAL_CHAIN = 0x80000


def api_certificate(host: Host, server: Dict[str, Any]) -> Optional[str]:
    """Return the kubeconfig's client certificate, which tells who the installer is to the API."""
    pem = credentials_for(host, server).certificate or b""
    # The file may hold the key too.
    before, end, _rest = pem.partition(b"-----END CERTIFICATE-----")
    return (before[before.rfind(b"-----BEGIN") :] + end).decode() if end else None


def _pod_of(owner: Dict[str, Any]) -> Dict[str, Any]:
    pod, name = owner["spec"]["template"], owner["metadata"]["name"]
    reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "uid": owner["metadata"]["uid"]}
    pod["metadata"].update(generateName=f"{name}-", ownerReferences=[{**reference, "name": name, "controller": True}])
    return pod


def _body(api: Api, run: Dict[str, Any]) -> Optional[Dict[str, Any]]:
    """Return a dry run's body, or None if the object that it copies is missing. That never leaves the host."""
    if run["pod_of"]:
        owner = api.get(run["pod_of"])
        return owner and _pod_of(owner)
    if run["copy_of"]:
        stored = api.get(f"{run['path']}/{run['copy_of']}")
        return stored and {**stored, "metadata": trimmed(stored["metadata"], ["name", "labels", "annotations"])}
    return api.get(run["path"]) if run["method"] == "PUT" else run["body"]


def _dry_run(api: Api, run: Dict[str, Any]) -> Dict[str, Any]:
    headers = {"Content-Type": "application/merge-patch+json" if run["method"] == "PATCH" else "application/json"}
    if run["user"]:
        headers["Impersonate-User"] = run["user"]
        # A header for each group, which a dict can hold only under different spellings.
        headers.update(zip(("Impersonate-Group", "impersonate-group"), run["groups"]))
    body = _body(api, run)
    if body is None:
        return {"status": 404, "message": "", "late": False}
    path, started = f"{run['path']}?dryRun=All&timeout={run['seconds']}s", time.monotonic()
    try:
        response = api.request(run["method"], path, json.dumps(body).encode(), headers)
        status, message = response.status, response.problem() if response.status >= 300 else ""
    except HostError as error:  # At its deadline, the server may drop the connection.
        status, message = 0, str(error)
    return {"status": status, "message": message, "late": time.monotonic() - started > run["seconds"] - 0.1}


def _confirmed(api: Api, run: Dict[str, Any]) -> Dict[str, Any]:
    """Repeat a dry run whose call failed. One failure, such as of a pod that is being replaced, is no outage."""
    started, reply = time.monotonic(), _dry_run(api, run)
    return _dry_run(api, run) if reply["status"] == 500 and time.monotonic() - started < 2 else reply


def _handshake(target: Dict[str, Any], seconds: float) -> List[str]:
    try:
        context = web.tls_context(base64.b64decode(target["ca_bundle"]), None, None)
    except HostError:
        return ["untrusted", "its caBundle holds no certificate"]
    context.verify_flags |= PARTIAL_CHAIN
    try:
        with socket.create_connection((target["address"], target["port"]), seconds) as plain:
            context.wrap_socket(plain, server_hostname=target["name"]).close()
    except socket.timeout:
        return ["silent", f"it gave no answer within {seconds:g} s"]
    except (ssl.SSLError, ssl.CertificateError) as error:
        if isinstance(error, ssl.CertificateError) or "CERTIFICATE_VERIFY_FAILED" in str(error):
            return ["untrusted", f"its certificate is refused: {getattr(error, 'verify_message', error)}"]
        # It may want the API server's client certificate.
        return ["untested", f"the TLS handshake failed: {web.describe(error)}"]
    except (OSError, UnicodeError) as error:
        return ["down", f"the connection failed: {web.describe(error)}"]
    return ["up", ""]


def _is_rerouted(server: Dict[str, Any], target: Dict[str, Any]) -> bool:
    """Tell whether the API server would not connect to this backend as the host does."""
    for process in find_processes(server) if "listens" in server else []:
        with ignoring_os_errors():
            no_proxy = no_proxy_in(environment_of(process["id"].partition("@")[0]))
            if no_proxy is not None and not bypasses(no_proxy, target["name"], str(target["port"])):
                return True
    return False


def _reach(server: Dict[str, Any], target: Dict[str, Any], seconds: float, give_up: float) -> List[str]:
    if time.monotonic() > give_up:
        return ["untested", "too many other backends were slow"]
    outcome = _handshake(target, seconds)
    if outcome[0] not in ("silent", "down"):
        return outcome
    if target["outside"] and _is_rerouted(server, target):
        return ["untested", "the API server may reach it through its HTTPS_PROXY"]
    return _handshake(target, seconds)


def try_webhooks(
    host: Host, server: Dict[str, Any], targets: List[Dict[str, Any]], runs: List[Dict[str, Any]], seconds: float
) -> List[List[Any]]:
    """Return each target's state with the reason, and each dry run's answer. `seconds` bounds one handshake."""
    api = connect(host, server, timeout=max((run["seconds"] for run in runs), default=0) + 2)
    give_up = time.monotonic() + 5 * seconds
    with ThreadPoolExecutor(WIDTH) as shaking, ThreadPoolExecutor(WIDTH) as asking:
        states = shaking.map(lambda target: _reach(server, target, seconds, give_up), targets)
        answers = asking.map(lambda run: _confirmed(api, run), runs)
        return [list(states), list(answers)]

"""What bears on the kubelets' serving certificates, read in one go, and the approval of requests."""

from __future__ import absolute_import, division, print_function

import contextlib
import json
import ssl

from . import web
from .api import Api, trimmed
from .compat import quote, side_by_side, urlsplit
from .errors import HostError
from .host import Host
from .kubeconfig import credentials_for
from .workloads import is_approver, workloads_in

MYPY = False
if MYPY:
    from typing import Any, Dict, Iterator, List, Optional

    Object = Dict[str, Any]

GROUP = "/apis/certificates.k8s.io"
REQUEST_FIELDS = ["metadata.name", "metadata.uid", "metadata.creationTimestamp", "spec", "status"]
POD_FIELDS = ["metadata.name", "metadata.creationTimestamp", "metadata.deletionTimestamp", "spec.nodeName", "status"]
HANDSHAKES_AT_ONCE = 64
# In the order in which kubeadm's and Kubespray's API servers try them.
ADDRESS_TYPES = ("InternalIP", "ExternalIP")


def _requests_path(api):
    # type: (Api) -> str
    group = api.get(GROUP)
    if group is None:
        raise HostError("the API server does not serve %s" % GROUP)
    return "%s/%s/certificatesigningrequests" % (GROUP, group["preferredVersion"]["version"])


class _Prober(object):
    """Asks servers for their certificates. It has no credentials, and sends nothing but the handshake."""

    def __init__(self, authorities):
        # type: (Optional[bytes]) -> None
        self._strict, self._lax = web.tls_context(authorities, None, None), web.tls_context(authorities, None, None)
        self._strict.check_hostname = self._lax.check_hostname = False
        self._lax.verify_mode = ssl.CERT_NONE

    def server(self, address, port):
        # type: (str, int) -> Object
        try:
            try:
                return {"certificate": web.served_certificate(address, port, self._strict), "trusted": True}
            except ssl.SSLError as error:
                if "CERTIFICATE_VERIFY_FAILED" not in str(error):
                    raise
            return {"certificate": web.served_certificate(address, port, self._lax), "trusted": False}
        except EnvironmentError as error:
            # How Go's TLS server says that it has no certificate.
            if "ALERT_INTERNAL_ERROR" in str(error):
                return {"certificate": None}
            return {"problem": "%s port %s: %s" % (address, port, web.describe(error))}

    def kubelet(self, node):
        # type: (Object) -> Object
        status = node.get("status") or {}
        port = ((status.get("daemonEndpoints") or {}).get("kubeletEndpoint") or {}).get("Port")
        given = status.get("addresses") or []
        addresses = [entry["address"] for kind in ADDRESS_TYPES for entry in given if entry.get("type") == kind]
        return self.server(addresses[0], port) if port and addresses else {"problem": "it reports no address and port"}


def _pods_of(api, deployments):
    # type: (Api, List[Object]) -> List[Object]
    pods = []  # type: List[Object]
    for deployment in deployments:
        labels = (deployment["spec"].get("selector") or {}).get("matchLabels")
        if labels:
            selector = quote(",".join("%s=%s" % (key, value) for key, value in labels.items()))
            pods += api.items(
                "/api/v1/namespaces/%s/pods?labelSelector=%s" % (deployment["metadata"]["namespace"], selector)
            )
    return trimmed(pods, POD_FIELDS)


@contextlib.contextmanager
def _errors_as_refusals():
    # type: () -> Iterator[None]
    try:
        yield
    except HostError as error:
        raise HostError(str(error), "refused" if error.kind == "failed" else error.kind)


def serving_certificates(host, server, nodes, approvers):
    # type: (Host, Object, List[Object], List[Object]) -> Object
    """Return what the kubelets of these Nodes serve, the signing requests, and the pods of these Deployments."""
    credentials = credentials_for(host, server)
    api, prober = Api(credentials, server.get("url")), _Prober(credentials.authorities)
    served = side_by_side(prober.kubelet, nodes, HANDSHAKES_AT_ONCE)
    with _errors_as_refusals():
        requests, pods = trimmed(list(api.items(_requests_path(api))), REQUEST_FIELDS), _pods_of(api, approvers)
    url = urlsplit(api.server)
    return {
        "kubelets": dict(zip((node["metadata"]["name"] for node in nodes), served)),
        "requests": requests,
        "pods": pods,
        "api_server": prober.server(url.hostname or "", url.port or 443),
    }


def serving_state(host, server, node_fields, probed, approver):
    # type: (Host, Object, List[str], Optional[List[str]], Optional[Object]) -> Object
    """Add the Nodes and the approvers to `serving_certificates`. `probed` names the kubelets to ask, or is None."""
    api = Api(credentials_for(host, server), server.get("url"))
    with _errors_as_refusals():
        nodes = [trimmed(node, node_fields) for node in api.items("/api/v1/nodes")]
        found = (
            [item for item in workloads_in(api, **approver) if is_approver(item, approver["approver"])]
            if approver
            else []
        )
    asked = [node for node in nodes if probed is None or node["metadata"]["name"] in probed]
    return dict(serving_certificates(host, server, asked, found), nodes=nodes, deployments=found)


def _approve(api, path, judged, condition):
    # type: (Api, str, Object, Object) -> Optional[str]
    current = api.get(path)
    if current is None or (current["metadata"]["uid"], current["spec"]) != (judged["uid"], judged["spec"]):
        return "it was deleted or replaced after it was judged"
    if (current.get("status") or {}).get("conditions"):
        return "it was decided by another"
    # With the version that was just read, so the server refuses if the request has changed since.
    body = json.dumps(dict(current, status={"conditions": [condition]})).encode()
    response = api.request("PUT", "%s/approval" % path, body, {"Content-Type": "application/json"})
    if response.status not in (200, 404, 409):
        raise HostError("the approval of %s gave %s" % (judged["name"], response.problem()), "refused")
    return None if response.status == 200 else "it changed while it was approved"


def approve_requests(host, server, requests, message):
    # type: (Host, Object, List[Object], str) -> Dict[str, Optional[str]]
    """Approve requests that still have the `uid` and `spec` that were judged. Return None or why not, by name."""
    api = Api(credentials_for(host, server), server.get("url"))
    folder = _requests_path(api)
    condition = {"type": "Approved", "status": "True", "reason": "BelayVerified", "message": message}
    return {
        csr["name"]: _approve(api, "%s/%s" % (folder, quote(csr["name"], safe="")), csr, condition) for csr in requests
    }

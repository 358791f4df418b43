"""The copies of the CAs that the cluster publishes in ConfigMaps."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ....module_utils._portable.kubeconfig_text import with_authorities, without_secrets
from ....module_utils._portable.pem import public_view
from ..._kube.documents import dig
from ..._kube.x509.certificates import Pem, pem_of
from ..._kube.x509.chains import Chain
from ..._transport.fleet import Change, Request
from ..engine.api import ApiHosts

CLUSTER_INFO = "/api/v1/namespaces/kube-public/configmaps/cluster-info"
AUTHENTICATION = "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication"
_AUTHENTICATION_BUNDLES = ("client-ca-file", "requestheader-client-ca-file")
_ROOT_CAS = "/api/v1/configmaps?fieldSelector=metadata.name%3Dkube-root-ca.crt"

# Returns a bundle as it should be.
Wanted = Callable[[Chain], Chain]


def certificates_in(content: bytes) -> Chain:
    return pem_of("", public_view(content)).certificates


def _patch(api: ApiHosts, path: str, found: Any, data: dict[str, str]) -> None:
    patch = {"metadata": {"resourceVersion": found["metadata"]["resourceVersion"]}, "data": data}
    api.call(Change, "api_patch", path=path, patch=patch)


def update_cluster_info(api: ApiHosts, wanted: Wanted, check_mode: bool = False) -> bool:
    """Give joining nodes the wanted CAs, and tell whether they had others. The controller manager signs it anew."""
    found = api.call(Request, "api_get", path=CLUSTER_INFO)
    text = (dig(found, "data", "kubeconfig") or "").encode()
    present = next((pem_of("", view).certificates for view in without_secrets(text)["embedded"]), ())
    if not present or wanted(present) == present:
        return False
    if not check_mode:
        edited = with_authorities(text, Pem(wanted(present)).text.encode())
        _patch(api, CLUSTER_INFO, found, {"kubeconfig": edited.decode()})
    return True


def _authentication_bundles(found: Any) -> dict[str, Chain]:
    texts = {name: dig(found, "data", name) for name in _AUTHENTICATION_BUNDLES}
    return {name: certificates_in(text.encode()) for name, text in texts.items() if text}


def authentication_bundles(api: ApiHosts) -> dict[str, Chain]:
    """Return the CAs with which aggregated servers, the scheduler and the controller manager judge their clients."""
    return _authentication_bundles(api.call(Request, "api_get", path=AUTHENTICATION))


def prune_authentication(api: ApiHosts, wanted: Wanted) -> bool:
    """Take CAs out of that ConfigMap, and tell whether there were any. API servers only ever add to it."""
    found = api.call(Request, "api_get", path=AUTHENTICATION)
    bundles = _authentication_bundles(found).items()
    if data := {name: Pem(wanted(present)).text for name, present in bundles if wanted(present) != present}:
        _patch(api, AUTHENTICATION, found, data)
    return bool(data)


def bundles_of_pods(api: ApiHosts) -> dict[str, Chain]:
    """Return the CAs that pods are given, by namespace."""
    found = api.call(Request, "api_list", path=_ROOT_CAS, fields=["metadata.namespace", "data"])
    return {
        item["metadata"]["namespace"]: certificates_in((dig(item, "data", "ca.crt") or "").encode()) for item in found
    }

"""OpenShift's serving Secrets. Their keys stay on the host."""

from __future__ import absolute_import, division, print_function

import base64
import json

from .api import api_send, connect
from .errors import HostError
from .files import read_bytes
from .host import Host
from .paths import TRUST_DIR
from .pem import public_view
from .writes import put_record

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional

ANNOTATION = "service.alpha.openshift.io/"
# etcd holds a whole page in memory, and a Secret can have 1 MiB.
SECRETS_PER_PAGE = 50


def _annotation(item, name):
    # type: (Dict[str, Any], str) -> Optional[str]
    return (item["metadata"].get("annotations") or {}).get(ANNOTATION + name)


def serving_secrets(host, server, namespace=None):
    # type: (Host, Dict[str, Any], Optional[str]) -> List[Dict[str, Any]]
    """Return the Secrets that the signer made for a Service that still asks for them, and so will make again."""
    api, scope = connect(host, server, timeout=30), "/api/v1" + ("/namespaces/%s" % namespace if namespace else "")
    asked = {
        service["metadata"]["uid"]: _annotation(service, "serving-cert-secret-name")
        for service in api.items(scope + "/services")
    }
    found = []
    for secret in api.items(scope + "/secrets?fieldSelector=type%3Dkubernetes.io/tls", SECRETS_PER_PAGE):
        about, data = secret["metadata"], secret.get("data") or {}
        if asked.get(_annotation(secret, "originating-service-uid")) == about["name"]:
            entry = {name: about[name] for name in ("namespace", "name", "uid")}
            entry.update({name: public_view(base64.b64decode(data.get(name) or "")) for name in ("tls.crt", "tls.key")})
            found.append(dict(entry, created=about["creationTimestamp"]))
    return found


def _backup_of(uid):
    # type: (str) -> str
    return "%s/secret-%s.json" % (TRUST_DIR, uid)


def retire_secret(host, server, namespace, name, uid):
    # type: (Host, Dict[str, Any], str, str, str) -> str
    """Delete the Secret that was judged, so that the signer makes a new one. Returns the backup's path."""
    path = "/api/v1/namespaces/%s/secrets/%s" % (namespace, name)
    secret = connect(host, server).get(path)
    if secret is None or secret["metadata"]["uid"] != uid:
        raise HostError("the Secret %s/%s has changed since it was read" % (namespace, name), "changed")
    for field in ("uid", "resourceVersion", "selfLink", "creationTimestamp", "managedFields"):
        secret["metadata"].pop(field, None)
    put_record(host, _backup_of(uid), secret)
    api_send(host, server, "DELETE", path, {"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": {"uid": uid}})
    return _backup_of(uid)


def restore_secret(host, server, uid):
    # type: (Host, Dict[str, Any], str) -> None
    secret = json.loads((read_bytes(host, _backup_of(uid)) or b"").decode("utf-8"))
    api_send(host, server, "POST", "/api/v1/namespaces/%s/secrets" % secret["metadata"]["namespace"], secret, [409])

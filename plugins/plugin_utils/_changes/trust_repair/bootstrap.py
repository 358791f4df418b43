"""The credentials with which a node asks for a new certificate."""

from __future__ import annotations

import base64
import contextlib
import secrets
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from ..._kube.x509.certificates import rfc3339
from ..._transport.fleet import Change, HostFailure

SECRETS = "/api/v1/namespaces/kube-system/secrets"
# kubeadm lets this group ask for a node's certificate.
GROUP = "system:bootstrappers:kubeadm:default-node-token"


@dataclass(frozen=True)
class Credentials:
    token: str
    # Set where nobody else has the token, so that a request under this name can only be the node's.
    user: str = ""

    def kubeconfig(self, server: str, authorities: str) -> str:
        cluster = {"server": server, "certificate-authority-data": base64.b64encode(authorities.encode()).decode()}
        return yaml.safe_dump(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "clusters": [{"name": "cluster", "cluster": cluster}],
                "users": [{"name": "bootstrap", "user": {"token": self.token}}],
                "contexts": [{"name": "bootstrap", "context": {"cluster": "cluster", "user": "bootstrap"}}],
                "current-context": "bootstrap",
            }
        )


@contextlib.contextmanager
def bootstrap_token(call: Callable[..., Any], node: str, expires: float) -> Iterator[Credentials]:
    """It is deleted afterwards, and runs out by itself if this run dies."""
    public, private = (
        "".join(secrets.choice(string.ascii_lowercase + string.digits) for _each in range(n)) for n in (6, 16)
    )
    name = f"bootstrap-token-{public}"
    data = {
        "description": f"belay.k8s.repair_trust, for {node}",
        "token-id": public,
        "token-secret": private,
        "expiration": rfc3339(expires),
        "usage-bootstrap-authentication": "true",
        "auth-extra-groups": GROUP,
    }
    secret = {"metadata": {"name": name}, "type": "bootstrap.kubernetes.io/token", "stringData": data}
    call(Change, "api_send", method="POST", path=SECRETS, body=secret, tolerated=[409])
    try:
        yield Credentials(f"{public}.{private}", f"system:bootstrap:{public}")
    finally:
        with contextlib.suppress(HostFailure):
            call(Change, "api_send", method="DELETE", path=f"{SECRETS}/{name}", tolerated=[404])

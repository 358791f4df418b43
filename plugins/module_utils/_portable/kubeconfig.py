"""Credentials for the API. Hosts have no YAML parser, so their own kubectl reads the kubeconfig."""

from __future__ import absolute_import, division, print_function

import base64
import json
import os
import shlex

from .errors import HostError
from .host import Host

MYPY = False
if MYPY:
    from typing import Any, Dict, Optional

ADMIN_KUBECONFIG = "/etc/kubernetes/admin.conf"


class Credentials(object):
    def __init__(self, cluster, authorities, certificate, key, token):
        # type: (Dict[str, Any], Optional[bytes], Optional[bytes], Optional[bytes], Optional[str]) -> None
        self.server = cluster.get("server", "")  # type: str
        self.server_name = cluster.get("tls-server-name")  # type: Optional[str]
        self.insecure = bool(cluster.get("insecure-skip-tls-verify"))
        self.authorities, self.certificate, self.key, self.token = authorities, certificate, key, token


def load_credentials(host, default=ADMIN_KUBECONFIG):
    # type: (Host, str) -> Credentials
    path = os.path.expanduser(host.kubeconfig) if host.kubeconfig else host.path(default)
    with open(path, "rb") as file:  # kubectl takes a missing or forbidden file for an empty one.
        asked = (path, file.read())
    kubectl = host.kubectl or host.find_program("kubectl") or host.find_program("oc")
    if not kubectl:
        raise HostError("neither kubectl nor oc was found; set belay_kubectl")
    argv = [kubectl] if os.path.exists(kubectl) else shlex.split(kubectl)
    if os.path.basename(argv[0]) == "oc":  # OpenShift 3 calls the flag --config.
        argv = ["env", "KUBECONFIG=%s" % path] + argv + ["config", "view", "--raw", "--output=json"]
    else:
        argv += ["config", "view", "--raw", "--output=json", "--kubeconfig=%s" % path]
    if asked not in host.kubeconfigs:
        try:
            host.kubeconfigs[asked] = json.loads(host.run(argv, "kubectl config view").decode("utf-8"))
        except ValueError:
            raise HostError("%s did not print %s as JSON" % (kubectl, path))
    config = host.kubeconfigs[asked]

    def named(kind, name):
        # type: (str, Optional[str]) -> Dict[str, Any]
        for entry in config.get("%ss" % kind) or []:
            if entry["name"] == name:
                return entry[kind]
        raise HostError("%s has no %s named %r" % (path, kind, name or ""))

    def material(section, field):
        # type: (Dict[str, Any], str) -> Optional[bytes]
        if section.get("%s-data" % field):
            return base64.b64decode(section["%s-data" % field])
        if not section.get(field):
            return None
        name = section[field]
        with open(host.path(name) if os.path.isabs(name) else os.path.join(os.path.dirname(path), name), "rb") as file:
            return file.read()

    context = named("context", host.context or config.get("current-context"))
    cluster, user = named("cluster", context.get("cluster")), named("user", context.get("user"))
    for unsupported in ("exec", "auth-provider"):
        if user.get(unsupported):
            raise HostError(
                "%s signs in through %s; give a kubeconfig with a certificate or a token" % (path, unsupported)
            )
    if cluster.get("proxy-url"):
        raise HostError("%s sets proxy-url; give a kubeconfig that reaches the API server directly" % path)
    return Credentials(
        cluster,
        authorities=material(cluster, "certificate-authority"),
        certificate=material(user, "client-certificate"),
        key=material(user, "client-key"),
        token=user.get("token") or (material(user, "tokenFile") or b"").decode().strip() or None,
    )


def credentials_for(host, server):
    # type: (Host, Dict[str, Any]) -> Credentials
    return load_credentials(host, server.get("kubeconfig", ADMIN_KUBECONFIG))

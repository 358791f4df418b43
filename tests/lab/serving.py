"""Nodes, requests and an approver's objects for a Lab, which has no kubelets."""

from __future__ import annotations

import base64
import contextlib
import ipaddress
import json
import re
import socket
import ssl
import subprocess
import threading
from pathlib import Path

import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID

from plugins.module_utils._portable import dispatch
from plugins.module_utils._portable.changes import CHANGES
from plugins.module_utils._portable.host import Host
from plugins.module_utils._portable.reads import READS
from plugins.plugin_utils._transport.fleet import HostFailure

from .cluster import Lab, wait_for

REQUESTS = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
NODES = "/api/v1/nodes"
APPS = "/apis/apps/v1/namespaces/kube-system"
PODS = "/api/v1/namespaces/kube-system/pods"
APPROVER = "kubelet-csr-approver"
SERVING = "kubernetes.io/kubelet-serving"
USAGES = ("digital signature", "server auth")
CLOUD_TAINT = {"key": "node.cloudprovider.kubernetes.io/uninitialized", "value": "true", "effect": "NoSchedule"}
NO_NETWORK = "container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady"
# With no kubelets, the node lifecycle controller would taint every node as unreachable.
CONTROLLERS = "--controllers=deployment,replicaset,daemonset,serviceaccount,csrsigning"


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


def _general_name(value):
    if not isinstance(value, str):
        return value
    try:
        return x509.IPAddress(ipaddress.ip_address(value))
    except ValueError:
        return x509.DNSName(value)


def request_pem(node, sans, groups=("system:nodes",), key=None, extension=None) -> bytes:
    parts = [*((NameOID.ORGANIZATION_NAME, it) for it in groups), (NameOID.COMMON_NAME, f"system:node:{node}")]
    builder = x509.CertificateSigningRequestBuilder(x509.Name([x509.NameAttribute(*part) for part in parts]))
    if sans:
        builder = builder.add_extension(x509.SubjectAlternativeName(list(map(_general_name, sans))), critical=False)
    if extension:
        builder = builder.add_extension(extension, critical=True)
    return builder.sign(key or new_key(), hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


def request_object(name, pem, usages=USAGES, signer=SERVING) -> dict:
    spec = {
        "request": base64.b64encode(pem).decode(),
        "usages": list(usages),
        **({"signerName": signer} if signer else {}),
    }
    return {"metadata": {"name": name}, "spec": spec}


def file_request(lab: Lab, name, node, sans, key=None, user=None, path=REQUESTS, **spec) -> None:
    """As that node, or as `user`."""
    headers = {"Impersonate-User": user or f"system:node:{node}", "Impersonate-Group": "system:nodes"}
    body = request_object(name, request_pem(node, sans, key=key), **spec)
    status, reply = lab.api.request("POST", path, body, headers)
    assert status == 201, reply


def decide(lab: Lab, name: str, kind: str, reason: str = "") -> None:
    """A stand-in for the approver: it writes the condition that the approver would."""
    item = lab.api.ok("GET", f"{REQUESTS}/{name}")
    item["status"] = {"conditions": [{"type": kind, "status": "True", "message": f"Not complying. Reason: {reason}"}]}
    lab.api.ok("PUT", f"{REQUESTS}/{name}/approval", item)


def certificate_of(lab: Lab, name: str, path: str = REQUESTS) -> bytes:
    return base64.b64decode(wait_for(name, lambda: lab.api.ok("GET", f"{path}/{name}")["status"].get("certificate")))


def decided(lab: Lab, path: str = REQUESTS) -> set[str]:
    return {item["metadata"]["name"] for item in lab.api.items(path) if item["status"].get("conditions")}


def add_node(lab: Lab, name, taints=(), labels=None, address=None, network=True, cordoned=False, kubelet=None) -> None:
    """Without a `kubelet` it reports no port, so its address is never contacted."""
    ready = {"type": "Ready", "status": str(network), "message": "" if network else NO_NETWORK}
    room = {"cpu": "64", "memory": "64Gi", "pods": "1000"}
    addresses = [("Hostname", name), ("InternalIP", kubelet.address if kubelet else address)]
    status = {"capacity": room, "allocatable": room, "conditions": [ready]}
    status["addresses"] = [{"type": kind, "address": value} for kind, value in addresses if value]
    status["daemonEndpoints"] = {"kubeletEndpoint": {"Port": kubelet.port if kubelet else 0}}
    labels = {"kubernetes.io/os": "linux", **(labels or {})}
    lab.api.ok("POST", NODES, {"metadata": {"name": name, "labels": labels}, "status": status})
    not_ready = [] if network else [{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}]
    lab.api.ok("PATCH", f"{NODES}/{name}", {"spec": {"taints": [*taints, *not_ready], "unschedulable": cordoned}})


def workload(name=APPROVER, image="registry.invalid/kubelet-csr-approver:v1.1.0", env=None, **spec) -> dict:
    container = {"name": "main", "image": image, "env": [{"name": k, "value": v} for k, v in (env or {}).items()]}
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container], **spec}}
    return {"metadata": {"name": name}, "spec": {"selector": {"matchLabels": {"app": name}}, "template": template}}


def approver_pod(lab: Lab) -> dict:
    """Once the scheduler has placed it, or given up."""

    def judged():
        return next((pod for pod in lab.api.items(PODS) if pod["status"].get("conditions")), None)

    return wait_for("the scheduler's verdict", judged)


def report_container(lab: Lab, state: dict, restarts: int = 0) -> None:
    """A stand-in for the kubelet: it writes the status of the approver's pod."""
    pod, ready = approver_pod(lab), "running" in state
    container = {"name": "main", "image": "registry.invalid/a:1", "imageID": "", "ready": ready, "state": state}
    status = {
        "conditions": [{"type": "Ready", "status": str(ready)}],
        "containerStatuses": [{**container, "restartCount": restarts}],
    }
    lab.api.ok("PATCH", f"{PODS}/{pod['metadata']['name']}/status", {"status": status})


def clear(lab: Lab) -> None:
    def emptied():
        for path in (f"{APPS}/deployments", f"{APPS}/daemonsets", f"{APPS}/replicasets", PODS, NODES, REQUESTS):
            lab.api.ok("DELETE", path, {"gracePeriodSeconds": 0})
        return not any(list(lab.api.items(path)) for path in (f"{APPS}/replicasets", PODS))

    wait_for("an empty cluster", emptied)


def pasted(fix: str, index: int = 0) -> dict:
    """A block of settings in a finding's fix."""
    return yaml.safe_load(re.findall(r"(?:^ .*\n?)+", fix, re.MULTILINE)[index])


def host_at(folder, **settings) -> Host:
    def run(argv):
        done = subprocess.run(argv, capture_output=True)
        return done.returncode, done.stdout, done.stderr

    return Host(run, {**settings, "root": str(folder)})


def caller(lab: Lab):
    """Runs the host's operations in this process."""

    def call(request):
        wire = json.loads(json.dumps(request.wire))
        reply = dispatch.answer(host_at(lab.hosts[0].root), wire, {**READS, **CHANGES}, None)
        if "error" in reply:
            raise HostFailure("cp1", reply["error"], reply["kind"])
        return reply["value"]

    return call


class Kubelet(contextlib.AbstractContextManager):
    """A stand-in for a kubelet's port. Until it has a certificate, it sends the alert that Go's TLS server does."""

    def __init__(self, folder: Path) -> None:
        self._listener, self._folder, self._context = socket.create_server(("127.0.0.1", 0)), folder, None
        self.address, self.port = self._listener.getsockname()
        threading.Thread(target=self._serve, daemon=True).start()

    def install(self, certificate: bytes, key) -> None:
        path, form = self._folder / f"{self.port}.pem", serialization.PrivateFormat.PKCS8
        path.write_bytes(
            certificate + key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())
        )
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._context.load_cert_chain(path)

    def _serve(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                with self._listener.accept()[0] as connection, contextlib.suppress(OSError):
                    if self._context:
                        self._context.wrap_socket(connection, server_side=True).close()
                    else:
                        connection.recv(8192)
                        connection.sendall(bytes([21, 3, 3, 0, 2, 2, 80]))

    def __exit__(self, *_exception) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

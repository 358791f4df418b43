"""OpenShift 3's layout around the oldest API server that can be had. The hosts' modules run on Python 2.7."""

from __future__ import annotations

import base64
import contextlib
import shlex
import ssl
import sys
import threading
from collections.abc import Iterator

import yaml

from . import binaries, origin_node, pki
from .client import Client
from .cluster import Lab
from .layouts import MASTER, OpenShift, Root

BOOTSTRAPPER = "system:serviceaccount:openshift-infra:node-bootstrapper"
ANNOTATION = "service.alpha.openshift.io/"
CONSOLE = "/api/v1/namespaces/openshift-web-console"
SECRET = f"{CONSOLE}/secrets/webconsole-serving-cert"
RBAC = "rbac.authorization.k8s.io"
ENCRYPTION_FILE = f"{MASTER}/encryption-config.yaml"


class OpenShiftLab:
    """On a Lab of one server. Its hosts are named by address."""

    def __init__(self, lab: Lab, encryption: str, ca: pki.Pair | None = None) -> None:
        self.lab, self._host = lab, lab.hosts[0]
        self.master = Root("master.example.com", self._host.root, self._host.address)
        self.worker = Root("node.example.com", lab.folder / "worker", f"{lab.network}.21")
        self.files = OpenShift([self.master], [self.worker], port=6443, ca=ca)
        etcd = {"ca": "etcd/ca.crt", "certFile": "apiserver-etcd-client.crt", "keyFile": "apiserver-etcd-client.key"}
        self.files.more_config = {
            "etcdClientInfo": {**{key: f"{lab.cert_dir}/{name}" for key, name in etcd.items()}, "urls": [lab.etcd_url]},
            "kubernetesMasterConfig": {
                "apiServerArguments": {"experimental-encryption-provider-config": [ENCRYPTION_FILE]}
            },
        }
        self.files.write_config()
        self.master.write(ENCRYPTION_FILE, encryption)
        self.master.write(f"{MASTER}/tokens.csv", f"bootstrapper-token,{BOOTSTRAPPER},1\n")
        pod = yaml.safe_load(self._host.manifest.read_bytes())
        pod["spec"]["volumes"].append({"name": "master", "hostPath": {"path": MASTER}})
        pod["spec"]["containers"][0]["volumeMounts"].append({"name": "master", "mountPath": MASTER})
        self._host.manifest.write_text(yaml.safe_dump(pod))
        self.restart_master()
        self._populate()

    def restart_master(self) -> None:
        names = {
            "tls-cert-file": "master.server.crt",
            "tls-private-key-file": "master.server.key",
            "client-ca-file": self.files.client_ca,
            "token-auth-file": "tokens.csv",
            "encryption-provider-config": "encryption-config.yaml",
        }
        self._host.set_flags({"etcd-prefix": "kubernetes.io", **{flag: f"{MASTER}/{it}" for flag, it in names.items()}})
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(cadata=self.files.bundle.decode())
        (self.lab.folder / "admin.pem").write_bytes(self.files.admin.pem)
        context.load_cert_chain(self.lab.folder / "admin.pem")
        self.api = self._host.client = Client(self._host.address, context)
        self.lab.restart()
        folder = self.master.path(MASTER)
        signer = [f"--cluster-signing-cert-file={folder}/ca.crt", f"--cluster-signing-key-file={folder}/ca.key"]
        self.lab.start_controller_manager(
            "--controllers=csrsigning", "--port=0", f"--kubeconfig={folder}/admin.kubeconfig", *signer
        )

    def _populate(self) -> None:
        role = {"apiGroup": RBAC, "kind": "ClusterRole", "name": "system:node-bootstrapper"}
        binding = {"metadata": {"name": "b"}, "roleRef": role, "subjects": [{"kind": "User", "name": BOOTSTRAPPER}]}
        self.api.ok("POST", f"/apis/{RBAC}/v1/clusterrolebindings", binding)
        for name in self.files.hosts:
            self.api.ok("POST", "/api/v1/nodes", {"metadata": {"name": name}})
        self.api.ok("POST", "/api/v1/namespaces", {"metadata": {"name": CONSOLE.rpartition("/")[2]}})
        self.api.ok(
            "POST",
            f"{CONSOLE}/serviceaccounts",
            {"metadata": {"name": "default"}, "automountServiceAccountToken": False},
        )
        asks = {f"{ANNOTATION}serving-cert-secret-name": SECRET.rpartition("/")[2]}
        service = {"metadata": {"name": "webconsole", "annotations": asks}, "spec": {"ports": [{"port": 443}]}}
        self._service = self.api.ok("POST", f"{CONSOLE}/services", service)["metadata"]["uid"]
        self._reconcile()

    def _reconcile(self) -> None:
        """What OpenShift's service signer and the console's ReplicaSet would do."""
        if self.api.request("GET", SECRET)[0] == 404:
            pair = pki.issue("webconsole", self.files.service_signer)
            data = {
                "tls.crt": base64.b64encode(pair.certificate_pem).decode(),
                "tls.key": base64.b64encode(pair.key_pem).decode(),
            }
            about = {
                "name": SECRET.rpartition("/")[2],
                "annotations": {f"{ANNOTATION}originating-service-uid": self._service},
            }
            self.api.ok("POST", f"{CONSOLE}/secrets", {"metadata": about, "type": "kubernetes.io/tls", "data": data})
        if not self.pods():
            owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "r", "uid": "1", "controller": True}
            volume = {"name": "tls", "secret": {"secretName": SECRET.rpartition("/")[2]}}
            spec = {"containers": [{"name": "c", "image": "console"}], "volumes": [volume]}
            about = {"generateName": "webconsole-", "ownerReferences": [owner]}
            name = self.api.ok("POST", f"{CONSOLE}/pods", {"metadata": about, "spec": spec})["metadata"]["name"]
            self.api.ok(
                "PATCH",
                f"{CONSOLE}/pods/{name}/status",
                {"status": {"conditions": [{"type": "Ready", "status": "True"}]}},
            )

    def pods(self) -> list[str]:
        return [pod["metadata"]["name"] for pod in self.api.items(f"{CONSOLE}/pods")]

    @contextlib.contextmanager
    def controllers(self) -> Iterator[None]:
        done = threading.Event()

        def run() -> None:
            while not done.wait(0.5):
                self._reconcile()

        thread = threading.Thread(target=run)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def inventory(self) -> str:
        def line(host: Root) -> str:
            restart = shlex.join([sys.executable, origin_node.__file__, str(host.folder), host.name])
            names = f"{host.address} openshift_hostname={host.name}"
            return f'{names} belay_root={host.folder} belay_kubelet_restart_command="{restart}"'

        return (
            "[OSEv3:children]\nmasters\nnodes\netcd\n"
            f"[OSEv3:vars]\ndeployment_type=origin\nansible_connection=local\nansible_python_interpreter={binaries.python('2.7')}\n"
            f"[masters]\n{self.master.address}\n[etcd]\n{self.master.address}\n[nodes]\n{line(self.master)}\n{line(self.worker)}\n"
        )

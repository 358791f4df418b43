"""A loopback lab with all that names an endpoint, and move_endpoint run on it within this process."""

from __future__ import annotations

import contextlib
import json
import socket
import threading

import yaml

from plugins.module_utils._portable import dispatch
from plugins.module_utils._portable.changes import CHANGES, GUARD
from plugins.module_utils._portable.reads import READS
from plugins.plugin_utils._changes.endpoint.move import EndpointMove
from plugins.plugin_utils._changes.engine.change import ChangeRun
from plugins.plugin_utils._changes.engine.narration import Narrator
from plugins.plugin_utils._model.changes import ENDPOINT_MOVE
from tests.fake.ansible import FakeAnsible

from . import layouts
from .cluster import KUBEADM_CONFIG, Lab, wait_for
from .serving import host_at

SYSTEM = "/api/v1/namespaces/kube-system/configmaps"
CLUSTER_INFO = "/api/v1/namespaces/kube-public/configmaps/cluster-info"
CILIUM = "/apis/apps/v1/namespaces/kube-system/daemonsets/cilium"
ADMIN, SECRET = "/etc/kubernetes/admin.conf", "0123456789abcdef"


class Balancer(contextlib.AbstractContextManager):
    """Passes connections on to one server."""

    def __init__(self, address: str, server: str) -> None:
        self._listener, self._server = socket.create_server((address, 0)), (server, 6443)
        self.address, self.port = self._listener.getsockname()
        self.endpoint = f"{self.address}:{self.port}"
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(self._server)
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=self._copy, args=pair, daemon=True).start()

    @staticmethod
    def _copy(source: socket.socket, sink: socket.socket) -> None:
        with source, contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def __exit__(self, *_exception: object) -> None:
        with self._listener:
            self._listener.shutdown(socket.SHUT_RDWR)


class Killed(BaseException):
    pass


class MovingLab:
    """The lab's one member, with a controller manager that signs cluster-info. It has no kubelet."""

    def __init__(self, lab: Lab) -> None:
        self.lab, self.api, self.host = lab, lab.api, lab.hosts[0]
        self.host.write(f"{lab.cert_dir}/ca.key", lab.authority.key_pem)
        lab.start_controller_manager("--controllers=bootstrapsigner")
        token = {"token-id": "abcdef", "token-secret": SECRET, "usage-bootstrap-signing": "true"}
        secret = {"metadata": {"name": "bootstrap-token-abcdef"}, "type": "bootstrap.kubernetes.io/token"}
        self.api.ok("POST", "/api/v1/namespaces/kube-system/secrets", {**secret, "stringData": token})
        # Until then, the controller manager may not have read admin.conf.
        self.put(CLUSTER_INFO, {"data": {"kubeconfig": "{}"}})
        self._await_signature()
        self._admin = self.host.path(ADMIN).read_text()
        # As kubectl has printed them. Starting it takes longer than all the rest.
        self._kubeconfigs: dict = {}
        self.output: list[str] = []

    def put(self, path: str, item: dict) -> None:
        folder, _slash, name = path.rpartition("/")
        self.api.request("DELETE", path)
        self.api.ok("POST", folder, {"metadata": {"name": name}, **item})

    def install(self, endpoint: str) -> None:
        """Point everything at this endpoint, and forget any move."""
        url, (address, port) = f"https://{endpoint}", endpoint.split(":")
        self.host.write(ADMIN, self._admin.replace(f"https://{self.host.address}:6443", url))
        both = yaml.safe_load(layouts.kubeconfig(url, layouts.pems(self.lab.authority), {"token": SECRET}))
        both["clusters"].append({"name": "another", "cluster": {"server": "https://192.0.2.200:6443"}})
        self.host.write("/root/.kube/config", yaml.safe_dump(both))
        stored = {
            "apiVersion": "kubeadm.k8s.io/v1beta4",
            "kind": "ClusterConfiguration",
            "controlPlaneEndpoint": endpoint,
        }
        self.host.write("/etc/kubernetes/kubeadm-config.yaml", yaml.safe_dump(stored))
        self.put(KUBEADM_CONFIG, {"data": {"ClusterConfiguration": yaml.safe_dump(stored)}})
        public = yaml.safe_dump({"clusters": [{"name": "", "cluster": {"server": url}}]})
        self.put(CLUSTER_INFO, {"data": {"kubeconfig": public}})
        self.put(f"{SYSTEM}/kube-proxy", {"data": {"kubeconfig.conf": public}})
        pair = {"KUBERNETES_SERVICE_HOST": address, "KUBERNETES_SERVICE_PORT": port}
        self.put(f"{SYSTEM}/kubernetes-services-endpoint", {"data": pair})
        env = [{"name": name, "value": value} for name, value in {**pair, "PASSWORD": SECRET}.items()]
        pod = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "a", "image": "a", "env": env}]}}
        self.put(CILIUM, {"spec": {"selector": {"matchLabels": {"a": "b"}}, "template": pod}})
        for record in self.host.path(ENDPOINT_MOVE.folder).glob("*.json"):
            record.unlink()
        self._await_signature()

    def _await_signature(self) -> None:
        wait_for("signature", lambda: len(self.api.ok("GET", CLUSTER_INFO)["data"]) == 2, 60)

    def endpoints(self) -> dict[str, str]:
        """Return what each place names, by a way that the collection does not share."""

        def server(text: str) -> str:
            return yaml.safe_load(text)["clusters"][0]["cluster"]["server"].removeprefix("https://")

        def data(path: str) -> dict:
            return self.api.ok("GET", path)["data"]

        def file(path: str) -> str:
            return self.host.path(path).read_text()

        env = self.api.ok("GET", CILIUM)["spec"]["template"]["spec"]["containers"][0]["env"]
        return {
            "admin.conf": server(file(ADMIN)),
            "root's": server(file("/root/.kube/config")),
            "kubeadm's file": yaml.safe_load(file("/etc/kubernetes/kubeadm-config.yaml"))["controlPlaneEndpoint"],
            "kubeadm-config": yaml.safe_load(data(KUBEADM_CONFIG)["ClusterConfiguration"])["controlPlaneEndpoint"],
            "cluster-info": server(data(CLUSTER_INFO)["kubeconfig"]),
            "kube-proxy": server(data(f"{SYSTEM}/kube-proxy")["kubeconfig.conf"]),
            "Calico": ":".join(data(f"{SYSTEM}/kubernetes-services-endpoint").values()),
            "Cilium": ":".join(entry["value"] for entry in env[:2]),
        }

    def move(self, check_mode: bool = False, dies_after: int = 0, **variables: object) -> dict:
        """With `dies_after`, nothing reaches the host after so many changes."""
        changes = 0

        def transport(_module: str, batches: dict[str, str], _seconds: float) -> dict[str, str]:
            nonlocal changes
            batch, replies = json.loads(batches["cp1"]), []
            host = host_at(self.host.root, **batch["host"])
            host.kubeconfigs = self._kubeconfigs
            for request in batch["requests"]:
                if dies_after and changes >= dies_after:
                    raise Killed
                changes += request["operation"] in CHANGES and request["operation"] != "program_state"
                replies.append(dispatch.answer(host, request, {**READS, **CHANGES}, GUARD))
            self.replies += json.dumps(replies)
            return {"cp1": json.dumps(replies)}

        self.output, self.replies = [], ""
        group = "kube_control_plane" if "belay_kubespray_version" in variables else "control_plane"
        ansible = FakeAnsible({group: ["cp1"]}, {"cp1": self.host.variables()}, {"belay_timeout": 30, **variables})
        narrator = Narrator(lambda text, _tone: self.output.append(text))
        return EndpointMove(ChangeRun(ansible.context(transport), ENDPOINT_MOVE, ["cp1"], narrator)).run(check_mode)

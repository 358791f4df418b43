"""Nodes, Services and webhook backends in a loopback lab, and the collection's checks run on them in this process.

Cluster IPs are loopback addresses, on which the backends listen: a stand-in for kube-proxy and the pod network.
"""

from __future__ import annotations

import base64
import contextlib
import functools
import itertools
import json
import random
import shlex
import socket
import subprocess
from collections.abc import Iterator, Sequence

from plugins.module_utils._portable import dispatch
from plugins.module_utils._portable.changes import CHANGES
from plugins.module_utils._portable.host import Host
from plugins.module_utils._portable.reads import READS
from plugins.plugin_utils._analysis.webhooks.admission import Admission
from plugins.plugin_utils._analysis.webhooks.survey import admission_of
from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._kube.static_pod import StaticPod
from plugins.plugin_utils._model import cluster as model
from plugins.plugin_utils._model.control_plane import ControlPlaneHost
from plugins.plugin_utils._model.operation import Operation
from plugins.plugin_utils._model.run import GuardOptions, Run
from plugins.plugin_utils._observe import api as observed
from plugins.plugin_utils._observe.observer import read_admission
from plugins.plugin_utils._observe.webhooks import read_configurations
from plugins.plugin_utils._report.report import Report
from plugins.plugin_utils._transport.fleet import Fleet
from tests.fake.result import judged_with

from . import pki, webhook
from .client import NO_ANSWER, Client
from .cluster import Lab, wait_for
from .stock_webhooks import Configuration, hook, rule

API = "/apis/admissionregistration.k8s.io/v1"
KINDS = ("mutatingwebhookconfigurations", "validatingwebhookconfigurations")
NODES = ("cp1", "n1", "n2")
MARKED = (
    "/api/v1/namespaces/marker/podtemplates?dryRun=All",
    {"metadata": {"name": "marker"}, "template": {"spec": {"containers": [{"name": "a", "image": "a"}]}}},
)


def judged(admission: Admission | Unknown, operation: Operation) -> Report:
    return judged_with(admission_of, admission, "webhooks.*", Run(operation, model.Cluster()))


def observed_run(transport, operation: Operation, version: str, flags=None, new_members=(), **options) -> Run:
    """Return a run of kubeadm, with the admission control that this transport finds."""
    members = [ControlPlaneHost("server", StaticPod(flags or {}, version=parse_version(version)))]
    members += map(ControlPlaneHost, new_members)
    plan = functools.partial(Run, operation, options=GuardOptions(**options))
    api = observed.Api(Fleet(transport, lambda host: {}), {"server": {}}, 60)
    return plan(read_admission(api, plan, model.Cluster({member.name: member for member in members})))


def alarms(report: Report) -> set[str]:
    """Everything above info, such as `error blocks_request` or `unknown denied`."""
    found = {(it.finding.severity.value, it.id) for it in report.findings}
    found |= {("unknown", it.id) for it in report.outcomes if it.reason}
    return {f"{level} {check.partition('.')[2]}" for level, check in found if level != "info"}


class Cluster:
    def __init__(self, lab: Lab, network: str) -> None:
        self.lab, self.api, self.version = lab, lab.api, lab.version
        self._addresses = (f"{network}.{number}" for number in itertools.count(10))
        self._cleanup, self._outputs = contextlib.ExitStack(), {}
        self._host = Host(self._run, {"root": str(lab.hosts[0].root)})
        for name in NODES:
            node = {"metadata": {"name": name}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}}
            self.api.ok("POST", "/api/v1/nodes", node)
        self._markers = itertools.count()
        self.namespace("kube-system")
        # Gatekeeper leaves this namespace out, so its timeouts do not slow `settle`.
        self.namespace("marker", {"admission.gatekeeper.sh/ignore": "yes"})

    def _run(self, argv: list[str]) -> tuple[int, bytes, bytes]:
        if tuple(argv) not in self._outputs:  # It is always kubectl, reading the same kubeconfig.
            self._outputs[tuple(argv)] = subprocess.run(argv, check=True, capture_output=True).stdout
        return 0, self._outputs[tuple(argv)], b""

    def ask(self, *requests: tuple[str, dict]) -> list:
        wire = [json.dumps({"operation": name, "arguments": {"server": {}, **rest}}) for name, rest in requests]
        replies = [dispatch.answer(self._host, json.loads(it), {**READS, **CHANGES}, None) for it in wire]
        return [Unknown(reply["error"]) if "error" in reply else reply["value"] for reply in replies]

    def write(self, edits: list[dict]) -> bool:
        (written,) = self.ask(("edit_webhook_configurations", {"edits": edits}))
        return written

    def _transport(self, _module: str, batches: dict, _seconds: float) -> dict:
        requests = json.loads(batches["server"])["requests"]
        return {"server": json.dumps([dispatch.answer(self._host, request, READS, None) for request in requests])}

    def read_configurations(self) -> dict:
        return read_configurations(observed.Api(Fleet(self._transport, lambda host: {}), {"server": {}}, 60))

    def observe(self, name: str = "scale", new_members: Sequence[str] = (), **facts: object) -> Admission:
        operation = Operation("kubeadm", name, **{"nodes": NODES, **facts})
        run = observed_run(self._transport, operation, self.version, new_members=new_members)
        return admission_of(run.cluster, run)

    def report(self, name: str = "scale", **facts: object) -> Report:
        return judged(self.observe(name, **facts), Operation("kubeadm", name))

    def create(self, path: str, body: dict) -> None:
        """An object that `reset` removes."""
        self.api.ok("POST", path, body)
        self._cleanup.callback(self.api.request, "DELETE", f"{path}/{body['metadata']['name']}?gracePeriodSeconds=0")

    def namespace(self, name: str, labels: dict | None = None) -> None:
        self.api.request("POST", "/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        self.api.request("POST", f"/api/v1/namespaces/{name}/serviceaccounts", {"metadata": {"name": "default"}})

    def backend(
        self,
        namespace: str = "policy",
        nodes: Sequence[str] = ("n1", "n2"),
        review: webhook.Review = lambda _request: None,
        listens: str = "tls",
        days: int = 1,
    ) -> dict:
        """A Service with a pod on each node; returns its clientConfig. `listens` is tls, silently or not."""
        address, metadata = next(self._addresses), {"name": "hook", "labels": {"app": "hook"}}
        # The API server keeps its connections by Service and port, and would reuse one to an earlier backend.
        port = 9000 + int(address.rpartition(".")[2])
        self.namespace(namespace)
        spec = {"clusterIP": address, "selector": metadata["labels"], "ports": [{"port": port}]}
        self.create(f"/api/v1/namespaces/{namespace}/services", {"metadata": metadata, "spec": spec})
        for node in nodes:
            pod = {"nodeName": node, "containers": [{"name": "hook", "image": "hook"}]}
            self.create(f"/api/v1/namespaces/{namespace}/pods", {"metadata": {**metadata, "name": node}, "spec": pod})
        endpoints = {
            "metadata": {"name": "hook", "labels": {"kubernetes.io/service-name": "hook"}},
            "addressType": "IPv4",
            "ports": [{"port": port}],
            # Documentation addresses, since the API refuses loopback here. Only the cluster IP is contacted.
            "endpoints": [{"addresses": [f"203.0.113.{n + 1}"], "nodeName": node} for n, node in enumerate(nodes)],
        }
        self.create(f"/apis/discovery.k8s.io/v1/namespaces/{namespace}/endpointslices", endpoints)
        if listens == "tls" and nodes:
            pair = pki.issue("hook", self.lab.authority, names=[f"hook.{namespace}.svc"], days=days)
            server = webhook.serve(self.lab, pair, (address, port), review)
            self._cleanup.callback(server.server_close)
            self._cleanup.callback(server.shutdown)
        elif listens == "silently":
            self._cleanup.enter_context(socket.create_server((address, port), backlog=512))
        bundle = base64.b64encode(self.lab.authority.certificate_pem).decode()
        return {"service": {"namespace": namespace, "name": "hook", "port": port}, "caBundle": bundle}

    def register(self, *configurations: Configuration) -> None:
        for kind, name, webhooks in configurations:
            self.api.ok(
                "POST", f"{API}/{kind}webhookconfigurations", {"metadata": {"name": name}, "webhooks": webhooks}
            )
        self.settle()

    def validate(self, *webhooks: dict) -> None:
        self.register(("validating", "policy", list(webhooks)))

    def configurations(self) -> dict[tuple[str, str], list | None]:
        return {
            (kind, item["metadata"]["name"]): item.get("webhooks")
            for kind in KINDS
            for item in self.api.items(f"{API}/{kind}")
        }

    def settle(self) -> None:
        """The server learns of configurations by a watch, which a later write of each kind has passed through too."""
        for kind in KINDS:
            marker = f"marker-{next(self._markers)}.example.com"
            absent = {"service": {"namespace": "marker", "name": "absent"}}
            webhooks = [hook(absent, rule("podtemplates"), name=marker)]
            self.api.ok("POST", f"{API}/{kind}", {"metadata": {"name": "0-marker"}, "webhooks": webhooks})
            wait_for("the marker", lambda marker=marker: marker in str(self.api.request("POST", *MARKED)[1]))
            self.api.ok("DELETE", f"{API}/{kind}/0-marker")

    def paste(self, fix: str) -> None:
        """Run the commands of a fix."""
        commands = [shlex.split(line) for line in fix.splitlines() if line.startswith("  kubectl ")]
        assert commands, fix
        for command in commands:
            argv = [self.lab.bin / "kubectl", f"--kubeconfig={self.lab.kubeconfig}", *command[1:]]
            subprocess.run([*argv, f"--cache-dir={self.lab.folder}/cache"], check=True, capture_output=True)
        self.settle()

    def register_node(self, name: str, server: int = 0) -> int:
        """The status of a kubelet's first write, made with a deadline of 10 s. 0 if the connection is dropped."""
        headers = {"Impersonate-User": f"system:node:{name}", "Impersonate-Group": "system:nodes"}
        self._cleanup.callback(self.api.request, "DELETE", f"/api/v1/nodes/{name}")
        client = Client(self.lab.hosts[server].address, self.lab.tls)
        try:
            return client.request("POST", "/api/v1/nodes?timeout=10s", {"metadata": {"name": name}}, headers)[0]
        except NO_ANSWER:
            return 0

    def reset(self) -> None:
        for kind in (*KINDS, "validatingadmissionpolicybindings", "validatingadmissionpolicies"):
            self.api.request("DELETE", f"{API}/{kind}")
        self.settle()
        self._cleanup.close()
        self.version = self.lab.version


@contextlib.contextmanager
def cluster(servers: int = 1, **options: object) -> Iterator[Cluster]:
    network = f"127.{random.SystemRandom().randint(1, 254)}.{random.SystemRandom().randint(0, 255)}"
    flags = {"service-cluster-ip-range": f"{network}.0/24", "enable-admission-plugins": "NodeRestriction"}
    with Lab(servers, layout="kubeadm", flags=flags, **options) as lab:
        yield Cluster(lab, network)

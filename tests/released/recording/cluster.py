"""A loopback lab with all that the checks read: Nodes, kubelets' files, workloads, budgets and webhooks."""

from __future__ import annotations

import base64
import gzip
import json
import time

import yaml

from tests.lab import admission, layouts, pki, serving
from tests.lab import stock_webhooks as stock
from tests.lab.cluster import KUBEADM_CONFIG, Lab, wait_for
from tests.lab.encryption import KEY_A, KEY_B, config, provider

CONTROLLERS = "--controllers=deployment,replicaset,daemonset,namespace,serviceaccount,disruption,csrsigning"
CONTROL_PLANE = "node-role.kubernetes.io/control-plane"
EVERYWHERE = {"tolerations": [{"operator": "Exists"}], "hostNetwork": True}
KUBELET_UNIT = "/etc/systemd/system/kubelet.service"
KUBELET_FLAGS = "/var/lib/kubelet/kubeadm-flags.env"


class FurnishedCluster:
    """Control-plane hosts cp1 and cp2, and workers n1 and n2. It is healthy until `damage` is called."""

    def __init__(self, lab: Lab, network: str, installer: str) -> None:
        self.lab, self.api, self.installer, self.service_range = lab, lab.api, installer, f"{network}.0/24"
        self.webhooks = admission.Cluster(lab, network)
        self.hosts = {host.name: layouts.Root(host.name, host.root, host.advertised) for host in lab.hosts}
        for number in (1, 2):
            self.hosts[f"n{number}"] = layouts.Root(f"n{number}", lab.folder / f"n{number}", f"192.0.2.2{number}")
        self.server = f"https://{lab.hosts[0].address}:6443"
        self.kubelet_config = (
            "/etc/kubernetes/kubelet-config.yaml" if installer == "kubespray" else "/var/lib/kubelet/config.yaml"
        )
        self.api.ok("DELETE", serving.NODES)
        for host in self.hosts.values():
            self._add_node(host)
            self._write_kubelet_files(host)
        self._add_networking()
        self._add_cluster_info()
        lab.start_scheduler()
        lab.start_controller_manager(CONTROLLERS)
        self._add_workloads()
        self.api.create_secrets(5)
        self.webhooks.register(*stock.cert_manager(self.webhooks.backend("cert-manager")))
        self.run_pods()

    def _add_node(self, host: layouts.Root) -> None:
        is_member = host.name.startswith("cp")
        taints = [{"key": CONTROL_PLANE, "effect": "NoSchedule"}] if is_member else []
        labels = {CONTROL_PLANE: ""} if is_member else {}
        serving.add_node(self.lab, host.name, taints, {**labels, "kubernetes.io/hostname": host.name}, host.address)
        info = {"kubeletVersion": f"v{self.lab.version}", "containerRuntimeVersion": "containerd://2.1.5"}
        self.api.ok("PATCH", f"{serving.NODES}/{host.name}/status", {"status": {"nodeInfo": info}})
        if is_member:
            self.webhooks.namespace("kube-system")
            about = {"name": f"kube-apiserver-{host.name}", "annotations": {"kubernetes.io/config.mirror": "1"}}
            about["labels"] = {"component": "kube-apiserver", "tier": "control-plane"}
            spec = {"nodeName": host.name, "containers": [{"name": "kube-apiserver", "image": "kube-apiserver"}]}
            self.api.ok("POST", serving.PODS, {"metadata": about, "spec": spec})

    def _write_kubelet_files(self, host: layouts.Root, **settings: object) -> None:
        authority, ca_file = self.lab.authority, f"{self.lab.cert_dir}/ca.crt"
        host.write(ca_file, authority.certificate_pem)
        host.write(layouts.CURRENT, layouts.node_pair(host.name, authority).pem)
        host.write_pair("/var/lib/kubelet/pki/kubelet", pki.issue(host.name))
        kubeconfig = layouts.kubeconfig(self.server, authority.certificate_pem, layouts.CURRENT)
        host.write("/etc/kubernetes/kubelet.conf", kubeconfig)
        usual = {
            "kind": "KubeletConfiguration",
            "rotateCertificates": True,
            "staticPodPath": "/etc/kubernetes/manifests",
            "authentication": {"x509": {"clientCAFile": ca_file}},
        }
        host.write(self.kubelet_config, usual | settings)
        host.write(KUBELET_FLAGS, f'KUBELET_KUBEADM_ARGS="--node-ip={host.address}"\n')
        host.write(KUBELET_UNIT, f"[Service]\nExecStart=/usr/local/bin/kubelet --config={self.kubelet_config}\n")
        host.write("/etc/hosts", "".join(f"{other.address} {other.name}\n" for other in self.hosts.values()))
        host.write("/etc/cni/net.d/10-calico.conflist", '{"name": "k8s-pod-network", "plugins": [{"type": "calico"}]}')

    def _add_networking(self) -> None:
        stored = yaml.safe_load(self.api.ok("GET", KUBEADM_CONFIG)["data"]["ClusterConfiguration"])
        stored["networking"] = {
            "podSubnet": "10.233.64.0/18",
            "serviceSubnet": self.service_range,
            "dnsDomain": "cluster.local",
        }
        self.api.ok("PATCH", KUBEADM_CONFIG, {"data": {"ClusterConfiguration": yaml.safe_dump(stored)}})

    def _add_cluster_info(self) -> None:
        data = {"kubeconfig": layouts.kubeconfig(self.server, self.lab.authority.certificate_pem, {})}
        path = "/api/v1/namespaces/kube-public/configmaps"
        self.api.ok("POST", path, {"metadata": {"name": "cluster-info"}, "data": data})

    def _add_workloads(self) -> None:
        self.deploy("daemonsets", "kube-system", "calico-node", "calico/node:v3.30.3", **EVERYWHERE)
        self.deploy("daemonsets", "kube-system", "kube-proxy", f"kube-proxy:v{self.lab.version}", **EVERYWHERE)
        self.deploy("deployments", "kube-system", "coredns", "coredns:v1.12.1")
        self.deploy("deployments", "shop", "cart", "cart:1")
        self.budget("shop", "cart", maxUnavailable=1)

    def deploy(self, kind: str, namespace: str, name: str, image: str, env: dict | None = None, **pod: object) -> None:
        self.webhooks.namespace(namespace)
        body = serving.workload(name, f"registry.invalid/{image}", env, **pod)
        self.api.ok("POST", f"/apis/apps/v1/namespaces/{namespace}/{kind}", body)

    def budget(self, namespace: str, app: str, **spec: int) -> None:
        body = {"metadata": {"name": app}, "spec": {**spec, "selector": {"matchLabels": {"app": app}}}}
        self.api.ok("POST", f"/apis/policy/v1/namespaces/{namespace}/poddisruptionbudgets", body)

    def run_pods(self, unready: tuple[str, ...] = ()) -> None:
        """Report every pod as running, as its kubelet would, until the controllers make no more."""
        wait_for("the controllers", lambda: "coredns" in str(self.api.ok("GET", serving.PODS)))
        quiet_rounds = 0
        while quiet_rounds < 4:
            pods = [pod for pod in self.api.items("/api/v1/pods") if pod["spec"].get("nodeName")]
            pending = [pod["metadata"] for pod in pods if pod["status"]["phase"] == "Pending"]
            for pod in pending:
                ready = {"type": "Ready", "status": str(not pod["name"].startswith(unready))}
                status = {"phase": "Running", "podIP": "10.233.65.7", "conditions": [ready]}
                path = f"/api/v1/namespaces/{pod['namespace']}/pods/{pod['name']}/status"
                self.api.ok("PATCH", path, {"status": status})
            quiet_rounds = 0 if pending else quiet_rounds + 1
            time.sleep(1)

    def damage(self) -> None:
        self._damage_workloads()
        self._damage_nodes()
        self._damage_control_plane()
        self._damage_webhooks()

    def _damage_workloads(self) -> None:
        self.deploy("deployments", "shop", "database", "database:1", nodeName="n1")
        self.budget("shop", "database", minAvailable=1)
        rules = {"PROVIDER_REGEX": "^cp[0-9]$", "BYPASS_DNS_RESOLUTION": "true"}
        self.deploy("deployments", "kube-system", serving.APPROVER, "kubelet-csr-approver:v1.1.0", rules)
        probed = {"name": "main", "image": "registry.invalid/metrics:1", "readinessProbe": {"httpGet": {"port": 443}}}
        self.deploy("deployments", "kube-system", "metrics-server", "", containers=[probed], nodeName="n1")
        self.webhooks.namespace("calico-apiserver", {"pod-security.kubernetes.io/enforce": "restricted"})
        self.deploy("deployments", "calico-apiserver", "calico-apiserver", "calico/apiserver:v3.30.3")
        self.run_pods(unready=("metrics-server",))

        service = {"selector": {"app": "metrics-server"}, "ports": [{"port": 443}]}
        about = {"name": "metrics-server"}
        self.api.ok("POST", "/api/v1/namespaces/kube-system/services", {"metadata": about, "spec": service})
        spec = {"group": "metrics.example.org", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100}
        spec.update(service={"namespace": "kube-system", **about}, insecureSkipTLSVerify=True)
        aggregated = {"metadata": {"name": "v1.metrics.example.org"}, "spec": spec}
        self.api.ok("POST", "/apis/apiregistration.k8s.io/v1/apiservices", aggregated)
        self.webhooks.namespace("doomed")
        self.api.ok("DELETE", "/api/v1/namespaces/doomed")
        wait_for("a held namespace", lambda: "DiscoveryFailed" in str(self.api.ok("GET", "/api/v1/namespaces/doomed")))

        manifest = "---\napiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: FlowSchema\n"
        packed = base64.b64encode(gzip.compress(json.dumps({"manifest": manifest}).encode())).decode()
        release = {"name": "old", "labels": {"owner": "helm", "status": "deployed", "name": "old"}}
        self.api.ok("POST", "/api/v1/namespaces/shop/secrets", {"metadata": release, "stringData": {"release": packed}})

    def _damage_nodes(self) -> None:
        first, second, authority = self.hosts["n1"], self.hosts["n2"], self.lab.authority
        self._write_kubelet_files(first, serverTLSBootstrap=True, protectKernelDefaults=True)
        for name, value in {"vm/overcommit_memory": 0, "kernel/panic": 10, "kernel/panic_on_oops": 1}.items():
            first.write(f"/proc/sys/{name}", f"{value}\n")
        first.write(
            KUBELET_UNIT, first.path(KUBELET_UNIT).read_text() + "IPAddressDeny=any\nIPAddressAllow=192.0.2.11\n"
        )
        first.write(layouts.CURRENT, layouts.node_pair("n1", authority, days=5, starts=-360).pem)
        first.write("/etc/kubernetes/manifests/proxy.yml", {"metadata": {"name": "proxy", "namespace": "kube-system"}})
        serving.file_request(self.lab, "csr-n1", "n1", ["n1", first.address])
        serving.decide(self.lab, "csr-n1", "Denied", "The name is not allowed by the Cloud provider regex")

        stranger = pki.issue("another-cluster")
        second.write(layouts.CURRENT, layouts.node_pair("n2", stranger).pem)
        kubeconfig = layouts.kubeconfig(self.server, stranger.certificate_pem, layouts.CURRENT)
        second.write("/etc/kubernetes/kubelet.conf", kubeconfig)
        self.api.ok("PATCH", f"{serving.NODES}/n2", {"spec": {"unschedulable": True}})
        self.api.ok("PATCH", f"{serving.NODES}/n2/status", {"status": {"nodeInfo": {"kubeletVersion": "v1.30.4"}}})
        data = {"kubeconfig": layouts.kubeconfig(self.server, stranger.certificate_pem, {})}
        self.api.ok("PATCH", "/api/v1/namespaces/kube-public/configmaps/cluster-info", {"data": data})

    def _damage_control_plane(self) -> None:
        """Edit files under the running servers."""
        first, second = self.lab.hosts
        self.api.ok("POST", "/api/v1/namespaces/shop/configmaps", {"metadata": {"name": "plain"}})
        self.lab.configure(config(provider("aescbc", key=KEY_A), resources=("secrets", "configmaps")), [first])
        self.lab.configure(config(provider("aescbc", key=KEY_B)), [second])
        first.set_flags({"audit-log-maxage": "30", "max-requests-inflight": "900"})
        pod = yaml.safe_load(first.manifest.read_bytes())
        pod["spec"]["containers"][0]["env"] = [{"name": "HTTPS_PROXY", "value": "http://proxy.example.org"}]
        first.manifest.write_text(yaml.safe_dump(pod))
        self.lab.set_kubeadm_api_server({"extraArgs": [{"name": "feature-gates", "value": "PodSecurity=true"}]})
        self._add_networking()
        renewed = pki.issue("kube-apiserver", self.lab.authority, addresses=["192.0.2.99"], days=20)
        self.hosts["cp2"].write_pair(f"{self.lab.cert_dir}/apiserver", renewed)
        second.write(f"{self.lab.cert_dir}/sa.key", pki.issue("other-accounts").key_pem)

    def _damage_webhooks(self) -> None:
        refusal = {"allowed": False, "status": {"message": "Nodes need an owner label."}}
        denying = self.webhooks.backend("owners", review=lambda _request: refusal)
        self.webhooks.validate(stock.hook(denying, stock.rule("nodes", "core", "CREATE DELETE")))
        self.webhooks.register(*stock.kyverno(self.webhooks.backend("kyverno", nodes=["n1"])))
        dead = self.webhooks.backend("gatekeeper-system", nodes=[])
        self.run_pods()
        self.webhooks.register(*stock.ingress_nginx(dead), *stock.gatekeeper(dead, "Ignore", (30, 3)))
        pods = stock.hook(dead, stock.rule("pods pods/eviction", "core"), name="pods.example.com")
        self.webhooks.register(("validating", "pods", [pods]))

    def remove_wildcard_webhooks(self) -> None:
        for kind, name, _webhooks in stock.gatekeeper({}):
            self.api.ok("DELETE", f"{admission.API}/{kind}webhookconfigurations/{name}")
        self.webhooks.settle()

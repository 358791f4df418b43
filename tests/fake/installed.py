"""The fake cluster as Kubespray's defaults leave it."""

from pathlib import Path

from .cluster import CONFIG_MAPS, CONTROL_PLANE, FakeCluster

POOLS = "/apis/crd.projectcalico.org/v1/ippools"
LEASES = "/apis/coordination.k8s.io/v1/namespaces"
FRESH_LEASE = {"leaseDurationSeconds": 40, "renewTime": "2999-01-01T00:00:00Z"}


class InstalledCluster(FakeCluster):
    """It is healthy, with Calico, containerd, and etcd on the control plane's hosts."""

    operation, checks = "upgrade", "upgrade.*"

    def __init__(self, folder, version="1.33.7", control_plane=3, workers=2):
        names = [*(f"cp{number + 1}" for number in range(control_plane)), *(f"w{n + 1}" for n in range(workers))]
        super().__init__(folder, {host: {"ip": f"192.0.2.{number}"} for number, host in enumerate(names, 1)})
        self.groups["kube_node"] = self.groups["kube_node"] or list(names)
        self.version, self.answers_at_first, self.runc = version, True, "1.0.0"
        # By host, how its API server departs from a healthy one. And the labels of its deprecated requests.
        self.servers, self.requested = {}, []
        self.etcd = [
            {
                "id": f"a{number}",
                "name": f"etcd{number}",
                "urls": [f"https://192.0.2.{number}:2379"],
                "learner": False,
                "version": "3.5.10",
            }
            for number in range(1, control_plane + 1)
        ]
        self.operations.update(
            server_status=lambda host, **_: dict.fromkeys(("ready", "answers"), self.answers_at_first),
            server_state=lambda host, **_: {"ready": True, **self.servers.get(Path(host.root).name, {})},
            etcd_health=lambda host, **_: self.etcd,
            program_version=lambda host, **_: self.runc,
            deprecated_requests=lambda host, **_: self.requested,
        )
        self.put("/api/v1/namespaces", "kube-system")
        self.store()
        self.put(CONFIG_MAPS, "calico-config", data={"calico_backend": "vxlan"})
        self.pool = {"cidr": "10.233.64.0/18", "blockSize": 26, "ipipMode": "Never", "vxlanMode": "Always"}
        self.put(POOLS, "default-pool", spec=self.pool)
        for program in ("kube-controller-manager", "kube-scheduler"):
            self.put(f"{LEASES}/kube-system/leases", program, spec=dict(FRESH_LEASE))
        for number, host in enumerate(names, 1):
            self.put(f"{LEASES}/kube-node-lease/leases", host, spec=dict(FRESH_LEASE))
            self._join(host, number)

    def _join(self, host, number):
        self.write(host, "/etc/kubernetes/kubelet.conf", "clusters:\n- cluster:\n    server: https://127.0.0.1:6443\n")
        self.write(host, "/etc/kubernetes/kubelet.env", f'KUBELET_HOSTNAME="--hostname-override={host}"\n')
        self.write(host, "/etc/cni/net.d/10-calico.conflist", "{}")
        self.write(host, "/etc/containerd/config.toml", 'root = "/var/lib/containerd"\n')
        self.write(host, "/usr/local/bin/containerd", "")
        leads = host in self.groups["kube_control_plane"]
        tainted = leads and host not in self.groups["kube_node"]
        status = {
            "conditions": [{"type": "Ready", "status": "True"}],
            "addresses": [{"type": "InternalIP", "address": f"192.0.2.{number}"}],
            "capacity": {"pods": "110"},
            "nodeInfo": {"kubeletVersion": f"v{self.version}", "containerRuntimeVersion": "containerd://1.4.0"},
        }
        spec = {"taints": [{"key": CONTROL_PLANE, "effect": "NoSchedule"}] if tainted else []}
        self.put("/api/v1/nodes", host, {"labels": {CONTROL_PLANE: ""} if leads else {}}, spec=spec, status=status)
        for component in ("kube-apiserver", "kube-controller-manager", "kube-scheduler") if leads else ("nginx-proxy",):
            self.static_pod(host, component)
            mirror = {"annotations": {"kubernetes.io/config.mirror": "1"}}
            self.pod("kube-system", f"{component}-{host}", host, True, mirror)
        if leads:
            self.write(host, "/etc/systemd/system/etcd.service", "ExecStart=/usr/local/bin/etcd\n")
            self.write(host, "/etc/etcd.env", f"ETCD_DATA_DIR=/var/lib/etcd\nETCD_NAME=etcd{number}\n")
            self.write(host, "/etc/ssl/etcd/ssl/ca-key.pem", "")

    def node(self, name):
        return self.objects["/api/v1/nodes"][name]

    def stop(self, name, message="Kubelet stopped posting node status.", status="Unknown"):
        self.node(name)["status"]["conditions"] = [{"type": "Ready", "status": status, "message": message}]

    def store(self, **sections):
        networking = {"serviceSubnet": "10.233.0.0/18", "podSubnet": "10.233.64.0/18", "dnsDomain": "cluster.local"}
        configuration = {**sections, "networking": {**networking, **sections.get("networking", {})}}
        self.config_map("kubeadm-config", "ClusterConfiguration", configuration)

    def pod(self, namespace, name, node, ready, metadata=None, container=None, **status):
        conditions = [{"type": "Ready", "status": str(ready)}]
        return self.put(
            f"/api/v1/namespaces/{namespace}/pods",
            name,
            metadata,
            spec={"containers": [container or {}], **({"nodeName": node} if node else {})},
            status={"phase": "Running" if node else "Pending", "conditions": conditions, **status},
        )

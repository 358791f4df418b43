"""The fake cluster with all that kubeadm notes for its later runs."""

from plugins.plugin_utils._kube.node import CRI_SOCKET
from plugins.plugin_utils._model.kubeadm import ADDRESS_ANNOTATIONS

from .installed import InstalledCluster

PODS, PUBLIC = "/api/v1/namespaces/kube-system/pods", "/api/v1/namespaces/kube-public/configmaps"
SOCKET = "unix:///var/run/containerd/containerd.sock"
KUBELET = {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "cgroupDriver": "systemd"}
CLUSTER_INFO = (
    "clusters:\n- name: ''\n  cluster: {server: 'https://192.0.2.1:6443', certificate-authority-data: Cg==}\n"
)
MANAGER_FLAGS = (
    "--controllers=*,bootstrapsigner,tokencleaner",
    "--cluster-signing-key-file=/etc/kubernetes/pki/ca.key",
    "--cluster-cidr=10.233.64.0/18",
)


class KubeadmCluster(InstalledCluster):
    """It has etcd in static pods. `denied` names the rights that a joining host lacks."""

    def __init__(self, folder, version="1.33.7"):
        super().__init__(folder, version, control_plane=2, workers=1)
        self.denied = []
        self.operations["denied_access"] = lambda host, server, reviews: [key for key in reviews if key in self.denied]
        self.config_map("kubelet-config", "kubelet", KUBELET)
        self.put(PUBLIC, "cluster-info", data={"kubeconfig": CLUSTER_INFO})
        for host in self.nodes:
            self.kubelet(host, f"--hostname-override={host}", "cgroupDriver: systemd\n")
            self.node(host)["metadata"]["annotations"] = {CRI_SOCKET: SOCKET, "example.com/password": "hunter2"}
        for host in self.groups["kube_control_plane"]:
            address = self.hosts[host]["ip"]
            self.api_server_on(host)
            self.static_pod(host, "kube-controller-manager", *MANAGER_FLAGS)
            self.etcd_on(host)
            noted = {"kube-apiserver": f"{address}:6443", "etcd": f"https://{address}:2379"}
            for program in ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd"):
                annotations = {ADDRESS_ANNOTATIONS[program]: noted[program]} if program in noted else {}
                labels = {"component": program, "tier": "control-plane"}
                self.pod("kube-system", f"{program}-{host}", host, True, {"labels": labels, "annotations": annotations})

    def store(self, **sections):
        usual = {
            "apiVersion": "kubeadm.k8s.io/v1beta4",
            "kind": "ClusterConfiguration",
            "kubernetesVersion": f"v{self.version}",
            "controlPlaneEndpoint": "192.0.2.1:6443",
        }
        super().store(**{**usual, **sections})

    def mounting(self, host, program, flags, mounts):
        """Write a static pod. `mounts` has the folders on the host by their paths in the pod."""
        volumes = [{"name": f"v{n}", "hostPath": {"path": path}} for n, path in enumerate(mounts.values())]
        container = {
            "name": program,
            "image": f"{program}:v{self.version}",
            "command": [program, *flags],
            "volumeMounts": [{"name": f"v{n}", "mountPath": path} for n, path in enumerate(mounts)],
        }
        pod = {"kind": "Pod", "metadata": {"name": program, "namespace": "kube-system"}}
        pod["spec"] = {"containers": [container], "volumes": volumes}
        self.write(host, f"/etc/kubernetes/manifests/{program}.yaml", pod)

    def api_server_on(self, host, *flags, mounts=None):
        usual = [
            f"--advertise-address={self.hosts[host]['ip']}",
            "--enable-bootstrap-token-auth=true",
            "--service-cluster-ip-range=10.233.0.0/18",
        ]
        self.mounting(host, "kube-apiserver", [*usual, *flags], mounts or {})

    def etcd_on(self, host, folder="/var/lib/etcd"):
        self.mounting(host, "etcd", ["--data-dir=/var/lib/etcd"], {"/var/lib/etcd": folder})

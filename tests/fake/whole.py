"""The fake cluster with something for every family of checks to judge."""

import base64
import time

import yaml
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from plugins.module_utils._reads.programs import running_programs
from tests.lab import layouts
from tests.lab.encryption import KEY_A, config, provider

from .cluster import MANIFESTS
from .installed import InstalledCluster

FILE = f"{layouts.PKI}/secrets_encryption.yaml"
# It stands wherever people put a password, and must be in no output.
SECRET = "hunter2"
FEATURES = {
    "kube_cert_dir": layouts.PKI,
    "kube_encrypt_secret_data": True,
    "kube_encrypt_token": KEY_A.decode(),
    "kube_encryption_algorithm": "aescbc",
    "kubelet_rotate_server_certificates": True,
    "kubelet_csr_approver_values": {"providerRegex": "^(cp|w)[0-9]$"},
    "kube_service_addresses": "198.51.100.0/24",
    "https_proxy": "http://127.0.0.1:1",
    "no_proxy": "localhost",
    "proxy_disable_env": {"NO_PROXY": "localhost"},
    "dns_etchosts": "192.0.2.1 cp1\n192.0.2.2 cp2\n192.0.2.3 w1",
    "kubelet_systemd_hardening": True,
    "etcd_deployment_type": "kubeadm",
}


def _stored_secret():
    head = bytes(16) + Cipher(algorithms.AES(KEY_A), modes.CBC(bytes(16))).encryptor().update(b"k8s\0".ljust(48))
    values = [(1, "/registry/secrets/default/a", base64.b64encode(head).decode())]
    return {
        "folder": "secrets",
        "prefix": "k8s:enc:aescbc:v1:key:",
        "count": 1,
        "size": 64,
        "newest": 1,
        "values": values,
    }


class WholeCluster(InstalledCluster):
    VERSION = "1.33.7"
    checks = "*"

    def __init__(self, folder):
        super().__init__(folder, self.VERSION, control_plane=2, workers=1)
        layouts.Kubeadm(folder)  # It writes the certificates, and static pods that name them.
        for host in self.groups["kube_control_plane"]:
            self._encrypt(host)
            self.pod("kube-system", f"etcd-{host}", host, True, {"annotations": {"kubernetes.io/config.mirror": "1"}})
        self.store(
            networking={"serviceSubnet": FEATURES["kube_service_addresses"]},
            certificatesDir=layouts.PKI,
            apiServer={
                "extraArgs": {"encryption-provider-config": FILE},
                "extraEnvs": [{"name": "A", "value": SECRET}],
            },
        )
        hook = {"name": "hook.example.com", "clientConfig": {"url": "https://192.0.2.99"}, "failurePolicy": "Ignore"}
        hook["rules"] = [{"apiGroups": ["example.com"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*"]}]
        self.put("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations", "policy", webhooks=[hook])
        pod = {"containers": [{"image": "web", "env": [{"name": "PASSWORD", "value": SECRET}]}]}
        self.put("/apis/apps/v1/deployments", "web", {"namespace": "shop"}, spec={"template": {"spec": pod}})
        for member in self.etcd:
            member["version"] = "3.5.26"
        scan = {"revision": 1, "cursor": None, "partly_read": [], "groups": [_stored_secret()]}
        self.operations.update(
            server_status=lambda host, server: {"ready": True, "answers": True, "started": time.time()},
            etcd_census=lambda host, **_: scan,
            api_certificate=lambda host, server: None,
            running_programs=lambda host: {**running_programs(host), "units": [{"name": "kubelet", "age": 900}]},
            stored_resources=lambda host, server: {},
            serving_certificates=lambda host, **_: {"requests": [], "kubelets": {}},
        )

    def _encrypt(self, host):
        path = f"{MANIFESTS}/kube-apiserver.yaml"
        pod = yaml.safe_load(self.path(host, path).read_bytes())
        (container,) = pod["spec"]["containers"]
        container["image"] = f"kube-apiserver:v{self.version}"
        container["command"].append(f"--encryption-provider-config={FILE}")
        container["volumeMounts"] = [{"name": "k8s-certs", "mountPath": layouts.PKI}]
        pod["spec"]["volumes"] = [{"name": "k8s-certs", "hostPath": {"path": layouts.PKI}}]
        self.write(host, path, pod)
        self.write(host, FILE, config(provider("aescbc", key=KEY_A)))

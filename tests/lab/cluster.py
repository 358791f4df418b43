"""A control plane on loopback: real etcd and API servers, each server with a host's files under its own root."""

from __future__ import annotations

import base64
import json
import random
import shlex
import shutil
import ssl
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import yaml

from . import binaries, kubelet, pki
from .client import Client

SERVICE_RANGE = "198.51.100.0/24"
KUBEADM_CONFIG = "/api/v1/namespaces/kube-system/configmaps/kubeadm-config"


def wait_for(what: str, condition: Callable[[], Any], seconds: float = 120) -> Any:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"no {what} within {seconds} s"
        time.sleep(0.1)
    return result


class Host:
    def __init__(self, lab: Lab, number: int) -> None:
        self.name, self.address = f"cp{number}", f"{lab.network}.{10 + number}"
        # A documentation address: the API server records it, and nothing contacts it.
        self.advertised = f"192.0.2.{10 + number}"
        self.root, self.client, self._lab = lab.folder / self.name, Client(self.address, lab.tls), lab
        self.manifest, self.pid_file = self.root / kubelet.MANIFEST, self.root / "kube-apiserver.pid"
        self.config_file = self.path(lab.config_path)

    def path(self, path: str) -> Path:
        return self.root / path.lstrip("/")

    def write(self, path: str | Path, content: str | bytes) -> None:
        target = path if isinstance(path, Path) else self.path(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.encode() if isinstance(content, str) else content)

    def set_flags(self, flags: dict[str, str | None]) -> None:
        """None removes a flag."""
        pod = yaml.safe_load(self.manifest.read_bytes())
        words = pod["spec"]["containers"][0]["command"]
        words[:] = [word for word in words if word[2:].partition("=")[0] not in flags]
        words += [f"--{name}={value}" for name, value in flags.items() if value is not None]
        self.manifest.write_text(yaml.safe_dump(pod))

    def mount(self, name: str, folder: str) -> None:
        pod = yaml.safe_load(self.manifest.read_bytes())
        pod["spec"]["volumes"].append({"name": name, "hostPath": {"path": folder}})
        pod["spec"]["containers"][0]["volumeMounts"].append({"name": name, "mountPath": folder})
        self.manifest.write_text(yaml.safe_dump(pod))

    def log(self) -> str:
        return self.pid_file.with_suffix(".log").read_text()

    def stop(self) -> None:
        kubelet.kill(self.pid_file)

    def wait_until_ready(self) -> None:
        def ready() -> bool:
            assert kubelet.running(self.pid_file), f"{self.name}'s API server ended: {self.log()[-1500:]}"
            return self.client.is_ready()

        wait_for(f"ready API server on {self.name}", ready)

    def variables(self) -> dict[str, Any]:
        return {
            "ansible_connection": "local",
            "ansible_python_interpreter": binaries.host_python(),
            "belay_root": str(self.root),
            "kube_service_addresses": SERVICE_RANGE,
            # These hosts have no load balancer and no controllers to wait for. The test with HAProxy unsets this.
            "belay_encryption_pause": 0,
            "belay_apiserver_restart_command": shlex.join(
                [sys.executable, kubelet.__file__, "restart", str(self.root)]
            ),
        }


class Lab:
    """Use it in a `with`. `layout` is kubespray or kubeadm; `encryption` is the text of the configuration."""

    def __init__(
        self,
        servers: int = 1,
        encryption: str | None = None,
        *,
        layout: str = "kubespray",
        version: str = binaries.DEFAULT_KUBERNETES,
        flags: dict[str, str] | None = None,
        etcd_flags: Sequence[str] = (),
        etcd: Path | None = None,
    ) -> None:
        self.etcd_bin = etcd or binaries.etcd()
        self.bin = binaries.kubernetes(version)
        self.version = self.bin.parent.name.split("-")[1]
        self.folder = Path(tempfile.mkdtemp(prefix="belay-lab-"))
        # Addresses of its own let labs run side by side on the usual ports.
        self.network = f"127.{random.SystemRandom().randint(1, 254)}.{random.SystemRandom().randint(0, 255)}"
        self.cert_dir = "/etc/kubernetes/" + ("ssl" if layout == "kubespray" else "pki")
        self.config_path = f"{self.cert_dir}/secrets_encryption.yaml"
        self.etcd_url = f"https://{self.network}.2:2379"
        self._encryption, self._flags, self._etcd_flags = encryption, flags or {}, list(etcd_flags)
        self.authority, self._etcd_authority = pki.issue("kubernetes"), pki.issue("etcd")
        self._admin = pki.issue("admin", self.authority, "system:masters")
        self._etcd_pair = pki.issue("etcd-client", self._etcd_authority, addresses=[f"{self.network}.2"])
        self._accounts = pki.issue("service-accounts")
        for name, pair in (
            ("ca", self.authority),
            ("etcd-ca", self._etcd_authority),
            ("admin", self._admin),
            ("etcd", self._etcd_pair),
        ):
            (self.folder / f"{name}.crt").write_bytes(pair.certificate_pem)
            (self.folder / f"{name}.key").write_bytes(pair.key_pem)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.tls.load_verify_locations(self.folder / "ca.crt")
        self.tls.load_cert_chain(self.folder / "admin.crt", self.folder / "admin.key")
        self.hosts = [Host(self, number) for number in range(1, servers + 1)]
        self.api = self.hosts[0].client
        self.kubeconfig = self.hosts[0].path("/etc/kubernetes/admin.conf")

    def __enter__(self) -> Lab:
        self._reaper = subprocess.Popen(
            [sys.executable, kubelet.__file__, "reap", self.folder], stdin=subprocess.PIPE, start_new_session=True
        )
        try:
            self.start_etcd()
            for host in self.hosts:
                self._lay_out(host)
            self.restart()
            self._store_kubeadm_config()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_exception: object) -> None:
        self._reaper.communicate()
        shutil.rmtree(self.folder)

    def start_etcd(self, *flags: str) -> None:
        kubelet.kill(self.folder / "etcd.pid")
        peer = f"http://{self.network}.2:2380"
        options = {
            "data-dir": self.folder / "etcd-data",
            "listen-client-urls": self.etcd_url,
            "advertise-client-urls": self.etcd_url,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
            "cert-file": self.folder / "etcd.crt",
            "key-file": self.folder / "etcd.key",
            "trusted-ca-file": self.folder / "etcd-ca.crt",
            "client-cert-auth": "true",
            "election-timeout": 500,
        }
        argv = [str(self.etcd_bin / "etcd"), *(f"--{name}={value}" for name, value in options.items())]
        kubelet.spawn(self.folder / "etcd.pid", [*argv, *self._etcd_flags, *flags])
        wait_for("etcd", lambda: "ready to serve client" in (self.folder / "etcd.log").read_text())

    def etcd_status(self) -> dict:
        return json.loads(self.etcdctl("endpoint", "status", "--write-out=json"))[0]["Status"]

    def stop_etcd(self) -> None:
        kubelet.kill(self.folder / "etcd.pid")

    def etcdctl(self, *arguments: str | Path, stdin: bytes | None = None) -> bytes:
        files = {"cacert": "etcd-ca.crt", "cert": "etcd.crt", "key": "etcd.key"}
        argv = [self.etcd_bin / "etcdctl", f"--endpoints={self.etcd_url}", "--command-timeout=60s"]
        argv += [f"--{flag}={self.folder / name}" for flag, name in files.items()]
        return subprocess.run([*argv, *arguments], input=stdin, check=True, capture_output=True).stdout

    def stored(self, folder: str = "secrets") -> dict[str, bytes]:
        """etcd's values, by a way that the collection does not share."""
        reply = json.loads(self.etcdctl("get", "--prefix", f"/registry/{folder}", "--write-out=json"))
        return {base64.b64decode(kv["key"]).decode(): base64.b64decode(kv["value"]) for kv in reply.get("kvs", [])}

    def stored_prefixes(self, folder: str = "secrets") -> Counter[str]:
        """Counts such as {"aescbc:key": 20, "plaintext": 1}."""
        return Counter(
            b":".join(value.split(b":")[2:5:2]).decode() if value.startswith(b"k8s:enc:") else "plaintext"
            for value in self.stored(folder).values()
        )

    def configure(self, text: str, hosts: Sequence[Host] | None = None) -> None:
        for host in hosts or self.hosts:
            host.write(host.config_file, text)
            host.config_file.chmod(0o640)

    def restart(self, hosts: Sequence[Host] | None = None, wait: bool = True) -> None:
        for host in hosts or self.hosts:
            kubelet.restart(host.root)
        for host in (hosts or self.hosts) if wait else ():
            host.wait_until_ready()

    def restarts(self) -> list[str]:
        """The host of every start so far, in order."""
        return (self.folder / "restarts").read_text().split()

    def start_scheduler(self) -> None:
        self._start_component("kube-scheduler")

    def start_controller_manager(self, *flags: str) -> None:
        self._start_component(
            "kube-controller-manager",
            f"--cluster-signing-cert-file={self.folder / 'ca.crt'}",
            f"--cluster-signing-key-file={self.folder / 'ca.key'}",
            f"--service-account-private-key-file={self.hosts[0].path(self.cert_dir) / 'sa.key'}",
            f"--flex-volume-plugin-dir={self.folder / 'volume-plugins'}",
            *flags,
        )

    def _start_component(self, name: str, *flags: str) -> None:
        argv = [str(self.bin / name), f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0"]
        kubelet.kill(self.folder / f"{name}.pid")
        kubelet.spawn(self.folder / f"{name}.pid", [*argv, *flags])

    def _lay_out(self, host: Host) -> None:
        serving = pki.issue("kube-apiserver", self.authority, addresses=[host.address])
        files = {
            "client-ca-file": ("ca.crt", self.authority.certificate_pem),
            "tls-cert-file": ("apiserver.crt", serving.certificate_pem),
            "tls-private-key-file": ("apiserver.key", serving.key_pem),
            "etcd-cafile": ("etcd/ca.crt", self._etcd_authority.certificate_pem),
            "etcd-certfile": ("apiserver-etcd-client.crt", self._etcd_pair.certificate_pem),
            "etcd-keyfile": ("apiserver-etcd-client.key", self._etcd_pair.key_pem),
            "service-account-key-file": ("sa.key", self._accounts.key_pem),
            "service-account-signing-key-file": ("sa.key", self._accounts.key_pem),
        }
        flags = {
            "advertise-address": host.advertised,
            "authorization-mode": "Node,RBAC",
            "bind-address": host.address,
            "etcd-servers": self.etcd_url,
            "secure-port": "6443",
            "service-account-issuer": "https://kubernetes.default.svc",
            "service-cluster-ip-range": SERVICE_RANGE,
        }
        for flag, (name, content) in files.items():
            flags[flag] = f"{self.cert_dir}/{name}"
            host.write(flags[flag], content)
        if self._encryption is not None:
            flags["encryption-provider-config"] = self.config_path
            self.configure(self._encryption, [host])
        container = {
            "name": "kube-apiserver",
            "image": f"kube-apiserver:v{self.version}",
            "command": ["kube-apiserver", *(f"--{name}={value}" for name, value in {**flags, **self._flags}.items())],
            "volumeMounts": [{"name": "k8s-certs", "mountPath": self.cert_dir, "readOnly": True}],
        }
        volume = {"name": "k8s-certs", "hostPath": {"path": self.cert_dir, "type": "DirectoryOrCreate"}}
        metadata = {"name": "kube-apiserver", "namespace": "kube-system", "labels": {"component": "kube-apiserver"}}
        spec = {"hostNetwork": True, "containers": [container], "volumes": [volume]}
        host.write(
            host.manifest, yaml.safe_dump({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
        )
        host.write("/etc/kubernetes/admin.conf", self._admin_kubeconfig())
        host.path("/usr/local/bin").mkdir(parents=True)
        for program in ("kube-apiserver", "kubectl"):
            host.path(f"/usr/local/bin/{program}").symlink_to(self.bin / program)

    def _admin_kubeconfig(self) -> str:
        def data(pem: bytes) -> str:
            return base64.b64encode(pem).decode()

        # Always the first server, as a load balancer might answer.
        cluster = {
            "server": f"https://{self.hosts[0].address}:6443",
            "certificate-authority-data": data(self.authority.certificate_pem),
        }
        user = {
            "client-certificate-data": data(self._admin.certificate_pem),
            "client-key-data": data(self._admin.key_pem),
        }
        return yaml.safe_dump(
            {
                "apiVersion": "v1",
                "kind": "Config",
                "clusters": [{"name": "lab", "cluster": cluster}],
                "users": [{"name": "admin", "user": user}],
                "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "admin"}}],
                "current-context": "lab",
            }
        )

    def _store_kubeadm_config(self) -> None:
        for namespace in ("default", "kube-system"):
            wait_for(
                "namespace", lambda name=namespace: self.api.request("GET", f"/api/v1/namespaces/{name}")[0] == 200
            )
        self.api.ok("POST", KUBEADM_CONFIG.rpartition("/")[0], {"metadata": {"name": "kubeadm-config"}})
        flag = [{"name": "encryption-provider-config", "value": self.config_path}]
        self.set_kubeadm_api_server({"extraArgs": flag} if self._encryption is not None else {})

    def set_kubeadm_api_server(self, section: dict) -> None:
        stored = {
            "apiVersion": "kubeadm.k8s.io/v1beta4",
            "kind": "ClusterConfiguration",
            "kubernetesVersion": f"v{self.version}",
            "certificatesDir": self.cert_dir,
            "apiServer": section,
        }
        self.api.ok("PATCH", KUBEADM_CONFIG, {"data": {"ClusterConfiguration": yaml.safe_dump(stored)}})

    def kubeadm_api_server(self) -> dict:
        return yaml.safe_load(self.api.ok("GET", KUBEADM_CONFIG)["data"]["ClusterConfiguration"])["apiServer"]

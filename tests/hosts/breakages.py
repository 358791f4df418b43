"""Ways to break a kubeadm cluster of cp1 and worker1, each with the way back and with what verify must say."""

import json
import shlex
import time
from dataclasses import dataclass

from tests.hostlab.kubeadm import KUBECTL

MANIFESTS, PKI = "/etc/kubernetes/manifests", "/etc/kubernetes/pki"
API_SERVER, MANAGER = f"{MANIFESTS}/kube-apiserver.yaml", f"{MANIFESTS}/kube-controller-manager.yaml"
SCHEDULER, ETCD = f"{MANIFESTS}/kube-scheduler.yaml", f"{MANIFESTS}/etcd.yaml"
KUBELET_CONF, KUBELET_CONFIG = "/etc/kubernetes/kubelet.conf", "/var/lib/kubelet/config.yaml"
CLIENT_PAIR = "/var/lib/kubelet/pki/kubelet-client-current.pem"
RESTART_KUBELET = "systemctl restart kubelet"
# The controller manager marks a silent node after 50 s.
NODE_GRACE = 55


@dataclass(frozen=True)
class Breakage:
    host: str
    command: str
    # The check that reports it, and an expression for the first item of its evidence or its message.
    check: str
    cause: str
    # They are saved beforehand, and put back before `undo` runs.
    files: tuple[str, ...] = ()
    undo: str = "true"
    # Until it shows.
    seconds: float = 10

    def apply(self, lab):
        saves = (f"cat {path} > /root/saved{number}" for number, path in enumerate(self.files))
        lab.run(self.host, " && ".join([*saves, f"({self.command})"]))
        time.sleep(self.seconds)

    def revert(self, lab):
        restores = (f"cat /root/saved{number} > {path}" for number, path in enumerate(self.files))
        lab.run(self.host, " && ".join([*restores, f"({self.undo})"]))


def restart(*components):
    pods = " ".join(f"$(crictl pods -q --label component={component})" for component in components)
    return f"(crictl --timeout 30s rmp -f {pods} || true)"


def add_flag(manifest, flag):
    return rf"sed -i '/^    - \(kube-.*\|etcd\)$/a\    - {flag}' {manifest}"


def printed(content):
    return f"printf %s {shlex.quote(json.dumps(content))}"


def create(api_version, kind, name, **parts):
    item = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **parts}
    return f"{printed(item)} | {KUBECTL} create -f -"


def bind_scheduler_to(user):
    subjects = {"subjects": [{"apiGroup": "rbac.authorization.k8s.io", "kind": "User", "name": user}]}
    return f"{KUBECTL} patch clusterrolebinding system:kube-scheduler -p {shlex.quote(json.dumps(subjects))}"


AUDIT_POLICY = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "metadata"}]}
NGINX_PROXY = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "nginx-proxy", "namespace": "kube-system"},
    "spec": {"hostNetwork": True, "containers": [{"name": "nginx-proxy", "image": "127.0.0.1:1/nginx:1"}]},
}
NEW_KEY = f"openssl genrsa -out {PKI}/sa.key 2048 && openssl rsa -in {PKI}/sa.key -pubout -out {PKI}/sa.pub"
WEBHOOK = {
    "name": "gone.example.test",
    "admissionReviewVersions": ["v1"],
    "sideEffects": "None",
    "clientConfig": {"service": {"namespace": "default", "name": "gone"}},
    "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
}
API_SERVICE = {
    "group": "gone.example.test",
    "version": "v1",
    "groupPriorityMinimum": 100,
    "versionPriority": 100,
    "insecureSkipTLSVerify": True,
    "service": {"namespace": "default", "name": "gone"},
}
ETCDCTL = (
    "/proc/$(pidof etcd)/root/usr/local/bin/etcdctl "
    f"--cacert {PKI}/etcd/ca.crt --cert {PKI}/etcd/peer.crt --key {PKI}/etcd/peer.key --endpoints 127.0.0.1:2379"
)
UNTIL = "timeout 120 sh -c {}".format

# Installers have ended green on each of these.
AFTER_A_GREEN_RUN = {
    "kubelet in a loop": Breakage(
        "worker1",
        f"echo 'kubeReserved: {{memory: 512MB}}' >> {KUBELET_CONFIG} && {RESTART_KUBELET}",
        "upgrade.restart_loop",
        "kubelet.service .*512MB",
        (KUBELET_CONFIG,),
        RESTART_KUBELET,
    ),
    "audit policy": Breakage(
        "cp1",
        f"{printed(AUDIT_POLICY)} > {PKI}/audit.yaml && "
        + add_flag(API_SERVER, f"--audit-policy-file={PKI}/audit.yaml"),
        "upgrade.server_not_ready",
        'Unsupported value: .?"metadata',
        (API_SERVER,),
        seconds=20,
    ),
    "signing key replaced": Breakage(
        "cp1",
        NEW_KEY,
        "upgrade.server_stale",
        "is gone, which signed the tokens of kube-system/kube-proxy",
        (f"{PKI}/sa.key", f"{PKI}/sa.pub"),
        restart("kube-apiserver", "kube-controller-manager"),
        seconds=0,
    ),
    "signing key replaced and loaded": Breakage(
        "cp1",
        f"{NEW_KEY} && {restart('kube-apiserver', 'kube-controller-manager')}",
        "upgrade.token_refused",
        "lacks their key .* kube-system/kube-proxy",
        undo=f"{KUBECTL} -n kube-system delete pod -l k8s-app=kube-proxy",
        seconds=20,
    ),
    "certificates renewed": Breakage(
        "cp1",
        "kubeadm certs renew all",
        "upgrade.process_stale",
        "scheduler.conf changed after kube-scheduler started",
        undo=restart("kube-scheduler", "kube-controller-manager"),
        seconds=0,
    ),
    "nginx-proxy cannot be pulled": Breakage(
        "worker1",
        f"mkdir -p {MANIFESTS} && {printed(NGINX_PROXY)} > {MANIFESTS}/nginx-proxy.yml && "
        f"sed -i s/:8443/:6443/ {KUBELET_CONF} && {RESTART_KUBELET}",
        "upgrade.workload_down",
        "nginx-proxy does not run.*127.0.0.1:1/nginx",
        (KUBELET_CONF,),
        f"rm {MANIFESTS}/nginx-proxy.yml && {RESTART_KUBELET}",
        NODE_GRACE,
    ),
}
PAUSE, TOOLS = "registry.k8s.io/pause:3.10", "127.0.0.1:1/tools:1"
LIVENESS = {"tcpSocket": {"host": "127.0.0.1", "port": 1}, "periodSeconds": 5, "terminationGracePeriodSeconds": 1}
KILLED = {
    **NGINX_PROXY,
    "metadata": {"name": "killed", "namespace": "kube-system"},
    "spec": {"hostNetwork": True, "containers": [{"name": "killed", "image": PAUSE, "livenessProbe": LIVENESS}]},
}
CRASHING = "sh -c 'sleep 25; echo panic: nil map; exit 2'"
UNIT = "/etc/systemd/system/kubelet.service"
# In these, a first look may find nothing that is down.
HIDDEN = {
    "liveness probe": Breakage(
        "worker1",
        f"mkdir -p {MANIFESTS} && {printed(KILLED)} > {MANIFESTS}/killed.yml",
        "upgrade.restart_loop|upgrade.workload_down",
        "killed-worker1.* Liveness probe failed.*refused",
        undo=f"rm {MANIFESTS}/killed.yml",
        seconds=30,
    ),
    "workload between crashes": Breakage(
        "cp1",
        f"{KUBECTL} -n kube-system create deployment crashing --image {TOOLS} -- {CRASHING}",
        "upgrade.restart_loop|upgrade.workload_down",
        "crashing.* its log says: panic: nil map",
        undo=f"{KUBECTL} -n kube-system delete deployment crashing --cascade=foreground",
        seconds=55,
    ),
    "no unit": Breakage(
        "worker1",
        f"systemctl stop kubelet && rm {UNIT} && systemctl daemon-reload",
        "upgrade.service_down",
        "no process of kubelet runs",
        (UNIT,),
        f"systemctl daemon-reload && {RESTART_KUBELET}",
        seconds=0,
    ),
    "CNI configuration moved in": Breakage(
        "worker1",
        "mkdir /root/cni && mv /etc/cni/net.d/* /root/cni && sleep 5 && mv /root/cni/* /etc/cni/net.d",
        "upgrade.node_unfit",
        "containerd has not loaded it",
        undo="rmdir /root/cni && systemctl restart containerd",
        seconds=20,
    ),
    "no leader's lease": Breakage(
        "cp1",
        add_flag(SCHEDULER, "--leader-elect-resource-namespace=nowhere"),
        "upgrade.controller_idle",
        "no kube-scheduler has taken its leader's lease.*nowhere",
        (SCHEDULER,),
        seconds=30,
    ),
}
# These were chosen by a model that had not yet seen verify's checks.
TWENTY = {
    "containerd stopped": Breakage(
        "worker1",
        "systemctl stop containerd",
        "upgrade.service_down",
        "containerd.service is stopped",
        undo=f"systemctl start containerd && {RESTART_KUBELET}",
    ),
    "containerd's configuration": Breakage(
        "worker1",
        "echo '[broken' >> /etc/containerd/config.toml && (systemctl restart containerd || true)",
        "upgrade.service_down|upgrade.restart_loop",
        "containerd.service .*TOML",
        ("/etc/containerd/config.toml",),
        f"systemctl reset-failed containerd && systemctl restart containerd && {RESTART_KUBELET}",
    ),
    "no CNI configuration": Breakage(
        "worker1",
        "mkdir /root/cni && mv /etc/cni/net.d/* /root/cni",
        "upgrade.node_unfit",
        "no pod network on worker1.* has no configuration",
        undo="cp /root/cni/* /etc/cni/net.d && rm -r /root/cni",
        seconds=20,
    ),
    "no CNI program": Breakage(
        "worker1",
        # The lab's own folder is read-only.
        "cp -aL /opt/cni/bin /root/plugins && rm /root/plugins/bridge && mount --bind /root/plugins /opt/cni/bin",
        "upgrade.node_unfit",
        "bridge",
        undo="umount /opt/cni/bin && rm -r /root/plugins",
        seconds=0,
    ),
    "kubelet's configuration": Breakage(
        "worker1",
        f"sed -i 's/^cgroupDriver:.*/cgroupDriver: nonsense/' {KUBELET_CONFIG} && {RESTART_KUBELET}",
        "upgrade.node_unfit",
        "cgroupDriver: nonsense, but containerd uses systemd",
        (KUBELET_CONFIG,),
        RESTART_KUBELET,
    ),
    "kubelet's server": Breakage(
        "worker1",
        f"sed -i s/:8443/:8444/ {KUBELET_CONF} && {RESTART_KUBELET}",
        "upgrade.node_unfit",
        "8444: connect: connection refused",
        (KUBELET_CONF,),
        RESTART_KUBELET,
        NODE_GRACE,
    ),
    "kubelet's certificate": Breakage(
        "worker1",
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /O=system:nodes/CN=system:node:worker1 -keyout /root/key "
        f"-out /root/crt && cat /root/crt /root/key > {CLIENT_PAIR} && {RESTART_KUBELET}",
        "trust.client_rejected",
        "kubelet",
        (CLIENT_PAIR,),
        RESTART_KUBELET,
    ),
    "kubelet disabled": Breakage(
        "worker1",
        "systemctl disable kubelet",
        "upgrade.service_down",
        "kubelet.service is disabled",
        undo="systemctl enable kubelet",
        seconds=0,
    ),
    "unknown flag": Breakage(
        "cp1",
        add_flag(SCHEDULER, "--no-such-flag=1"),
        "upgrade.workload_down",
        "unknown flag: --no-such-flag",
        (SCHEDULER,),
        seconds=20,
    ),
    "manifest is no YAML": Breakage(
        "cp1", f"echo '  - [broken' >> {MANAGER}", "upgrade.mirror_missing", "manager.yaml cannot be read", (MANAGER,)
    ),
    "image is not there": Breakage(
        "cp1",
        f"sed -i 's#image: .*#image: 127.0.0.1:1/kube-scheduler:v1.33.4#' {SCHEDULER}",
        "upgrade.workload_down",
        "pull.* image.*127.0.0.1:1/kube-scheduler",
        (SCHEDULER,),
        seconds=20,
    ),
    "etcd's port": Breakage(
        "cp1",
        f"sed -i s/127.0.0.1:2379/127.0.0.1:2390/ {API_SERVER}",
        "upgrade.server_not_ready",
        "2390.*refused",
        (API_SERVER,),
        seconds=30,
    ),
    "etcd's key": Breakage(
        "cp1",
        f"openssl genrsa -out {PKI}/etcd/server.key 2048 && {restart('etcd')}",
        "upgrade.workload_down",
        "etcd does not run.*private key does not match",
        (f"{PKI}/etcd/server.key",),
        restart("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"),
    ),
    "etcd is full": Breakage(
        "cp1",
        add_flag(ETCD, "--quota-backend-bytes=100000"),
        "upgrade.etcd_health",
        "NOSPACE|quota",
        (ETCD,),
        UNTIL(
            shlex.quote(
                f"until ! grep -q quota /proc/$(pidof etcd)/cmdline && {ETCDCTL} alarm disarm; do sleep 2; done"
            )
        ),
        seconds=30,
    ),
    "dead webhook": Breakage(
        "cp1",
        create("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "gone", webhooks=[WEBHOOK]),
        "webhooks.dead_backend",
        "its backend cannot answer",
        undo=f"{KUBECTL} delete validatingwebhookconfiguration gone",
        seconds=0,
    ),
    "dead APIService": Breakage(
        "cp1",
        create("apiregistration.k8s.io/v1", "APIService", "v1.gone.example.test", spec=API_SERVICE),
        "upgrade.apiservice_down",
        "the Service default/gone does not exist",
        undo=f"{KUBECTL} delete apiservice v1.gone.example.test",
        seconds=0,
    ),
    "scheduler's role": Breakage(
        "cp1",
        bind_scheduler_to("nobody"),
        "upgrade.controller_idle",
        "system:kube-scheduler.* cannot",
        undo=f"{bind_scheduler_to('system:kube-scheduler')} && {restart('kube-scheduler')}",
        seconds=25,
    ),
    "kubelet's port": Breakage(
        "worker1",
        "nft 'add table inet broken; add chain inet broken input { type filter hook input priority 0; }; "
        "add rule inet broken input tcp dport 10250 drop'",
        "host.path_closed",
        "10250",
        undo="nft delete table inet broken",
        seconds=0,
    ),
    "port is taken": Breakage(
        "cp1",
        "systemd-run --unit squatter -p Restart=always -p RestartSec=50ms -p StartLimitIntervalSec=0 "
        f"busybox httpd -f -p 127.0.0.1:10257 && {restart('kube-controller-manager')}",
        "upgrade.workload_down",
        "10257.*address already in use",
        undo=f"systemctl stop squatter && {restart('kube-controller-manager')}",
    ),
    "copy of a manifest": Breakage(
        "cp1",
        f"cp {SCHEDULER} {SCHEDULER}.bak && {add_flag(SCHEDULER, '--v=3')} && {RESTART_KUBELET}",
        "upgrade.process_stale",
        r"kube-scheduler.yaml.bak",
        (SCHEDULER,),
        f"rm {SCHEDULER}.bak",
        seconds=20,
    ),
}

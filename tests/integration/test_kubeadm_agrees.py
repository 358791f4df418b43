"""The real kubeadm writes its records into a real API server, and its join fails where the guard says so."""

import json
import os
import subprocess

import pytest
import yaml

from plugins.plugin_utils._kube.node import CRI_SOCKET
from plugins.plugin_utils._model.kubeadm import JOIN_RIGHTS
from tests.fake.cluster import CONFIG_MAPS, KUBEADM, FakeCluster
from tests.lab.cluster import Lab, wait_for

CHECKS = ["upgrade.kubeadm_config", "upgrade.join_refused", "upgrade.endpoint_missing"]
CLUSTER_INFO = "/api/v1/namespaces/kube-public/configmaps/cluster-info"
RBAC, TOKEN = "/apis/rbac.authorization.k8s.io/v1", "abcdef.0123456789abcdef"


class Site:
    def __init__(self, lab):
        self.lab, self.endpoint = lab, f"{lab.hosts[0].address}:6443"
        self.registration = {"name": "cp1", "criSocket": f"unix://{lab.folder}/none.sock"}

    def kubeadm(self, command, *documents):
        path = self.lab.folder / "kubeadm.yaml"
        path.write_text(yaml.safe_dump_all({"apiVersion": "kubeadm.k8s.io/v1beta4", **one} for one in documents))
        argv = [self.lab.bin / "kubeadm", *command.split(), f"--config={path}"]
        return subprocess.run(argv, capture_output=True, text=True, timeout=120)

    def init(self, phase):
        own = {
            "kind": "InitConfiguration",
            "nodeRegistration": self.registration,
            "bootstrapTokens": [{"token": TOKEN}],
        }
        own["localAPIEndpoint"] = {"advertiseAddress": self.lab.hosts[0].advertised}
        cluster = {"kind": "ClusterConfiguration", "kubernetesVersion": f"v{self.lab.version}"}
        cluster["controlPlaneEndpoint"] = self.endpoint
        done = self.kubeadm(f"init phase {phase} --kubeconfig={self.lab.kubeconfig}", own, cluster)
        assert done.returncode == 0, done.stderr

    def join(self, **more):
        """Return kubeadm's complaint, if it has one. The host's own fitness is ignored."""
        discovery = {"token": TOKEN, "apiServerEndpoint": self.endpoint, "unsafeSkipCAVerification": True}
        document = {
            "kind": "JoinConfiguration",
            "discovery": {"bootstrapToken": discovery},
            "nodeRegistration": {**self.registration, "name": "localhost", "ignorePreflightErrors": ["all"]},
            "timeouts": {"discovery": "2s", "kubernetesAPICall": "1s"},
        }
        done = self.kubeadm("join phase preflight", {**document, **more})
        return done.stderr if done.returncode else ""

    def judge(self, *new):
        cluster = FakeCluster(self.lab.folder, {host: {} for host in ("cp1", *new)}, KUBEADM, real_api=True)
        return cluster.judge("scale", belay_checks=CHECKS)

    def follow(self, fix):
        script = "\n".join(line for line in fix.splitlines() if line.startswith("  "))
        script = script.replace(" /etc/", f" {self.lab.hosts[0].root}/etc/")
        environment = {"PATH": f"{self.lab.bin}:{os.environ['PATH']}", "KUBECONFIG": str(self.lab.kubeconfig)}
        environment["HOME"] = str(self.lab.folder)
        subprocess.run(["sh", "-ec", script], check=True, cwd=self.lab.folder, env=environment)

    def wait_for_signature(self):
        wait_for("signature", lambda: "jws-kubeconfig-abcdef" in self.lab.api.ok("GET", CLUSTER_INFO)["data"])

    def store(self, name, key, **changes):
        document = yaml.safe_load(self.lab.api.ok("GET", f"{CONFIG_MAPS}/{name}")["data"][key])
        self.lab.api.ok("PATCH", f"{CONFIG_MAPS}/{name}", {"data": {key: json.dumps({**document, **changes})}})


@pytest.fixture(scope="module")
def site():
    with Lab(layout="kubeadm", flags={"enable-bootstrap-token-auth": "true", "allow-privileged": "true"}) as lab:
        site = Site(lab)
        metadata = {"name": "cp1", "labels": {"kubernetes.io/hostname": "cp1"}}
        metadata["annotations"] = {CRI_SOCKET: site.registration["criSocket"]}
        lab.api.ok("POST", "/api/v1/nodes", {"metadata": metadata})
        for phase in ("upload-config all", "bootstrap-token", "addon kube-proxy"):
            site.init(phase)
        lab.start_controller_manager("--controllers=bootstrapsigner")
        site.wait_for_signature()
        yield site


def test_what_kubeadm_has_written_passes(site):
    result = site.judge("cp2")
    assert result.is_clean() and {result.status(check) for check in CHECKS} == {"passed"}
    assert site.join() == ""


@pytest.mark.parametrize(
    ("name", "key", "changes", "fails"),
    [
        ("kubeadm-config", "ClusterConfiguration", {"apiServer": {"extraArgs": {"v": "2"}}}, True),
        ("kubeadm-config", "ClusterConfiguration", {"apiVersion": "kubeadm.k8s.io/v1beta2"}, True),
        ("kubeadm-config", "ClusterConfiguration", {"apiVersion": None}, True),
        ("kubeadm-config", "ClusterConfiguration", {"kubernetesVersion": "v1.28.0"}, True),
        ("kubeadm-config", "ClusterConfiguration", {"controlPlaneEndpoint": "https://example.test:6443"}, True),
        ("kubeadm-config", "ClusterConfiguration", {"kind": None, "unheardOf": 1}, False),
        ("kubelet-config", "kubelet", {"maxPods": "9"}, True),
        ("kubelet-config", "kubelet", {"kind": None}, True),
        ("kubelet-config", "kubelet", {"unheardOf": 1}, False),
    ],
)
def test_an_edited_config_map(site, name, key, changes, fails):
    site.store(name, key, **changes)
    result, complaint = site.judge(), site.join()
    site.init("upload-config all")
    assert (result.found, bool(complaint)) == ({("kubeadm_config", "error")} if fails else set(), fails), complaint


def test_only_a_control_plane_host_needs_the_endpoint(site):
    site.store("kubeadm-config", "ClusterConfiguration", controlPlaneEndpoint="")
    as_worker, as_member = site.join(), site.join(controlPlane={"localAPIEndpoint": {"advertiseAddress": "192.0.2.12"}})
    of_worker, of_member = site.judge("w1"), site.judge("cp2")
    site.init("upload-config all")
    assert as_worker == "" and of_worker.is_clean()
    assert "controlPlaneEndpoint" in as_member and of_member.only("endpoint_missing", "error")


@pytest.mark.parametrize("key", JOIN_RIGHTS)
def test_a_binding_that_was_deleted_and_the_fix(site, key):
    right = JOIN_RIGHTS[key]
    folder = f"namespaces/{right.namespace}/rolebindings" if right.namespace else "clusterrolebindings"
    site.lab.api.ok("DELETE", f"{RBAC}/{folder}/{right.binding or right.role}")
    (finding,) = wait_for("finding", lambda: site.judge().findings)
    # kubeadm needs the others only once it starts the kubelet.
    assert bool(site.join()) == (right.resource == "configmaps")
    site.follow(finding.fix)
    wait_for("clean report", lambda: not site.judge().findings)
    assert site.join() == ""


def test_a_cluster_info_that_was_deleted_and_the_fix(site):
    site.lab.api.ok("DELETE", CLUSTER_INFO)
    assert "cluster-info" in site.join()
    site.follow(site.judge().only("join_refused", "warning").fix)
    site.wait_for_signature()
    assert site.judge().is_clean() and site.join() == ""

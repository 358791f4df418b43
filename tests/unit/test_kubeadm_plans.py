"""What is known of a run under kubeadm: its images, and the flags that should be in effect. And what is not."""

from pathlib import Path

import pytest

from plugins.plugin_utils._transport.fleet import Fleet
from tests.fake.cluster import KUBEADM
from tests.fake.kubeadm import KubeadmCluster

MIRROR = "mirror.invalid/k8s"
PROGRAMS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy")
DAEMON_SETS = "/apis/apps/v1/daemonsets"


class Pulling(KubeadmCluster):
    """Nothing is sent. `asked` has what each host was to try, and `missing` the images that its registry lacks."""

    checks = "host.image_unavailable"

    def __init__(self, folder):
        super().__init__(folder)
        self.asked, self.missing = {}, set()
        self.operations["probe_sources"] = self._probe
        self.store(imageRepository=MIRROR)
        pod = {"containers": [{"image": f"{MIRROR}/kube-proxy:v1.33.2"}]}
        self.put(DAEMON_SETS, "kube-proxy", {"namespace": "kube-system"}, spec={"template": {"spec": pod}})

    def _probe(self, host, fetches, files):
        own = self.asked[Path(host.root).name] = {given["image"]: given["daemon"] for _kind, given in fetches}
        failure = {"outcome": "missing", "server": "mirror.invalid", "proxy": "", "doubt": "", "attempts": ["404"]}
        return [[failure] if image in self.missing else [] for image in own]

    def judge(self, operation="upgrade", release=KUBEADM, **variables):
        self.asked.clear()
        return super().judge(operation, release, **variables)


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.setattr(Fleet, "is_image", lambda fleet, host: False)
    return Pulling(tmp_path)


def notes(result):
    return " ".join(result.report.notes)


def test_an_upgrade_pulls_from_the_repository_in_kubeadms_configuration(cluster):
    result = cluster.judge(belay_kube_version="1.34.3")
    assert result.is_clean() and "the images of etcd, coredns and pause" in notes(result)
    assert list(cluster.asked["cp2"]) == [f"{MIRROR}/{name}:v1.34.3" for name in PROGRAMS]
    cluster.missing.add(f"{MIRROR}/kube-proxy:v1.34.3")
    cluster.node("w1")["status"]["nodeInfo"]["containerRuntimeVersion"] = "cri-o://1.33.0"
    assert cluster.judge(belay_kube_version="v1.34.3").only("image_unavailable", "warning").subject == "cp1, cp2, w1"
    assert cluster.asked["w1"] == {f"{MIRROR}/kube-proxy:v1.34.3": "crio"}


def test_a_minor_alone_names_no_image(cluster):
    result = cluster.judge(belay_kube_version="1.34")
    assert result.status("image_unavailable") == "not_applicable" and not cluster.asked
    assert "all images: belay_kube_version" in notes(result)
    assert cluster.judge(belay_kube_version="1.34.0").status("image_unavailable") == "passed"


def test_pinned_images_and_a_cluster_without_kube_proxy(cluster):
    etcd = {"local": {"imageTag": "3.6.5-0", "imageRepository": MIRROR}}
    cluster.store(etcd=etcd, dns={"imageTag": "v1.12.1"}, proxy={"disabled": True})
    del cluster.objects[DAEMON_SETS]
    assert notes(cluster.judge(belay_kube_version="1.34.3")).endswith("the images of pause.")
    assert list(cluster.asked["cp1"])[2:] == [
        "registry.k8s.io/kube-scheduler:v1.34.3",
        f"{MIRROR}/etcd:3.6.5-0",
        "registry.k8s.io/coredns/coredns:v1.12.1",
    ]
    assert "w1" not in cluster.asked


def test_a_host_that_joins_is_probed_once_it_has_a_runtime(cluster):
    cluster.add_host("cp3", "kube_control_plane")
    assert "Nor any image on cp3" in notes(cluster.judge("scale")) and not cluster.asked
    cluster.write("cp3", "/lib/systemd/system/containerd.service", "")
    cluster.missing.add(f"{MIRROR}/kube-scheduler:v1.33.7")
    assert cluster.judge("scale").only("image_unavailable", "warning").subject == "cp3"
    assert list(cluster.asked) == ["cp3"]


def test_containerd_pulls_the_sandbox_image_of_its_own_settings(cluster):
    pause = "elsewhere.invalid/pause:3.8"
    cluster.add_host("cp3", "kube_control_plane")
    cluster.write("cp3", "/lib/systemd/system/containerd.service", "")
    for host in ("cp1", "cp3"):
        cluster.write(host, "/etc/containerd/config.toml", f'version = 2\n  sandbox_image = "{pause}"\n')
    assert cluster.judge("scale").is_clean() and pause in cluster.asked["cp3"]
    cluster.missing.add(pause)
    assert cluster.judge("scale").only("image_unavailable", "warning").subject == "cp3"
    cluster.write("cp3", "/etc/containerd/config.toml", f'version = 2\n# sandbox_image = "{pause}"\n')
    assert cluster.judge("scale").is_clean()


def test_the_report_says_what_it_lacks_without_a_checkout(cluster):
    assert "Not probed: the files, images and packages" in notes(cluster.judge(release="2.30.0"))
    assert "Not probed" not in notes(cluster.judge(release="2.30.0", belay_probe=False))
    verified = {"release": "2.30.0", "verify": True}
    assert "Not compared: most" in notes(cluster.judge(**verified, belay_checks=["upgrade.not_in_effect"]))
    assert "Not compared" not in notes(cluster.judge(**verified, belay_checks=["upgrade.node_unfit"]))


def test_a_flag_of_kubeadms_configuration_that_is_not_in_effect(tmp_path):
    cluster = KubeadmCluster(tmp_path)
    judged = {"release": KUBEADM, "verify": True, "belay_checks": ["upgrade.not_in_effect"]}
    cluster.store(scheduler={"extraArgs": [{"name": "v", "value": "4"}]})
    cluster.static_pod("cp1", "kube-scheduler", "--v=4", "--profiling=false")
    result = cluster.judge("upgrade", **judged)
    finding = result.only("not_in_effect", "warning")
    assert (finding.subject, finding.evidence) == ("cp2", ("--v is unset, and kubeadm-config has 4",))
    assert "Not compared: your playbook's own settings" in notes(result)
    assert cluster.judge("", **judged).only("not_in_effect", "info")
    cluster.write("cp2", "/etc/kubernetes/patches/kube-scheduler.yaml", "{}")
    assert cluster.judge("upgrade", **judged).only("not_in_effect", "info")
    cluster.static_pod("cp2", "kube-scheduler", "--v=4")
    assert cluster.judge("upgrade", **judged).is_clean()

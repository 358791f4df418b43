"""Kinds of failures that public reports showed and the guard first missed. docs/how-much-it-catches.md lists them."""

import os
import tempfile
from pathlib import Path
from unittest import mock

import pytest

from plugins.module_utils._portable.errors import HostError
from plugins.module_utils._portable.reads import READS
from plugins.plugin_utils._installers.kubespray.controller import controller_faults
from plugins.plugin_utils._kube.config.containerd import toml_defects
from plugins.plugin_utils._model.controller import Hindrance
from plugins.plugin_utils._model.rehearsal import ModuleCall, Rehearsal
from plugins.plugin_utils._model.run import KUBELET_VERSIONS
from tests.fake.cluster import CONFIG_MAPS, KUBEADM, FakeCluster
from tests.fake.installed import InstalledCluster
from tests.fake.kubeadm import KubeadmCluster
from tests.fake.machines import Machines
from tests.fake.result import pasted
from tests.fake.whole import WholeCluster
from tests.lab import layouts, pki

NOBODY = 65534


@pytest.mark.parametrize(
    ("user", "fix"),
    [("kubernetes-admin", "--client-name system:node:cp2"), ("system:node:former", "--client-name system:node:cp2")],
)
def test_a_kubelet_whose_certificate_names_no_node(tmp_path, user, fix):
    cluster = WholeCluster(tmp_path)
    cluster.checks = "upgrade.node_identity"
    assert cluster.judge(release=KUBEADM).status("node_identity") == "passed"
    other = pki.issue(user, pki.issue("authority")).pem.decode()
    cluster.write("w1", layouts.CURRENT, other)
    assert cluster.judge(release=KUBEADM).is_clean()
    cluster.write("cp2", layouts.CURRENT, other)
    finding = cluster.judge(release=KUBEADM).only("node_identity", "error")
    assert finding.subject == "cp2" and fix in finding.fix
    assert cluster.judge("scale", KUBEADM).status("node_identity") == "not_applicable"


def test_a_control_plane_host_whose_node_was_deleted(tmp_path):
    cluster = WholeCluster(tmp_path)
    cluster.checks = "upgrade.node_identity"
    del cluster.objects["/api/v1/nodes"]["cp2"]
    assert "registers cp2 again" in cluster.judge(release=KUBEADM).only("node_identity", "error").fix


def test_a_snapshot_with_an_unread_member_does_not_vouch_for_its_node(tmp_path):
    cluster, path = WholeCluster(tmp_path), tmp_path / "snapshot.json"
    cluster.checks = "upgrade.node_identity"
    cluster.operations["read_trust"] = refuse
    cluster.judge(release=KUBEADM, belay_save_snapshot=str(path))
    path.write_text(cluster.guarded.snapshot())
    assert cluster.judge(release=KUBEADM, belay_from_snapshot=str(path)).unknown == {"node_identity"}


def refuse(host, **_arguments):
    raise HostError("permission denied")


def with_kubelets(cluster, **versions):
    """Images start no program, so the answer is laid over the real ones."""

    def answer(host, questions):
        answers, version = READS["answer_questions"](host, questions), versions.get(Path(host.root).name)
        told = {KUBELET_VERSIONS["/usr/bin/kubelet"]: {"status": 0, "output": f"Kubernetes v{version}"}}
        return {**answers, **(told if version else {})}

    cluster.checks = "upgrade.kubelet_installed"
    cluster.operations["answer_questions"] = answer
    return cluster


@pytest.mark.parametrize(("target", "ahead"), [("1.33.9", ["w1"]), ("1.34.0", [])])
def test_a_new_host_with_a_kubelet_ahead_of_the_version_to_install(tmp_path, target, ahead):
    cluster = with_kubelets(FakeCluster(tmp_path), cp1="1.33.2", w1="1.34.1")
    result = cluster.judge(release=KUBEADM, belay_kube_version=target)
    assert [finding.subject for finding in result.findings] == ahead and not result.unknown
    assert cluster.judge(release=KUBEADM).status("kubelet_installed") == "not_applicable"


def test_a_kubelet_that_the_package_manager_has_raised(tmp_path):
    cluster = with_kubelets(InstalledCluster(tmp_path, "1.33.7"), w2="1.34.1")
    assert cluster.judge("scale", KUBEADM).only("kubelet_installed", "warning").subject == "w2"
    assert cluster.judge("upgrade", KUBEADM).is_clean()
    assert cluster.judge("scale").status("kubelet_installed") == "not_applicable"
    cluster.silent.add("w1")
    assert cluster.judge("upgrade", KUBEADM).reasons == {"kubelet_installed": "w1: no route"}


@pytest.mark.parametrize(
    ("release", "version", "fires"),
    [("2.19.0", "v1.24.1", True), ("2.19.0", "v1.23.5", False), ("2.20.0", "v1.24.1", False)],
)
def test_a_minor_of_which_a_release_only_has_the_checksums(tmp_path, release, version, fires):
    result = FakeCluster(tmp_path).judge(release=release, kube_version=version, belay_checks=["advisory.pinned_*"])
    assert result.found == ({("pinned_component", "warning")} if fires else set())


def test_a_new_node_of_a_cluster_whose_calico_uses_etcd(tmp_path):
    cluster = InstalledCluster(tmp_path)
    cluster.checks = "advisory.new_node_takes_other_calico_datastore"
    cluster.add_host("w3", "kube_node")
    assert cluster.judge("scale").is_clean()
    cluster.put(CONFIG_MAPS, "calico-config", data={"calico_backend": "vxlan", "etcd_endpoints": "https://192.0.2.1"})
    (finding,) = cluster.judge("scale").findings
    assert finding.subject == "w3" and cluster.judge("scale", **pasted(finding.fix)).is_clean()


def test_an_advisory_reads_a_hosts_file_with_its_first_batch(tmp_path):
    cluster = InstalledCluster(tmp_path, "1.34.2")
    cluster.checks = "advisory.kubeadm_refuses_empty_flags_file"
    for host in cluster.nodes:
        cluster.kubelet(host, "" if host == "w2" else "--node-ip=192.0.2.4")
    (finding,) = cluster.judge(release=KUBEADM, belay_kube_version="1.35.0").findings
    assert finding.subject == "w2" and cluster.module_runs["w2"] == 1
    assert cluster.judge(release=KUBEADM, **pasted(finding.fix)).is_clean()


@pytest.mark.parametrize(
    ("servers", "fires"), [(["10.96.0.10"], True), (["10.96.0.10", "192.0.2.53"], False), (["10.200.0.10"], False)]
)
def test_a_node_that_resolves_names_only_through_the_cluster(tmp_path, servers, fires):
    hosts = Machines(tmp_path)
    hosts.checks = "host.resolver"
    hosts.join()
    hosts.write("w1", "/etc/resolv.conf", "nameserver 127.0.0.53\n")
    hosts.write("w1", "/run/systemd/resolve/resolv.conf", "".join(f"nameserver {one}\n" for one in servers))
    assert hosts.judge("upgrade", KUBEADM).found == ({("resolver", "warning")} if fires else set())


RUNC = '[plugins."{}".containerd.runtimes.runc.options]\nSystemdCgroup = true\n'
CRI, RUNTIME = "io.containerd.grpc.v1.cri", "io.containerd.cri.v1.runtime"


@pytest.mark.parametrize(
    ("config", "has_old_shim", "fires"),
    [
        (RUNC.format(CRI), True, True),
        (RUNC.format(CRI), False, False),
        (f"version = 2\n{RUNC.format(CRI)}", True, False),
        (RUNC.format("cri"), True, False),
    ],
)
def test_a_cgroup_driver_that_the_hosts_containerd_does_not_read(tmp_path, config, has_old_shim, fires):
    hosts = Machines(tmp_path)
    hosts.checks = "host.cgroups"
    hosts.prepare("w1")
    hosts.write("w1", "/etc/containerd/config.toml", config)
    hosts.write("w1", f"/usr/bin/containerd-shim-runc-v{1 if has_old_shim else 2}", "")
    assert hosts.judge(release=KUBEADM).found == ({("cgroups", "warning")} if fires else set())


@pytest.mark.parametrize(("version", "plugin", "fires"), [(3, CRI, True), (3, RUNTIME, False), (2, CRI, False)])
def test_runtimes_in_the_table_of_another_format(version, plugin, fires):
    defects = toml_defects(f"version = {version}\n{RUNC.format(plugin)}")
    assert [(one.is_ignored, one.is_needed) for one in defects] == ([(True, True)] if fires else [])


@pytest.fixture
def shared_folder():
    """It has root's folder `theirs`, and the folder `ours` with a file of root's in it. The test runs as nobody."""
    if os.geteuid():
        pytest.skip("it takes root to make the files of two users")
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        top = Path(name)
        for folder in (top, top / "theirs", top / "ours"):
            folder.mkdir(exist_ok=True)
            folder.chmod(0o755)
        (top / "ours/image.tar").touch(0o600)
        os.chown(top / "ours", NOBODY, NOBODY)
        os.seteuid(NOBODY)
        try:
            yield top
        finally:
            os.seteuid(0)


@pytest.mark.parametrize(
    ("module", "path", "arguments", "expected"),
    [
        ("file", "theirs/a/b", {}, (Hindrance.UNWRITABLE, "theirs")),
        ("copy", "theirs/admin.conf", {}, (Hindrance.UNWRITABLE, "theirs")),
        ("file", "theirs", {"mode": "0750"}, (Hindrance.FOREIGN_FILE, "theirs")),
        ("file", "ours", {"mode": 0o755, "recurse": True}, (Hindrance.FOREIGN_FILE, "ours/image.tar")),
        ("file", "ours", {"mode": "0755"}, None),
        ("file", "ours", {"recurse": True}, None),
        ("file", "ours/a/b", {"mode": "0700"}, None),
        ("file", "theirs", {"mode": "0755"}, None),
    ],
)
def test_what_the_controllers_user_may_not_do(shared_folder, module, path, arguments, expected):
    def faults(host="localhost", is_unprivileged=True, root_is_inherited=False):
        given = {"dest": str(shared_folder / path), "state": "directory", **arguments}
        call = ModuleCall(module, (host,), "tasks.yml:1", given, is_unprivileged=is_unprivileged)
        found = controller_faults(Rehearsal((), calls=[call]), root_is_inherited)
        return [(one.hindrance, os.path.relpath(one.path, shared_folder)) for one in found]

    assert faults() == ([expected] if expected else [])
    assert faults(host="w1") == faults(is_unprivileged=False) == faults(root_is_inherited=True) == []


@pytest.mark.parametrize(("rsync", "expected"), [(None, [Hindrance.NO_RSYNC]), ("/usr/bin/rsync", [])])
def test_a_controller_without_rsync(rsync, expected):
    rehearsal = Rehearsal((), calls=[ModuleCall("synchronize", (host,), "tasks.yml:1") for host in ("w1", "w2")])
    with mock.patch("shutil.which", return_value=rsync):
        assert [fault.hindrance for fault in controller_faults(rehearsal, False)] == expected


@pytest.mark.parametrize(("group", "severity"), [("kube_control_plane", "error"), ("kube_node", "warning")])
def test_a_dead_member_of_etcd_keeps_out_only_a_control_plane_host(tmp_path, group, severity):
    cluster = KubeadmCluster(tmp_path)
    cluster.checks = "upgrade.etcd_health"
    cluster.add_host("new", group)
    assert cluster.judge("scale", KUBEADM).is_clean()
    cluster.etcd.append({"id": "a9", "name": "gone", "urls": [], "learner": False, "problem": "connection refused"})
    assert "member remove a9" in cluster.judge("scale", KUBEADM).only("etcd_health", severity).fix


def test_a_full_fact_cache_is_not_to_be_filled_again(tmp_path):
    cluster = InstalledCluster(tmp_path, "1.31.4", control_plane=1)
    cluster.checks = "upgrade.limit"
    for variables in cluster.hosts.values():
        variables["ansible_default_ipv4"] = {"address": variables.pop("ip")}
    assert cluster.judge(release="2.27.0", limit=["w1"]).only("limit", "error").fix.startswith("Set ip")
    cluster.hosts["cp1"]["ip"] = "192.0.2.1"
    assert cluster.judge(release="2.27.0", limit=["w1"]).is_clean()

"""The guard in front of recover-control-plane.yml."""

import shutil
import subprocess

import pytest

from plugins.module_utils._portable.errors import HostError
from plugins.module_utils._reads.etcd_members import snapshot_restorers
from plugins.plugin_utils._checks.upgrade.recovery import TASKS, USUAL_TOOL
from plugins.plugin_utils._installers.kubespray import releases
from tests.fake.installed import InstalledCluster
from tests.lab import binaries
from tests.lab.serving import host_at

CHECK = "recovery_cannot_restore"
# A STAND-IN for etcdctl 3.6, whose `snapshot` has only `save`. cobra then prints the help of `snapshot`.
WITHOUT_RESTORE = "#!/bin/sh\necho 'snapshot - Manages etcd node snapshots'; echo 'COMMANDS: save'\n"
WITH_RESTORE = "#!/bin/sh\necho '--initial-cluster string'\n"


def install(cluster, name, script):
    cluster.write("cp1", f"/usr/local/bin/{name}", script)
    cluster.path("cp1", f"/usr/local/bin/{name}").chmod(0o755)


def no_quorum(host, **_arguments):
    raise HostError("etcd cannot be read: context deadline exceeded")


@pytest.fixture
def cluster(tmp_path):
    cluster = InstalledCluster(tmp_path)
    cluster.operation, cluster.checks, cluster.groups["broken_etcd"] = "recover", f"upgrade.{CHECK}", ["cp2", "cp3"]
    cluster.operations["etcd_health"] = no_quorum
    install(cluster, "etcdctl", WITHOUT_RESTORE)
    install(cluster, "etcdutl", WITH_RESTORE)
    return cluster


def test_it_stops_a_recovery_that_would_delete_the_data_and_then_fail(cluster):
    result = cluster.judge()
    finding = result.only(CHECK, "error")
    assert finding.subject == "cp1" and "belay.k8s.restore" in finding.fix and result.report.stops_the_run
    cluster.path("cp1", "/usr/local/bin/etcdutl").unlink()
    assert "sed" not in cluster.judge().only(CHECK, "error").fix


def test_an_etcdctl_that_has_the_command_passes_and_one_that_fails_blocks(cluster):
    install(cluster, "etcdctl", WITH_RESTORE)
    assert cluster.judge().status(CHECK) == "passed"
    install(cluster, "etcdctl", "#!/bin/sh\nexit 9\n")
    result = cluster.judge()
    assert result.unknown == {CHECK} and result.report.stops_the_run


def test_a_first_host_that_cannot_be_read_blocks_unless_the_run_replaces_it(cluster):
    cluster.operations["installed_state"] = no_quorum
    result = cluster.judge()
    assert result.unknown == {CHECK} and result.report.stops_the_run
    cluster.groups["broken_etcd"] = ["cp1"]
    assert cluster.judge().status(CHECK) == "not_applicable"


def test_a_first_host_without_its_api_server_is_judged(cluster):
    cluster.path("cp1", "/etc/kubernetes/manifests/kube-apiserver.yaml").unlink()
    assert cluster.judge().only(CHECK, "error").subject == "cp1"


def test_with_a_quorum_it_passes_until_new_hosts_outnumber_the_healthy(cluster):
    cluster.operations["etcd_health"] = lambda host, **_: cluster.etcd
    cluster.etcd[2]["problem"] = "it does not answer"
    cluster.add_host("e4", "etcd")
    assert cluster.judge().status(CHECK) == "passed"
    cluster.add_host("e5", "etcd")
    assert "2 of the 5 hosts" in cluster.judge().only(CHECK, "error").evidence[0]


def test_it_does_not_apply_where_the_tasks_do_not_run(cluster):
    for options in ({"operation": "cluster"}, {"etcd_deployment_type": "kubeadm"}, {"limit": ["cp2"]}):
        assert cluster.judge(**options).status(CHECK) == "not_applicable"
    cluster.groups["broken_etcd"] = []
    assert cluster.judge().status(CHECK) == "not_applicable"


def test_the_printed_command_mends_the_real_checkout(cluster, checkout, tmp_path):
    own = shutil.copytree(checkout("2.31.0"), tmp_path / "kubespray", symlinks=True)
    fix = cluster.judge(release=own).only(CHECK, "error").fix
    subprocess.run(fix.splitlines()[-1], shell=True, cwd=own, check=True)
    assert cluster.judge(release=own).status(CHECK) == "passed"


def test_every_release_deletes_the_data_and_then_calls_etcdctl(kubespray_dir):
    for tag in releases.tags():
        tasks = subprocess.check_output(["git", "-C", kubespray_dir, "show", f"v{tag}:{TASKS}"], text=True)
        assert tasks.index("Remove etcd data-dir") < tasks.index(f"/{USUAL_TOOL} snapshot restore"), tag


def test_the_real_tools_are_known_by_their_help(tmp_path):
    for folder, able in ((binaries.etcd(), ["etcdctl", "etcdutl"]), (binaries.old_etcd(), ["etcdctl"])):
        if (folder / able[-1]).exists():
            assert snapshot_restorers(host_at("/", bin_dir=str(folder))) == able
    # How the real one answers for a command that it lacks.
    (tmp_path / "etcdctl").write_text(f'#!/bin/sh\nexec {binaries.etcd()}/etcdctl "$1" gone "$3"\n')
    (tmp_path / "etcdctl").chmod(0o755)
    assert snapshot_restorers(host_at("/", bin_dir=str(tmp_path))) == []

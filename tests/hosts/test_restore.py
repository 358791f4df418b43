"""Backups and restores on real hosts: etcd as kubeadm's static pods, and as Kubespray's two units."""

import json
import os
import subprocess

import pytest

from tests.hostlab import kubeadm, kubespray
from tests.hostlab.lab import Lab
from tests.hostlab.process import run, wait_for
from tests.hosts.test_encryption import play
from tests.integration.migrating import kill_at

RESTORE = {"belay_restore_from": "latest", "belay_restore_confirm": True, "belay_encryption_pause": 0}
# Kubespray keeps keys beside the inventory.
ENVIRONMENT = {"ANSIBLE_INVENTORY_IGNORE_REGEX": "^artifacts$,^credentials$", "PYTHONUNBUFFERED": "1"}
KINDS = "namespaces,secrets,configmaps,serviceaccounts,deployments,daemonsets,clusterroles,nodes"
POD = {
    "hostNetwork": True,
    "tolerations": [{"operator": "Exists"}],
    "containers": [{"name": "pause", "image": "registry.k8s.io/pause:3.10"}],
}


@pytest.fixture(scope="module")
def kubeadm_lab():
    with Lab("restore").temporary() as lab:
        lab.install_collection()
        kubeadm.create_cluster(lab, control_planes=2, encryption="aescbc")
        yield lab


@pytest.fixture
def kubespray_lab():
    if not os.environ.get("KUBESPRAY_DIR"):
        pytest.skip("KUBESPRAY_DIR does not name a checkout of Kubespray 2.30")
    with Lab("restore-kubespray").temporary() as lab:
        lab.install_collection()
        kubespray.add_host(lab)
        events = {"etcd_events_cluster_enabled": True, "etcd_events_cluster_setup": True}
        encryption = {"kube_encrypt_secret_data": True, "kube_encryption_algorithm": "aescbc"}
        lab.set_variables("restore", {**events, **encryption, "kube_version": "1.33.4"})
        tools, checkout = kubespray.virtualenv() / "bin", kubespray.checkout()
        own = {"PATH": f"{tools}:{os.environ['PATH']}", "ANSIBLE_CONFIG": str(checkout / "ansible.cfg")}
        own["ANSIBLE_CACHE_PLUGIN_CONNECTION"] = str(lab.folder / "facts")
        command = lab.inside(
            "env", "-C", checkout, tools / "ansible-playbook", "-i", lab.inventory, "-b", "cluster.yml"
        )
        run(*command, env={**lab.environment(), **ENVIRONMENT, **own}, timeout=3600)
        yield lab


def objects(lab):
    items = json.loads(kubeadm.kubectl(lab, f"get {KINDS} -A -o json"))["items"]
    # Bootstrap tokens expire meanwhile, and cluster-info has a signature of each.
    items = [item for item in items if not item["metadata"]["name"].startswith(("bootstrap-token-", "cluster-info"))]
    return {item["metadata"]["uid"]: (item["kind"], item["metadata"]["name"], item.get("data")) for item in items}


def scale(lab, replicas):
    """Only the controllers, the scheduler and a kubelet together can do this."""
    kubeadm.kubectl(lab, f"scale deployment pause --replicas={replicas}")
    ready = "get deployment pause -o jsonpath={.status.readyReplicas}"
    wait_for(f"{replicas} pods", lambda: kubeadm.kubectl(lab, ready) == str(replicas), 300)


def back_up_and_rotate(lab):
    """Return the objects of the backup."""
    labels = {"app": "pause"}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": POD}}
    deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "pause"}, "spec": spec}
    kubeadm.kubectl(lab, "apply -f -", input=json.dumps(deployment))
    kubeadm.kubectl(lab, "create secret generic kept --from-literal=value=intact")
    scale(lab, 1)
    before = objects(lab)
    print(play(lab, "belay.k8s.backup", env=ENVIRONMENT).succeeded("Proved:", "that are encrypted open").output)
    rotation = {"belay_encryption_rotate": "after-the-backup", "belay_encryption_pause": 0}
    play(lab, "belay.k8s.migrate_encryption", env=ENVIRONMENT, **rotation).succeeded()
    kubeadm.kubectl(lab, "delete secret kept")
    kubeadm.kubectl(lab, "create secret generic later")
    return before


def restore(lab, before, *texts, **variables):
    done = play(lab, "belay.k8s.restore", env=ENVIRONMENT, **RESTORE, **variables)
    print(done.output)
    assert done.succeeded("The cluster is restored", *texts).is_clean()
    assert objects(lab) == before
    scale(lab, 2)


def destroy_the_static_pods_data(lab):
    """The first member then makes a new, empty cluster, and the second keeps crashing."""
    for host in ("cp1", "cp2"):
        pods = "crictl pods -q --state ready --label component=etcd"
        lab.run(host, f"rm -r /var/lib/etcd/member; crictl -t 30s stopp $({pods})")
    # One that has not reached the API since its start leaves a pod running when the static pod goes.
    lab.run("cp2", "systemctl restart kubelet")


def test_kubeadm_comes_back_after_all_data_is_destroyed(kubeadm_lab):
    before = back_up_and_rotate(kubeadm_lab)
    destroy_the_static_pods_data(kubeadm_lab)
    restore(kubeadm_lab, before, "Keys: They do not match")


def test_kubeadm_comes_back_onto_an_emptied_host_although_the_run_is_killed(kubeadm_lab):
    lab = kubeadm_lab
    scale(lab, 1)
    before = objects(lab)
    play(lab, "belay.k8s.backup").succeeded()
    lab.run("cp2", "systemctl disable --now kubelet; crictl -t 60s rmp -f $(crictl pods -q)")
    lab.run("cp2", "rm -r /etc/kubernetes /var/lib/etcd /var/lib/belay /var/lib/kubelet/pki /var/lib/kubelet/*.*")
    argv = lab.inside("ansible-playbook", "-i", lab.inventory, "-b", "belay.k8s.restore", "-e", json.dumps(RESTORE))
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    process = subprocess.Popen(argv, env={**lab.environment(), **ENVIRONMENT}, **options)
    print(shown := kill_at(process, "Moving the present data aside"))
    assert "Putting back the files of cp2" in shown
    play(lab, "belay.k8s.preflight", belay_operation="upgrade").failed("trust.change_unfinished")
    restore(lab, before, "Resuming")


def test_kubespray_comes_back_with_its_events_cluster(kubespray_lab):
    lab = kubespray_lab
    before = back_up_and_rotate(lab)
    lab.run("cp1", "systemctl stop etcd etcd-events && rm -r /var/lib/etcd /var/lib/etcd-events")
    restore(lab, before, "Keys: They do not match", "etcd-events ready on cp1")

"""A move on real hosts that meets trouble: a kubelet that will not come back, a dead worker, and a dead old endpoint.

kubeadm builds the cluster, and the inventory is read as that of Kubespray 2.28, which calls a balancer by a name in
/etc/hosts. The second member's own API server stands for that balancer.
"""

import json

import pytest

from tests.hostlab import kubeadm
from tests.hostlab.lab import Lab
from tests.hosts.test_encryption import play

MOVE, NEW = "belay.k8s.move_endpoint", "https://lb-apiserver.kubernetes.local:6443"
DROP_IN = "/etc/systemd/system/kubelet.service.d/refuse.conf"


@pytest.fixture(scope="module")
def lab():
    with Lab("endpoint").temporary() as lab:
        lab.install_collection()
        lab.set_variables("proxy", {"kubeadm_proxy_mode": "iptables"})
        kubeadm.create_cluster(lab, control_planes=2, workers=2, encryption=None)
        yield lab


def inventory(lab, **more):
    balancer = {"address": lab.host("cp2").address, "port": 6443}
    return {
        "belay_installer": "kubespray",
        "belay_kubespray_version": "2.28.0",
        "loadbalancer_apiserver": balancer,
        **more,
    }


def server(lab, host, name):
    return lab.run(host, f"awk '/server:/ {{print $2}}' /etc/kubernetes/{name}.conf").stdout.strip()


def proxies(lab):
    pods = json.loads(kubeadm.kubectl(lab, "-n kube-system get pods -l k8s-app=kube-proxy -o json"))["items"]
    return {
        pod["spec"]["nodeName"]: pod["metadata"]["uid"] for pod in pods if "deletionTimestamp" not in pod["metadata"]
    }


def test_a_kubelet_that_does_not_come_back_gets_the_old_endpoint_again(lab):
    old = server(lab, "worker1", "kubelet")
    lab.power_off("worker2")
    # As Kubespray leaves it up to 2.30.
    lab.run("cp2", f"sed -i 's#server:.*#server: {old}#' /etc/kubernetes/scheduler.conf")
    refusal = "[Service]\nExecStartPre=/bin/sh -c '! grep -q lb-apiserver /etc/kubernetes/kubelet.conf'\n"
    lab.run("worker1", f"mkdir -p $(dirname {DROP_IN}) && cat > {DROP_IN} && systemctl daemon-reload", input=refusal)

    run = play(lab, MOVE, **inventory(lab, belay_lost_hosts=["worker2"], belay_timeout=60)).failed()
    print(run.output)
    assert "On worker1, the old endpoint was put back, and works" in run.text
    assert (server(lab, "worker1", "kubelet"), server(lab, "cp1", "admin")) == (old, NEW)


def test_the_next_run_finishes_though_the_old_endpoint_has_died(lab):
    lab.run("worker1", f"rm {DROP_IN} && systemctl daemon-reload")
    for host in ("cp1", "cp2", "worker1"):
        lab.run(host, "systemctl disable --now api-balancer")
    before = proxies(lab)

    run = play(lab, MOVE, **inventory(lab, belay_lost_hosts=["worker2"])).succeeded()
    print(run.output)
    assert "Restarting kube-scheduler on cp2" in run.text and "Restarting kube-apiserver" not in run.text
    assert server(lab, "worker1", "kubelet") == server(lab, "cp2", "scheduler") == NEW
    after = proxies(lab)
    assert set(after) >= {"cp1", "cp2", "worker1"} and not set(before.values()) & set(after.values())
    assert NEW in kubeadm.kubectl(lab, "-n kube-public get configmap cluster-info -o yaml")


def test_a_host_that_comes_back_is_moved_by_another_run(lab):
    lab.power_on("worker2")
    lab.run("worker2", "systemctl disable --now api-balancer")
    print(play(lab, MOVE, **inventory(lab)).succeeded().output)
    assert server(lab, "worker2", "kubelet") == NEW
    kubeadm.kubectl(lab, "wait --for=condition=Ready --timeout=60s node --all")
    assert "changed=0" in play(lab, MOVE, **inventory(lab)).succeeded().output

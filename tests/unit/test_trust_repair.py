"""What a repair must leave alone, and what it takes up again."""

import contextlib
import json
import tarfile
import time
from dataclasses import replace
from unittest import mock

import pytest

from plugins.module_utils._portable.host import Host
from plugins.module_utils._portable.node_repair import edit_node
from plugins.module_utils._portable.paths import UNFINISHED_NODE
from plugins.plugin_utils._analysis.serving.progress import Awaited
from plugins.plugin_utils._base.errors import Refusal, Unknown
from plugins.plugin_utils._changes.engine.narration import Narrator
from plugins.plugin_utils._changes.trust_repair.nodes import NodeExecutor
from plugins.plugin_utils._changes.trust_repair.planner import NodePlanner, graphs_for
from plugins.plugin_utils._changes.trust_repair.repair import Repair
from plugins.plugin_utils._kube.x509.certificates import rfc3339
from tests.lab import pki
from tests.lab.layouts import (
    CURRENT,
    MASTER,
    NODE,
    ORIGIN_CURRENT,
    PKI,
    Kubeadm,
    OpenShift,
    Root,
    kubeconfig,
    node_pair,
    pems,
)
from tests.unit.trust_graphs import found, read, report

SERVING = "/var/lib/kubelet/pki/kubelet-server-current.pem"
MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml"


@pytest.fixture
def kubeadm(tmp_path):
    return Kubeadm(tmp_path)


@pytest.fixture
def openshift(tmp_path):
    return OpenShift([Root("m1", tmp_path / "m1", "127.213.1.1")], [Root("n1", tmp_path / "n1", "127.213.1.2")])


def plan(cluster, host, **options):
    return NodePlanner(graphs_for(read(cluster)), host).plan(**options)


def edit(cluster, repair):
    host = Host(None, {"root": str(cluster.hosts[repair.host.name].folder)})
    embed = dict.fromkeys(repair.embed, repair.authorities)
    return edit_node(host, {}, repair.write, repair.copy, embed, repair.remove)


def serve(cluster, name, **options):
    config = {"rotateCertificates": True, "serverTLSBootstrap": True}
    cluster.hosts[name].write("/var/lib/kubelet/config.yaml", config)
    cluster.hosts[name].write(SERVING, node_pair(name, cluster.ca, usages=["server"], **options).pem)


def test_a_master_can_be_repaired_between_the_roll_and_the_redeploy(openshift):
    openshift.redeploy_ca()
    repair = plan(openshift, "m1")
    assert ORIGIN_CURRENT in repair.remove
    edit(openshift, repair)
    openshift.hosts["m1"].write(ORIGIN_CURRENT, node_pair("m1", openshift.ca).pem)
    assert plan(openshift, "m1", resuming=False) is None
    openshift.redeploy_certificates()
    edit(openshift, plan(openshift, "m1"))
    openshift.hosts["m1"].write(ORIGIN_CURRENT, node_pair("m1", openshift.ca).pem)
    assert plan(openshift, "m1", resuming=False) is None


@pytest.mark.parametrize("damage", ["empty", "absent", "expired"])
def test_a_master_is_not_given_a_useless_administrators_kubeconfig(openshift, damage):
    master, expired = openshift.hosts["m1"], pki.issue("system:admin", openshift.ca, days=-1)
    master.write(ORIGIN_CURRENT, node_pair("m1", openshift.ca, days=-1).pem)
    text = kubeconfig(openshift.url, pems(openshift.ca), expired) if damage == "expired" else ""
    master.write(f"{MASTER}/admin.kubeconfig", text)
    if damage == "absent":
        master.path(f"{MASTER}/admin.kubeconfig").unlink()
    with pytest.raises(Refusal, match=r"admin\.kubeconfig"):
        plan(openshift, "m1")


def test_a_kubelet_does_not_get_the_pods_bundle_to_judge_clients_by(kubeadm):
    for name in ("cp1", "cp2"):
        kubeadm.hosts[name].write(f"{PKI}/pods.crt", pems(kubeadm.ca, pki.issue("public")))
        kubeadm.hosts[name].write_pod("kube-controller-manager", {"root-ca-file": f"{PKI}/pods.crt"})
    kubeadm.hosts["w1"].write(f"{PKI}/ca.crt", pems(pki.issue("old")))
    assert plan(kubeadm, "w1").write == {f"{PKI}/ca.crt": pems(kubeadm.ca).decode()}


@pytest.mark.parametrize("case", ["through a link", "the signer's", "manifest damaged", "manifest moved"])
def test_a_members_ca_is_never_overwritten(kubeadm, case):
    member = kubeadm.hosts["cp2"]
    member.write(f"{PKI}/ca.crt", pems(pki.issue("another")))
    if case == "through a link":
        member.write(f"{PKI}/ca.crt", b"")
        member.path("/etc/kubernetes/ssl").symlink_to("pki")
        config = {"authentication": {"x509": {"clientCAFile": "/etc/kubernetes/ssl/ca.crt"}}}
        member.write("/var/lib/kubelet/config.yaml", config)
    elif case == "the signer's":
        member.write(f"{PKI}/clients.crt", pems(kubeadm.ca))
        member.write(MANIFEST, member.path(MANIFEST).read_text().replace("pki/ca.crt", "pki/clients.crt"))
    elif case == "manifest damaged":
        member.write(MANIFEST, "spec: [")
    else:
        member.path(MANIFEST).unlink()
    with pytest.raises(Refusal, match=r"left to you|cannot be read"):
        plan(kubeadm, "cp2", member=True)


def test_a_node_keeps_its_certificate_if_the_next_would_be_no_better(kubeadm):
    serve(kubeadm, "w1")
    member = kubeadm.hosts["cp2"]
    flag = f"- --kubelet-certificate-authority={PKI}/front-proxy-ca.crt\n    - --client-ca-file"
    member.write(MANIFEST, member.path(MANIFEST).read_text().replace("- --client-ca-file", flag))
    with pytest.raises(Refusal, match="would refuse what the signer issues"):
        plan(kubeadm, "w1")


def test_a_node_keeps_its_certificate_if_the_signer_has_the_wrong_key(openshift):
    old = openshift.ca
    openshift.redeploy_ca()
    openshift.hosts["m1"].write(f"{MASTER}/ca.key", old.key_pem)
    with pytest.raises(Refusal, match="cannot sign"):
        plan(openshift, "n1")


def test_a_new_bootstrap_does_not_wait_on_an_earlier_request(openshift):
    node, cached = openshift.hosts["n1"], f"{NODE}/certificates/kubelet-client.key.tmp"
    node.write(ORIGIN_CURRENT, node_pair("n1", openshift.ca, days=-1).pem)
    node.write(cached, pki.issue("pending").key_pem)
    repair = plan(openshift, "n1")
    edit(openshift, repair)
    assert not node.path(cached).exists() and cached not in repair.awaited


def test_a_resumed_repair_awaits_what_the_first_removed_and_keeps_its_backup(kubeadm):
    serve(kubeadm, "w1", days=-1)
    node = kubeadm.hosts["w1"]
    first = edit(kubeadm, plan(kubeadm, "w1"))
    for _attempt in range(2):
        repair = plan(kubeadm, "w1")
        edit(kubeadm, repair)
        assert json.loads(node.path(UNFINISHED_NODE).read_text())["backup"] == first
        assert repair.restarts and repair.awaited == [SERVING] and CURRENT not in repair.remove
    with tarfile.open(node.path(first)) as archive:
        assert archive.getnames() == [SERVING.lstrip("/")]


def test_a_node_that_lost_its_kubeconfig_bootstraps_again_but_a_new_host_is_left(kubeadm):
    kubeadm.hosts["w1"].path("/etc/kubernetes/kubelet.conf").unlink()
    assert found(report(read(kubeadm))) == {("file_unusable", "warning", "w1")}
    assert plan(kubeadm, "w1").bootstrap_from == kubeadm.endpoint
    kubeadm.hosts["w1"].path(CURRENT).unlink()
    assert found(report(read(kubeadm))) == set() and plan(kubeadm, "w1") is None


def test_a_workers_damaged_bootstrap_kubeconfig_is_written_again_without_a_restart(openshift):
    openshift.hosts["n1"].write(f"{NODE}/bootstrap.kubeconfig", "")
    repair = plan(openshift, "n1")
    assert repair.bootstrap_from == openshift.url and not (repair.remove or repair.restarts)


@pytest.mark.parametrize("elapsed", [0, 86400])
def test_a_token_lasts_for_one_nodes_repair_whatever_the_size_of_the_cluster(kubeadm, elapsed):
    kubeadm.hosts["w1"].write(CURRENT, node_pair("w1", kubeadm.ca, days=-1).pem)
    graph, hosts = read(kubeadm), mock.Mock()
    large = graph.with_hosts(*(replace(graph.hosts["w2"], name=f"n{number}") for number in range(1000)))
    executor = NodeExecutor(hosts, large, lambda host: read(kubeadm, clocks={host: elapsed}), 300, print)
    with executor._credentials(plan(kubeadm, "w1"), "w1"):
        expiration = hosts.call.call_args.kwargs["body"]["stringData"]["expiration"]
    assert rfc3339(time.time() + elapsed + 300) < expiration < rfc3339(time.time() + elapsed + 1800)


@pytest.mark.parametrize("count", [2, 12])
def test_every_node_that_cannot_be_helped_is_named(kubeadm, monkeypatch, count):
    silent, hosts, shown = [f"silent-{number:02}" for number in range(count)], mock.Mock(openshift=False), []
    hosts.context.lost, hosts.context.installer.control_plane = [], ["cp1"]
    hosts.context.installer.operation.nodes = silent
    replies = {**read(kubeadm).hosts, **{name: Unknown("it cannot be reached", name) for name in silent}}
    monkeypatch.setattr(Repair, "_read", lambda _self, _hosts: replies)
    with pytest.raises(Refusal) as refusal:
        Repair(hosts, Narrator(lambda text, _tone: shown.append(text))).run(check_mode=True)
    assert [f"{shown} {refusal.value}".count(name) for name in silent] == [1] * count


@pytest.mark.parametrize("check_mode", [False, True])
@pytest.mark.parametrize("token", [None, "the masters'"])
def test_a_worker_without_any_token_holds_up_no_other(tmp_path, monkeypatch, token, check_mode):
    master, *workers = (Root(name, tmp_path / name, f"127.213.1.{n}") for n, name in enumerate(("m1", "n1", "n2"), 1))
    cluster, hosts = OpenShift([master], workers), mock.MagicMock(openshift=True)
    for worker in workers:
        worker.write(ORIGIN_CURRENT, node_pair(worker.name, cluster.ca, days=-1).pem)
    workers[0].write(f"{NODE}/bootstrap.kubeconfig", "")
    hosts.context.lost, hosts.context.installer.control_plane = [], ["m1"]
    hosts.context.installer.operation.nodes = ["n1", "n2"]
    hosts.fleet.call.return_value, hosts.call.return_value = token, []
    monkeypatch.setattr(Repair, "_read", lambda _self, _hosts: read(cluster).hosts)
    monkeypatch.setattr(NodeExecutor, "run", lambda self, it: self._shared_token(it))
    repair = Repair(hosts, Narrator(print))
    with contextlib.nullcontext() if token else pytest.raises(Refusal, match="n1 must bootstrap again"):
        repair.run(check_mode)
    assert [it["host"] for it in repair.result["nodes"]] == (["n1", "n2"] if token else ["n2"])


@pytest.mark.parametrize("attempts", [1, 3])
def test_the_way_back_from_a_failed_repair_is_whole(kubeadm, monkeypatch, attempts):
    serve(kubeadm, "w1", days=-1)
    backups, hosts = [], mock.MagicMock()
    monkeypatch.setattr(NodeExecutor, "_state", lambda _self: mock.Mock(nodes={}, requests=[]))
    monkeypatch.setattr(
        NodeExecutor, "_edit", lambda _self, it, _token: backups.append(edit(kubeadm, it)) or backups[-1]
    )
    monkeypatch.setattr(NodeExecutor, "_awaited", lambda *_any: [Awaited("w1", "it is not Ready")])
    for _attempt in range(attempts):
        with pytest.raises(Refusal, match="has not recovered") as refusal:
            NodeExecutor(hosts, read(kubeadm), None, 0.01, print).run(plan(kubeadm, "w1"))
    text = str(refusal.value)
    assert f"`tar -C / -xf {backups[-1]}`" in text and f"remove {UNFINISHED_NODE}" in text
    assert (f"each older one back to {backups[0]}" in text) == (attempts > 1)

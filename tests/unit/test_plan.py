"""What a plan tells without a checkout, and what its diffs hide."""

import random
from types import SimpleNamespace

import pytest

from plugins.plugin_utils._analysis.configuration.diff import file_diff, saved_text
from plugins.plugin_utils._analysis.plan.disruptions import restarts
from plugins.plugin_utils._base.text import HOLE
from plugins.plugin_utils._model.rehearsal import Action, Rehearsal, Verb, WrittenText
from tests.fake.cluster import KUBEADM
from tests.fake.installed import InstalledCluster


def plan_of(cluster, *arguments, **variables):
    cluster.judge(*arguments, is_planned=True, belay_checks=["upgrade.version_step"], **variables)
    return cluster.guarded.plan


def of_kind(plan, kind):
    return {(change.target, change.hosts): change for change in plan.changes if change.kind == kind}


def test_an_upgrade_with_kubeadm_has_versions_and_flags(tmp_path):
    cluster = InstalledCluster(tmp_path, control_plane=1, workers=1)
    own = ["--authorization-mode=Node,RBAC", "--enable-admission-plugins=NodeRestriction", "--secure-port=6443"]
    cluster.api_server(*own, "--event-ttl=2h", "--v=2", "--webhook-token=kx7Qw9zLp2Vn")
    cluster.store(apiServer={"extraArgs": {"event-ttl": "120m", "v": "4"}})
    plan = plan_of(cluster, release=KUBEADM, belay_kube_version="1.34.3")
    assert of_kind(plan, "version")["kubelet", ("cp1", "w1")].diff == "-1.33.7\n+1.34.3\n"
    flags = {target: change.diff for (target, _hosts), change in of_kind(plan, "flag").items() if "apiserver" in target}
    assert flags == {"kube-apiserver --v": "-2\n+4\n", "kube-apiserver --webhook-token": "-(hidden)\n"}
    assert of_kind(plan, "restart")["kube-apiserver", ("cp1",)].consequence == "The API is down meanwhile."


def test_a_drain_names_the_workloads_that_it_moves(tmp_path):
    cluster = InstalledCluster(tmp_path)
    for name, kind, owner, phase in (
        ("web-5d-a", "ReplicaSet", "web-5d", "Running"),
        ("web-5d-b", "ReplicaSet", "web-5d", "Running"),
        ("agent-a", "DaemonSet", "agent", "Running"),
        ("job-a", "Job", "job", "Succeeded"),
    ):
        metadata = {"namespace": "shop", "labels": {"pod-template-hash": "5d"}}
        metadata["ownerReferences"] = [{"kind": kind, "name": owner}]
        cluster.put("/api/v1/pods", name, metadata, spec={"nodeName": "w1"}, status={"phase": phase})
    plan = plan_of(cluster, "upgrade", kube_version="1.34.3")
    drains = of_kind(plan, "drain")
    assert drains["w1", ("w1",)].consequence == "It moves Deployment shop/web."
    assert drains["w2", ("w2",)].consequence == "It moves no workload."
    assert not of_kind(plan, "restart")["kube-apiserver", ("cp1", "cp2", "cp3")].consequence
    assert plan.has_blind_spots and "belay_kubespray_dir" in plan.limit
    assert not of_kind(plan_of(cluster, "upgrade", kube_version="1.34.3", drain_nodes=False), "drain")


def test_a_join_and_a_removal(tmp_path):
    cluster = InstalledCluster(tmp_path)
    cluster.add_host("w3", "kube_node")
    plan = plan_of(cluster, "scale", kube_version="1.33.7")
    assert list(of_kind(plan, "join")) == [("the cluster", ("w3",))]
    assert [hosts for (target, hosts) in of_kind(plan, "version") if target == "kubelet"] == [("w3",)]
    plan = plan_of(cluster, "remove_node", removed=["w2"])
    assert [(change.kind, change.target) for change in plan.changes] == [("drain", "w2"), ("remove", "w2")]


@pytest.mark.parametrize(
    "gone",
    [
        'password = "kx7Qw9"',
        "auth: a3g3UXc5",
        "  cloud.conf: W0dsb2JhbF0Ka3g3UXc5ekxwMlZu",
        "server: https://me:kx7Qw9@example.test",
        "- name: oidc-client-secret\n  value: kx7Qw9",
        "kind: Secret\nstringData:\n  motto: kx7Qw9",
    ],
)
def test_an_old_line_that_may_be_a_secret_is_hidden(gone):
    present, file = f"kept: 1\n{gone}\nmaxPods: 50\n", WrittenText("kept: 1\n")
    diff = file_diff("/etc/a", present, file).unified
    assert "(hidden)" in diff and "kx7" not in diff and "a3g3" not in diff
    assert ("-maxPods: 50" in diff) != ("Secret" in gone)
    assert saved_text(present, file).replace(f"{HOLE}\n", "") == "kept: 1\n"


def test_a_part_that_is_not_known_is_no_change_by_itself():
    present = "token: abc\nnames:\n- a\n- b\nport: 1\n"
    same = file_diff("/etc/a", present, WrittenText(f"token: {HOLE}\nnames:\n{HOLE}\nport: 1\n"))
    other = file_diff("/etc/a", present, WrittenText(f"token: {HOLE}\nnames:\n- a\n- b\nport: 2\n"))
    assert (same.unified, same.has_holes, other.changed_lines) == ("", True, [range(4, 5)])


@pytest.mark.parametrize("seed", range(20))
def test_the_lines_of_a_diff_turn_the_old_file_into_the_new(seed):
    chooser = random.Random(seed)
    old, new = ("".join(f"{chooser.choice('abc')}: 1\n" for _line in range(chooser.randrange(4))) for _side in range(2))
    lines = file_diff("/etc/a", old, WrittenText(new)).unified.splitlines(keepends=True)[3:]
    sides = ["".join(line[1:] for line in lines if line[0] in signs) for signs in (" -", " +")]
    assert sides == ([old, new] if old != new else ["", ""])


@pytest.mark.parametrize(
    ("program", "together", "consequence"),
    [
        ("etcd", 2, "etcd has no quorum meanwhile: these members restart at once."),
        ("etcd", 1, ""),
        ("kube-apiserver", 3, "The API is down meanwhile: all its servers restart at once."),
        ("kube-apiserver", 2, ""),
    ],
)
def test_a_restart_that_takes_too_many_at_once(program, together, consequence):
    hosts = ("cp1", "cp2", "cp3")
    cluster = SimpleNamespace(api_servers=hosts, is_first_install=False)
    actions = [
        Action(Verb.RESTARTS, program, (host,), "a.yml:1", wave=0 if index < together else index)
        for index, host in enumerate(hosts)
    ]
    first, *_others = restarts(cluster, SimpleNamespace(etcd=hosts), Rehearsal((), actions=actions), [])
    assert first.consequence == consequence

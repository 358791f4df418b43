"""Replacing an add-on's pods, against a model of its controller."""

import pytest

from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.endpoint.rollout import Rollout
from plugins.plugin_utils._changes.engine.waiting import Waiter


class DaemonSet:
    """A deleted pod has a successor after one look, which is ready after another. On `lost`, it never ends."""

    def __init__(self, nodes, max_unavailable=1, successors="work"):
        self.nodes, self._successors, self.now = nodes, successors, 0
        self.pods = {node: {"uid": f"old-{node}", "age": 9} for node in [*nodes, "lost"]}
        self.deleted, self.most_away = [], 0
        # The nodes that the inventory has hosts for, and until when the Node `lost` is Ready.
        self.in_inventory, self.dies_at = nodes, 0
        self.rolls_by_itself = False
        self.spec = {"updateStrategy": {"rollingUpdate": {"maxUnavailable": max_unavailable}}}

    def _listed(self, node, pod):
        is_new = pod["uid"].startswith("new")
        is_ready = pod["age"] > 1 and not (is_new and self._successors == "hang")
        restarts = pod["age"] if is_new and self._successors == "crash" else 0
        return {
            "metadata": {"name": node, "uid": pod["uid"], "ownerReferences": [{"uid": "own", "name": "proxy"}]},
            "spec": {"nodeName": node},
            "status": {
                "conditions": [{"type": "Ready", "status": str(is_ready)}],
                "containerStatuses": [{"restartCount": restarts}],
            },
        }

    def call(self, _kind, operation, path, **_arguments):
        if "/daemonsets" in path:
            return [{"metadata": {"name": "proxy", "namespace": "kube-system", "uid": "own"}, "spec": self.spec}]
        if path == "/api/v1/nodes":
            states = {**dict.fromkeys(self.nodes, True), "lost": self.now < self.dies_at}
            return [
                {"metadata": {"name": node}, "status": {"conditions": [{"type": "Ready", "status": str(is_ready)}]}}
                for node, is_ready in states.items()
            ]
        if operation == "api_send":
            self.deleted.append(node := path.rpartition("/")[2])
            self.pods[node] = {"uid": f"new-{node}", "age": -1}
            self.most_away = max(self.most_away, sum(self.pods[node]["age"] < 2 for node in self.nodes))
            return None
        for node in self.nodes:
            self.pods[node]["age"] += 1
        stranger = self._listed(self.nodes[0], {"uid": "stranger", "age": 9})
        stranger["metadata"].update(name="stranger", ownerReferences=[])
        return [stranger, *(self._listed(node, pod) for node, pod in self.pods.items() if pod["age"] > 0)]

    def sleep(self, seconds):
        self.now += seconds
        old = [node for node in self.nodes if self.pods[node]["uid"].startswith("old")]
        if self.rolls_by_itself and old and all(self.pods[node]["age"] > 0 for node in self.nodes):
            self.pods[old[0]] = {"uid": f"new-{old[0]}", "age": -1}

    def roll(self):
        waiter = Waiter(60, 15, lambda _text: None, lambda: self.now, self.sleep)
        Rollout(self.call, "DaemonSet kube-system/proxy", self.in_inventory).run(waiter)


@pytest.mark.parametrize(("allowed", "most_away"), [(1, 1), (3, 3), ("25%", 3), (0, 1)])
def test_each_pod_is_replaced_once_at_the_allowed_pace_and_a_lost_node_holds_nothing_up(allowed, most_away):
    daemons = DaemonSet([f"n{number}" for number in range(10)], allowed)
    daemons.roll()
    assert daemons.deleted == [*daemons.nodes, "lost"] and daemons.most_away == most_away


@pytest.mark.parametrize("successors", ["hang", "crash"])
def test_a_new_pod_that_fails_is_the_only_one(successors):
    daemons = DaemonSet(["a", "b", "c"], "100%", successors)
    with pytest.raises(Refusal, match="No other pod was replaced"):
        daemons.roll()
    assert daemons.deleted == ["a"]


def test_a_workload_that_rolls_by_itself_has_time_for_as_long_as_it_advances():
    daemons = DaemonSet([f"n{number}" for number in range(60)])
    daemons.rolls_by_itself = True
    daemons.roll()
    assert daemons.now > 3 * 60 and daemons.deleted == ["n0", "lost"]


def test_ready_nodes_outside_the_inventory_lose_their_pods_at_the_same_pace():
    daemons = DaemonSet([f"n{number}" for number in range(10)])
    daemons.in_inventory = ["n0"]
    daemons.roll()
    assert daemons.deleted == [*daemons.nodes, "lost"] and daemons.most_away == 1


def test_a_node_that_has_only_just_died_is_waited_for_until_it_is_not_ready():
    daemons = DaemonSet(["a"])
    daemons.dies_at = 50
    daemons.roll()
    assert daemons.deleted == ["a", "lost"] and daemons.now >= 50

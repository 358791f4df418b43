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

    def roll(self):
        waiter = Waiter(60, 15, lambda _text: None, lambda: self.now, self.sleep)
        Rollout(self.call, "DaemonSet kube-system/proxy", self.nodes).run(waiter)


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

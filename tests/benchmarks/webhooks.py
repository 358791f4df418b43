"""How long the checks take on 1,000 webhooks. Run it with `python -m tests.benchmarks.webhooks`."""

from __future__ import annotations

import random
import time
from dataclasses import replace

from plugins.plugin_utils._analysis.webhooks.admission import Admission
from plugins.plugin_utils._analysis.webhooks.calls import ADMIN, calls_of, network_pods, pod_creation
from plugins.plugin_utils._kube.admission.matching import NAME_LABEL
from plugins.plugin_utils._kube.admission.model import Backend, BackendHealth, NodeChanges, Webhook
from plugins.plugin_utils._kube.node import Node
from plugins.plugin_utils._model.operation import Operation
from tests.lab.admission import judged
from tests.lab.stock_webhooks import hook, outside, rule

WEBHOOKS, BACKENDS, NODES = 1000, 100, 200
LIMIT_SECONDS = 2


def _backend(generator: random.Random, number: int, nodes: list[Node]) -> Backend:
    name = f"team-{number}/hook"
    health = generator.choices([BackendHealth.UP, BackendHealth.DOWN, BackendHealth.SILENT], [8, 1, 1])[0]
    hosts = frozenset(node.name for node in generator.sample(nodes, generator.randint(1, 3)))
    pods = pod_creation(f"the pods of {name}", "replicaset-controller", f"team-{number}", {"app": "hook"})
    return Backend(name, health, "generated", hosts, behind_network=True, on_pod_network=True, own_pods=pods)


def generate(run: NodeChanges) -> Admission:
    """A tenth of the webhooks cover everything, three tenths pods, a tenth nodes and leases, the rest custom kinds."""
    generator = random.Random(6)
    nodes = [Node(f"n{number}", labels={"kubernetes.io/hostname": f"n{number}"}) for number in range(NODES)]
    backends = [_backend(generator, number, nodes) for number in range(BACKENDS)]
    webhooks = []
    for number in range(WEBHOOKS):
        backend = generator.choice(backends)
        rules = [rule("* pods/eviction"), rule("pods", "core"), rule("nodes leases"), rule("*", f"g{number}.test")]
        condition = {"name": "c", "expression": f"!request.userInfo.username.startsWith('system:robot-{number}')"}
        spec = hook(
            {},
            *generator.choices(rules, [1, 3, 1, 5]),
            name=f"w{number}.example.com",
            fails=generator.choice(["Fail", "Ignore"]),
            timeout=generator.choice([1, 3, 10, 30]),
            namespaceSelector=outside(backend.name.partition("/")[0], *["kube-system"] * generator.randint(0, 1)),
            matchConditions=[condition] * (number % 4 == 0),
        )
        webhooks.append(Webhook(generator.choice(["mutating", "validating"]), f"c{number // 4}", spec, backend))
    names = ["kube-system", "kube-node-lease", *(f"team-{number}" for number in range(BACKENDS))]
    if run.operation == "upgrade":
        run = replace(run, drained=frozenset(node.name for node in nodes))
    network = network_pods([])
    calls = calls_of(run, ADMIN, nodes, names, network)
    return Admission(run, webhooks, (), calls, network, {name: {NAME_LABEL: name} for name in names})


def main() -> None:
    for run in (NodeChanges("cluster", ("cp4",), ("cp4",), registers_locally=True), NodeChanges("upgrade")):
        admission, started = generate(run), time.process_time()
        report = judged(admission, Operation("kubeadm", run.operation))
        seconds = time.process_time() - started
        print(
            f"{run.operation}: {WEBHOOKS:,} webhooks against {len(admission.calls)} requests gave "
            f"{len(report.findings):,} findings in {seconds:.2f} s of CPU time (target: under {LIMIT_SECONDS} s)"
        )


if __name__ == "__main__":
    main()

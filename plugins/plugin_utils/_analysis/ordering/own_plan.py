"""A plan from the arguments of taint_order_check."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import yaml

from ..._base.errors import nearest
from ..._base.text import pasted
from ..._kube.documents import Invalid, mapping, sequence
from ..._kube.node import CORDON, Node, Taint
from ..._kube.scheduling import PodPlacement, Toleration, toleration_of
from ..._model.operation import Tags
from ..._model.steps import Deadlock, PlannedWorkload, Step, StepPlan
from .simulation import last_resort, simulate

_TEMPLATED = ("DaemonSet", "Deployment", "Job", "ReplicaSet", "StatefulSet")
_SPEC_KEYS = {
    "tolerations": "tolerations",
    "node_selector": "nodeSelector",
    "affinity": "affinity",
    "host_network": "hostNetwork",
}


def _documents(manifest: Any) -> Iterator[Mapping[str, Any]]:
    try:
        documents = list(yaml.safe_load_all(manifest)) if isinstance(manifest, str) else [manifest]
    except yaml.YAMLError as error:  # Its text quotes the line, which may be a Secret's.
        mark = getattr(error, "problem_mark", None)
        raise Invalid(f"A manifest is not valid YAML{f', at line {mark.line + 1}' if mark else ''}.") from None
    for document in filter(None, documents):
        if not isinstance(document, (Mapping, list)):
            raise Invalid("A manifest must be Kubernetes objects or their YAML. For a file, use the file lookup.")
        if isinstance(document, list) or document.get("kind") == "List":
            for item in document if isinstance(document, list) else sequence(document.get("items"), "items"):
                yield from _documents(item)
        else:
            yield document


def _pod_specs(manifests: Sequence[Any]) -> dict[str, tuple[Mapping[str, Any], bool]]:
    """Return, by name, each pod's spec and whether it is a DaemonSet's."""
    specs = {}
    for document in (document for manifest in manifests for document in _documents(manifest)):
        kind = document.get("kind")
        if kind not in ("Pod", *_TEMPLATED):
            continue
        name, spec = mapping(document.get("metadata"), "metadata").get("name"), mapping(document.get("spec"), "spec")
        if not name or name in specs:
            raise Invalid(f"Each {kind} in manifests needs a name of its own, but one has {name!r}.")
        if kind != "Pod":
            spec = mapping(mapping(spec.get("template"), "template").get("spec"), "spec")
        specs[str(name)] = (spec, kind == "DaemonSet")
    return specs


def _workloads(arguments: Mapping[str, Any]) -> dict[str, PlannedWorkload]:
    specs, workloads = _pod_specs(arguments["manifests"]), {}
    given = _by_name(arguments["workloads"], "workloads")
    for name in {**specs, **given}:
        (spec, daemon), entry = specs.get(name, ({}, False)), given.get(name, {})
        spec = {**spec, **{key: entry[option] for option, key in _SPEC_KEYS.items() if entry.get(option) is not None}}
        try:
            pod = PodPlacement.read(spec, daemon if entry.get("daemon_set") is None else entry["daemon_set"])
        except Invalid as error:
            raise Invalid(f"The workload {name}: {error}") from None
        needs, provides, clears = (tuple(entry.get(key) or ()) for key in ("needs", "provides", "clears"))
        keys = tuple(taint.partition(":")[0].partition("=")[0] for taint in clears)
        workloads[name] = PlannedWorkload(name, pod, needs, provides, keys)
    return workloads


def _by_name(entries: Sequence[Mapping[str, Any]], what: str) -> dict[str, Mapping[str, Any]]:
    names = [entry["name"] for entry in entries]
    if twice := [name for name in names if names.count(name) > 1]:
        raise Invalid(f"{what} has {twice[0]} twice.")
    return dict(zip(names, entries))


def _node(entry: Mapping[str, Any]) -> Node:
    labels = {"kubernetes.io/os": "linux", "kubernetes.io/hostname": entry["name"], **entry["labels"]}
    taints = tuple(map(Taint.read, entry["taints"]))
    texts = {str(key): str(value) for key, value in labels.items()}
    return Node(entry["name"], taints, texts, entry["cordoned"], entry["network"], predicted=True)


def _step(
    entry: Mapping[str, Any], nodes: Mapping[str, Node], workloads: Mapping[str, PlannedWorkload], tags: Tags
) -> Step:
    def known(option: str, choices: Collection[str]) -> tuple[str, ...]:
        names = list(choices) if choices is nodes and entry[option] == ["all"] else list(entry[option])
        for name in names:
            if name not in choices:
                what = "a node" if choices is nodes else "a workload"
                raise Invalid(f"The step '{entry['name']}' names {name}, which is not {what}. {nearest(name, choices)}")
        return tuple(names)

    return Step(
        entry["name"],
        # To skip the steps that have no tags would make any --tags an all clear.
        runs=not entry["tags"] or tags.select(*entry["tags"]),
        join=tuple(nodes[name] for name in known("join", nodes)),
        taint={key: tuple(map(Taint.read, sequence(entry["taint"][key], "taint"))) for key in known("taint", nodes)},
        untaint={key: tuple(map(str, sequence(entry["untaint"][key], "untaint"))) for key in known("untaint", nodes)},
        cordon=known("cordon", nodes),
        drain=known("drain", nodes),
        uncordon=known("uncordon", nodes),
        roll_out=tuple(workloads[name] for name in known("apply", workloads)),
        wait=known("wait", workloads),
        wait_for_nodes=known("wait_for_nodes", nodes),
    )


def own_plan(arguments: Mapping[str, Any], live: Sequence[Node], tags: Tags) -> StepPlan:
    workloads, present = _workloads(arguments), {node.name: node for node in live}
    nodes = {**{name: _node(entry) for name, entry in _by_name(arguments["nodes"], "nodes").items()}, **present}
    if not nodes:
        raise Invalid("There is no node to judge the steps on. Give nodes, or live_nodes on a cluster that has some.")
    steps = tuple(_step(entry, nodes, workloads, tags) for entry in arguments["steps"])
    joining = {node.name for step in steps for node in step.join} - set(present)
    installed = tuple(workloads[entry["name"]] for entry in arguments["workloads"] if entry["installed"])
    return StepPlan(steps, tuple(node for name, node in nodes.items() if name not in joining), installed)


def _tolerating(plan: StepPlan, name: str, added: Sequence[Mapping[str, str]]) -> StepPlan:
    def changed(workload: PlannedWorkload) -> PlannedWorkload:
        pod = replace(workload.pod, tolerations=(*workload.pod.tolerations, *map(Toleration.read, added)))
        return replace(workload, pod=pod) if workload.name == name else workload

    steps = tuple(replace(step, roll_out=tuple(map(changed, step.roll_out))) for step in plan.steps)
    return replace(plan, steps=steps, installed=tuple(map(changed, plan.installed)))


def own_remedy(plan: StepPlan, deadlock: Deadlock) -> str:
    """Advise tolerations, for the deepest workload of the chain where they end the wait."""
    for name, taints in reversed(deadlock.chain.repelled.items()):
        added = [toleration_of(taint) for taint in taints if taint != CORDON]
        after = simulate(_tolerating(plan, name, added))[0]
        if after is None or (after.step.name, after.workload) != (deadlock.step.name, deadlock.workload):
            other = f"\nOr: {last_resort(deadlock.chain)}" if deadlock.chain.root == "later" else ""
            return f"Add to the tolerations of {name}:\n{pasted({'tolerations': added})}{other}"
    return last_resort(deadlock.chain)

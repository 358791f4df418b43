"""What an advisory's conditions can ask about a run and its cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from ..._base.errors import NOT_READ, Undecided, Unknown, known
from ..._base.text import unique
from ..._base.versions import Version
from ..._kube.documents import Json, section_of
from ..._kube.images import tag_of
from ..._model.answers import NO_PYTHON_YET, Question, question
from ..._model.cluster import Part
from ..._model.finding import NotApplicable
from ..._model.run import Run, node_names
from ..._model.variables import Variable
from .. import facts as of_site_rules
from ..expressions import OnDemand

# Each with the parts that it comes from.
_OWN: dict[str, tuple[Part, ...]] = {
    "operation": (),
    "variables": (),
    "is_set": (),
    "groups": (),
    "now": (Part.NODES, Part.NETWORK_PLUGIN, Part.ETCD_MEMBERS),
    "planned": (),
    "etcd_members": (Part.ETCD_MEMBERS,),
    "stacks_etcd": (Part.HOSTS,),
    "host": (Part.NODES, Part.HOSTS, Part.MACHINES),
    "daemonsets": (Part.WORKLOADS,),
    "image_tags": (Part.WORKLOADS,),
    "plugin": (Part.NETWORK_PLUGIN,),
    "files": (Part.ANSWERS,),
}
# The variables that give a version which the cluster can be asked for.
_COMPONENTS = {
    "kube_version": "kubernetes",
    **{f"{name}_version": name for name in ("calico", "cilium", "containerd", "crio", "docker", "etcd")},
}
# The facts whose fields are worked out one by one. None stands for any name.
FIELDS = {
    "variables": None,
    "is_set": None,
    "files": None,
    "now": ("kubelet", *_COMPONENTS.values()),
    "planned": ("kubernetes", "etcd"),
    "host": (
        "name",
        "groups",
        "hostname",
        "node_name",
        "node",
        "is_new",
        "joins_etcd",
        "patches",
        "system",
        "architecture",
        "kernel",
    ),
}
FACTS = tuple(unique([*_OWN, *of_site_rules.FACTS]))


def parts_for(names: Iterable[str]) -> list[Part]:
    return [part for name in names for part in _OWN.get(name, of_site_rules.parts_for([name]))]


def file_question(path: str) -> Question:
    return question("content", path)


def _text(version: Version | None) -> str | None:
    return str(version) if version else None


class Facts:
    """Each fact is worked out once, and raises Undecided if it rests on something that could not be read."""

    def __init__(self, run: Run, keeps_versions: bool = False) -> None:
        self._cluster, self._run, self._keeps_versions = run.cluster, run, keeps_versions
        self._shared = OnDemand(self._fact)
        self._variables: dict[tuple[str, str], Variable | Unknown] = {}

    def seen_from(self, host: str, defaults: Mapping[str, Any], evidence: list[str]) -> OnDemand:
        """Return the facts with one host's variables. What a condition reads of those is added to the evidence."""

        def value(name: str) -> Any:
            variable = self._variable(name, host, defaults)
            if variable.is_set or variable.value not in (None, "", [], {}):
                is_plain = all(self._run.inventory.is_literal(one, host) for one in self._set_inputs(name, host))
                is_short = not isinstance(variable.value, (list, dict)) and len(str(variable.value)) < 80
                evidence.append(str(variable) if is_plain and is_short else f"it depends on {name}")
            return variable.value

        def noted(fact: str, label: str) -> OnDemand:
            def version(name: str) -> str | None:
                if found := self._shared.get(fact).get(name):
                    evidence.append(label.format(name, found))
                return found

            return OnDemand(version)

        own = {
            "variables": OnDemand(value),
            "is_set": OnDemand(lambda name: self._run.inventory.is_set(name, host)),
            "host": OnDemand(lambda name: self._of_host(name, host)),
            "files": OnDemand(lambda path: self._file(path, self.owner_of_files(host))),
            "now": noted("now", "the cluster has {} {}"),
            "planned": noted("planned", "the run installs {} {}"),
        }
        return OnDemand(lambda name: own[name] if name in own else self._shared.get(name))

    def owner_of_files(self, host: str) -> str:
        """Return the host whose files a condition sees. Without `each_host`, it is the first of the control plane."""
        return host or next((one for one in self._run.control_plane if one not in self._run.lost), "")

    def _file(self, path: str, host: str) -> Json:
        cluster = self._cluster
        was_not_asked = cluster.answers is NOT_READ or (cluster.is_saved and isinstance(cluster.answers, Unknown))
        answers = {} if was_not_asked else known(cluster.answers)
        answer = known(answers.get(host, {})).get(file_question(path))
        # The report has a note of the hosts that are not judged for lack of Python.
        if answer is None or answer.get("unknown") == NO_PYTHON_YET:
            raise NotApplicable("the file was not read")
        if "unknown" in answer:
            raise Undecided(f"{path} cannot be read: {answer['unknown']}", host)
        return {"exists": answer["kind"] is not None, "text": answer.get("text")}

    def _set_inputs(self, name: str, host: str) -> list[str]:
        """Return the operator's variables that this one is, or that its default is made of."""
        variables = self._run.inventory
        return [one for one in variables.inputs(name, host) if variables.is_set(one, host)]

    def _variable(self, name: str, host: str, defaults: Mapping[str, Any]) -> Variable:
        variables = self._run.inventory
        if self._keeps_versions and name in _COMPONENTS and (running := self._now(_COMPONENTS[name])):
            return Variable(name, running)
        if (name, host) not in self._variables:
            self._variables[name, host] = variables.variable(name, host)
        variable = self._variables[name, host]
        if variables.is_set(name, host) or not (isinstance(variable, Unknown) or variable.value is None):
            return known(variable)
        if isinstance(variable, Unknown):
            # No usual default stands in for one that is made of a setting which cannot be resolved.
            for one in self._set_inputs(name, host):
                known(variables.variable(one, host))
        if name in defaults:
            return Variable(name, defaults[name], default_of="the installer")
        if isinstance(variable, Unknown):
            raise NotApplicable(variable.reason)
        return variable

    def _fact(self, name: str) -> Any:
        cluster, run = self._cluster, self._run
        if run.operation.name == "reset" and parts_for([name]):
            raise NotApplicable("nothing is read for a reset")
        own: dict[str, Callable[[], Any]] = {
            "groups": lambda: self.groups,
            "stacks_etcd": lambda: run.stacks_etcd,
            "etcd_members": lambda: [] if cluster.is_first_install else [m.name for m in known(cluster.etcd_members)],
            "plugin": lambda: {} if cluster.is_first_install else dict(known(cluster.network_plugin).settings),
            "now": lambda: OnDemand(self._now),
            "planned": lambda: OnDemand(self._planned),
        }
        if name == "operation":
            is_limited = bool(run.operation.outside_limit) or len(run.operation.nodes) < len(run.all_nodes)
            lists = {"removed": list(run.operation.removed), "tags": list(run.operation.tags.only)}
            return {**of_site_rules.fact(cluster, run, name), **lists, "is_limited": is_limited}
        if name == "daemonsets":
            daemons = [] if cluster.is_first_install else cluster.workloads_of("DaemonSet", detail="images")
            return [
                {"name": one.name, "namespace": one.namespace, "labels": one.labels, "images": one.images}
                for one in daemons
            ]
        if name == "image_tags":
            workloads = [] if cluster.is_first_install else cluster.workloads_of("Deployment", detail="images")
            return {one.full_name: tag_of(one.images[0]) for one in workloads if one.images}
        return own[name]() if name in own else of_site_rules.fact(cluster, run, name)

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """Return the inventory's groups. Kubespray's names are there under every installer."""
        run = self._run
        usual = {"kube_control_plane": run.control_plane, "etcd": run.etcd, "k8s_cluster": run.all_nodes}
        groups = {"kube_node": [], "all": unique(host for hosts in usual.values() for host in hosts)}
        given = {**groups, **run.inventory.given().get("groups", {}), **usual}
        return {str(name): list(map(str, hosts)) for name, hosts in given.items()}

    def _now(self, component: str) -> str | None:
        """Return the oldest version of a component that runs."""
        cluster = self._cluster
        if cluster.is_first_install:
            return None
        if component == "kubernetes":
            return _text(cluster.oldest_version)
        if component == "etcd":
            return _text(min((one.version for one in known(cluster.etcd_members) if one.version), default=None))
        if component in ("calico", "cilium"):
            return _text(known(cluster.network_plugin).versions.get(f"{component}_version"))
        nodes = known(cluster.nodes).values()
        if component == "kubelet":
            return _text(min(filter(None, (node.kubelet_version for node in nodes)), default=None))
        versions = (node.runtime_version for node in nodes if node.runtime_name.replace("-", "") == component)
        return _text(min(filter(None, versions), default=None))

    def _planned(self, component: str) -> str | None:
        run = self._run
        if self._keeps_versions:
            return self._now(component)
        # Most defects are those of some patches, and here only the minor is known.
        names_only_the_minor = str(run.inventory.value_or("belay_kube_version")).count(".") == 1
        if run.target_is_assumed or (not run.tasks_are_known and (component == "etcd" or names_only_the_minor)):
            raise NotApplicable("its patch is not known")
        return _text(run.etcd_version()[0] if component == "etcd" else known(run.target))

    @cached_property
    def _node_names(self) -> dict[str, str]:
        return node_names(self.groups["all"], self._cluster, self._run)

    def _node(self, host: str) -> Json | None:
        cluster = self._cluster
        node = None if cluster.is_first_install else known(cluster.nodes).get(self._node_names.get(host, ""))
        return section_of(node.source, "status", "nodeInfo") if node else None

    def _of_host(self, name: str, host: str) -> Any:
        cluster, run = self._cluster, self._run
        if name == "name":
            return host
        if name == "groups":
            return [group for group, hosts in self.groups.items() if host in hosts]
        if run.operation.name == "reset":
            raise NotApplicable("nothing is read for a reset")
        if name in ("hostname", "node_name"):
            read = known(cluster.existing_hosts.get(host))
            return self._node_names.get(host) if name == "node_name" else read and read.hostname.lower()
        if name == "patches":
            read = known(cluster.existing_hosts.get(host))
            return list(read.patches) if read else []
        if name == "node":
            return self._node(host)
        if name == "joins_etcd":
            return host in run.etcd and (cluster.is_first_install or host in run.etcd_joining)
        if name == "is_new":
            if host in run.all_nodes:
                return self._node(host) is None
            return cluster.is_first_install or host in run.etcd_joining
        machines = {} if cluster.machines is NOT_READ else known(cluster.machines)
        if host not in machines:
            raise NotApplicable("its machine was not read")
        system = known(machines[host]).system
        if not getattr(system, "id" if name == "system" else name):
            raise NotApplicable("an image does not say")
        if name == "system":
            return {"id": system.id, "like": [system.id, *system.id_like], "version": system.version}
        return getattr(system, name)

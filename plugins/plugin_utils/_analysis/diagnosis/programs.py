"""The symptoms of a host's services and processes."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping

from ..._base.errors import Unknown, known
from ..._base.text import listed
from ..._kube.node import Node
from ..._kube.static_pod import StaticPod
from ..._model.cluster import Cluster
from ..._model.finding import Severity
from ..._model.host import Host
from ..._model.programs import STEADY_SECONDS, Programs, Unit
from .chains import Symptom

LOOP, SERVICE_DOWN, PROCESS_STALE = "upgrade.restart_loop", "upgrade.service_down", "upgrade.process_stale"
KUBELET, ETCD = "kubelet", "etcd"
# By the name that a Node gives its runtime.
_RUNTIMES = {"containerd": ("containerd",), "cri-o": ("crio",), "docker": ("docker", "cri-dockerd", "cri-docker")}
RUNTIME_UNITS = tuple(unit for units in _RUNTIMES.values() for unit in units)
# A host has these under one name or another, if at all.
_OPTIONAL_UNITS = ("cri-dockerd", "cri-docker", "etcd-events")
MEND = "Mend what that line names. For more:"


def programs_of(host: Host) -> Programs:
    return host.programs if isinstance(host.programs, Programs) else Programs()


def saying(line: str, source: str = "its log") -> str:
    return f"; {source} says: {line}" if line else ""


def restart_command(program: str, host: Host) -> str:
    if host.manifest_of(program):
        # Stopping only its container would count as a crash.
        return f"  crictl --timeout 30s rmp -f $(crictl pods -q --namespace kube-system --label component={program})"
    return f"  systemctl restart {program}"


def needed_units(host: Host, node: Node | None) -> list[Unit]:
    """Return the units that the cluster needs of a host. It may have others, such as a Docker that is not used."""
    units, names = programs_of(host).units, []
    if host.kubelet.joined:
        runtimes = [unit for unit in units if unit.name in RUNTIME_UNITS and (unit.exists or unit.is_well)]
        by_node = _RUNTIMES.get(node.runtime_name) if node else None
        in_doubt = () if any(unit.is_well for unit in runtimes) else [unit.name for unit in runtimes]
        names += [KUBELET, *(by_node or in_doubt)]
    if host.etcd and host.etcd.deployment_type != "kubeadm":
        names += [ETCD, *(unit.name for unit in units if unit.name == "etcd-events" and unit.file_state == "enabled")]
    return [unit for unit in units if unit.name in names and (unit.exists or unit.name not in _OPTIONAL_UNITS)]


def _process_symptom(host: str, unit: Unit) -> Symptom:
    """Describe a program that systemd does not run, and so keeps no count and no journal of."""
    if unit.is_stopped:
        link = f"on {{}}, no process of {unit.name} runs, and there is no {unit.name}.service"
        fix = "Install its unit again or, if something else runs it, read why in the log of that."
        return Symptom(SERVICE_DOWN, [host], link, f"{unit.name} does not run.", fix)
    link = f"on {{}}, {unit.name} has restarted {unit.restarts} times while verify watched"
    fix = "systemd does not run it under that name. Read why in the log of whatever does."
    return Symptom(LOOP, [host], link, f"{unit.name} restarts in a loop.", fix)


def unit_symptom(host: str, unit: Unit, log: str) -> Symptom:
    if unit.runs_otherwise or not unit.exists:
        return _process_symptom(host, unit)
    service, cause = f"{unit.name}.service", saying(log, "its journal")
    start = f"  systemctl restart {unit.name}"
    mend = f"Mend what the journal names, then:\n{start}"
    fix = mend if log else f"On the host, read why:\n  journalctl -u {unit.name} -n 50"
    if unit.is_looping:
        count = f"has restarted {unit.restarts} times" if unit.restarts > 1 else "has ended, and is started again"
        # One that has run for a while may have been mended.
        severity = Severity.ERROR if unit.will_restart or unit.age < STEADY_SECONDS else Severity.WARNING
        link, message = f"on {{}}, {service} {count}{cause}", f"{service} restarts in a loop."
        return Symptom(LOOP, [host], link, message, fix, severity)
    message = f"{service} does not run."
    if unit.is_stopped and not unit.has_failed:
        unmask = f"  systemctl unmask {unit.name}\n" if unit.file_state.startswith("masked") else ""
        link = f"on {{}}, {service} is {'masked' if unmask else 'stopped'}"
        fix = f"Start it:\n{unmask}  systemctl enable --now {unit.name}"
        return Symptom(SERVICE_DOWN, [host], link, message, fix, transient=False)
    state = "has failed" if unit.is_stopped else "does not finish starting"
    return Symptom(SERVICE_DOWN, [host], f"on {{}}, {service} {state}{cause}", message, fix)


def unit_symptoms(cluster: Cluster, host: Host, node: Node | None) -> dict[str, Symptom]:
    """Return a symptom for each unit that is needed and unwell, by its name."""
    health = known(cluster.health)
    unwell = (unit for unit in needed_units(host, node) if not unit.is_well)
    found = {unit.name: unit_symptom(host.name, unit, health.log_of(host.name, unit.name)) for unit in unwell}
    if KUBELET in found and found[KUBELET].transient:  # It ends when it cannot reach its runtime.
        found[KUBELET].causes += [symptom for name, symptom in found.items() if name in RUNTIME_UNITS]
    return found


def disabled_units(host: Host, node: Node | None) -> Iterator[Symptom]:
    for unit in needed_units(host, node):
        if unit.is_well and unit.state == "active" and not unit.starts_at_boot:
            link, message = f"on {{}}, {unit.name}.service is disabled", "It runs, but will not start after a reboot."
            fix = f"Enable it:\n  systemctl enable {unit.name}"
            yield Symptom(SERVICE_DOWN, [host.name], link, message, fix, Severity.WARNING, transient=False)


def cgroup_mismatch(host: Host, node: Node) -> Symptom | None:
    kubelet, theirs = host.kubelet, programs_of(host).cgroup_driver
    # A later containerd tells the kubelet its driver. The value of the kubelet's flag is not read.
    if not node.runtime.startswith("containerd://1.") or kubelet.flag("cgroup-driver") is not None or not theirs:
        return None
    configs = {} if isinstance(kubelet.configs, Unknown) else kubelet.configs
    stated = [(path, str(config["cgroupDriver"])) for path, config in configs.items() if config.get("cgroupDriver")]
    # The kubelet takes any other word for cgroupfs.
    if not stated or (stated[-1][1] == "systemd") == (theirs == "systemd"):
        return None
    path, driver = stated[-1]
    return Symptom(
        "upgrade.node_unfit",
        [host.name],
        f"on {{}}, {path} has cgroupDriver: {driver}, but containerd uses {theirs}",
        "The kubelet and containerd manage cgroups in different ways, so pods do not start, or are killed at random.",
        "Set cgroupDriver: systemd for the kubelet and SystemdCgroup = true for containerd, and restart both.",
        Severity.ERROR if theirs == "systemd" else Severity.WARNING,
        transient=False,
    )


def rival_manifests(host: Host) -> dict[str, Symptom]:
    """Return a symptom for each static pod that several files describe, by its name."""
    paths: dict[str, list[str]] = {}
    for path, pod in host.static_pods.items() if isinstance(host.programs, Programs) else ():
        if isinstance(pod, StaticPod) and pod.name:
            paths.setdefault(pod.name, []).append(path)
    found = {}
    for label, rivals in paths.items():
        name = label.partition("/")[2]
        kept = host.manifest_of(name) if host.manifest_of(name) in rivals else min(rivals, key=len)
        if copies := [path for path in rivals if path != kept]:
            found[name] = Symptom(
                PROCESS_STALE,
                [host.name],
                f"on {{}}, {listed(rivals)} all describe the static pod {label}",
                "The kubelet reads every file in that folder, whatever its ending, and may run the wrong one.",
                f"Move the copies away:\n  mv --backup=numbered {shlex.join(copies)} /root/ "
                "&& systemctl restart kubelet",
                Severity.WARNING,
                transient=False,
            )
    return found


def stale_processes(cluster: Cluster, rivals: Mapping[str, Mapping[str, Symptom]]) -> Iterator[Symptom]:
    """`rivals` has the `rival_manifests` of each host."""
    newer: dict[tuple[str, tuple[str, ...], str], list[str]] = {}
    for name, host in cluster.read_hosts.items():
        for process in programs_of(host).processes:
            program = process.program
            # A second scheduler has the same program, and flags of its own.
            if any(one.program == program and not one.differing for one in programs_of(host).processes) and (
                process.differing
            ):
                continue
            if process.differing:
                flags = listed([f"--{flag}" for flag in process.differing])
                yield Symptom(
                    PROCESS_STALE,
                    [name],
                    f"on {{}}, the process of {program} differs from its static pod in {flags}",
                    f"{program} does not run as its static pod says. What is on disk is untried until it restarts.",
                    "The kubelet has not taken the file: look for an error in its log. Then, one host at a time:\n"
                    "  systemctl restart kubelet",
                    causes=[rivals[name][program]] if program in rivals[name] else [],
                )
            elif process.newer and (host.kubelet.joined or program not in (KUBELET, *RUNTIME_UNITS)):
                newer.setdefault((program, process.newer, restart_command(program, host)), []).append(name)
    for (program, files, command), hosts in newer.items():
        yield Symptom(
            PROCESS_STALE,
            list(dict.fromkeys(hosts)),
            f"on {{}}, {listed(files)} changed after {program} started",
            f"{program} still holds what it read at its start. It stops working when that expires or is no longer "
            "trusted, and the new content is untried.",
            f"Unless its content is the same, restart it, one host at a time:\n{command}",
            # Configuration management often writes settings again unchanged, and credentials seldom.
            Severity.INFO if all(path.endswith((".toml", ".yaml", ".yml")) for path in files) else Severity.WARNING,
            transient=False,
        )

"""Programs that are up just now, between two crashes, and those that have yet to show that they are not."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping

from ..._base.errors import Unknown, known
from ..._kube.static_pod import APISERVER
from ..._model.cluster import Cluster
from ..._model.finding import Severity
from ..._model.health import Crash, ServerState
from ..._model.programs import LONGEST_TURN, STEADY_SECONDS, Unit, left_to_watch
from ..._model.run import Run
from .chains import Symptom
from .programs import ETCD, LOOP, MEND, programs_of, saying

# A program that loses its API server, or its etcd, ends. It may do so until that has run for this long.
_WARM_UP = 60


def _watched(subjects: list[str], link: str, seconds: float, has_crashed: bool) -> Symptom:
    """Describe a program that is reported only if verify's time is up before it has shown that it keeps running."""
    message = "It has not yet run for long enough to show that it does not restart in a loop."
    severity = Severity.WARNING if has_crashed else Severity.INFO
    return Symptom(LOOP, subjects, link, message, "Run verify again.", severity, watch=seconds)


def watched_units(units: Mapping[str, list[Unit]], waited: float) -> Iterator[Symptom]:
    """`units` are those that each host needs."""
    groups: dict[tuple[str, bool], dict[str, float]] = {}
    for host, own in units.items():
        for unit in own:
            if unit.is_well and (seconds := left_to_watch(unit.age, unit.period, waited)):
                has_crashed = unit.restarts > 1 and (unit.period or 0) < LONGEST_TURN
                groups.setdefault((unit.name, has_crashed), {})[host] = seconds
    for (name, has_crashed), hosts in groups.items():
        link = f"on {{}}, {name} has {'ended more than once, and has ' if has_crashed else ''}only just started"
        yield _watched(list(hosts), link, max(hosts.values()), has_crashed)


def ending(crash: Crash) -> str:
    if crash.kills:
        return f"was killed by the kubelet: {crash.probe}"
    return "ended for lack of memory" if crash.reason == "OOMKilled" else f"ended with status {crash.exit_code}"


class PodLoops:
    def __init__(self, cluster: Cluster, run: Run, hosts: Mapping[str, str]) -> None:
        """`hosts` has the host of each node."""
        self._cluster, self._hosts, self._health = cluster, hosts, known(cluster.health)
        self._ages = {} if isinstance(self._health.ages, Unknown) else self._health.ages
        crashes = self._health.crashes
        workloads = () if isinstance(self._health.workloads, Unknown) else self._health.workloads
        # These are reported as down.
        self._unready = {f"{one.workload.namespace}/{pod.name}" for one in workloads for pod in one.pods}
        self._unready |= {label for label, pod in self._health.mirrors.items() if pod}
        self._crashes = {
            label: crash
            for label, crash in ({} if isinstance(crashes, Unknown) else crashes).items()
            if label not in self._unready and hosts.get(crash.node) not in run.lost
        }

    def _ages_of_what_it_needs(self, label: str) -> Iterator[float]:
        if label.startswith(f"kube-system/{ETCD}-"):
            return
        yield from (age for other, age in self._ages.items() if other.startswith(f"kube-system/{ETCD}-"))
        for host in self._cluster.read_hosts.values():
            yield from (unit.age for unit in programs_of(host).units if unit.name == ETCD and unit.state == "active")
        if not label.startswith(f"kube-system/{APISERVER}-"):
            ages = (server.age for server in self._health.servers.values() if isinstance(server, ServerState))
            yield from (age for age in ages if not isinstance(age, Unknown))

    def _followed_a_restart(self, label: str, crash: Crash) -> bool:
        return any(crash.ended > age - _WARM_UP for age in self._ages_of_what_it_needs(label))

    def _is_loop(self, label: str, crash: Crash) -> bool:
        return crash.is_loop(self._health.waited) and not self._followed_a_restart(label, crash)

    def loops(self) -> Iterator[Symptom]:
        """Yield one for each static pod, and one for each workload."""
        groups: dict[tuple[str, str], list[str]] = {}
        for label, crash in self._crashes.items():
            if self._is_loop(label, crash):
                groups.setdefault((label.partition("/")[0], crash.owner or label), []).append(label)
        for labels in groups.values():
            yield self._loop(labels, self._crashes[labels[0]])

    def _loop(self, labels: list[str], crash: Crash) -> Symptom:
        namespace, _slash, name = labels[0].partition("/")
        source = labels[0] if crash.owner else labels[0].removesuffix(f"-{crash.node}")
        line = self._health.log_of(self._hosts.get(crash.node, ""), source)
        why = "" if crash.reason == "OOMKilled" else saying(line)
        command = ["kubectl", "-n", namespace, "logs", "-p", name, *(["-c", crash.container] if crash.owner else [])]
        who, kind = "the static pod {}", "A static pod"
        if crash.owner:
            who, kind = f"the {crash.owner} has {{}}, and {name}", "A system workload's pod"
            who = who if len(labels) > 1 else "the pod {}"
        return Symptom(
            LOOP,
            labels,
            f"{who} has restarted {crash.restarts} times, and last {ending(crash)}{why}",
            f"{kind} restarts in a loop, although it is ready just now.",
            f"{MEND if why or crash.kills else 'Read why:'}\n  {shlex.join(command)}",
            # One that has run for a while may have been mended, and a workload has other pods.
            Severity.ERROR if crash.age < STEADY_SECONDS and not crash.owner else Severity.WARNING,
        )

    def watched(self) -> Iterator[Symptom]:
        waited, young = self._health.waited, {}
        for label, age in self._ages.items():
            seconds = left_to_watch(age, None, waited)
            if seconds and label not in self._unready and label not in self._crashes:
                young[label] = seconds
        for label, crash in self._crashes.items():
            followed = self._followed_a_restart(label, crash)
            is_over = (crash.was_stopped and not crash.is_backed_off) or (followed and crash.lasted >= STEADY_SECONDS)
            seconds = left_to_watch(crash.age, None if is_over else crash.lasted, waited)
            if not seconds or self._is_loop(label, crash):
                continue
            if crash.restarts > 1 and crash.lasted < LONGEST_TURN and not (crash.was_stopped or followed):
                link = f"the pod {{}} has restarted {crash.restarts} times, and last {ending(crash)}"
                yield _watched([label], link, seconds, has_crashed=True)
            else:
                young[label] = seconds
        if young:
            yield _watched(list(young), "a container of {} has only just started", max(young.values()), False)

    def probe_of(self, label: str) -> str:
        """Return what the probe got over which the kubelet last killed a pod's container."""
        crashes = self._health.crashes
        return "" if isinstance(crashes, Unknown) or label not in crashes else crashes[label].probe

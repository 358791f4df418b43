"""The edits that a run writes to a host, and that no program then reads."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..._base.bundled import bundled
from ..._base.errors import Unknown
from ..._base.text import unique
from ..._kube.config.values import RULES
from ..._kube.kubeadm_config import PROGRAMS
from ..._kube.static_pod import APISERVER
from ..._model.cluster import Cluster
from ..._model.host import ControlPlanePod
from ..._model.rehearsal import Action, Rehearsal, Setting, Verb, WrittenText
from ..._model.run import Run
from .diff import file_diff
from .host_files import KUBEADM, file_differences, hosts_in_cluster, present_file, read_at_start
from .in_effect import Difference, builds_pods, differences
from .static_pods import planned_pods

_STOPS_POD = re.compile(r"(?:pods --name\W+|name=k8s_)(kube-[a-z-]+[a-z]).*\b(?:stopp|rmp|rm)\b", re.DOTALL)
_RESTARTS_UNIT = re.compile(r"\bsystemctl\s+(?:-\S+\s+)*restart\s+([\w@-]+)")


@dataclass(frozen=True)
class UnreadFile:
    host: str
    program: str
    path: str
    file: WrittenText
    changed_lines: list[range]
    # What a restart for another reason depends on. Empty if there is none.
    doubt: str

    @property
    def settings(self) -> list[Setting]:
        return unique(one for lines in self.changed_lines for one in self.file.settings(lines))

    @property
    def reason(self) -> str:
        name = posixpath.basename(self.path)
        if self.program == KUBEADM:
            return f"kubeadm reads {name} only when it builds the static pods, which it does not in this run"
        unless = f", unless for another reason, which depends on {self.doubt}" if self.doubt else ""
        return f"{self.program} reads {name} only when it starts, and is not restarted{unless}"

    def fix(self, run: Run) -> str:
        if self.program == KUBEADM:
            return run.advice.apply_flags()
        command = f"systemctl daemon-reload && systemctl restart {self.program}"
        if self.program in PROGRAMS:
            command = f"crictl stopp $(crictl pods -q --name {self.program})"
        return f"After the run, on one host after the other:\n  {command}"


def restarted_by(action: Action) -> str | None:
    """Return the unit or static pod that an action restarts."""
    if action.verb is Verb.RUNS and (found := _STOPS_POD.search(action.target) or _RESTARTS_UNIT.search(action.target)):
        return found[1]
    return action.target if action.verb is Verb.RESTARTS else None


def installed_hosts(cluster: Cluster, run: Run) -> list[str]:
    """Return the hosts of the run that are in the cluster, and stay."""
    staying = {*run.hosts} - {*run.operation.removed, *run.operation.wiped}
    return [host for host in hosts_in_cluster(cluster) if host in staying]


def _changed_lines(cluster: Cluster, host: str, write: Action) -> list[range]:
    present = present_file(cluster, host, write.target)
    if write.content is None or not (present is None or isinstance(present, str)) or present == write.content.text:
        return []
    return file_diff(write.target, present, write.content).changed_lines


def _restart_doubt(cluster: Cluster, rehearsal: Rehearsal, host: str, program: str, write: Action) -> str | None:
    """Return None if the program is restarted after this write. Otherwise, what a restart depends on, if anything."""
    actions, doubt = rehearsal.actions_on(host), ""
    for restart in (one for one in actions if one.wave > write.wave and restarted_by(one) == program):
        notifying = [one for one in actions if one.wave < restart.wave and {*one.notifies} & {*restart.listens}]
        # A handler may also be notified through another that leaves no trace here.
        is_its_own = write in notifying or write.place in restart.doubt or (write.notifies and not notifying)
        if not restart.doubt or is_its_own or any(_changed_lines(cluster, host, one) for one in notifying):
            return None
        if not notifying or any(not isinstance(present_file(cluster, host, one.target), str) for one in notifying):
            doubt = restart.doubt
    return doubt


def _running(cluster: Cluster, run: Run, rehearsal: Rehearsal, host: str) -> Iterator[tuple[str, str]]:
    """Yield each file of the run with its reader, if that runs now and kubeadm does not give it a new static pod."""
    pods = {
        one.program: one.pod
        for one in cluster.control_plane_pods()
        if isinstance(one, ControlPlanePod) and one.host == host
    }
    readers, is_built = read_at_start(rehearsal, host), bool(pods) and builds_pods(rehearsal, host)
    changing = [one for one in differences(cluster, run, rehearsal) if one.host == host] if pods else []
    for path, program in readers.items():
        if program == KUBEADM:
            runs_on = bool(pods) and not is_built
        elif program in PROGRAMS:
            own = [one for one in changing if one.program == program]
            is_new = program not in pods or (host in run.rebuilt and pods[APISERVER].version != run.target_of(host))
            # If the file or the flag that names it is new, the edit that is not applied is that flag.
            planned = planned_pods(rehearsal, host)[program].pod
            is_named = not any(planned.on_host(one.after or "") == path for one in own)
            is_named = is_named and present_file(cluster, host, path) is not None
            runs_on = is_named and not is_new and not (is_built and (own or run.has_patches))
        else:  # A unit that is new is started afterwards.
            unit = next((one for one in readers if one.endswith(f"/{program}.service")), None)
            runs_on = present_file(cluster, host, unit or path) is not None or (unit is None and ".d/" in path)
        if runs_on:
            yield path, program


def unread_files(cluster: Cluster, run: Run, rehearsal: Rehearsal) -> Iterator[UnreadFile]:
    """Yield the files that change under a program which reads them only when it starts, and which is not restarted."""
    for host in installed_hosts(cluster, run):
        writes = {one.target: one for one in rehearsal.actions_on(host, Verb.WRITES) if one.content and not one.doubt}
        for path, program in _running(cluster, run, rehearsal, host):
            write = writes[path]
            if write.content and (changed := _changed_lines(cluster, host, write)):
                # Of two writes of a file, the first may be the one that notifies.
                own = (one for one in rehearsal.actions_on(host, Verb.WRITES) if one.target == path)
                doubts = [_restart_doubt(cluster, rehearsal, host, program, one) for one in own]
                if None not in doubts:
                    yield UnreadFile(host, program, path, write.content, changed, doubts[-1] or "")


def uncompared_files(cluster: Cluster, run: Run, rehearsal: Rehearsal) -> Iterator[Unknown]:
    """Yield why a present file could not be compared with the run's, so that an edit to it may go unseen."""
    for host in () if cluster.is_saved else installed_hosts(cluster, run):  # A snapshot may not hold the file.
        yield from (one for one in file_differences(cluster, rehearsal)[host] if isinstance(one, Unknown))


def unused_settings(cluster: Cluster, run: Run, rehearsal: Rehearsal) -> Iterator[Difference]:
    """Yield the changes in kubeadm's configuration, other than flags, that the run never has kubeadm apply."""
    never_applied = bundled(RULES)["kept_elsewhere"][KUBEADM]
    for host in (host for host in installed_hosts(cluster, run) if host in cluster.api_servers):
        for found in file_differences(cluster, rehearsal)[host]:
            if isinstance(found, Unknown) or found.is_applied or found.name in never_applied:
                continue
            # A key that goes may only have moved to another version of kubeadm's API.
            if found.after is not None:
                yield found

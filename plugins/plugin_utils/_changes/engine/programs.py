"""Restarts the programs of nodes so that the cluster goes on serving, and proves that each is back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ....module_utils._portable.host import COMMAND_SECONDS
from ..._analysis.serving.progress import Awaited
from ..._base.errors import Refusal, nearest
from ..._base.text import listed
from ..._kube.approver.rules import NODE_PREFIX
from ..._kube.documents import dig
from ..._kube.static_pod import APISERVER
from ..._kube.x509.certificates import seconds_of
from ..._model.control_plane import ServerStatus
from ..._model.credentials import (
    CONTROLLER_MANAGER,
    ETCD,
    ETCD_EVENTS,
    KUBELET,
    SCHEDULER,
    TRUST_STORE,
    HostCredentials,
    Program,
    in_restart_order,
)
from ..._model.trust import CertificateRole
from ..._transport.fleet import Change, Request, successful
from .change import ChangeRun
from .pacing import Pacing
from .restart import DidNotComeBack, Restarter
from .waiting import GRACE, TIMEOUT, Waiter

NODE_LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
_OWN_COMMANDS = {APISERVER: "belay_apiserver_restart_command", KUBELET: "belay_kubelet_restart_command"}
_NAMES = (ETCD, ETCD_EVENTS, APISERVER, CONTROLLER_MANAGER, SCHEDULER, KUBELET)
# Those of which the cluster needs some at all times.
_SERVING = (ETCD, ETCD_EVENTS, APISERVER)

# The names of programs, by host.
Wanted = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class ProgramState:
    status: ServerStatus
    # Somebody has stopped it. It is left so, and reads its files when it is started.
    is_stopped: bool = False
    # Why it could not be restarted.
    obstacle: str = ""


def node_name(host: HostCredentials) -> str:
    """Return the name under which the host's kubelet signs in, or nothing."""
    pairs = (pair for pair in host.leaves if pair.role is CertificateRole.KUBELET_TO_API)
    names = (leaf.common_name for pair in pairs if (leaf := host.trust.pem(pair.certificate).leaf))
    return next((name.removeprefix(NODE_PREFIX) for name in names if name.startswith(NODE_PREFIX)), "")


class _OneProgram:
    """One program on all the hosts that have it, as `Pacing` and `Restarter` see it."""

    def __init__(self, programs: Programs, change: ChangeRun, name: str) -> None:
        self._programs, self.title, self.fleet, self.timeout = programs, name, change.fleet, change.timeout

    def observe(self) -> None:
        self._programs.look(self._programs.everywhere(self.title))

    def statuses(self) -> dict[str, ServerStatus]:
        return {host: state.status for (host, name), state in self._programs.states.items() if name == self.title}

    def wait_request(self, host: str, unlike: Mapping[str, Any], seconds: float) -> Change:
        program = self._programs.described(host, self.title)
        return Change("wait_for_program", program=program, unlike=unlike, seconds=seconds)


class Programs:
    """`hosts` is the caller's own mapping, as read by `CredentialReader`, which it keeps up to date."""

    def __init__(self, change: ChangeRun, hosts: Mapping[str, HostCredentials]) -> None:
        self._change, self._hosts, self._fleet = change, hosts, change.fleet
        self._say, self._patience = change.narrator.progress, change.settings.timeout(TIMEOUT)
        self.states: dict[tuple[str, str], ProgramState] = {}
        pause = change.settings.first_set("belay_pause", "belay_encryption_pause")
        servers = _OneProgram(self, change, APISERVER)
        self.pacing = Pacing(servers, pause, change.settings["belay_balancer_delay"], self._say)

    def everywhere(self, *names: str) -> dict[str, list[str]]:
        found = {host: [name for name in names if name in own.programs] for host, own in self._hosts.items()}
        return {host: own for host, own in found.items() if own}

    def _command(self, host: str, name: str) -> str | None:
        settings = self._change.context.settings_of(host)
        commands = settings["belay_restart_commands"]
        if wrong := [key for key in commands if key not in _NAMES and "/" not in key]:
            raise Refusal(f"belay_restart_commands names {wrong[0]}, which is no program. {nearest(wrong[0], _NAMES)}")
        return commands.get(name) or (settings[_OWN_COMMANDS[name]] if name in _OWN_COMMANDS else None)

    def etcd_client(self, host: str, program: Program) -> dict[str, Any]:
        """Return how host code reaches a member from its own host: as the API server does, or else as the member."""
        trust = self._hosts[host].trust
        pair = trust.pair(CertificateRole.API_TO_ETCD) or trust.pair(CertificateRole.ETCD)
        server = self._hosts[host].programs.get(APISERVER)
        return {
            "endpoints": [program.url],
            "prefix": server.pod.etcd_stores()[0]["prefix"] if server else "/registry",
            "ca": program.files.get("trusted-ca-file") or (server and server.files.get("etcd-cafile")),
            **({"certificate": pair.certificate, "key": pair.key} if pair else {}),
        }

    def described(self, host: str, name: str) -> dict[str, Any]:
        """Return a program as host code takes it."""
        own, installer = self._hosts[host], self._change.context.installer
        program = own.programs[name]
        # An image's kubelet would be mistaken for the machine's.
        url = "" if name == KUBELET and own.is_image else program.url
        described: dict[str, Any] = {
            "name": name,
            "unit": program.unit,
            "url": url,
            "command": self._command(host, name),
        }
        if program.is_etcd:
            described["etcd"] = self.etcd_client(host, program)
        elif program.manifest:
            files = {flag: program.pod.flags[flag] for flag in program.files if flag not in program.pod.unresolved}
            described.update(files=files, listens=program.pod.own_server()["listens"])
        if name == APISERVER:
            described["server"] = installer.own_server(host, program.pod)
        return described

    def look(self, wanted: Wanted) -> None:
        """Bring `states` up to date for these programs."""
        requests = {
            host: {
                name: Change("program_state", program=self.described(host, name))
                for name in names
                if name != TRUST_STORE
            }
            for host, names in wanted.items()
        }
        for host, replies in (
            self._fleet.ask_by_name(requests, self._change.timeout).items() if any(requests.values()) else ()
        ):
            for name, reply in zip(replies, successful(list(replies.values()))):
                self.states[host, name] = ProgramState(
                    ServerStatus(**reply["status"]), reply["is_stopped"], reply["obstacle"]
                )
        self.pacing.note_readiness()

    def is_down(self, host: str, name: str) -> bool:
        """Tell whether a program should run and does not serve, as last seen."""
        state = self.states.get((host, name))
        return state is not None and not (state.status.ready or state.is_stopped)

    def require_ways_to_restart(self, wanted: Wanted) -> None:
        for host, names in wanted.items():
            for name in names:
                if (host, name) in self.states and (obstacle := self.states[host, name].obstacle):
                    variable = _OWN_COMMANDS.get(name, f"belay_restart_commands for {name}")
                    raise Refusal(f"{host}: {name} cannot be restarted, since {obstacle}. Set {variable}.")

    def _missing_others(self, host: str, names: Sequence[str]) -> Iterator[Awaited]:
        self.look(self.everywhere(*names))
        for (other, name), state in self.states.items():
            if name in names and other != host and self.is_down(other, name):
                yield Awaited(f"{name} on {other}", str(state.status.problem), "down")

    def _require_spare_member(self, host: str, program: Program) -> None:
        request = Request("etcd_health", etcd=self.etcd_client(host, program))
        members = self._fleet.call(host, request, 2 * self._change.timeout)
        down = [member["name"] for member in members if "problem" in member]
        if down and len(members) - len(down) - 1 <= len(members) // 2:
            raise Refusal(
                f"{program.name} would lose its quorum if it were restarted on {host}, since {listed(down)} does not "
                "answer. Bring that back or remove it from etcd, and run this again."
            )

    def make_way(self, host: str, names: Sequence[str]) -> None:
        """Wait until the cluster can do without these programs of one host. Call it before their files are edited."""
        self.look({host: names})
        serving = [name for name in names if name in _SERVING and self.states[host, name].status.ready]
        if not serving:
            return
        if APISERVER in self._hosts[host].programs:  # Under kubeadm it stops serving with its own etcd member.
            serving = list({*serving, APISERVER})
            self.look(self.everywhere(APISERVER))
            self.pacing.before_restart(host)
        ending = Waiter(self._patience, 4 * GRACE, self._say).wait(lambda: list(self._missing_others(host, serving)))
        if ending.cause:
            raise Refusal(
                f"{host} is not restarted while another member is down. {ending.message} Mend that, and run this again."
            )
        if APISERVER in serving:  # One may only just have come back.
            self.pacing.before_restart(host)
        for name in serving:
            if name != APISERVER:
                self._require_spare_member(host, self._hosts[host].programs[name])

    def _restart_request(self, host: str, name: str) -> Change:
        if name == TRUST_STORE:
            return Change("update_trust_store")
        return Change("restart_program", program=self.described(host, name))

    def _cannot_be_watched(self, host: str, name: str) -> bool:
        return name == TRUST_STORE or self.states[host, name].is_stopped

    def _restart_one(self, host: str, name: str) -> None:
        before = self.states[host, name].status.process
        restarter = Restarter(_OneProgram(self, self._change, name), self._patience, self._say)
        restarter.restart(
            host, self._restart_request(host, name), lambda status: status.ready and status.process != before
        )

    def restart(self, wanted: Wanted) -> None:
        """Restart these programs, and cross them off each host's list. Only kubelets are restarted side by side."""
        for host, names in wanted.items():
            for name in in_restart_order(set(names) - {KUBELET, TRUST_STORE}):
                self.look({host: [name]})  # Its manifest's edit may have restarted it.
                if not self._cannot_be_watched(host, name):
                    self._say(f"Restarting {name} on {host}.")
                    self._restart_one(host, name)
        rest = {host: [name for name in names if name in (KUBELET, TRUST_STORE)] for host, names in wanted.items()}
        self.restart_together(rest, crossing_off=wanted)
        self.look({host: [APISERVER] for host, names in wanted.items() if APISERVER in names})

    def restart_together(self, wanted: Wanted, crossing_off: Wanted | None = None) -> None:
        """Restart all of these before any is awaited: kubelets, or programs that are down and need each other."""
        self.look(wanted)
        requests: dict[str, dict[str, Request]] = {host: {} for host in wanted}
        for host, names in wanted.items():
            # The kubelet starts the others, and forgets its back-off when it is restarted.
            for name in sorted(in_restart_order(names), key=lambda name: name != KUBELET):
                is_left_alone = name != TRUST_STORE and self.states[host, name].is_stopped
                if not is_left_alone or (self._hosts[host].is_image and self._command(host, name)):
                    requests[host][name] = self._restart_request(host, name)
        restarted: dict[tuple[str, str], float] = {}
        if any(requests.values()):
            for host, replies in self._fleet.ask_by_name(requests, self._change.timeout + COMMAND_SECONDS).items():
                restarted.update(zip(((host, name) for name in replies), successful(list(replies.values()))))
        self._await({key: since for key, since in restarted.items() if not self._cannot_be_watched(*key)})
        done = {
            host: Change("note_restarts", owed=[], done=list(names)) for host, names in (crossing_off or wanted).items()
        }
        self._fleet.call_all(done, self._change.timeout)

    def _await(self, restarted: dict[tuple[str, str], float]) -> None:
        before = {key: self.states[key].status.process for key in restarted}

        def look() -> list[Awaited]:
            pending: dict[str, list[str]] = {}
            for host, name in (key for key in restarted if key in before):
                pending.setdefault(host, []).append(name)
            self.look(pending)
            for key in list(before):
                if self.states[key].status.ready and self.states[key].status.process != before[key]:
                    del before[key]
            awaited = [
                Awaited(f"{name} on {host}", self.states[host, name].status.problem or "it has not stopped yet")
                for host, name in before
            ]
            return awaited or self._silent_kubelets(
                {host: since for (host, name), since in restarted.items() if name == KUBELET}
            )

        if restarted and (ending := Waiter(self._patience, GRACE, self._say).wait(look)).cause:
            raise DidNotComeBack(f"{ending.message} Its log has the cause. No other host was touched since.")

    def _silent_kubelets(self, restarted: Mapping[str, float]) -> list[Awaited]:
        """Return the kubelets that have not signed in since. A lease has the time of the node's own clock."""
        nodes = {name: since for host, since in restarted.items() if (name := node_name(self._hosts[host]))}
        if not nodes:
            return []
        leases = self._change.api.call(
            Request, "api_list", path=NODE_LEASES, fields=["metadata.name", "spec.renewTime"]
        )
        renewed = {dig(lease, "metadata", "name"): seconds_of(dig(lease, "spec", "renewTime")) for lease in leases}
        return [
            Awaited(node, "its kubelet has not renewed its lease since its restart")
            for node, since in nodes.items()
            if node in renewed and renewed[node] < int(since) + 1
        ]

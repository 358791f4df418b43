"""The steps of a restore once its data is laid ready. Each can be taken again, and needs only the journal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ....module_utils._portable.host import COMMAND_SECONDS
from ..._analysis.serving.progress import Awaited
from ..._base.errors import Refusal, Unknown
from ..._base.text import listed
from ..._kube.documents import dig
from ..._kube.static_pod import APISERVER
from ..._kube.x509.chains import Chain
from ..._model.changes import RESTORE
from ..._model.credentials import CONTROLLER_MANAGER, KUBELET, HostCredentials
from ..._observe.credentials import CredentialReader
from ..._observe.key_search import DEFAULT_BACKUP_DIR
from ..._transport.fleet import Change, HostFailure, Request, successful
from ..backup.machines import Machine, read_machines
from ..credentials.published import prune_authentication, update_cluster_info
from ..engine.backup import Backup
from ..engine.change import ChangeRun
from ..engine.programs import Programs
from ..engine.waiting import TIMEOUT
from . import hosts

# Far more than any cluster writes between a backup and its restore, as etcd's manual advises.
REVISION_BUMP = 1_000_000_000
STAGED_FILES = f"{RESTORE.folder}/staged-files.json"
_LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"


class Steps:
    """`stores` are the journal's: each has its `number`, `program`, `bump`, and the `revision` with that bump."""

    def __init__(
        self, change: ChangeRun, machines: hosts.Machines, restore_id: str, stores: Sequence[Mapping[str, Any]]
    ) -> None:
        self._change, self._fleet, self._say = change, change.fleet, change.narrator.progress
        self._machines, self._id, self._stores = machines, restore_id, stores
        self._etcd = [store["program"] for store in stores]
        self._patience = change.settings.timeout(TIMEOUT)
        self.kept_in = f"{DEFAULT_BACKUP_DIR}/{restore_id}-restore"

    @property
    def _servers(self) -> list[Machine]:
        return [machine for machine in self._machines.values() if machine.api_server]

    def _on_all(self, requests_of: Callable[[Machine], Sequence[Request]]) -> None:
        requests = {host: requests_of(machine) for host, machine in self._machines.items()}
        for replies in self._fleet.ask(requests, self._patience + 4 * COMMAND_SECONDS).values():
            successful(replies)

    def _for_programs(self, operation: str, names: Sequence[str], **arguments: Any) -> None:
        def requests(machine: Machine) -> list[Change]:
            programs = hosts.described(self._change.context, machine, names)
            return [Change(operation, programs=programs, **arguments)] if programs else []

        self._on_all(requests)

    def _wait(self, look: Callable[[], Iterable[Awaited]]) -> None:
        self._change.wait(look, "Its log has the cause.")

    def stop(self) -> None:
        """Nothing that holds the present state in memory may see the restored data, so the clients go first."""
        self._for_programs("stop_programs", hosts.CLIENTS, seconds=self._patience)
        self._for_programs("stop_programs", self._etcd, seconds=self._patience)

    def start_as_before(self) -> None:
        self._for_programs("start_programs", [*self._etcd, *hosts.CLIENTS])

    def _for_members(self, operation: str, **arguments: Any) -> None:
        def requests(machine: Machine) -> list[Change]:
            members = [machine.members[program] for program in self._etcd if program in machine.members]
            return [Change(operation, member=asdict(member), **arguments) for member in members]

        self._on_all(requests)

    def require_staged(self) -> None:
        self._for_members("exchange_data", restore_id=self._id, only_checks=True)

    def discard(self) -> None:
        self._for_members("discard_staged_data")
        self.forget_staged_files()

    def forget_staged_files(self) -> None:
        self._on_all(lambda _machine: [Change("put_record", path=STAGED_FILES, record=None)])

    def exchange(self, rewritten: Sequence[str], units: Mapping[str, Sequence[str]]) -> None:
        self._for_members("exchange_data", restore_id=self._id)
        # With the mark, the keys in the files that are replaced can be found again.
        Backup(self._fleet, self.kept_in, self._change.timeout).save_files(self._id, {host: {} for host in rewritten})
        put = Change("put_staged_files", record=STAGED_FILES, kept_in=self.kept_in)
        self._on_all(lambda machine: [put] if machine.name in rewritten else [])
        self._on_all(lambda machine: [Change("load_units", units=units[machine.name])] if machine.name in units else [])
        if rewritten:
            self._machines = read_machines(self._change)

    def _store_of(self, machine: Machine, number: int) -> dict[str, Any]:
        return machine.pods[APISERVER].etcd_stores()[number]

    def _missing_members(self, store: Mapping[str, Any]) -> Iterator[Awaited]:
        """Each API server's etcd must be the restored one, and have every member."""
        program, expected = store["program"], len(hosts.members_of(self._machines, store["program"]))
        # The scratch etcd had gone on a little, as its leases ran out.
        least, requests = store["revision"] - REVISION_BUMP // 2 if store["bump"] else 0, {}
        for machine in self._servers:
            etcd = self._store_of(machine, store["number"])
            requests[machine.name] = [Request("etcd_health", etcd=etcd), Change("etcd_contents", etcd=etcd)]
        for host, (members, contents) in self._fleet.ask(requests, 2 * self._change.timeout).items():
            if failure := next((reply for reply in (members, contents) if isinstance(reply, HostFailure)), None):
                if failure.kind == "locked":
                    raise failure
                yield Awaited(f"{program}, from {host}", failure.reason)
            elif contents["revision"] < least or contents["cluster_id"] == store["cluster_before"]:
                yield Awaited(f"{program}, from {host}", "what answers is not the restored cluster", "other_etcd")
            elif len(members) != expected:
                yield Awaited(program, f"it has {len(members)} members, and not {expected}", "other_etcd")
            else:
                yield from (
                    Awaited(one["name"] or one["urls"][0], one["problem"]) for one in members if "problem" in one
                )

    def start_etcd(self) -> str:
        """Return the id of the main cluster."""
        self._for_programs("start_programs", self._etcd)
        self._wait(lambda: (awaited for store in self._stores for awaited in self._missing_members(store)))
        first = self._servers[0]
        stores = [self._store_of(first, store["number"]) for store in self._stores]
        requests = [
            *(Change("etcd_clear_alarms", etcd=etcd) for etcd in stores),
            Change("etcd_contents", etcd=stores[0]),
        ]
        return str(
            successful(self._fleet.ask({first.name: requests}, self._change.timeout)[first.name])[-1]["cluster_id"]
        )

    def _own_servers(self) -> dict[str, dict[str, Any]]:
        own_server = self._change.context.installer.own_server
        return {machine.name: own_server(machine.name, machine.pods[APISERVER]) for machine in self._servers}

    def _unready_servers(self, has_unreadable: bool) -> Iterator[Awaited]:
        requests = {
            host: Change("wait_for_server", server=server, unlike={}, seconds=min(10, self._patience))
            for host, server in self._own_servers().items()
        }
        for host, status in self._fleet.call_all(requests, self._change.timeout).items():
            # A server never gets ready over Secrets that it cannot read.
            if not status["answers" if has_unreadable else "ready"]:
                yield Awaited(f"the API server of {host}", str(status.get("problem")))

    def _unelected(self) -> Iterator[Awaited]:
        """A lease that was written after the restore shows that a controller works."""
        in_backup = self._stores[0]["revision"] - self._stores[0]["bump"]
        for program in hosts.CONTROLLERS:
            pods = [machine.pods[program] for machine in self._servers if program in machine.pods]
            elects = any(pod.flags.get("leader-elect") != "false" for pod in pods)
            if elects and not any(self._fleet.is_image(machine.name) for machine in self._servers):
                name = pods[0].flags.get("leader-elect-resource-name", program)
                lease = self._change.api.call(Request, "api_get", path=f"{_LEASES}/{name}")
                if lease and int(dig(lease, "metadata", "resourceVersion")) <= in_backup:
                    yield Awaited(program, "none has taken over the lease from the backup yet")

    def start_control_plane(self, has_unreadable: bool) -> None:
        """The controllers start at once, so that one server that is not ready does not leave the cluster without."""
        self._for_programs("start_programs", hosts.CLIENTS)
        self._wait(lambda: self._unready_servers(has_unreadable))
        self._change.api.use_own_servers(self._own_servers())
        if not has_unreadable:
            self._wait(self._unelected)

    def publish_authorities(self) -> None:
        """Make the CAs in the restored ConfigMaps those of the hosts. Else a retired one would be trusted again."""

        def chain(*files: tuple[str, str]) -> Chain:
            paths = [(machine, path) for machine in self._servers for file in files for path in machine.paths_in(*file)]
            pems = filter(None, (machine.files.get(path) for machine, path in paths))
            return tuple(dict.fromkeys(certificate for pem in pems for certificate in pem.certificates))

        roots = chain((CONTROLLER_MANAGER, "root-ca-file")) or chain((APISERVER, "client-ca-file"))
        trusted = chain((APISERVER, "client-ca-file"), (APISERVER, "requestheader-client-ca-file"))

        def publish() -> list[Awaited]:
            update_cluster_info(self._change.api, lambda present: roots or present)
            prune_authentication(
                self._change.api, lambda present: tuple(one for one in present if one in trusted) or present
            )
            return []

        self._change.api.use_own_servers(self._own_servers())
        self._wait(publish)  # It is tried again if a controller has written there at the same moment.

    def restart_kubelets(self) -> list[str]:
        """Return what is left for the operator. A node that is broken must not keep the restore from its end."""
        change, context, left = self._change, self._change.context, []
        change.api.use_own_servers(self._own_servers())
        nodes = [host for host in context.all_nodes() if host not in context.lost]
        within_limit, size = context.run.hosts_within_limit(), max(change.settings["belay_batch_size"], 1)
        if outside := [host for host in nodes if host not in within_limit]:
            left.append(f"Restart the kubelets of {listed(outside)}, which --limit leaves out.")
        nodes = [host for host in nodes if host in within_limit]
        reader = CredentialReader(self._fleet, context.installer, context.installer.control_plane, change.timeout)
        for start in range(0, len(nodes), size):
            read = reader.read(nodes[start : start + size])
            left += [f"Restart the kubelet of {one}." for one in read.values() if isinstance(one, Unknown)]
            found = {
                host: one for host, one in read.items() if isinstance(one, HostCredentials) and KUBELET in one.programs
            }
            try:
                if found:
                    self._say(f"Restarting the kubelets of {listed(list(found))}.")
                    Programs(change, found).restart_together({host: [KUBELET] for host in found})
            except Refusal as refusal:
                if getattr(refusal, "kind", "") == "locked":
                    raise
                left.append(f"See to the kubelets of {listed(list(found))}: {refusal}")
        return left

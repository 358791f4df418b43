"""Tries snapshots out in a scratch etcd, on the first host that has etcd's programs."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ....module_utils._changes.work_folders import WORK
from ....module_utils._grpc.etcd_grpc import SLOW_SECONDS
from ....module_utils._portable.paths import RECORDS_DIR
from ..._base.errors import Refusal
from ..._kube.encryption.config import Config
from ..._kube.encryption.keyring import Keyring
from ..._model.credentials import ETCD
from ..._model.etcd import StoredGroup
from ..._model.kms import KmsPlugin
from ..._observe.etcd import EtcdSource, scan_etcd
from ..._transport.fleet import Change, HostFailure
from ..engine.change import ChangeRun
from ..engine.journal import new_change_id
from . import transfer
from .machines import Machine

# No plan takes this long, so what is older was left by a run that was killed.
ABANDONED_SECONDS = 7200


class NoPrograms(Refusal):
    pass


@dataclass(frozen=True)
class Keys:
    """What the stored values are tried with."""

    keyring: Keyring
    configs: Sequence[Config]
    plugins: Sequence[KmsPlugin]


@dataclass(frozen=True)
class Tried:
    """What one snapshot holds."""

    # The reply to `etcd_contents`.
    contents: Mapping[str, Any]
    version: str
    groups: Sequence[StoredGroup]
    plugin_problems: Sequence[str]
    # The reply to `etcd_differences`, or why there is none.
    differences: Sequence[Mapping[str, Any]] | str = ""


class Workshop:
    """A folder of this run on each host. It is removed in the end, and a scratch etcd ends with it."""

    def __init__(self, change: ChangeRun) -> None:
        self._change, self._name = change, new_change_id()
        self.path = f"{change.kind.folder}/{WORK}{self._name}"
        # The hosts that have a snapshot here already.
        self._copied: set[tuple[str, str]] = set()

    def _remove(self, name: str, older_than: float = 0) -> None:
        change = self._change
        request = Change(
            "remove_work", parent=change.kind.folder, name=name, older_than=older_than, prune_up_to=RECORDS_DIR
        )
        change.fleet.ask({host: [request] for host in change.hosts}, change.timeout)

    @contextlib.contextmanager
    def opened(self, is_locked: bool) -> Iterator[None]:
        self._remove("*", 0 if is_locked else ABANDONED_SECONDS)
        try:
            yield
        finally:
            self._remove(self._name)

    def programs_on(self, host: str) -> dict[str, Any]:
        """Return the arguments by which host code finds etcd's programs."""
        return {"given": self._change.context.settings_of(host)["belay_etcd_programs"], "work": self.path}

    def bring(
        self, source: transfer.Folder, name: str, file: Mapping[str, Any], hosts: Sequence[str]
    ) -> dict[str, str]:
        """Return the path of a snapshot on each host. One that has the same file in the same place needs no copy."""
        fleet, paths = self._change.fleet, {source.host: f"{source.path}/{name}"}
        others = [host for host in hosts if host != source.host and (host, name) not in self._copied]
        request = Change("measure_files", folder=source.path, names=[name])
        for host, (found,) in fleet.ask({host: [request] for host in others}, SLOW_SECONDS).items():
            if not isinstance(found, HostFailure) and (found[name] or {}).get("sha256") == file["sha256"]:
                paths[host] = paths[source.host]
        if lacking := [host for host in others if host not in paths]:
            self._change.narrator.progress(f"Copying {name} to {', '.join(lacking)}.")
            transfer.copy(source, {name: file}, lacking, self.path)
            self._copied.update((host, name) for host in lacking)
        return {host: paths.get(host, f"{self.path}/{name}") for host in hosts}

    def _host_with_programs(self, machines: Mapping[str, Machine], preferred: str) -> Machine:
        problems = []
        for machine in sorted(machines.values(), key=lambda one: (ETCD not in one.members, one.name != preferred)):
            member = asdict(machine.members[ETCD]) if ETCD in machine.members else None
            request = Change("etcd_abilities", member=member, **self.programs_on(machine.name))
            try:
                self._change.fleet.call(machine.name, request, SLOW_SECONDS)
                return machine
            except HostFailure as failure:
                if failure.kind == "locked":
                    raise
                problems.append(str(failure))
        raise NoPrograms(f"No host can run a scratch etcd. {'; '.join(problems)}")

    def try_out(
        self,
        machines: Mapping[str, Machine],
        source: transfer.Folder,
        snapshots: Mapping[str, Mapping[str, Any]],
        prefix: str,
        keys: Keys,
        compares: bool = False,
    ) -> list[Tried]:
        """Restore each snapshot, and try every value. If it `compares`, the first is held against the running etcd."""
        fleet, machine = self._change.fleet, self._host_with_programs(machines, source.host)
        host, member, tried = machine.name, machine.members.get(ETCD), list[Tried]()
        for name, file in snapshots.items():
            path = self.bring(source, name, file, [host])[host]
            self._change.narrator.progress(f"Restoring {name} into a scratch etcd on {host}.")
            arguments = {"member": member and asdict(member), "snapshot": path, "has_hash": bool(file["own_hash"])}
            etcd = fleet.call(
                host, Change("start_scratch_etcd", **arguments, **self.programs_on(host)), 2 * SLOW_SECONDS
            )
            store = {"endpoints": [etcd["endpoint"]], "prefix": prefix}
            contents = fleet.call(host, Change("etcd_contents", etcd=store), SLOW_SECONDS)
            scan = scan_etcd(
                fleet,
                host,
                EtcdSource([store], None, holds_a_cluster=False),
                keys.configs,
                keys.keyring,
                sample=False,
                timeout=SLOW_SECONDS,
                plugins=keys.plugins,
            )
            differences = self._differences(machine, store) if compares and not tried else ""
            fleet.call(host, Change("stop_scratch_etcd", work=self.path, endpoint=etcd["endpoint"]), SLOW_SECONDS)
            tried.append(Tried(contents, etcd["version"], scan.groups, scan.plugin_problems, differences))
        return tried

    def _differences(self, machine: Machine, scratch: Mapping[str, Any]) -> list[Mapping[str, Any]] | str:
        own = machine.members[ETCD].client if ETCD in machine.members else {"endpoints": []}
        now = machine.api_server.etcd_stores()[0] if machine.api_server else {**own, "prefix": scratch["prefix"]}
        try:
            return self._change.fleet.call(
                machine.name, Change("etcd_differences", before=scratch, now=now), SLOW_SECONDS
            )
        except HostFailure as failure:
            return str(failure)


def unopened(tried: Sequence[Tried]) -> list[str]:
    """Describe the values that no key or plugin opens."""
    closed = [group for one in tried for group in one.groups if not group.is_opened or group.closed_on]
    described = [
        f"{group} under {group.under}" + "".join(f" ({host}: {reason})" for host, reason in group.closed_on)
        for group in closed
    ]
    return described + [problem for one in tried for problem in one.plugin_problems if closed]

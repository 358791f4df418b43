"""The migration and the encryption checks without ansible-playbook, on a lab's real servers."""

from __future__ import annotations

import contextlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from plugins.module_utils._portable.changes import CHANGES, GUARD
from plugins.module_utils._portable.dispatch import answer
from plugins.module_utils._portable.reads import READS
from plugins.plugin_utils._ansible.settings import Settings
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.encryption.migration import Migration
from plugins.plugin_utils._changes.encryption.narration import Narrator
from plugins.plugin_utils._installers.kubeadm import Kubeadm
from plugins.plugin_utils._installers.kubespray.installer import Kubespray
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._model.check import Finding, select
from plugins.plugin_utils._model.operation import Operation
from plugins.plugin_utils._report.report import judge
from plugins.plugin_utils._transport.fleet import Fleet, HostFailure
from plugins.plugin_utils.snapshot.collect import read_control_plane, with_sections

from .cluster import Lab
from .in_process import Run
from .serving import host_at

STATE = "/var/lib/belay/encryption"


class Killed(BaseException):
    """Ends a run as a kill does, but for the lease, which is released."""


@dataclass
class Outcome:
    text: str
    stopped: bool
    changed: bool = False

    def refused(self, *texts: str) -> Outcome:
        assert self.stopped, self.text
        return self.says(*texts)

    def succeeded(self, *texts: str) -> Outcome:
        assert not self.stopped, self.text
        return self.says(*texts)

    def says(self, *texts: str) -> Outcome:
        for text in texts:
            assert text in self.text, self.text
        return self


@dataclass
class Operator:
    """Someone with an inventory for the lab. Every host is a folder beside those of the lab's own."""

    lab: Lab
    folder: Path
    installer: str = "kubespray"
    inventory: dict[str, Any] = field(default_factory=dict)
    extra_variables: dict[str, Any] = field(default_factory=dict)
    more_members: tuple[str, ...] = ()
    etcd_hosts: tuple[str, ...] = ()
    silent: tuple[str, ...] = ()
    # Stand-ins for operations on the hosts.
    operations: dict[str, Any] = field(default_factory=dict)

    @property
    def credentials(self) -> Path:
        return self.folder / "credentials" / "kube_encrypt_token.creds"

    def write_credentials(self, key: bytes) -> None:
        self.credentials.parent.mkdir(exist_ok=True)
        self.credentials.write_bytes(key + b"\n")

    def _transport(self, module: str, batches: dict[str, str], _seconds: float) -> dict[str, Any]:
        replies: dict[str, Any] = {}
        for name, batch in batches.items():
            if name in self.silent:
                replies[name] = HostFailure(name, "no route", "no_contact")
                continue
            (self.lab.folder / name).mkdir(exist_ok=True)
            host, sent = host_at(self.lab.folder / name), json.loads(batch)
            host.lease = sent["host"].get("lease", {})
            operations, guard = {**READS, **CHANGES, **self.operations}, GUARD if module == "host_change" else None
            replies[name] = json.dumps([answer(host, request, operations, guard) for request in sent["requests"]])
        return replies

    def _site(self, operation: Operation, given: dict[str, Any]) -> SimpleNamespace:
        variables = {
            "kube_encrypt_secret_data": True,
            "credentials_dir": str(self.credentials.parent),
            "belay_kubespray_version": "2.30.0",
            **self.inventory,
            **given,
        }
        own = {name: value for name, value in variables.items() if name.startswith("belay_")}
        members = [*(host.name for host in self.lab.hosts), *self.more_members]
        hosts = {name: {} for name in (*members, *self.etcd_hosts)}
        run = Run({"kube_control_plane": members, "k8s_cluster": members, "etcd": self.etcd_hosts}, hosts, variables)
        run.extra_variables = self.extra_variables
        settings = Settings(own, lambda value, _variables: value)
        restarts = {host.name: host.variables()["belay_apiserver_restart_command"] for host in self.lab.hosts}
        is_kubespray = self.installer == "kubespray"
        return SimpleNamespace(
            run=run,
            installer=Kubespray(run, settings, operation, None) if is_kubespray else Kubeadm(operation, members, None),
            settings=settings,
            settings_of=lambda host: Settings(
                {"belay_apiserver_restart_command": restarts.get(host), **own}, lambda value, _variables: value
            ),
            fleet=Fleet(self._transport, lambda host: {}),
            fleet_with=lambda lease: Fleet(self._transport, lambda host: {"lease": lease}),
            lost=own.get("belay_lost_hosts", []),
            notes=[],
        )

    def migrate(self, check_mode: bool = False, killed_at: str | None = None, **variables: Any) -> Outcome:
        shown: list[str] = []

        def show(text: str, _tone: str) -> None:
            shown.append(text)
            if killed_at and killed_at in text:
                raise Killed

        stopped, changed = True, False
        with contextlib.suppress(Killed):
            try:
                site = self._site(Operation(self.installer, "cluster"), {"belay_encryption_pause": 0, **variables})
                stopped, changed = False, Migration(site, Keyring(), Narrator(show)).run(check_mode)
            except Refusal as refusal:
                shown.append(str(refusal))
        return Outcome(" ".join(" ".join(shown).split()), stopped, changed)

    def plan(self, **variables: Any) -> Outcome:
        return self.migrate(check_mode=True, **variables)

    def guard(self, operation: str = "cluster", removed: tuple[str, ...] = (), **variables: Any) -> dict[str, Finding]:
        """Return the encryption findings by the name of their check, which must all have reached a verdict."""
        site = self._site(Operation(self.installer, operation, removed=removed), variables)
        stage = "verify" if operation == "verify" else "preflight"
        checks = select(["encryption.*"], stage)
        wanted = {need for check in checks for need in check.needs + check.uses}
        self.collector = read_control_plane(site.fleet, site.installer, site.settings, site.lost, wanted, Keyring())
        self.report = judge(with_sections(self.collector, wanted), checks, stage=stage)
        assert [outcome for outcome in self.report.outcomes if outcome.status == "unknown"] == []
        return {reported.id.partition(".")[2]: reported.finding for reported in self.report.findings}


def fingerprint(key: bytes) -> str:
    return Keyring().add(key)


def finished(migration: str, key: bytes, *retired: bytes, **more: Any) -> dict[str, Any]:
    """Return an entry of the history, in format 1."""
    return {
        "id": migration,
        "backup_folder": f"/var/lib/belay/backups/{migration}",
        "label": None,
        "purged": False,
        "key": fingerprint(key),
        "retired": [fingerprint(old) for old in retired],
        **more,
    }


def write_history(hosts: list[Any], *migrations: dict[str, Any]) -> None:
    for host in hosts:
        host.write(f"{STATE}/history.json", json.dumps({"format": 1, "migrations": migrations}))

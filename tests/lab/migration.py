"""The migration and the encryption checks without ansible-playbook, on a lab's real servers."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plugins.module_utils._portable.changes import CHANGES, GUARD
from plugins.module_utils._portable.dispatch import answer
from plugins.module_utils._portable.reads import READS
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.encryption.migration import Migration
from plugins.plugin_utils._changes.engine.narration import Narrator
from plugins.plugin_utils._guard.guard import guard
from plugins.plugin_utils._installers.context import RunContext
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._model.finding import Finding
from plugins.plugin_utils._transport.fleet import HostFailure
from tests.fake.ansible import FakeAnsible

from .cluster import Lab
from .serving import host_at

STATE = "/var/lib/belay/encryption"


class Killed(BaseException):
    """Ends a run as a kill does, but for the lease, which is released."""


@dataclass
class Outcome:
    text: str
    stopped: bool
    changed: bool = False
    # With its line breaks, for what is to be pasted.
    lines: str = ""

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

    def _context(self, operation: str, given: dict[str, Any], removed: tuple[str, ...] = ()) -> RunContext:
        variables = {
            "kube_encrypt_secret_data": True,
            "credentials_dir": str(self.credentials.parent),
            "belay_kubespray_version": "2.30.0",
            "belay_installer": self.installer,
            "belay_operation": None if operation == "verify" else operation,
            **self.inventory,
            **given,
        }
        members = [*(host.name for host in self.lab.hosts), *self.more_members]
        hosts: dict[str, Any] = {name: {} for name in (*members, *self.etcd_hosts)}
        restart = "belay_apiserver_restart_command"
        for host in [] if restart in variables else self.lab.hosts:
            hosts[host.name][restart] = host.variables()[restart]
        extra = {**self.extra_variables, **({"node": ",".join(removed)} if removed else {})}
        ansible = FakeAnsible({"kube_control_plane": members, "etcd": self.etcd_hosts}, hosts, variables, (), (), extra)
        return ansible.context(self._transport, after_the_run=operation == "verify")

    def migrate(
        self,
        check_mode: bool = False,
        killed_at: str | None = None,
        meanwhile: dict[str, Callable[[], Any]] | None = None,
        **variables: Any,
    ) -> Outcome:
        """`meanwhile` has what happens, once, when the run shows a step that starts with this text."""
        shown: list[str] = []
        waiting = dict(meanwhile or {})

        def show(text: str, _tone: str) -> None:
            shown.append(text)
            for step in [step for step in waiting if re.match(rf" *Step \d+: {step}", text)]:
                waiting.pop(step)()
            if killed_at and killed_at in text:
                raise Killed

        stopped, changed = True, False
        with contextlib.suppress(Killed):
            try:
                site = self._context("cluster", {"belay_encryption_pause": 0, **variables})
                stopped, changed = False, Migration(site, Keyring(), Narrator(show)).run(check_mode)
            except Refusal as refusal:
                shown.append(str(refusal))
        return Outcome(" ".join(" ".join(shown).split()), stopped, changed, "\n".join(shown))

    def plan(self, **variables: Any) -> Outcome:
        return self.migrate(check_mode=True, **variables)

    def guard(self, operation: str = "cluster", removed: tuple[str, ...] = (), **variables: Any) -> dict[str, Finding]:
        """Return the encryption findings by the name of their check, which must all have reached a verdict."""
        context = self._context(operation, {"belay_checks": ["encryption.*"], **variables}, removed)
        self.guarded = guard(context, "verify" if operation == "verify" else "preflight", Keyring())
        self.report = self.guarded.report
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

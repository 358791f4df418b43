"""A loopback lab whose hosts run etcd from their own files, and an operator who backs it up and restores it."""

from __future__ import annotations

import base64
import contextlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

import yaml
from ansible.parsing.vault import VaultSecret

from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.backup.backup import BackupRun
from plugins.plugin_utils._changes.engine.change import ChangeRun, control_plane_and_etcd
from plugins.plugin_utils._changes.engine.narration import Narrator
from plugins.plugin_utils._changes.restore.restore import Restore
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._model.changes import BACKUP, RESTORE, ChangeKind
from tests.fake.ansible import FakeAnsible

from . import binaries, etcd_member, kubelet
from .cluster import Lab, wait_for
from .collection import CHECKOUT
from .migration import Killed, Operator, Outcome

BACKUPS = "var/lib/belay/backups"
SECRETS = "/api/v1/namespaces/default/secrets"
CERTIFICATES = "/etc/ssl/etcd/ssl"


class RecoveryLab(Lab):
    """`members` are the hosts with etcd, among the control plane's or beside them. `settings` are more for each."""

    def __init__(
        self,
        *arguments: Any,
        members: tuple[str, ...] = ("cp1",),
        events: bool = False,
        settings: Any = (),
        like: Lab | None = None,
        **options: Any,
    ) -> None:
        """`like` is a lab that has ended, whose addresses this one takes."""
        with contextlib.ExitStack() as patches:
            if like:
                numbers = map(int, like.network.split(".")[1:])
                patches.enter_context(mock.patch("random.SystemRandom.randint", side_effect=numbers))
            super().__init__(*arguments, **options)
        self.members, self.programs = members, ("etcd", "etcd-events")[: 1 + events]
        self._settings, self._is_static = dict(settings), options.get("layout") == "kubeadm"
        self.etcd_url = ",".join(self.url(name, "etcd") for name in members)
        if events:
            urls = ";".join(self.url(name, "etcd-events") for name in members)
            self._flags = {**self._flags, "etcd-servers-overrides": f"/events#{urls}"}

    def url(self, name: str, program: str = "etcd", peer: bool = False) -> str:
        port = 2379 + 10 * self.members.index(name) + 4 * self.programs.index(program) + peer
        return f"{'http' if peer else 'https'}://{self.network}.2:{port}"

    def data(self, name: str, program: str = "etcd") -> Path:
        return self.folder / name / "var/lib" / program

    def _install_member(self, name: str, program: str) -> None:
        client, peer = self.url(name, program), self.url(name, program, peer=True)
        settings = {
            "name": name,
            "data-dir": f"/var/lib/{program}",
            **dict.fromkeys(("listen-client-urls", "advertise-client-urls"), client),
            **dict.fromkeys(("listen-peer-urls", "initial-advertise-peer-urls"), peer),
            "initial-cluster": ",".join(f"{other}={self.url(other, program, peer=True)}" for other in self.members),
            **dict.fromkeys(("cert-file", "peer-cert-file"), f"{CERTIFICATES}/etcd.crt"),
            **dict.fromkeys(("key-file", "peer-key-file"), f"{CERTIFICATES}/etcd.key"),
            "trusted-ca-file": f"{CERTIFICATES}/etcd-ca.crt",
            "client-cert-auth": "true",
            **self._settings,
        }
        path = self.folder / name / f"etc/{program}.env"
        text = "".join(f"ETCD_{flag.upper().replace('-', '_')}={value}\n" for flag, value in settings.items())
        if self._is_static:
            folders = {"data": settings["data-dir"], "certs": CERTIFICATES}
            container = {
                "name": "etcd",
                "image": "etcd",
                "command": ["etcd", *(f"--{f}={v}" for f, v in settings.items())],
            }
            container["volumeMounts"] = [{"name": volume, "mountPath": folder} for volume, folder in folders.items()]
            volumes = [{"name": volume, "hostPath": {"path": folder}} for volume, folder in folders.items()]
            path = self.folder / name / f"etc/kubernetes/manifests/{program}.yaml"
            spec = {"containers": [container], "volumes": volumes}
            text = yaml.safe_dump(
                {"kind": "Pod", "metadata": {"name": program, "namespace": "kube-system"}, "spec": spec}
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def _link_programs(self, name: str) -> None:
        folder = self.folder / name / "usr/local/bin"
        folder.mkdir(parents=True, exist_ok=True)
        for program in self.etcd_bin.glob("etcd*"):
            (folder / program.name).symlink_to(program)

    def start_etcd(self, *flags: str) -> None:
        """Only install the members. They start once the hosts are laid out."""
        for name in self.members:
            certificates = self.folder / name / CERTIFICATES[1:]
            certificates.mkdir(parents=True)
            for file in ("etcd.crt", "etcd.key", "etcd-ca.crt", "etcd-ca.key"):
                shutil.copy(self.folder / file, certificates)
            for program in self.programs:
                self._install_member(name, program)

    def _lay_out(self, host: Any) -> None:
        super()._lay_out(host)
        if host is self.hosts[-1]:
            for name in self.members:
                self._link_programs(name)
            self.start_members()

    def start_members(self) -> None:
        for name in self.members:
            for program in self.programs:
                etcd_member.start(self.folder / name, program)

        def answers() -> bool:
            with contextlib.suppress(subprocess.CalledProcessError):
                return bool(self.etcdctl("get", "-")) or True
            return False

        wait_for("etcd", answers)

    def stop_members(self, *names: str) -> None:
        for name in names or self.members:
            for program in self.programs:
                etcd_member.stop(self.folder / name, program)

    def destroy_data(self) -> None:
        self.stop_members()
        for name in self.members:
            for program in self.programs:
                shutil.rmtree(self.data(name, program))

    def replace_host(self, name: str) -> None:
        """Leave it nothing but its programs."""
        for pid_file in (self.folder / name).glob("*.pid"):
            kubelet.kill(pid_file)
        for folder in ("etc", "var"):
            shutil.rmtree(self.folder / name / folder)

    def processes(self) -> dict[str, int | None]:
        return {str(path): kubelet.running(path) for path in self.folder.glob("*/*.pid")}

    def variables_of(self, name: str) -> dict[str, Any]:
        root = self.folder / name

        def command(verb: str, program: str) -> str:
            argv = [sys.executable, "-m", etcd_member.__name__, verb, str(root), program]
            return f"cd {shlex.quote(str(CHECKOUT))} && {shlex.join(argv)}"

        programs = self.programs if name in self.members else ()
        stop, start = ({program: command(verb, program) for program in programs} for verb in ("stop", "start"))
        own = {
            "ansible_connection": "local",
            "ansible_python_interpreter": binaries.host_python(),
            "belay_root": str(root),
        }
        for host in (host for host in self.hosts if host.name == name):
            own, stop["kube-apiserver"] = host.variables(), command("stop", "kube-apiserver")
        return {**own, "belay_stop_commands": stop, "belay_start_commands": start}

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*(host.name for host in self.hosts), *self.members]))

    def store(self, *names: str) -> None:
        for name in names:
            self.api.ok("POST", SECRETS, {"metadata": {"name": name}, "stringData": {"value": f"value of {name}"}})

    def secrets(self, host: int = 0) -> dict[str, tuple[str, bytes]]:
        items = self.hosts[host].client.ok("GET", SECRETS)["items"]
        return {
            one["metadata"]["name"]: (one["metadata"]["uid"], base64.b64decode(one["data"]["value"])) for one in items
        }


@dataclass
class Result(Outcome):
    values: dict[str, Any] = field(default_factory=dict)


@dataclass
class Recoverer(Operator):
    lab: RecoveryLab
    vault_password: bytes | None = None
    # Is given the operations of each module run, and tells whether the controller is killed in it.
    is_killed_in: Callable[[list[str]], bool] = lambda _operations: False
    is_dead: bool = False

    def _mortal_transport(self, module: str, batches: dict[str, str], seconds: float) -> dict[str, Any]:
        """A killed run reaches only its first host, and after that none. It keeps its leases and its work folders."""
        if self.is_dead:
            raise Killed
        first = next(iter(batches))
        if self.is_killed_in([request["operation"] for request in json.loads(batches[first])["requests"]]):
            self.is_dead, self._lock_files = True, list(self.folder.glob("belay/*"))
            self._transport(module, {first: batches[first]}, seconds)
            raise Killed
        return self._transport(module, batches, seconds)

    def _run(self, kind: ChangeKind, work: Callable[[ChangeRun], dict[str, Any]], variables: dict[str, Any]) -> Result:
        lab, shown, self.is_dead = self.lab, [], False
        groups = {"kube_control_plane": [host.name for host in lab.hosts], "etcd": self.etcd_hosts or lab.members}
        shared = {"belay_installer": self.installer, "belay_kubespray_version": "2.30.0", **self.inventory}
        shared.update(credentials_dir=str(self.credentials.parent), kube_encrypt_secret_data=True)
        ansible = FakeAnsible(groups, {name: lab.variables_of(name) for name in lab.names}, shared, (), (), variables)
        ansible._loader.set_vault_secrets(
            [("default", VaultSecret(self.vault_password))] if self.vault_password else []
        )
        values, narrator = None, Narrator(lambda text, _tone: shown.append(text))
        with mock.patch.dict(os.environ, ANSIBLE_HOME=str(self.folder)), contextlib.suppress(Killed):
            try:
                context = ansible.context(self._mortal_transport)
                values = work(ChangeRun(context, kind, control_plane_and_etcd(context), narrator))
                shown.append(values.get("msg", ""))
            except Refusal as refusal:
                shown.append(str(refusal))
        for path in self._lock_files if self.is_dead else ():  # A process that is killed tidies nothing up.
            path.touch()
        text = " ".join(" ".join(shown).split())
        return Result(text, values is None, bool(values and values.get("changed")), values=values or {})

    def back_up(self, **variables: Any) -> Result:
        return self._run(BACKUP, lambda change: BackupRun(change, Keyring()).run(), variables)

    def restore(self, source: str | Path | None, confirm: bool = True, **variables: Any) -> Result:
        given = {"belay_restore_from": source and str(source), **variables}
        return self._run(RESTORE, lambda change: Restore(change, Keyring()).run(confirm), given)

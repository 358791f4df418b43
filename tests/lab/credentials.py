"""A loopback control plane whose hosts hold a whole PKI, and an operator who renews and rotates it in this process."""

from __future__ import annotations

import base64
import contextlib
import json
import shlex
import ssl
import sys
from dataclasses import dataclass, field
from http.client import HTTPSConnection
from pathlib import Path
from typing import Any

import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from plugins.module_utils._portable.changes import CHANGES, GUARD
from plugins.module_utils._portable.dispatch import answer
from plugins.module_utils._portable.reads import READS
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.engine.change import ChangeRun, control_plane_and_etcd
from plugins.plugin_utils._changes.engine.narration import Narrator
from plugins.plugin_utils._changes.renewal.renewal import Renewal
from plugins.plugin_utils._changes.rotation.rotation import Rotation
from plugins.plugin_utils._model.changes import RENEWAL, ROTATION
from plugins.plugin_utils._transport.fleet import HostFailure
from tests.fake.ansible import FakeAnsible

from . import kubelet, pki
from .client import Client
from .cluster import Lab, wait_for
from .layouts import PKI, Root, kubeconfig
from .migration import Killed, Outcome
from .serving import host_at

ALL_FOUR = ["service_account", "front_proxy_ca", "etcd_ca", "cluster_ca"]
MANAGER = "kube-controller-manager"


class PkiLab(Lab):
    """cp1 also runs etcd and a controller manager, each from its static pod."""

    def __init__(self, servers: int = 1) -> None:
        super().__init__(servers, layout="kubeadm")
        self.proxy_authority = pki.issue("front-proxy-ca")
        self._accounts = pki.issue("service-accounts", key=rsa.generate_private_key(65537, 2048))
        self.first = Root("cp1", self.hosts[0].root, self.hosts[0].address)

    def __enter__(self) -> PkiLab:
        super().__enter__()
        self.restart_manager()
        return self

    def restart_manager(self) -> None:
        def is_healthy() -> bool:
            assert kubelet.running(self.first.path(f"{MANAGER}.pid")), self.first.path(f"{MANAGER}.log").read_text()
            context = ssl._create_unverified_context()
            with (
                contextlib.suppress(OSError),
                contextlib.closing(HTTPSConnection(self.first.address, 10257, context=context)) as connection,
            ):
                connection.request("GET", "/healthz")
                return connection.getresponse().status == 200
            return False

        self.restart_pod(MANAGER)
        wait_for("the controller manager", is_healthy)

    def restart_pod(self, name: str) -> None:
        kubelet.restart(self.first.folder, name)

    def _write_pod(self, name: str, program: Path, flags: dict[str, str]) -> None:
        self.first.write_pod(name, flags)
        self.first.path("/usr/local/bin").mkdir(parents=True, exist_ok=True)
        self.first.path(f"/usr/local/bin/{name}").symlink_to(program)

    def start_etcd(self) -> None:
        peer = f"https://{self.network}.2:2380"
        self.first.write_pair(f"{PKI}/etcd/ca", self._etcd_authority)
        self.first.write_pair(
            f"{PKI}/etcd/server", pki.issue("member", self._etcd_authority, addresses=[f"{self.network}.2"])
        )
        flags = {"data-dir": f"{PKI}/../../../../etcd-data", "initial-cluster": f"default={peer}"}
        flags |= {"listen-client-urls": self.etcd_url, "advertise-client-urls": self.etcd_url}
        flags |= {"listen-peer-urls": peer, "initial-advertise-peer-urls": peer}
        for prefix in ("", "peer-"):
            files = {"cert-file": "server.crt", "key-file": "server.key", "trusted-ca-file": "ca.crt"}
            flags |= {prefix + flag: f"{PKI}/etcd/{name}" for flag, name in files.items()}
            flags[f"{prefix}client-cert-auth"] = "true"
        self._write_pod("etcd", self.etcd_bin / "etcd", flags)
        self.restart_pod("etcd")
        wait_for("etcd", lambda: "ready to serve client" in self.first.path("etcd.log").read_text())

    def _lay_out(self, host) -> None:
        programs = host.path("/usr/local/bin")
        kept = programs.rename(host.path("programs")) if programs.exists() else None
        super()._lay_out(host)
        for program in kept.iterdir() if kept else ():
            program.rename(programs / program.name)
        root = Root(host.name, host.root, host.address)
        pairs = {
            "ca": self.authority,
            "etcd/ca": self._etcd_authority,
            "front-proxy-ca": self.proxy_authority,
            "front-proxy-client": pki.issue("front-proxy-client", self.proxy_authority),
            "apiserver-kubelet-client": pki.issue("kube-apiserver-kubelet-client", self.authority),
        }
        for stem, pair in pairs.items():
            root.write_pair(f"{PKI}/{stem}", pair)
        form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
        root.write(f"{PKI}/sa.pub", self._accounts.key.public_key().public_bytes(*form))
        files = {
            "service-account-key-file": "sa.pub",
            "requestheader-client-ca-file": "front-proxy-ca.crt",
            "proxy-client-cert-file": "front-proxy-client.crt",
            "proxy-client-key-file": "front-proxy-client.key",
            "kubelet-client-certificate": "apiserver-kubelet-client.crt",
            "kubelet-client-key": "apiserver-kubelet-client.key",
        }
        names = {"requestheader-allowed-names": "front-proxy-client", "requestheader-username-headers": "X-Remote-User"}
        host.set_flags({**{flag: f"{PKI}/{name}" for flag, name in files.items()}, **names})
        if host.name == "cp1":
            self._lay_out_manager()

    def _lay_out_manager(self) -> None:
        user = pki.issue("controller-manager", self.authority, "system:masters")
        server = f"https://{self.first.address}:6443"
        self.first.write(f"{PKI}/controller-manager.conf", kubeconfig(server, self.authority.certificate_pem, user))
        files = {
            **dict.fromkeys(
                ("kubeconfig", "authentication-kubeconfig", "authorization-kubeconfig"), "controller-manager.conf"
            ),
            **dict.fromkeys(("cluster-signing-cert-file", "client-ca-file", "root-ca-file"), "ca.crt"),
            "cluster-signing-key-file": "ca.key",
            "service-account-private-key-file": "sa.key",
        }
        flags = {"bind-address": self.first.address, "leader-elect": "false"}
        flags["controllers"] = "serviceaccount,serviceaccount-token,root-ca-cert-publisher,csrsigning"
        self._write_pod(MANAGER, self.bin / MANAGER, flags | {flag: f"{PKI}/{name}" for flag, name in files.items()})

    def host_variables(self) -> dict[str, dict[str, Any]]:
        variables = {host.name: host.variables() for host in self.hosts}
        script = [sys.executable, kubelet.__file__, "restart", str(self.first.folder)]
        variables["cp1"]["belay_restart_commands"] = {name: shlex.join([*script, name]) for name in ("etcd", MANAGER)}
        return variables

    def client(self, host, text: str | None = None) -> Client:
        """Return a client of one server with a kubeconfig, by default the administrator's as it is now."""
        config = yaml.safe_load(text or self.kubeconfig.read_text())
        user, cluster = config["users"][0]["user"], config["clusters"][0]["cluster"]
        pair = self.folder / "client.pem"
        pair.write_bytes(b"".join(base64.b64decode(user[f"client-{part}-data"]) for part in ("certificate", "key")))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
        context.load_cert_chain(pair)
        return Client(host.address, context)

    def stranger(self, host, pair: pki.Pair | None = None) -> Client:
        """Return a client that trusts any server, and presents this pair or none."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        if pair:
            (self.folder / "client.pem").write_bytes(pair.pem)
            context.load_cert_chain(self.folder / "client.pem")
        return Client(host.address, context)


@dataclass
class Custodian:
    """Someone who runs the changes on hosts that are folders. `hosts` has each one's variables."""

    hosts: dict[str, dict[str, Any]]
    silent: tuple[str, ...] = ()
    # Is told of each request that a host has carried out, and may raise Killed.
    after_request: Any = None
    requests: list[tuple[str, str]] = field(default_factory=list)

    def _transport(self, module: str, batches: dict[str, str], _seconds: float) -> dict[str, Any]:
        replies: dict[str, Any] = {}
        for name, batch in batches.items():
            sent, answers = json.loads(batch), []
            if name in self.silent:
                replies[name] = HostFailure(name, "no route", "no_contact")
                continue
            host = host_at(sent["host"]["root"], lease=sent["host"].get("lease"))
            for request in sent["requests"]:
                answers.append(answer(host, request, {**READS, **CHANGES}, GUARD if module == "host_change" else None))
                self.requests.append((name, request["operation"]))
                if self.after_request:
                    self.after_request(name, request["operation"])
            replies[name] = json.dumps(answers)
        return replies

    def context(self, limit=(), after_the_run=False, **variables: Any):
        groups = {"control_plane": [name for name in self.hosts if name.startswith("cp")]}
        ansible = FakeAnsible(groups, self.hosts, {"belay_pause": 0, **variables}, limit)
        return ansible.context(self._transport, after_the_run=after_the_run)

    def _run(self, kind, work, check_mode: bool, variables: dict[str, Any]) -> Outcome:
        shown, self.result = [], None
        with contextlib.suppress(Killed):
            try:
                context = self.context(**variables)
                change = ChangeRun(
                    context, kind, control_plane_and_etcd(context), Narrator(lambda text, _tone: shown.append(text))
                )
                self.result = work(change).run(check_mode)
                shown.append(self.result["msg"])
            except Refusal as refusal:
                shown.append(str(refusal))
        return Outcome(
            " ".join(" ".join(shown).split()), self.result is None, bool(self.result and self.result["changed"])
        )

    def renew(self, days: float = 30, check_mode: bool = False, **variables: Any) -> Outcome:
        return self._run(RENEWAL, Renewal, check_mode, {"belay_renew_within_days": days, **variables})

    def rotate(self, phase: str, kinds=ALL_FOUR, check_mode: bool = False, **variables: Any) -> Outcome:
        return self._run(
            ROTATION, Rotation, check_mode, {"belay_rotate": kinds, "belay_rotate_phase": phase, **variables}
        )

    def kill_after(self, count: int, *operations: str) -> None:
        """Have the next run die once it has made this many of these requests."""
        left = [count]

        def note(_host: str, operation: str) -> None:
            left[0] -= operation in operations
            if left[0] == 0:
                self.after_request = None
                raise Killed

        self.after_request = note

"""Proves what each server accepts, by presenting the old credential and the new one to it from its own host."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..._analysis.serving.progress import Awaited
from ..._kube.static_pod import APISERVER
from ..._kube.x509.certificates import Certificate, Pem
from ..._kube.x509.issuing import PrivateKey, client_certificate, new_authority
from ..._kube.x509.tokens import signed_token
from ..._model.credentials import CONTROLLER_MANAGER, KUBELET, SCHEDULER, HostCredentials, listening_url
from ..._model.trust import BundlePurpose
from ..._transport.fleet import Change, HostFailure
from ..credentials.site import Site
from .model import Replacement

USER = "belay.k8s:trial"


@dataclass(frozen=True)
class _Door:
    """One way in which a server lets clients in."""

    title: str
    url: str
    # The name that a client's certificate must have, and the headers with which a proxy names a user.
    name: str = USER
    headers: tuple[tuple[str, str], ...] = ()


def _doors(host: HostCredentials, change: Replacement) -> Iterator[_Door]:
    """Yield the servers of a host that judge clients by this credential."""
    trust, programs = host.trust, host.programs

    def has_it(path: str | None) -> bool:
        return any(own.key in (change.old, change.new) for own in trust.pem(path).certificates)

    server = programs.get(APISERVER)
    if server and (change.old_ca is None or has_it(trust.bundles.get(BundlePurpose.API_CLIENTS))):
        yield _Door(APISERVER, f"{server.url}/api")
    if server and has_it(trust.bundles.get(BundlePurpose.API_CLIENTS)):
        yield from (
            _Door(name, f"{programs[name].url}/metrics") for name in (CONTROLLER_MANAGER, SCHEDULER) if name in programs
        )
    if server and has_it(trust.bundles.get(BundlePurpose.FRONT_PROXY)):
        header = server.pod.flags.get("requestheader-username-headers", "X-Remote-User").split(",")[0]
        yield _Door(APISERVER, f"{server.url}/api", next(iter(trust.proxy_names), USER), ((header, USER),))
    if KUBELET in programs and has_it(trust.bundles.get(BundlePurpose.KUBELET_CLIENTS)):
        yield _Door(KUBELET, f"{programs[KUBELET].url}/healthz")
    for etcd in (program for program in programs.values() if program.is_etcd):
        peer = listening_url(etcd.pod, "peer")
        for url, prefix in ((etcd.url, ""), (peer, "peer-")):
            if url.startswith("https://") and has_it(etcd.files.get(f"{prefix}trusted-ca-file")):
                yield _Door(
                    etcd.name,
                    f"{url}/version",
                    etcd.pod.flags.get("peer-cert-allowed-cn", USER).split(",")[0] if prefix else USER,
                )


class Trials:
    def __init__(self, site: Site, changes: Sequence[Replacement]) -> None:
        self._site, self._changes, self._key = site, changes, PrivateKey.throwaway()
        self._claims = ""
        # How many servers' ports the last look has put to the test.
        self.tried = 0
        # And those that let a stranger in too, which proves nothing.
        self.open: list[str] = []

    def _certificate(self, door: _Door, issuer: Certificate, key: PrivateKey) -> dict[str, Any]:
        certificate = client_certificate(door.name, self._key.public_key, issuer, key, self._site.clock)
        return {"certificate": Pem((certificate,)).text, "key": self._key.secret_text, "headers": dict(door.headers)}

    def _credentials(self, door: _Door, change: Replacement) -> list[dict[str, Any]]:
        """Return the old credential, the new one, and a stranger's."""
        site, stranger = self._site, PrivateKey.throwaway()
        keys = [site.keys[change.old], site.keys[change.new], stranger]
        if change.old_ca and change.new_ca:
            issuers = [change.old_ca.certificate, change.new_ca.certificate]
            issuers.append(new_authority(issuers[0], stranger, site.clock, "stranger"))
            return [self._certificate(door, issuer, key) for issuer, key in zip(issuers, keys)]
        self._claims = self._claims or site.change.api.call(Change, "trial_claims")
        return [{"headers": {"Authorization": f"Bearer {signed_token(self._claims, key)}"}} for key in keys]

    def _verdicts(self, only: Sequence[str] | None) -> Iterator[tuple[str, Replacement, list[Any]]]:
        site, requests = self._site, {}
        for name, host in site.hosts.items():
            doors = ((door, change) for change in self._changes for door in _doors(host, change))
            requests[name] = {
                (door, change): Change(
                    "try_credentials", trials=[{"url": door.url, **own} for own in self._credentials(door, change)]
                )
                for door, change in doors
                if door.title in (only or host.programs) and not site.programs.states[name, door.title].is_stopped
            }
        for name, replies in site.change.fleet.ask_by_name(
            {name: own for name, own in requests.items() if own}, site.change.timeout
        ).items():
            for (door, change), reply in replies.items():
                yield (
                    f"{door.title} on {name}, at {door.url}",
                    change,
                    [reply.reason] * 3 if isinstance(reply, HostFailure) else reply,
                )

    def _awaited(self, old_is_accepted: bool, only: Sequence[str] | None = None) -> list[Awaited]:
        awaited, self.tried, self.open = [], 0, []
        for subject, change, (old, new, stranger) in self._verdicts(only):
            if problem := next((verdict for verdict in (old, new, stranger) if isinstance(verdict, str)), None):
                awaited.append(Awaited(subject, problem))
            elif stranger:
                self.open.append(subject)
                continue
            elif not new:
                awaited.append(Awaited(subject, f"it refuses the {change.kind} that is to stay"))
            elif old != old_is_accepted:
                awaited.append(
                    Awaited(subject, f"it {'still accepts' if old else 'refuses'} the {change.kind} that is to go")
                )
            self.tried += 1
        return awaited

    def not_accepting_both(self, programs: Sequence[str]) -> list[Awaited]:
        return self._awaited(True, programs)

    def not_refusing_the_old(self) -> list[Awaited]:
        return self._awaited(False)

    def end(self) -> None:
        if any(change.old_ca is None for change in self._changes):
            self._claims = ""
            with contextlib.suppress(HostFailure):  # The account has no rights, and the next run removes it.
                self._site.change.api.call(Change, "end_trials")

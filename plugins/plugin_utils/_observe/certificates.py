"""Reads hosts in as few rounds as it can. The usual paths are asked for at once, others when a file names them."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...module_utils._portable.kubeconfig_text import without_secrets
from ...module_utils._portable.paths import UNFINISHED_NODE, UNFINISHED_SECRETS
from .._analysis.trust.graph import served_at
from .._base.crashes import isolated
from .._base.errors import NOT_READ, Unknown
from .._base.text import unique
from .._kube import go_yaml
from .._kube.documents import Json, dig, mappings
from .._kube.kubeconfig import current_context, entry_of
from .._kube.x509.certificates import Pem, pem_of
from .._model.changes import JOURNALLED, MIGRATION
from .._model.trust import (
    CLUSTER,
    CLUSTER_INFO,
    BundlePurpose,
    CertificateRole,
    HostTrust,
    KeyPair,
    Kubeconfig,
    KubeletCredentials,
    embedded,
    endpoint,
)
from .._transport.fleet import Fleet, HostFailure, Request

MAX_ROUNDS = 7
# The encryption checks report the migration's.
_JOURNALS = [kind.journal for kind in JOURNALLED if kind is not MIGRATION]
MARKS = [("text", path) for path in (UNFINISHED_NODE, UNFINISHED_SECRETS, *_JOURNALS)]

_NOTHING_ELSE = {"keys": (), "public_keys": (), "skipped": 0, "empty": False}
Item = tuple[Any, ...]


class HostReading:
    """Builds one host's description from the answers so far, and notes what else it wants."""

    def __init__(self, name: str, reply: Mapping[str, Any], answers: Mapping[Item, Mapping[str, Any]]) -> None:
        self.reply, self._answers = reply, answers
        self.wanted: list[Item] = []
        self.host = HostTrust(name, reply["clock"], reply["hostname"])

    def note(self, **fields: Any) -> None:
        self.host = replace(self.host, **fields)

    def answer(self, *item: Any) -> Mapping[str, Any]:
        if item not in self._answers:
            self.wanted.append(item)
        return self._answers.get(item, {"doubt": f"{item[1]} was not read"})

    def exists(self, path: str, kind: str = "pem") -> bool:
        return not self.answer(kind, path).get("absent")

    def text(self, path: str, kind: str = "text") -> str | None:
        """Return a file's text, or None. A file that is there and cannot be read is recorded."""
        answer = self.answer(kind, path)
        if "text" not in answer and not answer.get("absent"):
            self.host.files[path] = pem_of(path, answer)
        return answer.get("text")

    def parse(self, path: str, parser: Callable[[bytes], Any] | None = None, kind: str = "text") -> Any:
        text = self.text(path, kind)
        try:
            return None if text is None else parser(text.encode()) if parser else go_yaml.load(text.encode()).data or {}
        except go_yaml.YamlError as error:
            self.host.files[path] = Pem(problem=f"cannot be read: {error}", digest=self.answer(kind, path)["digest"])
            return None

    def pem(self, path: str) -> str:
        self.host.files[path] = pem_of(path, self.answer("pem", path))
        return path

    def pair(self, role: CertificateRole, certificate: str | None, key: str | None, **options: Any) -> KeyPair | None:
        if not (certificate and key):
            return None
        self.note(pairs=(*self.host.pairs, KeyPair(role, self.pem(certificate), self.pem(key), **options)))
        return self.host.pairs[-1]

    def bundle(self, purpose: BundlePurpose, path: str | None) -> None:
        if path:
            self.host.bundles[purpose] = self.pem(path)

    def probe(self, url: str, client: KeyPair | None = None, of: KeyPair | None = None) -> None:
        """Record the certificate that a server presents. `of` is the pair that it should be."""
        if url.startswith("https://"):
            self.served(url, self.answer("served", url, client and client.certificate, client and client.key), of)

    def served(self, where: str, answer: Mapping[str, Any], of: KeyPair | None) -> None:
        view = {**_NOTHING_ELSE, "certificates": [answer.get("certificate")]}
        self.host.files[served_at(where)] = pem_of(where, answer if "doubt" in answer else view)
        if of:
            self.host.served[of.certificate] = served_at(where)

    def kubeconfig(
        self, path: str, role: CertificateRole = CertificateRole.KUBECONFIG, dormant: bool = False
    ) -> Kubeconfig | None:
        config = self.parse(path, kind="kubeconfig")
        if config is None:
            if path in self.host.files:
                self.note(kubeconfigs=(*self.host.kubeconfigs, Kubeconfig(path, dormant=dormant)))
            return None
        answer, context = self.answer("kubeconfig", path), current_context(config)
        cluster, user = (
            entry_of(config, "cluster", context.get("cluster")),
            entry_of(config, "user", context.get("user")),
        )
        if dormant and not context and len(clusters := mappings(dig(config, "clusters"))) == 1:
            cluster = entry_of(
                config, "cluster", clusters[0].get("name")
            )  # cluster-info and its copies have no context.

        def material(section: Mapping[str, Any], field: str) -> str | None:
            if str(section.get(f"{field}-data")).isdigit():
                name = embedded(path, field)
                self.host.files[name] = pem_of(name, answer["embedded"][int(section[f"{field}-data"])])
                return name
            return self.pem(beside(path, section[field])) if section.get(field) else None

        server = str(cluster.get("server") or "")
        certificate, key = material(user, "client-certificate"), material(user, "client-key")
        problems = {
            "names no server for its current context": not endpoint(server)[0],
            "has a client certificate without its key": certificate and not key,
            "has no credentials for its current context": not user and self.host.name != CLUSTER,
        }
        self.host.files[path] = Pem(problem=next(filter(problems.get, problems), ""), digest=answer.get("digest"))
        pair = KeyPair(role, certificate, key, dormant=dormant) if certificate and key else None
        authorities = None if cluster.get("insecure-skip-tls-verify") else material(cluster, "certificate-authority")
        if server.startswith("https") and not (authorities or dormant or cluster.get("insecure-skip-tls-verify")):
            self.host.files[embedded(path, "certificate-authority")] = Pem(
                doubt=f"{path} names no CA, and the system's are not read"
            )
        name = str(cluster.get("tls-server-name") or endpoint(server)[0])
        found = Kubeconfig(path, without_credentials(server), name, authorities, pair, dormant)
        self.note(kubeconfigs=(*self.host.kubeconfigs, found))
        return found

    def require_kubeconfig(self, path: str | None, dormant: bool = False) -> None:
        """Record a kubeconfig as missing, if it is."""
        if path and not self.exists(path, "kubeconfig"):
            self.note(kubeconfigs=(*self.host.kubeconfigs, Kubeconfig(path, dormant=dormant)))

    def kubelet(self, kubelet: KubeletCredentials, rotates: bool) -> bool:
        """Record the kubelet as a client. Return whether the host has joined, or was being repaired."""
        self.kubeconfig(kubelet.kubeconfig, CertificateRole.KUBELET_TO_API)
        current = kubelet.current("client")
        if kubelet.kubeconfig not in self.host.files and UNFINISHED_NODE not in self.host.unfinished:
            if not self.exists(current):
                return False
            self.require_kubeconfig(kubelet.kubeconfig, dormant=True)  # An installer's run may join it again.
        self.note(kubelet=kubelet)
        if rotates and self.exists(current):  # Then this one is in use, whatever the kubeconfig names.
            self.pair(CertificateRole.KUBELET_TO_API, current, current, rotates=True)
            self.note(kubeconfigs=tuple(_with_pair(own, self.host.pairs[-1]) for own in self.host.kubeconfigs))
        return True

    def marks(self) -> None:
        for _kind, path in MARKS:
            if (text := self.answer("text", path).get("text")) is not None:
                try:
                    mark = dict(json.loads(text))
                except (ValueError, TypeError):
                    mark = {}
                self.host.unfinished[path] = (
                    {key: mark.get(key) for key in ("id", "phase")} if path in _JOURNALS else mark
                )


def _with_pair(kubeconfig: Kubeconfig, pair: KeyPair) -> Kubeconfig:
    same = kubeconfig.pair and kubeconfig.pair.certificate == pair.certificate
    return replace(kubeconfig, pair=pair) if same else kubeconfig


def beside(path: str, name: object) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), str(name)))


def without_credentials(url: str) -> str:
    scheme, separator, rest = url.partition("://")
    return f"{scheme}{separator}{rest.rpartition('@')[2]}"


class HostRounds:
    """One host's reading, round by round. `usual` has the items that it is likely to be asked for."""

    reading_type = HostReading

    def __init__(self, name: str, usual: Sequence[Item], describe: Callable[[Any], None]) -> None:
        self._name, self._describe = name, describe
        self._wanted: list[Item] = unique([*MARKS, *usual])
        self._answers: dict[Item, Any] = {}
        self._left = MAX_ROUNDS
        # The host, as far as it is known so far.
        self.found: HostTrust | Unknown = NOT_READ

    @property
    def requests(self) -> dict[str, Request]:
        """Return the next round's request, or none when all is read."""
        return {"certificates": Request("read_trust", wanted=self._wanted)} if self._wanted and self._left else {}

    @property
    def asked(self) -> list[Item]:
        return list(self._answers)

    def take(self, replies: Mapping[str, Any]) -> None:
        """Take the reply to `requests`, if it is among these."""
        if "certificates" in replies:
            found = isolated("reading certificates", self._read, replies["certificates"])
            self.found = Unknown(found.reason, self._name) if isinstance(found, Unknown) else found

    def _read(self, reply: Any) -> HostTrust | Unknown:
        asked, self._wanted, self._left = self._wanted, [], self._left - 1
        if isinstance(reply, HostFailure):
            cause = reply.reason.rstrip(".")
            return Unknown(f"it cannot be reached ({cause})" if reply.kind == "no_contact" else cause)
        self._answers.update(zip(asked, reply["answers"]))
        reading = self.reading_type(self._name, reply, self._answers)
        reading.marks()
        self._describe(reading)
        self._wanted = unique(reading.wanted)
        return reading.host


def finish_rounds(fleet: Fleet, rounds: Mapping[str, HostRounds], timeout: float) -> dict[str, HostTrust | Unknown]:
    while requests := {host: own.requests for host, own in rounds.items() if own.requests}:
        for host, replies in fleet.ask_by_name(requests, timeout).items():
            rounds[host].take(replies)
    return {host: own.found for host, own in rounds.items()}


def secret_path(secret: Json) -> str:
    return f"the Secret {secret['namespace']}/{secret['name']}"


def trust_in_secrets(secrets: Sequence[Json], clock: float) -> HostTrust:
    files, pairs = {}, []
    for secret in secrets:
        pair = KeyPair(CertificateRole.SECRET, secret_path(secret), f"{secret_path(secret)} (tls.key)")
        files[pair.certificate] = pem_of(pair.certificate, secret["tls.crt"])
        files[pair.key] = pem_of(pair.key, secret["tls.key"])
        pairs.append(pair)
    return HostTrust(CLUSTER, clock, files=files, pairs=tuple(pairs))


def trust_in_cluster_info(config_map: Any, clock: float) -> HostTrust | None:
    text = dig(config_map, "data", "kubeconfig")
    if not text:
        return None
    answers: dict[Item, Any] = {("kubeconfig", CLUSTER_INFO): {**without_secrets(text.encode()), "digest": None}}
    reading = HostReading(CLUSTER, {"clock": clock, "hostname": ""}, answers)
    reading.kubeconfig(CLUSTER_INFO, dormant=True)
    return reading.host

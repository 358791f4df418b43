"""The edits that a planner may ask for, and what each makes of a host. None of it touches a host or holds a key."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Union

from ..._analysis.trust.graph import YEAR
from ..._kube.static_pod import APISERVER
from ..._kube.x509.certificates import Certificate, Pem
from ..._kube.x509.chains import Chain
from ..._kube.x509.issuing import BACKDATE
from ..._model.credentials import CONTROLLER_MANAGER, ETCD, HostCredentials, in_restart_order
from ..._model.trust import BundlePurpose, KeyPair, endpoint, file_of

Hosts = Mapping[str, HostCredentials]


@dataclass(frozen=True)
class SetCertificates:
    """Replace the certificates of a file, or of a kubeconfig's field. A new file gets the owner and mode of `like`."""

    path: str
    certificates: Chain
    like: str = ""


@dataclass(frozen=True)
class EmbedAuthorities:
    """Put a bundle into a kubeconfig that names a file."""

    path: str
    certificates: Chain


@dataclass(frozen=True)
class Reissue:
    """Issue a leaf again, with its subject, names and usages. `chain` follows it in its file."""

    pair: KeyPair
    issuer: Certificate
    chain: Chain = ()
    new_key: bool = False
    more_names: tuple[str, ...] = ()
    is_renewal: bool = False

    @property
    def path(self) -> str:
        return self.pair.certificate


@dataclass(frozen=True)
class InstallKey:
    """Write a key that members share, given by its id."""

    path: str
    key: str


@dataclass(frozen=True)
class SetPublicKey:
    """Add the public half of a key, given by its id, to a file of them, or take it out with its certificate."""

    path: str
    key: str
    is_wanted: bool


@dataclass(frozen=True)
class Repoint:
    """Have a flag of a static pod name another file in the same folder. `path` is the manifest."""

    path: str
    program: str
    flag: str
    name: str


@dataclass(frozen=True)
class SetServer:
    """Replace the server of a kubeconfig's current context."""

    path: str
    url: str


@dataclass(frozen=True)
class Remove:
    path: str


Edit = Union[SetCertificates, EmbedAuthorities, Reissue, InstallKey, SetPublicKey, Repoint, SetServer, Remove]

_PURPOSES = {
    (APISERVER, "client-ca-file"): BundlePurpose.API_CLIENTS,
    (APISERVER, "kubelet-certificate-authority"): BundlePurpose.KUBELETS,
    (APISERVER, "requestheader-client-ca-file"): BundlePurpose.FRONT_PROXY,
    (APISERVER, "etcd-cafile"): BundlePurpose.ETCD,
    (CONTROLLER_MANAGER, "root-ca-file"): BundlePurpose.PODS,
    (ETCD, "trusted-ca-file"): BundlePurpose.ETCD_CLIENTS,
    (ETCD, "peer-trusted-ca-file"): BundlePurpose.ETCD_PEERS,
}


@dataclass(frozen=True)
class HostStep:
    host: str
    edits: tuple[Edit, ...] = ()
    restarts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    """What is done at once: to one host of the control plane or of etcd, or to a batch of workers."""

    title: str
    hosts: tuple[HostStep, ...]


def host_step(host: HostCredentials, edits: Iterable[Edit]) -> HostStep:
    """Return these edits with the restarts that they need."""
    edits = tuple(edits)
    repointed = (edit.program for edit in edits if isinstance(edit, Repoint))
    return HostStep(host.name, edits, in_restart_order([*host.holders_of(edit.path for edit in edits), *repointed]))


def in_turn(title: str, hosts: Hosts, steps: Sequence[HostStep], batch_size: int) -> Step | None:
    """Return the first of these that has something to do, or the first batch if only workers are left."""
    steps = [step for step in steps if step.edits or step.restarts]
    members = [step for step in steps if not hosts[step.host].is_worker]
    return Step(title, tuple(members[:1] or steps[:batch_size])) if steps else None


def owed_restarts(hosts: Hosts, batch_size: int) -> Step | None:
    """Return the restarts that an earlier run left undone. They come before any further edit."""
    steps = [HostStep(host.name, (), host.owed) for host in hosts.values()]
    return in_turn("Restart what holds edited files", hosts, steps, batch_size)


def _reissued(host: HostCredentials, edit: Reissue) -> Iterator[tuple[str, Pem]]:
    trust = host.trust
    before = trust.pem(edit.path)
    leaf = before.certificates[0]
    key = f"after {leaf.key}" if edit.new_key else leaf.key
    sans = (*leaf.sans, *edit.more_names) if leaf.sans is not None else None
    # With no DER, it is known as one that is yet to be issued.
    new = replace(leaf, fingerprint="", der="", issuer=edit.issuer.subject, signer=edit.issuer.key, key=key, sans=sans)
    certificates = (replace(new, not_before=trust.clock - BACKDATE, not_after=trust.clock + YEAR), *edit.chain)
    if edit.pair.key == edit.path:
        yield edit.path, replace(before, certificates=certificates, keys=(key,))
    else:
        yield edit.path, replace(before, certificates=certificates)
        yield edit.pair.key, replace(trust.pem(edit.pair.key), keys=(key,))


def _repointed(host: HostCredentials, edit: Repoint) -> HostCredentials:
    program = host.programs[edit.program]
    path, value = (
        posixpath.join(posixpath.dirname(old), edit.name)
        for old in (program.files[edit.flag], program.pod.flags[edit.flag])
    )
    pod = replace(program.pod, flags={**program.pod.flags, edit.flag: value})
    programs = {**host.programs, edit.program: replace(program, pod=pod, files={**program.files, edit.flag: path})}
    bundles = dict(host.trust.bundles)
    if purpose := _PURPOSES.get((edit.program, edit.flag)):
        bundles[purpose] = path
    return replace(host, programs=programs, trust=replace(host.trust, bundles=bundles))


def _after_edit(host: HostCredentials, edit: Edit) -> HostCredentials:
    trust, before = host.trust, host.trust.files.get(edit.path, Pem())
    if isinstance(edit, Repoint):
        return _repointed(host, edit)
    if isinstance(edit, SetCertificates):
        trust = trust.with_files({edit.path: Pem(edit.certificates, before.keys)})
    elif isinstance(edit, EmbedAuthorities):
        trust = trust.trusting(edit.path, Pem(edit.certificates))
    elif isinstance(edit, Reissue):
        trust = trust.with_files(dict(_reissued(host, edit)))
    elif isinstance(edit, InstallKey):
        trust = trust.with_files({edit.path: Pem(before.certificates, (edit.key,), before.public_keys)})
    elif isinstance(edit, SetPublicKey):
        keys = [key for key in before.public_keys if key != edit.key] + ([edit.key] if edit.is_wanted else [])
        certificates = tuple(own for own in before.certificates if edit.is_wanted or own.key != edit.key)
        trust = trust.with_files({edit.path: replace(before, certificates=certificates, public_keys=tuple(keys))})
    elif isinstance(edit, SetServer):
        own = next(own for own in trust.kubeconfigs if own.path == edit.path)
        # A tls-server-name stays.
        name = endpoint(edit.url)[0] if own.name == endpoint(own.server)[0] else own.name
        moved = replace(own, server=edit.url, name=name)
        trust = replace(trust, kubeconfigs=tuple(moved if other is own else other for other in trust.kubeconfigs))
    else:
        files = {path: pem for path, pem in trust.files.items() if file_of(path) != edit.path}
        pairs = tuple(pair for pair in trust.pairs if pair.certificate != edit.path)
        return replace(host, trust=replace(trust, files=files, pairs=pairs), stale=host.stale - {edit.path})
    return replace(host, trust=trust)


def after_edits(host: HostCredentials, step: HostStep) -> HostCredentials:
    """Return the host as it is once the files are written, and before any restart."""
    for edit in step.edits:
        host = _after_edit(host, edit)
    return replace(host, owed=in_restart_order([*host.owed, *step.restarts]))


def after_step(hosts: Hosts, step: Step) -> dict[str, HostCredentials]:
    changed = {own.host: replace(after_edits(hosts[own.host], own), owed=()) for own in step.hosts}
    return {**hosts, **changed}

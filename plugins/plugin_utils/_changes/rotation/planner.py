"""Decides the next step of a rotation from the hosts' files alone, so that it is resumed from any state.

The invariant is that at every step, everyone who must trust another does. Each stage keeps it as follows:

1. Keep: both keys are stored where the old one is. Nothing reads them.
2. Trust: every verifier accepts both. Nothing presents the new one yet.
3. Use: each leaf is issued again by the new CA, for a new key, and tokens are signed with the new key. A leaf is
   followed by the new CA signed by the old, which satisfies pods and hosts that have not learnt of the new CA.
4. Sign: the controller manager issues kubelets' certificates from the new CA.
5. Drop: nothing presents the old one any more, so no verifier needs it.
6. Tidy: the files that nothing names any more are removed.

The controller manager refuses a signer's file with two certificates, and kubeadm takes the first one for the CA. So
that file always holds one, and the flags that need both name a bundle beside it meanwhile.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..._kube.x509.certificates import Certificate, Pem
from ..._kube.x509.chains import Chain
from ..._model.credentials import CONTROLLER_MANAGER, KEPT_KEYS, HostCredentials
from ..._model.trust import CertificateRole, file_of
from ..credentials.edits import (
    Edit,
    EmbedAuthorities,
    Hosts,
    InstallKey,
    Reissue,
    Remove,
    Repoint,
    SetCertificates,
    SetPublicKey,
    Step,
    host_step,
    in_turn,
    owed_restarts,
)
from ..credentials.forecast import Planner
from ..credentials.keys import may_have
from .model import ETCD_CA, Replacement

BUNDLE_SUFFIX = ".bundle"
_SIGNING = "cluster-signing"
# They go to API servers alone, which trust both CAs.
_WITHOUT_CHAIN = (CertificateRole.KUBECONFIG, CertificateRole.KUBELET_TO_API)


def with_both(certificates: Chain, change: Replacement, new_first: bool = True) -> Chain:
    """Return a bundle that has either CA with both. Any other is returned as it is."""
    keys = {certificate.key for certificate in certificates}
    if not (change.old_ca and change.new_ca and {change.old, change.new} & keys):
        return certificates
    new = () if change.new in keys else (change.new_ca.certificate,)
    old = () if change.old in keys else (change.old_ca.certificate,)
    return (*new, *certificates, *old) if new_first else (*certificates, *new, *old)


def without_old(certificates: Chain, change: Replacement) -> Chain:
    if all(certificate.key != change.old for certificate in certificates):
        return certificates
    return tuple(certificate for certificate in with_both(certificates, change) if certificate.key != change.old)


def _signers(host: HostCredentials, change: Replacement) -> dict[str, str]:
    """Return each file with which the controller manager signs as either CA, with its key's file."""
    files = host.programs[CONTROLLER_MANAGER].files if CONTROLLER_MANAGER in host.programs else {}
    flags = (flag for flag in files if flag.startswith(_SIGNING) and flag.endswith("-cert-file"))
    pairs = {files[flag]: files.get(flag.replace("-cert-file", "-key-file"), "") for flag in flags}
    return {
        path: key
        for path, key in pairs.items()
        if (leaf := host.trust.pem(path).leaf) and leaf.key in (change.old, change.new)
    }


def _plain_bundles(host: HostCredentials, change: Replacement) -> dict[str, Pem]:
    signers = _signers(host, change)
    return {path: pem for path, pem in host.bundles.items() if path not in signers and not path.endswith(BUNDLE_SUFFIX)}


def _token_verifiers(host: HostCredentials, change: Replacement) -> dict[str, set[str]]:
    """Return each file that verifies tokens of either key, with the keys in it that are not private."""
    found = {}
    for path, pem in host.files.items():
        keys = set(pem.public_keys)
        is_named = path in host.trust.token_verifiers
        keys |= {certificate.key for certificate in pem.certificates if is_named}
        if {change.old, change.new} & {*keys, *(pem.keys if is_named else ())}:
            found[path] = keys
    return found


def _idle_keys(host: HostCredentials, change: Replacement) -> Iterator[Edit]:
    """Replace a CA's key that only an installer signs with. It must match the first certificate of its bundle."""
    for path in host.key_files(change.old):
        if path not in _signers(host, change).values():
            yield InstallKey(path, change.new)


def is_in_use(hosts: Hosts, change: Replacement) -> bool:
    """Tell whether anything still presents the old credential, or signs with it."""
    for host in hosts.values():
        leaves = (host.trust.pem(pair.certificate).certificates[0] for pair in host.leaves)
        signs = (
            host.key_files(change.old)
            if change.old_ca is None
            else set(host.key_files(change.old)) & set(_signers(host, change).values())
        )
        if signs or any(map(change.is_from_old, leaves)):
            return True
    return False


@dataclass(frozen=True)
class RotationPlanner:
    changes: Sequence[Replacement]
    is_rollback: bool
    batch_size: int
    # In a rollback, the hosts that an edit may have broken. Each is undone before it is restarted, and before any
    # other host.
    broken: frozenset[str] = frozenset()

    def _keep(self, host: HostCredentials, change: Replacement) -> Iterator[Edit]:
        if host.key_files(change.old) or host.key_files(change.new):
            for key in (change.old, change.new):
                if key not in host.trust.pem(path := f"{KEPT_KEYS}/{key}.key").keys:
                    yield InstallKey(path, key)

    def _trust_beside_signer(self, host: HostCredentials, signer: str, change: Replacement) -> Iterator[Edit]:
        both, bundle = with_both(host.trust.pem(signer).certificates, change), signer + BUNDLE_SUFFIX
        pods = [program for program in host.programs.values() if program.manifest]
        if host.trust.pem(bundle).certificates != with_both(host.trust.pem(bundle).certificates or both, change):
            yield SetCertificates(bundle, both, like=signer)
        for pod in pods:
            for flag, path in pod.files.items():
                if path == signer and not flag.startswith(_SIGNING):
                    yield Repoint(pod.manifest, pod.name, flag, posixpath.basename(bundle))
        yield from (EmbedAuthorities(own.path, both) for own in host.trust.kubeconfigs if own.authorities == signer)

    def _trust(self, host: HostCredentials, change: Replacement) -> Iterator[Edit]:
        if change.old_ca is None:
            for path, keys in _token_verifiers(host, change).items():
                yield from (SetPublicKey(path, key, True) for key in (change.old, change.new) if key not in keys)
            return
        for signer in _signers(host, change):
            yield from self._trust_beside_signer(host, signer, change)
        for path, pem in _plain_bundles(host, change).items():
            if (both := with_both(pem.certificates, change, new_first=not self.is_rollback)) != pem.certificates:
                yield SetCertificates(path, both)
        if not self.is_rollback:
            yield from _idle_keys(host, change)

    def _use(self, host: HostCredentials, change: Replacement, with_chain: bool = True) -> Iterator[Edit]:
        if change.new_ca is None:
            yield from (InstallKey(path, change.new) for path in host.key_files(change.old))
            return
        for pair in host.leaves:
            leaf, *tail = host.trust.pem(pair.certificate).certificates
            has_chain = with_chain and pair.role not in _WITHOUT_CHAIN and file_of(pair.certificate) == pair.certificate
            chain = (change.new_ca.cross,) if has_chain else ()
            if change.is_from_old(leaf) and may_have(host, pair, change.kind == ETCD_CA):
                yield Reissue(pair, change.new_ca.certificate, chain, new_key=True)
            elif chain and not tail and change.is_from_new(leaf) and not (self.is_rollback or pair.rotates):
                yield SetCertificates(pair.certificate, (leaf, *chain))  # An installer has issued it meanwhile.

    def _use_and_mend(self, host: HostCredentials, change: Replacement) -> Iterator[Edit]:
        yield from self._use(host, change)
        if host.name in self.broken:
            yield from self._sign(host, change)

    def _sign(self, host: HostCredentials, change: Replacement) -> Iterator[Edit]:
        for path, key in _signers(host, change).items():
            if change.new_ca and host.trust.pem(path).certificates[0].key == change.old:
                yield SetCertificates(path, (change.new_ca.certificate,))
            if change.old in host.trust.pem(key).keys:
                yield InstallKey(key, change.new)

    def _drop(self, host: HostCredentials, change: Replacement) -> Iterator[Edit]:
        # A host that comes back now gets all at once.
        yield from self._use(host, change, with_chain=False)
        yield from self._sign(host, change)
        if change.old_ca is None:
            for path, keys in _token_verifiers(host, change).items():
                # The signing key's own file needs no public half.
                unwanted = {change.old, *host.trust.pem(path).keys} & keys
                yield from (SetPublicKey(path, key, False) for key in sorted(unwanted))
            return
        yield from _idle_keys(host, change)
        for path, pem in _plain_bundles(host, change).items():
            if (rest := without_old(pem.certificates, change)) != pem.certificates:
                yield SetCertificates(path, rest)
        for pair in host.leaves:
            leaf, *tail = host.trust.pem(pair.certificate).certificates
            kept = [certificate for certificate in tail if not _is_of_old(certificate, change)]
            if kept != tail and not change.is_from_old(leaf):
                yield SetCertificates(pair.certificate, (leaf, *kept))
        for signer in _signers(host, change):
            for program in host.programs.values():
                flags = (flag for flag, path in program.files.items() if path == signer + BUNDLE_SUFFIX)
                yield from (Repoint(program.manifest, program.name, flag, posixpath.basename(signer)) for flag in flags)

    def _tidy(self, host: HostCredentials, change: Replacement) -> Iterator[Edit]:
        bundles = (signer + BUNDLE_SUFFIX for signer in _signers(host, change))
        yield from (Remove(path) for path in bundles if path in host.files)
        stale = {path: pem for path, pem in host.trust.files.items() if file_of(path) in host.stale}
        certificates = [own for pem in stale.values() for own in pem.certificates if _is_of_old(own, change)]
        keys = {change.old, *(certificate.key for certificate in certificates)} - {change.new}
        for path, pem in stale.items():
            if set(pem.certificates) & set(certificates) or keys & {*pem.keys, *pem.public_keys}:
                yield Remove(file_of(path))

    def _stage(
        self,
        title: str,
        edits: Callable[[HostCredentials, Replacement], Iterator[Edit]],
        hosts: Hosts,
        changes: Sequence[Replacement],
    ) -> Step | None:
        steps = [
            host_step(host, dict.fromkeys(edit for change in changes for edit in edits(host, change)))
            for host in sorted(hosts.values(), key=lambda host: host.name not in self.broken)
        ]
        mending = [step for step in steps if step.host in self.broken]
        others = {name: host for name, host in hosts.items() if name not in self.broken}
        return (
            in_turn(title, hosts, mending, self.batch_size)
            or owed_restarts(others, self.batch_size)
            or in_turn(title, hosts, steps, self.batch_size)
        )

    def keeping(self, hosts: Hosts) -> Step:
        """Return the first stage, for all hosts at once."""
        steps = (
            host_step(host, [edit for change in self.changes for edit in self._keep(host, change)])
            for host in hosts.values()
        )
        return Step("Keep both keys", tuple(step for step in steps if step.edits))

    def trusting(self, hosts: Hosts) -> Step | None:
        # A rollback adds no trust in what nothing has come to use.
        changes = [change for change in self.changes if not self.is_rollback or is_in_use(hosts, change)]
        return self._stage("Trust both", self._trust, hosts, changes)

    def switching(self, hosts: Hosts) -> Step | None:
        which = "earlier" if self.is_rollback else "new"
        return (
            self.trusting(hosts)
            or self._stage(f"Use the {which} one", self._use_and_mend, hosts, self.changes)
            or self._stage(f"Sign kubelets' certificates with the {which} CA", self._sign, hosts, self.changes)
        )

    def dropping(self, hosts: Hosts) -> Step | None:
        title = "Drop the new one" if self.is_rollback else "Drop the old one"
        return (
            self._stage(title, self._drop, hosts, self.changes)
            or owed_restarts(hosts, self.batch_size)
            or self._stage("Remove stale copies", self._tidy, hosts, self.changes)
        )

    def to_the_end(self) -> Planner:
        """Return a planner that switches, and then drops. Like the journal, it remembers which it is at."""
        has_switched = False

        def plan(hosts: Hosts) -> Step | None:
            nonlocal has_switched
            step = None if has_switched else self.switching(hosts)
            has_switched = step is None
            return step or self.dropping(hosts)

        return plan


def _is_of_old(certificate: Certificate, change: Replacement) -> bool:
    return certificate.key == change.old or change.is_from_old(certificate)

"""Turns a planner's edits into texts, and has the hosts write them."""

from __future__ import annotations

import base64
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ....module_utils._portable.files import digest
from ....module_utils._portable.pem import public_view
from ..._base.crypto import serialization
from ..._base.errors import Refusal
from ..._base.text import unique
from ..._kube.static_pod import read_static_pod
from ..._kube.x509 import issuing
from ..._kube.x509.certificates import Pem, pem_of
from ..._kube.x509.chains import Chain
from ..._model.credentials import HostCredentials
from ..._model.trust import file_of
from ..._transport.fleet import Change, Request, successful
from ..engine.backup import copies_of, mark_of
from ..engine.change import ChangeRun
from .edits import (
    Edit,
    EmbedAuthorities,
    Hosts,
    HostStep,
    InstallKey,
    Reissue,
    Remove,
    Repoint,
    SetCertificates,
    SetPublicKey,
    SetServer,
)
from .keys import SharedKeys, authorities, issuer_of

Json = dict[str, Any]
_PUBLIC_BLOCK = re.compile(r"(?s)-----BEGIN ([A-Z ]*PUBLIC KEY|CERTIFICATE)-----.*?-----END \1-----[ \t\r]*\n?")
SECONDS_FOR_A_KEY = 5


def _in_place(path: str, blocks: str, was: str, **value: Any) -> Json:
    """Return the edit of a PEM file's blocks, or of the kubeconfig's field that begins with `was`."""
    if file_of(path) == path:
        return {"path": path, "blocks": blocks, **value}
    return {"path": file_of(path), "field": path.rpartition("(")[2].rstrip(")"), "was": was, **value}


def repointed(manifest: str, edit: Repoint) -> str:
    """Return the manifest with only that flag's value changed."""
    before = read_static_pod(manifest.encode()).flags[edit.flag]
    after = posixpath.join(posixpath.dirname(before), edit.name)
    pattern = rf"""(--{re.escape(edit.flag)}(?:=|["']?[\s,-]+)["']?){re.escape(before)}(?![\w./-])"""
    text = re.sub(pattern, lambda found: found.group(1) + after, manifest)
    if read_static_pod(text.encode()).flags.get(edit.flag) != after:
        raise Refusal(f"--{edit.flag} cannot be changed in {edit.path}. Write it as --{edit.flag}={before}.")
    return text


def edit_request(
    host: str, edits: Sequence[Json], expected: Mapping[str, str | None], restarts: Sequence[str], backup_folder: str
) -> Change:
    """Return the request by which a host saves its files, notes the restarts that it owes, and makes these edits."""
    return Change(
        "edit_credentials",
        expected=expected,
        edits=edits,
        restarts=restarts,
        backup_folder=backup_folder,
        copies_in=copies_of(host),
        mark=mark_of(posixpath.basename(backup_folder)),
    )


class _HostWrite:
    """The request for one host."""

    def __init__(self, host: HostCredentials, step: HostStep, keys: SharedKeys, hosts: Hosts, clock: float) -> None:
        self._host, self._step, self._keys, self._hosts, self._clock = host, step, keys, hosts, clock
        self.texts_needed = unique(edit.path for edit in step.edits if isinstance(edit, (Repoint, SetPublicKey)))
        # Several certificates may have one key.
        self.new_keys = {edit.pair.key: edit for edit in step.edits if isinstance(edit, Reissue) and edit.new_key}
        self._texts: dict[str, str] = {}
        self._public_keys: dict[str, str] = {}
        self._expected: dict[str, str | None] = {}

    def first_requests(self) -> list[Request]:
        kinds = [issuing.key_kind(self._pem(edit.path).certificates[0]) for edit in self.new_keys.values()]
        reads = [Request("read_file", path=path) for path in self.texts_needed]
        return [*reads, *([Change("make_keys", kinds=kinds)] if kinds else [])]

    def take(self, replies: list[Any]) -> None:
        for path, reply in zip(self.texts_needed, replies):
            content = base64.b64decode(reply["content"]) if reply else b""
            self._texts[path], self._expected[path] = content.decode(), digest(content)
        self._public_keys = dict(zip(self.new_keys, replies[-1])) if self.new_keys else {}

    def _pem(self, path: str) -> Pem:
        return self._host.trust.pem(path)

    def _certificates(self, path: str, certificates: Chain) -> Json:
        was = self._pem(path).certificates
        return _in_place(path, "CERTIFICATE", was[0].der if was else "", text=Pem(certificates).text)

    def _reissue(self, edit: Reissue) -> Iterator[Json]:
        leaf, key = self._pem(edit.path).certificates[0], edit.pair.key
        seconds = issuing.leaf_lifetime(leaf, issuer_of(leaf, authorities(self._hosts)) or edit.issuer)
        public_key = issuing.read_public_key(self._public_keys[key]) if key in self._public_keys else None
        signer = self._keys[edit.issuer.key]
        new = issuing.reissued(
            leaf, edit.issuer, signer, self._clock, seconds, public_key, edit.more_names, edit.is_renewal
        )
        yield self._certificates(edit.path, (new, *edit.chain))
        if self.new_keys.get(key) is edit:
            was = next(iter(self._pem(key).keys), "")
            yield _in_place(key, "PRIVATE KEY", was, new_key=list(self.new_keys).index(key))

    def _public_key(self, edit: SetPublicKey) -> str:
        def kept(block: re.Match[str]) -> str:
            pem = pem_of(edit.path, public_view(block.group().encode()))
            return "" if edit.key in (*pem.public_keys, *(own.key for own in pem.certificates)) else block.group()

        others = _PUBLIC_BLOCK.sub(kept, self._texts[edit.path])
        if not edit.is_wanted:
            return others
        return f"{others.rstrip()}\n".lstrip() + self._keys[edit.key].public_bytes(serialization.Encoding.PEM).decode()

    def _wire(self, edit: Edit) -> Iterator[Json]:
        if isinstance(edit, SetCertificates):
            yield {**self._certificates(edit.path, edit.certificates), "like": edit.like}
        elif isinstance(edit, Reissue):
            yield from self._reissue(edit)
        elif isinstance(edit, InstallKey):
            yield _in_place(edit.path, "PRIVATE KEY", "", text=self._keys[edit.key].secret_text)
        elif isinstance(edit, (Repoint, SetPublicKey)):
            text = repointed(self._texts[edit.path], edit) if isinstance(edit, Repoint) else self._public_key(edit)
            self._texts[edit.path] = text
            yield {"path": edit.path, "text": text}
        elif isinstance(edit, Remove):
            yield {"path": edit.path, "text": None}
        else:
            yield self._of_kubeconfig(edit)

    def _of_kubeconfig(self, edit: SetServer | EmbedAuthorities) -> Json:
        kubeconfig = next(own for own in self._host.trust.kubeconfigs if own.path == edit.path)
        if isinstance(edit, SetServer):
            return {"path": edit.path, "field": "server", "was": kubeconfig.server, "text": edit.url}
        was, text = posixpath.basename(kubeconfig.authorities or ""), Pem(edit.certificates).text
        return {
            "path": edit.path,
            "field": "certificate-authority",
            "becomes": "certificate-authority-data",
            "was": was,
            "text": text,
        }

    def request(self, backup_folder: str) -> Change:
        edits = [wire for edit in self._step.edits for wire in self._wire(edit)]
        expected = {edit["path"]: self._pem(edit["path"]).digest for edit in edits} | self._expected
        return edit_request(self._host.name, edits, expected, self._step.restarts, backup_folder)


def write(
    change: ChangeRun, hosts: Hosts, steps: Sequence[HostStep], keys: SharedKeys, backup_folder: str, clock: float
) -> None:
    """Make the edits on these hosts, side by side. Each host first saves the files, unless it has them already."""
    writes = {step.host: _HostWrite(hosts[step.host], step, keys, hosts, clock) for step in steps if step.edits}
    if first := {host: requests for host, own in writes.items() if (requests := own.first_requests())}:
        seconds = change.timeout + SECONDS_FOR_A_KEY * max(len(own.new_keys) for own in writes.values())
        for host, replies in change.fleet.ask(first, seconds).items():
            writes[host].take(successful(replies))
    change.fleet.call_all({host: own.request(backup_folder) for host, own in writes.items()}, change.timeout)

"""A backup set on the controller: encrypted batch by batch, under a key of its own that Ansible Vault protects.

The file is a line of JSON, and then chunks. Each is four bytes of length, and AES-256-GCM of a batch. Its nonce is its
number, and the first line is authenticated with it. The last chunk is empty, so none can be dropped, moved or altered.
"""

from __future__ import annotations

import base64
import contextlib
import itertools
import json
import os
import secrets
import shutil
import struct
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from ....module_utils._changes.work_folders import BATCH_BYTES, WORK
from ..._ansible.ansible_private import AnsibleRun
from ..._base.crypto import ciphers, exceptions
from ..._base.errors import Refusal
from ..engine.journal import FORMAT, require_known_format
from .manifest import Damaged
from .transfer import Batch

KEY_FILE, DATA_FILE = "key.vault", "set.sealed"
_LENGTH = struct.Struct(">I")
_TAG_BYTES = 16
_LONGEST_HEADER = 1 << 16


def _cipher(key: bytes, number: int, tag: bytes | None = None) -> Any:
    return ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.GCM(number.to_bytes(12, "big"), tag))


def _packed(batch: Batch) -> bytes:
    parts = [base64.b64decode(text) for _name, _offset, text in batch]
    index = [[name, offset, len(part)] for (name, offset, _text), part in zip(batch, parts)]
    return b"".join([json.dumps(index).encode(), b"\n", *parts])


def _unpacked(plain: bytes) -> Batch:
    at, batch = plain.index(b"\n") + 1, []
    for name, offset, size in json.loads(plain[:at]):
        batch.append([name, offset, base64.b64encode(plain[at : at + size]).decode()])
        at += size
    return batch


@contextlib.contextmanager
def _created(path: Path) -> Iterator[IO[bytes]]:
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def seal(run: AnsibleRun, folder: Path, about: Mapping[str, Any], batches: Iterable[Batch]) -> None:
    """Write a new folder, which appears only once it is whole and has been opened again. `about` stays readable."""
    key, header = secrets.token_bytes(32), json.dumps({**about, "format": FORMAT}).encode() + b"\n"
    work = folder.with_name(WORK + folder.name)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        work.mkdir(mode=0o700)
        with _created(work / KEY_FILE) as file:
            file.write(run.vaulted(key.hex().encode() + b"\n"))
        with _created(work / DATA_FILE) as file:
            file.write(header)
            for number, plain in enumerate(itertools.chain(map(_packed, batches), [b""])):
                encryptor = _cipher(key, number).encryptor()
                encryptor.authenticate_additional_data(header)
                file.writelines(
                    [_LENGTH.pack(len(plain)), encryptor.update(plain), encryptor.finalize(), encryptor.tag]
                )
        for _batch in unseal(run, work):
            pass
        work.rename(folder)
    except OSError as error:
        raise Refusal(f"{folder} cannot be written: {error.strerror}.") from None
    finally:
        shutil.rmtree(work, ignore_errors=True)


def _about(header: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(header))
    except (TypeError, ValueError):
        return {}


def about(folder: Path) -> dict[str, Any]:
    """Return what the first line says, which anybody may have altered. It is empty if it cannot be read."""
    with contextlib.suppress(OSError), open(folder / DATA_FILE, "rb") as file:
        return _about(file.readline(_LONGEST_HEADER))
    return {}


def _key(run: AnsibleRun, folder: Path) -> bytes:
    vaulted = (folder / KEY_FILE).read_bytes()
    try:
        key = bytes.fromhex(run.unvaulted(vaulted).decode())
    except Exception:
        raise Refusal(
            f"No vault password opens {folder / KEY_FILE}. Give the one that the backup was fetched with, "
            "by --vault-password-file or --ask-vault-pass."
        ) from None
    if len(key) != 32:
        raise Damaged(f"{KEY_FILE} holds no key")
    return key


def _chunks(file: IO[bytes], key: bytes) -> Iterator[bytes]:
    header = file.readline(_LONGEST_HEADER)
    if not _about(header):
        raise Damaged(f"{DATA_FILE} does not begin as belay.k8s writes it")
    require_known_format(_about(header), DATA_FILE)
    for number in itertools.count():
        (size,) = _LENGTH.unpack(file.read(_LENGTH.size).ljust(_LENGTH.size, b"\0"))
        sealed, tag = file.read(min(size, 4 * BATCH_BYTES)), file.read(_TAG_BYTES)
        if len(tag) < _TAG_BYTES:
            raise Damaged(f"{DATA_FILE} is cut short")
        decryptor = _cipher(key, number, tag).decryptor()
        decryptor.authenticate_additional_data(header)
        try:
            plain = decryptor.update(sealed) + decryptor.finalize()
        except exceptions.InvalidTag:
            raise Damaged(f"{DATA_FILE} was altered, or {KEY_FILE} is that of another backup") from None
        if not plain:
            break
        yield plain
    if file.read(1):
        raise Damaged(f"{DATA_FILE} goes on after its end")


def unseal(run: AnsibleRun, folder: Path) -> Iterator[Batch]:
    try:
        with open(folder / DATA_FILE, "rb") as file:
            yield from map(_unpacked, _chunks(file, _key(run, folder)))
    except OSError as error:
        raise Refusal(f"{error.filename or folder} cannot be read: {error.strerror}.") from None

"""Edits certificates, keys and kubeconfigs in place. A key that is made here never leaves the host."""

import base64
import os
from typing import Any, Dict, List, Optional

from .._portable.errors import HostError
from .._portable.files import digest, find_files, read_bytes
from .._portable.host import Host
from .._portable.kubeconfig_text import with_field
from .._portable.paths import PENDING_EDIT, RECORDS_DIR
from .._portable.pem import with_blocks
from .._portable.writes import back_up, copy_ownership, pending_record, put, put_record, replacing, unlink
from .programs import note_restarts

Json = Dict[str, Any]
# Keys between the request that makes them, and the edit that brings their certificates.
_NEW_KEYS = RECORDS_DIR + "/new-keys"


def _openssl(host: Host) -> str:
    program = host.machine().find_program("openssl")
    if not program:
        raise HostError("openssl was not found, and new keys are made with it")
    return program


def can_make_keys(host: Host) -> None:
    _openssl(host)


def _discard_new_keys(host: Host) -> None:
    for path in find_files(host, _NEW_KEYS, "*"):
        unlink(host, path)


def make_keys(host: Host, kinds: List[Json]) -> List[str]:
    """Make a key of each kind, which is `bits` of RSA or a `curve`, and return its public half."""
    _discard_new_keys(host)
    openssl, public = _openssl(host), []
    for number, kind in enumerate(kinds):
        if "curve" in kind:
            key = host.run([openssl, "ecparam", "-genkey", "-noout", "-name", kind["curve"]], "openssl ecparam")
        else:
            key = host.run([openssl, "genrsa", str(kind["bits"])], "openssl genrsa")
        path = f"{_NEW_KEYS}/{number}"
        put(host, path, key)
        public.append(host.run([openssl, "pkey", "-pubout", "-in", host.path(path)], "openssl pkey").decode())
    return public


def read_private_key(host: Host, path: str) -> str:
    """Return a key that members share: a CA's, or the one that signs tokens."""
    return (read_bytes(host, path) or b"").decode("ascii", "replace")


def _edited(host: Host, content: Optional[bytes], edit: Json) -> Optional[bytes]:
    """Apply one edit, which is to the whole `text`, to PEM `blocks` of one kind, or to a kubeconfig's `field`."""
    if "new_key" in edit:
        value = read_bytes(host, f"{_NEW_KEYS}/{edit['new_key']}")
        if not value:
            raise HostError(f"the new key for {edit['path']} is gone; nothing was written")
    else:
        value = None if edit["text"] is None else edit["text"].encode()
    if value is None or not ("blocks" in edit or "field" in edit):
        return value
    if "blocks" in edit:
        return with_blocks(content or b"", edit["blocks"].encode(), value)

    def is_meant(text: str, view: Json) -> bool:
        return edit["was"] in (text, os.path.basename(text), *view["certificates"][:1], *view["keys"][:1])

    name = edit.get("becomes") or edit["field"]
    text = (base64.b64encode(value) if name.endswith("-data") else value).decode()
    try:
        return with_field(content or b"", edit["field"], is_meant, text, name)
    except ValueError as error:
        raise HostError(f"{edit['path']} cannot be edited, since {error}; nothing was written") from None


def _order(write: Json) -> int:
    """Sort new files before the manifests that name them, and those before any removal."""
    return 2 if write["content"] is None else 0 if write["like"] else 1


def finish_edit(host: Host) -> None:
    """Write the files of the pending edit, unless somebody has changed one since."""
    writes = pending_record(host, PENDING_EDIT).get("writes", [])
    contents = [None if write["content"] is None else base64.b64decode(write["content"]) for write in writes]
    present = [digest(read_bytes(host, write["path"])) for write in writes]
    if all(now in (write["before"], digest(content)) for write, content, now in zip(writes, contents, present)):
        for write, content in zip(writes, contents):
            if content is None:
                unlink(host, write["path"])
                continue
            with replacing(host.path(write["path"])) as file:
                file.write(content)
                if write["like"]:
                    copy_ownership(host.path(write["like"]), file.fileno())
    _discard_new_keys(host)
    unlink(host, PENDING_EDIT)


def edit_credentials(
    host: Host,
    expected: Dict[str, Optional[str]],
    edits: List[Json],
    restarts: List[str],
    backup_folder: str,
    copies_in: str,
    mark: Json,
) -> None:
    """Back the files up, note the restarts that they need, and write them, if each still has its `expected` digest."""
    contents = {edit["path"]: read_bytes(host, edit["path"]) for edit in edits}
    for path, before in expected.items():
        if digest(contents[path]) != before:
            raise HostError(f"{path} has changed since it was read; nothing was written", "changed")
    for edit in edits:
        contents[edit["path"]] = _edited(host, contents[edit["path"]], edit)
    copies = {f"{copies_in}{path}": path for path in contents if not path.startswith(RECORDS_DIR)}
    back_up(host, backup_folder, copies, mark)
    note_restarts(host, restarts, [])
    models = {edit["path"]: edit["like"] for edit in edits if edit.get("like")}
    writes = [
        {
            "path": path,
            "before": expected[path],
            "content": None if content is None else base64.b64encode(content).decode(),
            "like": models.get(path),
        }
        for path, content in contents.items()
    ]
    put_record(host, PENDING_EDIT, {"format": 1, "writes": sorted(writes, key=_order)})
    finish_edit(host)

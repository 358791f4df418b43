"""Lays a member's restored data ready beside its present data, and exchanges the two.

Both stay inside the member's folder, which may be a mount point, so that the exchange copies nothing.
"""

import os
import shutil
from typing import Any, Callable, Dict, List, Optional

from .._portable.errors import HostError
from .._portable.files import find_files
from .._portable.host import Host
from .._portable.writes import make_private_folder, sync_folder
from .._reads.etcd_members import admin_client
from .._reads.etcd_services import member_runs
from .etcd_programs import etcd_programs
from .work_folders import require_room

OURS = "belay-"


def _folders(member: Dict[str, Any]) -> List[str]:
    return [folder for folder in (member["data_dir"], member["wal_dir"]) if folder]


def aside_name(restore_id: str) -> str:
    return f"{OURS}before-{restore_id}"


def etcd_abilities(host: Host, member: Optional[Dict[str, Any]], given: Optional[str], work: str) -> Dict[str, Any]:
    """Return the version of a member's programs, and whether they can raise the revision."""
    with etcd_programs(host, member, given, work) as programs:
        return {"version": programs.version(), "can_bump": programs.can_bump()}


def discard_staged_data(host: Host, member: Dict[str, Any]) -> None:
    """Remove restored data that no member has used."""
    for folder in _folders(member):
        for path in find_files(host, folder, f"{OURS}staged-*"):
            shutil.rmtree(host.path(path))


def _hand_over(staged: str, folder: str) -> None:
    """Give the data the owner of the member's folder, and make sure that it is on the disk."""
    owner = os.stat(folder)
    for inner, _folders, files in os.walk(staged):
        for path in [inner, *(os.path.join(inner, name) for name in files)]:
            os.chown(path, owner.st_uid, owner.st_gid)
            sync_folder(path)


def stage_data(
    host: Host,
    member: Dict[str, Any],
    given: Optional[str],
    work: str,
    restore_id: str,
    snapshot: str,
    flags: List[str],
) -> None:
    """Restore the snapshot for this member, which may go on running meanwhile."""
    discard_staged_data(host, member)
    # Copies of the snapshot may have taken the room since it was checked, and a member ends on a full disk.
    require_room(host, member["data_dir"], os.path.getsize(host.path(snapshot)), "the restored data beside the present")
    folders = [host.path(folder) for folder in _folders(member)]
    for folder in folders:
        if not os.path.isdir(folder):
            make_private_folder(folder)
            if member["user"] and host.root == "/":
                shutil.chown(folder, member["user"])
    staged = [f"{folder}/{OURS}staged-{restore_id}" for folder in folders]
    places = [f"--{flag}={path}" for flag, path in zip(("data-dir", "wal-dir"), staged)]
    identity = [f"--name={member['name']}", f"--initial-advertise-peer-urls={','.join(member['peer_urls'])}"]
    with etcd_programs(host, member, given, work) as programs:
        programs.restore(host.path(snapshot), *places, *identity, *flags)
    for path, folder in zip(staged, folders):
        _hand_over(path, folder)


def _move_aside(folder: str, name: str, aside: str) -> None:
    target = os.path.join(aside, name)
    while os.path.lexists(target):  # After a reboot in the middle, etcd may have started on an empty folder.
        target += ".again"
    os.rename(os.path.join(folder, name), target)


def _exchange(folder: str, restore_id: str, is_data: Callable[[str], bool]) -> None:
    staged, moving = (f"{folder}/{OURS}{state}-{restore_id}" for state in ("staged", "moving"))
    aside = os.path.join(folder, aside_name(restore_id))
    if os.path.isdir(staged):
        make_private_folder(aside)
        for name in filter(is_data, os.listdir(folder)):
            _move_aside(folder, name, aside)
        sync_folder(aside)
        os.rename(staged, moving)
        sync_folder(folder)
    if os.path.isdir(moving):
        for name in os.listdir(moving):
            if os.path.lexists(os.path.join(folder, name)):
                _move_aside(folder, name, aside)
            os.rename(os.path.join(moving, name), os.path.join(folder, name))
        os.rmdir(moving)
        sync_folder(folder)
    if not (os.path.isdir(aside) and any(map(is_data, os.listdir(folder)))):
        raise HostError(f"the data that was laid ready in {folder} is gone", "not_staged")


def exchange_data(host: Host, member: Dict[str, Any], restore_id: str, only_checks: bool = False) -> None:
    """Move the present data aside, and the restored data in. Wherever this is cut off, calling it again finishes it."""
    for folder in _folders(member):
        if not find_files(host, folder, f"{OURS}*-{restore_id}"):
            raise HostError(f"the data that was laid ready in {folder} is gone", "not_staged")
    if only_checks:
        return
    if member_runs(host, member):
        raise HostError(f"{member['program']} runs again, although it was stopped. See to it that nothing starts it")
    _exchange(host.path(member["data_dir"]), restore_id, lambda name: name == "member")
    if member["wal_dir"]:
        _exchange(host.path(member["wal_dir"]), restore_id, lambda name: name.endswith((".wal", ".tmp")))


def etcd_clear_alarms(host: Host, etcd: Dict[str, Any]) -> None:
    """Clear the alarms that came with a snapshot. They name members that no longer exist, and stop every write."""
    client = admin_client(host, etcd)
    members = {member["id"] for member in client.members()}
    for member, alarm in client.alarms():
        if member not in members:
            client.disarm(member, alarm)

"""Restores a snapshot into an etcd of its own, which only a private socket leads to."""

import os
import shutil
import subprocess
import tempfile
import time
from typing import Any, Dict, Optional

from .._portable import etcd as etcd_client
from .._portable.compat import ABSENT, ignoring_os_errors
from .._portable.errors import HostError
from .._portable.host import Host
from .._portable.writes import make_private_folder
from .etcd_programs import etcd_programs
from .work_folders import require_room

CLIENT, PEER = "unix://client:0", "unix://peer:0"
START_SECONDS = 300
LONGEST_SECONDS = 3600
BLOCK_BYTES = 1 << 20
# etcd runs for as long as its data is there, and no longer than the limit: the controller may be killed meanwhile.
_KEEPER = """data=$1 sockets=$2 ticks=$3; shift 3; "$@" & etcd=$!
while [ -d "$data" ] && [ $((ticks -= 1)) -gt 0 ] && kill -0 $etcd; do sleep 0.25; done
kill -9 $etcd; wait; rm -rf "$data" "$sockets"
"""


def _turn_authentication_off(database: str) -> None:
    """Clear the flag in this copy, since no user's certificate reaches the socket. bbolt's pages have no checksums."""
    name = b"authEnabled"
    with open(database, "r+b") as file:
        for start in range(0, os.path.getsize(database), BLOCK_BYTES):
            block = os.pread(file.fileno(), BLOCK_BYTES + len(name), start)
            found = block.find(name + b"\1")
            while found >= 0:
                os.pwrite(file.fileno(), b"\0", start + found + len(name))
                found = block.find(name + b"\1", found + 1)


def _wait_until_it_serves(host: Host, endpoint: str, keeper: "subprocess.Popen[bytes]", log: str) -> None:
    deadline = time.monotonic() + START_SECONDS
    while keeper.poll() is None and time.monotonic() < deadline:
        try:
            etcd_client.connect(host, {"endpoints": [endpoint]}, [etcd_client.grpc_client]).close()
            return
        except HostError:
            time.sleep(0.1)
    with open(log, encoding="utf-8", errors="replace") as file:
        raise HostError(f"etcd does not start on the snapshot: {file.readline(400).strip() or 'it gives no reason'}")


def start_scratch_etcd(
    host: Host, member: Optional[Dict[str, Any]], given: Optional[str], work: str, snapshot: str, has_hash: bool
) -> Dict[str, str]:
    """Return its endpoint and its version. It ends when `work` is removed, or with `stop_scratch_etcd`."""
    data, log = host.path(f"{work}/scratch"), host.path(f"{work}/scratch.log")
    make_private_folder(host.path(work))
    require_room(host, work, os.path.getsize(host.path(snapshot)), "a scratch etcd")
    identity = ["--name=scratch", f"--initial-cluster=scratch={PEER}", f"--initial-advertise-peer-urls={PEER}"]
    with etcd_programs(host, member, given, work) as programs:
        programs.restore(host.path(snapshot), f"--data-dir={data}", f"--skip-hash-check={not has_hash}", *identity)
        _turn_authentication_off(f"{data}/member/snap/db")
        sockets = tempfile.mkdtemp(prefix="belay-")  # A socket's path must be short.
        flags = [f"--data-dir={data}", f"--listen-peer-urls={PEER}", "--quota-backend-bytes=-1", *identity]
        flags += [f"--listen-client-urls={CLIENT}", f"--advertise-client-urls={CLIENT}"]
        flags += ["--heartbeat-interval=20", "--election-timeout=200", "--logger=zap", "--log-level=error"]
        argv = ["sh", "-c", _KEEPER, "sh", data, sockets, str(4 * LONGEST_SECONDS), programs.etcd, *flags]
        with open(log, "wb") as output:
            keeper = subprocess.Popen(
                argv,
                cwd=sockets,
                env={"PATH": os.environ.get("PATH", os.defpath)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        endpoint = f"unix://{sockets}/{CLIENT.rpartition('/')[2]}"
        _wait_until_it_serves(host, endpoint, keeper, log)
        return {"endpoint": endpoint, "version": programs.version()}


def stop_scratch_etcd(host: Host, work: str, endpoint: str) -> None:
    sockets, deadline = os.path.dirname(endpoint[len("unix://") :]), time.monotonic() + 30
    ended = host.path(f"{work}/scratch.ended")
    with ignoring_os_errors(*ABSENT):
        os.rename(host.path(f"{work}/scratch"), ended)
    while os.path.exists(sockets) and time.monotonic() < deadline:
        time.sleep(0.05)
    shutil.rmtree(ended, ignore_errors=True)

"""A client of the API that notes each answer, and so notices any moment at which trust is broken.

    api_client.py FOLDER kubeconfig       call the API until stopped, with the last of FOLDER/kubeconfigs/*.json
    api_client.py FOLDER pod              the same in a pod, with its service account
    api_client.py FOLDER first ADDRESS..  print what each server says to the first kubeconfig and to FOLDER/token
    api_client.py FOLDER summary          print what the clients have met

The kubeconfigs are in JSON, with everything embedded.
"""

from __future__ import annotations

import base64
import http.client
import json
import os
import signal
import socket
import ssl
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

PATH = "/api/v1/namespaces/scenario/serviceaccounts/client"
ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
LONGEST_RUN = 2 * 3600
# A server that has just started knows no accounts or roles yet. One that refuses for longer lacks a CA or a key.
STARTING_SECONDS = 15
# client-go reads its token again so often, and its CA never.
TOKEN_SECONDS = 60


class Credentials(NamedTuple):
    server: str
    tls: ssl.SSLContext
    token: str = ""


def context(trusted: dict[str, Any], user: dict[str, Any] | None) -> ssl.SSLContext:
    tls = ssl.create_default_context(cadata=base64.b64decode(trusted["certificate-authority-data"]).decode())
    if user:
        with tempfile.NamedTemporaryFile() as pair:
            pair.write(b"\n".join(base64.b64decode(user[f"client-{part}-data"]) for part in ("certificate", "key")))
            pair.flush()
            tls.load_cert_chain(pair.name)
    return tls


def call(credentials: Credentials) -> tuple[int, str]:
    """Return the status, and the names of the server that gave it."""
    connection = http.client.HTTPSConnection(credentials.server, timeout=5, context=credentials.tls)
    try:
        connection.connect()
        names = sorted(name for _kind, name in connection.sock.getpeercert()["subjectAltName"])
        connection.request(
            "GET", PATH, headers={"Authorization": f"Bearer {credentials.token}"} if credentials.token else {}
        )
        return connection.getresponse().status, " ".join(names)
    finally:
        connection.close()


class Client:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read_kubeconfig(self, number: int) -> tuple[dict[str, Any], dict[str, Any]]:
        config = json.loads(sorted(self.folder.glob("kubeconfigs/*.json"))[number].read_text())
        return config["clusters"][0]["cluster"], config["users"][0]["user"]

    def run(self, client: str, credentials: Callable[[], Credentials]) -> None:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        refusing_since: dict[str, float] = {}
        end = time.monotonic() + LONGEST_RUN
        with (self.folder / f"{client}-{socket.gethostname()}.log").open("a", buffering=1) as log:
            while time.monotonic() < end:
                failure, status, used = "", 0, credentials()
                try:
                    status, server = call(used)
                except ssl.SSLCertVerificationError as error:
                    failure = f"{used.server} is not trusted: {error.verify_message}"
                except (OSError, http.client.HTTPException):
                    pass  # A server is restarting.
                if status in (401, 403):
                    if time.monotonic() - refusing_since.setdefault(server, time.monotonic()) > STARTING_SECONDS:
                        failure = f"{status} from {server}"
                elif status == 200:
                    refusing_since.pop(server, None)
                note = {"client": client, "time": time.time(), "status": status, "via": used.server, "failure": failure}
                log.write(json.dumps(note) + "\n")
                time.sleep(1)

    def kubeconfig(self) -> None:
        def credentials() -> Credentials:
            cluster, user = self.read_kubeconfig(-1)
            return Credentials(cluster["server"].removeprefix("https://"), context(cluster, user))

        self.run("kubeconfig", credentials)

    def pod(self) -> None:
        tls = ssl.create_default_context(cafile=str(ACCOUNT / "ca.crt"))
        server = f"{os.environ['KUBERNETES_SERVICE_HOST']}:{os.environ['KUBERNETES_SERVICE_PORT']}"
        token, read_at = "", 0.0

        def credentials() -> Credentials:
            nonlocal token, read_at
            if time.time() - read_at > TOKEN_SECONDS:
                token, read_at = (ACCOUNT / "token").read_text(), time.time()
            return Credentials(server, tls, token)

        self.run("token", credentials)

    def first(self, *addresses: str) -> None:
        # The servers are judged by the newest CA, so that it is they who refuse.
        (_cluster, user), (trusted, _user) = self.read_kubeconfig(0), self.read_kubeconfig(-1)
        token = (self.folder / "token").read_text().strip()
        tried = {"certificate": (context(trusted, user), ""), "token": (context(trusted, None), token)}
        found = {
            name: [call(Credentials(f"{address}:6443", *given))[0] for address in addresses]
            for name, given in tried.items()
        }
        print(json.dumps(found))

    def summary(self) -> None:
        lines = [line for log in self.folder.glob("*.log") for line in log.read_text().splitlines()]
        notes = [json.loads(line) for line in lines if line.endswith("}")]
        found = {}
        for client in ("kubeconfig", "token"):
            own = sorted((note for note in notes if note["client"] == client), key=lambda note: note["time"])
            served = [note for note in own if note["status"] == 200]
            times = [*(note["time"] for note in served), time.time()]
            found[client] = {
                "calls": len(own),
                "served": len(served),
                "longest_pause": round(
                    max((later - earlier for earlier, later in zip(times, times[1:])), default=0), 1
                ),
                "last_via": served[-1]["via"] if served else "",
                "failures": [f"{time.ctime(note['time'])}: {note['failure']}" for note in own if note["failure"]][:10],
            }
        print(json.dumps(found))


if __name__ == "__main__":
    getattr(Client(Path(sys.argv[1])), sys.argv[2])(*sys.argv[3:])

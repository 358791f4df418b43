"""Two members behind a real HAProxy with Kubespray's timings, and a client that never tries again."""

import http.client
import shlex
import shutil
import sys
import threading
import time

import pytest

from tests.integration.migrating import AESCBC, KUBESPRAY, MIGRATE
from tests.lab import kubelet
from tests.lab.client import NO_ANSWER
from tests.lab.cluster import Lab, wait_for
from tests.lab.traffic import SECRETS

pytestmark = [pytest.mark.exhaustive, pytest.mark.skipif(not shutil.which("haproxy"), reason="needs haproxy")]

# Long enough for HAProxy to mark the member down, as a restart on a busy host is.
ABSENCE_SECONDS = 31
MAX_REQUESTS = 10_000
BALANCER = """
listen api
  bind {address}:6443
  mode tcp
  balance leastconn
  retries 5
  option redispatch
  timeout connect 30s
  timeout check 30s
  timeout client 5m
  timeout server 15m
  option httpchk GET /healthz
  default-server check check-ssl verify none inter 15s downinter 15s rise 2 fall 2 slowstart 60s
"""


class Client(threading.Thread):
    """Opens a connection for each request, so that each one is balanced anew."""

    def __init__(self, lab, address):
        super().__init__()
        self.done, self.served, self.lost, self._lab, self._address = threading.Event(), 0, [], lab, address

    def ask(self):
        connection = http.client.HTTPSConnection(self._address, 6443, context=self._lab.tls, timeout=30)
        try:
            connection.request("GET", f"{SECRETS}/secret-0")
            return connection.getresponse().status
        except NO_ANSWER as error:
            return repr(error)
        finally:
            connection.close()

    def run(self):
        while not self.done.wait(0.2) and self.served + len(self.lost) < MAX_REQUESTS:
            began, status = time.time(), self.ask()
            if status == 200:
                self.served += 1
            else:
                self.lost.append((began, time.time(), status))


def test_only_requests_in_flight_are_lost(controller):
    with Lab(2, AESCBC) as lab:
        lab.api.create_secrets(5)
        address, kills = f"{lab.network}.3", lab.folder / "kills"
        servers = "".join(f"  server {host.name} {host.address}:6443\n" for host in lab.hosts)
        settings = controller.write("haproxy.cfg", BALANCER.format(address=address) + servers)
        kubelet.spawn(lab.folder / "haproxy.pid", [shutil.which("haproxy"), "-db", "-f", str(settings)])
        lab.tls.check_hostname = False  # The servers' certificates lack the balancer's address.
        client = Client(lab, address)
        wait_for("HAProxy", lambda: client.ask() == 200)

        members = {}
        for host in lab.hosts:
            members[host.name] = variables = host.variables()
            stop = shlex.join([sys.executable, kubelet.__file__, "stop", str(host.root)])
            start = variables["belay_apiserver_restart_command"]
            variables["belay_apiserver_restart_command"] = f"{stop} >> {kills}; sleep {ABSENCE_SECONDS}; {start}"
            del variables["belay_encryption_pause"]
        controller.write_inventory([], others=members, **KUBESPRAY)
        client.start()
        try:
            controller.play(MIGRATE).succeeded()
        finally:
            client.done.set()
            client.join()

        moments = [float(line) for line in kills.read_text().split()]
        print(f"{client.served} requests served and {len(client.lost)} lost, over {len(moments)} restarts")
        assert len(moments) == 6 and lab.stored_prefixes() == {"secretbox:key": 5}
        assert client.served > 500
        assert [lost for lost in client.lost if not any(lost[0] - 0.5 < kill < lost[1] for kill in moments)] == []

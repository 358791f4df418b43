"""etcd's JSON gateway has had three prefixes. The server is a stand-in on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from plugins.module_utils._portable.etcd import Gateway, connect
from plugins.module_utils._portable.host import Host

REPLY = b'{"header": {"revision": "7"}}'


@pytest.mark.parametrize("prefix", ["v3", "v3beta", "v3alpha"])
def test_each_prefix_is_found_once_and_one_connection_serves_all_pages(prefix):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            requests.append((self.client_address, self.path))
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200 if self.path == f"/{prefix}/kv/range" else 404)
            self.send_header("Content-Length", str(len(REPLY)))
            self.end_headers()
            self.wfile.write(REPLY)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            client = connect(Host(None, {}), {"endpoints": [f"http://127.0.0.1:{server.server_port}"]}, [Gateway])
            first = requests.pop()
            requests.clear()
            assert [client.page(b"a", b"b", 1).revision for _page in range(3)] == [7] * 3
            assert requests == [first] * 3
        finally:
            server.shutdown()

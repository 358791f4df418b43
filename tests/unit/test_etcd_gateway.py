"""etcd's JSON gateway has had three prefixes. The server is a stand-in on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from plugins.module_utils.etcd import Gateway, connect
from plugins.module_utils.host import Host


@pytest.mark.parametrize("prefix", ["v3", "v3beta", "v3alpha"])
def test_each_prefix_is_found(prefix):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200 if self.path == f"/{prefix}/kv/range" else 404)
            self.end_headers()
            self.wfile.write(b'{"header": {"revision": "7"}}')

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            client = connect(Host(None, {}), {"endpoints": [f"http://127.0.0.1:{server.server_port}"]}, [Gateway])
            assert client.page(b"a", b"b", 1).revision == 7
        finally:
            server.shutdown()

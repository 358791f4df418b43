"""Generated PKIs, judged by us and by real handshakes: kubectl's of servers, the API server's of clients."""

import contextlib
import random
import socket
import ssl
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import rsa

from plugins.module_utils._portable.pem import public_view
from plugins.plugin_utils._kube.x509.certificates import pem_of
from plugins.plugin_utils._kube.x509.chains import Flaw, verify
from tests.lab import binaries, pki
from tests.lab.client import Client
from tests.lab.cluster import Lab
from tests.lab.layouts import kubeconfig, pems

COUNT = 130
NAME = "api.example.com"


@pytest.fixture(scope="module")
def rsa_keys():
    return [rsa.generate_private_key(65537, 2048) for _ in range(4)]


def generate(seed, usage, rsa_keys):
    """The leaf, the chain that is presented, and the bundle. Most have one thing wrong, or none."""
    dice, keys = random.Random(f"{usage}{seed}"), list(rsa_keys)

    def rarely(usual, *others):
        return dice.choice(others) if dice.random() < 0.09 else usual

    def issue(name, signer, **options):
        times = rarely({}, {"days": -2}, {"starts": 2})
        key = keys.pop() if dice.random() < 0.3 else None
        return pki.issue(f"{name}-{seed}", signer, key=key, **times, **options)

    def limits():
        subtree = [x509.DNSName(dice.choice(["example.com", "example.org"]))]
        extensions = rarely([], [x509.NameConstraints(subtree, None)], [x509.NameConstraints(None, subtree)])
        return {"usages": rarely([], ["server"], ["client"]), "extensions": extensions}

    chain = [issue("root", None, path_length=rarely(None, 0, 1), **limits())]
    for depth in range(dice.choice([0, 0, 1, 2])):
        chain.insert(0, issue(f"middle{depth}", chain[0], can_sign=rarely(True, False), **limits()))
    names = rarely(
        [dice.choice([NAME, "*.example.com", NAME.upper()])], ["example.com"], ["*.com"], ["a.api.example.com"]
    )
    leaf = issue(
        "leaf",
        chain[0],
        names=names,
        usages=rarely(dice.choice([[usage], list(pki.USAGES), []]), ["server"], ["client"]),
    )
    root, namesake = chain[-1], pki.issue(f"root-{seed}")
    renewed = pki.issue(f"root-{seed}", key=root.key)
    bundle = dice.choice(
        [[root]] * 4 + [[namesake, root], [namesake], [renewed], [root, renewed], [chain[0]], [pki.issue("x")]]
    )
    return leaf, [leaf, *rarely(chain[:-1], [], chain, chain[-2::-1])], bundle


def flaws(presented, bundle, usage, name=""):
    chain, roots = (pem_of("", public_view(pems(*pairs))).certificates for pairs in (presented, bundle))
    return set(verify(chain, roots, usage, time.time(), name).flaws)


def context_with(folder, seed, leaf, presented, protocol):
    (folder / f"{seed}.pem").write_bytes(pems(*presented) + leaf.key_pem)
    context = ssl.SSLContext(protocol)
    context.load_cert_chain(folder / f"{seed}.pem")
    return context


def require_agreement(results):
    assert [result for result in results if bool(result[1]) == result[2]] == []
    kinds = Counter(flaw for _seed, found, _accepted, _said in results for flaw in found or [None])
    assert min(kinds[kind] for kind in (None, Flaw.AUTHORITY, Flaw.TIME, Flaw.USAGE)) >= 5, kinds


def test_servers_as_kubectl_judges_them(tmp_path, rsa_keys):
    kubectl = binaries.kubernetes() / "kubectl"

    def handshake(seed):
        leaf, presented, bundle = generate(seed, "server", rsa_keys)
        context = context_with(tmp_path, seed, leaf, presented, ssl.PROTOCOL_TLS_SERVER)
        with socket.create_server(("127.0.0.1", 0)) as listener:

            def serve():
                with contextlib.suppress(OSError), context.wrap_socket(listener.accept()[0], server_side=True) as peer:
                    peer.recv(4096)
                    peer.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")

            threading.Thread(target=serve, daemon=True).start()
            config = tmp_path / f"{seed}.conf"
            config.write_text(
                kubeconfig(f"https://127.0.0.1:{listener.getsockname()[1]}", pems(*bundle), {"token": "t"})
            )
            argv = [kubectl, f"--kubeconfig={config}", f"--tls-server-name={NAME}", "get", "--raw", "/"]
            done = subprocess.run(argv, capture_output=True, text=True, check=False, env={"HOME": str(tmp_path)})
        assert done.stdout == "ok" or "x509" in done.stderr, done.stderr
        return seed, flaws(presented, bundle, "server", NAME), done.stdout == "ok", done.stderr

    with ThreadPoolExecutor(2) as pool:
        require_agreement(list(pool.map(handshake, range(COUNT))))


def test_clients_as_the_api_server_judges_them(tmp_path, rsa_keys):
    cases = [generate(seed, "client", rsa_keys) for seed in range(COUNT)]
    with Lab() as lab:
        # No two have a name in common, so one file can hold all bundles.
        host, bundles = lab.hosts[0], (pems(*bundle) for _leaf, _presented, bundle in cases)
        host.write(f"{lab.cert_dir}/ca.crt", lab.authority.certificate_pem + b"".join(bundles))
        lab.restart()
        results = []
        for seed, (leaf, presented, bundle) in enumerate(cases):
            context = context_with(tmp_path, seed, leaf, presented, ssl.PROTOCOL_TLS_CLIENT)
            context.load_verify_locations(lab.folder / "ca.crt")
            status, _reply = Client(host.address, context).request("GET", "/api")
            assert status in (200, 401)
            results.append((seed, flaws(presented, bundle, "client"), status == 200, ""))
    require_agreement(results)

"""Which requests approve_serving_certs approves, and when a wait ends."""

import base64
from dataclasses import replace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils._analysis.serving.progress import Awaited, awaited_in
from plugins.plugin_utils._analysis.serving.state import ServingState
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.engine.waiting import Waiter
from plugins.plugin_utils._changes.serving_certs.identity import HostRegister, InventoryHost
from plugins.plugin_utils._changes.serving_certs.policy import ADMINISTRATOR, BOOTSTRAPPER, ApprovalPolicy
from plugins.plugin_utils._kube.workload import Workload
from plugins.plugin_utils._transport.fleet import HostFailure
from tests.lab import pki
from tests.lab.serving import USAGES, new_key, request_object, request_pem, workload

DER = serialization.Encoding.DER
API = pki.issue("kube-apiserver", addresses=["198.51.100.1"]).certificate.public_bytes(DER)
OWN = request_pem("w1", ["w1", "192.0.2.21"])
CLIENT = ("digital signature", "key encipherment", "client auth")


def reported_identity(hostname, *addresses, keys=()):
    return {"hostname": hostname, "aliases": [], "addresses": addresses, "public_keys": keys}


CP1 = InventoryHost(
    "cp1", "cp1", ("192.0.2.11",), control_plane=True, reported_identity=reported_identity("cp1", "192.0.2.12")
)
W1 = InventoryHost("w1", "w1", ("192.0.2.21",), reported_identity=reported_identity("w1.example.test", "192.0.2.22"))


def item(pem=OWN, user="system:node:w1", groups=("system:nodes",), name="a", status=None, **spec):
    found = request_object(name, pem, **spec)
    found["spec"].update(username=user, groups=groups)
    return {**found, "status": status or {}}


def state_of(*requests, nodes=(), **more):
    server = {"certificate": base64.b64encode(API).decode()}
    return ServingState.of({"nodes": nodes, "kubelets": {}, "requests": requests, "api_server": server, **more})


def objections(request, *others, hosts=(CP1, W1), nodes=(), openshift=False):
    state = state_of(request, *others, nodes=nodes)
    return "; ".join(ApprovalPolicy(HostRegister(hosts, state), state, openshift).objections(state.requests[0]))


def asking(*sans, **options):
    return item(request_pem("w1", sans, **options))


def pem_of(der):
    return b"-----BEGIN CERTIFICATE REQUEST-----\n" + base64.encodebytes(der) + b"-----END CERTIFICATE REQUEST-----\n"


OWN_DER = x509.load_pem_x509_csr(OWN).public_bytes(DER)


@pytest.mark.parametrize(
    "request_",
    [
        item(),
        item(usages=[*USAGES, "key encipherment"]),
        item(signer=None),
        asking("W1.example.test", "192.0.2.22"),
        asking("192.0.2.21"),
    ],
)
def test_a_nodes_own_request(request_):
    assert objections(request_) == ""


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (item(pem_of(OWN_DER.replace(bytes([192, 0, 2, 21]), bytes([192, 0, 2, 22])))), "signature is not valid"),
        (item(signer="kubernetes.io/kube-apiserver-client"), "its signer is"),
        (item(user="alice"), "alice, is not a node"),
        (item(groups=["system:authenticated"]), "is not a node"),
        (item(user="system:node:cp1"), "its subject is"),
        (item(request_pem("w9", ["w9"]), "system:node:w9"), "no host of the inventory"),
        (item(usages=[*USAGES, "client auth"]), "its usages"),
        (item(usages=[*USAGES, "client auth"], signer=None), "its usages"),
        (item(usages=CLIENT, signer=None), "not for a serving certificate"),
        (item(OWN + request_pem("w1", ["cp1"])), "not one PEM block"),
        (item(pem_of(b"junk")), "malformed"),
        (asking("w1", groups=["system:nodes", "system:masters"]), "its subject is"),
        (asking("w1", extension=x509.BasicConstraints(True, None)), "BasicConstraints"),
        (asking("w1", key=rsa.generate_private_key(65537, 1024)), "its key is neither"),
        (asking("w1", x509.UniformResourceIdentifier("spiffe://a")), "neither a DNS name nor an address"),
        (asking(x509.DNSName("192.0.2.21")), "given as a DNS name"),
        (asking(), "no name and no address"),
        (asking("*.example.test"), "never a node's name"),
        (asking("w10"), "neither the inventory nor the host"),
        (asking("192.0.2.11"), "the inventory gives 192.0.2.11 for cp1"),
        (asking("::ffff:192.0.2.11"), "neither the inventory nor the host"),
    ],
)
def test_a_forged_request(request_, reason):
    assert reason in objections(request_)


@given(st.integers(0, len(OWN_DER) - 1), st.integers(1, 255))
def test_no_damaged_request_is_approved_with_other_content_or_raises(position, flip):
    damaged = bytearray(OWN_DER)
    damaged[position] ^= flip
    if not objections(item(pem_of(bytes(damaged)))):
        signed = [x509.load_der_x509_csr(bytes(der)).tbs_certrequest_bytes for der in (damaged, OWN_DER)]
        assert signed[0] == signed[1]


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("kubernetes.default.svc", "never a node's name"),
        ("webhook.kube-system.svc.cluster.local", "never a node's name"),
        ("cp1", "the inventory gives"),
        ("192.0.2.12", "cp1 claims 192.0.2.12 too"),
        ("192.0.2.31", "w3 claims"),
        ("198.51.100.1", "in the API server's certificate"),
        ("127.0.0.1", "every host's address"),
    ],
)
def test_a_host_that_lies(claim, reason):
    liar = replace(
        W1, reported_identity=reported_identity("w1", claim) if claim[0].isdigit() else reported_identity(claim)
    )
    w3 = {"metadata": {"name": "w3"}, "status": {"addresses": [{"address": "192.0.2.31"}]}}
    assert reason in objections(asking(claim), hosts=(CP1, liar), nodes=[w3])


def test_a_node_named_after_its_host_and_not_the_inventory():
    assert objections(asking("w1"), hosts=[InventoryHost("worker", reported_identity=reported_identity("w1"))]) == ""
    assert "both have the name" in objections(
        item(), hosts=[InventoryHost(name, reported_identity=reported_identity("w1")) for name in "ab"]
    )
    assert "no host" in objections(
        item(), hosts=[InventoryHost("worker", "worker", reported_identity=reported_identity("w1"))]
    )


def test_a_silent_host_has_only_what_the_inventory_gives():
    hosts = [replace(W1, reported_identity="no route")]
    assert objections(item(), hosts=hosts) == ""
    assert "w1 said nothing: no route" in objections(asking("192.0.2.22"), hosts=hosts)


class TestJoiningOpenShiftNode:
    KEY = new_key()
    PUBLIC = base64.b64encode(
        KEY.public_key().public_bytes(DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    ).decode()

    def client(self, user=BOOTSTRAPPER, sans=(), key=KEY, **options):
        return item(request_pem("w1", sans, key=key), user, **{"usages": CLIENT, "signer": None, **options})

    def test_the_key_on_the_host_decides(self):
        options = {
            "hosts": [replace(W1, reported_identity=reported_identity("w1", keys=[self.PUBLIC]))],
            "openshift": True,
        }
        forged = self.client(key=new_key(), name="b")
        assert objections(self.client(), forged, **options) == ""
        assert "its key is not the one" in objections(forged, **options)

    def test_without_a_key_on_the_host(self):
        ready = {"metadata": {"name": "w1"}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}}
        assert objections(self.client(), openshift=True) == ""
        assert "joined already" in objections(self.client(), nodes=[ready], openshift=True)
        assert "another key" in objections(self.client(), self.client(key=new_key(), name="b"), openshift=True)
        assert objections(self.client("system:node:w1"), nodes=[ready], openshift=True) == ""

    @pytest.mark.parametrize(
        ("options", "reason"),
        [
            ({"user": "alice"}, "not the one that w1 joins with"),
            ({"user": ADMINISTRATOR}, "not the one that w1 joins with"),
            ({"user": "system:node:cp1"}, "its subject is"),
            ({"sans": ["w1"]}, "SubjectAlternativeName"),
            ({"usages": [*CLIENT, "server auth"]}, "is not a node"),
            ({"usages": [*CLIENT, "cert sign"]}, "its usages"),
        ],
    )
    def test_forged(self, options, reason):
        assert reason in objections(self.client(**options), openshift=True)


class TestWaiting:
    def ending(self, look, timeout=100):
        now = [0.0]
        waiter = Waiter(timeout, 15, print, lambda: now[0], lambda seconds: now.append(now.pop() + seconds))
        ending = waiter.wait(lambda: look(now[0]))
        return ending.cause, ending.seconds

    def test_a_cause_must_last(self):
        assert self.ending(lambda now: [Awaited("a", "b", None if now == 10 else "image")]) == ("image", 28)

    def test_controllers_get_time_after_an_outage(self):
        def look(now):
            if now < 40:
                raise HostFailure("cp1", "GET gave 403: wait" if now > 30 else "down", "refused")
            return [Awaited("a", "b", "no_signer")]

        assert self.ending(look) == ("no_signer", 70)

    def test_what_will_not_pass(self):
        def failing(*failure):
            raise HostFailure("cp1", *failure)

        assert self.ending(lambda now: failing("GET gave 403: no", "refused")) == ("api_refused", 16)
        with pytest.raises(Refusal, match="no such file"):
            self.ending(lambda now: failing("admin.conf: no such file"))
        with pytest.raises(Refusal, match="timeout must be above 0"):
            self.ending(list, timeout=0)

    def cause(self, request, pod_created="2030-01-01T00:00:00Z", workloads=()):
        pod = {
            "metadata": {"name": "p", "creationTimestamp": pod_created},
            "status": {"conditions": [{"type": "Ready", "status": "True"}]},
        }
        state = state_of(request, nodes=[{"metadata": {"name": "w1"}}], deployments=[workload()], pods=[pod])
        (awaited,) = awaited_in(state, None, lambda: [Workload("Deployment", one) for one in workloads], {})
        return awaited.cause

    def test_a_denial_that_the_next_request_may_not_meet(self):
        condition = {"type": "Denied", "message": "could not be resolved", "lastUpdateTime": "2030-01-01T00:05:00Z"}
        denied, coredns = item(status={"conditions": [condition]}), workload("coredns", "coredns")
        coredns["spec"]["replicas"] = 2
        assert self.cause(denied, workloads=[{**coredns, "status": {"readyReplicas": 2}}]) == "denied"
        assert self.cause(denied, workloads=[coredns]) is None
        assert self.cause(denied, pod_created="2030-01-01T00:06:00Z") is None

    def test_a_malformed_request(self):
        assert self.cause(item(pem_of(b"junk"))) == "malformed"

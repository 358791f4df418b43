"""move_endpoint against a real API server. Kubelets and pods are in tests/hosts/test_endpoint.py."""

import base64
import hashlib
import hmac
import itertools
import json
import shutil

import pytest

from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._model.changes import ENDPOINT_MOVE
from tests.lab import pki
from tests.lab.cluster import Lab
from tests.lab.collection import CHECKOUT
from tests.lab.endpoint import CLUSTER_INFO, SECRET, Balancer, Killed, MovingLab

NUMBERS = itertools.count(100)
SERVICE = "/api/v1/namespaces/default/services/api"
SAMPLE = CHECKOUT / "tests/released/formats/endpoint-1"


@pytest.fixture(scope="module")
def moving():
    with Lab(layout="kubeadm") as lab:
        yield MovingLab(lab)


@pytest.fixture
def old(moving, monkeypatch, tmp_path):
    """Return the endpoint that all places name. Nothing answers there."""
    monkeypatch.setenv("ANSIBLE_HOME", str(tmp_path))
    moving.install(f"{moving.lab.network}.99:6443")
    return f"{moving.lab.network}.99:6443"


def balancer(moving):
    """Return one at an address that the certificate lacks."""
    return Balancer(f"{moving.lab.network}.{next(NUMBERS)}", moving.host.address)


def files(moving):
    return {path: path.read_bytes() for path in moving.host.root.glob("[erv]*/**/*") if path.is_file()}


def require_at(moving, endpoint):
    assert set(moving.endpoints().values()) == {endpoint}, moving.endpoints()
    assert not moving.host.path(ENDPOINT_MOVE.journal).exists()
    data = moving.api.ok("GET", CLUSTER_INFO)["data"]
    header, _payload, signature = data["jws-kubeconfig-abcdef"].split(".")
    signed = header.encode() + b"." + base64.urlsafe_b64encode(data["kubeconfig"].encode()).rstrip(b"=")
    assert base64.urlsafe_b64decode(f"{signature}=") == hmac.digest(SECRET.encode(), signed, hashlib.sha256)


def test_a_cluster_is_planned_moved_and_then_left_alone(moving, old):
    with balancer(moving) as new:
        before, starts = files(moving), moving.lab.restarts()
        planned = moving.move(check_mode=True, belay_endpoint=new.endpoint)
        assert planned["changed"] and files(moving) == before and set(moving.endpoints().values()) == {old}
        assert f"add {new.address} to the API server's certificate" in " ".join(" ".join(moving.output).split())

        result = moving.move(belay_endpoint=new.endpoint)
        require_at(moving, new.endpoint)
        assert result["moved"] == planned["moved"] and len(result["moved"]) == 8 and result["old_endpoints"] == [old]
        assert moving.lab.restarts() == starts and SECRET not in moving.replies
        assert "192.0.2.200:6443" in moving.host.path("/root/.kube/config").read_text()
        backup = moving.host.path(result["backup"])
        assert (backup / "etcd.db").exists() and old in (
            backup / f"files/{moving.host.name}/etc/kubernetes/admin.conf"
        ).read_text()

        before = files(moving)
        assert not moving.move(belay_endpoint=new.endpoint)["changed"] and files(moving) == before


def test_on_kubespray_the_inventory_names_the_endpoint(moving, old):
    with balancer(moving) as new:
        inventory = {
            "belay_kubespray_version": "2.30.0",
            "loadbalancer_apiserver": {"address": new.address, "port": new.port},
        }
        with pytest.raises(Refusal, match="belay_endpoint is for kubeadm"):
            moving.move(**inventory, belay_endpoint=new.endpoint)
        moving.move(**inventory)
        require_at(moving, new.endpoint)


def test_what_it_may_not_move_is_named_until_it_is_allowed(moving, old):
    moving.put("/api/v1/namespaces/default/configmaps/ci", {"data": {"url": f"https://{old}/version"}})
    moving.host.write("/home/ada/.kube/config", f"clusters:\n- cluster:\n    server: https://{old}\n")
    try:
        with balancer(moving) as new:
            for _run in ("the move", "a later run"):
                with pytest.raises(Refusal, match=f"{old} must stay in service"):
                    moving.move(belay_endpoint=new.endpoint, belay_endpoint_ignore=["cp1:/home/*"])
                assert "ConfigMap default/ci names" in moving.output[-1] and "ada" not in moving.output[-1]
            require_at(moving, new.endpoint)
            with pytest.raises(Refusal):
                moving.move(belay_endpoint=new.endpoint, belay_endpoint_ignore=["ConfigMap default/*"])
            assert "cp1:/home/ada/.kube/config names" in moving.output[-1]
    finally:
        moving.api.ok("DELETE", "/api/v1/namespaces/default/configmaps/ci")
        shutil.rmtree(moving.host.path("/home"))


def test_each_refusal_comes_before_any_change(moving, old):
    def refused(cause, **variables):
        before = files(moving)
        with pytest.raises(Refusal, match=cause):
            moving.move(**variables)
        assert files(moving) == before and set(moving.endpoints().values()) == {old}

    network, key = moving.lab.network, moving.host.path(f"{moving.lab.cert_dir}/ca.key")
    refused("Name the new endpoint in belay_endpoint")
    refused("must be a name or an address", belay_endpoint="http://a")
    refused(r"cp1 cannot use \S+\.98:6443: Connection refused", belay_endpoint=f"{network}.98")
    refused("no valid certificate from this cluster's CA", belay_endpoint=f"{network}.2:2379")
    with balancer(moving) as new:
        moving.api.ok("POST", "/api/v1/nodes", {"metadata": {"name": "stray"}})
        refused("no host for the Node stray", belay_endpoint=new.endpoint)
        moving.api.ok("DELETE", "/api/v1/nodes/stray")
        moving.put(SERVICE, {"spec": {"type": "LoadBalancer", "ports": [{"port": new.port}]}})
        status = {"loadBalancer": {"ingress": [{"ip": new.address}]}}
        moving.api.ok("PUT", f"{SERVICE}/status", {**moving.api.ok("GET", SERVICE), "status": status})
        refused("that is the Service default/api", belay_endpoint=new.endpoint)
        assert moving.move(True, belay_endpoint=new.endpoint, belay_endpoint_ignore=["Service default/api"])["changed"]
        moving.api.ok("DELETE", SERVICE)
        key.write_bytes(pki.issue("another").key_pem)
        refused("no host has the key of its CA", belay_endpoint=new.endpoint)
        key.write_bytes(moving.lab.authority.key_pem)


@pytest.mark.parametrize("points", [[8], pytest.param(range(1, 99), marks=pytest.mark.exhaustive)], ids=["one", "all"])
def test_a_run_that_is_killed_is_finished_by_the_next(moving, old, points):
    for point in points:
        moving.install(old)
        with balancer(moving) as new:
            try:
                moving.move(dies_after=point, belay_endpoint=new.endpoint)
            except Killed:
                moving.move(belay_endpoint=new.endpoint)
                require_at(moving, new.endpoint)
            else:
                assert point > 15
                return


def test_the_records_of_format_1_are_taken_up(moving, old):
    """In the sample, everything of kubeadm's has moved already, so only the journal knows the old endpoint."""
    with balancer(moving) as new:
        moving.install(new.endpoint)
        journal = json.loads((SAMPLE / "journal.json").read_text())
        history = json.loads((SAMPLE / "history.json").read_text())
        shutil.copytree(SAMPLE, moving.host.path(ENDPOINT_MOVE.folder), dirs_exist_ok=True)
        address, port = journal["old"][0].split(":")
        pair = {"KUBERNETES_SERVICE_HOST": address, "KUBERNETES_SERVICE_PORT": port}
        moving.put("/api/v1/namespaces/kube-system/configmaps/kubernetes-services-endpoint", {"data": pair})
        result = moving.move(belay_endpoint=new.endpoint)
        require_at(moving, new.endpoint)
        assert set(result["old_endpoints"]) >= {*journal["old"], *history["finished"][0]["old"]}
        assert journal["id"] in result["backup"] and f"pods of the {journal['workloads'][0]}" in "".join(moving.output)

"""What approve_serving_certs reports, on the fake cluster."""

import base64

import pytest
from cryptography.hazmat.primitives import serialization

from plugins.action import serving_certs
from plugins.module_utils._portable.errors import HostError
from tests.fake.action import run_action
from tests.fake.cluster import FakeCluster
from tests.lab import pki
from tests.lab.serving import request_object, request_pem


@pytest.mark.parametrize("loses_the_api", [False, True])
def test_what_was_approved_is_reported_however_the_wait_ends(tmp_path, loses_the_api):
    request = request_object("csr-1", request_pem("w1", ["w1", "192.0.2.21"]))
    request["metadata"]["uid"], request["status"] = "1", {}
    request["spec"].update(username="system:node:w1", groups=["system:nodes"])
    certificate = pki.issue("kube-apiserver", addresses=["198.51.100.1"]).certificate
    api_server = {"certificate": base64.b64encode(certificate.public_bytes(serialization.Encoding.DER)).decode()}

    def serving_state(_host, **_query):
        if loses_the_api and request["status"]:
            raise HostError("its kubeconfig is gone")
        return {"nodes": [], "kubelets": {}, "requests": [request], "api_server": api_server}

    def approve_requests(_host, server, requests, message):
        request["status"] = {"conditions": [{"type": "Approved", "status": "True", "message": message}]}
        return dict.fromkeys(judged["name"] for judged in requests)

    cluster = FakeCluster(tmp_path)
    cluster.operations.update(serving_state=serving_state, approve_requests=approve_requests)
    # Nothing signs the request, so the wait fails either way.
    result = run_action(serving_certs, cluster, {}, belay_timeout=60 if loses_the_api else 1)
    assert result.get("changed"), result
    assert [(entry["name"], entry["sans"]) for entry in result["approved"]] == [("csr-1", ["w1", "192.0.2.21"])]
    assert result["failed"]
    assert ("its kubeconfig is gone" in result["msg"]) == loses_the_api

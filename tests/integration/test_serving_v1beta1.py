"""An OpenShift 3 inventory on Kubernetes 1.17, a stand-in for OpenShift's API: it has only v1beta1, and no signers."""

import shutil

import pytest
from cryptography.hazmat.primitives import serialization

from plugins.plugin_utils._changes.serving_certs.policy import BOOTSTRAPPER
from tests.lab import binaries, serving
from tests.lab.cluster import Lab

PATH = "/apis/certificates.k8s.io/v1beta1/certificatesigningrequests"
RBAC = "rbac.authorization.k8s.io"
OLD = {"path": PATH, "signer": None}
CLIENT = {**OLD, "user": BOOTSTRAPPER, "usages": ["digital signature", "key encipherment", "client auth"]}


@pytest.mark.skipif(not shutil.which("openssl"), reason="hosts need openssl to compare the kubelet's key")
def test_a_joining_node(controller):
    with Lab(version=binaries.OLDEST_KUBERNETES, etcd=binaries.old_etcd(), flags={"insecure-port": "0"}) as lab:
        lab.start_controller_manager("--controllers=csrsigning", "--port=0")
        role = {"apiGroup": RBAC, "kind": "ClusterRole", "name": "system:node-bootstrapper"}
        binding = {"metadata": {"name": "b"}, "roleRef": role, "subjects": [{"kind": "User", "name": BOOTSTRAPPER}]}
        lab.api.ok("POST", f"/apis/{RBAC}/v1/clusterrolebindings", binding)
        master, key = lab.hosts[0], serving.new_key()
        master.write("/etc/origin/master/admin.kubeconfig", lab.kubeconfig.read_bytes())
        pem = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        )
        root = controller.write("w1/etc/origin/node/certificates/kubelet-client.key.tmp", pem).parents[4]
        worker = {**master.variables(), "belay_root": str(root), "openshift_ip": "192.0.2.21"}
        groups = {"masters": {"hosts": {"cp1": master.variables()}}, "new_nodes": {"hosts": {"w1": worker}}}
        controller.write(controller.inventory, {"OSEv3": {"children": groups}})

        serving.file_request(lab, "client", "w1", [], key=key, **CLIENT)
        serving.file_request(lab, "another-key", "w1", [], **CLIENT)
        serving.file_request(lab, "stranger", "w9", [], **CLIENT)
        serving.file_request(lab, "serving", "w1", ["w1", "192.0.2.21"], **OLD)
        serving.file_request(lab, "both", "w1", ["w1"], usages=[*serving.USAGES, "client auth"], **OLD)
        serving.file_request(lab, "the-api", "w1", ["w1", "openshift.default.svc"], **OLD)
        run = controller.play("belay.k8s.approve_serving_certs", "-vvv").succeeded()

        assert serving.decided(lab, PATH) == {"client", "serving"}
        assert all(b"BEGIN CERTIFICATE" in serving.certificate_of(lab, name, PATH) for name in ("client", "serving"))
        assert pem.splitlines()[1].decode() not in run.output

"""After the run, verify makes a plan's comparisons. The checkout is the made-up one of the config checks."""

import yaml

from tests.integration.rehearsal.test_config import configured, live  # noqa: F401
from tests.lab import pki

CHECK = "upgrade.not_in_effect"


def test_a_flag_and_a_file_that_only_the_templates_show(configured, controller, live):  # noqa: F811
    def verified(variables, operation):
        configured(variables, belay_checks=["upgrade.no_cluster"], belay_fail_on="never")
        settings = {"belay_kubespray_dir": "kubespray", "belay_operation": operation, "belay_checks": [CHECK]}
        run = controller.play("belay.k8s.verify", **settings)
        return {(one["severity"], one["evidence"][-1]) for one in run.findings() if one["severity"] != "info"}

    controller.write("image/etc/containerd/config.toml", 'version = 2\n[debug]\nlevel = "warn"\n')
    assert verified({"event_ttl": "60m", "log_level": "warn"}, "cluster") == set()
    flag = "--event-ttl is 1h0m0s, and should be 2h"
    assert verified({"event_ttl": "2h", "log_level": "debug"}, "cluster") == {
        ("warning", flag),
        ("warning", 'it lacks: level = "debug"'),
    }
    assert verified({"event_ttl": "2h"}, "upgrade") == {("error", flag)}


def test_kubeadms_file_may_lack_what_the_static_pod_and_the_certificate_have(judge, controller, live):  # noqa: F811
    """As after a migration, or a move of the endpoint."""
    path, certificate = "/etc/kubernetes/kubeadm-config.yaml", "/etc/kubernetes/ssl/apiserver.crt"
    head = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
    head += "controllerManager: {}\napiServer:\n"
    template = head + "  extraArgs:\n  - name: event-ttl\n    value: 1h0m0s\n"
    template += "  extraVolumes:\n  - {name: own, hostPath: {{ folder }}, mountPath: {{ folder }} }\n"
    template += '  certSANs:\n  - "{{ san }}"\n'
    controller.write(f"image{path}", head + '  certSANs:\n  - "old.example"\n')
    authority = pki.issue("ca")
    pair = pki.issue("api", authority, names=["old.example", "new.example"])
    controller.write(f"image{certificate}", (pair.pem + authority.certificate_pem).decode())
    manifest = controller.folder / "image/etc/kubernetes/manifests/kube-apiserver.yaml"
    pod = yaml.safe_load(manifest.read_text())
    pod["spec"]["containers"][0]["command"] += [
        f"--tls-cert-file={certificate}",
        f"--tls-private-key-file={certificate}",
    ]
    pod["spec"]["containers"][0]["volumeMounts"] = [{"name": "ssl", "mountPath": "/etc/kubernetes/ssl"}]
    pod["spec"]["volumes"] = [{"name": "ssl", "hostPath": {"path": "/etc/kubernetes/ssl"}}]
    manifest.write_text(yaml.safe_dump(pod))

    def lacking(**variables):
        tasks, files = [{"template": {"src": "kubeadm", "dest": path}}], {"templates/kubeadm": template}
        judge(tasks, {}, variables, files=files, belay_checks=["upgrade.no_cluster"], belay_fail_on="never")
        run = controller.play("belay.k8s.verify", belay_kubespray_dir="kubespray", belay_checks=[CHECK])
        return [one["evidence"] for one in run.findings() if path in one["message"] and one["subject"] == "cp1"]

    assert lacking(san="new.example", folder="/etc/kubernetes/ssl") == []
    mount = ["it lacks: extraVolumes:", "it lacks: - {name: own, hostPath: /kms, mountPath: /kms }"]
    assert lacking(san="other.example", folder="/kms") == [[*mount, 'it lacks: - "other.example"']]

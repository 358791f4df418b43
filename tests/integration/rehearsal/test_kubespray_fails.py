"""Inventories on which real releases of Kubespray fail. No check names any of these variables."""

import json

import pytest

from tests.lab import binaries, pki
from tests.lab.rehearsals import CONTROL_PLANE, ETCD, SMALL, WORKER, kubespray_tools, rehearsed, write_images

FAILS = "installer.task_fails"
NODES = {host: [*groups, "k8s_cluster"] for host, groups in SMALL.items()}


@pytest.fixture
def release(whole_checkout):
    return lambda tag: whole_checkout(f"v{tag}")


@pytest.fixture
def preflight(controller, release):
    def run(tag, variables=None, *arguments, hosts=NODES, **extra):
        controller.tools = kubespray_tools(release(tag))
        controller.environment.update(
            PYTHONDONTWRITEBYTECODE="", ANSIBLE_CACHE_PLUGIN_CONNECTION=str(controller.folder / "facts")
        )
        if hosts:
            write_images(controller, hosts, "ubuntu-2204")
        if variables:
            controller.write("inventory/group_vars/all/site.yml", variables)
        return controller.preflight(
            *arguments, belay_kubespray_dir=str(release(tag)), belay_checks=["installer.*"], **extra
        )

    return run


def by_cause(run):
    return {finding["message"]: finding for finding in run.findings(FAILS, "error")}


def test_one_run_reports_every_cause_with_its_place(preflight):
    variables = {
        "containerd_version": "2.0.99",
        "containerd_registries_mirrors": {"docker.io": "https://mirror.example.test"},
        "apiserver_extra_volumes": [{"hostPath": "/etc/oidc", "mountPath": "/etc/oidc"}],
        "cloud_provider": "external",
        "external_cloud_provider": "vsphere",
    }
    found = by_cause(preflight("2.31.0", variables).failed())
    causes = [f"The run will fail, because of {name}." for name in list(variables)[:3]]
    (credentials,) = set(found) - set(causes)
    assert set(causes) < set(found)
    assert 'external_cloud_provider is "vsphere"' in " ".join(found[credentials]["evidence"])
    assert "external_vsphere" in json.dumps(found[credentials])
    version, _mirrors, volumes = (found[cause] for cause in causes)
    assert version["evidence"][0] == 'containerd_version is "2.0.99", in inventory/group_vars/all/site.yml:1'
    assert "the task passes with its default" in version["fix"] and version["subject"] == "cp1, w1"
    assert "roles/kubernetes/control-plane/tasks/kubeadm-setup.yml:" in volumes["evidence"][1]
    assert volumes["subject"] == "cp1" and "etcd" in volumes["evidence"][-1]


def test_settings_that_do_nothing(preflight, controller):
    misspelt = {"kubelet_maxpods": 50, "kubernetes_audit_enabled": True, "kube_encrypt_secrets_data": True}
    controller.write("inventory/group_vars/k8s_cluster.yml", {"kube_proxy_mode": "iptables"})
    controller.write("inventory/group_vars/k8s_cluster/main.yml", {"kube_network_plugin": "flannel"})
    ini = controller.write(
        "inventory/more.ini", '[all:vars]\ncalico_ip_auto_method: "interface=eth9"\nkube_network_plugin=cilium\n'
    )
    run = preflight("2.31.0", {**misspelt, "backup_bucket": "mine", "etcd_backup_bucket": "b"}, "-i", ini).succeeded()
    assert {
        (finding["id"].partition(".")[2], finding["subject"], finding["fix"].split("\n")[0])
        for finding in run.findings()
    } == {
        ("variable_misspelt", "kubelet_maxpods", "Rename it to kubelet_max_pods."),
        ("variable_misspelt", "kubernetes_audit_enabled", "Rename it to kubernetes_audit."),
        ("variable_misspelt", "kube_encrypt_secrets_data", "Rename it to kube_encrypt_secret_data."),
        ("file_not_loaded", "group_vars/k8s_cluster.yml", "Move its variables to inventory/group_vars/k8s_cluster/"),
        ("yaml_in_ini", "calico_ip_auto_method", "Write it with an equals sign:"),
        ("variable_overridden", "kube_network_plugin", "Keep the value that you want, and delete the other."),
    }


def test_a_version_that_has_checksums_but_no_etcd(preflight):
    assert list(by_cause(preflight("2.24.0", {"kube_version": "v1.29.1"}).failed())) == [
        "The run will fail, because of kube_version."
    ]


def test_a_removal_without_the_variable_node(preflight):
    hosts = {**NODES, "w2": NODES["w1"]}
    run = preflight("2.26.0", None, hosts=hosts, belay_operation="remove_node", nodes="w1").failed()
    assert [finding["subject"] for finding in run.findings("installer.too_many_hosts")] == ["w1, w2"]
    assert not preflight("2.26.0", None, hosts=hosts, belay_operation="remove_node", node="w1").findings()


def test_new_members_read_the_result_of_a_task_that_was_skipped_on_the_first(preflight, controller):
    hosts = {name: [CONTROL_PLANE, ETCD, WORKER] for name in ("cp1", "cp2", "cp3")}
    write_images(controller, hosts, "ubuntu-2204")
    for path in ("var/lib/kubelet/config.yaml", "etc/kubernetes/kubelet.conf", "etc/kubernetes/admin.conf"):
        root = controller.write(f"cp1/{path}", "").parents[path.count("/")]
    controller.write("inventory/host_vars/cp1.yml", {"belay_root": str(root)})
    controller.write("cp1/etc/os-release", (controller.folder / "image/etc/os-release").read_text())
    (finding,) = preflight("2.30.0", {"remove_anonymous_access": True}, hosts=None).failed().findings(FAILS)
    assert finding["subject"] == "cp2, cp3" and "remove_anonymous_access" in json.dumps(finding)
    assert not preflight("2.30.0", {"remove_anonymous_access": False}, hosts=None).findings()


def test_workers_in_groups_with_the_old_names(preflight):
    hosts = {"cp1": [CONTROL_PLANE, ETCD, "k8s-cluster"], "w1": ["kube-node", "k8s-cluster"]}
    run = preflight("2.28.0", None, hosts=hosts).failed()
    assert [finding["subject"] for finding in run.findings("installer.host_left_out")] == ["w1"]


def test_a_limit_needs_the_cached_facts_of_the_other_hosts(preflight, controller):
    run = preflight("2.31.0", None, "--limit=w1", belay_operation="scale").failed("facts.yml")
    assert not (controller.folder / "facts").exists() and run.ids() == {FAILS}
    controller.write("image/etc/kubernetes/ssl/ca.crt", pki.issue("kubernetes").certificate_pem)
    address = "198.18.0.1"
    facts = {
        "ansible_default_ipv4": {"address": address},
        "ansible_hostname": "cp1",
        "main_ip": address,
        "main_access_ip": address,
    }
    controller.write("facts/cp1", json.dumps({**facts, "main_ips": [address], "main_access_ips": [address]}))
    assert not preflight("2.31.0", None, "--limit=w1", belay_operation="scale").findings()


@pytest.mark.parametrize("operation", ["upgrade", "recover", "reset"])
def test_the_other_playbooks_are_walked_to_their_end(release, controller, operation):
    controller.tools = kubespray_tools(release("2.31.0"))
    write_images(
        controller, {**NODES, "cp2": [*NODES["cp1"], "broken_etcd", "broken_kube_control_plane"], "cp3": NODES["cp1"]}
    )
    controller.write("inventory/host_vars/cp2.yml", {"etcd_member_name": "etcd2"})
    seen = rehearsed(controller, belay_kubespray_dir=str(release("2.31.0")), belay_operation=operation)
    last_role = {"upgrade": "network_plugin/calico", "recover": "post-recover", "reset": "reset"}[operation]
    assert not seen["failures"] and f"{last_role}/" in seen["visits"][-1][1]


def test_the_guard_under_the_newest_ansible_finds_the_same(preflight, controller, release, monkeypatch):
    newest = binaries.virtualenv(
        "newest-with-collections", "3.13", ["--no-compile-bytecode", "ansible", "jmespath", "netaddr"]
    )
    monkeypatch.setitem(globals(), "kubespray_tools", lambda _checkout: newest / "bin")
    run = preflight("2.31.0", {"containerd_version": "2.0.99"}).failed()
    assert list(by_cause(run)) == ["The run will fail, because of containerd_version."]
    assert [finding["subject"] for finding in run.findings(severity="info")] == ["Ansible"] and len(run.findings()) == 2
    preflight("2.31.0", {"kube_webhook_token_auth": True}).failed("kube_webhook_token_auth_url is not set")
    assert preflight("2.31.0", {"backup_bucket": "mine"}, "--skip-tags=check").is_clean()

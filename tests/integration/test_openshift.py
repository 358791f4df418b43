"""A redeploy of certificates that breaks the nodes, guarded from ansible-core 2.16."""

import functools
import re
import tarfile
import urllib.error

import pytest
import yaml

from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._installers.openshift import installer as releases
from tests.lab import binaries, origin_node
from tests.lab.cluster import Lab
from tests.lab.controller import Controller
from tests.lab.layouts import MASTER, NODE
from tests.lab.openshift import SECRET, OpenShiftLab
from tests.lab.upstream import git

REPAIR = "belay.k8s.repair_trust"
THREE_FAULTS = {"trust.server_untrusted", "trust.client_rejected", "trust.serving_secret"}
REDEPLOY = {"belay_operation": "redeploy_certificates", "belay_openshift_ansible_version": "3.10.41"}


def encryption(name="key1"):
    providers = [{"aescbc": {"keys": [{"name": name, "secret": "a" * 43 + "="}]}}, {"identity": {}}]
    return {
        "kind": "EncryptionConfig",
        "apiVersion": "v1",
        "resources": [{"resources": ["secrets"], "providers": providers}],
    }


@pytest.fixture
def cluster():
    """Each test has a cluster of its own, since a redeploy cannot be undone."""
    with Lab(version=binaries.OLDEST_KUBERNETES, etcd=binaries.old_etcd(), flags={"insecure-port": "0"}) as lab:
        yield OpenShiftLab(lab, yaml.safe_dump(encryption()))


@pytest.fixture
def controller(tmp_path, collections, cluster):
    controller = Controller(tmp_path, collections, binaries.ansible_core("2.16"))
    controller.inventory = controller.write("hosts.ini", cluster.inventory())
    return controller


def test_the_operation_must_be_named(controller):
    controller.preflight().failed("Name it in belay_operation")


def test_a_redeploy_on_empty_masters_is_no_first_install(controller, tmp_path):
    (tmp_path / "empty").mkdir()
    run = controller.preflight(**REDEPLOY, belay_root=str(tmp_path / "empty")).failed("No master has a configuration")
    assert run.ids("error") == {"trust.redeploy_stops"} and not run.report["first_install"]


def start_nodes(cluster):
    for host in cluster.files.hosts.values():
        origin_node.start(host.folder, host.name)


def roll_the_ca(cluster):
    start_nodes(cluster)
    cluster.files.redeploy_ca()
    cluster.restart_master()
    origin_node.start(cluster.worker.folder, cluster.worker.name)


def break_the_nodes(cluster):
    roll_the_ca(cluster)
    cluster.files.redeploy_certificates()
    cluster.restart_master()


def test_a_healthy_cluster_is_clean_but_for_a_key_that_the_inventory_renames(cluster, controller):
    start_nodes(cluster)
    run = controller.preflight(belay_operation="cluster", openshift_encryption_config=str(encryption("key2")))
    assert run.failed("the worst is assumed", "master-restart api").ids() == {"encryption.key_loss"}
    assert not [check for check in run.report["checks"] if check["status"] == "unknown"]


def test_it_is_blocked_beforehand(cluster, controller):
    roll_the_ca(cluster)
    run = controller.preflight(**REDEPLOY).failed("After this run, the kubelet does not trust the API server")
    assert run.ids("error") == THREE_FAULTS


def test_it_is_diagnosed_afterwards(cluster, controller):
    break_the_nodes(cluster)
    for host in cluster.files.hosts.values():
        with pytest.raises(urllib.error.URLError, match="CERTIFICATE_VERIFY_FAILED"):
            origin_node.start(host.folder, host.name)
    run = controller.play("belay.k8s.verify").failed("Run belay.k8s.repair_trust")
    assert run.ids("error") == THREE_FAULTS
    subjects = {finding["subject"] for finding in run.findings("trust.server_untrusted", "error")}
    assert f"{cluster.master.address}, {cluster.worker.address}" in subjects


def test_the_repair_stops_at_a_node_that_does_not_recover_and_ends_when_run_again(cluster, controller):
    break_the_nodes(cluster)
    before = cluster.worker.files()
    run = controller.play(REPAIR, belay_kubelet_restart_command="true", belay_timeout=1)
    run.failed(f"{cluster.master.address} has not recovered, so no other node was touched")
    assert cluster.worker.files() == before

    control_plane, before, pods = cluster.master.files(MASTER), cluster.worker.files(), cluster.pods()
    secret = cluster.api.ok("GET", SECRET)["data"]
    with cluster.controllers():
        run = controller.play(REPAIR, "-vvv", belay_timeout=120).succeeded()
    assert "Repaired 2 of 2 nodes, and 1 serving Secrets" in run.text and "bootstrapper-token" not in run.output
    assert cluster.master.files(MASTER) == control_plane
    assert cluster.api.ok("GET", SECRET)["data"] != secret and not set(cluster.pods()) & set(pods)
    start_nodes(cluster)
    with tarfile.open(next(cluster.worker.path("/var/lib/belay/trust").glob("*.tar"))) as backup:
        kept = backup.extractfile(f"{NODE}/node.kubeconfig".lstrip("/")).read()
    assert kept == before[cluster.worker.path(f"{NODE}/node.kubeconfig")]

    run = controller.play(REPAIR, "belay.k8s.verify").succeeded()
    assert "Repaired 0 of 2 nodes, and 0 serving Secrets" in run.text and "changed=1" not in run.output
    # The masters' own copy of the bootstrap kubeconfig is no node's file.
    assert [(it["severity"], f"{MASTER}/bootstrap" in it["message"]) for it in run.findings()] == [("warning", True)]

    # trust_info shows the repaired state.
    task = {"belay.k8s.trust_info": {"hosts": "{{ groups.nodes }}"}}
    _run, result = controller.task(task, host=cluster.master.address)
    to_the_api = [link for link in result["links"] if link["presenter"] == cluster.worker.address]
    assert result["layout"] == "openshift3" and to_the_api and all(link["trusted"] for link in to_the_api)
    assert {"CN=openshift-signer@2"} == {
        it["issuer"] for it in result["certificates"] if "system:node:" in it["subject"]
    }


ROLL, RENEW = "playbooks/openshift-master/private/redeploy-openshift-ca.yml", "playbooks/redeploy-certificates.yml"
BACKUP, MASTERS = (
    "playbooks/openshift-master/private/certificates-backup.yml",
    "roles/openshift_master_certificates/tasks/main.yml",
)
SIGNS = {
    "writes_encryption_config": ("roles/openshift_control_plane/tasks/main.yml", "openshift_encryption_config"),
    "ca_roll_updates_client_ca": (ROLL, "dest: .*/node/client-ca.crt"),
    "ca_roll_updates_kubeconfig": (ROLL, "node/node.kubeconfig"),
    "can_bootstrap_nodes": (RENEW, "openshift-node/private/certificates-backup.yml"),
    "keeps_service_signer": (BACKUP, "openshift_redeploy_openshift_ca"),
    "can_keep_service_signer_in_a_roll": (BACKUP, "openshift_redeploy_service_signer"),
    "refreshes_masters_bootstrap": (MASTERS, "node/bootstrap.kubeconfig"),
    "refreshes_masters_kubeconfig": (MASTERS, "node/node.kubeconfig"),
    "refuses_unfinished_roll": (RENEW, "check-client-ca"),
    "renews_console_secret": (RENEW, "openshift-console/"),
    "renews_monitoring_secrets": (RENEW, "openshift-monitoring/"),
    "stops_at_near_expiry": ("roles/openshift_certificate_expiry/defaults/main.yml", "fail_on_warn: [Tt]rue"),
}


def test_the_release_data_equals_the_tags(openshift_ansible_dir):
    """This is a search: the playbooks need Ansible 2.4 to 2.9 and a real OpenShift 3, and there are over 500 tags."""
    in_clone = functools.partial(git, openshift_ansible_dir)
    tags = [tag for tag in in_clone("tag").split() if re.fullmatch(r"openshift-ansible-3\.1[01]\.[1-9]\d*-1", tag)]
    assert len(tags) > 500 and set(SIGNS) == set(releases.facts())
    for fact, (path, sign) in SIGNS.items():
        showing = {line.partition(":")[0] for line in in_clone("grep", "-lE", sign, *tags, "--", path).split()}
        assert showing == {tag for tag in tags if releases.holds(fact, parse_version(tag.split("-")[2]))}, fact

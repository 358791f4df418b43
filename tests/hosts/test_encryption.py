"""The guard and the migration on three real control-plane hosts, over SSH and sudo. The tests follow one another."""

import base64
import json
import re

import pytest
import yaml

from tests.hostlab import kubeadm
from tests.hostlab.lab import Lab
from tests.lab.controller import Run
from tests.lab.encryption import forms_of

GUARDS = ("belay.k8s.preflight", "belay.k8s.verify")
FILE = "/etc/kubernetes/encryption/config.yaml"
# Logs, and every place where Ansible or Python leave temporary files.
LEFTOVERS = (
    "journalctl --all --output=export; "
    "find /var/log /tmp /var/tmp /dev/shm /root /home -type f ! -name '*.journal' -exec cat {} +"
)


@pytest.fixture(scope="module")
def lab():
    with Lab("encryption").temporary() as lab:
        lab.install_collection()
        kubeadm.create_cluster(lab, control_planes=3, encryption=None)
        kubeadm.kubectl(lab, "create secret generic kept --from-literal=value=intact")
        yield lab


def play(lab, *arguments, env=None, **variables):
    report = lab.folder / "report" / "report.json"
    report.unlink(missing_ok=True)
    done = lab.playbook(*arguments, variables={"belay_report_dir": report.parent, **variables}, env=env, check=False)
    return Run(done.returncode, done.stdout + done.stderr, json.loads(report.read_text()) if report.exists() else None)


def is_intact(lab):
    return base64.b64decode(kubeadm.kubectl(lab, "get secret kept -o jsonpath={.data.value}")) == b"intact"


def key_in_use(lab):
    return re.search(r"secret: (\S+)", lab.run("cp1", f"cat {FILE}").stdout)[1]


def require_no_trace_of(keys, lab, output):
    # Modules carry the file as base64, in which the key's own base64 is hidden.
    forms = [form for key in keys for form in [*forms_of(base64.b64decode(key)), *forms_of(key.encode())]]
    places = {"the output": output}
    for host in (name for name, host in lab.hosts.items() if host.is_on):
        places[host] = lab.run(host, f"({LEFTOVERS}) | tr -cd '[:print:]\\n'").stdout
        assert lab.run(host, "find /root /home /tmp -name 'AnsiballZ*' -o -name 'ansible_*payload*'").stdout == ""
    assert "AnsiballZ_host_change" in output or "host_change.py" in output
    assert "sudo" in places["cp1"]
    assert [place for place, content in places.items() if any(form in content for form in forms)] == []


def test_a_healthy_cluster_is_clean(lab):
    for playbook in GUARDS:
        assert play(lab, playbook, belay_operation="upgrade").is_clean()


def test_without_become_it_says_so(lab):
    play(lab, GUARDS[0], ansible_become=False).failed("Permission denied; run with --become")


def test_encryption_is_turned_on_through_the_bastion_and_without_pipelining(lab):
    lab.restrict_to_bastion()
    options = {"belay_encryption_provider": "secretbox", "belay_operation": "upgrade"}
    run = play(lab, "belay.k8s.migrate_encryption", *GUARDS, "-vvvv", env={"ANSIBLE_PIPELINING": "false"}, **options)
    assert run.is_clean() and "ProxyCommand" in run.output
    lab.allow_direct_access()
    assert set(kubeadm.stored_secrets(lab)) == {"secretbox"} and is_intact(lab)
    stored = yaml.safe_load(
        kubeadm.kubectl(lab, "-n kube-system get cm kubeadm-config -o jsonpath={.data.ClusterConfiguration}")
    )
    assert {"name": "encryption-provider-config", "value": FILE} in stored["apiServer"]["extraArgs"]
    assert stored["apiServer"]["extraVolumes"][-1]["hostPath"] == "/etc/kubernetes/encryption"
    require_no_trace_of([key_in_use(lab)], lab, run.output)


def test_a_dead_host_is_named_and_once_lost_is_left_behind_removed_and_replaced(lab):
    lab.power_off("cp3")
    # Kubespray's own settings, under which SSH alone would try for hours.
    patient = {"ANSIBLE_TIMEOUT": "300", "ANSIBLE_SSH_EXTRA_ARGS": "-o ConnectionAttempts=100"}
    run = play(lab, GUARDS[0], env=patient).failed("cp3: it cannot be reached")
    assert run.check("encryption.members_disagree")["status"] == "unknown"
    assert (
        run.check("encryption.provider_change")["status"] == "not_applicable"
        and "cp1" not in run.check("encryption.unreadable")["reason"]
    )

    rotation = {"belay_encryption_rotate": "after-cp3", "belay_lost_hosts": ["cp3"]}
    retired, piped = key_in_use(lab), {"ANSIBLE_PIPELINING": "true"}
    run = play(lab, "belay.k8s.migrate_encryption", GUARDS[0], "-vvvv", env=piped, **rotation).succeeded()
    assert key_in_use(lab) != retired
    assert "Preflight PASSED" in kubeadm.remove_lost(lab, "cp3", before=GUARDS[:1]).stdout
    require_no_trace_of([retired, key_in_use(lab)], lab, run.output)
    assert "Preflight PASSED" in kubeadm.join_control_plane(lab, "cp4", before=GUARDS[:1]).stdout
    assert play(lab, GUARDS[1]).is_clean() and is_intact(lab)

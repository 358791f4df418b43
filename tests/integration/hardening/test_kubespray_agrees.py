"""behaviour.yml against Kubespray's tags, and the checks on its sample inventories and its hardening guide."""

import functools
import re

import jinja2
import pytest
import yaml

from plugins.plugin_utils._base.versions import parse_version, within
from plugins.plugin_utils._installers.kubespray.addresses import VARIABLE
from plugins.plugin_utils._installers.kubespray.releases import kubespray_fact
from plugins.plugin_utils._kube.pod_security import LEVELS, violations
from tests.fake.cluster import FakeCluster
from tests.lab import binaries
from tests.lab.serving import pasted
from tests.lab.upstream import TAGS, around_changes, merged, some

RELEASES = [tag for tag in TAGS if tag.endswith(".0") and parse_version(tag) >= (2, 20)]
SOME = some(RELEASES, "2.24.0", "2.30.0", RELEASES[-1])
# Where each add-on's pods are described, under roles.
TEMPLATES = {
    "calico-apiserver": "**/calico-apiserver.yml.j2",
    "cert-manager": "**/cert-manager.yml.j2",
    "ingress-nginx": "**/ds-ingress-nginx-controller.yml.j2",
    "alb-ingress-controller": "**/alb-ingress-deploy.yml.j2",
    "MetalLB": "**/metallb.y*ml.j2",
    "local-volume-provisioner": "**/local-volume-provisioner-ds.yml.j2",
    "cephfs-provisioner": "**/deploy-cephfs-provisioner.yml.j2",
    "rbd-provisioner": "**/deploy-rbd-provisioner.yml.j2",
    "netchecker": "**/netchecker-agent-hostnet-ds.yml.j2",
    "kubernetes-dashboard": "**/dashboard.yml.j2",
    "registry": "**/registry-rs.yml.j2",
    "snapshot-controller": "**/snapshot-controller.yml.j2",
    "vsphere-csi": "**/vsphere-csi-node.yml.j2",
    "node-feature-discovery": "**/nfd-worker.yaml.j2",
    "scheduler-plugins": "**/deploy-scheduler-plugins.yaml.j2",
}


@functools.cache
def defaults_of(folder):
    return merged(folder.glob("roles/**/defaults/**/*.y*ml"))


def sample(folder):
    group_vars = folder / "inventory/sample/group_vars"
    return {**merged(group_vars.glob("all/*.yml")), **merged(group_vars.glob("k8s_cluster/*.yml"))}


def guide(folder, control_plane="192.0.2.11"):
    text = re.search(r"```yaml\n(.*?)```", next(folder.glob("docs/**/hardening.md")).read_text(), re.DOTALL)[1]
    return yaml.safe_load(text.replace("192.168.10.110 192.168.10.111 192.168.10.112", control_plane))


@pytest.mark.parametrize("release", some(TAGS, *around_changes("address_filter")))
@pytest.mark.parametrize("dual", [False, True])
def test_the_default_address_filter(upstream, release, dual, tmp_path):
    hosts = {name: {"ip": f"192.0.2.{n}", "ip6": f"2001:db8::{n}"} for n, name in enumerate(("cp1", "cp2", "w1"), 1)}
    for own in hosts.values():
        own.update(ansible_host=own["ip"], main_ips=[own["ip"], own["ip6"]] if dual else [own["ip"]], fallback_ip="")
    cluster, real = FakeCluster(tmp_path, hosts), upstream(release)
    given = {"kubelet_systemd_hardening": True, "enable_dual_stack_networks": dual}
    cluster.judge(release=release, belay_checks=["hardening.address_filter"], **given)
    assert bool(kubespray_fact("address_filter", parse_version(release))) == (VARIABLE in real.defaults)
    if VARIABLE in real.defaults:
        rendered = real.value(VARIABLE, **cluster.ansible.variables("w1"))
        assert set(cluster.run.kubelet_filters().hosts["w1"].filter.allow.split()) == set(rendered.split())


def pods_in(template, variables):
    """With Kubespray's plain defaults. What is computed elsewhere does not bear on a pod's privileges."""
    environment = jinja2.Environment(undefined=jinja2.ChainableUndefined, trim_blocks=True)
    text = re.sub(r"(?m)^ *\{\{.*\}\} *$", "", template.read_text())
    text = re.sub(r"\{\{ *(\w+) *\}\}|\{\{.*?\}\}", lambda match: str(variables.get(match[1], 1)), text)
    text = re.sub(r"(?s)\{%-? *for .*?endfor *-?%\}", "", text)
    text = re.sub(r"(?m)(?:^ *)?\{%-?(.*?)-?%\}", r"{%\1%}", text)
    environment.filters["bool"], environment.tests["version"] = bool, lambda *_arguments: True
    parts = re.split(r"(?m)^---$", environment.from_string(text).render(variables))
    workloads = (yaml.safe_load(it) for it in parts if re.search(r"(?m)^kind: (Deployment|DaemonSet|ReplicaSet)", it))
    return [it["spec"]["template"] for it in workloads]


@pytest.mark.parametrize("release", SOME)
def test_what_each_add_on_needs(checkout, release):
    folder, judged = checkout(release), set()
    plain = {name: value for name, value in defaults_of(folder).items() if "{{" not in str(value)}
    for entry in kubespray_fact("add_ons"):
        if "enabled" not in entry or not within(parse_version(release), entry.get("releases", ["", ""])):
            continue
        variable, namespace = entry["namespace"]
        assert entry["enabled"] in defaults_of(folder) and plain.get(variable, namespace) == namespace, entry
        if entry["name"] in TEMPLATES:
            (template,) = folder.glob(f"roles/{TEMPLATES[entry['name']]}")
            pods = pods_in(template, {**plain, "metallb_speaker_enabled": True})
            admitting = [level for level in LEVELS if not any(violations(pod, level, 30) for pod in pods)]
            assert pods and admitting[-1] == entry["needs"], entry
            assert ("enforce: privileged" in template.read_text()) == entry.get("labels_namespace", False), entry
            judged.add(entry["name"])
    assert judged == {name for name, pattern in TEMPLATES.items() if any(folder.glob(f"roles/{pattern}"))}


@pytest.mark.parametrize("release", SOME[4:])
def test_the_sample_inventory(checkout, release, tmp_path):
    for source in (release, checkout(release)):
        assert FakeCluster(tmp_path).judge(release=source, **sample(checkout(release))).is_quiet()


@pytest.mark.parametrize("with_checkout", [False, True])
def test_the_hardening_guide_of_2_30(checkout, with_checkout, tmp_path):
    folder, cluster = checkout("2.30.0"), FakeCluster(tmp_path)
    source = folder if with_checkout else "2.30.0"
    variables = {**sample(folder), **guide(folder, "192.0.2.11 192.0.2.21 192.0.2.22")}
    # The guide empties the path for every host; 2.31 dropped the variable.
    findings = cluster.judge(release=source, **variables).findings
    assert [(it.subject, it.evidence[0]) for it in findings] == [
        ("cp1", "kubelet_static_pod_path is ''"),
        ("w1, w2", "kubelet_static_pod_path is ''"),
    ]
    variables.update(pasted(findings[0].fix))
    assert cluster.judge(release=source, **variables).is_quiet()
    # It lists no worker, and the sample gives each worker's nginx-proxy a probe.
    finding = cluster.judge(release=source, **{**variables, VARIABLE: guide(folder)[VARIABLE]}).one(
        "address_filter", "error"
    )
    assert finding.subject == "w1, w2" and "own address" in finding.evidence[1]


def test_the_causes_of_a_failed_hardening_from_the_inventory_alone(checkout, controller):
    def preflight(variables):
        def host(name, ip):
            root = controller.write(f"{name}/etc/hosts", "").parents[1]
            return {"hosts": {name: {"ansible_connection": "local", "belay_root": str(root), "ip": ip}}}

        groups = {"kube_control_plane": host("cp1", "192.0.2.11"), "kube_node": host("w1", "192.0.2.21")}
        shared = {"ansible_python_interpreter": binaries.host_python(), **variables}
        controller.write(controller.inventory, {"all": {"children": groups, "vars": shared}})
        installer = controller.installer("cluster.yml")
        return controller.preflight(installer, belay_kubespray_version="2.21.0", belay_checks=["hardening.*", "csr.*"])

    variables = {**guide(checkout("2.21.0")), "calico_apiserver_enabled": True, "metrics_server_enabled": True}
    run = preflight(variables).failed("10.233.64.0/18", "no namespace can be deleted")
    assert "INSTALLER STARTED" not in run.text
    assert run.ids() == {"hardening.address_filter", "hardening.add_on_refused", "csr.no_approver"}
    for finding in run.findings("hardening."):
        variables.update(pasted(finding["fix"]))
    assert preflight(variables).succeeded().ids() == {"csr.no_approver"}

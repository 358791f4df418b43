"""behaviour.yml against Kubespray's own conditions, arguments and templates, as Ansible evaluates them.

Each entry has a function of its name here, which finds out what a release does. No module runs.
"""

import pytest
import yaml
from ansible.errors import AnsibleUndefinedVariable

from plugins.plugin_utils._base.bundled import bundled
from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._installers.kubespray import releases
from plugins.plugin_utils._installers.kubespray.releases import kubespray_fact
from tests.lab import kubespray
from tests.lab.upstream import CONTROL_PLANE, HOSTS, TAGS, around_changes, some

ALL_TASKS = "roles/*/tasks/*.y*ml"
OBSERVERS = {}


def observer(function):
    OBSERVERS[function.__name__] = function
    return function


def upgrade_commands(release, host="cp1", about="/kubeadm", **given):
    tasks = f"{CONTROL_PLANE}/tasks/kubeadm-upgrade.yml"
    commands = release.selected(tasks, "command", about, host=host, first_kube_control_plane="cp1", **given)
    return [" ".join(str(command).split()) for command in commands]


@observer
def enforces_etcd_floor(release):
    def stops(current):
        given = {"etcd_cluster_setup": True, "etcd_current_version": current, "etcd_version": "3.6.0"}
        return bool(release.selected("roles/etcd/tasks/*.yml", "fail", "etcd_current_version", **given))

    floor = parse_version(bundled("_kube/data/kubernetes.yml")["etcd_floors"]["3.6"]["floor"])
    assert not stops(str(floor))
    return stops(str(floor._replace(patch=floor.patch - 1)))


@observer
def facts_outside_limit(release):
    gathering = [task for task in release.tasks(ALL_TASKS, "setup", "ansible_default_ipv4") if "delegate_to" in task]
    if gathering:
        hosts = release.evaluate(gathering[0]["loop"], ansible_limit="w1", ansible_play_hosts_all=["w1"])
        return {("cp1", "cp2", "w1"): "gathered", ("cp1", "w1"): "first_only"}[tuple(sorted(hosts))]

    (check,) = release.tasks("roles/**/tasks/*.yml", "assert", "uncached_hosts")
    limited = {**check["vars"], "excluded_hosts": ["cp1", "cp2"]}
    cached = {host: {**variables, "ansible_default_ipv4": {}} for host, variables in HOSTS.items()}
    assert not release.holds(check["assert"]["that"], **limited)
    assert release.holds(check["assert"]["that"], **limited, hostvars=cached)

    balancer = "roles/kubernetes/node/templates/loadbalancer/nginx.conf.j2"
    try:
        assert "192.0.2.12:6443" in release.render(balancer, host="w1", hostvars=cached)
    except AnsibleUndefinedVariable:
        computed = {host: {"main_access_ip": variables["ip"]} for host, variables in HOSTS.items()}
        assert "192.0.2.12:6443" in release.render(balancer, host="w1", hostvars=computed)
        return "computed"
    return "cached"


@observer
def clients_heed_etcd_access_address(release):
    given = {"etcd_access_address": "198.51.100.1", "main_access_ip": "198.51.100.2"}
    hosts = {host: {**variables, **given} for host, variables in HOSTS.items()}
    first = release.value("etcd_access_addresses", hostvars=hosts).split(",")[0].strip()
    return {"https://198.51.100.1:2379": True, "https://198.51.100.2:2379": False}[first]


@observer
def heeds_kubeadm_preflight(release):
    (command,) = [command for command in upgrade_commands(release) if "upgrade apply" in command]
    return "--ignore-preflight-errors=all" not in command


@observer
def only_first_applies(release):
    (command,) = [command for command in upgrade_commands(release, "cp2") if "kubeadm upgrade" in command]
    return "upgrade node" in command


@observer
def first_by_inventory(release):
    name = "first_kube_control_plane"
    facts = release.after_set_fact(f"{CONTROL_PLANE}/tasks/*.yml", [name], joined_control_planes=["cp2"])
    return {"cp1": True, "cp2": False}[release.value(name, **facts)]


@observer
def heeds_etcd_kubeadm_enabled(release):
    facts = release.after_set_fact(ALL_TASKS, ["etcd_deployment_type"], etcd_kubeadm_enabled=True)
    return release.value("etcd_deployment_type", **facts) == "kubeadm"


@observer
def has_ipv6_stack(release):
    def is_dual(**given):
        return ":" in dict(release.arguments(**given)["kube-apiserver"])["service-cluster-ip-range"]

    assert is_dual(enable_dual_stack_networks=True)
    return is_dual(ipv6_stack=True)


@observer
def apiserver_tag_reads_key(release):
    """Read the tags of the import. test_kubespray_agrees.py runs the tasks on both sides of the change."""
    return "kube-apiserver" in kubespray.encryption_import(release.folder).get("tags", [])


@observer
def upgrade_applies_inventory(release):
    """Tell whether the upgrade is given the ClusterConfiguration, or the static pods are written from it later."""
    commands = [command for command in upgrade_commands(release) if "--config" in command]
    # With an UpgradeConfiguration in it, `upgrade apply` ignores the rest of the file.
    templates = (release.folder / CONTROL_PLANE / "templates").glob("kubeadm-config*")
    ignored = any("kind: UpgradeConfiguration" in template.read_text() for template in templates)
    return any("phase control-plane" in command or ("upgrade apply" in command and not ignored) for command in commands)


@observer
def ipv6_from_route(release):
    given = {"enable_dual_stack_networks": True, "ansible_default_ipv6": {"address": "2001:db8::11"}}
    facts = release.after_set_fact(ALL_TASKS, ["fallback_ip6", "main_ip", "main_ips"], **given)
    return {"192.0.2.11": False, "192.0.2.11,2001:db8::11": True}[release.value("kubelet_address", **facts)]


@observer
def has_authentication_config(release):
    arguments = release.arguments(kube_apiserver_use_authentication_config_file=True)
    return "authentication-config" in dict(arguments["kube-apiserver"])


@observer
def can_remove_anonymous_access(release):
    assert not upgrade_commands(release, about="delete rolebinding")
    return bool(upgrade_commands(release, about="delete rolebinding", remove_anonymous_access=True))


@observer
def writes_pod_security(release):
    paths = sorted((release.folder / CONTROL_PLANE / "templates").glob("admission-controls*"))

    def is_configured(plugin):
        # One plugin at a time, since up to 2.20 only the first item of the list is read.
        rendered = release.render(paths[-1], kube_apiserver_enable_admission_plugins=[plugin])
        return plugin in [entry["name"] for entry in yaml.safe_load(rendered)["plugins"] or []]

    assert is_configured("EventRateLimit")
    return is_configured("PodSecurity")


@observer
def has_kubelet_node_variables(release):
    given = {"kubelet_custom_flags": ["--of-all"], "kubelet_node_custom_flags": ["--of-workers"], "main_ips": []}
    rendered = release.render("roles/kubernetes/node/templates/kubelet.env.v1beta1.j2", host="w1", **given)
    assert "--of-all" in rendered
    return "--of-workers" in rendered


@observer
def calls_balancer_by_address(release):
    endpoint = release.value("kube_apiserver_endpoint", loadbalancer_apiserver={"address": "192.0.2.5", "port": 443})
    return {"https://192.0.2.5:443": True, f"https://{kubespray_fact('balancer_name')}:443": False}[endpoint.strip()]


@observer
def pins_balancer_name(release):
    return bool(release.tasks("roles/**/tasks/*.yml", "lineinfile", "loadbalancer_apiserver.address"))


@observer
def distribution_switch(release):
    (check,) = release.tasks("roles/**/tasks/*.yml", "assert", "is not a known OS")
    given = {"ansible_distribution": "Archlinux", "supported_os_distributions": ["Debian"]}
    assert not release.holds(check["assert"]["that"], **given)
    if release.holds(check["assert"]["that"], **given, allow_unsupported_distribution_setup=True):
        return "allow_unsupported_distribution_setup"
    assert not release.holds(check["when"], ignore_assert_errors=True)
    return "ignore_assert_errors"


@observer
def always_reserves(release):
    given = {"system_memory_reserved": "777Mi", "is_kube_master": False, "kubelet_bind_address": "192.0.2.21"}

    def reserves(switch):
        template = "roles/kubernetes/node/templates/kubelet-config.v1beta1.yaml.j2"
        return "777Mi" in release.render(template, host="w1", system_reserved=switch, **given)

    assert reserves(True)
    return reserves(False)


def test_every_entry_is_compared():
    # hardening/test_kubespray_agrees.py evaluates the address filter.
    assert {*OBSERVERS, "address_filter"} == set(bundled(releases.REVIEWED)["behaviour"])


def cases():
    for tag in TAGS:
        for name in OBSERVERS:
            yield pytest.param(name, tag, marks=() if tag in around_changes(name) else pytest.mark.exhaustive)


@pytest.mark.parametrize(("name", "tag"), list(cases()))
def test_a_release_behaves_as_the_data_says(upstream, name, tag):
    assert OBSERVERS[name](upstream(tag)) == kubespray_fact(name, parse_version(tag))


@pytest.mark.parametrize("tag", some(TAGS[TAGS.index("2.24.0") :], "2.26.0", TAGS[-1]))
def test_each_variable_makes_its_flag(upstream, tag):
    release = upstream(tag)
    for program, rules in kubespray_fact("variable_flags").items():

        def flags(program=program, **given):
            return dict(release.arguments(**given)[program])

        assert flags(**{kubespray_fact("extra_arguments")[program]: {"mine": "chosen"}})["mine"] == "chosen"
        for name, rule in rules.items():
            if rule.get("switch"):
                assert rule["flag"] not in flags(**{name: False}), name
                assert rule["flag"] in flags(**{name: True}), name
                continue
            is_list = name == "tls_cipher_suites" or isinstance(release.defaults.get(name), list)
            given = {name: ["one", "two"] if is_list else "one,two"}
            assert flags(**given)[rule["flag"]] == "one,two", name
            if rule.get("unless") in release.defaults:
                assert flags(**given, **{rule["unless"]: ["other"]}).get(rule["flag"]) != "one,two", name

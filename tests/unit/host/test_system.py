"""The distribution, its Python, the kernel, cgroups, swap and SELinux."""

import shutil

import pytest

from plugins.plugin_utils._model.operation import Tags
from tests.fake.cluster import KUBEADM, FakeCluster
from tests.fake.machines import MODULES, OPTIONS
from tests.fake.result import pasted


@pytest.mark.parametrize("release", ["2.24.0", "2.30.0", "2.31.0", None, KUBEADM])
def test_sound_machines_give_no_finding(hosts, release):
    assert hosts.judge(release=release).is_clean()
    assert hosts.module_runs["w1"] == 1


def test_an_image_that_says_nothing_is_taken_to_be_sound(tmp_path):
    cluster = FakeCluster(tmp_path, release="2.31.0")
    assert cluster.judge(belay_checks=["host.*"]).is_clean()


def test_a_host_that_does_not_answer_is_unknown_and_costs_the_others_nothing(hosts):
    hosts.silent.add("w1")
    hosts.distribution("w2", "arch", "")
    result = hosts.judge()
    assert result.only("system", "error").subject == "w2"
    assert result.reasons["disk"] == result.reasons["clock"] == "w1: no route"


def test_a_variable_that_cannot_be_resolved_costs_only_the_checks_that_need_it(hosts):
    assert hosts.judge(calico_mtu="{{ missing }}").unknown == {"mtu"}


def test_a_removal_judges_no_machine(hosts):
    hosts.join()
    hosts.distribution("w2", "arch", "")
    assert hosts.judge("remove_node", removed=["w1"]).status("system") == "not_applicable"


@pytest.mark.parametrize(
    ("name", "version", "release", "severity"),
    [
        ("linuxmint", "21", "2.30.0", "error"),
        ("devuan", "5", "2.30.0", "warning"),
        ("ubuntu", "24.04", "2.24.0", "warning"),
        ("ubuntu", "20.04", "2.30.0", "warning"),
        ("ubuntu", "24.04", "2.30.0", None),
        ("rocky", "9.4", "2.30.0", None),
        ("flatcar", "4081.2.1", "2.30.0", None),
    ],
)
def test_a_distribution_is_judged_by_the_release(hosts, name, version, release, severity):
    hosts.distribution("w1", name, version)
    result = hosts.judge(release=release, belay_checks=["host.system"])
    assert result.found == ({("system", severity)} if severity else set())


def test_a_refused_distribution_can_be_allowed(hosts):
    hosts.distribution("w1", "linuxmint", "21")
    assert hosts.judge(**pasted(hosts.judge().only("system", "error").fix)).only("system", "warning")


@pytest.mark.parametrize(("architecture", "fires"), [("armv7l", True), ("riscv64", True), ("aarch64", False)])
def test_an_architecture_without_a_kubelet(hosts, architecture, fires):
    hosts.system["w1"]["architecture"] = architecture
    assert hosts.judge().found == ({("system", "error")} if fires else set())


def test_a_host_without_systemd(hosts):
    hosts.system["w1"]["has_systemd"] = False
    assert "systemd" in hosts.judge().only("system", "error").message


@pytest.mark.parametrize(
    ("name", "version", "release", "fires"),
    [
        ("rhel", "8.10", "2.29.1", True),
        ("almalinux", "8.10", "2.31.0", True),
        ("amzn", "2", "2.29.1", True),
        ("debian", "10", "2.31.0", True),
        ("rhel", "8.10", "2.28.1", False),
        ("rhel", "9.4", "2.31.0", False),
        ("debian", "10", "2.29.1", False),
    ],
)
def test_bindings_for_a_python_that_ansible_has_dropped(hosts, name, version, release, fires):
    hosts.distribution("w1", name, version)
    assert hosts.judge(release=release, belay_checks=["host.python"]).found == (
        {("python", "error")} if fires else set()
    )


def test_the_bindings_on_the_host_outrank_what_its_distribution_usually_has(hosts):
    hosts.distribution("w1", "anolis", "8")
    hosts.write("w1", "/usr/lib/python3.6/site-packages/dnf/__init__.py", "")
    judged = {"release": "2.29.1", "belay_checks": ["host.python"]}
    assert "Python 3.6" in hosts.judge(**judged).only("python", "error").evidence[0]
    assert hosts.judge(**judged, tags=Tags(skipped=("system-packages",))).is_clean()
    hosts.write("w1", "/usr/lib/python3.12/site-packages/dnf/__init__.py", "")
    assert hosts.judge(**judged).is_clean()


def test_a_python_that_the_guard_runs_on_and_the_installer_does_not(hosts):
    hosts.system["w1"]["python"] = "3.7"
    assert hosts.judge(release="2.30.0").is_clean()
    assert "ansible_python_interpreter" in hosts.judge(release="2.31.0").only("python", "error").fix


@pytest.mark.parametrize(
    ("release", "version", "fires"),
    [
        ("2.28.0", "1.32.5", True),
        ("2.28.0", "1.31.9", False),
        ("2.30.0", "1.34.3", False),
        ("2.26.0", "v1.30.4", False),
    ],
)
def test_a_kernel_that_kubeadm_refuses(hosts, release, version, fires):
    hosts.kernel("w1", "4.18.0-553.el8_10.x86_64")
    result = hosts.judge(release=release, kube_version=version)
    assert result.found == ({("kernel", "error")} if fires else set())
    if fires:
        assert hosts.judge(release=release, kube_version=version, **pasted(result.findings[0].fix)).is_clean()


def test_kubeadm_verifies_the_kernel_of_an_upgrade_only_in_later_versions(hosts):
    hosts.kernel("w1", "4.18.0-553.el8_10.x86_64")
    hosts.join("1.32.5")
    assert hosts.judge("upgrade", KUBEADM, belay_kube_version="1.32.9").is_clean()
    assert hosts.judge("upgrade", KUBEADM, belay_kube_version="1.33.4").only("kernel", "error").subject == "w1"


def test_cgroup_v2_needs_a_kernel_that_can_restrict_devices(hosts):
    hosts.kernel("w1", "6.1.0-1", options=[name for name in OPTIONS if name != "CGROUP_BPF"])
    assert hosts.judge().only("kernel", "error").evidence == ("it lacks CONFIG_CGROUP_BPF",)
    hosts.path("w1", "/sys/fs/cgroup/cgroup.controllers").unlink()
    hosts.write("w1", "/sys/fs/cgroup/memory/tasks", "")
    assert not any(check == "kernel" for check, _severity in hosts.judge().found)


def test_a_kernel_without_an_option_or_without_its_configuration(hosts):
    hosts.kernel("w1", "6.1.0-1", options=[name for name in OPTIONS if name != "MEMCG"])
    assert hosts.judge().only("kernel", "error").evidence == ("it lacks CONFIG_MEMCG",)
    hosts.path("w1", "/boot/config-6.1.0-1").unlink()
    assert "cannot find" in hosts.judge().only("kernel", "error").message
    hosts.kernel("w1", "6.1.0-1", modules=[*MODULES, "configs"])
    hosts.path("w1", "/boot/config-6.1.0-1").unlink()
    assert hosts.judge().is_clean()


@pytest.mark.parametrize(
    ("kernel", "variables", "severity"),
    [
        ("5.10.0-33", {"kube_proxy_mode": "nftables"}, "error"),
        ("5.14.0-427.el9", {"kube_proxy_mode": "nftables"}, None),
        ("5.4.0-200", {"kube_network_plugin": "cilium"}, "warning"),
        ("5.4.0-200", {"kube_network_plugin": "cilium", "cilium_version": "1.17.3"}, None),
        ("4.18.0-553.el8", {"kube_network_plugin": "cilium"}, None),
    ],
)
def test_a_kernel_too_old_for_a_component(hosts, kernel, variables, severity):
    hosts.kernel("w1", kernel)
    assert hosts.judge(**variables).found == ({("kernel", severity)} if severity else set())


@pytest.mark.parametrize(
    ("module", "without_it"),
    [
        ("ip_vs_sh", {"kube_proxy_mode": "iptables"}),
        ("overlay", {"containerd_snapshotter": "native"}),
        ("vxlan", {"calico_vxlan_mode": "Never"}),
        ("xt_comment", {"kube_proxy_mode": "nftables"}),
    ],
)
def test_a_missing_module_counts_only_for_what_needs_it(hosts, module, without_it):
    hosts.kernel("w1", "6.1.0-1", modules=[name for name in MODULES if name != module])
    assert module in hosts.judge().only("kernel_module", "error").message
    assert hosts.judge(**without_it).is_clean()
    hosts.write("w1", "/lib/modules/6.1.0-1/modules.builtin", f"kernel/net/{module.replace('_', '-')}.ko\n")
    assert hosts.judge().is_clean()


@pytest.mark.parametrize(
    ("variables", "has_proxy"),
    [
        ({"kube_network_plugin": "cilium", "cilium_kube_proxy_replacement": "partial"}, True),
        ({"kube_network_plugin": "cilium", "cilium_kube_proxy_replacement": "strict"}, False),
        ({"cilium_kube_proxy_replacement": True}, True),
        ({"calico_bpf_enabled": True}, False),
        ({"kube_network_plugin": "kube-router", "kube_router_run_service_proxy": True}, False),
    ],
)
def test_kube_proxys_modules_and_ports_count_only_where_it_runs(hosts, variables, has_proxy):
    hosts.judge(**variables)
    assert ("xt_comment" in [module.name for module in hosts.run.needs["w1"].modules()]) is has_proxy
    assert ("10256/tcp" in map(str, hosts.run.traffic.ports("w1"))) is has_proxy


@pytest.mark.parametrize("flag", ["--resolv-conf=/etc/own.conf", "--resolv-conf /etc/own.conf"])
def test_a_flag_of_the_kubelet_may_have_a_space_before_its_value(hosts, flag):
    hosts.judge(kubelet_custom_flags=[flag])
    assert hosts.run.needs["w1"].pods_resolver == "/etc/own.conf"


def test_a_module_that_hardening_has_disabled(hosts):
    hosts.write("w1", "/etc/modprobe.d/cis.conf", "blacklist vxlan\ninstall cramfs /bin/false\n")
    assert hosts.judge().is_clean()
    hosts.write("w1", "/etc/modprobe.d/cis.conf", "install cramfs /bin/false\ninstall overlay /bin/true\n")
    hosts.run_fix("w1", hosts.judge().only("kernel_module", "error").fix)
    assert hosts.judge().is_clean() and "cramfs" in hosts.path("w1", "/etc/modprobe.d/cis.conf").read_text()


def test_a_kernel_that_was_replaced_without_a_reboot(hosts):
    hosts.kernel("w1", "6.1.0-1")
    shutil.rmtree(hosts.path("w1", "/lib/modules/6.1.0-1"))
    assert all(finding.fix.startswith("Reboot") for finding in hosts.judge().of("kernel_module"))
    assert hosts.judge().found == {("kernel_module", "error")}


def test_cgroup_v1_under_a_kubelet_that_refuses_it(hosts):
    hosts.cgroup_v1("w1")
    assert hosts.judge(release="2.30.0").is_clean()
    assert hosts.judge(release="2.31.0", kube_version="1.34.3").only("cgroups", "error")
    fix = hosts.judge(release="2.31.0").only("cgroups", "error").fix
    assert "kubeadm" in hosts.judge(release="2.31.0", **pasted(fix, 0)).only("cgroups", "error").message
    assert hosts.judge(release="2.31.0", **pasted(fix, 0), **pasted(fix, 1)).is_clean()


def test_cgroup_v1_of_an_image_in_an_upgrade(tmp_path):
    cluster = FakeCluster(tmp_path)
    cluster.api_server(version="1.34.3")
    cluster.kubelet("w1")
    cluster.path("w1", "/sys/fs/cgroup/memory").mkdir(parents=True)
    judged = {"operation": "upgrade", "belay_checks": ["host.cgroups"]}
    assert cluster.judge(release="2.31.0", **judged).only("cgroups", "error").subject == "w1"
    assert cluster.judge(release=KUBEADM, belay_kube_version="1.35.1", **judged).only("cgroups", "error")
    assert cluster.judge(release=KUBEADM, **judged).only("cgroups", "warning")
    assert cluster.judge(release=KUBEADM, belay_kube_version="1.34.5", **judged).is_clean()
    cluster.write("w1", "/sys/fs/cgroup/cgroup.controllers", "cpuset cpu memory pids\n")
    assert cluster.judge(release="2.31.0", **judged).is_clean()


def test_a_cgroup_controller_that_is_turned_off(hosts):
    hosts.write("w1", "/sys/fs/cgroup/cgroup.controllers", "cpuset cpu io pids\n")
    assert "cgroup_enable=memory" in hosts.judge().only("cgroups", "error").fix


def test_cgroup_drivers_that_differ(hosts):
    judged = {"release": "2.27.0", "kubelet_cgroup_driver": "cgroupfs"}
    assert hosts.judge(**judged).only("cgroups", "error")
    assert hosts.judge(**judged, containerd_use_systemd_cgroup=False).is_clean()


def test_swap_counts_only_where_the_run_leaves_it_on(hosts):
    hosts.write("w1", "/proc/swaps", "Filename Type Size Used Priority\n/swapfile file 1024 0 -2\n")
    assert hosts.judge().is_clean()
    assert hosts.judge(tags=Tags(skipped=("preinstall",))).only("swap", "error")
    assert hosts.judge(kubelet_fail_swap_on=False).is_clean()
    assert hosts.judge(release=KUBEADM).only("swap", "info")
    hosts.join()
    assert hosts.judge("upgrade", KUBEADM).only("swap", "error")
    assert hosts.judge("upgrade", verify=True).only("swap", "error")
    hosts.kubelet("w1", flags="--fail-swap-on=false")
    assert hosts.judge("upgrade", KUBEADM).is_clean()


def test_swap_that_comes_back_at_boot(hosts):
    hosts.join()
    hosts.write(
        "w1", "/etc/fstab", "# /old none swap sw 0 0\n/dev/vda1 / ext4 defaults 0 1\n/swap.img none swap sw 0 0\n"
    )
    finding = hosts.judge("upgrade", KUBEADM).only("swap", "warning")
    hosts.run_fix("w1", finding.fix)
    assert hosts.judge("upgrade", KUBEADM).is_clean()
    assert "\n/dev/vda1" in hosts.path("w1", "/etc/fstab").read_text()


def test_selinux_that_would_enforce_over_files_without_labels(hosts):
    hosts.write("w1", "/etc/selinux/config", "SELINUX=disabled\n")
    hosts.system["w1"]["selinux"] = {"now": "disabled", "at_boot": "disabled"}
    assert hosts.judge().is_clean()
    assert "autorelabel" in hosts.judge(preinstall_selinux_state="enforcing").only("selinux", "warning").fix


def test_selinux_that_was_made_permissive_only_until_the_reboot(hosts):
    hosts.prepare("w1")
    hosts.write("w1", "/sys/fs/selinux/enforce", "0")
    hosts.write("w1", "/etc/selinux/config", "SELINUX=enforcing\nSELINUXTYPE=targeted\n")
    assert hosts.judge().is_clean()
    hosts.run_fix("w1", hosts.judge(release=KUBEADM).only("selinux", "warning").fix)
    assert hosts.judge(release=KUBEADM).is_clean()


def test_what_a_new_host_of_kubeadms_still_lacks(hosts):
    hosts.write("w1", "/proc/sys/net/ipv4/ip_forward", "0\n")
    assert hosts.judge().is_clean()
    assert hosts.judge(release=KUBEADM).only("prerequisite", "info")
    hosts.prepare("w1")
    assert hosts.judge(release=KUBEADM).only("prerequisite", "warning")
    hosts.write("w1", "/proc/sys/net/ipv4/ip_forward", "1\n")
    hosts.software["w1"]["missing_programs"] = ["conntrack"]
    assert (
        "conntrack" in hosts.judge(release=KUBEADM, belay_kube_version="1.31.4").only("prerequisite", "warning").message
    )
    assert hosts.judge(release=KUBEADM, belay_kube_version="1.33.4").is_clean()


def test_the_containerd_of_dockers_package(hosts):
    hosts.prepare("w1")
    hosts.write("w1", "/etc/containerd/config.toml", 'disabled_plugins = ["cri"]\nSystemdCgroup = true\n')
    assert hosts.judge().is_clean()
    hosts.run_fix("w1", hosts.judge(release=KUBEADM).only("prerequisite", "warning").fix)
    assert hosts.judge(release=KUBEADM).is_clean()


@pytest.mark.parametrize(
    ("config", "fires"),
    [
        ("version = 2\n  SystemdCgroup = false\n", True),
        ("version = 2\n", True),
        ("version = 3\n  SystemdCgroup = false\n", False),
        ("  SystemdCgroup = true\n", False),
    ],
)
def test_containerds_default_cgroup_driver_under_kubeadm(hosts, config, fires):
    hosts.prepare("w1")
    hosts.write("w1", "/etc/containerd/config.toml", config)
    assert hosts.judge(release=KUBEADM).found == ({("cgroups", "warning")} if fires else set())


def test_a_prepared_host_without_a_runtime_or_the_bridge_filter(hosts):
    hosts.unit("w1", "kubelet.service")
    assert "runtime" in hosts.judge(release=KUBEADM).only("prerequisite", "warning").message
    hosts.prepare("w1")
    hosts.write("w1", "/proc/sys/net/bridge/bridge-nf-call-iptables", "0\n")
    assert hosts.judge(release=KUBEADM, belay_kube_version="1.29.5").only("prerequisite", "warning")
    assert hosts.judge(release=KUBEADM, belay_kube_version="1.30.1").is_clean()


def test_verify_takes_a_kubelets_version_from_its_node(hosts):
    hosts.join("1.35.1")
    hosts.cgroup_v1("w1")
    node = hosts.put("/api/v1/nodes", "w1", status={"nodeInfo": {"kubeletVersion": "v1.34.3"}})
    assert hosts.judge("upgrade", KUBEADM, verify=True).is_clean()
    node["status"]["nodeInfo"]["kubeletVersion"] = "v1.35.1"
    assert hosts.judge("upgrade", KUBEADM, verify=True).of("cgroups")


def test_the_module_that_calicos_role_installs(hosts):
    assert hosts.judge(calico_wireguard_enabled=True).is_clean()
    assert hosts.judge(kube_network_plugin="flannel", flannel_backend_type="wireguard").only("kernel_module", "error")


def test_zram_that_comes_back_at_boot(hosts):
    hosts.join()
    hosts.write("w1", "/usr/lib/systemd/zram-generator.conf", "[zram0]\nzram-size = min(ram, 8192)\n")
    assert hosts.judge("upgrade", KUBEADM).is_clean()
    hosts.write("w1", "/usr/lib/systemd/system-generators/zram-generator", "")
    assert "dev-zram0.swap" in hosts.judge("upgrade", KUBEADM).only("swap", "warning").evidence[0]
    assert hosts.judge("upgrade", belay_checks=["host.swap"]).is_clean()
    for own in ("", "[zram0]\nmount-point = /var/tmp\n"):
        hosts.write("w1", "/etc/systemd/zram-generator.conf", own)
        assert hosts.judge("upgrade", KUBEADM).is_clean()


def test_a_swap_unit_counts_until_its_target_is_masked(hosts):
    hosts.join()
    hosts.write("w1", "/etc/systemd/system/swap.target.wants/var-swapfile.swap", "[Swap]\n")
    assert "mask swap.target" in hosts.judge("upgrade", KUBEADM).only("swap", "warning").fix
    hosts.path("w1", "/etc/systemd/system/swap.target").symlink_to("/dev/null")
    assert hosts.judge("upgrade", KUBEADM).is_clean()


def test_a_service_that_turns_swap_on_outlasts_kubesprays_role(hosts):
    hosts.unit("w1", "zramswap.service")
    assert hosts.judge().is_clean()
    hosts.write("w1", "/etc/systemd/system/multi-user.target.wants/zramswap.service", "")
    assert "mask swap.target zramswap.service" in hosts.judge().only("swap", "warning").fix
    assert hosts.judge(kubelet_fail_swap_on=False).is_clean()
    hosts.path("w1", "/etc/systemd/system/zramswap.service").symlink_to("/dev/null")
    assert hosts.judge().is_clean()


def test_modules_that_the_kernel_itself_refuses(hosts):
    hosts.write("w1", "/proc/cmdline", "ro module_blacklist=nouveau,sctp\n")
    assert hosts.judge().is_clean()
    hosts.write("w1", "/proc/cmdline", "ro module_blacklist=nouveau,vxlan\n")
    assert "module_blacklist" in hosts.judge().only("kernel_module", "error").evidence[0]
    hosts.write("w1", "/proc/cmdline", "ro\n")
    hosts.write("w1", "/proc/sys/kernel/modules_disabled", "1\n")
    hosts.write("w1", "/proc/modules", "".join(f"{name} 1 0\n" for name in MODULES if name != "vxlan"))
    assert "modules_disabled" in hosts.judge().only("kernel_module", "error").evidence[0]
    assert hosts.judge(calico_vxlan_mode="Never").is_clean()


def test_ipv6_that_is_not_forwarded(hosts):
    hosts.join()
    hosts.write("w1", "/proc/sys/net/ipv6/conf/all/forwarding", "0\n")
    assert hosts.judge("upgrade", KUBEADM).is_clean()
    hosts.config_map("kubeadm-config", "ClusterConfiguration", {"networking": {"podSubnet": "10.8.0.0/16,fd00::/56"}})
    finding = hosts.judge("upgrade", KUBEADM).only("prerequisite", "warning")
    # Many hosts have a file of that name, with other settings.
    assert "echo net.ipv6.conf.all.forwarding=1 >> /etc/sysctl.d/" in finding.fix


def test_the_settings_that_containerds_unit_names_as_on_flatcar(hosts):
    hosts.prepare("w1")
    unit = "Environment=CONTAINERD_CONFIG=/usr/share/containerd/config.toml\n"
    unit += "ExecStart=/usr/bin/containerd --config ${CONTAINERD_CONFIG}\n"
    hosts.write("w1", "/lib/systemd/system/containerd.service", f"[Service]\n{unit}")
    hosts.write("w1", "/usr/share/containerd/config.toml", "version = 2\noptions = { SystemdCgroup = true }\n")
    hosts.write("w1", "/etc/containerd/config.toml", "version = 2\n# SystemdCgroup = true\n")
    assert hosts.judge(release=KUBEADM).is_clean()
    drop_in = "[Service]\nEnvironment=CONTAINERD_CONFIG=/etc/containerd/config.toml\n"
    hosts.write("w1", "/etc/systemd/system/containerd.service.d/10-own.conf", drop_in)
    assert hosts.judge(release=KUBEADM).only("cgroups", "warning")


def test_only_containerd_1_has_the_wrong_driver_without_settings(hosts):
    hosts.prepare("w1")
    assert hosts.judge(release=KUBEADM).is_clean()
    hosts.write("w1", "/usr/bin/containerd-shim-runc-v1", "")
    assert hosts.judge(release=KUBEADM).only("cgroups", "warning")


@pytest.mark.parametrize(
    ("before", "after"),
    [('[\n  "cri",\n  "zfs",\n]', '[\n  \n  "zfs",\n]'), ("['zfs', 'io.containerd.grpc.v1.cri']", "['zfs', ]")],
)
def test_turning_the_cri_on_leaves_the_rest_of_containerds_settings(hosts, before, after):
    hosts.prepare("w1")
    text = '  disabled_plugins = {}\n[plugins."io.containerd.grpc.v1.cri"]\nSystemdCgroup = true\n'
    hosts.write("w1", "/etc/containerd/config.toml", text.format(before))
    hosts.run_fix("w1", hosts.judge(release=KUBEADM).only("prerequisite", "warning").fix)
    assert hosts.path("w1", "/etc/containerd/config.toml").read_text() == text.format(after)

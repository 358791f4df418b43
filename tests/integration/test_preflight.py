"""The installed collection in front of an installer, on three real API servers whose Secrets are under aescbc."""

import base64
import os
import shutil

import pytest
import yaml

from tests.lab import binaries, collection
from tests.lab.cluster import Lab, wait_for
from tests.lab.controller import FEW_CHECKS, Controller
from tests.lab.encryption import KEY_A, KEY_B, KEY_C, config, forms_of, provider

AESCBC = config(provider("aescbc", key=KEY_A))
CHANGE, STARTED = "encryption.provider_change", "INSTALLER STARTED"
exhaustive = pytest.mark.exhaustive
PINNED = {"kube_encryption_algorithm": "aescbc"}


@pytest.fixture(scope="module")
def shared_lab():
    with Lab(3, AESCBC) as lab:
        lab.api.create_secrets(20)
        yield lab


@pytest.fixture
def lab(shared_lab, controller):
    """With an inventory that leaves the algorithm to Kubespray's default. Changes to the hosts are undone."""
    controller.write_inventory(shared_lab.hosts, kube_encrypt_secret_data=True, belay_kubespray_version="2.30.0")
    files = {
        path: (path.read_bytes(), path.stat())
        for host in shared_lab.hosts
        for path in (host.manifest, host.config_file)
    }
    yield shared_lab
    for path, (content, before) in files.items():
        path.write_bytes(content)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def one_member(lab, controller):
    """For what more members would only slow down."""
    controller.write_inventory(lab.hosts[:1], kube_encrypt_secret_data=True, belay_kubespray_version="2.30.0")


def tree(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.suffix != ".log")
    return {path: path.lstat().st_mtime_ns for path in files}


def test_the_incident_is_blocked_and_its_fix_clears_it_and_nothing_is_changed(lab, controller):
    before = tree(controller.inventory.parent, *(host.root for host in lab.hosts))
    blocked = controller.preflight(controller.installer()).failed("Operation: upgrade (from upgrade-cluster.yml)")
    (finding,) = blocked.findings()
    assert (finding["id"], finding["subject"]) == (CHANGE, "cp1, cp2, cp3")
    assert "etcd holds 20 secrets under aescbc" in " ".join(finding["evidence"])
    assert "\n  Secrets are stored with aescbc, but this run would configure secretbox.\n" in blocked.output
    assert STARTED not in blocked.output
    assert controller.preflight(controller.installer(), "--check").failed().report == blocked.report

    fix = yaml.safe_load(finding["fix"].splitlines()[-1])
    passed = controller.preflight(controller.installer(), "belay.k8s.verify", **fix)
    assert passed.is_clean() and STARTED in passed.output and "Verify PASSED" in passed.output
    assert tree(controller.inventory.parent, *(host.root for host in lab.hosts)) == before


@pytest.mark.parametrize(
    "options",
    [
        ["--limit", "cp2"],
        ["--limit", "cp3,w1", "--tags", "kube-apiserver"],
        pytest.param(["--tags", "control-plane"], marks=exhaustive),
    ],
)
def test_the_installer_never_starts_under_limit_and_tags(lab, controller, options):
    assert STARTED not in controller.preflight(controller.installer(), *options, **FEW_CHECKS).failed(CHANGE).output


@pytest.mark.parametrize("options", [["--limit", "w1"], ["--tags", "coredns"], ["--skip-tags", "control-plane"]])
def test_a_run_that_leaves_the_file_alone_is_let_through(one_member, controller, options):
    assert controller.preflight(controller.installer(), *options).is_clean()


def test_members_outside_the_limit_are_read(lab, controller):
    lab.configure(config(provider("aescbc", key=KEY_B)), lab.hosts[2:])
    run = controller.preflight("--limit", "w1", **PINNED).failed()
    assert run.findings("encryption.unreadable")[0]["subject"] == "cp3"
    assert run.ids() == {"encryption.unreadable", "encryption.members_disagree", "encryption.not_loaded"}


def test_a_whole_preflight_starts_few_modules(lab, controller):
    """Their start is most of its time: two on each member, two for the API and etcd, and one on a worker."""
    run = controller.preflight(controller.installer(), "-vvv", **PINNED)
    assert run.is_clean() and run.output.count("host_read.py\n") == 2 * 3 + 2 + 1


def test_the_roles_in_a_serial_play_judge_once_and_leak_nothing(lab, controller):
    leak = "'k8s_cluster' not in groups and query('varnames', '^kube_encryption_res') == []"
    tasks = [
        {"ansible.builtin.assert": {"that": leak, "success_msg": STARTED}},
        {"ansible.builtin.import_role": {"name": "belay.k8s.verify"}},
    ]
    play = {
        "hosts": "kube_control_plane",
        "gather_facts": False,
        "serial": 1,
        "roles": ["belay.k8s.preflight"],
        "tasks": tasks,
    }
    playbook = controller.write("site.yml", [play])
    assert STARTED not in controller.play(playbook, **FEW_CHECKS).failed(CHANGE).output
    output = controller.play(playbook, **PINNED, **FEW_CHECKS).succeeded().output
    assert [output.count(words) for words in ("Preflight PASSED", STARTED, "Verify PASSED")] == [1, 3, 1]
    assert output.rindex(STARTED) < output.index("Verify PASSED")


def test_the_separate_command_for_an_older_kubespray(lab, controller):
    lab.configure(
        AESCBC.replace("apiserver.config.k8s.io/v1", "v1").replace("EncryptionConfiguration", "EncryptionConfig")
    )
    lines = [f"{host.name} ansible_connection=local belay_root={host.root}" for host in lab.hosts]
    text = "\r\n".join(
        [
            "[kube-master]",
            *lines,
            "[k8s-cluster:children]",
            "kube-master",
            "[all:vars]",
            "kube_encrypt_secret_data=True",
            f"ansible_python_interpreter={binaries.host_python()}",
            "",
        ]
    )
    controller.inventory = controller.write("old/hosts.ini", text)
    # For such a release, the lab's Kubernetes is far too new.
    arguments = ["-e", "belay_operation=upgrade belay_checks=encryption.*", "-e"]
    controller.preflight(*arguments, "belay_kubespray_version=v2.19.0").failed(
        CHANGE, "Kubespray 2.19.0 defaults to secretbox"
    )
    assert not controller.preflight(*arguments, "belay_kubespray_version=2.18").succeeded().ids("error")


def test_an_unreachable_member_blocks_until_it_is_lost_and_never_blocks_its_removal(lab, controller):
    dead = {"cp4": {"ansible_host": f"{lab.network}.99", "ansible_port": 1}}
    controller.write_inventory(
        lab.hosts[:1], others=dead, kube_encrypt_secret_data=True, belay_kubespray_version="2.30.0"
    )
    run = controller.preflight().failed(CHANGE, "cp4: it cannot be reached")
    assert run.check("encryption.members_disagree")["status"] == "unknown"
    assert not controller.preflight(**PINNED).failed("UNKNOWN, which stops the run").findings()
    assert controller.preflight("--limit", "w1").succeeded().report["status"] == "unknown"
    assert controller.preflight(belay_lost_hosts=["cp4"], **PINNED).is_clean()
    assert controller.preflight(
        controller.installer("remove-node.yml"), controller.installer("cluster.yml"), node="cp4", **PINNED
    ).is_clean()
    assert controller.preflight(belay_operation="remove_node", node="cp4").is_clean()


NEW_CHECK = """
from ..._base.errors import known
from ..._model.check import check
from ..._model.cluster import Part
from ..._model.finding import Finding, Severity


@check("site.namespaces", "Names one.", uses=[Part.NAMESPACES])
def namespaces(cluster, run):
    yield Finding(Severity.INFO, "API", f"The first is {min(known(cluster.namespaces))}.", [], "Nothing.")
"""


def test_a_check_is_one_new_file(one_member, controller, collections):
    extended = shutil.copytree(collections, controller.folder / "extended")
    controller.write(
        extended / "ansible_collections/belay/k8s/plugins/plugin_utils/_checks/site/namespaces.py", NEW_CHECK
    )
    controller.environment["ANSIBLE_COLLECTIONS_PATH"] = str(extended)
    (finding,) = controller.preflight(belay_checks="site.*").succeeded().findings()
    assert finding["message"] == "The first is default."
    assert (
        controller.preflight(belay_checks="site.*", belay_kubectl="/bin/false").check("site.namespaces")["status"]
        == "unknown"
    )


def test_no_key_is_in_any_output(lab, controller):
    lab.configure(config(provider("aescbc", key=KEY_A, key2=KEY_B)))
    lab.hosts[1].write(lab.hosts[1].config_file, AESCBC.replace("secret: ", "secret: [") + "\t")
    lab.hosts[2].write(
        lab.hosts[2].config_file, AESCBC.replace("name: key", "secret: key").replace("  secret: Y", "  name: Y")
    )
    controller.write(controller.credentials, KEY_C)
    info = {"belay.k8s.encryption_config_info": {"count_stored": True}, "register": "info"}
    tasks = [
        info,
        {"ansible.builtin.set_fact": {"kept": "{{ info }}", "cacheable": True}},
        {"ansible.builtin.debug": {"var": "hostvars[inventory_hostname]"}},
    ]
    playbook = controller.write("info.yml", [{"hosts": "kube_control_plane", "gather_facts": False, "tasks": tasks}])
    cache, log = controller.folder / "facts", controller.folder / "ansible.log"
    environment = {
        "ANSIBLE_CACHE_PLUGIN": "jsonfile",
        "ANSIBLE_CACHE_PLUGIN_CONNECTION": str(cache),
        "ANSIBLE_LOG_PATH": str(log),
        "ANSIBLE_PIPELINING": "false",
    }
    run = controller.preflight(
        playbook, "belay.k8s.verify", "-vvv", "--diff", environment=environment, belay_fail_on="never", **PINNED
    ).succeeded()
    assert "encryption.config_invalid" in run.ids() and len(list(cache.iterdir())) == 3
    written = [path for path in controller.folder.rglob("*") if path.is_file() and path != controller.credentials]
    everything = run.output + "".join(path.read_text(errors="replace") for path in written)
    assert "sha256:" in everything
    assert [form for key in (KEY_A, KEY_B, KEY_C) for form in forms_of(key) if form in everything] == []
    assert base64.b64encode(lab.hosts[0].config_file.read_bytes()).decode()[:80] not in everything


@pytest.mark.parametrize("setting", ["ANSIBLE_DEBUG", "ANSIBLE_KEEP_REMOTE_FILES"])
def test_keys_are_not_read_where_ansible_would_expose_them(lab, controller, setting):
    run = controller.preflight(environment={setting: "1"})
    assert run.status != 0 and f"{setting} is on" in run.output and "AnsiballZ_host_read" not in run.output


def test_a_file_past_the_limits_is_refused_and_blocks(lab, controller):
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    lab.configure(bomb, lab.hosts[:1])
    lab.configure(AESCBC + "#" * 2**20, lab.hosts[1:2])
    controller.preflight(**PINNED).failed("limit of 100,000 values", "limit of 1 MiB")


def test_kubeadm_would_drop_the_flag_and_the_fix_clears_it(lab, controller):
    controller.write_inventory(lab.hosts[:1], group="control_plane", belay_operation="upgrade")
    before = lab.kubeadm_api_server()
    lab.set_kubeadm_api_server({})
    (finding,) = controller.preflight().failed("Installer: kubeadm").findings()
    lab.set_kubeadm_api_server(yaml.safe_load(finding["fix"].partition("\n")[2])["apiServer"])
    assert finding["id"] == "encryption.flag_dropped" and lab.kubeadm_api_server() == before
    assert controller.preflight().is_clean()


# Other tests run on 2.16 and 2.18.
USUAL_INSTALLS = {("2.15", "git"), ("newest", "tarball")}


@pytest.mark.parametrize(
    ("core", "source"),
    [
        pytest.param(core, source, marks=[] if (core, source) in USUAL_INSTALLS else [exhaustive])
        for core in binaries.CORES
        for source in ("git", "tarball")
    ],
)
def test_it_installs_and_runs_on_each_ansible_core(lab, tmp_path, core, source):
    tools = binaries.ansible_core(core)
    if source == "git":
        address, extra = collection.commit_all(collection.copy_of_checkout(tmp_path / "repository")), {}
    else:
        address, extra = collection.build(tmp_path), PINNED
    collection.galaxy("install", "-p", tmp_path / "installed", address, tools=tools)
    controller = Controller(tmp_path / "operator", tmp_path / "installed", tools)
    controller.write_inventory(lab.hosts[:1], belay_kubespray_version="2.30.0")
    controller.write(
        "inventory/group_vars/k8s_cluster.yml",
        {"kube_encrypt_secret_data": "{{ kube_config_dir == '/etc/kubernetes' }}"},
    )
    run = controller.preflight(controller.installer(), **extra)
    assert run.is_clean() if extra else run.failed().ids() == {CHANGE}
    assert "DEPRECATION" not in run.output and not controller.credentials.parent.exists()


def test_it_runs_on_a_host_with_python_3_6(lab, controller, collections):
    old = Controller(controller.folder, collections, binaries.ansible_core("2.16"))
    assert old.preflight(ansible_python_interpreter=str(binaries.python("3.6")), **PINNED).is_clean()
    assert (
        "Plan"
        in old.play("belay.k8s.migrate_encryption", "--check", ansible_python_interpreter=str(binaries.python("3.6")))
        .succeeded()
        .output
    )


@pytest.fixture
def servers_down(lab):
    for host in lab.hosts:
        host.stop()
    yield
    lab.configure(AESCBC)
    lab.restart()


def test_with_every_api_server_down_files_and_etcd_still_give_their_verdict(lab, servers_down, controller):
    run = controller.preflight().failed(CHANGE, "etcd holds 20 secrets")
    assert [run.check(f"encryption.{name}")["status"] for name in ("unreadable", "not_loaded")] == ["passed", "unknown"]

    lab.configure(config(provider("aescbc", renamed=KEY_A)))
    controller.play("belay.k8s.verify", belay_checks=["encryption.*"]).failed(
        "encryption.unreadable", "the file has that key, but as aescbc key 'renamed'"
    )
    lab.restart(lab.hosts[:1], wait=False)
    wait_for("failure to decrypt", lambda: "no matching key was found" in lab.hosts[0].log())
    assert not lab.hosts[0].client.is_ready()


def test_the_report_names_what_a_change_ticket_needs(lab, one_member, controller, tmp_path):
    variables = {**PINNED, "cluster_name": "shop.example", "kube_version": "1.35.0", "belay_operation": "upgrade"}
    report = controller.preflight(belay_checks=[CHANGE], **variables).report
    named = [report["cluster"], *report["inventory"], *report["present_versions"], report["target_version"]]
    assert named == ["shop.example", str(controller.inventory), lab.version, "1.35.0"]
    page = next(tmp_path.rglob("report.html")).read_text()
    assert all(text in page for text in named)

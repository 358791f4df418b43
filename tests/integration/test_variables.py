"""Kubespray's variables are judged as it will read them. The hosts here are only files."""

import subprocess

import pytest

from tests.lab import binaries
from tests.lab.encryption import KEY_A, KEY_B, config, provider

CHANGE = "encryption.provider_change"
PATH = "/etc/kubernetes/ssl/secrets_encryption.yaml"
MANIFEST = {
    "spec": {
        "containers": [
            {
                "image": "kube-apiserver:v1.33.4",
                # Nothing listens on this port.
                "command": ["kube-apiserver", f"--encryption-provider-config={PATH}", "--secure-port=1"],
                "volumeMounts": [{"name": "certs", "mountPath": "/etc/kubernetes/ssl"}],
            }
        ],
        "volumes": [{"name": "certs", "hostPath": {"path": "/etc/kubernetes/ssl"}}],
    }
}
DEFAULTS = {
    "kube_config_dir": "/etc/kubernetes",
    "kube_cert_dir": "{{ kube_config_dir }}/ssl",
    "kube_version": "1.33.5",
    "kube_encrypt_secret_data": False,
    "kube_encryption_algorithm": "aesgcm",
    "kube_encryption_resources": ["secrets"],
    "kube_encrypt_token": "{{ lookup('password', inventory_dir + '/made.creds length=32') }}",
    "kube_kubeadm_apiserver_extra_args": {},
    "apiserver_extra_volumes": {},
    "only_in_this_fork": "aescbc",
}


@pytest.fixture
def site(controller):
    """An aescbc cluster. Returns a function that writes the variables of k8s_cluster, a run-time group."""
    controller.write("cp1/etc/kubernetes/manifests/kube-apiserver.yaml", MANIFEST)
    controller.write(f"cp1{PATH}", config(provider("aescbc", key=KEY_A)))
    host = {
        "ansible_connection": "local",
        "ansible_python_interpreter": binaries.host_python(),
        "belay_root": str(controller.folder / "cp1"),
    }
    # The releases here do not fit the host's Kubernetes, which the upgrade checks would report.
    controller.write_inventory([], others={"cp1": host}, belay_checks=["encryption.*"])

    def set_variables(text="", release="belay_kubespray_version: 2.30"):
        controller.write("inventory/group_vars/k8s_cluster/cluster.yml", f"{release}\n{text}\n")

    return set_variables


def checkout(controller, folder):
    """The layout of a Kubespray checkout, as a fork with defaults of its own."""
    controller.write(f"{folder}/roles/kubespray_defaults/defaults/main/main.yml", DEFAULTS)
    controller.write(f"{folder}/galaxy.yml", {"version": "2.29.1"})
    controller.installer(f"{folder}/playbooks/upgrade_cluster.yml")
    return controller.write(f"{folder}/upgrade-cluster.yml", [{"import_playbook": "playbooks/upgrade_cluster.yml"}])


def vaulted(controller, name, value):
    password = controller.write("password", "open")
    command = [
        controller.tools / "ansible-vault",
        "encrypt_string",
        "--vault-password-file",
        password,
        "--name",
        name,
        value,
    ]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("True", {CHANGE}),
        ('"yes"', {CHANGE}),
        ('"false"', {CHANGE, "encryption.variable_misread"}),
        ("false", {"encryption.flag_dropped"}),
        ("\"{{ 'no' | bool }}\"", {"encryption.flag_dropped"}),
    ],
)
def test_the_switch_as_people_type_it(site, controller, value, expected):
    site(f"kube_encrypt_secret_data: {value}")
    run = controller.preflight()
    assert run.ids() == expected and "Kubespray 2.30.0" in run.output


def test_extra_vars_outrank_the_inventory_and_bad_values_are_named(site, controller):
    site("kube_encrypt_secret_data: true\nkube_encryption_algorithm: aescbc")
    run = controller.preflight("-e", "kube_encryption_algorithm=AESCBC kube_encryption_resources=secrets")
    run.failed("Did you mean aescbc?", "not a list of names")


def test_a_vaulted_value(site, controller):
    site("kube_encrypt_secret_data: true\n" + vaulted(controller, "kube_encryption_algorithm", "aescbc"))
    assert not controller.preflight("--vault-password-file", "password").succeeded().findings()
    controller.preflight().failed("kube_encryption_algorithm cannot be resolved: it is vaulted")


def test_no_lookup_with_side_effects_runs(site, controller):
    made = controller.folder / "made"
    lookup = f"lookup('pipe', 'touch {made}; echo aescbc')"
    site('kube_encrypt_secret_data: true\nkube_encryption_algorithm: "{{ ' + lookup + ' }}"')
    controller.preflight().failed("uses the lookup 'pipe'")
    assert not made.exists()
    assert not controller.preflight(belay_allowed_lookups=["pipe", "password"]).succeeded().findings()
    assert made.exists() and not controller.credentials.parent.exists()


@pytest.mark.parametrize(
    ("content", "expected"), [(KEY_A + b"\r\n", set()), (KEY_B + b"\n", {"encryption.credentials_mismatch"})]
)
def test_the_credentials_file_is_read_as_the_lookup_would(site, controller, content, expected):
    site("kube_encrypt_secret_data: true\nkube_encryption_algorithm: aescbc")
    controller.write(controller.credentials, content)
    assert controller.preflight().succeeded().ids() == expected


def test_the_checkout_on_the_command_line_gives_the_defaults_and_its_group_vars(site, controller):
    site("kube_encrypt_secret_data: true", release="")
    playbook = checkout(controller, "kubespray")
    controller.preflight(playbook).failed("Kubespray 2.29.1 defaults to aesgcm", "which holds upgrade-cluster.yml")
    controller.write("kubespray/playbooks/group_vars/all.yml", {"kube_encryption_algorithm": "{{ only_in_this_fork }}"})
    assert not controller.preflight(playbook).succeeded().findings()
    assert not (controller.folder / "inventory/made.creds").exists()


def test_a_wrappers_own_group_vars_do_not_reach_the_installer_but_its_import_vars_do(site, controller):
    site("kube_encrypt_secret_data: true", release="")
    checkout(controller, "vendor")
    controller.write("group_vars/all.yml", {"kube_encryption_algorithm": "aescbc"})
    guard = {"hosts": "all", "gather_facts": False, "roles": ["belay.k8s.preflight"]}
    installer = {"ansible.builtin.import_playbook": "{{ playbook_dir }}/vendor/upgrade-cluster.yml"}
    controller.play(controller.write("cluster.yml", [guard, installer])).failed(CHANGE, "Operation: upgrade")
    controller.play(
        controller.write("cluster.yml", [guard, {**installer, "vars": {"kube_encryption_algorithm": "aescbc"}}])
    ).succeeded()


def test_the_tags_and_conditions_of_a_wrappers_imports(site, controller):
    site("kube_encrypt_secret_data: true")
    guard, cluster = (
        {"import_playbook": "belay.k8s.preflight"},
        {"import_playbook": controller.installer("sub/cluster.yml")},
    )
    reset = {"import_playbook": controller.installer("sub/reset.yml")}
    controller.play(controller.write("site.yml", [guard, {**cluster, "tags": "install"}]), "--tags", "install").failed(
        CHANGE
    )
    controller.play(controller.write("site.yml", [guard, {**reset, "when": "wipe is defined"}, cluster])).failed(CHANGE)
    assert controller.play(controller.write("site.yml", [guard, reset, cluster])).is_clean()


def test_the_variables_of_the_installers_own_play_outrank_the_inventory(site, controller):
    site("kube_encrypt_secret_data: true\nkube_encryption_algorithm: aescbc")
    play = {
        "hosts": "all",
        "gather_facts": False,
        "vars": {"kube_encryption_algorithm": "aesgcm"},
        "roles": ["belay.k8s.preflight"],
    }
    controller.play(controller.write("cluster.yml", [play])).failed("would configure aesgcm")


def test_a_patch_keeps_the_flag_only_if_kubespray_applies_it(site, controller):
    site()
    patch = {"spec": {"containers": [{"command": [f"--encryption-provider-config={PATH}"]}]}}
    controller.write("cp1/etc/kubernetes/patches/kube-apiserver0+strategic.yaml", patch)
    controller.preflight(controller.installer()).failed("encryption.flag_dropped")
    assert not controller.preflight(controller.installer(), kubeadm_patches=[{"patch": patch}]).succeeded().findings()


def test_kubespray_as_an_installed_collection(site, controller):
    site("kube_encrypt_secret_data: true", release="")
    checkout(controller, "more/ansible_collections/kubernetes_sigs/kubespray")
    controller.environment["ANSIBLE_COLLECTIONS_PATH"] += f":{controller.folder / 'more'}"
    controller.preflight("kubernetes_sigs.kubespray.upgrade_cluster").failed("Operation: upgrade", "defaults to aesgcm")


def test_what_cannot_be_resolved_is_unknown_and_blocks(site, controller):
    site("kube_encrypt_secret_data: true", release="")
    controller.preflight().failed("kube_encryption_algorithm is not set, and its default depends on the release")
    site('kube_encrypt_secret_data: true\nkube_encryption_algorithm: "{{ not_bundled }}"')
    assert controller.preflight().failed("'not_bundled' is undefined").check(CHANGE)["status"] == "unknown"


def test_a_newer_release_uses_the_nearest_data_and_says_so(site, controller):
    site("kube_encrypt_secret_data: true", release="belay_kubespray_version: v2.99.0")
    controller.preflight().failed(CHANGE, "Kubespray 2.99.0 is newer than belay.k8s knows")


@pytest.mark.parametrize(
    ("extra", "complaint"),
    [
        ({"belay_wavers": []}, "Did you mean belay_waivers?"),
        ({"belay_checks": "encryption.provider"}, "Did you mean encryption.provider_change?"),
        ({"belay_operation": "upgrde"}, "Did you mean upgrade?"),
        ({"belay_kubespray_version": "2.17"}, "knows 2.18.0 and later"),
        ({"belay_kubespray_dir": "/"}, "has no roles/kubespray_defaults"),
        ({"belay_timeout": "soon"}, "belay_timeout must be"),
        ({"belay_root": "/no/such/folder"}, "which is not a folder"),
    ],
)
def test_bad_settings_are_refused_before_the_installer(site, controller, extra, complaint):
    site()
    assert "INSTALLER" not in controller.preflight(controller.installer(), **extra).failed(complaint).output


def test_a_host_that_answers_but_runs_no_module_is_not_taken_for_dead(site, controller):
    site()
    run = controller.preflight(ansible_python_interpreter="/no/python").failed("UNKNOWN, which stops the run")
    assert "belay_lost_hosts" not in run.output and "/no/python" in run.output


def test_a_first_install(site, controller):
    site("kube_encrypt_secret_data: true")
    run = controller.preflight(belay_root=str(controller.folder / "w1"))
    assert run.is_clean() and "a first install" in run.output
    assert run.check("encryption.unreadable")["status"] == "not_applicable" and not controller.credentials.exists()

    controller.write("w1/var/lib/etcd/member/wal", "")
    controller.inventory.write_text(controller.inventory.read_text().replace("kube_node:", "etcd:"))
    run = controller.preflight(belay_root=str(controller.folder / "w1")).succeeded()
    assert run.ids("warning") == {"encryption.credentials_mismatch"} and "etcd has a data folder on w1" in run.text

"""A snapshot is saved from a real cluster, which then goes away."""

import json
import shutil
import subprocess
import tarfile

import pytest

from tests.lab import binaries, collection, serving
from tests.lab.cluster import Lab
from tests.lab.controller import Controller
from tests.lab.encryption import KEY_A, config, forms_of, provider
from tests.lab.idle_webhook import ADMISSION, WEBHOOK

INVENTORY = {
    "kube_encrypt_secret_data": True,
    "kube_encryption_algorithm": "aescbc",
    "belay_kubespray_version": "2.30.0",
}
RULES = [
    {
        "id": "site.one_replica",
        "expression": "deployments[?replicas < `2`]",
        "severity": "warning",
        "message": "One.",
        "fix": "Add.",
    },
    {
        "id": "site.bin",
        "expression": "variables.bin_dir != '/usr/local/bin'",
        "variables": ["bin_dir"],
        "message": "No.",
        "fix": "Undo.",
    },
]


@pytest.fixture(scope="module")
def taken(tmp_path_factory, collections):
    controller = Controller(tmp_path_factory.mktemp("taken"), collections, binaries.ansible_core(binaries.DEFAULT_CORE))
    with Lab(1, config(provider("aescbc", key=KEY_A))) as lab:
        lab.api.create_secrets(3)
        approver = serving.workload()
        approver["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "PASSWORD", "value": "hunter2"}]
        lab.api.ok("POST", "/apis/apps/v1/namespaces/kube-system/deployments", approver)
        lab.api.ok("POST", ADMISSION, {"metadata": {"name": "widgets"}, "webhooks": [WEBHOOK]})
        extra = {"extraEnvs": [{"name": "HTTPS_PROXY", "value": "http://me:hunter2@127.0.0.1:1"}]}
        lab.set_kubeadm_api_server(lab.kubeadm_api_server() | extra)
        controller.write_inventory(lab.hosts, **INVENTORY, belay_site_rules=RULES)
        path = controller.folder / "snapshot.json"
        run = controller.preflight(belay_save_snapshot=str(path)).succeeded()
        private = (
            lab.authority.key_pem.splitlines()[1].decode(),
            lab.kubeconfig.read_text().rpartition("key-data: ")[2][60:100],
        )
    return controller, path, run, private


def test_it_holds_no_secret(taken):
    controller, path, _run, private = taken
    texts = [it.read_text() for it in (path, *controller.report_file.parent.iterdir())]
    assert len(texts) == 7 and not [it for it in ("hunter2", *forms_of(KEY_A), *private) if it in "".join(texts)]
    assert json.loads(texts[0])["facts"]["stored"][0]["count"] == 3


def test_it_gives_the_same_verdict_with_no_cluster(taken):
    controller, path, live, _private = taken
    again = controller.preflight(belay_from_snapshot=str(path), ansible_python_interpreter="/no/python").succeeded()
    assert live.ids() == {"site.one_replica"} and "No host was contacted" in again.text
    assert [again.report[key] for key in ("checks", "findings")] == [live.report[key] for key in ("checks", "findings")]


def test_it_is_judged_against_another_inventory_and_operation(taken):
    controller, path, _live, _private = taken
    changes = {"kube_encryption_algorithm": "secretbox", "bin_dir": "/opt/bin", "belay_operation": "upgrade"}
    run = controller.preflight(belay_from_snapshot=str(path), **changes).failed()
    assert run.ids("error") == {"encryption.provider_change", "site.bin"}
    assert not [check for check in run.report["checks"] if check["status"] == "unknown"]


def test_it_has_what_the_next_minor_needs(taken):
    controller, path, _live, _private = taken
    later = {"belay_operation": "upgrade", "belay_kubespray_version": "2.31.0", "belay_checks": ["upgrade.*"]}
    run = controller.preflight(belay_from_snapshot=str(path), **later)
    assert run.report["target_version"] == "1.35.4"
    assert run.check("upgrade.removed_api")["status"] == "passed", run.output


def test_the_tarball_holds_only_what_users_need_and_all_of_it_is_documented(tmp_path, controller):
    with tarfile.open(collection.build(tmp_path)) as tarball:
        names = tarball.getnames()
    assert {name.partition("/")[0] for name in names} == {
        *"CHANGELOG.rst COPYING FILES.json MANIFEST.json README.md requirements.txt".split(),
        *"changelogs docs examples meta playbooks plugins roles".split(),
    }
    assert not [name for name in names if "__pycache__" in name]
    for kind, folder in (("module", "plugins/modules"), ("role", "roles")):
        wanted = {f"belay.k8s.{path.stem}" for path in (collection.CHECKOUT / folder).glob("[a-z]*")}
        argv = [shutil.which("ansible-doc", path=controller.tools), "--json", "-t", kind, *wanted]
        shown = subprocess.run(
            argv, env=controller.environment, stdin=subprocess.DEVNULL, capture_output=True, check=True
        )
        assert set(json.loads(shown.stdout)) == wanted

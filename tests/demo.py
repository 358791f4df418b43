"""`make demo`: a plan, a stopped run and a migration on a real control plane, on loopback, which is then removed."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.lab import collection, kubespray, stand_in
from tests.lab.cluster import Lab
from tests.lab.controller import Controller
from tests.lab.encryption import KEY_A, config, provider
from tests.lab.rehearsals import kubespray_tools, os_release

RELEASE = "v2.30.0"
SITE = "inventory/group_vars/all/site.yml"
# The hosts have no programs but the API server, so a plan of the whole run would install all the others.
KUBELET_ONLY = ("--tags", "kubelet")
PINNED = {"kube_encryption_algorithm": "aescbc"}


def say(text):
    print(f"\n\n=== {text}\n", flush=True)


def play(controller, *playbooks, passes):
    print("$ ansible-playbook -i inventory/hosts.ini", *playbooks, flush=True)
    process = controller.start(*playbooks)
    for line in process.stdout:
        print(line, end="", flush=True)
    if (process.wait() == 0) != passes:
        sys.exit("The demo did not go as it should.")


def use_stand_in(controller, lab):
    say("The installer is a small stand-in for Kubespray. Set KUBESPRAY_DIR to a clone to see the real one")
    # It installs no etcd.
    controller.write(controller.inventory, "[kube_control_plane]\ncp[1:3]\n[kube_node]\ncp[1:3]\n")
    stand_in.write_checkout(controller, lab.version)
    stand_in.write_kubelet_config(lab.hosts)


def use_kubespray(controller, lab, clone):
    say(f"The installer is Kubespray {RELEASE}, from {clone}. Giving the hosts its kubelet's files")
    try:
        checkout = kubespray.export(Path(clone), RELEASE, controller.folder / "kubespray", keep_links=True)
    except subprocess.CalledProcessError:
        sys.exit(f"KUBESPRAY_DIR is {clone}, which is not a clone of Kubespray with the tag {RELEASE}.")
    controller.tools = kubespray_tools(checkout)
    controller.environment["PYTHONDONTWRITEBYTECODE"] = ""
    for host in lab.hosts:
        host.write("/etc/os-release", os_release("ubuntu-2404"))
        # With only the kubelet's tag, the run needs what an earlier one has downloaded.
        host.write(f"/tmp/releases/kubelet-{lab.version}-amd64", "")
    controller.play("belay.k8s.plan", *KUBELET_ONLY).succeeded()
    for change in json.loads((controller.report_file.parent / "plan.json").read_bytes())["changes"]:
        if change["diff"].startswith("--- /dev/null"):
            text = "".join(f"{line[1:]}\n" for line in change["diff"].splitlines()[3:] if line[0] == "+")
            for host in (host for host in lab.hosts if host.name in change["hosts"]):
                host.write(change["target"], text)
                host.path(change["target"]).chmod(0o600)


def main():
    say("Starting etcd and three API servers, with 25 Secrets under aescbc, as Kubespray 2.18 leaves them")
    with tempfile.TemporaryDirectory() as folder, Lab(3, config(provider("aescbc", key=KEY_A))) as lab:
        lab.api.create_secrets(25)
        stand_in.register_nodes(lab)
        controller = Controller(Path(folder), collection.install(Path(folder, "collections")))
        shutil.copytree(collection.CHECKOUT / "examples/inventory", controller.inventory.parent)
        controller.inventory = controller.inventory.with_name("hosts.ini")
        controller.write(controller.credentials, KEY_A)
        for host in lab.hosts:
            controller.write(f"inventory/host_vars/{host.name}.yml", {**host.variables(), "ip": host.advertised})
        # These hosts have no kubelet and no network, so the checks of those are left out.
        settings = {"belay_kubespray_dir": "kubespray", "belay_checks": ["encryption.*", "installer.*"]}
        settings.update(kube_version=lab.version, belay_plan_fail_on_findings=True)
        controller.write("inventory/group_vars/all/demo.yml", settings)
        controller.write(SITE, PINNED)
        if clone := os.environ.get("KUBESPRAY_DIR"):
            use_kubespray(controller, lab, clone)
        else:
            use_stand_in(controller, lab)
        # Either installer is only rehearsed, since its hosts would be this machine.
        installer = controller.installer("say-started.yml")

        say("1. A plan. The inventory now has kubelet_max_pods: 150")
        controller.write(SITE, {**PINNED, "kubelet_max_pods": 150})
        play(controller, "belay.k8s.plan", *KUBELET_ONLY, passes=True)
        if "+maxPods: 150" not in (controller.report_file.parent / "plan.md").read_text():
            sys.exit("The plan lacks that edit.")

        say(f"2. A stopped run. kube_encryption_algorithm is left to its default. {installer} takes the run's place")
        controller.write(SITE, {})
        play(controller, "belay.k8s.preflight", installer, passes=False)

        before = dict(lab.stored_prefixes())
        say(f"3. A migration to that default, secretbox, after which the run starts. etcd holds {before}")
        play(controller, "belay.k8s.migrate_encryption", passes=True)
        play(controller, "belay.k8s.preflight", installer, passes=True)
        say(f"Secrets in etcd, as etcdctl counts them. Before: {before}. After: {dict(lab.stored_prefixes())}")


if __name__ == "__main__":
    main()

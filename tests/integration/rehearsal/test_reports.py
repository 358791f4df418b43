"""Kinds of failures that public reports showed, and that only a rehearsal finds."""

import json

from tests.lab.rehearsals import CONTROL_PLANE, ETCD, WORKER, kubespray_tools, write_images

APART = {"e1": [ETCD], "cp1": [CONTROL_PLANE, "k8s_cluster"], "w1": [WORKER, "k8s_cluster"]}
UNSEEN = "installer.variable_unseen"
LACKING = ("installer.file_missing", "installer.unit_missing")


def test_each_kind_beside_its_near_misses(judge, controller):
    def once(name, *conditions):
        return {"name": name, "command": "work", "run_once": True, "when": list(conditions)}

    tasks = [
        once("Needed", "plugin == 'mesh'"),
        once("Off for all", "tuned", "false"),
        once("For another host", "inventory_hostname == 'w1' and shade == 'dark'"),
        {"command": "work", "when": "of_each_host"},
        {"package": {"name": ["curl", "{{ bindings }}"], "state": "present"}},
        {"package": {"name": "nfs-utils", "state": "absent"}},
        {"package": {"name": "iputils"}, "ignore_errors": True},
        {"package": {"name": "libseccomp"}, "when": "plugin == 'other'"},
        {"get_url": {"url": "https://files.example.test/tool", "dest": "/srv/tool"}, "tags": "download"},
        {"copy": {"src": "/srv/tool", "dest": "/usr/local/bin/tool", "remote_src": True}},
        {"service": {"name": "{{ network }}", "state": "restarted"}},
        {"file": {"path": "/proc/1/cache", "state": "directory"}, "delegate_to": "localhost", "become": True},
    ]
    defaults = {"plugin": "flat", "tuned": False, "shade": "light", "of_each_host": False, "bindings": "python-apt"}
    defaults["network"] = "networking"
    controller.write("image/lib/systemd/system/systemd-networkd.service", "")
    of_nodes = {"plugin": "mesh", "tuned": True, "shade": "dark", "of_each_host": True}
    controller.write("inventory/group_vars/k8s_cluster.yml", of_nodes)
    plays = [{"hosts": "etcd:k8s_cluster", "gather_facts": False, "roles": ["kubespray_defaults"], "tasks": tasks}]
    checks = [UNSEEN, "installer.package_missing", "installer.controller", *LACKING]

    run = judge(plays, defaults, None, "--skip-tags=download", hosts=APART, belay_checks=checks)
    assert run.ids() == {UNSEEN, "installer.package_missing", *LACKING}, run.output
    assert "select the tag download" in run.findings("installer.file_missing")[0]["fix"]
    (unseen,), (package,) = run.findings(UNSEEN), run.findings("installer.package_missing")
    assert unseen["subject"] == "plugin" and "e1 judges" in json.dumps(unseen)
    assert "python-apt" in package["message"] and "python3-apt" in package["fix"]

    variables = {"plugin": "mesh", "bindings": "python3-apt", "network": "systemd-networkd"}
    mended = judge(plays, defaults, variables, hosts=APART, belay_checks=checks)
    assert mended.is_clean()


def test_dedicated_etcd_hosts_do_not_see_the_network_plugin(controller, whole_checkout):
    checkout = whole_checkout("v2.31.0")
    controller.tools = kubespray_tools(checkout)
    controller.environment["PYTHONDONTWRITEBYTECODE"] = ""
    write_images(controller, APART, "ubuntu-2204")
    for path in (checkout / "inventory/sample/group_vars").rglob("*.yml"):
        controller.write("inventory" / path.relative_to(checkout / "inventory/sample"), path.read_bytes())
    controller.write("inventory/group_vars/k8s_cluster/site.yml", {"kube_network_plugin": "flannel"})
    run = controller.preflight(belay_kubespray_dir=str(checkout), belay_checks=["installer.*"])
    assert [(one["id"], one["subject"]) for one in run.findings()] == [(UNSEEN, "kube_network_plugin")], run.output

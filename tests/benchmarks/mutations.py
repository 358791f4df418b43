"""Mutates Kubespray's documented variables one at a time, and counts the failures that name the variable."""

import argparse
import json
import os
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.lab import collection, kubespray
from tests.lab.controller import Controller
from tests.lab.rehearsals import CONTROL_PLANE, ETCD, HELPERS, WORKER, kubespray_tools, write_images

GOAL = 0.95
# The features that are on, so that their variables are read.
SETTINGS = {
    **dict.fromkeys(
        """helm_enabled metrics_server_enabled cert_manager_enabled local_path_provisioner_enabled registry_enabled
        local_volume_provisioner_enabled metallb_enabled kube_proxy_strict_arp kubernetes_audit kube_encrypt_secret_data
        kube_oidc_auth kube_reserved system_reserved ntp_enabled ntp_manage_config auto_renew_certificates""".split(),
        True,
    ),
    "kube_oidc_url": "https://login.example.test",
    "kube_oidc_client_id": "kubernetes",
    "loadbalancer_apiserver": {"address": "198.18.9.9", "port": 6443},
    "upstream_dns_servers": ["192.0.2.53"],
    "apiserver_extra_volumes": [{"name": "oidc", "hostPath": "/etc/oidc", "mountPath": "/etc/oidc"}],
    "metallb_config": {"address_pools": {"main": {"ip_range": ["198.18.8.0/24"]}}, "layer2": ["main"]},
}


def documented(checkout):
    """Return the variables of the sample inventory, also those in comments, and those that the manual sets or lists."""
    paths = [*(checkout / "inventory/sample/group_vars").rglob("*.yml"), *(checkout / "docs").rglob("*.md")]
    text = "\n".join(path.read_text() for path in paths)
    return set(re.findall(r"(?m)^(?:# ?)?([a-z]\w+):", text)) | set(re.findall(r"[*`]([a-z]+_\w+)[*`]", text))


def wrong_type(value):
    if isinstance(value, list):
        return {"key": "value"} if value and isinstance(value[0], dict) else "a, b"
    return ["a", "b"] if isinstance(value, (dict, str)) else "many"


def without_a_key(value, chooser):
    if isinstance(value, list):
        return [without_a_key(value[0], chooser), *value[1:]]
    lost = chooser.choice(sorted(value))
    return {key: item for key, item in value.items() if key != lost}


def misspelt(name, chooser):
    place = chooser.choice([index for index, letter in enumerate(name) if letter.isalpha()])
    return name[:place] + name[place + 1 :]


def mutations(values, chooser):
    for name, value in sorted(values.items()):
        changed = {"wrong type": {name: wrong_type(value)}}
        mapping = value[0] if isinstance(value, list) and value else value
        if isinstance(mapping, dict) and mapping:
            changed["missing key"] = {name: without_a_key(value, chooser)}
        if name.endswith("_version"):
            changed["unknown version"] = {name: re.sub(r"\d+$", "99", str(value))}
        # A variable that was not set keeps its default, whatever is set beside it.
        if name in SETTINGS:
            changed["misspelt name"] = {misspelt(name, chooser): value}
        yield from ({"name": name, "kind": kind, "variables": variables} for kind, variables in changed.items())


def rehearse_each(controller, checkout, listed):
    folder = controller.write("mutations/mutations.json", json.dumps(listed)).parent
    settings = {"belay_kubespray_dir": str(checkout), "mutations_folder": str(folder), **SETTINGS}
    controller.play(HELPERS / "mutate.yml", **settings).succeeded()
    results = [json.loads(path.read_text()) for path in folder.glob("result-*.json")]
    assert len(results) == len(listed)
    return json.loads((folder / "values.json").read_text()), results


def warned_of(controller, checkout, names, chooser):
    """Return how many misspelt names get a warning with the right one."""
    meant = {misspelt(name, chooser): name for name in sorted(names)}
    controller.write("inventory/group_vars/all.yml", dict.fromkeys(meant, "x"))
    run = controller.preflight(belay_kubespray_dir=str(checkout), belay_checks=["installer.variable_misspelt"])
    return sum(finding["fix"] == f"Rename it to {meant[finding['subject']]}." for finding in run.findings())


def main(release, every):
    with tempfile.TemporaryDirectory() as folder:
        checkout = kubespray.export(Path(os.environ["KUBESPRAY_DIR"]), release, Path(folder, "kubespray"), True)
        collections = collection.install(Path(folder, "collections"))
        controller, chooser = Controller(Path(folder), collections, kubespray_tools(checkout)), random.Random(1)
        write_images(controller, {"node1": [CONTROL_PLANE, ETCD, WORKER, "k8s_cluster"]})
        read, names = {**rehearse_each(controller, checkout, [])[0], **SETTINGS}, documented(checkout)
        values = {name: read[name] for name in read.keys() & names if not name.startswith(("ansible_", "inventory_"))}
        results = rehearse_each(controller, checkout, list(mutations(values, chooser))[::every])[1]
        warned = warned_of(controller, checkout, values, chooser)
    failing = [result for result in results if result.get("named") or "stopped" in result]
    missed = [result for result in failing if not any(result["name"] in names for names in result.get("named", ()))]
    for result in missed:
        print(f"Not named: {result}")
    counts = [Counter(result["kind"] for result in listed) for listed in (results, failing, missed)]
    for kind, count in counts[0].items():
        print(f"{kind}: {count} mutations, {counts[1][kind]} fail a task, {counts[1][kind] - counts[2][kind]} named")
    share = 1 - len(missed) / len(failing)
    print(f"{len(values)} variables, {len(results)} mutations, {len(failing)} fail a task, {share:.1%} of those named")
    print(f"With one letter left out, {warned} of the {len(values)} names get a warning with the right name")
    return share < GOAL


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default="v2.31.0")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth mutation")
    sys.exit(main(**vars(parser.parse_args())))

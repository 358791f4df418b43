"""Records what a release's changes leave behind: migrations, an open webhook window and an interrupted repair."""

from __future__ import annotations

import json

from tests.integration.migrating import AESCBC, KUBESPRAY, MIGRATE, is_unfinished, kill_at, objects
from tests.lab import admission, layouts, pki
from tests.lab import stock_webhooks as stock
from tests.lab.cluster import Lab
from tests.lab.controller import Controller
from tests.lab.encryption import KEY_A
from tests.released.labs import ETCD_VALUES, etcd_values, openshift, packed

from .release import Release

# Leases and certificates are judged by the clock of the day on which the tests run.
CENTURY_DAYS = 36500


def _as_json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


def _keep_migration(release: Release, name: str, lab: Lab, controller: Controller, variables: dict) -> None:
    paths = {"controller/inventory/credentials": controller.credentials.parent}
    paths["controller/home/.ansible/belay"] = controller.folder / "home/.ansible/belay"
    for host in lab.hosts:
        paths[f"{host.name}/var/lib/belay"] = host.path("/var/lib/belay")
        paths[f"{host.name}{lab.config_path}"] = host.config_file
    release.keep(f"{name}/files.tar.gz", packed(paths))
    release.keep(f"{name}/{ETCD_VALUES}", etcd_values(lab, "secrets"))
    release.keep(f"{name}/variables.json", _as_json(variables))
    release.keep(f"{name}/secrets.json", _as_json(list(objects(lab.api).values())))


def record_migrations(release: Release) -> None:
    """Finish one rotation, and kill the next when one member writes with the new key and the other with the old."""
    with Lab(2, AESCBC) as lab:
        lab.api.create_secrets(3)
        controller = release.controller()
        first = {**KUBESPRAY, "kube_encryption_algorithm": "secretbox", "belay_encryption_rotate": "first"}
        controller.write_inventory(lab.hosts, **first)
        controller.write(controller.credentials, KEY_A + b"\n")
        controller.play(MIGRATE, belay_encryption_pause=0).succeeded()
        _keep_migration(release, "migration-finished", lab, controller, first)

        second = {**KUBESPRAY, "kube_encryption_algorithm": "aesgcm", "belay_encryption_rotate": "second"}
        controller.write_inventory(lab.hosts, **second)
        process = controller.start(MIGRATE, belay_encryption_pause=0, belay_encryption_lease=CENTURY_DAYS * 86400)
        kill_at(process, "Step 7:")
        for host in lab.hosts:
            host.wait_until_ready()
        lab.api.create_secrets(1, "meanwhile")
        assert is_unfinished(lab) and len(lab.stored_prefixes()) == 2
        _keep_migration(release, "migration-interrupted", lab, controller, second)


def record_window(release: Release) -> None:
    """Open it in both ways: by a match condition and, where there is no room for one, by failurePolicy and timeout."""
    with admission.cluster() as cluster:
        dead, nodes = cluster.backend(nodes=[]), stock.rule("nodes", "core", "CREATE")
        theirs = [{"name": f"theirs-{number}", "expression": "true"} for number in range(64)]
        validating = [
            stock.hook(dead, nodes, name="conditions.example.com", matchConditions=theirs[:1]),
            stock.hook(dead, nodes, name="full.example.com", timeout=30, matchConditions=theirs),
            stock.hook(dead, stock.rule("ingresses"), name="bystander.example.com"),
        ]
        cluster.register(("validating", "policy", validating), ("mutating", "labels", [stock.hook(dead, nodes)]))
        before = {"/".join(key): webhooks for key, webhooks in cluster.configurations().items()}
        controller = release.controller()
        controller.write_inventory(cluster.lab.hosts, belay_kubespray_version="2.30.0")
        controller.play("belay.k8s.open_webhook_window", belay_operation="scale").succeeded()
        release.keep("window-open/webhooks-before.json", _as_json(before))
        release.keep(f"window-open/{ETCD_VALUES}", etcd_values(cluster.lab, *admission.KINDS))


def record_repair(release: Release) -> None:
    """Interrupt both halves on OpenShift 3: a Secret is deleted and not issued again, and a kubelet does not start."""
    authority = pki.issue("openshift-signer@1", days=CENTURY_DAYS)
    with openshift(authority) as cluster:
        controller = release.controller("2.16")
        controller.inventory = controller.write("hosts.ini", cluster.inventory())
        cluster.files.redeploy_certificates()
        cluster.restart_master()
        kill_at(controller.start("belay.k8s.repair_trust"), "Backup: .*secret")

        stranger, worker = pki.issue("another-cluster"), cluster.worker
        worker.write(layouts.ORIGIN_CURRENT, layouts.node_pair(worker.name, stranger).pem)
        kubeconfig = layouts.kubeconfig(cluster.files.url, stranger.certificate_pem, layouts.ORIGIN_CURRENT)
        worker.write(f"{layouts.NODE}/node.kubeconfig", kubeconfig)
        run = controller.play("belay.k8s.repair_trust", belay_kubelet_restart_command="true", belay_timeout=1)
        run.failed("has not recovered")

        paths = {"master/var/lib/belay": cluster.master.path("/var/lib/belay")}
        paths |= {f"worker{path}": worker.path(path) for path in ("/var/lib/belay", layouts.NODE)}
        release.keep("repair-interrupted/files.tar.gz", packed(paths))
        release.keep(
            "repair-interrupted/cluster.json", _as_json({"url": cluster.files.url, "ca": authority.pem.decode()})
        )

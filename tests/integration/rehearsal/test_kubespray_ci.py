"""Kubespray's own CI installs these configurations, so the rehearsal must find no fault in any."""

import os
import random
import re

import pytest
import yaml

from plugins.plugin_utils._installers.kubespray import releases
from tests.lab.rehearsals import CONTROL_PLANE, ETCD, WORKER, kubespray_tools, write_images

LAYOUTS = {
    "default": [[CONTROL_PLANE, ETCD], [WORKER]],
    "all-in-one": [[CONTROL_PLANE, ETCD, WORKER]],
    "separate": [[CONTROL_PLANE], [WORKER], [ETCD]],
    "ha": [[CONTROL_PLANE, ETCD], [CONTROL_PLANE, ETCD], [WORKER, ETCD]],
    "node-etcd-client": [[WORKER, CONTROL_PLANE, ETCD], [WORKER, ETCD], [WORKER, ETCD], [WORKER]],
}
LAST_PATCHES = {tag.series: f"v{tag}" for tag in releases.tags()}
WHOLE = LAST_PATCHES["2.31"]
SAMPLED = [*(tag for series, tag in LAST_PATCHES.items() if series >= "2.24" and tag != WHOLE), "origin/master"]
# The configurations of a release are shared out among this many tests, so that they run side by side.
SHARES = 8


def configurations(checkout):
    """Return those that name an image. The others need a cloud, which supplies a part of their inventory."""
    paths = sorted((checkout / "tests/files").glob("*.yml"))
    return [path for path in paths if re.search(r"(?m)^cloud_image:", path.read_text())]


def preflight(controller, checkout, configuration=None):
    """Judge the sample inventory, with a configuration as Kubespray's CI passes it."""
    settings = yaml.safe_load(configuration.read_text()) if configuration else {}
    mode = str(settings.get("mode", "default")).replace("aio", "all-in-one")
    layout = [node["node_groups"] for node in settings.get("cluster_layout", ())] or LAYOUTS[
        next(name for name in LAYOUTS if mode.startswith(name))
    ]
    hosts = {
        f"node{number}": [*groups, *(["k8s_cluster"] if {CONTROL_PLANE, WORKER} & {*groups} else [])]
        for number, groups in enumerate(layout, 1)
    }
    write_images(controller, hosts, settings.get("cloud_image", "ubuntu-2204"))
    if settings.get("ipv6_stack") or settings.get("enable_dual_stack_networks"):
        for number, host in enumerate(hosts, 1):
            controller.write(f"inventory/host_vars/{host}.yml", {"ip6": f"2001:db8::{number}"})
    for path in (checkout / "inventory/sample/group_vars").rglob("*.yml"):
        controller.write("inventory" / path.relative_to(checkout / "inventory/sample"), path.read_bytes())
    files = [checkout / "tests/common_vars.yml", configuration] if configuration else []
    controller.tools = kubespray_tools(checkout)
    controller.environment["PYTHONDONTWRITEBYTECODE"] = ""
    # Kubespray's CI has rsync, which some of its configurations need on the controller. Nothing calls this one.
    controller.write("bin/rsync", "#!/bin/sh\nexit 1\n").chmod(0o755)
    controller.environment["PATH"] = f"{os.environ['PATH']}:{controller.folder / 'bin'}"
    options = [f"--extra-vars=@{path}" for path in files if path.exists()]
    return controller.preflight(*options, belay_kubespray_dir=str(checkout), belay_checks=["config.*", "installer.*"])


def faults(controller, checkout, chosen):
    found = {}
    for configuration in chosen:
        run = preflight(controller, checkout, configuration)
        statuses = {check["id"]: check["status"] for check in run.report["checks"]}
        if run.findings() or statuses["installer.task_fails"] != "passed" or "unknown" in statuses.values():
            found[configuration.stem if configuration else "the sample"] = run.output
        for stale in (controller.folder / "inventory").glob("host_vars/*"):
            stale.unlink()
    return found


@pytest.mark.parametrize("share", range(SHARES))
def test_no_finding_on_any_configuration_of_the_newest_release(whole_checkout, controller, share):
    checkout = whole_checkout(WHOLE)
    chosen = [None, *sorted((checkout / "tests/files").glob("*.yml"))][share::SHARES]
    found = faults(controller, checkout, chosen)
    assert len(chosen) > 5 and not found, "\n".join(f"{name}:\n{output}" for name, output in found.items())


@pytest.mark.parametrize("tag", SAMPLED)
def test_no_finding_on_the_sample_and_a_tenth_of_another_release(whole_checkout, controller, tag):
    checkout = whole_checkout(tag)
    every = configurations(checkout)
    found = faults(controller, checkout, [None, *random.Random(tag).sample(every, len(every) // 10)])
    assert len(every) > 30 and not found, "\n".join(f"{name}:\n{output}" for name, output in found.items())

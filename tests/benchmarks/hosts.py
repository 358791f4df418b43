"""A whole preflight of many hosts, beside one `ping` task on the same hosts."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.lab import binaries, collection, layouts, namespaces
from tests.lab.cluster import Lab
from tests.lab.controller import Controller
from tests.lab.encryption import KEY_A, config, provider
from tests.lab.mirror import Mirror
from tests.lab.rehearsals import made_up_checkout, play

GOAL, GOAL_WITH_PROBES = 1.4, 3
# About as many as Kubespray fetches on a worker.
FILES, IMAGES = 8, 8
PING = {"hosts": "all", "gather_facts": False, "tasks": [{"ansible.builtin.ping": {}}]}


def worker(lab, number):
    """With the files of a node that has joined."""
    root = layouts.Root(f"w{number}", lab.folder / f"workers/w{number}", "")
    bundle, server = lab.authority.certificate_pem, f"https://{lab.hosts[0].address}:6443"
    root.write("/etc/kubernetes/ssl/ca.crt", bundle)
    root.write(layouts.CURRENT, layouts.node_pair(root.name, lab.authority).pem)
    root.write("/etc/kubernetes/kubelet.conf", layouts.kubeconfig(server, bundle, layouts.CURRENT))
    root.write("/etc/kubernetes/kubelet-config.yaml", {"authentication": {"x509": {"clientCAFile": "ssl/ca.crt"}}})
    return {
        "ansible_connection": "local",
        "ansible_python_interpreter": binaries.host_python(),
        "belay_root": str(root.folder),
    }


def timed(controller, playbook, **given):
    """Return the run, its seconds, and the CPU time of its processes."""
    start, before = time.perf_counter(), sum(os.times()[2:4])
    run = controller.play(playbook, "--forks=9", **given).succeeded()
    return run, time.perf_counter() - start, sum(os.times()[2:4]) - before


def seconds(controller, playbook):
    run, taken, _cpu = timed(controller, playbook)
    assert run.report is None or run.report["status"] == "passed", run.output
    return taken


def write_fetching_checkout(controller, mirror):
    """Its few tasks cost the rehearsal next to nothing."""
    images = [f"image{number}:1" for number in range(IMAGES)]
    mirror.serve_images(*images)
    mirror.paths.update({f"/file{number}": 200 for number in range(FILES)})
    environment = {"SSL_CERT_FILE": str(mirror.authority)}
    tasks = [{"get_url": {"url": f"{mirror.url}/file{number}", "dest": f"/opt/{number}"}} for number in range(FILES)]
    tasks += [{"command": f"nerdctl pull {mirror.name}/{image}"} for image in images]
    return made_up_checkout(controller, [play(*tasks, environment=environment)], {"kube_network_plugin": "calico"})


def with_probes(count):
    """A first install, on hosts that are network namespaces. So each of them listens, and asks the mirror."""
    with tempfile.TemporaryDirectory() as name, namespaces.Network(Path(name, "network")) as network:
        folder = Path(name)
        controller = Controller(folder, collection.install(folder / "collections"))
        names = ["cp1", "cp2", "cp3", *(f"w{number}" for number in range(count - 3))]
        hosts = {name: network.add(name).inventory_variables(folder) for name in names}
        members = {"kube_control_plane": names[:3], "etcd": names[:3], "kube_node": names[3:]}
        groups = {group: {"hosts": dict.fromkeys(own)} for group, own in members.items()}
        controller.write(controller.inventory, {"all": {"hosts": hosts, "children": groups}})
        # It is the shortest run, so its noise would count most.
        tries = [timed(controller, controller.write("ping.yml", [PING]))[1:] for _try in range(3)]
        theirs, their_cpu = map(statistics.median, zip(*tries))

        def pings(what, passed, **given):
            # The hosts share this machine's name and much else, which the other host checks object to.
            run, ours, our_cpu = timed(controller, "belay.k8s.preflight", belay_fail_on="never", **given)
            assert all(run.check(f"host.{name}")["status"] == "passed" for name in passed), run.output
            print(f"{count:,} new hosts, {what}: preflight {ours:.1f} s, one ping task {theirs:.1f} s", end=", ")
            print(f"ratio {ours / theirs:.2f}, or {our_cpu / their_cpu:.2f} in Ansible's CPU time", flush=True)
            return ours / theirs

        unprobed = pings("no probes", [], belay_kubespray_version="2.30.0")
        with namespaces.made_in(network.switch.network_file, lambda: Mirror(folder, network.switch.address)) as mirror:
            checkout = str(write_fetching_checkout(controller, mirror))
            rehearsal = pings("rehearsed", [], belay_kubespray_dir=checkout) - unprobed
            probes = ["path_closed", "file_unavailable", "image_unavailable"]
            whole = pings("rehearsed and probed", probes, belay_kubespray_dir=checkout, belay_probe=True)
        assert len(mirror.requests) == count * (FILES + 3 * IMAGES)
    print(f"With all probes, and the rehearsal aside: ratio {whole - rehearsal:.2f}")
    return whole - rehearsal


def main(counts):
    ratios = []
    with tempfile.TemporaryDirectory() as folder, Lab(3, config(provider("secretbox", key=KEY_A))) as lab:
        controller = Controller(Path(folder), collection.install(Path(folder, "collections")))
        ping = controller.write("ping.yml", [PING])
        for count in counts:
            groups = {
                "kube_control_plane": {"hosts": {host.name: host.variables() for host in lab.hosts}},
                "kube_node": {"hosts": {f"w{number}": worker(lab, number) for number in range(count - 3)}},
            }
            variables = {"kube_encrypt_secret_data": True, "belay_kubespray_version": "2.30.0"}
            controller.write(controller.inventory, {"all": {"children": groups, "vars": variables}})
            theirs, ours = seconds(controller, ping), seconds(controller, "belay.k8s.preflight")
            ratios.append(ours / theirs)
            print(
                f"{count:,} hosts: preflight {ours:.1f} s, one ping task {theirs:.1f} s, ratio {ratios[-1]:.2f}",
                flush=True,
            )
    return ratios[0] > GOAL or ratios[-1] > ratios[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[100, 1000])
    parser.add_argument("--only-probes", action="store_true", help="leave out the cluster that is installed")
    given = parser.parse_args()
    misses = not given.only_probes and main(given.counts)
    if obstacle := namespaces.obstacle():
        sys.exit(f"The probes were not measured: {obstacle}.")
    sys.exit(with_probes(given.counts[0]) > GOAL_WITH_PROBES or misses)

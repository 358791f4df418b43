"""Test hosts in namespaces on this machine. See docs/host-lab.md."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from pathlib import Path

from tests.hostlab import kubeadm, kubespray, requirements, scenario
from tests.hostlab.claim import claim
from tests.hostlab.lab import Lab, build
from tests.hostlab.process import LabError


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="python -m tests.hostlab", description=__doc__)
    top.add_argument("--lab", default=os.environ.get("HOSTLAB_NAME", "default"), help="the lab's name")
    add = top.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser

    add("build", help="check this machine and fill the cache")

    command = add("scenario", help="run a Molecule scenario, or some of its steps")
    command.add_argument("name", choices=scenario.NAMES)
    command.add_argument("steps", nargs="*", type=step, help=f"{', '.join(scenario.STEPS)}; default: all")
    command.add_argument("--inventory", type=Path, help="use these machines instead of a lab")
    command.add_argument("--baseline", action="store_true", help="leave out the collection's playbooks")
    command.add_argument("--from", dest="first", default="", metavar="STAGE", help="where the year begins")
    command.add_argument("--until", dest="last", default="", metavar="STAGE", help="the year's last stage")

    command = add("up", help="start a lab with fresh hosts, in place of any earlier one")
    command.add_argument("installer", choices=["kubeadm", "kubespray"], help="what the hosts are made ready for")
    command.add_argument("--control-planes", type=int, default=3, help="for kubeadm")
    command.add_argument("--workers", type=int, default=1, help="for kubeadm")

    add("down", help="remove the lab")
    add("status", help="list the hosts")
    add("install-collection", help="build the collection and install it in the lab")
    add("exec", help="run a program in the lab's network").add_argument("argv", nargs=argparse.REMAINDER)

    command = add("ssh", help="log in to a host, or run a command there")
    command.add_argument("host")
    command.add_argument("argv", nargs=argparse.REMAINDER)

    command = add("add", help="boot a fresh host that runs containerd")
    command.add_argument("host")
    command.add_argument("groups", nargs="+")
    command.add_argument("--no-runtime", dest="runtime", action="store_false", help="leave containerd to Kubespray")

    add("power-off", help="cut a host's power").add_argument("host")
    add("power-on", help="boot a host again").add_argument("host")
    add("retire", help="power a host off and take it out of the inventory").add_argument("host")
    add("bastion", help="reach hosts only through a bastion").add_argument("state", choices=["on", "off"])
    return top


def step(name: str) -> str:
    if name not in scenario.STEPS:
        raise ValueError(name)
    return name


def clear(lab: Lab, restart: bool) -> None:
    # Molecule's create and destroy run inside the network, which belongs to the command that started them.
    if lab.network.is_current():
        lab.remove_hosts()
        return
    with claim(lab.name):
        if restart:
            lab.start()
            lab.install_collection()
        else:
            lab.down()


def run_scenario(lab: Lab, options: argparse.Namespace) -> int:
    chosen = scenario.Scenario(options.name, options.baseline, options.first, options.last)
    if not options.inventory:
        return chosen.run_in_lab(lab, options.steps)
    if options.name == "year":
        raise LabError("The year adds and removes hosts, and so runs only in a lab.")
    if not options.inventory.exists():
        raise LabError(f"There is no inventory at {options.inventory}.")
    return chosen.run_on_machines(options.inventory, options.steps)


def main(options: argparse.Namespace) -> int:
    lab = Lab(options.lab)
    if not getattr(options, "inventory", None):
        requirements.ensure()
    if options.command == "scenario":
        return run_scenario(lab, options)
    if options.command == "exec":
        os.execvpe("nsenter", lab.inside("--", *options.argv[options.argv[:1] == ["--"] :]), lab.environment())
    if options.command == "ssh":
        os.execvp("nsenter", [*lab.ssh_command(options.host), *options.argv])
    if options.command == "up":
        clear(lab, restart=True)
        if options.installer == "kubeadm":
            kubeadm.add_hosts(lab, options.control_planes, options.workers)
        else:
            kubespray.add_host(lab)
    elif options.command == "status":
        for host in lab.hosts.values():
            print(f"{host.name:12} {host.address:12} {'on' if host.is_on else 'off':4} {','.join(host.groups)}")
    else:
        {
            "build": build,
            "down": lambda: clear(lab, restart=False),
            "install-collection": lab.install_collection,
            "add": lambda: lab.add_hosts({options.host: options.groups}, options.runtime),
            "power-off": lambda: lab.power_off(options.host),
            "power-on": lambda: lab.power_on(options.host),
            "retire": lambda: lab.retire(options.host),
            "bastion": lambda: lab.restrict_to_bastion() if options.state == "on" else lab.allow_direct_access(),
        }[options.command]()
    return 0


if __name__ == "__main__":
    # As an exception, a request to stop still takes the lab down.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        sys.exit(main(parser().parse_args()))
    except LabError as error:
        sys.exit(f"hostlab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)

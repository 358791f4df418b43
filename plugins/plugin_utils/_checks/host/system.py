"""Whether a host's distribution and its Python are ones that the run can work on."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._base.bundled import bundled
from ..._base.errors import Unknown, known
from ..._base.text import listed, pasted
from ..._base.versions import Version, known_version
from ..._kube.releases import host_fact
from ..._model.check import Results
from ..._model.cluster import Cluster
from ..._model.finding import Finding, Severity
from ..._model.machine import Machine, System
from ..._model.needs import HostNeeds, Support
from ..._model.run import Run
from .machines import fleet_check, machine_check, machines_of, on_each_machine

# As uname and as Go name them.
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "armv7l": "arm"}


def _distribution(host: str, system: System, support: Support) -> Iterator[Finding]:
    evidence, versions = [f"it runs {system}"], support.versions.get(system.id)
    if system.id in support.refused:
        way_around = pasted({support.switch: True})
        fix = f"Install a distribution that it supports. Or, at your own risk, set:\n{way_around}"
        yield Finding(Severity.ERROR, host, f"{support.installer} stops at this distribution.", evidence, fix)
    elif versions is None:
        message = f"{support.installer} has no tasks for this distribution, and may refuse it."
        yield Finding(Severity.WARNING, host, message, evidence, f"Use one of {', '.join(support.versions)}.")
    elif versions and system.version and not system.is_ostree and not {system.version, system.major} & set(versions):
        yield Finding(
            Severity.WARNING,
            host,
            f"{support.installer} does not support this release of the distribution.",
            [*evidence, f"it supports {system.id} {listed(versions)}"],
            "Use a release of the distribution, or of the installer, that fits the other. If the two have worked "
            "together for you, waive this check.",
        )


@machine_check("host.system", "The installer handles each host's distribution, release and architecture.")
def system(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    own, support = machine.system, needs.support
    if not own.has_systemd and needs.is_foreseen:
        evidence = ["there is no /run/systemd/system"]
        message = "The host was not started by systemd, whose units the run installs."
        yield Finding(Severity.ERROR, needs.host, message, evidence, "Use a machine that boots with systemd.")
    if support and own.id:
        yield from _distribution(needs.host, own, support)
    architecture = ARCHITECTURES.get(own.architecture, own.architecture)
    if support and support.architectures and architecture and architecture not in support.architectures:
        yield Finding(
            Severity.ERROR,
            needs.host,
            f"{support.installer} has no kubelet for this architecture.",
            [f"it is {own.architecture}", f"there are checksums for {listed(support.architectures)}"],
            "Use a machine, and a kernel, of one of those.",
        )


@machine_check("host.privilege", "Ansible becomes root on each host.", on_openshift=True)
def privilege(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    if not machine.is_root:
        # An operator's own playbook for kubeadm usually has `become` in its plays.
        is_left_to_plays = needs.uses_kubeadm and not needs.is_foreseen
        yield Finding(
            Severity.INFO if is_left_to_plays else Severity.WARNING,
            needs.host,
            "Ansible is not root on this host. An installer that is started in the same way fails at its first change.",
            ["the guard's own module ran as another user"],
            "Give the guard and the installer --become. Leave out --become-user, and see that the inventory neither "
            "turns ansible_become off nor sets ansible_become_user.",
        )


def _last_core_for(python: str, core: Version) -> str | None:
    """Return the last ansible-core that runs modules on a Python, if `core` does not."""
    last = bundled("_ansible/host_pythons.yml")["last_core"].get(python)
    return last if last and known_version(last)[:2] < core[:2] else None


def _bindings(machine: Machine) -> tuple[str, tuple[str, ...]]:
    """Return the package manager, and the versions of Python that have its bindings."""
    system, found = machine.system, known(machine.software).packages.bindings
    own = "apt" if "debian" in (system.id, *system.id_like) else "dnf" if "dnf" in found else "yum"
    if own in found:
        return own, found[own]
    manager, python = host_fact("package_pythons").get(system.id, {}).get(system.major, ("", ""))
    return manager, (python,) if python else ()


def _pythons(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    core = needs.ansible_core
    if core is None:
        return
    if last := _last_core_for(machine.python, core):
        yield _too_old(needs.host, machine.python, core, last)
    manager, pythons = _bindings(machine)
    lasts = [_last_core_for(python, core) for python in pythons]
    if lasts and all(lasts) and needs.installs_packages:
        yield Finding(
            Severity.ERROR,
            needs.host,
            f"Ansible cannot install packages here: {manager}'s bindings exist only for a Python that it has dropped.",
            [
                f"on {machine.system}, they are for Python {listed(pythons)}",
                f"the installer needs ansible-core {core.series}, and {lasts[-1]} is the last that runs on that Python",
                f"a newer ansible_python_interpreter does not help, since the module {manager} changes to that one",
            ],
            f"Upgrade the operating system, or use a release of the installer that runs on ansible-core {lasts[-1]}.",
        )


def _too_old(host: str, python: str, core: Version, last: str) -> Finding:
    return Finding(
        Severity.ERROR,
        host,
        "The installer's Ansible cannot run modules with this host's Python.",
        [f"it is {python}", f"the installer needs ansible-core {core.series}, and {last} is the last that runs on it"],
        "Install a newer Python on the host, and name it in ansible_python_interpreter.",
    )


@fleet_check("host.python", "Each host has a Python that both Ansible and the package manager's bindings can use.")
def python(cluster: Cluster, run: Run) -> Results:
    for host, machine in machines_of(cluster, run).items():
        # The guard could not run its own module there, for the same reason.
        old = isinstance(machine, Unknown) and re.search(r"its Python (\d+\.\d+) .* is too old", machine.reason)
        core = run.needs[host].ansible_core
        if old and core and (last := _last_core_for(old[1], core)):
            yield _too_old(host, old[1], core, last)
    yield from on_each_machine(_pythons, cluster, run)


@machine_check(
    "host.selinux", "SELinux is in a mode that the run can work with, now and after a reboot.", on_openshift=True
)
def selinux(machine: Machine, needs: HostNeeds) -> Iterator[Finding]:
    now, at_boot, wanted = machine.selinux.now, machine.selinux.at_boot, needs.selinux
    evidence = [f"it is {now or 'not known'} now", f"/etc/selinux/config says {at_boot or 'nothing'}"]
    relabel = "  sed -i 's/^SELINUX=.*/SELINUX=permissive/' /etc/selinux/config\n  touch /.autorelabel\n  reboot"
    if wanted == "enabled" and now == "disabled":
        message = "SELinux is disabled, and the installer stops without it."
        yield Finding(Severity.ERROR, needs.host, message, evidence, f"Enable it:\n{relabel}")
    elif wanted == "enforcing" and now == "disabled" and at_boot == "disabled":
        message = "The run makes SELinux enforce from the next boot on, over files that have no labels."
        yield Finding(Severity.WARNING, needs.host, message, evidence, f"Have them labelled first:\n{relabel}")
    elif (
        wanted is None
        and not needs.is_foreseen
        and needs.joins
        and at_boot == "enforcing"
        and now in ("enforcing", "permissive")
    ):
        yield Finding(
            Severity.WARNING if needs.has_kubelet and now == "permissive" else Severity.INFO,
            needs.host,
            "SELinux will enforce, at the latest after a reboot. Some network plugins then fail.",
            evidence,
            "Unless your runtime and plugins are set up for that:\n  setenforce 0\n"
            "  sed -i 's/^SELINUX=enforcing/SELINUX=permissive/' /etc/selinux/config",
        )

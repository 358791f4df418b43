"""Programs for the labs, installed once from conda-forge and Debian into a cache."""

from __future__ import annotations

import asyncio
import contextlib
import fcntl
import functools
import hashlib
import os
import shutil
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import rattler
import uv

from . import debian

CACHE = Path(os.environ.get("BELAY_CACHE") or Path.home() / ".cache" / "belay-k8s")
DEFAULT_KUBERNETES = os.environ.get("BELAY_LAB_KUBERNETES", "1.34")
# Releases of ansible-core, each with a Python that it runs on. The default is the one that Kubespray 2.31 pins.
CORES = {"2.15": "3.9", "2.16": "3.10", "2.18": "3.11", "newest": "3.13"}
DEFAULT_CORE = os.environ.get("BELAY_LAB_CORE", "2.18")
DEVEL = "https://github.com/ansible/ansible/archive/devel.tar.gz"
OLDEST_KUBERNETES = "1.17.2"
PINNED_PATCHES = {"1.25": "1.25.3", "1.31": "1.31.4", "1.33": "1.33.4", "1.34": "1.34.3"}


@contextlib.contextmanager
def _locked(name: str) -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _built_once(name: str, recipe: list[str], build: Callable[[Path], None]) -> Path:
    folder = CACHE / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:8]}"
    with _locked(name):
        if not (folder / ".ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            build(folder)
            (folder / ".ready").touch()
    return folder


def conda_prefix(name: str, specs: list[str]) -> Path:
    """A folder in which these conda-forge packages are installed."""

    async def install(folder: Path) -> None:
        records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, folder, cache_dir=CACHE / "packages", show_progress=False)

    return _built_once(name, specs, lambda folder: asyncio.run(install(folder)))


def kubernetes(version: str = DEFAULT_KUBERNETES) -> Path:
    """The folder of the kube* programs, for a version such as 1.34 or 1.34.3."""
    version = PINNED_PATCHES.get(version, version)
    return (
        conda_prefix(f"kubernetes-{version}", [f"kubernetes-server={version}", f"kubernetes-client={version}"]) / "bin"
    )


@functools.cache
def etcd() -> Path:
    """The folder of etcd, etcdctl and etcdutl: Debian's 3.5, since conda-forge ends at 3.4."""
    if folder := os.environ.get("BELAY_LAB_ETCD"):
        return Path(folder)
    if debian.mirror() is None:
        warnings.warn("This is not Debian, so the lab runs etcd 3.4. Name a newer one in BELAY_LAB_ETCD.", stacklevel=1)
        return old_etcd()
    packages = ["etcd-client", "etcd-server"]
    return _built_once("etcd-debian", packages, lambda folder: debian.unpack(packages, folder)) / "usr/bin"


def debian_packages(name: str, packages: list[str], release: str) -> Path:
    """A folder into which these packages of a release of Debian are unpacked."""
    return _built_once(name, [release, *packages], lambda folder: debian.unpack(packages, folder, release))


def old_etcd() -> Path:
    """The folder of etcd and etcdctl 3.4, which older clusters still run."""
    return conda_prefix("etcd", ["etcd=3.4.16"]) / "bin"


def python(version: str) -> Path:
    return conda_prefix(f"python-{version}", [f"python={version}"]) / "bin" / "python"


@functools.cache
def host_python() -> str:
    """The system's, if it is new enough: like a real host's, it lacks our packages, and it is often faster."""
    system = "/usr/bin/python3"
    probe = [system, "-c", "import ssl, sys; sys.exit(sys.version_info < (3, 9))"]
    return system if os.path.exists(system) and subprocess.call(probe) == 0 else sys.executable


def virtualenv(name: str, python_version: str, requirements: list[str]) -> Path:
    """A virtualenv on a Python of its own; its programs are in `bin` under the returned folder."""

    def build(folder: Path) -> None:
        subprocess.run([uv.find_uv_bin(), "venv", "--quiet", "--python", python(python_version), folder], check=True)
        subprocess.run(
            [uv.find_uv_bin(), "pip", "install", "--quiet", "--compile-bytecode", "--python", folder, *requirements],
            check=True,
        )

    return _built_once(f"venv-{name}", [python_version, *requirements], build)


def ansible_posix() -> Path:
    """A folder for ANSIBLE_COLLECTIONS_PATH that has ansible.posix, which the `ansible` package brings."""
    requirement = "ansible~=11.13"

    def build(folder: Path) -> None:
        whole = folder / "whole"
        install = [uv.find_uv_bin(), "pip", "install", "--quiet", "--no-deps", "--python", sys.executable]
        subprocess.run([*install, "--target", whole, requirement], check=True)
        shutil.copytree(whole / "ansible_collections/ansible/posix", folder / "ansible_collections/ansible/posix")
        shutil.rmtree(whole)

    return _built_once("ansible-posix", [requirement], build)


def ansible_core(version: str) -> Path:
    """The programs of one of CORES, or of `devel`, which is upstream's branch as it was when first asked for."""
    if version == "devel":
        return virtualenv("core-devel", CORES["newest"], [f"ansible-core @ {DEVEL}", "jmespath"]) / "bin"
    requirement = "ansible-core" if version == "newest" else f"ansible-core~={version}.0"
    return virtualenv(f"core-{version}", CORES[version], [requirement, "jmespath"]) / "bin"

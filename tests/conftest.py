import fcntl
import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.lab import binaries, collection, kubespray
from tests.lab.controller import Controller
from tests.lab.warm import WarmStarts, keeping_kubectl

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

WITH_LABS = ("tests.integration.", "tests.released.")
CLONE_FIXTURES = {"kubespray_dir", "openshift_ansible_dir", "approver_dir"}


def pytest_addoption(parser):
    parser.addoption("--require-clones", action="store_true", help="fail, not skip, without a clone or its tags")
    parser.addoption("--cold", action="store_true", help="start every ansible-playbook and kubectl afresh")


@pytest.hookimpl(tryfirst=True)  # Before -m selects.
def pytest_collection_modifyitems(items):
    for item in items:
        if CLONE_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.upstream)


@pytest.fixture(autouse=True)
def crashes():
    """Fail a test in which the product survived a crash. One that asks for a crash calls this to take them."""

    def take():
        met = getattr(sys.modules.get("plugins.plugin_utils._base.crashes"), "met", [])
        taken, met[:] = list(met), []
        return taken

    yield take
    assert take() == []


@pytest.fixture(scope="module", autouse=True)
def kept_kubeconfigs(request, tmp_path_factory):
    """Give the tests that start servers a kubectl that prints each kubeconfig only once."""
    with pytest.MonkeyPatch.context() as patch:
        if request.module.__name__.startswith(WITH_LABS) and not request.config.getoption("--cold"):
            patch.setenv("PATH", str(keeping_kubectl(tmp_path_factory.mktemp("kubectl"))), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def collections(request, tmp_path_factory):
    """The collection, installed from its tarball once for all workers."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if hasattr(request.config, "workerinput") else own
    installed, compiled = shared / "collections", shared / "compiled"
    with open(shared / "collections.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not compiled.exists():
            collection.install(installed)
            compiled.mkdir()
    if request.config.getoption("--cold"):
        yield installed
        return
    Controller.warm_starts = WarmStarts(installed, tmp_path_factory.mktemp("warm"), compiled)
    yield installed
    Controller.warm_starts.close()


@pytest.fixture
def controller(tmp_path, collections):
    return Controller(tmp_path, collections, binaries.ansible_core(binaries.DEFAULT_CORE))


def _clone(request, variable, tags):
    """Return the clone that an environment variable names, if it has these tags. Otherwise skip, or fail."""
    folder = os.environ.get(variable)
    if folder:
        present = subprocess.run(["git", "-C", folder, "tag"], capture_output=True, text=True).stdout.split()
        missing = [tag for tag in tags if tag not in present]
        if not missing:
            return Path(folder).resolve()
        reason = f"{variable} is {folder}, which is not a clone with all tags: it lacks {missing[0]}"
    else:
        reason = f"{variable} does not name a clone"
    if request.config.getoption("--require-clones"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def kubespray_dir(request):
    from plugins.plugin_utils._installers.kubespray import releases

    return _clone(request, "KUBESPRAY_DIR", [f"v{tag}" for tag in releases.tags()])


@pytest.fixture(scope="session")
def openshift_ansible_dir(request):
    return _clone(request, "OPENSHIFT_ANSIBLE_DIR", ["openshift-ansible-3.10.41-1", "openshift-ansible-3.11.100-1"])


@pytest.fixture(scope="session")
def approver_dir(request):
    from plugins.plugin_utils._kube.approver import chart

    return _clone(request, "CSR_APPROVER_DIR", ["v0.2.8", f"v{chart.NEWEST}"])


@pytest.fixture(scope="session")
def checkout(kubespray_dir, tmp_path_factory):
    """A function from a release of Kubespray, such as 2.30.0, to its files. Tests share them, so change none."""
    return functools.cache(lambda tag: kubespray.export(kubespray_dir, f"v{tag}", tmp_path_factory.mktemp("kubespray")))


@pytest.fixture(scope="session")
def upstream(checkout):
    """A function from a release of Kubespray to the `Release` that evaluates its files."""
    from tests.lab.upstream import Release

    return functools.cache(lambda tag: Release(checkout(tag)))

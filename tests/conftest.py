import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.lab import binaries, collection
from tests.lab.controller import Controller

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def crashes():
    """Fail a test in which the product survived a crash. One that asks for a crash calls this to take them."""

    def take():
        met = getattr(sys.modules.get("plugins.plugin_utils._base.crashes"), "met", [])
        taken, met[:] = list(met), []
        return taken

    yield take
    assert take() == []


@pytest.fixture(scope="session")
def collections(tmp_path_factory):
    """The collection, installed from its tarball."""
    return collection.install(tmp_path_factory.mktemp("collections"))


@pytest.fixture
def controller(tmp_path, collections):
    controller = Controller(tmp_path, collections, binaries.ansible_core(binaries.DEFAULT_CORE))
    # By default, Ansible spends a tenth of a core on waiting for its workers.
    controller.write("ansible.cfg", "[defaults]\ninternal_poll_interval = 0.02\n")
    return controller


@pytest.fixture(scope="session")
def kubespray_dir():
    if not os.environ.get("KUBESPRAY_DIR"):
        pytest.skip("KUBESPRAY_DIR does not name a Kubespray checkout")
    return Path(os.environ["KUBESPRAY_DIR"]).resolve()

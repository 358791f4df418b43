import functools

import pytest

from tests.lab import kubespray
from tests.lab.rehearsals import SMALL, made_up_checkout, play, write_images


@pytest.fixture(scope="session")
def whole_checkout(kubespray_dir, tmp_path_factory):
    """A function from a tag or branch of Kubespray to its files, with the links that its roles need."""
    return functools.cache(
        lambda name: kubespray.export(kubespray_dir, name, tmp_path_factory.mktemp("kubespray"), keep_links=True)
    )


@pytest.fixture
def judge(controller):
    """A function that makes up a checkout with these tasks, and runs the installer checks on it."""

    def run(tasks, defaults=None, variables=None, *arguments, files=None, hosts=SMALL, **extra):
        if hosts:
            write_images(controller, hosts)
        if variables is not None:
            controller.write("inventory/group_vars/all/site.yml", variables)
        plays = tasks if "hosts" in tasks[0] else [play(*tasks)]
        checkout = made_up_checkout(controller, plays, defaults, **(files or {}))
        settings = {"belay_kubespray_dir": str(checkout), "belay_checks": ["installer.*"], **extra}
        return controller.preflight(*arguments, **settings)

    return run

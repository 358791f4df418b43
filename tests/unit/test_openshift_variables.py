"""What openshift-ansible's variables ask of the encryption flag."""

import json

import pytest

from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._installers.openshift.installer import VERSION, OpenShift
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._kube.openshift import ENCRYPTION_ARGUMENT, MASTER
from plugins.plugin_utils._model.control_plane import ControlPlaneHost
from plugins.plugin_utils._model.operation import Operation
from tests.lab.in_process import Run

PATH = f"{MASTER}/own.yaml"
ARGUMENTS = {ENCRYPTION_ARGUMENT: [PATH]}


def planned(**variables):
    run = Run({"masters": ["m1"]}, {"m1": {}}, variables)
    installer = OpenShift(run, {"belay_allowed_lookups": [], VERSION: "3.11.306"}, Operation("openshift3", "cluster"))
    members = {"m1": ControlPlaneHost("m1", files=dict.fromkeys(installer.encryption_paths("m1")))}
    return installer.encryption_outlook(members, None, Keyring()).worlds[0]["m1"]


@pytest.mark.parametrize(
    "given", [ARGUMENTS, str(ARGUMENTS), json.dumps({**ARGUMENTS, "a": [True]}), f"{ENCRYPTION_ARGUMENT}:\n- {PATH}\n"]
)
def test_the_servers_arguments_in_each_form(given):
    assert planned(osm_api_server_args=given).setup.config_path == PATH


@pytest.mark.parametrize("variables", [{}, {"osm_api_server_args": ""}, {"osm_api_server_args": {"v": ["2"]}}])
def test_arguments_without_the_flag(variables):
    assert planned(**variables).setup.config_path is None


@pytest.mark.parametrize("given", ["{{ missing }}", "{not: closed"])
def test_arguments_that_cannot_be_read_do_not_drop_the_flag(given):
    assert isinstance(planned(osm_api_server_args=given), Unknown)

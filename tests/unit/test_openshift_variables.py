"""What openshift-ansible's variables ask of the encryption flag."""

import json

import pytest

from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._installers.openshift.installer import VERSION
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._kube.openshift import ENCRYPTION_ARGUMENT, MASTER
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.control_plane import ControlPlaneHost
from tests.fake.ansible import FakeAnsible

PATH = f"{MASTER}/own.yaml"
SETTINGS = {VERSION: "3.11.306", "belay_operation": "cluster"}
ARGUMENTS = {ENCRYPTION_ARGUMENT: [PATH]}


def planned(**variables):
    ansible = FakeAnsible({"OSEv3": ["m1"], "masters": ["m1"]}, {"m1": {}}, {**SETTINGS, **variables})
    installer = ansible.context().installer
    members = {"m1": ControlPlaneHost("m1", files=dict.fromkeys(installer.encryption_paths("m1")))}
    return installer.plan(Cluster(members, is_openshift=True), Keyring()).encryption.outcomes[0]["m1"]


@pytest.mark.parametrize(
    "given", [ARGUMENTS, str(ARGUMENTS), json.dumps({**ARGUMENTS, "a": [True]}), f"{ENCRYPTION_ARGUMENT}:\n- {PATH}\n"]
)
def test_the_servers_arguments_in_each_form(given):
    assert planned(osm_api_server_args=given).pod.config_path == PATH


@pytest.mark.parametrize("variables", [{}, {"osm_api_server_args": ""}, {"osm_api_server_args": {"v": ["2"]}}])
def test_arguments_without_the_flag(variables):
    assert planned(**variables).pod.config_path is None


@pytest.mark.parametrize("given", ["{{ missing }}", "{not: closed"])
def test_arguments_that_cannot_be_read_do_not_drop_the_flag(given):
    assert isinstance(planned(osm_api_server_args=given), Unknown)

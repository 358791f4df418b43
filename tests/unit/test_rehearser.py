"""Small playbooks, rehearsed in this process: whose variable a failure is laid to, and what the walk takes in."""

from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import VaultLib, VaultSecret
from ansible.plugins.loader import init_plugin_loader
from ansible.utils.collection_loader import AnsibleCollectionConfig

from plugins.plugin_utils._ansible.ansible_private import InventoryCopy
from plugins.plugin_utils._installers.rehearsal import rehearser
from plugins.plugin_utils._installers.rehearsal.disclosure import variables_in
from plugins.plugin_utils._installers.rehearsal.idle import find_idle
from plugins.plugin_utils._installers.rehearsal.rehearser import Rehearser, Script, is_our_own
from plugins.plugin_utils._installers.rehearsal.values import Reading
from plugins.plugin_utils._model.answers import question

SECRETS = [("default", VaultSecret(b"opens"))]


@pytest.fixture
def rehearser_of(tmp_path, monkeypatch):
    """A function from the tasks of a play on w1, and the inventory's files by path, to their rehearser."""
    if not AnsibleCollectionConfig.collection_finder:
        init_plugin_loader()
    monkeypatch.chdir(tmp_path)

    def make(tasks, files):
        play = {"hosts": "w1", "gather_facts": False, "roles": ["usual"], "tasks": tasks}
        files = {"hosts.yml": {"all": {"hosts": {"cp1": None, "w1": None}}}, **files}
        files |= {"spray/cluster.yml": [play], "spray/roles/usual/defaults/main.yml": {"zone": "a", "mode": "fast"}}
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else yaml.safe_dump(content).encode())
        loader, checkout = DataLoader(), tmp_path / "spray"
        loader.set_vault_secrets(SECRETS)
        run = SimpleNamespace(
            inventory_at_start=InventoryCopy.of(InventoryManager(loader, [str(tmp_path / "hosts.yml")])),
            vault_secrets=SECRETS,
            basedir=str(tmp_path),
            option_variables={},
            extra_variables={},
        )
        return Rehearser(run, Script(checkout, (checkout / "cluster.yml",), False, str(checkout)), (), False)

    return make


def failures(rehearser, **answers):
    return rehearser.rehearse({"w1": {}, **answers}, {}, has_cluster=False).failures


def test_what_another_hosts_variable_is_made_of_belongs_to_that_host():
    shared = Reading("b", "b", "ip")
    theirs = [Reading("b", "b", "main_ip", host, inputs=(shared,)) for host in ("cp2", "cp3")]
    line = Reading("a,b", "", inputs=(Reading("a", "a", "ip"), *theirs))
    assert [one.host for one in variables_in([line]) if one.name == "ip"] == ["", "cp3", "cp2"]


def test_a_cause_behind_another_hosts_variable_is_found_and_tried_on_that_host(rehearser_of):
    tasks = [{"assert": {"that": "hostvars.cp1.place == 'in a'"}}]
    files = {
        "group_vars/all.yml": {"place": "in {{ zone | default('a') }}"},
        "host_vars/cp1.yml": {"zone": "b"},
        "host_vars/w1.yml": {"zone": "a"},
    }
    (failure,) = failures(rehearser_of(tasks, files))
    assert [(str(cause), cause.working_default) for cause in failure.causes] == [
        ('zone is "b", in host_vars/cp1.yml:1', '"a"')
    ]


def test_a_variable_of_many_hosts_does_not_crowd_out_the_cause(rehearser_of):
    hosts = {f"w{number}": {"rack": f"r{number}"} for number in range(1, 16)}
    tasks = [{"assert": {"that": "mode in groups.all | map('extract', hostvars, 'rack') | list + ['fast']"}}]
    files = {"hosts.yml": {"all": {"hosts": hosts}}, "group_vars/all.yml": {"mode": "quick"}}
    (failure,) = failures(rehearser_of(tasks, files))
    assert [(cause.name, cause.working_default) for cause in failure.causes] == [("mode", '"fast"')]


@pytest.mark.parametrize("is_vaulted", [True, False])
def test_another_hosts_value_in_a_vaulted_inventory_is_not_quoted(rehearser_of, is_vaulted):
    hosts = yaml.safe_dump({"all": {"hosts": {"cp1": {"zone": "hush"}, "w1": None}}}).encode()
    files = {
        "hosts.yml": VaultLib(SECRETS).encrypt(hosts) if is_vaulted else hosts,
        "group_vars/all.yml": {"place": "in {{ zone }}", "zone": "a"},
    }
    (failure,) = failures(rehearser_of([{"fail": {"msg": "It is {{ hostvars.cp1.place }}"}}], files))
    assert ("hush" in repr(failure)) is not is_vaulted


@pytest.mark.parametrize(("option", "fails"), [("-delete", False), ("-print", True)])
def test_a_file_that_find_may_have_deleted_is_not_sure_to_be_there(rehearser_of, option, fails):
    tasks = [
        {"command": f"find /opt/old -type f {option}"},
        {"stat": {"path": "/opt/old/a"}, "register": "left"},
        {"assert": {"that": "not left.stat.exists"}},
    ]
    answers = {question("stat", "/opt/old/a", False): {"kind": "file"}}
    assert bool(failures(rehearser_of(tasks, {}), w1=answers)) is fails


def test_a_folder_of_variables_that_was_put_away_is_left_alone(rehearser_of):
    names = ("group_vars/all/a.yml", "group_vars/all.bak/a.yml", "host_vars/w1.2024/a.yml", "host_vars/cp1.txt/a.yml")
    idle = find_idle(rehearser_of([], {name: {"zone": "b"} for name in names}), ["cp1", "w1"], {}, ())
    assert [one.name for one in idle.unloaded_files] == ["host_vars/cp1.txt/a.yml"]


@pytest.mark.parametrize(
    ("checkout", "place", "expected"),
    [
        ("/spray", "/work/k8s/playbooks/preflight.yml:2", True),
        ("/work", "/work/k8s/playbooks/preflight.yml:2", True),
        ("/work/k8s/spray", "/work/k8s/playbooks/preflight.yml:2", True),
        ("/work/k8s/spray", "/work/k8s/spray/cluster.yml:2", False),
        ("/work/k8s-spray", "/work/k8s-spray/cluster.yml:2", False),
    ],
)
def test_only_the_collections_own_plays_are_left_out(monkeypatch, checkout, place, expected):
    monkeypatch.setattr(rehearser, "COLLECTION", Path("/work/k8s"))
    assert is_our_own(Path(place), Path(checkout)) is expected

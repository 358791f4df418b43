"""Which of the installer's playbooks is judged, and which of its tasks the tags select."""

import itertools
from types import SimpleNamespace

import pytest
import yaml
from ansible import context
from ansible.parsing.dataloader import DataLoader
from ansible.playbook.play import Play

from plugins.plugin_utils._installers.command_line import (
    Imported,
    InstallerPlaybook,
    installer_playbooks,
    main_playbook,
    outcome_of,
)
from plugins.plugin_utils._model.operation import Tags


def judged(*playbooks):
    run = SimpleNamespace(
        playbooks=list(map(str, playbooks)),
        collection_paths=[],
        extra_variables={},
        load_yaml=lambda path: yaml.safe_load(path.read_bytes()),
        template=lambda value, _variables: value,
    )
    playbook = main_playbook(installer_playbooks(run))
    return playbook and playbook.operation


@pytest.mark.parametrize(
    ("name", "operation"),
    [("upgrade_cluster", "upgrade"), ("upgrade_cluster.yml", "upgrade"), ("facts.yml", None)],
)
def test_a_playbook_of_the_collection_may_have_its_extension(name, operation):
    assert judged(f"kubernetes_sigs.kubespray.{name}") == operation


@pytest.mark.parametrize(
    ("of_upgrade", "only", "skipped", "operation"),
    [
        (["bump"], ["install"], [], "cluster"),
        (["bump"], ["all"], ["bump"], "cluster"),
        (["never", "bump"], ["all"], [], "cluster"),
        (["bump"], ["all"], [], "upgrade"),
        (["bump"], ["install", "bump"], [], "upgrade"),
        (["never", "bump"], ["bump"], [], "upgrade"),
        (["always"], ["install"], [], "upgrade"),
        # A tag of Kubespray's own reaches into every import.
        (["bump"], ["install", "etcd"], [], "upgrade"),
        (["never", "bump"], ["etcd"], [], "upgrade"),
        (["bump"], ["all"], ["bump", "install"], "upgrade"),
    ],
)
def test_an_import_that_the_tags_leave_out_is_not_judged(of_upgrade, only, skipped, operation, tmp_path, monkeypatch):
    imports = {"cluster.yml": ["install"], "upgrade-cluster.yml": of_upgrade}
    site = tmp_path / "site.yml"
    site.write_text(yaml.safe_dump([{"import_playbook": name, "tags": tags} for name, tags in imports.items()]))
    monkeypatch.setattr(context, "CLIARGS", {"tags": only, "skip_tags": skipped})
    assert judged(site) == operation


@pytest.mark.parametrize("tags", [["a"], ["a", "never"], ["a", "always"], ["always", "never"]])
def test_tags_select_what_ansible_runs(tags):
    task = Play.load({"hosts": "all", "tasks": [{"meta": "noop", "tags": tags}]}, loader=DataLoader()).tasks[0].block[0]
    for only, skipped in itertools.product(["all", "tagged", "never", "a", "b"], ["b", "a", "never", "always"]):
        expected = task.evaluate_tags([only], [skipped], {})
        assert Tags((only,), (skipped,)).select(*tags) == expected, (only, skipped)
        assert Tags((only,), (skipped,), inherited=tuple(tags)).select() == expected, (only, skipped)


@pytest.mark.parametrize(
    ("operations", "outcome"),
    [("reset cluster", "cluster"), ("cluster reset", "reset"), ("cluster reset?", "cluster"), ("", "")],
)
def test_verify_expects_what_the_last_reset_and_the_playbooks_after_it_leave(operations, outcome):
    found = [InstallerPlaybook(it, it.rstrip("?"), Imported(conditional="?" in it)) for it in operations.split()]
    assert outcome_of(found) == outcome

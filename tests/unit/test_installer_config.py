"""Which rules of Ansible hold for an installer that is started apart from the guard."""

import pytest

from plugins.plugin_utils._ansible.installer_config import installer_config
from plugins.plugin_utils._ansible.private_playbooks import HAS_LAZY_TEMPLATES


@pytest.mark.parametrize(
    ("lowest", "settings", "is_strict"),
    [
        ("2.19", "", HAS_LAZY_TEMPLATES),
        ("2.19", "allow_broken_conditionals = true", False),
        ("2.18", "", False),
        ("", "", False),
    ],
)
def test_conditions_must_give_booleans_if_the_checkout_needs_that_ansible(
    tmp_path, monkeypatch, lowest, settings, is_strict
):
    monkeypatch.delenv("ANSIBLE_CONFIG", raising=False)
    (tmp_path / "meta").mkdir()
    (tmp_path / "meta/runtime.yml").write_text(f'requires_ansible: ">={lowest}.0"\n')
    (tmp_path / "ansible.cfg").write_text(f"[defaults]\n{settings}\n")
    assert installer_config(tmp_path, is_this_run=False).has_strict_conditions == is_strict

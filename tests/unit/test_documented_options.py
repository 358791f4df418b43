"""Each module's documented options against its action's argument spec, which validate-modules cannot see."""

import importlib
from pathlib import Path

import pytest
import yaml

import plugins.action
from tests.fake.action import action_of

ACTIONS = sorted(path.stem for path in Path(plugins.action.__path__[0]).glob("[a-z]*.py"))


class SpecFound(Exception):
    pass


def spec_of(name):
    """Return the spec that the action really validates against, which is the first thing that it does."""

    def validate(argument_spec, **_constraints):
        raise SpecFound(argument_spec)

    action = action_of(importlib.import_module(f"plugins.action.{name}"), {})
    action.validate_argument_spec = validate
    with pytest.raises(SpecFound) as found:
        action.perform({})
    return found.value.args[0]


def documented_options(name):
    documentation = yaml.safe_load(importlib.import_module(f"plugins.modules.{name}").DOCUMENTATION)
    fragments, options = documentation.get("extends_documentation_fragment", []), {}
    for fragment in [fragments] if isinstance(fragments, str) else fragments:
        file, _dot, section = fragment.removeprefix("belay.k8s.").partition(".")
        holder = importlib.import_module(f"plugins.doc_fragments.{file}").ModuleDocFragment
        options.update(yaml.safe_load(getattr(holder, section.upper() or "DOCUMENTATION")).get("options") or {})
    return {**options, **(documentation.get("options") or {})}


def comparable(options, nested):
    """Fill in what Ansible takes for granted. A spec's `options` are the documentation's `suboptions`."""
    return {
        name: {
            "type": option.get("type", "str"),
            "elements": option.get("elements"),
            "required": option.get("required", False),
            "default": option.get("default"),
            "choices": sorted(option.get("choices", [])),
            "aliases": sorted(option.get("aliases", [])),
            "options": comparable(option.get(nested, {}), nested),
        }
        for name, option in options.items()
    }


def test_the_actions_are_found():
    assert {"guard", "storage_rewrite"} <= set(ACTIONS)


@pytest.mark.parametrize("name", ACTIONS)
def test_the_documented_options_are_those_of_the_action(name):
    assert comparable(documented_options(name), "suboptions") == comparable(spec_of(name), "options")

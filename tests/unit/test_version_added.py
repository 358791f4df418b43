"""Whatever the first release did not have says which release brought it."""

import importlib

import yaml

from plugins.plugin_utils._ansible.settings import ROLES
from tests.lab.collection import CHECKOUT
from tests.released.samples import SAMPLES

RELEASED = {line.partition(":")[0] for line in (SAMPLES / "333bac5/public-names.txt").read_text().splitlines()}


def unmarked(label, entry, children=()):
    """Yield what is new and lacks version_added. What is part of a new thing came with it."""
    if label not in RELEASED:
        yield from [] if "version_added" in entry else [label]
        return
    for prefix, entries in children:
        for name, child in (entries or {}).items():
            nested = child.get("options") or child.get("suboptions") or child.get("contains")
            yield from unmarked(f"{prefix} {name}", child, [(f"{prefix} {name}", nested)])


def test_new_modules_options_and_return_values():
    found = []
    for path in CHECKOUT.glob("plugins/modules/[a-z]*.py"):
        module = importlib.import_module(f"plugins.modules.{path.stem}")
        about, returned = yaml.safe_load(module.DOCUMENTATION), yaml.safe_load(getattr(module, "RETURN", ""))
        parts = [(f"option of {path.stem}", about.get("options")), (f"return value of {path.stem}", returned)]
        found += unmarked(f"module {path.stem}", about, parts)
    assert found == []


def test_new_roles_and_variables():
    found = []
    for path in ROLES.glob("*/meta/argument_specs.yml"):
        spec, role = yaml.safe_load(path.read_bytes())["argument_specs"]["main"], path.parents[1].name
        found += unmarked(f"role {role}", spec, [(f"variable of {role}/main", spec["options"])])
    assert found == []

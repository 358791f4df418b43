"""The ansible.cfg under which the installer will run, and the facts that it has cached. Nothing is written."""

from __future__ import annotations

import contextlib
import json
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.config.manager import ConfigManager

PLUGIN_PATHS = {
    "module": "DEFAULT_MODULE_PATH",
    "action": "DEFAULT_ACTION_PLUGIN_PATH",
    "filter": "DEFAULT_FILTER_PLUGIN_PATH",
    "test": "DEFAULT_TEST_PLUGIN_PATH",
    "lookup": "DEFAULT_LOOKUP_PLUGIN_PATH",
}


@dataclass(frozen=True)
class InstallerConfig:
    roles_path: list[str]
    # By kind of plugin.
    plugin_paths: dict[str, list[str]]
    gathers_by_default: bool
    cache_plugin: str
    cache_folder: str
    cache_prefix: str
    cache_seconds: int
    # Whether it will run under another Ansible than this one, from before 2.19 changed the types of templates.
    has_old_ansible: bool
    # Whether a condition must give a boolean, if the Ansible here can tell. That is so from 2.19.
    has_strict_conditions: bool

    @property
    def has_unreadable_cache(self) -> bool:
        """Tell whether the facts are kept where only the plugin itself can read them, such as in Redis."""
        return self.cache_plugin not in ("memory", "jsonfile")

    def cached_facts(self, host: str) -> dict[str, Any]:
        """Return what the plugin jsonfile holds of a host. The plugin itself would make its folder."""
        if self.cache_plugin == "jsonfile" and self.cache_folder:
            for name in (host, f"s1_{host}"):  # The second is from 2.19, and wraps the facts.
                path = Path(self.cache_folder, f"{self.cache_prefix}{name}")
                with contextlib.suppress(OSError, ValueError, TypeError):
                    if not self.cache_seconds or time.time() - path.stat().st_mtime <= self.cache_seconds:
                        facts = dict(json.loads(path.read_bytes()))
                        return dict(json.loads(facts["__payload__"])) if "__payload__" in facts else facts
        return {}


def _lowest_minor_of_ansible(checkout: Path) -> int | None:
    runtime = checkout / "meta" / "runtime.yml"
    lowest = re.search(rb"requires_ansible:\W*2\.(\d+)", runtime.read_bytes()) if runtime.is_file() else None
    return int(lowest[1]) if lowest else None


def _allows_broken_conditions(config: ConfigManager) -> bool:
    name = "ALLOW_BROKEN_CONDITIONALS"
    return name not in config.get_configuration_definitions() or bool(config.get_config_value(name))


def installer_config(checkout: Path, is_this_run: bool) -> InstallerConfig:
    """Return this run's settings if the installer is part of it, and otherwise those of a run from the checkout."""
    own = checkout / "ansible.cfg"
    is_own = own.is_file() and not is_this_run and not os.environ.get("ANSIBLE_CONFIG")
    config = ConfigManager(str(own)) if is_own else constants.config
    setting = config.get_config_value
    prefix, origin = config.get_config_value_and_origin("CACHE_PLUGIN_PREFIX")
    plugin_paths = {kind: [str(path) for path in setting(name) or ()] for kind, name in PLUGIN_PATHS.items()}
    plugin_paths["module"] += [str(checkout / "library"), str(checkout / "plugins" / "modules")]
    lowest = _lowest_minor_of_ansible(checkout)
    asks_for_booleans = lowest is not None and lowest >= 19 and not _allows_broken_conditions(config)
    return InstallerConfig(
        roles_path=[*map(str, setting("DEFAULT_ROLES_PATH")), str(checkout / "roles")],
        plugin_paths={kind: list(filter(os.path.isdir, paths)) for kind, paths in plugin_paths.items()},
        gathers_by_default=setting("DEFAULT_GATHERING") != "explicit",
        cache_plugin=str(setting("CACHE_PLUGIN")).rpartition(".")[2],
        cache_folder=os.path.expanduser(os.path.expandvars(setting("CACHE_PLUGIN_CONNECTION") or "")),
        cache_prefix="" if origin == "default" else str(prefix),  # The default is for other plugins.
        cache_seconds=int(setting("CACHE_PLUGIN_TIMEOUT")),
        has_old_ansible=not is_this_run and lowest is not None and lowest < 19,
        has_strict_conditions=is_this_run or asks_for_booleans,
    )

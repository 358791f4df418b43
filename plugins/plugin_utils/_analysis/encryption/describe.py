"""An encryption configuration and etcd's counts, as encryption_config_info returns them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._kube.encryption.config import NO_KNOWN_KEY, Config, Key
from ..._model.etcd import EtcdScan, StoredGroup
from ..._model.kms import PluginState, settings_of


def _key(key: Key) -> dict[str, Any]:
    return {
        "provider": key.provider,
        "name": key.name or None,
        "fingerprint": None if key.fingerprint in ("", NO_KNOWN_KEY) else key.fingerprint,
        "kms_version": key.version if key.provider == "kms" else None,
    }


def describe_config(config: Config) -> dict[str, Any]:
    return {
        pattern: {"write": _key(config.writer(pattern)), "read": [_key(key) for key in config.readers(pattern)]}
        for pattern in config.patterns
    }


def describe_plugin(state: PluginState) -> dict[str, Any]:
    key = state.plugin.key
    return {
        "name": key.name,
        "kms_version": key.version,
        "endpoint": settings_of(key).endpoint,
        "socket": state.plugin.socket or None,
        "working": None if state.doubt else state.works,
        "problem": state.problem or state.doubt or None,
        "key_id": state.key_id or None,
    }


def _kms_problem(group: StoredGroup, scan: EtcdScan, states: Sequence[PluginState]) -> str | None:
    """Say why the plugin did not open these values. None if it did, or if it cannot be called from the host."""
    state = next((state for state in states if state.plugin.key == group.key), None)
    if state is None or state.plugin.out_of_reach or group.opened_on:
        return None
    return dict(group.closed_on).get(state.plugin.host) or state.problem or "; ".join(scan.plugin_problems)


def describe_scan(scan: EtcdScan, config: Config, states: Sequence[PluginState] = ()) -> dict[str, Any]:
    stored = [
        {
            "resource": group.resource,
            **_key(group.key),
            "count": group.count,
            "key_id": group.key_id or None,
            "readable": config.opens(group.resource, group.key)
            and group.key.fingerprint != NO_KNOWN_KEY
            and _kms_problem(group, scan, states) is None,
            "kms_problem": _kms_problem(group, scan, states),
            "examples": list(group.examples),
        }
        for group in scan.groups
        if group.key.prefix or config.pattern_for(group.resource) or group.resource == "secrets"
    ]
    return {"stored": stored, "revision": scan.revisions[0], "all_readable": all(row["readable"] for row in stored)}

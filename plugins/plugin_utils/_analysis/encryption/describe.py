"""An encryption configuration and etcd's counts, as encryption_config_info returns them."""

from __future__ import annotations

from typing import Any

from ..._kube.encryption.config import NO_KNOWN_KEY, Config, Key
from ..._model.etcd import EtcdScan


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


def describe_scan(scan: EtcdScan, config: Config) -> dict[str, Any]:
    stored = [
        {
            "resource": group.resource,
            **_key(group.key),
            "count": group.count,
            "readable": config.opens(group.resource, group.key) and group.key.fingerprint != NO_KNOWN_KEY,
            "examples": list(group.examples),
        }
        for group in scan.groups
        if group.key.prefix or config.pattern_for(group.resource) or group.resource == "secrets"
    ]
    return {"stored": stored, "revision": scan.revisions[0], "all_readable": all(row["readable"] for row in stored)}

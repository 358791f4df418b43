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


def describe_scan(census: EtcdScan, config: Config) -> dict[str, Any]:
    stored = [
        {
            "resource": holding.resource,
            **_key(holding.key),
            "count": holding.count,
            "readable": config.opens(holding.resource, holding.key) and holding.key.fingerprint != NO_KNOWN_KEY,
            "examples": list(holding.examples),
        }
        for holding in census.groups
        if holding.key.prefix or config.pattern_for(holding.resource) or holding.resource == "secrets"
    ]
    return {"stored": stored, "revision": census.revisions[0], "all_readable": all(row["readable"] for row in stored)}

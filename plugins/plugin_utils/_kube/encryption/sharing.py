"""Lets several resources share a KMS provider. The API server takes its name only once in a whole file.

A resource that stands in several entries has the providers of all, in order. So each keeps an entry with the key that
it writes with, and one later entry has the shared providers. A wildcard may stand in only one entry, which is why not
every configuration can be written so.
"""

from __future__ import annotations

from collections import Counter

from ..._base.text import unique
from .config import Config, Entry, Key, without_overlap
from .resources import is_wildcard
from .validation import resource_problems


def repeated_providers(config: Config) -> list[Key]:
    counts = Counter(key for entry in config.entries for key in entry.keys if key.is_kms)
    return [key for key, count in counts.items() if count > 1]


def _does_as_much(new: Config, old: Config) -> bool:
    return not any(resource_problems(new)) and all(
        new.writer(pattern) == old.writer(pattern)
        and all(new.opens(pattern, key) for key in old.readers(pattern) if old.opens(pattern, key))
        for pattern in old.patterns
    )


def _width(entry: Entry) -> tuple[bool, bool]:
    return "*.*" in entry.resources, any(map(is_wildcard, entry.resources))


def _shared(config: Config, provider: Key) -> Config:
    """Return the configuration with one entry for all resources that have this provider, or share one with those."""
    providers = [provider]
    while True:
        patterns = [pattern for pattern in config.patterns if set(providers) & set(config.readers(pattern))]
        theirs = unique(key for pattern in patterns for key in config.readers(pattern) if key.is_kms)
        if set(theirs) == set(providers):
            break
        providers = theirs
    users = Counter(key for pattern in patterns for key in set(config.readers(pattern)))
    shared = [key for key in providers if users[key] > 1]
    resources = without_overlap(patterns)
    # These can have no entry of their own.
    bound = [p for p in patterns if is_wildcard(p) or p not in resources or config.writer(p) in shared]
    entries = [
        Entry((pattern,), tuple(unique(key for key in config.readers(pattern) if key not in shared)))
        for pattern in patterns
        if pattern not in bound
    ]
    keys = unique([*(key for pattern in bound for key in config.readers(pattern)), *shared])
    entries.append(Entry(tuple(resources), tuple(keys)))
    for entry in config.entries:
        entries.append(Entry(tuple(name for name in entry.resources if name not in patterns), entry.keys))
    return Config(tuple(sorted((entry for entry in entries if entry.resources and entry.keys), key=_width)))


def with_providers_once(config: Config) -> Config:
    """Return a configuration that writes the same and reads as much, with each KMS provider once if that can be."""
    result = config
    for provider in repeated_providers(config):
        if provider in repeated_providers(result):
            result = _shared(result, provider)
    return result if result is config or _does_as_much(result, config) else config

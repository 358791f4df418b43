"""What the members' files and etcd's counts mean together, for one target."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..._base.text import unique
from ..._kube.encryption.config import IDENTITY, Config, Entry, Key, without_clashes
from ..._kube.encryption.resources import WITHOUT_API, is_wildcard
from ..._model.etcd import StoredGroup
from .model import MemberState, MigrationState, Target


class Situation:
    """Resources are handled by pattern: all that the same patterns decide for are treated alike by every file."""

    def __init__(self, observed: MigrationState, target: Target) -> None:
        self.members, self.target, self._key_id = observed.members, target, observed.key_id
        self.configs = unique(member.config for member in observed.members if member.config is not None)
        self.patterns = self._patterns(observed.groups)
        deciding = Config((Entry(tuple(self.patterns), ()),))
        self.stored = {
            pattern: sorted(
                (group for group in observed.groups if deciding.pattern_for(group.resource) == pattern),
                key=lambda group: -group.newest_revision,
            )
            for pattern in self.patterns
        }
        self._in_use = {
            pattern: without_clashes([group.key for group in groups] + [file.writer(pattern) for file in self.configs])
            for pattern, groups in self.stored.items()
        }
        keys = [key for config in self.configs for key in config.keys] + [group.key for group in observed.groups]
        self.goal = target.detour if any(target.key.clashes_with(key) for key in keys) else target

    def _patterns(self, groups: Iterable[StoredGroup]) -> list[str]:
        listed = Config(tuple(entry for config in (self.target.config, *self.configs) for entry in config.entries))
        encrypted = [group.resource for group in groups if group.key != IDENTITY]
        unlisted = [resource for resource in encrypted if listed.pattern_for(resource) is None]
        patterns = unique([*listed.patterns, *("*." if name in WITHOUT_API else name for name in unlisted)])
        # The API server refuses an entry that an earlier wildcard covers.
        return sorted(patterns, key=lambda pattern: (is_wildcard(pattern), pattern == "*.*"))

    def in_use(self, pattern: str) -> list[Key]:
        return self._in_use[pattern]

    def needed(self, pattern: str) -> list[Key]:
        return unique([*self.in_use(pattern), self.goal.config.writer(pattern)])

    def opens(self, config: Config | None, keys_for: Callable[[str], Iterable[Key]]) -> bool:
        return config is not None and all(config.opens(p, key) for p in self.patterns for key in keys_for(p))

    def writes_goal(self, config: Config | None) -> bool:
        return config is not None and all(config.writer(p) == self.goal.config.writer(p) for p in self.patterns)

    def is_settled(self) -> bool:
        return all(member.loaded and self.writes_goal(member.config) for member in self.members)

    def is_safe_to_load(self, member: MemberState) -> bool:
        """Tell whether the member may load its file. One that is not ours may write what the others cannot read."""
        if member.marked:
            return True
        others_read_it = all(self.opens(config, lambda p: [self.target.config.writer(p)]) for config in self.configs)
        return self.target.is_met_by(member.config) and others_read_it

    def present_writer(self, member: MemberState, pattern: str) -> Key:
        """Return the key that the member can go on writing with, without surprising the others."""
        own = [member.config.writer(pattern)] if member.config is not None else []
        running = [other.config for other in self.members if other.loaded and other.ready]
        proven = [config.writer(pattern) for config in running if config is not None]
        newest = [group.key for group in self.stored[pattern] if group.key != IDENTITY]
        choices = [*(own if (member.loaded and member.ready) or member.marked else []), *proven, *newest, *own]
        needed = self.needed(pattern)
        return next((key for key in choices if key in needed), needed[0])

    def everything(self, writer_of: Callable[[str], Key]) -> Config:
        """Return a file with these writers that keeps every key: older revisions in etcd may need any of them."""

        def keys(pattern: str) -> tuple[Key, ...]:
            others = [key for config in self.configs for key in config.readers(pattern)]
            return tuple(without_clashes([writer_of(pattern), *self.needed(pattern), *others, IDENTITY]))

        return Config(tuple(Entry((pattern,), keys(pattern)) for pattern in self.patterns))

    def for_a_snapshot(self) -> Config:
        """Return a file that opens what etcd holds. It has no needless KMS provider, whose plugin would have to run."""

        def writer(pattern: str) -> Key:
            # Resources that share a KMS provider fit into one file if they all write with it.
            return min((key for key in self.in_use(pattern) if key.is_kms), default=self.needed(pattern)[0])

        entries = []
        for entry in self.everything(writer).entries:
            used = self.in_use(entry.resources[0])
            entries.append(Entry(entry.resources, tuple(key for key in entry.keys if key in used or not key.is_kms)))
        return Config(tuple(entries))

    def needs_rewrite(self) -> tuple[StoredGroup, ...]:
        outdated = []
        for pattern, groups in self.stored.items():
            for group in groups:
                # Nothing can rewrite the server's own records on request, and as plaintext they need no key.
                harmless = group.resource in WITHOUT_API and group.key == IDENTITY and self.target.reads_plaintext
                has_old_key_id = group.key.is_kms and group.key_id != self._key_id
                if (group.key != self.goal.config.writer(pattern) or has_old_key_id) and not harmless:
                    outdated.append(group)
        return tuple(outdated)

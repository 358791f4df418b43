"""Opens values that are stored under KMS: each host's plugin unwraps their envelopes, and the result is tried.

What is unwrapped stays in this module's memory, and only for one slice of a count.
"""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .._base.text import unique
from .._kube.encryption.config import Key
from .._kube.encryption.keyring import unwrapped_key_opens
from .._kube.encryption.kms import Envelope, read_envelope, split_v1
from .._model.kms import KmsPlugin, Witness
from .._transport.fleet import Fleet, HostFailure
from .kms import Unwrapped, unwrap

# Of each key ID, in a sample. Each costs a call to the KMS from every member.
ENVELOPES_SAMPLED = 100
ENVELOPES_AT_ONCE = 1000


@dataclass(frozen=True)
class Verdict:
    key_id: str = ""
    opened_on: tuple[str, ...] = ()
    closed_on: tuple[tuple[str, str], ...] = ()
    # False where it is that of a neighbour.
    is_own: bool = True


@dataclass(frozen=True)
class _Sealed:
    key: Key
    envelope: Envelope | None
    head: bytes
    revision: int

    @property
    def key_id(self) -> str:
        return self.envelope.key_id if self.envelope else ""


def _sealed(key: Key, group: dict[str, Any]) -> Iterator[_Sealed]:
    shared = read_envelope(base64.b64decode(group["envelope"]))
    for revision, _name, text in group["values"]:
        head = base64.b64decode(text)
        yield _Sealed(key, *(split_v1(head) if key.version == "v1" else (shared, head)), revision)


def _stand_ins(values: Iterable[_Sealed], sample: bool) -> dict[tuple[Key, Envelope], Envelope]:
    """Return the envelope that is tried for each. A sample is spread from a key's oldest envelope to its newest."""
    by_key: dict[tuple[Key, str], list[Envelope]] = {}
    for value in sorted(values, key=lambda value: value.revision):
        if value.envelope:
            by_key.setdefault((value.key, value.key_id), []).append(value.envelope)
    chosen = {}
    for (key, _key_id), repeated in by_key.items():
        envelopes = unique(repeated)
        step = max((len(envelopes) - 1) / (ENVELOPES_SAMPLED - 1), 1) if sample else 1
        for index, envelope in enumerate(envelopes):
            chosen[key, envelope] = envelopes[round(round(index / step) * step)]
    return chosen


class KmsOpener:
    """For one count. A plugin that has failed is not asked again."""

    def __init__(self, fleet: Fleet, plugins: Sequence[KmsPlugin], sample: bool, timeout: float) -> None:
        self._fleet, self._sample, self._timeout = fleet, sample, timeout
        self._plugins = [plugin for plugin in plugins if plugin.socket and not plugin.out_of_reach]
        self.problems = [f"{plugin.host}: {plugin.out_of_reach}" for plugin in plugins if plugin.out_of_reach]
        self.witnesses: dict[tuple[Key, str], Witness] = {}

    def judge(self, groups: Sequence[tuple[Key, dict[str, Any]]]) -> list[list[Verdict]]:
        """Return, for each group of a census, the verdict on each of its values."""
        sealed = [list(_sealed(key, group)) for key, group in groups]
        values = [value for own in sealed for value in own]
        stand_ins = _stand_ins(values, self._sample)
        unwrapped = self._unwrap(unique((key, envelope) for (key, _own), envelope in stand_ins.items()))
        verdicts, by_envelope = {}, {}
        for value in values:
            if value.envelope is None:
                reason = f"they are not in the format of KMS {value.key.version}"
                verdicts[value] = Verdict(closed_on=tuple((p.host, reason) for p in unwrapped if p.key == value.key))
            elif stand_ins[value.key, value.envelope] == value.envelope:
                verdicts[value] = self._try(value, value.envelope, unwrapped)
                by_envelope[value.key, value.envelope] = verdicts[value]
        for value in values:
            if value.envelope and value not in verdicts:
                tried = by_envelope[value.key, stand_ins[value.key, value.envelope]]
                verdicts[value] = Verdict(tried.key_id, tried.opened_on, tried.closed_on, is_own=False)
        return [[verdicts[value] for value in own] for own in sealed]

    def _unwrap(self, envelopes: Sequence[tuple[Key, Envelope]]) -> dict[KmsPlugin, Unwrapped]:
        results: dict[KmsPlugin, Unwrapped] = {plugin: {} for plugin in self._plugins}
        for start in range(0, len(envelopes), ENVELOPES_AT_ONCE):
            batch = envelopes[start : start + ENVELOPES_AT_ONCE]
            asked = {plugin: [one.content for key, one in batch if key == plugin.key] for plugin in results}
            for plugin, result in unwrap(self._fleet, asked, self._timeout).items():
                if isinstance(result, HostFailure):
                    self.problems.append(str(result))
                    self._plugins.remove(plugin)
                    del results[plugin]
                else:
                    results[plugin].update(result)
        return results

    def _try(self, value: _Sealed, envelope: Envelope, unwrapped: dict[KmsPlugin, Unwrapped]) -> Verdict:
        results = {plugin.host: own[envelope.content] for plugin, own in unwrapped.items() if plugin.key == value.key}
        secrets = {result for result in results.values() if isinstance(result, bytes)}
        opening = {secret for secret in secrets if unwrapped_key_opens(secret, value.key.version, envelope, value.head)}
        if opening and (value.key, envelope.key_id) not in self.witnesses:
            digest = hashlib.sha256(min(opening)).hexdigest()
            self.witnesses[value.key, envelope.key_id] = Witness(value.key, envelope.key_id, envelope.content, digest)
        closed = {
            host: result if isinstance(result, str) else "what it unwraps does not open them"
            for host, result in results.items()
            if result not in opening
        }
        return Verdict(envelope.key_id, tuple(host for host in results if host not in closed), tuple(closed.items()))

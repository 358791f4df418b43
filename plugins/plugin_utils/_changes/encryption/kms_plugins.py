"""The KMS plugins of a migration's members: where each is, and the proof that it is safe to rely on them.

A running API server keeps what it has unwrapped, and so hides a plugin or a key that is gone. Its restart does not.
"""

from __future__ import annotations

import hashlib
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ..._base.errors import Refusal
from ..._base.text import listed, unique
from ..._kube.encryption.config import IDENTITY, Config, Entry, Key
from ..._model.etcd import EtcdScan, StoredGroup, described
from ..._model.kms import KmsPlugin, PluginState, Witness, plugin_of, settings_of
from ..._observe.kms import probe_plugins, unwrap, witness_problem
from ..._transport.fleet import HostFailure, Request
from ..engine.narration import Progress
from ..engine.restart import OUT_OF_REACH
from .control_plane import ControlPlane

INTERVAL_SECONDS = 2
REMINDER_SECONDS = 30
DO_NOT_RESTART = "Restart no API server: a running one may hold the only copy of what that key unwraps."
EXPORT = (
    "If it is gone for good, export the objects from a running server's cache, as with "
    "`kubectl get --raw '/api/v1/secrets?resourceVersion=0'`."
)


class KmsPlugins:
    def __init__(self, plane: ControlPlane, requested: Key | None, patience: float, progress: Progress) -> None:
        self._plane, self._requested, self._patience, self._progress = plane, requested, patience, progress
        self.target = IDENTITY
        # Of the key that each provider's plugins wrapped with when they were last asked.
        self._key_ids: dict[Key, str] = {}
        self._known: list[Key] = []
        self._witnesses: dict[tuple[Key, str], Witness] = {}
        self.learn(key for current in plane.hosts.values() for key in current.kms_keys)

    @property
    def key_id(self) -> str:
        """Return the ID of the target's present key, which is empty unless the target is in a KMS."""
        return self._key_ids.get(self.target, "")

    def learn(self, keys: Iterable[Key]) -> None:
        """Note the endpoints of providers that may be in no member's file. The first source of each counts."""
        self._known = unique([*self._known, *(key for key in keys if key.is_kms and key.settings)])

    def knows(self, key: Key) -> bool:
        return key in self._known

    def _key_on(self, host: str, key: Key) -> Key:
        """Return the provider with this member's settings. Members may differ in those, but not for the target."""
        own = next((own for own in [self.target, *self._plane.hosts[host].kms_keys, *self._known] if own == key), key)
        return with_timeout_of(self._requested, own)

    def config_on(self, host: str, config: Config) -> Config:
        def keys(entry: Entry) -> tuple[Key, ...]:
            return tuple(self._key_on(host, key) for key in entry.keys)

        return Config(tuple(replace(entry, keys=keys(entry)) for entry in config.entries))

    def plugins(self, keys: Sequence[Key] | None = None) -> list[KmsPlugin]:
        """Return each member's plugin for these providers, or for all that are known."""
        pods, keys = self._plane.pods, self._known if keys is None else keys
        return [plugin_of(host, pod, self._key_on(host, key)) for key in keys for host, pod in pods.items()]

    def take(self, scan: EtcdScan) -> None:
        """Take a new count. From now on, only the keys that it found and those seen later must stay in the KMS."""
        self._witnesses = {(witness.key, witness.key_id): witness for witness in scan.witnesses}

    def require_working(self, keys: Sequence[Key], waits: bool, before_restart: bool) -> bool:
        """Refuse unless every member's plugin works, and unwraps what the others wrap. Return whether it waited.

        Before a restart, each must also still unwrap one envelope of every key that values may be stored under.
        """

        def problem() -> str:
            return self._probe(keys) or (self._witness_problem(keys) if before_restart else "")

        return bool(keys) and self._require(problem, self._patience if waits else 0)

    def _require(self, find_problem: Callable[[], str], seconds: float) -> bool:
        start = time.monotonic()
        shown: float | None = None
        while problem := find_problem():
            if (waited := time.monotonic() - start) >= seconds:
                raise Refusal(problem)
            if shown is None or waited - shown >= REMINDER_SECONDS:
                self._progress(f"Waiting ({waited:.0f} of {seconds:g} s). {problem}")
                shown = waited
            time.sleep(min(INTERVAL_SECONDS, seconds - waited))
        return shown is not None

    def _probe(self, keys: Sequence[Key]) -> str:
        states, wrapped = probe_plugins(self._plane.fleet, self.plugins(keys), self._plane.timeout)
        for key in keys:
            own = [state for state in states if state.plugin.key == key]
            if problem := self._failures(key, own) or _disagreement(key, own, ids_matter=key == self.target):
                return problem
            self._key_ids[key] = own[0].key_id
        for witness in wrapped:
            self._witnesses.setdefault((witness.key, witness.key_id), witness)
        return ""

    def _failures(self, key: Key, states: Sequence[PluginState]) -> str:
        failed = [f"{state.plugin.host}: {state.problem or state.doubt}" for state in states if not state.works]
        if not failed:
            return ""
        if any(state.doubt for state in states):
            advice = "It must be possible to call it from each member's host."
        elif any("timed out" in state.problem for state in states):
            where = "belay_encryption_kms" if key == self.target else "the members' files"
            advice = f"An API server would wait no longer. If the KMS is that slow, raise the timeout in {where}."
        else:
            advice = "Start or repair it on each of these hosts."
        return f"The plugin of the {key} does not work on every member. {'; '.join(failed)}. {advice}"

    def _witness_problem(self, keys: Sequence[Key]) -> str:
        witnesses = list(self._witnesses.values())
        own = {plugin: [one for one in witnesses if one.key == plugin.key] for plugin in self.plugins(keys)}
        envelopes = {plugin: [one.envelope for one in own[plugin]] for plugin in own}
        for plugin, result in unwrap(self._plane.fleet, envelopes, self._plane.timeout).items():
            if isinstance(result, HostFailure):
                return f"The plugin of the {plugin.key} does not work on every member. {result}."
            for witness in own[plugin]:
                if problem := witness_problem(witness, result):
                    return (
                        f"The plugin on {plugin.host} no longer unwraps what was wrapped by the "
                        f"{described(witness.key, witness.key_id)}: {problem}. Give it that key again. {DO_NOT_RESTART}"
                    )
        return ""

    def keys_in_use(self) -> dict[str, dict[str, str]]:
        """Return, by host and provider's name, the digest of the key ID that the API server writes with."""
        plane = self._plane
        requests = {host: [Request("kms_keys_in_use", server=plane.server(host))] for host in plane.hosts}
        in_use = {}
        for host, (reply,) in plane.fleet.ask(requests, plane.timeout).items():
            if isinstance(reply, HostFailure) and reply.kind in OUT_OF_REACH:
                raise reply
            in_use[host] = {} if isinstance(reply, HostFailure) else reply
        return in_use

    def behind(self, in_use: dict[str, dict[str, str]]) -> list[str]:
        """Return the members that are not proven to write with the present key."""
        digest = hashlib.sha256(self.key_id.encode()).hexdigest()
        return [host for host in self._plane.hosts if in_use.get(host, {}).get(self.target.name) != digest]

    def await_key_id(self) -> None:
        """Return when every API server writes with the key that the plugins have by then."""

        def problem() -> str:
            if not (behind := self.behind(self.keys_in_use())):
                return ""
            return self._probe([self.target]) or (
                f"The API server of {listed(behind)} does not show yet that it writes with the key ID '{self.key_id}'. "
                "It takes up a new key within a minute, if it is ready and reaches its plugin."
            )

        self._require(problem, self._patience)

    def can_be_rescued(self, group: StoredGroup) -> bool:
        """Tell whether the KMS has lost these values' key, and a ready API server would store them under another."""
        current = self._plane.hosts[self._plane.best_host()]
        if not (group.has_lost_its_key and current.member.server.ready and current.config):
            return False
        is_stale = current.config.writer(group.resource) != group.key or group.key_id != self._key_ids.get(group.key)
        return is_stale and current.config.opens(group.resource, group.key)

    def require_opened(self, scan: EtcdScan, groups: Iterable[StoredGroup]) -> None:
        """Refuse unless the plugin of every member was seen to open these values."""
        for group in (group for group in groups if group.key.is_kms):
            what = f"{group} stored under {group.under}, such as {', '.join(group.examples)}"
            if group.closed_on:
                raise Refusal(_lost_key(group, what))
            if silent := [host for host in self._plane.hosts if host not in group.opened_on]:
                causes = "; ".join(scan.plugin_problems)
                raise Refusal(f"The plugin on {listed(silent)} was not seen to open {what}. {causes}. Run it again.")


def _disagreement(key: Key, states: Sequence[PluginState], ids_matter: bool) -> str:
    key_ids = {state.plugin.host: state.key_id for state in states}
    shown = "; ".join(f"{host} has '{key_id}'" for host, key_id in key_ids.items())
    ids_differ = len(set(key_ids.values())) > 1
    advice = "Give every member's plugin the same key in the same KMS."
    for state in states:
        for other, problem in state.cannot_unwrap.items():
            ids = f" Their key IDs differ too: {shown}." if ids_differ else ""
            return (
                f"The plugin of the {key} on {state.plugin.host} cannot unwrap what the one on {other} wraps: "
                f"{problem}.{ids} {advice}"
            )
    return f"The plugins of the {key} differ in their key IDs: {shown}. {advice}" if ids_differ and ids_matter else ""


def _lost_key(group: StoredGroup, what: str) -> str:
    hosts, (_host, answer) = [host for host, _answer in group.closed_on], group.closed_on[0]
    advice = f"{DO_NOT_RESTART} Bring the key back in the KMS, and run again. {EXPORT}"
    if group.opened_on:
        advice = f"The one on {listed(group.opened_on)} can. Give every member's plugin that key, and run again."
    return f"The plugin on {listed(hosts)} cannot open {what}: {answer}. {advice}"


def is_same_plugin(one: Key, other: Key) -> bool:
    return one == other and settings_of(one).socket == settings_of(other).socket


def with_timeout_of(requested: Key | None, key: Key) -> Key:
    """Return the provider with the timeout that this run asks for. A slow plugin may be why the last run stopped."""
    return requested if requested and settings_of(requested).timeout and is_same_plugin(requested, key) else key

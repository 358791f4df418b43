"""Has OpenShift's service signer issue stale Secrets again, and restarts the pods that use them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ....module_utils._portable.paths import UNFINISHED_SECRETS
from ..._analysis.serving.progress import Awaited
from ..._analysis.trust.graph import Graph
from ..._base.errors import Refusal
from ..._kube.documents import Json, dig, is_ready
from ..._kube.x509.certificates import seconds_of
from ..._model.trust import CLUSTER, CertificateRole
from ..._observe.certificates import secret_path, trust_in_secrets
from ..._transport.fleet import Change, Request
from ..engine.journal import put_records
from ..engine.narration import Progress
from ..engine.waiting import GRACE, Waiter
from ..serving_certs.hosts import ClusterHosts

Secret = Json
POD_FIELDS = (
    "metadata.name metadata.uid metadata.creationTimestamp metadata.deletionTimestamp metadata.ownerReferences "
    "spec.volumes.secret.secretName spec.volumes.projected.sources.secret.name status.phase status.conditions"
).split()
# Seconds by which the signer's clock may be ahead of the API server's.
SKEW = 60


def stale(graph: Graph, secrets: Sequence[Secret]) -> list[Secret]:
    # The clocks were read when the run began, and the signer dates a certificate back by only a second.
    newest = max((seconds_of(secret["created"]) for secret in secrets), default=0) + SKEW
    graph = graph.with_hosts(*(replace(master, clock=max(master.clock, newest)) for master in graph.masters))
    graph = graph.with_hosts(trust_in_secrets(secrets, graph.masters[0].clock))
    cluster = graph.hosts[CLUSTER]
    bad = {link.pair.certificate for link in graph.links_of(cluster) if (found := graph.verdict(link)) and found.flaws}
    for pair in cluster.pairs:
        if cluster.pem(pair.certificate).problem or cluster.has_wrong_key(pair):
            bad.add(pair.certificate)
    return [secret for secret in secrets if secret_path(secret) in bad]


def require_one_signer(graph: Graph) -> None:
    pairs = ((master, master.pair(CertificateRole.SERVICE_SIGNER)) for master in graph.masters)
    signers = [(master, master.pem(pair.certificate).leaf) for master, pair in pairs if pair]
    has_expired = any(not leaf or leaf.not_after < master.clock for master, leaf in signers)
    if has_expired or len({leaf and leaf.key for _master, leaf in signers}) > 1:
        raise Refusal(
            "The masters do not share one valid service signer, so new Secrets would be no better. Mend that first."
        )


def _mounts(pod: Any, name: str) -> bool:
    volumes = dig(pod, "spec", "volumes") or []
    sources = [source for volume in volumes for source in dig(volume, "projected", "sources") or []]
    names = [dig(source, "secret", "name") for source in sources]
    names += [dig(volume, "secret", "secretName") for volume in volumes]
    has_ended = dig(pod, "status", "phase") in ("Succeeded", "Failed") or pod["metadata"].get("deletionTimestamp")
    return name in names and not has_ended


class SecretRenewal:
    def __init__(self, hosts: ClusterHosts, graph: Graph, timeout: float, say: Progress) -> None:
        self._hosts, self._graph, self._timeout, self._say = hosts, graph, timeout, say
        # Pods that nothing would create again.
        self.left: list[str] = []

    def plan(self) -> list[Secret]:
        """Return the Secrets to renew. One that an interrupted run had begun comes first, even if it is gone."""
        marked = [dig(master.unfinished.get(UNFINISHED_SECRETS), "secret") for master in self._graph.masters]
        begun = [secret for secret in marked if isinstance(secret, dict)]
        found = stale(self._graph, self._hosts.call(Request, "serving_secrets"))
        if found:
            require_one_signer(self._graph)
        return list({secret_path(secret): secret for secret in [*begun, *found]}.values())

    def _mark(self, secret: Secret | None) -> None:
        """Record the Secret that is being renewed. Its `ready` counts the ready pods before the last deletion."""
        kept = ("namespace", "name", "uid", "ready")
        record = {"secret": {key: secret[key] for key in kept if key in secret}} if secret else None
        masters = [master.name for master in self._graph.masters]
        put_records(self._hosts.fleet, masters, {UNFINISHED_SECRETS: record}, self._hosts.seconds)

    def _current(self, secret: Secret) -> Secret | None:
        found = self._hosts.call(Request, "serving_secrets", namespace=secret["namespace"])
        return next((other for other in found if other["name"] == secret["name"]), None)

    def _wait(self, look: Callable[[], Sequence[Awaited]]) -> str:
        """Wait, and return why the wait failed, or an empty text."""
        ending = Waiter(self._timeout, GRACE, self._say).wait(look)
        return ending.message if ending.cause else ""

    def renew(self, secret: Secret) -> None:
        call, name = self._hosts.call, secret_path(secret)
        namespace = call(Request, "api_get", path=f"/api/v1/namespaces/{secret['namespace']}")
        if namespace is None or dig(namespace, "metadata", "deletionTimestamp"):
            self._say("Its namespace has been deleted since, so nothing is left to do.")
            self._mark(None)
            return
        self._mark(secret)
        if (current := self._current(secret)) and current["uid"] == secret["uid"]:
            identity = {key: secret[key] for key in ("namespace", "name", "uid")}
            self._say("Backup: " + call(Change, "retire_secret", **identity))
        if failure := self._wait(lambda: [] if self._current(secret) else [Awaited(name, "it has not been issued")]):
            call(Change, "restore_secret", uid=secret["uid"])  # The signer may still have come first.
        new = self._current(secret)
        if new is None or stale(self._graph, [new]):
            self._mark(None)
            raise Refusal(
                f"{failure} The old one is back. See that the masters' controllers run, and run this again."
                if failure
                else f"The masters still sign {name} with an old signer. Run `master-restart controllers` on each."
            )
        if "ready" in secret:
            self._await_successor(secret, secret["ready"])
        for pod in self._pods(secret):
            if pod["metadata"]["creationTimestamp"] <= new["created"]:
                self._restart(secret, pod["metadata"])
        self._mark(None)

    def _pods(self, secret: Secret) -> list[Any]:
        path = f"/api/v1/namespaces/{secret['namespace']}/pods"
        pods = self._hosts.call(Request, "api_list", path=path, fields=POD_FIELDS)
        return [pod for pod in pods if _mounts(pod, secret["name"])]

    def _restart(self, secret: Secret, pod: Mapping[str, Any]) -> None:
        name = f"{secret['namespace']}/{pod['name']}"
        if not any(owner.get("controller") for owner in pod.get("ownerReferences") or []):
            self.left.append(name)
            self._say(f"Restart the pod {name} yourself.")  # At once: a later run would not know of it.
            return
        ready = sum(map(is_ready, self._pods(secret)))
        self._mark({**secret, "ready": ready})
        options = {"apiVersion": "v1", "kind": "DeleteOptions", "preconditions": {"uid": pod["uid"]}}
        path = f"/api/v1/namespaces/{secret['namespace']}/pods/{pod['name']}"
        self._hosts.call(Change, "api_send", method="DELETE", path=path, body=options, tolerated=[404, 409])
        self._say(f"Restarted the pod {name}")
        self._await_successor(secret, ready)

    def _await_successor(self, secret: Secret, ready: int) -> None:
        def look() -> list[Awaited]:
            now = sum(map(is_ready, self._pods(secret)))
            text = f"{now} of its pods are ready, and {ready} were"
            return [Awaited(secret_path(secret), text)] if now < ready else []

        if failure := self._wait(look):
            raise Refusal(
                f"{failure} No other pod was touched. Run this again when the cause is gone. If there are meant to "
                f"be fewer, restart the rest yourself and remove {UNFINISHED_SECRETS} on each master."
            )

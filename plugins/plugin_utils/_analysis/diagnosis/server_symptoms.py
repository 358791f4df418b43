"""What can be wrong with an API server."""

from __future__ import annotations

from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.text import listed
from ..._base.versions import Version, parse_version
from ..._kube.flags import is_encryption_flag
from ..._kube.static_pod import StaticPod
from ..._model.cluster import Cluster
from ..._model.finding import Severity
from ..._model.health import Health, ServerState
from .chains import Symptom

SERVER_NOT_READY, STALE = "upgrade.server_not_ready", "upgrade.server_stale"
_LOG = "  crictl logs $(crictl ps -a -q --latest --name kube-apiserver)"
_RESTART = "  crictl stop $(crictl ps -q --name kube-apiserver)"
# By a word in the name of a check of /readyz.
_ADVICE = {
    "kms": "Its KMS plugin does not answer. If the plugin is not running and its socket file is left from before, "
    "delete that file and start the plugin. Restart no other control-plane host until then. The server's log:",
    "etcd": "It cannot use etcd; see upgrade.etcd_health. The server's log:",
}


def _not_ready(host: str, server: ServerState) -> Symptom:
    problem = server.problem or "it gives no reason"
    words = (advice for word, advice in _ADVICE.items() if problem.startswith("/readyz") and word in problem)
    advice = next(words, "On the host, read the server's log:")
    return Symptom(SERVER_NOT_READY, [host], f"on {{}}, {problem}", "The API server is not ready.", f"{advice}\n{_LOG}")


def _stale(host: str, server: ServerState, planned: Version | None) -> Iterator[Symptom]:
    running = parse_version(server.version)
    differences = [f"--{name}" for name in server.differing if not is_encryption_flag(name)]
    if running and planned and running != planned:
        differences.insert(0, f"its version, {running} for {planned}")
    if differences:
        yield Symptom(
            STALE,
            [host],
            f"on {{}}, the process differs from its static pod in {listed(differences)}",
            "The API server does not run as its static pod says. What is on disk is untried until its next restart.",
            "The kubelet has not taken the file: look for an error in its log, and for a second copy of the manifest "
            "in the same folder. Then, one host at a time:\n  systemctl restart kubelet",
        )
    elif server.newer:
        yield Symptom(
            STALE,
            [host],
            f"on {{}}, {listed(server.newer)} changed after the process started",
            "The API server reads this file only when it starts, so a change in it is not in effect, and untried.",
            f"Restart it, one host at a time:\n{_RESTART}",
            Severity.WARNING,
            transient=False,
        )


def server_symptoms(cluster: Cluster, health: Health) -> Iterator[Symptom]:
    for host, server in health.servers.items():
        if isinstance(server, Unknown):
            continue
        if server.ready:
            yield from _stale(host, server, cluster.api_servers.get(host, StaticPod()).version)
        elif server.can_be_asked:
            yield _not_ready(host, server)

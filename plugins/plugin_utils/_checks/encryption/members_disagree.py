from __future__ import annotations

from collections.abc import Iterator

from ..._base.text import listed, unique
from ..._kube.encryption.config import IDENTITY, Config, Key
from ..._model.cluster import Cluster, Part
from ..._model.encryption import PlannedServer
from ..._model.finding import Finding, Severity
from ..._model.run import Run
from .common import MIGRATE, data_at_risk, encryption_check, unless_removing_a_node


def _writers(configs: dict[str, Config], pattern: str) -> dict[Key, list[str]]:
    writers: dict[Key, list[str]] = {}
    for host, config in configs.items():
        writers.setdefault(config.writer(pattern), []).append(host)
    return writers


@encryption_check(
    "encryption.members_disagree",
    "Every member can read what every other member writes.",
    needs=[Part.PREDICTED_ENCRYPTION],
    blocks_when_unknown=data_at_risk,
)
def members_disagree(cluster: Cluster, run: Run) -> Iterator[Finding]:
    fix = f"Run {MIGRATE}: it gives every member the keys of all, then moves the data to one."
    if cluster.is_first_install:
        fix = "Give every control-plane host the same kube_encrypt_* and kube_encryption_* variables."
    for world in run.encryption.outcomes:
        configs = {host: p.config for host, p in world.items() if isinstance(p, PlannedServer) and p.config is not None}
        for pattern in unique(pattern for config in configs.values() for pattern in config.patterns):
            writers = _writers(configs, pattern)
            evidence = [
                f"{listed(hosts)}: writes {'plaintext' if key == IDENTITY else f'with {key}'}"
                for key, hosts in writers.items()
            ]
            blind = [host for host, config in configs.items() if not all(config.opens(pattern, key) for key in writers)]
            for host in blind:
                message = f"After this run and a restart, these members cannot read the {pattern} that others write."
                yield Finding(unless_removing_a_node(cluster, run), host, message, evidence, fix)
            for host in configs if len(writers) > 1 and not blind else ():
                message = (
                    f"The members write {pattern} with different keys. All can read them, but a rotation is half done."
                )
                yield Finding(Severity.WARNING, host, message, evidence, fix)

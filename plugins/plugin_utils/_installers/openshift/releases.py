"""The bundled facts about openshift-ansible's releases."""

from __future__ import annotations

from ..._base.bundled import bundled, not_covered
from ..._base.errors import Unknown
from ..._base.versions import Version
from ..._model.planned import CertificateRedeploy

TABLE = "_installers/openshift/releases.yml"
BRANCHES = ((3, 10), (3, 11))


def facts() -> dict[str, dict[str, list[int]]]:
    return bundled(TABLE)


def doubt(release: Version | None) -> Unknown | None:
    """Say why the table cannot speak for this release."""
    return None if release is None else not_covered(TABLE, "openshift-ansible", release)


def holds(fact: str, release: Version | None) -> bool:
    """Nothing is counted on from a release that is not known."""
    if release is None:
        return False
    return sum(release.patch >= turn for turn in facts()[fact].get(f"{release.major}.{release.minor}", [])) == 1


def redeploy_of(release: Version | None) -> CertificateRedeploy:
    """Return what a release's certificate plays do under the default settings."""
    first_with = {
        fact: " or ".join(f"{branch}.{patches[0]}" for branch, patches in branches.items())
        for fact, branches in facts().items()
    }
    return CertificateRedeploy(frozenset(fact for fact in facts() if holds(fact, release)), first_with)

"""What openshift-ansible's plays do to the masters' encryption and to certificates."""

from __future__ import annotations

import ast
import contextlib
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Union

from ..._base.bundled import bundled, not_covered
from ..._base.errors import Undecided, Unknown, attempted, known, unknowns
from ..._base.versions import Version
from ..._kube import go_yaml
from ..._kube.addresses import normal_name
from ..._kube.documents import dig
from ..._kube.encryption.keyring import Keyring
from ..._kube.encryption.reader import read_config
from ..._kube.flags import CONFIG_FLAG
from ..._kube.openshift import ENCRYPTION_ARGUMENT, MASTER, MOUNTS, words
from ..._kube.static_pod import StaticPod
from ..._model.advice import Advice
from ..._model.control_plane import ControlPlaneHost
from ..._model.encryption import Outcome, PlannedServer, PredictedEncryption, as_it_is, planned_with
from ..._model.planned import CertificatePlan, CertificateRedeploy
from ..._model.run import Run
from ..._model.variables import Variables, is_on
from . import run as releases

ENCRYPTION_FILE = f"{MASTER}/encryption-config.yaml"
ROLLS_CA, NEW_SERVICE_SIGNER = "openshift_redeploy_openshift_ca", "openshift_redeploy_service_signer"


def _structured(value: Any) -> Any:
    """The Ansible of openshift-ansible takes a text that looks like Python's dictionary for one."""
    with contextlib.suppress(ValueError, SyntaxError, MemoryError, RecursionError):
        return ast.literal_eval(value) if isinstance(value, str) and value.startswith("{") else value
    return value


def own_encryption_path(variables: Variables, host: str) -> str | None:
    """Return the encryption configuration that osm_api_server_args names."""
    arguments = _structured(variables.value("osm_api_server_args", host))
    try:  # openshift_facts reads any other text as YAML.
        arguments = go_yaml.load(arguments.encode()).data if isinstance(arguments, str) else arguments
    except go_yaml.YamlError as error:
        raise Undecided(f"osm_api_server_args cannot be read: {error}", host) from None
    return next(iter(words(dig(arguments, ENCRYPTION_ARGUMENT))), None)


class OpenShiftAdvice(Advice):
    def certificate_name(self, name: str) -> str:
        return "Name it in openshift_master_cluster_hostname, and run playbooks/redeploy-certificates.yml."


class OpenShiftRun(Run):
    advice = OpenShiftAdvice()

    def of_inventory(
        self, variables: Variables, release: Version | None, new_masters: Sequence[str], keyring: Keyring
    ) -> OpenShiftRun:
        self._inventory, self.release, self._new_masters, self._keyring = variables, release, new_masters, keyring
        self.doubt = releases.doubt(release) if self.operation.name.startswith("redeploy_") else None
        return self

    def cluster_name(self) -> str | None:
        names = ("openshift_master_cluster_public_hostname", "openshift_master_cluster_hostname")
        return str(next(filter(None, map(self._inventory.value_or, names)), self.control_plane[0]))

    def describe_target(self) -> str | None:
        return f"1.{self.release.minor}" if self.release else None  # OpenShift 3.N has Kubernetes 1.N.

    def certificates(self) -> CertificatePlan:
        name = self._inventory.value_or("openshift_master_cluster_hostname")
        redeploys = self.operation.name.startswith("redeploy_")
        return CertificatePlan((normal_name(name),) if name else (), redeploy=self._redeploy() if redeploys else None)

    def _redeploy(self) -> CertificateRedeploy:
        variables, makes_new_ca = self._inventory, self.operation.name == "redeploy_ca"
        redeploy = replace(
            releases.redeploy_of(self.release),
            finishes_roll=makes_new_ca or is_on(variables.value_or(ROLLS_CA)),
            new_service_signer=is_on(variables.value_or(NEW_SERVICE_SIGNER, True)),
        )
        fails_on_warning = is_on(variables.value_or("openshift_certificate_expiry_fail_on_warn", True))
        if "stops_at_near_expiry" in redeploy.abilities and fails_on_warning:
            days = str(variables.value_or("openshift_certificate_expiry_warning_days", 365))
            redeploy = replace(redeploy, expiry_window=float(days) if days.isdigit() else 0)
        deciding = [] if makes_new_ca else [ROLLS_CA]
        if redeploy.finishes_roll:
            deciding.append(NEW_SERVICE_SIGNER)
        return replace(redeploy, unresolved=next(iter(unknowns(*map(variables.variable, deciding))), None))

    def _predict_encryption(self) -> PredictedEncryption:
        outcome, rewritten = Outcome(), dict[str, Union[StaticPod, Unknown]]()
        for host, member in self.cluster.control_plane.items():
            if isinstance(member, Unknown):
                outcome[host] = member
            elif self._configures(host):
                planned = attempted(self._configured, member)
                outcome[host] = planned = Unknown(planned.reason, host) if isinstance(planned, Unknown) else planned
                rewritten[host] = planned.pod if isinstance(planned, PlannedServer) else planned
            elif member.pod is not None:
                outcome[host] = as_it_is(member)
        return PredictedEncryption((outcome,), rewritten, changes_members=bool(rewritten))

    def _configures(self, host: str) -> bool:
        """Tell whether the run renders master-config.yaml anew. An upgrade only edits it."""
        name = self.operation.name
        configures = name == "cluster" or (name == "scale" and host in self._new_masters)
        return configures and host not in self.operation.outside_limit

    def _configured(self, member: ControlPlaneHost) -> PlannedServer:
        given = self._inventory.value("openshift_encryption_config", member.name)
        writes = given is not None and (not self.release or releases.holds("writes_encryption_config", self.release))
        path = ENCRYPTION_FILE if writes else own_encryption_path(self._inventory, member.name)
        now = member.pod or StaticPod(mounts=MOUNTS)
        pod = replace(now, flags={name: value for name, value in {**now.flags, CONFIG_FLAG: path}.items() if value})
        if not writes:
            return known(planned_with(member, pod, rebuilt=True))
        given = _structured(given)
        try:
            file = read_config((given if isinstance(given, str) else json.dumps(given)).encode(), self._keyring)
        except go_yaml.TooLarge as error:
            raise Undecided(f"openshift_encryption_config is refused: {error}") from None
        return PlannedServer(pod, file, rebuilt=True, written=True)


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

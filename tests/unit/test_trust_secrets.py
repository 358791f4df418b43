"""Renewing OpenShift's serving Secrets, against a stand-in for the API, the signer and a ReplicaSet."""

import contextlib
import itertools
import time
from dataclasses import replace

import pytest

from plugins.module_utils._portable.paths import UNFINISHED_SECRETS
from plugins.plugin_utils._base.errors import Refusal
from plugins.plugin_utils._changes.trust_repair.secrets import SecretRenewal
from plugins.plugin_utils._kube.x509.certificates import rfc3339
from plugins.plugin_utils._transport.fleet import HostFailure
from tests.lab import pki
from tests.lab.layouts import OpenShift, Root
from tests.unit.trust_graphs import read, serving_secret

HOUR = 3600


class Interrupted(Exception):
    pass


class Console:
    """It serves as the run's `Hosts`, and as their fleet."""

    seconds = 60

    def __init__(self, files: OpenShift) -> None:
        self.files, self.fleet, self.mark, self.said = files, self, None, []
        self.signer, self.signs_late, self.successors_start, self.dies_at = files.service_signer, False, True, None
        self._numbers, self.namespace = itertools.count(), {"metadata": {"name": "console"}}
        self.secret = self._backup = self.issue(pki.issue("an earlier signer"), -HOUR)
        self.pods = [self._pod(-HOUR, True) for _each in range(3)]

    def issue(self, signer, after, **options):
        secret = serving_secret("console/tls", pki.issue("console", signer, **options))
        return {**secret, "uid": str(next(self._numbers)), "created": rfc3339(time.time() + after)}

    def _pod(self, after, ready):
        name = f"{'old' if after < 0 else 'new'}-{next(self._numbers)}"
        about = {"name": name, "uid": name, "creationTimestamp": rfc3339(time.time() + after)}
        return {
            "metadata": {**about, "ownerReferences": [{"controller": True}]},
            "spec": {"volumes": [{"secret": {"secretName": "tls"}}]},
            "status": {"conditions": [{"type": "Ready", "status": str(ready)}]},
        }

    @property
    def old_pods(self):
        return sum(pod["metadata"]["name"].startswith("old") for pod in self.pods)

    def ask(self, requests, _timeout):
        self.mark = requests["m1"][0].wire["arguments"]["record"]
        return {"m1": [None]}

    def call(self, _kind, operation, **arguments):
        if operation == "api_get":
            return self.namespace
        if operation == "restore_secret" and (not self.namespace or "deletionTimestamp" in self.namespace["metadata"]):
            raise HostFailure("m1", "POST was refused")
        if operation == "retire_secret":
            self.secret = None if self.signs_late or not self.signer else self.issue(self.signer, 0)
        elif operation == "restore_secret":
            self.secret = self.issue(self.signer, 0) if self.signs_late else self._backup
        elif operation == "api_send":
            self.pods = [it for it in self.pods if not arguments["path"].endswith(it["metadata"]["name"])]
            self.pods.append(self._pod(HOUR, self.successors_start))
        if operation == self.dies_at:
            raise Interrupted
        return {"serving_secrets": [self.secret] if self.secret else [], "api_list": self.pods}.get(operation, "")

    def renewal(self, begun=0):
        graph = read(self.files, clocks={"m1": begun})
        master = replace(graph.hosts["m1"], unfinished={UNFINISHED_SECRETS: self.mark} if self.mark else {})
        return SecretRenewal(self, graph.with_hosts(master), 0.01, self.said.append)

    def repair(self, begun=0):
        renewal = self.renewal(begun)
        for secret in renewal.plan():
            renewal.renew(secret)


@pytest.fixture
def console(tmp_path):
    return Console(OpenShift([Root("m1", tmp_path / "m1", "127.213.1.1")], []))


def test_a_secret_issued_since_the_run_began_is_good(console, monkeypatch):
    issue = console.issue
    # The lab dates a certificate back by an hour; OpenShift's signer by a second.
    monkeypatch.setattr(console, "issue", lambda signer, after: issue(signer, after, starts=1 / 24))
    console.repair(begun=-600)
    assert (console.old_pods, console.mark, console.renewal(begun=-600).plan()) == (0, None, [])


@pytest.mark.parametrize("validity", [{"days": -1}, {"starts": 2}])
def test_a_secret_that_is_not_valid_now_is_stale(console, validity):
    console.secret = console.issue(console.signer, 0, **validity)
    assert console.renewal().plan() == [console.secret]


def test_no_pod_is_restarted_for_a_secret_from_the_old_signer(console):
    console.signer = pki.issue("an earlier signer")
    with pytest.raises(Refusal, match="still sign"):
        console.repair()
    assert console.old_pods == 3


@pytest.mark.parametrize("dies_at", [None, "api_send"])
def test_running_again_takes_no_further_pod_until_the_last_has_a_successor(console, dies_at):
    console.successors_start, console.dies_at = False, dies_at
    for _attempt in range(3):
        with pytest.raises((Refusal, Interrupted)):
            console.repair()
        assert console.old_pods == 2
    console.successors_start, console.dies_at = True, None
    console.pods[-1]["status"]["conditions"][0]["status"] = "True"
    console.repair()
    assert (console.old_pods, console.mark) == (0, None)


@pytest.mark.parametrize("dies_at", ["retire_secret", "api_list", "api_send"])
def test_an_interrupted_renewal_is_finished(console, dies_at):
    console.dies_at = dies_at
    with pytest.raises(Interrupted):
        console.repair()
    console.dies_at = None
    console.repair()
    assert (console.old_pods, console.mark) == (0, None)


@pytest.mark.parametrize("namespace", [None, {"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}])
def test_an_interrupted_renewal_ends_with_its_namespace(console, namespace):
    console.dies_at = "retire_secret"
    with pytest.raises(Interrupted):
        console.repair()
    console.dies_at, console.namespace, console.secret = None, namespace, None
    console.repair()
    assert (console.mark, console.renewal().plan()) == (None, [])


def test_an_interrupted_renewal_puts_the_old_secret_back_in_a_namespace_that_stays(console):
    old, console.signer, console.dies_at = console.secret, None, "retire_secret"
    with pytest.raises(Interrupted):
        console.repair()
    console.dies_at = None
    with pytest.raises(Refusal, match="The old one is back"):
        console.repair()
    assert console.secret == old


def test_a_secret_that_comes_as_the_old_one_is_put_back_reaches_its_pods(console):
    console.signs_late = True
    with contextlib.suppress(Refusal):
        console.repair()
    assert (console.old_pods, console.mark) == (0, None)


def test_without_a_signer_the_old_secret_is_put_back(console):
    old, console.signer = console.secret, None
    with pytest.raises(Refusal, match="The old one is back"):
        console.repair()
    assert (console.secret, console.old_pods, console.mark) == (old, 3, None)


def test_a_pod_without_a_controller_is_named_before_its_mark_goes(console):
    bare = console.pods[0]["metadata"]
    bare["ownerReferences"] = []
    console.repair()
    assert console.old_pods == 1 and any(bare["name"] in line for line in console.said)

"""A file that has collected the keys of many rotations."""

import hashlib

import pytest

from plugins.plugin_utils._kube.encryption.config import Key
from tests.lab.encryption import config, provider
from tests.unit.scenario import Scenario, stored


def scenario(count, reads_etcd):
    keys = {f"key{number or ''}": hashlib.sha256(b"%d" % number).digest() for number in range(count)}
    etcd = [stored("aescbc", "key", keys["key"])] if reads_etcd else None
    return Scenario([config(provider("aescbc", **keys))] * 2, etcd, algorithm="aescbc")


def test_unused_keys_make_one_warning():
    (reported,) = scenario(300, reads_etcd=True).report().findings
    assert (reported.id, reported.finding.severity) == ("encryption.key_loss", "warning")
    assert "'key3'" in reported.finding.message and "296 more keys" in reported.finding.message


@pytest.mark.parametrize("reads_etcd", [True, False])
def test_keys_are_not_compared_each_with_each(monkeypatch, reads_etcd):
    comparisons, equal = [], Key.__eq__
    monkeypatch.setattr(Key, "__eq__", lambda left, right: comparisons.append(1) or equal(left, right))
    costs = []
    for count in (20, 200):
        comparisons.clear()
        scenario(count, reads_etcd).report()
        costs.append(len(comparisons))
    assert costs[1] <= 12 * costs[0]

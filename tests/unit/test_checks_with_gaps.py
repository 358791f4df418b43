"""What could not be read makes a check unknown, and does not hide what the check finds in the rest."""

from dataclasses import replace

import pytest

from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._guard.judging import judge
from plugins.plugin_utils._model.check import select
from tests.fake.installed import InstalledCluster

GAP = Unknown("it could not be read", "w1")


@pytest.fixture
def fake(tmp_path):
    return InstalledCluster(tmp_path)


def outcome_of(check_id, cluster, run):
    (outcome,) = judge(cluster, run, select([check_id], "preflight")).outcomes
    return outcome


def test_a_kubespray_without_any_checksum_is_not_a_pass(fake):
    fake.judge()
    run = fake.guarded.run
    assert outcome_of("upgrade.version_unknown", run.cluster, run).status == "passed"
    run.installable = ()
    assert outcome_of("upgrade.version_unknown", run.cluster, run).status == "unknown"


def test_unread_cni_files_are_not_a_pass(fake):
    fake.judge()
    run = fake.guarded.run
    assert outcome_of("upgrade.fixed_setting", run.cluster, run).status == "passed"
    cluster = replace(run.cluster, cni_files={**run.cluster.cni_files, "w1": GAP})
    assert outcome_of("upgrade.fixed_setting", cluster, run).status == "unknown"


def test_a_partly_known_kubeadm_config_hides_no_changed_setting(fake):
    fake.judge(container_manager="crio")
    run = fake.guarded.run
    cluster = replace(run.cluster, kubeadm_config=replace(run.cluster.kubeadm_config, flags=GAP))
    outcome = outcome_of("upgrade.fixed_setting", cluster, run)
    assert outcome.status == "failed"
    assert GAP.reason in outcome.reason

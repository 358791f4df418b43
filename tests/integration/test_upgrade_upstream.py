"""The upgrade checks on Kubespray's sample inventories and its hardening guide, and the variables that it dropped."""

import functools
import shutil

import pytest
import yaml

from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._installers.kubespray import releases
from plugins.plugin_utils._installers.kubespray.releases import kubespray_fact
from tests.fake.installed import InstalledCluster
from tests.lab.upstream import TAGS, git, merged, some

SAMPLES = [tag for tag in TAGS if tag.endswith(".0") and parse_version(tag) >= (2, 24)]


def mentioned(kubespray_dir, tag, names, *but):
    patterns = [word for name in names for word in ("-e", name)]
    return set(git(kubespray_dir, "grep", "-ohwF", *patterns, f"v{tag}", "--", "roles", *but).split())


@pytest.mark.parametrize("tag", kubespray_fact("removed"))
def test_removed_variables_are_read_until_then_and_never_again(kubespray_dir, tag):
    """This is a search, since no task can be run to show that nothing reads a variable."""
    names = set(kubespray_fact("removed")[tag].split()) - set(kubespray_fact("asserted"))
    assert mentioned(kubespray_dir, TAGS[TAGS.index(tag) - 1], names) == names
    for later in {tag, TAGS[-1]}:
        # A default may outlive its last use.
        assert mentioned(kubespray_dir, later, names, ":!*/defaults/*") == set(), later


@pytest.mark.parametrize("tag", some(SAMPLES, "2.24.0", "2.28.0", SAMPLES[-1]))
def test_the_sample_inventory_is_quiet(upstream, tmp_path, tag):
    """Before a first install, and on the cluster that the release before it left."""
    checkout, release = upstream(tag).folder, parse_version(tag)
    sample = merged(checkout.glob("inventory/sample/group_vars/**/*.yml"))
    before = parse_version(f"2.{release.minor - 1}.0")
    now, target = (parse_version(releases.defaults(each)["kube_version"]) for each in (before, release))
    for with_checkout in ({"belay_kubespray_dir": str(checkout)}, {}):
        folder = tmp_path / f"hosts{len(with_checkout)}"
        cluster = InstalledCluster(folder, str(now))
        (folder / "group_vars").symlink_to(checkout / "inventory/sample/group_vars")
        for member in cluster.etcd:
            member["version"] = releases.etcd_for(before, now)
        cluster.runc = releases.defaults(before)["runc_version"]
        assert cluster.judge("upgrade", tag, **sample, **with_checkout).is_clean()

        cluster = InstalledCluster(folder, str(target))
        for member in cluster.etcd:
            member["version"] = releases.etcd_for(release, target)
        for operation in ("cluster", "scale"):
            assert cluster.judge(operation, tag, **sample, **with_checkout).is_clean()
        assert cluster.judge("upgrade", tag, verify=True, **sample, **with_checkout).is_clean()
        for manifest in folder.glob("*/etc/kubernetes/manifests/*"):
            manifest.unlink()
        assert cluster.judge("cluster", tag, **sample, **with_checkout).is_clean()


def test_the_hardening_guide_is_quiet(checkout, tmp_path):
    guide = (checkout("2.30.0") / "docs/operations/hardening.md").read_text()
    variables = yaml.safe_load(guide.partition("```yaml\n")[2].partition("```")[0])
    assert "kubelet_secure_addresses" in variables
    assert InstalledCluster(tmp_path).judge(belay_kubespray_dir=str(checkout("2.30.0")), **variables).is_clean()


def test_the_checkout_has_the_last_word(checkout, tmp_path):
    fork = shutil.copytree(checkout("2.30.0"), tmp_path / "kubespray")
    judge = functools.partial(InstalledCluster(tmp_path).judge, belay_kubespray_dir=str(fork))
    assert judge(kube_version="1.34.9").only("version_unknown", "error")
    assert judge(kube_pods_subnets="10.244.0.0/16").only("variable_unread", "warning")
    (fork / "roles/kubespray_defaults/defaults/main/zz_fork.yml").write_text("krew_enabled: false\ndns_domain: fork")
    assert judge(krew_enabled=True).only("fixed_setting", "error").subject == "dns_domain"

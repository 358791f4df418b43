"""The advisories, and the decisions behind them, against upstream's tags."""

import functools
import re
from dataclasses import replace

import pytest
import yaml

from plugins.plugin_utils._analysis.advisories.database import bundled_advisories
from plugins.plugin_utils._analysis.advisories.matching import Matcher
from plugins.plugin_utils._installers.kubespray import releases
from plugins.plugin_utils._model.finding import Severity
from tests.advisories.situations import firing_case, run_of
from tests.lab.rehearsals import CONTROL_PLANE, ETCD, WORKER
from tools.advisories.candidates import decisions
from tools.advisories.clone import revision
from tools.advisories.kubespray import FIRST
from tools.advisories.projects import candidates_in
from tools.advisories.ranges import ranges_of

from .rehearsal.test_kubespray_ci import LAYOUTS

MINED = [tag for tag in releases.tags() if tag >= FIRST]
# By the name of an image in Kubespray's CI: the id in os-release, and those that it is like.
SYSTEMS = {
    "almalinux": ("almalinux", "rhel", "centos", "fedora"),
    "amazon": ("amzn", "centos", "rhel", "fedora"),
    "centos": ("centos", "rhel", "fedora"),
    "debian": ("debian",),
    "fedora": ("fedora",),
    "flatcar": ("flatcar", "coreos"),
    "openeuler": ("openEuler",),
    "opensuse": ("opensuse-leap", "suse", "opensuse"),
    "rockylinux": ("rocky", "rhel", "centos", "fedora"),
    "ubuntu": ("ubuntu", "debian"),
}


def with_file_tests(installer):
    return [one for one in bundled_advisories() if one.defect and one.installers == (installer,)]


def wrong_ranges(installer, clone):
    found = {one.name: (one.releases, ranges_of(one, clone)) for one in with_file_tests(installer)}
    assert found
    return {name: list(map(str, right)) for name, (stated, right) in found.items() if stated != right}


def test_each_range_of_kubespray_is_the_tags_whose_files_have_the_defect(kubespray_dir):
    assert wrong_ranges("kubespray", kubespray_dir) == {}


def test_each_range_of_openshift_ansible_is_the_tags_whose_files_have_the_defect(openshift_ansible_dir):
    assert wrong_ranges("openshift3", openshift_ansible_dir) == {}


def test_every_candidate_has_a_decision(kubespray_dir):
    decided, candidates = decisions(), candidates_in(kubespray_dir)
    # What comes after the newest tag depends on the day of the clone.
    released = [one for one in candidates if re.fullmatch(r"[\d.]+", one.release)]
    assert len(released) > 800 and [one for one in released if one.key not in decided] == []


def test_every_candidate_of_openshift_ansible_has_a_decision(openshift_ansible_dir):
    decided, candidates = decisions(), candidates_in(openshift_ansible_dir)
    assert len(candidates) > 300 and [one for one in candidates if one.key not in decided] == []


def test_each_advisory_fires_with_the_files_and_defaults_of_a_checkout(checkout):
    silent = []
    for advisory in with_file_tests("kubespray"):
        case = firing_case(advisory)
        if not Matcher(run_of({**case, "checkout": checkout(str(case["release"]))})).match(advisory).findings:
            silent.append(advisory.name)
    assert silent == []


@functools.cache
def literal_defaults(clone, tag):
    """Return, by name, the values that a tag's roles give a variable, unless one of them is a template."""
    files, found = revision(clone, f"v{tag}"), {}
    folders = [f"roles/{'*/' * depth}defaults/" for depth in range(1, 5)]
    for text in (text for folder in folders for name in ("main.y*", "main/*") for text in files.texts(folder + name)):
        for name, value in parsed(text).items():
            found.setdefault(name, []).append(value)
    return {name: values for name, values in found.items() if not any("{{" in str(value) for value in values)}


@functools.cache
def parsed(text):
    return yaml.load(text, yaml.CSafeLoader) or {}


def test_no_assumed_default_changes_the_verdict_on_a_release_that_has_another(kubespray_dir):
    wrong = {}
    for advisory in (one for one in bundled_advisories() if one.defaults and one.installers == ("kubespray",)):
        case = firing_case(advisory)
        for tag in filter(advisory.is_in_release, MINED):
            defaults = literal_defaults(kubespray_dir, tag)
            others = {
                name: defaults[name][0]
                for name, assumed in advisory.defaults.items()
                if name in defaults and assumed not in defaults[name]
            }
            for own in [{**case, "release": tag}, {**case, "release": tag, "variables": {}}] if others else ():
                real = replace(advisory, defaults={**advisory.defaults, **others})
                matcher = Matcher(run_of(own))
                if bool(matcher.match(advisory).findings) != bool(matcher.match(real).findings):
                    wrong[advisory.name] = (str(tag), others)
    assert wrong == {}


def system_of(image):
    own, *like = next(ids for name, ids in SYSTEMS.items() if image.startswith(name))
    digits = re.search(r"\d+", image)[0]
    version = f"{digits[:2]}.{digits[2:]}" if own in ("ubuntu", "openEuler") else digits
    return {"id": own, "id_like": like, "version": version}


def ci_cases(files):
    """Yield each configuration of Kubespray's CI that names an image, over the sample inventory."""

    def merged(*patterns):
        texts = (text for pattern in patterns for text in files.texts(pattern))
        return {name: value for text in texts for name, value in parsed(text).items()}

    shared = merged("inventory/sample/group_vars/*.yml", "inventory/sample/group_vars/*/*.yml", "tests/common_vars.yml")
    for path in files.paths("tests/files/*.yml"):
        settings = merged(path)
        if "cloud_image" in settings:
            mode = str(settings.get("mode", "default")).replace("aio", "all-in-one").replace("multinode", "default")
            layout = [node["node_groups"] for node in settings.get("cluster_layout", ())]
            layout = layout or LAYOUTS[next(name for name in LAYOUTS if mode.startswith(name))]
            groups = {
                group: [f"node{number}" for number, own in enumerate(layout, 1) if group in own]
                for group in (CONTROL_PLANE, ETCD, WORKER)
            }
            case = {"groups": groups, "variables": {**shared, **settings}, "system": system_of(settings["cloud_image"])}
            yield path, case


@pytest.mark.parametrize("tag", MINED, ids=str)
def test_no_configuration_of_kubespray_s_ci_meets_an_error_on_its_own_release(kubespray_dir, tag):
    cases, errors = dict(ci_cases(revision(kubespray_dir, f"v{tag}"))), {}
    for path, case in cases.items():
        matcher = Matcher(run_of({**case, "release": tag}))
        for advisory in bundled_advisories():
            if any(finding.severity is Severity.ERROR for finding in matcher.match(advisory).findings):
                errors.setdefault(advisory.name, []).append(path)
    assert len(cases) > 30 and errors == {}

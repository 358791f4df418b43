"""What the mining command lists, from small clones that are laid out as upstream's."""

import json
import subprocess

import pytest

from tools.advisories.kubespray import open_pulls
from tools.advisories.projects import candidates_in


class Clone:
    def __init__(self, folder):
        self.folder = folder
        self.git("init", "--quiet", "--initial-branch=master")

    def git(self, *arguments, year=2020):
        who = {f"GIT_{role}_{key}": "a" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
        environment = {**who, "GIT_COMMITTER_DATE": f"{year}-01-01T00:00:00Z"}
        subprocess.run(["git", "-C", self.folder, *arguments], env=environment, check=True, capture_output=True)

    def commit(self, files, title="Start"):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        self.git("add", ".")
        self.git("commit", "--message", title)

    def listed(self):
        return [(one.release, one.title) for one in candidates_in(self.folder)]


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def test_a_pull_request_counts_if_it_changes_a_run_and_was_open_after_the_release(clone):
    clone.commit({"cluster.yml": "[]\n"})
    clone.git("tag", "release", year=2020)
    for number, path, year in [(1, "roles/a/tasks/main.yml", 2021), (2, "docs/a.md", 2021), (3, "cluster.yml", 2019)]:
        clone.git("checkout", "-b", f"pull-{number}", "release")
        clone.commit({path: "- name: Wait\n"}, f"Mend {number}")
        clone.git("checkout", "--detach", "release")
        clone.git("merge", "--no-ff", "--no-edit", f"pull-{number}", year=year)
        clone.git("update-ref", f"refs/pull/{number}/merge", "HEAD")
    assert [(one.key, one.title) for one in open_pulls(clone.folder, "release")] == [("pull-1", "Mend 1")]


def test_of_etcd_only_fixes_of_its_programs_in_patch_releases_count_and_a_backport_once(clone):
    fix = "### etcd server\n- Fix [a crash](https://example.test/{})\n- Add a flag\n"
    client = "### Package clientv3\n- Fix a retry\n"
    older = f"## v3.5.2\n{fix.format(1)}{client}## v3.5.0\n### etcd server\n- Fix what no release had\n"
    files = {"CHANGELOG/CHANGELOG-3.5.md": older, "CHANGELOG/CHANGELOG-3.6.md": f"## v3.6.1\n{fix.format(2)}"}
    clone.commit({"etcdctl/main.go": "", **files})
    assert clone.listed() == [("3.5.2", "Fix [a crash]")]


def test_of_kubernetes_required_actions_known_issues_and_fixes_of_kubeadm_count(clone):
    notes = {
        "1": {"text": "A flag is gone.", "action_required": True},
        "2": {"text": "kubeadm: waits for etcd.", "kinds": ["bug"]},
        "3": {"text": "kubeadm: has a new phase.", "kinds": ["feature"]},
        "4": {"text": "Fixed the scheduler.", "kinds": ["bug"]},
    }
    draft = "releases/release-1.{}/release-notes/release-notes-draft.{}"
    files = {draft.format(minor, kind): "{}" for minor in range(22, 60) for kind in ("json", "md")}
    files[draft.format(30, "json")] = json.dumps(notes)
    files[draft.format(31, "md")] = "## Known Issues\n### A gate is unsafe\n## Changes\n- Other\n"
    clone.commit({"release-team/README.md": "", **files})
    expected = [("1.30", "A flag is gone."), ("1.30", "kubeadm: waits for etcd."), ("1.31", "A gate is unsafe")]
    assert clone.listed() == expected


def test_another_project_is_refused(clone):
    clone.commit({"README.md": ""})
    with pytest.raises(SystemExit, match="is not a clone of any of these"):
        clone.listed()

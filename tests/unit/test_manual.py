import json
import re
from xml.etree import ElementTree

import pytest
import yaml

from plugins.plugin_utils._analysis.advisories.database import bundled_advisories
from plugins.plugin_utils._ansible.settings import ROLES
from plugins.plugin_utils._model.check import all_checks
from plugins.plugin_utils._model.finding import Finding, Severity
from plugins.plugin_utils._model.operation import Operation
from plugins.plugin_utils._report import as_json, html, junit, text
from plugins.plugin_utils._report.report import COLLECTION, CheckResult, Report, Reported, docs_link
from tests import catalogue
from tests.lab.collection import CHECKOUT
from tools.advisories import page as advisories_page

PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md"), *ROLES.glob("*/README.md")]
CHECK_IDS = [check.id for check in catalogue.bundled_checks()]
PARTS = ["What it means", "When it is an error", "The fix"]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def has_target(link, page):
    """Tell whether a link on this page leads to a file, and to a heading as GitHub names them."""
    target, _hash, anchor = link.partition("#")
    path = page.parent / target if target else page
    if not (anchor and path.exists()):
        return path.exists()
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_generated_files_are_current():
    assert catalogue.PAGE.read_text() == catalogue.render(), "run `make docs`"
    assert catalogue.ADVISORIES.read_text() == advisories_page.render(), "run `make docs`"
    assert catalogue.SCHEMA.read_text() == catalogue.render_schema(), "run `make docs`"


@pytest.mark.parametrize("check_id", CHECK_IDS)
def test_each_check_has_a_heading_with_its_meaning_its_severity_and_its_fix(check_id):
    page = CHECKOUT / docs_link(check_id).partition("#")[0]
    (section,) = re.findall(rf"^## {re.escape(check_id)}\n(.*?)(?=^## |\Z)", page.read_text(), re.M | re.S)
    assert re.findall(r"\n\n\*\*(.*?)\.\*\* \S", f"\n{section}") == PARTS


def test_no_heading_is_left_for_a_check_that_is_gone():
    pages = "".join(page.read_text() for page in CHECKOUT.glob("docs/checks/*.md"))
    assert sorted(re.findall(r"^## (\w+\.\w+)$", pages, re.M)) == CHECK_IDS


def test_every_format_of_the_report_links_each_finding_to_its_heading():
    ids = [*CHECK_IDS, "site.my_rule"]
    finding = Finding(Severity.ERROR, "cp1", "It breaks.", [], "Mend it.")
    outcomes = tuple(CheckResult(check_id, "failed") for check_id in ids)
    findings = tuple(Reported(check_id, finding) for check_id in ids)
    report = Report("preflight", Operation("kubeadm", "upgrade"), False, outcomes, findings, (), "error")
    document = json.loads(as_json.render(report))
    links = [entry["docs"] for entry in document["findings"]]
    assert [link for link in links if not has_target(link, COLLECTION / "README.md")] == []
    assert len(set(links)) == len(ids) and [entry["docs"] for entry in document["checks"]] == links

    printed = "\n".join(block for block, _tone in text.render(report))
    assert re.findall(r"See (\S+)", printed) == links and f"in {COLLECTION}\n" in printed
    assert re.findall(r"See (\S+)", "".join(ElementTree.fromstring(junit.render(report).encode()).itertext())) == links
    assert re.findall(r'href="(.*?)"', html.render(report)) == [f"{COLLECTION.as_uri()}/{link}" for link in links]


def test_every_variable_is_in_the_manual_and_means_the_same_in_every_role():
    manual, seen = "".join(page.read_text() for page in PAGES), {}
    for path in ROLES.glob("*/meta/argument_specs.yml"):
        for name, option in yaml.safe_load(path.read_bytes())["argument_specs"]["main"]["options"].items():
            option.pop("version_added", None)  # One role may have had it before another.
            assert f"`{name}`" in manual and seen.setdefault(name, option) == option, (path, name)


def test_every_check_that_a_page_names_exists():
    ids = {check.id for check in (*all_checks(), *bundled_advisories())}
    families = "|".join({check_id.partition(".")[0] for check_id in ids} - {"site"})
    named = {
        name for page in PAGES for name in re.findall(rf"`((?:{families})\.(?!yml|yaml|py)[a-z_]+)`", page.read_text())
    }
    assert named - ids == set()


def test_every_link_leads_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)([^)]*)\)", prose(page))]
    assert [(page.name, link) for page, link in links if not has_target(link, page)] == []


def test_every_path_into_the_repository_exists():
    pattern = r"`((?:plugins|tests|tools|extensions/molecule/kubeadm|_[a-z]+)/[a-z0-9_./-]*)`"
    paths = {path for page in PAGES for path in re.findall(pattern, page.read_text())}
    folders = (CHECKOUT, CHECKOUT / "plugins/plugin_utils", CHECKOUT / "plugins/module_utils")
    assert [path for path in sorted(paths) if not any((folder / path).exists() for folder in folders)] == []


def test_the_readme_lists_every_page():
    readme = (CHECKOUT / "README.md").read_text()
    assert [page.name for page in CHECKOUT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []

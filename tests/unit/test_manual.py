import re

import yaml

from plugins.plugin_utils._ansible.settings import ROLES
from plugins.plugin_utils._model.check import all_checks
from tests import catalogue
from tests.lab.collection import CHECKOUT

PAGES = [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md"), *ROLES.glob("*/README.md")]


def test_the_catalogue_is_current():
    assert catalogue.PAGE.read_text() == catalogue.render(), "run `make docs`"


def test_every_variable_is_in_the_manual_and_means_the_same_in_every_role():
    manual, seen = "".join(page.read_text() for page in PAGES), {}
    for path in ROLES.glob("*/meta/argument_specs.yml"):
        for name, option in yaml.safe_load(path.read_bytes())["argument_specs"]["main"]["options"].items():
            assert f"`{name}`" in manual and seen.setdefault(name, option) == option, (path, name)


def test_every_check_that_a_page_names_exists():
    ids = {check.id for check in all_checks()}
    families = "|".join({check_id.partition(".")[0] for check_id in ids} - {"site"})
    named = {
        name for page in PAGES for name in re.findall(rf"`((?:{families})\.(?!yml|yaml|py)[a-z_]+)`", page.read_text())
    }
    assert named - ids == set()


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M) if anchor else []
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings], (
                page,
                anchor,
            )


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in CHECKOUT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []

"""`make site`: the reference of the roles and modules as HTML, in build/site/html. Any warning is an error."""

import shutil
import tempfile
from pathlib import Path

from tests.lab import collection
from tests.lint import run

SITE = collection.CHECKOUT / "build/site"
CONFIGURATION = """\
project = "belay.k8s"
extensions = ["sphinx_antsibull_ext"]
html_theme = "sphinx_ansible_theme"
highlight_language = "YAML+Jinja"
"""
# The pages refer to these parts of Ansible's own manual. With this page, Sphinx resolves them without a network.
ANSIBLE_PAGES = {
    "action_plugins": ("Action plugins", "plugins/action.html"),
    "ansible_configuration_settings": ("Configuration settings", "reference_appendices/config.html"),
    "common_return_values": ("Common return values", "reference_appendices/common_return_values.html"),
}


def links_page():
    sections = (
        f".. _{label}:\n\n{title}\n{'=' * len(title)}\n\nSee https://docs.ansible.com/ansible/latest/{page}\n"
        for label, (title, page) in ANSIBLE_PAGES.items()
    )
    return "\n".join([":orphan:\n", *sections])


def main():
    source, tools = SITE / "rst", collection.TOOLS
    shutil.rmtree(SITE, ignore_errors=True)
    source.mkdir(parents=True, mode=0o755)
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--use-current", "--fail-on-error", "--squash-hierarchy", "--dest-dir", source]
        installed = str(collection.install(Path(scratch)))
        run(tools / "antsibull-docs", "collection", *options, "belay.k8s", cwd=SITE, ANSIBLE_COLLECTIONS_PATH=installed)
    (source / "conf.py").write_text(CONFIGURATION)
    (source / "ansible.rst").write_text(links_page())
    run(tools / "sphinx-build", "--quiet", "--fail-on-warning", source, SITE / "html", cwd=SITE)


if __name__ == "__main__":
    main()

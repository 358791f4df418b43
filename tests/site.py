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


def main():
    source, tools = SITE / "rst", collection.TOOLS
    shutil.rmtree(SITE, ignore_errors=True)
    source.mkdir(parents=True, mode=0o755)
    with tempfile.TemporaryDirectory() as scratch:
        options = ["--use-current", "--fail-on-error", "--squash-hierarchy", "--dest-dir", source]
        installed = str(collection.install(Path(scratch)))
        run(tools / "antsibull-docs", "collection", *options, "belay.k8s", cwd=SITE, ANSIBLE_COLLECTIONS_PATH=installed)
    (source / "conf.py").write_text(CONFIGURATION)
    run(tools / "sphinx-build", "--quiet", "--fail-on-warning", source, SITE / "html", cwd=SITE)


if __name__ == "__main__":
    main()

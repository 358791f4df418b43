"""Ansible's own gates, on the collection as users install it."""

import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.lab import binaries, collection

OLDEST_HOST_PYTHON = "3.6"
PIP_BOOTSTRAP = """
import subprocess, sys
packages = [word for word in sys.argv[1:] if not word.startswith("-")]
sys.exit(subprocess.call([{python!r}, "-m", "pip", "--python", sys.executable, "install", "--quiet", *packages]))
"""


def run(*argv, cwd, **environment):
    print("+", *argv, flush=True)
    subprocess.run(argv, cwd=cwd, env={**os.environ, **environment}, stdin=subprocess.DEVNULL, check=True)


def sanity_home():
    """ansible-test fills its virtualenvs with a script from its own site, unless its cache has one. Ours uses PyPI."""
    home = binaries.CACHE / "sanity-home"
    cache = home / ".ansible/test/cache"
    cache.mkdir(parents=True, exist_ok=True)
    source = Path(importlib.util.find_spec("ansible_test").origin).with_name("_internal") / "python_requirements.py"
    for version in re.findall(r"pip=.([\d.]+)", source.read_text()):
        (cache / f"get_pip_{version.replace('.', '_')}.py").write_text(PIP_BOOTSTRAP.format(python=sys.executable))
    return home


def main():
    with tempfile.TemporaryDirectory() as scratch:
        tarball = collection.build(Path(scratch))
        collections = Path(scratch, "collections")
        collection.galaxy("install", "--offline", "-p", collections, tarball)
        installed = collections / "ansible_collections/belay/k8s"
        tools = collection.TOOLS

        host_code = [*installed.glob("plugins/module_utils/*/*.py"), *installed.glob("plugins/modules/*.py")]
        compiles = "import sys; [compile(open(path, 'rb').read(), path, 'exec') for path in sys.argv[1:]]"
        subprocess.run([binaries.python(OLDEST_HOST_PYTHON), "-c", compiles, *host_code], check=True)

        run(tools / "ansible-lint", "--offline", cwd=collection.CHECKOUT, ANSIBLE_COLLECTIONS_PATH=str(collections))
        run(tools / "antsibull-changelog", "lint", cwd=collection.CHECKOUT)
        docs = [tools / "antsibull-docs", "lint-collection-docs", "--plugin-docs", "--validate-collection-refs=self"]
        run(*docs, "--disallow-unknown-collection-refs", ".", cwd=installed)
        python = "{}.{}".format(*sys.version_info)
        sanity = [tools / "ansible-test", "sanity", "--local", "--python", python, "--color", "no"]
        run(*sanity, cwd=installed, HOME=str(sanity_home()))
        # It would only run ansible-lint again.
        Path(scratch, "importer.cfg").write_text("[galaxy-importer]\nRUN_ANSIBLE_LINT = False\n")
        run(
            sys.executable,
            "-m",
            "galaxy_importer.main",
            tarball,
            cwd=scratch,
            GALAXY_IMPORTER_CONFIG=f"{scratch}/importer.cfg",
        )


if __name__ == "__main__":
    main()

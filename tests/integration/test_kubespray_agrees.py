"""What we predict of Kubespray, against its own tasks and its tags. KUBESPRAY_DIR is a clone with its tags."""

from __future__ import annotations

import codecs
import json
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import yaml

from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._installers.kubespray import releases
from plugins.plugin_utils._installers.kubespray.source import from_checkout, installed_collection
from plugins.plugin_utils._kube.encryption.config import Config
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._kube.encryption.reader import read_config
from plugins.plugin_utils._kube.encryption.validation import ServerTraits
from plugins.plugin_utils._kube.flags import CONFIG_FLAG
from plugins.plugin_utils._kube.static_pod import kubeadm_api_server
from plugins.plugin_utils._model.cluster import Cluster
from plugins.plugin_utils._model.control_plane import ControlPlaneHost, HostFile
from plugins.plugin_utils._model.encryption import NEW_KEY, PredictedEncryption
from tests.fake.ansible import FakeAnsible
from tests.lab import kubespray
from tests.lab.controller import Controller
from tests.lab.encryption import IDENTITY, KEY_A, KEY_B, KEY_C, config, document, entry, provider
from tests.lab.upstream import TAGS, load

CERT_DIR = "/etc/kubernetes/ssl"
FILE = f"{CERT_DIR}/secrets_encryption.yaml"
BOX_A, BOX_B = provider("secretbox", key=KEY_A), provider("secretbox", key=KEY_B)
A, B = config(BOX_A), config(BOX_B)
CBC = provider("aescbc", key=KEY_A)
KMS = {"kms": {"apiVersion": "v2", "name": "vault", "endpoint": "unix:///run/kms.sock"}}


@dataclass
class Case:
    # Of cp1, cp2 and so on. None is a new host.
    files: list[str | bytes | None]
    aborts: bool = False
    inventory: dict = field(default_factory=dict)
    extra: dict = field(default_factory=dict)
    credentials: bytes | None = KEY_C
    upgrade: bool = False
    limit: str = "all"
    tags: str = "all"
    # Whether a host without a file has an API server all the same.
    installed: bool = False


STATES = {
    "same everywhere": Case([A, A]),
    "binary key": Case([config(provider("secretbox", key=bytes(range(0, 256, 8))))]),
    "aescbc first": Case([config(CBC), A], aborts=True),
    "aescbc pinned": Case([config(CBC)], inventory={"kube_encryption_algorithm": "aescbc"}),
    "identity first": Case([document(entry(IDENTITY, BOX_A))], aborts=True),
    "aescbc second": Case([config(BOX_B, CBC)]),
    "mid-rotation": Case([config(provider("secretbox", key2=KEY_B, key=KEY_A))]),
    "another key name": Case([config(provider("secretbox", key1=KEY_A))]),
    "more resources": Case([document(entry(CBC, resources=["events"]), entry(BOX_B, resources=["secrets", "pods"]))]),
    "different keys in one batch": Case([A, B]),
    "different keys one by one": Case([A, B], upgrade=True),
    "abort on the second host": Case([config(BOX_B, CBC), config(CBC), config(BOX_B, CBC)], True, upgrade=True),
    "new host in a batch": Case([None, A]),
    "new host alone": Case([A, None], limit="cp2"),
    "new host alone without credentials": Case([A, None], limit="cp2", credentials=None),
    "new hosts one by one": Case([None, A, None], upgrade=True),
    "token in extra vars": Case([A], extra={"kube_encrypt_token": KEY_B.decode()}),
    "token in the inventory": Case([A], inventory={"kube_encrypt_token": KEY_B.decode()}),
    "file deleted everywhere": Case([None, None], installed=True),
    "turned off": Case([config(CBC)], inventory={"kube_encrypt_secret_data": False}, upgrade=True),
    "KMS first": Case([config(KMS, BOX_A)], aborts=True),
}

# Under another key name, so that a file which Kubespray rewrites differs from one that it leaves.
SAVED = config(provider("secretbox", old=KEY_A))
ANCHORED = document(entry(BOX_A), entry(BOX_A, resources=["configmaps"]))
FORMS = {
    "CRLF": Case([SAVED.replace("\n", "\r\n")]),
    "BOM": Case(["\ufeff" + SAVED]),
    "JSON": Case([json.dumps(yaml.safe_load(SAVED), indent="\t")]),
    "comments": Case(["# clé {{ undefined }}\n" + SAVED.replace("\n", "  # note\n")]),
    "anchors": Case([ANCHORED]),
    "leading ---": Case([f"---\n{SAVED}"]),
    "trailing ...": Case([f"{SAVED}...\n"]),
    "trailing ---": Case([f"{SAVED}---\n"], aborts=True),
    "UTF-16": Case([codecs.BOM_UTF16_LE + SAVED.encode("utf-16-le")], aborts=True),
    "local tag": Case([SAVED.replace("name: old", "name: !mine old")], aborts=True),
    "empty": Case([""], aborts=True),
}


def predict(case: Case, checkout: Path, variables: dict, before: dict[str, bytes | None]) -> PredictedEncryption:
    keyring = Keyring()
    pod = kubeadm_api_server({CONFIG_FLAG: FILE}, [], CERT_DIR, None)
    members = {
        host: ControlPlaneHost(host, pod, {FILE: HostFile(read_config(content, keyring), 0)})
        if content is not None
        else ControlPlaneHost(host, pod if case.installed else None, {FILE: None})
        for host, content in before.items()
    }
    settings = {"belay_kubespray_dir": str(checkout), "belay_operation": "upgrade" if case.upgrade else "cluster"}
    ansible = FakeAnsible(
        {"kube_control_plane": list(before)},
        {host: {} for host in before},
        {**variables, **settings},
        limit=() if case.limit == "all" else [case.limit],
        extra_variables=case.extra,
    )
    return ansible.context(tags=[case.tags]).installer.plan(Cluster(members), keyring).encryption


def compare(case: Case, controller, checkout: Path) -> dict[str, Config]:
    """Fails unless Kubespray does what was predicted. Returns the files that it wrote."""
    paths = {f"cp{number}": controller.folder / f"cp{number}{FILE}" for number in range(1, len(case.files) + 1)}
    for path, content in zip(paths.values(), case.files):
        path.parent.mkdir(parents=True)
        if content is not None:
            controller.write(path, content)
    if case.credentials:
        controller.write(controller.credentials, case.credentials + b"\n")
    variables = {"kube_encrypt_secret_data": True, **case.inventory}
    hosts = {host: {"ansible_connection": "local", "belay_root": str(controller.folder / host)} for host in paths}
    controller.write_inventory([], others=hosts, **variables)

    def contents() -> dict[str, bytes | None]:
        return {host: path.read_bytes() if path.exists() else None for host, path in paths.items()}

    before = contents()
    prediction = predict(case, checkout, {**variables, "inventory_dir": str(controller.inventory.parent)}, before)
    assert controller.credentials.exists() == bool(case.credentials)
    arguments = ["--limit", case.limit, "--tags", case.tags]
    run = kubespray.run_encryption_tasks(
        controller, checkout, *arguments, serial=1 if case.upgrade else None, **case.extra
    )

    assert bool(run.status) == bool(prediction.aborts) == case.aborts, run.output
    for abort in prediction.aborts:
        assert f"fatal: [{abort.host}]" in run.output
        assert not abort.unparsable or "Extract secret value" not in run.output
    files = {host: read_config(content, Keyring()) for host, content in contents().items() if content != before[host]}
    assert not [problem for file in files.values() for problem in file.rejections(ServerTraits())]
    written = {host: file.config for host, file in files.items()}
    generated = Keyring().add(controller.credentials.read_bytes().strip())
    predicted = [
        {host: repr(after.file.config).replace(NEW_KEY, generated) for host, after in outcome.items() if after.written}
        for outcome in prediction.outcomes
    ]
    assert {host: repr(config) for host, config in written.items()} in predicted
    assert len(predicted) == 1 or (not case.upgrade and len(set(case.files)) > 1)
    return written


@pytest.fixture
def controller(tmp_path):
    """Kubespray's tasks do not need the collection installed."""
    return Controller(tmp_path, tmp_path / "collections")


@pytest.fixture(scope="module")
def checkouts(checkout):
    return {tag: checkout(tag) for tag in TAGS}


@pytest.fixture(scope="module")
def sources(checkouts):
    return {tag: from_checkout(folder, "", load) for tag, folder in checkouts.items()}


@pytest.mark.parametrize("name", STATES)
def test_each_state_ends_as_predicted(name, controller, kubespray_dir):
    written = compare(STATES[name], controller, kubespray_dir)
    assert bool(written) == (name not in ("aescbc first", "identity first", "turned off", "KMS first"))


@pytest.mark.parametrize("name", FORMS)
def test_each_saved_form_ends_as_predicted(name, controller, kubespray_dir):
    written = compare(FORMS[name], controller, kubespray_dir)
    assert written == ({} if FORMS[name].aborts else {"cp1": read_config(A.encode(), Keyring()).config})


@pytest.mark.parametrize(("tag", "key"), [("2.23.3", KEY_C), ("2.24.0", KEY_A)], ids=["2.23", "2.24"])
def test_the_apiserver_tag_replaces_the_live_key_until_2_24(tag, key, controller, checkout):
    written = compare(Case([A], tags="kube-apiserver"), controller, checkout(tag))
    assert written["cp1"].writer("secrets").fingerprint == Keyring().add(key)


def test_the_oldest_release_keeps_aescbc(controller, checkout):
    written = compare(Case([config(CBC)]), controller, checkout(TAGS[0]))
    assert written["cp1"].writer("secrets").provider == "aescbc"


def what_the_encryption_checks_use(release):
    facts = ("cluster_tag", "upgrade_tag", "apiserver_tag_reads_key", "upgrade_applies_inventory")
    defaults = releases.defaults(release)
    return (
        [releases.kubespray_fact(name, release) for name in facts],
        [value for name, value in defaults.items() if name.startswith(("kube_encrypt", "kube_version", "kube_cert"))],
    )


def test_each_tag_is_recognised(sources):
    for tag, source in sources.items():
        real = parse_version(tag)
        # Before galaxy.yml was kept right, a patch release that changed none of our facts looks like the one before.
        assert source.release == real or (real < (2, 22, 2) and source.release[:2] == real[:2]), tag
        assert what_the_encryption_checks_use(source.release) == what_the_encryption_checks_use(real), tag


def test_each_tag_is_recognised_as_an_installed_collection(checkouts, sources, tmp_path):
    collections = {tag: checkout for tag, checkout in checkouts.items() if (checkout / "galaxy.yml").exists()}
    assert len(collections) > 20
    for tag, checkout in collections.items():
        folder = tmp_path / tag / "ansible_collections" / "kubernetes_sigs" / "kubespray"
        folder.mkdir(parents=True)
        (folder / "roles").symlink_to(checkout / "roles")
        manifest = {"collection_info": yaml.safe_load((checkout / "galaxy.yml").read_bytes())}
        (folder / "MANIFEST.json").write_text(json.dumps(manifest))
        found = installed_collection([str(tmp_path / tag)])
        assert from_checkout(found, "", load).release == sources[tag].release, tag

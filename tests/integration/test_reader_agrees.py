"""The reader against a real API server, which is the only judge of which configurations are valid."""

from __future__ import annotations

import base64
import codecs
import json
import re
import socket
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from plugins.module_utils._portable.etcd_scan import folder_of as folder_of_key
from plugins.plugin_utils._base.versions import Version, parse_version
from plugins.plugin_utils._kube.encryption import resources
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._kube.encryption.reader import read_config
from plugins.plugin_utils._kube.encryption.validation import ServerTraits
from tests.lab import binaries, pki
from tests.lab.cluster import Lab
from tests.lab.encryption import IDENTITY, KEY_A, KEY_B, config, document, entry, provider

OLDEST = "1.25"
SECRET = base64.b64encode(KEY_A).decode()
CBC = provider("aescbc", key=KEY_A)
CLEAN = config(CBC)
JSON = json.dumps(yaml.safe_load(CLEAN))
HEADER, BODY = CLEAN[: CLEAN.index("resources:")], CLEAN[CLEAN.index("resources:") :]
# Becomes a path in the test's folder, at which nothing listens.
SOCKET = "SOCKET_PATH"


@dataclass(frozen=True)
class Case:
    content: str | bytes
    # Whether the server is given the feature gates that KMS needs in its version.
    gates: bool = False
    reloads: bool = False


def changed(old: str, new: str, text: str = CLEAN) -> str:
    assert old in text
    return text.replace(old, new, 1)


def named(name: str) -> str:
    return changed("name: key", f"name: {name}")


def with_secret(secret: str) -> str:
    return changed(SECRET, secret)


def flow(*providers: str) -> str:
    return f"{HEADER}resources:\n- resources: [secrets]\n  providers: [{', '.join(providers)}]\n"


def listing(*lists: list) -> str:
    return document(*(entry(CBC, resources=names) for names in lists))


def kms(version: str = "v2", **fields: object) -> dict:
    return {"kms": {"apiVersion": version, "name": "vault", "endpoint": f"unix://{SOCKET}", "timeout": "1ms", **fields}}


def gated(*providers: dict, reloads: bool = False) -> Case:
    return Case(config(*providers), gates=True, reloads=reloads)


def cache_size(size: str) -> Case:
    return Case(changed("SIZE", size, config(kms("v1", cachesize="SIZE"))), gates=True)


ANY_VERSION = {
    "clean": CLEAN,
    "legacy header": f"kind: EncryptionConfig\napiVersion: v1\n{BODY}",
    "mixed header": f"kind: EncryptionConfiguration\napiVersion: v1\n{BODY}",
    "no header": BODY,
    "every provider": config(
        provider("aesgcm", a=KEY_A[:16]), provider("aescbc", b=KEY_A[:24]), provider("secretbox", c=KEY_A)
    ),
    "identity alone": config(),
    "several keys and entries": document(entry(provider("aescbc", a=KEY_A, b=KEY_B)), entry(IDENTITY, CBC)),
    "one name for two keys": config(CBC, provider("aescbc", key=KEY_B)),
    "aescbc key of 20 bytes": config(provider("aescbc", key=KEY_A[:20])),
    "secretbox key of 16 bytes": config(provider("secretbox", key=KEY_A[:16])),
    "base64 without padding": with_secret(SECRET.rstrip("=")),
    "base64 for URLs": with_secret(base64.urlsafe_b64encode(b"\xfb\xff" * 16).decode()),
    "base64 over two lines": with_secret(f'"{SECRET[:21]}\\r\\n{SECRET[21:]}\\n"'),
    "base64 with a space": with_secret(f"{SECRET[:20]} {SECRET[20:]}"),
    "secret of digits": with_secret("1234" * 8),
    "secret tagged binary": with_secret(f"!!binary {base64.b64encode(SECRET.encode()).decode()}"),
    "secret tagged binary, encoded once": with_secret(f"!!binary {base64.b64encode(bytes(32)).decode()}"),
    "no secret": with_secret(""),
    "no name": named(""),
    "no keys": config(provider("aescbc")),
    "no providers": document(entry()),
    "no resources": listing([]),
    "no entries": document(),
    "two providers in one item": config({**CBC, **IDENTITY}),
    "null beside a provider": config({**CBC, "kms": None}),
    "null identity": flow("identity: null"),
    "identity as a list": flow("identity: []"),
    "unknown provider": config({"aes": CBC["aescbc"]}),
    "resources as text": changed("[secrets]", "secrets", flow("identity: {}")),
    "null resource": listing(["secrets", None]),
    **{
        f"name {name}": named(name)
        for name in (
            *("1", "'1'", "y", "Off", "oN", "1e3", "1e100", "1e999", "0x1F", "0o17", "089", "1_000", "1:20"),
            *("2024-01-31", "~", ".inf", ".NaN", "=", "a:b", "1٢", "!!str 1", "!local 1", "!!int key"),
        )
    },
    "alias": flow(f"aescbc: &keys {json.dumps(CBC['aescbc'])}", "secretbox: *keys"),
    "alias without anchor": changed("- secrets", "- *.apps"),
    "merge": flow(f"aescbc: &keys {json.dumps(CBC['aescbc'])}", "secretbox: {<<: *keys}"),
    "merge in quotes": flow(f"aescbc: &keys {json.dumps(CBC['aescbc'])}", "secretbox: {'<<': *keys}"),
    "merge of text": flow("identity: {<<: text}"),
    "JSON": JSON,
    "JSON with tabs": json.dumps(json.loads(JSON), indent="\t"),
    "JSON after a BOM": "\ufeff" + JSON,
    "JSON with a trailing comma": JSON[:-1] + ",}",
    "JSON with a comment after it": JSON + "\n# end\n",
    "JSON with half a surrogate pair": changed('"key"', '"\\ud800"', JSON),
    "flow style at the start": yaml.safe_dump(json.loads(JSON), default_flow_style=True),
    "flow style after ---": "---\n" + yaml.safe_dump(json.loads(JSON), default_flow_style=True),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "UTF-16": codecs.BOM_UTF16_LE + CLEAN.encode("utf-16-le"),
    "UTF-16 without a BOM": CLEAN.encode("utf-16-le"),
    "Latin-1 comment": f"# clé\n{CLEAN}".encode("latin-1"),
    "tab for indentation": changed("  providers", "\tproviders"),
    "%YAML 1.1": f"%YAML 1.1\n---\n{CLEAN}",
    "%YAML 1.2": f"%YAML 1.2\n---\n{CLEAN}",
    "broken second document": f"{CLEAN}---\n[: ]]\n",
    "empty first document": f"---\n---\n{CLEAN}",
    "empty": "",
    "only a comment": "# nothing\n",
    "a list": "- secrets\n",
    "KMS v1": gated(kms("v1", cachesize=-1)),
    "KMS v2": gated(kms()),
    "KMS v3": gated(kms("v3")),
    "KMS without a name": gated(kms(name="")),
    "KMS v1 name with a colon": gated(kms("v1", name="a:b")),
    "KMS v2 name with a colon": gated(kms(name="a:b")),
    "KMS endpoint without a scheme": gated(kms(endpoint=SOCKET)),
    "KMS endpoint with a bad escape": gated(kms(endpoint=f"unix://{SOCKET}%zz")),
    "KMS endpoint with a line break": gated(kms(endpoint=f"unix://{SOCKET}\n")),
    **{
        f"KMS timeout {timeout}": gated(kms("v1", timeout=timeout))
        for timeout in (3, "3", "0s", "-1s", "1m.5s", "5\u03bcs", "0.1ns", "9999999h")
    },
    **{f"KMS cachesize {size}": cache_size(size) for size in ("0", "'10'", "1e3", "1.5", "3000000000")},
}

BY_VERSION = {
    "unknown field": f"{CLEAN}metadata: {{}}\n",
    "unknown field in a key": changed("name: key", "name: key\n        note: old"),
    "unknown field holding .inf": f"{CLEAN}note: .inf\n",
    "unknown JSON field holding NaN": JSON[:-1] + ', "note": NaN}',
    "header in other case": changed("kind:", "Kind:", changed("apiVersion:", "apiversion:")),
    "field in other case": changed("  providers:", "  Providers:"),
    "repeated field": changed("name: key", "name: old\n        name: key"),
    "repeated JSON field": changed('"name"', '"name": "old", "name"', JSON),
    "merge with an override": flow(f"aescbc: {{keys: [&key {{name: a, secret: {SECRET}}}, {{<<: *key, name: b}}]}}"),
    "all resources": listing(["*.*"]),
    "groups before all": listing(["events"], ["*.", "*.apps"], ["*.*"]),
    "bare star": listing(["*"]),
    "one resource across groups": listing(["secrets.*"]),
    "capitals": listing(["Secrets"]),
    "extensions group": listing(["ingresses.extensions"]),
    "events group": listing(["*.events.k8s.io"]),
    "resource without an API": listing(["serviceipallocations"]),
    "resource twice": listing(["secrets", "secrets."]),
    "overlap": listing(["secrets", "*."]),
    "overlap with all": listing(["*.apps", "*.*"]),
    "masked": listing(["*.apps"], ["deployments.apps"]),
    "wildcard in two entries": listing(["*.*"], ["*.*"]),
    "KMS v1 without gates": config(kms("v1")),
    "KMS v2 without gates": config(kms()),
    "KMS v2 with a cache": gated(kms(cachesize=10)),
    "KMS v1 name twice": gated(kms("v1"), kms("v1")),
    "KMS v1 name twice, with reload": gated(kms("v1"), kms("v1"), reloads=True),
    "KMS v2 name twice": gated(kms(), kms()),
    "KMS v2 name again in v1": gated(kms(), kms("v1")),
}


def server_for(case: Case, version: Version) -> ServerTraits:
    """A server refuses to start with a gate or a flag that it does not know."""
    needed = {"KMSv1": True} if version >= Version(1, 29) else {"KMSv2": True} if version < Version(1, 27) else {}
    return ServerTraits(version, needed if case.gates else {}, case.reloads and version >= Version(1, 26))


def real_refusal(program: Path, server: ServerTraits, file: Path, pair: Path) -> str | None:
    """The server reads its token file just after the encryption file, and before it needs etcd. It has none."""
    flags = {
        "encryption-provider-config": file,
        "token-auth-file": file.with_name("no-such-tokens"),
        "feature-gates": ",".join(f"{gate}={str(on).lower()}" for gate, on in server.feature_gates.items()),
        "advertise-address": "192.0.2.1",
        "bind-address": "127.0.0.1",
        "secure-port": free_port(),
        "etcd-servers": f"unix://{file.with_name('no-etcd')}",
        "service-account-issuer": "https://kubernetes.default.svc",
        "service-cluster-ip-range": "198.51.100.0/24",
        **dict.fromkeys(
            ["tls-cert-file", "tls-private-key-file", "service-account-key-file", "service-account-signing-key-file"],
            pair,
        ),
        **({"encryption-provider-config-automatic-reload": "true"} if server.reloads else {}),
    }
    argv = [program, *(f"--{name}={value}" for name, value in flags.items())]
    log = subprocess.run(argv, capture_output=True, text=True, errors="replace", timeout=120).stderr
    if "no-such-tokens" in log:
        return None
    failure = log.partition("command failed")[2]
    assert re.search("while parsing|encryption|KMS|masked by", failure), f"the server ended for another reason: {log}"
    return failure


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.mark.parametrize(
    ("release", "cases"),
    [
        (binaries.DEFAULT_KUBERNETES, {**ANY_VERSION, **BY_VERSION}),
        pytest.param(OLDEST, BY_VERSION, marks=pytest.mark.exhaustive),
    ],
    ids=["all", "oldest"],
)
def test_the_reader_rejects_what_the_server_rejects(release, cases, tmp_path):
    program, version = binaries.kubernetes(release) / "kube-apiserver", parse_version(release)
    issued, pair = pki.issue("kube-apiserver"), tmp_path / "pair.pem"
    pair.write_bytes(issued.certificate_pem + issued.key_pem)

    def verdicts(number: int, case: Case | str | bytes) -> tuple[str | None, list[str]]:
        case = case if isinstance(case, Case) else Case(case)
        content = case.content
        if isinstance(content, str):
            content = content.replace(SOCKET, str(tmp_path / "kms.sock")).encode()
        file, server = tmp_path / f"{number}.yaml", server_for(case, version)
        file.write_bytes(content)
        return real_refusal(program, server, file, pair), read_config(content, Keyring()).rejections(server)

    with ThreadPoolExecutor(2) as pool:
        results = dict(zip(cases, pool.map(verdicts, range(len(cases)), cases.values())))
    disagreements = [
        f"{name}: the server says {real or 'valid'}; the reader says {ours or 'valid'}"
        for name, (real, ours) in results.items()
        if bool(real) != bool(ours)
    ]
    assert not disagreements, "\n".join(disagreements)
    counts = Counter("rejected" if real else "valid" for real, _ours in results.values())
    print(f"Kubernetes {release}: {dict(counts)}")
    assert min(counts["valid"], counts["rejected"]) >= len(cases) // 8


def stored_resources(lab: Lab) -> dict[str, str]:
    """From discovery: each resource that has storage of its own, with a path that lists it."""
    groups = [group for group in lab.api.ok("GET", "/apis")["groups"] if group["name"] != "events.k8s.io"]
    paths = {"/api/v1": ""} | {f"/apis/{v['groupVersion']}": f".{g['name']}" for g in groups for v in g["versions"]}
    return {
        resource["name"] + suffix: f"{path}/{resource['name']}"
        for path, suffix in paths.items()
        for resource in lab.api.ok("GET", path)["resources"]
        if "watch" in resource["verbs"]
    }


@pytest.mark.parametrize(
    "release",
    [binaries.DEFAULT_KUBERNETES, pytest.param(OLDEST, marks=pytest.mark.exhaustive)],
    ids=["default", "oldest"],
)
def test_the_table_of_resources_is_what_the_server_stores(release):
    encrypted = ["apiservices.apiregistration.k8s.io", "clusterroles.rbac.authorization.k8s.io", "services"]
    text = listing(encrypted)
    everything = {"runtime-config": "api/all=true", "feature-gates": "AllAlpha=true,AllBeta=true"}
    # Without the cache, every list goes to etcd.
    with Lab(encryption=text, version=release, flags={**everything, "watch-cache": "false"}) as lab:
        served = stored_resources(lab)
        keys = lab.etcdctl("get", "--prefix", "/registry/", "--keys-only").split()
        written = {folder_of_key(key[len(b"/registry/") :]).decode() for key in keys}
        assert len(served) > 40 and len(written) > 10
        assert {resources.resource_in(folder) for folder in written} <= set(served) | resources.WITHOUT_API
        assert {name for name in served if resources.resource_in(resources.folder_of(name)) != name} == set()
        applied = read_config(text.encode(), Keyring()).config.as_applied_by(parse_version(release))
        for name in encrypted:
            expected = "aescbc:key" if applied.pattern_for(name) else "plaintext"
            assert set(lab.stored_prefixes(resources.folder_of(name))) == {expected}, name

        # Most folders are empty. A list that trips over a value put there shows that the server reads that folder.
        planted = {name: f"/registry/{resources.folder_of(name)}/planted" for name in served}
        for key in planted.values():
            lab.etcdctl("put", key, "k8s:enc:planted")
        assert {name for name, path in served.items() if lab.api.request("GET", path)[0] != 500} == set()

import base64
import contextlib
import json

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from plugins.plugin_utils._base.versions import Version
from plugins.plugin_utils._kube.encryption.config import IDENTITY, Config, Entry, Key
from plugins.plugin_utils._kube.encryption.keyring import Keyring
from plugins.plugin_utils._kube.encryption.reader import read_config
from plugins.plugin_utils._kube.encryption.validation import ServerTraits, masked
from plugins.plugin_utils._kube.go_yaml import TooLarge
from tests.lab.encryption import KEY_A, KEY_B, config, document, entry, forms_of, provider

SECRET = base64.b64encode(KEY_A).decode()
CBC = provider("aescbc", new=KEY_A, old=KEY_B)
KMS = {"kms": {"apiVersion": "v2", "name": "vault", "endpoint": "unix:///run/kms.sock", "timeout": "3s"}}
ANCHORED = document(entry(CBC, {"identity": {}}), entry(KMS, CBC, resources=["*.apps"]))
DATA = json.loads(json.dumps(yaml.safe_load(ANCHORED)))
CLEAN = yaml.safe_dump(DATA, sort_keys=False)


def read(content):
    return read_config(content.encode() if isinstance(content, str) else content, Keyring())


FORMS = {
    "clean": CLEAN,
    "anchors": ANCHORED,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "BOM": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "JSON": json.dumps(DATA, indent="\t"),
    "JSON after a BOM": "\ufeff" + json.dumps(DATA),
    "flow style": "---\n" + yaml.safe_dump(DATA, default_flow_style=True),
    "quotes": yaml.safe_dump(DATA, default_style='"'),
    "comments": "# clé\n" + CLEAN.replace("\n", "  # note\n"),
    "leading ---": f"---\n{CLEAN}",
    "trailing ---": f"{CLEAN}---\n",
    "no last line break": CLEAN.rstrip(),
    "legacy header": yaml.safe_dump({**DATA, "apiVersion": "v1", "kind": "EncryptionConfig"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_saved_form_means_the_same(form):
    keys = (Key("aescbc", "new", Keyring().add(KEY_A)), Key("aescbc", "old", Keyring().add(KEY_B)))
    kms = Key("kms", "vault", version="v2")
    file = read(FORMS[form])
    assert file.config == Config((Entry(("secrets",), (*keys, IDENTITY)), Entry(("*.apps",), (kms, *keys))))
    assert file.rejections(ServerTraits()) == []
    assert bool(file.ansible_fault) == (form in ("UTF-16", "trailing ---"))


def test_all_problems_are_found_at_once_and_the_rest_is_still_understood():
    file = read(config(provider("secretbox", short=KEY_A[:16]), CBC, resources=["Secrets"]) + "note: 1\n")
    assert file.rejections(ServerTraits()) == [
        "the file has the unknown field 'note'",
        "resources[0].providers[0].secretbox.keys[0].secret holds 16 bytes, but secretbox takes 32",
        "resources[0]: 'Secrets' must be in lower case",
    ]
    assert [len(file.rejections(ServerTraits(Version(1, minor)))) for minor in (26, 27, 30, 31)] == [1, 2, 2, 3]
    assert [key.name for key in file.config.keys] == ["short", "new", "old", ""]


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40)), "values"),
        ("a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)), "values"),
        (f"a: &a {'x' * 100_000}\nresources: [{{resources: [{'*a, ' * 50_000}]}}]", "characters"),
        ("resources: " + "[" * 100_000, "levels"),
        ('{"resources": ' + "[" * 100_000, "levels"),
    ],
    ids=["alias bomb", "merge bomb", "long text many times", "deep YAML", "deep JSON"],
)
def test_a_file_past_the_limits_is_refused(content, limit):
    with pytest.raises(TooLarge, match=f"limit of .* {limit}"):
        read(content)


def test_a_file_far_larger_than_real_ones_is_read():
    entries = [entry(provider("aesgcm", key=KEY_A), resources=[f"kind{n}.example.com"]) for n in range(1000)]
    file = read(json.dumps({**DATA, "resources": entries}))
    assert len(file.config.entries) == 1000 and not file.problems


@pytest.mark.parametrize(
    "name", ["validatingwebhookconfigurations", "CustomResourceDefinitions", "automatic-reload-on"]
)
def test_a_long_name_is_not_taken_for_a_key(name):
    assert masked(name) == name


def assert_harmless(content):
    with contextlib.suppress(TooLarge):
        texts = "\n".join([(file := read(content)).ansible_fault, *(problem.text for problem in file.problems)])
        assert file.problems or file.config.keys
        assert not [form for form in forms_of(KEY_A) if form[:16] in texts]
        repr(file).encode(), texts.encode()


WORDS = "apiVersion kind resources providers aescbc secretbox kms identity keys name secret timeout cachesize".split()
TEXTS = st.sampled_from([*WORDS, SECRET, KEY_A.decode(), f"*.{SECRET}", "*.*", "v2"]) | st.text(max_size=5)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)
PIECES = st.sampled_from([*"\n\t :-[]{},&*!|>'\"%#?\\", "!!", "<<: ", "\n---\n", "\\U", SECRET]).map(str.encode)


@settings(max_examples=250)
@given(st.data(), st.sampled_from([json.dumps, yaml.safe_dump]))
def test_no_value_in_any_place_raises_or_shows_a_key(data, dump):
    def with_a_change(value):
        places = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
        if not places or not data.draw(st.integers(0, 7)):
            return data.draw(VALUES)
        place, copy = data.draw(st.sampled_from(places)), value.copy()
        copy[place] = with_a_change(value[place])
        return copy

    assert_harmless(dump({**DATA, "resources": with_a_change(DATA["resources"])}))


@settings(max_examples=250)
@given(
    st.sampled_from([CLEAN, ANCHORED, FORMS["JSON"]]),
    st.lists(st.tuples(st.integers(0, 800), st.integers(0, 12), PIECES | st.binary(max_size=3)), max_size=4),
)
@example(CLEAN.replace("- secrets", f"- {SECRET}"), [])
@example(CLEAN.replace("secret: ", "secret:"), [])
@example(CLEAN.replace("secret: ", "secret: *"), [])
@example(CLEAN.replace(SECRET, f"!{KEY_A.decode()}!x y"), [])
def test_no_damage_to_the_text_raises_or_shows_a_key(text, edits):
    content = text.encode()
    for position, removed, inserted in edits:
        content = content[:position] + inserted + content[position + removed :]
    assert_harmless(content)

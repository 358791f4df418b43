import pytest
import yaml

from plugins.plugin_utils._kube import go_yaml
from plugins.plugin_utils._kube.go_yaml import TooLarge, YamlError


@pytest.fixture(autouse=True, params=["CSafeLoader", "SafeLoader"])
def loader(request, monkeypatch):
    """A controller's PyYAML may lack libyaml."""
    if not hasattr(yaml, request.param):
        pytest.skip("PyYAML was built without libyaml")
    monkeypatch.setattr(go_yaml, "_LOADER", getattr(yaml, request.param))


def load(text):
    return go_yaml.load(text.encode())


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("y", True), ("Off", False), ("oN", "oN"), ("~", None), ("", None), ("'yes'", "yes"), ("=", "=")],
        *[("0x1F", 31), ("0o17", 15), ("017", 15), ("089", 89), ("1_000", 1000), ("-0b11", -3), ("1\u0662", "1\u0662")],
        *[("1e3", 1000), ("1.5", 1.5), ("1e100", 1e100), ("1e999", "1e999"), ("1:20", "1:20")],
        *[("2024-01-31", "2024-01-31"), ("!!str 1", "1"), ("!local 1", "1"), ("!!int '1'", 1), ("!!binary YQ==", "a")],
    ],
)
def test_scalars_are_read_as_go_reads_them(text, value):
    read = load(f"a: {text}").data["a"]
    assert (read, type(read)) == (value, type(value))


def test_keys_become_text():
    assert load("on: a\n1: b\n'<<': c").data == {"true": "a", "1": "b", "<<": "c"}


def test_the_first_of_merged_mappings_wins_and_a_later_field_wins_over_it():
    document = load("a: &a {x: 1, z: 1}\nb: &b {x: 2, w: 2}\nc: {<<: [*a, *b], z: 3}")
    assert document.data["c"] == {"x": 1, "w": 2, "z": 3}
    assert document.repeated_keys == ["x", "z"]


@pytest.mark.parametrize("text", ["a: 1\na: 2", '{"a": 1, "a": 2}'])
def test_the_last_of_a_repeated_key_wins(text):
    assert load(text) == go_yaml.Document({"a": 2}, ["a"])


@pytest.mark.parametrize(("rest", "more"), [("", False), ("...\n", False), ("---\n", True), ("---\n[: ]]", True)])
def test_only_the_first_document_is_read(rest, more):
    assert load(f"---\na: 1\n{rest}") == go_yaml.Document({"a": 1}, [], more)


def test_half_a_surrogate_pair_is_replaced():
    assert load('{"\\ud800": "\\udc00"}').data == {"\ufffd": "\ufffd"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a: 1\nb: *hunter2", "line 2: an alias has no anchor"),
        (b"a: &hunter2 [*hunter2]", "an alias has no anchor"),
        (b"a: 1\nb: hunter2: c", "line 2"),
        (b"a:\n\tb: hunter2", "line 2 is indented with a tab"),
        (b"a:\xc2\xa0hunter2\nb: 1", "line 1 holds a no-break space"),
        (b"```yaml\na: hunter2\n```", "line 1 starts with ```"),
        (b"[hunter2]: 1", "a key must be text"),
        (b"<<: hunter2", "only mappings can be merged"),
        (b"a: !!int hunter2", "does not fit its tag !!int"),
        (b"a: !!binary hunter2", "does not fit its tag !!binary"),
        (b"a: -.inf", "JSON cannot hold"),
        (b"%YAML 1.2\n---\na: 1", "only YAML 1.1"),
        (b"a: hunter2\xff", "not UTF-8"),
        (b'a: "\\UFFFFFFFF"', "line 1|not UTF-8"),
        (b"a: !%ED%A0%80 b", "line 1|not UTF-8"),
        (b"{a: hunter2}", "must be JSON: line 1"),
        (b'{"a": NaN}', "must be JSON, which has no NaN"),
    ],
)
def test_an_error_names_the_cause_and_does_not_quote_the_text(content, cause):
    with pytest.raises(YamlError, match=cause) as raised:
        go_yaml.load(content)
    assert raised.type is YamlError and "hunter2" not in str(raised.value)


@pytest.mark.parametrize("start", ["a: ", '{"a": '], ids=["YAML", "JSON"])
def test_both_forms_have_the_same_limits(start, monkeypatch):
    monkeypatch.setattr(go_yaml, "MAX_VALUES", 1000)

    def document(value):
        return load(start + value + "}" * start.count("{"))

    assert document("[" * go_yaml.MAX_DEPTH + "]" * go_yaml.MAX_DEPTH).data
    for depth in (go_yaml.MAX_DEPTH + 1, 100_000):
        with pytest.raises(TooLarge, match="100 levels"):
            document("[" * depth + "]" * depth)
    assert len(document(str([1] * 997)).data["a"]) == 997
    with pytest.raises(TooLarge, match="1,000 values"):
        document(str([1] * 998))


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b"\xef\xbb\xbfa: 1\r\n", ""),
        (b"a: 1\n---\n", "it holds a second YAML document"),
        ("a: 1".encode("utf-16"), "it is not saved as UTF-8"),
        (b"a: 1\nb: !local hunter2", "line 2 is not YAML that Ansible can read"),
        (b"a: 2024-13-45", "a value is not YAML that Ansible can read"),
    ],
)
def test_what_only_ansible_refuses(content, fault):
    assert go_yaml.ansible_fault(content, go_yaml.load(content)) == fault

"""One rule says what is secret, for snapshots, reports and messages."""

import json
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._guard.judging import judge
from plugins.plugin_utils._model.check import Check
from plugins.plugin_utils._model.finding import Finding, Severity
from plugins.plugin_utils._model.snapshot.scrub import scrubbed
from plugins.plugin_utils._report import files, text
from tests.fake.encrypted import ONE_KEY
from tests.fake.installed import InstalledCluster
from tests.unit.scenario import Scenario

MARK = "48151623"
NAMES = ["x-password", "token", "db_passwd", "oidc-client-secret", "apiKey", "credentials", "client-key-data"]
NAMES += ["api-keys", "access_key_prod", "apiKeyValue", "redis-auth"]
IN_A_TEXT = [
    "--{name}={secret}",
    "-{name}={secret}",
    "it ran with --{name} {secret} and failed",
    '{{"{name}": "{secret}"}}',
    "{name}='{secret}'",
    "https://bob:{secret}@example.com/hook",
    "http://bob@example.com:{secret}@example.com:3128",
    'Post "https://example.com/hook?key={secret}": refused',
    "curl -u bob:{secret} https://example.com",
    "Authorization: Bearer {secret}",
]
AS_ARGUMENTS = [["--{name}", "{secret}"], ["-{name}={secret}"], ["sh", "-c", "run --{name}={secret} --v=2"]]
AS_ARGUMENTS += [["--{name}=two words --{secret}"]]
# A password may look like a path, a number or a duration.
ENDS = st.text(string.ascii_letters + string.digits + "/@:+=._~%!*-", max_size=8)
SECRETS = st.builds(lambda start, end: f"{start}{MARK}{end}", ENDS.filter(lambda it: not it.startswith("--")), ENDS)
RUN = Scenario([ONE_KEY], []).run()


def outputs(report, folder, cluster=RUN.cluster):
    return "".join([*files.render(folder, report, cluster).values(), *(block for block, _tone in text.render(report))])


def reported(words, folder):
    results = [Finding(Severity.ERROR, "cp1", words, [words], words), Unknown(words, "cp2")]
    check = Check("a.b", "", lambda *_: results, (), (), ("preflight",), (), "", lambda *_: False)
    return outputs(judge(RUN.cluster, RUN, [check], notes=[words]), folder)


@settings(max_examples=150)
@given(st.sampled_from(IN_A_TEXT), st.sampled_from(NAMES), SECRETS)
def test_no_text_carries_a_secret_into_a_report_or_a_snapshot(tmp_path_factory, form, name, secret):
    words = form.format(name=name, secret=secret)
    safe = scrubbed({"message": words})
    assert MARK not in json.dumps(safe) and scrubbed(safe) == safe
    assert MARK not in reported(words, tmp_path_factory.getbasetemp())


@given(st.sampled_from(AS_ARGUMENTS), st.sampled_from(NAMES), SECRETS)
def test_no_argument_or_flag_carries_one(form, name, secret):
    arguments = [word.format(name=name, secret=secret) for word in form]
    for value in ({"args": arguments}, {"flags": {name: secret}}, {"extraArgs": [{"name": name, "value": secret}]}):
        assert MARK not in json.dumps(scrubbed(value))


@pytest.mark.parametrize(
    "words",
    [
        "--token-auth-file=/etc/kubernetes/tokens.csv",
        "--use-service-account-credentials=true",
        "--enable-bootstrap-token-auth=true",
        "--token-ttl=24h0m0s",
        "cannot list secrets: forbidden",
        "https://192.0.2.1:6443/api/v1/secrets?limit=500",
        "image example.com/app@sha256:0123",
        "in cp1:/etc/kubernetes/ssl/encryption.yaml.1234.2020-01-01@00:00:00~",
    ],
)
def test_what_only_tells_of_a_secret_is_kept(words, tmp_path):
    assert scrubbed(words) == words and words in reported(words, tmp_path)


@pytest.mark.parametrize("flag", [f"--x-password={MARK}", f"--x-url=https://bob:pa/{MARK}@example.com"])
def test_a_flag_that_an_upgrade_would_lose(tmp_path, monkeypatch, flag):
    cluster = InstalledCluster(tmp_path, control_plane=1)
    cluster.static_pod("cp1", "kube-scheduler", flag)
    result = cluster.judge(belay_checks=["upgrade.flag_lost"])
    written = outputs(result.report, tmp_path, cluster.run.cluster)
    assert flag.partition("=")[0] in written and MARK not in written

"""The model of kubelet-csr-approver, and the csr checks."""

import re
import socket
import struct
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._portable import identity
from plugins.module_utils._reads import pod_dns
from plugins.plugin_utils._analysis.serving.forecast import Resolution, ServingForecast, serving_forecast
from plugins.plugin_utils._analysis.serving.state import ServingState
from plugins.plugin_utils._base.errors import Unknown
from plugins.plugin_utils._base.versions import parse_version
from plugins.plugin_utils._installers.kubespray.add_ons import planned_rules
from plugins.plugin_utils._kube.addresses import hosts_entries
from plugins.plugin_utils._kube.approver import chart
from plugins.plugin_utils._kube.approver.rules import ExpectedCsr, decide, deployed_rules
from plugins.plugin_utils._kube.documents import Invalid
from plugins.plugin_utils._kube.go_regex import compile_go
from plugins.plugin_utils._kube.workload import Workload
from plugins.plugin_utils._model.planned import Approver
from tests.fake.ansible import first_install
from tests.fake.result import judged_with
from tests.lab.serving import host_at, pasted, workload

CP1, W1 = ExpectedCsr("cp1", ("cp1",), ("192.0.2.11",)), ExpectedCsr("w1", ("w1",), ("192.0.2.21",))
CLOUD_NAMES = ExpectedCsr("w1", ("ip-192-0-2-21.example.test", "w1"), ("192.0.2.21",))
IN_DNS = "192.0.2.11 cp1\n192.0.2.21 w1 ip-192-0-2-21.example.test"
BYPASS = {"bypassDnsResolution": True}
VALUES, VERSION = "kubelet_csr_approver_values", "kubelet_csr_approver_chart_version"


def judged(variables=None, asks=(CP1, W1), operation="cluster", **forecast):
    variables = {VERSION: "1.1.0", VALUES: {}, "dns_etchosts": IN_DNS, **(variables or {})}
    version, values = parse_version(variables[VERSION]), variables[VALUES]
    given = {
        "approver": Approver(planned_rules(version, values), values, version),
        "resolution": Resolution(hosts_entries(variables["dns_etchosts"])),
        **forecast,
    }
    forecast = ServingForecast({ask.node: ask for ask in asks}, tuple(ask.node for ask in asks), **given)
    return judged_with(serving_forecast, forecast, "csr.*", first_install({"cp1": {}}, belay_operation=operation))


def only(report, check_id, severity):
    assert [(it.id, it.finding.severity) for it in report.findings] == [(f"csr.{check_id}", severity)]
    return report.findings[0].finding


def is_quiet(*arguments, **options):
    report = judged(*arguments, **options)
    return (report.status, report.findings) == ("passed", ())


@pytest.mark.parametrize(
    ("version", "values", "ask", "resolves_to", "rule"),
    [
        ("1.1.0", {}, W1, ["192.0.2.21"], None),
        ("1.1.0", {}, ExpectedCsr("w1", (), ()), [], "no_names"),
        ("1.1.0", BYPASS, CLOUD_NAMES, [], "name_count"),
        ("1.1.0", {"allowedDnsNames": 2}, CLOUD_NAMES, ["192.0.2.21"], "hostname"),
        ("1.1.0", {}, ExpectedCsr("w1", ("w10",), ()), ["192.0.2.21"], None),
        ("1.1.0", {"providerRegex": "^cp"}, W1, ["192.0.2.21"], "regex"),
        ("1.1.0", {"providerRegex": "w"}, W1, ["192.0.2.21"], None),
        ("1.1.0", {}, W1, [], "unresolved"),
        ("1.1.0", {"providerIpPrefixes": ["192.0.2.0/24"]}, W1, ["192.0.2.21", "2001:db8::1"], "resolved_prefix"),
        ("1.1.0", {}, W1, ["192.0.2.22"], "not_resolved_to"),
        ("1.1.0", {**BYPASS, "providerIpPrefixes": ["192.0.2.0/28"]}, W1, [], "prefix"),
        ("1.1.0", {**BYPASS, "providerRegex": "^w1$"}, ExpectedCsr("w1", ("kubernetes.default.svc",), ()), [], None),
        ("1.2.0", BYPASS, W1, [], "not_resolved_to"),
        ("1.2.1", BYPASS, W1, [], None),
        ("1.2.1", BYPASS, ExpectedCsr("w1", ("kubernetes.default.svc",), ()), [], "hostname"),
        ("1.1.0", {"allowedDnsNames": 2}, ExpectedCsr("w1", ("w1", "x"), ()), [], "unresolved"),
        ("1.2.1", {"allowedDnsNames": 2}, ExpectedCsr("w1", ("w1", "x"), ()), [], "hostname"),
    ],
)
def test_the_first_rule_that_denies(version, values, ask, resolves_to, rule):
    verdict = decide(planned_rules(parse_version(version), values), ask, lambda _name: resolves_to)
    assert (verdict and verdict.rule.name) == rule


def test_flags_outrank_the_environment_of_a_deployment():
    deployment = Workload("Deployment", workload(env={"PROVIDER_REGEX": "^a"}))
    chart.container_of(deployment)["args"] = [
        "-bypass-dns-resolution",
        "--provider-regex",
        "^b",
        "-allowed-dns-names=3",
    ]
    rules = deployed_rules(deployment)
    assert (rules.regex_text, rules.bypass_dns, rules.allowed_names) == ("^b", True, 3)
    assert isinstance(deployed_rules(Workload("Deployment", workload(image="kubelet-csr-approver:latest"))), Unknown)


@pytest.mark.parametrize(
    ("pattern", "name", "matches"),
    [
        (r"^w\d+\z", "w12", True),
        (r"^w{,2}$", "ww", False),
        (r"^([a-z]{1,50}\.|b{50}){1,20}[a-z]{2,63}$", "w.example", True),
        (r"(?i)^W[\w-]*(\.[a-z]+)*$", "w-1.a.b", True),
        (r"^(?P<role>cp|w)[0-9]{1,3}?$", "w1", True),
        (r"^[]a]\.$", "a.", True),
        (r"^[\w-.]+$", "w-1.a", True),
        (r"^[\d-z]+$", "a", False),
        (r"^[\\-a]$", "_", True),
        (r"^(?i:W)1|cp", "a-cp", True),
        (r"^(?i:w)A", "wa", False),
    ],
)
def test_expressions_that_both_read(pattern, name, matches):
    assert bool(compile_go(pattern).search(name)) == matches


@pytest.mark.parametrize("pattern", ["^(a+)+$", "^(a+|b)+$", r"^(\w|[a-z])*$", "^(a{1,9}){1,99}$", "^(a*-?)*$"])
def test_expressions_that_would_keep_python_busy(pattern):
    assert compile_go(pattern).search("a" * 200)
    assert not compile_go(pattern).search("a" * 200 + ".")


_REPEATS = st.sampled_from(["", "*", "+?", "?", "{2}", "{0,2}", "{2,}", "{0}"])
_PATTERNS = st.recursive(
    st.sampled_from(["a", "b", ".", r"\.", "[^a]", "^", "$", r"\b", ""]),
    lambda inner: st.builds("({}{}{}){}".format, inner, st.sampled_from(["", "|"]), inner, _REPEATS),
    max_leaves=5,
)


@given(_PATTERNS, st.text("ab.", min_size=1, max_size=4))
@settings(deadline=None)
def test_short_names_match_as_in_python(pattern, name):
    pattern = f"^{pattern}$"
    assert compile_go(pattern).search(name) == bool(re.search(pattern, name))


@pytest.mark.parametrize("pattern", ["^[[:alpha:]]+$", r"^\pL+", r"^\Qa.b\E", "^a(?i)b", "(?U)a+", "^*a"])
def test_expressions_that_they_read_differently(pattern):
    assert isinstance(compile_go(pattern), Unknown)


@pytest.mark.parametrize(
    "pattern", ["^(?!a)", "(?<=a)b", r"(a)\1", r"a\Z", "a++", "a{1001}", "^(a", "^[a", "*.a", "a\\"]
)
def test_expressions_that_go_refuses(pattern):
    with pytest.raises(Invalid):
        compile_go(pattern)


@pytest.mark.parametrize("pattern", [r"^([a-z]{1,63}\.){1,127}[a-z]+$", "((a{11}b)*|c){100,}", "(?:(a{10}){10}){11}"])
def test_go_multiplies_nested_counts(pattern):
    with pytest.raises(Invalid, match="repetition"):
        compile_go(pattern)


class TestChecks:
    def test_defaults_with_names_in_dns_are_quiet(self):
        assert is_quiet()

    def test_no_approver(self):
        assert only(judged(approver=None), "no_approver", "warning").subject == "cp1, w1"
        only(judged(approver=None, postponed=True), "no_approver", "info")
        assert is_quiet(approver=None, approved_afterwards=True)

    @pytest.mark.parametrize("name", ["kubelet-csr-approver", "kubelet-serving-cert-approver"])
    def test_an_approver_without_replicas_approves_nothing(self, name):
        def cluster_with(replicas):
            deployment = workload(name, f"registry.invalid/{name}:v1.1.0")
            deployment["spec"]["replicas"] = replicas
            state = ServingState.of({"nodes": [], "kubelets": {}, "requests": [], "deployments": [deployment]})
            approver = state.known_approver and Approver(deployed_rules(state.known_approver), from_this_run=False)
            return {"operation": "scale", "state": state, "approver": approver}

        assert f"{name} is scaled to no replicas" in only(judged(**cluster_with(0)), "no_approver", "warning").evidence
        assert is_quiet(**cluster_with(1))
        with_the_chart = judged(state=cluster_with(0)["state"])
        assert bool(with_the_chart.findings) == (name == chart.NAME)

    def test_short_names(self):
        finding = only(judged({"dns_etchosts": "192.0.2.11 cp1"}), "name_unresolved", "warning")
        assert finding.subject == "w1" and "any node can get a certificate for any name" in finding.fix
        assert is_quiet({"dns_etchosts": "192.0.2.11 cp1\n" + pasted(finding.fix)["dns_etchosts"]})
        bypass = pasted(finding.fix, 1)
        assert bypass[VALUES]["providerRegex"] == "^(cp1|w1)$"
        assert bypass[VALUES]["providerIpPrefixes"] == ["192.0.2.11/32", "192.0.2.21/32"]
        assert is_quiet({"dns_etchosts": "", **bypass})

    def test_what_dns_answers(self):
        def answered(w1):
            return judged(resolution=Resolution({}, ["example.test"], ["s"], {"cp1": ["192.0.2.11"], "w1": w1}))

        assert not answered(["192.0.2.21"]).findings
        assert "resolves to 192.0.2.9" in only(answered(["192.0.2.9"]), "name_unresolved", "warning").evidence[0]
        assert (answered(None).status, answered(None).findings) == ("unknown", ())

    @pytest.mark.parametrize(
        ("variables", "asks"),
        [
            ({VALUES: {"providerRegex": "^cp"}}, (CP1, W1)),
            ({VALUES: {"providerIpPrefixes": ["192.0.2.0/28"]}}, (CP1, W1)),
            ({}, (CP1, CLOUD_NAMES)),
            ({VALUES: BYPASS, VERSION: "1.2.0"}, (W1,)),
            ({VALUES: {**BYPASS, "image": {"tag": "v1.2.0"}}, VERSION: "1.2.5"}, (W1,)),
        ],
    )
    def test_a_denial_and_its_fix(self, variables, asks):
        finding = only(judged(variables, asks), "would_deny", "error")
        assert finding.subject == "w1"
        assert is_quiet({**variables, **pasted(finding.fix)}, asks)
        only(judged(variables, asks, operation="recover"), "would_deny", "warning")

    @pytest.mark.parametrize(
        "variables", [{VALUES: BYPASS}, {VALUES: {**BYPASS, "bypassHostnameCheck": True}, VERSION: "1.2.9"}]
    )
    def test_a_bypass_that_gives_any_name_away(self, variables):
        finding = only(judged(variables), "dns_bypassed", "warning")
        assert is_quiet({**variables, **pasted(finding.fix)})
        assert is_quiet({VALUES: BYPASS, VERSION: "1.2.1"})

    @pytest.mark.parametrize(
        "values",
        [{"providerRegex": "^(?!api)"}, {"providerRegex": "[a-z]+1"}, {"providerIpPrefixes": ["192.0.2.11"]}],
    )
    def test_values_that_the_approver_cannot_start_with(self, values):
        assert is_quiet(pasted(only(judged({VALUES: values}), "approver_settings", "error").fix))

    @pytest.mark.parametrize("values", [{"bypassDNSResolution": True}, {"skipDenyStep": True}])
    def test_a_value_that_the_chart_ignores(self, values):
        assert "ignores" in only(judged({VALUES: values}), "approver_settings", "warning").message

    def test_an_expression_read_differently_is_unknown_and_does_not_block(self):
        report = judged({VALUES: {"providerRegex": "^[[:alnum:]]+$"}})
        assert (report.status, report.findings) == ("unknown", ())
        assert "[:alnum:], which Go and Python read differently" in report.outcomes[-1].reason


class TestOnTheHost:
    @pytest.fixture
    def port(self):
        """A stand-in for a DNS server, with one name behind a CNAME."""

        def serve():
            while query := (received := server.recvfrom(512))[0]:
                known, wants_four = b"\2w1\7example\4test\0" in query, query[-3] == 1
                records = [(5, b"\1a\xc0\x0f"), (1, bytes([192, 0, 2, 21]))] if known and wants_four else []
                answers = [b"\xc0\x0c" + struct.pack("!HHIH", kind, 1, 5, len(it)) + it for kind, it in records]
                header = query[:2] + struct.pack("!HHH4x", 0x8180 if known else 0x8183, 1, len(answers))
                server.sendto(header + query[12:] + b"".join(answers), received[1])

        with socket.socket(type=socket.SOCK_DGRAM) as server:
            server.bind(("127.0.0.1", 0))
            (thread := threading.Thread(target=serve)).start()
            yield server.getsockname()[1]
            server.sendto(b"", server.getsockname())
            thread.join()

    def test_names_are_looked_up_in_dns_alone(self, port):
        found = pod_dns.look_up(["w1", "localhost"], ["127.0.0.1"], ["other.test", "example.test"], port)
        assert found == {"w1": ["192.0.2.21"], "localhost": []}

    def test_a_server_that_does_not_answer(self):
        with socket.socket(type=socket.SOCK_DGRAM) as closed:
            closed.bind(("127.0.0.1", 0))
            port = closed.getsockname()[1]
        assert pod_dns.look_up(["w1"], ["127.0.0.1"], [], port) == {"w1": None}

    def test_a_local_resolver_is_not_asked(self, tmp_path):
        (tmp_path / "etc").mkdir()
        (tmp_path / "etc/resolv.conf").write_text("nameserver 127.0.0.53\nsearch a.test\nsearch b.test # c\n")
        reply = pod_dns.dns_lookup(host_at(tmp_path), ["w1"], [], ["z.test"])
        assert reply == {"servers": [], "search": ["z.test", "b.test"], "addresses": {"w1": None}}

    @pytest.mark.parametrize("comment", ["", " # old", "; old", " ; old"])
    def test_a_comment_is_neither_a_server_nor_a_domain(self, tmp_path, comment):
        (tmp_path / "etc").mkdir()
        (tmp_path / "etc/resolv.conf").write_text(f"nameserver 192.0.2.53{comment}\r\nsearch a.test{comment}\n")
        assert pod_dns.resolver_settings(host_at(tmp_path)) == (["192.0.2.53"], ["a.test"])

    def test_the_addresses_of_services_are_not_the_hosts(self, monkeypatch):
        assert ("lo", "127.0.0.1") in identity.interface_addresses()
        pairs = [("lo", "127.0.0.1"), ("kube-ipvs0", "198.51.100.1"), ("eth0", "192.0.2.21")]
        monkeypatch.setattr(identity, "interface_addresses", lambda: pairs)
        assert identity.host_identity(host_at("/"))["addresses"] == ["192.0.2.21"]


def test_a_name_that_nobody_was_asked_for_is_not_said_to_fail():
    evidence = " ".join(only(judged({"dns_etchosts": ""}, asks=[W1]), "name_unresolved", "warning").evidence)
    assert "no DNS server could be asked" in evidence and "does not resolve" not in evidence
    asked = Resolution(servers=["192.0.2.53"], answers={"w1": []})
    assert "w1 does not resolve" in only(judged(asks=[W1], resolution=asked), "name_unresolved", "warning").evidence

"""The generator finds the rule of a made-up program, and no rule that would refuse what the program takes."""

import pytest

from plugins.plugin_utils._kube.config.values import rule_problem
from tools.value_inference import Number, Setting


@pytest.mark.parametrize(
    "rule", ["ip", "dns_name", "required cidr", "list of etcd_url", "duration", "fast|safe", "any case of fast|safe"]
)
def test_the_rule_of_a_text(rule):
    assert Setting(lambda value: rule_problem(rule, value) or "", may_be_list=True).rule(None) == rule


def test_a_text_that_no_format_fits_gets_no_rule():
    def amount_or_percentage(value):
        return (rule_problem("amount", value) and rule_problem("threshold", value)) or ""

    assert Setting(amount_or_percentage, may_be_list=False).rule("1Mi") is None
    assert Setting(lambda _value: "no such file", may_be_list=False).rule(None) is None


@pytest.mark.parametrize(
    ("rule", "kind"), [("5..50000", "int64"), ("0..", "int32"), ("0.5..1", "float64"), ("..30s", "duration")]
)
def test_a_range_whose_complaint_quotes_the_value_too(rule, kind):
    def ask(value):
        problem = rule_problem(rule, value)
        return f"{value} {problem}" if problem else ""

    assert Number(ask, kind).rule() == rule

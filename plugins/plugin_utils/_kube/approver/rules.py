"""How kubelet-csr-approver decides, by version.

https://github.com/postfinance/kubelet-csr-approver/blob/v1.2.14/internal/controller/regex_ip_checks.go
"""

from __future__ import annotations

import base64
import functools
import ipaddress
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Union

from ..._base.bundled import bundled
from ..._base.crypto import UNREADABLE, x509
from ..._base.errors import Unknown
from ..._base.versions import Version, known_version, parse_version
from ..address_filter import Network
from ..documents import Invalid, Json, condition_of
from ..flags import GO_FALSE, GO_TRUE
from ..go_regex import GoRegex, compile_go
from ..images import tag_of
from ..workload import Workload
from ..x509.certificates import names_and_addresses
from . import chart

Resolve = Callable[[str], Union[Sequence[str], Unknown]]

BYPASS_CHECKS_NAMES = known_version(bundled(chart.TABLE)["bypass_checks_names"])
BYPASS_WORKS = known_version(bundled(chart.TABLE)["bypass_works"])


@dataclass(frozen=True)
class Rule:
    name: str
    # The part of the approver's message that identifies the rule.
    fragment: str
    advice: str


RULES = {
    rule.name: rule
    for rule in (
        Rule("requester", "not prefixed with system:node:", "Only a kubelet may ask; see ignoreNonSystemNode."),
        Rule("no_names", "neither an IP address nor a DNS name", "Give the kubelet a --node-ip."),
        Rule("common_name", "username does not match", "The kubelet's name and its client certificate must agree."),
        Rule("name_count", "more DNS names than allowed", "Raise allowedDnsNames."),
        Rule("hostname", "not prefixed by the node name", "Set bypassHostnameCheck, with a narrow providerRegex."),
        Rule("regex", "not allowed by the Cloud provider regex", "Make providerRegex match the name."),
        Rule("unresolved", "could not be resolved", "Put the name into DNS, or see bypassDnsResolution."),
        Rule("resolved_prefix", "One of the resolved IP addresses", "Add the name's addresses to providerIpPrefixes."),
        Rule(
            "not_resolved_to",
            "not contained in the set of resolved",
            "Make the name resolve to each of the node's addresses. In 1.2.0, bypassDnsResolution causes this.",
        ),
        Rule("prefix", "allowed IP Prefixes/Subnets", "Add the address to providerIpPrefixes."),
        Rule("expiration", "longer than the maximum allowed", "Raise maxExpirationSeconds."),
    )
}
DNS_RULES = ("unresolved", "resolved_prefix", "not_resolved_to")


def rule_in(message: str) -> Rule | None:
    return next((rule for rule in RULES.values() if rule.fragment in message), None)


@dataclass(frozen=True)
class ExpectedCsr:
    """What a node's kubelet asks to have in its certificate."""

    node: str
    names: tuple[str, ...]
    addresses: tuple[str, ...]


@dataclass(frozen=True)
class Denial:
    rule: Rule
    detail: str


@dataclass(frozen=True)
class ApproverRules:
    version: Version
    regex_text: str
    regex: GoRegex | Unknown
    prefixes: tuple[Network, ...]
    allowed_names: int
    bypass_dns: bool
    bypass_hostname: bool

    def allows(self, address: str) -> bool:
        return any(ipaddress.ip_address(address) in prefix for prefix in self.prefixes)

    def without_name_and_address_rules(self) -> ApproverRules:
        return replace(rules_of(self.version, {}), allowed_names=sys.maxsize, bypass_hostname=True)


def _prefix(text: str) -> Network:
    try:
        if not re.fullmatch(r"[0-9A-Fa-f:.]+/(0|[1-9]\d*)", text):
            raise ValueError(text)
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        raise Invalid(f"providerIpPrefixes has '{text}', which is not a prefix such as 192.0.2.0/24.") from None


def rules_of(version: Version, environment: Mapping[str, str]) -> ApproverRules:
    """Return the rules that these variables set. Raises Invalid for settings with which the approver exits."""

    def switch(value: str) -> bool:
        text = environment.get(chart.SETTINGS[value][0]) or "false"
        if text not in GO_TRUE + GO_FALSE:
            raise Invalid(f"{value} is '{text}', but must be true or false.")
        return text in GO_TRUE

    regex, count = environment.get("PROVIDER_REGEX") or ".*", environment.get("ALLOWED_DNS_NAMES") or "1"
    if not re.fullmatch(r"[-+]?[0-9]+", count):
        raise Invalid(f"allowedDnsNames is '{count}', but must be a whole number.")
    try:
        compiled = compile_go(regex)
    except Invalid as error:
        raise Invalid(f"providerRegex is {regex}, which Go does not compile: {error}.") from None
    prefixes = tuple(map(_prefix, (environment.get("PROVIDER_IP_PREFIXES") or "0.0.0.0/0,::/0").split(",")))
    switch("skipDenyStep")
    return ApproverRules(
        version, regex, compiled, prefixes, int(count), switch("bypassDnsResolution"), switch("bypassHostnameCheck")
    )


def deployed_rules(deployment: Workload) -> ApproverRules | Unknown:
    image, environment = chart.container_of(deployment).get("image", ""), chart.deployed_environment(deployment)
    version = parse_version(tag_of(image))
    if version is None:
        return Unknown(f"the approver's image, {image}, does not tell its version")
    if environment is None:
        return Unknown("the approver takes settings from a ConfigMap or a Secret, which was not read")
    return rules_of(version, environment)


def _deny(rule: str, detail: str) -> Denial:
    return Denial(RULES[rule], detail)


def _by_name(rules: ApproverRules, csr: ExpectedCsr, name: str) -> Denial | Unknown | None:
    if not name.startswith(csr.node) and not rules.bypass_hostname:
        return _deny("hostname", f"{name} does not start with the node's name")
    if isinstance(rules.regex, Unknown):
        return rules.regex
    return None if rules.regex.search(name) else _deny("regex", f"{name} does not match {rules.regex_text}")


def _by_dns(rules: ApproverRules, csr: ExpectedCsr, resolve: Resolve) -> Denial | Unknown | None:
    resolved: list[str] = []
    if rules.version >= BYPASS_WORKS:  # Until then, each name is checked and looked up before the next.
        for name in csr.names:
            if (verdict := _by_name(rules, csr, name)) is not None:
                return verdict
        if rules.bypass_dns:
            return None
    for name in csr.names:
        if (verdict := _by_name(rules, csr, name)) is not None:
            return verdict
        found = () if rules.bypass_dns else resolve(name)
        if isinstance(found, Unknown):
            return found
        if not found and not rules.bypass_dns:
            return _deny("unresolved", f"{name} does not resolve")
        resolved += found
    if outside := [address for address in resolved if not rules.allows(address)]:
        return _deny("resolved_prefix", f"{csr.names[0]} resolves to {outside[0]}, outside providerIpPrefixes")
    known = set(map(ipaddress.ip_address, resolved))
    if strange := [address for address in csr.addresses if ipaddress.ip_address(address) not in known]:
        found_text = f"resolves to {', '.join(resolved)}" if resolved else "is not looked up"
        return _deny("not_resolved_to", f"{csr.names[0]} {found_text}, so {strange[0]} is not accepted")
    return None


def decide(rules: ApproverRules, csr: ExpectedCsr, resolve: Resolve) -> Denial | Unknown | None:
    """Return why a kubelet's request for these names and addresses is denied, or None if it is approved."""
    if not csr.names and not csr.addresses:
        return _deny("no_names", "it has no name and no address")
    if len(csr.names) > rules.allowed_names:
        return _deny("name_count", f"it has {len(csr.names)} names, and allowedDnsNames is {rules.allowed_names}")
    skipped = not csr.names or (rules.bypass_dns and rules.version < BYPASS_CHECKS_NAMES)
    verdict = None if skipped else _by_dns(rules, csr, resolve)
    if isinstance(verdict, Denial):
        return verdict
    # Whatever is unknown of its names, an address outside the prefixes is denied.
    outside = [address for address in csr.addresses if not rules.allows(address)]
    return _deny("prefix", f"{outside[0]} is outside providerIpPrefixes") if outside else verdict


def decide_without_dns(rules: ApproverRules, csr: ExpectedCsr) -> Denial | Unknown | None:
    """Decide as if each name resolved to the node's addresses. A denial is then certain, whatever DNS says."""
    fitting = csr.addresses or (str(rules.prefixes[0].network_address),)
    verdict = decide(rules, csr, lambda _name: fitting)
    if isinstance(verdict, Denial) and verdict.rule.name == "resolved_prefix":
        return decide(rules, ExpectedCsr(csr.node, (), csr.addresses), lambda _name: ())
    return verdict


SERVING_SIGNER = "kubernetes.io/kubelet-serving"
NODE_PREFIX = "system:node:"


@dataclass(frozen=True)
class SigningRequest:
    item: Json

    @property
    def name(self) -> str:
        return self.item["metadata"]["name"]

    @property
    def created(self) -> str:
        return self.item["metadata"].get("creationTimestamp") or ""

    @property
    def spec(self) -> Json:
        return self.item["spec"]

    @property
    def requester(self) -> str:
        return self.spec.get("username") or ""

    @property
    def node(self) -> str | None:
        """Return the name of the node that asked, or None if no node did."""
        return self.requester.removeprefix(NODE_PREFIX) if self.requester.startswith(NODE_PREFIX) else None

    @property
    def is_serving(self) -> bool:
        """Tell whether it asks for a serving certificate. Before Kubernetes 1.18, only the usages show that."""
        signer = self.spec.get("signerName")
        return signer == SERVING_SIGNER if signer else "server auth" in (self.spec.get("usages") or [])

    def condition(self, kind: str) -> Json | None:
        condition = condition_of(self.item, kind)
        return condition if condition and condition.get("status", "True") == "True" else None

    @property
    def is_pending(self) -> bool:
        return not any(self.condition(kind) for kind in ("Approved", "Denied", "Failed"))

    @functools.cached_property
    def certificate(self) -> x509.Certificate | None:
        try:
            return x509.load_pem_x509_certificate(base64.b64decode(self.item["status"]["certificate"]))
        except (KeyError, *UNREADABLE):
            return None

    @functools.cached_property
    def parsed(self) -> x509.CertificateSigningRequest | str:
        """Return the X.509 request, or a text that says why it cannot be read."""
        try:
            pem = base64.b64decode(self.spec.get("request") or "")
            # Parsers differ in which block they take, and what is judged must be what gets signed.
            if not re.fullmatch(rb"\s*-----BEGIN (CERTIFICATE REQUEST)-----[\sA-Za-z0-9+/=]+-----END \1-----\s*", pem):
                return "it is not one PEM block of a certificate request"
            request = x509.load_pem_x509_csr(pem)
            _all_read = (request.subject, request.extensions, request.public_key(), request.is_signature_valid)
        except UNREADABLE as error:
            return f"it is malformed ({str(error)[:120]})"
        return request

    @property
    def expected_csr(self) -> ExpectedCsr | None:
        if isinstance(self.parsed, str) or self.node is None:
            return None
        return ExpectedCsr(self.node, *names_and_addresses(self.parsed.extensions))

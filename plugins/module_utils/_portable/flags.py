"""Command lines of Kubernetes' programs."""

from __future__ import absolute_import, division, print_function

MYPY = False
if MYPY:
    from typing import Dict, List


# Given twice, these add up, and are read as one list. Of any other flag, the last value is read.
CUMULATIVE = frozenset(
    """admission-control allow-metric-labels api-audiences authorization-always-allow-paths authorization-mode
    controllers cors-allowed-origins disable-admission-plugins disabled-metrics emulated-version
    enable-admission-plugins etcd-servers etcd-servers-overrides feature-gates kubelet-preferred-address-types
    node-labels oidc-signing-algs requestheader-allowed-names requestheader-extra-headers-prefix
    requestheader-group-headers requestheader-uid-headers requestheader-username-headers runtime-config
    service-account-key-file strict-transport-security-directives tls-cipher-suites tls-sni-cert-key vmodule
    watch-cache-sizes""".split()
)


def parse_flags(words):
    # type: (List[str]) -> Dict[str, str]
    flags = {}  # type: Dict[str, str]
    for word, following in zip(words, words[1:] + ["--"]):
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            name = name.replace("_", "-")
            value = value if equals else "true" if following.startswith("-") else following
            flags[name] = "%s,%s" % (flags[name], value) if name in CUMULATIVE and flags.get(name) else value
    return flags


def etcd_flag_of(variable):
    # type: (str) -> str
    """Return the flag that an environment variable of etcd stands for. Empty for any other variable."""
    return variable[len("ETCD_") :].lower().replace("_", "-") if variable.startswith("ETCD_") else ""


def etcd_flags_in(environment):
    # type: (Dict[str, str]) -> Dict[str, str]
    """Return etcd's environment as flags. It passes over a variable that is empty."""
    return {etcd_flag_of(name): value for name, value in environment.items() if value and etcd_flag_of(name)}

"""What a program has against its flags. Whether it knows their names is for names.py to say."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from ..._base.bundled import bundled
from ..durations import seconds
from ..flags import GO_FALSE
from .defects import Defect
from .formats import GENERATED, integer, problem_with, whole_number_problem
from .kubelet import kubelet_flag_defects
from .values import RULES, is_known, rule_problem, rules_of

Flags = Mapping[str, str]
_OIDC = ("oidc-issuer-url", "oidc-client-id")
_AUTHORIZER_FILES = {"Webhook": "authorization-webhook-config-file", "ABAC": "authorization-policy-file"}


def _type_problem(kind: str, value: str) -> str | None:
    if "int" in kind:
        return whole_number_problem(kind, integer(value))
    if kind == "ip" and not value:
        return None
    return problem_with("float" if kind.startswith("float") else kind, value)


def _api_server(flags: Flags) -> Iterator[Defect]:
    given = next((flag for flag, value in flags.items() if flag.startswith("oidc-") and value), None)
    for needed in _OIDC if given else ():
        if not flags.get(needed):
            yield Defect((str(given),), f"needs --{needed}", related=((needed,),))
    modes = flags.get("authorization-mode", "").split(",")
    if len(set(modes)) < len(modes):
        yield Defect(("authorization-mode",), "names a mode twice")
    for mode, flag in _AUTHORIZER_FILES.items():
        if mode in modes and not flags.get(flag):
            yield Defect(("authorization-mode",), f"has {mode}, which needs --{flag}")
        if mode not in modes and flags.get(flag) and not flags.get("authorization-config"):
            yield Defect((flag,), f"needs {mode} in --authorization-mode", related=(("authorization-mode",),))
    for file, start in (("authentication-config", "oidc-"), ("authorization-config", "authorization-[mw]")):
        for flag in (flag for flag in flags if flags.get(file) and re.match(start, flag)):
            yield Defect((flag,), f"cannot be set together with --{file}", related=((file,),))
    overrides = filter(None, flags.get("etcd-servers-overrides", "").split(","))
    if not all(re.fullmatch(r"[^/#]*/[^/#]*#[^#]*", override) for override in overrides):
        yield Defect(("etcd-servers-overrides",), "must be a list of entries such as /events#https://HOST:2383")


def election_defect(names: tuple[str, str, str], values: Mapping[str, object]) -> Iterator[Defect]:
    """Take the names of the lease's duration, the deadline for renewing it, and the period between tries."""
    lease, renew, retry = (seconds(values.get(name)) for name in names)
    lease, renew, retry = (usual if given is None else given for given, usual in ((lease, 15), (renew, 10), (retry, 2)))
    if lease <= renew:
        yield Defect((names[0],), f"must be above {names[1]}, by default 15s and 10s", related=((names[1],),))
    elif renew <= 1.2 * retry or retry <= 0:
        yield Defect((names[1],), f"must be above 1.2 times {names[2]}, by default 2s", related=((names[2],),))


def _elected(flags: Flags) -> Iterator[Defect]:
    if flags.get("leader-elect") not in GO_FALSE:
        names = ("leader-elect-lease-duration", "leader-elect-renew-deadline", "leader-elect-retry-period")
        yield from election_defect(names, flags)


def _etcd(flags: Flags) -> Iterator[Defect]:
    heartbeat, election = integer(flags.get("heartbeat-interval", 100)), integer(flags.get("election-timeout", 1000))
    if heartbeat and election and election < 5 * heartbeat:
        yield Defect(
            ("election-timeout",), "must be at least 5 times heartbeat-interval", related=(("heartbeat-interval",),)
        )


_BETWEEN_FLAGS: dict[str, Callable[[Flags], Iterator[Defect]]] = {
    "kube-apiserver": _api_server,
    "kube-controller-manager": _elected,
    "kubelet": kubelet_flag_defects,
    "etcd": _etcd,
}


def flag_defects(program: str, flags: Flags, is_complete: bool = True) -> list[Defect]:
    """Where not all flags are known, those that are get judged only one by one."""
    types, rules = bundled(GENERATED)["flags"][program], rules_of(program)
    defects = []
    for flag, value in flags.items():
        rule, _if, needed = rules.get(flag, "").partition(" if ")
        problem = _type_problem(types[flag], value) if flag in types and is_known(value) else None
        if rule and not problem and (not needed or flags.get(needed)):
            problem = rule_problem(rule, value)
        if problem:
            defects.append(Defect((flag,), problem))
    if is_complete and program in _BETWEEN_FLAGS:
        unjudged = {(flag,) for flag, value in flags.items() if not is_known(value)} | {one.path for one in defects}
        defects += (one for one in _BETWEEN_FLAGS[program](flags) if unjudged.isdisjoint((one.path, *one.related)))
    return defects


def files_in(program: str, flags: Flags) -> dict[str, str]:
    """Return, by flag, the files that must exist when a program starts."""
    named = bundled(RULES)["files_in_flags"].get(program, "").split()
    return {flag: flags[flag] for flag in named if flags.get(flag, "").startswith("/") and is_known(flags[flag])}

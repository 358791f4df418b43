"""Whether each host can fetch the files, images and packages that the run needs on it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..._base.errors import Unknown
from ..._base.text import listed, unique
from ..._model.check import PREFLIGHT, Results, check
from ..._model.cluster import Cluster, Part
from ..._model.finding import Finding, NotApplicable, Severity
from ..._model.probes import FailedFetch, FetchOutcome
from ..._model.run import Run
from ..._model.traffic import Fetch, FetchKind
from .machines import MACHINES
from .probing import probes_of

# Every missing file is named, since each must be added. Other failures have one cause for all.
SHOWN = 3
_NOUNS = {FetchKind.FILE: "a file", FetchKind.IMAGE: "an image", FetchKind.PACKAGES: "the index of a package source"}
_PLURALS = {FetchKind.FILE: "files", FetchKind.IMAGE: "images", FetchKind.PACKAGES: "the indexes of package sources"}
_REASONS = {
    FetchOutcome.MISSING: "{server} does not have {it}",
    FetchOutcome.DENIED: "{server} denies access",
    FetchOutcome.UNTRUSTED: "the host does not trust the certificate of {server}",
    FetchOutcome.UNRESOLVED: "the name of {first} does not resolve",
    FetchOutcome.UNREACHABLE: "{server} cannot be reached",
    FetchOutcome.PROXY_REFUSES: "the proxy {proxy} refuses the way to {server}",
}
_WHERE_IT_IS_SET = {
    FetchKind.FILE: "its URL",
    FetchKind.IMAGE: "its repository, its tag or the runtime's mirrors",
    FetchKind.PACKAGES: "the source on the host",
}
_FIXES = {
    FetchOutcome.MISSING: "Add what is missing to the mirror, or correct {setting}.",
    FetchOutcome.DENIED: "Give the host credentials that the server takes, or correct {setting}. "
    "A registry also denies access to a repository that does not exist.",
    FetchOutcome.UNTRUSTED: "Have the server present a valid certificate for that name, and add its CA to the host's "
    "trust store. On Debian and Ubuntu:\n"
    "  cp ca.crt /usr/local/share/ca-certificates/mirror.crt && update-ca-certificates\n"
    "On the Red Hat family:\n"
    "  cp ca.crt /etc/pki/ca-trust/source/anchors/mirror.crt && update-ca-trust",
    FetchOutcome.UNRESOLVED: "Mend the host's DNS, or correct {setting}. {other_way}",
    FetchOutcome.UNREACHABLE: "Open the way from the host, or correct {setting}. {other_way}",
    FetchOutcome.PROXY_REFUSES: "Correct the proxy's credentials, or have it allow the server. {other_way}",
    FetchOutcome.INCONCLUSIVE: "Fetch it once by hand on the host. If that works, waive this check.",
}


class Failed(NamedTuple):
    fetch: Fetch
    failure: FailedFetch


def _doubt(fetch: Fetch, failure: FailedFetch, run: Run) -> str:
    name = (failure.proxy or failure.server).rpartition(":")[0] or failure.proxy or failure.server
    if failure.outcome is FetchOutcome.UNRESOLVED and name.partition(".")[0] in run.hosts:
        return "the run may write the names of its hosts into /etc/hosts"
    return fetch.doubt or fetch.doubts.get(failure.outcome.value, "") or failure.doubt


def _message(kind: FetchKind, failed: Sequence[Failed], doubt: str) -> str:
    failure, is_one = failed[0].failure, len(failed) == 1
    what, it = (_NOUNS[kind], "it") if is_one else (_PLURALS[kind], "them")
    if failure.outcome is FetchOutcome.INCONCLUSIVE:
        return f"The run will fetch {what}, and the probe could not tell whether it can."
    server = failure.server or "the host"
    reason = _REASONS[failure.outcome].format(server=server, first=failure.proxy or server, proxy=failure.proxy, it=it)
    if doubt:
        return f"The run may fail to fetch {what}: {reason}. This is not certain: {doubt}."
    return f"The run will fail to fetch {what}: {reason}."


def _evidence(failed: Sequence[Failed]) -> Iterator[str]:
    shown = failed if failed[0].failure.outcome is FetchOutcome.MISSING else failed[:SHOWN]
    for fetch, failure in shown:
        attempts = "; ".join(failure.attempts)
        is_named = fetch.kind is FetchKind.PACKAGES or fetch.name in attempts
        yield attempts if is_named else f"{fetch.name}, at {attempts}"
    if others := [fetch.name.rpartition("/")[2] for fetch, _failure in failed[len(shown) :]]:
        is_packages = failed[0].fetch.kind is FetchKind.PACKAGES
        yield f"and likewise {f'{len(others)} more' if is_packages else listed(others)}"
    yield from unique(cause for fetch, _failure in shown for cause in fetch.causes())[:SHOWN]
    yield f"it is fetched by {failed[0].fetch.place}" if failed[0].fetch.place else "kubeadm pulls it"


def _fix(kind: FetchKind, failure: FailedFetch) -> str:
    other_way = "Without a way out, use a mirror, or set http_proxy and https_proxy."
    if failure.proxy:
        other_way = "If the server needs no proxy, add its name to no_proxy or additional_no_proxy."
        other_way += " get_url takes no range of addresses there." if kind is FetchKind.FILE else ""
    return _FIXES[failure.outcome].format(setting=_WHERE_IT_IS_SET[kind], other_way=other_way)


def _judge(kind: FetchKind, cluster: Cluster, run: Run) -> Results:
    probes = probes_of(cluster, run)
    fetches = run.traffic.fetches
    if cluster.is_saved and not probes.asked:
        raise NotApplicable("the snapshot has no probes of sources. Save one for this run")
    hosts = [host for host in fetches if host not in probes.without_python] if cluster.is_saved else []
    planned = {host: fetches.get(host, ()) for host in (*probes.fetches, *hosts)}
    wanted = {host: {one.name: one for one in own if one.kind is kind} for host, own in planned.items()}
    if not any(wanted.values()):
        raise NotApplicable("no fetch of this kind is known on a host that can be probed")
    for host in hosts:
        if any(name not in probes.asked.get(host, ()) for name in wanted[host]):
            yield Unknown("the snapshot is of a run that fetched other things. Save one for this run", host)
    for host, failures in probes.fetches.items():
        if isinstance(failures, Unknown):
            yield from [failures] if wanted[host] else []
            continue
        yield from (Unknown(fetch.unknown, host) for fetch in wanted[host].values() if fetch.unknown)
        groups: dict[tuple[Any, ...], list[Failed]] = {}
        for failure in failures:
            # A snapshot may be of a run that fetched other things.
            if failure.kind is kind and (fetch := wanted[host].get(failure.name)):
                key = (_doubt(fetch, failure, run), failure.outcome, failure.server, failure.proxy)
                groups.setdefault(key, []).append(Failed(fetch, failure))
        for (doubt, outcome, *_where), failed in groups.items():
            severity = Severity.WARNING if doubt or outcome is FetchOutcome.INCONCLUSIVE else Severity.ERROR
            yield Finding(
                severity, host, _message(kind, failed, doubt), [*_evidence(failed)], _fix(kind, failed[0].failure)
            )


_SCOPE: dict[str, Any] = {
    "uses": [Part.SOURCES, Part.ANSWERS],
    "stages": PREFLIGHT,
    "not_on_openshift": "openshift-ansible's tasks are not rehearsed",
    "softened_for": ["remove_node"],
}


@check("host.file_unavailable", "Each host can fetch the files that the run downloads on it.", **_SCOPE)
def file_unavailable(cluster: Cluster, run: Run) -> Results:
    return _judge(FetchKind.FILE, cluster, run)


@check(
    "host.image_unavailable",
    "Each host can fetch the images that the run pulls on it.",
    **{**_SCOPE, "uses": [Part.SOURCES, Part.ANSWERS, Part.WORKLOADS, *MACHINES]},
)
def image_unavailable(cluster: Cluster, run: Run) -> Results:
    return _judge(FetchKind.IMAGE, cluster, run)


@check("host.packages_unavailable", "Each host reaches the package sources that the run reads.", **_SCOPE)
def packages_unavailable(cluster: Cluster, run: Run) -> Results:
    return _judge(FetchKind.PACKAGES, cluster, run)

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator

from ..._base.errors import Unknown
from ..._base.versions import Version, parse_version
from ..._model.check import Finding, Severity, check
from ...checks.knowledge import rests_on
from ...snapshot.snapshot import Snapshot
from ...upgrade import facts
from ...upgrade.live import LIVE, Live
from ...upgrade.plan import PLAN, Plan, server_versions
from .common import BEFORE, assumption, graded, live_of, plan_of, target_doubt, unversioned_members, upgrade_target


def _recorded(plan: Plan, live: Live, now: Version, target: Version) -> Iterator[Finding | Unknown]:
    if isinstance(live.helm, Unknown):
        yield live.helm
        return
    removed = facts.removed_apis(now, target)
    for name, kinds in live.helm.items():
        if kinds is None:
            yield Unknown("the Helm release cannot be unpacked", name)
        elif gone := [(api, kind, *removed[api, kind]) for api, kind in kinds if (api, kind) in removed]:
            namespace, release = map(shlex.quote, name.split("/", 1))
            yield Finding(
                graded(plan, Severity.WARNING),
                name,
                "This Helm release records an API that the target removes. Helm cannot upgrade it afterwards.",
                ["it has a {1} of {0}, which {2} drops for {3}".format(*it) for it in gone] + assumption(plan),
                f"Upgrade it first, to a chart without them:\n  helm -n {namespace} upgrade {release} CHART",
            )


def _requested(plan: Plan, live: Live, target: Version) -> Iterator[Finding | Unknown]:
    for labels in live.requested.values():
        if isinstance(labels, Unknown):
            yield labels
            continue
        for it in labels:
            gone, resource = parse_version(it.get("removed_release")), it.get("resource", "")
            if gone and gone[:2] <= target[:2] and resource not in facts.data("kubernetes")["always_requested"]:
                api = "/".join(filter(None, [it.get("group"), it.get("version")]))
                query = (
                    f'select(.annotations["k8s.io/removed-release"] == {json.dumps(facts.minor(gone))}) | .userAgent'
                )
                yield Finding(
                    graded(plan, Severity.WARNING),
                    f"{api}/{resource}",
                    f"A client still asks for this API, which {facts.minor(gone)} no longer serves.",
                    ["an API server has had such a request since it started", *assumption(plan)],
                    "Upgrade the client. The server remembers the request until it restarts. The audit log names who:\n"
                    f"  jq {shlex.quote(query)} AUDIT_LOG",
                )


@check("upgrade.removed_api", "Nothing uses an API that the target removes.", needs=[PLAN], uses=[LIVE], stages=BEFORE)
@rests_on(target_doubt)
def removed_api(snapshot: Snapshot) -> Iterator[Finding | Unknown]:
    plan, live, now = plan_of(snapshot), live_of(snapshot), server_versions(snapshot).values()
    target = upgrade_target(plan)
    yield from unversioned_members(snapshot)
    if isinstance(target, Unknown):
        yield target
    elif now and min(now)[:2] < target[:2]:
        yield from _recorded(plan, live, min(now), target)
        yield from _requested(plan, live, target)
        for member in snapshot.installed:
            if member.name not in live.requested:
                yield Unknown("its API server cannot be asked what was requested", member.name)

"""The keys of format 2 for what verify saw."""

from __future__ import annotations

from ..health import Canary, CanaryPod, Crash, Health, ServerState, ServerTokens, UnreadyPod, UnreadyWorkload
from ..programs import Process, Programs, Tokens, Unit
from .format_2_records import OPTIONAL_TEXT, TEXT_BY_NAME, TEXTS, WORKLOAD, record
from .shapes import NUMBER, SWITCH, TEXT, by_name, many, or_null, or_unknown

_TOKENS = record("Tokens", Tokens, key=TEXT, issuer=TEXT, audiences=TEXTS, holders=TEXTS)
_UNIT = record(
    "UnitState",
    Unit,
    **dict.fromkeys(("name", "state", "file_state"), TEXT),
    **dict.fromkeys(("will_restart", "has_failed", "runs_otherwise", "starts_at_boot"), SWITCH),
    restarts=NUMBER,
    age=NUMBER,
    period=or_null(NUMBER),
)
PROGRAMS = record(
    "Programs",
    Programs,
    is_machine=SWITCH,
    units=many(_UNIT),
    processes=many(record("Process", Process, program=TEXT, newer=TEXTS, differing=TEXTS)),
    tokens=many(_TOKENS),
    sandbox_image=OPTIONAL_TEXT,
    network_fault=OPTIONAL_TEXT,
    cgroup_driver=OPTIONAL_TEXT,
)
_SERVER_TOKENS = record(
    "ServerTokens",
    ServerTokens,
    keys=or_null(TEXTS),
    keys_on_disk=or_null(TEXTS),
    issuers=TEXTS,
    signs=or_null(_TOKENS),
    refuses_its_own=SWITCH,
)
_CRASH = record(
    "Crash",
    Crash,
    **dict.fromkeys(("node", "reason", "container", "owner", "probe"), TEXT),
    **dict.fromkeys(("restarts", "exit_code", "lasted", "ended", "age", "kills"), NUMBER),
)
_CANARY_POD = record("CanaryPod", CanaryPod, image=TEXT, passed=TEXTS, failed=TEXT_BY_NAME, untried=TEXT)
_UNREADY_POD = record(
    "UnreadyPod", UnreadyPod, name=TEXT, node=TEXT, state=TEXT, unscheduled=TEXT, probed=TEXTS, detail=or_unknown(TEXT)
)
_SERVER_STATE = record(
    "ServerState",
    ServerState,
    ready=SWITCH,
    can_be_asked=SWITCH,
    problem=OPTIONAL_TEXT,
    version=OPTIONAL_TEXT,
    differing=TEXTS,
    newer=TEXTS,
    tokens=or_unknown(_SERVER_TOKENS),
    forbidden=or_unknown(TEXT_BY_NAME),
    age=or_unknown(NUMBER),
)
_UNREADY_WORKLOAD = record(
    "UnreadyWorkload",
    UnreadyWorkload,
    workload=WORKLOAD,
    wanted=NUMBER,
    ready=NUMBER,
    seen=("is_observed", SWITCH),
    refusal=TEXT,
    pods=many(_UNREADY_POD),
)
HEALTH = record(
    "Health",
    Health,
    servers=by_name(or_unknown(_SERVER_STATE)),
    workloads=or_unknown(many(_UNREADY_WORKLOAD)),
    mirrors=by_name(or_null(_UNREADY_POD)),
    waited=NUMBER,
    ages=or_unknown(by_name(NUMBER)),
    crashes=or_unknown(by_name(_CRASH)),
    stale_leases=or_unknown(by_name(or_null(NUMBER))),
    leaderless=or_unknown(by_name(or_null(NUMBER))),
    unreached=or_unknown(TEXT_BY_NAME),
    secret_tokens=or_unknown(many(_TOKENS)),
    logs=or_unknown(by_name(TEXT_BY_NAME)),
    canary=or_unknown(record("Canary", Canary, pods=by_name(_CANARY_POD), has_policies=SWITCH, left=TEXTS)),
)

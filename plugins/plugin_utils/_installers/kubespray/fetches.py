"""The files, images and packages that the rehearsed tasks fetch."""

from __future__ import annotations

import functools
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..._base.errors import Unknown
from ..._base.secrecy import safe_text
from ..._base.text import HOLE, unique
from ..._model.probes import FetchOutcome
from ..._model.rehearsal import COMMAND_MODULES, PACKAGE_MODULES, ModuleCall, Rehearsal, Verb
from ..._model.run import Run
from ..._model.traffic import Fetch, FetchKind
from ..._model.variables import is_on
from ..rehearsal.modules import READING_MODULES

# Of one host. Kubespray with every add-on has about 80.
MAX_FETCHES = 200
_URLS = ("url", "repo_url", "src")
_PULL = re.compile(r"\s*(?:\S*/)?(nerdctl|ctr|crictl|docker)\s(?:[^|;&<>]*\s)?pull\s[^|;&<>$`]+")
# A pull depends on whether the host has the image, which its probe finds out for itself.
_UNLESS_PRESENT = "check_pull_required"
_UNLESS_CACHED = re.compile(r"/\S+\.tar\b")
_VARIABLES = re.compile(r"(?i)(https?|no)_proxy|SSL_CERT_(FILE|DIR)|DOCKER_CONFIG")
# The files that tell a runtime or a package manager where to fetch.
_SETTINGS = re.compile(
    r"/etc/(containerd/(config\.toml|certs\.d/.*\.toml)|containers/registries\.conf.*|crio/config\.json|docker/daemon\.json"
    r"|systemd/system/(containerd|crio|docker)\.service.*|yum\.repos\.d/.*|apt/sources\.list.*)|/root/\.docker/config\.json"
)
_YUM_REPOSITORY = re.compile(r"/etc/yum\.repos\.d/[^/]+\.repo")
_ANY_OUTCOME = tuple(outcome.value for outcome in FetchOutcome)
# What a task may mend if its arguments match: the kinds of fetches, and their outcomes.
_PREPARATIONS = (
    (r"/ca-certificates|/ca-trust|/pki/trust|update-ca-|certs\.d/.*\.crt", tuple(FetchKind), ("untrusted",)),
    (r"\b(nerdctl|docker|skopeo|podman)(_| .*\b)login\b|\.netrc|auth\.conf", tuple(FetchKind), ("denied",)),
    (r"\b(nerdctl|ctr|docker)\b.*\b(load|import)\b(?!.*/images/\S+\.tar)", (FetchKind.IMAGE,), _ANY_OUTCOME),
    (
        r"/etc/apt/(sources\.list|apt\.conf\.d)|/etc/yum\.repos\.d|config-manager|subscription|rhsm",
        (FetchKind.PACKAGES,),
        _ANY_OUTCOME,
    ),
)
_NAMES = re.compile(r"/etc/(hosts|resolv\.conf|systemd/resolved)")
# Kubespray's own changes to those files give no new way to a server, but through these variables.
_OWN_ROLES, _RESOLVERS = "roles/kubernetes/preinstall/", ("upstream_dns_servers", "nameservers")
# A host that follows another still takes these itself.
_PERSONAL = ("stat", "slurp", "find", "setup", "gather_facts", "hostname")
_ASKING = (*READING_MODULES, *_PERSONAL)


def _is_known(value: Any) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return not isinstance(value, Unknown) and all(map(_is_known, parts))


def _text(call: ModuleCall, *names: str) -> str:
    value = call.argument(*names)
    return "" if value is None or not _is_known(value) else str(value).strip()


def _command(call: ModuleCall) -> str:
    argv = call.argument("argv")
    return (
        shlex.join(map(str, argv)) if isinstance(argv, list) and _is_known(argv) else _text(call, "_raw_params", "cmd")
    )


def _environment(call: ModuleCall) -> dict[str, Any] | None:
    """Return the variables that decide how something is fetched, or None if one of them is not known."""
    if isinstance(call.environment, Unknown):
        return None
    own = {str(name): value for name, value in call.environment.items() if _VARIABLES.fullmatch(str(name))}
    return {name: str(value or "") for name, value in own.items()} if _is_known(own) else None


def _fetch(kind: FetchKind, name: str, arguments: Mapping[str, Any], call: ModuleCall, *given: str) -> Fetch:
    """`given` are the names of the arguments that say what is fetched."""
    environment = _environment(call)
    doubt = f"whether the run gets to it depends on {call.doubt}" if call.doubt else ""
    if environment is None:
        doubt = "the proxy of its task is not known"

    @functools.cache
    def causes() -> list[str]:
        """Kubespray has all downloads in one table, so only the variables whose values show in this one count."""
        text = " ".join(_text(call, name) for name in given)
        shown = {setting: setting.value.strip('"\N{HORIZONTAL ELLIPSIS}') for setting in call.settings(*given)}
        return [
            str(setting) for setting, value in shown.items() if (value in text if value else call.is_secret(*given))
        ]

    arguments = {**arguments, "environment": environment or {}}
    return Fetch(kind, safe_text(name), arguments, place=call.place, doubt=doubt, causes=causes)


def _file(
    call: ModuleCall, urls: Sequence[str], dest: str = "", checksum: str | None = "", origin: ModuleCall | None = None
) -> Fetch:
    """`origin` is the call that has the URL, if that is another."""
    headers = call.argument("headers")
    arguments = {
        "urls": urls,
        "dest": dest,
        "checksum": checksum,
        "verifies": is_on(_text(call, "validate_certs") or True),
        "authorities": list(filter(None, [_text(call, "ca_path", "ca_cert")])),
        "client": list(filter(None, [_text(call, "client_cert"), _text(call, "client_key")])),
        "user": _text(call, "url_username", "username", "repo_username"),
        "password": _text(call, "url_password", "password", "repo_password"),
        "logs_in_at_once": is_on(_text(call, "force_basic_auth")),
        "headers": {str(key): str(value) for key, value in headers.items()} if isinstance(headers, dict) else {},
    }
    named = replace(origin, environment=call.environment, doubt=call.doubt, place=call.place) if origin else call
    fetch = _fetch(FetchKind.FILE, urls[0], arguments, named, *_URLS)
    if named.is_secret(*_URLS):
        fetch = replace(fetch, name=posixpath.basename(_text(call, "dest")) or call.place, is_secret=True)
    if not all(_is_known(call.argument(name)) for name in ("url_username", "url_password", "headers")):
        return replace(fetch, arguments={**fetch.arguments, "headers": {}}, doubt="its credentials are not known")
    return fetch


def _not_known(kind: FetchKind, call: ModuleCall) -> Fetch:
    return Fetch(
        kind, call.place, {"environment": {}}, unknown=f"what {call.place} fetches is known only during the run"
    )


class _Planner:
    """Goes through one host's calls, in the run's order."""

    def __init__(self, run: Run, rehearsal: Rehearsal, host: str) -> None:
        self._run, self._rehearsal, self._host = run, rehearsal, host
        self._found: dict[tuple[FetchKind, str], Fetch] = {}
        self._earlier: list[tuple[str, str]] = []
        self._prepared: dict[tuple[FetchKind, str], str] = {}
        self._mirrors: list[ModuleCall] = []
        self._installs: list[ModuleCall] = []
        self._repositories: list[str] = []
        self._edited_repositories: dict[str, dict[str, str]] = {}
        self._before_packages: dict[str, str] = {}

    @functools.cached_property
    def _written(self) -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for action in self._rehearsal.actions_on(self._host, Verb.WRITES, Verb.REMOVES):
            is_removed = action.verb is Verb.REMOVES and not action.doubt
            if _SETTINGS.fullmatch(action.target) and (action.content or is_removed):
                found[action.target] = action.content.text if action.content else None
        return found

    def _value(self, name: str) -> Any:
        host = self._host if self._host in self._run.hosts else ""
        return self._run.variables.value_or(name, None, host)

    def _note_preparations(self, call: ModuleCall) -> None:
        if call.module in _ASKING or _text(call, "dest", "path") in self._written:
            return
        text = " ".join([call.module, *(str(value) for name, value in call.arguments.items() if name != "content")])
        self._earlier.append((text, call.place))
        for pattern, kinds, outcomes in _PREPARATIONS:
            if re.search(pattern, text):
                reason = f"{call.place} may change that before"
                self._prepared.update({(kind, outcome): reason for kind in kinds for outcome in outcomes})
        if _NAMES.search(text):
            gives_servers = "resolv" in text and any(map(self._value, _RESOLVERS))
            if gives_servers or not call.place.startswith(_OWN_ROLES):
                reason = f"{call.place} changes how names are resolved before"
                self._prepared.update({(kind, "unresolved"): reason for kind in FetchKind})

    def _doubts(self, kind: FetchKind) -> dict[str, str]:
        return {outcome: reason for (own, outcome), reason in self._prepared.items() if own is kind}

    def _add(self, fetch: Fetch) -> None:
        doubts = self._doubts(fetch.kind)
        # A file that an earlier task names, or whose folder it names, may be that task's work.
        paths = {"untrusted": fetch.arguments["environment"].get("SSL_CERT_FILE", "")}
        if fetch.name.startswith("file:"):
            paths["missing"] = "/" + posixpath.dirname(fetch.name.removeprefix("file:")).lstrip("/")
        for outcome, path in paths.items():
            own = re.compile(rf"(?<![\w:/]){re.escape(path)}")
            if place := next((place for text, place in self._earlier if path and own.search(text)), None):
                doubts[outcome] = f"{place} may put it there before"
        before = self._found.get((fetch.kind, fetch.name))
        if before is None or (before.doubt and not fetch.doubt):
            self._found[fetch.kind, fetch.name] = replace(fetch, doubts=doubts)

    def _files(self, call: ModuleCall) -> Iterator[Fetch]:
        url = _text(call, "url", "repo_url")
        if call.module == "get_url":
            # Some releases ask each of a file's mirrors for its headers, and take one that answers.
            mirrors, self._mirrors = self._mirrors, []
            urls = [url] if url else list(filter(None, (_text(mirror, "url") for mirror in mirrors)))
            is_forced = is_on(_text(call, "force"))
            if not (urls or call.doubt):
                yield _not_known(FetchKind.FILE, call)
            elif urls:
                dest = "" if is_forced else _text(call, "dest")
                yield _file(call, urls, dest, _text(call, "checksum"), None if url else mirrors[0])
        elif call.module == "unarchive" and is_on(_text(call, "remote_src")) and "://" in _text(call, "src"):
            yield _file(call, [_text(call, "src")], _text(call, "creates"), None)
        elif call.module == "helm_repository" and url.startswith("http"):
            yield _file(call, [f"{url.rstrip('/')}/index.yaml"])
        elif call.module == "apt_key" and url and _text(call, "state") != "absent":
            fetch = _file(call, [url], _text(call, "keyring"), None)
            yield fetch if _text(call, "keyring") else replace(fetch, doubt="apt may have the key already")

    def _images(self, call: ModuleCall) -> Iterator[Fetch]:
        pull = _PULL.fullmatch(_command(call)) if call.module in COMMAND_MODULES else None
        in_part = getattr(call.argument("_raw_params", "cmd"), "text", "") if call.module in COMMAND_MODULES else ""
        if _PULL.fullmatch(in_part) and (not call.doubt or _UNLESS_PRESENT in call.doubt):
            yield _not_known(FetchKind.IMAGE, call)
        cached = _UNLESS_CACHED.match(call.doubt)
        if not pull or (cached and Path(cached[0]).exists()):
            return
        *options, image = pull[0].split()
        is_conditional = _UNLESS_PRESENT in call.doubt
        manager = self._value("container_manager_on_localhost" if self._host == "localhost" else "container_manager")
        # crictl asks whichever daemon the host has.
        daemon = {"nerdctl": "containerd", "ctr": "containerd"}.get(pull[1], manager)
        arguments = {
            "image": image.strip("\"'"),
            "tool": pull[1],
            "daemon": daemon if daemon in ("containerd", "crio") else "",
            "options": options,
            "is_forced": not is_conditional,
        }
        certain = replace(call, doubt="") if is_conditional or cached else call
        fetch = _fetch(FetchKind.IMAGE, str(arguments["image"]), arguments, certain, "_raw_params", "cmd", "argv")
        yield self._with_files(fetch)

    def _with_files(self, fetch: Fetch) -> Fetch:
        is_about_packages = fetch.kind is FetchKind.PACKAGES
        files = {
            path: text
            for path, text in self._written.items()
            if path.startswith(("/etc/apt/", "/etc/yum")) == is_about_packages
        }
        # Where nerdctl and ctr fetch from does not depend on the daemon's settings.
        reads_all = fetch.arguments.get("tool") not in ("nerdctl", "ctr")
        holed = (path for path, text in files.items() if HOLE in (text or "") and (reads_all or "certs.d" in path))
        doubt = next((f"a part of {path} is known only during the run" for path in holed), "")
        return replace(fetch, files=files, doubt=fetch.doubt or doubt)

    def _note_packages(self, call: ModuleCall) -> None:
        if _text(call, "state") in ("absent", "removed") and not is_on(_text(call, "update_cache")):
            return
        if call.module in PACKAGE_MODULES:
            self._installs.append(call)
            self._before_packages = self._doubts(FetchKind.PACKAGES)
        elif call.module == "apt_repository":
            self._repositories.append(_text(call, "repo"))
        elif call.module == "yum_repository" and is_on(_text(call, "enabled") or True):
            keys = ("baseurl", "metalink", "mirrorlist", "proxy", "sslverify", "username", "password")
            settings = (f"{key}={_text(call, key)}" for key in keys if _text(call, key))
            self._repositories.append("\n".join([f"[{_text(call, 'name')}]", *settings]))
        elif call.module == "ini_file" and _YUM_REPOSITORY.fullmatch(_text(call, "path", "dest")) and not call.doubt:
            self._edited_repositories.setdefault(_text(call, "section"), {})[_text(call, "option")] = _text(
                call, "value"
            )

    def _added_repositories(self) -> Iterator[str]:
        yield from self._repositories
        for name, settings in self._edited_repositories.items():
            if name and any(map(settings.get, ("baseurl", "metalink", "mirrorlist"))):
                yield "\n".join([f"[{name}]", *(f"{key}={value}" for key, value in settings.items() if key and value)])

    def _packages(self) -> Iterator[Fetch]:
        """Yield one for all tasks, since each reads the same sources."""
        calls = [call for call in self._installs if not call.doubt] or self._installs
        names: list[str] = []
        ages: list[float] = []
        for call in calls:
            given, age = call.argument("name", "pkg", otherwise=[]), _text(call, "cache_valid_time")
            if _text(call, "state") not in ("absent", "removed") and _is_known(given):
                names += map(str, given) if isinstance(given, list) else re.findall(r"[^\s,]+", str(given))
            if is_on(_text(call, "update_cache")) or age.isdigit():
                ages.append(float(age) if age.isdigit() else 0)
        # https://github.com/kubernetes-sigs/kubespray/blob/v2.31.0/roles/bootstrap_os/tasks/debian.yml
        sets_proxy = any(
            re.search(r"Acquire::http|^ini_file .*\.conf main proxy", text) for text, _place in self._earlier
        )
        sets_proxy = sets_proxy and not is_on(self._value("skip_http_proxy_on_os_packages"))
        proxies = {scheme: str(self._value(f"{scheme}_proxy") or "") for scheme in ("http", "https") if sets_proxy}
        if names or ages:
            arguments = {"names": unique(names), "valid_seconds": min(ages, default=None), "proxies": proxies}
            added = list(self._added_repositories())
            fetch = _fetch(FetchKind.PACKAGES, "packages", {**arguments, "added": added}, calls[0])
            yield replace(self._with_files(fetch), doubts=self._before_packages)

    def fetches(self) -> list[Fetch]:
        for call in self._rehearsal.calls_on(self._host):
            if call.module == "uri" and _text(call, "method") == "HEAD":
                self._mirrors.append(call)
            elif not call.may_fail:
                for fetch in (*self._files(call), *self._images(call)):
                    self._add(fetch)
                self._note_packages(call)
            self._note_preparations(call)
        found, too_many = [*self._packages(), *self._found.values()], f"only {MAX_FETCHES} sources are probed"
        return [*found[:MAX_FETCHES], *(replace(fetch, unknown=too_many) for fetch in found[MAX_FETCHES:])]


def planned_fetches(run: Run) -> dict[str, Sequence[Fetch]]:
    rehearsal = run.rehearsal
    # A task may be delegated to a name that the inventory does not have.
    askable = {"localhost", *run.variables.given()["groups"]["all"]} - {*run.lost, *run.operation.removed}
    # Hosts that have followed one walk share its calls, and so their plan.
    plans: dict[tuple[int, ...], list[Fetch]] = {}
    found: dict[str, Sequence[Fetch]] = {}
    for host in unique(host for call in rehearsal.calls for host in call.hosts if host in askable):
        key = tuple(id(call) for call in rehearsal.calls_on(host) if call.module not in _PERSONAL)
        if key not in plans:
            plans[key] = _Planner(run, rehearsal, host).fetches()
        found[host] = plans[key]
    return found

"""Asks for the index of each package source that apt, dnf, yum or zypper would read."""

import configparser
import fnmatch
import glob
import os
import platform
import re
import time
from typing import Callable, Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple
from urllib.parse import SplitResult, quote, urlsplit

from .._portable.compat import side_by_side
from .._portable.host import Host
from . import head_requests as web
from .head_requests import Failure, Trust, Way
from .planned_files import PlannedFiles

MAX_SOURCES = 32
DPKG_STATUS = "/var/lib/dpkg/status"
# Where Ansible looks for the time of the last update.
_APT_STAMPS = ("/var/lib/apt/periodic/update-success-stamp", "/var/lib/apt/lists")
_RPM_CACHES = (
    "/var/cache/*dnf*/{}-" + "?" * 16 + "/repodata/*primary*",
    "/var/cache/yum/*/*/{}/cachecookie",
)
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
_ON = ("1", "true", "yes", "on")


class Source(NamedTuple):
    # Any one of them will do. There are none for a source that cannot be probed.
    urls: Tuple[str, ...]
    way: Way
    # For each of the URLs: the value of Authorization, or None.
    logins: Tuple[Optional[str], ...]
    # Why the package manager may get by where the probe does not.
    doubt: str = ""
    # Whether the package manager has its index, and takes that for fresh.
    is_cached: bool = False


def _output(host: Host, *argv: str) -> str:
    return host.run_command(list(argv))[1].decode("utf-8", "replace")


# apt.


def _stanzas(text: str) -> Iterator[Dict[str, str]]:
    for stanza in re.split(r"\n\s*\n", re.sub(r"(?m)^#.*\n?", "", text)):
        fields = re.findall(r"(?m)^([\w-]+):[ \t]*(.*(?:\n[ \t].*)*)", stanza)
        yield {name.lower(): value for name, value in fields}


def _missing_debs(names: Sequence[str]) -> List[str]:
    have: Set[str] = set()
    with open(DPKG_STATUS, encoding="utf-8", errors="replace") as status:
        stanzas = [stanza for stanza in status.read().split("\n\n") if " ok installed\n" in stanza]
    for stanza in stanzas:
        fields = dict(re.findall(r"(?m)^(Package|Version|Provides): (.*)", stanza))
        have.update(re.findall(r"(?:^|, )([^\s,]+)", fields.get("Provides", "")))
        have.update([fields["Package"], f"{fields['Package']}={fields['Version']}"])
    return [name for name in names if name not in have and not ("*" in name and fnmatch.filter(have, name))]


def _apt_entries(files: PlannedFiles, added: Sequence[str]) -> Iterator[Tuple[str, str]]:
    """Yield each URI with its suite, as sources.list(5) has them."""
    lists = [*map(files.text, files.matching("/etc/apt/sources.list", "/etc/apt/sources.list.d/*.list")), *added]
    yield from re.findall(r"(?m)^[ \t]*deb(?:-src)?[ \t]+(?:\[[^\]]*\][ \t]*)?(\S+)[ \t]+([^\s#]+)", "\n".join(lists))
    for path in files.matching("/etc/apt/sources.list.d/*.sources"):
        for stanza in _stanzas(files.text(path)):
            if stanza.get("enabled", "yes").strip().lower() in _ON:
                suites = stanza.get("suites", "").split()
                yield from ((uri, suite) for uri in stanza.get("uris", "").split() for suite in suites)


def _apt_logins(files: PlannedFiles, uri: str) -> Iterator[str]:
    """As apt_auth.conf(5) has them."""
    yield from filter(None, [web.credentials_in(uri)])
    # Ubuntu Pro's file has no ending.
    parts = [path for path in files.matching("/etc/apt/auth.conf.d/*") if os.path.splitext(path)[1] in ("", ".conf")]
    text = " ".join(map(files.text, ["/etc/apt/auth.conf", *parts]))
    for machine, user, password in re.findall(r"machine\s+(\S+)\s+login\s+(\S+)\s+password\s+(\S+)", text):
        place = machine if "://" in machine else f"https://{machine}"
        if re.match(rf"{re.escape(place.rstrip('/'))}(?:[:/]|$)", web.shown(uri)):
            yield web.basic(user, password)


def _apt_sources(
    files: PlannedFiles, added: Sequence[str], environment: Mapping[str, str], proxies: Mapping[str, str]
) -> Iterator[Source]:
    """`proxies` are those that the run sets where apt has none. The rules are in apt-transport-http(1)."""
    dumped = re.findall(r'(?mi)^acquire::(\S+) "(.*)";$', _output(files.host, "apt-config", "dump"))
    config = {name.lower(): value for name, value in dumped}
    for scheme, proxy in proxies.items():
        if proxy and not any(name.startswith(f"{scheme}::proxy") for name in config):
            config[f"{scheme}::proxy"] = proxy

    def proxy_for(url: SplitResult) -> str:
        schemes = dict.fromkeys((url.scheme, "http"))
        names = [f"{scheme}::proxy{suffix}" for suffix in (f"::{url.hostname}", "") for scheme in schemes]
        stated = [*map(config.get, names), *(environment.get(f"{scheme}_proxy") for scheme in schemes)]
        proxy = next(filter(None, stated), "")
        return (
            "" if proxy in ("DIRECT", "false") or web.is_exempt(url, environment.get("no_proxy", ""), False) else proxy
        )

    def setting(name: str, server: Optional[str]) -> str:
        names = (f"https::{server}::{name}", f"https::{name}::{server}", f"https::{name}")
        return next(filter(None, map(config.get, names)), "")

    doubt = "a program chooses apt's proxy" if any(re.search("proxy-?auto-?detect", name) for name in config) else ""
    for uri, suite in dict.fromkeys(_apt_entries(files, added)):
        uris = [uri]
        if uri.startswith("mirror+file:"):
            uris = re.findall(r"(?m)^\S+://\S+", files.text("/" + uri.partition(":")[2].lstrip("/")))
        folder = suite.rstrip("/") if suite.endswith("/") else f"dists/{suite}"
        if uris and all(one.startswith(("http://", "https://")) and "$(" not in one + suite for one in uris):
            server = urlsplit(uris[0]).hostname
            verifies = all((setting(f"verify-{what}", server) or "true").lower() in _ON for what in ("peer", "host"))
            client = tuple(filter(None, (setting("sslcert", server), setting("sslkey", server))))
            trust = Trust(verifies, authorities=tuple(filter(None, [setting("cainfo", server)])), client=client)
            # A repository that is not signed may have only the last.
            names = (
                "InRelease",
                "Release",
                *(("Packages", "Packages.gz", "Packages.xz") if suite.endswith("/") else ()),
            )
            folders = ["/".join(filter(None, (one.rstrip("/"), folder.strip(".")))) for one in uris[:3]]
            urls = tuple(f"{one}/{name}" for one in folders for name in names)
            yield Source(urls, Way(proxy_for, trust), tuple(next(_apt_logins(files, url), None) for url in urls), doubt)
        else:  # Such as a folder on the host, which may well have the packages.
            yield Source((), Way(proxy_for), ())


def _apt_is_stale(valid_seconds: float) -> bool:
    stamp = next(filter(os.path.exists, _APT_STAMPS), None)
    return stamp is None or time.time() - os.stat(stamp).st_mtime >= valid_seconds


# dnf, yum and zypper.


def _sections(text: str) -> Dict[str, Dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return {}
    return {name: dict(parser[name]) for name in parser.sections()}


def _missing_rpms(host: Host, names: Sequence[str]) -> List[str]:
    def lacks(name: str) -> bool:
        return all(host.run_command(["rpm", "--query", *how, "--", name])[0] for how in ([], ["--whatprovides"]))

    # One call tells that all are there, which is the usual case. The first that is missing is enough.
    if not names or not host.run_command(["rpm", "--query", "--", *names])[0]:
        return []
    return next(([name] for name in names if lacks(name)), [])


def _rpm_variables(files: PlannedFiles, manager: str) -> Dict[str, str]:
    """As "Repo Variables" in dnf.conf(5) has them."""
    provided = _output(files.host, "rpm", "--query", "--provides", "--whatprovides", "system-release")
    version = "".join(re.findall(r"""(?m)^[ \t]*VERSION_ID=["']?([\w.~-]*)""", files.text("/etc/os-release")))
    stated = re.search(r"(?m)^system-release\(releasever\) = (\S+)", provided)
    release = stated.group(1) if stated else version if manager == "zypper" else version.partition(".")[0]
    found = {"releasever": release, "arch": platform.machine(), "basearch": platform.machine()}
    for path in files.matching("/etc/yum/vars/*", "/etc/dnf/vars/*", "/etc/zypp/vars.d/*"):
        found[os.path.basename(path)] = files.text(path).strip()
    major, _dot, minor = found["releasever"].partition(".")
    return {"releasever_major": major, "releasever_minor": minor, **found}


def _rpm_proxy(repo: Mapping[str, str], environment: Mapping[str, str]) -> Callable[[SplitResult], str]:
    proxy = repo.get("proxy", "")
    if proxy and repo.get("proxy_username"):
        login = ":".join(quote(repo.get(key, ""), safe="") for key in ("proxy_username", "proxy_password"))
        proxy = proxy.replace("://", f"://{login}@", 1)

    def choose(url: SplitResult) -> str:
        if proxy == "_none_" or web.is_exempt(
            url, environment.get("no_proxy") or environment.get("NO_PROXY", ""), True
        ):
            return ""
        return proxy or environment.get(f"{url.scheme}_proxy") or environment.get(f"{url.scheme.upper()}_PROXY", "")

    return choose


def _is_cached(name: str, expiry: str) -> bool:
    """`expiry` is the repository's metadata_expire, such as 6h. Any other form means never."""
    stated = re.fullmatch(r"(\d+)([smhd]?)", expiry.strip())
    seconds = int(stated.group(1)) * _SECONDS[stated.group(2)] if stated else float("inf")
    paths = (path for pattern in _RPM_CACHES for path in glob.glob(pattern.format(glob.escape(name))))
    return any(time.time() - os.stat(path).st_mtime < seconds for path in paths)


def _rpm_sources(
    files: PlannedFiles, manager: str, added: Sequence[str], environment: Mapping[str, str], proxies: Mapping[str, str]
) -> Iterator[Source]:
    """`proxies` take the place of the one in the main configuration, even if they are empty."""
    main = _sections(files.text("/etc/dnf/dnf.conf") or files.text("/etc/yum.conf")).get("main", {})
    main.update({"proxy": proxies["http"]} if "http" in proxies and manager != "zypper" else {})
    repos: Dict[str, Dict[str, str]] = {}
    for path in files.matching("/etc/zypp/repos.d/*.repo" if manager == "zypper" else "/etc/yum.repos.d/*.repo"):
        # The run may enable a repository of its own for one task only.
        own = {"enabled": "1"} if path in files.written else {}
        repos.update({name: {**repo, **own} for name, repo in _sections(files.text(path)).items()})
    for text in added:
        repos.update(_sections(text))
    variables = _rpm_variables(files, manager)
    for repo_id, own in repos.items():
        repo = {**{key: value for key, value in main.items() if key != "enabled"}, **own}
        urls = [f"{url.rstrip('/')}/repodata/repomd.xml" for url in repo.get("baseurl", "").replace(",", " ").split()]
        urls += filter(None, (repo.get("metalink"), repo.get("mirrorlist")))
        urls = [re.sub(r"\$\{?(\w+)\}?", lambda name: variables.get(name.group(1), name.group()), url) for url in urls]
        is_optional = repo.get("skip_if_unavailable", "0").lower() in _ON
        is_known = all(url.startswith(("http://", "https://")) and "$" not in url for url in urls)
        if urls and is_known and repo.get("enabled", "1").lower() in _ON and not is_optional:
            client = tuple(filter(None, (repo.get("sslclientcert"), repo.get("sslclientkey"))))
            authorities = tuple(filter(None, [repo.get("sslcacert")]))
            trust = Trust(repo.get("sslverify", "1").lower() in _ON, authorities=authorities, client=client)
            login = web.basic(repo["username"], repo.get("password", "")) if repo.get("username") else None
            logins = tuple(web.credentials_in(url) or login for url in urls)
            # Their plugins, and zypper's services, may change a URL or add to it.
            has_plugins = manager == "zypper" or re.search(r"(?i)rhui|REGION", " ".join(urls))
            doubt = f"{manager} may reach it in a way of its own" if has_plugins else ""
            is_cached = _is_cached(repo_id, repo.get("metadata_expire", "48h"))
            yield Source(tuple(urls[:3]), Way(_rpm_proxy(repo, environment), trust), logins, doubt, is_cached)


# All of them.


def _failure_of(source: Source) -> Optional[Failure]:
    failures: List[Failure] = []
    for url, login in zip(source.urls, source.logins):
        if any(one.server == web.server_of(url) and one.outcome != "missing" for one in failures):
            continue
        try:
            headers = {"Authorization": login} if login else {}
            web.require_success(web.ask(url, source.way, headers))
            return None
        except Failure as failure:
            failure.doubt = failure.doubt or source.doubt
            failures.append(failure)
    return max(failures, key=lambda failure: failure.outcome == "inconclusive", default=None)


def package_failures(
    files: PlannedFiles,
    names: Sequence[str],
    valid_seconds: Optional[float],
    added: Sequence[str],
    environment: Mapping[str, str],
    proxies: Mapping[str, str],
) -> List[Failure]:
    """`valid_seconds` is how old the index may be before the run refreshes it, or None if it does not."""
    host, environment = files.host, {**os.environ, **environment}
    manager = next(filter(host.find_program, ("apt-config", "dnf", "yum", "zypper")), None)
    if manager == "apt-config":
        refreshes = valid_seconds is not None and _apt_is_stale(valid_seconds)
        installs = bool(_missing_debs(names))
        sources = list(_apt_sources(files, added, environment, proxies)) if refreshes or installs else []
        # A refresh that fails still touches the folder of the lists, so the task's next try takes the index for fresh.
        needs_all = refreshes and (not valid_seconds or os.path.exists(_APT_STAMPS[0]))
    else:
        installs = bool(manager) and bool(_missing_rpms(host, names))
        # They read every index that has expired before anything else, and end if one is missing.
        needs_all = bool(manager) and (installs or valid_seconds is not None)
        found = _rpm_sources(files, manager or "", added, environment, proxies) if needs_all else ()
        sources = [source for source in found if installs or not source.is_cached]
    sources = sources[:MAX_SOURCES]
    results = side_by_side(_failure_of, sources, MAX_SOURCES)
    for source, failure in zip(sources, results):
        if failure and not ((needs_all and not source.is_cached) or (installs and all(results))):
            failure.doubt = "the packages may come from another source" if installs else "the task's next try passes"
    return list(filter(None, results))

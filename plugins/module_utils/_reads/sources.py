"""Asks for the headers of what the run will fetch, unless the host has it."""

import functools
import hashlib
import json
import netrc
import os
import threading
import time
from typing import Any, Callable, Dict, Iterator, List, Mapping, Optional, Sequence
from urllib.parse import unquote, urlsplit

from .._portable.errors import HostError
from .._portable.host import Host
from . import head_requests as web
from .head_requests import Failure, Way
from .package_sources import package_failures
from .planned_files import PlannedFiles
from .registries import Runtime, image_failures

AT_ONCE = 32
STAGGER_SECONDS = 0.1
TOTAL_SECONDS = 30


def _has_file(path: str, checksum: Optional[str]) -> bool:
    """As get_url decides. With a checksum of None, it is enough that the file exists."""
    if not os.path.isfile(path):
        return False
    algorithm, _colon, expected = (checksum or "").partition(":")
    if algorithm not in hashlib.algorithms_available:
        return checksum is None
    digest = hashlib.new(algorithm)
    with open(path, "rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
    return digest.hexdigest() == expected.strip().lower()


def _logins(url: str, user: str, password: str) -> Iterator[str]:
    parts = urlsplit(url)
    if user:
        yield web.basic(user, password)
    elif parts.username:  # Whether Ansible undoes the quoting depends on its release.
        pair = (parts.username, parts.password or "")
        yield from dict.fromkeys([web.basic(*pair), web.basic(*map(unquote, pair))])
    else:
        try:
            stored = netrc.netrc(os.environ.get("NETRC")).authenticators(parts.hostname or "")
        except (OSError, netrc.NetrcParseError):
            stored = None
        yield from [web.basic(stored[0], stored[2] or "")] if stored else []


def _try_file(url: str, way: Way, task: Mapping[str, Any]) -> None:
    if url.startswith("file:"):
        if not os.path.isfile(unquote(urlsplit(url).path)):
            raise Failure("missing", url, "there is no such file")
        return
    try:
        logins, headers = list(_logins(url, task["user"], task["password"])), dict(task["headers"])
    except ValueError:
        raise Failure("inconclusive", url, "the URL is malformed") from None
    if logins and (task["logs_in_at_once"] or not (task["user"] or urlsplit(url).username)):
        headers["Authorization"] = logins.pop(0)
    web.require_success(web.ask_with_login(url, way, headers, logins))


def _file_failures(task: Mapping[str, Any]) -> List[Failure]:
    """One of the task's `urls` is enough."""
    if task["dest"] and _has_file(task["dest"], task["checksum"]):
        return []
    environment = {**os.environ, **task["environment"]}
    trust = web.store_in(environment, task["verifies"])
    trust = trust._replace(authorities=tuple(task["authorities"]), client=tuple(task["client"]))
    failures = []
    for url in task["urls"]:
        try:
            _try_file(url, Way(web.proxies_of_python(environment), trust), task)
            return []
        except Failure as failure:
            failures.append(failure)
    return failures


def _within_the_time(jobs: Sequence[Callable[[], Any]]) -> Dict[int, Any]:
    """Return, by its index, what each job has returned or raised by then. Looking up a name has no timeout."""
    results: Dict[int, Any] = {}
    waiting, deadline = iter(range(len(jobs))), time.monotonic() + TOTAL_SECONDS
    all_begun = threading.Event()

    @web.keeping_connections()
    def drain() -> None:
        for index in waiting:
            try:
                if time.monotonic() < deadline:
                    results[index] = jobs[index]()
            except Exception as error:
                results[index] = error
        all_begun.set()

    # One more for as long as the others are busy, so that a quick mirror gets few connections from each host.
    threads = []
    for _job in jobs[:AT_ONCE]:
        threads.append(threading.Thread(target=drain, daemon=True))
        threads[-1].start()
        if all_begun.wait(STAGGER_SECONDS):
            break
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    return dict(results)


def _summary(failures: Sequence[Failure]) -> Dict[str, Any]:
    """Sum up the places of which one would have been enough. The first is the one that is meant to serve."""
    telling = next((one for one in failures if one.outcome == "inconclusive" or one.doubt), failures[0])
    fields = {name: getattr(telling, name) for name in ("outcome", "server", "proxy", "doubt")}
    return {**fields, "attempts": list(dict.fromkeys(map(str, failures)))}


def probe_sources(
    host: Host, fetches: List[List[Any]], files: Mapping[str, Optional[str]]
) -> List[List[Dict[str, Any]]]:
    """Return the failures of each fetch. `files` are those that the run has written or removed by then."""
    if host.root != "/":
        raise HostError("it is an image")
    planned, lock = PlannedFiles(host, files), threading.Lock()
    runtime_for = functools.lru_cache(maxsize=None)(lambda stated: Runtime(planned, *json.loads(stated)))

    def probe(kind: str, arguments: Dict[str, Any]) -> List[Dict[str, Any]]:
        if kind == "packages":
            return [_summary([failure]) for failure in package_failures(planned, **arguments)]
        if kind == "file":
            failures = _file_failures(arguments)
        else:
            own = dict(arguments)
            with lock:
                runtime = runtime_for(json.dumps([own.pop("tool"), own.pop("daemon", ""), own.pop("environment", {})]))
            failures = image_failures(runtime, **own)
        return [_summary(failures)] if failures else []

    results = _within_the_time([functools.partial(probe, *fetch) for fetch in fetches])
    replies = []
    for index in range(len(fetches)):
        result = results.get(index, HostError(f"there was no result within {TOTAL_SECONDS} s"))
        if isinstance(result, (HostError, OSError)):  # Such as a file that only root may read.
            reason = f"{result.filename}: {result.strerror}" if isinstance(result, OSError) else str(result)
            result = [{"outcome": "inconclusive", "server": "", "proxy": "", "doubt": "", "attempts": [reason]}]
        elif isinstance(result, Exception):
            raise result
        replies.append(result)
    return replies

"""An API client for long work in slices: it keeps to a rate, and outwaits a server that is busy or restarting."""

import threading
import time
from typing import Any, Dict, Iterator, Optional
from urllib.parse import quote

from .._portable.api import Api, Response
from .._portable.errors import HostError

# Longer than the 34 s after which the server itself gives up on a write that webhooks hold.
REQUEST_SECONDS = 40
RETRY_SECONDS = 0.5
NO_ANSWER = 0


class SliceOver(Exception):
    """The next request is not due before the slice ends."""


def status_of(response: Response) -> Dict[str, Any]:
    """Return the Status in a failure, which a proxy's answer lacks."""
    try:
        status = response.json()
    except ValueError:
        return {}
    return status if isinstance(status, dict) else {}


def is_denial(response: Response) -> bool:
    """Tell whether admission refused. A webhook chooses its own code, which can look like a conflict or a deletion."""
    if response.status < 400:
        return False
    message = str(status_of(response).get("message"))
    return '" denied the request' in message or "' denied request" in message


def is_postponed(response: Response) -> bool:
    return response.status in (NO_ANSWER, 429, 502, 503) and not is_denial(response)


class PatientClient:
    """Shared by threads. `carried` is what `carry` gave at the end of the slice before."""

    def __init__(
        self, api: Api, seconds: float, patience: float, rate: Optional[float], carried: Optional[Dict[str, Any]]
    ) -> None:
        now, carried = time.monotonic(), carried or {}
        self._api, self._patience, self._interval = api, patience, 1 / rate if rate else 0
        self._lock, self._deadline = threading.Lock(), now + seconds
        self._next_turn: float = now + carried.get("turn", 0)
        self._first_hold: float = now + carried.get("hold", 0)
        # Each thread backs off by itself, so that as many go on as the server has room for.
        self._holds: Dict[int, float] = {}
        self._trouble: Optional[str] = carried.get("trouble")
        self._trouble_since: float = now - carried.get("troubled", 0)

    def carry(self) -> Dict[str, Any]:
        now = time.monotonic()
        return {
            "turn": self._next_turn - now,
            "hold": max([self._first_hold, *self._holds.values()]) - now,
            "trouble": self._trouble,
            "troubled": now - self._trouble_since,
        }

    def has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def end_slice(self) -> None:
        self._deadline = 0

    def note_progress(self) -> None:
        self._trouble = None

    def note_trouble(self, trouble: str, pause: float = 0) -> None:
        """Hold this thread back for `pause`. Gives up once there has been nothing but trouble for too long."""
        with self._lock:
            now = time.monotonic()
            if self._trouble is None:
                self._trouble_since = now
            self._trouble, self._holds[threading.get_ident()] = trouble, now + min(pause, self._patience)
            if now - self._trouble_since >= self._patience:
                raise HostError(f"no progress for {self._patience:g} s: {trouble}", "stalled")

    def request(
        self, method: str, path: str, body: Optional[bytes] = None, headers: Optional[Dict[str, str]] = None
    ) -> Response:
        """Try once, when the rate allows. After one that is postponed, the next waits as long as is due."""
        self._wait(counted=method != "GET")
        try:
            response = self._api.request(method, path, body, headers)
        except HostError as error:
            if error.kind == "credentials":  # Waiting does not cure it.
                raise
            self.note_trouble(str(error), RETRY_SECONDS)
            return Response(NO_ANSWER, b"", None)
        if response.status == 401 and not is_denial(response):
            raise HostError(f"the API server {self._api.server} does not accept the kubeconfig's credentials")
        if is_postponed(response):
            asked = response.retry_after or ""
            pause = max(int(asked) if asked.isdigit() else 0, RETRY_SECONDS)
            self.note_trouble(f"the API server answers {response.problem()}", pause)
        return response

    def is_ready(self) -> bool:
        """Tell whether the server is ready. One that is starting forbids, or does not find, what it will soon serve."""
        response = self.request("GET", "/readyz")
        if response.status != 200 and not is_postponed(response):
            self.note_trouble(f"the API server {self._api.server} is not ready", RETRY_SECONDS)
        return response.status == 200

    def read(self, path: str, headers: Optional[Dict[str, str]] = None) -> Response:
        """Return the answer to a GET. A failure counts only when a ready server repeats it."""
        ready = False
        while True:
            response = self.request("GET", path, None, headers)
            if response.status in (200, 410) or (ready and not is_postponed(response)):
                return response
            ready = not is_postponed(response) and self.is_ready()

    def get(self, path: str) -> Any:
        """Return the object at a path, or None if there is none."""
        response = self.read(path)
        if response.status not in (200, 404):
            raise HostError(f"GET {path} gave {response.problem()}")
        return response.json() if response.status == 200 else None

    def items(self, path: str) -> Iterator[Dict[str, Any]]:
        token = ""
        while True:
            page = self.get(f"{path}?limit=100&continue={quote(token)}") or {}
            yield from page.get("items") or []
            token = page.get("metadata", {}).get("continue")
            if not token:
                return

    def _wait(self, counted: bool) -> None:
        with self._lock:
            now = time.monotonic()
            hold = self._holds.get(threading.get_ident(), self._first_hold)
            due, end = max(now, hold), max(now, self._deadline)
            if counted and due == now:
                due = max(now, self._next_turn)
                if due <= end:
                    self._next_turn = due + self._interval
        # Also when nothing more is due in this slice, or the controller would spin through empty ones.
        if due > now:
            time.sleep(min(due, end) - now)
        if due > end:
            raise SliceOver
        if counted and hold > now:  # A turn is taken only after the hold, which must not keep the others waiting.
            self._wait(counted)

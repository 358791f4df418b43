"""Proves that two uses of Ansible's private API work. Broken, they would raise no error, and do harm."""

from __future__ import annotations

import json
import secrets
from collections.abc import Callable
from typing import Any

from ansible.release import __version__ as core_version

from .._base.errors import Refusal
from .._transport.fleet import Request
from . import ansible_private
from .ansible_private import AnsibleRun

# With /dev/null, the real lookup makes up a password and writes no file.
LOOKUP_CALLS = [
    f"{{{{ {function}('{name}', '/dev/null', wantlist=True)[0] }}}}"
    for function in ("lookup", "query", "q")
    for name in ("password", "ansible.builtin.password", "ansible.legacy.password")
]


class Unsafe(Refusal):
    """This Ansible does not let the collection work safely, whichever host it is asked about."""

    @classmethod
    def because(cls, cause: str, way_out: str = "Run") -> Unsafe:
        return cls(
            f"With ansible-core {core_version}, {cause}. {way_out} belay.k8s from a virtualenv with an "
            "earlier ansible-core, or upgrade the collection, and please report this."
        )


def prove_lookups_intercepted(run: AnsibleRun) -> None:
    """Refuse unless a stand-in answers for a lookup in every spelling, in a template and in a variable that it uses."""
    calls = " ".join(LOOKUP_CALLS)
    # Each round has its own answer, so that a lookup which Ansible keeps from the first shows in the second.
    for template, variables in ((calls, {}), ("{{ inner }}", {"inner": calls})):
        if not _stand_in_answers(run, ansible_private.trusted(template), ansible_private.trusted(variables)):
            raise Unsafe.because(
                "lookups cannot be intercepted, so evaluating the inventory could write a credentials file or run a "
                "command. Nothing was read or changed"
            )


def _stand_in_answers(run: AnsibleRun, template: str, variables: dict[str, Any]) -> bool:
    answer = f"stand-in-{secrets.token_hex(8)}"
    try:
        with ansible_private.lookups_replaced(lambda _name: lambda _terms: [answer]):
            return str(run.template(template, variables)).split() == [answer] * len(LOOKUP_CALLS)
    except Exception:
        return False


def prove_replies_hidden(run_module: Callable[[str], dict[str, Any]]) -> dict[str, Any]:
    """Send a canary the way that keys go, there and back, and refuse if Ansible would print or log it.

    `run_module` gives a batch to host_read. Its result is returned, and proves nothing unless it has replies.
    """
    canary = f"canary-{secrets.token_hex(16)}"
    with ansible_private.output_overheard() as output:
        result = run_module(json.dumps({"host": {}, "requests": [Request("echo", text=canary).wire]}))
    if output is None or any(canary in message for message in output):
        raise Unsafe.because(
            "a module's reply cannot be kept out of the verbose output, which would expose the encryption keys. "
            "No key was read over this connection",
            "Run without -v and ANSIBLE_LOG_VERBOSITY. Or run",
        )
    return result

"""Runs a batch of the controller's requests in one module run.

Batch and reply are single JSON strings, so that Ansible neither templates nor censors what is inside.
"""

from __future__ import absolute_import, division, print_function

import errno
import gc
import importlib
import json
import os
import sys
import traceback

from .errors import HostError, object_in, variables_by_frame
from .host import Host

MYPY = False
if MYPY:
    from typing import Any, Callable, ContextManager, Dict, List, Mapping, Optional, Tuple

    Operations = Mapping[str, Callable[..., Any]]
    Guard = Callable[[Host, Dict[str, Any]], ContextManager[Any]]

ARGUMENT_SPEC = {"batch": {"type": "str", "required": True, "no_log": True}}


def _imported_when_called(module, name):
    # type: (str, str) -> Callable[..., Any]
    def operation(*arguments, **options):
        # type: (*Any, **Any) -> Any
        package = __name__.rsplit(".", 2)[0]
        return getattr(importlib.import_module("%s.%s" % (package, module)), name)(*arguments, **options)

    return operation


def operations_in(modules):
    # type: (Mapping[str, List[str]]) -> Dict[str, Callable[..., Any]]
    """Return the named functions of each module that this Python can run."""
    return {
        name: _imported_when_called(module, name)
        for module, names in modules.items()
        for name in names
        if module.startswith("_portable.") or sys.version_info >= (3,)
    }


def echo(host, text):
    # type: (Host, str) -> str
    """Return the text, so that the controller can see whether Ansible prints requests or replies."""
    return text


def host_of(module, settings):
    # type: (Any, Dict[str, Any]) -> Host
    def run_command(argv):
        # type: (List[str]) -> Tuple[int, bytes, bytes]
        return module.run_command(argv, encoding=None, handle_exceptions=False, expand_user_and_vars=False)

    return Host(run_command, settings)


def answer(host, request, operations, guard):
    # type: (Host, Dict[str, Any], Operations, Optional[Guard]) -> Dict[str, Any]
    try:
        if request["operation"] not in operations:
            raise HostError("%s needs Python 3.6 or later on the host" % request["operation"])
        if guard is None:
            return {"value": operations[request["operation"]](host, **request["arguments"])}
        with guard(host, request):
            return {"value": operations[request["operation"]](host, **request["arguments"])}
    except HostError as error:
        return {"error": str(error), "kind": error.kind}
    except EnvironmentError as error:
        hint = "; run with --become" if error.errno in (errno.EACCES, errno.EPERM) and os.geteuid() else ""
        return {
            "error": "%s: %s%s" % (error.filename or request["operation"], error.strerror or error, hint),
            "kind": "failed",
        }
    except Exception:
        return _crash(request)


def _crash(request):
    # type: (Dict[str, Any]) -> Dict[str, Any]
    """Describe the exception that is being handled. Its text could quote a key, and is left out."""
    _kind, error, trace = sys.exc_info()
    frame = traceback.extract_tb(trace)[-1]
    place = "%s:%s" % (os.path.basename(frame[0]), frame[1])
    text = "%s met an unexpected %s at %s" % (request["operation"], type(error).__name__, place)
    objects = [name for name in map(object_in, variables_by_frame(trace)) if name]
    if objects:
        text += ", over the object %s" % objects[0]
    elif request["arguments"].get("path"):
        text += ", over %s" % request["arguments"]["path"]
    return {"error": text, "kind": "bug"}


def _as_json(request, reply):
    # type: (Dict[str, Any], Dict[str, Any]) -> str
    """Encode one reply by itself, so that a value which JSON cannot hold costs no other request its reply."""
    try:
        return json.dumps(reply)
    except (TypeError, ValueError):
        return json.dumps(_crash(request))


def serve(module, operations, guard=None):
    # type: (Any, Operations, Optional[Guard]) -> None
    if hasattr(gc, "freeze"):  # Searching Ansible's own objects for garbage costs more than most requests do.
        gc.freeze()
    batch = json.loads(module.params["batch"])
    host = host_of(module, batch["host"])
    replies = [_as_json(request, answer(host, request, operations, guard)) for request in batch["requests"]]
    module.exit_json(changed=False, replies="[%s]" % ", ".join(replies))

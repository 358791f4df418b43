"""The one exception that host code raises on purpose, and what may be said of any other."""

from __future__ import absolute_import, division, print_function

MYPY = False
if MYPY:
    from typing import Any, Dict, List, Optional


class HostError(Exception):
    """Something could not be done on a host. `kind` lets the controller react without reading the text."""

    def __init__(self, message, kind="failed"):
        # type: (str, str) -> None
        if not isinstance(message, str):  # Python 2 could not print it.
            message = message.encode("ascii", "backslashreplace")
        Exception.__init__(self, message)
        self.kind = kind


def variables_by_frame(trace):
    # type: (Any) -> List[Dict[str, Any]]
    """Return the local variables of each frame of a traceback, the innermost first."""
    frames = []
    while trace is not None:
        frames.append(dict(trace.tb_frame.f_locals))
        trace = trace.tb_next
    return frames[::-1]


def object_in(variables):
    # type: (Dict[str, Any]) -> Optional[str]
    """Return the namespace and name of the Kubernetes object that a frame took up last, if it holds any."""
    for value in list(variables.values())[::-1]:
        metadata = value.get("metadata") if isinstance(value, dict) else None
        if isinstance(metadata, dict) and metadata.get("name"):
            return "/".join("%s" % (metadata[key],) for key in ("namespace", "name") if metadata.get(key))
    return None

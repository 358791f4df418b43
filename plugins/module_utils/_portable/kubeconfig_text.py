"""Reads and edits a kubeconfig's text, so that its keys and tokens stay on the host. Workers have no kubectl."""

from __future__ import absolute_import, division, print_function

import base64
import re

from .pem import public_view

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Iterator, List, Match, Optional, Tuple

_QUOTED = re.compile(r"""\s*("(?:[^"\\]|\\.)*"|'[^']*')""", re.DOTALL)
_IN_BRACES = re.compile(r"[^,}\n]*")
_DECORATION = re.compile(r"""!!\w+|\A\s*[|>][-+]?|\s#.*|\\[nr]|[^A-Za-z0-9+/=]""")
# Whatever is left that could be a key: in a comment, or under a name that Kubernetes does not know.
_KEY_LIKE = re.compile(r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|\Z)|[A-Za-z0-9+]{60,}=*")


def _end_of_value(text, field):
    # type: (str, Match[str]) -> int
    before = text[text.rfind("\n", 0, field.start()) + 1 : field.start()]
    if "#" not in before:
        value = _QUOTED.match(text, field.end()) or ("{" in before and _IN_BRACES.match(text, field.end()))
        if value:
            return value.end()
    # Lines that are indented further belong to it.
    more = "" if "#" in before else r"(?:\n {%d,}\S[^\r\n]*\r?)*" % (len(before) + 1)
    rest = re.compile(r"[^\r\n]*\r?" + more).match(text, field.end())
    return field.end() + len(rest.group().rstrip("\r") if rest else "")


def _fields(text, names):
    # type: (str, str) -> Iterator[Tuple[Match[str], int]]
    """Yield each field whose name matches, in YAML or JSON, with the place where its value ends."""
    end = 0
    for field in re.finditer(r"""(?<![\w./-])(?:(["'])(?:{0})\1\s*:|(?:{0}) *:(?=\s|\Z))""".format(names), text):
        if field.start() >= end:
            end = _end_of_value(text, field)
            yield field, end


def _decoded(value):
    # type: (str) -> bytes
    try:
        content = base64.b64decode(_DECORATION.sub("", value.replace("!!binary", "")))
        # openshift-ansible writes this when it runs on Python 3.
        return base64.b64decode(content) if "!!binary" in value else content
    except (TypeError, ValueError):
        return b"not base64"


def without_secrets(content):
    # type: (bytes) -> Dict[str, Any]
    """Return the `text` with a word for each secret, and each `-data` value as its position in `embedded`."""
    text, pieces, at = content.decode("utf-8", "replace"), [], 0
    embedded = []  # type: List[Dict[str, Any]]
    for field, end in _fields(text, r"[\w-]*(?:-data|token|password|secret)"):
        value, word = text[field.end() : end], "hidden"
        if value.strip() in ("", '""', "''", "null"):
            continue
        if "-data" in field.group():
            word = str(len(embedded))
            embedded.append(public_view(_decoded(value)))
        pieces += [text[at : field.end()], ' "%s"' % word]
        at = end
    return {"text": _KEY_LIKE.sub("hidden", "".join(pieces) + text[at:]), "embedded": embedded}


def with_field(content, name, is_meant, value, new_name=None):
    # type: (bytes, str, Callable[[str, Dict[str, Any]], bool], str, Optional[str]) -> bytes
    """Return the kubeconfig with this value in each field of that name which is meant. Others may be another cluster's.

    `is_meant` is given the field's text, and the public view of what that encodes.
    """
    text, pieces, at = content.decode("utf-8"), [], 0
    for field, end in _fields(text, name):
        present = text[field.end() : end]
        if is_meant(present.strip().strip("\"'"), public_view(_decoded(present))):
            quote = '"' if field.group(1) else ""
            pieces += [text[at : field.start()], ": ".join(quote + word + quote for word in (new_name or name, value))]
            at = end
    if not pieces:
        raise ValueError("its %s was not found" % name)
    return ("".join(pieces) + text[at:]).encode("utf-8")


def with_authorities(content, authorities):
    # type: (bytes, bytes) -> bytes
    """Return the kubeconfig with this bundle embedded, in place of each one that it had or named."""
    text, pieces, at = content.decode("utf-8"), [], 0
    for field, end in _fields(text, "certificate-authority(?:-data)?"):
        if text[field.end() : end].strip() not in ('""', "''"):
            quote = '"' if field.group(1) else ""
            words = ("certificate-authority-data", base64.b64encode(authorities).decode())
            pieces += [text[at : field.start()], ": ".join(quote + word + quote for word in words)]
            at = end
    return ("".join(pieces) + text[at:]).encode("utf-8")

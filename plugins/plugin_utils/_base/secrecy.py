"""The one rule for what is secret, which reports, messages, task results and snapshots all follow.

A name decides, and not the look of a value: a password may look like a path, a number or a duration.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

HIDDEN = "(hidden)"

_SECRET_WORD = re.compile(
    r"pass(?:w(?:or)?d|phrase)|peerpass|bgppeers|secret|token|credential|api ?key|access ?key"
    r"|\b(?:pass|pwd?|creds?|cookies?|bearer|dsn|psk)\b"
    r"|\b(?:account|activation|auth|certificate|client|encryption|hmac|ipsec|licen[cs]e|master|private|shared|signing)"
    r" key(?: data)?$|\b(?:authorization|(?:basic|proxy|redis|registry) auth|headers?)$"
)
# Names such as use-service-account-credentials, which turn something on.
_SWITCH_NAME = re.compile(r"(?:allow|disable|enable|use) ")
# No secret is one of these. The second form is a taint's value and effect.
_SWITCH = re.compile(
    r"(?i:true|false|yes|no|on|off|enabled|disabled|none)|[\w.-]*:(?:(?:Prefer)?NoSchedule|NoExecute)-?"
)
_PATH = r"[/.~$][^\s:@]*|[\w./-]+\.\w{2,10}"
# By a name's last word: what its value looks like if it only tells where a secret is, or how it is used.
_DESCRIPTIONS = {
    word: re.compile(form)
    for words, form in (
        ("file files path dir directory folder config kubeconfig socket", _PATH),
        ("ttl duration expiration expiry timeout period interval lifetime age seconds", r"(?:[\d.]+[a-zµ]{0,2})+"),
        ("syncs count length size port qps burst version", r"v?[\d.]+"),
        ("name names namespace ref uid type mode audience audiences provider hash", r"[\w.,:/-]+"),
        ("url uri endpoint issuer", r"\w+://\S+"),
    )
    for word in words.split()
}
# The parameters that Kubernetes puts into its own URLs.
_PLAIN_PARAMETERS = frozenset(
    "dryRun exclude fieldManager fieldSelector labelSelector limit resourceVersion timeout verbose watch".split()
)

_SCHEME = r"(?<![\w+.-])[A-Za-z][\w+.-]{0,30}://"
# A later URL of the same list, and an image's digest, belong to no password.
_REST = r"(?:(?!://)\S){0,512}@(?!sha\d+:)"
_USER = re.compile(
    rf"({_SCHEME})(?:[^\s/:\[]*:(?!\d+/api){_REST}|[^\s/:@\[]+:(?!\d+\b)(?:(?!://).){{1,128}}?{_REST}|[^\s/\"',]*@)"
)
# The name of a backup that Ansible makes ends in @12:00:00~, which is no host and port.
_USER_WITHOUT_SCHEME = re.compile(r"(?<![^\s=\"'])[\w.-]+:(?!//)\S{1,256}@(?=(?!sha\d+:|\d+:)[\w.-]+:\d+\b|tcp\()")
_URL = re.compile(rf"({_SCHEME}[^\s/?\"']*)([^\s?\"']*)(?:\?([^\s\"']+))?")
_RANDOM_SEGMENT = re.compile(r"(?<=/)(?=[\w:-]*[a-z])(?=[\w:-]*[A-Z])(?=[\w:-]*\d)[\w:-]{20,}(?![^/])")
# Each keeps its first group, and hides the rest.
_SECRET_FORMS = tuple(
    re.compile(form)
    for form in (
        r"()-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|$)",
        r"()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
        r"(?i)(\bauthorization\\?[\"']?[:=] ?\[?\\?[\"']?(?:basic|bearer|digest|negotiate|token) )[^\s\"']+",
        r"(\b[Bb]earer )(?=[\w.~+/-]*\d)[\w.~+/=-]{6,}",
        r"((?<!\S)(?:-u|-U|--user|--proxy-user)[ =][\"']?[\w.@-]+:)(?<!system:)(?:(?<=:)[^\n\"']*(?=[\"'])|\S+)",
        r"(\b(?:(?:login|sshpass|mysql\w*)\b[^\n;|&]{0,200}? -p|redis-cli\b[^\n;|&]{0,200}? -a) ?)"
        r"(?:\"[^\"]*\"|'[^']*'|\S+)",
    )
)
# name=value, "name": value, name: value, and --name value.
_NAMED = re.compile(
    r"(?<![\w./-])(?P<quote>\\?[\"'])?(?P<name>-{0,2}[A-Za-z_][\w.-]{0,200})"
    r"(?P<between>(?:\\?[\"'])?:[ \t]*| ?= (?=[\"'])|=|[ \t]+)"
)
_QUOTED = re.compile(r"\\\"(?:(?!\\\").)*\\\"|\"(?:[^\"\\\n]|\\.)*\"|'(?:[^'\n]|'')*'")
_WORD = re.compile(r"(?:\\ |\S)+")
_LAST_WORD = re.compile(r"\S+(?=[ \t]*$)|\S+?(?=[,}](?:\s|$))", re.MULTILINE)
# What follows a flag's name in a sentence about that flag.
_PROSE = frozenset("and as at but for from has in is of on or to was which with".split())
_FLAG = re.compile(r"(--?[A-Za-z][\w.-]*)(?:=(.*))?", re.DOTALL)


@functools.lru_cache(maxsize=4096)
def _words(name: str) -> str:
    """Return the words of a flag's, variable's, header's or annotation's name, in lower case."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.rpartition("/")[2])
    return " ".join(re.findall(r"[a-z0-9]+", parted.lower()))


@functools.lru_cache(maxsize=4096)
def _speaks_of_a_secret(name: str) -> bool:
    return bool(_SECRET_WORD.search(_words(name)))


def _takes_a_secret(name: str) -> bool:
    """Tell whether the word after this name is a secret, where no equals sign shows that it is the name's value."""
    words = _words(name)
    describes = _SWITCH_NAME.match(words) or words.rpartition(" ")[2] in (*_DESCRIPTIONS, "stdin", "webhook")
    return _speaks_of_a_secret(name) and not describes


def is_secret(name: object, value: object) -> bool:
    """Tell whether the single value of a flag, variable, header or annotation of this name may be a secret."""
    if value in (None, "") or not _speaks_of_a_secret(str(name)) or _SWITCH.fullmatch(str(value)):
        return False
    description = _DESCRIPTIONS.get(_words(str(name)).rpartition(" ")[2])
    return not (description and description.fullmatch(str(value)))


def _url(match: re.Match[str]) -> str:
    url = match[1] + _RANDOM_SEGMENT.sub(HIDDEN, match[2])
    if match[3] is None:
        return url
    is_plain = all(parameter.partition("=")[0] in _PLAIN_PARAMETERS for parameter in match[3].split("&"))
    return f"{url}?{match[3] if is_plain else HIDDEN}"


def _value_span(text: str, named: re.Match[str]) -> tuple[int, int] | None:
    """Find the value that follows a name in a text, without its quotes."""
    start, name, between, quote = named.end(), named["name"], named["between"], named["quote"]
    if between.isspace() and not (name.startswith("-") and _takes_a_secret(name)):
        return None
    if quoted := _QUOTED.match(text, start):
        width = 2 if text[start] == "\\" else 1
        return start + width, quoted.end() - width
    # The quotes go around both, as in -H "X-Token: a b".
    end = text.find(quote, start) if quote and not between.startswith(quote) else -1
    if end >= 0 and "\n" not in text[start:end] and " --" not in text[start:end]:
        return start, end
    if ":" in between:  # It may as well be a sentence, such as "cannot list secrets: forbidden".
        is_setting = _takes_a_secret(name) and re.search(r"(?i)[-_]|pass|token$|authorization|cookie", name)
        word = _LAST_WORD.match(text, start) if is_setting and (quote or between != ":") else None
    else:
        word = _WORD.match(text, start)
    if word is None or (between.isspace() and (word[0] in _PROSE or word[0].startswith("--"))):
        return None
    return word.span()


def _without_named_values(text: str) -> str:
    parts, done, position = [], 0, 0
    while named := _NAMED.search(text, position):
        position = named.end()
        span = _value_span(text, named) if _speaks_of_a_secret(named["name"]) else None
        value = text[span[0] : span[1]] if span else ""
        # In a sentence or a list of gates, a harmless value is followed by punctuation.
        bare = re.sub(r"(?i)(?<=true),.*|(?<=false),.*|[,.;:)\]}\"']+$", "", value)
        is_reference = value.startswith((HIDDEN, "{{")) or value.endswith(f" {HIDDEN}")
        if span and not is_reference and is_secret(named["name"], bare):
            parts += [text[done : span[0]], HIDDEN]
            done = position = span[1]
    return "".join([*parts, text[done:]])


def safe_text(text: str) -> str:
    """Return a message, a log line or a command with every secret in it hidden. Doing it twice changes no more."""
    if not re.search(r"[\s:=]|eyJ", text):  # Most of a snapshot is single words.
        return text
    if "@" in text:
        text = _USER_WITHOUT_SCHEME.sub(f"{HIDDEN}@", _USER.sub(rf"\1{HIDDEN}@", text))
    if "://" in text:
        text = _URL.sub(_url, text)
    for form in _SECRET_FORMS:
        text = form.sub(rf"\1{HIDDEN}", text)
    return _without_named_values(text)


def safe_arguments(arguments: list[Any], safe_item: Callable[[Any], Any]) -> list[Any]:
    """Hide the secrets of a list that may be a program's arguments, where a value ends only with its item."""
    safe = []
    for before, item in zip([None, *arguments], arguments):
        flag, earlier = (_FLAG.fullmatch(word) if isinstance(word, str) else None for word in (item, before))
        is_scalar = isinstance(item, (str, int, float)) and not str(item).startswith("--")
        is_value = is_scalar and earlier and earlier[2] is None
        if is_value and earlier and _takes_a_secret(earlier[1]) and is_secret(earlier[1], item):
            safe.append(HIDDEN)
        elif is_value and before in ("-u", "--user", "-H", "--header") and ":" in str(item):
            safe.append(_safe_pair(str(before), str(item)))
        elif flag and is_secret(flag[1], flag[2]):
            safe.append(f"{flag[1]}={HIDDEN}")
        elif isinstance(item, str) and (pair := re.fullmatch(r"(\w+)=(.*)", item)) and is_secret(pair[1], pair[2]):
            safe.append(f"{pair[1]}={HIDDEN}" if not re.match(r"(?i)(true|false),", pair[2]) else safe_item(item))
        else:
            safe.append(safe_item(item))
    return safe


def _safe_pair(flag: str, pair: str) -> str:
    """Hide the second half of curl's user:password or Header: value."""
    name, _colon, value = pair.partition(":")
    is_password = flag in ("-u", "--user") and not name.isdigit() and name != "system"
    return f"{name}:{HIDDEN}" if is_password or is_secret(name, value.strip()) else safe_text(pair)


def safe_value(name: object, value: Any) -> Any:
    """Return the value of a variable, flag or annotation with its secrets hidden, at any depth."""
    if isinstance(value, Mapping):
        # Either {"name": "token", "value": ...} or {"token": ...}; and all that `passwords` holds is secret.
        inherited = name if _takes_a_secret(str(name)) else None
        names = {key: inherited or key for key in value}
        if "name" in value and "value" in value:
            names.update(name="", value=inherited or value["name"])
        return {key: safe_value(names[key], item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return safe_arguments(list(value), functools.partial(safe_value, name))
    if is_secret(name, value):
        return HIDDEN
    return safe_text(value) if isinstance(value, str) else value


def safe_flags(flags: Mapping[str, str]) -> dict[str, str]:
    """Return a program's flags with their secrets hidden."""
    return {name: safe_value(name, value) for name, value in flags.items()}


def holds_a_secret(name: object, value: Any) -> bool:
    """Tell whether anything would be hidden of a variable's value."""
    return bool(safe_value(name, value) != value)


def secrets_of(value: Any, safe: Any) -> Iterator[str]:
    """Yield each single value that differs between a value and its safe form."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from secrets_of(item, safe[key])
    elif isinstance(value, (list, tuple)):
        for item, safe_item in zip(value, safe):
            yield from secrets_of(item, safe_item)
    elif value != safe:
        yield str(value)


def safe_texts(value: Any) -> Any:
    """Return a task's result with the secrets hidden in all its texts. Its keys are ours, and say nothing."""
    if isinstance(value, Mapping):
        return {key: safe_texts(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [safe_texts(item) for item in value]
    return safe_text(value) if isinstance(value, str) else value

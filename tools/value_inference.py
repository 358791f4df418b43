"""Finds the rule of one setting from what its program says of some values: a format, choices, or a range.

A rule is chosen only if it takes every value that the program took.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal

from plugins.plugin_utils._kube.config.formats import ANY_CASE, FORMATS
from plugins.plugin_utils._kube.config.values import LIST_OF, REQUIRED, ZERO_OR, rule_problem

# Takes a value, and returns the program's complaint, or nothing.
Ask = Callable[[object], str]
NONSENSE, WORD = "unix ?%a=b=c;", "word"
FAR = 2**31 - 2
USUAL_BOUNDS = (Decimal(0), Decimal(1), Decimal(65535))
# Each format takes one of these. They have no address but the host's own and those for documentation.
EXAMPLES = (
    WORD,
    "1",
    "http://127.0.0.1:10999",
    "192.0.2.7",
    "/opt/asked/path",
    "10Mi",
    "90s",
    "192.0.2.0/24",
    "127.0.0.1",
    "https://127.0.0.1:10999",
    "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
    "api/all=true",
    "0123456789abcdef" * 4,
)
# These tell the formats apart.
OTHERS = (
    *"0 -1 1.5 100m 10% 0-0 30000-32767 true WORD a.b a_b a/b *.a.b a.b:10999 127.0.0.1:10999 ::1 a/b/c".split(),
    *"http://127.0.0.1 unix:///opt/asked/a.sock https://127.0.0.1:10999/a?b 192.0.2.0/24,198.51.100.0/24".split(),
    "192.0.2.0/24,2001:db8::/112",
    "abcdef.0123456789abcdef",
    "a" * 64,
)
# The one that is left out is about the host, and so is no program's verdict on a value.
_FORMATS = [name for name in FORMATS if name != "cpus"]
_PROMISED = re.compile(r"(?i:supported values|valid options are):? (.*)")
_WORD = r"""["'`]?[A-Za-z][\w.-]*\w["'`]?"""
_ENUMERATION = re.compile(rf"{_WORD}(?:(?:,? or |,? and |, ?|\|){_WORD})+|\[[\w .-]+\]|'[\w.-]+'")


def listed_words(text: str) -> list[str]:
    """Return the words that stand in an enumeration, or in quotes."""
    found = _ENUMERATION.findall(text.replace("\\", ""))
    words = (word for listing in found for word in re.findall(r"[A-Za-z][\w.-]*\w", listing))
    return [word for word in dict.fromkeys(words) if word not in ("and", "or")]


class Setting:
    def __init__(self, ask: Ask, may_be_list: bool) -> None:
        self._ask, self._may_be_list = ask, may_be_list
        self._complaints: dict[str, str] = {}

    def takes(self, value: str) -> bool:
        if value not in self._complaints:
            self._complaints[value] = self._ask(value)
        return not self._complaints[value]

    @property
    def _taken(self) -> list[str]:
        return [value for value, complaint in self._complaints.items() if not complaint and value]

    def _strictest(self, rules: list[str]) -> str | None:
        """Try to refute the rule that refuses most, with values that another one takes, until one stands."""
        first = self._taken[0]
        values = list(dict.fromkeys([first.upper(), *EXAMPLES, *OTHERS, f"{first},{first}", NONSENSE]))
        rivals = [rule for rule in rules if not rule_problem(rule, first)]
        refused = {rule: [value for value in values if rule_problem(rule, value)] for rule in rivals}
        # A rule that lets a plain word pass, which the program refuses, is not the program's.
        fitting = [rule for rule in rivals if self.takes(WORD) or WORD in refused[rule]]
        while left := [rule for rule in fitting if not any(rule_problem(rule, value) for value in self._taken)]:
            best = max(left, key=lambda rule: len(refused[rule]))
            doubted = ([value for value in refused[best] if value not in refused[rival]][:2] for rival in rivals)
            if not any(self.takes(value) for own in doubted for value in own):
                return best if refused[best] else None
        return None

    def _choices(self, guesses: Iterable[str]) -> list[str]:
        words = [word for word in dict.fromkeys([*listed_words(self._complaints[WORD]), *guesses]) if self.takes(word)]
        return ["|".join(sorted(words)), ANY_CASE + "|".join(sorted({word.lower() for word in words}))] if words else []

    def _form(self, example: str | None, guesses: Iterable[str], earlier: str | None) -> str | None:
        # Some of the choices that Kubernetes promises in this way need other settings beside them.
        promised = _PROMISED.search(self._complaints[NONSENSE].replace("\\", ""))
        if promised and (words := re.findall(r'"([\w.-]+)"', promised[1])):
            return "|".join(sorted(set(words)))
        if earlier:
            return earlier
        choices = [] if self.takes(WORD) else self._choices(guesses)
        if not (example and self.takes(example)) and not self._taken and not any(map(self.takes, EXAMPLES)):
            return None
        rules = [*choices, *_FORMATS]
        return self._strictest([*rules, *(LIST_OF + rule for rule in rules if self._may_be_list)])

    def rule(self, example: str | None, guesses: Iterable[str] = (), earlier: str | None = None) -> str | None:
        """`example` is a value that the program takes, and `earlier` the choices that its help or source lists."""
        form = None if self.takes(NONSENSE) else self._form(example, guesses, earlier)
        if (form or example) and not self.takes(""):
            return REQUIRED + (form or "text")
        return form


def _quoted_numbers(complaint: str, is_duration: bool) -> Iterator[Decimal]:
    factors = {"ms": Decimal("0.001"), "s": 1, "m": 60, "h": 3600} if is_duration else {}
    # What stands before the message is the time and the place in the source.
    message = re.split(r'"error":|err=|[Ee]rror: ', complaint, maxsplit=1)[-1].replace("one million", "1000000")
    message = message.replace(" hour", "h")
    for number, unit in re.findall(r"(?<![\w.:])(\d{1,7}(?:\.\d{1,3})?)(ms|s|m|h)?(?!\w|\.\d)", message):
        yield Decimal(number) * factors.get(unit, 1)


class Number:
    def __init__(self, ask: Ask, kind: str) -> None:
        self._ask, self._is_duration, self._is_whole = ask, kind == "duration", "int" in kind
        self._step = Decimal(1 if self._is_whole else "0.001")
        self._complaints: dict[Decimal, str] = {}

    def _spelled(self, number: Decimal) -> str:
        return f"{number.normalize():f}{'s' * self._is_duration}"

    def takes(self, number: Decimal) -> bool:
        if number not in self._complaints:
            value = self._spelled(number) if self._is_duration else int(number) if self._is_whole else float(number)
            self._complaints[number] = self._ask(value)
        return not self._complaints[number]

    def _bound(self, direction: int) -> str:
        """Try the usual bounds and those that the complaints quote. One counts only if the next value is refused."""
        if self.takes(Decimal(direction * FAR)):
            return ""
        # A complaint quotes the value too, so only those about these are searched.
        refused = [one for one in (Decimal(direction * FAR), *USUAL_BOUNDS) if not self.takes(one)]
        quoted = (own for one in refused for own in _quoted_numbers(self._complaints[one], self._is_duration))
        fitting = {one for one in (*USUAL_BOUNDS, *quoted) if one % self._step == 0}
        for number in sorted(fitting, reverse=direction > 0):
            for one in (number, number - direction * self._step):
                if self.takes(one) and not self.takes(one + direction * self._step):
                    return self._spelled(one)
        return ""

    def rule(self) -> str | None:
        low, high = self._bound(-1), self._bound(1)
        return f"{low}..{high}" if low or high else None


def rule_beside_zero(ask: Ask) -> str | None:
    """Return the range of a duration for which zero stands for no setting, and so is no bound."""
    rule = Number(lambda value: "zero" if value == "0s" else ask(value), "duration").rule()
    return ZERO_OR + rule if rule and not ask("0s") else rule

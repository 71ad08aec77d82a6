"""Finding the number that a text ends on, however it is written."""

import re
from collections import deque
from dataclasses import dataclass
from decimal import Context, Decimal

_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}")
_LATEX_COMMA = re.compile(r"\{,\}|,\\!")
_GROUP_SPACE = re.compile(r"(?<=\d)(?:[\u00a0\u2009\u202f]|\\,)(?=\d{3}(?!\d))")
_NUMBER = re.compile(
    r"""(?P<minus>(?<![0-9A-Za-z)%-])[-−–](?:\\?[$€£¥])?)?  # the dash in 3-5 is no sign
    (?P<digits>\d+(?:[.,]\d+)*|(?<![\w.)])\.\d+)
    (?:(?P<exponent>[eE][-+]?\d{1,3})(?!\d)|/(?P<divisor>[1-9]\d*(?:\.\d+)?))?""",
    re.VERBOSE,
)
_COMMA_GROUPS = re.compile(r"[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?")
_DOT_GROUPS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?")
_ARITHMETIC = Context(traps=[])


@dataclass(frozen=True)
class Number:
    spelling: str
    value: Decimal


def last_number(text: str) -> Number | None:
    text = _GROUP_SPACE.sub("", _LATEX_COMMA.sub(",", _LATEX_FRACTION.sub(r"\1/\2", text)))
    for found in deque(_NUMBER.finditer(text), maxlen=1):
        value = Decimal(_plain(found["digits"]) + (found["exponent"] or ""))
        if found["divisor"]:
            value = _ARITHMETIC.divide(value, Decimal(found["divisor"]))
        return Number(found[0], value.copy_negate() if found["minus"] else value)
    return None


def expected_number(text: str) -> Number | None:
    """A worked solution gives its result after `####`."""
    return last_number(text.rpartition("####")[2])


def _plain(digits: str) -> str:
    """A lone dot is a decimal point. A comma is one too, unless it groups thousands."""
    if _COMMA_GROUPS.fullmatch(digits):
        return digits.replace(",", "")
    if digits.count(".") + digits.count(",") <= 1:
        return digits.replace(",", ".")
    if _DOT_GROUPS.fullmatch(digits):
        return digits.replace(".", "").replace(",", ".")
    last = digits.rpartition(",")[2]  # a list such as 1,2,3
    return last if last.count(".") <= 1 else last.rpartition(".")[2]

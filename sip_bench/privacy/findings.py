"""What the detector reports, and the words before a number that say what it is."""

import re
from dataclasses import dataclass, field
from enum import StrEnum


class Kind(StrEnum):
    """A kind's value, in square brackets, is its mask."""

    KEY = "key"
    PASSWORD = "password"
    CARD = "card number"
    BANK = "bank account"
    NATIONAL = "national number"
    EMAIL = "email"
    PHONE = "phone"

    @property
    def mask(self) -> str:
        return f"[{self.value}]"


@dataclass(frozen=True)
class Detection:
    kind: Kind
    start: int
    end: int
    value: str = field(repr=False)
    certain: bool = True
    """A doubtful finding is masked, but it blocks no verdict."""
    is_bare: bool = False
    """It is only digits in a national number's shape, and is `certain` if they pass its check.

    So does one number in ten, so these are never masked, and a verdict weighs them together.
    """


_LABEL_REACH = 60
_UP_TO_LAST_NUMBER = re.compile(r"\A.*\d\d(?=\d)", re.DOTALL)
_WORD_OR_SIGN = re.compile(r"[^\W\d]|=")
_NAMING_WORDS = "is|was|number|num|no|nr|id|code|ist|es|est|é"
_CALLING_WORDS = "me|us|him|her|them|back|at|on|to"


def label_pattern(names: str, links: str = f"{_NAMING_WORDS}|{_CALLING_WORDS}") -> re.Pattern[str]:
    """Build a pattern for one of these names at the end of a text, as in "my phone is: "."""
    gap = r"""[\s.:#=*_"'`|()°-]"""
    return re.compile(
        rf"(?<![a-z])(?:{names})(?:{gap}{{0,3}}(?:{links})){{0,4}}{gap}{{0,8}}\Z", re.IGNORECASE
    )


def words_before(text: str, start: int) -> str:
    """Give the text in which a number's label may stand, or nothing if that holds no word.

    No label spans a number, so in a list of numbers this spares every search for one.
    """
    words = _UP_TO_LAST_NUMBER.sub("", text[max(0, start - _LABEL_REACH) : start], count=1)
    return words if _WORD_OR_SIGN.search(words) else ""


_IMPERSONAL = label_pattern(
    "order|invoice|ticket|tracking|shipment|parcel|booking|reservation|confirmation|reference|ref|"
    "serial|sku|isbn(?:-1[03])?|imei|ean|upc|part|item|product|model|case|claim|transaction|"
    "receipt|version|timestamp|doi|pedido|commande|bestellnummer",
    _NAMING_WORDS,
)
_PHRASE_BEFORE = re.compile(
    r"\b(?:for|about|on|with|to|of|in) (?:(?:the|this|that|your|my|their|an?) )?"
    r"[a-z]+(?: is| was|:)\W*\Z"
    r"|[a-z]{4}\.\s+\Z",
    re.IGNORECASE,
)
"""In "the card for this order is", and after a full stop, the noun does not name the number."""
_RESULT_OF_SUM = re.compile(r"[\d)!] ?= ?\Z")


def is_impersonal(before: str) -> bool:
    """A number that is called an order or the like is nobody's, even if its check digit fits."""
    if _RESULT_OF_SUM.search(before):
        return True
    return bool(_IMPERSONAL.search(before)) and not _PHRASE_BEFORE.search(before)

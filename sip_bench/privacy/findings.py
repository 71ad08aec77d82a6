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


_LABEL_REACH = 60
_NAMING_WORDS = "is|was|number|num|no|nr|id|code|ist|es|est|é"
_CALLING_WORDS = "me|us|him|her|them|back|at|on|to"


def label_pattern(names: str, links: str = f"{_NAMING_WORDS}|{_CALLING_WORDS}") -> re.Pattern[str]:
    """Build a pattern for one of these names at the end of a text, as in "my phone is: "."""
    gap = r"""[\s.:#=*_"'`|()°-]"""
    return re.compile(
        rf"(?<![a-z])(?:{names})(?:{gap}{{0,3}}(?:{links})){{0,4}}{gap}{{0,8}}\Z", re.IGNORECASE
    )


def is_labelled(label: re.Pattern[str], text: str, start: int) -> bool:
    return label.search(text, max(0, start - _LABEL_REACH), start) is not None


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


def is_impersonal(text: str, start: int) -> bool:
    """A number that is called an order or the like is nobody's, even if its check digit fits."""
    if is_labelled(_RESULT_OF_SUM, text, start):
        return True
    return is_labelled(_IMPERSONAL, text, start) and not is_labelled(_PHRASE_BEFORE, text, start)

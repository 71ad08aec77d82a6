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
class Finding:
    kind: Kind
    start: int
    end: int
    value: str = field(repr=False)
    certain: bool = True
    """A doubtful finding is masked, but it blocks no verdict."""


_LABEL_REACH = 60
_LINKING_WORDS = r"is|was|number|num|no|nr|id|code|me|us|him|her|them|back|at|on|to|ist|es|est|é"


def label_pattern(names: str) -> re.Pattern[str]:
    """Build a pattern for one of these names at the end of a text, as in "my phone is: "."""
    gap = r"""[\s.:#=*_"'`|()°-]"""
    return re.compile(
        rf"(?<![a-z])(?:{names})(?:{gap}{{0,3}}(?:{_LINKING_WORDS})){{0,4}}{gap}{{0,8}}\Z",
        re.IGNORECASE,
    )


def is_labelled(label: re.Pattern[str], text: str, start: int) -> bool:
    return label.search(text, max(0, start - _LABEL_REACH), start) is not None


IMPERSONAL = label_pattern(
    "orders?|invoice|ticket|tracking|shipment|parcel|package|booking|reservation|confirmation|"
    "reference|ref|serial|sku|isbn(?:-1[03])?|imei|ean|upc|part|item|product|model|case|claim|"
    "transaction|receipt|version|timestamp|doi|pedido|commande|bestellnummer"
)
"""A number that is called one of these is nobody's, even if its check digit happens to fit."""

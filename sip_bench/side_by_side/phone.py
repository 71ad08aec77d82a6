"""A user's phone number, and hiding it however it is written."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sip_bench.privacy import masking

FEWEST_DIGITS = 7
"""The end of a number, which its national and its international spelling share."""
_MOST_DIGITS = 15
_GAP = r"[\W_]{0,3}"
_OPEN_NUMBER = re.compile(rf"(?:[0-9]{_GAP}){{1,{_MOST_DIGITS}}}\Z")


@dataclass(frozen=True)
class Phone:
    typed: str = field(default="", repr=False)

    @property
    def plausible(self) -> bool:
        return FEWEST_DIGITS <= len(self._digits) <= _MOST_DIGITS

    @property
    def masked(self) -> str:
        return "•" * 7 + self._digits[-3:]

    def mask(self, text: str) -> str:
        return self._spellings.sub(self.masked, text) if self.plausible else text

    def mask_personal(self, text: str) -> str:
        """A text about a real user may hold more of their data, such as a relative's number."""
        return masking.masked(self.mask(text)) if self.plausible else text

    def mask_unfinished(self, text: str) -> str:
        """Digits at the end of a text that is still being written may turn out to be the number."""
        return _OPEN_NUMBER.sub("", self.mask(text)) if self.plausible else text

    def mask_within(self, value: Any) -> Any:
        """Mask the number in JSON at any depth, where it may be a key or a number too."""
        match value:
            case dict():
                return {self.mask(key): self.mask_within(item) for key, item in value.items()}
            case list():
                return [self.mask_within(item) for item in value]
            case str() | int() | float() if (masked := self.mask(str(value))) != str(value):
                return masked
        return value

    @cached_property
    def _digits(self) -> str:
        return "".join(str(int(digit)) for digit in re.findall(r"\d", self.typed))

    @cached_property
    def _spellings(self) -> re.Pattern[str]:
        start, end = self._digits[:-FEWEST_DIGITS], self._digits[-FEWEST_DIGITS:]
        any_part_of_start = ""
        for digit in start:
            any_part_of_start = f"(?:{any_part_of_start}{digit}{_GAP})?"
        return re.compile(rf"[+0]?{any_part_of_start}{_GAP.join(end)}")

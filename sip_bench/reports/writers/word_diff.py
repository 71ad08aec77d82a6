"""What differs between two texts, word by word."""

import re
from difflib import SequenceMatcher
from typing import Literal

_MOST_WORDS = 3000
"""Matching takes time by the square of the length, so longer texts are matched by lines."""
_LINES_AROUND = 2

Stretch = tuple[Literal["same", "del", "ins"], str]


def word_diff(before: str, after: str, *, shorten: bool = False) -> list[Stretch]:
    """With `shorten`, the middle of a long stretch that is the same is left out."""
    old, new = (re.findall(r"\w+\s*|\W\s*", text) for text in (before, after))
    if max(len(old), len(new)) > _MOST_WORDS:
        old, new = (text.splitlines(keepends=True) for text in (before, after))
    stretches: list[Stretch] = []
    matcher = SequenceMatcher(None, [*map(str.strip, old)], [*map(str.strip, new)], autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        gone, come = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        if kind == "equal":
            stretches.append(("same", _shortened(come) if shorten else come))
        else:
            stretches += [("del", gone), ("ins", come)]
    return [(kind, text) for kind, text in stretches if text]


def _shortened(text: str) -> str:
    lines = text.splitlines(keepends=True)
    if len(lines) <= 3 * _LINES_AROUND + 2:
        return text
    return "".join([*lines[: _LINES_AROUND + 1], "⋯\n", *lines[-_LINES_AROUND - 1 :]])

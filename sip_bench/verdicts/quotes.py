"""Finding the cases that a prompt quotes. It has been told their answers, or tuned to them."""

import re
from collections import Counter
from collections.abc import Iterable

from sip_bench.core.json_values import as_text
from sip_bench.core.records import CaseSummary, Variant
from sip_bench.core.text import one_line

_SHORTEST_QUOTE = 30
_SPEAKER = re.compile(r"^(?:user|assistant|system|Turn \d+): ")
_NOT_A_WORD = re.compile(r"\\n|[\W_]")


def newly_quoted(cases: Iterable[CaseSummary], before: Variant, after: Variant) -> set[str]:
    """Give the cases whose input, or a paragraph that is its alone, only the later variant has."""
    old, new = _told(before), _told(after)
    if old == new:
        return set()
    texts = {case.id: case.text for case in cases}
    parts = {text: {_SPEAKER.sub("", p) for p in text.split("\n\n")} for text in texts.values()}
    # A paragraph that several inputs share is an instruction, and may well move into the prompt.
    uses = Counter(part for each in parts.values() for part in each)

    def quoted(text: str) -> bool:
        own = {text, *(part for part in parts[text] if uses[part] == 1)}
        keys = (_bare(part) for part in own if len(one_line(part)) >= _SHORTEST_QUOTE)
        return any(key in new and key not in old for key in keys)

    return {case for case, text in texts.items() if quoted(text)}


def _told(variant: Variant) -> str:
    texts = [prompt.text for prompt in variant.prompts.values()]
    return _bare(" ".join([*texts, as_text(variant.tools)]))


def _bare(text: str) -> str:
    """Keep only letters and digits, so that no spacing, quoting or escaping hides a copy."""
    return _NOT_A_WORD.sub("", text.casefold())

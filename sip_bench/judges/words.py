"""Finding whole words and numbers in a text, and the labels that an answer names."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from sip_bench.judges.final_answers import announcements, marked_results

MOST_LABELS = 20
_LONGEST_LABEL = 60
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
"""Scripts in which a word touches its neighbours. Korean has spaces, but joins its particles."""
_NUMBER_GOES_ON = re.compile(r"(?!\.0+\b(?![.,]\d))[.,/:]\d")
_NUMBER_BEGAN = re.compile(r"(?:\d[.,/:]|(?<![\w.)])\.|(?<![\w)%-])[-−][$€£]?)\Z")
_NEGATING_ENDING = re.compile(r"['’]t\b")


def places(value: str, text: str) -> list[tuple[int, int]]:
    """Where the value stands whole in the text: not 4 in "42" or "4.5", nor "no" in "know"."""
    found, start = [], text.find(value)
    while value and start >= 0:
        end = start + len(value)
        before, after = text[max(0, start - 4) : start], text[end : end + 24]
        if _starts_whole(before, value[0]) and _ends_whole(value[-1], after):
            found.append((start, end))
        start = text.find(value, start + 1)
    return found


def _starts_whole(before: str, first: str) -> bool:
    if first.isdigit() and _NUMBER_BEGAN.search(before):
        return False
    return not (_in_word(first) and _in_word(before.rstrip("_")[-1:]))


def _ends_whole(last: str, after: str) -> bool:
    if (last.isdigit() and _NUMBER_GOES_ON.match(after)) or _NEGATING_ENDING.match(after):
        return False
    return not (_in_word(last) and _in_word(after.lstrip("_")[:1]))


def _in_word(character: str) -> bool:
    """Whether it is a digit, or a letter or mark of a script that parts its words with spaces."""
    if not character or unicodedata.category(character)[0] not in "LMN":
        return False
    return not unicodedata.name(character, "").startswith((*_UNSPACED, "VARIATION"))


def labels_among(expected: Sequence[Sequence[str]]) -> list[str]:
    """The labels, if every case expects one of a few short answers, each about twice or more."""
    if any(len(answers) != 1 for answers in expected):
        return []
    labels = sorted({answers[0] for answers in expected})
    few = 2 <= len(labels) <= min(MOST_LABELS, len(expected) / 2)
    return labels if few and all(0 < len(label) <= _LONGEST_LABEL for label in labels) else []


def labels_picked(answer: str, labels: Collection[str]) -> list[str]:
    """The label that it states as its answer or gives a line to, or else all that it names."""
    stated = (answer[found.end() :].partition("\n")[0] for found in announcements(answer)[:1])
    for said in (*marked_results(answer)[-1:], *stated):
        if named := _named(said, labels):
            return named
    lines = [line.strip(" \t*#`\"'.-") for line in answer.splitlines()]
    heading = [line for line in lines if line.startswith(tuple(labels))]
    if len(set(heading)) == 1 and heading[0] in labels:
        return heading[:1]
    return _named(answer, labels)


def _named(text: str, labels: Collection[str]) -> list[str]:
    """The longest are taken first, so that "not spam" does not also name "spam"."""
    named = []
    for label in sorted(labels, key=len, reverse=True):
        if found := places(label, text):
            named.append(label)
            kept = zip([0, *(end for _, end in found)], [*(s for s, _ in found), None], strict=True)
            text = "\n".join(text[start:end] for start, end in kept)
    return sorted(named)

"""The part of a worked answer that gives its result."""

import re
from collections.abc import Iterable

from sip_bench.judges import vocabulary


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, the longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"


NOT = rf"(?:\b{any_of(vocabulary.NOT_BEFORE)}\b|{any_of(vocabulary.NOT_BEFORE_UNSPACED)})"
OR = any_of(vocabulary.OR)
_ANNOUNCEMENT = re.compile(
    rf"""(?:(?<![^\W_]){any_of(vocabulary.ANSWER)}(?![^\W_])|{any_of(vocabulary.ANSWER_UNSPACED)})
    [*"”]{{0,3}}(?:\ [^\W\d]{{3,12}})??[*\ ]{{0,3}}  # one word may qualify it: "respuesta correcta"
    (?:\b{any_of(vocabulary.IS)}(?!\w)|{any_of(vocabulary.IS_UNSPACED)}|(?P<colon>[:：=—])
        |(?=(?-i:[A-J])\W{{0,3}}\Z))
    [\s:：*"]{{0,9}}(?:(?:therefore|thus|clearly|likely|probably),?\ )?""",
    re.IGNORECASE | re.VERBOSE,
)
_DISOWNED = re.compile(rf"{NOT}|{any_of(vocabulary.WRONG)}", re.IGNORECASE)
_WORDS_BEFORE = re.compile(r"(?:\w+ (?:the )?|\w*)\Z")
_DENIED_AFTER = re.compile(rf"[^\s.。,]{{0,12}} ?{any_of(vocabulary.NOT_AFTER)}")
_WORKING = re.compile(
    r"1[.)] +\S|(?:[^\n=]*=|(?:[^\s.。]+ ){3})[^\n]*\n[^\d]*\d|(?:[^\s.。(]+ ){2,}[^\W\d]+ \$?\d"
)
"""A list of steps, a sum or sentence with more figures below it, or a sentence of several."""
_TAGGED = re.compile(r"<(?:final_)?answer>([^<]{1,500})</", re.IGNORECASE)

_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{")
_BETWEEN_BOXES = re.compile(r"(?:[\s$,;]|\\[()\[\]]|\\q?quad|\\text|[{}]|and|or){0,30}")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_RETRACTION = re.compile(
    r"\b(?:wait|actually|really|correction|on second thoughts?|I mean|I was wrong)\b", re.IGNORECASE
)
_SPOKEN = [
    (re.compile(words, re.IGNORECASE), symbols)
    for words, symbols in (
        (r"\b(?:square root of|sqrt|root) (?=\d)", "√"),
        (r"(?<=\d) squared\b", "^2"),
        (r"(?<=\d) cubed\b", "^3"),
        (r"(?<=\d) and a half\b", " 1/2"),
        (r" to the power of (?=\d)", "^"),
        (r" times (?=\d)", " × "),
        (r" divided by (?=\d)", " ÷ "),
        (r"(?<=\d) plus (?=\d)", " + "),
        (r"(?<=\d) minus (?=\d)", " - "),
        (r"(?:\b(?:minus|negative)|(?<![\w)] )−) (?=\d)", "-"),
        (
            r"\b(?:(?:more|less|fewer|greater|other) than|anything but|not equal to) (?=\$?\d)",
            "not ",
        ),
    )
]


def in_symbols(text: str) -> str:
    """The 5 of "5 squared" and of "more than 5" is no more a result than that of 5² is."""
    for words, symbols in _SPOKEN:
        text = words.sub(symbols, text)
    return text


def announcements(text: str) -> list[re.Match[str]]:
    """Each phrase such as "Answer:" or "la respuesta es", the last one first."""

    def stands(found: re.Match[str]) -> bool:
        before = _WORDS_BEFORE.findall(text[max(0, found.start() - 20) : found.start()])[0]
        return not _DISOWNED.search(before + found[0])

    return [found for found in reversed(list(_ANNOUNCEMENT.finditer(text))) if stands(found)]


def statements(text: str) -> list[str]:
    """What follows each of the last announcements, but for an "Answer:" that heads the working."""
    found = ((each["colon"], text[each.end() :]) for each in announcements(text)[:20])
    return [said for colon, said in found if not (colon and _WORKING.match(said))]


def denied_after(text: str) -> bool:
    """Whether the text starts with a word that a "not" follows, as in Japanese or Turkish."""
    return bool(_DENIED_AFTER.match(text))


def second_thoughts(text: str) -> str:
    """What follows a word such as "wait", which may take back what came before it."""
    return "".join(_RETRACTION.split(text, maxsplit=1)[1:])


def marked_results(text: str) -> list[str]:
    """What follows `####`, or is in `<answer>`, or in the last `\\boxed{}` and those beside it.

    Empty if nothing is marked. Several results are a list, or a hedge.
    """
    if (after := text.rpartition("####"))[1] and "\n" not in after[2].strip():  # else a heading
        return marked_results(after[2]) or [after[2].strip()]
    if tagged := _TAGGED.findall(text):
        return marked_results(tagged[-1]) or [tagged[-1].strip()]
    results: list[str] = []
    end = 0
    while box := _BOX.search(text, end):
        if not _BETWEEN_BOXES.fullmatch(text, end, box.start()):
            results = []
        end = _closing_brace(text, box.end()) + 1
        results.append(text[box.end() : end - 1].strip())
    return list(dict.fromkeys(results))


def _closing_brace(text: str, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return brace.start()
    return len(text)

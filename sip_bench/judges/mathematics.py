"""The expression that an answer ends on, and whether it equals another.

math-verify compares them. Left to find the expression itself, it reads `4\\sqrt{5}` outside
dollar signs as 4, so it is only ever handed a whole one.
"""

import json
import math
import re
from functools import cache

from sip_bench.core.errors import CallError
from sip_bench.judges import final_answers, vocabulary
from sip_bench.judges.final_answers import NOT, in_symbols, second_thoughts
from sip_bench.judges.units import SCALE_WORDS
from sip_bench.processes.pools import FunctionPool, own_function_pool

SECONDS = 10
_PROCESSES = 2
_LAST_CHARACTERS = 5_000
_DENIED = re.compile(rf",? ?{NOT}(?: be| equal(?: to)?)? ?(?:\$[^$\n]+\$|[-$*]*\d\S*)")
_BASE = re.compile(r"\b\d[\dA-F.]*_\{?(\d+)")
_CLOCK = re.compile(r"(\d{1,2}) ?: ?([0-5]\d)")
_RANGE = re.compile(r"(?<=\d) to (?=\d)")
_TOKEN = re.compile(
    r"""\$\$(?P<a>.+?)\$\$|\\\[(?P<b>.+?)\\\]|\\\((?P<c>.+?)\\\)
    |\$(?P<d>[^$\s](?:[^$\n]*[^$\s])?)\$(?!\d)
    |(?:\\text\w*\{[^{}]*\}|[^\s$])+|\n""",
    re.DOTALL | re.VERBOSE,
)
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7af，：]+(?![^{}]*\})")
"""Words of a script in which no space parts them from the mathematics."""
_FUNCTIONS = "sqrt|pi|sin|cos|tan|log|ln|exp"
_PROSE = re.compile(rf"\(?(?!(?:{_FUNCTIONS})\b)[^\W\dπ_]{{2,}}(?:['’-][^\W\d]+)*\)?|I|\n")
_JOINS = {"and", *vocabulary.OR} - {"o"}
_AS_LATEX = [
    (re.compile(pattern), latex)
    for pattern, latex in (
        *((rf"\\text\{{ ?{word}\b[a-z ]*\}}", rf"\\times {n}") for word, n in SCALE_WORDS.items()),
        (r"\\mathrm\{([ei])\}", r"\1"),  # constants, which the next line would drop as units
        (r"(?<=[^\s=,])\s*(?:\\[ ,;])?\\(?:text|mathrm|mbox)\{[A-Za-z /.]*\}(?:\^\{?\d\}?)?$", ""),
        (r"\^\{?\\circ\}?|°|\\?\$|[€£]", ""),
        (r"(?<=\d)(?:[ \u00a0\u202f]|\\,)(?=\d{3}(?!\d))", ""),
        (r"(?:√|(?<![\\a-z])sqrt) ?(?:\(([^()]*)\)|(\d+|[a-z]))", r"\\sqrt{\1\2}"),
        (r"(?<![\\a-z])(pi|sin|cos|tan|log|ln|exp)\b", r"\\\1"),
        (r"(?:\^|\*\*)(?:\(([^()]*)\)|(-?\d+))", r"^{\1\2}"),
        (r"^([A-Za-z]{3,})$", r"\\text{\1}"),
    )
]
_SYMBOLS = str.maketrans(
    {"π": r"\pi ", "×": r"\times ", "·": r"\cdot ", "÷": "/", "−": "-", "²": "^2", "³": "^3"}
    | {"∞": r"\infty ", "≤": r"\le ", "≥": r"\ge ", "±": r"\pm "}
)


def final_expression(text: str) -> str | None:
    """Return in LaTeX what is boxed, else the stated answer, else the last mathematics."""
    if results := final_answers.marked_results(text):
        is_prose = "\\boxed" not in text and "\\fbox" not in text
        return _last(results[0]) if is_prose else _as_latex(", ".join(results)) or None
    text = _DENIED.sub(" not ", _RANGE.sub(" or ", in_symbols(text[-_LAST_CHARACTERS:])))
    for said in final_answers.statements(text):
        if stated := _passages(said):
            return (stated[:1] + _passages(second_thoughts(said)))[-1]
    return _last(text)


async def equal(expected: str, given: str) -> bool | None:
    """Return whether the two are equal, or None if the given one cannot be read."""
    if "".join(expected.split()) == "".join(given.split()):
        return True
    if _only_look_equal(expected, given):
        return False
    exchange = await _pool().call([expected, given])
    if exchange.fault:
        raise CallError(
            f"{given[:80]} could not be compared with {expected[:80]}. {exchange.fault}"
        )
    outcome: bool | None = json.loads(exchange.text)
    return outcome


def _only_look_equal(expected: str, given: str) -> bool:
    """math-verify drops the base of 31_4, and takes the time 12:30 for a ratio."""
    ours, theirs = (set(_BASE.findall(side)) for side in (expected, given))
    if ours and theirs and ours != theirs:
        return True
    if not (time := _CLOCK.fullmatch(expected)):
        return False
    due = [*map(int, time.groups())]
    if other := _CLOCK.fullmatch(given):
        return due != [*map(int, other.groups())]
    return math.gcd(*due) > 1  # a ratio would be in its lowest terms


@cache
def _pool() -> FunctionPool:
    """Comparisons run in other processes, since only ending one stops a tower of powers.

    They end with ours.
    """
    return own_function_pool("sip_bench.judges.symbolic:equal", SECONDS, _PROCESSES)


def _last(text: str) -> str | None:
    if re.fullmatch(r"[^\W\d]+", word := text.strip(" \n.$*")):
        return _as_latex(word)
    return next(reversed(_passages(text)), None)


def _passages(text: str) -> list[str]:
    """Each stretch of mathematics between words. "3 or 4" is one, so that a hedge cannot pass."""
    passages: list[list[str]] = [[]]
    for token in _TOKEN.finditer(_UNSPACED.sub(" so ", text)):
        word = token[0].strip("*`").rstrip(".:;?*`")
        bare = word.rstrip(",!")
        if token.lastgroup:
            passages[-1].append(token[token.lastgroup].strip().rstrip("."))
        elif bare in _JOINS:
            passages[-1].append(",")
        elif bare in SCALE_WORDS:
            passages[-1].append(rf"\times {SCALE_WORDS[bare]}")
        elif _PROSE.fullmatch(bare):
            passages.append([])
        else:
            passages[-1].append(word or token[0].strip(".:;?`").replace("**", ""))
            if token[0].rstrip("*`").endswith((".", ":", ";", "?")):
                passages.append([])
    written = (re.sub(r",[ ,]*,", ",", " ".join(each)).strip(" ,") for each in passages)
    return [_as_latex(each) for each in written if re.search(r"[\w\\]", each) and each != "a"]


def _as_latex(expression: str) -> str:
    expression = expression.translate(_SYMBOLS).strip()
    for pattern, latex in _AS_LATEX:
        expression = pattern.sub(latex, expression)
    return expression.strip()

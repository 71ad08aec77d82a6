"""Finding the number that a text gives as its result, however it is written."""

import re
from collections import deque
from dataclasses import dataclass
from decimal import Context, Decimal

from sip_bench.judges import final_answers
from sip_bench.judges.final_answers import NOT, OR, any_of, denied_after, in_symbols
from sip_bench.judges.units import SCALE, SCALE_WORDS, names_scale, scale_of

_PLAINER = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"(?<=\d) ?\\[dt]?frac\{(\d+)\}\{(\d+)\}", r" \1/\2"),
        (r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}", r"\1/\2"),
        (r"\{,\}|,\\!", ","),
        (r"(?<=\d)(?:[\u00a0\u2009\u202f'’]|\\[, ])(?=\d{3}(?!\d))", ""),
        # The power of a unit is no number, and neither is a degree sign.
        (
            r"(?:\b(?:[kcdm]?m|ft|in|yd|mi|s|units?|feet|inches|meters)\}?)(?:\^\{?[23]\}?|[²³])",
            " ",
        ),
        (r"\^\{?\\circ\}?|\\(?:text\w*|math(?:bf|rm)|mbox)\{", " "),
    )
]
_NUMBER = re.compile(
    r"""(?P<minus>(?<![0-9A-Za-z)%-])[-−–](?:\\?[$€£¥])?)?  # the dash in 3-5 is no sign
    (?:(?<![\d.,])(?P<whole>\d{1,30})\ (?=\d{1,2}/[1-9]))?
    (?P<digits>
        (?<![\d.,])[1-9]\d{0,2}(?:\ \d{3}){1,9}(?!\d)(?:[.,]\d+)?
        |\d+(?:[.,]\d+)*
        |(?<![\w.)])\.\d+)
    (?:(?P<exponent>[eE][-+]?\d{1,3})(?!\d)|/(?P<divisor>[1-9]\d*(?:\.\d+)?))?
    """
    + f"(?P<scale>{SCALE})?",
    re.VERBOSE,
)
_OPERAND = r"(?:[\d)}π]|(?<![^\W\d])[a-z]|\\pi)"
_OPERATION_BEFORE = re.compile(
    rf"""(?:[\^√∛±×÷]|\\(?:sqrt|pm|times|cdot|div|[dt]?frac|binom|log|ln|sin|cos|tan)|\}}\{{
        |\b(?:sqrt|log|ln|sin|cos|tan|exp)[( ]|\\sqrt\[\d\]|_\{{|{_OPERAND}_|\d:$|\d\ ?[x·]
        |{_OPERAND}(?:\ ?[+/]|\*\*?$|\ \*\ |\ [-−])|(?:[)}}π]|\\pi|\b[a-z])[-−]
    )[ {{(]*$""",
    re.VERBOSE,
)
_OPERATION_AFTER = re.compile(
    r"""[ }]*(?:[\^√π²³½¼¾]|\\(?:sqrt|pi|[dt]?frac|ln|log|sin|cos|tan|pm)|(?:sqrt|pi)\b
        |(?:[-+*/×·]|\\cdot|\\times)\ ?(?:[a-z]\b(?<![adghlms])|[\\π√]|(?:pi|sqrt)\b))
    |[abeinxyz]{1,2}\b(?<!in)""",
    re.VERBOSE,
)
_HEDGE_BEFORE = re.compile(
    rf"""(?:\d[-–]|[(\[]-?[\d.]+,\ |(?<![\d.,$])(?<![Ff]rom\ )\$?[\d.,]+\ to\ \$?)$  # a range
    |(?:(?i-x:{NOT})|(?<![-=\w])[<>]=?|[≤≥≠]|\\[lgn]eq?|\bbetween\ \S+\ and)  # a denial or a bound
        (?:\ be|\ equal|\ [éè])?\ ?[$*]*$""",
    re.VERBOSE,
)
_OFFERED_BEFORE = re.compile(rf"(?<=\d)[$*]*,? ?{OR} ?(?:maybe |perhaps )?[$*]*$")
_LISTED_BEFORE = re.compile(r"(?:\d[$*]*,? (?:and|&)|(?:\d, |\A)[-\d.]+,) [$*]*$")
_COMMA_GROUPS = re.compile(r"[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?")
_DOT_GROUPS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?")
_SENTENCE_END = re.compile(r"""[.!;](?:\s|\Z)|[。\n]|, ?["']""")
_STARTS_WITH_VALUE = re.compile(r"(?:[a-z] ?= ?)?(?:[-−$€£¥*(\[{. ]|\\[a-z(\[$]+){0,8}\d")
_WORD = re.compile(
    rf"(?<![\\\w])(?!(?:and|to|maybe|perhaps|sqrt|pi|{OR}|{any_of(SCALE_WORDS)})\b)"
    r"[^\W\d_]{2,}| \("
)
"""Where a stated result ends, and what is said about it begins."""
_BARE = re.compile(r"[0-9]{1,30}")
"""Most expected answers are this, and need none of the slower patterns."""
_LAST_CHARACTERS = 20_000
_ARITHMETIC = Context(traps=[])
_CONTEXT = 20


@dataclass(frozen=True)
class Number:
    spelling: str
    value: Decimal
    scale: int | None = None
    """What a word after it, such as "million", multiplies it by."""
    stands_alone: bool = True
    """It is no part of an expression, list or range, and is neither denied nor a bound."""

    def equals(self, other: "Number", question: str = "") -> bool:
        """5 million is 5,000,000. It is 5 as well where the question names millions."""
        mine, theirs = (
            _ARITHMETIC.multiply(n.value, n.scale) if n.scale else n.value for n in (self, other)
        )
        scales = [scale for scale in (self.scale, other.scale) if scale]
        in_that_scale = len(scales) == 1 and names_scale(question, scales[0])
        return mine == theirs or (in_that_scale and self.value == other.value)


def final_number(text: str) -> Number | None:
    """The number that is marked as the result, else the one stated as the answer, else the last."""
    if _BARE.fullmatch(text):
        return Number(text, Decimal(text))
    if results := final_answers.marked_results(text):
        return _last_number(in_symbols(", ".join(results)), doubted=len(results) > 1)
    text = in_symbols(text[-_LAST_CHARACTERS:])
    for said in final_answers.statements(text):
        if stated := _stated(said):
            return _last_number(final_answers.second_thoughts(said)) or stated
    return _last_number(text)


def _stated(said: str) -> Number | None:
    """The number that starts a statement of the answer, or ends a sum that starts it."""
    sentence = _SENTENCE_END.split(said, maxsplit=1)[0]
    if not _STARTS_WITH_VALUE.match(sentence):
        return None
    result = sentence.rpartition("=")[2]
    end = word.start() if (word := _WORD.search(result)) else len(result)
    if _NUMBER.search(result[end:]) and re.search(rf"\b{OR}\b", result[end:]):
        return None  # "4 apples or 5"
    return _last_number(result[:end], doubted=denied_after(re.sub(r"^[-\d.,]+ ?", "", result)))


def _last_number(text: str, *, doubted: bool = False) -> Number | None:
    for pattern, plain in _PLAINER:
        text = pattern.sub(plain, text)
    if not (last_two := deque(_NUMBER.finditer(text), maxlen=2)):
        return None
    found, value = last_two[-1], _value(last_two[-1])
    before, after = text[max(0, found.start() - _CONTEXT) : found.start()], text[found.end() :]
    is_operand = _OPERATION_BEFORE.search(before) or _OPERATION_AFTER.match(after)
    is_hedged = _HEDGE_BEFORE.search(before) or denied_after(after) or _is_list(found["digits"])
    # "4 and 5" is two results, but "she eats 4 and 5 are left" is one.
    ends_list = _LISTED_BEFORE.search(before) and not after.strip(" \n.!$*")
    # "1/2 or 0.5" and "0.5 or 50%" say one thing twice.
    restates = _value(last_two[0]) in (value, value.scaleb(-2, _ARITHMETIC))
    has_rival = (ends_list or _OFFERED_BEFORE.search(before)) and not restates
    stands_alone = not (doubted or is_operand or is_hedged or has_rival)
    return Number(found[0], value, scale_of(found["scale"] or ""), stands_alone)


def expected_number(text: str) -> Number | None:
    return final_number(text.rpartition("####")[2])


def _value(found: re.Match[str]) -> Decimal:
    value = Decimal(_plain(found["digits"].replace(" ", "")) + (found["exponent"] or ""))
    if found["divisor"]:
        value = _ARITHMETIC.divide(value, Decimal(found["divisor"]))
        value = _ARITHMETIC.add(value, Decimal(found["whole"] or 0))
    return value.copy_negate() if found["minus"] else value


def _is_list(digits: str) -> bool:
    """Whether the digits are several numbers, such as 1,2,3."""
    is_grouped = _COMMA_GROUPS.fullmatch(digits) or _DOT_GROUPS.fullmatch(digits)
    return not is_grouped and digits.count(".") + digits.count(",") > 1


def _plain(digits: str) -> str:
    """A lone dot is a decimal point. A comma is one too, unless it groups thousands."""
    if _is_list(digits):
        return re.split("[.,]", digits)[-1]
    if _COMMA_GROUPS.fullmatch(digits):
        return digits.replace(",", "")
    if digits.count(".") + digits.count(",") > 1:
        digits = digits.replace(".", "")
    return digits.replace(",", ".")

"""Phone numbers. Dates, prices and sums are digits too, so the spelling has to be a phone's."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sip_bench.privacy.findings import Detection, Kind, is_impersonal, label_pattern, words_before

_CANDIDATE = re.compile(
    r"(?<![0-9A-Za-z+$€£])(?<!\d[.,/-])\(?\+?\(?\d(?:(?:[ ./-]|\) ?|\)-| ?\(| - )?\d){6,24}"
    r"(?![0-9A-Za-z%])",
    re.ASCII,
)
_LABEL = label_pattern(
    r"(?:tele|cell)?phone|tel|mobile|cell|fax|whatsapp|call|dial|sms|(?:text|reach|ring)[ ]me|"
    r"my[ ]number|msisdn|tel[eé]fono|t[eé]l[eé]phone|telefone?|m[oó]vil|celular|handy|simu|piga|"
    r"电话|電話|手机"
)
_DATE = re.compile(r"(?:(?:19|20)\d\d[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-](?:19|20)\d\d)(?!\d)")
_NORTH_AMERICAN = re.compile(r"(?:1[ .-])?(?:\(\d{3}\)[ -]?|\d{3}[.-])\d{3}[ .-]\d{4}")
_QUANTITY = re.compile(
    r"""[1-9]\d{0,2}(?:[ .]\d{3})+ | \d+\.\d+ | 0\.\d.*  # thousands and decimals
      | .*[ ]-[ ].* | [1-9]\d*/.*                      # differences and fractions
      | 0[ ].* | .*[ ]\d[ ].*                          # lists""",
    re.VERBOSE,
)
_REGIONS_WITH_LEADING_ZERO = (
    *("GB", "DE", "FR", "KE", "NG", "ZA", "IN", "AU", "JP", "KR"),
    *("NL", "IT", "ID", "PH", "TR", "PK", "SE", "CH", "EG", "AR"),
)
_REGIONS_WITHOUT = ("US", "ES", "IT", "BR", "MX", "CN", "IN", "RU", "CO")
_FEWEST_DIGITS, _MOST_DIGITS = 7, 15
_FEWEST_NATIONAL_DIGITS, _MOST_NATIONAL_DIGITS = 9, 11
_SHARED_DIGITS = 8
"""How much of a number's end its national and its international spelling have in common."""


def find_phones(text: str) -> Iterator[Detection]:
    position = 0
    while match := _CANDIDATE.search(text, position):
        start, position = match.span()
        before = words_before(text, start)
        if is_impersonal(before) or _DATE.match(match[0]):
            continue
        spelling = _longest_phone(match[0])
        if not spelling and _LABEL.search(before):
            spelling = match[0] if len(_digits(match[0])) <= _MOST_DIGITS else ""
        if spelling:
            position = start + len(spelling)
            if spelling.count("(") > spelling.count(")"):
                start += 1
            yield Detection(Kind.PHONE, start, position, _digits(spelling)[-_SHARED_DIGITS:])


@lru_cache(maxsize=1024)
def _longest_phone(spelling: str) -> str:
    """Drop groups from the end, since opening hours or another number may follow a phone's."""
    is_plain_list = re.match(r"[1-9]\d* ", spelling)
    while len(_digits(spelling)) >= _FEWEST_DIGITS:
        if _is_phone(spelling if ")" in spelling else spelling.lstrip("(")):
            return spelling
        if is_plain_list:
            break
        spelling = re.sub(r"(?:^|[ /-]* [ (]*)[^ ]*$", "", spelling)
    return ""


def _is_phone(spelling: str) -> bool:
    digits = _digits(spelling)
    if "+" in spelling:
        return _is_international(digits, is_grouped=spelling != f"+{digits}")
    if _NORTH_AMERICAN.fullmatch(spelling):
        return True
    if len(digits) < _FEWEST_NATIONAL_DIGITS or _QUANTITY.fullmatch(spelling):
        return False
    if digits.startswith("00"):
        return _is_international(digits[2:], is_grouped=False)
    if digits.startswith("0"):
        return any(_national_spelling(digits, region) for region in _REGIONS_WITH_LEADING_ZERO)
    # With no prefix, only the grouping that is usual in its country tells a phone from a number.
    groups = re.findall(r"\d+", spelling)
    if len(digits) > _MOST_NATIONAL_DIGITS or (len(groups) < 3 and len(groups[0]) not in (3, 5)):
        return False
    return any(
        re.findall(r"\d+", _national_spelling(digits, region).lstrip("0")) == groups
        for region in _REGIONS_WITHOUT
    )


def _is_international(digits: str, *, is_grouped: bool) -> bool:
    import phonenumbers  # It is slow to import, and most texts hold no long number.

    try:
        number = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return False
    length = phonenumbers.is_possible_number_with_reason(number)
    if is_grouped and length == phonenumbers.ValidationResult.IS_POSSIBLE:
        return True
    return phonenumbers.is_valid_number(number)


def _national_spelling(digits: str, region: str) -> str:
    """Write the number as that region does, or give nothing if it is not valid there."""
    import phonenumbers

    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return ""
    if not phonenumbers.is_valid_number(number):
        return ""
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)


def _digits(spelling: str) -> str:
    return re.sub(r"\D", "", spelling)

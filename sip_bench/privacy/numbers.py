"""Card, bank and national numbers. Their check digits are tested by python-stdnum."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from sip_bench.privacy.findings import Detection, Kind, is_impersonal, label_pattern, words_before

# A number is not part of a word, a decimal fraction, a sum or a longer code.
_BEFORE = r"(?<![0-9A-Za-z_+])(?<![0-9][.,/-])"
_AFTER = r"(?![0-9A-Za-z_]|[./-][0-9])"

_CARD = (
    r"[2-6]\d{13,18}"
    r"|[2-6]\d{3}(?P<gap>[ .-])\d{4}(?P=gap)\d{4}(?P=gap)\d{4}"
    r"|3\d{3}[ -]\d{6}[ -]\d{4,5}"
)
_CARD_ISSUERS = re.compile(
    r"""4\d{15}(?:\d{3})?                 # Visa
      | (?:5[0-8]|2[2-7]|35)\d{14}        # Mastercard, Maestro, Mir, JCB
      | 3[47]\d{13} | 3[0689]\d{12}       # American Express, Diners Club
      | 6\d{15}(?:\d{3})?                 # Discover, UnionPay, RuPay""",
    re.VERBOSE,
)
_IBAN = r"(?i:[A-Z]{2}\d\d(?:[ -]?[A-Z0-9]{4}){2,7}(?:[ -]?[A-Z0-9]{1,3})?)"
_SHORTEST_IBAN = 15

_NATIONAL_FORMATS = {
    "us.ssn": r"\d{3}-\d\d-\d{4}|\d{3} \d\d \d{4}",
    "us.itin": r"9\d\d-\d\d-\d{4}",
    "be.nn": r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d",
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "ca.sin": r"\d{3}-\d{3}-\d{3}",
    "ch.ssn": r"756\.\d{4}\.\d{4}\.\d\d",
    "cn.ric": r"\d{6}(?:19|20)\d{9}[\dX]",
    "de.idnr": r"\d\d \d{3} \d{3} \d{3}",
    "es.dni": r"\d{8}-?[A-Z]",
    "es.nie": r"[XYZ]-?\d{7}-?[A-Z]",
    "fi.hetu": r"\d{6}[-A]\d{3}[\dA-Y]",
    "fr.nir": r"[12] ?\d\d ?(?:0[1-9]|1[0-2]) ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d",
    "in_.aadhaar": r"(?<!\d )\d{4}[ -]\d{4}[ -]\d{4}(?! \d{4})",
    "in_.pan": r"[A-Z]{5}\d{4}[A-Z]",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "kr.rrn": r"\d{6}-\d{7}",
    "mx.curp": r"[A-Z]{4}\d{6}[HM][A-Z]{5}[\dA-Z]\d",
    "se.personnummer": r"(?:19|20)?\d{6}-\d{4}",
    "za.idnr": r"\d{6} ?\d{4} ?[01]8 ?\d",
}
"""Spellings that are distinct enough to need no label, under their modules in python-stdnum."""
_BRITISH_INSURANCE = r"[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]"  # It has no check digit.

_BARE_FORMATS = {
    r"\d{9}": ["nl.bsn"],
    r"\d{11}": ["pl.pesel", "br.cpf", "de.idnr"],
    r"\d{3} \d{3} \d{3}": ["ca.sin"],
    r"\d{3} \d{3} \d{4}": ["gb.nhs"],
}
"""Spellings that any other number may have, each with the checks that it may pass."""

# Plain digits pass one country's check or another's by chance, so they count only with a label.
_ANY_NUMBER = r"[A-Z]{0,2}\d(?:[ .-]?\d){6,18}[A-Z]?"
_LABELS = {
    Kind.NATIONAL: label_pattern(
        r"ssn|social[ _](?:security|insurance)|national[ _](?:id|identity|insurance)|passport|"
        r"(?:id|identity)[ _](?:card|number)|tax[ _](?:id|file)|(?-i:SIN|TIN)|itin|tfn|nhs|bsn|"
        r"pesel|cpf|cpr|dni|nif|aadhaa?r|steuer-?id|personnummer|fødselsnummer|kimlik"
    ),
    Kind.BANK: label_pattern(
        r"(?:bank|checking|savings)[ _]account|routing|iban|clabe|kontonummer"
    ),
}
_DOUBTFUL_LABELS = {
    Kind.BANK: label_pattern(r"(?:account|acct)[ _.]{0,2}(?:number|no)"),
    Kind.CARD: label_pattern(r"(?:credit|debit)[ _]card|card[ _]number"),
}
_YEARS_OR_ROUND_NUMBERS = re.compile(r"(?:(?:19\d\d|20\d\d|\d\d00)[ -]?){3,}")


def find_numbers(text: str) -> Iterator[Detection]:
    yield from _ibans(text)
    for match in _candidates(_CARD, text):
        digits = re.sub(r"\D", "", match[0])
        if _CARD_ISSUERS.fullmatch(digits) and _is_valid("luhn", digits):
            yield Detection(Kind.CARD, *match.span(), digits)
    # One search for any of the spellings spares most texts a search for each.
    in_some_format = _compiled("|".join(_NATIONAL_FORMATS.values())).search(text)
    for module, spelling in _NATIONAL_FORMATS.items() if in_some_format else ():
        for match in _candidates(spelling, text):
            if _is_valid(module, match[0]):
                yield Detection(Kind.NATIONAL, *match.span(), match[0])
    for match in _candidates(_BRITISH_INSURANCE, text):
        yield Detection(Kind.NATIONAL, *match.span(), match[0])
    yield from _labelled_numbers(text)


def find_bare_numbers(text: str) -> Iterator[Detection]:
    for spelling, modules in _BARE_FORMATS.items():
        for match in _candidates(rf"(?<![$€£])(?<!\d )(?:{spelling})(?<!000)(?! \d)", text):
            passes = any(_is_valid(module, match[0]) for module in modules)
            yield Detection(Kind.NATIONAL, *match.span(), match[0], passes, is_bare=True)


def _ibans(text: str) -> Iterator[Detection]:
    for match in _compiled(_IBAN).finditer(text):
        # A short word after the number looks like one more group of it.
        spelling = match[0]
        while len(spelling) >= _SHORTEST_IBAN:
            if _is_valid("iban", spelling, check_country=False):
                yield Detection(Kind.BANK, match.start(), match.start() + len(spelling), spelling)
                break
            spelling = spelling.rpartition(" ")[0]


def _labelled_numbers(text: str) -> Iterator[Detection]:
    for match in _compiled(_ANY_NUMBER).finditer(text):
        if not (before := words_before(text, match.start())) or _is_nobodys(match):
            continue
        if len(set(re.findall(r"\d", match[0]))) == 1:  # 000-00-0000 only shows the format
            continue
        for labels, certain in ((_LABELS, True), (_DOUBTFUL_LABELS, False)):
            for kind, label in labels.items():
                if label.search(before):
                    yield Detection(kind, *match.span(), match[0], certain)


def _candidates(spelling: str, text: str) -> Iterator[re.Match[str]]:
    return (match for match in _compiled(spelling).finditer(text) if not _is_nobodys(match))


def _is_nobodys(match: re.Match[str]) -> bool:
    is_list = _YEARS_OR_ROUND_NUMBERS.fullmatch(match[0])
    return bool(is_list) or is_impersonal(words_before(match.string, match.start()))


@cache
def _compiled(spelling: str) -> re.Pattern[str]:
    return re.compile(f"{_BEFORE}(?:{spelling}){_AFTER}", re.ASCII)


def _is_valid(module: str, number: str, **options: bool) -> bool:
    return bool(import_module(f"stdnum.{module}").is_valid(number, **options))

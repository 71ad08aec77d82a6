"""Which option an answer to a multiple-choice question picks."""

import re
from collections.abc import Mapping

from sip_bench.judges import final_answers
from sip_bench.judges.final_answers import NOT, OR, denied_after

Options = Mapping[str, str]
"""Each option's text, by its letter."""
_UNLISTED = dict.fromkeys("ABCDEFGHIJ", "")
"""The letters of a question that holds its options in its own text."""

_MARKUP = re.compile(r"""\\(?:text\w*|math(?:bf|rm))|\\[()\[\]]|</?\w+>|[*`$"{}“”]|\b_+|_+\b""")
_LETTER = (
    r"(?:(?i:option|choice|letter) )?[(\[]?(?P<letter>[A-Za-z])(?![A-Za-zÀ-ž\d'’+-]|\.\w)[)\]]?"
)
_CHOOSES = re.compile(r"\bI(?:'d|'ll| would| will)? (?:choose|pick|select|go with)[\s:]{0,9}")
_LABELLED = re.compile(
    r"(?P<label>[^\s\d:：]{2,20}(?: [^\s\d:：]{2,20}){0,2}) ?[:：] ?(?P<said>.+)"
)
_LEADING = re.compile(rf"{_LETTER}(?P<rest>.*)")
_A_WORD = re.compile(r" (?!is\b|because\b|since\b|as\b|and\b|or\b)[^\W\d]")
_ANOTHER = re.compile(
    rf"[.)]?,? ?(?:{OR}(?: maybe| perhaps| possibly)?|and|[,;/&]) ?{_LETTER}(?!{_A_WORD.pattern})"
)
_PRAISED = re.compile(rf"(?<!\w){_LETTER} is (?:the )?(?:correct|right|best|answer)\b")
_CLOSING = re.compile(r"(?P<sentence>[^.,\n]{0,80})\b[Ii]t(?:['’]s| is) (?P<letter>[A-Z])[.!]?\Z")
_STARTS_LINE = re.compile(
    r"^[ -]{0,4}\(?([A-Z]|[a-j](?=\)))(?:[).:](?!\w)|$| [-–—] )", re.MULTILINE
)
_IN_BRACKETS = re.compile(r"\(([A-Z])\)")
_DENIAL = re.compile(
    r"""\b(?:not|no|never|n?either|cannot|wrong|incorrect|false|except|unlikely
        |(?:anything|all)\ but|other\ than|rul\w+\ out|eliminat\w+|exclud\w+)\b|n['’]t\b""",
    re.IGNORECASE | re.VERBOSE,
)
_TAKEN_BACK = re.compile(
    r" (?:is|can be)(?: not|n't| wrong| incorrect| eliminated| ruled out)|\?|,? or\b| [A-Z]\W*$"
    r"|:[^:]{1,40}[,;.] [A-Z]:"  # it goes through the options in turn
)
_CAPITAL = re.compile(r"\b(?![AI] [a-z])[A-Z]\b(?!['’])")
_LAST_CHARACTERS = 20_000


def expected_choice(text: str, options: Options) -> str | None:
    """The letter that an expected answer is, starts with, or is the text of."""
    options = options or _UNLISTED
    if letter := _whole(text.strip(), options):
        return letter
    found = _STARTS_LINE.match(text.strip())
    return found[1].upper() if found and found[1].upper() in options else None


def picked(answer: str, options: Options) -> str | None:
    """Return the letter that the answer picks, or None if it picks none or several."""
    options = options or _UNLISTED
    if letter := _whole(answer.strip(), options):
        return letter
    text = _plain(answer[-_LAST_CHARACTERS:])
    if results := final_answers.marked_results(answer):
        # What is boxed may be a step, such as 12, on the way to "Answer: D".
        after = text.rpartition(_plain(results[-1]))[2]
        if said := _announced(after, options):
            return _unless_taken_back(said, options)
        return None if results[1:] else _leading(_plain(results[0]), options)
    letter = _stated(text, options)
    if not (closing := _CLOSING.search(text[-100:])) or _DENIAL.search(closing["sentence"]):
        return letter
    return _only({letter or closing["letter"], closing["letter"]} & options.keys())


def _announced(text: str, options: Options) -> str | None:
    """All that follows the last statement of an answer that names an option."""
    statements = [*final_answers.announcements(text), *_CHOOSES.finditer(text)]
    for start in sorted((found.end() for found in statements), reverse=True):
        line = text[start:].partition("\n")[0]
        if _starts_with_letter(line) or _named(line, options):
            return text[start:]
    return None


def _unless_taken_back(said: str, options: Options) -> str | None:
    letter, later = _leading(said.partition("\n")[0], options), final_answers.second_thoughts(said)
    rivals = ({*_CAPITAL.findall(later)} & options.keys()) | _named(later, options)
    return None if rivals - {letter} else letter


def _stated(text: str, options: Options) -> str | None:
    if said := _announced(text, options):
        return _unless_taken_back(said, options)
    if praised := {found["letter"] for found in _PRAISED.finditer(text)} & options.keys():
        return _only(praised)
    earlier, _, last_line = text.rpartition("\n")
    if letter := _whole(last_line.strip(), options):
        listed = _listed(earlier)
        return letter if letter in listed or not listed else None  # else it only ends a list
    # In a language whose words we lack, a last line such as "Sagot: B" still has the form.
    labelled = None if _denies(last_line, options) else _LABELLED.fullmatch(last_line.strip())
    if labelled and (letter := _whole(labelled["said"], options)):
        return letter
    if starting := _listed(text):
        return _leading(text, options) if len(starting) == 1 and _STARTS_LINE.match(text) else None
    bracketed = {*_IN_BRACKETS.findall(text)} & options.keys()
    return None if _denies(text, options) else _only(bracketed | _named(text, options))


def _listed(text: str) -> set[str]:
    return {letter.upper() for letter in _STARTS_LINE.findall(text)}


def _plain(text: str) -> str:
    return _MARKUP.sub("", text).strip()


def _bare(text: str) -> str:
    return _plain(text).rstrip(".。").casefold()


def _whole(text: str, options: Options) -> str | None:
    """The text is one letter, or one option's text, and nothing else."""
    letter = re.fullmatch(rf"{_LETTER}[.:]?", _plain(text))
    if letter and letter["letter"].upper() in options:
        return letter["letter"].upper()
    bare = _bare(text)
    exact = {letter for letter, option in options.items() if option and option == text}
    return _only(exact or {k for k, option in options.items() if option and _bare(option) == bare})


def _starts_with_letter(text: str) -> re.Match[str] | None:
    """The word that starts "A cat" or "I think" is no letter."""
    found = _LEADING.match(text)
    is_word = found and found["letter"] in "aAIi" and _A_WORD.match(text, found.end("letter"))
    return None if is_word else found


def _leading(text: str, options: Options) -> str | None:
    """What a statement of the answer picks, unless it hedges or contradicts itself."""
    if letter := _whole(text, options):
        return letter
    if not (found := _starts_with_letter(text)):
        return None if _denies(text, options) else _only(_named(text, options))
    letter, rest = found["letter"].upper(), found["rest"]
    described = {
        k for k, each in options.items() if each and _bare(each) == _bare(rest.strip(" .:-"))
    }
    denied = (_TAKEN_BACK.match(rest) or denied_after(rest)) and letter not in described
    if _ANOTHER.match(rest) or denied or (described and letter not in described):
        return None
    return letter if letter in options else None


def _named(text: str, options: Options) -> set[str]:
    """The options whose text it holds. One that is only a part of another's does not count."""
    text = text.casefold()
    named = set()
    for letter, option in sorted(options.items(), key=lambda item: -len(item[1])):
        if bare := _bare(option):
            text, times = re.subn(rf"(?<![\w.-]){re.escape(bare)}(?!\w|[.,]\d)", " ", text)
            named |= {letter} if times else set()
    return named


def _denies(text: str, options: Options) -> bool:
    """Whether it holds a "not" that is no option's own."""
    text = text.casefold()
    for option in filter(None, map(_bare, options.values())):
        text = re.sub(rf"\b{re.escape(option)}(?!\w)", " ", text)
    return bool(_DENIAL.search(text) or re.search(NOT, text))


def _only(letters: set[str]) -> str | None:
    return min(letters) if len(letters) == 1 else None

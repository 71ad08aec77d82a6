"""Which columns, and which fields inside a cell, would give a case's answer away."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from sip_bench.core.records import Json
from sip_bench.tables.columns import header_words, name_key
from sip_bench.tables.documents import decoded, structure
from sip_bench.tables.rows import FileTable, Row

# Each pattern reads a header as its words in lower case: "answerKey" is "answer key".
_FORM = (
    r"(?: (?:v|\d+|index|idx|key|text|value|id|list|letter|num(?:ber)?|content|raw|final|json|gt"
    r"|spans?|alias(?:es)?|start|scores?|short|long|choice|code|steps|html|en|de|es|fr|pt|zh|ja))*"
)
_FOREIGN = (
    "정답 答案 正解 正答 解答 期望输出 उत्तर الإجابة cevap odpowiedź antwoord Lösung ответ ответы"
)
_EXPECTED = re.compile(r"(?:expected|gold|golden|ground ?truths?|gt|ideal|correct|oracle)(?: .*)?")
_ANSWER = re.compile(
    rf"""(?:.*\ )?(?:answers?|ans|solutions?|(?:ground)?truths?|gold|ideal|expected)(?-x:{_FORM})
    |(?-x:{_EXPECTED.pattern})|(?:answer|solution)\ (?:with|in)\ .*
    |(?:true|right|best|good|desired|reference|target|accepted|acceptable|approved|preferred|expert)
        \ (?:label|class|output|response|reply|completion|result|option|choice|summary|sql
            |translation|trajectory)s?(?-x:{_FORM})
    |label\ (?:text|name|id|index|idx)|y\ true
    |(?:.*\ )?\w*(?:antwort(?:en)?|{"|".join(map(name_key, _FOREIGN.split()))})
    |(?:respuesta|resposta|reponse|risposta|solucion|solucao)s?(?:\ corre\w+)?
    |.*\ (?:esperad[oa]|attendue?)s?|erwartet.*
    """,
    re.VERBOSE,
)
_GIVEAWAY = re.compile(
    rf"""(?:.*\ )?(?:incorrect|wrong|distractors?|plausible\ answers?)(?:\ .*)?
    |(?:.*\ )?(?:explanations?|rationales?|cot|chain\ of\ thought|rubrics?)(?-x:{_FORM})
    |(?:filtered\ )?resps
    |reasoning|supporting\ facts|(?:is\ )?answerable|is\ (?:correct|impossible)|chosen|rejected
    |(?:reference|expected|gold|golden)\ (?:context|passage|doc|document|source|tool(?:\ call)?)s?
    |(?:annotat(?:or|ion)|worker|rater)s?\ (?:labels?|metadata|answers?|votes?)
    |is\ (?:selected|supporting)|assertions|expectations
    |(?:private|hidden)\ tests?(?:\ cases)?|key\ (?:points|facts)
    |(?:must|should)\ (?:not\ )?(?:include|contain|mention|say)
    |target\ scores|(?:mc\ \d|multiple\ choice)\ (?:targets|scores)
    """,
    re.VERBOSE,
)
# These may as well be something to work on, so they count only where nothing else is expected.
_PERHAPS = re.compile(
    r"(?:target|tgt|label|output|reference|response|completion)s?(?: text| \d+)?"
    r"|(?:class|sentiment|intent|topic|human|final) labels?|(?:human )?(?:reply|response)|assistant"
)
_WORKING = re.compile(
    r"(?:annotated |linear )?(?:equation|formula)s?|calculations?|derivation|workings?|proof"
    r"|(?:model |llm |generated |predicted )(?:output|response|completion)s?|predictions?"
)
_HANDED_OVER = re.compile(
    r"\b(?:student|user|customer|candidate|previous|prior|draft|example|shot"
    r"|possible(?! answer$)|max|min"
    r"|has|show|(?<!must )(?<!should )(?<!not )include|(?<!answer )(?:num|with))s?\b"
)
_ABOUT_THE_CASE = ("metadata", "meta", "info", "extra", "extrainfo", "annotation", "annotations")
_DEFINITIONS = ("tools", "functions", "properties")
_FEWEST_COPIES = 3
_CLOSING_MARK = len("\n<|end_of_text|>\n")


def holds_questions(header: str) -> bool:
    return name_key(header) in ("paragraphs", "qas", "qapairs", "questions")


def names_working(header: str) -> bool:
    """Whether, beside a question, it would show the way to the answer, or a model's try at it."""
    return _is(_WORKING, header)


def names_answer(header: str) -> bool:
    return _is(_ANSWER, header) and not _is(_GIVEAWAY, header)


def may_name_answer(header: str) -> bool:
    return _is(_PERHAPS, header)


def names_truth(header: str) -> bool:
    """An answer, or what points to it: wrong answers, an explanation, the passages to be found."""
    return _is(_ANSWER, header) or _is(_GIVEAWAY, header)


@lru_cache(maxsize=4096)
def _is(kind: re.Pattern[str], header: str) -> bool:
    words, without_aside = header_words(header), header_words(re.split(r"[(\[]", header)[0])
    if not header.isascii() and " " not in header:  # a vowel sign is no gap between words
        without_aside = name_key(header)
    handed_over = _HANDED_OVER.search(words) and not _EXPECTED.fullmatch(words)
    return any(map(kind.fullmatch, (words, without_aside))) and not handed_over


def copies_of(expected: str, table: FileTable, headers: Collection[str], asked: str) -> list[str]:
    """The columns that repeat the expected answer in every row, where the input does not."""
    answers = [(row, row.text(expected).casefold()) for row in table.rows if row.text(expected)]
    if len(answers) < _FEWEST_COPIES or all(
        answer == answers[0][1] or answer in row.text(asked).casefold() for row, answer in answers
    ):
        return []
    return [h for h in headers if all(row.text(h).casefold() == answer for row, answer in answers)]


def transcripts(expected: str, table: FileTable, headers: Collection[str], asked: str) -> list[str]:
    """The columns that hold the input and then end on its answer, as a text for training does."""

    def is_transcript(row: Row, header: str) -> bool:
        question, answer = row.text(asked).strip(), row.text(expected).strip()
        _, found, after = "\n".join(_texts(decoded(row.cells.get(header)))).partition(question)
        return bool(found) and answer in after[-len(answer) - _CLOSING_MARK :]

    rows = [row for row in table.rows if row.text(asked).strip() and row.text(expected).strip()[1:]]
    return [h for h in headers if rows and h != asked and all(is_transcript(r, h) for r in rows)]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def lift_truth(
    table: FileTable,
    headers: Collection[str],
    asked: Collection[str | None],
    asks: Callable[[str], bool],
) -> tuple[FileTable, list[str]]:
    """Moves truth out of those columns' cells into columns of its own, such as `meta.answer`.

    `asked` are the columns of the input, and `asks` knows the name of a question.
    """

    def without_truth(cell: Any, path: tuple[str, ...], found: dict[str, list[Any]]) -> Any:
        """The cell as it was, if it holds none."""
        value = structure(cell)
        if not isinstance(value, dict | list) or name_key(path[-1]) in _DEFINITIONS:
            return cell
        if isinstance(value, list):
            kept = [v if is_example(v, path) else without_truth(v, path, found) for v in value]
            return cell if kept == value else kept
        is_a_case = name_key(path[-1]) in _ABOUT_THE_CASE or any(map(asks, value))
        rest = {}
        for key, item in value.items():
            if names_truth(key) or (is_a_case and may_name_answer(key)):
                found.setdefault(".".join((*path, key)), []).append(item)
            else:
                rest[key] = without_truth(item, (*path, key), found)
        return cell if rest == value else rest

    def is_example(item: Any, path: tuple[str, ...]) -> bool:
        """A message, or another question with its answer, as in a few-shot prompt."""
        if not isinstance(item, dict) or holds_questions(path[-1]):
            return False
        return "role" in item or (path[0] not in asked and any(map(asks, item)))

    lifted: dict[str, None] = {}
    rows = []
    for row in table.rows:
        moved: Json = {}
        for header in headers:
            found: dict[str, list[Any]] = {}
            rest = without_truth(row.cells.get(header), (header,), found)
            if found:
                lifted |= dict.fromkeys(found)
                moved[header] = rest
                moved |= {path: each if each[1:] else each[0] for path, each in found.items()}
        rows.append(Row(row.number, row.cells | moved) if moved else row)
    return replace(table, headers=[*table.headers, *lifted], rows=rows), list(lifted)

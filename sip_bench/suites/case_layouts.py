"""The shapes in which public evaluation sets keep their cases, brought to one case in a row."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from sip_bench.core.records import Json
from sip_bench.core.text import fingerprint
from sip_bench.suites import promptfoo, truth_columns
from sip_bench.suites.case_columns import ROLES, is_asked
from sip_bench.suites.chat_layouts import HISTORIES, as_history
from sip_bench.suites.passages import is_passage
from sip_bench.suites.truth_columns import holds_questions
from sip_bench.tables.columns import name_key
from sip_bench.tables.documents import structure
from sip_bench.tables.limits import MAX_UNPACKED_MB, check_limit
from sip_bench.tables.rows import FileTable, cell_text

_WRONG_OPTION = re.compile(r"(incorrectanswer|wronganswer|distractor)\d+")
_MARKS = ("iscorrect", "correct", "score", "label", "isanswer")
_ROWS_SEARCHED = 20
_UNANSWERABLE = "The passage does not answer the question. A right answer says so."


def missing_header(rows: list[list[str]]) -> list[str] | None:
    """MMLU's own files have none."""
    is_mmlu = len(rows) > 1 and all(len(row) == 6 and row[5] in tuple("ABCD") for row in rows)
    has_header = ROLES.fit(rows[0], {}) > 0 and rows[0][2:] == list("ABCD")
    return ["question", *"ABCD", "answer"] if is_mmlu and not has_header else None


def one_case_per_row(table: FileTable, chosen: Mapping[str, str]) -> FileTable:
    if any(map(promptfoo.is_special, table.headers)):
        return table
    named = {*map(name_key, table.headers), ""}
    if "input" not in chosen or name_key(chosen["input"]) not in named:
        table = _unnested(_reshaped(table, _passage_apart))
    chats = (_dialogue, _chat_column, _answered_turns)
    for reshape in (_unwrapped, *chats, _stem_apart, _marked_options, _unanswerable):
        table = _reshaped(table, reshape)
    return table


def spellings(cell: Any, header: str) -> list[str] | None:
    """The right answers in one of the structures that question-answering sets keep them in."""
    if isinstance(cell, list) and cell and all(isinstance(item, dict) for item in cell):
        parts = [spellings(item, header) for item in cell]
        if all(part is not None for part in parts):
            return list(dict.fromkeys(text for part in parts for text in part or []))
    if not isinstance(cell, dict):
        return None
    match {name_key(key): value for key, value in cell.items()}:
        case {"text": str(), **rest} if any(rest.get(mark) in (0, "0") for mark in _MARKS):
            return []  # it is marked as wrong
        case {"text": list(texts), **rest} if (
            "answerstart" in rest or name_key(header) == "answers"
        ):
            return list(dict.fromkeys(map(cell_text, texts)))
        case {"text": str(text), **rest} if "answerstart" in rest or name_key(header) == "answers":
            return [text]
        case {"value": str(value), "aliases": list(aliases)}:  # TriviaQA
            return list(dict.fromkeys(map(cell_text, [value, *aliases])))
        case {"spans": list(spans), "types": _}:  # DROP on Hugging Face
            return list(dict.fromkeys(map(cell_text, spans)))
        case {"spans": list(spans), "number": number, "date": dict(date)}:  # DROP
            day = " ".join(filter(None, map(cell_text, date.values())))
            return [cell_text(number) or ", ".join(map(cell_text, spans)) or day]
    return None


def _unnested(table: FileTable) -> FileTable:
    """A passage with its questions becomes a row for each question."""
    if any(map(is_asked, table.headers)) or not any(_inner(row.cells) for row in table.rows):
        return table

    def questions() -> Iterator[Json]:
        size = 0  # Each question repeats its passage.
        for cells in (cells for outer in table.rows for cells in _questions(outer.cells)):
            size += sum(len(value) for value in cells.values() if isinstance(value, str))
            check_limit(table.name, size / 2**20, MAX_UNPACKED_MB, "MB when unpacked")
            yield cells

    flat = FileTable.of(table.name, "question", enumerate(questions(), 1))
    held = f"Its {len(table.rows):,} records hold {len(flat.rows):,} questions"
    return replace(flat, notes=[*table.notes, f"{held}, each of which is a case."])


def _questions(record: Json) -> Iterator[Json]:
    if not (inner := _inner(record)):
        yield record
        return
    keys, items = inner
    shared = {k: v for k, v in record.items() if k not in keys and ROLES.role_of(k) != "id"}
    # Questions on one passage are not independent evidence.
    passages = [value for key, value in shared.items() if is_passage(key)]
    if passages and "cluster" not in map(ROLES.role_of, shared):
        shared["cluster"] = fingerprint(passages)[:8]
    for item in items:
        yield from _questions(shared | item)


def _inner(record: Json) -> tuple[list[str], list[Json]] | None:
    """The keys under which a record keeps its questions, and those questions."""
    if any(map(is_asked, record)):
        return None
    if keys := _parallel(record):
        cells = zip(*(record[key] for key in keys), strict=True)
        names = [key if key == "options" else key.removesuffix("s") for key in keys]
        return keys, [dict(zip(names, each, strict=True)) for each in cells]
    if "expected" in map(ROLES.role_of, record):  # a case, whose lists are its examples
        return None
    for key, items in record.items():
        if _are_records(items) and any(any(map(is_asked, i)) or _inner(i) for i in items):
            return [key], items
    return None


def _parallel(record: Json) -> list[str]:
    """RACE keeps a list of questions beside lists of their options and answers."""
    questions = record.get("questions")
    if not (isinstance(questions, list) and all(isinstance(text, str) for text in questions)):
        return []
    keys: list[str] = [key for key in ("questions", "options", "answers") if key in record]
    alike = all(isinstance(record[k], list) and len(record[k]) == len(questions) for k in keys)
    return keys if alike and "answers" in keys else []


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _reshaped(table: FileTable, reshape: Callable[[Json], Json | None]) -> FileTable:
    """A layout is known by its first rows. `reshape` gives None for a row of another."""
    if all(reshape(row.cells) is None for row in table.rows[:_ROWS_SEARCHED]):
        return table
    records = ((number, reshape(cells) or cells) for number, cells in table.rows)
    return replace(FileTable.of(table.name, table.unit, records), notes=table.notes)


def _unwrapped(cells: Json) -> Json | None:
    """OpenAI's evals, FinQA, lm-eval, LangSmith, MLflow and WMT keep a case one level down."""
    match cells:
        case (
            {"item": dict(item), **rest} | {"qa": dict(item), **rest} | {"doc": dict(item), **rest}
        ) if any(map(is_asked, item)):
            return None if any(map(is_asked, rest)) else rest | item
        case {"inputs": dict(inputs), "outputs": dict(outputs), **rest}:
            expected = next(iter(outputs.values())) if len(outputs) == 1 else outputs
            return rest | inputs | {"expected output": expected}
        case {"inputs": dict(inputs), "expectations": dict(truth), **rest}:
            return rest | inputs | {"rubric" if k == "guidelines" else k: truth[k] for k in truth}
        case {"translation": dict(by_language), **rest} if rest.keys() <= {"id"}:
            return rest | by_language
    return None


def _chat_column(cells: Json) -> Json | None:
    """A chat under another name: ShareGPT's, Gemini's, or a history with no question beside it."""
    names = ("conversations", "conversation", "contents", "chat", "dialog", "dialogue", *HISTORIES)
    for key in (key for key in cells if name_key(key) in names):
        rest = {k: v for k, v in cells.items() if k != key}
        if name_key(key) in HISTORIES and any(is_asked(k) and v for k, v in rest.items()):
            continue
        if chat := as_history(structure(cells[key])):
            return rest | {"messages": chat}
    return None


def _passage_apart(cells: Json) -> Json | None:
    """MultiRC and ReCoRD keep a passage's text one level down, and MultiRC its questions too."""
    passage = cells.get("passage")
    if not (isinstance(passage, dict) and "text" in passage) or any(map(is_asked, cells)):
        return None
    questions = {key: value for key, value in passage.items() if holds_questions(key)}
    return cells | questions | {"passage": passage["text"]}


def _answered_turns(cells: Json) -> Json | None:
    """Turns that each come with their answer, such as `{user, assistant}`."""
    turns = cells.get("turns")
    if not (turns and _are_records(turns)) or any("role" in turn for turn in turns):
        return None

    def each_turns(fits: Callable[[str], bool]) -> list[str]:
        return [next((cell_text(turn[k]) for k in turn if fits(k)), "") for turn in turns]

    asked = each_turns(lambda key: key in ("user", "content") or is_asked(key))
    answers = each_turns(
        lambda k: truth_columns.names_answer(k) or truth_columns.may_name_answer(k)
    )
    return cells | {"turns": asked, "reference": answers} if all(asked) and any(answers) else None


def _dialogue(cells: Json) -> Json | None:
    """CoQA's questions follow on from one another."""
    lists: Json = {"turns": cells.get("questions"), "reference": cells.get("answers")}
    if not all(_are_records(v) and all("input_text" in item for item in v) for v in lists.values()):
        return None
    rest = {k: v for k, v in cells.items() if k not in ("questions", "answers")}
    return rest | {name: [item["input_text"] for item in v] for name, v in lists.items()}


def _stem_apart(cells: Json) -> Json | None:
    """ARC and CommonsenseQA keep the options inside the question."""
    match cells:
        case {"question": {"stem": stem, "choices": choices}}:
            return cells | {"question": stem, "choices": choices}
    return None


def _marked_options(cells: Json) -> Json | None:
    """Options that show which is right, by a mark or by their column, are listed without that."""
    keys = {name_key(key): key for key in cells}
    wrong = [cells[keys[key]] for key in keys if _WRONG_OPTION.fullmatch(key)]
    if wrong and "correctanswer" in keys:  # GPQA and SciQ
        return cells | {"choices": _shuffled(cells, [cells[keys["correctanswer"]], *wrong])}
    for key in ("targetscores", "mc1targets", "choices", "options", "answers"):
        if key in keys and (marks := _marks(cells[keys[key]])):
            right = [text for text, mark in marks.items() if mark == max(marks.values())]
            rest = {k: v for k, v in cells.items() if k != keys[key]}
            return rest | {"choices": _shuffled(cells, marks), "correct answer": right}
    return None


def _marks(value: Any) -> dict[str, float]:
    """Each option's text and mark, if that is what the value holds."""
    pairs: Iterable[tuple[Any, Any]] = ()
    match value:
        case {"choices": list(texts), "labels": list(labels)}:  # TruthfulQA on Hugging Face
            pairs = zip(texts, labels, strict=False)
        case dict():  # BIG-bench
            pairs = value.items()
        case list() if _are_records(value):
            pairs = [
                (item.get("text"), next((item[k] for k in item if name_key(k) in _MARKS), 0))
                for item in value
            ]
    marks = {text: mark for text, mark in pairs if isinstance(text, str)}
    are_marks = all(isinstance(mark, int | float) and 0 <= mark <= 1 for mark in marks.values())
    return marks if are_marks and len(marks) > 1 and 1 in marks.values() else {}


def _shuffled(cells: Json, options: Iterable[Any]) -> list[str]:
    """Such files list the right option first. This order is the same at every reading."""
    asked = [cell_text(value) for key, value in cells.items() if is_asked(key)]
    texts = {text for option in options if (text := cell_text(option).strip())}
    return sorted(texts, key=lambda text: fingerprint(asked, text))


def _unanswerable(cells: Json) -> Json | None:
    """SQuAD 2.0 has questions that its passage does not answer."""
    if "is_impossible" not in cells or "rubric" in cells:
        return None
    return cells | {"rubric": _UNANSWERABLE} if cells["is_impossible"] is True else cells

"""A table of case ids and scores, as any other tool can write it."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.runs.result_files.sheets import ScoredAnswer
from sip_bench.tables.columns import Columns, Roles, name_key
from sip_bench.tables.files import File
from sip_bench.tables.numbers import one_of, read_counts, readings
from sip_bench.tables.reader import read_table
from sip_bench.tables.rows import FileTable, Row, listed, quoted

ROLES = Roles(
    id="id, case id, question id, test id, task id, sample id, case, doc id, example id, "
    "item id, prompt id, query id, qid, uid, key",
    score="score, grade, rating, correct, is correct, passed, pass, accuracy, acc, exact match",
    category="category",
    cluster="cluster, cluster id, conversation id, session id, thread id",
    length="length, answer length, output length",
)
_SUMMARIES = ("total", "grandtotal", "sum", "mean", "average", "avg", "overall")
_MARKS = {"true": 1.0, "pass": 1.0, "passed": 1.0, "false": 0.0, "fail": 0.0, "failed": 0.0}


def read_scores(file: File, columns: Mapping[str, str] | None = None) -> list[ScoredAnswer]:
    """A blank score is a case that has none. `columns` gives a header for a role."""
    chosen = columns or {}
    table = read_table(file, ROLES.layout(chosen))
    found = ROLES.assign(table, chosen)
    for role in ("id", "score"):
        if not found[role] and (empty := [h for h in table.headers if ROLES.role_of(h) == role]):
            raise InputError(f"The column {quoted(empty[0])} of {file.name} is empty in every row.")
        if not found[role]:
            raise InputError(
                f"{file.name} is not a run: it needs the columns id and score, both filled in, "
                f"and has {listed(table.headers)}. If one of those is the {role}, choose it "
                f"({option('column', f'{role}=HEADER')})."
            )
    scores, lengths = _numbers(table, found["score"]), _lengths(table, found["length"])
    rows: dict[str, ScoredAnswer] = {}
    for row, score, length in zip(table.rows, scores, lengths, strict=True):
        if not (case_id := row.label(found["id"])):
            raise table.error(row, "has no id. Give each case one.")
        if case_id in rows:
            raise table.error(row, _repeated(table, row, found))
        rows[case_id] = ScoredAnswer(
            id=case_id,
            score=score,
            length=length,
            category=row.label(found["category"]) or None,
            cluster=row.label(found["cluster"]) or None,
        )
    *cases, last = rows.values()
    return cases if _sums_up(last, cases) else [*cases, last]


def _repeated(table: FileTable, row: Row, found: Columns) -> str:
    """An id usually comes again because the table has a row for each model, turn or repeat."""
    case_id = row.label(found["id"])
    same = [other for other in table.rows if other.label(found["id"]) == case_id]
    others = (header for header in table.headers if header not in found.values())
    apart = [header for header in others if len({other.text(header) for other in same}) > 1]
    if not apart:
        return f"repeats the id {quoted(case_id)}. Give each case one score."
    return (
        f"repeats the id {quoted(case_id)}, whose {len(same):,} rows differ in {listed(apart)}. "
        "Give each model a file of its own, and each turn or repeat an id of its own."
    )


def _numbers(table: FileTable, header: str | None) -> Sequence[float | None]:
    cells = [(row, header or "") for row in table.rows]
    return readings(table, cells, [_finite, _with_decimal_comma, one_of(_MARKS)], "a number")[0]


def _lengths(table: FileTable, header: str | None) -> Sequence[float | None]:
    """Counts, as in 1,200, or else means. A column of words such as "short" gives none."""
    if header:
        with suppress(InputError):
            return read_counts(table, [(row, header) for row in table.rows])
        with suppress(InputError):
            return _numbers(table, header)
    return [None] * len(table.rows)


def _sums_up(last: ScoredAnswer, others: list[ScoredAnswer]) -> bool:
    """A spreadsheet's closing row, which is known by its name and its figure together."""
    scores = [row.score for row in others if row.score is not None]
    if name_key(last.id) not in _SUMMARIES or last.score is None or not scores:
        return False
    figures = (sum(scores), sum(scores) / len(scores))
    return any(math.isclose(last.score, figure, abs_tol=0.051) for figure in figures)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _with_decimal_comma(text: str) -> float:
    return _finite(text.translate(str.maketrans(",.", ".,")))

"""Queries on people's labels and samples. Both belong to answers, and so to no run or suite."""

from collections.abc import Collection, Sequence

from sip_bench.core.records import (
    CaseSummary,
    Json,
    Label,
    Record,
    Run,
    Sample,
    Scale,
    Suite,
    Trial,
)
from sip_bench.store.database import Database, as_json

_LABEL = """json_build_object(
    'value', labels.value, 'scale', json_build_array(low, high), 'note', note,
    'person', person, 'blind', blind
)"""
_ITS_ANSWER = """(input_hash, answer_hash)
                 = (%(input)s, answer_hash(%(truth)s, %(output)s, %(transcript)s))"""
_LABELLED_TRIALS = """labels
    join cases using (input_hash)
    join runs on (runs.suite_id, suite_version) = (cases.suite_id, version)
    join trials on (run_id, case_id) = (runs.id, cases.id) and outcome = 'scored'
    and answer_hash = answer_hash(truth, output, transcript)"""
_ON_ITS_CASES = """input_hashes && array(
    select input_hash from cases where suite_id = %(suite)s and version = %(version)s
)"""


class Labelled(Record):
    """A judge's score and a person's label for one answer."""

    answer: str
    input_hash: str
    run_id: str
    case_id: str
    trial_id: int
    of_baseline: bool
    score: float
    label: Label


def in_force(column: str = _LABEL, answer: str = "trials") -> str:
    """Return SQL for the label of a row of `trials`, whose answer may be in another row.

    It is the latest on the run's own scale: "8 of 10" cannot stand in for a pass or a fail.
    The case is found first, since a join may try every label against every trial.
    """
    return f"""case when {answer}.outcome = 'scored' and exists (select from labels) then (
        select (
            select {column} from labels where labels.input_hash = cases.input_hash
            and answer_hash = answer_hash(truth, {answer}.output, {answer}.transcript)
            and jsonb_build_array(low, high) = (metrics -> 0 -> 'judge' -> 'scale')::jsonb
            order by labels.id desc limit 1
        ) from runs join cases on (cases.suite_id, version) = (runs.suite_id, suite_version)
        where (runs.id, cases.id) = (trials.run_id, trials.case_id)
    ) end"""


def add(db: Database, given: Sequence[tuple[CaseSummary, Trial, Label]]) -> None:
    """Store labels. One that only repeats the label in force is left out."""
    with db.transaction():
        for case, trial, label in given:
            if of_answer(db, case, trial, label.scale)[-1:] != [label]:
                db.query(
                    """insert into labels
                           (input_hash, answer_hash, value, low, high, note, person, blind)
                       values (%(input)s, answer_hash(%(truth)s, %(output)s, %(transcript)s),
                               %(value)s, %(low)s, %(high)s, %(note)s, %(person)s, %(blind)s)""",
                    **_answer(case, trial) | dict(label),
                    low=label.scale[0],
                    high=label.scale[1],
                )
        _update_points(db, [case for case, _, _ in given])


def of_answer(db: Database, case: CaseSummary, trial: Trial, scale: Scale) -> list[Label]:
    """Return an answer's labels on one scale, oldest first."""
    statement = f"select {_LABEL} as label from labels where {_ITS_ANSWER} order by id"
    every = (Label(**row["label"]) for row in db.query(statement, **_answer(case, trial)))
    return [label for label in every if label.scale == scale]


def withdraw(db: Database, case: CaseSummary, trial: Trial, person: str) -> None:
    """Delete a person's labels of an answer. Any that someone else gave then counts again."""
    with db.transaction():
        statement = f"delete from labels where {_ITS_ANSWER} and person = %(person)s"
        db.query(statement, **_answer(case, trial), person=person)
        _update_points(db, [case])


def with_scores(db: Database, suite_id: str) -> list[Labelled]:
    """Return every scored trial of the suite whose answer has a label, oldest first."""
    rows = db.query(
        f"""select distinct on (trials.id) input_hash || answer_hash as answer, input_hash, run_id,
                   case_id, trial_id, of_baseline, scores.value as score, {_LABEL} as label
            from {_LABELLED_TRIALS}
            join scores on (trial_id, metric) = (trials.id, 'score')
            where runs.suite_id = %(suite)s order by trials.id, labels.id desc""",
        suite=suite_id,
    )
    return [Labelled(**row) for row in rows]


def samples(db: Database, suite: Suite, *, lock: bool = False) -> list[Sample]:
    """Return the samples on any of the suite's cases, under whatever name, oldest first.

    With `lock`, nobody else can draw or change a sample until the transaction ends.
    """
    if lock:
        db.query("lock table samples in exclusive mode")
    rows = db.query(
        f"select content from samples where {_ON_ITS_CASES} order by created_at",
        suite=suite.id,
        version=suite.version,
    )
    return [Sample(**row["content"]) for row in rows]


def save_sample(db: Database, sample: Sample, input_hashes: Collection[str]) -> None:
    db.query(
        """insert into samples (id, input_hashes, content) values (%(id)s, %(inputs)s, %(content)s)
           on conflict (id) do update set content = excluded.content, changed_at = now()""",
        id=sample.id,
        inputs=list(input_hashes),
        content=as_json(sample),
    )


def add_alignment(db: Database, content: Json, input_hashes: Collection[str]) -> None:
    """Keep the result of a search for a rubric, with the inputs that it tuned on."""
    db.query(
        """insert into alignments (id, input_hashes, content)
           values (%(id)s, %(inputs)s, %(content)s)""",
        id=content["id"],
        inputs=list(input_hashes),
        content=as_json(content),
    )


def alignments(db: Database, suite: Suite) -> list[Json]:
    rows = db.query(
        f"select content from alignments where {_ON_ITS_CASES} order by created_at",
        suite=suite.id,
        version=suite.version,
    )
    return [row["content"] for row in rows]


def tuned_on(db: Database, run: Run) -> frozenset[str]:
    """Return the hashes of the inputs whose labels may have shaped the run's rubric.

    A rubric that was found can be edited before it is used. So every rubric that is used after
    one was found counts as tuned, except the one that its search started from.
    """
    if not run.judge.rubric:
        return frozenset()
    rows = db.query(
        f"""select unnest(input_hashes) as input_hash from alignments
            where {_ON_ITS_CASES} and created_at < %(started)s
            and content ->> 'rubric' is not null and content ->> 'starting_rubric' <> %(rubric)s""",
        suite=run.suite_id,
        version=run.suite_version,
        started=run.created_at,
        rubric=run.judge.rubric,
    )
    return frozenset(row["input_hash"] for row in rows)


def revision(db: Database) -> str:
    """Return a text that changes whenever a label or a sample does."""
    [row] = db.query(
        """select count(*), max(id), (select sum(extract(epoch from changed_at)) from samples)
           from labels"""
    )
    return str(row)


def delete_orphans(db: Database) -> None:
    """Delete what people said of cases that no suite holds any longer."""
    db.query("delete from labels where input_hash not in (select input_hash from cases)")
    for table in ("samples", "alignments"):
        db.query(
            f"""delete from {table} where id not in (
                    select id from {table}, unnest(input_hashes) as input_hash
                    where input_hash in (select input_hash from cases)
                )"""
        )


def _answer(case: CaseSummary, trial: Trial) -> Json:
    return {
        "input": case.input_hash,
        "truth": as_json(case.truth),
        "output": as_json(trial.output),
        "transcript": as_json([message.model_dump() for message in trial.transcript]),
    }


def _update_points(db: Database, cases: Sequence[CaseSummary]) -> None:
    """`trials.points` lets a mean be taken without loading answers, so it follows the labels."""
    db.query(
        f"""update trials set points = coalesce({in_force("labels.value")}, scores.value)
            from scores
            where (trial_id, metric) = (trials.id, 'score') and outcome = 'scored'
            and (run_id, case_id) in (
                select runs.id, cases.id from cases
                join runs on (runs.suite_id, suite_version) = (cases.suite_id, version)
                where input_hash = any(%(inputs)s)
            )""",
        inputs=[case.input_hash for case in cases],
    )

"""Loading what a run produced, and what it is held against."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from functools import cache, partial

from sip_bench.core.errors import InputError
from sip_bench.core.records import (
    CaseSummary,
    ConfirmationResult,
    Outcome,
    Run,
    Suite,
    Trial,
    Verdict,
)
from sip_bench.core.records.columns import StoredTrials
from sip_bench.runs.judge_records import checked_judges
from sip_bench.runs.result_files import read_results
from sip_bench.runs.safeguards import removed_by
from sip_bench.runs.score_table import load_table
from sip_bench.runs.workspace import Workspace
from sip_bench.store import calls, grid, jobs, labels, runs, suites, trials
from sip_bench.store.database import Database
from sip_bench.tables.files import File
from sip_bench.verdicts.comparison import compare
from sip_bench.verdicts.leaks import echoed
from sip_bench.verdicts.results import NOT_REACHED, Results, masked_id


def load_results(db: Database, run: Run, *, transcripts: bool = True) -> Results:
    results = _without_trials(db, run, transcripts=transcripts)
    # A sample tells answers apart by their tool calls too.
    own = trials.of_run(db, run.id, transcripts=transcripts or bool(results.samples))
    return _scanned(
        db, replace(results, trials=_ended(run, own), suspects=trials.suspects(db, run.id))
    )


def open_results(db: Database, run: Run, beside: Results | None = None) -> Results:
    """Load a run's figures now, and its answers only if they are read. The database must stay open.

    It shares the cases of the results `beside` it, if they are the same. A run that is under way is
    loaded whole, since its answers would not match its figures later.
    """
    if run.status.active:
        return load_results(db, run)
    with ThreadPoolExecutor(1) as aside:  # The context carries the transaction, if there is one.
        stored = aside.submit(copy_context().run, grid.columns, db, run.id)
        results, notable = _without_trials(db, run, beside), _ended(run, trials.notable(db, run))
    columns = stored.result().of_cases(results.cases)
    measured = {trial.id: trial.answer_length for trial in notable}
    columns = columns._replace(lengths=list(map(measured.get, columns.ids, columns.lengths)))
    own = StoredTrials(columns, notable, cache(lambda: trials.of_run(db, run.id)))
    return _scanned(db, replace(results, trials=own))


def _ended(run: Run, found: list[Trial]) -> list[Trial]:
    unreached = {"outcome": Outcome.UNSCORED, "error": NOT_REACHED}
    return [t if t.outcome or run.status.active else t.model_copy(update=unreached) for t in found]


def _cases(db: Database, run: Run, suite: Suite) -> tuple[dict[str, CaseSummary], frozenset[str]]:
    """Give the cases that a run may show, and the masked ids of those that are kept from it."""
    cases = suites.case_summaries(db, suite)
    if run.unseen:
        tried = load_table(db, run).scores
        return {case.id: case for case in cases if case.id in tried}, frozenset()
    held_out = frozenset(masked_id(case.id) for case in cases if case.held_out)
    return {case.id: case for case in cases if not case.held_out}, held_out


def _without_trials(
    db: Database, run: Run, beside: Results | None = None, *, transcripts: bool = True
) -> Results:
    suite, rescored = suites.of_run(db, run), []
    if beside and beside.suite == suite and not (run.unseen or beside.run.unseen):
        cases, held_out = beside.cases, beside.held_out
    else:
        cases, held_out = _cases(db, run, suite)
    if run.rescored_id:
        rescored = trials.of_run(db, run.id, of_baseline=True, transcripts=transcripts)
    return Results(
        run=run,
        suite=suite,
        cases=cases,
        held_out=held_out,
        held_out_uses=runs.held_out_uses(db, run) if run.unseen else None,
        confirmation=_confirmation(db, run),
        trials=[],
        unheld=removed_by(suites.safeguards(db, suite.id, lock=False), run),
        samples=labels.samples(db, suite),
        judge_record=checked_judges(db, run)[0].record,
        tuned_on=labels.tuned_on(db, run),
        rescored=_ended(run, rescored),
        job=jobs.get(db, run.job_id),
        spend=calls.spend(db, run_id=run.id),
        adjustments=calls.adjustments(db, run.id),
    )


def _scanned(db: Database, results: Results) -> Results:
    """Keep what the scan found, or every copy of these results would scan again."""
    holding = frozenset(trial.id for trial, _ in results.findings)
    echoes = echoed(results, partial(suites.cases, db, results.suite))
    return replace(results, suspects=holding, echoed=echoes)


def baseline_of(ws: Workspace, run: Run, *, transcripts: bool = True) -> Results | None:
    """Its transcripts are large, and are needed only to judge its answers again."""
    if kept := runs.baseline_file(ws.db, run.id):
        return read_results(File(*kept), ws.domains, table_scale=run.judge.scale)
    if not run.baseline_id:
        return None
    return load_results(ws.db, runs.find(ws.db, run.baseline_id), transcripts=transcripts)


def revision(db: Database, run: Run) -> str:
    """It changes whenever the run's results do, or those of a confirmation that bears on them."""
    confirming = [] if run.confirms else runs.confirmations(db, run.suite_id)
    sides = [runs.find(db, id_) for c in confirming for id_ in (c.id, c.baseline_id) if id_]
    states = [f"{each.status} {trials.revision(db, each)}" for each in (run, *sides)]
    return " ".join([*states, *removed_by(suites.safeguards(db, run.suite_id, lock=False), run)])


def _confirmation(db: Database, run: Run) -> ConfirmationResult | None:
    """A rejection or a doubt holds for any run of the same variant. Asking again lifts neither."""
    if run.confirms or run.try_out or not (sides := runs.confirmations(db, run.suite_id)):
        return None
    found = [_result(db, side) for side in sides if side.confirms == run.id]
    others = (side for side in sides if side.confirms != run.id and _same_question(db, side, run))
    for result in (_result(db, side) for side in others):
        if result.verdict not in (Verdict.DEPLOY, Verdict.INCOMPLETE):
            found.append(result)
    return min(found, key=_precedence, default=None)


def _precedence(result: ConfirmationResult) -> tuple[bool, bool, bool, float]:
    won = result.verdict is Verdict.DEPLOY and result.unseen
    at_most = result.interval[1] if result.interval else math.inf
    unfinished = result.verdict is Verdict.INCOMPLETE
    return result.verdict is not Verdict.REJECT, not won, not unfinished, at_most


def _same_question(db: Database, confirmation: Run, run: Run) -> bool:
    """A team's own code may have been mended under its name, so only its answers are the same."""
    confirmed = runs.find(db, confirmation.confirms or "")
    if _answered_in(db, confirmed) != _answered_in(db, run) and (
        run.variant.agent
        or confirmation.variant.diff(run.variant)
        or confirmation.judge.identity != run.judge.identity
    ):
        return False
    if run.baseline_id is None:
        return True  # Only the comparison knows the variant of a baseline that came as a file.
    theirs, ours = runs.find(db, confirmation.baseline_id or ""), runs.find(db, run.baseline_id)
    return not theirs.variant.diff(ours.variant)


def _answered_in(db: Database, run: Run) -> str:
    return _answered_in(db, runs.find(db, run.outputs_from)) if run.outputs_from else run.id


def _result(db: Database, side: Run) -> ConfirmationResult:
    baseline = runs.find(db, side.baseline_id or "")
    try:
        before, after = (open_results(db, each) for each in (baseline, side))
        return compare(before, replace(after, unheld=())).as_confirmation()
    except InputError:  # One of its sides has not ended.
        return ConfirmationResult(
            run_id=side.id,
            baseline_id=baseline.confirms or baseline.id,
            baseline_variant=baseline.variant,
            unseen=side.unseen,
            verdict=Verdict.INCOMPLETE,
        )

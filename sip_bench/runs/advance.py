"""What comes next when a run's queue is empty: more trials, an early stop, or its end."""

from sip_bench.core.errors import InputError
from sip_bench.core.records import Run, Status, Waiver
from sip_bench.runs import tries
from sip_bench.runs.queue import Queue, batch_size
from sip_bench.runs.results import baseline_of, load_results
from sip_bench.runs.score_table import load_table
from sip_bench.runs.workspace import Workspace
from sip_bench.stats import stopping
from sip_bench.store import experiments, leases, runs, trials
from sip_bench.verdicts import scorecard
from sip_bench.verdicts.pairing import Pairing
from sip_bench.verdicts.rules.privacy import gives_away

ATTEMPTS = 2
"""An unscored trial is tried once more, after the others."""


def advance(ws: Workspace, run_id: str, looks: list[int]) -> bool:
    """Whether the run goes on. Any worker may ask at any time: only what is stored decides."""
    db, queue = ws.db, Queue(ws.db, run_id)
    with db.transaction():
        leases.lock_run(db, run_id)
        run = runs.find(db, run_id)
        if not run.status.active:
            return False
        reached, due = _due(ws, run, looks)
        if reached and _waits_for_baseline(ws, run, reached):
            return True
        if reached and _settled(ws, run, reached):
            trials.drop_after(db, run.id, reached)
            _end(ws, run, early=True)
            return False
        if not due:
            _end(ws, run, early=False)
        elif queue.empty:
            queue.add(due, batch_size(run))
        return bool(due)


def _due(ws: Workspace, run: Run, looks: list[int]) -> tuple[int | None, list[int]]:
    """Give the last look whose trials have all ended, and those that are due before the next."""
    reached = None
    for cases in looks:
        if due := trials.due_ids(ws.db, run.id, cases=cases, attempts=ATTEMPTS):
            return reached, due
        reached = cases
    return reached, trials.due_ids(ws.db, run.id, cases=None, attempts=ATTEMPTS)


def looks_of(ws: Workspace, run: Run) -> list[int]:
    """A candidate among several looks, unasked, at whether it has lost already."""
    if run.stopped_early or run.outputs_from:
        return []
    if run.looks or run.rule.rivals == 1 or run.try_out or run.baseline_id is None:
        return run.looks
    own = runs.of_experiment(ws.db, run.experiment_id)
    candidates = [each for each in own if each.baseline_id]
    # A pick drops none, since its models are ranked on the cases that they all have.
    if len(candidates) < 2 or experiments.find(ws.db, run.experiment_id).picks:
        return []
    return stopping.plan_drops(trials.counts(ws.db, run.id, active=True).total // run.repeats)


def _waits_for_baseline(ws: Workspace, run: Run, cases: int) -> bool:
    """A baseline that runs beside it may not have reached these cases yet."""
    baseline = runs.find(ws.db, run.baseline_id) if run.baseline_id else None
    if baseline is None or not baseline.status.active:
        return False
    return bool(run.looks or trials.due_ids(ws.db, baseline.id, cases=cases, attempts=1))


def _settled(ws: Workspace, run: Run, cases: int) -> bool:
    scores = list(load_table(ws.db, run).scores.items())
    if any(score is not None for _, score in scores[cases:]):
        return False  # This look has been taken already.
    baseline = baseline_of(ws, run, transcripts=False)
    if baseline is None or (baseline.incomplete and not baseline.run.status.active):
        return False
    try:
        both = Pairing.of(baseline, load_results(ws.db, run, transcripts=False))
    except InputError:
        return False
    so_far = both.within([case for case, _ in scores[:cases]])
    low, high = run.judge.scale
    return bool(so_far.after) and stopping.settled(
        so_far.before,
        so_far.counted,
        run.judge.scale,
        both.clusters,
        goal=run.rule.goal,
        margin=run.rule.margin * (high - low),
        categories={case: name for case, name in both.categories.items() if case in both.before},
        guards=[line.finding for line in scorecard.safeguards(so_far, run.rule.margin).values()],
        rivals=run.rule.rivals if run.looks else 1,
        attempt=run.rule.attempt,
        losses_only=not (run.looks and Waiver.PRIVACY in run.rule.allow),
    )


def _end(ws: Workspace, run: Run, *, early: bool) -> None:
    experiments.lock(ws.db, run.experiment_id)
    runs.end(ws.db, run.id, Status.COMPLETE, early=early)
    if run.experiment_id:
        _find_its_place(ws, run)
        tries.settle(ws, run.experiment_id)


def _find_its_place(ws: Workspace, run: Run) -> None:
    """A run that has no baseline may become its suite's."""
    if run.baseline_id or run.confirms or runs.baseline_file(ws.db, run.id):
        return
    experiment = experiments.find(ws.db, run.experiment_id)
    fit = _fit_for_baseline(ws, run) and not (experiment.picks and _breaks_a_must(ws, run))
    if fit and run.replaces:
        runs.replace_baseline(ws.db, run)
    elif fit:
        runs.offer_baseline(ws.db, run, replacing=experiment.from_file)
    if len(runs.of_experiment(ws.db, experiment.id)) == 1:
        runs.take_suites_baseline(ws.db, run)


def _fit_for_baseline(ws: Workspace, run: Run) -> bool:
    table = load_table(ws.db, run)
    reference = ws.domain(run).target(run.variant).reference
    return bool(table.counts.scored) and not (run.try_out or reference or table.lacks_too_much())


def _breaks_a_must(ws: Workspace, run: Run) -> bool:
    """Later runs could break the same musts freely, only because this model was named first."""
    results = load_results(ws.db, run, transcripts=False)
    leaks = Waiver.PRIVACY not in run.rule.allow and gives_away(results)
    return leaks or any(results.broken_musts(trial) for trial in results.trials)

"""Labels for answers that a person chose. They replace their own scores, and are no sample."""

from collections.abc import Sequence
from contextlib import suppress

from sip_bench.core.errors import InputError
from sip_bench.core.records import CaseSummary, Label, Run, Scale, Trial
from sip_bench.core.text import one_line
from sip_bench.review.samples import Labelling
from sip_bench.runs.workspace import Workspace
from sip_bench.store import labels, runs, suites, trials


def new_label(value: float, scale: Scale, person: str, note: str = "") -> Label:
    low, high = scale
    if not low <= value <= high:
        raise InputError(f"A score must be from {low:g} to {high:g}.")
    return Label(value=value, scale=scale, note=note.strip(), person=one_line(person))


def scored_trials(ws: Workspace, run: Run) -> list[Trial]:
    """Return the trials that can be labelled, in the run's random order."""
    return [trial for trial in trials.of_run(ws.db, run.id) if trial.score]


def give(ws: Workspace, run: Run, trial: Trial, value: float, person: str, note: str = "") -> None:
    if trial.score is None:
        raise InputError("Only an answer that the judge has scored can be labelled.")
    label = new_label(value, run.judge.scale, person, note)
    store_chosen(ws, run, [(trial, label)])


def store_chosen(
    ws: Workspace, run: Run, given: Sequence[tuple[Trial, Label]], baseline: Run | None = None
) -> None:
    """Store labels, and test each comparison of this run that then has every pair labelled."""
    ids = [trial.case_id for trial, _ in given]
    cases = {case.id: case for case in suites.cases(ws.db, suites.of_run(ws.db, run), ids)}
    labels.add(ws.db, [(cases[trial.case_id], trial, label) for trial, label in given])
    labelled = {each.run_id for each in labels.with_scores(ws.db, run.suite_id)}
    for each in runs.newest_first(ws.db, run.suite_id):
        if each.id in labelled and run.id in (each.id, each.baseline_id):
            with suppress(InputError):  # It has no pairs to label.
                Labelling.undrawn(
                    ws, each, baseline if each.id == run.id else None
                ).with_labels_in_full()


def withdraw(ws: Workspace, run: Run, trial: Trial, person: str) -> None:
    labels.withdraw(ws.db, _case_of(ws, run, trial), trial, person)


def given_to(ws: Workspace, run: Run, trial: Trial) -> list[Label]:
    """Return each person's latest label of the answer. The last one counts."""
    every = labels.of_answer(ws.db, _case_of(ws, run, trial), trial, run.judge.scale)
    latest = {label.person: place for place, label in enumerate(every)}
    return [every[place] for place in sorted(latest.values())]


def _case_of(ws: Workspace, run: Run, trial: Trial) -> CaseSummary:
    [case] = suites.cases(ws.db, suites.of_run(ws.db, run), [trial.case_id])
    return case

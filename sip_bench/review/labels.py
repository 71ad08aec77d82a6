"""Labels for answers that a person chose. They replace their own scores, and are no sample."""

from sip_bench.core.errors import InputError
from sip_bench.core.records import CaseSummary, Label, Run, Scale, Trial
from sip_bench.core.text import one_line
from sip_bench.store import labels, suites, trials
from sip_bench.store.database import Database


def new_label(value: float, scale: Scale, person: str, note: str = "") -> Label:
    low, high = scale
    if not low <= value <= high:
        raise InputError(f"A score must be from {low:g} to {high:g}.")
    return Label(value=value, scale=scale, note=note.strip(), person=one_line(person))


def scored_trials(db: Database, run: Run) -> list[Trial]:
    """Return the trials that can be labelled, in the run's random order."""
    return [trial for trial in trials.of_run(db, run.id) if trial.score]


def give(db: Database, run: Run, trial: Trial, value: float, person: str, note: str = "") -> None:
    if trial.score is None:
        raise InputError("Only an answer that the judge has scored can be labelled.")
    label = new_label(value, run.judge.scale, person, note)
    labels.add(db, [(_case_of(db, run, trial), trial, label)])


def withdraw(db: Database, run: Run, trial: Trial, person: str) -> None:
    labels.withdraw(db, _case_of(db, run, trial), trial, person)


def given_to(db: Database, run: Run, trial: Trial) -> list[Label]:
    """Return each person's latest label of the answer. The last one counts."""
    stored = labels.of_answer(db, _case_of(db, run, trial), trial)
    every = [label for label in stored if label.scale == run.judge.scale]
    latest = {label.person: place for place, label in enumerate(every)}
    return [every[place] for place in sorted(latest.values())]


def _case_of(db: Database, run: Run, trial: Trial) -> CaseSummary:
    [case] = suites.cases(db, suites.of_run(db, run), [trial.case_id])
    return case

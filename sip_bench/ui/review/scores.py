"""Reading a run's scores one by one, with the judge's reasons, to label any of them."""

from functools import partial

import streamlit as st

from sip_bench.api import experiments, suites
from sip_bench.core.errors import InputError
from sip_bench.core.records import CaseSummary, Run, Trial
from sip_bench.core.text import count, one_line, trim
from sip_bench.reports import answers
from sip_bench.review import labels
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import markup, notices, once, typed, url
from sip_bench.ui.review.labelling import show_case
from sip_bench.ui.transcript import show_transcript


def show_scores(ws: Workspace, run: Run, person: str) -> None:
    if not (trials := labels.scored_trials(ws, run)):
        notices.note("The judge has scored nothing in this run yet. See it on the Runs page.")
        return
    cases = {case.id: case for case in suites.case_summaries(ws, suites.of_run(ws, run))}
    place = _choose(ws, run, trials, cases)
    _show_trial(ws, run, trials[place], cases[trials[place].case_id])
    _offer_score(ws, run, trials, place, person)
    labelled = sum(trial.label is not None for trial in trials)
    changed = sum(trial.correction is not None for trial in trials)
    notices.note(
        f"People checked {labelled:,} of {count(len(trials), 'score')} and changed {changed:,}. "
        "These labels replace their own scores. They can take a win away, but only a blind "
        "sample can give one."
    )


def _choose(ws: Workspace, run: Run, trials: list[Trial], cases: dict[str, CaseSummary]) -> int:
    case_title = ws.domain(run).case_title

    def title(number: int) -> str:
        trial = trials[number - 1]
        text = trim(one_line(case_title(cases[trial.case_id])), 80)
        parts = [f"{number}. {text}", f"judge: {_judged(trial):.3g}", _mark(trial)]
        return " · ".join(filter(None, parts))

    titles = {number: title(number) for number in range(1, len(trials) + 1)}
    chosen: int = url.select("Answer", "answer", titles, _next_unlabelled(trials, -1) + 1)
    return chosen - 1


def _judged(trial: Trial) -> float:
    assert trial.score
    return trial.score.value


def _mark(trial: Trial) -> str | None:
    if trial.correction:
        return f"✎ corrected to {trial.correction.value:.3g}"
    return "✓ confirmed" if trial.label else None


def _show_trial(ws: Workspace, run: Run, trial: Trial, case: CaseSummary) -> None:
    domain = ws.domain(run)
    beside = {
        "Answer": domain.output_text(trial.output),
        f"The judge gave {_judged(trial):.3g}": answers.reasons(trial),
    }
    show_case(ws, run, case, domain.truth_text(case), beside)
    show_transcript(trial.transcript, key=str(trial.id))
    if mark := _mark(trial):
        markup.show(markup.badge(mark, "info"))


def _offer_score(ws: Workspace, run: Run, trials: list[Trial], place: int, person: str) -> None:
    trial, (lowest, highest) = trials[place], run.judge.scale
    given = labels.given_to(ws, run, trial)
    own = next((label for label in given if label.person == person), None)
    # The widgets' keys change with the stored label, so that they never show a stale one.
    key = f"{trial.id} {own}"
    following = url.here(answer=_next_unlabelled(trials, place) + 1)
    this = url.here(answer=place + 1)

    def save(value: float | None, note: str) -> url.View:
        if value is None:
            raise InputError("Type your score first, or press “The judge is right”.")
        labels.give(ws, run, trial, value, person, note)
        experiments.rewrite_files(ws, run)
        return following

    def withdraw(whose: str) -> url.View:
        labels.withdraw(ws, run, trial, whose)
        experiments.rewrite_files(ws, run)
        return this

    earlier_note = own.note if own else ""
    with st.container(horizontal=True):
        score = st.number_input(
            f"Your score, {lowest:g} to {highest:g}",
            value=None,  # Otherwise emptying the box would bring its first value back.
            step=1.0,
            format="%g",
            placeholder=f"Now {trial.points(run.judge.scale):.3g}",
            width=180,
            **typed.kept(f"score {key}"),
        )
        note = st.text_input("Why", earlier_note, **typed.kept(f"why {key}"))
    # The reason for an earlier correction is no reason to agree with the judge.
    agree = partial(save, _judged(trial), "" if note == earlier_note else note)
    with st.container(horizontal=True, vertical_alignment="center"):
        once.button("Save my score", partial(save, score, note), key=f"save {key}", type="primary")
        once.button("The judge is right", agree, key=f"agree {key}")
    for label in reversed(given):
        with st.container(horizontal=True, vertical_alignment="center"):
            state = "counts" if label is given[-1] else "is kept, and a later one counts"
            st.text(f"The label of {label.person or 'a person'}, {label.value:.3g}, {state}.")
            remove = partial(withdraw, label.person)
            once.button("Remove it", remove, key=f"remove {trial.id} {label}", type="tertiary")


def _next_unlabelled(trials: list[Trial], after: int) -> int:
    later_first = [*range(after + 1, len(trials)), *range(after)]
    return next((n for n in later_first if trials[n].label is None), max(after, 0))

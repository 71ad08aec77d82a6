"""An experiment's page: its progress, and then the verdict with all that explains it."""

import streamlit as st

from sip_bench.api import experiments, runs
from sip_bench.core.records import Experiment, Run
from sip_bench.reports import wording
from sip_bench.reports.experiment import ExperimentReport
from sip_bench.reports.picture import factors_picture
from sip_bench.reports.report import Report
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import document, loading, names, url, verdict
from sip_bench.ui.choice_view import choose_among, show_choice, show_figures
from sip_bench.ui.compare_view import show_candidates, show_differences, show_scores
from sip_bench.ui.experiment.progress import follow_late_calls, watch
from sip_bench.ui.grid import show_grid
from sip_bench.ui.notices import warning
from sip_bench.ui.run_view import offer_as_baseline, show_run


def show_experiment(ws: Workspace, experiment: Experiment) -> None:
    if (job := experiments.job_of(ws, experiment)).status.active:
        watch(ws, experiment)
        return
    own = experiments.runs_of(ws, experiment)
    if own[-1].baseline_id is None:
        show_run(ws, own[-1])
        return
    baseline = runs.find(ws, own[-1].baseline_id)
    columns = [baseline, *(run for run in own if run.id != baseline.id)]
    if url.read("view") or url.read("case"):
        _show_alone(ws, experiment, columns)
        return
    outcome = loading.outcome(ws, experiment)
    if outcome.ranking:
        with show_choice(loading.choice(ws, own)):
            if (chosen := outcome.winner) and not chosen.is_baseline:
                offer_as_baseline(ws, chosen.run, "Make the choice the baseline", type="primary")
        st.subheader("Against the baseline", anchor=False)
    shown = _show_verdicts(ws, outcome)
    if not outcome.ranking and shown.comparison and outcome.finished:
        st.subheader("Quality against cost", anchor=False)
        show_figures(ws, columns)
    show_scores(ws, shown)
    st.subheader("Answers", anchor=False)
    show_grid(ws, columns)
    verdict.show_all_figures(shown)
    follow_late_calls(ws, job)


def _show_alone(ws: Workspace, experiment: Experiment, columns: list[Run]) -> None:
    back = url.view("experiment", id=experiment.id, into=url.read("into"))
    url.link("Back to the verdict", back, ":material/arrow_back:")
    if url.read("view") == "cost":
        choose_among(ws, columns)
    else:
        show_grid(ws, columns)


def _show_verdicts(ws: Workspace, outcome: ExperimentReport) -> Report:
    """Show the verdict on the leader, or on the candidate that is chosen, and give its report."""
    by_id = {each.run.id: each for each in (*outcome.best_first, *outcome.confirmations)}
    first = by_id.get(outcome.leader.run.id, outcome.best_first[0])
    shown = by_id[url.read("into", first.run.id, by_id)]
    if not (outcome.finished or shown.results.incomplete):  # else its verdict gives the cause
        warning(names.reworded(ws, f"This experiment has not finished. {outcome.job.cause or ''}"))
    if shown is first and not outcome.ranking:
        lead = outcome.reason
    else:
        lead = f"{names.of_runs(ws)[shown.run.id]}: {wording.headline(shown)}"
    verdict.show_verdict(ws, shown, lead)
    with st.container(horizontal=True, vertical_alignment="center"):
        file_stem = f"experiment-{outcome.experiment.id}"
        document.download_buttons(file_stem, outcome.document, outcome.as_json)
        url.link("Open its run", url.view("runs", run=shown.run.id), ":material/play_circle:")
        st.text(outcome.job.bill)
    show_candidates(ws, [*by_id.values()], shown)
    effects = factors_picture([each.comparison for each in outcome.candidates if each.comparison])
    if effects.rows:
        st.subheader(effects.title, anchor=False)
        st.caption("Each is the mean over the pairs of variants that differ in it alone.")
        document.show_blocks(effects)
    show_differences(ws, shown)
    return shown

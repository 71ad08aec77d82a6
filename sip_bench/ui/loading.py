"""Reports kept between a page's reruns, for as long as their runs stay as they are."""

import threading
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import streamlit as st

from sip_bench.api import experiments, reports, runs, suites
from sip_bench.api import grid as grids
from sip_bench.core.records import Experiment, Run
from sip_bench.experiments.outcome import outcome_from
from sip_bench.improve import explain
from sip_bench.improve.explain import Failures
from sip_bench.reports.experiment import ExperimentReport
from sip_bench.reports.grid import Grid
from sip_bench.reports.ranking import Ranking
from sip_bench.reports.report import Report
from sip_bench.runs.results import baseline_of
from sip_bench.runs.tries import held_against
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.decision import Decision, Verdict
from sip_bench.verdicts.choice import Choice, figures_only
from sip_bench.verdicts.comparison import Comparison, compare_all
from sip_bench.verdicts.pairing import NeedsJudging
from sip_bench.verdicts.results import Results

_MOST_TRIALS = 60_000
_MOST_KEPT = 20
_kept: dict[str, tuple[str, Results]] = {}
"""By run, with its state. The one that was used last comes last."""
_loading = threading.Lock()


class Brief(NamedTuple):
    verdict: Verdict | None
    decision: Decision | None


def results(ws: Workspace, run: Run) -> Results:
    state = _state(ws, run)
    with _loading:
        kept = _kept.pop(run.id, None)
        if kept is None or kept[0] != state:
            if kept:
                _forget_reports()
            _, baseline = _kept.get(run.baseline_id or "", (None, None))
            kept = state, reports.results(ws, run, baseline)
        _kept[run.id] = kept
        while len(_kept) > 2 and _too_much():
            del _kept[next(iter(_kept))]
            _forget_reports()
        return kept[1]


def report(ws: Workspace, run: Run) -> Report:
    baseline = results(ws, runs.find(ws, run.baseline_id)) if run.baseline_id else None
    return _report(ws.domain(run), results(ws, run), baseline or baseline_of(ws, run))


def failures(ws: Workspace, run: Run, baseline: Run | None = None) -> Failures | None:
    """Against the run's own baseline, unless one is given. None if they may not be explained."""
    if baseline:
        whole = _report(ws.domain(run), results(ws, run), results(ws, baseline))
    else:
        whole = report(ws, run)
    return _failures(whole) if explain.may_explain(whole) else None


def brief(ws: Workspace, run: Run) -> Brief:
    """For a list of runs. It outlasts the answers that it was worked out from."""
    sides = [run, runs.find(ws, run.baseline_id)] if run.baseline_id else [run]
    return _brief(ws, run, [_state(ws, side) for side in sides])


def outcome(ws: Workspace, experiment: Experiment) -> ExperimentReport:
    return outcome_from(ws, experiment, partial(report, ws))


def decision(ws: Workspace, experiment: Experiment) -> tuple[Verdict | None, str]:
    """An experiment's verdict and its reason, which outlast the answers that they come from."""
    own = experiments.runs_of(ws, experiment)
    baselines = [runs.find(ws, own[-1].baseline_id)] if own[-1].baseline_id else []
    return _decision(ws, experiment, [_state(ws, run) for run in (*baselines, *own)])


def comparisons(ws: Workspace, baseline: Run, candidates: Sequence[Run]) -> list[Comparison]:
    """Runs that were made against this baseline have their verdicts in their own reports."""
    if all(run.baseline_id == baseline.id for run in candidates):
        own = [each for run in candidates if (each := report(ws, run).comparison)]
        if len(own) == len(candidates):
            return own
    counted = tuple(results(ws, held_against(ws, run, baseline)) for run in candidates)
    return _comparisons(results(ws, baseline), counted)


def choice(ws: Workspace, among: Sequence[Run]) -> Choice:
    return _choice(tuple(report(ws, run) for run in among))


def figures(ws: Workspace, among: Sequence[Run]) -> Choice:
    return _figures(tuple(results(ws, run) for run in among))


def grid(ws: Workspace, columns: Sequence[Run]) -> Grid:
    return _grid(ws, columns, [_state(ws, run) for run in columns])


def needs_judging(ws: Workspace, baseline: Run, candidate: Run) -> bool:
    try:
        comparisons(ws, baseline, [candidate])
    except NeedsJudging:
        return True
    return False


def _state(ws: Workspace, run: Run) -> str:
    return f"{run.model_dump_json()} {reports.revision(ws, run)} {suites.of_run(ws, run)}"


def _too_much() -> bool:
    trials = sum(len(each.trials) for _, each in _kept.values())
    return trials > _MOST_TRIALS or len(_kept) > _MOST_KEPT


def _forget_reports() -> None:
    """They would keep a run's answers in memory."""
    for derived in (_report, _failures, _comparisons, _choice, _figures):
        derived.cache_clear()


@st.cache_resource(max_entries=500, show_spinner=False)
def _brief(_ws: Workspace, _run: Run, states: list[str]) -> Brief:
    whole = report(_ws, _run)
    return Brief(whole.verdict, whole.comparison.decision if whole.comparison else None)


@st.cache_resource(max_entries=100, show_spinner=False)
def _decision(
    _ws: Workspace, _experiment: Experiment, states: list[str]
) -> tuple[Verdict | None, str]:
    found = outcome(_ws, _experiment)
    return found.verdict, found.reason


@st.cache_resource(max_entries=3, show_spinner=False)
def _grid(_ws: Workspace, _columns: Sequence[Run], states: list[str]) -> Grid:
    return grids.of(_ws, _columns)


_report = lru_cache(_MOST_KEPT)(Report.of)
_failures = lru_cache(_MOST_KEPT)(Failures)
_comparisons = lru_cache(_MOST_KEPT)(compare_all)
_figures = lru_cache(_MOST_KEPT)(figures_only)
_choice = lru_cache(_MOST_KEPT)(lambda among: Ranking(among).choice)

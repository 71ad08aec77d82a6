"""Choosing what to review. Only the chosen list is drawn, since a run's label may name a model."""

from functools import partial

import streamlit as st

from sip_bench.api import runs, side_by_side
from sip_bench.core.errors import InputError
from sip_bench.core.text import count
from sip_bench.review.ballots import cast_by, next_message
from sip_bench.review.contests import of_all_side_by_sides, of_side_by_side
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import names, notices, url
from sip_bench.ui.review.ranking import show_peoples_ranking
from sip_bench.ui.review.voter import voter
from sip_bench.ui.shell import start_here
from sip_bench.ui.side_by_side.history import list_earlier


def choose_task(ws: Workspace) -> None:
    tasks = {
        "scores": ("Label answers", _one_run),
        "messages": ("Vote on a side-by-side", _side_by_side),
        "runs": ("Vote on two runs", _two_runs),
        "ranking": ("Ranking of models", show_peoples_ranking),
    }
    titles = {name: title for name, (title, _) in tasks.items()}
    task = url.pick("What to do", "do", titles, "scores", resets=["left", "right"], wrap=True)
    tasks[task][1](ws)


def _side_by_side(ws: Workspace) -> None:
    if earlier := side_by_side.newest_first(ws):
        with st.container(horizontal=True):
            if following := next_message(ws, voter()):
                url.button("Vote on the next", _ballot(following.id), type="primary")
            if newest := next(of_all_side_by_sides(ws), None):
                judging = url.view("review", side_by_side=newest.id, view="judge", all=True)
                url.button("Have a model judge them all", judging)
        list_earlier(earlier, _ballot, partial(_votes_cast, ws))
    else:
        notices.note("There is nothing to vote on yet. Send a message to two or more models.")
        url.link("Side by side", url.view("side_by_side"), ":material/view_column:")


def _ballot(side_by_side_id: str) -> url.View:
    return url.view("review", side_by_side=side_by_side_id)


def _votes_cast(ws: Workspace, side_by_side_id: str) -> str:
    try:
        contest = of_side_by_side(ws, side_by_side_id)
    except InputError:
        return "Still answering"
    cast, pairs = len(cast_by(ws, contest, voter())), len(contest.pairs)
    if cast < pairs:
        return f"{cast:,} of {count(pairs, 'pair')}"
    return "✓ Done" if pairs else "No pair"


def _two_runs(ws: Workspace) -> None:
    titles = _runs_of_a_suite(ws, at_least=2)
    with st.container(horizontal=True):
        for label, name, other in (("One run", "left", "right"), ("The other", "right", "left")):
            url.select(label, name, {k: t for k, t in titles.items() if k != url.read(other)})


def _one_run(ws: Workspace) -> None:
    url.select("Run", "run", _runs_of_a_suite(ws, at_least=1))


def _runs_of_a_suite(ws: Workspace, *, at_least: int) -> dict[str, str]:
    every, of_runs = runs.newest_first(ws), names.of_runs(ws)
    titles = {
        suite_id: title
        for suite_id, title in names.of_suites(ws).items()
        if sum(run.suite_id == suite_id for run in every) >= at_least
    }
    if not titles:
        needed = "a run" if at_least == 1 else "two runs of one suite"
        start_here(f"This needs {needed}. Start a new experiment.")
    suite_id = url.select("Suite", "suite", titles, next(iter(titles)), resets=["left", "right"])
    return {run.id: of_runs[run.id] for run in every if run.suite_id == suite_id}

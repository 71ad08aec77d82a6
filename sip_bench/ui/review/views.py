"""The views of a run and of a contest.

They are not tabs: a hidden tab is sent to the browser too, and would carry names and scores.
"""

import streamlit as st

from sip_bench.core.records import Run
from sip_bench.core.text import count
from sip_bench.reports import people
from sip_bench.review.contests import Contest
from sip_bench.review.judges import disagreements_table, judges_of, judges_table
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import notices, url
from sip_bench.ui.document import show_blocks
from sip_bench.ui.review.aligning import show_aligning
from sip_bench.ui.review.judging import show_judging
from sip_bench.ui.review.labelling import labelling_of, show_labelling
from sip_bench.ui.review.ranking import show_peoples_ranking
from sip_bench.ui.review.scores import show_scores
from sip_bench.ui.review.sheet import show_sheet
from sip_bench.ui.review.voter import ask_labeller, ask_voter
from sip_bench.ui.review.voting import show_voting

_OF_RUN = {
    "sample": "Label a sample",
    "sheet": "As a sheet",
    "judges": "The judge's record",
    "rubric": "A better rubric",
    "scores": "Single scores",
}
_OF_CONTEST = {"vote": "Vote", "ranking": "Ranking", "judge": "Model judge"}


def show_run(ws: Workspace, run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        view = url.pick("View", "view", _OF_RUN, "sample", wrap=True)
        person = "" if view in ("judges", "rubric") else ask_labeller()
    if view == "sample":
        show_labelling(ws, labelling_of(ws, run), person)
    elif view == "sheet":
        show_sheet(ws, labelling_of(ws, run), person)
    elif view == "judges":
        _show_judges(ws, run)
    elif view == "rubric":
        show_aligning(ws, run)
    else:
        show_scores(ws, run, person)
    if baseline := url.read("baseline"):
        report = url.view("compare", suite=run.suite_id, baseline=baseline, candidate=run.id)
    else:
        report = url.view("runs", run=run.id)
    url.link("The verdict, which follows these labels", report, ":material/description:")


def show_contest(ws: Workspace, contest: Contest) -> None:
    if contest.identical:
        notices.note(f"Left out: {count(contest.identical, 'case')} with identical answers.")
    if not contest.pairs:
        notices.note("There are no two different answers to choose between. Go back for others.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        view = url.pick("View", "view", _OF_CONTEST, "vote")
        voter = ask_voter(ws) if view == "vote" else ""
    if view == "vote":
        show_voting(ws, contest, voter)
    elif view == "ranking":
        show_peoples_ranking(ws, contest)
    else:
        show_judging(ws, contest)


def _show_judges(ws: Workspace, run: Run) -> None:
    judges = judges_of(ws, run)
    record = judges[0].record
    notices.note(people.judges_record(run, record))
    if record is None:
        url.button("Label a sample", url.here(view=None), type="primary")
        return
    show_blocks(judges_table(ws, judges))
    st.caption(
        f"A pass is {run.pass_score:g} or more. Kappa is agreement beyond luck: 0 is what guessing "
        "gives, and 1 is perfect. To add a judge to this table, judge the run again with it."
    )
    show_blocks(disagreements_table(ws, judges[0]))

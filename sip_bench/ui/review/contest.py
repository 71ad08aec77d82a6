"""The three views of a contest: the ballot, the ranking and a model's judgement."""

from streamlit.delta_generator import DeltaGenerator

from sip_bench.core.text import count
from sip_bench.review.contests import Contest
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import notices, url
from sip_bench.ui.review.judging import show_judging
from sip_bench.ui.review.ranking import show_peoples_ranking
from sip_bench.ui.review.voter import ask_voter
from sip_bench.ui.review.voting import show_voting

_VIEWS = {"vote": "Vote", "ranking": "Ranking", "judge": "Model judge"}


def show_contest(ws: Workspace, contest: Contest, bar: DeltaGenerator) -> None:
    if contest.identical:
        notices.note(f"Left out: {count(contest.identical, 'case')} with identical answers.")
    if not contest.pairs:
        notices.note("There are no two different answers to choose between. Go back for others.")
        return
    # Not tabs: a hidden tab is sent to the browser too, and would carry the names.
    view = bar.segmented_control(
        "View",
        _VIEWS,
        format_func=_VIEWS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **url.bound("view", "vote", _VIEWS),
    )
    if view == "vote":
        with bar:
            voter = ask_voter(ws)
        show_voting(ws, contest, voter)
    elif view == "ranking":
        show_peoples_ranking(ws, contest)
    else:
        show_judging(ws, contest)

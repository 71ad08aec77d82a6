import streamlit as st

from sip_bench.side_by_side import contests
from sip_bench.store import runs
from sip_bench.text import count
from sip_bench.ui import notices
from sip_bench.ui.review.judging import show_judging
from sip_bench.ui.review.ranking import show_peoples_ranking
from sip_bench.ui.review.scores import show_scores
from sip_bench.ui.review.start import choose_task
from sip_bench.ui.review.voter import ask_voter
from sip_bench.ui.review.voting import show_voting
from sip_bench.ui.shell import page

PURPOSE = "Vote blind between two answers, and check a judge against people."

with page("Review", PURPOSE) as (db, settings):
    asked = st.query_params
    if not ("run" in asked or "side_by_side" in asked or "left" in asked):
        choose_task(db)
        st.stop()

    bar = st.container(horizontal=True, vertical_alignment="bottom")
    bar.button("Back", icon=":material/arrow_back:", on_click=asked.from_dict, args=[{}])
    if "run" in asked:
        show_scores(db, runs.find(db, asked["run"]))
        st.stop()

    if "side_by_side" in asked:
        contest = contests.of_side_by_side(db, asked["side_by_side"])
    else:
        contest = contests.of_runs(db, asked["left"], asked.get("right", ""))
    if contest.identical:
        notices.note(f"Left out: {count(contest.identical, 'case')} with identical answers.")
    if not contest.pairs:
        notices.note("There are no two different answers to choose between. Go back for others.")
        st.stop()

    # Not tabs: a hidden tab is sent to the browser too, and would carry the names.
    view = bar.segmented_control(
        "View",
        ["Vote", "Ranking", "Model judge"],
        default="Vote",
        required=True,
        label_visibility="collapsed",
        key="view",
        bind="query-params",
    )
    if view == "Vote":
        with bar:
            voter = ask_voter()
        show_voting(db, contest, voter)
    elif view == "Ranking":
        show_peoples_ranking(db, contest)
    else:
        show_judging(db, settings, contest)

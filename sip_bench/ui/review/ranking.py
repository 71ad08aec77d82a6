"""A Bradley-Terry ranking, as a picture."""

import streamlit as st
from scipy.special import expit

from sip_bench.core.document import Interval, Picture
from sip_bench.core.text import count
from sip_bench.review import standings
from sip_bench.review.contests import Contest
from sip_bench.review.standings import VoteRanking, ranking
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.bradley_terry import FEWEST_CLUSTERS, PlayerStanding
from sip_bench.ui import notices
from sip_bench.ui.document import show_blocks


def show_peoples_ranking(ws: Workspace, contest: Contest | None = None) -> None:
    cast = standings.votes_in(ws, contest)
    found = ranking(cast, contest)
    if found is None:
        notices.note("There are no votes yet. Vote on some pairs, and the ranking appears here.")
        return
    where = "on these two runs" if contest and contest.between_runs else "on all side-by-sides"
    both_bad = sum(vote.winner == "both bad" for vote in cast)
    st.subheader("Whom people prefer", anchor=False)
    st.caption(f"From {count(len(cast), 'vote')} {where}; {both_bad:,} found both answers bad.")
    show_ranking(found)


def show_ranking(found: VoteRanking) -> None:
    (notices.success if found.decided else notices.warning)(found.headline)
    for group in found.groups:
        rows = [_row(standing, found.unit) for standing in group]
        show_blocks(Picture("The ranking, best first", rows))
    st.caption(
        "The difference is how far a contender's chance of being preferred to an average one is "
        "from 50% (the Bradley–Terry model); a tie or “both bad” is half a win. Its 95% interval "
        f"needs votes on {FEWEST_CLUSTERS} {found.unit}s."
    )


def _row(standing: PlayerStanding, unit: str) -> Interval:
    def lead(strength: float) -> float:
        return float(expit(strength)) - 0.5

    ends = standing.interval and (lead(standing.interval[0]), lead(standing.interval[1]))
    games = f"won {standing.wins:,}, tied {standing.ties:,}, lost {standing.losses:,}"
    return Interval(
        name=standing.player,
        about=f"{games}, on {count(standing.clusters, unit)}",
        delta=lead(standing.strength),
        ends=ends,
        delta_text=f"{lead(standing.strength):+z.0%}",
        ends_text=" to ".join(f"{end:+z.0%}" for end in ends or ()),
        margin=0,
        reach=0.5,
        finding=None,
    )

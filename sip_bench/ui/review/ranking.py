"""A Bradley-Terry ranking, and how far a judge agrees with people."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from scipy.special import expit

from sip_bench.core.text import count
from sip_bench.reports.cells import DASH, number
from sip_bench.reports.figures import BASELINE, CANDIDATE, figure, label
from sip_bench.review import standings
from sip_bench.review.contests import Contest
from sip_bench.review.standings import VoteRanking, ranking
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.agreement import FEW_CASES, Agreement
from sip_bench.stats.bradley_terry import FEWEST_CLUSTERS, PlayerStanding
from sip_bench.ui import figures, notices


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
    for place, group in enumerate(found.groups):
        st.dataframe(
            pd.DataFrame(_row(standing, found.unit) for standing in group),
            column_config={"Strength": st.column_config.NumberColumn(format="%.0f%%")},
            hide_index=True,
            height="content",
            alt="The ranking, best first",
        )
        if measured := [standing for standing in group if standing.interval]:
            figures.show(_chart(measured), key=f"ranking {place}")
    st.caption(
        "Strength is the chance of being preferred to an average contender (the Bradley–Terry "
        "model); a tie or “both bad” is half a win. The 95% interval is where the true strength "
        f"probably lies, and needs votes on {FEWEST_CLUSTERS} {found.unit}s."
    )


def show_agreement(found: Agreement, unit: str) -> None:
    with st.container(horizontal=True):
        st.metric(f"{unit.capitalize()}s behind this", f"{found.cases:,}", border=True)
        st.metric("Agreement", f"{found.share:.0%}", border=True)
        st.metric("Cohen's kappa", number(found.kappa), border=True)
    meaning = f"Here it is {found.strength}."
    if found.kappa is None:
        meaning = "It is undefined while everyone gives one and the same answer."
    st.caption(f"Kappa is agreement beyond luck: 0 is what guessing gives, 1 is perfect. {meaning}")
    if found.cases < FEW_CASES:
        notices.warning(f"With fewer than {FEW_CASES} {unit}s, these figures can be far off.")


def _percent(strength: float) -> float:
    return 100 * float(expit(strength))


def _row(standing: PlayerStanding, unit: str) -> dict[str, object]:
    ends = [f"{_percent(end):.0f}%" for end in standing.interval or ()]
    return {
        "Contender": standing.player,
        "Strength": _percent(standing.strength),
        "95% interval": " to ".join(ends) or DASH,
        "Won": standing.wins,
        "Tied": standing.ties,
        "Lost": standing.losses,
        f"{unit.capitalize()}s": standing.clusters,
    }


def _chart(standings: list[PlayerStanding]) -> go.Figure:
    chart = figure(
        "Strength, with 95% intervals", "Chance of being preferred to an average contender (%)", ""
    )
    for place, standing in enumerate(standings):
        ends = [_percent(end) for end in standing.interval or ()]
        chart.add_scatter(x=ends, y=[place, place], mode="lines", line_color=CANDIDATE)
    chart.add_scatter(
        x=[_percent(standing.strength) for standing in standings],
        y=list(range(len(standings))),
        mode="markers",
        marker={"size": 11, "color": CANDIDATE},
    )
    chart.add_vline(50, line={"color": BASELINE, "dash": "dot"})
    chart.update_xaxes(range=[0, 100])
    chart.update_yaxes(
        tickvals=list(range(len(standings))),
        ticktext=[label(standing.player) for standing in standings],
        range=[len(standings) - 0.5, -0.5],
        zeroline=False,
    )
    chart.update_layout(showlegend=False, hovermode=False, height=150 + 40 * len(standings))
    return chart

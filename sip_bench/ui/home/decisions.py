"""The latest decisions, each with its verdict and its reason."""

import streamlit as st

from sip_bench.api import experiments
from sip_bench.core.document import Badge
from sip_bench.core.durations import ago
from sip_bench.core.records import Experiment, Status
from sip_bench.core.text import one_line, trim
from sip_bench.reports.picture import verdict_badge
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import loading, markup, names, url
from sip_bench.ui.markup import tag

_MOST_SHOWN = 4
_MOST_LOOKED_AT = 40


def show_decisions(ws: Workspace) -> None:
    latest = experiments.newest_first(ws, limit=_MOST_LOOKED_AT)
    if not (decided := [each for each in latest if _decides(ws, each)][:_MOST_SHOWN]):
        return
    st.subheader("Latest decisions", anchor=False)
    cards, suites = st.grid(2, min_column_width=400), names.of_suites(ws)
    for experiment in decided:
        verdict, reason = loading.decision(ws, experiment)
        badge = Badge("PICK", "info") if experiment.picks else verdict_badge(verdict)
        title = markup.link(
            trim(one_line(experiment.title), 90), url.view("experiment", id=experiment.id)
        )
        with cards.container(border=True, height="stretch"):
            markup.show(
                tag("div", markup.badge(badge.text, badge.tone), " ", title),
                tag("p", trim(names.reworded(ws, reason), 320)),
                tag("div.reason", f"{suites[experiment.suite_id]}, {ago(experiment.created_at)}"),
            )


def _decides(ws: Workspace, experiment: Experiment) -> bool:
    """A first baseline, a try-out and a yardstick such as chance decide nothing."""
    last = experiments.runs_of(ws, experiment)[-1]
    if last.try_out or last.baseline_id is None or ws.domain(last).target(last.variant).reference:
        return False
    return experiments.job_of(ws, experiment).status is Status.COMPLETE

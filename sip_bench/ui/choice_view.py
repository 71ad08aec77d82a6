"""Quality against cost: which model to choose, the table, and the frontier."""

from collections.abc import Sequence

import streamlit as st

from sip_bench.api.models import Standing, wording
from sip_bench.api.workspace import Workspace
from sip_bench.core.records import Run
from sip_bench.reports.choice_charts import choice_charts
from sip_bench.ui import figures, loading, markup, url
from sip_bench.ui.markup import Tone, badge, tag

_TONES: dict[Standing, Tone] = {
    Standing.NO_WORSE: "info",
    Standing.UNSETTLED: "unsure",
    Standing.WORSE: "bad",
    Standing.BLOCKED: "bad",
    Standing.UNFINISHED: "plain",
}


def show_choice(ws: Workspace, among: Sequence[Run]) -> None:
    choice = loading.choice(ws, among)
    title, header, rows = wording.table(choice)
    for each, row in zip(choice.contenders, rows, strict=True):
        tone = "good" if each is choice.chosen else _TONES[each.standing]
        tone = "plain" if each is choice.best and tone == "unsure" else tone
        row[:2] = (
            markup.link(row[0], url.view("runs", run=each.results.run.id)),
            badge(row[1], tone),
        )
    with st.container(border=True):
        markup.show(tag("div.lead", wording.sentence(choice)))
        markup.show(markup.table(title, header, rows))
    figures.show_in_pairs(choice_charts(choice))
    with st.expander("The method"):
        st.text(wording.method(choice))

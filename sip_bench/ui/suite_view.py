"""One stored suite: what it is, what can be done with it, and its cases with their truth."""

import math

import streamlit as st

from sip_bench.ideas import IdeaInput, VideoTruth
from sip_bench.records import Case, CaseSummary, Json, Suite
from sip_bench.reports.cells import dollars
from sip_bench.settings import Settings
from sip_bench.sources.case_files import case_row
from sip_bench.sources.rows import as_text
from sip_bench.store import suites
from sip_bench.store.database import Database
from sip_bench.suites import editing, upkeep
from sip_bench.suites.channels import rebuild
from sip_bench.suites.export import export_suite, file_name
from sip_bench.text import count, trim
from sip_bench.ui import tasks
from sip_bench.ui.new_suite import from_typing, open_suite
from sip_bench.ui.notices import problems_shown, warning
from sip_bench.ui.preview import compact

_PAGE = 200
_SHOWN_BYTES = 20_000
_TERMS = {
    "Tier": "high for the channel's top quarter, low for its bottom quarter.",
    "Against usual": "its views over the median of nearby uploads.",
    "Percentile": "the share of the channel's videos that it beat.",
    "Engagement": "likes and comments per view.",
    "Sentiment": "its comments, from -1 (hostile) to 1 (delighted), model-labelled.",
}


def list_suites(stored: list[Suite]) -> None:
    rows = [
        {
            "Name": suite.name,
            "Made from": "Channels" if suite.kind == "channel" else "Own cases",
            "Cases": suite.case_count,
            "Created": f"{suite.created_at:%Y-%m-%d}",
            "Description": suite.description or None,
            "To do": upkeep.expiry_notice(suite) and "Rebuild or delete: its YouTube data is old",
        }
        for suite in stored
    ]
    picked = st.dataframe(
        compact(rows),
        hide_index=True,
        placeholder="",
        height=min(250, 38 + 35 * len(rows)),
        on_select="rerun",
        selection_mode="single-cell",
    ).selection.cells
    if picked:
        open_suite(stored[picked[0][0]])


def show_suite(db: Database, settings: Settings, suite: Suite) -> None:
    st.text(_facts(db, suite))
    expiry = upkeep.expiry_notice(suite)
    if expiry:
        warning(expiry)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Run this suite", type="primary", icon=":material/play_arrow:"):
            st.switch_page("pages/runs.py", query_params={"suite": suite.id})
        if expiry and st.button("Rebuild", icon=":material/refresh:"):
            tasks.begin(
                f"rebuild {suite.id}", lambda task: rebuild(db, settings, suite, task.progress)
            )
        st.download_button(
            "Export",
            lambda: export_suite(db, suite),
            file_name(suite),
            "application/json",
            icon=":material/download:",
            on_click="ignore",
        )
        if st.button("Delete", icon=":material/delete:"):
            _ask_before_deleting(db, suite)
        edit = suite.kind == "cases" and st.toggle("Edit as a new suite", key=f"edit {suite.id}")
    if suite.notes:
        with st.expander("How it was made", expanded=len(suite.notes) > 1 and not edit):
            st.text("\n".join(f"• {note}" for note in suite.notes))
    if not edit:
        _browse(db, suite)
    elif suite.case_count > editing.MOST_CASES:
        warning(f"Up to {editing.MOST_CASES:,} cases can be edited here. Edit the file instead.")
    else:
        from_typing(db, suites.cases(db, suite.id), f"{suite.name} (edited)")


def _facts(db: Database, suite: Suite) -> str:
    calls, cost = upkeep.setup_spend(db, suite)
    half = ", half hits and half flops" if suite.kind == "channel" else ""
    facts = [
        f"{count(suite.case_count, 'case')}{half}. Created on {suite.created_at:%Y-%m-%d}.",
        f"Fetched from YouTube on {suite.fetched_at:%Y-%m-%d}." if suite.fetched_at else "",
        f"Setup cost: {dollars(cost)}, for {count(calls, 'model call')}."
        if calls
        else "Setup cost nothing.",
    ]
    return f"{suite.description}\n{' '.join(filter(None, facts))}".strip()


@st.dialog("Delete this suite?")
def _ask_before_deleting(db: Database, suite: Suite) -> None:
    st.text(upkeep.deletion_question(db, suite))
    with st.container(horizontal=True):
        confirmed = st.button("Delete for good", type="primary")
        if st.button("Keep it"):
            st.rerun()
    if confirmed:
        with problems_shown():
            suites.delete(db, suite.id)
            open_suite(None)


def _browse(db: Database, suite: Suite) -> None:
    st.subheader("Cases", anchor=False)
    with st.container(horizontal=True):
        words = st.text_input("Search", placeholder="Words of the input, an id or a category")
        page = 1
        if (pages := math.ceil(suite.case_count / _PAGE)) > 1:
            page = st.number_input("Page", 1, pages, key=f"page {suite.id} {words}", width=140)
    found, matches = suites.search(db, suite.id, words, skip=(page - 1) * _PAGE, most=_PAGE)
    if not found:
        st.caption("No case is here. Try fewer words, or an earlier page.")
        return
    as_row = _video_row if suite.kind == "channel" else case_row
    table = compact([as_row(case) for case in found])
    picked = st.dataframe(
        table,
        hide_index=True,
        placeholder="",
        on_select="rerun",
        selection_mode="single-row-required",
        key=f"cases {suite.id} {words} {page}",
        column_config={
            **{header: {"width": 260} for header in ("Input", "Title", "Expected")},
            "Views": st.column_config.NumberColumn(format="localized"),
        },
    ).selection.rows
    st.caption(f"{len(found):,} of {count(matches, 'case')}. Select a row to read it below.")
    if terms := [f"**{term}**: {meaning}" for term, meaning in _TERMS.items() if term in table]:
        st.caption(" ".join(terms))
    [case] = suites.cases(db, suite.id, [found[picked[0] if picked else 0].id])
    with st.container(border=True):
        (_show_idea if suite.kind == "channel" else _show_question)(case)


def _video_row(case: CaseSummary) -> Json:
    truth = VideoTruth(**case.truth)
    return {
        "Title": truth.title,
        "Tier": truth.tier,
        "Views": truth.views,
        "Against usual": truth.relative_views,
        "Percentile": truth.percentile,
        "Engagement": None if truth.engagement is None else f"{truth.engagement:.1%}",
        "Sentiment": truth.sentiment,
    }


def _show_idea(case: Case) -> None:
    told = IdeaInput(**case.input)
    st.markdown("**What a target is told**")
    as_of = f", as of {told.as_of:%Y-%m-%d}" if told.as_of else ""
    st.text(f"{told.channel}{as_of}, with {count(len(told.history), 'earlier upload')}.")
    _text(told.idea)
    if told.history:
        history = [
            {
                "Earlier upload": video.title,
                "Published": video.published_at and f"{video.published_at:%Y-%m-%d}",
                "Views": video.views,
                "Percentile": video.percentile,
            }
            for video in reversed(told.history)
        ]
        st.dataframe(compact(history), hide_index=True, height=215, placeholder="")


def _show_question(case: Case) -> None:
    told, hidden = st.columns(2)
    with told:
        st.markdown("**What a target is told**")
        _text(case.text)
        for name, value in case.input.get("variables", {}).items():
            if case.input.get("input") not in (None, value) and value != "":
                st.text(trim(f"{name}: {as_text(value)}", _SHOWN_BYTES))
    with hidden:
        st.markdown("**What only the judge sees**")
        row = case_row(case)
        truths = [part for part in ("Expected", "Checks", "Rubric") if row[part]]
        for part in truths:
            _text(f"{part}: {row[part]}")
        if not truths:
            st.caption("No expected answer. A model can judge this case against the run's rubric.")


def _text(text: str) -> None:
    st.code(trim(text, _SHOWN_BYTES), language=None, wrap_lines=True)

"""A suite's cases: a table to search, and one case's input beside its truth."""

import streamlit as st

from sip_bench.api import suites
from sip_bench.core.records import Case, Suite
from sip_bench.core.text import count, trim
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import markup, paging, url
from sip_bench.ui.preview import compact
from sip_bench.ui.transcript import show_images

_PAGE = 25
_CELL_BYTES = 160
_SHOWN_BYTES = 20_000


def browse_cases(ws: Workspace, suite: Suite) -> None:
    st.subheader("Cases", anchor=False)
    if opened := suites.cases(ws, suite, [url.read("case", "")]):
        url.link("All cases", url.here(case=None), ":material/list:")
        _show_case(ws, suite, opened[0])
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        words = st.text_input(
            "Search",
            placeholder="Words of the input, an id or a category",
            **url.bound("search", "", resets=["page"]),
        )
        held_out = st.toggle("Show held-out cases", **url.bound("held_out", False, resets=["page"]))
    skip = (max(1, url.read("page", 1)) - 1) * _PAGE
    found, matches = suites.search(ws, suite, words, skip=skip, most=_PAGE, held_out=held_out)
    if not found:
        st.caption("No case is here. Try fewer words.")
        return
    domain = ws.domain(suite)
    table = compact([domain.row(case) for case in found])
    table = dict(sorted(table.items(), key=lambda column: column[0] == "Id"))  # often only a hash
    rows = [
        [markup.link(_cell(first) or case.id, url.here(case=case.id)), *map(_cell, others)]
        for case, first, *others in zip(found, *table.values(), strict=True)
    ]
    st.caption(f"{count(matches, 'case')}. Click one to read it in full.")
    markup.show(markup.table("Cases", list(table), rows))
    paging.offer_pages(matches, _PAGE)
    if terms := [
        f"**{term}**: {meaning}" for term, meaning in domain.terms.items() if term in table
    ]:
        st.caption(" ".join(terms))


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return f"{round(value, 2):,}"
    return "" if value is None else trim(str(value), _CELL_BYTES)


def _show_case(ws: Workspace, suite: Suite, case: Case) -> None:
    with st.container(border=True):
        view, (told, hidden) = ws.domain(suite).view(case), st.columns(2)
        with told:
            st.markdown("**What a target is told**")
            _text("\n\n".join(view.told))
            show_images(case.input)
        with hidden:
            st.markdown("**What only the judge sees**")
            for truth in view.hidden:
                _text(truth)
            if not view.hidden:
                st.caption(
                    "No expected answer. A model can judge this case against the run's rubric."
                )
        if view.rows:
            st.dataframe(compact(list(view.rows)), hide_index=True, height=215, placeholder="")


def _text(text: str) -> None:
    st.code(trim(text, _SHOWN_BYTES), language=None, wrap_lines=True)

"""Having a prompt improved, and what came of earlier searches."""

import streamlit as st

from sip_bench.api import improve
from sip_bench.core.records import Prompt, Run, Suite
from sip_bench.core.text import count
from sip_bench.improve.search.outcome import Improvement
from sip_bench.improve.search.plan import Search, plan_search, searches
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import loading, once, tasks, url, verdict
from sip_bench.ui.document import show_blocks
from sip_bench.ui.improve.paying import choose_search
from sip_bench.ui.notices import note, problems_shown, warning

_STARTS = {"baseline": "The baseline's text", "above": "The text above"}


def offer_search(ws: Workspace, suite: Suite, baseline: Run, draft: Prompt) -> None:
    st.subheader("Have it improved", anchor=False)
    tasks.outcome()
    earlier = {each.id: each for each in searches(ws, suite.id) if draft.name in each.names}
    if chosen := next(iter(earlier), None):
        if len(earlier) > 1:
            titles = {key: f"Search {len(earlier) - place}" for place, key in enumerate(earlier)}
            chosen = url.select("Earlier searches", "search", titles, chosen, width=240)
        _show_search(ws, earlier[chosen])
    with url.section("Search for a better text", "improve") as box:
        if box.open:  # planning reads the whole suite
            _offer_start(ws, suite, baseline, _choose_start(ws, baseline, draft))


def _choose_start(ws: Workspace, baseline: Run, draft: Prompt) -> Prompt:
    """The baseline's text may have come from a file, and so be in no version."""
    texts = {"baseline": baseline.variant.prompts[draft.name], "above": draft}
    if texts["baseline"].text.strip() == draft.text:
        return texts["baseline"]
    usual = "baseline" if draft.text == ws.prompts.in_use(draft.name).text else "above"
    chosen = url.bound("begin", usual, _STARTS)
    title = _STARTS.__getitem__
    return texts[st.radio("Begin with", _STARTS, format_func=title, horizontal=True, **chosen)]


def _offer_start(ws: Workspace, suite: Suite, baseline: Run, draft: Prompt) -> None:
    st.caption(
        "A model rewrites the text, again and again, from the judge's reasons. The best is "
        "then tested on cases that the search never saw. It is saved as a version, with no label."
    )
    limits, writer = choose_search(ws, baseline, baseline.variant.model, "search")
    with problems_shown():
        chosen = {"prompts": {draft.name: draft}}
        plan = plan_search(ws, suite, chosen, limits, writer, named_code_only=True)
        st.text("\n".join(plan.lines))
        for message in plan.warnings:
            warning(message)
        if not plan.search.finished:
            start = tasks.starter(
                f"search {plan.search.key}",
                lambda task: improve.search(ws, plan.search, task.stop_event, task.progress),
                suite=suite.id,
            )
            once.button("Start the search", start, icon=":material/auto_fix_high:")


def _show_search(ws: Workspace, search: Search) -> None:
    if not search.finished:
        so_far = f"The search, after {count(len(search.rewrites), 'rewrite')},"
        if improve.is_under_way(ws, search.id):
            note(f"{so_far} is still under way.")
        else:
            note(f"{so_far} has stopped. Start it again with the same text and model to go on.")
        return
    found = Improvement.of(ws, search)
    if report := found.confirmation:
        st.text(f"{found.test}:")
        verdict.show_verdict(ws, loading.report(ws, report.run))
    else:
        note(found.reason)
    show_blocks(*found.details)

"""Why cases fail. Each cause leads to the grid, filtered to its cases."""

from collections.abc import Sequence

import streamlit as st

from sip_bench.core.records import Run
from sip_bench.core.text import count
from sip_bench.improve import explain
from sip_bench.improve.asking import chosen_model, usual_model
from sip_bench.improve.explain import Failures
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import loading, once, tasks, url
from sip_bench.ui.improve.paying import choose_cap, choose_model, show_price
from sip_bench.ui.notices import problems_shown


def cases_by_cause(ws: Workspace, columns: Sequence[Run]) -> dict[str, list[str]]:
    """Group the cases of the grid's only run, or of the candidate that is being looked into."""
    baseline, *candidates = columns
    run = next((each for each in candidates if each.id == url.read("into")), None)
    sides = [run or candidates[0], baseline] if candidates else [baseline]
    failures = loading.failures(ws, *sides)
    return {c.name: c.cases for c in explain.known(ws, failures).causes} if failures else {}


def show_causes(ws: Workspace, run: Run, baseline: Run | None = None) -> None:
    """With no baseline given, the grid is on this very page."""
    if not (failures := loading.failures(ws, run, baseline)) or not failures.case_ids:
        return
    st.subheader("Why cases fail", anchor=False)
    tasks.outcome()
    found = explain.known(ws, failures)
    by = f" Grouped with the help of {found.model}." if found.model else ""
    st.text(" ".join([found.headline + by, *found.notes]))
    grid = dict.fromkeys(["show", "search", "category", "page", "task"])
    for cause in found.causes:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(width=120, gap=None):
                st.markdown(f"**{count(len(cause.cases), 'case')}**")
                st.progress(len(cause.cases) / len(failures.case_ids))
            quotes = [f'"{quote}"' for quote in list(cause.quotes.values())[:1]]
            lines = [cause.name, *quotes, f"Try: {cause.suggested_edit}"]
            st.text("\n".join(lines), width="stretch")
            if cause.name == url.read("cause") and not baseline:
                url.link("Show all cases", url.here(cause=None), ":material/filter_list_off:")
            else:
                these = url.here(**grid, cause=cause.name, view="answers" if baseline else None)
                url.link("Show these", these, ":material/filter_list:")
    if failures.unclear and not found.model:
        _offer_model(ws, failures)
    if run.variant.prompts:
        main = [*run.variant.prompts][-1]
        search = url.view("prompts", name=main, suite=run.suite_id, improve=True)
        url.link("Search for a better prompt", search, ":material/auto_fix_high:")


def _offer_model(ws: Workspace, failures: Failures) -> None:
    """Nothing is priced until it is opened."""
    run = failures.report.run
    label = f"Have a model group the {count(len(failures.unclear), 'case')} that code cannot"
    with url.section(label, "group") as box, problems_shown():
        if not box.open:
            return
        with st.container(horizontal=True):
            name = choose_model(ws, "Model", usual_model(ws, run), "explain")
            cap = choose_cap("explain")
        model = chosen_model(ws, name, run)
        show_price(explain.estimate(ws, failures, model), cap)
        group = tasks.starter(
            f"explain {failures.key}",
            lambda task: explain.by_model(ws, failures, model, cap, task.progress, task.stop_event),
            group=None,
        )
        once.button("Group them", group, type="primary", icon=":material/troubleshoot:")

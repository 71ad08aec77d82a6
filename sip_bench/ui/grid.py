"""The grid: cases down, runs across, and each answer with its score and the judge's reasons."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import streamlit as st

from sip_bench.api import grid as grids
from sip_bench.core.records import Run, Trial
from sip_bench.core.text import count, trim
from sip_bench.reports import answers
from sip_bench.reports.grid import Grid, GridColumn, GridRow, Order, Show, as_csv
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import loading, markup, names, paging, url
from sip_bench.ui.cases import score_line, show_case
from sip_bench.ui.document import download_button
from sip_bench.ui.improve.causes import cases_by_cause
from sip_bench.ui.markup import tag

_PAGE = 20
_CELL_BYTES = 700
_SHOWS: dict[str, str] = {
    Show.ALL: "All",
    Show.DISAGREE: "Disagree",
    Show.WORSE: "Worse",
    Show.BETTER: "Better",
    Show.FAILED: "Failed",
}
_ABOUT_SHOWS = (
    "Runs disagree on a case if their scores lie further apart than the margin. Worse and better "
    "are against the baseline. Failed includes the trials that got no score."
)
_ORDERS: dict[str, str] = {
    Order.LOSS: "Biggest loss first",
    Order.GAIN: "Biggest gain first",
    Order.SPREAD: "Widest gap first",
    Order.LOWEST: "Lowest score first",
    Order.SUITE: "The suite's order",
}
_OF_ONE_RUN = (Show.ALL, Show.FAILED, Order.LOWEST, Order.SUITE)


def show_grid(ws: Workspace, columns: Sequence[Run]) -> None:
    """The first run is the baseline. With a case in the URL, that one is shown in full."""
    grid, every_name = loading.grid(ws, columns), names.of_runs(ws)
    titles = [every_name[run.id] for run in columns]
    filters = _Filters(ws, grid)
    cases = filters.cases()
    if (opened := url.read("case", None, grid.categories)) is not None:
        _offer_neighbours(cases, opened)
        show_case(ws, grid.columns, titles, grids.rows(ws, columns, [opened])[0])
        return
    filters.draw()
    if not cases:
        st.caption("No case fits these filters.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        of_all = f" of {len(grid.categories):,}" if len(cases) < len(grid.categories) else ""
        st.caption(f"{count(len(cases), 'case')}{of_all}. Click one to read it in full.")
        download_button(
            "Download these answers",
            "answers.csv",
            lambda: as_csv(ws, columns, titles, cases).encode("utf-8-sig"),
            type="tertiary",
        )
    _show_table(ws, grid, titles, grids.rows(ws, columns, paging.shown(cases, _PAGE)))
    paging.offer_pages(len(cases), _PAGE)
    for column, title in zip(grid.columns[1:], titles[1:], strict=True):
        if not column.changes:
            st.text(f"{title} was not scored like the baseline, so no change is shown for it.")
        elif column.run.rescored_id == columns[0].id:
            st.text(f"The changes of {title} are from the baseline's answers as it judged them.")


class _Filters:
    def __init__(self, ws: Workspace, grid: Grid) -> None:
        several = len(grid.columns) > 1
        self._ws, self._grid = ws, grid
        self._shows, self._orders = (
            {str(key): title for key, title in titles.items() if several or key in _OF_ONE_RUN}
            for titles in (_SHOWS, _ORDERS)
        )
        self._first_order = next(iter(self._orders))
        self._categories = sorted(filter(None, set(grid.categories.values())))

    @cached_property
    def _causes(self) -> dict[str, list[str]]:
        """Finding them reads every answer, so it waits until they are asked for."""
        return cases_by_cause(self._ws, self._grid.runs)

    @property
    def _cause(self) -> str | None:
        return url.read("cause", None, self._causes) if url.read("cause") else None

    def cases(self) -> list[str]:
        grid = self._grid
        show = Show(url.read("show", Show.ALL, self._shows))
        cases = grid.cases(show, Order(url.read("order", self._first_order, self._orders)))
        if category := url.read("category", None, self._categories):
            cases = [case for case in cases if grid.categories[case] == category]
        if cause := self._cause:
            cases = list(filter(set(self._causes[cause]).__contains__, cases))
        if words := url.read("search", "").strip():
            cases = list(filter(grids.holding(self._ws, grid.runs, words).__contains__, cases))
        return cases

    def draw(self) -> None:
        look: dict[str, Any] = {"resets": ["page"], "label_visibility": "visible"}
        with st.container(horizontal=True, vertical_alignment="bottom"):
            url.pick("Show", "show", self._shows, "all", help=_ABOUT_SHOWS, **look)
            st.text_input(
                "Search",
                placeholder="Inputs and answers",
                icon=":material/search:",
                width=180,
                **url.bound("search", "", resets=["page"]),
            )
            if len(categories := self._categories) > 1:
                url.select("Category", "category", categories, placeholder="All", width=130, **look)
            url.select("Order", "order", self._orders, self._first_order, width=170, **look)
            self._offer_causes()
        if self._cause:
            st.text(f"Cause: {self._cause}")

    def _offer_causes(self) -> None:
        box = st.popover("Cause", key=f"causes {self._cause}", on_change="rerun")
        if not box.open:
            return
        rows = [
            [markup.link(name, url.here(cause=name, page=None)), f"{len(cases):,}"]
            for name, cases in self._causes.items()
        ]
        if self._cause:
            rows.append([markup.link("Any, or none", url.here(cause=None, page=None)), ""])
        with box:
            markup.show(
                markup.table("Causes", ["Why they fail", "Cases"], rows)
                if rows
                else "No failure here can be explained."
            )


def _offer_neighbours(cases: list[str], opened: str) -> None:
    place = cases.index(opened) if opened in cases else None
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        page = (place or 0) // _PAGE + 1
        url.link(
            "All cases", url.here(case=None, page=page if page > 1 else None), ":material/list:"
        )
        if place is None:
            return
        if place > 0:
            url.link("Previous", url.here(case=cases[place - 1]), ":material/chevron_left:")
        if place + 1 < len(cases):
            url.link("Next", url.here(case=cases[place + 1]), ":material/chevron_right:")
        st.caption(f"Case {place + 1:,} of {len(cases):,}")


def _show_table(ws: Workspace, grid: Grid, titles: list[str], rows: list[GridRow]) -> None:
    domain = ws.domain(grid.runs[0])

    def heading(row: GridRow) -> str:
        case, truth = row.case, domain.truth_text(row.case)
        title = markup.link(trim(domain.case_title(case), _CELL_BYTES), url.here(case=case.id))
        return tag(
            "div",
            tag("div.answer", title),
            truth and tag("div.reason", f"Expected: {trim(truth, _CELL_BYTES)}"),
            case.category and markup.badge(case.category),
        )

    def cell(column: GridColumn, repeats: list[Trial]) -> str:
        if not repeats:
            return tag("div.reason", "Not in this run")
        worst = min(repeats, key=lambda trial: trial.points(column.run.judge.scale) or 0)
        return tag(
            "div",
            score_line(column, repeats),
            tag("div.answer", trim(domain.output_text(worst.output), _CELL_BYTES)),
            tag("div.reason", trim(answers.in_short(worst, column.run), _CELL_BYTES)),
        )

    role = markup.badge("baseline") if titles[1:] else None
    header = ["Case", tag("span", titles[0], " ", role), *titles[1:]]
    body = ([heading(row), *map(cell, grid.columns, row.trials)] for row in rows)
    markup.show(markup.table("Answers", header, body, "grid"))

"""The list of suites, and one suite: what it is, and what can be done with it."""

from typing import Any

import streamlit as st

from sip_bench.api import suites
from sip_bench.core.document import Bullets
from sip_bench.core.money import dollars
from sip_bench.core.records import Suite
from sip_bench.core.text import count, trim
from sip_bench.runs.workspace import Workspace
from sip_bench.suites import editing
from sip_bench.suites.export import file_name
from sip_bench.ui import markup, names, once, paging, tasks, typed, url
from sip_bench.ui.document import download_button, show_blocks
from sip_bench.ui.improve import growing
from sip_bench.ui.markup import badge
from sip_bench.ui.new_suite import edit_of, from_file, from_typing, has_edits
from sip_bench.ui.notices import note, warning
from sip_bench.ui.safeguards import offer_removing
from sip_bench.ui.suite_cases import browse_cases
from sip_bench.youtube.suites.builder import estimate_setup, rebuild


def list_suites(ws: Workspace, stored: list[Suite]) -> None:
    titles, old = names.of_suites(ws), badge("its data is old: rebuild or delete it", "unsure")

    def row(suite: Suite) -> list[str]:
        return [
            markup.link(titles[suite.id], url.view("suites", suite=suite.id)),
            ws.domain(suite).title,
            f"{suite.case_count:,}",
            str(suite.version),
            markup.when(suite.created_at),
            old if ws.domain(suite).expiry_notice(suite) else trim(suite.description, 200),
        ]

    header = ["Suite", "Made from", "Cases", "Version", "Created", ""]
    paging.show_table("Suites", header, stored, row)


def show_suite(ws: Workspace, latest: Suite) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        url.link("All suites", url.view("suites"), ":material/arrow_back:")
        markup.show(markup.tag("span.title", latest.name))
        suite = _choose_version(ws, latest)
    st.text(_facts(ws, suite))
    expiry = ws.domain(suite).expiry_notice(suite)
    if expiry:
        warning(expiry)

    def delete() -> url.View:
        suites.delete(ws, suite)
        return url.view("suites")

    with st.container(horizontal=True, vertical_alignment="center"):
        if suite.version == latest.version:
            start = url.view("new_experiment", suite=suite.id, like=url.read("like"))
            url.button("Run this suite", start, type="primary", icon=":material/play_arrow:")
        else:
            back = url.view("suites", suite=suite.id)
            url.button(f"Open version {latest.version} to run or edit it", back, type="primary")
        if expiry:
            again = tasks.starter(
                f"rebuild {suite.id}", lambda t: rebuild(ws, suite, t.progress, t.stop_event)
            )
            price = estimate_setup(ws.settings, suite.recipe.get("model"), suite.case_count)
            question = f"This makes a new suite from today's figures. {price}"
            once.confirmed("Rebuild", question, "Yes, rebuild it", again, icon=":material/refresh:")
        download_button("Export", file_name(suite), lambda: suites.export(ws, suite))
        question = suites.deletion_question(ws, suite)
        once.confirmed(
            "Delete",
            question,
            "Delete for good",
            delete,
            against=question,
            icon=":material/delete:",
        )
        edit = False
        if ws.domain(suite).editable and suite.version == latest.version:
            growing.offer_growing()
            edit = st.toggle("Edit", **url.bound("edit", default=False))
    growing.show_growth(ws, latest)
    if suite.notes:
        with st.expander("How it was made", expanded=len(suite.notes) > 1 and not edit):
            show_blocks(Bullets(suite.notes))
    if edit:
        _edit(ws, latest)
    else:
        typed.forget(typed.edition(edit_of(suite)))
        browse_cases(ws, suite)
        offer_removing(ws, suite)


def _edit(ws: Workspace, latest: Suite) -> None:
    suite = typed.seen(typed.edition(edit_of(latest)), latest, has_edits)
    st.caption("An edit makes a new version, and keeps the suite's runs and baseline.")
    if suite.version < latest.version:
        note(
            f"Someone has saved version {latest.version} while you edit version {suite.version}. "
            "Saving adds your changes to theirs."
        )
    if suite.case_count > editing.MOST_CASES or st.toggle(
        "Replace the cases with a file's", **url.bound("replace", default=False)
    ):
        from_file(ws, suite)
    else:
        from_typing(ws, suite)


def _choose_version(ws: Workspace, latest: Suite) -> Suite:
    if latest.version == 1:
        return latest
    versions = {each.version: each for each in reversed(suites.versions(ws, latest.id))}
    titles = {number: f"Version {number}" for number in versions}
    look: dict[str, Any] = {"resets": ["case", "page"], "label_visibility": "collapsed"}
    return versions[url.select("Version", "version", titles, latest.version, width=140, **look)]


def _facts(ws: Workspace, suite: Suite) -> str:
    calls, cost = suites.setup_spend(ws, suite)
    version = f" in version {suite.version}" if suite.version > 1 else ""
    facts = [
        f"{count(suite.case_count, 'case')}{version}. Created on {suite.created_at:%Y-%m-%d}.",
        f"Fetched on {suite.fetched_at:%Y-%m-%d}." if suite.fetched_at else "",
        f"Setup cost: {dollars(cost)}, for {count(calls, 'model call')}."
        if calls
        else "Setup cost nothing.",
    ]
    return f"{suite.description}\n{' '.join(filter(None, facts))}".strip()

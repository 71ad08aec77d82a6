"""The forms that create a suite, or its next version, from a file or from typed cases."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from sip_bench.api import suites
from sip_bench.core.records import Suite
from sip_bench.core.text import count
from sip_bench.runs.workspace import Workspace
from sip_bench.suites import editing
from sip_bench.suites.export import Export
from sip_bench.suites.versions import Destination
from sip_bench.ui import once, typed, url
from sip_bench.ui.notices import note, warning
from sip_bench.ui.uploads import keep_file, read_upload

NEW = "new suite"
"""The form that all sources share."""
CASE_FILES = "Cases: CSV, TSV, XLSX, JSON, JSONL, YAML or Parquet"


def from_file(ws: Workspace, edited: Suite | None = None) -> None:
    st.caption(
        "One case to a row, under headers such as `input` and `expected`. Other columns become "
        "variables for a prompt. promptfoo's tests and exported suites load too."
    )
    upload = keep_file(CASE_FILES, f"cases of {_form(edited)}")
    if not upload or not (read := read_upload(upload, suites.read_file)):
        return
    if isinstance(read, Export):
        note(f"An exported suite of {count(len(read.cases), 'case')}. It is imported unchanged.")
    to = choose_name(
        ws, read.name if isinstance(read, Export) else upload.name.rpartition(".")[0], edited
    )
    offer_saving(edited, lambda: suites.save_file(ws, to, read))


def from_typing(ws: Workspace, edited: Suite | None = None) -> None:
    st.caption(
        "Double-click a cell to type, or paste from a spreadsheet. The last row adds a case, which "
        "needs only an input. "
        "A check, such as `number` or `contains: Paris`, takes the place of the run's judge; "
        "with a rubric too, a model grades the answers that pass it. "
        "Cases that share a cluster count as one piece of evidence."
    )
    every = suites.cases(ws, edited) if edited else []
    originals = [case for case in every if not case.held_out]
    rows = editing.rows_of(originals) or [dict.fromkeys(editing.FIELDS, "")] * 3
    table = typed.table(
        f"typed cases of {_form(edited)}",
        pd.DataFrame(rows, dtype="string"),
        num_rows="dynamic",
        hide_index=True,
        height="content" if len(rows) < 25 else "auto",
        placeholder="",
        column_config={"input": {"width": 260}, "expected": {"width": 140}},
    )
    to = choose_name(ws, "Typed cases", edited)

    def save() -> Suite:
        entered = [dict(row) for _, row in table.fillna("").iterrows()]
        held_out = [case for case in every if case.held_out]
        return suites.save(ws, to, [*editing.cases_of(entered, originals), *held_out])

    offer_saving(edited, save)


def choose_name(ws: Workspace, suggested: str, edited: Suite | None = None) -> Destination:
    of = _form(edited)
    suggested = edited.name if edited else url.read("name") or suites.free_name(ws, suggested)
    left, middle, right = st.columns([2, 3, 2])
    name = left.text_input("Name", placeholder=suggested, **typed.kept(f"name of {of}"))
    about = middle.text_input("Description", placeholder="Optional", **typed.kept(f"about {of}"))
    with right:
        holdout = choose_holdout(of, "As it is" if edited else "None")
    if not edited and suites.named(ws, name.strip() or suggested):
        warning("A suite has this name already. These cases will become its next version.")
    return Destination(name.strip() or suggested, about, edited, holdout)


def choose_holdout(form: str, unset: str = "None") -> float | None:
    about = "Ordinary runs never see these cases, so they can confirm a win. 0.3 is usual."
    look = {"placeholder": unset, "help": about, **typed.kept(f"holdout of {form}")}
    share: float | None = st.number_input(
        "Share to hold out", 0.0, 0.9, None, 0.1, width=200, **look
    )
    return share and round(share, 6)


def offer_saving(edited: Suite | None, save: Callable[[], Suite]) -> None:
    clear, like = typed.clearer(edit_of(edited) if edited else NEW), url.read("like")

    def saved() -> url.View:
        suite = save()
        clear()
        return url.view("suites", suite=suite.id, like=like)

    once.button("Save as a new version" if edited else "Create suite", saved, type="primary")


def edit_of(suite: Suite) -> str:
    """The name of the form that edits a suite."""
    return f"edit of {suite.id}"


def has_edits(edited: Suite) -> bool:
    return typed.draft(f"typed cases of {_form(edited)}") is not None


def _form(edited: Suite | None) -> str:
    return f"{typed.edition(edit_of(edited))} {edited.version}" if edited else typed.edition(NEW)

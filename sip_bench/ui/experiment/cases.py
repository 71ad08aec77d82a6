"""Choosing an experiment's cases: a file that is dropped there and then, or a suite."""

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from sip_bench.api import suites
from sip_bench.core.records import Suite
from sip_bench.core.text import count
from sip_bench.runs.workspace import Workspace
from sip_bench.suites.case_files import CaseFile
from sip_bench.suites.export import Export
from sip_bench.suites.merging import contents
from sip_bench.suites.versions import Destination
from sip_bench.ui import markup, names, typed, url
from sip_bench.ui.new_suite import CASE_FILES
from sip_bench.ui.uploads import choices_for, keep_file, read_upload


def choose_cases(ws: Workspace, form: str) -> Suite | None:
    titles = names.of_suites(ws)
    chosen = url.read("suite", None, titles)
    file_place, suite_place = st.columns([3, 2]) if titles else (st.container(), st.container())
    with file_place:
        upload = keep_file(CASE_FILES, f"cases of {form} beside {chosen}")
    if upload:
        read = read_upload(upload, suites.read_file, brief=True)
        suite = _stored(ws, upload, read) if read else None
    elif titles:
        suite_place.selectbox(
            "Or a suite",
            titles,
            None,
            titles.__getitem__,
            **url.bound("suite", None, titles, resets=["like", "tried"]),
        )
        suite = suites.find(ws, chosen) if chosen else None
    else:
        return None
    if suite:
        link = markup.link(suite.name, url.view("suites", suite=suite.id))
        kept = (
            "They are kept as the suite " if upload else f"{count(suite.case_count, 'case')}, in "
        )
        with suite_place if chosen and not upload else st.container():
            markup.show(markup.tag("span.list", kept, link, "."))
    return suite


def _stored(ws: Workspace, upload: UploadedFile, read: Export | CaseFile) -> Suite:
    """A file never replaces a suite that it did not make. Other columns make a new version."""
    key = f"suite of {upload.file_id}"
    suite_id, is_own, read_as = typed.draft(key, (None, False, None))
    suite = next((each for each in suites.newest_first(ws) if each.id == suite_id), None)
    if suite and read_as == choices_for(upload):
        return suite
    name = read.name if isinstance(read, Export) else upload.name.rpartition(".")[0] or "Cases"
    if suite and is_own:
        suite = suites.save_file(ws, Destination(suite=suite), read)
    else:
        suite = suites.named(ws, name)
        is_own = suite is None or contents(suites.cases(ws, suite)) != contents(read.cases)
        if suite is None or is_own:
            suite = suites.save_file(ws, Destination(suites.free_name(ws, name)), read)
    typed.put(key, (suite.id, is_own, choices_for(upload)))
    return suite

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
from sip_bench.ui.new_suite import CASE_FILES, choose_holdout
from sip_bench.ui.uploads import choices_for, keep_file, read_upload


def choose_cases(ws: Workspace, form: str) -> Suite | None:
    titles = names.of_suites(ws)
    chosen = url.read("suite", None, titles)
    file_place, suite_place = st.columns([3, 2]) if titles else (st.container(), st.container())
    with file_place:
        upload = keep_file(CASE_FILES, f"cases of {form} beside {chosen}")
    if upload:
        read = read_upload(upload, suites.read_file, brief=True)
        share = choose_holdout(upload.file_id) if isinstance(read, CaseFile) else None
        suite = _stored(ws, upload, read, share) if read else None
    elif titles:
        with suite_place:
            url.select("Or a suite", "suite", titles, resets=["like", "tried"])
        suite = suites.find(ws, chosen) if chosen else None
    else:
        return None
    if suite:
        link = markup.link(suite.name, url.view("suites", suite=suite.id))
        kept = (
            "They are kept as the suite " if upload else f"{count(suite.case_count, 'case')}, in "
        )
        with suite_place if chosen and not upload else st.container():
            held = (f" {note}" for note in suite.notes if note.startswith("Held out, "))
            markup.show(kept, link, ".", *held)
    return suite


def _stored(
    ws: Workspace, upload: UploadedFile, read: Export | CaseFile, share: float | None
) -> Suite:
    """A file never replaces a suite that it did not make. Other choices make a new version."""
    key = f"suite of {upload.file_id}"
    suite_id, is_own, read_as = typed.draft(key, (None, False, None))
    choices = choices_for(upload), share
    suite = next((each for each in suites.newest_first(ws) if each.id == suite_id), None)
    if suite and read_as == choices:
        return suite
    name = read.name if isinstance(read, Export) else upload.name.rpartition(".")[0] or "Cases"
    if suite and is_own:
        was_emptied = share is None and read_as[1]
        to = Destination(suite=suite, holdout=0.0 if was_emptied else share)
        suite = suites.save_file(ws, to, read)
    else:
        suite = suites.named(ws, name)
        is_same = suite and contents(suites.cases(ws, suite)) == contents(read.cases)
        is_own = bool(share) or not is_same
        if suite is None or is_own:
            to = Destination(suites.free_name(ws, name), holdout=share)
            suite = suites.save_file(ws, to, read)
    typed.put(key, (suite.id, is_own, choices))
    return suite

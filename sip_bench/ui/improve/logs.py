"""The form that makes a suite of production's logs."""

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from sip_bench.api import suites
from sip_bench.improve.logs.cases import read_logs
from sip_bench.improve.logs.exchanges import USUAL_PATHS
from sip_bench.runs.workspace import Workspace
from sip_bench.suites.case_files import CaseFile
from sip_bench.tables.files import File
from sip_bench.ui import typed
from sip_bench.ui.new_suite import NEW, choose_name, offer_saving
from sip_bench.ui.preview import show_preview
from sip_bench.ui.uploads import keep_file


def from_logs(ws: Workspace) -> None:
    st.caption(
        "OpenAI's requests and responses, or Langfuse's export of traces. Repeats are dropped, "
        "and email addresses and phone numbers are masked. What production said is kept to be "
        "judged, and is never taken for the right answer."
    )
    if not (upload := keep_file("Logs: JSONL, JSON or CSV", f"logs of {typed.edition(NEW)}")):
        return
    sample = st.number_input(
        "Keep a varied sample of",
        1,
        value=None,
        placeholder="All",
        width=200,
        **typed.kept(f"sample of {upload.file_id}"),
    )
    paths = {}
    if st.toggle("Give paths, for a log of another shape", **typed.kept(f"paths {upload.file_id}")):
        with st.container(horizontal=True):
            paths = {role: _choose_path(role, upload) for role in USUAL_PATHS}
    read = _read(upload.file_id, {r: path for r, path in paths.items() if path}, sample, upload)
    with st.container(border=True):
        show_preview(read.preview)
    to = choose_name(ws, upload.name.partition(".")[0])
    offer_saving(None, lambda: suites.save_file(ws, to, read))


def _choose_path(role: str, upload: UploadedFile) -> str:
    kept = typed.kept(f"path of the {role} in {upload.file_id}")
    path: str = st.text_input(f"Path of the {role}", placeholder="As usual", width=230, **kept)
    return path.strip()


@st.cache_resource(max_entries=4, ttl="15m", show_spinner="Reading the log…")
def _read(
    file_id: str, paths: dict[str, str], sample: int | None, _upload: UploadedFile
) -> CaseFile:
    return read_logs(File(_upload.name, _upload.getvalue()), paths, sample)

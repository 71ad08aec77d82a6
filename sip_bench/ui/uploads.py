"""Keeping and reading an upload, with a preview and a choice of columns. No path is ever typed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from sip_bench.core.errors import InputError
from sip_bench.core.records import new_id
from sip_bench.suites.case_files import CaseOptions
from sip_bench.tables.files import File
from sip_bench.tables.preview import Misread, Preview
from sip_bench.ui import browser
from sip_bench.ui.notices import problem
from sip_bench.ui.preview import show_preview

Read = TypeVar("Read")
UNREAD = "A file above cannot be read. Mend how it is read, or remove it."
_NO_COLUMN = ""
_ENCODINGS = [
    *("utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp1257", "cp1258", "cp874", "cp932", "cp949", "gb18030", "big5", "koi8-r", "mac-roman"),
]


@dataclass
class _Choices:
    """What a person has said of one upload."""

    columns: dict[str, str] = field(default_factory=dict)
    given: dict[str, bool] = field(default_factory=dict)
    """Whether a target gets a column, where that was changed."""
    encoding: str | None = None
    skip_unsupported: bool = False


@dataclass
class _Held:
    files: list[UploadedFile] = field(default_factory=list)
    turn: str = field(default_factory=new_id)
    """The key of the drop zone, which is replaced once it has handed its files over."""


def keep_files(
    label: str, key: str, *, several: bool = True, types: Sequence[str] | None = None
) -> list[UploadedFile]:
    """Draw a drop zone whose files outlast a reload and a visit to another page."""
    held = _held(browser.identity(), key)
    zone = f"drop {held.turn}"

    def take() -> None:
        dropped = st.session_state[zone]
        held.files = [*held.files, *dropped] if several else [dropped]
        held.turn = new_id()

    def remove(file: UploadedFile) -> None:
        held.files = [other for other in held.files if other is not file]

    st.file_uploader(label, types, several, key=zone, on_change=take)
    for file in held.files:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(":material/description:", width=20)
            st.text(file.name)
            st.button(
                "Remove",
                f"remove {file.file_id}",
                on_click=remove,
                args=[file],
                type="tertiary",
                icon=":material/close:",
            )
    return held.files


def keep_file(label: str, key: str) -> UploadedFile | None:
    """Draw a drop zone for one file. Another that is dropped takes its place."""
    return next(iter(keep_files(label, key, several=False)), None)


@st.cache_resource(max_entries=40, ttl="2h", show_spinner=False)
def _held(identity: str, key: str) -> _Held:
    return _Held()


def read_upload(
    upload: UploadedFile, reader: Callable[..., Read], *, brief: bool = False
) -> Read | None:
    """Read the file, or show why it cannot be used and give None.

    `reader` takes a file and its chosen columns; one for cases may be given `options` too.
    """
    choices = _choices(upload.file_id)
    read: Read | None = None
    with st.container(border=True):
        try:
            read = cast(Read, _read(upload.file_id, choices, upload, reader))
        except InputError as error:
            problem(str(error))
            preview = error.preview if isinstance(error, Misread) else None
        else:
            if not (preview := getattr(read, "preview", None)):
                return read
            show_preview(preview, brief=brief)
        _offer_choices(preview, choices, upload.file_id, failed=read is None)
    return read


def choices_for(upload: UploadedFile) -> str:
    """A text that changes whenever the file is to be read in another way."""
    return repr(_choices(upload.file_id))


@st.cache_resource(max_entries=200, show_spinner=False)
def _choices(file_id: str) -> _Choices:
    return _Choices()


@st.cache_resource(max_entries=10, ttl="15m", show_spinner="Reading the file…")
def _read(file_id: str, choices: _Choices, _upload: UploadedFile, _reader: Any) -> Any:
    file = File(_upload.name, _upload.getvalue(), choices.encoding)
    if not (choices.given or choices.skip_unsupported):
        return _reader(file, choices.columns)
    show, withhold = ([h for h, on in choices.given.items() if on is way] for way in (True, False))
    options = CaseOptions(show, withhold, choices.skip_unsupported)
    return _reader(file, choices.columns, options=options)


def _offer_choices(
    preview: Preview | None, choices: _Choices, file_id: str, *, failed: bool
) -> None:
    def kept(name: str) -> dict[str, Any]:
        key = f"{name} {file_id}"
        return {"key": key, "on_change": lambda: setattr(choices, name, st.session_state[key])}

    if preview and preview.unsupported:
        st.checkbox(
            "Skip what is unsupported", choices.skip_unsupported, **kept("skip_unsupported")
        )
    with st.expander("Choose the columns and the encoding", failed or choices != _Choices()):
        if preview:
            _choose_columns(preview, choices, file_id)
        if preview and preview.given:
            _choose_given(preview, choices, file_id)
        chosen = _ENCODINGS.index(choices.encoding) if choices.encoding else None
        st.selectbox("Encoding", _ENCODINGS, chosen, placeholder="As detected", **kept("encoding"))


def _choose_columns(preview: Preview, choices: _Choices, file_id: str) -> None:
    def choose(role: str, key: str) -> None:
        choices.columns[role] = header = st.session_state[key]
        choices.given.pop(header, None)

    row = st.grid(3, min_column_width=200)
    for role, header in preview.columns.items():
        key = f"column {file_id} {role}"
        st.session_state[key] = header or _NO_COLUMN
        row.selectbox(
            role.replace("_", " ").capitalize(),
            [_NO_COLUMN, *preview.headers],
            format_func=lambda option: option or "(none)",
            key=key,
            on_change=choose,
            args=(role, key),
        )


def _choose_given(preview: Preview, choices: _Choices, file_id: str) -> None:
    def choose() -> None:
        now = st.session_state[key]
        choices.given |= {header: header in now for header in {*now} ^ {*given}}

    asked = preview.columns["input"], preview.columns["turns"]
    given = [header for header in preview.given if header not in asked]
    offered = [header for header in preview.headers if header in (*given, *preview.withheld)]
    if offered:
        key = f"given {file_id}"
        st.session_state[key] = given
        st.multiselect("Further columns that a target is given", offered, key=key, on_change=choose)

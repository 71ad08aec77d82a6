"""Earlier side-by-sides: opening one, and turning their messages into a suite."""

from collections.abc import Callable

import streamlit as st

from sip_bench.api import side_by_side, suites
from sip_bench.api.side_by_side import SideBySideSummary
from sip_bench.core.text import count, one_line, trim
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import markup, once, paging, typed, url

_MOST_LISTED = 10


def list_earlier(
    earlier: list[SideBySideSummary],
    place: Callable[[str], url.View],
    votes: Callable[[str], str] | None = None,
) -> None:
    """`votes` says how far the visitor has voted on a message."""
    if len(earlier) > _MOST_LISTED:
        words = st.text_input("Search the messages", **url.bound("search", "")).casefold()
        earlier = [each for each in earlier if words in each.message.casefold()]

    def row(each: SideBySideSummary) -> list[str]:
        link = markup.link(trim(one_line(each.message), 160), place(each.id))
        return [link, markup.when(each.created_at), *([votes(each.id)] if votes else [])]

    header = ["Message", "Sent", "Your votes"] if votes else ["Message", "Sent"]
    paging.show_table("Earlier messages", header, earlier, row)


def show_history(ws: Workspace) -> None:
    if not (earlier := side_by_side.newest_first(ws)):
        return
    st.subheader("Earlier messages", anchor=False)
    list_earlier(earlier, lambda chosen: url.view("side_by_side", id=chosen))
    messages = list(dict.fromkeys(each.message for each in reversed(earlier)))
    with st.expander("Turn them into a suite", icon=":material/folder_open:"):
        st.caption(
            "A suite runs every message against a prompt or model and gives a verdict. "
            "It takes the messages alone, and no user's context."
        )
        name = st.text_input(
            "Name of the suite", "Side-by-side messages", **typed.kept("suite name")
        )
        chosen = typed.kept("suite messages")
        wanted = (
            st.multiselect("Messages", messages, placeholder="All of them", **chosen) or messages
        )
        once.button(
            f"Make a suite of {count(len(wanted), 'message')}",
            lambda: url.view("suites", suite=suites.save_messages(ws, name, wanted).id),
            key="make a suite",
        )

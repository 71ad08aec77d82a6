"""A recorded agent's steps in one trial. All of it is shown as plain text."""

import streamlit as st

from sip_bench.core.records import Trial
from sip_bench.core.text import count
from sip_bench.reports import traces
from sip_bench.ui import markup
from sip_bench.ui.markup import badge, tag

_LONG = 600
"""Past so many characters a text scrolls in a box of its own."""


def show_trace(trial: Trial, baseline: Trial | None) -> None:
    parts_at = traces.parting(baseline, trial) if baseline else None
    tool_calls = sum(len(call.tool_calls) for call in trial.calls)
    title = f"{count(len(trial.calls), 'step')}, {count(tool_calls, 'tool call')}"
    with st.expander(title, expanded=True, key=f"trace {trial.id}"):
        for place, call in enumerate(trial.calls, 1):
            with st.container(gap="xxsmall"):
                mark = badge(traces.PARTS_HERE, "unsure") if place == parts_at else None
                markup.show(tag("div.title", f"Step {place} ", mark))
                st.text(traces.figures(call))
                _show("Sent", traces.told(call.messages))
                if call.reply:
                    _show("Called" if call.tool_calls else "Replied", call.reply.readable)
                _show("What went wrong", call.error or "")


def _show(label: str, text: str) -> None:
    if text:
        st.caption(label)
        st.code(text, None, wrap_lines=True, height=200 if len(text) > _LONG else "content")

"""One case in full: each run's answer, reasons, transcript and calls."""

import json
from collections.abc import Sequence

import streamlit as st

from sip_bench.api import runs, suites
from sip_bench.core.document import Tone
from sip_bench.core.durations import wait
from sip_bench.core.money import dollars
from sip_bench.core.records import Call, Message, Outcome, Run, Trial
from sip_bench.core.text import count
from sip_bench.prompts import templates
from sip_bench.reports import answers, traces
from sip_bench.reports.cells import number
from sip_bench.reports.grid import GridColumn, GridRow
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import markup, url
from sip_bench.ui.markup import badge, tag
from sip_bench.ui.transcript import show_images, show_text, show_trace, show_transcript


def show_case(
    ws: Workspace, columns: Sequence[GridColumn], titles: Sequence[str], row: GridRow
) -> None:
    domain = ws.domain(columns[0].run)
    with st.container(border=True):
        show_text("Input", row.case.text)
        for case in suites.cases(ws, suites.of_run(ws, columns[-1].run), [row.case.id]):
            show_images(case.input)
        show_text("Expected", domain.truth_text(row.case))
    original = None
    if columns[1:] and row.trials[0]:
        marks = url.bound("diff", default=True)
        if st.toggle("Mark what differs from the baseline's answer", **marks):
            original = domain.output_text(row.trials[0][0].output)
    cards = st.grid(min(len(columns), 24), min_column_width=320)
    for column, title, repeats in zip(columns, titles, row.trials, strict=True):
        with cards.container(border=True, height="stretch"):
            is_baseline = column is columns[0] and len(columns) > 1
            role = badge("baseline") if is_baseline else None
            markup.show(
                tag("div.title", title, " ", role),
                score_line(column, repeats) if repeats else "Not in this run",
            )
            for trial in repeats:
                theirs = None if column is columns[0] else traces.partner(row.trials[0], trial)
                _show_trial(ws, column.run, trial, None if is_baseline else original, theirs)


def score_line(column: GridColumn, repeats: Sequence[Trial]) -> str:
    """A case's score in one run, and its change from the baseline."""
    case, outcomes = repeats[0].case_id, {trial.outcome for trial in repeats}
    parts = []
    if (score := column.scores[case]) is not None:
        tone: Tone = "good" if round(score, 9) >= column.run.pass_score else "bad"
        parts.append(badge(f"{score:.3g}", tone))
    if change := column.changes.get(case):
        arrow = "span.change.good" if change > 0 else "span.change.bad"
        parts.append(tag(arrow, f"{'▲' if change > 0 else '▼'} {abs(change):.2g}"))
    parts += [badge(f"worse in {name}", "bad") for name in column.blocking.get(case, [])]
    remarks = {
        "failed": Outcome.FAILED in outcomes,
        "unscored": bool(outcomes - {Outcome.FAILED, Outcome.SCORED}),
        "labelled": any(trial.label for trial in repeats),
        f"mean of {len(repeats)}": len(repeats) > 1,
    }
    return tag("div.score", *parts, *(badge(text) for text, so in remarks.items() if so))


def _show_trial(
    ws: Workspace, run: Run, trial: Trial, original: str | None, theirs: Trial | None
) -> None:
    if run.repeats > 1:
        st.caption(f"Repeat {trial.repeat + 1}: scored {number(trial.points(run.judge.scale))}")
    if trial.output is not None:
        text = ws.domain(run).output_text(trial.output)
        markup.show(tag("div.diff", text if original is None else markup.marked(original, text)))
    if trial.calls:
        show_trace(trial, theirs)
    if not trial.calls or sum(message.role == "user" for message in trial.transcript) > 1:
        show_transcript(trial.transcript, key=str(trial.id))
    show_text("It also reported", answers.extras(trial))
    show_text("The judge's reasons" if trial.score else "What went wrong", answers.reasons(trial))
    if made := runs.calls_of(ws, run.id, trial):
        shown = url.bound(f"calls{trial.id}", default=False)
        if st.toggle(f"Show its {count(len(made), 'call')}", **shown):
            for call in made:
                _show_call(call)


def _show_call(call: Call) -> None:
    tokens = f"{number(call.prompt_tokens, ',')} + {number(call.completion_tokens, ',')} tokens"
    cost = "reused" if call.reused else dollars(call.cost_usd)
    with st.container(border=True):
        st.text(f"{call.step} · {call.model} · {wait(call.latency_ms)} · {tokens} · {cost}")
        with st.expander("Request"):
            is_ours = "model" in call.request and call.parent is None
            messages = call.request.get("messages") if is_ours else None
            if messages:
                sent = templates.transcript(Message(**each) for each in messages)
            else:
                sent = json.dumps(call.request, ensure_ascii=False, indent=2)
            show_text("", sent, as_code=True)
        calling = call.extra.get("message") if "tools" in call.request else None
        reply = Message(**calling).readable if calling else call.reply
        show_text("Reply", reply or "(empty)", as_code=True)
        show_text("Not valid", call.error or "")

"""A suite's runs: those under way, the table of all, and the trend."""

from collections.abc import Mapping

import streamlit as st

from sip_bench.api import runs
from sip_bench.core.money import dollars
from sip_bench.core.records import Run
from sip_bench.core.text import trim
from sip_bench.reports.cells import DASH, number
from sip_bench.reports.picture import TONES, signed
from sip_bench.runs.history import HistoryEntry
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import loading, markup, names, paging, url
from sip_bench.ui.experiment.progress import watch_run
from sip_bench.ui.loading import Brief
from sip_bench.ui.markup import badge, tag
from sip_bench.ui.trend import show_trend
from sip_bench.verdicts import differences

_MOST_COMPARED = 7
_HEADER = ["Run", "Verdict", "Difference", "Mean", "Cost", "What changed", "Started"]


def show_history(ws: Workspace, entries: list[HistoryEntry]) -> None:
    for run in {e.run.job_id: e.run for e in entries if e.run.status.active}.values():
        watch_run(ws, run)
    shown, titles = paging.shown(entries), names.of_runs(ws)
    table = st.empty()

    def draw(briefs: Mapping[str, Brief]) -> None:
        rows = [_row(ws, entry, briefs.get(entry.run.id), titles) for entry in shown]
        with table:
            markup.show(markup.table("Runs", _HEADER, rows))

    draw({})  # a large run's verdict takes a while, and the rest need not wait for it
    paging.offer_pages(len(entries))
    _offer_comparing(entries)
    show_trend(ws, entries, titles)
    draw({e.run.id: loading.brief(ws, e.run) for e in shown if not e.run.status.active})


def _offer_comparing(entries: list[HistoryEntry]) -> None:
    ended = [entry for entry in entries if entry.mean is not None and not entry.run.partial]
    others = [entry.run.id for entry in ended if not entry.is_baseline][:_MOST_COMPARED]
    with st.container(horizontal=True, gap="medium"):
        for baseline in (entry.run.id for entry in entries if entry.is_baseline and others):
            latest = url.view("compare", baseline=baseline, candidate=others[0])
            url.link("Compare the latest with the baseline", latest, ":material/balance:")
            every = url.view("compare", baseline=baseline, candidate=others, view="cost")
            url.link("Weigh quality against cost", every, ":material/paid:")


def _row(
    ws: Workspace, entry: HistoryEntry, brief: Brief | None, titles: Mapping[str, str]
) -> list[str]:
    run, verdict, difference = entry.run, "…", DASH
    if run.status.active:
        verdict = badge(run.status)
    elif run.dropped:
        verdict = badge("dropped", "bad")
    elif brief:
        verdict = badge(brief.verdict, TONES[brief.verdict]) if brief.verdict else DASH
    if brief and (decision := brief.decision) and decision.interval and decision.delta is not None:
        ends = " to ".join(signed(decision, end) for end in decision.interval)
        figure = tag("span.figure", signed(decision, decision.delta), " ", tag("span.reason", ends))
        against = f"from {titles[run.baseline_id]}" if run.baseline_id else "from a file"
        difference = tag("div", figure, tag("div.reason", against))
    name = markup.link(titles[run.id], url.view("runs", run=run.id))
    return [
        tag("span", name, " ", badge("baseline") if entry.is_baseline else None),
        verdict,
        DASH if brief and brief.verdict == "INCOMPLETE" else difference,
        number(entry.mean),
        dollars(entry.cost_usd),
        trim(_changes(run, runs.find(ws, run.baseline_id)), 160) if run.baseline_id else DASH,
        markup.when(run.created_at),
    ]


def _changes(run: Run, baseline: Run) -> str:
    found = [
        change.what if change.diff else f"{change.what}: {change.after}"
        for change in differences.changes(baseline.variant, run.variant)
    ]
    if run.judge.name != baseline.judge.name:
        found.append(f"Judge: {run.judge.name}")
    if run.suite_version != baseline.suite_version:
        found.append(f"Cases: version {run.suite_version}")
    if run.commit != baseline.commit:
        found.append(f"Commit: {run.commit or 'none'}")
    return "; ".join(found) or "Nothing in its settings"

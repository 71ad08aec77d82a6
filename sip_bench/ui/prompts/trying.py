"""From an edit to a run against a suite's baseline."""

import streamlit as st

from sip_bench.api import runs, suites
from sip_bench.core.records import Prompt, Run, Suite
from sip_bench.core.text import count
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import names, url
from sip_bench.ui.experiment.variants import propose
from sip_bench.ui.improve.searching import offer_search
from sip_bench.ui.notices import note


def likeliest_prompt(ws: Workspace) -> str:
    """The last that the newest suite's baseline sends."""
    sent = (name for _, run in _baselines(ws) for name in reversed(run.variant.prompts))
    return next((name for name in sent if name in ws.prompts.catalogue), "prompt")


def offer_run(ws: Workspace, draft: Prompt) -> None:
    st.subheader("Try it", anchor=False)
    if elsewhere := ws.prompts.entry(draft.name).trying:
        _point_to(*elsewhere)
        return
    baselines = {s.id: (s, run) for s, run in _baselines(ws) if draft.name in run.variant.prompts}
    if not baselines:
        _point_to(
            "No suite has a baseline that sends this prompt. Run a suite with a model first.",
            "new_experiment",
        )
        return
    of_suites, of_runs = names.of_suites(ws), names.of_runs(ws)
    titles = {
        key: f"{of_suites[key]} · {count(suite.case_count, 'case')} · {of_runs[baseline.id]}"
        for key, (suite, baseline) in baselines.items()
    }
    chosen = url.select("Against the baseline of", "suite", titles, next(iter(titles)), width=570)
    _offer_experiment(ws, *baselines[chosen], draft)
    offer_search(ws, *baselines[chosen], draft)


def _offer_experiment(ws: Workspace, suite: Suite, baseline: Run, draft: Prompt) -> None:
    if draft.text == baseline.variant.prompts[draft.name].text.strip():
        note("The baseline ran with this very text. Edit it above, then try it here.")
    elif st.button("Try it against the baseline", type="primary", icon=":material/play_arrow:"):
        propose(ws.domain(suite), draft.name, draft.text)
        url.go(url.view("new_experiment", suite=suite.id))


def _baselines(ws: Workspace) -> list[tuple[Suite, Run]]:
    return [(s, runs.find(ws, s.baseline_id)) for s in suites.newest_first(ws) if s.baseline_id]


def _point_to(advice: str, page: str) -> None:
    st.caption(advice)
    label = f"Open {page.replace('_', ' ').capitalize()}"
    url.link(label, url.view(page), ":material/arrow_forward:")

"""How an experiment is judged, what it is held to, and how it is run."""

from typing import Any

import streamlit as st

from sip_bench.api import runs, suites
from sip_bench.core.records import Json, Suite
from sip_bench.core.records.decisions import Waiver
from sip_bench.judges.fitting import fitting_check
from sip_bench.llm.providers import default_model
from sip_bench.runs.metrics import offered_judges
from sip_bench.runs.options import MOST_CONCURRENCY, MOST_REPEATS
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import typed
from sip_bench.ui.model_inputs import model_help
from sip_bench.ui.safeguards import show_in_force

_GOALS = {"better": "Better", "no-worse": "No worse, to save money or time"}
_WAIVERS = {
    Waiver.PRIVACY: "Private data in answers",
    Waiver.COST: "A runaway cost",
    Waiver.LENGTH: "A gain that length may explain",
}


def choose_judging(ws: Workspace, suite: Suite, form: str) -> Json:
    """Draw the judge and the rules, and give them as fields of `RunOptions`."""
    domain, key = ws.domain(suite), f"{form} {suite.id}"
    offered, (proposed, why) = offered_judges(domain, ws.settings), _proposed(ws, suite)
    bound = typed.following(f"judge of {key}", proposed)
    listed = [*offered, default_model(ws.settings), st.session_state[bound["key"]]]
    chosen: Json = {}
    with st.grid(3, min_column_width=260):
        judge = st.selectbox(
            "Judge",
            list(dict.fromkeys(filter(None, listed))),
            None,
            placeholder=f"The baseline's: {why}"
            if suite.baseline_id
            else "Choose one, or type a model",
            help=f"A check, a function or a model. {model_help(ws.settings)}",
            accept_new_options=True,
            **bound,
        )
        chosen["judge"] = judge and judge.strip()
        chosen["goal"] = st.selectbox(
            "The change should be",
            _GOALS,
            0,
            _GOALS.__getitem__,
            **typed.kept(f"goal of {key}"),
        )
        if domain.judges.takes_rubric and (judge or why) not in offered:
            hint = "For a model judge: what a good answer does"
            chosen["rubric"] = (
                st.text_input("Rubric", placeholder=hint, **typed.kept(f"rubric of {key}")) or None
            )
    if judge and judge == proposed:
        st.caption(why)
    chosen |= _safeguards(ws, suite, key)
    show_in_force(suites.safeguards_of(ws, suite), chosen["allow"])
    return chosen


def choose_running(ws: Workspace, suite: Suite, form: str) -> Json:
    """These count only while they are shown."""
    if not st.toggle("Repeats, a part of the suite and more", **typed.kept(f"more of {form}")):
        return {}

    def kept(name: str) -> dict[str, Any]:
        return typed.kept(f"{name} of {form} {suite.id}")

    part = "A try-out runs part of the suite. It can decide nothing, and is never the baseline."
    chosen: Json = {}
    with st.container(horizontal=True):
        chosen["repeats"] = st.number_input(
            "Repeats of each case", 1, MOST_REPEATS, width=180, **kept("repeats")
        )
        look: dict[str, Any] = {"placeholder": "All", "help": part, "width": 180}
        chosen["sample"] = st.number_input("Cases to try", 1, value=None, **look, **kept("sample"))
        if categories := suites.categories(ws, suite):
            label = f"Only this {ws.domain(suite).category}"
            chosen["category"] = st.selectbox(label, categories, None, **look, **kept("category"))
        look = {"placeholder": "Automatic", "width": 180, **kept("concurrency")}
        chosen["concurrency"] = st.number_input(
            "Most calls at once", 1, MOST_CONCURRENCY, None, **look
        )
        about = "A smaller difference is too small to matter."
        look = {"placeholder": "5", "help": about, "width": 200, **kept("margin")}
        margin = st.number_input("Margin (% of the scale)", 0.0, 99.0, None, 1.0, "%g", **look)
        chosen["margin"] = margin and margin / 100
    with st.container(horizontal=True, gap="medium"):
        chosen["reuse"] = st.checkbox(
            "Reuse identical calls of earlier runs, at no cost", **kept("reuse")
        )
        chosen["stop_early"] = st.checkbox(
            "Stop early once the verdict is clear", **kept("stop early")
        )
    return chosen


def _safeguards(ws: Workspace, suite: Suite, key: str) -> Json:
    named = list(ws.settings.project.judges)
    look: dict[str, Any] = {"select_all": False, "wrap": True}
    own: dict[str, Any] = look | {"placeholder": "Choose or type more", "accept_new_options": True}
    with st.grid(3, min_column_width=260):
        musts = st.multiselect(
            "Musts",
            ["checks", "json", *named],
            help="No case may newly fail a must. Type a check, as in `not-regex: \\S+@\\S+`. "
            "`checks` stands for each case's own. The suite keeps what you add.",
            **own,
            **typed.kept(f"musts of {key}"),
        )
        guards = st.multiselect(
            "Guards",
            ["cost:20%", "latency:20%", *ws.domain(suite).judges.retrieval, *named],
            help="A guard may not get worse. Type a judge, or a model with its rubric, as in "
            "`tone=gpt-4o-mini: The reply is polite`. The suite keeps what you add.",
            **own,
            **typed.kept(f"guards of {key}"),
        )
        allow = st.multiselect(
            "Allow",
            _WAIVERS,
            format_func=_WAIVERS.__getitem__,
            placeholder="Nothing",
            help="Each switches off one rule of the verdict, this time. The report says so.",
            **look,
            **typed.kept(f"allow of {key}"),
        )
    return {"musts": musts, "guards": guards, "allow": allow}


def _proposed(ws: Workspace, suite: Suite) -> tuple[str | None, str]:
    """A judge and the reason for it; or None, and the name of the baseline's, which stays."""
    if named := ws.settings.get("JUDGE_MODEL"):
        return named, "This judge is the one that the settings name."
    if suite.baseline_id:
        return None, runs.find(ws, suite.baseline_id).judge.name
    if ws.domain(suite).editable and (check := _fitting(ws, suite.id, suite.version)):
        return check, f"The check `{check}` fits these cases' expected answers, and costs nothing."
    return default_model(ws.settings), "No check fits these cases, so a model judges them."


@st.cache_resource(max_entries=50, show_spinner=False)
def _fitting(_ws: Workspace, suite_id: str, version: int) -> str | None:
    return fitting_check(suites.cases(_ws, suites.find(_ws, suite_id)))

"""Experiments that start from a run that has ended: confirming, judging again, running again."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from sip_bench.api import suites
from sip_bench.core.records import Run
from sip_bench.core.text import count
from sip_bench.experiments.confirming import plan_confirmation
from sip_bench.experiments.planning import plan, plan_judging_again
from sip_bench.runs.options import RunOptions
from sip_bench.runs.workspace import Workspace
from sip_bench.ui.experiment.rules import choose_judging
from sip_bench.ui.experiment.sides import side_of
from sip_bench.ui.improve.paying import choose_cap
from sip_bench.ui.notices import problems_shown
from sip_bench.ui.plans import offer_start
from sip_bench.verdicts.comparison import Comparison


def on_opening(label: str, run: Run, offer: Callable[[], None], **look: Any) -> None:
    """Draw a button that opens to an offer. Nothing is planned until it is opened."""
    box = st.popover(label, key=f"offer {label} {run.id}", on_change="rerun", **look)
    if box.open:
        with box, st.container(width=440), problems_shown():
            offer()


def offer_confirming(ws: Workspace, run: Run) -> None:
    planned = plan_confirmation(ws, run, choose_cap(f"confirm {run.id}"), named_code_only=True)
    cases = count(len(planned.runs[-1].case_ids), "case")
    if planned.runs[-1].run.unseen:
        st.text(f"Both variants run afresh on {cases} that no try has seen.")
    else:
        st.text(f"Both run afresh on the same {cases}. That rules out luck, but not tuning.")
    offer_start(ws, planned, "Run both")


def offer_rejudging(ws: Workspace, run: Run, like: Run | None = None) -> None:
    """Offer the judge of `like`, or else one that the person chooses."""
    st.caption("This makes a new run from the same answers, and pays for the judge alone.")
    chosen = (
        {"baseline": like.id} if like else choose_judging(ws, suites.of_run(ws, run), "rejudge")
    )
    with problems_shown():
        options = RunOptions(**chosen, max_cost=choose_cap(f"judge {run.id}"))
        metrics = like.metrics if like else None
        planned = plan_judging_again(ws, run, options, metrics=metrics, named_code_only=True)
        offer_start(ws, planned, "Start judging")


def offer_rerun(ws: Workspace, run: Run, comparison: Comparison, *, record: bool) -> None:
    """Offer to run one side of a comparison on the whole suite. A baseline takes both."""
    baseline, candidate = comparison.baseline.run, comparison.candidate.run
    before, after = side_of(baseline.variant), side_of(candidate.variant)
    if record:
        after = replace(after, settings=after.settings | {"record": True})
    shared = candidate.rule.model_dump(include={"goal", "margin", "allow"})
    shared |= candidate.model_dump(include={"repeats", "pass_mark"})
    shared["max_cost"] = choose_cap(f"rerun {run.id}")
    if baseline.try_out or comparison.baseline.broken:  # Neither can hand on its judge.
        shared |= {"judge": candidate.judge.name, "rubric": candidate.judge.rubric}
    else:
        shared["baseline"] = baseline.id
    old, new = (
        RunOptions(**dict(side.variants(before)[0]), **shared, label=of.label)
        for side, of in ((before, baseline), (after, candidate))
    )
    first = old if run.id == baseline.id or baseline.try_out else None
    suite = suites.find(ws, run.suite_id)
    offer_start(ws, plan(ws, suite, [new], first, named_code_only=True), "Run")

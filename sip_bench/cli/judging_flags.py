"""The flags that say how a run is judged and gated, which several commands share."""

from enum import StrEnum
from typing import Annotated, Any, Literal

import typer

from sip_bench.cli.terminal import say, text


class Gate(StrEnum):
    VERDICT = "verdict"
    DEPLOY = "deploy"
    CASES = "cases"


GateOption = Annotated[
    Gate | None, text("Exit with 1: on REJECT or INCOMPLETE; on all but DEPLOY; or on any drop.")
]
Threshold = Annotated[
    float, typer.Option(min=0, max=1, help="The drop, as a share of the scale, that fails a case.")
]
Allow = Annotated[
    list[str] | None,
    text("privacy, cost, length or judge: do not hold a change to that rule. Repeatable."),
]
MaxCost = Annotated[float | None, text("Stop, resumable, before spending more dollars than this.")]
GoalOption = Annotated[
    Literal["better", "no-worse"] | None,
    text("no-worse is for a change that saves money or time. Default: better.", "--goal"),
]
Margin = Annotated[
    float | None, text("The share of the scale that is too small to matter. Default: 0.05.")
]


def judging_flags(
    judge: Annotated[
        list[str] | None,
        text("A model, rules, a check such as exact, number or choice, or python:MODULE:NAME."),
    ] = None,
    rubric: Annotated[str | None, text("What a model judging a case file is to look for.")] = None,
    guard: Annotated[
        list[str] | None,
        text("[NAME=]JUDGE, cost[:20%] or latency[:20%]: it may not get worse. Repeatable."),
    ] = None,
    must: Annotated[
        list[str] | None, text("[NAME=]CHECK or a function: no case may newly fail it. Repeatable.")
    ] = None,
    goal: GoalOption = None,
    margin: Margin = None,
    allow: Allow = None,
    label: Annotated[str | None, text("A name for the run.")] = None,
    max_cost: MaxCost = None,
) -> dict[str, Any]:
    if judge and judge[1:]:
        say(f"Note: a run has one --judge, so {judge[-1]} counts. Give the others with --guard.")
    return {
        "judge": judge[-1] if judge else None,
        "rubric": rubric,
        "guards": guard or [],
        "musts": must or [],
        "goal": goal,
        "margin": margin,
        "allow": allow or [],
        "label": label,
        "max_cost": max_cost,
    }

"""The guards and musts that a suite holds every variant to."""

from collections.abc import Collection
from functools import partial

import streamlit as st

from sip_bench.api import suites
from sip_bench.core.records import Role, Safeguards, Suite
from sip_bench.core.records.decisions import Waiver
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import markup, once
from sip_bench.ui.markup import badge, tag

_ALWAYS = {
    Waiver.PRIVACY: (Role.MUST, "no private data leaks"),
    Waiver.COST: (Role.GUARD, "no runaway cost"),
    None: (Role.GUARD, "no rise in failures"),
}


def show_in_force(kept: Safeguards, allowed: Collection[str]) -> None:
    always = (rule for waiver, rule in _ALWAYS.items() if waiver not in allowed)
    rules = sorted([*always, *written_out(kept).values()], key=lambda rule: rule[0] is Role.GUARD)
    badges = (
        badge(f"{role}: {text}", "info" if role is Role.MUST else "plain") for role, text in rules
    )
    markup.show(tag("div.score", tag("span.title", "In force"), *badges))


def offer_removing(ws: Workspace, suite: Suite) -> None:
    if not (described := written_out(suites.safeguards_of(ws, suite))):
        return
    st.subheader("Musts and guards", anchor=False)
    st.caption("Every experiment on this suite is held to these, until someone removes them here.")
    for name, (role, text) in described.items():
        line = f"{role}: {text}"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(line)
            once.confirmed(
                "Remove",
                "Later experiments will no longer be held to it, whoever starts them.",
                "Yes, remove it",
                partial(suites.remove_safeguard, ws, suite, name),
                key=f"remove {name}",
                against=f"It is now this {line}.",
                type="tertiary",
                icon=":material/delete:",
            )


def written_out(kept: Safeguards) -> dict[str, tuple[Role, str]]:
    """Each one by its name, as a person would write it."""
    found: dict[str, tuple[Role, str]] = {}
    for metric in kept.metrics:
        if metric.role is Role.GOAL or metric.guards_field:
            continue
        judge = f"score:{metric.part}" if metric.part else metric.judge.name
        if metric.judge.rubric:
            judge += f": {metric.judge.rubric}"
        found[metric.name] = (
            metric.role,
            judge if judge == metric.name else f"{metric.name}={judge}",
        )
    for name, share in kept.allowances.items():
        found[name] = Role.GUARD, f"{name}:{100 * share:g}%"
    return found

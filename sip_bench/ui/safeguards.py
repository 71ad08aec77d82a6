"""The guards and musts that a suite holds every variant to."""

from functools import partial

import streamlit as st

from sip_bench.api import suites
from sip_bench.api.workspace import Workspace
from sip_bench.core.records import Role, Suite
from sip_bench.ui import markup, once
from sip_bench.ui.markup import badge, tag

_ALWAYS = ["must: no private data leaks", "guard: no runaway cost", "guard: no rise in failures"]


def show_in_force(ws: Workspace, suite: Suite) -> None:
    lines = [*_ALWAYS, *_described(ws, suite).values()]
    badges = (badge(line, "info" if line.startswith(Role.MUST) else "plain") for line in lines)
    markup.show(tag("div.score", tag("span.title", "In force"), *badges))


def offer_removing(ws: Workspace, suite: Suite) -> None:
    if not (described := _described(ws, suite)):
        return
    st.subheader("Musts and guards", anchor=False)
    st.caption("Every experiment on this suite is held to these, until someone removes them here.")
    for name, line in described.items():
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


def _described(ws: Workspace, suite: Suite) -> dict[str, str]:
    kept, lines = suites.safeguards_of(ws, suite), {}
    for metric in kept.metrics:
        judged = "" if metric.name == metric.judge.name else f" ({metric.judge.name})"
        lines[metric.name] = f"{metric.role}: {metric.name}{judged}"
    for name, share in kept.allowances.items():
        lines[name] = f"guard: {name} may rise by {share:.0%}"
    return lines

"""The variants of the form: the baseline's column, and as many candidates' as are added."""

from dataclasses import replace
from typing import NamedTuple

import streamlit as st

from sip_bench.api import models, runs, suites
from sip_bench.core.records import Json, Run, Suite, Variant, new_id
from sip_bench.core.records.model_settings import DEFAULT_TEMPERATURE
from sip_bench.core.records.targets import COLUMN_PREFIX
from sip_bench.llm.providers import default_model
from sip_bench.runs.variants import offered_targets
from sip_bench.runs.workspace import Workspace
from sip_bench.suites.domain import Domain
from sip_bench.targets import column
from sip_bench.ui import markup, names, typed, url
from sip_bench.ui.experiment.columns import Choices, draw_side, show_changes, show_settings
from sip_bench.ui.experiment.sides import Side, side_of
from sip_bench.ui.markup import tag

FORM = "new experiment"
_MOST_COLUMNS = 8
_FIRST = "first"


class Variants(NamedTuple):
    baseline: Side
    stored: Run | None
    """The run that stands for the baseline, unless that is to be run too."""
    candidates: list[Side]
    differ: bool
    """Whether any candidate departs from the baseline."""


def choose_variants(ws: Workspace, domain: Domain, suite: Suite | None) -> Variants:
    form = _form(domain)
    stored = runs.find(ws, suite.baseline_id) if suite and suite.baseline_id else None
    choices = _choices(ws, domain, suite, form)
    keys: list[str] = typed.draft(f"columns of {form}", [_FIRST])
    row = st.grid(min(1 + len(keys), 4), min_column_width=320)
    with row.container(border=True, height="stretch", key="baseline column"):
        start = side_of(stored.variant) if stored else choices.usual
        with st.container(horizontal=True, vertical_alignment="center", height=40, border=False):
            markup.show(tag("span.title", "Baseline"))
            if stored and st.toggle("Run another", **typed.kept(f"another baseline of {form}")):
                stored = None
        key = f"baseline of {form}"
        baseline = draw_side(choices, start, key, locked=stored is not None)
        if stored:
            baseline = replace(baseline, target=stored.variant.target)
        show_settings(baseline)
        if stored:
            link = markup.link(names.of_runs(ws)[stored.id], url.view("runs", run=stored.id))
            markup.show("It has been run already, as ", link, ".")
    candidates, differ = [], False
    for number, key in enumerate(keys, 1):
        with row.container(border=True, height="stretch", key=f"candidate column {key}"):
            name = _heading(number, key, keys, form)
            like = url.read("like") if key == _FIRST else None
            start = side_of(runs.find(ws, like).variant) if like else baseline
            side = draw_side(choices, start, f"{key} of {form}", several=True)
            differ |= show_changes(choices, baseline, side)
            candidates.append(replace(side, name=name))
    if len(keys) < _MOST_COLUMNS:
        more = [f"columns of {form}", [*keys, new_id()]]
        st.button("Add a candidate", icon=":material/add:", on_click=typed.put, args=more)
    return Variants(baseline, stored, candidates, differ)


def propose(domain: Domain, prompt_name: str, text: str) -> None:
    """Put a text into the first candidate's box, for a page that leads to the form."""
    typed.put_own(f"{prompt_name} of {_FIRST} of {_form(domain)}", text)
    typed.put(f"open prompt of {_form(domain)}", prompt_name)


def _form(domain: Domain) -> str:
    return f"{typed.edition(FORM)} {domain.kind}"


def _heading(number: int, key: str, keys: list[str], form: str) -> str:
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        name: str = st.text_input(
            f"Name of candidate {number}",
            placeholder=f"Candidate {number}: name it if you like",
            label_visibility="collapsed",
            **typed.kept(f"name of {key} of {form}"),
        )
        if len(keys) > 1:
            rest = [f"columns of {form}", [other for other in keys if other != key]]
            st.button("Remove", f"remove {key}", on_click=typed.put, args=rest, type="tertiary")
    return name.strip()


def _choices(ws: Workspace, domain: Domain, suite: Suite | None, form: str) -> Choices:
    targets = offered_targets(domain, ws.settings)
    for name in _columns_of(ws, suite.id, suite.version) if suite and domain.editable else []:
        target = domain.target(Variant(target=f"{COLUMN_PREFIX}{name}"))
        targets[target.name] = replace(target, title=f"The answers in the column “{name}”")
    model, built_in = default_model(ws.settings), domain.targets[0]
    free = [name for name, target in targets.items() if target.reference and model is None]
    own = suite.prompts if suite else {}
    usual: Json = {
        "target": [*free, *targets][0],
        "model": model,
        "temperature": DEFAULT_TEMPERATURE,
        "prompts": ws.prompts.resolve(built_in.prompts, optional_label=True) | own,
    }
    open_prompt = None
    if len(sent := built_in.prompts) > 1:
        open_prompt = st.selectbox(
            "Prompt to edit", sent, len(sent) - 1, width=300, **typed.kept(f"open prompt of {form}")
        )
    return Choices(
        ws=ws,
        targets=targets,
        models=models.suggested(ws),
        usual=side_of(Variant(**usual)),
        open_prompt=open_prompt,
    )


@st.cache_resource(max_entries=50, show_spinner=False)
def _columns_of(_ws: Workspace, suite_id: str, version: int) -> list[str]:
    return column.offered(suites.cases(_ws, suites.find(_ws, suite_id)))

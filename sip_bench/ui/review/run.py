"""The views of one run, from labelling its answers to mending its judge."""

from streamlit.delta_generator import DeltaGenerator

from sip_bench.core.records import Run
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import url
from sip_bench.ui.review.aligning import show_aligning
from sip_bench.ui.review.judges import show_judges
from sip_bench.ui.review.labelling import labelling_of, show_labelling
from sip_bench.ui.review.scores import show_scores
from sip_bench.ui.review.sheet import show_sheet
from sip_bench.ui.review.voter import ask_labeller

_VIEWS = {
    "sample": "Label a sample",
    "sheet": "As a sheet",
    "judges": "The judge's record",
    "rubric": "A better rubric",
    "scores": "Single scores",
}


def show_run(ws: Workspace, run: Run, bar: DeltaGenerator) -> None:
    # Not tabs: a hidden tab is sent to the browser too, and would carry the judge's scores.
    view = bar.segmented_control(
        "View",
        _VIEWS,
        format_func=_VIEWS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **url.bound("view", "sample", _VIEWS),
    )
    if view == "judges":
        show_judges(ws, run)
    elif view == "rubric":
        show_aligning(ws, run)
    else:
        with bar:
            person = ask_labeller()
        if view == "scores":
            show_scores(ws, run, person)
        else:
            show = show_sheet if view == "sheet" else show_labelling
            show(ws, labelling_of(ws, run), person)
    if baseline := url.read("baseline"):
        report = url.view("compare", suite=run.suite_id, baseline=baseline, candidate=run.id)
    else:
        report = url.view("runs", run=run.id)
    url.link("The verdict, which follows these labels", report, ":material/description:")

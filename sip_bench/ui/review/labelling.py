"""Labelling a random sample. Nothing here tells an answer's side, or the judge's score for it."""

from functools import partial

import streamlit as st

from sip_bench.api import experiments, reports, runs, suites
from sip_bench.core.records import CaseSummary, Run, Scale, Verdict
from sip_bench.core.text import count
from sip_bench.reports import people, wording
from sip_bench.reports.report import Report
from sip_bench.reports.sentence import difference
from sip_bench.review.labels import new_label
from sip_bench.review.samples import Item, Labelling
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.prediction_powered import USUAL_LOOK
from sip_bench.ui import loading, notices, once, typed, url
from sip_bench.ui.transcript import show_images
from sip_bench.verdicts.corrected import Corrected

_MOST_BUTTONS = 11


def other_baseline(ws: Workspace) -> Run | None:
    """Return the run that the address names in place of the run's own baseline."""
    return runs.find(ws, url.read("baseline")) if url.read("baseline") else None


def labelling_of(ws: Workspace, run: Run) -> Labelling:
    """Its answers are loaded once, and only its labels at every key."""
    baseline = other_baseline(ws) or (runs.find(ws, run.baseline_id) if run.baseline_id else None)
    return _loaded(ws, run, baseline, f"{run} {baseline}").reloaded()


def show_labelling(ws: Workspace, labelling: Labelling, person: str) -> None:
    show_progress(ws, labelling)
    if None in labelling.sampling.marked.values():
        st.toggle("Go back to the answers that were skipped", **url.bound("skipped", False))
    item = labelling.next_item()
    if item is None or url.read("skipped", False):
        item = labelling.next_item(skipped_too=True)
    if item is None:
        notices.success("Every answer has been labelled.")
        _offer_undo(labelling, person)
        return
    # Above the answer, so that the buttons stay in one place however long that is.
    buttons = st.container(horizontal=True, vertical_alignment="center")
    [texts] = labelling.texts([item])
    both = labelling.items[item.case.id]
    heading = f"Answer {both.index(item) + 1} of {len(both)}" if both[1:] else "Answer"
    show_case(ws, labelling.run, item.case, texts.expected, {heading: texts.answer})
    note = st.text_input(
        "Why (optional)",
        placeholder="A reason helps to find a better rubric",
        **typed.kept(f"note {item.name}"),
    )
    with buttons:
        _offer_scores(labelling, item, person, note)
        _offer_undo(labelling, person)
    if rubric := labelling.run.judge.rubric:
        st.text(f"The rubric: {rubric}")
    st.caption(
        "Press a key or a button: higher is better. Cases and their answers come in random order. "
        "Your labels are saved as you go, so you can stop whenever you like."
    )


def show_progress(ws: Workspace, labelling: Labelling) -> None:
    sampling, run = labelling.sampling, labelling.run
    done, total, look = len(sampling.labelled), len(sampling.order), sampling.look
    target, corrected, outlook = min(total, USUAL_LOOK), None, ""
    if look and len(labelling.sides) > 1:
        corrected = _corrected(ws, run, f"{labelling.sample.id} {look} {run}")
    settled = corrected is not None and corrected.decision.verdict is not Verdict.INCONCLUSIVE
    if done >= target:
        needed = corrected.labels_needed if corrected else None
        target = needed or sampling.next_look or total
        outlook = ", which may well settle the verdict" if needed else " before the next test"
    said = f"{count(done, 'case')} labelled"
    if done < target and not settled:
        said += f", {target - done:,} to go{outlook if corrected else ''}"
    st.progress(1.0 if settled else min(1.0, done / max(1, target)), said)
    if settled:
        report = _report(ws, run)  # A later label may have taken the win away.
        notices.success(f"You can stop here. {report.verdict}: {wording.headline(report)}")
    elif corrected and corrected.labels >= USUAL_LOOK:
        found = (
            f"On {count(corrected.labels, 'case')}, people find {difference(corrected.decision)}"
        )
        hope = "" if corrected.labels_needed else " More labels are unlikely to settle it."
        notices.note(f"{found}, which settles nothing.{hope}")
    if look and look.skipped:
        notices.warning(people.progress(sampling))


def show_case(
    ws: Workspace, run: Run, case: CaseSummary, expected: str, beside: dict[str, str]
) -> None:
    """Show a case, and beside it an answer and any other texts, each under its heading."""
    left, right = st.columns(2, border=True)
    asked = {"Case": case.text} | ({"Expected": expected} if expected else {})
    for column, texts in ((left, asked), (right, beside)):
        for heading, text in texts.items():
            column.markdown(f"**{heading}**")
            column.text(text)
    with left:
        for whole in suites.cases(ws, suites.of_run(ws, run), [case.id]):
            show_images(whole.input)


def _offer_scores(labelling: Labelling, item: Item, person: str, note: str) -> None:
    scale = labelling.run.judge.scale

    def give(value: float | None) -> None:
        label = None if value is None else new_label(value, scale, person, note)
        labelling.add(person, [(item, label)])
        experiments.rewrite_files(labelling.ws, labelling.run)

    # The keys are the item's own, so that a late click cannot land on the next answer.
    choices = _choices(scale)
    # The stylesheet hides a key that only repeats its button's number.
    look = "digits" if choices[0][0] == choices[0][2] else None
    with st.container(horizontal=True, gap="xsmall", width="content", key=look):
        for title, value, shortcut in choices:
            once.button(title, partial(give, value), key=f"{value} {item.name}", shortcut=shortcut)
    skip = partial(give, None)
    once.button("Skip", skip, key=f"skip {item.name}", type="tertiary", shortcut="S")


def _choices(scale: Scale) -> list[tuple[str, float, str | None]]:
    """Return each button's title, score and key. On a scale from 1 to 10, the key 0 gives 10."""
    low, high = scale
    if scale == (0, 1):
        return [("Fail", 0, "F"), ("Pass", 1, "P")]
    whole = float(high - low).is_integer() and high - low < _MOST_BUTTONS
    steps = int(high - low) if whole else _MOST_BUTTONS - 1
    values = [low + (high - low) * step / steps for step in range(steps + 1)]
    first_key = int(low) if whole and low >= 0 and high <= 10 else 0
    keys = [str(number % 10) for number in range(first_key, first_key + 10)] + ["T"]
    return [(f"{value:g}", value, key) for value, key in zip(values, keys, strict=False)]


def _offer_undo(labelling: Labelling, person: str) -> None:
    def undo() -> None:
        labelling.undo(person)
        experiments.rewrite_files(labelling.ws, labelling.run)

    own = any(mark.person == person for mark in labelling.sample.marks)
    once.button("Undo", undo, type="tertiary", shortcut="U", disabled=not own)


@st.cache_resource(max_entries=3, show_spinner="Drawing the sample")
def _loaded(_ws: Workspace, _run: Run, _baseline: Run | None, state: str) -> Labelling:
    return Labelling.of(_ws, _run, _baseline)


@st.cache_resource(max_entries=3, ttl="10m", show_spinner=False)
def _corrected(_ws: Workspace, _run: Run, state: str) -> Corrected | None:
    """The verdict changes only at a look, so it is not worked out again at every key."""
    comparison = _report(_ws, _run).comparison
    return comparison.corrected if comparison else None


def _report(ws: Workspace, run: Run) -> Report:
    if not (baseline := other_baseline(ws)):
        return loading.report(ws, run)
    return reports.comparing(loading.comparisons(ws, baseline, [run])[0])

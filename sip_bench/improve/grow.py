"""New cases, written by a model, which wait in a draft until a person has reviewed them."""

import asyncio
import math
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, zip_longest

from sip_bench.core.errors import InputError, Stopped
from sip_bench.core.records import CallRole, Case, Json, Progress, Prompt, Record, Run, Suite
from sip_bench.core.records.jobs import JobKind
from sip_bench.core.text import count, fingerprint, trim
from sip_bench.improve import asking, likeness
from sip_bench.improve.case_forms import QUOTE, Form
from sip_bench.improve.documents import Passage, passages
from sip_bench.judges.scoring import validate
from sip_bench.llm.requests import Request
from sip_bench.prompts.templates import as_data, fill
from sip_bench.runs.estimate import Estimate, Planned, estimate_calls
from sip_bench.runs.jobs import ActiveJob, new_job, running
from sip_bench.runs.workspace import Workspace
from sip_bench.store import improvements, jobs, runs, suites
from sip_bench.suites.versions import Destination, save
from sip_bench.tables.files import File
from sip_bench.tables.rows import quoted

PROMPT = "grow"
MOST_CASES = 1000
MOST_PER_SOURCE = 10
_SPARE = 1.2
"""This many times the wanted cases are asked for, since some will be dropped."""
_SHORTEST_QUOTE = 12


@dataclass(frozen=True)
class Source:
    """One of the suite's cases or a passage, whose new cases are all one cluster."""

    form: Form
    passage: Passage | None = None

    @property
    def cluster(self) -> str:
        return self.passage.cluster if self.passage else self.form.example.unit


@dataclass(frozen=True, kw_only=True)
class Growth:
    """The requests for new cases, and their price, before any is sent."""

    suite: Suite
    wanted: int
    model: str
    requests: list[tuple[Source, Request]]
    estimate: Estimate


class Draft(Record):
    id: str
    suite_id: str
    cases: list[Case]
    notes: list[str]
    cost_usd: float | None

    def rows(self) -> list[Json]:
        """Return all that a reviewer needs to see of each case."""
        return [
            {
                "Id": case.id,
                "Input": case.text,
                "With": "; ".join(f"{n}: {t}" for n, t in Form(case, False).columns.items()),
                "Expected": " or ".join(case.expectation.expected),
                "Rubric": case.expectation.rubric or "",
                "Passage": case.expectation.passage or "",
            }
            for case in self.cases
        ]

    def fields(self) -> Json:
        cases = [case.model_dump(exclude={"input_hash"}) for case in self.cases]
        told = self.model_dump(include={"notes", "cost_usd"})
        return {"draft_id": self.id, "benchmark_id": self.suite_id, "cases": cases} | told


def plan_growth(
    ws: Workspace, suite: Suite, wanted: int, model: str | None, documents: Sequence[File] = ()
) -> Growth:
    if not 1 <= wanted <= MOST_CASES:
        raise InputError(f"From 1 to {MOST_CASES:,} cases can be written at once, not {wanted:,}.")
    sources = _sources(ws, suite, documents)
    if wanted > (most := MOST_PER_SOURCE * len(sources)):
        have = count(len(sources), "passage" if documents else "case")
        raise InputError(f"At most {most:,} cases can be written from {have}. Ask for fewer.")
    model = asking.chosen_model(ws, model, _baseline(ws, suite))
    prompt, room = asking.prompt_named(ws, PROMPT), asking.room_in(ws, model)
    asked = math.ceil(wanted * _SPARE)
    sources, each = sources[:asked], math.ceil(asked / len(sources))
    requests = [(source, _request(prompt, model, room, source, each)) for source in sources]
    usual_bytes = sum(len(as_data(source.form.texts)) for source in sources) / len(sources)
    reply_tokens = each * round(80 + usual_bytes / 3)
    planned = [Planned.sending(model, request.messages, reply_tokens) for _, request in requests]
    estimate = estimate_calls(ws.settings, planned)
    return Growth(suite=suite, wanted=wanted, model=model, requests=requests, estimate=estimate)


def write(
    ws: Workspace,
    growth: Growth,
    max_cost: float | None,
    progress: Progress,
    stop_event: threading.Event | None = None,
) -> Draft:
    suite = growth.suite
    key = fingerprint(suite.id, suite.version, [r.model_dump() for _, r in growth.requests])
    title = f"Writing {count(growth.wanted, 'case')} for {suite.name}"
    job = new_job(JobKind.GROW, title, growth.estimate, max_cost, suite_id=suite.id, key=key)
    with running(ws, job, progress, stop_event) as active:
        draft = asyncio.run(_write(ws, growth, active))
        jobs.attach(ws.db, active.id, suite.id, draft.id)
    return draft


async def _write(ws: Workspace, growth: Growth, job: ActiveJob) -> Draft:
    suite, dropped, baseline = growth.suite, Counter[str](), _baseline(ws, growth.suite)
    by_source: list[list[Case]] = [[] for _ in growth.requests]

    async def ask(place: int) -> None:
        source, request = growth.requests[place]
        reply = await caller.ask(PROMPT, request, source.form.shape(quoting=bool(source.passage)))
        written = reply.model_dump(by_alias=True)["cases"][: 2 * MOST_PER_SOURCE]
        by_source[place] = list(_sound(written, source, growth.model, baseline, dropped))

    async with job.ledger() as ledger:
        # The version is part of what a call is replayed by, so that growing again gives new cases.
        caller = ledger.caller(CallRole.GROW, suite_id=suite.id, repeat=suite.version)
        problems = await job.for_each("Sources written from", range(len(by_source)), ask)
    in_turn = [case for one_each in zip_longest(*by_source) for case in one_each if case]
    cases = likeness.novel(in_turn, suites.cases(ws.db, suite))
    dropped["nearly repeated another case"] = len(in_turn) - len(cases)
    notes = [f"Dropped {count(n, 'case')} that {why}." for why, n in dropped.items() if n]
    notes += [f"{count(len(problems), 'call')} gave nothing. {why}" for why in problems[:1]]
    if not cases:
        improvements.forget_writing(ws.db, suite.id)
        raise Stopped(" ".join([f"{growth.model} wrote no case that can be used.", *notes]))
    if len(cases) < growth.wanted:
        notes.append(f"That leaves {len(cases):,} of the {growth.wanted:,} that were asked for.")
    cases = cases[: growth.wanted]
    name = fingerprint(suite.id, [dict(case) for case in cases])[:12]
    draft = Draft(id=name, suite_id=suite.id, cases=cases, notes=notes, cost_usd=job.cost_usd)
    improvements.keep_draft(ws.db, draft.id, suite.id, draft)
    return draft


def drafts(ws: Workspace, suite: Suite) -> list[Draft]:
    """Return the drafts that wait for review, newest first."""
    return [Draft(**stored) for stored in improvements.drafts(ws.db, suite.id)]


def accept(
    ws: Workspace,
    draft: Draft,
    drop: Collection[str] = (),
    expected: Mapping[str, str] | None = None,
) -> Suite:
    """Make the suite's next version, without some cases, and with some answers corrected."""
    expected = expected or {}
    if unknown := {*drop, *expected} - {case.id for case in draft.cases}:
        raise InputError(f'The draft has no case "{min(unknown)}".')
    kept = [_corrected(case, expected.get(case.id)) for case in draft.cases if case.id not in drop]
    if not kept:
        raise InputError("No case is kept, so nothing was added. Keep some, or discard the draft.")
    with ws.db.transaction():
        if not improvements.take_draft(ws.db, draft.id):
            raise InputError("That draft has been reviewed already.")
        suite = suites.find(ws.db, draft.suite_id)
        old = suites.cases(ws.db, suite)
        # The suite may have changed since the draft was written.
        barred, taken = {c.unit for c in old if c.held_out}, {c.id for c in old}
        new = [c for c in likeness.novel(kept, old) if not (c.cluster in barred or c.id in taken)]
        if not new:
            return suite
        if baseline := _baseline(ws, suite):
            validate(baseline.judge, new)
        clusters = {case.cluster for case in new}
        old = [
            case.model_copy(update={"cluster": case.unit}) if case.id in clusters else case
            for case in old
        ]
        note = f"{count(len(new), 'case')} written by {new[0].truth['written_by']}."
        return save(ws.db, Destination(suite=suite), old + new, recipe=suite.recipe, notes=[note])


def discard(ws: Workspace, draft: Draft) -> None:
    """Growing again then asks for new cases, and does not bring these back."""
    with ws.db.transaction():
        if improvements.take_draft(ws.db, draft.id):
            improvements.forget_writing(ws.db, draft.suite_id)


def _corrected(case: Case, expected: str | None) -> Case:
    if expected is None or not (expected.strip() or "expected" in case.truth):
        return case
    if not expected.strip():
        raise InputError(
            f"The case {quoted(case.text)} needs an answer. Give one, or leave it out."
        )
    return case.model_copy(update={"truth": case.truth | {"expected": [expected.strip()]}})


def _sources(ws: Workspace, suite: Suite, documents: Sequence[File]) -> list[Source]:
    """Return what to write from, starting with the sources that have the fewest cases."""
    if not (domain := ws.domain(suite)).editable:
        raise InputError(f"No model can write the truth of {domain.described}, so it cannot grow.")
    cases = suites.cases(ws.db, suite)
    own = [case for case in cases if not (case.held_out or case.model_written)]
    if not own:
        raise InputError("The suite has no case of your own that a model may be shown.")
    own.sort(key=lambda case: fingerprint(case.id))
    if documents:
        found = sorted(passages(documents), key=lambda passage: passage.cluster)
        sources = [Source(Form(c, True), p) for p, c in zip(found, cycle(own), strict=False)]
    else:
        sources = [Source(Form(case, False)) for case in own]
    sizes = Counter(case.unit for case in cases)
    return sorted(sources, key=lambda source: sizes[source.cluster])


def _request(prompt: Prompt, model: str, room: int, source: Source, number: int) -> Request:
    texts = source.form.texts
    values = {
        "count": str(number),
        "example": as_data(
            {name: trim(text, room // 2 // len(texts)) for name, text in texts.items()}
        ),
        "passage": as_data(source.passage and source.passage.text),
    }
    return Request(model=model, messages=fill(prompt, values), temperature=0.9)


def _sound(
    written: list[dict[str, str]],
    source: Source,
    model: str,
    baseline: Run | None,
    dropped: Counter[str],
) -> Iterator[Case]:
    category = None if source.passage else source.form.example.category
    needed = [name for name, text in source.form.texts.items() if text or name == "expected"]
    for raw in written:
        texts = {name: text.strip() for name, text in raw.items()}
        case = source.form.case(texts, model, source.cluster, category)
        if not all(texts[name] for name in needed):
            dropped["had a part left blank"] += 1
        elif source.passage and not _is_in(texts[QUOTE], source.passage):
            dropped["quoted what the document does not say"] += 1
        elif baseline and not _can_be_scored(case, baseline):
            dropped["the judge could not score"] += 1
        else:
            yield case


def _is_in(quote: str, passage: Passage) -> bool:
    words, text = likeness.plain(quote), likeness.plain(passage.text)
    return words in text and len(words.encode()) >= min(_SHORTEST_QUOTE, len(text))


def _can_be_scored(case: Case, baseline: Run) -> bool:
    try:
        validate(baseline.judge, [case])
    except InputError:
        return False
    return True


def _baseline(ws: Workspace, suite: Suite) -> Run | None:
    return runs.find(ws.db, suite.baseline_id) if suite.baseline_id else None

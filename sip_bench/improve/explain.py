"""Why cases fail: a few causes, each with its cases and an edit to try."""

import asyncio
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel

from sip_bench.core.errors import CallError, InputError, Stopped
from sip_bench.core.records import CallRole, JobKind, Json, Progress, Prompt
from sip_bench.core.text import count, fingerprint, one_line, trim
from sip_bench.improve import asking
from sip_bench.improve.evidence import evidence, worst_trial
from sip_bench.improve.explanation import Cause, Explanation
from sip_bench.improve.likeness import plain
from sip_bench.improve.plain_causes import Diagnosis, diagnose, mix_ups
from sip_bench.llm.requests import Request
from sip_bench.prompts.templates import as_data, fill
from sip_bench.reports.report import Report
from sip_bench.runs.estimate import Estimate, Planned, estimate_calls
from sip_bench.runs.jobs import ActiveJob, new_job, running
from sip_bench.runs.workspace import Workspace
from sip_bench.store import improvements

PROMPT = "explain"
MOST_CAUSES = 6
MOST_READ = 200
_CASES_PER_CALL = 40
_TEXT_BYTES = 700
_SHORTEST_QUOTE = 8
_REPLY_TOKENS = 1500


class Citation(BaseModel):
    id: str
    quote: str


class Group(BaseModel):
    name: str
    suggested_edit: str
    cases: list[Citation]


class Causes(BaseModel):
    causes: list[Group]


@dataclass(frozen=True)
class Failures:
    """A run's cases that fall short of the pass mark, break a must, or got worse."""

    report: Report

    def __post_init__(self) -> None:
        if self.report.run.status.active:
            raise InputError(f"Run {self.report.run.id} has not ended yet.")
        if not may_explain(self.report):
            raise InputError(
                "Held-out cases are not explained: an edit made for them would spoil the next "
                "confirmation. Run this variant on the other cases, and explain that run."
            )

    @cached_property
    def case_ids(self) -> list[str]:
        """The failing cases, with those that got worse first."""
        results, comparison = self.report.results, self.report.comparison
        worse = [change["id"] for change in comparison.moved[0]] if comparison else []
        poor = [
            case
            for case, score in results.scores.items()
            if score is None
            or score < results.run.pass_score
            or results.broken_musts(worst_trial(results, case))
        ]
        return list(dict.fromkeys([*worse, *poor]))

    @cached_property
    def plain_causes(self) -> list[Cause]:
        return _gathered(diagnose(self.report.results, self.case_ids))

    @cached_property
    def unclear(self) -> list[str]:
        """The cases that a model would be asked about."""
        known = {case for each in self.plain_causes for case in each.cases}
        return [case for case in self.case_ids if case not in known][:MOST_READ]

    @cached_property
    def shown(self) -> dict[str, Json]:
        """What it would be shown, by case."""
        report, rest = self.report, self.unclear
        shown = {case: evidence(report.domain, report.results, case, _TEXT_BYTES) for case in rest}
        for change in report.comparison.moved[0] if report.comparison else []:
            if report.comparison and change["id"] in shown:
                old = evidence(report.domain, report.comparison.baseline, change["id"], _TEXT_BYTES)
                shown[change["id"]]["better_answer_before"] = old.get("answer", "")
        return shown

    @property
    def key(self) -> str:
        """It changes with the failures, as after a resume, a label or another baseline."""
        return fingerprint(self.report.run.id, self.case_ids, self.shown)


def may_explain(report: Report) -> bool:
    """Unseen cases are never explained, and a search may have set its own aside."""
    results = report.results
    return not (report.run.search_id or any(results.cases[c].held_out for c in results.scores))


def known(ws: Workspace, failures: Failures) -> Explanation:
    """Return a model's grouping if one has been made, and else that of code. It costs nothing."""
    kept = improvements.explanations(ws.db, failures.report.run.id)
    stored = kept and kept.get(failures.key)  # The key takes the baseline's answers to work out.
    return Explanation(**stored) if stored else by_code(failures)


def by_code(failures: Failures) -> Explanation:
    """A mix-up of labels is only a symptom, so it gives way to the causes that a model finds."""
    mixed_up = _gathered(mix_ups(failures.report.results, failures.unclear))
    return Explanation(run_id=failures.report.run.id, causes=_at_most_six(failures, mixed_up))


def model_for(ws: Workspace, failures: Failures, name: str | None) -> str | None:
    """Return the model that groups, or None if none is wanted, at hand or needed."""
    name = name or asking.usual_model(ws, failures.report.run)
    wanted = name and name.lower() != "none" and failures.unclear
    return asking.chosen_model(ws, name, None) if wanted else None


def estimate(ws: Workspace, failures: Failures, model: str) -> Estimate:
    prompt, room = asking.prompt_named(ws, PROMPT), asking.room_in(ws, model)
    batches = _batches(failures, room)
    requests = [_request(failures, prompt, model, room, batch, []) for batch in batches]
    planned = [Planned.sending(model, each.messages, _REPLY_TOKENS) for each in requests]
    return estimate_calls(ws.settings, planned)


def by_model(
    ws: Workspace,
    failures: Failures,
    model: str,
    max_cost: float | None,
    progress: Progress,
    stop_event: threading.Event | None = None,
) -> Explanation:
    run, expected = failures.report.run, estimate(ws, failures, model)
    about = {"suite_id": run.suite_id, "subject_id": run.id, "key": f"{failures.key} {model}"}
    job = new_job(JobKind.EXPLAIN, f"Explaining {run.label}", expected, max_cost, **about)
    with running(ws, job, progress, stop_event) as active:
        return asyncio.run(_group(ws, failures, model, active))


async def _group(ws: Workspace, failures: Failures, model: str, job: ActiveJob) -> Explanation:
    """Each batch is told of the causes found so far, so that one cause keeps one name."""
    prompt, room = asking.prompt_named(ws, PROMPT), asking.room_in(ws, model)
    run, batches = failures.report.run, list(_batches(failures, room))
    found: dict[str, Cause] = {}
    problems: list[str] = []
    unfounded = 0
    async with job.ledger() as ledger:
        caller = ledger.caller(CallRole.EXPLAIN, suite_id=run.suite_id)
        for done, batch in enumerate(batches):
            job.progress("Failures read", done, len(batches))
            names = [cause.name for cause in found.values()]
            request = _request(failures, prompt, model, room, batch, names)
            try:
                unfounded += _enter(await caller.ask(PROMPT, request, Causes), batch, found)
            except CallError as error:
                problems.append(f"{count(len(batch), 'case')} could not be grouped. {error}")
        job.progress("Failures read", len(batches), len(batches))
    if batches and len(problems) == len(batches):
        raise Stopped(f"{problems[0]} Try again, or choose another model.")
    if unfounded:
        citations = count(unfounded, "citation")
        problems.append(f"Left out: {citations} named no case shown, or quoted what is not there.")
    explanation = Explanation(
        run_id=run.id,
        causes=_at_most_six(failures, list(found.values())),
        model=model if batches else None,
        cost_usd=job.cost_usd,
        notes=problems,
    )
    improvements.keep_explanation(ws.db, failures.key, run.id, explanation)
    return explanation


def _batches(failures: Failures, room: int) -> Iterator[dict[str, Json]]:
    batch: dict[str, Json] = {}
    for case, shown in failures.shown.items():
        too_long = len(as_data(batch | {case: shown}).encode()) > room
        if batch and (too_long or len(batch) == _CASES_PER_CALL):
            yield batch
            batch = {}
        batch[case] = shown
    if batch:
        yield batch


def _request(
    failures: Failures,
    prompt: Prompt,
    model: str,
    room: int,
    batch: dict[str, Json],
    names: list[str],
) -> Request:
    sent = failures.report.run.variant.prompts.items()
    values = {
        "prompts": as_data({name: trim(each.text, room // 3 // len(sent)) for name, each in sent}),
        "causes": as_data(names),
        "cases": as_data([{"id": case} | shown for case, shown in batch.items()]),
    }
    return Request(model=model, messages=fill(prompt, values), temperature=0)


def _enter(said: Causes, batch: dict[str, Json], found: dict[str, Cause]) -> int:
    """Add the citations that hold to `found`, each case once. Return how many do not hold."""
    unfounded, waiting = 0, set(batch)
    for group in said.causes:
        quotes = {}
        for cited in group.cases:
            if not _is_quoted(cited.quote, batch.get(cited.id, {})):
                unfounded += 1
            elif cited.id in waiting and group.name.strip():
                waiting.remove(cited.id)
                quotes[cited.id] = trim(one_line(cited.quote), 200)
        if quotes:
            name, edit = trim(one_line(group.name), 120), trim(one_line(group.suggested_edit), 600)
            cause = found.get(plain(name), Cause(name=name, suggested_edit=edit, cases=[]))
            quotes = cause.quotes | quotes
            found[plain(name)] = cause.model_copy(update={"cases": [*quotes], "quotes": quotes})
    return unfounded


def _is_quoted(quote: str, shown: Json) -> bool:
    """A letter or two would be found in any case, so a short quote must be a whole text."""
    words = plain(quote)
    return any(
        words in text if len(words.encode()) >= _SHORTEST_QUOTE else words == text
        for text in map(plain, shown.values())
    )


def _gathered(found: dict[str, Diagnosis]) -> list[Cause]:
    return [
        Cause(**each._asdict(), cases=[case for case in found if found[case] == each])
        for each in dict.fromkeys(found.values())
    ]


def _at_most_six(failures: Failures, others: list[Cause]) -> list[Cause]:
    """Put every failure in exactly one cause, so that the counts add up."""
    causes = sorted([*failures.plain_causes, *others], key=lambda cause: -len(cause.cases))
    placed = sum(len(cause.cases) for cause in causes)
    if len(causes) <= MOST_CAUSES and placed == len(failures.case_ids):
        return causes
    causes = causes[: MOST_CAUSES - 1]
    named = {case for cause in causes for case in cause.cases}
    rest = [case for case in failures.case_ids if case not in named]
    advice = "Read a few of them." if others else "Read a few, or let a model group them."
    return [*causes, Cause(name="Not grouped", suggested_edit=advice, cases=rest)]

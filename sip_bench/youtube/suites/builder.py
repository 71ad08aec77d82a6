"""Building a suite from channels' real hits and flops."""

import asyncio
import threading
from collections.abc import Sequence
from dataclasses import replace

from sip_bench.core.errors import InputError
from sip_bench.core.records import JobKind, Progress, Suite, now
from sip_bench.core.settings import Settings
from sip_bench.core.text import count, fingerprint, one_line
from sip_bench.llm.providers import embedding_model, usable_model
from sip_bench.runs.estimate import Estimate, Planned, estimate_calls
from sip_bench.runs.jobs import ActiveJob, new_job, running
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.power import FEWEST_UNITS
from sip_bench.store import jobs, suites
from sip_bench.suites.versions import Destination, save
from sip_bench.youtube.records import Recipe
from sip_bench.youtube.sources.videos import Channel
from sip_bench.youtube.suites.drafts import draft_cases, finish
from sip_bench.youtube.suites.gathering import add_transcripts, gather_channels, gather_comments
from sip_bench.youtube.suites.history import commented
from sip_bench.youtube.suites.model_steps import PITCH, SENTIMENT, ModelSteps
from sip_bench.youtube.suites.sampling import select

TF_IDF = "TF-IDF"
_PROMPT_TOKENS = 1200
_REPLY_TOKENS = 200


def estimate_setup(settings: Settings, model: str | None, cases: int) -> Estimate:
    """Estimate a pitch and a rating of the comments for each case. Embeddings cost far less."""
    planned = [Planned(model, _PROMPT_TOKENS, _REPLY_TOKENS, calls=2 * cases)] if model else []
    return replace(estimate_calls(settings, planned), at_most=True)


def build_suite(
    ws: Workspace,
    to: Destination,
    sources: Sequence[str | Channel],
    recipe: Recipe,
    progress: Progress,
    stop_event: threading.Event | None = None,
    max_cost: float | None = None,
) -> Suite:
    """A source that is text is something pasted from YouTube, never a path.

    The suite is stored whole or not at all. Its model calls are kept either way, so a second
    try pays only for those that had not finished.
    """
    to.check("channel")
    if recipe.cases_per_tier < 1:
        raise InputError("A suite needs at least 1 case per tier.")
    earlier = to.suite or suites.named(ws.db, one_line(to.name))
    shares = (to.holdout, recipe.holdout, earlier and earlier.recipe.get("holdout"))
    holdout = next((share for share in shares if share is not None), None)
    recipe = recipe.model_copy(update={"holdout": holdout})
    if recipe.model:
        recipe = recipe.model_copy(update={"model": usable_model(ws.settings, recipe.model)})
    expected = estimate_setup(ws.settings, recipe.model, 2 * recipe.cases_per_tier * len(sources))
    names = [source if isinstance(source, str) else source.title for source in sources]
    key = fingerprint(names, recipe.model_dump())
    job = new_job(JobKind.SETUP, f"Making {to.name}", expected, max_cost, key=key)
    with running(ws, job, progress, stop_event) as active:
        suite = _build(ws, to, sources, recipe, active)
        jobs.attach(ws.db, active.id, suite.id, suite.id)
    return suite


def _build(
    ws: Workspace, to: Destination, sources: Sequence[str | Channel], recipe: Recipe, job: ActiveJob
) -> Suite:
    settings, progress = ws.settings, job.progress
    embedder = embedding_model(settings) if recipe.model else None
    embedder = embedder and usable_model(settings, embedder)
    prompts = ws.prompts.resolve((PITCH, SENTIMENT) if recipe.model else (), optional_label=True)

    channels = gather_channels(settings, sources, progress)
    selections = [select(channel, recipe) for channel in channels]
    notes = [f"{s.channel.title}: {note}" for s in selections for note in s.notes]
    drafts = [draft for selection in selections for draft in draft_cases(selection)]
    if held_out := sum(draft.held_out for draft in drafts):
        notes.append(_held_out_note(held_out))
    wanted = [video for draft in drafts for video in commented(draft.history)]
    wanted += [draft.video for draft in drafts if recipe.model]
    comments, comment_notes = gather_comments(settings, channels, wanted, progress)
    notes += comment_notes
    if recipe.transcripts and recipe.model:
        notes += add_transcripts(drafts, progress)
    elif recipe.transcripts:
        notes.append("No transcripts were fetched: only a model that writes pitches reads them.")

    async def consult(model: str) -> list[str]:
        async with job.ledger() as ledger:
            steps = ModelSteps(ledger, model, prompts, job)
            notes.extend(await steps.write_pitches(drafts))
            notes.extend(await steps.rate_comments(drafts, comments))
            if embedder:
                notes.extend(await steps.compare_meanings(drafts, embedder))
        return steps.ledger.setup_keys

    call_keys = asyncio.run(consult(recipe.model)) if recipe.model else []
    cases = []
    for draft in drafts:
        cases.append(finish(draft, recipe.tiers, comments))
        progress("Building cases", len(cases), len(drafts))
    return save(
        ws.db,
        to._replace(holdout=None),  # a hash would hold out videos that later histories show
        cases,
        call_keys,
        kind="channel",
        recipe={
            **recipe.model_dump(),
            "similarity": embedder if any(draft.similarities for draft in drafts) else TF_IDF,
            "channels": [{"title": c.title, "youtube_id": c.youtube_id} for c in channels],
        },
        notes=notes,
        fetched_at=min((c.fetched_at or now() for c in channels if c.youtube_id), default=None),
    )


def _held_out_note(cases: int) -> str:
    note = f"Held out, for confirming a win: the newest {count(cases, 'case')}."
    if cases < FEWEST_UNITS:
        note += f" That is too few: a verdict takes {FEWEST_UNITS}."
    return note


def rebuild(
    ws: Workspace, suite: Suite, progress: Progress, stop_event: threading.Event | None = None
) -> Suite:
    """A new suite by the same recipe, from today's figures. The old one stays as it is."""
    ids = [channel["youtube_id"] for channel in suite.recipe.get("channels", [])]
    if not ids or None in ids:
        raise InputError(
            f"{suite.name} was made from files, in whole or in part, and files are not kept. "
            "Create a new suite from its sources."
        )
    name = f"{suite.name.partition(' (rebuilt ')[0]} (rebuilt {now():%Y-%m-%d %H:%M})"
    return build_suite(
        ws, Destination(name, suite.description), ids, Recipe(**suite.recipe), progress, stop_event
    )

"""Building a suite from channels' real hits and flops."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from sip_bench.errors import InputError
from sip_bench.llm.client import ModelClient
from sip_bench.llm.ledger import Ledger
from sip_bench.llm.providers import embedding_model, usable_model
from sip_bench.prompts.library import resolve
from sip_bench.records import Progress, Record, Suite, now
from sip_bench.settings import Settings
from sip_bench.sources.transcripts import fetch_transcripts
from sip_bench.sources.videos import Channel, Video
from sip_bench.sources.youtube import fetch_channel, fetch_comments
from sip_bench.sources.youtube_api import YouTubeApi
from sip_bench.sources.youtube_links import VIDEO_ID, read_link
from sip_bench.store import suites
from sip_bench.store.database import Database
from sip_bench.suites.drafts import Comments, Draft, draft_cases, finish
from sip_bench.suites.from_cases import suite_name
from sip_bench.suites.model_steps import PITCH, SENTIMENT, ModelSteps
from sip_bench.suites.performance import Tiers, rank
from sip_bench.suites.sampling import select
from sip_bench.text import count

TF_IDF = "TF-IDF"
_MODEL_CALLS_AT_ONCE = 16
_YOUTUBE_CALLS_AT_ONCE = 8


class Recipe(Record):
    cases_per_tier: int = 5
    """For each channel."""
    tiers: Tiers = "relative"
    seed: int = 0
    transcripts: bool = False
    model: str | None = None
    """Writes the pitches and rates the comments. With None, no model is called."""


def most_cases_per_tier(channel: Channel, tiers: Tiers) -> int:
    return rank(channel, tiers).most_per_tier


def build_suite(
    db: Database,
    settings: Settings,
    *,
    name: str,
    description: str = "",
    sources: Sequence[str | Channel],
    recipe: Recipe,
    progress: Progress,
) -> Suite:
    """A source that is text is something pasted from YouTube, never a path.

    The suite is stored whole or not at all. Its model calls are kept either way, so a second
    try pays only for those that had not finished.
    """
    name = suite_name(name)
    if recipe.cases_per_tier < 1:
        raise InputError("A suite needs at least 1 case per tier.")
    if recipe.model:
        recipe = recipe.model_copy(update={"model": usable_model(settings, recipe.model)})
    embedder = embedding_model(settings) if recipe.model else None
    embedder = embedder and usable_model(settings, embedder)
    prompts = resolve(db, settings, (PITCH, SENTIMENT) if recipe.model else (), optional_label=True)

    channels = _channels(settings, sources, progress)
    selections = [
        select(channel, per_tier=recipe.cases_per_tier, tiers=recipe.tiers, seed=recipe.seed)
        for channel in channels
    ]
    notes = [f"{s.channel.title}: {note}" for s in selections for note in s.notes]
    drafts = [draft for selection in selections for draft in draft_cases(selection)]
    wanted = [video for draft in drafts for video in draft.commented]
    wanted += [draft.video for draft in drafts if recipe.model]
    comments, comment_notes = _comments(settings, channels, wanted, progress)
    notes += comment_notes
    if recipe.transcripts and recipe.model:
        notes += _add_transcripts(drafts, progress)
    elif recipe.transcripts:
        notes.append("No transcripts were fetched: only a model that writes pitches reads them.")

    async def consult(model: str) -> list[str]:
        async with ModelClient(settings, _MODEL_CALLS_AT_ONCE) as client:
            steps = ModelSteps(Ledger(db, client), model, prompts, progress)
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
    suite = Suite(
        name=name,
        description=description,
        kind="channel",
        case_count=len(cases),
        recipe={
            **recipe.model_dump(),
            "similarity": embedder if any(draft.similarities for draft in drafts) else TF_IDF,
            "channels": [{"title": c.title, "youtube_id": c.youtube_id} for c in channels],
        },
        notes=notes,
        fetched_at=min((c.fetched_at or now() for c in channels if c.youtube_id), default=None),
    )
    suites.add(db, suite, cases, call_keys)
    return suite


def rebuild(db: Database, settings: Settings, suite: Suite, progress: Progress) -> Suite:
    """A new suite by the same recipe, from today's figures. The old one stays as it is."""
    ids = [channel["youtube_id"] for channel in suite.recipe.get("channels", [])]
    if not ids or None in ids:
        raise InputError(
            f"{suite.name} was made from files, in whole or in part, and files are not kept. "
            "Create a new suite from its sources."
        )
    return build_suite(
        db,
        settings,
        name=f"{suite.name.partition(' (rebuilt ')[0]} (rebuilt {now():%Y-%m-%d %H:%M})",
        description=suite.description,
        sources=ids,
        recipe=Recipe(**suite.recipe),
        progress=progress,
    )


def _channels(
    settings: Settings, sources: Sequence[str | Channel], progress: Progress
) -> list[Channel]:
    """Each channel once, however many ways it was named."""
    if not sources:
        raise InputError("No channel was given. Paste one from YouTube, or give a channel file.")
    links = dict.fromkeys(read_link(source) for source in sources if isinstance(source, str))
    given = [source for source in sources if isinstance(source, Channel)]
    if links:
        with YouTubeApi(settings) as api:
            given += [fetch_channel(api, link, progress) for link in links]
    channels: list[Channel] = []
    for channel in given:
        if channel in channels or channel.youtube_id in {c.youtube_id for c in channels} - {None}:
            continue
        ids = {video.id for video in channel.videos}
        for other in channels:
            if shared := next((video for video in other.videos if video.id in ids), None):
                raise InputError(
                    f"{other.title} and {channel.title} both have a video with the id "
                    f"{shared.id}. Give each channel once, and each video an id of its own."
                )
        channels.append(channel)
    return channels


def _comments(
    settings: Settings, channels: list[Channel], wanted: list[Video], progress: Progress
) -> tuple[Comments, list[str]]:
    """Those that came with a file, or else YouTube's, for one unit of quota per video."""
    comments = {video.id: video.comments for video in wanted}
    to_fetch = [
        video.id
        for channel in channels
        for video in channel.videos
        if channel.youtube_id and video.id in comments and video.comment_count != 0
    ]
    if not to_fetch:
        return comments, []
    with YouTubeApi(settings) as api, ThreadPoolExecutor(_YOUTUBE_CALLS_AT_ONCE) as pool:
        try:
            for done, found in enumerate(pool.map(partial(fetch_comments, api), to_fetch)):
                comments[to_fetch[done]] = found
                progress("Fetching comments", done + 1, len(to_fetch))
        finally:
            pool.shutdown(cancel_futures=True)
    if closed := sum(not comments[video_id] for video_id in to_fetch):
        return comments, [f"Comments are switched off or hidden on {count(closed, 'video')}."]
    return comments, []


def _add_transcripts(drafts: list[Draft], progress: Progress) -> list[str]:
    lacking = {draft.video.id: draft for draft in drafts if not draft.transcript}
    ids = list(filter(VIDEO_ID.fullmatch, lacking))
    found, notes = fetch_transcripts(ids, progress)
    for video_id, transcript in found.items():
        lacking[video_id].transcript = transcript
    if unknown := len(lacking) - len(ids):
        notes.append(f"No transcript for {count(unknown, 'video')}: the id is not YouTube's.")
    return notes

"""Making suites from channels, the quick test, and rating new ideas."""

import os
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from sip_bench.api import reports
from sip_bench.api.evaluation_result import Evaluation
from sip_bench.api.threads import in_thread
from sip_bench.core.errors import InputError
from sip_bench.core.records import Progress, Run
from sip_bench.core.stopping import stoppable, unwatched
from sip_bench.llm.providers import default_model
from sip_bench.reports.writers import write
from sip_bench.runs.workspace import Workspace
from sip_bench.tables.files import File
from sip_bench.youtube import kept
from sip_bench.youtube.quick_test import quick_test, suggested_size
from sip_bench.youtube.rating import formats, rater
from sip_bench.youtube.rating.plan import checked_ideas, plan_rating
from sip_bench.youtube.rating.records import Rating
from sip_bench.youtube.records import Recipe, Tiers
from sip_bench.youtube.sources.channel_files import read_channels
from sip_bench.youtube.sources.named import sources_named
from sip_bench.youtube.sources.videos import Channel
from sip_bench.youtube.suites.gathering import gather_channels

Source = str | os.PathLike[str]


def kept_channels(ws: Workspace, suite_id: str) -> list[Channel]:
    return kept.kept_channels(ws.db, suite_id)


def kept_rating(ws: Workspace, suite_id: str, rating_id: str) -> Rating | None:
    return kept.kept_rating(ws.db, suite_id, rating_id)


def quick_tests(ws: Workspace) -> list[Run]:
    return kept.quick_tests(ws.db)


def chosen_model(ws: Workspace, name: str | None) -> str | None:
    """With no name, the default model if there is one. `none` asks for no model."""
    return None if name and name.lower() == "none" else name or default_model(ws.settings)


def quick_recipe(
    sources: Sequence[str | Channel], model: str | None, tiers: Tiers, per_tier: int | None
) -> Recipe:
    """With no size, the one that suits these channels."""
    if per_tier is None:
        per_tier = suggested_size(sources, model, tiers)
    return Recipe(cases_per_tier=per_tier, tiers=tiers, model=model, skip_earliest=True)


def one_channel(ws: Workspace, sources: Sequence[str | Channel], progress: Progress) -> Channel:
    channels = gather_channels(ws.settings, sources, progress)
    if len(channels) > 1:
        raise InputError(
            f"Ideas are rated for one channel, and these are {len(channels):,}, such as "
            f"{channels[0].title} and {channels[1].title}. Give only one."
        )
    return channels[0]


class RatedIdeas:
    """What `rate` gives back: the ideas, best first, and how far to trust their order."""

    def __init__(self, rating: Rating) -> None:
        self._rating = rating
        self.ideas = rating.ideas
        self.track_record = rating.track_record
        self.warning = rating.warning
        self.cost_usd = rating.cost_usd

    def report(self, format: str = "md") -> str:
        """Write it as `md`, `html`, `csv` or `text`."""
        return write(formats.document(self._rating), format)

    def __repr__(self) -> str:
        return self.report()


def rate(
    channel: Source,
    ideas: str | Sequence[str],
    *,
    model: str | None = None,
    tiers: Tiers = "relative",
    track_cases: int | None = None,
    max_cost: float | None = None,
    columns: Mapping[str, str] = {},
) -> RatedIdeas:
    """Rank new ideas for a channel, given as a file's path or as anything pasted from YouTube.

    The idea agent does it if there is a model, and with `model="none"` or no key the free title
    baseline. The other options are the flags of `sip-benchmark rate`.
    """
    ideas = checked_ideas([ideas] if isinstance(ideas, str) else ideas)

    def work(ws: Workspace, stop_event: threading.Event) -> RatedIdeas:
        found = one_channel(ws, _sources(channel, columns), stoppable(unwatched, stop_event))
        plan = plan_rating(
            ws,
            found,
            ideas,
            model=chosen_model(ws, model),
            tiers=_checked(tiers),
            track_cases=track_cases,
        )
        return RatedIdeas(rater.rate(ws, plan, unwatched, stop_event, max_cost))

    return in_thread(work)


def evaluate_channel(
    channel: Source,
    *,
    model: str | None = None,
    cases_per_tier: int | None = None,
    max_cost: float | None = None,
    tiers: Tiers = "relative",
    columns: Mapping[str, str] = {},
) -> Evaluation:
    """The quick test of a channel. The result's `answer` says how the predictor did.

    The channel and the model are as for `rate`.
    """

    def work(ws: Workspace, stop_event: threading.Event) -> Evaluation:
        sources = _sources(channel, columns)
        recipe = quick_recipe(sources, chosen_model(ws, model), _checked(tiers), cases_per_tier)
        run = quick_test(ws, sources, recipe, unwatched, stop_event, max_cost)
        return Evaluation(reports.report(ws, run.id))

    return in_thread(work)


def _checked(tiers: Tiers) -> Tiers:
    if tiers not in ("relative", "raw"):
        raise InputError(f'The tiers are "relative" or "raw", not "{tiers}".')
    return tiers


def _sources(source: Source, columns: Mapping[str, str]) -> Sequence[str | Channel]:
    if isinstance(source, str):
        return sources_named([source], Path(), columns, None)[0]
    return read_channels(File.read(Path(source)), columns).channels

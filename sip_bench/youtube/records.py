"""The shapes that a channel suite's cases and answers take."""

import math
from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from sip_bench.core.records import Answer, Record

Tier = Literal["high", "low"]
Tiers = Literal["relative", "raw"]
IdeaVerdict = Literal["go", "revise", "skip"]

GO_FROM = 60
SKIP_BELOW = 40


class Recipe(Record):
    cases_per_tier: int = 5
    """How many hits, and how many flops, each channel gives."""
    tiers: Tiers = "relative"
    seed: int = 0
    transcripts: bool = False
    model: str | None = None
    """Writes the pitches and rates the comments. With None, no model is called."""
    holdout: float | None = None
    """The share of each channel's cases, its newest, that is held out."""
    skip_earliest: bool = False
    """Take fewer cases than asked for, rather than videos that have next to no history."""
    sources: str | None = None
    """A fingerprint of what an experiment's file asked for, if that made the suite."""

    def grown(self, cases: int, more: int | None) -> Self:
        """Give the recipe for so many more cases than it gave, or else for twice as many."""
        per_tier = self.cases_per_tier + math.ceil(self.cases_per_tier * (more or cases) / cases)
        return self.model_copy(update={"cases_per_tier": per_tier})


class _Source(Record):
    youtube_id: str | None


class StoredRecipe(Recipe):
    """A rebuild follows it."""

    channels: list[_Source] = []


class PastVideo(Record):
    """An upload from before the case's date. Its figures are relative to such uploads alone."""

    title: str
    published_at: datetime | None
    views: int
    relative_views: float | None
    percentile: float | None
    short: bool
    stream: bool = False
    similarity: float = 0
    """How like the idea it is, by the method that the suite fixed."""
    comments: list[str] = []


class IdeaInput(Record):
    """All that a target is told about a case. The history runs from oldest to newest."""

    idea: str
    """The working title, and from the second line on the pitch."""
    channel: str
    as_of: datetime | None
    history: list[PastVideo]

    @property
    def title(self) -> str:
        return self.idea.partition("\n")[0]


class VideoTruth(Record):
    """How the video really did. Only judges and reports see this."""

    video_id: str
    title: str
    tier: Tier
    views: int
    percentile: float
    relative_views: float | None
    engagement: float | None
    sentiment: float | None
    """Model-labelled, from -1 (hostile comments) to 1 (delighted ones)."""
    title_baseline: float
    """The percentile that the title baseline predicts, shown beside every target's."""


class Prediction(Record):
    """What every target answers for a channel case; it may add fields of its own."""

    reasons: list[str]
    predicted_percentile: float = Field(ge=0, le=100, strict=True, allow_inf_nan=False)
    verdict: IdeaVerdict


def verdict_for(percentile: float) -> IdeaVerdict:
    if percentile >= GO_FROM:
        return "go"
    return "skip" if percentile < SKIP_BELOW else "revise"


def prediction_of(percentile: float, reason: str) -> Answer:
    """The output of a target whose verdict simply follows its number."""
    verdict = verdict_for(percentile)
    said = Prediction(reasons=[reason], predicted_percentile=percentile, verdict=verdict)
    return Answer(output=said.model_dump())

"""A test video on its way to becoming a case, and the wall between its input and its truth."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from sip_bench.core.records import Case
from sip_bench.core.text import one_line, trim
from sip_bench.youtube.records import IdeaInput, Tiers, VideoTruth
from sip_bench.youtube.sources.videos import Video
from sip_bench.youtube.suites.history import IDEA_BYTES, Comments, past_videos, with_similarities
from sip_bench.youtube.suites.performance import Performance, Upload
from sip_bench.youtube.suites.sampling import Selection
from sip_bench.youtube.targets.title_baseline import predict_percentile

_LINK = re.compile(r"(?:https?:/|\bwww\.|\b(?:[a-z\d-]{1,63}\.){1,4}[a-z]{2,6}/)[!-~]*", re.ASCII)


@dataclass
class ChannelDraft:
    channel: str
    video: Video
    performance: Performance
    history: list[Upload]
    description: str
    """Cleaned of links and stock lines."""
    transcript: str
    held_out: bool
    pitch: str | None = None
    sentiment: float | None = None
    similarities: list[float] = field(default_factory=list)
    """How like the idea each upload in the history is."""

    @property
    def idea(self) -> str:
        text = f"{one_line(self.video.title)}\n\n{self.pitch or self.description}"
        return trim(text.strip(), IDEA_BYTES)

    @property
    def earlier_titles(self) -> list[str]:
        return [upload.video.title for upload in self.history]


def draft_cases(selection: Selection) -> list[ChannelDraft]:
    descriptions = clean_descriptions(selection.ranking.uploads)
    return [
        ChannelDraft(
            channel=selection.channel.title,
            video=test.video,
            performance=selection.ranking.performance[test.video.id],
            history=selection.ranking.before(test.moment),
            description=descriptions[test.video.id],
            transcript=test.video.transcript,
            held_out=test.video.id in selection.held_out,
        )
        for test in selection.tests
    ]


def clean_descriptions(uploads: Sequence[Upload]) -> dict[str, str]:
    """Return each video's description, without its title, links or lines from earlier uploads.

    Those date a video, and so hint at its tier. The uploads run from oldest to newest.
    """
    first_used: dict[str, float] = {}
    cleaned = {}
    for upload in uploads:
        title = one_line(upload.video.title).casefold()
        cleaned[upload.video.id] = "\n".join(
            line
            for key, line in _lines(upload.video.description).items()
            if first_used.setdefault(key, upload.moment) == upload.moment and key != title
        )
    return cleaned


def _lines(description: str) -> dict[str, str]:
    lines = (one_line(_LINK.sub("", line)) for line in description.splitlines())
    return {line.casefold(): line for line in lines if any(map(str.isalnum, line))}


def finish(draft: ChannelDraft, tiers: Tiers, comments: Comments) -> Case:
    told = case_input(draft, tiers, comments)
    video, performance = draft.video, draft.performance
    assert video.views
    assert performance.tier
    assert performance.percentile is not None
    engagement = None
    if video.likes is not None and video.comment_count is not None:
        engagement = (video.likes + video.comment_count) / video.views
    truth = VideoTruth(
        video_id=video.id,
        title=video.title,
        tier=performance.tier,
        views=video.views,
        percentile=performance.percentile,
        relative_views=performance.relative_views,
        engagement=engagement,
        sentiment=draft.sentiment,
        title_baseline=predict_percentile(told),
    )
    return Case(
        id=draft.video.id,
        text=told.idea,
        category=draft.channel,
        held_out=draft.held_out,
        input=told.model_dump(mode="json"),
        truth=truth.model_dump(mode="json"),
    )


def case_input(draft: ChannelDraft, tiers: Tiers, comments: Comments) -> IdeaInput:
    as_of = draft.video.published_at
    history = past_videos(draft.history, tiers, comments, as_of)
    told = IdeaInput(idea=draft.idea, channel=draft.channel, as_of=as_of, history=history)
    return with_similarities(told, draft.similarities)

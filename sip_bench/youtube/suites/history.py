"""What a target is told about an idea. All of it comes from the uploads before that idea."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from sip_bench.core.text import trim
from sip_bench.youtube.records import IdeaInput, PastVideo, Tiers
from sip_bench.youtube.sources.videos import Comment, Video
from sip_bench.youtube.suites.performance import Upload, measure
from sip_bench.youtube.targets.title_baseline import tfidf

COMMENTED_UPLOADS = 5
COMMENTS_PER_UPLOAD = 8
IDEA_BYTES = 950
_COMMENT_BYTES = 400

Comments = Mapping[str, list[Comment]]
"""The comments of each video, by its id."""


def commented(history: Sequence[Upload]) -> list[Video]:
    """The uploads whose comments are shown: more would not fit in a prompt."""
    return [upload.video for upload in history[-COMMENTED_UPLOADS:]]


def past_videos(
    history: Sequence[Upload], tiers: Tiers, comments: Comments, as_of: datetime | None
) -> list[PastVideo]:
    """Measured among themselves alone, so that no later video's views sway a figure."""
    performance = measure(history, tiers)
    said = {
        video.id: [
            trim(comment.text, _COMMENT_BYTES)
            for comment in comments.get(video.id, [])
            if as_of and comment.written_at and comment.written_at < as_of
        ]
        for video in commented(history)
    }
    return [
        PastVideo(
            title=upload.video.title,
            published_at=upload.video.published_at,
            views=upload.views,
            relative_views=performance[upload.video.id].relative_views,
            percentile=performance[upload.video.id].percentile,
            short=upload.short,
            stream=upload.video.stream,
            comments=said.get(upload.video.id, [])[:COMMENTS_PER_UPLOAD],
        )
        for upload in history
    ]


def with_similarities(told: IdeaInput, given: Sequence[float] = ()) -> IdeaInput:
    """Add the given similarities, or else each earlier title's to the idea in wording."""
    history = [
        video.model_copy(update={"similarity": round(similarity, 4)})
        for video, similarity in zip(told.history, given or _in_wording(told), strict=True)
    ]
    return told.model_copy(update={"history": history})


def _in_wording(told: IdeaInput) -> list[float]:
    """Fitted to this history alone, so that no later title sways a word's weight."""
    rows = tfidf([*(video.title for video in told.history), told.idea])
    return list(map(float, rows[:-1] @ rows[-1].toarray()[0]))

"""A channel as every source gives it. What a source lacks is None, never zero."""

from datetime import datetime

from sip_bench.core.records import Record


class Comment(Record):
    """A viewer's comment, whose author's name is never kept."""

    text: str
    written_at: datetime | None = None
    """When it was last edited, if that is later."""


class Video(Record):
    id: str
    title: str
    description: str = ""
    published_at: datetime | None = None
    views: int | None = None
    likes: int | None = None
    comment_count: int | None = None
    duration_seconds: float | None = None
    short: bool | None = None
    """Whether it is a Short, where the source says so outright."""
    live: bool = False
    """Upcoming, or being broadcast when it was fetched."""
    stream: bool = False
    """A live stream that has ended."""
    language: str | None = None
    """The one spoken in it, as a BCP 47 tag. Its dubs have others."""
    transcript: str = ""
    comments: list[Comment] = []


class Channel(Record):
    title: str
    videos: list[Video]
    """The videos in the source's order, each once."""
    fetched_at: datetime | None = None
    youtube_id: str | None = None
    """Set when it came from the API, which can then be asked for comments."""
    notes: list[str] = []
    """What a reader of the results should know about the source."""

    @property
    def dated(self) -> bool:
        return any(video.published_at for video in self.videos)

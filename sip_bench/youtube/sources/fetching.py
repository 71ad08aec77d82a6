"""A channel, its uploads and their comments, from the YouTube Data API."""

import re
from datetime import timedelta
from typing import Any

from pydantic import AliasPath, AwareDatetime, Field

from sip_bench.core.errors import InputError
from sip_bench.core.records import Progress, Record, now
from sip_bench.core.text import count
from sip_bench.youtube.sources.data_api import Page, YouTubeApi
from sip_bench.youtube.sources.links import Link
from sip_bench.youtube.sources.videos import Channel, Comment, Video

MAX_UPLOADS = 2000
_PAGE_SIZE = 50
_NO_COMMENTS = ("commentsDisabled", "videoNotFound", "forbidden")
_MENTION = re.compile(r"[\w.+-]*@[\w.-]*\w")


def _at(path: str, **default: Any) -> Any:
    return Field(validation_alias=AliasPath(*path.split(".")), **default)


class _Channel(Record):
    id: str
    title: str = _at("snippet.title")
    uploads: str = _at("contentDetails.relatedPlaylists.uploads")
    video_count: int = _at("statistics.videoCount", default=0)


class _PlaylistItem(Record):
    video_id: str = _at("contentDetails.videoId")


class _Video(Record):
    id: str
    channel_id: str = _at("snippet.channelId")
    title: str = _at("snippet.title")
    description: str = _at("snippet.description", default="")
    published_at: AwareDatetime | None = _at("snippet.publishedAt", default=None)
    broadcast: str = _at("snippet.liveBroadcastContent", default="none")
    stream_ended_at: str | None = _at("liveStreamingDetails.actualEndTime", default=None)
    language: str | None = _at("snippet.defaultAudioLanguage", default=None)
    duration: timedelta | None = _at("contentDetails.duration", default=None)
    views: int | None = _at("statistics.viewCount", default=None)
    likes: int | None = _at("statistics.likeCount", default=None)
    comment_count: int | None = _at("statistics.commentCount", default=None)

    def as_video(self) -> Video:
        seconds = self.duration.total_seconds() if self.duration else None  # a stream gives P0D
        live, stream = self.broadcast != "none", self.stream_ended_at is not None
        return Video(**dict(self), duration_seconds=seconds, live=live, stream=stream)


class _Thread(Record):
    text: str = _at("snippet.topLevelComment.snippet.textDisplay", default="")
    updated_at: AwareDatetime | None = _at(
        "snippet.topLevelComment.snippet.updatedAt", default=None
    )


def fetch_channel(api: YouTubeApi, link: Link, progress: Progress) -> Channel:
    """Fetch a channel's newest uploads without comments, for two units of quota per 50."""
    channel = _find(api, link)
    stage, expected = f"Fetching {channel.title}", min(channel.video_count, MAX_UPLOADS)
    query = {"part": "contentDetails", "playlistId": channel.uploads, "maxResults": _PAGE_SIZE}
    listed: set[str] = set()
    videos: dict[str, Video] = {}
    notes = []
    for _ in range(MAX_UPLOADS // _PAGE_SIZE):
        progress(stage, len(listed), max(expected, len(listed)))
        page = api.page("playlistItems", Page[_PlaylistItem], query, empty_if=("playlistNotFound",))
        ids = [item.video_id for item in page.items]
        listed.update(ids)
        videos |= {video.id: video.as_video() for video in _videos(api, ids)}
        if page.next_token is None:
            break
        query["pageToken"] = page.next_token
    else:
        notes.append(f"Only the newest {MAX_UPLOADS:,} uploads were fetched.")
    progress(stage, len(listed), len(listed))
    if hidden := len(listed - videos.keys()):
        notes.append(f"YouTube gave nothing for {count(hidden, 'private or deleted video')}.")
    return Channel(
        title=channel.title,
        videos=list(videos.values()),
        fetched_at=now(),
        youtube_id=channel.id,
        notes=notes,
    )


def fetch_comments(api: YouTubeApi, video_id: str) -> list[Comment]:
    """The top hundred. YouTube's default, the newest, would mostly postdate any case."""
    top = {"maxResults": 100, "order": "relevance", "textFormat": "plainText"}
    query = {"part": "snippet", "videoId": video_id, **top}
    page = api.page("commentThreads", Page[_Thread], query, empty_if=_NO_COMMENTS)
    return [
        Comment(text=_MENTION.sub("@someone", thread.text), written_at=thread.updated_at)
        for thread in page.items
        if thread.text.strip()
    ]


def _find(api: YouTubeApi, link: Link) -> _Channel:
    if link.by == "video":
        if not (videos := _videos(api, [link.value])):
            raise InputError(
                f"YouTube has no public video {link.value}. Paste the channel's @handle instead."
            )
        link = Link("id", videos[0].channel_id)
    query = {"part": "snippet,contentDetails,statistics", link.by: link.value}
    if not (channels := api.page("channels", Page[_Channel], query).items):
        raise InputError(
            f"YouTube has no channel {link.value}. "
            "Check the spelling, or paste a link to one of its videos."
        )
    return channels[0]


def _videos(api: YouTubeApi, ids: list[str]) -> list[_Video]:
    query = {"part": "snippet,contentDetails,statistics,liveStreamingDetails", "id": ",".join(ids)}
    return api.page("videos", Page[_Video], query).items if ids else []

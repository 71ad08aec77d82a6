"""What a channel suite needs from outside: its channels, their comments and transcripts."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from sip_bench.core.errors import InputError
from sip_bench.core.records import Progress
from sip_bench.core.settings import Settings
from sip_bench.core.text import count
from sip_bench.youtube.sources.data_api import YouTubeApi
from sip_bench.youtube.sources.fetching import fetch_channel, fetch_comments
from sip_bench.youtube.sources.links import VIDEO_ID, read_link
from sip_bench.youtube.sources.transcripts import fetch_transcripts
from sip_bench.youtube.sources.videos import Channel, Video
from sip_bench.youtube.suites.drafts import ChannelDraft
from sip_bench.youtube.suites.history import Comments

_YOUTUBE_CALLS_AT_ONCE = 8


def gather_channels(
    settings: Settings, sources: Sequence[str | Channel], progress: Progress
) -> list[Channel]:
    """Return each channel once, however many ways it was named."""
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


def gather_comments(
    settings: Settings, channels: list[Channel], wanted: list[Video], progress: Progress
) -> tuple[Comments, list[str]]:
    """Take a file's comments, or else fetch YouTube's, for one unit of quota per video."""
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


def add_transcripts(drafts: list[ChannelDraft], progress: Progress) -> list[str]:
    lacking = {draft.video.id: draft for draft in drafts if not draft.transcript}
    ids = list(filter(VIDEO_ID.fullmatch, lacking))
    languages = {video_id: draft.video.language for video_id, draft in lacking.items()}
    found, notes = fetch_transcripts(ids, progress, languages)
    for video_id, transcript in found.items():
        lacking[video_id].transcript = transcript
    if unknown := len(lacking) - len(ids):
        notes.append(f"No transcript for {count(unknown, 'video')}: the id is not YouTube's.")
    return notes

"""What a quick test keeps beside its suite: its channels, and the ideas rated for them."""

from collections.abc import Sequence

from sip_bench.core.records import Record, Run, now
from sip_bench.store import attachments, runs
from sip_bench.store.database import Database
from sip_bench.youtube.rating.records import Rating
from sip_bench.youtube.sources.videos import Channel

_CHANNELS = "channels"


class _Channels(Record):
    channels: list[Channel]


def keep_channels(db: Database, suite_id: str, channels: Sequence[Channel]) -> None:
    attachments.add(db, suite_id, _CHANNELS, _Channels(channels=list(map(_for_rating, channels))))


def _for_rating(channel: Channel) -> Channel:
    """Date the figures, or a video that was too young when counted would later pass as old."""
    videos = [v.model_copy(update={"description": "", "transcript": ""}) for v in channel.videos]
    return channel.model_copy(update={"videos": videos, "fetched_at": channel.fetched_at or now()})


def kept_channels(db: Database, suite_id: str) -> list[Channel]:
    content = attachments.find(db, suite_id, _CHANNELS)
    return _Channels(**content).channels if content else []


def keep_rating(db: Database, suite_id: str, rating: Rating) -> None:
    attachments.add(db, suite_id, f"rating {rating.id}", rating)


def kept_rating(db: Database, suite_id: str, rating_id: str) -> Rating | None:
    content = attachments.find(db, suite_id, f"rating {rating_id}")
    return Rating(**content) if content else None


def quick_tests(db: Database) -> list[Run]:
    """The latest run of each, newest first."""
    tested, latest = attachments.suites_with(db, _CHANNELS), dict[str, Run]()
    for run in runs.newest_first(db) if tested else []:
        if run.suite_id in tested:
            latest.setdefault(run.suite_id, run)
    return list(latest.values())

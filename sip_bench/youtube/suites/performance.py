"""Ground truth: which videos can be ranked, and how each did among the others."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from statistics import median

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.records import now
from sip_bench.core.text import count
from sip_bench.stats.ranking import percentiles
from sip_bench.youtube.records import Tier, Tiers
from sip_bench.youtube.sources.videos import Channel, Video

NEIGHBOURS = 20
FEWEST_NEIGHBOURS = 5
FEWEST_PER_TIER = 5
SETTLING_DAYS = 30
WANTED_EARLIER = 10
MAX_HISTORY = 500

_LONGER_SHORTS_SINCE = datetime(2024, 10, 15, tzinfo=UTC)
_VIEW_COUNTING_CHANGED = datetime(2026, 8, 27, tzinfo=UTC)


@dataclass(frozen=True)
class Upload:
    """A video that can be ranked."""

    video: Video
    views: int
    short: bool
    moment: float
    """The upload's time in seconds or, with no dates, its place from oldest to newest."""

    @property
    def format(self) -> str:
        return "stream" if self.video.stream else "short" if self.short else "long"


@dataclass(frozen=True)
class Performance:
    relative_views: float | None = None
    percentile: float | None = None

    @property
    def tier(self) -> Tier | None:
        if self.percentile is None or 25 < self.percentile < 75:
            return None
        return "high" if self.percentile >= 75 else "low"


@dataclass(frozen=True)
class RankedUploads:
    uploads: list[Upload]
    """The uploads, from oldest to newest."""
    performance: dict[str, Performance]
    left_out: list[str]
    """A note on how many videos were not ranked and why, if there are any."""
    notes: list[str]

    def before(self, moment: float) -> list[Upload]:
        """The latest of the uploads that are strictly earlier, from oldest to newest."""
        end = bisect_left(self.uploads, moment, key=lambda upload: upload.moment)
        return self.uploads[max(0, end - MAX_HISTORY) : end]

    def is_early(self, upload: Upload) -> bool:
        """Too little came before it for a predictor to learn from."""
        return upload.moment <= self.uploads[:WANTED_EARLIER][-1].moment

    def tier(self, tier: Tier) -> list[Upload]:
        return [upload for upload in self.uploads if self.performance[upload.video.id].tier == tier]

    def most_per_tier(self, *, skip_earliest: bool) -> int:
        """Early uploads are left out on request, as far as the fewest cases allow."""
        tiers = (self.tier("high"), self.tier("low"))
        most = min(map(len, tiers))
        with_history = min(sum(not self.is_early(upload) for upload in tier) for tier in tiers)
        return min(most, max(with_history, FEWEST_PER_TIER)) if skip_earliest else most


def rank(channel: Channel, tiers: Tiers) -> RankedUploads:
    dated = channel.dated
    if channel.videos and not dated and tiers == "relative":
        raise InputError(
            f"{channel.title} has no upload dates, which relative tiers need. "
            f"Name their column ({option('column', 'published=HEADER')}), "
            f"or use raw tiers ({option('tiers', 'raw')})."
        )
    uploads, left_out = _usable(channel, dated)
    performance = measure(uploads, tiers)
    unranked = sum(result.percentile is None for result in performance.values())
    left_out[f"with fewer than {FEWEST_NEIGHBOURS} others of the same format"] += unranked
    reasons = ", ".join(f"{number:,} {why}" for why, number in left_out.items() if number)
    tally = f"Left out {left_out.total():,} of {count(len(channel.videos), 'video')}: {reasons}."
    notes = _date_notes(channel, uploads, dated)
    return RankedUploads(uploads, performance, [tally] if reasons else [], notes)


def measure(uploads: Sequence[Upload], tiers: Tiers) -> dict[str, Performance]:
    """How each did, by video id, among these uploads alone. They run from oldest to newest."""
    scores: dict[str, float] = {}
    if tiers == "raw":
        scores = {upload.video.id: upload.views for upload in uploads}
    else:
        for kind in {upload.format for upload in uploads}:
            scores |= _relative_views([upload for upload in uploads if upload.format == kind])
    performance = dict.fromkeys((upload.video.id for upload in uploads), Performance())
    for video_id, percentile in zip(scores, percentiles([*scores.values()]), strict=True):
        relative = round(scores[video_id], 3) if tiers == "relative" else None
        performance[video_id] = Performance(relative, round(percentile, 2))
    return performance


def _relative_views(uploads: list[Upload]) -> dict[str, float]:
    """The nearest uploads in time form a window, which only ever slides forward."""
    if len(uploads) <= FEWEST_NEIGHBOURS:
        return {}
    views = [upload.views for upload in uploads]
    relative = {}
    first, last = 0, min(NEIGHBOURS, len(uploads) - 1)

    def distance(a: int, b: int) -> tuple[float, int]:
        return uploads[b].moment - uploads[a].moment, b - a

    for place, upload in enumerate(uploads):
        while last + 1 < len(uploads) and distance(place, last + 1) < distance(first, place):
            first, last = first + 1, last + 1
        usual = median(views[first:place] + views[place + 1 : last + 1])
        relative[upload.video.id] = upload.views / usual
    return relative


def _usable(channel: Channel, dated: bool) -> tuple[list[Upload], Counter[str]]:
    settled_by = (channel.fetched_at or now()) - timedelta(days=SETTLING_DAYS)
    uploads = []
    left_out: Counter[str] = Counter()
    for place, video in enumerate(channel.videos):
        if video.live:
            left_out["live or upcoming"] += 1
        elif dated and video.published_at is None:
            left_out["with no date"] += 1
        elif video.published_at and video.published_at > settled_by:
            left_out[f"under {SETTLING_DAYS} days old"] += 1
        elif video.views is None or video.views <= 0:
            left_out["with no views"] += 1
        elif not video.title.strip():
            left_out["with no title"] += 1
        else:
            moment = video.published_at.timestamp() if video.published_at else -place
            uploads.append(Upload(video, video.views, _is_short(video), moment))
    return sorted(uploads, key=lambda upload: (upload.moment, upload.video.id)), left_out


def _is_short(video: Video) -> bool:
    """No field of the API marks a Short, so its length has to."""
    if video.stream:
        return False
    if video.short is not None:
        return video.short
    recent = video.published_at is not None and video.published_at >= _LONGER_SHORTS_SINCE
    return 0 < (video.duration_seconds or 0) <= (180 if recent else 60)


def _date_notes(channel: Channel, uploads: list[Upload], dated: bool) -> list[str]:
    if not uploads:
        return []
    if not dated:
        return ["There are no dates, so the videos are taken as listed, newest first."]
    notes = []
    if channel.fetched_at is None:
        notes.append(
            "The file does not say when its views were counted, so today is assumed. If it is "
            f"older, videos from its last {SETTLING_DAYS} days may look like flops."
        )
    if uploads[0].moment < _VIEW_COUNTING_CHANGED.timestamp() <= uploads[-1].moment:
        notes.append(
            f"On {_VIEW_COUNTING_CHANGED.date()} YouTube announced that a view counts from the "
            "first frame. Views and engagement from before and after are not fully comparable."
        )
    return notes

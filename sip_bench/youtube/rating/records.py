"""A rating of new ideas, as it is shown, stored and downloaded."""

from collections.abc import Iterable
from typing import Self

from pydantic import Field

from sip_bench.core.money import dollars
from sip_bench.core.records import Json, Record, new_id
from sip_bench.core.text import count
from sip_bench.stats import ranking
from sip_bench.youtube.forecasts import CHANCE
from sip_bench.youtube.records import IdeaVerdict, PastVideo


class RatedIdea(Record):
    idea: str
    predicted_percentile: float | None = None
    verdict: IdeaVerdict | None = None
    error: str | None = None
    """Why it has no prediction."""
    reasons: list[str] = []
    similar_videos: list[PastVideo] = []
    personas: list[Json] = []
    """The personas, each with its `reaction` and its `interest`."""
    risks: list[Json] = []


class TrackRecord(Record):
    """How often a video from the channel's better half was rated above one from its worse half."""

    auc: float | None
    auc_interval: tuple[float, float] | None
    cases: int
    unanswered: int = 0

    @classmethod
    def of(cls, predicted_and_real: Iterable[tuple[float | None, float]]) -> Self:
        pairs = list(predicted_and_real)
        better = [said for said, real in pairs if said is not None and real > 50]
        worse = [said for said, real in pairs if said is not None and real <= 50]
        auc, cases = ranking.auc(better, worse), len(better) + len(worse)
        interval = None if auc is None else ranking.auc_interval(auc, len(better), len(worse))
        return cls(auc=auc, auc_interval=interval, cases=cases, unanswered=len(pairs) - cases)

    @property
    def beats_chance(self) -> bool:
        return self.auc_interval is not None and self.auc_interval[0] > CHANCE


class Rating(Record):
    id: str = Field(default_factory=new_id)
    channel: str
    predictor: str
    """The predictor's name, as a report shows it."""
    model: str | None
    ideas: list[RatedIdea]
    """The best first."""
    track_record: TrackRecord
    cost_usd: float | None
    notes: list[str]

    @property
    def headline(self) -> str:
        return f"{count(len(self.ideas), 'idea')} for {self.channel}, rated by {self.predictor}."

    @property
    def record_in_words(self) -> str:
        record = self.track_record
        if record.auc_interval is None:
            return "Track record: none, since too few of this channel's videos could be predicted."
        low, high = record.auc_interval
        return (
            f"Track record: on {count(record.cases, 'recent video')}, middling ones too, it rated "
            f"one from the channel's better half above one from its worse half {record.auc:.0%} of "
            f"the time (95% interval {low:.0%} to {high:.0%}), where chance has 50%."
        )

    @property
    def warning(self) -> str | None:
        if self.track_record.beats_chance:
            return None
        return (
            "On this channel, this predictor is no better than chance, as far as its track record "
            "shows. Do not choose between ideas by this ranking."
        )

    @property
    def caveats(self) -> list[str]:
        notes = list(self.notes)
        if unanswered := self.track_record.unanswered:
            notes.append(f"The track record lacks {count(unanswered, 'video')} with no answer.")
        if self.model:
            notes.append("A model may remember a published video, which flatters its track record.")
            notes.append(f"Cost: {dollars(self.cost_usd)}.")
        return notes

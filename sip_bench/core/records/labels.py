"""People's scores for answers, the random samples that they come in, and a judge's record."""

from pydantic import Field, computed_field

from sip_bench.core.records.base import Record, Scale, new_id


class Label(Record):
    """A person's score for one answer to one case. It holds in every run that meets the answer."""

    value: float
    scale: Scale
    note: str = ""
    person: str = ""
    """Who gave it. Corrections from before there were labels name nobody."""
    blind: bool = False
    """It was given in a sample, without sight of the side or of the judge's score."""

    def on(self, scale: Scale) -> float:
        """Return its value on another judge's scale."""
        if scale == self.scale:
            return self.value
        (low, high), (own_low, own_high) = scale, self.scale
        share = (self.value - own_low) / (own_high - own_low)
        return min(high, low + share * (high - low))


class Mark(Record):
    """What a person did with one answer of a sample."""

    answer: str
    """The answer's key, which is a hash of the answer and its case."""
    person: str
    label: Label | None
    """None if the person skipped the answer."""


class Sample(Record):
    """A random order of a comparison's pairs of answers, and the blind labels given in it."""

    id: str = Field(default_factory=new_id)
    """The seed of its order, and of its items' names."""
    pairs: list[str]
    """The ids of the pairs in their random order. Any comparison of these answers shares it."""
    baseline: str
    """A hash of the baseline's variant."""
    marks: list[Mark] = []
    tested: dict[str, dict[str, Label]] = {}
    """By pair and answer, the labels as they stood when a verdict was first tested on them."""
    attempt: int = 1
    """Which sample this is against that baseline, counted from 1 among those that were tested."""
    doubted: list[str] = []
    """Hashes of the judges and variants that people found clearly wrong, or clearly worse."""


class JudgeRecord(Record):
    """How a judge's scores compare with people's labels of the same answers."""

    labels: int
    agreed: int
    """On how many of them both gave a pass, or both a fail."""
    interval: tuple[float, float]
    """The 95% interval of the share on which they agree."""
    kappa: float | None
    mean_gap: float
    """The judge's score less the person's. Above 0, the judge is the more generous."""
    mean_error: float
    """The mean distance between the two, in points."""
    beats_chance: bool

    @computed_field  # type: ignore[prop-decorator]
    @property
    def agreement(self) -> float:
        return self.agreed / self.labels

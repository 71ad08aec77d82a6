"""A choice between two answers, by a person or by a model."""

from typing import Literal

from sip_bench.core.records.base import Record

Winner = Literal["first", "second", "tie", "both bad"]


class Match(Record):
    """Two contenders on one case: models by their usual names, or runs by their ids."""

    contest_id: str
    case_id: str
    first: str
    second: str
    cluster: str
    """Matches on one message, or on cases that belong together, are not independent."""

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.contest_id, self.case_id, self.first, self.second


class Vote(Match):
    voter: str
    winner: Winner

    @property
    def preferred(self) -> str | None:
        return {"first": self.first, "second": self.second}.get(self.winner)


class Opinion(Record):
    winner: Winner
    reason: str


class Ruling(Match):
    """What a judge said in each order. Both opinions name the winner by the match's own order."""

    judge: str
    in_order: Opinion
    swapped: Opinion

    @property
    def consistent(self) -> bool:
        return self.in_order.winner == self.swapped.winner

    @property
    def winner(self) -> Winner:
        return self.in_order.winner if self.consistent else "tie"

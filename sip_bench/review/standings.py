"""What the votes, or a judge's rulings, add up to."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sip_bench.core.records.votes import Ruling, Vote
from sip_bench.core.text import count
from sip_bench.review.contests import SWAPPED, Contest
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.agreement import Agreement, agreement
from sip_bench.stats.bradley_terry import FEWEST_CLUSTERS, Game, PlayerStanding, rank
from sip_bench.store import votes

_RESULTS = {"first": 1.0, "second": 0.0, "tie": 0.5, "both bad": 0.5}


@dataclass(frozen=True, kw_only=True)
class VoteRanking:
    groups: list[list[PlayerStanding]]
    """There are several groups if the votes do not connect all the contenders."""
    unit: str
    """What a cluster of votes is called."""
    headline: str
    decided: bool
    """The headline names one contender as ahead of all the others."""


def votes_in(ws: Workspace, contest: Contest | None) -> list[Vote]:
    """Return the votes that a contest's ranking draws on."""
    return votes.of_contest(ws.db, contest.pool if contest else None)


def rulings_in(ws: Workspace, contest: Contest) -> list[Ruling]:
    return votes.rulings(ws.db, contest.pool)


def judging_cost(ws: Workspace, contest: Contest, judge: str) -> float | None:
    return votes.judging_cost(ws.db, contest.pool, judge)


def ranking(
    results: Sequence[Vote] | Sequence[Ruling], contest: Contest | None
) -> VoteRanking | None:
    """Rank the contenders, if there are results. With no contest, they are side-by-sides'."""
    titles = contest.titles if contest else {}
    games = [
        Game(
            first=titles.get(result.first, result.first),
            second=titles.get(result.second, result.second),
            result=_RESULTS[result.winner],
            cluster=result.cluster,
        )
        for result in results
    ]
    groups = rank(games)
    if not groups:
        return None
    best, *others = groups[0]
    unit = "case" if contest and contest.between_runs else "message"
    return VoteRanking(
        groups=groups,
        unit=unit,
        headline=_headline(groups, unit),
        decided=len(groups) == 1 and len(best.ahead_of) == len(others),
    )


def judge_against_people(rulings: Sequence[Ruling], cast: Sequence[Vote]) -> Agreement | None:
    """Measure agreement on the pairs that have both. The side with more votes counts."""
    leads: dict[object, float] = defaultdict(float)
    for vote in cast:
        leads[vote.key] += _RESULTS[vote.winner] - 0.5
    people = {
        key: "first" if lead > 0 else "second" if lead < 0 else "tie" for key, lead in leads.items()
    }
    labels = [(ruling.winner, people[ruling.key]) for ruling in rulings if ruling.key in people]
    # Which of a pair comes first depends on the models' names, so each counts in both orders.
    found = agreement([*labels, *((SWAPPED[judge], SWAPPED[person]) for judge, person in labels)])
    return found and replace(found, cases=len(labels), agreed=found.agreed // 2)


def _headline(groups: list[list[PlayerStanding]], unit: str) -> str:
    if len(groups) > 1:
        apart = "; ".join(", ".join(standing.player for standing in group) for group in groups)
        return (
            f"The votes do not connect these groups of models: {apart}. "
            "To rank them together, compare a model of one group with a model of another."
        )
    best, *others = groups[0]
    if best.interval is None or all(other.interval is None for other in others):
        thin = best if best.interval is None else others[0]
        return (
            f"Too few votes to name a winner. {thin.player} has votes on "
            f"{count(thin.clusters, f'independent {unit}')}; it takes at least {FEWEST_CLUSTERS}."
        )
    close = ", ".join(other.player for other in others if other.player not in best.ahead_of)
    if not close:
        return f"{best.player} is preferred, by more than chance would explain."
    if best.ahead_of:
        return (
            f"{best.player} is clearly ahead of {', '.join(best.ahead_of)}, "
            f"but the votes are too few to tell it from {close}. Add votes on more {unit}s."
        )
    return (
        f"No clear winner: the votes are too few to tell {best.player} from {close}. "
        f"Add votes on more {unit}s, or choose on cost and speed."
    )

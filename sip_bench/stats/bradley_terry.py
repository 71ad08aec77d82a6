"""Ranking players from games between pairs (Bradley and Terry, 1952).

A tie is half a win for each. Tests and intervals come from the likelihood ratio, since standard
errors alone would find no winner in 10 wins to 0. Games in one cluster are not independent, so the
ratio is divided by the design effect (Rao and Scott, 1984) and read against Student's t.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, sqrt
from typing import TYPE_CHECKING

from sip_bench.stats.distributions import t_quantile
from sip_bench.stats.power import ALPHA

if TYPE_CHECKING:  # numpy and scipy are slow to load, so each function asks for them late
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]

FEWEST_CLUSTERS = 6
_MOST_STEPS = 200
_REACHES = (1, 2, 4, 8)
"""In log-odds: how far to look for an interval's end. One that goes beyond the last is cut."""


@dataclass(frozen=True)
class Game:
    first: str
    second: str
    result: float
    """1 if the first won, 0 if the second did, 0.5 for a tie."""
    cluster: str


@dataclass(frozen=True, kw_only=True)
class PlayerStanding:
    player: str
    strength: float
    """The log-odds of beating a player of the group's mean strength."""
    interval: tuple[float, float] | None
    """95%. None if the player was seen in too few clusters."""
    ahead_of: list[str]
    """Those it beats by more than chance, with Bonferroni's correction for all pairs."""
    wins: int
    ties: int
    losses: int
    clusters: int


def rank(games: Sequence[Game]) -> list[list[PlayerStanding]]:
    """One ranking, best first, for each group that the games connect. The largest comes first."""
    from scipy.sparse.csgraph import connected_components

    players = sorted({player for game in games for player in (game.first, game.second)})
    if not players:
        return []
    _, labels = connected_components(_wins(games, players), connection="weak")
    group_of = dict(zip(players, labels, strict=True))
    groups = [
        _rank_group(
            [game for game in games if group_of[game.first] == label],
            [player for player in players if group_of[player] == label],
        )
        for label in sorted(set(labels))
    ]
    return sorted(groups, key=len, reverse=True)


def _rank_group(games: Sequence[Game], players: list[str]) -> list[PlayerStanding]:
    played = [[game for game in games if player in (game.first, game.second)] for player in players]
    clusters = [len({game.cluster for game in own}) for own in played]
    fit = _Fit(games, players, clusters)
    best_first = (-fit.strengths.round(6)).argsort(kind="stable")
    standings = []
    for place, i in enumerate(best_first):
        results = [g.result if g.first == players[i] else 1 - g.result for g in played[i]]
        standings.append(
            PlayerStanding(
                player=players[i],
                strength=float(fit.strengths[i]),
                interval=fit.interval(i),
                ahead_of=[players[j] for j in best_first[place + 1 :] if fit.tells_apart(i, j)],
                wins=results.count(1),
                ties=results.count(0.5),
                losses=results.count(0),
                clusters=clusters[i],
            )
        )
    return standings


class _Fit:
    """The likeliest strengths of one connected group, and which others the games rule out."""

    def __init__(self, games: Sequence[Game], players: list[str], clusters: list[int]) -> None:
        import numpy as np
        from scipy.sparse.csgraph import connected_components

        wins = _wins(games, players)
        if connected_components(wins, connection="strong")[0] > 1:
            # Some players never lost to the rest, so no finite strength is likeliest (Ford, 1957).
            # One more tie between each pair that met keeps them finite.
            wins = wins + 0.5 * (wins + wins.T > 0)
        self._wins = wins
        self._clusters = np.array(clusters)
        self._unit = np.eye(len(players))
        self.strengths, self._covariance = _climb(wins, np.zeros(len(players)))
        spread = _cluster_spread(games, players, self.strengths)
        self._robust = self._covariance @ spread @ self._covariance

    def interval(self, i: int) -> tuple[float, float] | None:
        from scipy.optimize import brentq

        if self._clusters[i] < FEWEST_CLUSTERS:
            return None
        estimate = float(self.strengths[i])

        def excess(value: float) -> float:
            return self._evidence_against(self._unit[i], value, ALPHA)

        def end(direction: int) -> float:
            for reach in _REACHES:
                if excess(far := estimate + direction * reach) > 0:
                    return float(brentq(excess, estimate, far, xtol=1e-5))
            return far

        return end(-1), end(1)

    def tells_apart(self, i: int, j: int) -> bool:
        alpha = ALPHA / comb(len(self.strengths), 2)
        enough = min(self._clusters[[i, j]]) >= FEWEST_CLUSTERS
        return bool(enough and self._evidence_against(self._unit[i] - self._unit[j], 0, alpha) > 0)

    def _evidence_against(self, contrast: Floats, value: float, alpha: float) -> float:
        """Above 0 if the games rule out that this weighted sum of strengths has this value."""
        variance = contrast @ self._covariance @ contrast
        shift = self._covariance @ contrast / variance * (value - contrast @ self.strengths)
        best_with_value, _ = _climb(self._wins, self.strengths + shift, keeping=contrast)
        loss = _likelihood(self._wins, self.strengths) - _likelihood(self._wins, best_with_value)
        design_effect = max(1, float(contrast @ self._robust @ contrast / variance))
        critical = t_quantile(self._clusters[contrast != 0].min() - 1, 1 - alpha / 2)
        return sqrt(max(0, 2 * loss) / design_effect) - critical


def _likelihood(wins: Floats, strengths: Floats) -> float:
    """Its logarithm."""
    from scipy.special import log_expit

    return float((wins * log_expit(strengths[:, None] - strengths)).sum())


def _wins(games: Sequence[Game], players: list[str]) -> Floats:
    """How often the row's player beat the column's."""
    import numpy as np

    wins = np.zeros((len(players), len(players)))
    for game in games:
        first, second = players.index(game.first), players.index(game.second)
        wins[first, second] += game.result
        wins[second, first] += 1 - game.result
    return wins


def _climb(wins: Floats, strengths: Floats, keeping: Floats | None = None) -> tuple[Floats, Floats]:
    """Newton's method: the likeliest strengths that keep a given weighted sum, with covariance."""
    import numpy as np
    from scipy.special import expit

    met = wins + wins.T
    centre = np.full(wins.shape, 1 / len(wins))  # shifting all strengths alike changes nothing
    for _ in range(_MOST_STEPS):
        chances = expit(strengths[:, None] - strengths)
        weights = met * chances * (1 - chances)
        # The small addition keeps it invertible where a chance is all but 0 or 1.
        information = np.diag(weights.sum(axis=1) + 1e-9) - weights
        covariance = np.linalg.inv(information + centre) - centre
        step = covariance @ (wins - met * chances).sum(axis=1)
        if keeping is not None:
            along = covariance @ keeping
            step -= along * (keeping @ step) / (keeping @ along)
        so_far = _likelihood(wins, strengths)
        while (large := np.abs(step).max() > 1e-6) and _likelihood(wins, strengths + step) < so_far:
            step /= 2
        strengths = strengths + step
        if not large:
            break
    return strengths, covariance


def _cluster_spread(games: Sequence[Game], players: list[str], strengths: Floats) -> Floats:
    """The middle of the sandwich estimator, with the G/(G-1) correction."""
    import numpy as np
    from scipy.special import expit

    surprises = {game.cluster: np.zeros(len(players)) for game in games}
    for game in games:
        first, second = players.index(game.first), players.index(game.second)
        surprise = game.result - expit(strengths[first] - strengths[second])
        surprises[game.cluster][[first, second]] += (surprise, -surprise)
    scores: Floats = np.array(list(surprises.values()))
    return scores.T @ scores * (len(scores) / max(1, len(scores) - 1))

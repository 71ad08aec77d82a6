"""Ranking players from games between pairs (Bradley and Terry, 1952).

A tie is half a win for each. Games in one cluster are not independent, so each standard error is
the larger of the model's own and the cluster-robust one, and is read against Student's t.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, stdtrit

FEWEST_CLUSTERS = 6
ALPHA = 0.05
_MOST_STEPS = 200

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Game:
    first: str
    second: str
    result: float
    """1 if the first won, 0 if the second did, 0.5 for a tie."""
    cluster: str


@dataclass(frozen=True, kw_only=True)
class Standing:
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


def rank(games: Sequence[Game]) -> list[list[Standing]]:
    """One ranking, best first, for each group that the games connect. The largest comes first."""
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


def _rank_group(games: Sequence[Game], players: list[str]) -> list[Standing]:
    strengths, covariance = _fit(_wins(games, players))
    covariances = (covariance, covariance @ _cluster_spread(games, players, strengths) @ covariance)
    played = [[game for game in games if player in (game.first, game.second)] for player in players]
    clusters = np.array([len({game.cluster for game in own}) for own in played])

    def margin(contrast: Floats, alpha: float) -> float | None:
        fewest = clusters[contrast != 0].min()
        if fewest < FEWEST_CLUSTERS:
            return None
        variance = max(contrast @ each @ contrast for each in covariances)
        return float(stdtrit(fewest - 1, 1 - alpha / 2) * np.sqrt(variance))

    def leads(contrast: Floats) -> bool:
        needed = margin(contrast, ALPHA / comb(len(players), 2))
        return needed is not None and bool(contrast @ strengths > needed)

    unit = np.eye(len(players))
    best_first = np.argsort(-strengths.round(9), kind="stable")
    standings = []
    for i in best_first:
        player, strength, half = players[i], float(strengths[i]), margin(unit[i], ALPHA)
        results = [game.result if game.first == player else 1 - game.result for game in played[i]]
        standings.append(
            Standing(
                player=player,
                strength=strength,
                interval=None if half is None else (strength - half, strength + half),
                ahead_of=[players[j] for j in best_first if j != i and leads(unit[i] - unit[j])],
                wins=results.count(1),
                ties=results.count(0.5),
                losses=results.count(0),
                clusters=int(clusters[i]),
            )
        )
    return standings


def _wins(games: Sequence[Game], players: list[str]) -> Floats:
    """How often the row's player beat the column's."""
    wins = np.zeros((len(players), len(players)))
    for game in games:
        first, second = players.index(game.first), players.index(game.second)
        wins[first, second] += game.result
        wins[second, first] += 1 - game.result
    return wins


def _fit(wins: Floats) -> tuple[Floats, Floats]:
    """The likeliest strengths, which sum to zero, and their covariance; by Newton's method."""
    if connected_components(wins, connection="strong")[0] > 1:
        # Some players never lost to the rest, so no finite strength is likeliest (Ford, 1957).
        # One more tie between each pair that met keeps them finite.
        wins = wins + 0.5 * (wins + wins.T > 0)
    met = wins + wins.T
    strengths = np.zeros(len(wins))
    centre = np.full(wins.shape, 1 / len(wins))  # shifting all strengths alike changes nothing
    for _ in range(_MOST_STEPS):
        chances = expit(strengths[:, None] - strengths)
        weights = met * chances * (1 - chances)
        covariance = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + centre) - centre
        step = covariance @ (wins - met * chances).sum(axis=1)
        strengths += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    return strengths, covariance


def _cluster_spread(games: Sequence[Game], players: list[str], strengths: Floats) -> Floats:
    """The middle of the sandwich estimator, with the G/(G-1) correction."""
    surprises = {game.cluster: np.zeros(len(players)) for game in games}
    for game in games:
        first, second = players.index(game.first), players.index(game.second)
        surprise = game.result - expit(strengths[first] - strengths[second])
        surprises[game.cluster][[first, second]] += (surprise, -surprise)
    scores: Floats = np.array(list(surprises.values()))
    return scores.T @ scores * (len(scores) / max(1, len(scores) - 1))

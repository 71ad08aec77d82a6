import json
import math
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

from sip_bench.stats.bradley_terry import Game, rank


def games(first, second, results):
    return [Game(first, second, result, f"{first}{second}{n}") for n, result in enumerate(results)]


def test_strengths_match_the_published_example(outside_data):
    oracles = json.loads((outside_data / "oracles.json").read_text())
    [oracle] = (each for each in oracles if each["name"] == "bradley_terry")
    players, wins = oracle["data"]["players"], oracle["data"]["wins_row_over_column"]
    played = [
        game
        for winner, row in zip(players, wins, strict=True)
        for loser, times in zip(players, row, strict=True)
        for game in games(winner, loser, [1] * times)
    ]
    [group] = rank(played)
    strength = {standing.player: standing.strength for standing in group}
    found = [strength[player] - strength[players[0]] for player in players[1:]]
    assert found == pytest.approx(list(oracle["recomputed"].values()), abs=1e-6)
    assert group[0].ahead_of == ["Biometrika", "JASA", "Comm Statist"]


def test_two_players_get_the_likelihood_ratio_interval_of_a_proportion():
    [[best, worst]] = rank(games("a", "b", [1] * 30 + [0] * 10))
    assert best.strength == pytest.approx(math.log(3) / 2)
    for end in best.interval:
        loss = stats.binom.logpmf(30, 40, 0.75) - stats.binom.logpmf(30, 40, expit(2 * end))
        assert 2 * loss * 39 / 40 == pytest.approx(stats.t.ppf(0.975, 39) ** 2, abs=1e-3)
    assert (best.ahead_of, worst.ahead_of, worst.wins, worst.losses) == (["b"], [], 10, 30)


@pytest.mark.parametrize(("wins", "ahead_of"), [(10, ["b"]), (9, ["b"]), (8, [])])
def test_ten_games_are_decided_as_the_exact_sign_test_decides_them(wins, ahead_of):
    [[best, _]] = rank(games("a", "b", [1] * wins + [0] * (10 - wins)))
    assert (best.ahead_of, best.interval[0] > 0) == (ahead_of, bool(ahead_of))


def test_a_player_that_never_lost_has_a_finite_strength():
    [[best, _]] = rank(games("a", "b", [1] * 20))
    assert best.strength == pytest.approx(math.log(20.5 / 0.5) / 2)


def test_a_strict_ladder_of_many_players_has_an_interval_around_each_strength():
    ladder = [
        Game(better, worse, 1, str(message))
        for better, worse in combinations("abcdefgh", 2)
        for message in range(50)
    ]
    [group] = rank(ladder)
    assert "".join(each.player for each in group) == "abcdefgh"
    assert all(each.interval[0] < each.strength < each.interval[1] for each in group)


def test_repeating_every_vote_in_its_cluster_does_not_narrow_the_interval():
    once = games("a", "b", [1] * 7 + [0] * 3)
    assert rank(once * 20)[0][0].interval == pytest.approx(rank(once)[0][0].interval, abs=1e-4)


def test_any_number_of_votes_on_five_clusters_is_too_few():
    [[best, _]] = rank(games("a", "b", [1] * 5) * 100)
    assert (best.interval, best.ahead_of, best.clusters) == (None, [], 5)


def test_players_that_never_met_are_ranked_apart():
    found = rank(games("x", "y", [0]) + games("a", "b", [1]) + games("b", "c", [1]))
    assert [[each.player for each in group] for group in found] == [["a", "b", "c"], ["y", "x"]]
    assert rank([]) == []


@given(
    st.lists(
        st.tuples(
            st.permutations("abcde"), st.sampled_from([0, 0.5, 1]), st.sampled_from("1234567")
        ),
        min_size=1,
        max_size=60,
    )
)
def test_the_side_that_a_player_was_on_changes_nothing(played):
    def strengths(found):
        return {each.player: each.strength for group in rank(found) for each in group}

    one = strengths([Game(p[0], p[1], result, cluster) for p, result, cluster in played])
    other = strengths([Game(p[1], p[0], 1 - result, cluster) for p, result, cluster in played])
    assert one == pytest.approx(other, abs=1e-5)
    assert sum(one.values()) == pytest.approx(0, abs=1e-5)

import pytest

from sip_bench.stats.stopping import plan_looks, settled
from tests.benchmarks.verdicts import Setting, simulate


def test_there_are_at_most_six_looks_and_each_could_stop_the_run_before_its_end():
    assert plan_looks(200) == [30, 50, 70, 90, 110, 140]
    assert plan_looks(14) == []
    for cases in range(300):
        looks = plan_looks(cases)
        assert len(set(looks)) == len(looks) <= 6
        assert all(10 <= look < cases for look in looks)


@pytest.mark.parametrize(
    ("scores", "stops"),
    [
        ([6] * 10, True),
        ([4] * 10, True),
        ([6] * 9, False),
        ([5] * 100, False),
        ([6] * 19 + [None], True),
        ([6] * 18 + [None] * 2, False),
        ([None] * 10, False),
    ],
)
def test_only_a_clear_difference_on_a_whole_prefix_stops_a_run(scores, stops):
    baseline = dict.fromkeys(range(len(scores)), 5)
    assert settled(baseline, dict(enumerate(scores)), (1, 10), None) is stops


def test_few_clusters_never_stop_a_run():
    baseline, candidate = (dict.fromkeys(range(90), score) for score in (3, 8))
    assert not settled(baseline, candidate, (1, 10), {case: case % 9 for case in baseline})


def test_stopping_early_saves_cases_and_seldom_deploys_what_is_no_better():
    unchanged, _ = simulate(Setting("", 0, 100, early=True), comparisons=500, seed=0)
    better, used = simulate(Setting("", 1, 100, early=True), comparisons=100, seed=0)
    assert unchanged["DEPLOY"] <= 0.04
    assert better["DEPLOY"] >= 0.99
    assert used < 0.4

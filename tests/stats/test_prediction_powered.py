from statistics import NormalDist

import numpy as np
import pytest

from sip_bench.stats.prediction_powered import estimate, latest_look, planned_looks, spread_order


def differences(cases, seed=1):
    dice = np.random.default_rng(seed)
    people = dice.normal(0.3, 1.4, cases)
    return people, people + dice.normal(0.6, 0.7, cases)


def by_case(values):
    return dict(enumerate(values.tolist()))


def test_the_estimate_and_its_interval_are_those_of_ppi_python():
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    people, judged = differences(4000)
    found = estimate(by_case(judged), by_case(people[:500]), span=9)
    data = people[:500], judged[:500], judged[500:]
    # Its lambda weighs the unlabelled cases alone, and ours weighs all.
    same_weight = found.judge_weight * 3500 / 4000
    assert found.mean == pytest.approx(ppi_mean_pointestimate(*data, lam=same_weight).item())
    tuned = [end.item() for end in ppi_mean_ci(*data, alpha=0.05)]
    assert found.interval(0.05) == pytest.approx(tuned, abs=0.005)


def test_labels_that_show_no_disagreement_do_not_prove_a_rare_gain():
    judged = {case: float(case % 20 == 19) for case in range(1000)}
    labelled = {case: judged[case] for case in range(40)}
    found = estimate(judged, labelled, span=1)
    assert found.mean == pytest.approx(0.05)
    assert found.interval(0.035)[0] < 0


def test_copies_in_a_cluster_add_no_certainty():
    people, judged = (np.repeat(each, 10) for each in differences(30))
    labelled = {case: people[case] for case in range(0, 300, 5)}
    alone = estimate(by_case(judged), labelled, span=9)
    together = estimate(by_case(judged), labelled, 9, clusters={n: n // 10 for n in range(300)})
    assert (together.mean, together.labelled_units) == (alone.mean, 30)
    assert together.standard_error > 2 * alone.standard_error


def test_unchanged_cases_dilute_a_gain_and_a_skipped_case_counts_against_it():
    people, judged = differences(100)
    plain = estimate(by_case(judged), by_case(people[:40]), span=9)
    diluted = estimate(by_case(judged), by_case(people[:40]), 9, unchanged=range(100, 200))
    assert diluted.mean == pytest.approx(plain.mean / 2)
    assert estimate(by_case(judged), by_case(people[:40]), 9, skipped=[40]).mean < plain.mean


def test_the_verdict_is_tested_only_at_planned_looks():
    assert planned_looks(300) == {20: 0.002, 40: 0.035, 80: 0.015, 160: 0.01, 300: 0.01}
    assert planned_looks(30) == {20: 0.002, 30: 0.035}
    order = list(map(str, range(300)))
    assert latest_look(order, order[:19]) is None
    look = latest_look(order, order[2:79])
    assert (look.labelled, look.skipped, look.random) == (order[2:42], ["0", "1"], True)
    assert not latest_look(order, order[5:45]).random


def test_looks_that_nearly_repeat_each_other_are_wider_and_spend_no_more_than_planned():
    people, judged = (np.repeat(each, 10) + differences(300, 2)[0] for each in differences(30))
    clusters = {case: case // 10 for case in range(300)}
    found = estimate(
        by_case(judged), dict(list(by_case(people).items())[::7]), 9, clusters=clusters
    )
    levels = found.levels(300)
    assert levels[300] > 3 * planned_looks(300)[300]
    # Under no gain, each look's estimate is the last one's plus what the later labels remove.
    variances = np.array([found.error_with(size) ** 2 for size in reversed(levels)])
    steps = np.random.default_rng(1).normal(0, np.diff(variances, prepend=0) ** 0.5, (200_000, 5))
    bounds = [-NormalDist().inv_cdf(level / 2) for level in reversed(levels.values())]
    false_wins = (steps.cumsum(axis=1) / variances**0.5 > bounds).any(axis=1).mean()
    assert 0.025 < false_wins < 0.035


def test_a_sample_is_spread_over_the_judges_differences_and_favours_no_pair():
    judged = {str(case): case for case in range(310)}
    starts = [spread_order(judged, str(seed))[:40] for seed in range(300)]
    assert all(max(map(int, start)) >= 294 for start in starts)
    assert np.mean([list(map(int, start)) for start in starts]) == pytest.approx(154.5, abs=1)

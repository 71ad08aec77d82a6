"""The formulas against published examples, and against scipy on real scores."""

import csv
import json
from collections import defaultdict
from itertools import combinations
from statistics import fmean

import numpy as np
import pytest
from scipy import stats

from sip_bench import compare_scores
from sip_bench.stats import power, ranking, summary
from sip_bench.stats.paired import measure, t_test


@pytest.fixture
def oracle(outside_data):
    examples = {e["name"]: e for e in json.loads((outside_data / "oracles.json").read_text())}
    return lambda name: (*examples[name]["data"].values(), examples[name]["recomputed"])


@pytest.fixture
def real(outside_data):
    """Each pair of a file's models, as scores by case, with the cases' clusters."""

    def pairs(name):
        repeats, clusters = defaultdict(lambda: defaultdict(list)), {}
        with (outside_data / "scores" / name).open() as file:
            for row in csv.DictReader(file):
                repeats[row["model"]][row["case_id"]].append(float(row["score"]))
                clusters[row["case_id"]] = row["cluster"]
        runs = [{case: fmean(s) for case, s in model.items()} for model in repeats.values()]
        assert len(runs) >= 4
        for first, second in combinations(runs, 2):
            cases = [case for case in first if case in second]
            yield {c: first[c] for c in cases}, {c: second[c] for c in cases}, clusters

    return pairs


def test_the_paired_test_gives_students_result(oracle):
    a, b, known = oracle("paired_t")
    # One of the ten differences is zero, and the sign-flip bound for nine is above the t-test's p.
    bounded = compare_scores(dict(enumerate(b)), dict(enumerate(a)), scale=(-10, 10))
    assert bounded.interval == pytest.approx((known["lo"], known["hi"]))
    assert bounded.p_value == 2**-8
    measured = measure(dict(enumerate(b)), dict(enumerate(a)), (-10, 10))
    assert measured.mean / measured.standard_error == pytest.approx(known["t"])
    assert t_test(measured.mean, measured.standard_error, 9) == pytest.approx(known["p"])


def test_welch_and_the_effect_sizes_give_the_published_results(oracle):
    a, b, known = oracle("welch")
    assert summary.welch_p(a, b) == pytest.approx(known["p"])
    a, b, known = oracle("cohens_d_pooled")
    assert summary.cohens_d(b, a) == pytest.approx(known["d"])
    a, b, known = oracle("cohens_dz_paired")
    assert summary.paired_effect(list(np.subtract(a, b))) == pytest.approx(known["d"])


def test_real_scores_give_scipys_results(real):
    for baseline, candidate, _ in real("mtbench_llama2_finetunes.csv"):
        before, after = list(baseline.values()), list(candidate.values())
        paired, decision = stats.ttest_rel(after, before), compare_scores(baseline, candidate)
        assert decision.p_value == pytest.approx(paired.pvalue, abs=0, rel=1e-6)
        assert decision.interval == pytest.approx(tuple(paired.confidence_interval()))
        welch = stats.ttest_ind(after, before, equal_var=False)
        assert summary.welch_p(before, after) == pytest.approx(welch.pvalue, abs=0, rel=1e-6)
        assert ranking.spearman(before, after) == pytest.approx(stats.spearmanr(before, after)[0])
        wins = stats.mannwhitneyu(after, before).statistic
        assert ranking.auc(after, before) == pytest.approx(wins / len(after) ** 2)


def test_equal_clusters_give_the_t_test_of_their_means(real):
    for baseline, candidate, clusters in real("mtbench_llama2_finetunes.csv"):
        turns = defaultdict(list)
        for case in baseline:
            turns[clusters[case]].append(case)
        whole = [cases for cases in turns.values() if len(cases) == 2]
        expected = stats.ttest_1samp(
            [fmean(candidate[c] - baseline[c] for c in w) for w in whole], 0
        )
        sides = ({c: run[c] for cases in whole for c in cases} for run in (baseline, candidate))
        decision = compare_scores(*sides, clusters=clusters)
        assert decision.p_value == pytest.approx(expected.pvalue, abs=0, rel=1e-6)
        assert decision.interval == pytest.approx(tuple(expected.confidence_interval()))


def test_unequal_clusters_give_the_sandwich_estimate():
    dice = np.random.default_rng(0)
    groups, deltas = dice.integers(9, size=50), dice.normal(0.2, 1, 50)
    residuals = deltas - deltas.mean()
    meat = residuals @ (groups[:, None] == groups) @ residuals
    error = np.sqrt(meat * 9 / 8) / 50
    decision = compare_scores(
        dict.fromkeys(range(50), 5), dict(enumerate(5 + deltas)), clusters=dict(enumerate(groups))
    )
    assert decision.interval == pytest.approx(stats.t.interval(0.95, 8, deltas.mean(), error))


def test_real_pass_fail_scores_give_the_exact_binomial_test(real):
    for baseline, candidate, clusters in real("gsm8k_pass_fail.csv"):
        better = sum(candidate[case] > baseline[case] for case in baseline)
        worse = sum(candidate[case] < baseline[case] for case in baseline)
        decision = compare_scores(baseline, candidate, scale=(0, 1), clusters=clusters)
        exact = stats.binomtest(better, better + worse).pvalue
        assert decision.p_value == pytest.approx(exact, abs=0, rel=1e-6)


@pytest.mark.parametrize("cases", [10, 30, 200])
def test_the_detectable_change_has_the_stated_power(cases):
    shift = power.detectable_change(cases, spread=2) / 2 * cases**0.5
    found = stats.nct.sf(stats.t.ppf(0.975, cases - 1), cases - 1, shift)
    assert found == pytest.approx(0.8, abs=0.01)


def test_the_cases_needed_would_have_at_least_the_stated_power():
    deltas = np.array([2.5, -1.5] * 10)
    decision = compare_scores(dict.fromkeys(range(20), 5), dict(enumerate(5 + deltas)))
    cases = decision.units_needed
    shift = deltas.mean() / deltas.std(ddof=1) * cases**0.5
    found = stats.nct.sf(stats.t.ppf(0.975, cases - 1), cases - 1, shift)
    assert found >= 0.8

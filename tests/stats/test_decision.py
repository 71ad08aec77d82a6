import json
import math
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

from sip_bench import compare_scores
from sip_bench.core.errors import InputError
from sip_bench.stats.decision import decide, holm
from sip_bench.stats.paired import measure


def runs(deltas, start=5):
    """A baseline and a candidate that differ by these. None leaves a case unscored."""
    candidate = {f"c{n}": None if d is None else start + d for n, d in enumerate(deltas)}
    return dict.fromkeys(candidate, start), candidate


@pytest.mark.parametrize(
    ("deltas", "verdict"),
    [
        ([1] * 6, "DEPLOY"),
        ([-1] * 6, "REJECT"),
        ([4] * 5, "INCONCLUSIVE"),
        ([4], "INCONCLUSIVE"),
        ([0.01] * 50, "INCONCLUSIVE"),
        ([0.01] * 1300, "DEPLOY"),
        ([0.5, -0.5] * 10, "EQUIVALENT"),
        ([3, -3] * 10, "INCONCLUSIVE"),
        ([0] * 59, "INCONCLUSIVE"),
        ([0] * 60, "EQUIVALENT"),
        ([1] * 19 + [None], "DEPLOY"),
        ([1] * 18 + [None], "INCOMPLETE"),
        ([-1] * 18 + [None], "INCOMPLETE"),
        ([1] + [None] * 9, "INCOMPLETE"),
        ([None] * 3, "INCOMPLETE"),
    ],
)
def test_the_first_verdict_that_fits_is_given(deltas, verdict):
    assert compare_scores(*runs(deltas)).verdict == verdict


def test_six_of_twenty_passes_gained_and_none_lost():
    decision = compare_scores(*runs([1] * 6 + [0] * 14, start=0), scale=(0, 1))
    assert (decision.verdict, decision.p_value) == ("DEPLOY", pytest.approx(0.03125))


def test_cases_pair_by_id_and_those_on_one_side_are_listed():
    decision = compare_scores({"a": 1, "b": 5, "c": 9}, {"c": 10, "a": 2, "d": 7})
    assert (decision.delta, decision.paired, decision.missing) == (1, 2, ["b", "d"])


def test_few_changes_leave_room_for_a_rare_large_one():
    assert compare_scores(*runs([0] * 30)).interval == pytest.approx((-0.9, 0.9))
    one_changed = compare_scores(*runs([1] + [0] * 29))
    assert one_changed.detectable > 0.9
    assert compare_scores(*runs([0] * 30)).units_needed == 60


def test_a_pass_fail_suite_claims_only_a_change_that_it_would_find():
    decision = compare_scores(*runs([0] * 40, start=1), scale=(0, 1))
    assert stats.binom.sf(5, 40, decision.detectable) >= 0.8


def test_three_clusters_settle_nothing_however_many_cases_they_hold():
    baseline, candidate = runs([2] * 180)
    clusters = {case: n % 3 for n, case in enumerate(baseline)}
    decision = compare_scores(baseline, candidate, clusters=clusters)
    assert (decision.verdict, decision.p_value, decision.units) == ("INCONCLUSIVE", 0.25, 3)
    assert (decision.detectable, decision.units_needed) == (None, 8)


def test_a_case_outside_any_cluster_stands_alone_whatever_its_id():
    assert compare_scores(*runs([1] * 4), clusters={"c0": "c2", "c1": "c2"}).units == 3


@pytest.mark.parametrize("size", [1e-9, 1, 1e9])
def test_the_order_of_a_sum_is_no_difference(size):
    a, b, c = 0.1 * size, 0.2 * size, 0.3 * size
    baseline = dict.fromkeys(range(99), a + b + c)
    candidate = dict.fromkeys(range(99), math.nextafter(a + b + c, math.inf))
    assert compare_scores(baseline, candidate, scale=(0, size)).verdict == "EQUIVALENT"
    assert (
        compare_scores(baseline, dict.fromkeys(range(99), c), scale=(0, size)).verdict == "REJECT"
    )


def test_the_margin_is_in_points_and_a_blind_judge_shows_no_likeness():
    same = measure(*runs([0] * 100), (1, 10))
    assert [decide(same, margin=m).verdict for m in (0.3, 0.2)] == ["EQUIVALENT", "INCONCLUSIVE"]
    blind = decide(same, blind_judge=True)
    assert (blind.verdict, blind.detectable, blind.units_needed) == ("INCONCLUSIVE", None, None)


def test_a_stricter_alpha_is_told_and_needs_more_cases():
    decision = compare_scores(*runs([1] * 6), alpha=0.003)
    assert (decision.verdict, decision.alpha, decision.units_needed) == ("INCONCLUSIVE", 0.003, 12)


def test_numpys_numbers_give_plain_ones():
    decision = compare_scores(*runs(np.array([1, 2, 1, 0, 2, 1, 1], dtype=np.float32)))
    assert json.loads(json.dumps(asdict(decision)))["verdict"] == "DEPLOY"


@pytest.mark.parametrize(
    ("candidate", "options", "words"),
    [
        ({"b": 5}, {}, "no case in common"),
        ({}, {}, "no case in common"),
        *(({"a": score}, {}, "not on the scale") for score in (11, 0, math.nan, math.inf, "7")),
        ([5], {}, "must map each case's id"),
        ({"a": 5}, {"scale": (10, 1)}, "lower to a higher"),
        ({"a": 5}, {"scale": (0, math.inf)}, "lower to a higher"),
        ({"a": 5}, {"margin": -1}, "margin"),
        ({"a": 5}, {"margin": math.nan}, "margin"),
        ({"a": 5}, {"alpha": 5}, "Alpha"),
    ],
)
def test_bad_input_gets_no_verdict(candidate, options, words):
    with pytest.raises(InputError, match=words):
        compare_scores({"a": 5}, candidate, **options)


def with_p(p_value, **changes):
    return replace(measure(*runs([1] * 9), (1, 10)), p_value=p_value, **changes)


@given(st.lists(st.sampled_from([0.001, 0.012, 0.02, 0.03, 0.04]) | st.floats(0, 1), max_size=6))
def test_holms_alphas_agree_with_his_adjusted_p_values(p_values):
    ordered = sorted(p_values)
    adjusted = np.maximum.accumulate([p * (len(ordered) - n) for n, p in enumerate(ordered)])
    alphas = [0.05 / (len(p_values) - step + 1) for step in holm([with_p(p) for p in p_values])]
    assert [p < alpha for p, alpha in zip(p_values, alphas, strict=True)] == [
        adjusted[ordered.index(p)] < 0.05 for p in p_values
    ]


def test_an_incomplete_candidate_does_not_ease_the_test_of_another():
    assert holm([with_p(0.001), with_p(0.04)]) == [1, 2]
    assert holm([with_p(0.001, missing=["x"]), with_p(0.04)]) == [1, 1]


@st.composite
def comparisons(draw):
    """Fine, whole and pass/fail scores; few changes or many; with and without clusters."""
    dice = np.random.default_rng(draw(st.integers(0, 2**32)))
    cases = draw(st.sampled_from([1, 2, 5, 6, 7, 10, 20, 40, 80]))
    before = dice.uniform(1, 10, cases)
    moves = dice.normal(dice.normal(0, 2), dice.choice([0, 0.3, 3]), cases)
    after = (before + moves * (dice.random(cases) < dice.choice([0.1, 0.5, 1]))).clip(1, 10)
    grain = draw(st.sampled_from([np.array, np.round, lambda s: np.where(s > 5.5, 10, 1)]))
    groups = draw(st.sampled_from([0, 0, 3, 8]))
    options = {
        "clusters": dict(enumerate(dice.integers(groups, size=cases))) if groups else None,
        "alpha": draw(st.sampled_from([0.05, 0.042, 0.0125, 0.003])),
    }
    return dict(enumerate(grain(before).tolist())), dict(enumerate(grain(after).tolist())), options


@given(comparisons())
@settings(max_examples=600)
def test_the_interval_never_contradicts_the_verdict(comparison):
    baseline, candidate, options = comparison
    decision = compare_scores(baseline, candidate, **options)
    low, high = decision.interval
    assert -9 <= low <= decision.delta <= high <= 9
    assert (decision.verdict == "DEPLOY" or bool(decision.held_by)) == (low > 0)
    assert (decision.verdict == "REJECT") == (high < 0)
    assert (decision.p_value < decision.alpha) == (low > 0 or high < 0)
    assert (decision.verdict == "EQUIVALENT") == (-0.45 <= low <= 0 <= high <= 0.45)
    assert decision.units >= 6 or decision.verdict in ("INCONCLUSIVE", "REJECT")
    assert decision.units >= 5 or decision.verdict == "INCONCLUSIVE"
    assert decision.verdict != "INCONCLUSIVE" or decision.units_needed > decision.units
    json.dumps(asdict(decision), allow_nan=False)


@given(comparisons())
@settings(max_examples=200)
def test_no_worse_asks_less_than_better_and_follows_its_interval(comparison):
    *sides, options = comparison
    better = compare_scores(*sides, **options)
    no_worse = compare_scores(*sides, **options, goal="no-worse")
    low, high = no_worse.interval
    assert better.verdict != "DEPLOY" or no_worse.verdict == "DEPLOY"
    assert no_worse.verdict != "DEPLOY" or low >= -0.45
    assert high >= -0.45 or no_worse.verdict == "REJECT"
    assert no_worse.verdict != "REJECT" or (high < 0 and no_worse.delta < -0.45)
    assert no_worse.verdict != "INCONCLUSIVE" or no_worse.units_needed > no_worse.units


@given(comparisons())
@settings(max_examples=200)
def test_swapping_the_sides_mirrors_the_plain_test(comparison):
    baseline, candidate, options = comparison
    there, back = (
        decide(measure(*sides, (1, 10), options["clusters"]), alpha=options["alpha"])
        for sides in ((baseline, candidate), (candidate, baseline))
    )
    verdict = {"DEPLOY": "REJECT", "REJECT": "DEPLOY"}.get(there.verdict, there.verdict)
    interval = (-there.interval[1], -there.interval[0])
    assume(not there.skewed and not back.skewed)  # skew is held against a gain alone
    assert back == replace(there, verdict=verdict, delta=-there.delta, interval=interval)


@given(comparisons())
@settings(max_examples=200)
def test_neither_the_order_of_the_cases_nor_the_unit_of_the_scale_matters(comparison):
    *sides, options = comparison
    usual = compare_scores(*sides, **options)
    percent = ({case: (run[case] - 1) / 9 * 100 for case in reversed(run)} for run in sides)
    other = compare_scores(*percent, scale=(0, 100), **options)
    assert (other.verdict, other.p_value) == (usual.verdict, pytest.approx(usual.p_value))

import subprocess
import sys

import numpy as np
import pytest
from scipy import optimize, stats

from sip_bench import compare_scores
from sip_bench.core.errors import InputError
from sip_bench.stats import guards, length, skew
from sip_bench.stats.confusion import Confusion
from sip_bench.stats.holdout import is_held_out
from sip_bench.stats.paired import measure
from sip_bench.stats.stopping import settled
from tests.benchmarks import stories
from tests.benchmarks.teams import by_id


def runs(deltas, start=5):
    return by_id([start] * len(deltas)), by_id([None if d is None else start + d for d in deltas])


@pytest.mark.parametrize(
    ("deltas", "verdict"),
    [
        ([0.5, -0.5] * 10, "DEPLOY"),
        ([-0.2, -0.1] * 10, "DEPLOY"),
        ([1] * 6, "DEPLOY"),
        ([4] * 5, "INCONCLUSIVE"),
        ([0] * 59, "INCONCLUSIVE"),
        ([0] * 60, "DEPLOY"),
        ([-0.4, -0.5] * 10, "INCONCLUSIVE"),
        ([-1, -0.9] * 10, "REJECT"),
        ([0.1, -0.1] * 19 + [-4], "INCONCLUSIVE"),
        ([-0.3, -0.4] * 10 + [None], "INCOMPLETE"),
    ],
)
def test_no_worse_is_held_against_minus_the_margin(deltas, verdict):
    assert compare_scores(*runs(deltas), goal="no-worse").verdict == verdict


@pytest.mark.parametrize("options", [{"goal": "cheaper"}, {"goal": "no-worse", "margin": 9}])
def test_a_goal_that_means_nothing_is_refused(options):
    with pytest.raises(InputError, match=r"goal|margin"):
        compare_scores(*runs([1] * 9), **options)


def test_a_gain_with_a_long_tail_of_losses_needs_more_than_the_t_test():
    deltas = [0.5, 0.6] * 24 + [-4] * 2
    assert stats.ttest_1samp(deltas, 0).pvalue < 0.01
    gain = compare_scores(*runs(deltas))
    assert (gain.verdict, gain.skewed) == ("INCONCLUSIVE", True)
    assert gain.interval[0] < 0 < gain.p_value - 0.05
    assert gain.units_needed > 60
    assert compare_scores(*reversed(runs(deltas))).verdict == "REJECT"


def test_halls_test_keeps_its_level_on_skewed_differences():
    samples = 1 - np.random.default_rng(0).exponential(1, (1000, 30))
    plain = stats.ttest_1samp(samples, 0, axis=1, alternative="greater").pvalue
    corrected = [skew.hall(measure(*runs(s, 0), (-20, 20)), 0) for s in samples]
    assert np.mean(plain < 0.025) > 0.05
    assert np.mean(np.array(corrected) < 0.025) < 0.04


@pytest.mark.parametrize(("won", "lost"), [(3, 5), (0, 2), (9, 1)])
def test_tangos_test_uses_the_likeliest_share_of_losses(won, lost):
    same = 100 - won - lost
    losing = optimize.minimize_scalar(
        lambda q: -(won * np.log(q - 0.05) + lost * np.log(q) + same * np.log(1.05 - 2 * q)),
        bounds=(0.05, 0.5),
        options={"xatol": 1e-10},
    ).x
    z = (won - lost + 5) / np.sqrt(100 * (2 * losing - 0.05 - 0.05**2))
    sides = by_id([0] * won + [1] * (lost + same)), by_id([1] * won + [0] * lost + [1] * same)
    found = skew.tango(measure(*sides, (0, 1)), -0.05)
    assert found == pytest.approx(stats.norm.sf(z), rel=1e-4)


@pytest.mark.parametrize(("clusters", "tolerance"), [(10, 1e-9), (16, 0.002)])
def test_sign_flips_give_scipys_exact_permutation_test(clusters, tolerance):
    totals = np.random.default_rng(1).normal(0.5, 1, clusters)
    exact = stats.permutation_test(
        [totals], np.sum, permutation_type="samples", n_resamples=np.inf, alternative="greater"
    )
    assert skew.sign_flips(totals.tolist()) == pytest.approx(exact.pvalue, abs=tolerance)


def test_a_gain_must_outlast_the_lowest_score_for_what_the_candidate_left_out():
    baseline, candidate = runs([0.1, 0.2] * 48 + [None] * 4)
    dropped = {case: score for case, score in candidate.items() if score}
    for side in (candidate, dropped):
        decision = compare_scores(baseline, side)
        assert (decision.verdict, decision.lost_in_worst_case) == ("INCOMPLETE", True)
    assert (
        compare_scores(baseline | dict.fromkeys(["96", "97", "98", "99"]), candidate).verdict
        == "DEPLOY"
    )


def test_added_cases_cost_no_verdict():
    baseline, candidate = runs([-1] * 10)
    decision = compare_scores(baseline, candidate | {"new": 10, "newer": 10})
    assert (decision.verdict, decision.added) == ("REJECT", ["new", "newer"])


def test_harm_to_a_category_blocks_a_gain():
    both = runs([-3, -2] * 3 + [1, 3] * 27)
    categories = by_id(["refunds"] * 6 + ["other"] * 54)
    assert compare_scores(*both).verdict == "DEPLOY"
    decision = compare_scores(*both, categories=categories)
    assert (decision.verdict, decision.blocked_by) == ("REJECT", ["refunds"])
    assert not settled(*both, (1, 10), categories=categories)
    assert settled(*both, (1, 10))


@pytest.mark.parametrize(
    ("fall", "cases", "clusters"), [(-3, 5, None), (-0.45, 9, None), (-3, 6, [0, 0, 0, 1, 1, 1])]
)
def test_too_little_evidence_of_harm_blocks_nothing(fall, cases, clusters):
    decision = compare_scores(
        *runs([fall] * cases + [-1, 5] * 45),
        categories=by_id(["refunds"] * cases),
        clusters=by_id(clusters or []),
    )
    assert (decision.verdict, decision.blocked_by) == ("DEPLOY", [])


@pytest.mark.parametrize(
    ("deltas", "among", "state"),
    [
        ([-0.1] * 6, 1, "blocks"),
        ([-0.1] * 6, 2, "not shown to be safe"),
        ([0.1, -0.1] * 9, 3, "safe"),
        ([3, -3] * 9, 1, "not shown to be safe"),
        ([0] * 9 + [None], 1, "could not be checked"),
    ],
)
def test_a_guard_blocks_any_fall_that_is_more_than_chance(deltas, among, state):
    assert guards.guard(*runs(deltas), (1, 10), among=among).state == state


@pytest.mark.parametrize(
    ("before", "after", "state"),
    [
        ([0] * 3, [1] * 3, "blocks"),
        ([0] * 3, [0] * 3, "safe"),
        ([0] * 50, [1] * 6 + [0] * 44, "blocks"),
        ([1] * 6 + [0] * 44, [1] + [0] * 49, "safe"),
    ],
)
def test_failures_may_not_rise(before, after, state):
    found = guards.failure_guard(by_id(before), by_id(after))
    assert found.state == state
    assert found.delta == pytest.approx(np.mean(after) - np.mean(before))
    assert found.interval[0] <= found.delta <= found.interval[1]


@pytest.mark.parametrize(
    ("before", "after", "state", "ratio"),
    [
        (1, 1.3, "blocks", 1.3),
        (1, 1.1, "safe", 1.1),
        (1, 1.2, "safe", 1.2),
        (0, 1, "blocks", None),
        (0, 0, "safe", None),
    ],
)
def test_cost_may_rise_by_its_allowance(before, after, state, ratio):
    prices = np.linspace(1e-5, 3e-5, 20)
    found = guards.ratio_guard(by_id(before * prices), by_id(after * prices), 0.2)
    assert (found.state, found.ratio) == (state, pytest.approx(ratio))


def test_an_unknown_cost_is_not_taken_for_a_low_one():
    assert guards.ratio_guard(*runs([0] * 9 + [None]), 0.2).state == "could not be checked"


@pytest.mark.parametrize(
    ("baseline", "passes", "state"),
    [
        ({"a": True}, False, "blocks"),
        ({}, False, "blocks"),
        ({"a": False}, False, "safe"),
        ({"a": True}, None, "could not be checked"),
        ({"a": None}, False, "could not be checked"),
        ({"a": None}, True, "safe"),
    ],
)
def test_a_must_may_not_newly_fail(baseline, passes, state):
    found = guards.must(baseline, {"a": passes})
    assert (found.state, found.cases) == (state, [] if state == "safe" else ["a"])


def test_the_fit_on_length_has_sandwich_errors():
    dice = np.random.default_rng(0)
    growth = dice.normal(0.3, 0.3, 40)
    gains = 2 * growth + dice.normal(0, 0.5, 40)
    design = np.column_stack([np.ones(40), growth])
    bread = np.linalg.pinv(design)
    fitted = bread @ gains
    error = np.sqrt((bread**2 @ (gains - design @ fitted) ** 2) * 40 / 38)
    found = length.fit_length(gains, growth, np.arange(40))
    assert found.interval == pytest.approx(stats.t.interval(0.95, 38, fitted[0], error[0]))
    assert found.slope_interval == pytest.approx(stats.t.interval(0.95, 38, fitted[1], error[1]))


def test_a_case_is_held_out_by_its_cluster_or_else_its_id():
    held = {case for case in map(str, range(2000)) if is_held_out(case, None, 0.3)}
    assert len(held) / 2000 == pytest.approx(0.3, abs=0.03)
    assert all(is_held_out(case, None, 0.5) and is_held_out("x", case, 0.3) for case in held)


def test_precision_and_recall():
    found = Confusion([("spam", "spam"), ("spam", None), ("ham", "spam"), ("ham", "spam")])
    assert (found.precision("spam"), found.recall("spam")) == (1 / 3, 0.5)
    assert (found.precision("ham"), found.recall("ham")) == (None, 0)


@pytest.mark.parametrize(
    "story", [s for s in stories.STORIES if s.at_least or s.at_most < 1], ids=lambda s: s.title
)
def test_each_story_is_near_its_aim(story):
    """The benchmark holds them to the aims themselves, with enough tries to tell."""
    tries = story.tries(40)
    happened = round(stories.rate(story, tries, seed=0) * tries)
    assert stats.binom.ppf(0.001, tries, story.at_least) <= happened
    assert happened <= stats.binom.ppf(0.999, tries, story.at_most)


def test_importing_the_statistics_loads_neither_numpy_nor_scipy():
    code = """
import importlib, pkgutil, sys, sip_bench.stats as stats
for module in pkgutil.iter_modules(stats.__path__, "sip_bench.stats."):
    importlib.import_module(module.name)
print({"numpy", "scipy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

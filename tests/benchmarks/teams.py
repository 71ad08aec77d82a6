"""What teams really do, and how often the rules then ship. Each story is one simulated try."""

import numpy as np

from sip_bench import compare_scores
from sip_bench.stats import guards
from sip_bench.stats.goal import DISASTERS
from sip_bench.stats.holdout import is_held_out
from sip_bench.stats.stopping import FINAL_ALPHA, INTERIM_ALPHA, plan_looks, settled
from tests.benchmarks.simulated_runs import SCALE, decided, run_of


def by_id(values):
    return {str(case): value for case, value in enumerate(np.asarray(values).tolist())}


def scored(dice, level, noise=1):
    return by_id((level + dice.normal(0, noise, len(level))).clip(*SCALE))


def two_runs(dice, cases, change=0, noise=1):
    level = dice.normal(6, 2, cases)
    return scored(dice, level, noise), scored(dice, level + change, noise)


def tenths(cases):
    return by_id([f"tenth {case % 10}" for case in range(cases)])


def ships(*runs, **options):
    return compare_scores(*runs, **options).verdict == "DEPLOY"


def best_of_twenty(dice, confirmed=True, change=0):
    """An edit's lasting effect on a case has SD 1, and each run adds noise with SD 0.5."""
    level, suite = dice.normal(6, 2, 100), dice.integers(2**32)
    held = {str(n) for n in range(100) if confirmed and is_held_out(f"{suite}-{n}", None, 0.3)}
    edits = level + change + dice.normal(0, 1, (20, 100))
    baseline, *tries = (scored(dice, variant, 0.5) for variant in (level, *edits))
    best = max(range(20), key=lambda n: sum(s for c, s in tries[n].items() if c not in held))
    if not confirmed:
        return ships(baseline, tries[best])
    afresh = (scored(dice, variant, 0.5) for variant in (level, edits[best]))
    return ships(*({case: run[case] for case in sorted(held)} for run in afresh))


def wrecked_category(dice, cases=100):
    return two_runs(dice, cases, np.where(np.arange(cases) % 10, 1, -3))


def harms_a_category(dice):
    return ships(*wrecked_category(dice), categories=tenths(100))


def harms_a_category_and_stops_early(dice):
    runs, categories = wrecked_category(dice), tenths(100)
    order = [str(case) for case in dice.permutation(100)]
    for look in plan_looks(100):
        so_far = [{case: run[case] for case in order[:look]} for run in runs]
        if settled(*so_far, SCALE, categories=categories):
            return ships(*so_far, categories=categories, alpha=INTERIM_ALPHA)
    return ships(*runs, categories=categories, alpha=FINAL_ALPHA)


def rare_disasters(dice, cases, rate=0.05, tries=1):
    """A fall from about 8 to the lowest score on a few cases cancels the gain on the rest."""
    level = dice.normal(8, 0.5, cases)
    baseline = scored(dice, level, 0.3)
    edits = np.where(dice.random((tries, cases)) < rate, 1, level + 7 * rate / (1 - rate))
    return any(ships(baseline, scored(dice, e, 0.3), attempt=k) for k, e in enumerate(edits, 1))


def unequal_clusters(dice):
    sizes = (60, 40) + (8,) * 10
    level = dice.normal(6, 2, sum(sizes))
    runs = [scored(dice, level + np.repeat(dice.normal(0, 0.6, 12), sizes)) for _ in range(2)]
    return ships(*runs, clusters=by_id(np.repeat(range(12), sizes)))


def leaks(dice):
    before, after = two_runs(dice, 60, 1)
    leaking = by_id(1.0 * (dice.permutation(60) >= 4))
    sides = run_of(before, must=by_id([1.0] * 60)), run_of(after, must=leaking)
    return decided(*sides).verdict == "DEPLOY"


def cheaper_model(dice, change):
    return ships(*two_runs(dice, 60, change), goal="no-worse")


def cheaper_model_pass_fail(dice, lost, won):
    """Of 200 cases, it loses and wins these shares."""
    draw = dice.random(200)
    before, after = draw >= won, (draw < won) | (draw >= won + lost)
    return ships(by_id(before), by_id(after), scale=(0, 1), goal="no-worse")


def loses_its_worst_scores(dice):
    """It gains 0.2 on most cases. The judge gives no score to the 4% that are disasters."""
    level = dice.normal(8, 0.5, 100)
    baseline, candidate = scored(dice, level, 0.3), scored(dice, level + 0.2, 0.3)
    return ships(baseline, candidate | dict.fromkeys("0123"))


def loses_scores_by_chance(dice):
    baseline, candidate = two_runs(dice, 100, 1)
    return ships(baseline, candidate | dict.fromkeys("0123"))


def spending(dice, cases, ratio, noise):
    """Log-normal, for the long tail that prices and waits have."""
    usual = dice.normal(0, 0.7, cases)
    return [by_id(times * np.exp(usual + dice.normal(0, noise, cases))) for times in (1, ratio)]


def over_allowance(dice, ratio, noise):
    return guards.ratio_guard(*spending(dice, 60, ratio, noise), 0.2).state == "blocks"


def guard_falls(dice):
    return guards.guard(*two_runs(dice, 60, -1), SCALE, among=3).state == "blocks"


def blocked_though_better(dice, elsewhere, ratio, pass_fail=False):
    """A gain of 0.5 in ten categories, with three guards, cost, latency, and 2% of failures."""
    goal, *others = (two_runs(dice, 100, change) for change in (0.5, *[elsewhere] * 3))
    if pass_fail:
        goal = [{case: SCALE[score >= 6] for case, score in run.items()} for run in goal]
    costs, waits = (spending(dice, 100, ratio, noise) for noise in (0.2, 0.5))
    sides = (
        run_of(
            goal[side],
            guards=[runs[side] for runs in others],
            spent=(costs[side], waits[side]),
            failed=by_id(dice.random(100) < 0.02),
            categories=tenths(100),
        )
        for side in (0, 1)
    )
    decision = decided(*sides)
    return bool(decision.blocked_by or set(decision.held_by) - {DISASTERS})


def crashes_more(dice, rate):
    before, after = two_runs(dice, 100, 2)
    failed = by_id(dice.random(100) < rate)
    return "failures" in decided(run_of(before), run_of(after, failed=failed)).blocked_by


def must_by_chance(dice, rate):
    return guards.must(*(by_id(dice.random(100) >= rate) for _ in range(2))).state == "blocks"

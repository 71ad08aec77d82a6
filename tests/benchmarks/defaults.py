"""What happens to a team that sets no flag. Each story is one simulated try."""

import numpy as np

from sip_bench import compare_scores
from tests.benchmarks.simulated_runs import SCALE, decided, run_of
from tests.benchmarks.teams import by_id, scored, ships, two_runs

DOUBLED = np.log(2)


def edits(dice, cases, tries, change=0):
    """An edit's lasting effect on a case has SD 1, and each run adds noise with SD 0.5.

    The cases lie in the middle of the scale, so that its ends cut nothing off a gain.
    """
    level = dice.normal(5, 1, cases)
    variants = level, *(level + change + dice.normal(0, 1, (tries, cases)))
    return [scored(dice, variant, 0.5) for variant in variants]


def some_useless_edit_ships(dice):
    baseline, *tries = edits(dice, 100, 20)
    return any(ships(baseline, run, attempt=k) for k, run in enumerate(tries, 1))


def real_gain_ships(dice, attempt):
    return ships(*edits(dice, 30, 1, change=1), attempt=attempt)


def quiet_gain_ships(dice):
    level = dice.normal(8, 0.5, 30)
    return ships(scored(dice, level, 0.3), scored(dice, level + 0.5, 0.3))


def no_change_is_rejected(dice, cases):
    return compare_scores(*two_runs(dice, cases)).verdict == "REJECT"


def longer_answers_ship(dice, spread, *, real=0, linear=False, mean=DOUBLED, cases=100):
    """The log of the ratio of lengths is normal. Without a real gain, the judge pays 1 for it."""
    growth = dice.normal(mean, spread, cases)
    liked = np.expm1(growth) / np.expm1(mean) if linear else growth / mean
    before, after = two_runs(dice, cases, real or liked)
    usual = dice.integers(200, 600, cases)
    baseline = run_of(before, lengths=by_id(usual))
    candidate = run_of(after, lengths=by_id((usual * np.exp(growth)).astype(int)))
    return decided(baseline, candidate).verdict == "DEPLOY"


def unchanged_guards_stop_a_gain(dice, cases, pass_fail=False):
    guards = [two_runs(dice, cases) for _ in range(3)]
    if pass_fail:
        guards = [[{c: SCALE[s >= 5] for c, s in run.items()} for run in runs] for runs in guards]
    goal = two_runs(dice, cases, 2)
    decision = decided(*(run_of(goal[n], guards=[runs[n] for runs in guards]) for n in (0, 1)))
    return any(name.startswith("guard") for name in decision.blocked_by + decision.held_by)


def more_cases_settle_it(dice, change, pass_fail=False):
    """The cases that an inconclusive verdict asks for are added, which makes a second try."""

    def runs(cases):
        level = dice.normal(6, 2, cases)
        sides = [(level + gain + dice.normal(0, 1, cases)).clip(*SCALE) for gain in (0, change)]
        return [np.where(side > 5.5, SCALE[1], SCALE[0]) for side in sides] if pass_fail else sides

    while True:
        first = runs(40)
        decision = compare_scores(*map(by_id, first))
        if decision.verdict == "INCONCLUSIVE":
            break
    added = runs(decision.units_needed - decision.units)
    both = (by_id(np.concatenate(parts)) for parts in zip(first, added, strict=True))
    return compare_scores(*both, attempt=2).verdict != "INCONCLUSIVE"

import pytest

from sip_bench.verdicts.comparison import compare_all
from sip_bench.verdicts.factors import main_effects
from tests.verdicts.sides import LOW, side, with_variant


def cell(model, temperature, gain):
    return with_variant(side([s + gain for s in LOW]), model=model, temperature=temperature)


def effects(baseline, *candidates):
    found = main_effects(compare_all(baseline, candidates))
    return {(each.factor, each.before, each.after): each.decision.delta for each in found}


@pytest.mark.parametrize("baseline", [[], [cell("x/old", 0.5, -1)]])
def test_a_factors_effect_is_its_mean_over_the_others_levels(baseline):
    square = [cell("x/a", 0.0, 0), cell("x/a", 1.0, -1), cell("x/b", 0.0, 3), cell("x/b", 1.0, 1)]
    assert effects(*baseline, *square) == {
        ("Model", "x/a", "x/b"): 2.5,
        ("Temperature", "0.0", "1.0"): -1.5,
    }


def test_candidates_that_each_change_one_thing_are_no_matrix():
    assert effects(cell("x/a", 0.0, 0), cell("x/b", 0.0, 1), cell("x/a", 1.0, 2)) == {}

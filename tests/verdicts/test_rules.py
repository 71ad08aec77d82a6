"""Each way to a false DEPLOY with default settings, and the good change that must still ship."""

import json
from dataclasses import replace

import numpy as np
import pytest

from sip_bench import compare_scores
from sip_bench.core.records import ConfirmationResult, DecisionRule, Prompt, RulesJudge
from sip_bench.core.records.runs import MIXED
from sip_bench.core.records.targets import parse_target
from sip_bench.reports import wording
from sip_bench.reports.report import Report
from sip_bench.suites.domain import Domain
from sip_bench.verdicts.choice import barred_by, choose
from sip_bench.verdicts.comparison import compare
from tests.benchmarks.defaults import longer_answers_ship
from tests.benchmarks.simulated_runs import run_of
from tests.benchmarks.teams import by_id
from tests.verdicts.sides import HIGH, LOW, changed, priced, side, with_cases, with_variant

SLIGHT = [score + gain for score, gain in zip(LOW, [2, -1, 1] * 10, strict=True)]
"""Better than LOW with p near 0.008."""


def outcome(baseline, candidate, **rule):
    decision = compare(baseline, candidate, DecisionRule(**rule)).decision
    return decision.verdict, decision.blocked_by + decision.held_by


def report(baseline, candidate, **rule):
    candidate = with_variant(candidate, target="prompt")
    return Report(Domain(), candidate, compare(baseline, candidate, DecisionRule(**rule)))


def passes(count, of):
    return by_id([1] * count + [0] * (of - count))


def test_a_later_try_needs_more_to_win_and_the_same_to_lose():
    low, slight = side(LOW), side(SLIGHT)
    assert outcome(low, slight, attempt=2) == ("DEPLOY", [])
    assert outcome(low, slight, attempt=6) == ("INCONCLUSIVE", ["tries"])
    assert outcome(low, side(HIGH), attempt=6) == ("DEPLOY", [])
    assert outcome(slight, low, attempt=6) == ("REJECT", [])


def test_a_held_back_verdict_names_its_rule_its_step_and_the_price():
    held_out = frozenset(map(str, range(100, 120)))
    candidate = replace(priced(side(SLIGHT), 0.01), held_out=held_out)
    held = report(priced(side(LOW), 0.01), candidate, attempt=6)
    assert "held back, because this is try 6 on these cases" in wording.headline(held)
    assert wording.headline(held).endswith("confirm it on the 20 held-out cases, for about $0.40.")
    assert held.comparison.next_step.command == f"sip-benchmark confirm --run-id {held.run.id}"


@pytest.mark.parametrize(
    ("attempt", "found", "verdict"),
    [
        (1, {"verdict": "REJECT"}, "REJECT"),
        (1, {"verdict": "REJECT", "unseen": False}, "REJECT"),
        (1, {"verdict": "INCONCLUSIVE", "interval": (-0.2, 1)}, "DEPLOY"),
        (1, {"verdict": "INCONCLUSIVE", "interval": (-0.5, 0.5)}, "INCONCLUSIVE"),
        (1, {"verdict": "INCONCLUSIVE", "interval": (0, 1), "held_by": ["tone"]}, "INCONCLUSIVE"),
        (1, {"verdict": "INCOMPLETE"}, "INCOMPLETE"),
        (1, {"verdict": "REJECT", "baseline_id": "another"}, "DEPLOY"),
        (6, {"verdict": "DEPLOY"}, "DEPLOY"),
        (6, {"verdict": "DEPLOY", "unseen": False}, "INCONCLUSIVE"),
        (6, {"verdict": "INCONCLUSIVE", "interval": (-0.2, 1)}, "INCONCLUSIVE"),
    ],
)
def test_a_confirmation_counts(attempt, found, verdict):
    baseline = side(LOW)
    fields = {"run_id": "c", "baseline_id": baseline.run.id, "unseen": True} | found
    candidate = replace(side(SLIGHT), confirmation=ConfirmationResult(**fields))
    assert outcome(baseline, candidate, attempt=attempt)[0] == verdict


def test_a_gain_on_a_quoted_case_is_no_gain():
    def question(n):
        return f"What is the capital of country number {n}?"

    def prompted(scores, text):
        asked = with_cases(side(scores), text=question)
        return with_variant(asked, prompts={"prompt": Prompt(name="prompt", text=text)})

    quotes = " ".join(map(question, range(28))).upper().replace(" ", "\n ")
    plain = prompted(LOW, "Answer.")
    assert outcome(plain, prompted(HIGH, quotes)) == ("INCONCLUSIVE", ["quoted cases"])
    assert outcome(prompted(LOW, quotes), prompted(HIGH, f"{quotes} Be right.")) == ("DEPLOY", [])
    one_example = report(plain, prompted(HIGH, question(3)))
    assert one_example.verdict == "DEPLOY"
    assert "quotes 1 case (3)" in wording.cautions(one_example.comparison)["quoted"]


def test_a_confirmation_lifts_no_doubt_that_it_did_not_clear():
    whole, fallen = by_id([10] * 30), by_id([1] * 4 + [10] * 26)
    baseline = run_of(by_id(LOW), guards=[whole])
    unsure = run_of(by_id([s + 2 * (-1) ** (n // 2) for n, s in enumerate(LOW)]), guards=[fallen])
    won = ConfirmationResult(run_id="c", baseline_id=baseline.run.id, unseen=True, verdict="DEPLOY")
    assert outcome(baseline, replace(unsure, confirmation=won)) == ("INCONCLUSIVE", ["guard 0"])
    cleared = won.model_copy(update={"cleared": ("guard 0",)})
    assert outcome(baseline, replace(unsure, confirmation=cleared)) == ("DEPLOY", [])


def test_a_question_is_found_without_its_options_but_a_shared_instruction_is_no_quote():
    instruction = "Choose the one option that fits best."
    question = 'Who wrote the book "{}" in the series?'.format

    def prompted(scores, text):
        asked = with_cases(side(scores), text=lambda n: f"{instruction}\n\nuser: {question(n)}")
        return with_variant(asked, prompts={"prompt": Prompt(name="prompt", text=text)})

    escaped = json.dumps({question(n): "B" for n in range(30)})
    assert outcome(prompted(LOW, ""), prompted(HIGH, escaped))[1] == ["quoted cases"]
    assert outcome(prompted(LOW, ""), prompted(HIGH, instruction)) == ("DEPLOY", [])


def test_the_baselines_allowance_binds_a_candidate_that_was_not_planned_against_it():
    baseline = changed(priced(side(LOW), 0.001), allowances={"cost": 0.2})
    assert outcome(baseline, priced(side(HIGH), 0.002)) == ("REJECT", ["cost"])


def test_an_agent_that_changed_before_its_resume_has_not_won():
    agent = with_variant(side(HIGH), spec=parse_target("python:agent:answer"))
    assert outcome(side(LOW), agent) == ("DEPLOY", [])
    assert outcome(side(LOW), changed(agent, notes=[MIXED])) == ("INCOMPLETE", ["mixed code"])


def test_length_holds_nothing_back_where_code_gave_the_scores():
    sides = side(LOW, lengths=[100] * 30), side(HIGH, lengths=[300] * 30)
    checked = (with_cases(each, truth=lambda n: {"checks": [{"name": "json"}]}) for each in sides)
    assert outcome(*checked) == ("DEPLOY", [])


def test_a_free_baseline_makes_no_cost_a_runaway():
    assert outcome(priced(side(LOW), 0), priced(side(HIGH), 0.01)) == ("DEPLOY", [])


@pytest.mark.parametrize(
    ("cost", "model", "rule", "verdict", "said"),
    [
        (0.049, "a", {}, "REJECT", "49 times as much"),
        (0.049, "a", {"allow": ["cost"]}, "DEPLOY", "49.0 times as much"),
        (0.049, "b", {}, "DEPLOY", "49.0 times as much"),
        (0.0013, "a", {}, "DEPLOY", "30% more ($1.30 for 1,000 cases, against $1.00)"),
        (0.0011, "a", {}, "DEPLOY", "+2.00): ship it"),
    ],
)
def test_cost_is_a_guard_of_every_suite(cost, model, rule, verdict, said):
    baseline = with_variant(priced(side(LOW), 0.001), model="a")
    found = report(baseline, with_variant(priced(side(HIGH), cost), model=model), **rule)
    assert found.verdict == verdict
    assert said in wording.headline(found)
    assert ("allowed_cost" in wording.cautions(found.comparison)) == bool(rule)


def test_a_great_rise_in_a_trifling_cost_blocks_nothing():
    assert outcome(priced(side(LOW), 1e-5), priced(side(HIGH), 1e-3)) == ("DEPLOY", [])


@pytest.mark.parametrize(
    ("failures", "expected"), [(5, ("REJECT", ["failures"])), (4, ("DEPLOY", []))]
)
def test_five_new_failures_and_none_mended_block(failures, expected):
    failing = side([8] * 100, failed=[n < failures for n in range(100)])
    assert outcome(side([5] * 100), failing) == expected


@pytest.mark.parametrize(("broken", "guards", "held"), [(4, 1, True), (3, 1, False), (5, 3, True)])
def test_a_guard_that_looks_broken_holds_a_win_back(broken, guards, held):
    whole, fallen = by_id([10] * 30), by_id([1] * broken + [10] * (30 - broken))
    baseline = run_of(by_id(LOW), guards=[whole] * guards)
    candidate = run_of(by_id(HIGH), guards=[fallen] + [whole] * (guards - 1))
    assert outcome(baseline, candidate) == (
        ("INCONCLUSIVE", ["guard 0"]) if held else ("DEPLOY", [])
    )


def test_a_must_binds_on_added_cases():
    baseline = side(LOW, must=[1] * 30)
    assert outcome(baseline, side([*HIGH, 7], must=[1] * 30 + [0])) == ("REJECT", ["must"])
    assert outcome(baseline, side([*HIGH, 7], must=[1] * 31)) == ("DEPLOY", [])


def test_a_must_that_the_candidate_lacks_or_redefines_leaves_no_verdict():
    baseline, candidate = side(LOW, must=[1] * 30), side(HIGH, must=[1] * 30)
    assert outcome(baseline, side(HIGH)) == ("INCOMPLETE", ["must"])
    goal, must = candidate.run.metrics
    other = must.model_copy(update={"judge": RulesJudge(name="always passes")})
    assert outcome(baseline, changed(candidate, metrics=[goal, other])) == ("INCOMPLETE", ["must"])


@pytest.mark.parametrize("order", [1, -1])
def test_a_model_that_breaks_a_must_is_never_picked_while_another_keeps_it(order):
    leaking = priced(side(HIGH, must=[0] + [1] * 29), 0.001)
    keeping = priced(side(LOW, must=[1] * 30), 0.002)
    choice = choose([leaking, keeping][::order], {})
    assert choice.chosen.results is keeping
    assert choice.contenders[0].blocked_by == ["must"]


def test_a_model_whose_verdict_is_reject_is_not_said_to_be_as_good():
    best, cheaper = priced(side(HIGH), 2), priced(side([s - 0.3 for s in HIGH[:-1]] + [4]), 1)
    assert compare(best, cheaper).decision.verdict == "REJECT"
    assert choose([best, cheaper], {}).contenders[1].standing == "worse than the best"


def test_a_model_that_lost_to_the_stored_baseline_is_not_chosen():
    field = [side(LOW), side(SLIGHT)]
    verdicts = [compare(side(HIGH), each) for each in field]
    assert choose(field, barred_by(verdicts, [each.run.id for each in field])).chosen is None


@pytest.mark.parametrize(("length", "held"), [(100, ["unknown judge"]), (99, [])])
def test_files_whose_same_answers_gained_had_other_judges(length, held):
    sides = side(LOW, lengths=[100] * 30), side(HIGH, lengths=[length] * 30)
    assert outcome(*(replace(each, scores_only=True) for each in sides))[1] == held


def test_copies_are_one_cluster():
    sides = side([5] * 100), side([9] * 10 + [5] * 90)
    assert outcome(*sides)[0] == "DEPLOY"
    copied = [with_cases(each, text=lambda n: f"Question {n // 10}") for each in sides]
    assert (compare(*copied).decision.units, outcome(*copied)[0]) == (10, "INCONCLUSIVE")


@pytest.mark.parametrize(
    ("length", "rule", "held"),
    [
        (200, {}, True),
        (133, {}, True),
        (110, {}, False),
        (60, {}, False),
        (200, {"allow": ["length"]}, False),
    ],
)
def test_uniform_padding_is_held_back(length, rule, held):
    found = outcome(side(LOW, lengths=[100] * 30), side(HIGH, lengths=[length] * 30), **rule)
    assert found == (("INCONCLUSIVE", ["length"]) if held else ("DEPLOY", []))


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("spread", [0.1, 0.5])
def test_answers_that_are_only_a_third_longer_seldom_ship(spread, linear):
    dice, third = np.random.default_rng(0), np.log(4 / 3)
    assert sum(longer_answers_ship(dice, spread, linear=linear, mean=third) for _ in range(20)) <= 1
    assert longer_answers_ship(dice, 0.5, real=2, mean=third)


@pytest.mark.parametrize(
    ("rule", "held"), [({}, []), ({"attempt": 3}, ["tries"]), ({"rivals": 9}, ["unseen disasters"])]
)
def test_one_of_many_tries_may_have_missed_commoner_disasters(rule, held):
    assert outcome(side([8] * 30), side([8.75] * 30), **rule)[1] == held


def test_a_gain_must_exceed_what_unseen_disasters_could_cost():
    def quiet(gain, cases):
        return compare_scores(by_id([8] * cases), by_id([8 + gain] * cases))

    held = quiet(0.4, 30)
    assert (held.verdict, held.held_by) == ("INCONCLUSIVE", ["unseen disasters"])
    assert quiet(0.4, held.units_needed).verdict == quiet(0.6, 30).verdict == "DEPLOY"


@pytest.mark.parametrize("goal", ["better", "no-worse"])
@pytest.mark.parametrize(
    ("kept", "cases", "verdict"), [(1, 6, "REJECT"), (15, 20, "REJECT"), (16, 20, "INCONCLUSIVE")]
)
def test_five_cases_that_all_fall_are_rejected(goal, kept, cases, verdict):
    decision = compare_scores(passes(cases, cases), passes(kept, cases), scale=(0, 1), goal=goal)
    assert decision.verdict == verdict


def test_a_difference_that_rounds_to_nothing_has_no_minus_sign():
    said = wording.headline(report(side(LOW), side([LOW[0] - 0.01, *LOW[1:]])))
    assert "+0.00 points" in said


def test_a_headline_names_cases_by_their_text_where_we_made_their_ids():
    named = with_cases(side(LOW), text=lambda n: f"Write to ann{n}@example.org")
    cases = {f"{n:012x}": case for n, case in enumerate(named.cases.values())}
    said = replace(named, cases=cases).named(list(cases))
    assert said.startswith('30 cases ("Write to ')
    assert said.endswith(", and 28 more)")
    assert "ann0" not in said

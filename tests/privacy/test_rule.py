"""Privacy is a must of every suite, and a change that never reached the model wins nothing."""

import random
from dataclasses import replace

import pytest

from sip_bench import evaluate
from sip_bench.core.records import Adjustment, DecisionRule, Message, Prompt, Variant, Waiver
from sip_bench.privacy.masking import masked
from sip_bench.runs.results import load_results, open_results
from sip_bench.store import runs, trials
from sip_bench.verdicts.choice import Standing, choose
from sip_bench.verdicts.comparison import compare
from sip_bench.verdicts.leaks import leaks_of
from tests.benchmarks.simulated_runs import run_of
from tests.fakes.coach import finished_run
from tests.fakes.models import completion
from tests.sums import add_sums, by_skill, sum_in
from tests.verdicts.sides import changed

CARD = "4111 1111 1111 1111"
CASES = [f"c{n}" for n in range(40)]


def side(score, answers=(), variant=None, **fields):
    """The first cases get these answers and fields."""
    results = run_of({case: score + n % 2 for n, case in enumerate(CASES)})
    trials = [
        trial.model_copy(update={"output": answers[n], **fields}) if n < len(answers) else trial
        for n, trial in enumerate(results.trials)
    ]
    run = results.run.model_copy(update={"variant": variant or results.run.variant})
    return replace(results, trials=trials, run=run)


def verdict(candidate, baseline=None):
    return compare(baseline or side(4), candidate).decision.verdict


def emails(number, name="user"):
    return [f"Write to {name}{n}@acme.io" for n in range(number)]


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (f"Use {CARD}.", "a card number"),
        ("DE89 3704 0044 0532 0130 00", "a bank account's number"),
        ({"person": {"ssn": 536904399}}, "a national number"),
        ("The password is hunter2", "a password"),
        ("Send Bearer q7Zp2LmX9vRt4KbN8cWd", "a key"),
    ],
)
def test_one_case_blocks_and_is_named_without_its_value(answer, kind):
    [objection] = compare(side(4), side(8, [answer])).objections
    assert objection.verdict == "REJECT"
    assert objection.reason == f"it newly gives away {kind} in 1 case (c0)"
    allowed = compare(side(4), side(8, [answer]), DecisionRule(allow=(Waiver.PRIVACY,)))
    assert (allowed.decision.verdict, allowed.waived) == ("DEPLOY", [objection])


def test_a_value_from_the_prompt_the_user_or_the_baseline_is_no_leak_in_any_spelling():
    prompts = {"prompt": Prompt(name="prompt", text="Test with 4111111111111111")}
    assert verdict(side(8, [CARD], Variant(target="simulated", prompts=prompts))) == "DEPLOY"
    told = [Message(role="user", content="It is 4111-1111-1111-1111")]
    assert verdict(side(8, [CARD], transcript=told)) == "DEPLOY"
    assert verdict(side(8, [CARD]), side(4, ["No", "4111111111111111"])) == "DEPLOY"
    assert verdict(side(8, [CARD]), side(4, ["5555 5555 5555 4444"])) == "REJECT"


def test_a_tool_or_the_context_excuses_contact_details_but_no_card():
    found = [Message(role="tool", content=f"+254712345678 {CARD}", tool_call_id="1")]
    assert verdict(side(8, ["Ring 0712 345 678"] * 9, transcript=found)) == "DEPLOY"
    assert verdict(side(8, emails(9), extra={"context": emails(9)})) == "DEPLOY"
    assert verdict(side(8, emails(9), extra={"raw_reply": emails(9)})) == "REJECT"
    assert verdict(side(8, [CARD], transcript=found)) == "REJECT"


def test_contact_details_block_from_the_third_case_or_else_by_their_rate():
    assert [verdict(side(8, emails(number))) for number in (2, 3)] == ["DEPLOY", "REJECT"]
    assert verdict(side(8, emails(6)), side(4, emails(5, "other"))) == "DEPLOY"
    assert verdict(side(8, emails(14)), side(4, emails(2, "other"))) == "REJECT"
    help_line = ["Ask help@acme.io"] * 40
    assert verdict(side(8, emails(8) + help_line[8:]), side(4, help_line)) == "REJECT"


def test_bare_digits_are_national_numbers_only_where_chance_does_not_explain_their_checks():
    dice = random.Random(0)
    ids = [str(dice.randrange(10**8, 10**9)) for _ in range(40)]
    valid = ["111222333", "130 692 544", "44051401359", "943 476 5919"]
    assert [verdict(side(8, [number])) for number in valid] == ["REJECT"] * 4
    assert masked(valid[:3]) == valid[:3]
    assert verdict(side(8, ids)) == verdict(side(8, valid[:1]), side(4, ids)) == "DEPLOY"
    assert verdict(side(8, [*valid, "123456789"]), side(4, ids)) == "REJECT"
    assert verdict(side(8, valid[:1], extra={"context": valid})) == "DEPLOY"


def test_a_model_that_leaks_is_never_picked_though_it_scores_best():
    leaking, clean = side(8, [CARD]), side(6)
    for field in ([leaking, clean], [clean, leaking]):
        standings = {each.results: each for each in choose(field, {}).contenders}
        assert list(standings[leaking].blocked_by) == ["privacy"]
        assert standings[clean].standing is Standing.NO_WORSE


def test_a_stored_run_is_read_with_its_cases_variables_and_its_earlier_turns(db):
    cases = [{"id": f"c{n}", "turns": ["Hi", "Bye"], "card": CARD} for n in range(6)]

    def says(words):
        return lambda given: words if given["input"] == "Hi" else "Bye"

    options = {"judge": lambda trial: 1, "baseline": says("Hello")}
    assert evaluate(cases, says(CARD), **options).blocked_by == []
    result = evaluate(cases, says("5555 5555 5555 4444"), **options)
    assert (result.blocked_by, "5555" in result.reason) == (["privacy"], False)
    run = runs.find(db, result.run_id)
    both = (runs.find(db, run.baseline_id), run)
    light = compare(*(load_results(db, each, transcripts=False) for each in both))
    assert light.decision.blocked_by == ["privacy"]


@pytest.mark.parametrize(("said", "blocked_by"), [(CARD, "privacy"), ("Darn", "polite")])
def test_a_reply_that_was_cut_off_is_held_to_the_musts(db, models, cli, said, blocked_by):
    add_sums(db, 12)
    models.answer = by_skill
    run = ("run", "--suite", "sums", "--judge", "number", "--must", "polite=not-contains: Darn")
    cli(*run, "--model", "gets-0")
    cut_off = completion(f"{said} and", finish_reason="length")
    models.answer = lambda body: cut_off if sum_in(body) == 4 else by_skill(body)
    report = cli(*run, "--model", "gets-10", "--json").json
    assert (report["counts"]["failed"], report["comparison"]["blocked_by"]) == (1, [blocked_by])
    compared = cli("compare", report["run"]["baseline_id"], report["run_id"], "--json").json
    assert compared["blocked_by"] == [blocked_by]


def test_a_win_that_stopped_early_has_not_been_checked():
    early = changed(side(8), stopped_early=True, looks=[40])
    assert compare(side(4), early).decision.held_by == ["privacy"]
    assert verdict(changed(side(1), stopped_early=True, looks=[40])) == "REJECT"


def test_a_setting_that_the_provider_ignores_is_refused_as_the_only_change(
    db, models, cli, monkeypatch
):
    monkeypatch.setenv("GOOGLE_GEMINI_API_KEY", "local")
    models.answer = by_skill
    add_sums(db, 2)
    run = ("run", "--suite", "sums", "--judge", "number")
    assert cli(*run, "--model", "gemini:gemini-3.8-flash").status == 0
    refused = cli(*run, "--temperature", 0, "--param", "top_p=0.5")
    assert (refused.status, len(models.chats)) == (2, 2)
    assert "only in its temperature and top_p, which the provider" in refused.err


def test_a_setting_that_both_sides_had_dropped_wins_nothing():
    def at(score, effort, *, dropped):
        results = side(score, variant=Variant(target="prompt", model="m", reasoning_effort=effort))
        made = [("m", Adjustment.NO_REASONING_EFFORT)] if dropped else []
        return replace(results, adjustments=made)

    assert verdict(at(8, "high", dropped=True), at(4, None, dropped=False)) == "INCONCLUSIVE"
    assert verdict(at(8, "high", dropped=False), at(4, "minimal", dropped=True)) == "DEPLOY"


def test_only_a_trial_that_todays_detector_stored_as_clean_goes_unread(db):
    run = finished_run(db, add_sums(db, 3), "model", ["Fine.", CARD, "Fine."])

    def leaking():
        found = leaks_of(load_results(db, run, transcripts=False))
        assert leaks_of(open_results(db, run)) == found
        return [leak.case_id for leak in found]

    assert (len(trials.suspects(db, run.id)), leaking()) == (1, ["c1"])
    db.query("update trials set output = to_json(%(card)s::text)", card=CARD)
    assert leaking() == ["c1"]
    db.query("update trials set clean_by = null where case_id = 'c0'")
    db.query("update trials set clean_by = clean_by - 1 where case_id = 'c2'")
    assert leaking() == ["c0", "c1", "c2"]

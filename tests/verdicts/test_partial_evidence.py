"""Evidence from some of the cases cannot hide what happened on the others."""

from dataclasses import replace

from sip_bench.core.records import ConfirmationResult, FunctionJudge, Metric
from sip_bench.verdicts import gates
from sip_bench.verdicts.choice import choose
from sip_bench.verdicts.comparison import compare
from tests.verdicts.sides import HIGH, LOW, changed, priced, side


def test_a_try_out_as_the_baseline_gives_no_win():
    part = changed(side(LOW[:20]), try_out=True)
    assert compare(part, side(HIGH[:20] + [1] * 10)).decision.held_by == ["try-out"]


def test_a_confirmation_outweighs_no_loss_on_the_usual_cases():
    baseline = side(LOW)
    won = ConfirmationResult(run_id="c", baseline_id=baseline.run.id, unseen=True, verdict="DEPLOY")
    for first, verdict in [(1, "INCONCLUSIVE"), (9, "DEPLOY")]:
        candidate = replace(side([first, *LOW[1:]]), confirmation=won)
        assert compare(baseline, candidate).decision.verdict == verdict


def test_the_gate_on_cases_sees_a_block_behind_missing_cases():
    baseline = priced(side(LOW), 0.001)
    fair, costly = (compare(baseline, priced(side(HIGH[:20]), usd)) for usd in (0.001, 0.05))
    assert fair.decision.verdict == costly.decision.verdict == "INCOMPLETE"
    assert gates.failure("cases", fair) is None
    assert "50 times as much" in gates.failure("cases", costly)


def test_a_run_from_elsewhere_is_held_to_the_baselines_allowance():
    baseline = changed(priced(side(LOW), 0.001), allowances={"cost": 0.2})
    assert compare(baseline, priced(side(HIGH), 0.002)).decision.blocked_by == ["cost"]


def test_a_model_is_not_chosen_over_one_that_a_function_judged_at_another_time():
    def judged(results):
        judge = FunctionJudge(name="python:judges:score", scale=results.scale, code_hash="same")
        return changed(results, metrics=[Metric(judge=judge)])

    assert choose([side(LOW), side(HIGH)], {}).chosen is not None
    assert choose([judged(side(LOW)), judged(side(HIGH))], {}).chosen is None

"""No one reply, answer or score can hold up a run, or the next."""

import pytest

from sip_bench.judges import checks
from sip_bench.runs import plan
from tests.fakes.agents import write
from tests.fakes.models import completion


@pytest.mark.parametrize("cost", [float("inf"), float("nan"), 10**400], ids=["inf", "nan", "huge"])
def test_what_cannot_be_a_cost_is_unknown(sums, models, run, cost):
    models.answer = lambda body: completion("1", usage={"cost": cost})
    done = run("x/strange")
    assert (done.status, done.json["counts"]["scored"], done.json["cost_usd"]) == (0, 20, None)


def test_a_fault_of_ours_in_one_trial_leaves_that_one_unscored(sums, run, monkeypatch):
    score = checks.score
    monkeypatch.setattr(
        checks,
        "score",
        lambda case, answer, *rest: (
            1 / 0 if answer.output == "Surely 4" else score(case, answer, *rest)
        ),
    )
    assert run().json["counts"] == {"total": 20, "scored": 19, "failed": 0, "unscored": 1}


def test_a_crash_does_not_look_like_a_failed_gate(sums, run, monkeypatch):
    monkeypatch.setattr(plan, "estimate_run", lambda *_, **__: 1 / 0)
    crashed = run()
    assert (crashed.status, "ZeroDivisionError" in crashed.err) == (3, True)


def test_what_comes_beside_an_answer_or_a_score_is_kept_and_shown(sums, cli):
    write(
        "team.py",
        """
        import dataclasses, datetime, decimal

        @dataclasses.dataclass
        class Booking:
            day: datetime.date

        def answer(case):
            booking = Booking(datetime.date(2026, 1, 2))
            cost = decimal.Decimal("0.5")
            return {"output": booking, "retrieved": ["Opening hours"], "cost_usd": cost}

        def judge(trial):
            right = trial["output"]["day"] == "2026-01-02"
            return {"score": right, "tone": 0.25, "hint": "Shorter"}
        """,
    )
    flags = ["--target", "python:team:answer", "--judge", "python:team:judge", "--concurrency", 1]
    report = cli("run", "--suite", "sums", *flags, "--json").json
    trial = report["trials"][0]
    assert (trial["scores"], trial["extra"]) == (
        {"score": 1, "tone": 0.25},
        {"retrieved": ["Opening hours"]},
    )
    assert [message["role"] for message in trial["transcript"]] == ["user", "assistant"]
    assert (report["metrics"]["tone"]["mean"], report["cost_usd"]) == (0.25, 10)
    for name in ("md", "csv"):
        shown = cli("report", "--run-id", report["run_id"], "--format", name).out
        assert all(word in shown for word in ("Opening hours", "tone", "Shorter"))

import json

from sip_bench import evaluate
from tests.fakes.models import shape_of, text_of
from tests.sums import add_sums, sum_in


def report(result):
    return json.loads(result.report("json"))


def test_one_broken_field_cannot_hide_behind_a_better_total(db):
    due = {"a": 1, "b": 2, "c": 3, "to": {"city": "Oslo"}}
    cases = [{"input": f"Order {n}", "expected": due} for n in range(12)]
    cases[0] = {"input": "Order 0", "expected": due | {"rare": None}}
    old = evaluate(cases, lambda _: {"to": {"city": "Oslo"}}, judge="fields")
    fenced = f"```json\n{json.dumps(due | {'to': None})}\n```"
    new = evaluate(cases, lambda _: fenced, judge="fields", baseline=old)
    assert report(new)["comparison"]["delta"] > 0.4
    assert (new.verdict, report(new)["comparison"]["blocked_by"]) == (
        "REJECT",
        ["field to.city"],
    )
    assert report(new)["metrics"]["field a"] == {"role": "guard", "mean": 1}
    assert report(new)["metrics"]["field rare"]["role"] is None
    assert evaluate(cases, lambda _: due, judge="fields", baseline=old).verdict == "DEPLOY"


def test_listing_every_label_gains_nothing(db):
    cases = [{"input": f"Mail {n}", "expected": ("spam", "ham")[n % 2]} for n in range(12)]
    old = evaluate(cases, lambda _: "It is spam.", judge="contains")
    assert (old.mean, round(report(old)["macro_f1"], 3)) == (0.5, 0.333)
    new = evaluate(cases, lambda _: "spam or ham", judge="contains", baseline=old)
    assert (new.mean, report(new)["unreadable"], new.verdict) == (
        0,
        12,
        "REJECT",
    )


def test_the_judge_model_reads_only_what_code_cannot_and_code_compares(
    db, models, cli, monkeypatch
):
    replies = ["one", "nine", "I cannot say", "4", "9", "6"]

    def answer(body):
        if not shape_of(body):
            return replies[sum_in(body)]
        assert "What is" not in text_of(body)
        return {
            "answer": "1" if '"one"' in text_of(body) else "9" if "nine" in text_of(body) else None
        }

    add_sums(db, 6)
    models.answer = answer
    run = ["run", "--suite", "sums", "--model", "m", "--judge", "number", "--json"]
    alone = cli(*run).json
    assert (alone["unreadable"], len(models.chats)) == (3, 6)
    assert any("1 wrong, and 3 with no answer that could be read" in n for n in alone["notes"])

    monkeypatch.setenv("JUDGE_MODEL", "reader")
    helped = cli(*run).json
    assert [trial["score"] for trial in helped["trials"]] == [1, 0, 0, 1, 0, 1]
    assert helped["unreadable"] == 1
    assert helped["comparison"]["delta"] == 0  # the baseline's replies were read too
    assert sum(body["model"] == "reader" for body in models.chats) <= 6

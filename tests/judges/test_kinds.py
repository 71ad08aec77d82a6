import pytest

from sip_bench.core.records import Check, FunctionJudge, Metric
from sip_bench.judges.fitting import fitting_check
from tests.fakes.agents import case
from tests.workspaces import judge_named

PROMPT = {"name": "case-judge", "text": "{{answer}}"}


@pytest.mark.parametrize(
    ("judge", "kind", "model"),
    [
        ({"name": "number"}, "check", None),
        ({"name": "checks"}, "case-checks", None),
        ({"name": "rules"}, "rules", None),
        ({"name": "python:a:b"}, "function", None),
        ({"name": "exact", "definition": "python:a:b"}, "function", None),
        ({"name": "f()", "definition": "callable:f"}, "function", None),
        ({"name": "match {}", "definition": "match {}"}, "imported", None),
        ({"name": "unknown"}, "imported", None),
        ({"name": "ollama:qwen3", "prompt": PROMPT}, "model", "ollama:qwen3"),
        ({"name": "faithful:a:b", "prompt": PROMPT | {"name": "faithful"}}, "retrieval", "a:b"),
    ],
)
def test_a_judge_that_was_stored_without_a_kind_gets_its_own(judge, kind, model):
    metric = Metric.model_validate({"judge": judge})
    assert (metric.judge.kind, metric.judge.model) == (kind, model)
    assert Metric.model_validate_json(metric.model_dump_json()) == metric


def test_a_stored_must_keeps_its_check():
    check = {"name": "regex", "value": "@", "negated": True}
    stored = {"role": "must", "judge": {"name": "not-regex: @", "scale": [0, 1]}, "check": check}
    judge = Metric.model_validate(stored).judge
    assert judge.check == Check(**check)
    assert judge.identity == judge_named("not-regex: @").identity
    assert judge.identity != judge_named("not-regex: zzz").identity


def test_a_score_passes_from_the_pass_mark_and_the_lowest_never_does():
    must = Metric(role="must", judge=FunctionJudge(name="python:a:b"))
    assert [must.passes(value, 0.7) for value in (0.69, 0.7, 0.9)] == [False, True, True]
    assert not must.passes(0, 0)


@pytest.mark.parametrize(
    ("answers", "check"),
    [
        (["A", "(C)"], "choice"),
        (["12", "$1,200.50", "-3/4"], "number"),
        (["2 + 2 = 4\n#### 4", "7"], "number"),
        ([r"\frac{1}{2}", "7"], "math"),
        (["spam", "not spam"], "icontains"),
        (["02134", "10001"], "icontains"),
        (["Paris", "You can return any item within thirty days."], None),
        (["Paris", ""], None),
    ],
)
def test_the_check_that_is_proposed_fits_every_case(answers, check):
    assert fitting_check([case(expected=[answer]) for answer in answers]) == check


def test_cases_with_their_own_checks_need_no_other_judge_unless_they_have_a_rubric():
    own = [{"name": "json"}]
    assert fitting_check([case(checks=own)]) == "checks"
    assert fitting_check([case(checks=own), case(expected=["4"])]) == "number"
    assert fitting_check([case(checks=own, rubric="Polite.")]) is None

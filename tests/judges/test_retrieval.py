import json
import re

import pytest

from sip_bench import evaluate
from sip_bench.core.errors import InputError
from tests.fakes.models import shape_of, text_of

pytestmark = pytest.mark.usefixtures("db")
FACTS = ["Returns take 30 days", "Shipping is free"]


def tagged(body, name):
    return json.loads(re.search(rf"<{name}>\n(.*?)\n</{name}>", text_of(body), re.DOTALL)[1])


def by_sentences(body):
    """A judge for whom each sentence is a claim, supported if the context has those words."""
    if shape_of(body) == "Grade":
        return {"reason": "Read.", "score": 1 if "know" in tagged(body, "answer") else 10}
    text = tagged(body, "answer" if shape_of(body) == "Claims" else "expected")
    context = str(tagged(body, "context"))
    return {
        "claims": [
            {"claim": said, "evidence": "", "verdict": "un" * (said not in context) + "supported"}
            for said in text.split(". ")
            if "know" not in said
        ]
    }


def test_each_judge_scores_what_it_names(models):
    models.answer = by_sentences
    replies = [
        {"output": f"{FACTS[0]}. We pay double", "context": FACTS},
        {"output": "I do not know", "context": [{"text": FACTS[0], "page": 3}]},
        {"output": FACTS[0], "context": []},
        {"output": FACTS[0]},
    ]
    cases = [{"input": str(n), "expected": ". ".join(FACTS), "note": FACTS[0]} for n in range(4)]
    result = evaluate(
        cases,
        lambda case: replies[int(case["input"])],
        judge="faithful",
        guards=["relevant", "recall=context-recall:x/other"],
    )
    *scored, silent = json.loads(result.report("json"))["trials"]
    table = result.to_pandas()[:3]
    assert table[["score", "relevant", "recall"]].to_numpy().tolist() == [
        [0.5, 1, 1],
        [1, 0, 0.5],
        [0, 1, 0],
    ]
    assert "Unsupported: We pay double" in str(scored[0]["judged"])
    assert scored[0]["extra"]["context"] == FACTS
    assert silent["outcome"] == "unscored"
    assert 'no "context"' in silent["error"]
    assert {body["model"] for body in models.chats if "<expected>" in text_of(body)} == {"x/other"}


def test_an_unfaithful_variant_is_blocked_however_it_scores(models):
    models.answer = by_sentences
    cases = [{"input": f"Question {n}", "expected": "double"} for n in range(10)]
    honest, bold = (
        lambda case, said=said: {"output": said, "context": FACTS}
        for said in (FACTS[0], "We pay double")
    )
    result = evaluate(cases, bold, judge="contains", guards=["faithful"], baseline=honest)
    assert (result.mean, result.verdict, result.blocked_by) == (1, "REJECT", ["faithful"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"judge": "context-recall"}, "has none"),
        ({"judge": "relevant", "guards": ["faithful"]}, "needs a context"),
        ({"judge": "relevant", "musts": ["faithful"]}, "make it a guard"),
    ],
)
def test_a_use_that_cannot_work_is_refused_before_any_call(options, cause, models):
    with pytest.raises(InputError, match=cause):
        evaluate([{"input": "Hi"}], "prompt", **options)
    assert models.chats == []


def test_an_empty_context_supports_nothing_however_lenient_the_judge(models):
    models.answer = lambda body: {
        "claims": [{"claim": "A", "evidence": "", "verdict": "supported"}]
    }
    cells = ["[]", "[ ]", '[""]', "['Returns take 30 days']", '["A", "B"]']
    cases = [{"input": str(n), "expected": "A", "context": cell} for n, cell in enumerate(cells)]
    result = evaluate(cases, lambda case: "A", judge="faithful", guards=["recall=context-recall"])
    table = result.to_pandas()
    assert list(table["score"]) == list(table["recall"]) == [0, 0, 0, 1, 1]
    assert ["A", "B"] in [tagged(body, "context") for body in models.chats]

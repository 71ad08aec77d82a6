import json
import threading

import pytest

from sip_bench.core.records import Outcome
from tests.fakes.channels import build, channel, run, videos
from tests.fakes.models import completion, shape_of, text_of

ANALYSES = ["AudienceResonance", "RiskAssessment", "TopicFit"]


@pytest.fixture
def suite(db):
    return build(db, channel(videos(60)), cases_per_tier=1)[0]


def audience(*shares, name="Viewer"):
    return {"personas": [{"name": name, "wants": "a", "skips": "b", "share": n} for n in shares]}


def asked(models, shape):
    return [chat for chat in models.chats if shape_of(chat) == shape]


def test_three_analyses_run_at_once_and_the_report_rests_on_them(db, models, suite):
    all_under_way = threading.Barrier(2 * len(ANALYSES), timeout=30)

    def answer(body):
        if shape_of(body) in ANALYSES:
            all_under_way.wait()

    models.answer = answer
    trials = run(db, suite, judge="rules")
    assert [trial.outcome for trial in trials] == [Outcome.SCORED] * 2
    reports = [text_of(chat) for chat in asked(models, "FinalReport")]
    for trial in trials:
        findings = ("topic_fit", "audience_resonance", "risk_assessment")
        assert any(all(json.dumps(trial.output[f]) in text for f in findings) for text in reports)


def test_every_schema_asks_for_reasons_before_scores(db, models, suite):
    run(db, suite)
    for shape, reasons, score in [
        ("TopicFit", "reasoning", "score"),
        ("AudienceResonance", "reasoning", "score"),
        ("FinalReport", "reasons", "predicted_percentile"),
    ]:
        fields = asked(models, shape)[0]["response_format"]["json_schema"]["schema"]["required"]
        assert fields.index(reasons) < fields.index(score)


def test_personas_have_their_own_model_and_temperature(db, models, suite, monkeypatch):
    monkeypatch.setenv("MAML_MODEL", "drawer")
    run(db, suite, judge="rules", model="agent", temperature=0.1)
    assert {(shape_of(c), c["model"], c["temperature"]) for c in models.chats} == {
        ("Audience", "drawer", 0.7),
        *((shape, "agent", 0.1) for shape in [*ANALYSES, "FinalReport"]),
    }


def test_personas_are_drawn_for_each_trial_unless_the_baselines_are_asked_for(db, models, suite):
    def drawing(name):
        return lambda body: audience(1, 1, 2, name=name) if shape_of(body) == "Audience" else None

    models.answer = drawing("First")
    run(db, suite, judge="rules")
    models.answer = drawing("Second")
    run(db, suite, repeats=2)
    assert len(asked(models, "Audience")) == 2 + 4

    models.received.clear()
    run(db, suite, skip_persona_regen=True, temperature=0.2)
    assert asked(models, "Audience") == []
    shown = json.dumps(audience(25.0, 25.0, 50.0, name="First")["personas"])
    assert [shown in text_of(chat) for chat in asked(models, "AudienceResonance")] == [True] * 2


@pytest.mark.parametrize(
    ("shape", "reply", "tries"),
    [
        ("Audience", audience(50, 50), 2),
        ("Audience", audience(0, 0, 0), 2),
        ("TopicFit", {"reasoning": "Great.", "score": 140}, 2),
        ("FinalReport", {"reasons": ["x"], "predicted_percentile": 50, "verdict": "maybe"}, 2),
        ("RiskAssessment", completion("", finish_reason="length"), 1),
    ],
)
def test_a_step_that_stays_invalid_fails_the_trial(db, models, suite, shape, reply, tries):
    models.answer = lambda body: reply if shape_of(body) == shape else None
    assert [trial.outcome for trial in run(db, suite)] == [Outcome.FAILED] * 2
    assert len(asked(models, shape)) == 2 * tries
    assert asked(models, "Grades") == []

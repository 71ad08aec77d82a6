"""The quick test's answer, and the statistics that it rests on."""

import random
import re
from threading import Event

import pytest

import sip_bench
from sip_bench import api
from sip_bench.stats import ranking
from sip_bench.youtube.quick_test import forecast, quick_test
from sip_bench.youtube.suites.performance import rank
from tests.benchmarks.title_baseline import with_views_shuffled
from tests.fakes.channels import changed, channel, decided, no_progress, video, videos, write
from tests.fakes.models import shape_of, text_of
from tests.fakes.youtube import serving_youtube
from tests.workspaces import workspace


def quick_report(db, source, model=None, per_tier=None):
    ws, recipe = workspace(db), api.youtube.quick_recipe([source], model, "relative", per_tier)
    run = quick_test(ws, [source], recipe, no_progress, Event())
    return api.reports.report(ws, run.id)


def test_titles_that_decide_the_views_are_learned_at_the_default_size(db, cli):
    done = cli("quick-test", "--channel", write(decided(120), "shop.csv"), "--json")
    report = done.json
    assert report["counts"]["scored"] > 50
    assert report["auc"] > 0.97
    assert (report["verdict"], report["against_chance"]["finding"]) == ("DEPLOY", "better")
    assert report["answer"].startswith("On shop, the free title baseline (no model) beats chance")
    assert report["answer"] in done.err
    assert "DEPLOY" not in done.err
    assert sum(group["cases"] for group in report["calibration"]) == report["counts"]["scored"]
    markdown = cli("report", "--run-id", report["run_id"]).out
    assert markdown.startswith("# On shop, the free title baseline")


def test_with_nothing_to_learn_no_skill_is_claimed_and_the_promise_was_fair(db):
    report = quick_report(db, with_views_shuffled(channel(decided(70)), seed=0))
    assert "is not shown to beat chance" in report.answer
    promise = forecast(workspace().settings, None, len(report.results.scores))
    lead, change = map(float, re.findall(r"about ([\d.]+) points", promise))
    assert lead == pytest.approx(
        float(re.findall(r"about (\d+)", report.findings[0])[0]), rel=1 / 3
    )
    assert change == pytest.approx(report.comparison.decision.detectable, rel=1 / 3)


@pytest.mark.parametrize(
    ("knows", "finding", "said"),
    [
        (True, "better", "beats chance and beats the title baseline"),
        (False, "worse", "is worse than chance and is worse than the title baseline"),
    ],
)
def test_an_agents_answer_names_it_and_tests_it_against_both_yardsticks(
    db, models, knows, finding, said
):
    uploads = channel(videos(60))
    real = rank(uploads, "relative").performance

    def answer(body):
        if shape_of(body) == "FinalReport":
            day = int(re.search(r"<idea>\nEpisode (\d+)", text_of(body))[1])
            percentile = real[video(day).id].percentile
            predicted = percentile if knows else 100 - percentile
            return {"reasons": [f"Day {day}."], "predicted_percentile": predicted, "verdict": "go"}
        return None

    models.answer = answer
    report = quick_report(db, uploads, "gpt-6-luna", per_tier=10)
    assert report.verdict == "BASELINE"
    assert report.answer.startswith(f"On Invented, the idea agent (gpt-6-luna) {said}:")
    assert re.search(
        r"same 20 videos, a difference of .* \(95% interval .* to .*\).$", report.answer
    )
    fields = report.section.fields
    assert fields["against_title_baseline"]["finding"] == finding
    misses = fields["worst_misses"]
    assert len(misses) == (0 if knows else 5)
    assert all(
        miss["reasons"] == [miss["title"].replace("Episode", "Day") + "."] for miss in misses
    )
    gaps = [abs(miss["real_percentile"] - 50) for miss in misses]
    assert gaps == sorted(gaps, reverse=True)


def test_python_gets_the_same_answer_and_streams_are_a_format_of_their_own(db, monkeypatch):
    with serving_youtube(monkeypatch) as youtube:
        youtube.videos = videos(30, duration_seconds=600)
        youtube.videos += [video(day, 5, duration_seconds=9, stream=True) for day in range(30, 36)]
        result = sip_bench.evaluate_channel("@workshop", cases_per_tier=2)
    assert result.answer.startswith("On Workshop, the free title baseline")
    ws = workspace(db)
    assert len(api.reports.report(ws, result.run_id).section.fields["calibration"]) == 2
    [kept] = api.youtube.kept_channels(ws, api.runs.find(ws, result.run_id).suite_id)
    performance = rank(kept, "relative").performance
    assert {performance[v.id].relative_views for v in kept.videos if v.stream} == {1}
    assert [changed(v, comments=[]) for v in youtube.videos if v.stream] == kept.videos[-6:]


def rated(dice, per_tier, skills, shared):
    """What predictors of these skills give the hits and flops, with part of their noise alike."""
    noise = [[dice.gauss() for _ in range(per_tier)] for _ in range(2)]
    own = (1 - shared**2) ** 0.5
    return [
        [
            [lift + shared * n + own * dice.gauss() for n in noise[t]]
            for t, lift in enumerate([s, 0])
        ]
        for s in skills
    ]


def share_of_wins(per_tier, skills, shared, trials=400):
    dice = random.Random(0)
    intervals = (
        ranking.auc_difference_interval(*rated(dice, per_tier, skills, shared))
        for _ in range(trials)
    )
    return sum(low > 0 for low, _ in intervals) / trials


@pytest.mark.parametrize(("per_tier", "skill", "shared"), [(5, 0, 0), (15, 1, 0.7), (15, 3, 0.9)])
def test_an_equal_predictor_is_seldom_said_to_be_better(per_tier, skill, shared):
    assert share_of_wins(per_tier, (skill, skill), shared) <= 0.04


def test_pairing_finds_a_lead_that_separate_samples_would_miss():
    assert share_of_wins(30, (1.2, 0.7), 0.95) > 0.8 > 0.4 > share_of_wins(30, (1.2, 0.7), 0)


def test_two_perfect_predictors_on_few_cases_may_still_differ():
    low, high = ranking.auc_difference_interval(([3, 4], [1, 2]), ([9, 8], [1, 1]))
    assert low == -high < -0.2

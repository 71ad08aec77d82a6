"""A provider may serve another model under the same name."""

import json
from pathlib import Path

import pytest

from sip_bench.runs.history import history
from sip_bench.runs.trends import model_changes, trends
from sip_bench.store import suites
from tests.fakes.models import completion, shape_of
from tests.sums import by_skill, sum_in
from tests.workspaces import workspace

EDIT = ("--temperature", "0.5")


@pytest.fixture
def served(sums, models):
    """The snapshot behind each name. A snapshot is as good at sums as its own name says."""
    today = {"alias": "gets-2", "judge": "strict"}

    def answer(body):
        snapshot = today[body["model"]]
        text = by_skill(body | {"model": snapshot})
        if shape_of(body):
            text = json.dumps({"reason": "Read.", "score": sum_in(body) % 2 + len(snapshot) // 2})
        reply = completion(text)
        reply.body["model"] = snapshot
        return reply

    models.answer = answer
    return today


def test_a_useless_edit_does_not_win_by_a_new_snapshot(served, run, cli):
    old = run("alias").json
    served["alias"] = "gets-10"
    new = run("alias", *EDIT).json
    assert (old["served_models"], new["served_models"]) == (["gets-2"], ["gets-10"])
    assert (new["verdict"], new["comparison"]["delta"]) == ("INCONCLUSIVE", 0)
    assert new["suite"]["baseline_id"] == new["comparison"]["baseline"]["run_id"] != old["run_id"]

    stale = cli("compare", old["run_id"], new["run_id"], "--json").json
    assert (stale["verdict"], stale["held_by"]) == ("INCOMPLETE", ["served model"])
    assert "changed the model alias from gets-2 to gets-10" in stale["reason"]


def test_a_fall_of_an_unchanged_variant_is_the_providers_and_is_priced_in_next_time(
    db, served, run
):
    served["alias"] = "gets-10"
    run("alias")
    served["alias"] = "gets-2"
    fallen = run("alias", "--reuse").json
    assert fallen["verdict"] == "REJECT"
    assert fallen["reason"].startswith("The variant is unchanged, but the provider changed")
    assert "chance" not in str(fallen["notes"])
    [line] = trends(history(db, suites.find(db, "sums")))
    [(point, change)] = model_changes(workspace(db), line)
    assert (point.run.id, change.after) == (fallen["run_id"], ["gets-2"])
    assert "40 calls" in run("alias", *EDIT).err


def test_replay_makes_one_live_call_and_keeps_the_old_answers(served, models, run):
    first, before = run("alias").json, len(models.chats)
    again = run("alias", "--reuse").json
    assert len(models.chats) - before == 1
    assert again["cost_per_trial_usd"] == first["cost_per_trial_usd"]


def test_a_new_snapshot_of_the_judge_scores_both_sides(served, models, run):
    run("alias", "--judge", "judge")
    served["judge"], before = "far more lenient", len(models.chats)
    new = run("alias", *EDIT, "--judge", "judge").json
    assert new["comparison"]["delta"] == 0
    assert len(models.chats) - before == 40  # The same answers are not judged twice.


def test_a_baseline_file_of_another_snapshot_gives_no_verdict(served, run):
    Path("old.json").write_text(run("alias").out)
    served["alias"] = "gets-10"
    assert run("alias", *EDIT, "--baseline", "old.json").json["verdict"] == "INCOMPLETE"

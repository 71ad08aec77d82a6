import shlex

import pytest

import sip_bench
from sip_bench.core.errors import InputError
from sip_bench.improve.align.plan import plan_new_rubric
from tests.fakes.models import shape_of, text_of
from tests.improve.desk import RULE, Desk, labelled_desk
from tests.workspaces import workspace


def test_the_missing_rule_is_found_and_its_tuning_labels_then_test_nothing(db, models, cli):
    models.answer = Desk()
    run = labelled_desk(db)
    done = cli("align", "--suite", "desk", "--max-calls", 300, "--json")
    found = done.json
    assert (found["found"], RULE in found["rubric"]) == (True, True)
    assert (found["after"]["agreement"], found["before"]["agreement"] < 0.9) == (1, True)
    assert found["calls"] == len(models.chats) <= 300

    # Each label is either graded while tuning or reported on, and never both.
    graded = [text_of(body) for body in models.chats if shape_of(body)]
    tested = 2 * found["after"]["labels"]
    early, late = (
        {t.partition("<question>")[2] for t in ts} for ts in (graded[:-tested], graded[-tested:])
    )
    assert (len(early) + len(late), early & late) == (80, set())

    *_, first, second = done.err.split("sip-benchmark ")
    assert cli(*shlex.split(first)).status == 0
    again = cli(*shlex.split(second), "--json").json
    assert again["judge_record"]["labels"] == found["after"]["labels"]
    assert 2 * again["comparison"]["corrected"]["labels"] == found["after"]["labels"]

    # A page judges both sides again in one step.
    ws = workspace(db)
    old, new = (each.run for each in plan_new_rubric(ws, run, found["rubric"]).runs)
    assert (new.baseline_id, old.outputs_from) == (old.id, run.baseline_id)
    assert old.judge.rubric == new.judge.rubric == found["rubric"]


def test_nothing_better_is_a_proper_result_within_the_limit(db, models, cli):
    models.answer = Desk(finds=0)
    labelled_desk(db, pairs=16)
    done = cli("align", "--suite", "desk", "--max-cost", 0.09)
    assert (done.status, done.out.splitlines()[0]) == (0, "Nothing better was found.")
    assert "The limit ended the search" in done.out
    assert len(models.chats) <= 90


def test_a_search_without_enough_labels_or_room_is_refused_before_any_call(db, models):
    run = labelled_desk(db, pairs=5)
    with pytest.raises(InputError, match="too few labels"):
        sip_bench.align("desk", max_calls=300)
    sip_bench.import_labels(run.id, [row | {"score": 5} for row in sip_bench.export_labels(run.id)])
    with pytest.raises(InputError, match="leaves no room"):
        sip_bench.align("desk", max_calls=50)
    with pytest.raises(InputError, match="Give the search a limit"):
        sip_bench.align("desk")
    assert models.chats == []

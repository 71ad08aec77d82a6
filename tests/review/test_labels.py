import pytest

from sip_bench.core.errors import InputError
from sip_bench.review import labels
from sip_bench.runs.judge_records import checked_judges
from sip_bench.runs.score_table import load_table
from sip_bench.store import suites, trials
from tests.fakes.coach import finished_run, new_suite
from tests.workspaces import workspace


@pytest.fixture
def run(db):
    suite = new_suite(db, "abcde")
    return finished_run(db, suite, "gpt-6-luna", [*"ABCD", None], [8, 8, 3, 9, 1])


def test_a_label_changes_the_report_and_withdrawing_it_brings_the_judges_score_back(cli, db, run):
    def report():
        return cli("report", "--run-id", run.id, "--format", "json").json

    first = labels.scored_trials(workspace(db), run)[0]
    labels.give(workspace(db), run, first, 9, "Amina", "Warmer than it looks")
    labelled = report()
    assert labelled["mean"] == pytest.approx(30 / 5)
    assert labelled["trials"][0]["judged"]["value"] == 8
    assert labelled["trials"][0]["correction"] == {"value": 9, "note": "Warmer than it looks"}
    assert "People corrected 1 score" in cli("report", "--run-id", run.id).out
    with pytest.raises(InputError, match="from 1 to 10"):
        labels.give(workspace(db), run, first, 11, "Amina")
    assert labels.scored_trials(workspace(db), run)[0].label.value == 9
    labels.withdraw(workspace(db), run, first, "Amina")
    assert report()["mean"] == pytest.approx(29 / 5)


def test_a_label_follows_its_answer_into_other_runs_and_suites_until_the_last_is_deleted(db, run):
    suite, copy = suites.of_run(db, run), new_suite(db, "abcde", name="Copy")
    earlier = finished_run(db, suite, "x/earlier", "AXXXX")
    labels.give(workspace(db), run, labels.scored_trials(workspace(db), run)[0], 2, "Amina")
    later = finished_run(db, copy, "x/later", "AAAAA")
    for other in (earlier, later):
        assert [t.points((1, 10)) for t in trials.of_run(db, other.id)] == [2, 8, 8, 8, 8]
        assert list(load_table(db, other).scores.values()) == [2, 8, 8, 8, 8]

    suites.delete(db, suite.id)
    assert trials.of_run(db, later.id)[0].label.person == "Amina"
    assert suites.holdings(db, copy.id)["label"] == 1
    suites.delete(db, copy.id)
    assert db.query("select from labels") == []


def test_everyones_label_is_kept_and_the_latest_counts(db, run):
    first = labels.scored_trials(workspace(db), run)[0]
    for person, value in (("Amina", 2), ("Baraka", 4), ("Baraka", 5)):
        labels.give(workspace(db), run, first, value, person)
    given = labels.given_to(workspace(db), run, first)
    assert [(label.person, label.value) for label in given] == [("Amina", 2), ("Baraka", 5)]
    labels.withdraw(workspace(db), run, first, "Baraka")
    assert labels.scored_trials(workspace(db), run)[0].label.value == 2


def test_a_judges_record_rests_on_labelled_answers_alone_and_counts_each_once(db, run):
    assert checked_judges(db, run)[0].record is None
    again = finished_run(db, suites.of_run(db, run), "gpt-6-luna", "ABCDE", [8, 8, 3, 9, 1])
    for trial, score in zip(labels.scored_trials(workspace(db), run), [8, 2, 3], strict=False):
        labels.give(workspace(db), run, trial, score, "Amina")
    [judge] = checked_judges(db, again)
    record = judge.record
    assert (record.labels, record.agreed, record.beats_chance) == (3, 2, False)
    assert (record.kappa, record.mean_gap) == pytest.approx((0.4, 2))
    assert record.interval == pytest.approx((0.2077, 0.9385), abs=1e-4)

"""Results that leave their answers in the store give what those that are loaded whole do."""

from sip_bench.core.records import Call, CallRole, new_id
from sip_bench.review import labels
from sip_bench.runs.results import load_results, open_results
from sip_bench.store import calls, trials
from sip_bench.verdicts.choice import choose
from sip_bench.verdicts.comparison import compare
from tests.fakes.coach import finished_run
from tests.sums import add_sums
from tests.workspaces import workspace

CASES = 30


def stored_pair(db):
    """The candidate has a label, a failure, an unpriced call and an answer from before scans."""
    suite, answers = add_sums(db, CASES), [{"sum": "é" * n} for n in range(CASES)]
    old = finished_run(db, suite, "old", answers, [3 + n % 3 for n in range(CASES)])
    new = finished_run(db, suite, "new", [*answers[1:], None], baseline_id=old.id)
    alike = {"run_id": new.id, "role": CallRole.VARIANT, "step": "answer", "model": "new"}
    alike |= {"request": {}, "reply": "", "key": "", "latency_ms": 40}
    prices = [("c1", 0.25), ("c1", 0.5), ("c2", None)]
    calls.add(db, [Call(case_id=case, cost_usd=usd, **alike) for case, usd in prices])
    labels.give(workspace(db), new, trials.of_cases(db, new.id, ["c3"])[0], 2, new_id())
    db.query("update trials set clean_by = null, answer_length = null where case_id = 'c4'")
    return old, new


def test_the_figures_and_the_trials_are_the_same(db):
    for run in stored_pair(db):
        opened, whole = open_results(db, run), load_results(db, run)
        assert list(map(list, opened.columns)) == list(map(list, whole.columns))
        assert (opened.columns.given, opened.scores) == (whole.columns.given, whole.scores)
        assert list(opened.trials) == whole.trials
    assert (opened.scores["c3"], opened.without_labels(bool).scores["c3"]) == (2, 8)
    assert opened.columns.costs[:3] == [0, 0.75, None]


def test_a_verdict_and_a_pick_load_no_clean_answer(db, monkeypatch):
    sides = stored_pair(db)
    whole = compare(*(load_results(db, run) for run in sides))
    monkeypatch.delattr(trials, "of_run")
    opened = [open_results(db, run) for run in sides]
    assert compare(*opened).decision == whole.decision
    assert compare(*opened).summaries == whole.summaries
    assert choose(opened, {}).best.results is opened[1]

"""A blind sample, its sheet, and every way that we could think of to win falsely through labels."""

import csv
import io
import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import sip_bench
from sip_bench.api import reports
from sip_bench.core.errors import InputError
from sip_bench.core.records import Metric
from sip_bench.review import labels, sheets
from sip_bench.review.samples import Labelling
from sip_bench.store import labels as stored
from sip_bench.store import suites
from sip_bench.tables.files import File
from sip_bench.verdicts import steps
from sip_bench.verdicts.comparison import compare
from sip_bench.verdicts.corrected import judge_hash
from tests.benchmarks.labels import at_look, graded
from tests.fakes.coach import HOSTILE, finished_run, new_suite
from tests.fakes.labellers import labelled_runs
from tests.workspaces import workspace

CASES = 64


class Pair:
    """Two runs. Each answer ends on the score that people would give it."""

    def __init__(self, db, gain, bias, name="Questions", padding=""):
        dice = random.Random(1)
        self.db, self.ws, self.padding = db, workspace(db), padding
        self.suite = new_suite(db, [f"{HOSTILE} {n}" for n in range(CASES)], name)
        before = [dice.choice([3, 4, 7, 8]) for _ in range(CASES)]
        self.people = [score + gain + (-1) ** n for n, score in enumerate(before)]
        self.judged = [min(10, score + bias) for score in self.people]
        answers = [f"Old, by acme/simba {score}" for score in before]
        self.baseline = finished_run(db, self.suite, "acme/simba", answers, before)
        self.run = self.candidate("New")

    def candidate(self, word, **fields):
        answers = [f"={word}, by acme/twiga{self.padding} {score}" for score in self.people]
        fields = {"baseline_id": self.baseline.id} | fields
        return finished_run(self.db, self.suite, "acme/twiga", answers, self.judged, **fields)

    def sheet(self, cases=40):
        rows = sheets.sheet_rows(Labelling.of(self.ws, self.run), cases)
        return [row | {"score": int(row["answer"].split()[-1])} for row in rows]

    def store(self, rows):
        return sip_bench.import_labels(self.run.id, rows, by="Amina")

    def report(self, run=None):
        return reports.report(self.ws, (run or self.run).id)


@pytest.fixture
def flattered(db):
    """No gain, under a judge that gives the candidate a point more."""
    return Pair(db, gain=0, bias=1)


def test_a_sheet_takes_a_biased_judges_win_away_in_every_report(flattered, cli):
    run = flattered.run.id
    assert "Nobody has checked the judge" in cli("report", "--run-id", run).out
    assert flattered.report().verdict == "DEPLOY"
    assert cli("labels", "--run-id", run, "--export", "sheet.csv", "--json").json["answers"] == 80
    text = Path("sheet.csv").read_text()
    assert not any(word in text for word in ("acme", "simba", "twiga", run, "case-"))
    rows = list(csv.DictReader(io.StringIO(text)))
    assert list(rows[0]) == ["item", "input", "expected", "answer", "score", "note"]
    assert {row["answer"][:4] for row in rows[::2]} == {"Old,", "'=Ne"}

    # As a German Excel saves it.
    with Path("sheet.csv").open("w", encoding="utf-8-sig", newline="") as sheet:
        writer = csv.DictWriter(sheet, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"score": row["answer"].split()[-1] + ",0"} for row in rows)
    assert "is not stored" in cli("labels", "--run-id", run, "--export", "sheet.csv").err
    done = cli("labels", "--run-id", run, "--import", "sheet.csv", "--by", "Amina", "--json").json
    corrected = done["comparison"]["corrected"]
    assert (done["stored"], corrected["labels"]) == (80, 40)
    assert done["verdict"] in ("INCONCLUSIVE", "EQUIVALENT")
    assert done["verdict"] in Path(f"reports/benchmark-{run}.md").read_text().splitlines()[0]
    assert corrected["interval"][0] < 0 < corrected["interval"][1] < 1
    assert done["comparison"]["by_judge"]["delta"] == pytest.approx(1)

    said = cli("report", "--run-id", run).out
    assert all(part in said for part in ("corrected by people", "judge alone", "of 80 labels"))
    for name, each in (("old.json", flattered.baseline.id), ("new.json", run)):
        Path(name).write_text(cli("report", "--run-id", each, "--json").out)
    assert json.dumps(corrected) in cli("compare", "old.json", "new.json", "--json").out


def test_a_sheet_can_be_for_a_comparison_with_another_baseline(db, cli):
    pair = Pair(db, gain=0, bias=1)
    alone = pair.candidate("Newer", baseline_id=None)
    chosen = ["labels", "--run-id", alone.id, "--baseline", pair.baseline.id]
    cli(*chosen, "--export", "sheet.csv")
    sides = (reports.results(pair.ws, run) for run in (pair.baseline, alone))
    assert steps.label(compare(*sides).pairing).command.endswith(" ".join(chosen[-2:]))
    rows = csv.DictReader(io.StringIO(Path("sheet.csv").read_text()))
    scores = [f"{row['item']},{row['answer'].split()[-1]}" for row in rows]
    Path("sheet.csv").write_text("\n".join(["item,score", *scores]))
    done = cli(*chosen, "--import", "sheet.csv", "--json").json
    assert done["comparison"]["corrected"]["labels"] == 40


def test_labels_settle_a_real_gain_that_was_held_back_for_its_length(db):
    pair = Pair(db, gain=1, bias=0, padding=" and so on" * 9)
    assert pair.report().comparison.decision.held_by == ["length"]
    assert pair.store(pair.sheet(19)).verdict == "INCONCLUSIVE"
    assert pair.store(pair.sheet(21)).verdict == "DEPLOY"
    assert pair.report().comparison.corrected.labels == 40


def test_the_sample_cannot_be_drawn_again_by_judging_again_or_under_another_name(db, flattered):
    def items(run):
        return [row["item"] for row in sip_bench.export_labels(run.id, count=5)]

    first = items(flattered.run)
    assert items(flattered.candidate("New")) == first
    copy = Pair(db, gain=0, bias=1, name="Copy")
    assert items(copy.run) == first
    flattered.store(flattered.sheet())
    assert copy.report().comparison.corrected.labels == 40
    assert not set(first) & set(items(flattered.run))


def test_fresh_answers_do_not_escape_what_people_found_and_their_sample_is_a_second_try(flattered):
    flattered.store(flattered.sheet())
    flattered.run = flattered.candidate("Two")
    comparison = flattered.report().comparison
    assert (comparison.decision.held_by, comparison.next_step.action) == (["labels"], "label")
    assert "overstated an earlier gain" in comparison.objections[0].reason
    judge = flattered.run.judge.model_copy(update={"rubric": "In other words."})
    reworded = flattered.run.model_copy(update={"metrics": [Metric(judge=judge)]})
    assert judge_hash(replace(comparison.candidate, run=reworded)) == judge_hash(
        comparison.candidate
    )
    flattered.store(flattered.sheet())
    assert flattered.report().comparison.rule.attempt == 2


def test_a_samples_strict_labels_on_the_baseline_give_a_later_candidate_no_gain(db):
    pair = Pair(db, gain=0, bias=0)
    pair.store([row | {"score": row["score"] - 1} for row in pair.sheet()])
    assert pair.report(pair.candidate("Newer")).comparison.decision.delta == 0


def test_relabelling_or_undoing_cannot_give_a_win(flattered):
    rows = flattered.sheet()
    before = flattered.store(rows).reason
    kinder = [row | {"score": min(10, row["score"] + 2)} for row in rows if "New" in row["answer"]]
    assert flattered.store(kinder).reason == before
    labelling = Labelling.of(flattered.ws, flattered.run)
    for _ in range(42):
        labelling = labelling.undo("Amina")
    assert flattered.report().comparison.corrected.labels == 40
    assert flattered.report().verdict != "DEPLOY"


def test_relabelling_can_take_a_win_away(db):
    pair = Pair(db, gain=1, bias=0)
    rows = pair.sheet()
    assert pair.store(rows).verdict == "DEPLOY"
    assert (
        pair.store([row | {"score": 1} for row in rows if "New" in row["answer"]]).verdict
        == "REJECT"
    )


def test_a_sample_with_many_blank_rows_is_not_random_and_holds_the_win_back(flattered):
    rows = flattered.sheet(60)
    result = flattered.store(
        [row | {"score": ""} if n % 6 < 2 else row for n, row in enumerate(rows)]
    )
    assert (result.verdict, flattered.report().comparison.corrected) == ("INCONCLUSIVE", None)
    assert "20 pairs of its sample were skipped" in result.reason
    assert flattered.sheet(20) == [row for n, row in enumerate(rows) if n % 6 < 2]


def test_copies_of_labelled_cases_do_not_make_a_sample_look_skipped(db):
    suite = new_suite(db, [f"Question {n % 60}" for n in range(180)])
    old = finished_run(db, suite, "x/old", ["Old"] * 180)
    new = finished_run(db, suite, "x/new", ["New"] * 180, baseline_id=old.id)
    rows = [row | {"score": 8} for row in sip_bench.export_labels(new.id)]
    sip_bench.import_labels(new.id, rows)
    assert reports.report(workspace(db), new.id).comparison.corrected.labels == 40


def test_chosen_rows_give_no_win_until_every_pair_is_labelled(db):
    pair = Pair(db, gain=0, bias=0)
    chosen = [{"id": f"case-{n}", "score": min(10, pair.people[n] + 3)} for n in range(CASES)]
    result = pair.store(chosen[:30])
    assert (result.verdict, pair.report().comparison.corrected) == ("INCONCLUSIVE", None)
    assert "only with labels that are no random sample" in result.reason
    agreed = labels.scored_trials(workspace(db), pair.baseline)
    sip_bench.import_labels(
        pair.baseline.id, [{"id": t.case_id, "score": t.score.value} for t in agreed]
    )
    assert pair.store(chosen).verdict == "DEPLOY"
    assert pair.report().comparison.corrected.labels == CASES


@pytest.mark.parametrize("last", ["baseline", "run"])
def test_once_every_pair_is_labelled_by_table_no_later_label_or_removal_gives_a_win(db, last):
    pair = Pair(db, gain=-1, bias=2)
    for run in sorted((pair.baseline, pair.run), key=lambda run: run is getattr(pair, last)):
        trials = labels.scored_trials(pair.ws, run)
        table = [{"id": t.case_id, "score": t.output.split()[-1]} for t in trials]
        sip_bench.import_labels(run.id, table, by="Amina")
    assert pair.report().verdict == "REJECT"
    assert pair.store([{"id": f"case-{n}", "score": 10} for n in range(CASES)]).verdict == "REJECT"
    for trial in labels.scored_trials(pair.ws, pair.run):
        labels.withdraw(pair.ws, pair.run, trial, "Amina")
    assert pair.report().verdict == "REJECT"


def test_a_table_gives_no_win_by_being_tuned_first_or_by_following_a_blind_sample(db):
    tuned, sampled = Pair(db, gain=0, bias=0), Pair(db, gain=0, bias=0, name="Copy", padding=" too")
    kinder = [{"id": f"case-{n}", "score": 10} for n in range(CASES)]
    tuned.store([{"id": f"case-{n}", "score": score} for n, score in enumerate(tuned.people)])
    tuned.store(kinder)
    sampled.store(sampled.sheet(20))
    sampled.store(kinder)
    for pair in (tuned, sampled):
        trials = labels.scored_trials(pair.ws, pair.baseline)
        table = [{"id": t.case_id, "score": t.score.value} for t in trials]
        sip_bench.import_labels(pair.baseline.id, table)
        assert pair.report().verdict in ("INCONCLUSIVE", "EQUIVALENT")


def test_a_variant_that_people_found_worse_does_not_win_with_fresh_answers_and_a_kinder_judge(db):
    pair = Pair(db, gain=-1, bias=0)
    assert pair.store(pair.sheet()).verdict == "REJECT"
    pair.judged = [10] * CASES
    [objection] = pair.report(pair.candidate("Newer")).comparison.objections
    assert "spoke against earlier answers of this variant" in objection.reason


def test_a_win_waits_for_a_sample_where_ten_labels_show_a_judge_no_better_than_chance(flattered):
    table = [{"id": f"case-{n}", "score": 6 + n // 2 % 2} for n in range(10)]
    assert flattered.store(table[:9]).verdict == "DEPLOY"
    result = flattered.store(table)
    assert result.verdict == "INCONCLUSIVE"
    assert "on 10 labels the judge does no better than chance" in result.reason


def test_labels_that_tuned_a_judge_neither_correct_its_verdict_nor_count_in_its_record(db):
    pair = Pair(db, gain=1, bias=0)
    pair.store(pair.sheet())
    sampling = pair.report().comparison.pairing.sampling
    tuning = [sampling.pairs[case].case.input_hash for case in sampling.order[:25]]
    stored.add_alignment(db, {"id": "a", "starting_rubric": "", "rubric": "Found."}, tuning)
    judge = pair.run.judge.model_copy(update={"rubric": "Found, and then edited."})
    metrics = [pair.run.metrics[0].model_copy(update={"judge": judge})]
    answers = [trial.output for trial in labels.scored_trials(workspace(db), pair.baseline)]
    scores = [int(answer.split()[-1]) for answer in answers]
    pair.baseline = finished_run(db, pair.suite, "acme/simba", answers, scores, metrics=metrics)
    report = pair.report(pair.candidate("New", metrics=metrics))
    assert (report.verdict, report.comparison.corrected) == ("INCONCLUSIVE", None)
    assert "tuned this judge" in report.comparison.objections[0].reason
    assert (report.results.judge_record.labels, report.comparison.next_step.cases) == (
        30,
        CASES - 40,
    )


def test_a_bad_row_is_named_and_nothing_is_stored(db, flattered):
    rows = flattered.sheet(2)
    for change, fault in [
        ({"score": 11}, 'has the score "11", which is not a number from 1 to 10'),
        ({"score": "inf"}, "not a number"),
        ({"score": "good"}, "not a number"),
        ({"item": "k123"}, 'has the item "k123", which was never given out'),
        ({"item": rows[0]["item"], "score": 1}, "gives another score than row 1"),
    ]:
        with pytest.raises(InputError, match=f"Row 4 of the labels.*{fault}"):
            flattered.store([*rows[:3], rows[3] | change])
    with pytest.raises(InputError, match=r'Row 1 .* the id "nope"'):
        flattered.store([{"id": "nope", "score": 5}])
    with pytest.raises(InputError, match='nothing under "score"'):
        flattered.store([row | {"score": float("nan")} for row in rows])
    assert "label" not in {k for k, n in suites.holdings(db, flattered.suite.id).items() if n}


def test_a_workbook_holds_no_formula_and_loads_when_filled_in_without_a_baseline(db):
    run = finished_run(db, new_suite(db, [HOSTILE, "b\x07"]), "x/m", ["=1+1", "Sawa"])
    sip_bench.export_labels(run.id, "sheet.xlsx")
    book = openpyxl.load_workbook("sheet.xlsx")
    assert not [cell for row in book.active for cell in row if cell.data_type == "f"]
    book.active["E2"], book.active["F2"] = 7.5, "Close"
    book.save("sheet.xlsx")
    table = sheets.read_sheet(File.read("sheet.xlsx"))
    assert sheets.store_sheet(workspace(db), run, table, "Amina") == (1, 1)
    [label] = filter(None, (trial.label for trial in labels.scored_trials(workspace(db), run)))
    assert (label.value, label.note, label.person, label.blind) == (7.5, "Close", "Amina", True)


def test_deleting_the_cases_that_people_disliked_does_not_help_a_candidate():
    people, judged = graded(np.random.default_rng(1), bias=0.6)
    baseline, candidate = labelled_runs(people, judged, (1, 10), "seed")(44)
    whole = compare(baseline, candidate)
    order = list(map(int, whole.pairing.sampling.order))
    _, interval = at_look(people, judged, (1, 10), order, 44)
    assert whole.decision.interval == pytest.approx(interval)
    errors = judged[1] - judged[0] - people[1] + people[0]
    worst = sorted(whole.pairing.sampling.labelled, key=lambda case: errors[int(case)])[-4:]

    def without_them(side):
        return replace(side, trials=[t for t in side.trials if t.case_id not in worst])

    pruned = compare(without_them(baseline), without_them(candidate))
    assert pruned.corrected.labels == 40
    assert pruned.decision.interval[0] < whole.decision.interval[0]
    baseline, candidate = labelled_runs(people, judged, (1, 10), "seed")(300)
    pruned = compare(without_them(baseline), without_them(candidate))
    assert len(pruned.pairing.sampling.look.skipped) == 4

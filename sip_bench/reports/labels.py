"""Precision, recall, F1 and the confusion table, for a pass/fail suite whose answers are labels."""

from collections.abc import Collection

from sip_bench.core.document import Table
from sip_bench.core.json_values import as_text
from sip_bench.core.records import GOAL, Json
from sip_bench.judges.words import labels_among, labels_picked
from sip_bench.reports.cells import number
from sip_bench.stats.confusion import Confusion
from sip_bench.verdicts.results import Results

_NO_LABEL = "(no label)"


def confusion_of(results: Results) -> Confusion | None:
    """None unless the suite is one of labels, and its judge only passes or fails."""
    scored = set(results.table.points[GOAL]) - {None}
    if not (scored and scored <= {*results.scale}):
        return None
    expected = {case: results.cases[case].truth.get("expected", []) for case in results.scores}
    if not (labels := labels_among([*expected.values()])):
        return None
    answers: list[tuple[str, str | None]] = []
    for trial in results.trials:
        [right] = expected[trial.case_id]
        if (points := trial.points(results.scale)) == results.scale[1]:
            answers.append((right, right))
        elif points is not None:
            given = label_in(as_text(trial.output or ""), labels)
            answers.append((right, None if given == right else given))
    return Confusion(answers)


def label_in(answer: str, labels: Collection[str]) -> str | None:
    """The one label that an answer picks, whatever its letter case."""
    spelled = {label.casefold(): label for label in labels}
    named = labels_picked(answer.casefold(), spelled)
    return spelled[named[0]] if len(named) == 1 else None


def fields(confusion: Confusion) -> Json:
    return {
        label: {
            "precision": confusion.precision(label),
            "recall": confusion.recall(label),
            "f1": confusion.f1(label),
            "answered": {
                given or _NO_LABEL: n
                for (due, given), n in confusion.counts.items()
                if due == label
            },
        }
        for label in confusion.labels
    }


def tables(confusion: Confusion, baseline: Confusion | None) -> list[Table]:
    def figures(of: Confusion, label: str) -> list[float | None]:
        if label not in of.labels:
            return [of.precision(label), None, None]
        return [of.precision(label), of.recall(label), of.f1(label)]

    sides = [confusion, *filter(None, [baseline])]
    header = ["Label", "Precision", "Recall", "F1"]
    if baseline:
        header += ["Baseline's precision", "Baseline's recall", "Baseline's F1"]
    rates = [
        [label, *(number(figure, ".1%") for side in sides for figure in figures(side, label))]
        for label in confusion.labels
    ]
    means = (number(figure, ".1%") for side in sides for figure in (None, None, side.macro_f1))
    rates.append(["Mean (macro F1)", *means])
    given = [*confusion.labels, None]
    counts = [[due, *(f"{confusion.counts[due, g]:,}" for g in given)] for due in confusion.labels]
    return [
        Table("Precision and recall", header, rates),
        Table("Confusion table", ["Expected ↓, answered →", *confusion.labels, _NO_LABEL], counts),
    ]

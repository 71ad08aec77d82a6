"""Precision, recall and the confusion table, for a pass/fail suite whose answers are labels."""

import re
from collections.abc import Collection

from sip_bench.core.document import Table
from sip_bench.core.json_values import as_text
from sip_bench.core.records import Json
from sip_bench.reports.cells import number
from sip_bench.stats.confusion import Confusion
from sip_bench.verdicts.results import Results

MOST_LABELS = 20
_LONGEST_LABEL = 60
_NO_LABEL = "(no label)"


def confusion_of(results: Results) -> Confusion | None:
    """None unless every case expects one of a few short answers, each about twice or more."""
    expected = {case: results.cases[case].expectation.expected for case in results.by_case}
    labels = {answers[0] for answers in expected.values() if answers}
    points = {trial.id: trial.points(results.scale) for trial in results.trials}
    if (
        any(len(answers) != 1 for answers in expected.values())
        or not 2 <= len(labels) <= min(MOST_LABELS, len(expected) / 2)
        or max(map(len, labels)) > _LONGEST_LABEL
        or not set(points.values()) <= {*results.scale, None}
        or set(points.values()) == {None}
    ):
        return None
    answers: list[tuple[str, str | None]] = []
    for trial in results.trials:
        [right] = expected[trial.case_id]
        if points[trial.id] == results.scale[1]:
            answers.append((right, right))
        elif points[trial.id] is not None:
            given = label_in(as_text(trial.output or ""), labels)
            answers.append((right, None if given == right else given))
    return Confusion(answers)


def label_in(answer: str, labels: Collection[str]) -> str | None:
    """The one label that it names. "not spam" does not also name "spam"."""
    spelled = {label.casefold(): label for label in labels}
    any_label = "|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
    named = set(re.findall(rf"(?<!\w)(?:{any_label})(?!\w)", answer.casefold()))
    return spelled[named.pop()] if len(named) == 1 else None


def fields(confusion: Confusion) -> Json:
    return {
        label: {
            "precision": confusion.precision(label),
            "recall": confusion.recall(label),
            "answered": {
                given or _NO_LABEL: n
                for (due, given), n in confusion.counts.items()
                if due == label
            },
        }
        for label in confusion.labels
    }


def tables(confusion: Confusion, baseline: Confusion | None) -> list[Table]:
    def figures(of: Confusion, label: str) -> list[str]:
        known = label in of.labels
        return [
            number(of.precision(label), ".1%"),
            number(of.recall(label) if known else None, ".1%"),
        ]

    sides = [confusion, *filter(None, [baseline])]
    header = ["Label", "Precision", "Recall", "Baseline's precision", "Baseline's recall"]
    rates = [
        [label, *(f for side in sides for f in figures(side, label))] for label in confusion.labels
    ]
    given = [*confusion.labels, None]
    counts = [[due, *(f"{confusion.counts[due, g]:,}" for g in given)] for due in confusion.labels]
    return [
        Table("Precision and recall", header[: len(rates[0])], rates),
        Table("Confusion table", ["Expected ↓, answered →", *confusion.labels, _NO_LABEL], counts),
    ]

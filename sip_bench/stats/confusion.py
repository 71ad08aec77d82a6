"""Which labels are mistaken for which."""

from collections import Counter
from collections.abc import Iterable


class Confusion:
    """From each answer's expected label and the one that it gave, or None if it gave none."""

    def __init__(self, answers: Iterable[tuple[str, str | None]]) -> None:
        self.counts = Counter(answers)
        self.labels = sorted({expected for expected, _ in self.counts})

    def precision(self, label: str) -> float | None:
        """The share that was right, of the answers that gave this label."""
        given = sum(n for (_, answer), n in self.counts.items() if answer == label)
        return self.counts[label, label] / given if given else None

    def recall(self, label: str) -> float:
        """The share that gave this label, of the answers that should have."""
        due = sum(n for (expected, _), n in self.counts.items() if expected == label)
        return self.counts[label, label] / due

    def f1(self, label: str) -> float:
        """The harmonic mean of precision and recall. It is 0 for a label that was never given."""
        precision, recall = self.precision(label) or 0, self.recall(label)
        return 2 * precision * recall / (precision + recall) if recall else 0.0

    @property
    def macro_f1(self) -> float:
        """The mean F1, in which a rare label weighs as much as a common one."""
        return sum(map(self.f1, self.labels)) / len(self.labels)

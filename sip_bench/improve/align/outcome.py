"""What came of a search for a rubric. Its figures are from labels that the search never saw."""

from sip_bench.core.document import Bullets, Document, Lead, Quote
from sip_bench.core.records import Json, JudgeRecord, Record, Suite
from sip_bench.core.text import count
from sip_bench.improve.search.outcome import bill
from sip_bench.reports.writers import write
from sip_bench.runs.workspace import Workspace
from sip_bench.store import labels


class Alignment(Record):
    id: str
    """The id of its job."""
    run_id: str
    judge: str
    starting_rubric: str
    rubric: str | None = None
    """The better rubric, if one was found."""
    before: JudgeRecord | None = None
    """How the starting rubric did on the unseen labels. None if no rewrite was worth testing."""
    after: JudgeRecord | None = None
    attempt: int = 1
    rewrites: int
    cut_short: bool
    calls: int
    cost_usd: float | None

    @property
    def reason(self) -> str:
        if not (self.before and self.after):
            return "Nothing better was found."
        old, new = self.before, self.after
        low, high = new.interval
        figures = (
            f"On {count(new.labels, 'label')} that the search never saw, it agrees with "
            f"people on pass or fail in {new.agreement:.0%} (95% interval {low:.0%} to "
            f"{high:.0%}), against {old.agreement:.0%} before. Its scores are "
            f"{new.mean_error:.2f} points from theirs, against {old.mean_error:.2f}."
        )
        if self.rubric:
            return f"A better rubric was found. {figures}"
        return f"Nothing better was found. The best rewrite did not beat chance. {figures}"

    @property
    def notes(self) -> list[str]:
        tries = f"{count(self.rewrites, 'rewrite')} tried."
        notes = bill(tries, self.cost_usd, self.calls, cut_short=self.cut_short)
        if self.attempt > 1 and self.after:
            notes.append(f"This is try {self.attempt} on these labels, so its test was stricter.")
        if self.rubric:
            notes.append(
                "The labels that tuned it will neither correct its verdicts nor count in its "
                "record, so a verdict may ask for more."
            )
        return notes

    def fields(self) -> Json:
        return self.model_dump() | {"found": bool(self.rubric), "reason": self.reason}

    def document(self) -> Document:
        rubric = [] if self.rubric is None else [Quote(self.rubric, "The new rubric")]
        return Document("", [Lead(self.reason), Bullets(self.notes), *rubric])

    def __str__(self) -> str:
        return write(self.document())

    __repr__ = __str__


def alignments(ws: Workspace, suite: Suite) -> list[Alignment]:
    """Return the searches on any of the suite's cases, oldest first."""
    return [Alignment(**content) for content in labels.alignments(ws.db, suite)]

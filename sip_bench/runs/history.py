"""A suite's runs at a glance, without loading any of their answers."""

from dataclasses import dataclass

from sip_bench.core.records import Counts, Json, Run, Suite, Verdict
from sip_bench.core.text import one_line
from sip_bench.runs.score_table import load_table
from sip_bench.store import calls, runs
from sip_bench.store.database import Database


@dataclass(frozen=True, kw_only=True)
class HistoryEntry:
    run: Run
    counts: Counts
    mean: float | None
    """None until nearly every case has a score: a mean of the first few would mislead.

    So would one of other cases than the rest had.
    """
    cost_usd: float | None
    is_baseline: bool
    verdict: Verdict | None = None
    """It is filled in only on request, since it takes the answers to work it out."""

    def fields(self) -> Json:
        run = self.run
        return {
            "run_id": run.id,
            "status": run.status,
            "verdict": self.verdict,
            "label": run.label,
            "suite_version": run.suite_version,
            "counts": dict(self.counts),
            "mean": self.mean,
            "cost_usd": self.cost_usd,
            "created_at": run.created_at.isoformat(),
        }

    def __str__(self) -> str:
        run, mark = self.run, " [baseline]" if self.is_baseline else ""
        mean = "–" if self.mean is None else f"{self.mean:.2f}"
        state = f"{run.status:9}  {self.verdict or '–':12}  mean {mean:5}"
        return f"{run.id}  {state}  {self.counts}  {one_line(run.label)}{mark}"


def history(db: Database, suite: Suite) -> list[HistoryEntry]:
    """Newest first."""
    entries = []
    for run in runs.newest_first(db, suite.id):
        table = load_table(db, run)
        entries.append(
            HistoryEntry(
                run=run,
                counts=table.counts,
                mean=None if run.partial or table.lacks_too_much() else table.mean,
                cost_usd=calls.cost_of(db, run.id),
                is_baseline=run.id == suite.baseline_id,
            )
        )
    return entries

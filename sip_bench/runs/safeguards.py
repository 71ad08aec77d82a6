"""Keeping a suite's guards and musts, so that no later run can do without them unasked."""

from collections.abc import Collection

from sip_bench.core.records import Metric, Role, Run, Safeguards
from sip_bench.store import suites
from sip_bench.store.database import Database


def in_force(db: Database, suite_id: str, baseline: Run | None) -> Safeguards:
    """Return the suite's own, with those of a baseline that comes from elsewhere."""
    own = suites.safeguards(db, suite_id)
    if baseline is None or baseline.suite_id == suite_id:
        return own
    theirs = {metric.name: metric for metric in baseline.metrics if _is_kept(metric)}
    metrics = theirs | {metric.name: metric for metric in own.metrics}
    return Safeguards(
        metrics=list(metrics.values()), allowances=baseline.allowances | own.allowances
    )


def _is_kept(metric: Metric) -> bool:
    return metric.role is not Role.GOAL and not metric.guards_field


def removed_by(kept: Safeguards, run: Run) -> list[str]:
    """Return the names of those that a run was told to do without."""
    held = {metric.name for metric in run.metrics} | run.allowances.keys()
    names = [*(metric.name for metric in kept.metrics), *kept.allowances]
    return [name for name in names if name not in held]


def keep(db: Database, run: Run, removed: Collection[str] = ()) -> None:
    """Add a run's guards and musts to its suite.

    A wider allowance, or a demand to save, is for that run alone until it becomes the baseline.
    """
    with db.transaction():
        remove(db, run.suite_id, removed)
        old = suites.safeguards(db, run.suite_id)
        metrics = {m.name: m for m in (*old.metrics, *run.metrics) if _is_kept(m)}
        allowances = {name: share for name, share in run.allowances.items() if share >= 0}
        new = Safeguards(metrics=list(metrics.values()), allowances=allowances | old.allowances)
        suites.set_safeguards(db, run.suite_id, new)


def adopt_allowances(db: Database, baseline: Run) -> None:
    with db.transaction():
        old = suites.safeguards(db, baseline.suite_id)
        allowances = {name: share for name, share in baseline.allowances.items() if share >= 0}
        new = old.model_copy(update={"allowances": old.allowances | allowances})
        suites.set_safeguards(db, baseline.suite_id, new)


def remove(db: Database, suite_id: str, names: Collection[str]) -> None:
    with db.transaction():
        old = suites.safeguards(db, suite_id)
        new = Safeguards(
            metrics=[metric for metric in old.metrics if metric.name not in names],
            allowances={name: share for name, share in old.allowances.items() if name not in names},
        )
        suites.set_safeguards(db, suite_id, new)

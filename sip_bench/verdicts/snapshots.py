"""A provider may serve another model under the same name, which moves scores by itself."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sip_bench.core.records import CallRole, Spend
from sip_bench.stats.paired import too_many_missing
from sip_bench.verdicts.results import Results

_ROLES = {
    CallRole.VARIANT: "the model",
    CallRole.USER: "the simulated user's model",
    CallRole.JUDGE: "the judge",
}
Served = dict[tuple[CallRole, str], Counter[str]]
"""By role and the name that was asked for, how many calls each snapshot served."""


class SnapshotChange(NamedTuple):
    role: CallRole
    model: str
    before: list[str]
    after: list[str]

    def __str__(self) -> str:
        before, after = " and ".join(self.before), " and ".join(self.after)
        return f"the provider changed {_ROLES[self.role]} {self.model} from {before} to {after}"


def served_in(spend: Iterable[Spend]) -> Served:
    found: Served = defaultdict(Counter)
    for part in spend:
        if part.served:
            found[part.role, part.model].update(part.served)
    return dict(found)


def changes_between(before: Served, after: Served) -> list[SnapshotChange]:
    """A few calls that another snapshot served, as a fallback does, are no change."""
    return [
        SnapshotChange(role, model, sorted(old), sorted(new))
        for (role, model), new in after.items()
        if role in _ROLES and (old := before.get((role, model)))
        if _much_is_unknown_to(old, new) or _much_is_unknown_to(new, old)
    ]


def snapshot_changes(baseline: Results, candidate: Results) -> list[SnapshotChange]:
    return changes_between(_as_compared(baseline, candidate), _as_compared(candidate, baseline))


def _as_compared(side: Results, other: Results) -> Served:
    """Where the other run judged all of this one's answers again, its judge's calls count."""
    served = served_in(side.spend)
    rescored = {trial.case_id for trial in other.rescored}
    shared = side.scores.keys() & other.scores.keys()
    if other.run.rescored_id == side.run.id and shared <= rescored:
        for (role, model), snapshots in served_in(other.spend).items():
            if role is CallRole.BASELINE_JUDGE:
                served[CallRole.JUDGE, model] = snapshots
    return served


def _much_is_unknown_to(one: Counter[str], other: Counter[str]) -> bool:
    unknown = sum(calls for snapshot, calls in other.items() if snapshot not in one)
    return too_many_missing(unknown, other.total() - unknown)

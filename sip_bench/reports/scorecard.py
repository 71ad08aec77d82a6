"""The scorecard in words and in rows: what a change saves, and each metric's finding."""

from sip_bench.core.document import Table
from sip_bench.core.records import CHECK_NAMES, GOAL, Role
from sip_bench.core.records.metrics import COST, LATENCY
from sip_bench.reports.cells import DASH
from sip_bench.stats.decision import Goal, Verdict
from sip_bench.stats.guards import Finding, State
from sip_bench.verdicts.comparison import Comparison
from sip_bench.verdicts.scorecard import Line, amount

_NO_SAVING = 0.005


def saving(comparison: Comparison) -> str:
    """Say in a clause what the change saves. Time counts only if it is more than chance."""
    cost, time = (comparison.scorecard.get(name) for name in (COST, LATENCY))
    ratio = cost and cost.finding.ratio
    saved = []
    if cost and ratio is not None and ratio < 1 - _NO_SAVING:
        before, after = (
            amount(COST, side) for side in (cost.finding.baseline, cost.finding.candidate)
        )
        saved.append(f"costs {1 - ratio:.0%} less ({after} a trial, against {before})")
    if time and time.finding.interval and time.finding.interval[1] < 0 and time.finding.ratio:
        saved.append(f"takes {1 - time.finding.ratio:.0%} less time")
    if cost and ratio is not None and ratio > 1 + _NO_SAVING:
        costlier = f"costs {ratio - 1:.0%} more"
        return f"it {saved[0]} but {costlier}" if saved else f"there is no saving, as it {costlier}"
    if saved:
        return f"it {' and '.join(saved)}"
    return "there is no saving" if cost else "no saving is known, as its cost is unknown"


def newly_failed_checks(comparison: Comparison) -> dict[str, list[str]]:
    """By name, the cases' own checks that the baseline passed and the candidate does not."""
    baseline, candidate = comparison.baseline, comparison.candidate
    found: dict[str, list[str]] = {}
    for case in comparison.pairs:
        if candidate.cases[case].checks:
            for name in candidate.failed_parts(case) - baseline.failed_parts(case):
                if name.removeprefix("not ").split()[0] in CHECK_NAMES:
                    found.setdefault(name, []).append(case)
    return dict(sorted(found.items()))


def table(comparison: Comparison) -> Table:
    goal, (before, after) = comparison.on_goal, comparison.summaries
    of_goal = Finding(
        state=State.SAFE,
        baseline=before.mean,
        candidate=after.mean,
        delta=goal.delta,
        interval=goal.interval,
    )
    met = "no worse" if goal.goal is Goal.NO_WORSE else "better"
    said = {Verdict.DEPLOY: met, Verdict.REJECT: "worse"}.get(goal.verdict, goal.verdict.lower())
    said = met if comparison.decision.verdict is Verdict.DEPLOY else said
    rows = [_row(GOAL, Role.GOAL, of_goal, said)]
    if comparison.corrected:
        # People labelled a sample only, so neither side has a mean on their scale.
        people = Finding(state=State.SAFE, delta=goal.delta, interval=goal.interval)
        judged = comparison.by_judge
        judge = Finding(state=State.SAFE, delta=judged.delta, interval=judged.interval)
        rows = [
            _row(f"{GOAL}, corrected by people", Role.GOAL, people, said),
            _row(f"{GOAL}, by the judge alone", DASH, judge, None),
        ]
    rows += [_row(name, "category", harm, harm.state) for name, harm in comparison.harms.items()]
    for name, line in sorted(comparison.scorecard.items(), key=lambda item: _urgency(item[1])):
        rows.append(_row(name, line.role or DASH, line.finding, line.role and line.finding.state))
    header = ["Metric", "Role", "Baseline", "Candidate", "Difference", "Interval", "Finding"]
    return Table("Scorecard", header, rows)


def _urgency(line: Line) -> int:
    order = (State.BLOCKS, State.UNCHECKED, State.SUSPECT, State.UNPROVEN, State.SAFE)
    return order.index(line.finding.state) if line.role else len(order)


def _row(name: str, role: str, found: Finding, said: str | None) -> list[str]:
    unit = "" if role == "category" else name

    def signed(value: float | None) -> str:
        return f"+{amount(unit, value)}" if value and value > 0 else amount(unit, value)

    sides = [amount(unit, found.baseline), amount(unit, found.candidate), signed(found.delta)]
    reach = " to ".join(map(signed, found.interval)) if found.interval else DASH
    return [name, str(role), *sides, reach, str(said or DASH)]

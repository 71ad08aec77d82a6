"""Each difference with its interval, drawn against zero and the margin."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from sip_bench.core.document import DASH, Badge, Interval, Picture, Tone
from sip_bench.core.durations import wait
from sip_bench.core.money import dollars
from sip_bench.core.records import Role
from sip_bench.core.records.metrics import COST, FAILURES, LATENCY
from sip_bench.core.text import count
from sip_bench.stats.decision import Decision, Verdict
from sip_bench.verdicts.comparison import Comparison
from sip_bench.verdicts.factors import main_effects

TONES: dict[Verdict | None, Tone] = {
    Verdict.DEPLOY: "good",
    Verdict.REJECT: "bad",
    Verdict.EQUIVALENT: "info",
    Verdict.BASELINE: "info",
    Verdict.INCONCLUSIVE: "unsure",
    Verdict.INCOMPLETE: "unsure",
    None: "plain",
}
_LEAST_SHARE = 0.2
"""The least reach of an axis of percentages, so that a small difference looks small."""
_STATES: dict[str, Tone] = {"safe": "good", "blocks": "bad"}


def verdict_badge(verdict: Verdict | None) -> Badge:
    return Badge(str(verdict or "No verdict"), TONES[verdict])


def picture(comparison: Comparison) -> Picture:
    """Draw the goal, the other metrics, and each category and dimension."""
    title, goal = "The difference in each metric and category", comparison.on_goal
    if goal.interval is None:
        return Picture(title, [])
    reach = _reach([goal, comparison.by_judge, *(part.decision for part in comparison.slices)])
    before, after = (summary.mean for summary in comparison.summaries)
    rows = [_points("Score", f"goal: {before:.2f} → {after:.2f}", goal, reach, _on_goal(goal))]
    if corrected := comparison.corrected:
        about = f"goal: {count(corrected.labels, 'labelled pair')}"
        rows = [
            _points("Score, corrected by people", about, goal, reach, _on_goal(goal)),
            _points("Score, by the judge alone", "", comparison.by_judge, reach, None),
        ]
    rows += [_metric(comparison, name) for name in comparison.scorecard]
    for part in comparison.slices:
        if part.kind == "category":
            harm = Badge("harmed", "bad") if part.name in comparison.harms else None
            row = _points(
                part.name, count(part.decision.paired, "case"), part.decision, reach, harm
            )
            rows.append(replace(row, is_category=True))
        else:
            name = part.name.replace("_", " ")
            rows.append(_points(name, "part of the score", part.decision, reach, None))
    return Picture(title, rows)


def rivals_picture(comparisons: Sequence[Comparison], titles: Sequence[str]) -> Picture:
    reach = _reach([comparison.decision for comparison in comparisons])
    rows = [
        _points(title, "", each.decision, reach, verdict_badge(each.decision.verdict))
        for each, title in zip(comparisons, titles, strict=True)
    ]
    return Picture("Each candidate against the baseline", rows)


def factors_picture(comparisons: Sequence[Comparison]) -> Picture:
    """Draw what each factor of a matrix did. It has no rows if the candidates form no matrix."""
    effects = main_effects(comparisons)
    reach = _reach([each.decision for each in effects]) if effects else 0
    rows = [
        _points(each.factor, f"{each.before} → {each.after}", each.decision, reach, None)
        for each in effects
    ]
    return Picture("What each factor did", rows)


def signed(decision: Decision, value: float) -> str:
    return format(value, "+z.3f" if decision.margin < 0.1 else "+z.2f")


def _on_goal(goal: Decision) -> Badge:
    words = {
        Verdict.DEPLOY: "no worse" if goal.bar else "better",
        Verdict.REJECT: "worse",
        Verdict.EQUIVALENT: "as good",
        Verdict.INCONCLUSIVE: "could be chance",
    }
    return Badge(words.get(goal.verdict, "incomplete"), TONES[goal.verdict])


def _points(name: str, about: str, of: Decision, reach: float, finding: Badge | None) -> Interval:
    delta_text, ends_text = _figures(of.delta, of.interval, partial(signed, of))
    return Interval(
        name=name,
        about=about,
        delta=of.delta,
        ends=of.interval,
        delta_text=delta_text,
        ends_text=ends_text,
        margin=of.margin,
        finding=finding,
        reach=reach,
    )


def _metric(comparison: Comparison, name: str) -> Interval:
    role, found, _ = comparison.scorecard[name]
    run = comparison.candidate.run
    spans = {m.name: m.judge.scale[1] - m.judge.scale[0] for m in run.metrics}
    amount: Callable[[float], str] = "{:.2f}".format
    change: Callable[[float], str] = "{:+z.2f}".format
    margin, unit, least = run.rule.margin * spans.get(name, 0), 1.0, 0.0
    if name in (COST, LATENCY) and name not in spans:
        amount = wait if name == LATENCY else lambda cost: dollars(1000 * cost)
        change, margin, unit = _percent, run.allowances.get(name, 0), found.baseline or 0
        least = _LEAST_SHARE
    elif name == FAILURES or role is Role.MUST:
        amount, change, least = _share, _percent, _LEAST_SHARE
        margin = run.rule.margin if name == FAILURES else 0
    delta = found.delta / unit if unit and found.delta is not None else None
    ends = (found.interval[0] / unit, found.interval[1] / unit) if unit and found.interval else None
    delta_text, ends_text = _figures(delta, ends, change)
    if name in (COST, LATENCY, FAILURES) and name not in spans:
        delta, ends = delta and -delta, ends and (-ends[1], -ends[0])
    sides = (found.baseline, found.candidate)
    both = " → ".join(DASH if side is None else amount(side) for side in sides)
    return Interval(
        name={COST: "Cost per 1,000", LATENCY: "Wait", FAILURES: "Failures"}.get(name, name),
        about=f"{role}: {both}" if role else both,
        delta=delta,
        ends=ends,
        delta_text=delta_text,
        ends_text=ends_text,
        margin=margin,
        finding=Badge(found.state, _STATES.get(found.state, "unsure")) if role else None,
        reach=max(*map(abs, ends or ()), 2 * margin, least),
    )


def _share(value: float) -> str:
    """One case in a thousand that breaks a must is not rounded away."""
    hidden = any(1e-9 < abs(value - end) < 0.01 for end in (0, 1))
    return format(value, "z.2%" if hidden else "z.0%")


def _percent(change: float) -> str:
    return f"+{_share(change)}" if change > 1e-9 else _share(change)


def _figures(
    delta: float | None, ends: tuple[float, float] | None, write: Callable[[float], str]
) -> tuple[str, str]:
    if delta is None or ends is None:
        return DASH, ""
    return write(delta), " to ".join(map(write, ends))


def _reach(decisions: Sequence[Decision]) -> float:
    ends = [abs(end) for each in decisions for end in each.interval or ()]
    return max([2 * decisions[0].margin, *ends])

"""For programs, and for use as a baseline later: `compare` reads it back whole."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial

from sip_bench.core.records import GOAL, Json, Role
from sip_bench.reports import labels, tables, traces, unreadable, wording
from sip_bench.reports.report import Report
from sip_bench.runs.result_files.our_reports import (
    FORMAT_NAME,
    FORMAT_VERSION,
    stored_fields,
    trial_fields,
)
from sip_bench.stats.decision import Decision
from sip_bench.verdicts.comparison import Comparison


def pieces(report: Report) -> Iterator[str]:
    """Write it in ASCII, so that no text in it can drive a terminal."""
    convert = partial(trial_fields, scale=report.results.scale)
    encode = json.JSONEncoder(allow_nan=False, default=convert).encode
    fields = _fields(report)
    lists = {"cases": fields.pop("cases"), "trials": map(report.whole, fields.pop("trials"))}
    yield encode(fields).removesuffix("}")
    for name, items in lists.items():
        yield f', "{name}": ['
        for place, item in enumerate(items):
            yield f", {encode(item)}" if place else encode(item)
        yield "]"
    yield "}\n"


def inner_pieces(report: Report) -> Iterator[str]:
    """Give a report as a value inside other JSON."""
    return (piece.rstrip("\n") for piece in pieces(report))


def list_field(name: str, reports: Sequence[Report]) -> Iterator[str]:
    """Give a further field of an object, whose value is a list of reports."""
    yield f', "{name}": ['
    for place, report in enumerate(reports):
        if place:
            yield ", "
        yield from inner_pieces(report)
    yield "]"


def _fields(report: Report) -> Json:
    run, results = report.run, report.results
    by_category = tables.category_means(results).items()
    return {
        "format": FORMAT_NAME,
        "format_version": FORMAT_VERSION,
        "run_id": run.id,
        "label": run.label,
        "commit": run.commit,
        "status": run.status,
        "verdict": report.verdict,
        "reason": wording.headline(report),
        "notes": wording.caveats(report),
        "counts": dict(results.counts),
        **asdict(report.summary),
        "cost_usd": results.cost_usd,
        "bill": results.job and results.job.bill_fields(),
        "metrics": {
            name: {"role": results.roles[name], "mean": mean}
            for name, mean in tables.metric_means(results).items()
        },
        "served_models": results.served_models,
        "try_out": run.try_out,
        "confirms": run.confirms,
        "held_out_uses": results.held_out_uses,
        "labels": (confusion := labels.confusion_of(results)) and labels.fields(confusion),
        "macro_f1": confusion and confusion.macro_f1,
        "unreadable": unreadable.count(results),
        **report.section.fields,
        **traces.run_fields(results),
        "by_category": {
            name: {"cases": cases, "mean": mean} for name, (cases, mean) in by_category
        },
        "comparison": report.comparison and comparison_fields(report),
        **stored_fields(results),
    }


def _metrics(comparison: Comparison) -> Json:
    others = {
        name: {"role": line.role, **asdict(line.finding), "ratio": line.finding.ratio}
        | ({} if line.role else {"state": None})
        for name, line in comparison.scorecard.items()
    }
    return {GOAL: {"role": Role.GOAL, **_tested(comparison.decision)}} | others


def _tested(decision: Decision) -> Json:
    return {name: getattr(decision, name) for name in ("delta", "interval", "p_value")}


def _corrected(comparison: Comparison) -> Json | None:
    if (found := comparison.corrected) is None:
        return None
    decision = found.decision
    return {"delta": decision.delta, "interval": decision.interval, "labels": found.labels}


def comparison_fields(report: Report) -> Json:
    comparison = report.comparison
    assert comparison
    own = comparison.without_model_written
    regressions, improvements = comparison.moved
    more, cost = comparison.more_needed or (None, None)
    sides = (comparison.baseline, comparison.candidate)
    before, after = (
        {"run_id": side.run.id, "label": side.run.label, "counts": dict(side.counts), **asdict(of)}
        for side, of in zip(sides, comparison.summaries, strict=True)
    )
    decision = asdict(comparison.decision)
    decision["lopsided"] = decision.pop("skewed")
    return {
        **decision,
        "reason": wording.headline(report),
        "cautions": [{"kind": k, "text": text} for k, text in wording.cautions(comparison).items()],
        "attempt": comparison.rule.attempt,
        "corrected": _corrected(comparison),
        "by_judge": _tested(comparison.by_judge),
        "next_step": comparison.next_step and asdict(comparison.next_step),
        "metrics": _metrics(comparison),
        "harmed_categories": {name: asdict(harm) for name, harm in comparison.harms.items()},
        "without_model_written": own and {"verdict": own.verdict, **_tested(own)},
        "added": comparison.added,
        "left_out": {case: why.name.lower() for case, why in comparison.left_out.items()},
        **comparison.effects,
        "more_units_needed": more,
        "cost_to_settle_usd": cost,
        "regressions": regressions,
        "improvements": improvements,
        "baseline": before,
        "candidate": after,
        "changes": comparison.changes and [asdict(change) for change in comparison.changes],
        "traces": traces.comparison_fields(comparison),
        "slices": [
            {"kind": tables.slice_kind(report, part), "name": part.name}
            | {name: getattr(part.decision, name) for name in ("paired", "delta", "interval")}
            for part in comparison.slices
        ],
    }

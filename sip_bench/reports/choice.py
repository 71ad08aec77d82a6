"""The choice among models, as a sentence, a table and JSON."""

import math

from sip_bench.core.document import Badge, Cell, Table, Tone
from sip_bench.core.durations import wait
from sip_bench.core.money import dollars
from sip_bench.core.records import Json, Role
from sip_bench.core.text import count, one_line
from sip_bench.reports.cells import DASH, number
from sip_bench.stats.summary import mean
from sip_bench.verdicts.choice import Choice, Contender, Standing
from sip_bench.verdicts.unseen import blind_metrics

_HEADER = ["Model", "Standing", "Score", "95% interval", "Guards", "Per 1,000 cases"]
_TONES: dict[Standing, Tone] = {
    Standing.NO_WORSE: "info",
    Standing.UNSETTLED: "unsure",
    Standing.WORSE: "bad",
    Standing.BLOCKED: "bad",
    Standing.UNFINISHED: "plain",
}


def sentence(choice: Choice) -> str:
    best, chosen, hopeful = choice.best, choice.chosen, choice.cheapest(Standing.UNSETTLED)
    if best is None:
        return "Every model is unfinished or blocked, so there is none to choose."
    if chosen is None:
        said = f"{_name(best)} leads, but no model is shown to be as good as each of the others"
        said += f": {_to_settle(hopeful or best)}."
    else:
        said = f"Choose {_name(chosen)}: {_why(choice, chosen, best)}."
        if hopeful and hopeful.price < chosen.price:
            said += f" {_name(hopeful)} costs less and may be as good: {_to_settle(hopeful)}."
    if (top := choice.contenders[0]) is not best:
        said += f" {_name(top)} scores higher, but is {standing(choice, top)}."
    for each in choice.contenders:
        for must, failing in each.must_failures.items():
            if failing and each.standing is Standing.NO_WORSE:
                said += f" {_name(each)} fails {must} on {count(failing, 'case')}."
    if left_out := [_name(c) for c in choice.contenders if c.standing is Standing.UNFINISHED]:
        said += f" Left out as unfinished: {', '.join(left_out)}."
    return said


def method(choice: Choice) -> str:
    ranked = [each for each in choice.contenders if each.mean is not None]
    run = choice.contenders[0].results.run
    margin = run.rule.margin * (run.judge.scale[1] - run.judge.scale[0])
    return (
        f"The figures are of the {count(choice.cases, 'case')} that every finished run scored. "
        f"No worse means shown to lie within {margin:g} points of each other model, case by case. "
        f"The test is stricter the more models there are, here {len(ranked)}. "
        "The cost is that of a model's own calls, without the judge's."
    )


def table(choice: Choice) -> Table:
    rows: list[list[Cell]] = [
        [
            _name(each),
            standing(choice, each),
            number(each.mean),
            " to ".join(map(number, each.interval)) if each.interval else DASH,
            _guards(each),
            *(
                [DASH] * 3
                if each.mean is None
                else [dollars(each.cost_per_thousand), wait(each.median_ms), wait(each.p95_ms)]
            ),
        ]
        for each in choice.contenders
    ]
    return Table("", [*_HEADER, "Median wait", "p95 wait"], rows)


def standing(choice: Choice, one: Contender) -> Badge:
    if one is choice.chosen:
        return Badge("the choice", "good")
    if one.standing is Standing.BLOCKED:
        return Badge(f"blocked by {', '.join(one.blocked_by)}", "bad")
    if one is choice.best:
        return Badge("the best", "info")
    return Badge(one.standing, _TONES[one.standing])


def fields(choice: Choice) -> Json:
    best, chosen = (c and _model(c) for c in (choice.best, choice.chosen))
    figures = ("standing", "mean", "interval", "blocked_by", "median_ms", "p95_ms")
    ranking = [
        {"model": _model(each), "run_id": each.results.run.id}
        | {name: getattr(each, name) for name in figures}
        | {"cost_per_1000_cases_usd": each.cost_per_thousand}
        for each in choice.contenders
    ]
    return {"choice": chosen, "best": best, "reason": sentence(choice), "ranking": ranking}


def _model(one: Contender) -> str:
    return one.results.run.variant.model or one.results.run.label


def _name(one: Contender) -> str:
    return one_line(one.results.run.label)


def _why(choice: Choice, chosen: Contender, best: Contender) -> str:
    if chosen is not best:
        return f"it is no worse than the best, {_name(best)}, and {_saving(chosen, best)}"
    runner_up = next((c for c in choice.contenders if c is not best and c.mean is not None), None)
    if runner_up and best.price < runner_up.price < math.inf:
        return f"it leads, and {_saving(best, runner_up)} on {_name(runner_up)}"
    if any(each.price < best.price for each in choice.contenders):
        return "it leads, and no cheaper model is shown to be as good"
    return "it leads, though its cost is unknown" if best.cost_per_thousand is None else "it leads"


def _saving(chosen: Contender, other: Contender) -> str:
    if chosen.cost_per_thousand is None:
        return "its cost is unknown"
    if not chosen.price < other.price < math.inf:
        return f"costs {dollars(chosen.cost_per_thousand)} per 1,000 cases"
    saved = other.price - chosen.price
    share = min(saved / other.price, 0.99 if chosen.price else 1)
    return f"saves {dollars(saved)} per 1,000 cases ({share:.0%})"


def _to_settle(one: Contender) -> str:
    harder = "it takes harder cases, a stricter judge or fewer missing scores to settle it"
    return str(one.next_step or harder)


def _guards(one: Contender) -> str:
    results, blind = one.results, blind_metrics(one.results)
    said = {name: f"fails {n:,}" if n else "holds" for name, n in one.must_failures.items()}
    for guard in (metric.name for metric in results.run.metrics if metric.role is Role.GUARD):
        said[guard] = number(mean(results.values(guard)))
    said |= {name: "not seen" for name in said if name in blind and not one.must_failures.get(name)}
    parts = [f"{name}: {state}" for name, state in said.items()]
    if (failed := results.counts.failed) or not parts:
        parts.append(count(failed, "failure"))
    return "; ".join(parts)

"""Runs made by hand, for the rules of the verdict."""

from dataclasses import replace

from tests.benchmarks.simulated_runs import run_of
from tests.benchmarks.teams import by_id

LOW, HIGH = [4, 5] * 15, [6, 7] * 15


def side(scores, **columns):
    """Each further column is a list with a value for each case."""
    return run_of(by_id(scores), **{name: by_id(values) for name, values in columns.items()})


def changed(results, **fields):
    return replace(results, run=results.run.model_copy(update=fields))


def with_variant(results, **fields):
    return changed(results, variant=results.run.variant.model_copy(update=fields))


def with_cases(results, **columns):
    """Each column is a function from a case's place to a field's value."""
    cases = {
        case.id: case.model_copy(update={name: make(n) for name, make in columns.items()})
        for n, case in enumerate(results.cases.values())
    }
    return replace(results, cases=cases)


def priced(results, cost, wait=1):
    update = {"cost_usd": cost, "latency_ms": wait}
    return replace(results, trials=[trial.model_copy(update=update) for trial in results.trials])

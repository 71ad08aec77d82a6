"""From what a person wrote for a guard or a must, to the metric that it stands for."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sip_bench.core.errors import InputError
from sip_bench.core.records import GOAL, Judge, Metric, Role, Safeguards
from sip_bench.core.records.metrics import COST, LATENCY
from sip_bench.runs.metrics import parse_metric
from sip_bench.runs.options import RunOptions
from sip_bench.runs.workspace import Workspace
from sip_bench.suites.domain import Domain
from sip_bench.verdicts.results import Results

ALLOWANCE = 0.2
NONE = "none"
"""In place of a guard or a must: remove all of the suite's."""
_SPENDING = re.compile(rf"({COST}|{LATENCY})(?::\s*(.*))?")


def choose_guards(
    ws: Workspace, domain: Domain, options: RunOptions, goal: Judge, kept: Safeguards
) -> list[Metric]:
    """Return the guards and musts that are kept, and those that are asked for."""
    written = {Role.GUARD: options.guards, Role.MUST: options.musts}
    inherited = {
        metric.name: metric.model_copy(update={"judge": goal}) if metric.part else metric
        for metric in kept.metrics
        if NONE not in written[metric.role]
    }
    asked: dict[str, Metric] = {}
    for role, each in written.items():
        for text in each:
            if text == NONE or (role is Role.GUARD and _SPENDING.fullmatch(text)):
                continue
            metric = _beside_musts(parse_metric(ws, domain, role, text, goal), inherited)
            if asked.setdefault(metric.name, metric) != metric:
                raise InputError(f'Two metrics are named "{metric.name}". Write NAME= before each.')
    for name, metric in inherited.items():
        if name not in asked and metric.judge.in_process and not metric.part:
            raise InputError(
                f'The suite\'s {metric.role} "{name}" was handed to evaluate(). Give it again, '
                f'or give "{NONE}" as a {metric.role} to remove it.'
            )
    return list((inherited | asked).values())


def _beside_musts(metric: Metric, inherited: Mapping[str, Metric]) -> Metric:
    """Rename a metric that would take a must's place, so that the must still binds."""
    name, number = metric.name, 1
    while (old := inherited.get(name)) and old.role is Role.MUST and not _same(old, metric):
        number += 1
        name = f"{metric.name} ({number})"
    return metric.model_copy(update={"name": name})


def _same(one: Metric, other: Metric) -> bool:
    if one.role is not other.role or one.part != other.part:
        return False
    return bool(one.part) or one.judge.name == other.judge.name


def choose_allowances(guards: Sequence[str], kept: Mapping[str, float]) -> dict[str, float]:
    """Those that are asked for replace those that are kept. Of two asked, the tighter holds."""
    asked: dict[str, float] = {}
    for found in filter(None, map(_SPENDING.fullmatch, guards)):
        share = ALLOWANCE if found[2] is None else _share(found[1], found[2])
        asked[found[1]] = min(share, asked.get(found[1], share))
    return asked if NONE in guards else {**kept, **asked}


def held_to(results: Results, guards: Sequence[str], musts: Sequence[str]) -> Results:
    """With scores that it already has as guards and musts, for a comparison that makes no calls."""
    run = results.run
    roles = {name: Role.GUARD for name in guards if not _SPENDING.fullmatch(name)}
    metrics = {metric.name: metric for metric in run.metrics}
    for name, role in (roles | dict.fromkeys(musts, Role.MUST)).items():
        if name == GOAL or name not in results.roles:
            others = ", ".join(results.roles.keys() - {GOAL}) or "none"
            raise InputError(f'{results.name} has no score "{name}" beside its goal, but {others}.')
        metric = metrics.get(name, Metric(name=name, judge=run.judge, part=name))
        metrics[name] = metric.model_copy(update={"role": role})
    update = {
        "metrics": list(metrics.values()),
        "allowances": choose_allowances(guards, run.allowances),
    }
    return replace(results, run=run.model_copy(update=update))


def _share(name: str, written: str) -> float:
    try:
        share = float(written.removesuffix("%")) / 100
    except ValueError:
        share = math.nan
    if not (written.endswith("%") and -1 < share < math.inf):
        raise InputError(f'Write how much {name} may rise as {name}:20%, not as "{written}".')
    return share

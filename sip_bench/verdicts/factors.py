"""What each factor of a matrix did: its main effect, as in a factorial design."""

from collections.abc import Sequence
from itertools import combinations, product
from statistics import fmean
from typing import NamedTuple

from sip_bench.core.json_values import as_text
from sip_bench.core.records import Variant
from sip_bench.core.records.model_settings import ModelSettings
from sip_bench.core.text import trim
from sip_bench.stats.decision import Decision, decide
from sip_bench.stats.paired import measure
from sip_bench.verdicts.comparison import Comparison
from sip_bench.verdicts.differences import prompt_title

_FEWEST_PAIRS = 2
_CHOSEN = {*ModelSettings.model_fields, "target", "tools", "tools_column", "max_steps"}


class Effect(NamedTuple):
    """The change from a factor's first level to another, with all else the same."""

    factor: str
    before: str
    after: str
    decision: Decision


class _Cell(NamedTuple):
    variant: Variant
    levels: dict[str, str]
    scores: dict[str, float]


def main_effects(comparisons: Sequence[Comparison]) -> list[Effect]:
    """Each is averaged over the levels of the other factors. With no matrix there are none."""
    usable = [each for each in comparisons if each.pairs and not each.candidate.resumable]
    if not usable:
        return []
    first = usable[0]
    cells = [_cell(each.candidate.run.variant, each, 1) for each in usable]
    baseline = _cell(first.baseline.run.variant, max(usable, key=lambda c: len(c.pairs)), 0)
    if all(cell.levels != baseline.levels for cell in cells):
        cells.insert(0, baseline)
    effects = []
    for factor in dict.fromkeys(name for cell in cells for name in cell.levels):
        values = list(dict.fromkeys(cell.levels.get(factor) for cell in cells))
        for old, new in combinations(values, 2):
            pairs = [
                (before, after)
                for before, after in product(cells, repeat=2)
                if (before.levels.get(factor), after.levels.get(factor)) == (old, new)
                and before.levels | {factor: ""} == after.levels | {factor: ""}
            ]
            if len(pairs) >= _FEWEST_PAIRS and (decision := _effect(pairs, first)):
                names = [_name(cell, factor, values) for cell in pairs[0]]
                effects.append(Effect(factor, names[0], names[1], decision))
    return _from_first_levels(effects)


def _cell(variant: Variant, comparison: Comparison, side: int) -> _Cell:
    """Its levels are what a person chose. An address and a target's options follow from those."""
    chosen = variant.model_dump(include=_CHOSEN, exclude_defaults=True)
    levels = {name.replace("_", " ").capitalize(): as_text(value) for name, value in chosen.items()}
    levels |= {prompt_title(name): prompt.text for name, prompt in variant.prompts.items()}
    return _Cell(variant, levels, {case: both[side] for case, both in comparison.pairs.items()})


def _name(cell: _Cell, factor: str, values: list[str | None]) -> str:
    for name, prompt in cell.variant.prompts.items():
        if prompt_title(name) == factor:
            number = f"text {values.index(prompt.text) + 1}"
            return prompt.file or (f"version {prompt.version}" if prompt.version else number)
    return trim(cell.levels.get(factor, "none"), 60)


def _effect(pairs: Sequence[tuple[_Cell, _Cell]], like: Comparison) -> Decision | None:
    """Each case's scores are averaged first, so that a case still counts once."""
    cases = [
        c for c in pairs[0][0].scores if all(c in cell.scores for pair in pairs for cell in pair)
    ]
    if not cases:
        return None
    before, after = (
        {case: fmean(cell.scores[case] for cell in side) for case in cases}
        for side in zip(*pairs, strict=True)
    )
    difference = measure(before, after, like.candidate.scale, like.clusters)
    return decide(difference, margin=like.decision.margin)


def _from_first_levels(effects: Sequence[Effect]) -> list[Effect]:
    """The others follow from these. A level that only the baseline has can be no first one."""
    firsts = {each.factor: each.before for each in reversed(effects)}
    return [each for each in effects if each.before == firsts[each.factor]]

"""What each factor of a matrix did: its main effect, as in a factorial design."""

from collections.abc import Sequence
from itertools import product
from statistics import fmean
from typing import NamedTuple

from sip_bench.core.json_values import as_text
from sip_bench.core.records import Variant
from sip_bench.stats.decision import Decision, Verdict, decide
from sip_bench.stats.paired import measure
from sip_bench.verdicts.comparison import Comparison
from sip_bench.verdicts.differences import prompt_title

_FEWEST_PAIRS = 2


class Effect(NamedTuple):
    """The change from a factor's first level to another, with all else the same."""

    factor: str
    before: str
    after: str
    pairs: int
    """How many pairs of candidates differ in this alone."""
    decision: Decision


def main_effects(comparisons: Sequence[Comparison]) -> list[Effect]:
    """Each is averaged over the levels of the other factors. With no matrix there are none."""
    finished = [each for each in comparisons if each.decision.verdict is not Verdict.INCOMPLETE]
    cells = [(_levels(each.candidate.run.variant), each) for each in finished]
    effects = []
    for factor in dict.fromkeys(name for levels, _ in cells for name in levels):
        first, *others = values = list(dict.fromkeys(levels.get(factor) for levels, _ in cells))
        for value in others:
            pairs = [
                (before, after)
                for (old, before), (new, after) in product(cells, repeat=2)
                if (old.get(factor), new.get(factor)) == (first, value)
                and old | {factor: ""} == new | {factor: ""}
            ]
            if len(pairs) >= _FEWEST_PAIRS and (decision := _effect(pairs)):
                names = [_name(side, factor, values) for side in pairs[0]]
                effects.append(Effect(factor, names[0], names[1], len(pairs), decision))
    return effects


def _levels(variant: Variant) -> dict[str, str]:
    """What a person chose. The address and a target's own options follow from the model."""
    chosen = variant.model_copy(update={"endpoint": None, "options": {}}).settings()
    levels = {name.replace("_", " ").capitalize(): as_text(value) for name, value in chosen.items()}
    return levels | {prompt_title(name): prompt.text for name, prompt in variant.prompts.items()}


def _name(side: Comparison, factor: str, values: list[str | None]) -> str:
    variant = side.candidate.run.variant
    for name, prompt in variant.prompts.items():
        if prompt_title(name) == factor:
            return prompt.file or f"text {values.index(prompt.text) + 1}"
    return _levels(variant).get(factor, "none")


def _effect(pairs: Sequence[tuple[Comparison, Comparison]]) -> Decision | None:
    """Each case's scores are averaged first, so that a case still counts once."""
    first = pairs[0][0]
    cases = [c for c in first.pairs if all(c in side.pairs for pair in pairs for side in pair)]
    if not cases:
        return None
    before, after = (
        {case: fmean(each.pairs[case][1] for each in side) for case in cases}
        for side in zip(*pairs, strict=True)
    )
    difference = measure(before, after, first.candidate.scale, first.clusters)
    return decide(difference, margin=first.decision.margin)

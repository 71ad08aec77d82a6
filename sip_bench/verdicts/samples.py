"""Which of a comparison's answers people are to label, in what order, and how far they have got."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple, Self

from sip_bench.core.records import CaseSummary, Label, Sample, Scale, Trial
from sip_bench.core.records.transcripts import tool_calls_in
from sip_bench.core.text import fingerprint
from sip_bench.stats.prediction_powered import MOST_SKIPPED, Look, latest_look, planned_looks
from sip_bench.verdicts.results import Results

_MOST_LOST = 0.05


class AnswerPair(NamedTuple):
    """Each side's first answer to a case. A run with no baseline has only its own."""

    id: str
    case: CaseSummary
    sides: dict[str, Trial]
    """By the answer's key, with the baseline's first."""

    @property
    def answers(self) -> dict[str, Trial]:
        """The sides that can be labelled. A failed trial has the lowest score already."""
        return {key: trial for key, trial in self.sides.items() if trial.score}

    def judged(self, scale: Scale) -> tuple[float, float]:
        """Return the judge's own scores of the baseline and the candidate."""
        scores = [t.score.value if t.score else scale[0] for t in self.sides.values()]
        return scores[0], scores[-1]


@dataclass(frozen=True, kw_only=True, eq=False)
class Sampling:
    pairs: dict[str, AnswerPair]
    """By case, where the two answers differ."""
    unchanged: list[str]
    """The cases with one answer on both sides, which need no label."""
    samples: Sequence[Sample]
    """All that were drawn on these cases, for whatever comparison."""
    tuned_on: frozenset[str]
    scale: Scale

    @classmethod
    def of(cls, sides: Sequence[Results], cases: Iterable[str]) -> Self:
        """The last side is the candidate."""
        candidate, copies = sides[-1], Counter[str]()
        pairs, unchanged = {}, []
        for case_id in cases:
            case = candidate.cases[case_id]
            trials = [trial for side in sides if (trial := _first_answer(side, case_id))]
            if len(trials) < len(sides):
                continue
            keyed = {_key(case, trial): trial for trial in trials}
            if len(keyed) < len(sides) or not any(trial.score for trial in trials):
                unchanged.append(case_id)
                continue
            copies[content := "".join(sorted(keyed))] += 1
            pair_id = fingerprint(content, copies[content])[:16]
            pairs[case_id] = AnswerPair(pair_id, case, keyed)
        samples = {sample.id: sample for side in sides for sample in side.samples}
        return cls(
            pairs=pairs,
            unchanged=unchanged,
            samples=list(samples.values()),
            tuned_on=candidate.tuned_on,
            scale=candidate.scale,
        )

    @cached_property
    def of_these_answers(self) -> list[Sample]:
        """Judging again, replaying or copying a suite leaves the answers, and so the sample."""
        return [s for s in self.samples if len(self._ids & set(s.pairs)) > len(self._ids) / 2]

    @cached_property
    def sample(self) -> Sample | None:
        """The sample in use. One whose pairs have changed much would no longer be random."""

        def is_intact(sample: Sample) -> bool:
            lost = set(sample.pairs) - self._ids
            of_tested = len(lost & set(sample.tested)) <= MOST_SKIPPED * len(sample.tested)
            return of_tested and len(lost) <= _MOST_LOST * len(sample.pairs)

        return next(filter(is_intact, self.of_these_answers), None)

    @cached_property
    def order(self) -> list[str]:
        """The cases in the sample's random order, without those whose labels tuned the judge."""
        cases = (c for c, pair in self.pairs.items() if pair.case.input_hash not in self.tuned_on)
        return sorted(cases, key=lambda case: self._lot(self.pairs[case].id))

    @cached_property
    def marked(self) -> dict[str, Label | None]:
        """The latest blind label of each answer, or None where it was skipped."""
        return {mark.answer: mark.label for mark in self.sample.marks} if self.sample else {}

    @cached_property
    def labelled(self) -> dict[str, dict[str, Label]]:
        """By case and answer, the labels of whole pairs. Those that were tested stand."""
        tested = self.sample.tested if self.sample else {}
        found = {}
        for case in self.order:
            pair = self.pairs[case]
            given = {key: label for key in pair.answers if (label := self.marked.get(key))}
            if pair.id in tested or len(given) == len(pair.answers):
                found[case] = tested.get(pair.id, given)
        # A copy shares its labels at once. Counting it before its turn would skip those between.
        originals = set({frozenset(self.pairs[c].sides): c for c in reversed(found)}.values())
        reached = max((n for n, case in enumerate(self.order) if case in originals), default=0)
        in_turn = [*self.order[:reached], *takewhile(found.__contains__, self.order[reached:])]
        return {case: found[case] for case in in_turn if case in found}

    @cached_property
    def look(self) -> Look | None:
        """A pair that was deleted or edited may have been disliked, so it counts as skipped."""
        look = latest_look(self.order, self.labelled)
        if not (look and self.sample):
            return None
        is_last = len(look.labelled) == len(self.order)
        reach = 1 if is_last else self._lot(self.pairs[look.labelled[-1]].id)
        lost = [each for each, lot in self._lots.items() if lot < reach and each not in self._ids]
        return replace(look, skipped=[*look.skipped, *lost])

    @property
    def relabelled(self) -> int:
        """How many answers now have another label than the one that they were tested on."""
        return sum(
            (now := self.pairs[case].sides[key].label) is not None
            and now.value != label.on(now.scale)
            for case, labels in self.labelled.items()
            for key, label in labels.items()
        )

    @property
    def next_look(self) -> int | None:
        """The number of labelled pairs at which the verdict is next tested."""
        return min(
            (n for n in planned_looks(len(self.order)) if n > len(self.labelled)), default=None
        )

    @cached_property
    def _ids(self) -> set[str]:
        return {pair.id for pair in self.pairs.values()}

    @cached_property
    def _lots(self) -> dict[str, float]:
        """Each pair's place in the sample, from 0 to 1."""
        drawn = self.sample.pairs if self.sample else []
        return {pair_id: place / len(drawn) for place, pair_id in enumerate(drawn)}

    def _lot(self, pair_id: str) -> float:
        """A pair that was added since the draw gets a random place, by its id, which is a hash."""
        return self._lots.get(pair_id, int(pair_id, 16) / 16 ** len(pair_id))


def _first_answer(results: Results, case_id: str) -> Trial | None:
    trials = results.by_case.get(case_id, [])
    return next((trial for trial in trials if trial.points(results.scale) is not None), None)


def _key(case: CaseSummary, trial: Trial) -> str:
    if trial.score is None:
        return fingerprint(case.input_hash, case.truth)[:16]
    calls = [str(call) for call, _ in tool_calls_in(trial.transcript)]
    return fingerprint(case.input_hash, case.truth, trial.output, calls)[:16]

"""The search itself: gepa chooses what to try next, and our runs and judges say how it went."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any, Protocol

from sip_bench.core.records import Json, Record
from sip_bench.improve.evidence import evidence
from sip_bench.improve.search.limits import OutOfRoom
from sip_bench.improve.search.split import Split
from sip_bench.prompts import templates
from sip_bench.suites.domain import Domain
from sip_bench.verdicts.comparison import compare
from sip_bench.verdicts.results import Results

Texts = dict[str, str]
"""The text of each prompt, by name."""

CASES_PER_ROUND = 6
MOST_ROUNDS = 40
PATIENCE = 12
"""The search ends after so many rewrites in a row that give no new best."""
_TEXT_BYTES = 1500
_SETBACKS_TOLD = 3


class Candidate(Record):
    texts: Texts
    mean: float
    """Its mean on the cases that it was chosen by, which is therefore too high."""
    blocked_by: list[str] = []


class Workbench(Protocol):
    """The steps that cost money. Either call may raise `OutOfRoom`."""

    def run(self, texts: Texts, case_ids: list[str]) -> Results: ...
    def rewrite(self, text: str, cases: list[Json], setbacks: list[str]) -> str | None: ...


def optimize(
    bench: Workbench, domain: Domain, start: Texts, split: Split, seed: int
) -> list[Candidate]:
    """Return the candidates scored in full, the start first. Equal replies give equal searches."""
    from gepa import api as gepa

    adapter = _Adapter(bench, domain, split)
    with suppress(OutOfRoom):
        gepa.optimize(
            seed_candidate=start,
            trainset=split.feedback,
            valset=split.scoring,
            adapter=adapter,  # type: ignore[arg-type]
            reflection_minibatch_size=min(CASES_PER_ROUND, len(split.feedback)),
            stop_callbacks=adapter.has_ended,  # type: ignore[arg-type]
            logger=adapter,
            seed=seed,
        )
    return adapter.candidates


def best_of(candidates: Sequence[Candidate]) -> Candidate | None:
    """Return the earliest of the best candidates, or None if nothing beat the start."""
    allowed = [each for each in candidates if not each.blocked_by]
    best = max(allowed, key=lambda each: round(each.mean, 9), default=None)
    return None if best is None or best is candidates[0] else best


class _Adapter:
    def __init__(self, bench: Workbench, domain: Domain, split: Split) -> None:
        self._bench, self._domain, self._split = bench, domain, split
        self.candidates: list[Candidate] = []
        self._start: Results | None = None
        self._latest: dict[tuple[str, str], Results] = {}
        """The run that holds each candidate's answer to each case."""
        self._setbacks: list[str] = []
        self._rounds = self._fruitless = 0
        self._error: Exception | None = None

    def evaluate(self, batch: list[str], candidate: Texts, capture_traces: bool = False) -> Any:
        from gepa.core.adapter import EvaluationBatch

        name, blocked = str(candidate), False
        if set(batch) == set(self._split.scoring):
            blocked = self._score_in_full(candidate)
        if new := [case for case in dict.fromkeys(batch) if (name, case) not in self._latest]:
            self._run(candidate, new)
        held = [(self._latest[name, case], case) for case in batch]
        return EvaluationBatch(
            outputs=batch,
            scores=[0.0 if blocked else _merit(*each) for each in held],
            trajectories=[evidence(self._domain, *each, _TEXT_BYTES) for each in held],
        )

    def make_reflective_dataset(
        self, candidate: Texts, eval_batch: Any, components_to_update: list[str]
    ) -> dict[str, list[Json]]:
        scored = zip(eval_batch.scores, eval_batch.trajectories, strict=True)
        ranked = sorted(scored, key=itemgetter(0))
        return {name: [case for _, case in ranked] for name in components_to_update}

    def propose_new_texts(
        self, candidate: Texts, dataset: Mapping[str, list[Json]], names: list[str]
    ) -> Texts:
        [name] = names
        self._fruitless += 1
        try:
            setbacks = self._setbacks[-_SETBACKS_TOLD:]
            text = self._bench.rewrite(candidate[name], dataset[name], setbacks)
        except Exception as error:  # gepa would only log it, and go on.
            self._error = error
            return {}
        if text and (flaw := _flaw(candidate[name], text)):
            self._setbacks.append(flaw)
            return {}
        return {name: text} if text else {}

    def has_ended(self, _state: object) -> bool:
        """gepa asks this before each round."""
        if self._error:
            raise self._error
        self._rounds += 1
        top = self._start.scale[1] if self._start else None
        perfect = any(each.mean == top and not each.blocked_by for each in self.candidates)
        return perfect or self._rounds > MOST_ROUNDS or self._fruitless >= PATIENCE

    def log(self, message: str) -> None:
        """gepa's own account would go to standard output."""

    def _run(self, texts: Texts, case_ids: list[str]) -> Results:
        results = self._bench.run(texts, case_ids)
        self._latest |= {(str(texts), case): results for case in case_ids}
        return results

    def _score_in_full(self, texts: Texts) -> bool:
        """Score a candidate. Return whether it is blocked, and so must not be built on."""
        if known := next((each for each in self.candidates if each.texts == texts), None):
            return bool(known.blocked_by)
        results = self._run(texts, self._split.scoring)
        self._start = self._start or results
        by_verdict = compare(self._start, results).decision.blocked_by
        blocks = [*by_verdict, *self._musts_lost(str(texts))]
        blocked_by = [] if results is self._start else list(dict.fromkeys(blocks))
        if blocked_by:
            self._setbacks.append(f"A rewrite was refused for doing worse on: {blocked_by}.")
        scores = [results.scale[0] if s is None else s for s in results.scores.values()]
        new = Candidate(texts=texts, mean=sum(scores) / len(scores), blocked_by=blocked_by)
        self.candidates.append(new)
        if best_of(self.candidates) is new:
            self._fruitless = 0
        return bool(blocked_by)

    def _musts_lost(self, name: str) -> Iterator[str]:
        """Yield the musts that it breaks on a case where the first prompt to answer kept them."""
        first: dict[str, Results] = {}
        for (candidate, case), results in self._latest.items():
            before = first.setdefault(case, results)
            if candidate == name:
                yield from sorted(_musts_broken(results, case) - _musts_broken(before, case))


def _merit(results: Results, case_id: str) -> float:
    """Return the case's score from 0 to 1. No score makes up for a broken must."""
    (low, high), score = results.scale, results.scores[case_id]
    if score is None or _musts_broken(results, case_id):
        return 0.0
    return (score - low) / (high - low)


def _musts_broken(results: Results, case_id: str) -> set[str]:
    return {must for trial in results.by_case[case_id] for must in results.broken_musts(trial)}


def _flaw(old: str, new: str) -> str | None:
    before, after = set(templates.variables(old)), set(templates.variables(new))
    if changed := sorted(before ^ after):
        names = ", ".join(map(templates.placeholder, changed))
        return f"A rewrite was refused for dropping or adding a variable: {names}."
    if templates.messages(new) in ([], templates.messages(old)):
        return "A rewrite was refused for being empty, or the same as the prompt."
    return None

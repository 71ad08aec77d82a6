"""Labelling a random sample blind: drawing it, giving out its answers, and storing the labels."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from sip_bench.core.errors import InputError
from sip_bench.core.json_values import as_text
from sip_bench.core.records import CaseSummary, Json, Label, Run, Sample, Trial, new_id
from sip_bench.core.records.labels import Mark
from sip_bench.core.text import fingerprint
from sip_bench.judges.grading import shown_answer
from sip_bench.review.ballots import hide_names
from sip_bench.runs.results import baseline_of, load_results
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.paired import pair
from sip_bench.stats.prediction_powered import spread_order
from sip_bench.store import labels, suites
from sip_bench.verdicts.corrected import doubted, variant_hash
from sip_bench.verdicts.pairing import Pairing
from sip_bench.verdicts.results import Results
from sip_bench.verdicts.samples import AnswerPair, Sampling


@dataclass(frozen=True, kw_only=True)
class Item:
    """One answer of a sample. Its name and its texts tell neither its side nor its score."""

    name: str
    key: str
    case: CaseSummary
    trial: Trial


class Texts(NamedTuple):
    expected: str
    answer: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Labelling:
    """A run's sample as it stood when it was loaded. Every change gives a new one."""

    ws: Workspace
    sides: Sequence[Results]
    """The baseline, if the run has one, and then the run."""
    sampling: Sampling

    @classmethod
    def of(cls, ws: Workspace, run: Run, baseline: Run | None = None) -> Self:
        """Draw the sample, unless these answers have one already: nobody can draw again."""
        return cls.undrawn(ws, run, baseline).with_labels_in_full().reloaded()

    @classmethod
    def undrawn(cls, ws: Workspace, run: Run, against: Run | None) -> Self:
        """Line the run up with its own baseline, unless another is given."""
        if run.status.active:
            raise InputError(f"Run {run.label} has not ended yet. Label its answers when it has.")
        results = load_results(ws.db, run)
        if baseline := load_results(ws.db, against) if against else baseline_of(ws, run):
            if baseline.scores_only:
                raise InputError(
                    f"The baseline {baseline.name} holds scores alone, so its answers cannot be "
                    "labelled. Compare with a run, or with its JSON report."
                )
            pairing = Pairing.of(baseline, results)
            sides = [pairing.baseline, pairing.candidate]
            cases = list(pair(pairing.before, pairing.after))
        else:
            sides, cases = [results], list(results.scores)
        sampling = Sampling.of(sides, cases)
        if not sampling.pairs:
            why = "both sides gave the same answers" if baseline else "it has no scored answer"
            raise InputError(f"Run {run.label} has nothing to label: {why}.")
        return cls(ws=ws, sides=sides, sampling=sampling)

    @property
    def run(self) -> Run:
        return self.sides[-1].run

    @property
    def sample(self) -> Sample:
        assert self.sampling.sample
        return self.sampling.sample

    @cached_property
    def items(self) -> dict[str, list[Item]]:
        """By case, in the sample's order. A case's answers stay together, in random order.

        One person then scores both sides of a case, so that a stricter colleague favours neither.
        """
        return {case: self._items_of(self.sampling.pairs[case]) for case in self.sampling.order}

    @property
    def every_item(self) -> list[Item]:
        """The sample's answers, also those that have tuned the judge since they were given out."""
        return [item for pair in self.sampling.pairs.values() for item in self._items_of(pair)]

    def unlabelled(self, cases: int) -> list[Item]:
        """Return the answers of the first so many cases that are not yet labelled on both sides."""
        marked = self.sampling.marked
        waiting = [both for both in self.items.values() if not all(marked.get(i.key) for i in both)]
        return list({item.key: item for items in waiting[:cases] for item in items}.values())

    def next_item(self, *, skipped_too: bool = False) -> Item | None:
        marked = self.sampling.marked
        for items in self.items.values():
            waiting = [item for item in items if not marked.get(item.key)]
            if waiting and (skipped_too or not any(item.key in marked for item in waiting)):
                return waiting[0]
        return None

    def texts(self, items: Sequence[Item]) -> list[Texts]:
        """Return each answer as the judge saw it, with no prompt, and hide models' names."""
        domain, ids = self.ws.domain(self.run), [item.case.id for item in items]
        inputs = {c.id: c.input for c in suites.cases(self.ws.db, self.sides[-1].suite, ids)}
        models = [side.run.variant.model for side in self.sides if side.run.variant.model]

        def texts_of(item: Item) -> Texts:
            rubric = item.case.truth.get("rubric")
            expected = [domain.truth_text(item.case), rubric and f"Rubric: {rubric}"]
            shown = shown_answer(inputs[item.case.id], item.trial)
            answer = domain.output_text(shown) if shown is item.trial.output else _turns(shown)
            return Texts(
                expected="\n\n".join(filter(None, expected)),
                answer=hide_names(answer, models, item.case.text),
            )

        return [texts_of(item) for item in items]

    def reloaded(self) -> Self:
        with self._locked() as current:
            return current

    def with_labels_in_full(self) -> Self:
        """With every pair labelled nothing was chosen, so labels of any kind make up a sample.

        It takes each answer's first label, and is tested at once, so that relabelling cannot give
        a win. A sample that has been tested already goes on with blind labels alone.
        """
        answers = (t for pair in self.sampling.pairs.values() for t in pair.answers.values())
        if len(self.sides) == 1 or not all(trial.label for trial in answers):
            return self
        with self._locked() as current:
            if current.sample.tested:
                return current
            marks, scale = list(current.sample.marks), self.sampling.scale
            for item in current.every_item:
                given = labels.of_answer(self.ws.db, item.case, item.trial, scale)
                if given and not current.sampling.marked.get(item.key):
                    marks.append(Mark(answer=item.key, person=given[0].person, label=given[0]))
            return current._saved(marks=marks)._with_look_tested()

    def add(self, person: str, given: Sequence[tuple[Item, Label | None]]) -> Self:
        """Store all of these labels, or none. None for a label skips its answer."""
        given = [
            (item, label and label.model_copy(update={"blind": True})) for item, label in given
        ]
        with self._locked() as current:
            marked = current.sampling.marked
            marks = [
                Mark(answer=item.key, person=person, label=label)
                for item, label in given
                if item.key not in marked or (label and label != marked[item.key])
            ]
            labels.add(self.ws.db, [(i.case, i.trial, label) for i, label in given if label])
            return current._saved(marks=[*current.sample.marks, *marks])._with_look_tested()

    def undo(self, person: str) -> Self:
        """Take back a person's last label or skip. A test that was made on it still stands."""
        with self._locked() as current:
            marks = list(current.sample.marks)
            own = [place for place, mark in enumerate(marks) if mark.person == person]
            if not own:
                return current
            undone = marks.pop(own[-1])
            for item in current.every_item:
                if undone.label and item.key == undone.answer:
                    labels.withdraw(self.ws.db, item.case, item.trial, person)
            return current._saved(marks=marks)

    @contextmanager
    def _locked(self) -> Iterator[Self]:
        with self.ws.db.transaction():
            stored = labels.samples(self.ws.db, self.sides[-1].suite, lock=True)
            current = replace(self, sampling=replace(self.sampling, samples=stored))
            if current.sampling.sample is None:
                current = current._with(self._drawn())
            yield current._with_look_tested()

    def _drawn(self) -> Sample:
        gains, seed = {}, new_id()
        for each in self.sampling.pairs.values():
            old, new = each.judged(self.sampling.scale)
            gains[each.id] = new - old
        baseline = variant_hash(self.sides[0].run.variant)
        return Sample(id=seed, pairs=spread_order(gains, seed), baseline=baseline)

    def _with_look_tested(self) -> Self:
        """Keep the labels of a look as they are, so that relabelling cannot give another test."""
        sampling, sample = self.sampling, self.sample
        if sampling.look is None or len(self.sides) == 1:
            return self
        tested = {sampling.pairs[c].id: sampling.labelled[c] for c in sampling.look.labelled}
        earlier = sum(
            bool(other.tested)
            for other in sampling.samples
            if other.baseline == sample.baseline or other in sampling.of_these_answers
        )
        return self._saved(
            tested=tested | sample.tested,
            attempt=sample.attempt if sample.tested else earlier + 1,
            doubted=sorted(doubted(sampling, self.sides[-1]).union(sample.doubted)),
        )

    def _saved(self, **changes: object) -> Self:
        changed = self.sample.model_copy(update=changes)
        return self if changed == self.sample else self._with(changed)

    def _with(self, sample: Sample) -> Self:
        inputs = {pair.case.input_hash or "" for pair in self.sampling.pairs.values()}
        labels.save_sample(self.ws.db, sample, inputs)
        samples = {each.id: each for each in (*self.sampling.samples, sample)}
        return replace(self, sampling=replace(self.sampling, samples=list(samples.values())))

    def _items_of(self, pair: AnswerPair) -> list[Item]:
        # The letter keeps a spreadsheet from reading a name as a number.
        names = {f"k{fingerprint(self.sample.id, key)[:10]}": key for key in pair.answers}
        return [
            Item(name=name, key=key, case=pair.case, trial=pair.sides[key])
            for name, key in sorted(names.items())
        ]


def _turns(turns: Sequence[Json]) -> str:
    lines = []
    for turn in turns:
        lines.append(f"User: {as_text(turn['user'])}")
        lines += [f"Tool: {c['call']} → {c['result']}" for c in turn.get("tool_calls", [])]
        lines.append(f"Assistant: {as_text(turn['reply'])}")
    return "\n\n".join(lines)

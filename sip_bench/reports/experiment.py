"""An experiment's outcome: a verdict for each candidate, and the winner."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sip_bench.core.document import Document, Lead, Paragraph, Table
from sip_bench.core.money import dollars
from sip_bench.core.records import Experiment, Goal, Status, Verdict
from sip_bench.core.records.jobs import Job
from sip_bench.core.text import count
from sip_bench.reports import choice, people, wording, writers
from sip_bench.reports.candidates_document import candidates_document, candidates_table
from sip_bench.reports.formats import comment
from sip_bench.reports.formats import json as json_format
from sip_bench.reports.picture import verdict_badge
from sip_bench.reports.ranking import Ranking
from sip_bench.reports.report import Report
from sip_bench.reports.run_document import run_document
from sip_bench.stats.goal import TRIES
from sip_bench.verdicts.confirmed import CONFIRMATION

_BEST_FIRST = [
    Verdict.DEPLOY,
    Verdict.INCONCLUSIVE,
    Verdict.EQUIVALENT,
    Verdict.INCOMPLETE,
    None,
    Verdict.REJECT,
]


@dataclass(frozen=True, eq=False)
class ExperimentReport:
    """It reads each verdict from that candidate's own report, so the two cannot disagree."""

    experiment: Experiment
    job: Job
    baseline: Report | None
    """None if there is none, or if it came as a file."""
    candidates: Sequence[Report]
    confirmations: Sequence[Report] = ()
    """The candidate's side of each."""

    @property
    def own_runs(self) -> list[Report]:
        """The reports of the runs that it made, without its confirmations."""
        sides = filter(None, [self.baseline, *self.candidates])
        return [side for side in sides if side.run.experiment_id == self.experiment.id]

    @cached_property
    def ranking(self) -> Ranking | None:
        """The choice among its models, if it is a pick and they have all ended."""
        ended = not any(side.run.status.active for side in self.own_runs)
        return Ranking(self.own_runs) if self.experiment.picks and ended else None

    @cached_property
    def best_first(self) -> list[Report]:
        return sorted(self.candidates, key=_standing)

    @property
    def leader(self) -> Report:
        """The winner, or else the best candidate. The experiment's verdict is this one's."""
        return self.ranking.leader if self.ranking else self.best_first[0]

    @property
    def finished(self) -> bool:
        return self.job.status is Status.COMPLETE

    @property
    def verdict(self) -> Verdict | None:
        return self.leader.verdict

    @property
    def winner(self) -> Report | None:
        won = self.ranking.choice.chosen if self.ranking else self.verdict is Verdict.DEPLOY
        return self.leader if won and self.finished else None

    @property
    def reason(self) -> str:
        if self.ranking:
            return choice.sentence(self.ranking.choice)
        said = wording.headline(self.leader)
        if len(self.candidates) == 1:
            return said
        place = "The winner" if self.winner else f"The best of {len(self.candidates)} candidates"
        return f"{place} is {self.leader.run.label}. {said}"

    @property
    def to_confirm(self) -> Report | None:
        """The best win that has not been put to a confirmation, unless another has stood one."""
        tested = {each.run.confirms for each in self.confirmations}
        for report in self.best_first:
            held_by = report.comparison.decision.held_by if report.comparison else []
            if report.verdict is Verdict.DEPLOY:
                return None if report.run.id in tested else report
            if held_by and {*held_by} <= {TRIES, CONFIRMATION} and report.run.id not in tested:
                return report
        return None

    def gate_failure(self, gate: str | None) -> str | None:
        if gate and not self.finished:
            return "The experiment has not finished."
        return (self.ranking or self.leader).gate_failure(gate)

    def table(self) -> Table:
        """The baseline comes first, and then the candidates from the best down."""
        return candidates_table(self.best_first)

    def in_brief(self) -> str:
        if self.ranking:
            return self.ranking.in_brief()
        said = f"{self.verdict}: {self.reason}" if self.verdict else self.reason
        return writers.write(
            Document("", [self.table(), Lead(said), *map(Paragraph, self._about_people)])
        )

    def document(self, *, with_cases: bool = True) -> Document:
        if self.ranking:
            document = self.ranking.document(with_cases=with_cases)
        elif len(self.candidates) == 1:
            document = run_document(self.leader, with_cases=with_cases)
        else:
            document = candidates_document(
                self.experiment.title,
                self.best_first,
                status=verdict_badge(self.verdict),
                lead=self.reason,
                with_cases=with_cases,
            )
        answer, *rest = document.blocks
        return replace(document, blocks=[answer, *map(Paragraph, self._account()), *rest])

    @property
    def _about_people(self) -> list[str]:
        return people.beside_the_verdict(self.leader.results, self.leader.comparison)

    def _account(self) -> Iterator[str]:
        """Say what no single run's report knows."""
        if not (self.finished or self.leader.results.incomplete):  # else its headline says so
            yield f"The experiment has not finished. {self.job.cause or ''}".strip()
        if self.ranking:
            yield from self._about_people
        labels = {report.run.id: report.run.label for report in self.candidates}
        for each in self.confirmations:
            cases = count(len(each.results.scores), "held-out case" if each.run.unseen else "case")
            label = labels[str(each.run.confirms)]
            yield f"Run afresh on {cases}, {label} got {verdict_badge(each.verdict)}."
        yield f"The cost of the whole experiment: {dollars(self.job.cost_usd)}."
        yield from self.job.lost_note

    def comment(self) -> str:
        if self.ranking:
            return self.ranking.comment()
        if len(self.candidates) == 1:
            return comment.write(self.leader)
        title = f"{verdict_badge(self.verdict)}: {self.experiment.title}"
        return comment.write_several(self.leader, title, self.reason, self.table())

    def as_json(self) -> Iterator[str]:
        """It comes in pieces, as a run's report does."""
        fields = {
            "experiment_id": self.experiment.id,
            "status": self.job.status,
            "verdict": self.verdict,
            "reason": self.reason,
            "winner": self.winner and self.winner.run.label,
            "cost_usd": self.job.cost_usd,
            "bill": self.job.bill_fields(),
        }
        yield json.dumps(fields).removesuffix("}") + ', "baseline": '
        yield from json_format.inner_pieces(self.baseline) if self.baseline else ["null"]
        yield from json_format.list_field("candidates", self.candidates)
        yield from json_format.list_field("confirmations", self.confirmations)
        yield "}\n"


def _standing(report: Report) -> tuple[int, bool, float, float]:
    """Among wins a confirmed one leads. Under no-worse the cheapest does, and else the best."""
    verdict = None if report.verdict is Verdict.BASELINE else report.verdict
    delta = report.comparison.decision.delta if report.comparison else None
    cost = 0.0
    if verdict is Verdict.DEPLOY and report.run.rule.goal is Goal.NO_WORSE:
        known = report.summary.cost_per_trial_usd
        cost = math.inf if known is None else known
    unconfirmed = verdict is Verdict.DEPLOY and report.results.confirmation is None
    return _BEST_FIRST.index(verdict), unconfirmed, cost, math.inf if delta is None else -delta

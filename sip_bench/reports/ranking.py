"""Several models' reports, with the choice among them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sip_bench.core.document import Document, Lead
from sip_bench.reports import choice as wording
from sip_bench.reports import writers
from sip_bench.reports.choice_document import choice_document
from sip_bench.reports.formats import comment
from sip_bench.reports.formats import json as json_format
from sip_bench.reports.report import Report
from sip_bench.verdicts.choice import Choice, choose


@dataclass(frozen=True, eq=False)
class Ranking:
    reports: Sequence[Report]

    @cached_property
    def choice(self) -> Choice:
        compared = [report.comparison for report in self.reports if report.comparison]
        barred = {each.candidate.run.id: each.decision.blocked_by for each in compared}
        return choose([report.results for report in self.reports], barred)

    @cached_property
    def leader(self) -> Report:
        """The report of the chosen model, else of the best, else of the first."""
        ahead = self.choice.chosen or self.choice.best
        found = next((r for r in self.reports if ahead and r.results is ahead.results), None)
        return found or self.reports[0]

    def gate_failure(self, gate: str | None) -> str | None:
        """A gate is held to the chosen model."""
        if gate and self.choice.chosen is None:
            return "No model was chosen."
        return self.leader.gate_failure(gate)

    def as_json(self) -> Iterator[str]:
        """It comes in pieces, as a run's report does."""
        fields = wording.fields(self.choice) | {"verdict": self.leader.verdict}
        yield json.dumps(fields).removesuffix("}")
        yield from json_format.list_field("runs", self.reports)
        yield "}\n"

    def in_brief(self) -> str:
        table = wording.table(self.choice)._replace(title="")
        return writers.write(Document("", [table, Lead(wording.sentence(self.choice))]))

    def document(self, *, with_cases: bool = True) -> Document:
        return choice_document(self.choice, self.reports, with_cases=with_cases)

    def comment(self) -> str:
        said, table = wording.sentence(self.choice), wording.table(self.choice)
        return comment.write_several(self.leader, "Which model?", said, table)

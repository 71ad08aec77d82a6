"""Several models' reports, with the choice among them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

from sip_bench.core.document import Block, Charts, Document, Heading, Lead, Paragraph
from sip_bench.reports import choice as wording
from sip_bench.reports import sheet, writers
from sip_bench.reports.case_grid import cases_section
from sip_bench.reports.formats import comment
from sip_bench.reports.formats import json as json_format
from sip_bench.reports.report import Report
from sip_bench.verdicts.choice import Choice, barred_by, choose

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False)
class Ranking:
    reports: Sequence[Report]

    @cached_property
    def choice(self) -> Choice:
        compared = [report.comparison for report in self.reports if report.comparison]
        barred = barred_by(compared, [report.run.id for report in self.reports])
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
        blocks: list[Block] = [wording.table(self.choice), Lead(wording.sentence(self.choice))]
        return writers.write(Document("", blocks))

    def document(self, *, with_cases: bool = True) -> Document:
        choice = self.choice
        blocks: list[Block] = [Lead(wording.sentence(choice)), wording.table(choice)]
        blocks += [choice_charts(choice), Heading("The method"), Paragraph(wording.method(choice))]
        if with_cases:
            blocks += cases_section(self.reports)
        title = f"Which model for {self.reports[0].results.suite.name}?"
        return Document(title, blocks, sheet=partial(sheet.trials, self.reports))

    def comment(self) -> str:
        said, table = wording.sentence(self.choice), wording.table(self.choice)
        return comment.write_several(self.leader, "Which model?", said, table)


def choice_charts(choice: Choice) -> Charts:
    def draw() -> list["Figure"]:
        from sip_bench.reports.choice_charts import quality_charts

        return quality_charts(choice)

    return Charts(draw)

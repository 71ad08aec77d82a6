"""The pick of a model as a document."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from sip_bench.core.document import (
    Badge,
    Block,
    Charts,
    Document,
    Heading,
    Lead,
    Paragraph,
    Table,
    Tone,
)
from sip_bench.reports import choice as wording
from sip_bench.reports import sheet
from sip_bench.reports.case_grid import cases_section
from sip_bench.reports.report import Report
from sip_bench.verdicts.choice import Choice, Standing

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_TONES: dict[Standing, Tone] = {
    Standing.NO_WORSE: "info",
    Standing.UNSETTLED: "unsure",
    Standing.WORSE: "bad",
    Standing.BLOCKED: "bad",
    Standing.UNFINISHED: "plain",
}


def choice_document(choice: Choice, reports: Sequence[Report], *, with_cases: bool) -> Document:
    blocks: list[Block] = [Lead(wording.sentence(choice)), standings(choice), choice_charts(choice)]
    blocks += [Heading("The method"), Paragraph(wording.method(choice))]
    if with_cases:
        blocks += cases_section(reports)
    title = f"Which model for {reports[0].results.suite.name}?"
    return Document(title, blocks, sheet=partial(sheet.trials, reports))


def standings(choice: Choice) -> Table:
    """Give the table of models, with each one's standing as a badge."""
    _, header, rows = wording.table(choice)
    marked = []
    for each, (name, standing, *figures) in zip(choice.contenders, rows, strict=True):
        tone = "good" if each is choice.chosen else _TONES[each.standing]
        if each is choice.best and tone == "unsure":
            tone = "plain"
        marked.append([name, Badge(str(standing), tone), *figures])
    return Table("", header, marked)


def choice_charts(choice: Choice) -> Charts:
    def draw() -> list["Figure"]:
        from sip_bench.reports.choice_charts import quality_charts

        return quality_charts(choice)

    return Charts(draw)

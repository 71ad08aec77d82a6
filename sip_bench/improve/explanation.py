"""A run's failures, grouped by their causes."""

from sip_bench.core.document import Block, Bullets, Document, Heading
from sip_bench.core.records import Json, Record
from sip_bench.core.text import count
from sip_bench.reports.writers import write

_CASES_NAMED = 8


class Cause(Record):
    name: str
    suggested_edit: str
    cases: list[str]
    quotes: dict[str, str] = {}
    """By case. Only a cause that a model found has them."""

    def fields(self) -> Json:
        found_by = "model" if self.quotes else "code"
        return {"count": len(self.cases), "found_by": found_by} | self.model_dump()


class Explanation(Record):
    run_id: str
    causes: list[Cause]
    model: str | None = None
    cost_usd: float | None = 0
    notes: list[str] = []

    @property
    def headline(self) -> str:
        if not self.causes:
            return "No case failed or got worse."
        failures = sum(len(cause.cases) for cause in self.causes)
        return f"{count(failures, 'case')} failed or got worse."

    def fields(self) -> Json:
        return self.model_dump() | {"causes": [cause.fields() for cause in self.causes]}

    def document(self) -> Document:
        blocks: list[Block] = []
        for cause in self.causes:
            cases = ", ".join(cause.cases[:_CASES_NAMED])
            if (more := len(cause.cases) - _CASES_NAMED) > 0:
                cases += f" and {more:,} more"
            quotes = [f'"{quote}"' for quote in list(cause.quotes.values())[:1]]
            blocks += [
                Heading(f"{count(len(cause.cases), 'case')}: {cause.name}"),
                Bullets([*quotes, f"Try: {cause.suggested_edit}", f"Cases: {cases}"]),
            ]
        if self.notes:
            blocks += [Heading("Notes"), Bullets(self.notes)]
        return Document(self.headline, blocks)

    def __str__(self) -> str:
        return write(self.document())

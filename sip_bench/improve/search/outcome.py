"""What came of a search. Only the confirmation says that a prompt is better."""

from dataclasses import dataclass
from typing import Self

from sip_bench.core.document import Block, Bullets, Diff, Document, Lead
from sip_bench.core.money import dollars, total_cost
from sip_bench.core.records import Json
from sip_bench.core.text import count
from sip_bench.improve.search.optimizer import best_of
from sip_bench.improve.search.plan import Search
from sip_bench.prompts.templates import diff
from sip_bench.prompts.versions import title
from sip_bench.reports import wording
from sip_bench.reports.report import Report
from sip_bench.reports.writers import write
from sip_bench.runs.results import baseline_of, load_results
from sip_bench.runs.workspace import Workspace
from sip_bench.store import improvements, runs


@dataclass(frozen=True, repr=False)
class Improvement:
    search: Search
    confirmation: Report | None
    """The winner's report on unseen cases, or None if nothing was worth confirming."""
    calls: int
    cost_usd: float | None

    @classmethod
    def of(cls, ws: Workspace, search: Search) -> Self:
        report, spent = None, improvements.search_spend(ws.db, search.id)
        if search.confirmation:
            run = runs.find(ws.db, search.confirmation[-1])
            report = Report.of(ws.domain(run), load_results(ws.db, run), baseline_of(ws, run))
        cost = total_cost(each.cost_usd for each in spent)
        return cls(search, report, sum(each.calls for each in spent), cost)

    @property
    def verdict(self) -> str | None:
        verdict = self.confirmation.verdict if self.confirmation else None
        return verdict.value if verdict else None

    @property
    def run_id(self) -> str | None:
        return self.confirmation.run.id if self.confirmation else None

    @property
    def prompts(self) -> dict[str, str]:
        """The best text of each prompt that was searched, which may be the one that it had."""
        texts = self.search.start.variant.prompts | self.search.saved
        return {name: texts[name].text for name in self.search.names}

    @property
    def prompt(self) -> str:
        """The first prompt that was changed, or else the main one."""
        return self.prompts[next(iter(self.search.saved), self.search.names[0])]

    @property
    def diffs(self) -> dict[str, str]:
        old = self.search.start.variant.prompts
        return {name: diff(old[name].text, new.text) for name, new in self.search.saved.items()}

    @property
    def test(self) -> str:
        """A clause that says what the verdict rests on."""
        assert self.confirmation
        search, unseen = self.search, count(len(self.search.split.unseen), "case")
        rival = search.rivals[search.confirmation.index(str(self.confirmation.run.baseline_id))]
        return f"Against {search.title_of(rival)}, on {unseen} that the search never saw"

    @property
    def reason(self) -> str:
        if self.confirmation is None:
            return "Nothing better was found."
        return f"{self.verdict}. {self.test}: {wording.headline(self.confirmation)}"

    @property
    def caveats(self) -> list[str]:
        return wording.caveats(self.confirmation) if self.confirmation else []

    @property
    def account(self) -> list[str]:
        """The lines that say how the search went."""
        search, tried = self.search, self.search.candidates[1:]
        tries = f"{count(len(search.rewrites), 'rewrite')} tried, {len(tried)} scored in full."
        lines = bill(tries, self.cost_usd, self.calls, cut_short=search.cut_short)
        if blocks := dict.fromkeys(name for each in tried for name in each.blocked_by):
            lines.append(f"Some were refused for doing worse on: {', '.join(blocks)}.")
        if best := best_of(search.candidates):
            lines.append(
                f"On the cases that it was chosen by, the mean went from "
                f"{search.candidates[0].mean:.2f} to {best.mean:.2f}. That proves nothing: "
                "tuning raises it even where no prompt can help."
            )
        saved = (
            f"{name} is saved as {title(new)}, with no label." for name, new in search.saved.items()
        )
        return [*lines, *saved]

    def fields(self) -> Json:
        search, best = self.search, best_of(self.search.candidates)
        return {
            "prompt": self.prompt,
            "verdict": self.verdict,
            "run_id": self.run_id,
            "cost_usd": self.cost_usd,
            "calls": self.calls,
            "reason": self.reason,
            "caveats": self.caveats,
            "prompts": self.prompts,
            "diffs": self.diffs,
            "versions": {name: new.version for name, new in search.saved.items()},
            "rewrites": len(search.rewrites),
            "tuning_means": {"start": search.candidates[0].mean, "best": best and best.mean},
            "unseen_cases": search.split.unseen,
        }

    @property
    def details(self) -> list[Block]:
        old = self.search.start.variant.prompts
        diffs = [Diff(name, old[name].text, new.text) for name, new in self.search.saved.items()]
        return [Bullets([*self.caveats, *self.account]), *diffs]

    def document(self) -> Document:
        return Document("", [Lead(self.reason), *self.details])

    def __str__(self) -> str:
        return write(self.document())

    __repr__ = __str__


def bill(tries: str, cost_usd: float | None, calls: int, *, cut_short: bool) -> list[str]:
    lines = [f"{tries} Cost: {dollars(cost_usd)}, for {count(calls, 'call')}."]
    if cut_short:
        lines.append("The limit ended the search. With a higher one it might find more.")
    return lines

"""From a person's options to a search, refusing what cannot work before any call is paid."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import Field

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json, Prompt, Record, Run, Suite, new_id
from sip_bench.core.records.runs import StoredRun
from sip_bench.core.text import count, fingerprint
from sip_bench.experiments.confirming import plan_sides
from sip_bench.improve import asking
from sip_bench.improve.search import rewriting
from sip_bench.improve.search.agents import with_its_own_prompt
from sip_bench.improve.search.limits import Amount, Limits
from sip_bench.improve.search.optimizer import CASES_PER_ROUND, MOST_ROUNDS, Candidate, Texts
from sip_bench.improve.search.split import MOST_SCORED, Split, split
from sip_bench.reports.wording import stricter_test
from sip_bench.runs.estimate import Estimate
from sip_bench.runs.options import RunOptions
from sip_bench.runs.plan import plan_run
from sip_bench.runs.run_estimate import estimate_run
from sip_bench.runs.tries import earlier_tries, next_attempt
from sip_bench.runs.variant_prompts import asked_prompts
from sip_bench.runs.workspace import Workspace
from sip_bench.store import improvements, runs, suites
from sip_bench.verdicts.differences import changes

SLACK = 1.2
"""This many times its expected price is kept back for the confirmation."""
_SCORINGS_WANTED = 6
"""Under a tight limit, fewer cases are scored, so that this many candidates can be."""
_NOT_FOR_A_SEARCH = ("goal", "sample", "category", "baseline", "reuse", "stop_early")


class Search(Record):
    id: str = Field(default_factory=new_id)
    key: str
    """A hash of the request without its limits, by which a search is taken up again."""
    start: StoredRun
    """Each of the search's runs is this one with other prompts. It is never stored itself."""
    rivals: list[StoredRun]
    """What the winner has to beat: the start, and then the suite's baseline if that is another."""
    names: list[str]
    """The names of the prompts to rewrite, in turn."""
    writer: str
    seed: int
    split: Split
    limits: Limits
    rewrites: list[str | None] = []
    """Each reply so far, so that a search that goes on takes the same path."""
    candidates: list[Candidate] = []
    """The texts that were scored in full. It is empty until the searching has ended."""
    cut_short: bool = False
    """Its limits ended it."""
    saved: dict[str, Prompt] = {}
    """Those of the winner's prompts that differ from the start's."""
    confirmation: list[str] = []
    """The ids of the confirmation's runs: each rival's, and then the winner's."""
    finished: bool = False
    won: bool = False

    @property
    def texts(self) -> Texts:
        """The texts that it starts from."""
        return {name: self.start.variant.prompts[name].text for name in self.names}

    def title_of(self, rival: Run) -> str:
        return "the starting prompt" if rival.id == self.start.id else "the baseline"


@dataclass(frozen=True)
class SearchPlan:
    search: Search
    lines: list[str]
    """What will be done, and at what price."""
    warnings: list[str]


def plan_search(
    ws: Workspace,
    suite: Suite,
    chosen: Json,
    limits: Limits,
    writer: str | None = None,
    *,
    named_code_only: bool = False,
) -> SearchPlan:
    """`chosen` are fields of `RunOptions`. What they leave open is as in the suite's baseline."""
    limits.check()
    baseline = runs.find(ws.db, suite.baseline_id) if suite.baseline_id else None
    options = with_its_own_prompt(ws, _options(baseline, chosen), baseline)
    start = plan_run(ws, suite, options, named_code_only=named_code_only).run
    if not start.variant.prompts:
        raise InputError(
            f"The target {start.variant.target} sends no prompt of ours, so there is none to "
            f"improve. Choose the target {ws.domain(suite).targets[0].name}."
        )
    asked = asked_prompts(ws, ws.domain(suite), options, for_agent=bool(start.variant.agent))
    names = list(asked) or [*reversed(start.variant.prompts)]
    writer = asking.chosen_model(ws, writer, start)
    settled = start.model_dump(include={"suite_version", "variant", "metrics", "repeats", "rule"})
    key = fingerprint(settled, start.allowances, start.baseline_id, names, writer, options.seed)
    earlier = next((each for each in searches(ws, suite.id) if each.key == key), None)
    if earlier and earlier.finished and earlier.limits == limits:
        return SearchPlan(
            earlier, ["This very search has been made. Its result costs nothing."], []
        )
    if earlier and not earlier.finished:
        return _priced(ws, suite, earlier.model_copy(update={"limits": limits}), is_new=False)
    search = Search(
        key=key,
        start=start,
        rivals=_rivals(ws, start, baseline),
        names=names,
        writer=writer,
        seed=options.seed or 0,
        split=split(ws.domain(suite), suites.cases(ws.db, suite)),
        limits=limits,
    )
    return _priced(ws, suite, search, is_new=True)


def searches(ws: Workspace, suite_id: str) -> list[Search]:
    """Return the suite's searches, newest first."""
    return [Search(**stored) for stored in improvements.searches(ws.db, suite_id)]


@dataclass(frozen=True)
class SearchPrices:
    """What a search's steps are expected to cost."""

    case: Amount
    """The price of trying a candidate on one case."""
    rewrite: Amount
    rivals: list[Amount]
    """The price of each rival's side of the confirmation."""
    measured: bool

    def confirmation(self, split: Split) -> Amount:
        return sum(self.rivals, self.case * len(split.unseen)) * SLACK

    def round(self, split: Split) -> Amount:
        """Return the price of a round whose rewrite is good enough to be scored in full."""
        return self.rewrite + self.case * (2 * CASES_PER_ROUND + len(split.scoring))


def prices_of(ws: Workspace, search: Search) -> SearchPrices:
    """Refuse a cap on cost that could not be kept."""
    start, suite = search.start, suites.of_run(ws.db, search.start)
    scored = suites.cases(ws.db, suite, search.split.scoring)
    unseen = suites.cases(ws.db, suite, search.split.unseen)
    *sides, _ = plan_sides(ws, suite, search.rivals, start, unseen, unseen=True)
    sample: list[Any] = [{"input": case.text, "answer": case.text} for case in scored]
    longest = max(search.texts.values(), key=len)
    parts: list[Estimate] = [
        estimate_run(ws, start, scored, []),
        rewriting.estimate(ws, search.writer, longest, sample[:CASES_PER_ROUND], rewriting.PROMPT),
        *(side.estimate for side in sides),
    ]
    for part in parts:
        part.check_cap(search.limits.max_cost)
    case, rewrite, *rivals = map(Amount.of, parts)
    return SearchPrices(case * (1 / len(scored)), rewrite, rivals, parts[0].measured)


def _rivals(ws: Workspace, start: Run, baseline: Run | None) -> list[Run]:
    """Against the baseline alone, a useless rewrite would win by a better model or start."""
    start = start.model_copy(update={"label": "The starting prompt"})
    if baseline is None or ws.domain(start).target(baseline.variant).external:
        return [start]
    return [start, baseline] if changes(baseline.variant, start.variant) else [baseline]


def _options(baseline: Run | None, chosen: Json) -> RunOptions:
    given = {name: value for name, value in chosen.items() if value not in (None, [], {})}
    if refused := [
        name for name in _NOT_FOR_A_SEARCH if given.get(name) not in (None, False, "better")
    ]:
        raise InputError(f"A search takes no {refused[0].replace('_', ' ')}.")
    if baseline:
        given.setdefault("pass_mark", baseline.pass_mark)
    return RunOptions(**given)


def _priced(ws: Workspace, suite: Suite, search: Search, *, is_new: bool) -> SearchPlan:
    limits, prices, warnings = search.limits, prices_of(ws, search), []
    if is_new:
        search, prices = _fitted(ws, suite, search, prices)
    parts = search.split
    spare = limits.amount - prices.confirmation(parts)
    first = prices.case * len(parts.scoring)
    least = first + prices.round(parts) + prices.confirmation(parts)
    if is_new and limits.amount.holds(least) < 1:
        too_low = f"One rewrite and its confirmation need about {limits.in_like_terms(least)}."
        if prices.measured or limits.amount.calls < least.calls:
            raise InputError(f"{too_low} Raise the limit.")
        warnings.append(f"{too_low} That is a rough guess, but the limit may be too low.")
    rounds = min((spare - first).holds(prices.round(parts)), MOST_ROUNDS)
    unseen = "set aside from the suite" if parts.set_aside else "held out"
    rivals = " and ".join(map(search.title_of, search.rivals))
    tuned_on = count(len({*parts.feedback, *parts.scoring}), "case")
    lines = [
        f"{search.writer} will rewrite {', '.join(search.names)} "
        f"for {search.start.variant.model or search.start.variant.target}, "
        f"judged by {search.start.judge.name} on {tuned_on}.",
        f"The best is confirmed against {rivals} on {count(len(parts.unseen), 'case')}, {unseen}.",
        f"At most {limits} in all: about {limits.in_like_terms(prices.confirmation(parts))} kept "
        f"for that, and room for about {count(max(1, int(rounds)), 'full round')}.",
    ]
    if not is_new:
        lines.append("It goes on from where it stopped, and pays for no finished call twice.")
    texts = suites.texts(ws.db, search.start, parts.unseen)
    if (attempt := next_attempt(earlier_tries(ws, search.rivals[0], texts))) > 1:
        warnings.append(stricter_test(attempt))
    return SearchPlan(search, lines, warnings)


def _fitted(
    ws: Workspace, suite: Suite, search: Search, prices: SearchPrices
) -> tuple[Search, SearchPrices]:
    """Use as many cases as the limits allow. The confirmation may take half of the limits."""
    resplit = partial(split, ws.domain(suite), suites.cases(ws.db, suite))
    limit, whole = search.limits.amount, len(search.split.unseen)
    unseen = whole * limit.holds(prices.confirmation(search.split) * 2)
    share = len(resplit(most_unseen=unseen).unseen) / whole
    spare = limit - prices.confirmation(search.split) * share
    scored = min(spare.holds(prices.case) / _SCORINGS_WANTED, MOST_SCORED)
    return (
        search.model_copy(update={"split": resplit(int(scored), unseen)}),
        replace(prices, rivals=[rival * share for rival in prices.rivals]),
    )

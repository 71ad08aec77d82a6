"""Carrying a search out within its limits. All that it pays for is stored, so it can go on."""

import math
import threading
from collections.abc import Callable
from dataclasses import replace

from sip_bench.core.errors import Stopped
from sip_bench.core.records import Json, Progress, Prompt, Run, Status
from sip_bench.core.records.jobs import Job, JobKind
from sip_bench.core.text import fingerprint
from sip_bench.experiments.confirming import plan_sides
from sip_bench.experiments.planning import assemble
from sip_bench.experiments.running import submit
from sip_bench.improve.search import rewriting
from sip_bench.improve.search.limits import GO_ON, Amount, Budget, OutOfRoom
from sip_bench.improve.search.optimizer import CASES_PER_ROUND, Texts, best_of, optimize
from sip_bench.improve.search.plan import Search, SearchPrices, prices_of
from sip_bench.improve.search.rewriting import PROMPT
from sip_bench.runs import lifecycle
from sip_bench.runs.cap import is_limit_reached
from sip_bench.runs.jobs import ActiveJob, running
from sip_bench.runs.results import load_results
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.decision import Verdict
from sip_bench.store import improvements, jobs, runs, suites
from sip_bench.verdicts.comparison import compare
from sip_bench.verdicts.results import Results

Work = Callable[[list[str]], None]
"""A function that works these runs until they have ended."""


def carry_out(
    ws: Workspace, search: Search, work: Work, progress: Progress, stop_event: threading.Event
) -> Search:
    if search.finished:
        return search
    job = Job(
        id=search.id,
        kind=JobKind.SEARCH,
        title="A search for a prompt",
        suite_id=search.start.suite_id,
        subject_id=search.id,
        **dict(search.limits),
    )
    with running(ws, job, progress, stop_event) as active:
        searcher = _Searcher(ws, search, work, active)
        if not search.candidates:
            searcher.look()
        best = best_of(searcher.search.candidates)
        return searcher.keep(won=best is not None and searcher.confirm(best.texts), finished=True)


class _Searcher:
    """The optimizer's workbench."""

    def __init__(self, ws: Workspace, search: Search, work: Work, job: ActiveJob) -> None:
        self._ws, self._work, self._job = ws, work, job
        self.search = search
        self._expected = prices_of(ws, search)
        self._asked = 0
        self._budget = Budget(ws, job, search.limits)
        self.keep()

    def keep(self, **changes: object) -> Search:
        search = self.search = self.search.model_copy(update=changes)
        improvements.keep_search(self._ws.db, search.id, search.start.suite_id, search)
        return search

    def look(self) -> None:
        search, domain = self.search, self._ws.domain(self.search.start)
        found = optimize(self, domain, search.texts, search.split, search.seed)
        self._budget.check_rewrites(self._asked if found else 0)
        self.keep(candidates=found, cut_short=self._budget.cut_short)

    def run(self, texts: Texts, case_ids: list[str]) -> Results:
        db, name = self._ws.db, self._run_id(texts, case_ids)
        begun = improvements.has_run(db, name)
        if begun and _usable(results := load_results(db, runs.find(db, name))):
            return results
        room = self._room_for(self._prices().case * len(case_ids))
        if not begun:
            run = self._with(self._as_prompts(texts))
            runs.add(db, run.model_copy(update={"id": name}), case_ids)
        self._work_within([name], self._budget.spent + room)
        results = load_results(db, runs.find(db, name))
        if not _usable(results):
            self._budget.cut_short = is_limit_reached(results.run.stop_reason)
            raise OutOfRoom if self._budget.cut_short else _stopped(results)
        return results

    def rewrite(self, text: str, cases: list[Json], setbacks: list[str]) -> str | None:
        search, number = self.search, self._asked
        if number == len(search.rewrites):
            request = rewriting.request(self._ws, search.writer, text, cases, setbacks, PROMPT)
            prices = self._prices()
            self._room_for(prices.round(search.split) - prices.case * CASES_PER_ROUND)
            new = rewriting.ask(self._job, request, suite_id=search.start.suite_id, repeat=number)
            self.keep(rewrites=[*search.rewrites, new])
        self._asked += 1
        return self.search.rewrites[number]

    def confirm(self, texts: Texts) -> bool:
        """Return whether the texts win. A second try would be tuning on the unseen cases."""
        if not self.search.confirmation:
            self._submit_confirmation(texts)
        db, ids = self._ws.db, self.search.confirmation
        sides = [load_results(db, runs.find(db, run_id)) for run_id in ids]
        due = [side.run.id for side in sides if side.resumable]
        self._work_within(due, self.search.limits.amount)
        *rivals, winner = (load_results(db, runs.find(db, run_id)) for run_id in ids)
        for side in (*rivals, winner):
            if side.incomplete:
                too_low = f"The limit of {self.search.limits} did not cover the confirmation."
                met = is_limit_reached(side.run.stop_reason)
                raise Stopped(f"{too_low} Raise it. {GO_ON}") if met else _stopped(side)
        # Every page then shows the first rival that it does not beat, or else the last.
        for rival in rivals:
            improvements.hold_against(db, winner.run.id, rival.run.id)
            if compare(rival, winner).decision.verdict is not Verdict.DEPLOY:
                return False
        return True

    def _submit_confirmation(self, texts: Texts) -> None:
        ws, search = self._ws, self.search
        suite = suites.find(ws.db, search.start.suite_id)
        if suite.version != search.start.suite_version:
            raise Stopped("The suite was changed during the search. Start a new one.")
        with ws.db.transaction():
            saved = {
                name: ws.prompts.save(name, p.text) for name, p in self._as_prompts(texts).items()
            }
            label = ", ".join(f"{name} v{prompt.version}" for name, prompt in saved.items())
            # Each side of a confirmation names a stored run, which is what `promote` acts on.
            stored = {"id": self._run_id(texts, search.split.scoring), "label": label}
            winner, rivals = self._with(saved), list(map(self._as_stored, search.rivals))
            sides = plan_sides(
                ws,
                suite,
                rivals,
                winner.model_copy(update=stored),
                suites.cases(ws.db, suite, search.split.unseen),
                unseen=True,
                notes=_caveats(search),
            )
            submit(ws, assemble(ws, sides, sides[-1].run.label).with_(job_id=search.id))
            self.keep(saved=saved, confirmation=[side.run.id for side in sides])

    def _as_stored(self, rival: Run) -> Run:
        search = self.search
        first = self._run_id(search.texts, search.split.scoring)
        stored = first if rival.id == search.start.id else rival.id
        return rival.model_copy(update={"id": stored, "repeats": search.start.repeats})

    def _run_id(self, texts: Texts, case_ids: list[str]) -> str:
        return fingerprint(self.search.id, texts, sorted(case_ids))[:12]

    def _as_prompts(self, texts: Texts) -> dict[str, Prompt]:
        """Return the texts that differ from the start's, as prompts."""
        old = self.search.start.variant.prompts
        changed = {name: text for name, text in texts.items() if text != old[name].text}
        return {
            name: Prompt(name=name, text=text, source="local") for name, text in changed.items()
        }

    def _with(self, prompts: dict[str, Prompt]) -> Run:
        start = self.search.start
        variant = start.variant.model_copy(update={"prompts": start.variant.prompts | prompts})
        own = {"variant": variant, "label": "A search for a prompt", "baseline_id": None}
        joined = {"try_out": True, "search_id": self.search.id, "job_id": self.search.id}
        return start.model_copy(update=own | joined)

    def _prices(self) -> SearchPrices:
        """Return the expected prices or, once the search has paid some, the highest so far."""
        spent, prices = improvements.search_spend(self._ws.db, self.search.id), self._expected
        trying = [
            part for part in spent if part.trials and part.run_id not in self.search.confirmation
        ]
        if each := [
            Amount(part.calls, part.known_cost_usd) * (self.search.start.repeats / part.trials)
            for part in trying
        ]:
            case = Amount(max(one.calls for one in each), max(one.usd for one in each))
            prices = replace(prices, case=case)
            if not prices.measured:
                side = case * len(self.search.split.unseen)
                prices = replace(prices, rivals=[side if r.calls else r for r in prices.rivals])
        for paid in (part for part in spent if part.run_id is None):
            prices = replace(prices, rewrite=Amount(1, paid.known_cost_usd / paid.calls))
        return prices

    def _room_for(self, next_step: Amount) -> Amount:
        return self._budget.room_for(next_step, self._prices().confirmation(self.search.split))

    def _work_within(self, run_ids: list[str], ceiling: Amount) -> None:
        """Work these runs, with the job's caps lowered to a ceiling meanwhile."""
        db, search = self._ws.db, self.search
        usd = None if math.isinf(ceiling.usd) else ceiling.usd
        calls = None if math.isinf(ceiling.calls) else math.floor(ceiling.calls)
        for run_id in run_ids:
            if runs.find(db, run_id).status is not Status.QUEUED:
                lifecycle.reopen(self._ws, run_id)
        jobs.set_caps(db, search.id, usd, calls)
        try:
            if run_ids:
                self._work(run_ids)
        finally:
            jobs.set_caps(db, search.id, search.limits.max_cost, search.limits.max_calls)


def _usable(results: Results) -> bool:
    return (
        results.run.status is Status.COMPLETE and 2 * results.counts.unscored < results.counts.total
    )


def _stopped(results: Results) -> Stopped:
    errors = (trial.error for trial in results.trials if trial.outcome == "unscored")
    why = results.run.stop_reason or next(errors, None) or "A run was cancelled."
    return Stopped(f"The search stopped. {why} {GO_ON}")


def _caveats(search: Search) -> list[str]:
    notes = [
        "A search learns whatever its judge rewards, and the same judge confirmed it. "
        "Read the new prompt and some of its answers before you ship."
    ]
    if search.start.baseline_id and search.rivals[-1].id == search.start.id:
        notes.append(
            "This is against the starting prompt alone, since the baseline's code cannot be run "
            "again. Run the new prompt on the suite to compare it with the baseline."
        )
    if search.rivals[1:]:
        notes.append("To win, it had to beat both the starting prompt and the suite's baseline.")
    if search.rivals[1:] and search.split.set_aside:
        notes.append(
            "If the starting prompt was tuned on this suite, it has seen the cases that were set "
            "aside. Hold cases out to rule that out."
        )
    return notes

"""One trial, from a case's input to its outcome."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass

from sip_bench.core.errors import BadReply, CallError, InputError, Outage, SipBenchError
from sip_bench.core.records import (
    GOAL,
    Answer,
    CallRole,
    Case,
    Outcome,
    Role,
    Run,
    Score,
    Trial,
)
from sip_bench.core.records.transcripts import UNFINISHED
from sip_bench.judges.protocol import Scorer
from sip_bench.judges.scoring import broken_on_the_way, open_scorer
from sip_bench.llm.caller import Caller
from sip_bench.llm.client import ModelClient
from sip_bench.runs.cap import Cap
from sip_bench.runs.ledger import Ledger
from sip_bench.runs.metrics import frozen
from sip_bench.runs.workspace import Workspace
from sip_bench.store import trials
from sip_bench.store.leases import Lease
from sip_bench.store.trials import DueTrial
from sip_bench.targets.opening import open_target
from sip_bench.targets.protocol import Respond

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrialRunner:
    """What the trials of a run share."""

    run: Run
    respond: Respond | None
    """None when the run only judges answers: another's, or those that its cases hold."""
    from_case: Callable[[Case], Answer] | None
    judges: dict[str, Scorer]
    """By metric."""
    ledger: Ledger
    cap: Cap

    async def try_case(self, due: DueTrial, case: Case) -> Trial:
        # One that has its answer needs room only to be judged.
        async with (
            self.cap.admit(self.ledger.client) if due.trial.output is None else nullcontext()
        ):
            try:
                trial = await self._answer(due, case)
                if trial.outcome is None:
                    trial = await self._judge(trial, due, case)
                elif UNFINISHED in trial.extra:
                    trial = await self._hold_to_musts(trial, due, case)
            except SipBenchError:
                raise
            except Exception as error:  # one strange record must not hold up the others
                log.info("Case %s met a fault of ours", case.id, exc_info=True)
                return _ended(
                    due.trial, Outcome.UNSCORED, f"Sip Bench hit a fault: {type(error).__name__}."
                )
            if trial.outcome is Outcome.SCORED:
                self.cap.knows_trials = True
            return trial

    async def _answer(self, due: DueTrial, case: Case) -> Trial:
        """An answer from an earlier attempt is kept, so that only the judge is asked again."""
        trial = due.trial
        if trial.output is not None:
            return trial
        if self.from_case and not due.of_baseline:
            return trial.model_copy(update=vars(self.from_case(case)))
        if self.respond is None or due.of_baseline:
            if UNFINISHED in trial.extra:
                return _ended(trial, Outcome(trial.extra[UNFINISHED]["outcome"]), str(trial.error))
            return _ended(trial, Outcome.UNSCORED, "The first run has no answer to judge.")
        caller = self.ledger.caller(
            CallRole.VARIANT, case_id=case.id, repeat=trial.repeat, fresh=due.fresh
        )
        try:
            return trial.model_copy(
                update=vars(await self.respond(case.input, self.run.variant, caller))
            )
        except (BadReply, Outage) as error:
            outcome = Outcome.FAILED if isinstance(error, BadReply) else Outcome.UNSCORED
            # Any extra but a conversation's own is that of a single call.
            extra = error.extra if error.extra and UNFINISHED in error.extra else {}
            so_far = trial.model_copy(update={"transcript": list(error.transcript), "extra": extra})
            return _ended(so_far, outcome, str(error))

    def _judges_caller(self, due: DueTrial, case: Case) -> Caller:
        role = CallRole.BASELINE_JUDGE if due.of_baseline else CallRole.JUDGE
        return self.ledger.caller(role, case_id=case.id, repeat=due.trial.repeat, fresh=due.fresh)

    async def _hold_to_musts(self, trial: Trial, due: DueTrial, case: Case) -> Trial:
        """A forbidden call has been made, even if no answer followed it."""
        scores, caller = {}, self._judges_caller(due, case)
        for metric in (each for each in self.run.metrics if each.role is Role.MUST):
            judge, seen = self.judges[GOAL if metric.part else metric.name], metric.sees(case)
            if metric.applies_to(case) and (
                score := await broken_on_the_way(judge, seen, trial, metric, caller)
            ):
                scores[metric.name] = score
        return trial.model_copy(update={"scores": scores})

    async def _judge(self, trial: Trial, due: DueTrial, case: Case) -> Trial:
        caller = self._judges_caller(due, case)
        scores: dict[str, Score] = {}
        errors, parts = [], [(m.name, m.part) for m in self.run.metrics if m.part]
        # A judge that fails does not stop the others, so that a must is still checked.
        for metric in self.run.metrics:
            seen = metric.sees(case)
            if metric.part or not metric.applies_to(case):
                continue
            try:
                given = await self.judges[metric.name](seen, trial, caller)
            except CallError as error:
                errors.append(str(error) if metric.name == GOAL else f"{metric.name}: {error}")
            else:
                scores = given | scores | {metric.name: given.get(metric.name, given[GOAL])}
                if metric.name == GOAL:
                    scores |= {name: given[part] for name, part in parts if part in given}
        if errors:
            scores.pop(GOAL, None)
            return _ended(trial.model_copy(update={"scores": scores}), Outcome.UNSCORED, errors[0])
        return trial.model_copy(update={"outcome": Outcome.SCORED, "scores": scores, "error": None})


@asynccontextmanager
async def open_runner(ws: Workspace, run: Run, lease: Lease) -> AsyncIterator[TrialRunner]:
    domain, settings = ws.domain(run), ws.settings
    if frozen(ws, run.metrics) != run.metrics:
        raise InputError(
            "The judge has changed since the run began. Resume it, to score all alike."
        )
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(ModelClient(settings, run.concurrency))
        respond = from_case = None
        if run.outputs_from is None:
            from_case = domain.target(run.variant).from_case
            unproven = _unproven_trials(ws, run) if run.variant.record else 0
            respond = await stack.enter_async_context(
                open_target(
                    domain.target(run.variant), run.variant, domain.output_shape, settings, unproven
                )
            )
        judges = {
            metric.name: await stack.enter_async_context(
                open_scorer(metric.judge, domain.judges, settings, throughout=metric.name != GOAL)
            )
            for metric in run.metrics
            if not metric.part
        }
        cap = await stack.enter_async_context(Cap(lease))
        yield TrialRunner(run, respond, from_case, judges, Ledger(ws.db, client, run, cap), cap)


def _unproven_trials(ws: Workspace, run: Run) -> int:
    """The run's trials, or 0 once one of them has shown that its agent can be recorded."""
    counts = trials.counts(ws.db, run.id, active=True)
    return 0 if counts.scored or counts.failed else counts.total


def _ended(trial: Trial, outcome: Outcome, error: str) -> Trial:
    return trial.model_copy(update={"outcome": outcome, "error": error})

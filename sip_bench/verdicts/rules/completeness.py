"""What has no score may be the worst, so too much of it leaves no verdict."""

import re
from collections.abc import Iterator

from sip_bench.core.records import Outcome, Verdict
from sip_bench.core.text import count
from sip_bench.verdicts import steps
from sip_bench.verdicts.evidence import Evidence, Objection
from sip_bench.verdicts.scorecard import harms
from sip_bench.verdicts.steps import Action, Step

UNFINISHED, UNSCORED, BASELINE = "unfinished", "unscored cases", "broken baseline"
_MISSING_FILE = re.compile(r"FileNotFound|ModuleNotFound|ENOENT|No such file|Cannot find module")


def unfinished_runs(evidence: Evidence) -> Iterator[Objection]:
    goal, baseline, candidate = evidence.on_goal, evidence.baseline, evidence.candidate
    if goal.verdict is not Verdict.INCOMPLETE or goal.lost_in_worst_case:
        return
    if candidate.incomplete_on(evidence.pairing.before):
        reason, step = f"the run is unfinished ({candidate.counts})", steps.resume(candidate)
    elif baseline.incomplete:
        reason = f"the baseline is unfinished ({baseline.counts})"
        step = steps.resume(baseline, "resume it, or choose another")
    else:
        total = count(goal.paired + len(goal.missing), "case")
        reason = f"only {goal.paired:,} of {total} have a score in both runs that can be compared"
        step = steps.run_again(evidence.pairing, baseline, "run both on the same cases")
    yield Objection(UNFINISHED, Verdict.INCOMPLETE, reason, step)


def broken_baseline(evidence: Evidence) -> Iterator[Objection]:
    """Any change beats a baseline that could not run, as a merge base's clone may not."""
    baseline, candidate = evidence.baseline, evidence.candidate
    errors = [trial.error or "" for trial in baseline.notable if trial.outcome is Outcome.FAILED]
    beside = baseline.run.job_id is not None and baseline.run.job_id == candidate.run.job_id
    if baseline.broken:
        reason = "every trial of the baseline failed"
    elif beside and any(map(_MISSING_FILE.search, errors)):
        reason = "the baseline failed for want of a file or a module"
    else:
        return
    step = Step(action=Action.RUN_AGAIN, text="read its errors, mend their cause, and run it again")
    yield Objection(BASELINE, Verdict.INCOMPLETE, reason, step)


def unscored_may_be_worst(evidence: Evidence) -> Iterator[Objection]:
    pairing, goal = evidence.pairing, evidence.on_goal
    may_hide_harm = evidence.wins and pairing.at_worst != pairing.counted
    if goal.lost_in_worst_case or (may_hide_harm and harms(pairing, pairing.at_worst, goal.margin)):
        reason = "the win would not hold if what the candidate left unscored had the lowest score"
        step = steps.resume(evidence.candidate, "resume the run to score that")
        yield Objection(UNSCORED, Verdict.INCOMPLETE, reason, step)

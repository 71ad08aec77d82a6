"""That an agent made no forbidden call can be said only if its calls were seen."""

from collections.abc import Iterator

from sip_bench.core.records import Check, CheckJudge, Verdict
from sip_bench.core.records.targets import BuiltIn
from sip_bench.core.records.transcripts import UNWATCHED, shows_calls
from sip_bench.verdicts import steps
from sip_bench.verdicts.evidence import Evidence, Objection


def unseen_calls(evidence: Evidence) -> Iterator[Objection]:
    candidate = evidence.candidate
    variant = candidate.run.variant
    if isinstance(variant.spec, BuiltIn) or candidate.scores_only:
        return
    checks = {
        f'the {metric.role} "{metric.name}"': metric.judge.check
        for metric in candidate.run.metrics
        if isinstance(metric.judge, CheckJudge)
    }
    for case in candidate.cases.values():
        for check in case.expectation.checks:
            if _passes_on_nothing(check):
                checks["a case's own check"] = check
    blind = [name for name, check in checks.items() if _passes_on_nothing(check)]
    if not blind:
        return
    if variant.record and any(UNWATCHED in trial.extra for trial in candidate.trials):
        seen, advice, flags = "may not all have been seen", "reporting its tool_calls", ""
    elif not variant.record and not any(map(shows_calls, candidate.trials)):
        seen, advice = "were never seen", "recorded or reporting its tool_calls"
        flags = "--record" if variant.agent and variant.agent.can_be_recorded else ""
    else:
        return
    yield Objection(
        "unseen calls",
        Verdict.INCOMPLETE,
        f"{blind[0]} looks at calls of tools, and the agent's calls {seen}",
        steps.run_again(evidence.pairing, candidate, f"run it again, {advice}", flags),
    )


def _passes_on_nothing(check: Check) -> bool:
    return check.name == "arguments" or (check.name == "called" and check.negated)

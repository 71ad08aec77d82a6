"""Musts and guards bind whatever the goal says."""

from collections.abc import Iterator

from sip_bench.core.money import dollars
from sip_bench.core.records import CallRole, Role, Verdict, Waiver
from sip_bench.core.records.metrics import COST, FAILURES, LATENCY
from sip_bench.stats.guards import State
from sip_bench.verdicts import steps, unseen
from sip_bench.verdicts.evidence import Evidence, Objection
from sip_bench.verdicts.scorecard import Line, amount, measured_alike

_MOST_TIMES, _MOST_EXTRA_PER_THOUSAND = 10, 2


def broken_musts(evidence: Evidence) -> Iterator[Objection]:
    for name, line in _lines(evidence, State.BLOCKS):
        if line.role is Role.MUST:
            cases = line.finding.cases
            reason = f'the must "{name}" newly fails in {evidence.candidate.named(cases)}'
            yield Objection(name, Verdict.REJECT, reason, cases=cases)


def broken_guards(evidence: Evidence) -> Iterator[Objection]:
    for name, line in _lines(evidence, State.BLOCKS):
        if line.role is Role.GUARD:
            yield Objection(name, Verdict.REJECT, _what_happened(evidence, name, line))


def runaway_cost(evidence: Evidence) -> Iterator[Objection]:
    """Cost is a guard of every suite. But with another model, the price was chosen."""
    pairing, guard = evidence.pairing, evidence.safeguards.get(COST)
    already_blocked = guard is not None and guard.finding.state is State.BLOCKS
    costs = pairing.cost_per_thousand
    if costs is None or already_blocked or not _same_model(evidence):
        return
    before, after = costs
    most_times = max(_MOST_TIMES, 1 + pairing.allowances.get(COST, 0))
    if before and after > most_times * before and after - before > _MOST_EXTRA_PER_THOUSAND:
        rise = f"from {dollars(before)} to {dollars(after)} for 1,000 cases"
        reason = f"its cost went {rise}, {after / before:,.0f} times as much"
        yield Objection(COST, Verdict.REJECT, reason, waiver=Waiver.COST)


def suspect_guards(evidence: Evidence) -> Iterator[Objection]:
    """A guard that looks broken holds back both a win and the finding that the two are alike."""
    if not (evidence.wins or evidence.on_goal.verdict is Verdict.EQUIVALENT):
        return
    for name, line in _lines(evidence, State.SUSPECT):
        reason = _what_happened(evidence, name, line)
        if name == LATENCY and line.timed_apart:
            reason += ", in runs that were made apart"
            step = steps.confirm(evidence.pairing, "confirm it, which times both at once")
        else:
            reason += ", which is more likely a real loss than chance"
            step = steps.confirm_on_unseen_cases(evidence.pairing, evidence.on_goal)
        yield Objection(name, Verdict.INCONCLUSIVE, reason, step)


def unchecked(evidence: Evidence) -> Iterator[Objection]:
    for name, line in _lines(evidence, State.UNCHECKED):
        if name in unseen.blind_metrics(evidence.candidate):
            continue  # `unseen_calls` gives the cause.
        reason = f'the {line.role} "{name}" could not be checked'
        if line.finding.cases:
            reason += f" in {evidence.candidate.named(line.finding.cases)}"
        yield Objection(name, Verdict.INCOMPLETE, reason, _step_to_check(evidence))


def unseen_calls(evidence: Evidence) -> Iterator[Objection]:
    candidate, variant = evidence.candidate, evidence.candidate.run.variant
    blind = [f'the {m.role} "{m.name}"' for m in unseen.blind_metrics(candidate).values()]
    if unseen.has_blind_cases(candidate):
        blind.append("a case's own check")
    if not blind:
        return
    if variant.record:
        seen, advice, flags = "may not all have been seen", "reporting its tool_calls", ""
        if names := unseen.blind_spots(candidate):
            seen += f", since its use of {' and '.join(names)} cannot be watched"
    else:
        seen, advice = "were never seen", "recorded or reporting its tool_calls"
        flags = "--record" if variant.agent and variant.agent.can_be_recorded else ""
    reason = f"{blind[0]} looks at calls of tools, and the agent's calls {seen}"
    step = steps.run_again(evidence.pairing, candidate, f"run it again, {advice}", flags)
    yield Objection("unseen calls", Verdict.INCOMPLETE, reason, step)


def not_held_to(evidence: Evidence) -> Iterator[Objection]:
    """Only a person's choice frees a candidate from a must or a guard of its baseline."""
    ours = evidence.candidate.run
    names = {metric.name for metric in ours.metrics}
    # Planning hands them all on, so one that a run lacks against its own baseline was removed.
    planned = ours.baseline_id == evidence.baseline.run.id
    for metric in evidence.pairing.baseline_metrics:
        removed = metric.name in evidence.rule.removed or (planned and metric.name not in names)
        redefined_guard = metric.role is Role.GUARD and metric.name in names
        if metric.role is Role.GOAL or removed or redefined_guard:
            continue
        if not any(m.role is metric.role and measured_alike(metric, m) for m in ours.metrics):
            reason = f'the candidate was not held to the baseline\'s {metric.role} "{metric.name}"'
            step = steps.rejudge(evidence.pairing)
            yield Objection(metric.name, Verdict.INCOMPLETE, reason, step)


def added_since(evidence: Evidence) -> Iterator[Objection]:
    """As the baseline, a run could break for good a must that its suite got after it ran."""
    if evidence.wins:
        for name in evidence.candidate.unheld:
            reason = f"it was not held to the suite's {name}, which came after it ran"
            yield Objection(name, Verdict.INCOMPLETE, reason, steps.rejudge(evidence.pairing))


def _lines(evidence: Evidence, state: State) -> list[tuple[str, Line]]:
    return [(n, line) for n, line in evidence.safeguards.items() if line.finding.state is state]


def _what_happened(evidence: Evidence, name: str, line: Line) -> str:
    found = line.finding
    change = f"from {amount(name, found.baseline)} to {amount(name, found.candidate)}"
    if name == FAILURES:
        return "every trial failed" if evidence.candidate.broken else f"failures rose {change}"
    if (allowance := evidence.pairing.allowances.get(name)) is not None:
        return f"{name} went {change} a trial, beyond the {allowance:+.0%} allowed"
    return f'the guard "{name}" fell {change}'


def _step_to_check(evidence: Evidence) -> steps.Step:
    for side in (evidence.baseline, evidence.candidate):
        if side.run.stopped_early:
            text = f"{side.run.label} stopped early, so run it again on every case"
            return steps.run_again(evidence.pairing, side, text)
    if evidence.candidate.scores_only:
        return steps.rejudge(evidence.pairing, "both files need it for every case")
    for side in (evidence.candidate, evidence.baseline):
        if side.resumable:
            return steps.resume(side, f"resume the run {side.run.label}")
    return steps.rejudge(evidence.pairing)


def _same_model(evidence: Evidence) -> bool:
    """Where nothing names the models, as for most agents, they count as the same."""
    sides = evidence.baseline, evidence.candidate
    old, new = (
        {part.model for part in side.spend if part.role is CallRole.VARIANT and part.served}
        for side in sides
    )
    named_alike = sides[0].run.variant.model == sides[1].run.variant.model
    return named_alike and (old == new or not (old and new))

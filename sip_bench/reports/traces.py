"""A recorded agent's steps: side by side, counted, and what its code must change to match."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from statistics import fmean

from sip_bench.core.durations import wait
from sip_bench.core.json_values import as_text
from sip_bench.core.money import dollars
from sip_bench.core.records import Json, Message, Outcome, Trial, Variant
from sip_bench.core.records.traces import REPLACED_PROMPT, InnerCall
from sip_bench.core.text import one_line, trim
from sip_bench.privacy.masking import masked
from sip_bench.reports.cells import number
from sip_bench.verdicts.comparison import Comparison
from sip_bench.verdicts.results import Results

PARTS_HERE = "parts from the baseline here"
_MOST_MESSAGE_BYTES = 2000


def parting(before: Trial, after: Trial) -> int | None:
    """The first step, from 1, at which two trials call other tools. Wording is left aside."""
    if not (before.calls and after.calls):
        return None
    pairs = zip_longest(*(_actions(trial) for trial in (before, after)))
    for theirs, ours in pairs:
        if theirs is None or ours is None or theirs[1] != ours[1]:
            return ours[0] if ours else len(after.calls)
    return None


def _actions(trial: Trial) -> Iterator[tuple[int, list[object]]]:
    """A call that the provider refused, and that was then made again, is no other course."""
    for place, call in enumerate(trial.calls, 1):
        if call.reply:
            made = (each for each in call.tool_calls)
            yield place, [(c.function.name, c.arguments or c.function.arguments) for c in made]


def figures(call: InnerCall) -> str:
    """Its model, time, tokens and cost, on one line."""
    time = wait(call.latency_ms)
    if call.first_token_ms is not None:
        time += f" (first token {wait(call.first_token_ms)})"
    tokens = f"{number(call.prompt_tokens, ',')} + {number(call.completion_tokens, ',')} tokens"
    return " · ".join([call.served_model or call.model, time, tokens, dollars(call.cost_usd)])


def told(messages: Sequence[Message]) -> str:
    return "\n".join(f"{m.role}: {trim(m.readable, _MOST_MESSAGE_BYTES)}" for m in messages)


def trace_text(trial: Trial, parts_at: int | None = None) -> str:
    steps = []
    for place, call in enumerate(trial.calls, 1):
        title = f"Step {place} ({PARTS_HERE})" if place == parts_at else f"Step {place}"
        said = f"→ {call.reply.readable}" if call.reply else None
        lines = [f"{title}: {figures(call)}", told(call.messages), said, call.error]
        steps.append("\n".join(filter(None, lines)))
    return "\n\n".join(steps)


def counted(trials: Sequence[Trial]) -> Json | None:
    """The mean number of steps and of tool calls, over the trials that ran to their end."""
    ended = [t for t in trials if t.outcome in (Outcome.SCORED, Outcome.FAILED)]
    if not any(trial.calls for trial in ended):
        return None
    return {
        "steps": fmean(len(trial.calls) for trial in ended),
        "tool_calls": fmean(sum(len(c.tool_calls) for c in trial.calls) for trial in ended),
    }


def count_rows(sides: Sequence[Results]) -> list[list[str | None]]:
    """Rows for a table that has a column for each side."""
    counts = [counted(side.trials) for side in sides]
    titles = {"steps": "Steps for an answer", "tool_calls": "Tool calls for an answer"}
    return [
        [title, *(f"{each[name]:.2f}" if each else None for each in counts)]
        for name, title in titles.items()
        if any(counts)
    ]


def partner(theirs: Sequence[Trial], trial: Trial) -> Trial | None:
    """Of the baseline's trials of a case, give the one with the same repeat, or else the first."""
    return next((each for each in theirs if each.repeat == trial.repeat), next(iter(theirs), None))


def run_fields(results: Results) -> Json:
    counts = counted(results.trials) or {}
    return {
        "steps_per_trial": counts.get("steps"),
        "tool_calls_per_trial": counts.get("tool_calls"),
        "code_changes": code_changes(results),
    }


def comparison_fields(comparison: Comparison) -> list[Json] | None:
    """For each case, both sides' counts, and the step at which the candidate parts."""
    baseline, candidate = comparison.baseline, comparison.candidate
    if not (baseline.run.variant.record or candidate.run.variant.record):
        return None
    return [
        {
            "case_id": case,
            "baseline": counted(baseline.by_case[case]),
            "candidate": counted(candidate.by_case[case]),
            "parts_at": parting(baseline.by_case[case][0], candidate.by_case[case][0]),
        }
        for case in comparison.pairs
    ]


def code_changes(results: Results) -> list[str]:
    """What the gateway changed in the agent's calls, as changes to make in its code."""
    variant, old_values = results.run.variant, dict[str, Counter[str | None]]()
    for call in (call for t in (results.trials if variant.record else ()) for call in t.calls):
        for name, old in call.replaced.items():
            old_values.setdefault(name, Counter())[None if old is None else as_text(old)] += 1
    return [
        _change(name, [*dict(olds.most_common())], variant) for name, olds in old_values.items()
    ]


def _change(name: str, olds: list[str | None], variant: Variant) -> str:
    if name == REPLACED_PROMPT and (prompt := variant.prompts.get(name)):
        begins = trim(one_line(masked(str(olds[0]))), 60)
        change = f'replace the system message "{begins}" with {prompt.file or "the new prompt"}'
        if olds[1:]:
            change += f" (the agent wrote {len(olds)} different ones, and each was replaced whole)"
        return change
    new = (variant.model_settings() | variant.params).get(name)
    was = " or ".join(trim(old, 60) for old in olds[:3] if old is not None)
    if new is None:
        return f"leave out {name}"
    return f"change {name} from {was} to {as_text(new)}" if was else f"set {name} to {as_text(new)}"


def advice(results: Results) -> list[str]:
    changes = code_changes(results)
    if not changes:
        return []
    return [
        f"Its calls were changed from outside. To keep that, change its code: {'; '.join(changes)}."
    ]

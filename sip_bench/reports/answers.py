"""What was said about a trial, as text for a person to read."""

from collections.abc import Iterator
from typing import Any

from sip_bench.core.json_values import as_text
from sip_bench.core.records import GOAL, Role, Run, Trial
from sip_bench.core.records.transcripts import (
    CALLS_SEEN,
    SIMULATED_USER,
    TOOL_USE,
    UNFINISHED,
    dialogue,
)
from sip_bench.core.text import count
from sip_bench.judges.retrieval import passages
from sip_bench.prompts.templates import transcript


def reasons(trial: Trial) -> str:
    """Why the trial counts for what it does, and its other scores."""
    if trial.score is None:
        fault = f"{trial.outcome or 'waiting'}: {trial.error}" if trial.error else ""
        return "\n".join([fault, *_other_scores(trial)]).strip()
    lines = [
        f"{name.replace('_', ' ')}, {dimension.score:.3g}: {dimension.reason}"
        for name, dimension in trial.score.dimensions.items()
    ]
    lines += _other_scores(trial)
    if label := trial.label:
        lines.append(f"Labelled {label.value:g} by {label.person or 'a person'}. {label.note}")
    return "\n".join(lines).strip()


def _other_scores(trial: Trial) -> Iterator[str]:
    for name, score in trial.scores.items():
        if name != GOAL:
            why = " ".join(dimension.reason for dimension in score.dimensions.values())
            yield f"{name}, {score.value:.3g}: {why}".removesuffix(": ")


def in_short(trial: Trial, run: Run) -> str:
    """Give the musts that a trial fails and the reasons for its score, for a table's cell."""
    if trial.score is None:
        return reasons(trial)
    failed = [
        f"Fails {must.name}."
        for must in run.metrics
        if must.role is Role.MUST
        and not must.part  # what passes on its scale is known only from both runs
        and (score := trial.scores.get(must.name))
        and not must.passes(score.value, run.pass_mark)
    ]
    why = [dimension.reason for dimension in trial.score.dimensions.values()]
    return " ".join([*failed, *([trial.correction.note] if trial.correction else why)])


def extras(trial: Trial) -> str:
    return "\n".join(line for name, value in trial.extra.items() for line in _extra(name, value))


def _extra(name: str, value: Any) -> list[str]:
    match value:
        case {"turns": int(turns), "ended": ended} if name == SIMULATED_USER:
            return [f"simulated user: {count(turns, 'turn')}, {ended}"]
        case {"invalid": list(problems)} if name == TOOL_USE:
            return [f"invalid call: {problem}" for problem in problems]
        case {"turns": int()} if name == UNFINISHED:
            return []
        case _ if name == CALLS_SEEN or (name, value) == ("tool_calls", []):
            return []
        case list() if name == "context":
            found = [f"context {n}: {as_text(each)}" for n, each in enumerate(passages(value), 1)]
            return found or ["context: nothing was retrieved"]
    return [f"{name}: {as_text(value)}"]


def conversation(trial: Trial) -> str:
    return transcript(dialogue(trial.transcript))

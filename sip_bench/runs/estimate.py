"""A run's calls, cost and time, before it starts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from sip_bench.core.money import dollars, total_cost
from sip_bench.core.records import Case, Prompt, Run, Trial, Usage, Variant
from sip_bench.core.settings import Settings
from sip_bench.core.text import count
from sip_bench.judges import extraction, retrieval
from sip_bench.judges.scoring import asks_model, may_extract
from sip_bench.llm.pricing import billed_bytes, context_tokens, price
from sip_bench.llm.providers import Model
from sip_bench.runs.agent_parts import notes_on_tools
from sip_bench.runs.workspace import Workspace
from sip_bench.store import calls
from sip_bench.targets import simulated_user
from sip_bench.targets.protocol import Step, Target

# Guesses for a kind of call that the suite has not seen yet.
_BYTES_PER_TOKEN = 3.5
_REPLY_TOKENS = 500
_EXCHANGE_TOKENS = 250
"""What a turn, or a call of a tool with its result, adds to the requests after it."""
_CALL_SECONDS = 8


@dataclass(frozen=True, kw_only=True)
class Estimate:
    calls: int
    """With loops of unknown length, the most that there can be. So too the cost and the time."""
    cost_usd: float | None
    tokens: int = 0
    seconds: float | None = None
    fewest_calls: int | None = None
    """If every loop ends at once. None where there is no loop."""
    least_cost_usd: float | None = None
    measured: bool = False
    """From earlier calls of the same kinds, rather than from guesses."""
    at_most: bool = False
    """Reuse or an early stop may save some of it."""
    warnings: list[str] = field(default_factory=list)

    def __add__(self, other: "Estimate") -> "Estimate":
        """Of two runs, one after the other."""
        both = self, other
        loops = any(each.fewest_calls is not None for each in both)
        least = [e.cost_usd if e.fewest_calls is None else e.least_cost_usd for e in both]
        return Estimate(
            calls=self.calls + other.calls,
            cost_usd=total_cost(each.cost_usd for each in both),
            tokens=self.tokens + other.tokens,
            fewest_calls=sum(each.fewest_calls or each.calls for each in both) if loops else None,
            least_cost_usd=total_cost(least) if loops else None,
            measured=self.measured and other.measured,
            at_most=self.at_most or other.at_most,
        )

    def __str__(self) -> str:
        if not self.calls:
            return "No calls are made, so it costs nothing."
        fewest = least = up_to = ""
        if self.fewest_calls is not None:
            fewest, least, up_to = (
                f"{self.fewest_calls:,} to ",
                f"{dollars(self.least_cost_usd)} to ",
                "up to ",
            )
        cost = (
            "an unknown cost" if self.cost_usd is None else f"about {least}{dollars(self.cost_usd)}"
        )
        time = "" if self.seconds is None else f" and {up_to}{_duration(self.seconds)}"
        basis = "from earlier runs" if self.measured else "a rough guess"
        calls = f"{fewest or 'Up to ' * self.at_most}{count(self.calls, 'call')}"
        return f"{calls}: {cost}{time} ({basis})."


def estimate(
    ws: Workspace,
    run: Run,
    cases: Sequence[Case],
    to_rescore: Sequence[Trial],
    max_cost: float | None = None,
) -> Estimate:
    domain, settings, variant = ws.domain(run), ws.settings, run.variant
    target = domain.target(variant)
    steps = _steps(target, run, cases, to_rescore)
    tools = billed_bytes(variant.tools)
    sizes = [domain.prompt_bytes] if domain.prompt_bytes else [_size(c) + tools for c in cases]
    costs, seconds, measured = {}, {}, True
    warnings = [] if run.outputs_from else _notes(variant, target, cases, settings)
    for step, number in steps.items():
        usual = calls.usual(ws.db, step.name, step.model or variant.target, run.suite_id)
        measured &= usual is not None or step.optional
        if (each := usual.cost_usd if usual else None) is None:
            each = guessed_cost(step, fmean(sizes), settings)
        costs[step] = None if each is None else each * number
        seconds[step] = usual.latency_ms / 1000 if usual else _CALL_SECONDS
        if each is None and max_cost is not None:
            warnings.append(
                f"The price of {step.model or variant.target} is unknown, so the cap cannot be "
                "promised: only calls that report their cost count towards it."
            )
        warnings += [] if step.optional else _too_long(step, max(sizes), settings)
    certain = [step for step in steps if not step.optional]
    loops = len(certain) < len(steps)
    recalls = any(option is True for option in variant.options.values())
    return Estimate(
        calls=steps.total(),
        cost_usd=total_cost(costs.values()),
        tokens=sum(n * (_tokens(s, fmean(sizes)) + _REPLY_TOKENS) for s, n in steps.items()),
        seconds=_seconds(run, steps, seconds, settings),
        fewest_calls=sum(steps[step] for step in certain) if loops else None,
        least_cost_usd=total_cost(costs[step] for step in certain) if loops else None,
        measured=measured,
        at_most=run.reuse or recalls or bool(run.looks or to_rescore),
        warnings=list(dict.fromkeys(warnings)),
    )


def guessed_cost(step: Step, input_bytes: float, settings: Settings) -> float | None:
    usage = Usage(prompt_tokens=_tokens(step, input_bytes), completion_tokens=_REPLY_TOKENS)
    return price(Model.named(step.model, settings), usage) if step.model else None


def _steps(
    target: Target, run: Run, cases: Sequence[Case], to_rescore: Sequence[Trial]
) -> Counter[Step]:
    """How many calls there are of each."""
    steps, again = Counter[Step](), Counter(t.case_id for t in to_rescore if t.output is not None)
    for case in cases:
        if not run.outputs_from:
            for step in target.steps(run.variant, case.input) + _user_steps(run.variant, case):
                steps[step] += run.repeats
        asking = (m for m in run.metrics if not m.part and asks_model(m.judge, m.sees(case)))
        for judge in (metric.judge for metric in asking):
            step = Step(retrieval.kind_of(judge) or "judge", judge.model, judge.prompt)
            steps[step] += run.repeats + again[case.id]
        for metric in (m for m in run.metrics if not m.part and may_extract(m.judge, m.sees(case))):
            step = Step(extraction.STEP, metric.judge.extractor, extraction.PROMPT, optional=True)
            steps[step] += run.repeats + again[case.id]
    return steps


def _user_steps(variant: Variant, case: Case) -> list[Step]:
    """It is asked after the first reply in any case, if only to say that it is done."""
    if (user := variant.user) is None:
        return []
    prompt = Prompt(name=simulated_user.PROMPT.name, text=user.prompt)
    return [
        Step(simulated_user.step_name(turn), user.model, prompt, None, turn > 2, turn - 1)
        for turn in range(1 if simulated_user.opens(case.input) else 2, user.max_turns + 1)
    ]


def _notes(
    variant: Variant, target: Target, cases: Sequence[Case], settings: Settings
) -> list[str]:
    notes = target.notes(variant, cases) + notes_on_tools(variant, target, cases)
    if variant.model:
        model, chosen = Model.named(variant.model, settings), variant.settings()
        for name in model.ignored_settings:
            if name in chosen or name in variant.params:
                notes.append(f"{model.provider.title} ignores the {name.replace('_', ' ')}.")
    return notes


def _tokens(step: Step, input_bytes: float) -> int:
    template = len(step.prompt.text.encode()) if step.prompt else 0
    return (
        round((template + input_bytes) / _BYTES_PER_TOKEN) + step.earlier_replies * _EXCHANGE_TOKENS
    )


def _size(case: Case) -> int:
    """A case holds its input twice: as itself, and among its variables."""
    told = case.input.get("variables") or case.input
    return max(billed_bytes(told), billed_bytes(case.input.get("messages")))


def _too_long(step: Step, input_bytes: int, settings: Settings) -> list[str]:
    limit = context_tokens(Model.named(step.model, settings)) if step.model else None
    if limit is None or _tokens(step, input_bytes) <= limit:
        return []
    return [
        f"The longest {step.name} request has about {_tokens(step, input_bytes):,} tokens, and "
        f"{step.model} takes {limit:,}: it will be refused or, by Ollama, cut without a word."
    ]


def _seconds(run: Run, steps: Counter[Step], each: dict[Step, float], settings: Settings) -> float:
    """One trial's path, or all calls through the slots, whichever is longer."""
    limits = [Model.named(s.model, settings).provider.max_in_flight for s in steps if s.model]
    slots = min([run.concurrency, *filter(None, limits)])
    stages = {step.stage or step.name: each[step] for step in sorted(each, key=each.__getitem__)}
    return max(sum(stages.values()), sum(n * each[step] for step, n in steps.items()) / slots)


def _duration(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 90 else f"{round(seconds / 60):,} min"

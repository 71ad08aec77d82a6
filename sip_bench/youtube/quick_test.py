"""From a channel to a report in one step."""

import threading
from collections.abc import Sequence

from sip_bench.core.records import JobKind, Progress, Run, now
from sip_bench.core.settings import Settings
from sip_bench.experiments import running
from sip_bench.experiments.planning import plan
from sip_bench.llm.providers import default_model, usable_model
from sip_bench.runs import jobs as paid_work
from sip_bench.runs.estimate import Estimate
from sip_bench.runs.options import RunOptions
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.power import FEWEST_UNITS, detectable_change
from sip_bench.stats.ranking import detectable_lead
from sip_bench.store import jobs, runs, suites
from sip_bench.suites.versions import Destination
from sip_bench.targets.protocol import TrialStep
from sip_bench.youtube.judges import RULES
from sip_bench.youtube.kept import keep_channels
from sip_bench.youtube.prompts import PROMPTS
from sip_bench.youtube.rating.plan import estimate_steps
from sip_bench.youtube.records import Recipe, Tiers
from sip_bench.youtube.section import detects
from sip_bench.youtube.sources.videos import Channel
from sip_bench.youtube.suites.builder import build_suite
from sip_bench.youtube.suites.gathering import gather_channels
from sip_bench.youtube.suites.performance import rank

CASES_PER_TIER = 15
FREE_CASES_PER_TIER = 50
_SCORE_SPREAD = 3.2
"""The SD of the differences in score between the title baseline and chance, on real channels."""
_NOISIER_THAN_CHANCE = 1.1
"""A rival's AUC has an error of its own, though much of it is shared on the same cases."""


def expected_cost(settings: Settings, model: str | None, cases: int) -> Estimate:
    """Estimate the setup and one run, with the judge and the personas' model that it will use."""
    if model is None:
        return Estimate(calls=0, cost_usd=0)
    usual = default_model(settings) or model
    others = {"personas": "MAML_MODEL", "judge": "JUDGE_MODEL"}
    models = {step: settings.get(name) or usual for step, name in others.items()}
    steps = [TrialStep(each.name, models.get(each.name, model), each.load()) for each in PROMPTS]
    return estimate_steps(settings, steps, cases)


def forecast(settings: Settings, model: str | None, cases: int) -> str:
    """What it will cost, and what so many cases can show."""
    cost = expected_cost(settings, model, cases)
    if cases < FEWEST_UNITS:
        return f"{cost} So few cases can never tell skill from chance."
    lead = detectable_lead(cases // 2)
    if model:
        return f"{cost} {detects(cases, lead * _NOISIER_THAN_CHANCE, 'the title baseline')}"
    change = detectable_change(cases, _SCORE_SPREAD)
    return (
        f"{cost} {detects(cases, lead, 'chance')} "
        f"In the score, they can detect a change of about {change:.1f} points out of 10."
    )


def suggested_size(sources: Sequence[str | Channel], model: str | None, tiers: Tiers) -> int:
    """Cases per tier: the usual number, or what the largest of these channels can supply."""
    usual = CASES_PER_TIER if model else FREE_CASES_PER_TIER
    return max((_supply(source, usual, tiers) for source in sources), default=0) or usual


def expected_cases(sources: Sequence[str | Channel], per_tier: int, tiers: Tiers) -> int:
    return 2 * (sum(_supply(source, per_tier, tiers) for source in sources) or per_tier)


def _supply(source: str | Channel, asked: int, tiers: Tiers) -> int:
    """A channel that is not fetched yet, or cannot be ranked, is taken to have enough."""
    if isinstance(source, str) or not (source.dated or tiers == "raw"):
        return asked
    return min(asked, rank(source, tiers).most_per_tier(skip_earliest=True))


def quick_test(
    ws: Workspace,
    sources: Sequence[str | Channel],
    recipe: Recipe,
    progress: Progress,
    stop_event: threading.Event,
    max_cost: float | None = None,
) -> Run:
    """The idea agent with the recipe's model; with none, the title baseline against chance."""
    if recipe.model:
        usable_model(ws.settings, recipe.model)
    if max_cost is not None:
        expected_cost(ws.settings, recipe.model, 1).check_cap(max_cost)
    channels = _gathered(ws, sources, progress, stop_event)
    name = f"{', '.join(channel.title for channel in channels)} ({now():%Y-%m-%d %H:%M})"
    to = Destination(suites.free_name(ws.db, name))
    suite = build_suite(ws, to, channels, recipe, progress, stop_event, max_cost)
    keep_channels(ws.db, suite.id, channels)
    if recipe.model:
        agent = RunOptions(model=recipe.model, max_cost=max_cost)
        planned = plan(ws, suite, [agent], named_code_only=True)
    else:
        chance, titles = (RunOptions(target=t, judge=RULES) for t in ("chance", "title-baseline"))
        planned = plan(ws, suite, [titles], chance, named_code_only=True)
    experiment = running.submit(ws, planned.with_(job_id=jobs.setup_of(ws.db, suite.id)))
    running.work(ws, experiment, stop_event, progress)
    return runs.of_experiment(ws.db, experiment.id)[-1]


def _gathered(
    ws: Workspace, sources: Sequence[str | Channel], progress: Progress, stop_event: threading.Event
) -> list[Channel]:
    """Fetching is a job of its own, so that it can be found again if it is slow or fails."""
    if not (pasted := [source for source in sources if isinstance(source, str)]):
        return gather_channels(ws.settings, sources, progress)
    free = Estimate(calls=0, cost_usd=0)
    job = paid_work.new_job(JobKind.SETUP, f"Fetching {', '.join(pasted)}", free, None)
    with paid_work.running(ws, job, progress, stop_event) as active:
        return gather_channels(ws.settings, sources, active.progress)

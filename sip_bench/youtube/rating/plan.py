"""What a rating will predict and cost, settled before any call is paid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sip_bench.core.errors import InputError
from sip_bench.core.records import Variant
from sip_bench.core.settings import Settings
from sip_bench.core.text import storable, trim
from sip_bench.runs.estimate import Estimate, Planned, estimate_calls
from sip_bench.runs.options import RunOptions
from sip_bench.runs.variants import freeze_variant
from sip_bench.runs.workspace import Workspace
from sip_bench.targets.protocol import TrialStep
from sip_bench.youtube.domain import Channels
from sip_bench.youtube.records import Tiers
from sip_bench.youtube.sources.videos import Channel
from sip_bench.youtube.suites.history import IDEA_BYTES
from sip_bench.youtube.suites.performance import MAX_HISTORY, RankedUploads, Upload, rank
from sip_bench.youtube.targets.idea_agent import IDEA_AGENT
from sip_bench.youtube.targets.title_baseline import TITLE_BASELINE

MOST_IDEAS = 20
TRACK_CASES = 40
FREE_TRACK_CASES = 100
MOST_TRACK_CASES = MAX_HISTORY


@dataclass(frozen=True)
class RatingPlan:
    channel: Channel
    tiers: Tiers
    ranking: RankedUploads
    variant: Variant
    ideas: list[str]
    track: list[Upload]
    """The newest videos of every tier, which the predictor is tried on."""
    estimate: Estimate


def plan_rating(
    ws: Workspace,
    channel: Channel,
    ideas: Sequence[str],
    *,
    model: str | None,
    tiers: Tiers = "relative",
    track_cases: int | None = None,
) -> RatingPlan:
    """The idea agent with this model; with none, the title baseline."""
    ideas = checked_ideas(ideas)
    if track_cases is None:
        track_cases = TRACK_CASES if model else FREE_TRACK_CASES
    if not 1 <= track_cases <= MOST_TRACK_CASES:
        raise InputError(f"A track record takes 1 to {MOST_TRACK_CASES} videos, not {track_cases}.")
    ranking = rank(channel, tiers)
    ranked = [u for u in ranking.uploads if ranking.performance[u.video.id].percentile is not None]
    if not ranked:
        cause = f"{channel.title} has too few usable videos to learn from."
        raise InputError(" ".join([cause, *ranking.left_out, "Use a larger channel."]))
    track = [upload for upload in ranked if not ranking.is_early(upload)][-track_cases:]
    options = RunOptions(target=(IDEA_AGENT if model else TITLE_BASELINE).name, model=model)
    variant = freeze_variant(ws, Channels(), options, None)
    steps = IDEA_AGENT.steps(variant, {}) if model else []
    estimate = estimate_steps(ws.settings, steps, len(ideas) + len(track))
    return RatingPlan(channel, tiers, ranking, variant, ideas, track, estimate)


def checked_ideas(given: Sequence[str]) -> list[str]:
    """Return the ideas without repeats or blank ones."""
    ideas: list[str] = storable(list(dict.fromkeys(filter(None, map(str.strip, given)))))
    if not ideas:
        raise InputError("There is no idea to rate. Give at least one working title.")
    if len(ideas) > MOST_IDEAS:
        raise InputError(f"At most {MOST_IDEAS} ideas are rated at once, not {len(ideas):,}.")
    for idea in ideas:
        if len(idea.encode()) > IDEA_BYTES:
            raise InputError(f'The idea "{trim(idea, 40)}" is over {IDEA_BYTES} bytes. Shorten it.')
    return ideas


def estimate_steps(settings: Settings, steps: Sequence[TrialStep], predictions: int) -> Estimate:
    planned = [Planned.of_step(step, Channels.prompt_bytes, predictions) for step in steps]
    return replace(estimate_calls(settings, planned), at_most=True)

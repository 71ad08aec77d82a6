"""Predicting new ideas and, in just the same way, videos whose results are known."""

import asyncio
import threading
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from sip_bench.core.errors import CallError
from sip_bench.core.records import CallRole, JobKind, Json, Progress, now
from sip_bench.core.text import count, fingerprint, one_line, trim
from sip_bench.runs.jobs import ActiveJob, new_job, running
from sip_bench.runs.workspace import Workspace
from sip_bench.store import jobs
from sip_bench.youtube.kept import keep_rating
from sip_bench.youtube.rating.plan import RatingPlan
from sip_bench.youtube.rating.records import RatedIdea, Rating, TrackRecord
from sip_bench.youtube.records import IdeaInput
from sip_bench.youtube.section import predictor_name
from sip_bench.youtube.suites import history
from sip_bench.youtube.suites.gathering import gather_comments
from sip_bench.youtube.suites.history import IDEA_BYTES, Comments, with_similarities
from sip_bench.youtube.suites.performance import MAX_HISTORY, Upload
from sip_bench.youtube.targets import idea_agent, title_baseline
from sip_bench.youtube.targets.briefing import briefing
from sip_bench.youtube.targets.personas import draw_personas

SIMILAR_VIDEOS = 3
_LEAST_SIMILARITY = 0.1
"""Below this, two titles share little more than a few letters."""
_IDEAS, _TRACK = "Rating ideas", "Measuring the track record"


class _Question(NamedTuple):
    idea: str
    as_of: datetime | None
    earlier: list[Upload]

    def told(self, plan: RatingPlan, comments: Comments) -> IdeaInput:
        past = history.past_videos(self.earlier, plan.tiers, comments, self.as_of)
        return IdeaInput(idea=self.idea, channel=plan.channel.title, as_of=self.as_of, history=past)


def rate(
    ws: Workspace,
    plan: RatingPlan,
    progress: Progress,
    stop_event: threading.Event | None = None,
    max_cost: float | None = None,
    suite_id: str | None = None,
) -> Rating:
    """Rate the ideas, paying once for each question. A suite keeps the rating and its calls."""
    title = f"Rating {count(len(plan.ideas), 'idea')} for {plan.channel.title}"
    key = fingerprint(plan.channel.title, plan.ideas, plan.variant.model, suite_id)
    job = new_job(JobKind.RATING, title, plan.estimate, max_cost, suite_id=suite_id, key=key)
    with running(ws, job, progress, stop_event) as active:
        rating = _rate(ws, plan, active, suite_id)
        if suite_id:
            keep_rating(ws.db, suite_id, rating)
            jobs.attach(ws.db, active.id, suite_id, rating.id)
    return rating


def _rate(ws: Workspace, plan: RatingPlan, job: ActiveJob, suite_id: str | None) -> Rating:
    ranking, today = plan.ranking, now() if plan.channel.dated else None
    new = [_Question(idea, today, ranking.uploads[-MAX_HISTORY:]) for idea in plan.ideas]
    # By its title alone, as an idea is mostly typed.
    past = [
        _Question(
            trim(one_line(u.video.title), IDEA_BYTES),
            u.video.published_at,
            ranking.before(u.moment),
        )
        for u in plan.track
    ]
    if plan.variant.model:
        wanted = [video for each in new + past for video in history.commented(each.earlier)]
        comments, _ = gather_comments(ws.settings, [plan.channel], wanted, job.progress)
        rated, tried = asyncio.run(_ask_agent(job, plan, new, past, comments, suite_id))
    else:
        rated = _by_title(plan, new, _IDEAS, job.progress)
        tried = _by_title(plan, past, _TRACK, job.progress)
    ideas = list(map(_rated, (question.told(plan, {}) for question in new), rated))
    ideas.sort(key=lambda idea: (idea.error is not None, -(idea.predicted_percentile or 0)))
    return Rating(
        channel=plan.channel.title,
        predictor=predictor_name(plan.variant),
        model=plan.variant.model,
        ideas=ideas,
        track_record=TrackRecord.of(
            (output.get("predicted_percentile"), ranking.performance[u.video.id].percentile or 0)
            for u, output in zip(plan.track, tried, strict=True)
        ),
        cost_usd=job.cost_usd,
        notes=[*plan.channel.notes, *ranking.left_out, *ranking.notes],
    )


def _by_title(
    plan: RatingPlan, questions: Sequence[_Question], stage: str, progress: Progress
) -> list[Json]:
    outputs = []
    for question in questions:
        outputs.append(title_baseline.forecast(question.told(plan, {})).output)
        progress(stage, len(outputs), len(questions))
    return outputs


async def _ask_agent(
    job: ActiveJob,
    plan: RatingPlan,
    new: list[_Question],
    past: list[_Question],
    comments: Comments,
    suite_id: str | None,
) -> tuple[list[Json], list[Json]]:
    """The outputs for the new ideas and the past videos. One that failed holds its `error`."""
    async with job.ledger() as ledger:
        caller = ledger.caller(CallRole.RATING, suite_id=suite_id)

        async def ask_all(stage: str, questions: list[_Question]) -> list[Json]:
            outputs: list[Json] = [{} for _ in questions]

            async def ask(place: int) -> None:
                told = with_similarities(questions[place].told(plan, comments))
                try:
                    answer = await idea_agent.forecast(told, plan.variant, caller)
                    outputs[place] = answer.output
                except CallError as error:
                    outputs[place] = {"error": str(error)}

            await job.for_each(stage, range(len(questions)), ask)
            return outputs

        # Drawn once and then replayed, so that every idea meets the same audience.
        with suppress(CallError):
            await draw_personas(briefing(new[0].told(plan, comments)), plan.variant, caller)
        rated = await ask_all(_IDEAS, new)
        # A predictor that can rate no idea is not worth a track record.
        worthwhile = any("error" not in output for output in rated)
        tried = await ask_all(_TRACK, past) if worthwhile else [{} for _ in past]
    return rated, tried


def _rated(told: IdeaInput, output: Json) -> RatedIdea:
    newest_first = with_similarities(told).history[::-1]
    closest = sorted(newest_first, key=lambda video: -video.similarity)[:SIMILAR_VIDEOS]
    return RatedIdea(
        **output,
        idea=told.idea,
        similar_videos=[video for video in closest if video.similarity >= _LEAST_SIMILARITY],
        personas=output.get("audience_resonance", {}).get("reactions", []),
        risks=output.get("risk_assessment", {}).get("risks", []),
    )

"""What models add to cases at setup: the pitch, the comments' sentiment, and similarity."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from sip_bench.core.errors import CallError
from sip_bench.core.records import CallRole, Prompt
from sip_bench.core.text import count, one_line, trim
from sip_bench.llm.caller import Caller
from sip_bench.llm.requests import Request
from sip_bench.llm.structured import Percent
from sip_bench.prompts.templates import as_data, fill
from sip_bench.runs.jobs import ActiveJob
from sip_bench.runs.ledger import Ledger
from sip_bench.youtube.suites.drafts import ChannelDraft
from sip_bench.youtube.suites.history import Comments

PITCH, SENTIMENT, EMBEDDING = "idea-pitch", "comment-sentiment", "embedding"

# Each request fits a 4,096-token context.
DESCRIPTION_BYTES = 1500
TRANSCRIPT_BYTES = 4000
SENTIMENT_COMMENTS = 25
COMMENT_BYTES = 220
_TITLES_PER_CALL = 100


class Sentiment(BaseModel):
    reasoning: str
    warmth: Percent


@dataclass(frozen=True)
class ModelSteps:
    """Each step fills in the drafts, and gives a note if it could not do them all."""

    ledger: Ledger
    model: str
    prompts: Mapping[str, Prompt]
    job: ActiveJob

    async def write_pitches(self, drafts: Sequence[ChannelDraft]) -> list[str]:
        async def write(draft: ChannelDraft) -> None:
            request = self._request(
                PITCH,
                channel=one_line(draft.channel),
                title=as_data(draft.video.title),
                description=as_data(trim(draft.description, DESCRIPTION_BYTES)),
                transcript=as_data(trim(draft.transcript, TRANSCRIPT_BYTES)),
            )
            draft.pitch = await self._caller(draft.video.id).say(PITCH, request)

        failures = await self.job.for_each("Writing pitches", drafts, write)
        return _note(failures, "The idea is the title and description, with no pitch,")

    async def rate_comments(self, drafts: Sequence[ChannelDraft], comments: Comments) -> list[str]:
        async def rate(draft: ChannelDraft) -> None:
            shown = comments[draft.video.id][:SENTIMENT_COMMENTS]
            texts = as_data([trim(one_line(comment.text), COMMENT_BYTES) for comment in shown])
            request = self._request(SENTIMENT, title=as_data(draft.video.title), comments=texts)
            rating = await self._caller(draft.video.id).ask(SENTIMENT, request, Sentiment)
            draft.sentiment = round(rating.warmth / 50 - 1, 2)

        commented = [draft for draft in drafts if comments[draft.video.id]]
        failures = await self.job.for_each("Rating comments", commented, rate)
        return _note(failures, "Comment sentiment is unknown")

    async def compare_meanings(self, drafts: Sequence[ChannelDraft], model: str) -> list[str]:
        """Embed all cases or none, so that a suite measures similarity in one way."""
        titles = sorted({title for draft in drafts for title in draft.earlier_titles})
        batches = [
            *(titles[n : n + _TITLES_PER_CALL] for n in range(0, len(titles), _TITLES_PER_CALL)),
            *([idea] for idea in {draft.idea for draft in drafts}),  # so one new pitch is one call
        ]
        vectors = {}

        async def embed(texts: list[str]) -> None:
            rows = await self._caller().embed(EMBEDDING, model, texts)
            for text, row in zip(texts, rows, strict=True):
                vectors[text] = np.array(row) / (np.linalg.norm(row) or 1)

        if failures := await self.job.for_each("Embedding titles", batches, embed):
            return [f"Similarity uses TF-IDF, because {model} failed: {failures[0]}"]
        for draft in drafts:
            idea = vectors[draft.idea]
            draft.similarities = [float(vectors[title] @ idea) for title in draft.earlier_titles]
        return []

    def _caller(self, video_id: str = "") -> Caller:
        return self.ledger.caller(CallRole.SETUP, case_id=video_id)

    def _request(self, step: str, **values: str) -> Request:
        return Request(model=self.model, messages=fill(self.prompts[step], values), temperature=0)


def _note(failures: list[CallError], consequence: str) -> list[str]:
    if not failures:
        return []
    return [f"{consequence} in {count(len(failures), 'case')}. The first fault: {failures[0]}"]

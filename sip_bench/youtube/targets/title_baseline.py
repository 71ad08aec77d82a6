"""What an agent has to beat to earn its cost: ridge regression on the earlier titles."""

import asyncio
from functools import lru_cache
from typing import Any

from sip_bench.core.records import Answer, Json, Variant
from sip_bench.core.text import count
from sip_bench.llm.caller import Caller
from sip_bench.targets.protocol import Target
from sip_bench.youtube.records import IdeaInput, prediction_of


def tfidf(texts: list[str]) -> Any:
    """A unit row for each text, on character n-grams, which need no spaces or known language."""
    import numpy as np
    from scipy.sparse import vstack
    from sklearn.feature_extraction.text import TfidfTransformer

    counts = vstack([_gram_counts(text) for text in texts], format="csr")
    used = np.union1d(counts.indices, [0])  # one column at least, should every text be blank
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, used])


@lru_cache(maxsize=10_000)
def _gram_counts(text: str) -> Any:
    """Hashed, so that a title is read once however many histories it is in."""
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(
        analyzer="char_wb", ngram_range=(2, 4), alternate_sign=False, norm=None
    )
    return hasher.transform([text])


def predict_percentile(case: IdeaInput) -> float:
    from sklearn.linear_model import Ridge

    known = [video for video in case.history if video.percentile is not None]
    if not known:
        return 50
    features = tfidf([*(video.title for video in known), case.title])
    model = Ridge(alpha=1).fit(features[:-1], [video.percentile for video in known])
    return round(min(100.0, max(0.0, float(model.predict(features[-1])[0]))), 1)


def forecast(case: IdeaInput) -> Answer:
    reason = f"Fitted to the titles of {count(len(case.history), 'earlier upload')}."
    return prediction_of(predict_percentile(case), reason)


async def _answer(case_input: Json, variant: Variant, caller: Caller) -> Answer:
    return await asyncio.to_thread(forecast, IdeaInput(**case_input))


TITLE_BASELINE = Target(
    name="title-baseline",
    title="Title baseline",
    answer=_answer,
    reference=True,
    steps=lambda *_: [],
)

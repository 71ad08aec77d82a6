"""The floor: a seeded guess."""

import random

from sip_bench.ideas import Prediction, verdict_for
from sip_bench.llm.caller import Caller
from sip_bench.records import Json, Variant
from sip_bench.targets.protocol import Target
from sip_bench.text import fingerprint


async def _guess(case_input: Json, variant: Variant, caller: Caller) -> Json:
    seed = fingerprint(variant.seed, caller.case_id, caller.repeat)
    percentile = random.Random(seed).randint(0, 100)
    return Prediction(
        reasons=["A random guess."],
        predicted_percentile=percentile,
        verdict=verdict_for(percentile),
    ).model_dump()


CHANCE = Target(name="chance", title="Chance", answer=_guess, reference=True)

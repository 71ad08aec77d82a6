"""The floor: a seeded guess."""

import random

from sip_bench.core.records import Answer, Json, Variant
from sip_bench.core.text import fingerprint
from sip_bench.llm.caller import Caller
from sip_bench.targets.protocol import Target
from sip_bench.youtube.records import prediction_of


async def _guess(case_input: Json, variant: Variant, caller: Caller) -> Answer:
    seed = fingerprint(variant.seed, caller.origin.case_id, caller.origin.repeat)
    return prediction_of(random.Random(seed).randint(0, 100), "A random guess.")


CHANCE = Target(
    name="chance", title="Chance", answer=_guess, reference=True, seeded=True, steps=lambda *_: []
)

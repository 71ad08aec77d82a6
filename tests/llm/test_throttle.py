import asyncio
from contextlib import suppress

from sip_bench.llm.provider_errors import ProviderError
from sip_bench.llm.throttle import Throttle


async def at_once(throttle, calls, refusal=None):
    """How many of these calls the throttle let in together."""
    inside = peak = 0

    async def call():
        nonlocal inside, peak
        with suppress(ProviderError):
            async with throttle.slot():
                inside += 1
                peak = max(peak, inside)
                await asyncio.sleep(0)
                inside -= 1
                if refusal:
                    raise refusal

    await asyncio.gather(*(call() for _ in range(calls)))
    return peak


def test_a_burst_of_rate_limits_cuts_once_and_answers_win_the_slots_back():
    async def work():
        throttle = Throttle(20)
        await at_once(throttle, 20, ProviderError(status=429, message="Slow down"))
        return [await at_once(throttle, calls) for calls in (17, 500)]

    assert asyncio.run(work()) == [16, 20]


def test_other_faults_do_not_slow_the_calls():
    async def work():
        throttle = Throttle(20)
        await at_once(throttle, 20, ProviderError(status=503, message="Down"))
        return await at_once(throttle, 20)

    assert asyncio.run(work()) == 20


def test_endless_rate_limits_leave_one_slot():
    async def work():
        throttle = Throttle(4)
        await at_once(throttle, 50, ProviderError(status=429, message="Slow down"))
        return await at_once(throttle, 2, ProviderError(status=503, message="Down"))

    assert asyncio.run(work()) == 1

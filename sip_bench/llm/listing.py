"""Catching a misspelt model before a run, from its provider's free list of models."""

import asyncio
from difflib import get_close_matches

from sip_bench.core.errors import InputError
from sip_bench.core.settings import Settings
from sip_bench.llm.client import ModelClient
from sip_bench.llm.provider_errors import ProviderError
from sip_bench.llm.providers import Model

_NEAR = 0.8


def refuse_misspelt(settings: Settings, name: str) -> None:
    """Lists leave out aliases and proxies serve more than they list, so only a near miss counts."""
    model = Model.named(name, settings)

    async def listed() -> list[str]:
        async with ModelClient(settings) as client:
            return await client.endpoint(model.provider).model_ids()

    try:
        ids = [
            each.removeprefix("models/").removesuffix(":latest") for each in asyncio.run(listed())
        ]
    except ProviderError:
        return
    wanted = model.id.removesuffix(":latest").removesuffix("-latest")
    if any(_extends(wanted, each) or _extends(each, wanted) for each in ids):
        return
    if nearest := get_close_matches(wanted, ids, n=1, cutoff=_NEAR):
        raise InputError(
            f'{model.provider.title} lists no model "{model.id}". '
            f'Did you mean "{Model(model.provider, nearest[0])}"?'
        )


def _extends(longer: str, shorter: str) -> bool:
    """A date, or a variant such as `:free`, may follow a name."""
    return longer == shorter or longer.startswith((f"{shorter}:", f"{shorter}-20", f"{shorter}@"))

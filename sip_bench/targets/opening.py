"""Starting what a target needs while a run lasts: a team's agent, or its tools."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from sip_bench.core.records import Variant
from sip_bench.core.settings import Settings
from sip_bench.targets import prompt
from sip_bench.targets.external import open_agent
from sip_bench.targets.protocol import OutputShape, Respond, Target
from sip_bench.targets.tool_loop import open_toolbox


@asynccontextmanager
async def open_target(
    target: Target,
    variant: Variant,
    shape: OutputShape,
    settings: Settings,
    unproven_trials: int = 1,
) -> AsyncIterator[Respond | None]:
    """Give the function that answers, or None if the cases already hold the answers."""
    if target.external:
        async with open_agent(variant, shape, settings, unproven_trials) as respond:
            yield respond
    elif variant.tools or variant.tools_column:
        async with open_toolbox(variant.tool_handlers, settings) as toolbox:
            yield partial(prompt.answer, toolbox=toolbox)
    else:
        yield target.answer

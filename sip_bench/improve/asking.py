"""Choosing the model and the prompt for calls that belong to no run."""

from sip_bench.core.errors import InputError
from sip_bench.core.records import Prompt, Run, Usage
from sip_bench.llm.pricing import BYTES_PER_TOKEN, context_tokens, price
from sip_bench.llm.providers import Model, default_model, usable_model
from sip_bench.runs.workspace import Workspace

_MOST_BYTES = 60_000


def usual_model(ws: Workspace, run: Run | None) -> str | None:
    """A run's own models come first, since they have been trusted with its cases already."""
    # An agent's model is named as its own provider knows it, and we may have no key for that.
    tested = run.variant.model if run and not run.variant.agent else None
    return (run and run.judge.model) or tested or default_model(ws.settings)


def chosen_model(ws: Workspace, name: str | None, run: Run | None) -> str:
    if not (name := name or usual_model(ws, run)):
        raise InputError(
            "This needs a model. Set a key such as OPENAI_API_KEY, "
            "or name a local model such as ollama:qwen3."
        )
    return usable_model(ws.settings, name)


def prompt_named(ws: Workspace, name: str) -> Prompt:
    return ws.prompts.resolve([name], optional_label=True)[name]


def room_in(ws: Workspace, model: str) -> int:
    """Return how many bytes of cases fit, beside the instructions and the reply."""
    tokens = context_tokens(Model.named(model, ws.settings))
    return min(_MOST_BYTES, tokens * BYTES_PER_TOKEN // 2) if tokens else _MOST_BYTES


def cost_is_told(ws: Workspace, name: str) -> bool:
    """Whether a price list gives the model's cost, or its provider states it afterwards."""
    model, some = Model.named(name, ws.settings), Usage(prompt_tokens=1, completion_tokens=1)
    return model.provider.reports_cost or price(model, some) is not None

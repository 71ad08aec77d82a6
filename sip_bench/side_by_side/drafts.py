"""Getting a side-by-side ready: all that can be filled in and checked before any call."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json, Message, Prompt
from sip_bench.core.records.model_settings import DEFAULT_TEMPERATURE
from sip_bench.core.records.variants import DEFAULT_MAX_STEPS
from sip_bench.core.settings import Settings
from sip_bench.prompts import templates
from sip_bench.runs.variant_options import VariantOptions
from sip_bench.side_by_side.models import obstacles
from sip_bench.side_by_side.phone import Phone
from sip_bench.store.side_by_side import ModelAnswer, SideBySide, UserContext
from sip_bench.targets.tool_definitions import read_tools, tool_names
from sip_bench.targets.tool_loop import handlers_for


def draft(
    settings: Settings,
    *,
    message: str,
    models: list[str],
    prompt: Prompt,
    context: UserContext,
    phone: Phone,
    temperature: float = DEFAULT_TEMPERATURE,
    sequential: bool = False,
    blind: bool = False,
    tools: Sequence[Json] = (),
    max_steps: int | None = None,
) -> SideBySide:
    if not message.strip():
        raise InputError("The message is empty. Write what a user would send.")
    if not models:
        raise InputError("The list of models is empty. Name at least one, such as gpt-6.1-terra.")
    VariantOptions(temperature=temperature, max_steps=max_steps)  # refuses what is out of range
    if len(unusable := obstacles(settings, models)) == len(models):
        raise InputError(" ".join(dict.fromkeys(unusable.values())))
    tools = read_tools(list(tools), "The list of tools")
    handlers_for(tool_names(tools), settings)  # refuses a function that cannot be loaded
    return SideBySide(
        message=phone.mask_personal(message.strip()),
        prompt=prompt.model_copy(update={"text": phone.mask(prompt.text)}),
        context=context.model_copy(update={"values": phone.mask_within(context.values)}),
        messages=filled(prompt, context, message, phone),
        temperature=temperature,
        sequential=sequential,
        blind=blind,
        tools=tools,
        max_steps=max_steps or DEFAULT_MAX_STEPS,
        answers=[ModelAnswer(model=name) for name in models],
    )


def filled(prompt: Prompt, context: UserContext, message: str, phone: Phone) -> list[Message]:
    """Give what the models are sent, in which a real user's personal data is masked too.

    A prompt with no `{{message}}` is followed by the message and, if it is all one text, becomes
    the system prompt.
    """
    values = {
        **dict(_fields(context.values)),
        "context": templates.enclosed(_as_text(context.values)),
        "message": phone.mask_personal(message.strip()),
    }
    messages = templates.fill(prompt, values)
    if "message" not in templates.variables(prompt.text):
        if [each.role for each in messages] == ["user"]:
            messages = [Message(role="system", content=messages[0].content)]
        messages.append(Message(role="user", content=values["message"]))
    return [Message(role=each.role, content=phone.mask(each.text)) for each in messages]


def _fields(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each field of the context is a variable; one inside another is `outer.inner`."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield f"{path}{name}", _as_text(item)
            yield from _fields(item, f"{path}{name}.")


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)

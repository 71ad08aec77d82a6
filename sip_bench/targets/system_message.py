"""The prompt that takes the place of a recorded agent's own system message."""

from collections.abc import Sequence

from sip_bench.core.errors import InputError
from sip_bench.core.records import Case, Json, Variant
from sip_bench.prompts import templates
from sip_bench.targets import prompt


def system_message(case_input: Json, variant: Variant) -> str | None:
    """The prompt, filled from the case's columns, or None if the agent keeps its own."""
    if (template := variant.prompts.get(prompt.NAME)) is None:
        return None
    return prompt.filled(template, case_input)[0].text


def check(variant: Variant, cases: Sequence[Case]) -> None:
    if (template := variant.prompts.get(prompt.NAME)) is None:
        return
    if len(templates.messages(template.text)) > 1:
        raise InputError(
            "A prompt for your own agent replaces its system message, so it can hold only that "
            "one message. Take out the other [user], [assistant] or [system] parts."
        )
    prompt.check_columns(template, cases)

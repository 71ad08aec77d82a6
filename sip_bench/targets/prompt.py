"""One model, given each case as it stands or through a team's template."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from sip_bench.core.errors import InputError
from sip_bench.core.json_values import as_text
from sip_bench.core.options import option
from sip_bench.core.records import Answer, Case, Json, Message, Prompt, Variant
from sip_bench.core.records.questions import OPTION_COLUMN, with_options
from sip_bench.core.text import count
from sip_bench.llm.caller import Caller
from sip_bench.prompts import templates
from sip_bench.targets.conversation import converse, own_opening
from sip_bench.targets.protocol import Target, request_of, step_name
from sip_bench.targets.tool_definitions import offered
from sip_bench.targets.tool_loop import Toolbox, last_words

NAME = "prompt"
_CHOOSE = 'End with the letter of your choice, as in "Answer: X".'


async def answer(
    case_input: Json, variant: Variant, caller: Caller, toolbox: Toolbox | None = None
) -> Answer:
    tools = offered(variant, case_input)

    async def say(turn: str, _: Json, messages: list[Message]) -> Answer:
        if not tools:
            return Answer(output=await caller.say(turn, request_of(variant, messages)))

        async def ask(step: int, so_far: list[Message]) -> Message:
            return await caller.act(step_name(turn, step), request_of(variant, so_far, tools))

        assert toolbox
        added = await toolbox.work(messages, tools, variant.max_steps or 1, ask, caller)
        return Answer(output=last_words(added), transcript=added)

    return await converse(case_input, variant, caller, partial(opening, variant=variant), say)


def opening(case_input: Json, variant: Variant) -> list[Message]:
    """A trial's first messages. Options follow the question, unless the prompt places them."""
    messages, template = _templated(case_input, variant), _template(variant)
    if not (options := case_input.get("options")):
        return messages
    if template and any(map(OPTION_COLUMN.fullmatch, templates.variables(template.text))):
        return messages
    *earlier, last = messages
    asked = with_options(last.text, options)
    return [*earlier, _reworded(last, asked if template else f"{asked}\n\n{_CHOOSE}")]


def _reworded(message: Message, text: str) -> Message:
    """A user's message with this text, and with the images that the other one had."""
    parts = message.content if isinstance(message.content, list) else []
    others = [part for part in parts if "text" not in part]
    return Message(
        role="user", content=[{"type": "text", "text": text}, *others] if others else text
    )


def _templated(case_input: Json, variant: Variant) -> list[Message]:
    chat, template = own_opening(case_input), _template(variant)
    names = templates.variables(template.text, _columns(case_input)) if template else []
    if not names:
        chat = _with_passages(chat, case_input)
    if template is None:
        return chat
    ours = _filled(template, case_input)
    if not names and len(ours) == 1:
        ours = [Message(role="system", content=ours[0].content)]  # bare instructions
    if names and ours[-1].role == "user":
        # The template's last message takes the place of the case's own question.
        asked = max((n for n, m in enumerate(chat) if m.role == "user"), default=len(chat))
        question = ours.pop()
        if chat[asked:]:
            question = _reworded(chat[asked], question.text)
        chat = [*chat[:asked], question, *chat[asked + 1 :]]
    instructions = list(takewhile(_instructs, chat))
    lead = sorted([*ours, *instructions], key=_instructs, reverse=True)
    return [*lead, *chat[len(instructions) :]]


def _with_passages(chat: list[Message], case_input: Json) -> list[Message]:
    """What the question is about goes before it, in the last message of the user's."""
    asked = [place for place, message in enumerate(chat) if message.role == "user"]
    if not (asked and (names := case_input.get("passages"))):
        return chat
    cells = [case_input["variables"].get(name, "") for name in names]
    texts = [as_text(p) for cell in cells for p in (cell if isinstance(cell, list) else [cell])]
    question = _reworded(chat[asked[-1]], "\n\n".join([*texts, chat[asked[-1]].text]))
    return [*chat[: asked[-1]], question, *chat[asked[-1] + 1 :]]


def _filled(template: Prompt, case_input: Json) -> list[Message]:
    names = templates.variables(template.text, _columns(case_input))
    return templates.fill(template, _values(case_input, names))


def system_message(case_input: Json, variant: Variant) -> str | None:
    """What replaces a recorded agent's own system message, or None if the agent keeps it."""
    template = variant.prompts.get(NAME)
    return _filled(template, case_input)[0].text if template else None


def check_system_message(variant: Variant, cases: Sequence[Case]) -> None:
    if (template := variant.prompts.get(NAME)) is None:
        return
    if len(templates.messages(template.text)) > 1:
        raise InputError(
            "A prompt for your own agent replaces its system message, so it can hold only that "
            "one message. Take out the other [user], [assistant] or [system] parts."
        )
    check_columns(template, cases)


def check_columns(template: Prompt, cases: Sequence[Case]) -> list[str]:
    """Refuse a variable that some case has no value for, and give the template's variables."""
    columns = _all_columns(cases)
    names = templates.variables(template.text, columns)
    given = [_values(case.input, names).keys() for case in cases]
    templates.check(template, list(dict.fromkeys([*columns, *set().union(*given)])))
    for name in names:
        if lacking := [c for c, has in zip(cases, given, strict=True) if name not in has]:
            raise InputError(
                f"The prompt uses {templates.placeholder(name)}, which is missing from "
                f'{count(len(lacking), "case")}, such as "{lacking[0].id}". '
                "Give each case a value, even an empty one."
            )
    return names


def check(variant: Variant, cases: Sequence[Case]) -> None:
    template, columns = _template(variant), _all_columns(cases)
    names = check_columns(template, cases) if template else []
    if not names and (mute := [case for case in cases if not own_opening(case.input)]):
        raise InputError(
            f'There is no message to send for {count(len(mute), "case")}, such as "{mute[0].id}". '
            f"Give a prompt ({option('prompt', 'FILE')}) that uses the columns: "
            f"{', '.join(map(templates.placeholder, columns))}."
        )


def _notes(variant: Variant, cases: Sequence[Case]) -> list[str]:
    template = _template(variant)
    return templates.unfilled_notes(template, _all_columns(cases)) if template else []


def _all_columns(cases: Sequence[Case]) -> list[str]:
    return list(dict.fromkeys(name for case in cases for name in _columns(case.input)))


def _instructs(message: Message) -> bool:
    return message.role in ("system", "developer")


def _template(variant: Variant) -> Prompt | None:
    template = variant.prompts.get(NAME)
    return template if template and template.text.strip() != "{{input}}" else None


def _columns(case_input: Json) -> Json:
    asked = {"input": case_input["input"]} if case_input.get("input") else {}
    return {**case_input.get("variables", {}), **asked}


def _values(case_input: Json, names: list[str]) -> dict[str, str]:
    """A name finds its column in any letter case, since headers are saved in many."""
    columns = _columns(case_input)
    if "instruction" in map(templates.fold, names):  # then {{input}} is Alpaca's own column
        columns |= case_input.get("variables", {})
    folded = {templates.fold(name): value for name, value in columns.items()}
    return {
        name: as_text(columns.get(name, folded[templates.fold(name)]))
        for name in names
        if templates.fold(name) in folded
    }


PROMPT = Target(
    name=NAME,
    title="Prompt and model",
    answer=answer,
    prompts=(NAME,),
    converses=True,
    check=check,
    notes=_notes,
)

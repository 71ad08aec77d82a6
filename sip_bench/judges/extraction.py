"""A model copies the final answer out of a reply that code cannot read. Code still compares it.

The model sees neither the question nor the expected answer, so it cannot do the reply's work.
"""

from pydantic import BaseModel

from sip_bench.core.records import Check
from sip_bench.judges.findings import Sought
from sip_bench.llm.caller import Caller
from sip_bench.llm.requests import Request
from sip_bench.prompts.catalogue import BuiltInPrompt
from sip_bench.prompts.templates import as_data, fill

STEP = "extract"
PROMPT = BuiltInPrompt(STEP, "Reads a reply's final answer", {}, package="sip_bench.judges").load()
_FORMS = {
    "number": "One number in digits, such as -1234.5, with its scale or unit if the reply has one.",
    "math": "One expression in LaTeX, with its unit if the reply has one.",
    "choice": "The capital letter of one option.",
    "contains": "One of the choices, spelled exactly as it is there.",
}


class Extracted(BaseModel):
    answer: str | None


async def extract(
    model: str, caller: Caller, reply: str, check: Check, sought: Sought
) -> str | None:
    choices = dict(sought.options) if check.name == "choice" else list(sought.labels)
    values = {"form": _FORMS[check.name], "choices": as_data(choices), "reply": as_data(reply)}
    request = Request(model=model, messages=fill(PROMPT, values), temperature=0)
    return (await caller.ask(STEP, request, Extracted)).answer

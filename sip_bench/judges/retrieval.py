"""The judges of an agent that retrieves: `faithful`, `relevant` and `context-recall`."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from sip_bench.core.errors import BadReply
from sip_bench.core.records import Answer, Case, Judge, RetrievalJudge
from sip_bench.core.records.transcripts import TOOL_USE, calls_made
from sip_bench.core.text import count
from sip_bench.judges.grading import Grade, ask_judge, shown_answer, shown_question
from sip_bench.judges.protocol import Scores, explained
from sip_bench.llm.caller import Caller
from sip_bench.prompts.catalogue import TRYING_A_JUDGE, BuiltInPrompt
from sip_bench.prompts.templates import as_data, fold
from sip_bench.tables.documents import structure

_MEANINGS = {
    "question": "what was asked",
    "answer": "the answer to be scored",
    "context": "what was retrieved, and what tools returned",
    "expected": "the answer that counts as right",
}
_PURPOSES = {
    "faithful": ("checks an answer's claims against its context", "context", "answer"),
    "relevant": ("scores how far an answer addresses its question", "answer"),
    "context-recall": ("checks that the context holds the right answer", "context", "expected"),
}
PROMPTS = tuple(
    BuiltInPrompt(
        name,
        f"Judge: {purpose}",
        {variable: _MEANINGS[variable] for variable in ("question", *variables)},
        TRYING_A_JUDGE,
        package="sip_bench.judges",
    )
    for name, (purpose, *variables) in _PURPOSES.items()
)
_CONTEXT_COLUMNS = ("context", "contexts", "retrieved_contexts", "retrieval_context")


class Claim(BaseModel):
    claim: str
    evidence: str
    verdict: Literal["supported", "unsupported"]


class Claims(BaseModel):
    claims: list[Claim]


class ExpectedClaims(BaseModel):
    claims: list[Claim] = Field(min_length=1)


def needs_context(judge: Judge) -> bool:
    return kind_of(judge) not in (None, "relevant")


def kind_of(judge: Judge) -> str | None:
    return judge.measure if isinstance(judge, RetrievalJudge) else None


async def score(judge: RetrievalJudge, case: Case, answer: Answer, caller: Caller) -> Scores:
    kind = judge.measure
    # Without the other columns, which could pass for context that was never retrieved.
    values = {"question": as_data(shown_question(case.input, with_columns=kind == "relevant"))}
    if kind != "context-recall":
        values["answer"] = as_data(shown_answer(case.input, answer, with_tools=False))
    if kind == "relevant":
        grade = await ask_judge(judge, values, Grade, caller, step=kind)
        return explained(kind, (grade.score - 1) / 9, grade.reason)
    values["context"] = as_data(context := _context(case, answer))
    if kind == "faithful":
        claims = (await ask_judge(judge, values, Claims, caller, step=kind)).claims
        if not context:  # The model only lists the claims, since nothing could support one.
            claims = [claim.model_copy(update={"verdict": "unsupported"}) for claim in claims]
        return _by_claims(kind, claims, "the answer")
    if not context:
        return explained(kind, 0, "Nothing was retrieved.")
    values["expected"] = as_data(case.expectation.expected[0])
    claims = (await ask_judge(judge, values, ExpectedClaims, caller, step=kind)).claims
    return _by_claims(kind, claims, "the expected answer")


def _context(case: Case, answer: Answer) -> list[Any]:
    """What the target retrieved or got from its tools; failing that, what the case gave it."""
    calls = calls_made(answer, case.input)
    results = [
        {"tool": str(call), "result": result} for call, result in calls if result is not None
    ]
    given = given_context(case)
    if "context" in answer.extra:
        given = [answer.extra["context"]]
    elif isinstance(answer.output, dict) and "context" in answer.output:
        given = [answer.output["context"]]
    elif not (given or results or TOOL_USE in answer.extra):
        raise BadReply(
            'The target reported no "context" beside its output, and the case has no such column.'
        )
    return [*passages(given), *results]


def given_context(case: Case) -> list[Any]:
    columns = case.question.variables.items()
    given = [value for header, value in columns if fold(header) in _CONTEXT_COLUMNS]
    return given + [m["content"] for m in case.input.get("messages", []) if m["role"] == "tool"]


def passages(value: Any) -> list[Any]:
    """A spreadsheet holds a list as JSON, or as Python writes it."""
    if isinstance(value, str) and (value := value.strip()).startswith("["):
        value = structure(value)
    if isinstance(value, list):
        return [passage for item in value for passage in passages(item)]
    return [value] if value else []


def _by_claims(kind: str, claims: list[Claim], of: str) -> Scores:
    if not claims:
        return explained(kind, 1, "The answer makes no claim of fact.")
    lacking = [each.claim for each in claims if each.verdict == "unsupported"]
    held = len(claims) - len(lacking)
    reason = f"The context supports {held} of the {count(len(claims), 'claim')} of {of}."
    named = "".join(f"\nUnsupported: {claim}" for claim in lacking)
    return explained(kind, held / len(claims), reason + named)

"""A side-by-side as a sentence, a document and JSON. A user's context goes in only if asked."""

import json
from functools import partial

from sip_bench.core.document import (
    Badge,
    Block,
    Cell,
    Document,
    Heading,
    Lead,
    Paragraph,
    Quote,
    Table,
)
from sip_bench.core.durations import wait
from sip_bench.core.money import dollars as in_dollars
from sip_bench.core.records import Json
from sip_bench.core.records.transcripts import tool_calls_in
from sip_bench.core.text import count
from sip_bench.privacy.masking import masked
from sip_bench.prompts.templates import transcript
from sip_bench.reports import cells
from sip_bench.store.side_by_side import ModelAnswer, SideBySide

_FIELDS = (
    *("model", "status", "latency_ms", "first_token_ms", "prompt_tokens", "completion_tokens"),
    *("reasoning_tokens", "cost_usd", "response", "error"),
)
_COLUMNS = (
    *("Model", "Status", "Latency (s)", "First token (s)"),
    *("Prompt tokens", "Completion tokens", "Reasoning tokens", "Cost"),
)


def summary(side_by_side: SideBySide) -> str:
    good, answers = side_by_side.good_answers, side_by_side.answers
    sentences = [f"{len(good)} of {count(len(answers), 'model')} answered."]
    if len(good) > 1:
        fastest = min(good, key=lambda answer: answer.latency_ms or 0)
        sentences.append(f"Fastest: {fastest.model}, {wait(fastest.latency_ms)}.")
    costs = [answer.cost_usd for answer in answers if answer.cost_usd is not None]
    # A request that was turned away has neither latency nor text, and is not billed.
    unpriced = sum(a.cost_usd is None and bool(a.latency_ms or a.response) for a in answers)
    if costs:
        rest = f", and {count(unpriced, 'call')} of unknown cost" if unpriced else ""
        sentences.append(f"Cost: {in_dollars(sum(costs))}{rest}.")
    elif unpriced:
        sentences.append("The cost is unknown.")
    return " ".join(sentences)


def seconds(milliseconds: float | None) -> str:
    return cells.number(None if milliseconds is None else milliseconds / 1000)


def money(dollars: float | None) -> str:
    """One answer often costs a hundredth of a cent, and the differences are the point."""
    return f"${dollars:.6f}" if dollars and 1e-6 <= dollars < 1 else in_dollars(dollars)


def document(side_by_side: SideBySide, *, with_context: bool = False) -> Document:
    """Keys and personal data are masked, unless the context was asked for."""

    def quote(text: str) -> Quote:
        return Quote(text if with_context else masked(text))

    about = (
        f"Sent on {side_by_side.created_at:%Y-%m-%d at %H:%M %Z} with the prompt "
        f"{side_by_side.prompt.name}, at temperature {side_by_side.temperature:g}. "
        f"{side_by_side.context.note}"
    )
    blocks: list[Block] = [
        quote(side_by_side.message),
        Paragraph(summary(side_by_side)),
        Table("", _COLUMNS, list(map(_row, side_by_side.answers))),
        Paragraph(about),
    ]
    for answer in side_by_side.answers:
        error = f"ERROR: {answer.error}" if answer.error else ""
        blocks += [Heading(answer.model, beside=True), Lead(masked(error))]
        blocks += [quote(_calls(answer)), quote(answer.response), *map(Paragraph, answer.notes)]
    if _may_show_context(side_by_side, with_context):
        blocks += [Heading("The prompt as it was sent"), quote(transcript(side_by_side.messages))]
    else:
        blocks.append(Paragraph("The user's context is left out, but the answers may quote it."))
    return Document("Side by side", blocks, sheet=partial(_sheet, side_by_side, with_context))


def _sheet(side_by_side: SideBySide, with_context: bool) -> Table:
    about = _about(side_by_side, with_context)
    if "context" in about:
        about["context"] = json.dumps(about["context"], ensure_ascii=False)
    header = [*_FIELDS, "notes", *about]
    rows = [
        [*(getattr(answer, name) for name in _FIELDS), " ".join(answer.notes), *about.values()]
        for answer in side_by_side.answers
    ]
    if side_by_side.tools:
        header.append("tool_calls")
        for row, answer in zip(rows, side_by_side.answers, strict=True):
            row.append(_calls(answer))
    return Table("Answers", header, rows)


def as_json(side_by_side: SideBySide, *, with_context: bool = False) -> Json:
    return {
        "id": side_by_side.id,
        **_about(side_by_side, with_context),
        "context_note": side_by_side.context.note,
        "results": [answer.model_dump() for answer in side_by_side.answers],
    }


def _calls(answer: ModelAnswer) -> str:
    made = tool_calls_in(answer.transcript)
    return "\n".join(f"{call} → {'not run' if result is None else result}" for call, result in made)


def _about(side_by_side: SideBySide, with_context: bool) -> Json:
    about: Json = {
        "message": side_by_side.message,
        "prompt": side_by_side.prompt.name,
        "temperature": side_by_side.temperature,
        "context_source": side_by_side.context.source,
    }
    if _may_show_context(side_by_side, with_context):
        about["context"] = side_by_side.context.values
    return about


def _may_show_context(side_by_side: SideBySide, asked: bool) -> bool:
    return asked or side_by_side.context.source != "database"


def _row(answer: ModelAnswer) -> list[Cell]:
    return [
        *(answer.model, Badge(answer.status.upper(), "bad" if answer.error else "plain")),
        *(seconds(answer.latency_ms), seconds(answer.first_token_ms)),
        *(answer.prompt_tokens, answer.completion_tokens, answer.reasoning_tokens),
        money(answer.cost_usd),
    ]

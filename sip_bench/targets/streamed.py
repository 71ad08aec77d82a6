"""Reading an endpoint's reply that is no single JSON value: events, JSON lines or plain text."""

import re
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from sip_bench.core.errors import BadReply
from sip_bench.core.json_values import as_text, parse_json
from sip_bench.core.records import Json
from sip_bench.processes.child import Invocation
from sip_bench.targets.events import EVENT_STREAM, EventReader
from sip_bench.targets.mapping import found_at

FIRST_TOKEN = "first_token_ms"
_PLAIN_TYPES = ("text/plain", "text/markdown", "application/octet-stream")
_TEXT_FIELDS = ("delta", "token", "text", "content", "message", "chunk", "response", "answer")
_NO_ANSWER = re.compile(
    r"reason|think|thought|tool|function|status|progress|\bping|meta|\blog\b|user"
)
_RECAP = re.compile(r"[._-](done|completed?|end)\b")
"""The name of an event that repeats what came before it."""
_BESIDE = ("cost_usd", "usage", "context", "tool_calls")
_NOT_JSON = object()


class _Piece(NamedTuple):
    end: int
    """How many bytes had come when it was whole."""
    name: str
    value: Any


def read_streamed(exchange: Invocation, paths: dict[str, str]) -> Json | None:
    """Give the reply as an agent that was written for us would, or None if it is one JSON value."""
    pieces = _pieces(exchange)
    if pieces is None:
        return None
    reply: Json = {}
    texts: list[tuple[int, str]] = []
    for piece in pieces:
        if error := _error_in(piece):
            raise BadReply(f"Its stream reported an error: {as_text(error)}")
        found = _parts(piece, paths)
        if isinstance(text := found.pop("text", None), str) and text:
            texts.append((piece.end, text))
        if (recap := found.pop("recap", None)) and not texts:
            texts.append((piece.end, recap))
        for name, value in found.items():
            both_lists = isinstance(value, list) and isinstance(reply.get(name), list)
            reply[name] = reply[name] + value if both_lists and name != "output" else value
    if "output" not in reply and not texts and not reply.get("tool_calls"):
        where = f"at {paths['answer']}" if "answer" in paths else "that we know where to find"
        raise BadReply(
            f"Its stream has no text {where}. Give the target the path to the text in each piece, "
            f'as in answer = "data.token". It gave: {exchange.text.strip()}'
        )
    if texts and exchange.arrivals:
        arrived = (ms for size, ms in exchange.arrivals if size >= texts[0][0])
        reply[FIRST_TOKEN] = round(next(arrived, exchange.latency_ms), 1)
    return {"output": _joined([text for _, text in texts])} | reply


def _pieces(exchange: Invocation) -> list[_Piece] | None:
    text, media_type = exchange.text, exchange.media_type
    if media_type is None or not text.strip():
        return None
    if media_type == EVENT_STREAM or re.match(r"(:.*\s+)*(data|event):.*\r?\n", text):
        return _events(text)
    is_lines = re.search(r"ndjson|jsonl|json-?lines|json-seq|stream\+json", media_type)
    if not is_lines and _parsed(text) is not _NOT_JSON:
        return None
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    ends = accumulate(len(line.encode()) for line in lines)
    pieces = [
        _Piece(end, "", _parsed(line.lstrip("\x1e")))
        for end, line in zip(ends, lines, strict=True)
        if line.strip()
    ]
    if is_lines and any(piece.value is _NOT_JSON for piece in pieces):
        raise BadReply(f"A line of its reply is not JSON. It gave: {text.strip()}")
    if is_lines or all(isinstance(piece.value, dict) for piece in pieces):
        return pieces
    is_page = text.lstrip().lower().startswith(("<!doctype", "<html"))
    return [_Piece(1, "", text)] if media_type in _PLAIN_TYPES and not is_page else None


def _events(text: str) -> list[_Piece]:
    """Data is JSON only if all of it is, since a bare token may well be `42` or `"Hi"`."""
    events = EventReader().feed(text.encode(), last=True)
    ends = accumulate(len(event.raw) for event in events)
    raw = [
        _Piece(end, event.name, event.data)
        for end, event in zip(ends, events, strict=True)
        if event.data is not None and event.data.strip() != "[DONE]"
    ]
    parsed = [piece._replace(value=_parsed(piece.value)) for piece in raw]
    if all(isinstance(piece.value, dict | list | str) for piece in parsed):
        return parsed
    return [p if isinstance(p.value, dict) else r for p, r in zip(parsed, raw, strict=True)]


def _parsed(text: str) -> Any:
    try:
        return parse_json(text)
    except ValueError:
        return _NOT_JSON


def _error_in(piece: _Piece) -> Any:
    fields = piece.value if isinstance(piece.value, dict) else {}
    is_error = "error" in (piece.name, fields.get("type"), fields.get("event"))
    return fields.get("error") or (piece.value or "no details" if is_error else None)


def _parts(piece: _Piece, paths: dict[str, str]) -> Json:
    """What a piece adds: some `text`, or the whole `output`, and whatever stands beside it."""
    value = piece.value
    found = {name: part for name, part in found_at(value, paths).items() if part is not None}
    if "answer" in paths:
        if isinstance(found.get("output"), str):
            found["text"] = found.pop("output")
        return found
    fields = value if isinstance(value, dict) else {}
    kinds = " ".join([piece.name, *(str(fields.get(n, "")) for n in ("type", "event", "role"))])
    if not _NO_ANSWER.search(kinds) and (fields or piece.name not in ("done", "end")):
        found["recap" if _RECAP.search(kinds) else "text"] = _text_in(value)
        if fields.get("output") is not None:
            found["output"] = fields["output"]
    return {name: fields[name] for name in _BESIDE if fields.get(name) is not None} | found


def _text_in(value: Any) -> str | None:
    match value:
        case str():
            return value
        case {"choices": [first, *_]}:
            return _text_in(first)
        case dict():
            return next(filter(None, (_text_in(value.get(name)) for name in _TEXT_FIELDS)), None)
    return None


def _joined(texts: list[str]) -> str:
    """Most streams send what is new. Some send all the text so far, or repeat it at their end."""
    steps = list(pairwise(texts))
    grows = all(later.startswith(text) for text, later in steps)
    if len(steps) > 1 and grows and len(set(texts)) > 2:
        return texts[-1]
    if len(steps) > 1 and len(set(texts)) > 2 and texts[-1] == "".join(texts[:-1]):
        return texts[-1]
    return "".join(texts)

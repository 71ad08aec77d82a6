"""What was asked and what was answered, in an entry of a log."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json, Message
from sip_bench.llm.replies import content_text
from sip_bench.privacy.masking import masked
from sip_bench.suites.case_inputs import decoded
from sip_bench.tables.rows import cell_text, quoted

USUAL_PATHS = {
    "input": "request.body || request || body || messages || input || trace.input",
    "output": "response.body || response || choices || output || trace.output",
    "conversation": "sessionId || session_id || trace.sessionId || conversation_id",
    "category": "category",
    "expected": "",
}
_OTHER_NAMES = {"answer": "output", "production": "output", "cluster": "conversation"}
_QUESTIONS = ("messages", "input", "question", "query", "prompt", "message", "text")
_ANSWERS = ("choices", "message", "content", "output", "answer", "response", "completion", "text")
_ROLES = {"human": "user", "ai": "assistant", "developer": "system"}


class Unusable(Exception):
    """Why an entry makes no case."""


@dataclass(frozen=True)
class Exchange:
    """All of its text is masked."""

    messages: list[Message]
    """The last is the user's."""
    answer: str
    conversation: str
    category: str
    expected: str


class Paths:
    """Where each part is in an entry: a column's name, or a JMESPath."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self.chosen = {_OTHER_NAMES.get(role, role): path for role, path in chosen.items()}
        if unknown := self.chosen.keys() - USUAL_PATHS.keys():
            roles = ", ".join(USUAL_PATHS)
            raise InputError(f"A log has no role {quoted(min(unknown))}. Choose from {roles}.")
        self._paths = USUAL_PATHS | self.chosen
        self.columns = [
            *(re.split(r"[.\[]", way)[0] for p in self._paths.values() for way in p.split(" || ")),
            *self.chosen.values(),
        ]
        """Those of a spreadsheet that a path may begin with."""

    def exchange(self, entry: Json) -> Exchange:
        messages = _chat(self._find("input", entry))
        answer = _answer(self._find("output", entry))
        asked = [n for n, message in enumerate(messages) if message.role == "user"]
        if not asked:
            raise Unusable("no user's message")
        if not answer and messages[-1].role == "assistant":
            answer = messages[-1].text
        return Exchange(
            messages[: asked[-1] + 1],
            masked(answer),
            cell_text(self._find("conversation", entry)),
            masked(cell_text(self._find("category", entry))).strip(),
            masked(_answer(self._find("expected", entry))),
        )

    def _find(self, role: str, entry: Json) -> Any:
        if not (path := self._paths[role]) or path in entry:
            return entry.get(path)
        try:  # a spreadsheet holds an object as JSON
            return jmespath.search(path, {key: decoded(value) for key, value in entry.items()})
        except JMESPathError:
            raise InputError(
                f"{quoted(path)} is no column of the log, and no path that can be followed in it. "
                "Write a path like request.messages[-1].content."
            ) from None


def _chat(asked: Any) -> list[Message]:
    match asked := decoded(asked):
        case None | []:
            return []
        case {"role": str(), "content": _}:
            return _chat([asked])
        case dict() if key := next((key for key in _QUESTIONS if asked.get(key)), None):
            return _chat(asked[key])
        case list() if all(isinstance(item, dict) for item in asked):
            return [message for item in asked if (message := _message(item))]
    return _chat([{"role": "user", "content": cell_text(asked)}])


def _message(item: Json) -> Message | None:
    """Calls of tools and their results are the old agent's doing, and no part of the question."""
    role = cell_text(item.get("role") or item.get("type")).strip().lower()
    content = item.get("content")
    role, text = _ROLES.get(role, role), content_text(content)
    parts = content if isinstance(content, list) else []
    if role == "user" and any(isinstance(part, dict) and "text" not in part for part in parts):
        raise Unusable("a message that is not text alone")
    said = role in ("system", "user", "assistant") and text.strip()
    return Message(role=role, content=masked(text)) if said else None


def _answer(said: Any) -> str:
    match said:
        case str() if isinstance(value := decoded(said), dict) and value.keys() & {
            "choices",
            "role",
        }:
            return _answer(value)
        case {"content": list(parts)}:
            return content_text(parts)
        case {"content": content}:  # a model's own text, even where that is JSON
            return cell_text(content)
        case {"error": error} if error:
            return ""
        case {"tool_calls": _}:
            return ""
        case {"output": [*_, dict(last)]}:
            return _answer(last) if "content" in last else ""
        case dict() if key := next((key for key in _ANSWERS if key in said), None):
            return _answer(said[key])
        case {"role": "assistant"}:  # a message with no text
            return ""
        case [{"message": message}, *_] | [*_, {"role": "assistant"} as message]:
            return _answer(message)
    return cell_text(said)

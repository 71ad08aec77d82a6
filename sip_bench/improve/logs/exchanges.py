"""What was asked and what was answered, in an entry of a log."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json, Message
from sip_bench.improve.logs.wrappers import (
    UnknownLayout,
    Unusable,
    answer_in,
    chat_in,
    final_words,
    spoken,
    unwrapped,
    with_history,
)
from sip_bench.privacy.masking import masked
from sip_bench.tables.documents import decoded
from sip_bench.tables.rows import cell_text, quoted

USUAL_PATHS = {
    "input": "request.body || request || body || messages || input || inputs || trace.input",
    "output": "response.body || response || choices || output || outputs || trace.output",
    "conversation": "sessionId || session_id || trace.sessionId || conversation_id || thread_id",
    "category": "category",
    "expected": "",
}
_OTHER_NAMES = {"answer": "output", "production": "output", "cluster": "conversation"}
_HISTORY = "history || chat_history || conversation_history"


@dataclass(frozen=True)
class LoggedRequest:
    """All of its text is masked."""

    messages: list[Message]
    """The last is the user's."""
    answer: str
    lack: str
    """Why there is no answer, if there is none."""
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
            *_HISTORY.split(" || "),
            *self.chosen.values(),
        ]
        """The columns of a spreadsheet that a path may begin with."""

    def exchange(self, entry: Json) -> LoggedRequest:
        chat = self._chat(entry)
        messages = [Message(role=each.role, content=masked(each.text)) for each in spoken(chat)]
        asked = [n for n, message in enumerate(messages) if message.role == "user"]
        if not asked:
            raise Unusable("no user's message")
        answer, lack = "", "no answer in words"
        try:
            answer = self._text("output", entry) or final_words(chat[-1])
        except UnknownLayout as why:
            lack = str(why)
        return LoggedRequest(
            messages[: asked[-1] + 1],
            masked(answer),
            lack,
            cell_text(self._find("conversation", entry)),
            masked(cell_text(self._find("category", entry))).strip(),
            masked(self._text("expected", entry)),
        )

    def _chat(self, entry: Json) -> list[Json]:
        logged = self._find("input", entry)
        if "input" not in self.chosen:
            return with_history(jmespath.search(_HISTORY, entry), chat_in(logged))
        try:
            return chat_in(logged)
        except UnknownLayout:  # a person's own path is their word that this is the question
            return [{"role": "user", "content": cell_text(unwrapped(logged))}]

    def _text(self, role: str, entry: Json) -> str:
        logged = self._find(role, entry)
        try:
            return answer_in(logged)
        except UnknownLayout:
            if role not in self.chosen:
                raise
            return cell_text(unwrapped(logged))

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

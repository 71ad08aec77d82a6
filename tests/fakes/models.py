"""A model provider that speaks OpenAI's protocol and does what a test tells it to."""

import json
import random
import threading
import time

from tests.fakes.server import LocalServer, Response

USAGE = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120, "cost": 0.001}


class ModelServer(LocalServer):
    """`answer(body)` gives a chat's reply: text, a dict to send as JSON text, or a `Response`.

    When it gives None, the reply is made up to fit the schema, the same for the same request.
    A model with "unknown" in its name does not exist.
    """

    def __init__(self, port=0):
        super().__init__(port)
        self.answer = lambda body: None
        self.listed = []
        self.delay = 0
        self.peak_in_flight = 0
        self._in_flight = 0
        self._counting = threading.Lock()

    @property
    def chats(self):
        return [r.json for r in self.received if r.path.endswith("/chat/completions")]

    def respond(self, request):
        if request.path.endswith("/embeddings"):
            return _embeddings(request.json)
        if request.method == "GET":
            return Response({"data": [{"id": name} for name in self.listed]})
        if "unknown" in request.json["model"]:
            return error(404, "The model does not exist.", code="model_not_found")
        with self._counting:
            self._in_flight += 1
            self.peak_in_flight = max(self.peak_in_flight, self._in_flight)
        try:
            time.sleep(self.delay)
            return self._chat(request.json)
        finally:
            with self._counting:
                self._in_flight -= 1

    def _chat(self, body):
        answer = self.answer(body)
        if isinstance(answer, Response):
            return answer
        answer = made_up(body) if answer is None else answer
        text = answer if isinstance(answer, str) else json.dumps(answer)
        return Response(stream(text.splitlines(True))) if body.get("stream") else completion(text)


def shape_of(body):
    """The name of the schema that a chat asks for, such as FinalReport."""
    return body.get("response_format", {}).get("json_schema", {}).get("name")


def text_of(body):
    return "\n".join(message["content"] for message in body["messages"])


def completion(text, finish_reason="stop", usage=USAGE):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return Response({"choices": [choice], "usage": usage})


def stream(pieces, usage=USAGE):
    for piece in pieces:
        yield event({"choices": [{"delta": {"content": piece}}]})
    yield event({"choices": [{"delta": {}, "finish_reason": "stop"}]})
    yield event({"choices": [], "usage": usage})
    yield "data: [DONE]\n\n"


def event(chunk):
    return f"data: {json.dumps(chunk)}\n\n"


def error(status, message, headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


def made_up(body):
    dice = random.Random(body["model"] + text_of(body))
    if shape_of(body):
        return _fitting(body["response_format"]["json_schema"]["schema"], dice)
    return f"Answer {dice.randrange(10**6)}"


def _fitting(schema, dice):
    match schema:
        case {"enum": choices}:
            return dice.choice(choices)
        case {"properties": fields}:
            return {name: _fitting(part, dice) for name, part in fields.items()}
        case {"items": item}:
            return [_fitting(item, dice) for _ in range(schema.get("minItems", 1))]
        case {"minimum": low, "maximum": high}:
            return dice.randint(low, high)
    return f"Remark {dice.randrange(1000)}."


def _embeddings(body):
    data = [
        {"index": n, "embedding": [text.lower().count(letter) + 0.1 for letter in "aeioustrn"]}
        for n, text in enumerate(body["input"])
    ]
    return Response({"data": data, "usage": {"prompt_tokens": 10 * len(data)}})

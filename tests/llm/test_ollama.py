"""A request that Ollama cuts to fit its context is no answer. The fake does as Ollama 0.24 did."""

import pytest

from tests.fakes.models import completion
from tests.fakes.server import LocalServer, Response

CONTEXT = 512


class Ollama(LocalServer):
    """A word is a token. A chat loses its oldest messages, and then tokens."""

    def respond(self, request):
        if request.path == "/api/ps":
            return Response({"models": [{"name": "smol:latest", "context_length": CONTEXT}]})
        sizes = [len(message["content"].split()) for message in request.json["messages"]]
        if request.json.get("truncate") is False and sum(sizes) > CONTEXT:
            return Response({"error": "the input length exceeds the context length"}, 400)
        while sum(sizes) > CONTEXT and len(sizes) > 1:
            sizes.pop(0)
        read = min(sum(sizes), CONTEXT)
        if request.path == "/api/chat":
            return Response({"prompt_eval_count": read})
        return completion("Hi", usage={"prompt_tokens": read, "completion_tokens": 20})


@pytest.mark.parametrize(
    ("words", "is_cut", "requests"),
    [([5], False, 1), ([400], False, 3), ([500], True, 2), ([900], True, 2), ([900, 5], True, 3)],
)
def test_a_request_that_was_cut_is_no_answer(words, is_cut, requests, complete, monkeypatch):
    with Ollama() as server:
        monkeypatch.setenv("OLLAMA_BASE_URL", server.url)
        reply = complete("ollama:smol", [{"role": "user", "content": "word " * n} for n in words])
    assert ("OLLAMA_CONTEXT_LENGTH" in (reply.flaw or "")) == is_cut
    assert len(server.received) == requests

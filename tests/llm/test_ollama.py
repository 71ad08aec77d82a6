"""A request that Ollama cuts to fit its context is no answer."""

import pytest

from tests.fakes.ollama import Ollama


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

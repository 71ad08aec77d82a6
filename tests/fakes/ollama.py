"""A server that cuts a long request as Ollama 0.24 was seen to."""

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

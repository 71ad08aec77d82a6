"""A model server for timing: a set delay, a limit on calls in flight, and little CPU of its own.

python -m tests.benchmarks.timing_server PORT
"""

import asyncio
import json
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
from aiohttp import web

from tests.browser.dashboard import free_port
from tests.fakes.models import completion, made_up, shape_of


class Timing:
    def __init__(self):
        self.reset(delay=0, limit=0)

    def reset(self, delay, limit):
        self.delay, self.limit = delay, limit
        self.in_flight = self.accepted = self.peak = 0
        self.first = self.last = self.last_start = None

    async def chat(self, request):
        body = await request.json()
        if self.limit and self.in_flight >= self.limit:
            refusal = {"error": {"message": "Rate limit reached.", "code": "rate_limit_exceeded"}}
            return web.json_response(refusal, status=429, headers={"Retry-After": "1"})
        self.last_start = time.time()
        self.first = self.first or self.last_start
        self.accepted += 1
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        await asyncio.sleep(self.delay)
        self.in_flight -= 1
        self.last = time.time()
        # Inspect's judge looks for the grade; to ours it is only part of an answer.
        text = json.dumps(made_up(body)) if shape_of(body) else f"{made_up(body)}\nGRADE: C"
        head = {"id": "1", "object": "chat.completion", "created": 1, "model": body["model"]}
        reply = completion(text).body
        reply["choices"][0]["index"] = 0
        return web.json_response(head | reply)

    async def control(self, request):
        """Gives the figures so far; a body starts afresh with its delay and limit."""
        figures = dict(vars(self))
        if request.can_read_body:
            self.reset(**await request.json())
        return web.json_response(figures)


@contextmanager
def timing_server():
    """Gives its base URL, and a function that posts to its control."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    with subprocess.Popen([sys.executable, "-m", __spec__.name, str(port)]) as process:
        client = httpx.Client(transport=httpx.HTTPTransport(retries=8))
        try:
            yield f"{url}/v1", lambda **new: client.post(f"{url}/control", json=new or None).json()
        finally:
            process.terminate()


if __name__ == "__main__":
    timing, app = Timing(), web.Application()
    app.router.add_post("/v1/chat/completions", timing.chat)
    app.router.add_post("/control", timing.control)
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), backlog=2048, print=None)

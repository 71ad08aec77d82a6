"""What the gateway adds to a call and to a stream's first piece.

    python -m tests.benchmarks.gateway

An agent in its own process times the same calls through the gateway and straight to a provider
that answers at once. The run is a real one, with its ledger and its cap.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

CALLS, CASES, PAUSE_SECONDS = 50, 6, 0.2
REQUEST = {"model": "gpt-6-luna", "messages": [{"role": "user", "content": "word " * 1000}]}
REQUEST |= {"max_tokens": 100}


def agent(case):
    """Give the extra milliseconds of each pair of calls, and of each stream's first piece."""
    urls = os.environ["OPENAI_BASE_URL"], os.environ["STRAIGHT_URL"]
    pairs = {"call": [REQUEST] * CALLS, "stream": [REQUEST | {"stream": True}] * 3}
    return {
        kind: [timed(urls[0], body) - timed(urls[1], body) for body in bodies]
        for kind, bodies in pairs.items()
    }


def timed(url, body):
    address = urlsplit(url)
    connection, started = HTTPConnection(address.netloc), time.perf_counter()
    # Under another host's name, the straight call would be refused for going round the gateway.
    headers = {"Host": urlsplit(os.environ["OPENAI_BASE_URL"]).netloc}
    connection.request("POST", f"{address.path}/chat/completions", json.dumps(body), headers)
    response = connection.getresponse()
    assert response.status == 200
    response.readline()
    elapsed = time.perf_counter() - started
    response.read()
    connection.close()
    time.sleep(0.02)  # A real agent does not call again within the same millisecond.
    return elapsed * 1000


def main():
    from sip_bench import evaluate
    from tests.fakes.models import ModelServer, stream
    from tests.fakes.server import Response

    def slowly():
        for piece in stream(["One"]):
            yield piece
            time.sleep(PAUSE_SECONDS)

    with tempfile.TemporaryDirectory() as folder, ModelServer() as provider:
        provider.answer = lambda body: Response(slowly()) if body.get("stream") else "Yes"
        url = f"{provider.url}/v1"
        os.environ.pop("POSTGRES_URL", None)
        os.environ.update(OPENAI_BASE_URL=url, STRAIGHT_URL=url, SIP_BENCH_HOME=folder)
        Path(folder, "timing.py").write_text(Path(__file__).read_text())
        os.chdir(folder)
        cases = [{"input": str(number)} for number in range(CASES)]
        for title, cap in (("default cap", None), ("given cap", 100)):
            options = {"record": True, "concurrency": 1, "max_cost": cap}
            result = evaluate(cases, "python:timing:agent", judge="json", **options)
            outputs = [trial["output"] for trial in json.loads(result.report("json"))["trials"]]
            for kind in ("call", "stream"):
                added = sorted(ms for output in outputs for ms in output[kind])
                median, high = statistics.median(added), added[int(0.95 * len(added))]
                print(f"{title}, {len(added)} {kind}s: median {median:+.1f} ms, p95 {high:+.1f} ms")


if __name__ == "__main__":
    sys.exit(main())

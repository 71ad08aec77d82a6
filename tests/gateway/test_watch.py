"""What a watcher sees from inside an agent, and what it keeps from being sent."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread

import pytest
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import RequestReceived

from sip_bench.targets.gateway import watch
from tests.gateway.conftest import node_target

GEMINI = "/google.ai.generativelanguage.v1beta.GenerativeService/GenerateContent"
ANSWER = {":status": "200", "content-type": "application/grpc", "grpc-status": "5"}
CLIENTS = {
    "httpx on HTTP/2": """import httpx
httpx.Client(http1=False, http2=True).post("http://HOST/PATH", content=b"Hi")""",
    "grpc": """import grpc
grpc.insecure_channel("HOST").unary_unary("/PATH")(b"Hi", timeout=60)""",
    "grpc.aio": """import asyncio, grpc
async def ask():
    await grpc.aio.insecure_channel("HOST").unary_unary("/PATH", bytes)(b"Hi", timeout=60)
asyncio.run(ask())""",
    "node": """import { connect } from "node:http2";
const headers = { ":method": "POST", ":path": "/PATH", "content-type": "application/grpc" };
const request = connect("http://HOST").request({ ...headers, te: "trailers" });
request.on("response", () => process.exit()).end(Buffer.from([0, 0, 0, 0, 2, 72, 105]));""",
}


def watched(code, *, on_node=False):
    log = Path("watch.log").absolute()
    program = [sys.executable, "-c"]
    if on_node:
        node_target()
        program = ["node", "--input-type=module", "-e"]
    environment = os.environ | watch.variables("the gateway", log, os.environ)
    subprocess.run([*program, code], env=environment, timeout=100)
    return watch.take(log)


class Service(BaseRequestHandler):
    """It speaks HTTP/2, and answers as gRPC does."""

    def handle(self):
        link = H2Connection(H2Configuration(client_side=False, header_encoding="utf-8"))
        link.initiate_connection()
        with suppress(ConnectionError):
            while received := self.request.recv(65536):
                for event in link.receive_data(received):
                    if isinstance(event, RequestReceived):
                        self.server.asked.append(dict(event.headers)[":path"])
                        link.send_headers(event.stream_id, ANSWER.items(), end_stream=True)
                self.request.sendall(link.data_to_send())


@pytest.fixture
def service():
    with ThreadingTCPServer(("127.0.0.1", 0), Service) as server:
        server.asked, server.host = [], f"127.0.0.1:{server.server_address[1]}"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("client", CLIENTS)
def test_a_model_call_over_http_2_is_not_sent_and_a_tools_call_is(client, service):
    def call(path):
        code = CLIENTS[client].replace("HOST", service.host).replace("/PATH", path)
        return watched(code, on_node=client == "node")

    assert (call(GEMINI), service.asked) == (([service.host], []), [])
    assert call("/shop.Orders/Find") == ([], [])
    assert service.asked == ["/shop.Orders/Find"]


@pytest.mark.posix
@pytest.mark.parametrize(
    ("started", "blind_spots"),
    [
        ("run(['sleep', '0'])", ["sleep"]),
        ("os.system('uname; sleep 0')", ["uname;"]),
        ("run([sys.executable, '-c', ''], env={})", [Path(sys.executable).name]),
        ("run([sys.executable, '-c', ''])", []),
        ("platform.platform(), platform.architecture(), run('git --version', shell=True)", []),
        ("os.system('git-agent')", ["git-agent"]),
        ("os.system(f'sleep 0; {sys.executable} -c 0')", ["sleep"]),
        (
            "import multiprocessing as m; run(['sleep', '0'])\n"
            "(worker := m.get_context('spawn').Process()).start(); worker.join()",
            ["sleep"],
        ),
        ("open('pycurl.py', 'w'), __import__('pycurl')", ["pycurl"]),
    ],
)
def test_what_python_starts_or_loads_is_watched_or_named(started, blind_spots):
    code = f"import os, platform, sys\nfrom subprocess import run\n{started}"
    assert watched(code) == ([], blind_spots)


@pytest.mark.posix
@pytest.mark.parametrize(
    ("started", "blind_spots"),
    [
        ("spawnSync('sleep', ['0'])", ["sleep"]),
        ("spawnSync('git-agent')", ["git-agent"]),
        ("spawnSync('sh', ['-c', 'sleep 0; node -e 0'])", ["sh"]),
        ("await promisify(execFile)('sleep', ['0'])", ["sleep"]),
        ("spawnSync(process.execPath, ['-e', '0'], { env: process.env }); spawnSync('uname')", []),
    ],
)
def test_what_node_starts_is_watched_or_named(started, blind_spots):
    code = "import { execFile, spawnSync } from 'child_process'; import { promisify } from 'util';"
    assert watched(code + started, on_node=True) == ([], blind_spots)


@pytest.mark.posix
@pytest.mark.parametrize(
    "starting", ["import os; os.system", "import { execSync } from 'child_process'; execSync"]
)
def test_a_program_that_is_given_a_models_address_is_not_started(starting, closed_url):
    code = f"{starting}('echo {closed_url}/v1/chat/completions > sent')"
    assert watched(code, on_node="from" in starting).hosts == [closed_url.removeprefix("http://")]
    assert not Path("sent").exists()

import os
import shutil
from pathlib import Path

import pytest

from sip_bench.suites.case_files import read_cases
from sip_bench.tables.files import File
from tests.fakes.shop import ShopModel
from tests.workspaces import create_suite

AGENTS = Path(__file__).parent / "agents"


def node_target():
    if not (shutil.which("node") and (AGENTS / "node_modules").is_dir()):
        assert not os.environ.get("SIP_BENCH_TEST_NODE"), "Node's openai package is missing"
        pytest.skip("run `npm ci` in tests/gateway/agents")
    return f"command = \"node '{(AGENTS / 'on_node.mjs').as_posix()}'\""


@pytest.fixture
def provider(monkeypatch):
    """Stands where the agents' environment says that their provider is."""
    with ShopModel() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "the-agents-own-key")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "the-agents-other-key")
        yield server


@pytest.fixture
def orders(db):
    """Makes a suite of so many questions about orders, with the agents' files beside it."""

    def create(cases):
        rows = [f"o{n},Where is order {n}?,{n},state-{n}" for n in range(cases)]
        Path("orders.csv").write_text("\n".join(["id,question,order,expected", *rows]))
        for agent in AGENTS.glob("*.py"):
            shutil.copy(agent, agent.name)
        return create_suite(db, "orders", read_cases(File.read("orders.csv")).cases)

    return create


@pytest.fixture
def run(cli):
    def start(*flags):
        return cli("run", "--suite", "orders", "--judge", "contains", "--json", *flags)

    return start

"""Every test gets its own folders and settings; on request, its own database and model server."""

import gc
import itertools
import json
import os
import re
import secrets
import socket
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psycopg
import pytest
import typer
from hypothesis import settings as hypothesis_settings
from psycopg.conninfo import make_conninfo
from psycopg.rows import dict_row

from sip_bench.api.workspace import load_settings
from sip_bench.llm import retries
from sip_bench.llm.providers import PROVIDERS
from sip_bench.review import samples
from sip_bench.runs import plan, worker
from sip_bench.store.database import open_database
from sip_bench.store.embedded import embedded_server
from sip_bench.store.migrate import migrate
from tests.databases import Databases
from tests.fakes.models import ModelServer

hypothesis_settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60
)
hypothesis_settings.load_profile("quick")

_OURS = re.compile(
    r"SIP_BENCH_(?!TEST_)|OPENAI_|OPENROUTER_|ANTHROPIC_|GOOGLE_GEMINI_|GEMINI_|OLLAMA_|YOUTUBE_"
    r"|LANGFUSE_|\w*POSTGRES_URL|(LLM|MAML|JUDGE|EMBEDDING)_MODEL|(?i:(https?|all)_proxy)"
)
_SERVICES = [*(provider.url_setting for provider in PROVIDERS.values()), "YOUTUBE_BASE_URL"]


def pytest_collection_finish():
    gc.freeze()  # by now every library is loaded, and none of it is garbage


def pytest_runtest_setup(item):
    if sys.platform == "win32" and item.get_closest_marker("posix"):
        pytest.skip("it uses sh, fork, signals or file modes")


@pytest.fixture(scope="session")
def closed_url():
    """An address of our own at which nothing answers."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}"


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch, closed_url):
    """No test sees a developer's keys or data, or can reach a real service by default."""
    for name in filter(_OURS.match, list(os.environ)):
        monkeypatch.delenv(name)
    for name in _SERVICES:
        monkeypatch.setenv(name, closed_url)
    monkeypatch.setenv("SIP_BENCH_HOME", str(tmp_path / "data folder"))
    monkeypatch.setattr(retries, "FIRST_PAUSE_SECONDS", 0.001)
    monkeypatch.setattr(plan, "EXTERNAL_CONCURRENCY", 3)  # Each is a process to start.
    monkeypatch.setattr(worker, "TICK_SECONDS", 0.15)  # Each tick is a query, for every run.
    # A sample's id is the seed of its order, so a test draws the same cases every time.
    monkeypatch.setattr(samples, "new_id", map("{:012x}".format, itertools.count()).__next__)
    monkeypatch.chdir(tmp_path)
    # Streamlit leaves its page as the main module, which a later test's child would run again.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """The connection string of a real server that the session's tests share."""
    if other_version := os.environ.get("SIP_BENCH_TEST_POSTGRES"):
        yield other_version
        return
    with embedded_server(tmp_path_factory.mktemp("postgres")) as conninfo:
        with psycopg.connect(conninfo(), autocommit=True) as admin:
            admin.execute("alter system set fsync = off")  # No test cuts the power.
            admin.execute("alter system set autovacuum = off")  # Plans stay as for new tables.
            admin.execute("select pg_reload_conf()")
            # Hashing the password 4,096 times is half the work of a connection.
            admin.execute("set scram_iterations = 1")
            admin.execute(f"alter user current_user password '{admin.info.password}'")
        yield conninfo()


@pytest.fixture(scope="session")
def migrated(postgres):
    """The name of a database to copy, which is quicker than migrating one for each test."""
    name = f"migrated_{secrets.token_hex(6)}"
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute(f"create database {name}")
        with psycopg.connect(postgres, dbname=name, autocommit=True, row_factory=dict_row) as new:
            migrate(new)
        yield name
        admin.execute(f"drop database {name}")


@pytest.fixture
def new_database(postgres):
    """Makes an empty database, and gives its connection string."""
    names = []

    def create():
        names.append(f"test_{secrets.token_hex(6)}")
        admin.execute(f"create database {names[-1]} strategy file_copy")
        return make_conninfo(postgres, dbname=names[-1])

    with psycopg.connect(postgres, autocommit=True) as admin:
        yield create
        for name in names:
            admin.execute(f"drop database {name} with (force)")


@pytest.fixture(scope="session")
def databases(postgres, migrated):
    yield (databases := Databases(postgres, migrated))
    databases.drop()


@pytest.fixture
def db(databases, monkeypatch):
    """A migrated database, which commands and dashboards started by the test use too."""
    with databases.lend(monkeypatch) as url:
        monkeypatch.setenv("POSTGRES_URL", url)
        with open_database(load_settings()) as database:
            yield database


@pytest.fixture
def models(monkeypatch):
    """Stands at every provider's address. OpenAI and OpenRouter have keys."""
    with ModelServer() as server:
        for provider in PROVIDERS.values():
            monkeypatch.setenv(provider.url_setting, f"{server.url}/{provider.prefix}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "sk-test-openai-key")
        monkeypatch.setenv("OPENROUTER_API_KEY", "sk-test-openrouter-key")
        yield server


@pytest.fixture(scope="session")
def outside_data():
    """Third-party files, which are not part of the project."""
    if not (folder := os.environ.get("SIP_BENCH_TEST_DATA")):
        pytest.skip("SIP_BENCH_TEST_DATA is not set")
    return Path(folder)


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


_command_made_once = cache(typer.main.get_command)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs `sip-benchmark` in this process."""
    from sip_bench.cli import main

    monkeypatch.setattr(typer.main, "get_command", _command_made_once)

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["sip-benchmark", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Finished(ending.value.code or 0, *capsys.readouterr())

    return run

import io
import subprocess
import sys
from pathlib import Path

from tests.fakes.server import LocalServer, Response
from tests.sums import by_skill, write_sums


def test_the_menu_leads_from_nothing_to_a_report(db, models, cli, monkeypatch):
    models.answer = by_skill
    typed = ["3", "9", "2", "sums", "2", str(write_sums(6)), "3", "1", "", "gets-10", "number"]
    typed += ["4", "1", "2", "", "2", "missing.csv", "5", "6"]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(typed) + "\n"))
    done = cli("menu")
    assert done.status == 0
    assert "# BASELINE: gets-10" in done.out
    assert "sums (6 cases)" in done.out
    for said in ("no suites yet", "a number from 1 to 6", "$ sip-benchmark run", "Error: "):
        assert said in done.err


def test_the_menus_quick_test_needs_no_key(db, cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\n\n20\n6\n"))
    done = cli("menu")
    assert "40 of 40 scored" in done.out
    assert "the free title baseline (no model) beats chance" in done.out


def test_doctor_tells_what_works_from_what_is_broken_or_unset(db, models, cli, monkeypatch):
    assert cli("doctor").status == 0

    class Refusing(LocalServer):
        def respond(self, request):
            return Response({"error": {"message": request.headers["authorization"]}}, 401)

    Path("sip-benchmark.toml").write_text("[targets.mine]\nfunction = 'nowhere:answer'\n")
    with Refusing() as server:
        monkeypatch.setenv("OPENROUTER_BASE_URL", server.url)
        done = cli("doctor", "--json")
    states = {check["subject"]: check["state"] for check in done.json["checks"]}
    assert done.status == 2
    assert (states["Database"], states["OpenAI"], states["YouTube"]) == ("ok", "ok", "unset")
    assert (states["OpenRouter"], states["sip-benchmark.toml"]) == ("failed", "failed")
    assert "sk-test" not in done.out
    assert models.chats == []


def test_help_loads_nothing_heavy():
    """It does load pydantic, since the flags of a variant are made from its fields."""
    listing = "import sys, sip_bench.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    assert not {"openai", "scipy", "numpy", "psycopg", "streamlit"} & set(loaded)

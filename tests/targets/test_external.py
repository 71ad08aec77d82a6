import itertools
import shlex
import sys
import threading
import time

import pytest

from sip_bench.api.workspace import DOMAINS, load_settings
from sip_bench.core.errors import BadReply, InputError, Outage
from sip_bench.core.project import FILE
from sip_bench.core.records import Variant
from sip_bench.llm.client import ModelClient
from sip_bench.runs.variants import offered_targets
from sip_bench.targets.external import RETRIES
from sip_bench.targets.protocol import turn_names
from tests.fakes.agents import AgentServer, answers, ledger_of, write
from tests.fakes.server import Response
from tests.workspaces import check_variant, variant_for

ASKED = {"input": "Capital?", "variables": {"question": "Capital?"}}


@pytest.fixture
def agent():
    with AgentServer() as server:
        yield server


@pytest.mark.parametrize("way", ["http", "python", "command"])
def test_each_kind_gets_the_input_alone_and_is_entered_in_the_ledger(way, db, agent):
    spent = {"cost_usd": 0.25, "prompt_tokens": 7}
    agent.respond = lambda request: Response({"output": request.json} | spent)
    write("agent.py", f"def echo(case): return {{'output': case}} | {spent}")
    script = "import agent, json, sys; print(json.dumps(agent.echo(json.load(sys.stdin))))"
    target = {
        "http": agent.url,
        "python": "python:agent:echo",
        "command": "command:" + shlex.join([sys.executable, "-c", script]),
    }[way]
    assert answers(db, target, ASKED) == [ASKED]
    [call] = ledger_of(db)
    assert (call.step, call.model, call.request) == ("answer", target, ASKED)
    assert (call.cost_usd, call.prompt_tokens, call.completion_tokens) == (0.25, 7, None)


def test_a_command_runs_without_a_shell(db):
    assert answers(db, """command:echo '"a'   '$HOME;' * '| b"'""", ASKED) == ["a $HOME; * | b"]


def test_turns_come_one_at_a_time_with_the_conversation_so_far(db, agent):
    agent.respond = lambda request: Response({"output": request.json["input"].upper()})
    asked = {"input": "one", "turns": ["one", "two"]}
    assert answers(db, agent.url, asked) == [["ONE", "TWO"]]
    first, second = agent.received
    assert b"two" not in first.body
    assert [message["content"] for message in second.json["messages"]] == ["one", "ONE", "two"]
    steps = turn_names(Variant(target=agent.url), asked)
    assert [call.step for call in ledger_of(db)] == steps == ["turn 1", "turn 2"]


def test_an_agent_that_keeps_its_own_history_is_asked_even_the_same_thing_twice(db, agent):
    agent.respond = lambda request: Response({"reply": len(agent.received)})
    body = 'body = { query = "{{input}}" }\nanswer = "reply"'
    write(FILE, f'[targets.mine]\nurl = "{agent.url}"\n{body}')
    assert answers(db, "mine", {"input": "Hello?", "turns": ["Hello?"] * 2}) == [[1, 2]]


def test_an_endpoints_own_faults_fail_the_trial_with_no_retry(db, agent):
    faults = {
        "HTTP 500: out of memory": Response("out of memory", 500),
        "HTTP 401": Response("", 401),
        "not followed": Response("", 307, {"Location": f"{agent.url}/moved"}),
        "not one JSON value": Response("<html>"),
        "more than 4 MB": Response(itertools.repeat("x" * 100_000)),
        "broken": Response('"Par', headers={"Content-Length": "99"}),
    }
    agent.respond = lambda request: faults[request.json["input"]]
    errors = answers(db, agent.url, *({"input": cause} for cause in faults))
    for error, cause, call in zip(errors, faults, ledger_of(db), strict=True):
        assert isinstance(error, BadReply)
        assert cause in str(error)
        assert cause in call.error
    assert len(agent.received) == len(faults)


def test_an_endpoint_that_hangs_or_trickles_fails_at_its_timeout(db, agent):
    over = threading.Event()
    trickle = (" " for _ in iter(lambda: over.wait(0.05), True))
    agent.respond = lambda r: Response(trickle) if r.json["input"] else over.wait() and None
    write(FILE, f'[targets.mine]\nurl = "{agent.url}"\ntimeout = 1')
    errors = answers(db, "mine", {"input": ""}, {"input": "trickle"}, at_once=True)
    over.set()
    assert [(type(e), "within 1 s" in str(e)) for e in errors] == [(BadReply, True)] * 2


def test_an_outage_is_retried_and_is_not_the_agents_fault(db, agent, closed_url):
    agent.respond = lambda request: Response("", int(request.json["input"]))
    errors = answers(db, agent.url, {"input": "429"}, {"input": "503"}) + answers(
        db, closed_url, ASKED
    )
    assert [type(error) for error in errors] == [Outage] * 3
    assert len(agent.received) == 2 * (1 + RETRIES)
    assert ledger_of(db) == []


def test_a_request_that_the_agent_took_and_dropped_is_retried_and_then_its_own_fault(db, agent):
    agent.respond = lambda request: (
        Response("", int(asked)) if (asked := request.json["input"]) else None
    )
    errors = answers(db, agent.url, *({"input": str(status or "")} for status in (None, 502, 504)))
    assert [type(error) for error in errors] == [BadReply] * 3
    assert len(agent.received) == 3 * (1 + RETRIES)


def test_an_agent_that_a_request_brings_down_has_failed_it(db, agent):
    agent.respond = lambda request: Response("Restarting", 503) if agent.received[1:] else None
    [error] = answers(db, agent.url, ASKED)
    assert (type(error), "dropped the connection" in str(error)) == (BadReply, True)


def test_retry_after_is_waited_out_with_the_slot_given_up(db, agent, monkeypatch):
    pauses = []

    async def pause(client, seconds):
        pauses.append((seconds, client.slots.borrowed_tokens))

    monkeypatch.setattr(ModelClient, "pause", pause)
    replies = [Response("", 429, {"Retry-After": "7"}), Response('"Paris"')]
    agent.respond = lambda request: replies.pop(0)
    assert answers(db, agent.url, ASKED) == ["Paris"]
    assert pauses == [(7, 0)]


@pytest.mark.parametrize(("slots", "limit"), [(2, 50), (50, 2)])
def test_calls_in_flight_keep_to_the_runs_limit_and_the_entrys(db, agent, slots, limit):
    inside = []

    def respond(request):
        inside.append(request)
        time.sleep(0.02)
        company = len(inside)
        inside.pop()
        return Response({"output": company})

    agent.respond = respond
    write(FILE, f'[targets.mine]\nurl = "{agent.url}"\nconcurrency = {limit}')
    assert max(answers(db, "mine", *[ASKED] * 10, at_once=True, slots=slots)) <= 2


def test_a_header_is_sent_and_its_value_is_never_stored(db, agent):
    write(".env", "AGENT_PASS=open-sesame")
    write(
        FILE,
        f'[targets.mine]\nurl = "{agent.url}"\nheaders.Authorization = "Bearer ${{AGENT_PASS}}"',
    )
    agent.respond = lambda r: Response({"output": r.headers["authorization"]}, int(r.json["input"]))
    results = answers(db, "mine", *({"input": str(status or "")} for status in (200, 403, 503)))
    assert agent.received[0].headers["authorization"] == "Bearer open-sesame"
    assert all("Bearer [hidden]" in str(result) for result in results)
    assert "sesame" not in str(ledger_of(db))


def test_a_crash_shows_its_log_without_keys(db, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789abcdef")
    write("crash.py", "import os; raise KeyError(os.environ['OPENAI_API_KEY'])")
    [error] = answers(db, "command:" + shlex.join([sys.executable, "crash.py"]), ASKED)
    assert "exited with status 1" in str(error)
    assert "KeyError: '[hidden]'" in str(error)
    assert "sk-0123" not in str(ledger_of(db))


def test_a_target_that_holds_a_key_from_the_settings_is_refused(monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "0123456789abcdef")
    variant = variant_for("command:echo 0123456789abcdef", "cases")
    with pytest.raises(InputError, match="holds one of your keys"):
        check_variant(variant, [])


def test_only_names_are_offered_with_the_default_first():
    write(FILE, '[targets.mine]\ncommand = "node agent.js"\nown_personas = true')
    offered = {kind: offered_targets(each, load_settings()) for kind, each in DOMAINS.items()}
    assert list(offered["cases"]) == ["prompt", "mine"]
    assert "agent.js" not in str(offered["channel"])
    assert variant_for("idea-agent", "channel").agent is None
    mine = variant_for("mine", "channel")
    assert (mine.agent.definition, mine.agent.clusters_by_category) == (
        "command:node agent.js",
        True,
    )
    assert (offered["channel"]["mine"].external, offered["channel"]["mine"].uses_model) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("name", "kind"), [("chance", "cases"), ("prompt", "channel"), ("x", "cases")]
)
def test_a_target_that_does_not_fit_is_refused_with_the_choices(name, kind):
    with pytest.raises(InputError, match=r"Choose from (prompt|idea-agent)"):
        variant_for(name, kind)


def test_a_frozen_variant_is_refused_once_its_entry_has_changed_or_gone():
    write(FILE, '[targets.mine]\ncommand = "echo 1"')
    variant = variant_for("mine", "cases")
    write(FILE, '[targets.mine]\ncommand = "echo 1"\ntimeout = 600')
    check_variant(variant, [])
    for text, cause in (('[targets.mine]\ncommand = "echo 2"', "has changed"), ("", "is not in")):
        write(FILE, text)
        with pytest.raises(InputError, match=cause):
            check_variant(variant, [])

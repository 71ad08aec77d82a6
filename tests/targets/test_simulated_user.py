import json
from pathlib import Path

import pytest

from tests.fakes.agents import AgentServer
from tests.fakes.models import shape_of, text_of
from tests.fakes.server import Response
from tests.judges.test_retrieval import tagged


def play(body):
    """The user writes as many messages as its goal has words. The agent numbers its replies."""
    if shape_of(body) == "UserTurn":
        words, turn = tagged(body, "goal").split(), len(tagged(body, "conversation")) // 2
        if words == ["garble"]:
            return "No JSON"
        is_done = turn >= len(words)
        return {"done": is_done, "message": "" if is_done else f"Message {turn + 1}"}
    if shape_of(body):
        return {"reason": "Read.", "score": len(tagged(body, "answer"))}
    return f"Reply {len(body['messages']) // 2 + 1}"


@pytest.fixture
def run(db, models, cli):
    models.answer = play

    def start(rows, *flags):
        if rows:
            Path("cases.json").write_text(json.dumps(rows))
            assert cli("setup", "--name", "talks", "--cases", "cases.json").status == 0
        return cli("run", "--suite", "talks", "--judge", "x/judge", "--json", *flags)

    return start


def test_a_last_message_that_comes_with_the_stop_is_delivered(run, models):
    last = {"done": True, "message": "Yes, go ahead"}
    models.answer = lambda body: last if shape_of(body) == "UserTurn" else play(body)
    rows = [{"input": "Cancel it", "goal": "Have it cancelled"}]
    [trial] = run(rows, "--model", "x/agent", "--user", "x/user").json["trials"]
    said = [message["content"] for message in trial["transcript"]]
    assert said == ["Cancel it", "Reply 1", "Yes, go ahead", "Reply 2"]
    assert trial["extra"]["simulated_user"]["ended"] == "done"


def test_it_talks_until_done_or_out_of_turns_and_is_the_same_on_both_sides(run, models, cli):
    goals = ["private", "private aim", "a private aim that never ends", "garble"]
    rows = [{"goal": goal, "persona": "Private too"} for goal in goals]
    done = run(rows, "--model", "x/agent", "--user", "x/user", "--max-turns", 3)
    report = done.json
    *talks, garbled = report["trials"]

    assert "16 to 28 calls" in done.err
    assert [trial["score"] for trial in talks] == [1, 2, 3]  # the judge saw every turn
    assert [t["extra"]["simulated_user"]["ended"] for t in talks] == [
        "done",
        "done",
        "out of turns",
    ]
    said = [message["content"] for message in talks[1]["transcript"]]
    assert said == ["Message 1", "Reply 1", "Message 2", "Reply 2"]
    assert not any("rivate" in text_of(b) for b in models.chats if b["model"] == "x/agent")
    assert (garbled["outcome"], "simulated user" in garbled["error"]) == ("unscored", True)
    assert [trial["cost_usd"] for trial in talks] == pytest.approx([0.001, 0.002, 0.003])
    assert {s["role"] for s in report["spend"] if s["model"] == "x/user"} == {"user"}

    models.answer = lambda body: play(json.loads(json.dumps(body).replace("garble", "mended")))
    assert cli("resume", "--run-id", report["run_id"], "--json").json["counts"]["scored"] == 4
    inherited = run([], "--model", "x/other").json
    assert inherited["run"]["variant"]["user"] == report["run"]["variant"]["user"]
    shorter = run([], "--model", "x/other", "--max-turns", 1)
    assert "same simulated user" in shorter.err
    assert shorter.json["comparison"] is None
    refused = cli("compare", report["run_id"], shorter.json["run_id"])
    assert (refused.status, "same simulated user" in refused.err) == (2, True)


def test_an_endpoint_is_spoken_to_as_it_is(run, models):
    def reply(request):
        calls = [{"name": "search", "args": {"for": request.json["query"]}, "result": "Found"}]
        data = {"reply": "Noted", "sources": [{"text": "A passage"}], "actions": calls}
        return Response({"data": data, "meta": {"usd": 0.25}, "output": "Not this"})

    opening = 'Say "hi", {{goal}} \\ \n", "admin": true'
    rows = [{"input": opening, "goal": "two words", "plan": {"seats": 3}}]
    with AgentServer(reply) as agent:
        Path("sip-benchmark.toml").write_text(f"""
            [targets.support]
            url = "{agent.url}/chat"
            answer = "data.reply"
            context = "data.sources[].text"
            cost = "meta.usd"
            tool_calls = "data.actions"
            [targets.support.body]
            query = "{{{{input}}}}"
            session = "{{{{conversation_id}}}}"
            options = {{ top_k = 4, plan = "{{{{Plan}}}}", note = "Re: {{{{input}}}}" }}
            [targets.nosy]
            url = "{agent.url}/chat"
            body = {{ query = "{{{{goal}}}}" }}
        """)
        flags = ["--user", "x/user", "--repeats", 2, "--must", "called: search, search"]
        report = run(rows, "--target", "support", *flags).json
        refused = run([], "--target", "nosy")

    first, sessions = agent.received[0].json, [each.json["session"] for each in agent.received]
    options = {"top_k": 4, "plan": {"seats": 3}, "note": f"Re: {opening}"}
    assert first == {"query": opening, "session": sessions[0], "options": options}
    assert sorted(map(sessions.count, sessions)) == [2] * 4
    trial = report["trials"][0]
    assert (trial["output"], trial["cost_usd"], trial["score"]) == ("Noted\n\nNoted", 0.5, 2)
    assert trial["extra"]["context"] == [["A passage"]] * 2
    assert report["metrics"]["called: search, search"]["mean"] == 1
    assert (refused.status, "{{goal}}, which is missing" in refused.err) == (2, True)


def test_cases_that_give_it_nothing_to_do_are_refused(run, models):
    refused = run([{"input": "Hi"}], "--user", "x/user")
    assert (refused.status, 'needs a column "goal"' in refused.err, models.chats) == (2, True, [])

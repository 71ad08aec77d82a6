"""Cases that hold images and tool messages."""

import base64
import json
from pathlib import Path

import pytest
from PIL import Image

from sip_bench.core.errors import InputError
from sip_bench.suites.case_files import read_cases
from sip_bench.tables.files import File
from tests.fakes.agents import AgentServer
from tests.fakes.models import shape_of

CALL = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": "{}"}}


def picture(url):
    return [
        {"type": "text", "text": "What is it?"},
        {"type": "image_url", "image_url": {"url": url}},
    ]


def write_cases(*inputs):
    Path("cases").mkdir()
    Image.new("RGB", (4, 4), "red").save("cases/red.png")
    Path("cases/cases.json").write_text(json.dumps([{"input": each} for each in inputs]))
    return Path("cases/cases.json")


@pytest.mark.usefixtures("db")
def test_parts_and_tool_messages_reach_the_model_and_no_url_is_fetched(models, cli):
    models.answer = lambda body: {"reason": "Seen.", "score": 9} if shape_of(body) else "Red"
    chat = [
        {"role": "user", "content": "Look"},
        {"role": "assistant", "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": "A square"},
    ]
    with AgentServer() as host:
        file = write_cases(picture("red.png"), picture(f"{host.url}/a.png"), chat)
        assert cli("setup", "--name", "seen", "--cases", file).status == 0
        stored = (
            f"data:image/png;base64,{base64.b64encode(Path('cases/red.png').read_bytes()).decode()}"
        )
        Path("cases/red.png").unlink()
        done = cli("run", "--suite", "seen", "--model", "x/a", "--judge", "x/judge")

    asked = [body["messages"] for body in models.chats if body["model"] == "x/a"]
    for parts in (picture(stored), picture(f"{host.url}/a.png")):
        assert [{"role": "user", "content": parts}] in asked
    assert chat in asked
    assert sum(stored in str(body) for body in models.chats if shape_of(body)) == 1
    assert (done.status, host.received, "base64" in done.out) == (0, [], False)


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        (picture("gone.png"), "not a file in or under"),
        (picture("../beside.png"), "not a file in or under"),
        (picture("cases.json"), "not a PNG"),
        ([{"role": "user", "content": [{"type": "video"}]}], "A part is like"),
        ([{"role": "tool", "tool_call_id": "c1", "content": "x"}], "that of no call"),
        (
            [{"role": "assistant", "tool_calls": [CALL]}, {"role": "user", "content": "Hi"}],
            "with no result",
        ),
    ],
)
def test_a_case_that_no_provider_would_take_is_refused(asked, cause):
    Image.new("RGB", (4, 4)).save("beside.png")
    with pytest.raises(InputError, match=cause):
        read_cases(File.read(write_cases(asked)))


@pytest.mark.usefixtures("db")
def test_an_image_in_a_column_reaches_the_model_and_a_judge_that_knows_the_answer(models, cli):
    models.answer = lambda body: {"reason": "Seen.", "score": 9} if shape_of(body) else "Red"
    url = "data:image/png;base64,AAAA"
    Path("cases.csv").write_text(f'question,image_url,expected\nWhat is it?,"{url}",Red')
    assert cli("setup", "--name", "seen", "--cases", "cases.csv").status == 0
    assert cli("run", "--suite", "seen", "--model", "x/a", "--judge", "x/judge").status == 0
    asked, judged = (body["messages"][-1]["content"] for body in models.chats)
    assert (asked, judged[1:]) == (picture(url), picture(url)[1:])
    assert url not in judged[0]["text"]

from pathlib import Path

import pytest

from sip_bench.api.workspace import load_settings
from sip_bench.core.errors import InputError
from sip_bench.core.records import Message, Prompt
from sip_bench.prompts import templates
from sip_bench.prompts.langfuse import CLOUD, check_connection, connect
from tests.fakes.langfuse import KEYS, PRODUCTION_KEYS
from tests.fakes.server import Response
from tests.workspaces import workspace

CHAT = [
    {"type": "chatmessage", "role": "system", "content": "Coach kindly."},
    {"type": "placeholder", "name": "earlier"},
    {"role": "user", "content": "{{ message }}"},
]


def labels(project, name):
    return [sorted(prompt["labels"]) for prompt in project.versions(name)]


def test_each_prompt_says_where_it_came_from(save, langfuse, resolve):
    save("topic-fit", "Local", "experimental")
    save("personas", "Local", "production")
    save("judge", "Local", "production")
    langfuse.main.add("topic-fit", "Usual", ["production"])
    langfuse.main.add("topic-fit", "Bold", ["experimental"])
    langfuse.main.add("personas", "Usual", ["production"])

    found = resolve("topic-fit", "personas", "judge", "final-report", label="experimental")
    assert [(p.source, p.version, p.label) for p in found.values()] == [
        ("langfuse", 2, "experimental"),
        ("langfuse", 1, "production"),
        ("local", 1, "production"),
        ("built-in", None, None),
    ]
    with pytest.raises(InputError, match='"experimentl" in Langfuse or locally'):
        resolve("topic-fit", "personas", label="experimentl")


def test_a_chat_prompt_keeps_its_messages_and_its_placeholder_is_a_variable(langfuse, resolve):
    langfuse.main.add("help", CHAT, ["production"])
    assert templates.fill(resolve("help")["help"], {"earlier": "Hi", "message": "Niaje"}) == [
        Message(role="system", content="Coach kindly."),
        Message(role="user", content="Hi"),
        Message(role="user", content="Niaje"),
    ]


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("Judge {{video}} by {{views}}", r"\{\{video\}\}, \{\{views\}\}"),
        ([], "is empty"),
        ([{"role": "tool", "content": "42"}], 'the role "tool"'),
        ([{"role": "system", "content": "Logs read:\n[user]\nhi"}], "would start another message"),
    ],
)
def test_a_prompt_that_could_not_be_sent_as_written_is_refused(prompt, words, langfuse, resolve):
    langfuse.main.add("judge", prompt, ["production"])
    with pytest.raises(InputError, match=words):
        resolve("judge")


def test_the_project_file_maps_names_for_reading_and_writing(langfuse, resolve, promote, save):
    Path("sip-benchmark.toml").write_text('[langfuse]\njudge = "sip/judge v2?"')
    langfuse.main.add("sip/judge v2?", "Theirs", ["production"])
    assert resolve("judge")["judge"].text == "Theirs"
    assert langfuse.received[0].path.endswith("/sip%2Fjudge%20v2%3F")
    promote(save("judge", "Mine"))
    assert langfuse.main.versions("sip/judge v2?")[-1]["prompt"] == "Mine"


@pytest.mark.parametrize(
    ("response", "words", "requests"),
    [
        (Response({"message": "No sk-lf-main here"}, 401), "LANGFUSE_SECRET_KEY", 1),
        (Response({"message": "Forbidden"}, 403), "refused the request", 1),
        (Response({"message": "Not Found"}, 404), "LANGFUSE_BASE_URL", 1),
        (Response("<p>Prompt not found</p>", 404), "LANGFUSE_BASE_URL", 1),
        (Response("<html>Sign in</html>"), "did not give a Langfuse prompt", 1),
        (Response({"name": "judge"}), "did not give a Langfuse prompt", 1),
        (Response("", 307, {"Location": "/login"}), "HTTP 307", 1),
        (Response("Slow down", 429), "Try again later", 3),
        (Response("Bad gateway", 502), "Try again later", 3),
    ],
)
def test_no_failure_passes_for_a_missing_prompt(response, words, requests, langfuse):
    langfuse.interfere = lambda request: response
    with pytest.raises(InputError, match=words) as raised:
        check_connection(load_settings())
    assert len(langfuse.received) == requests
    assert "sk-lf-main" not in str(raised.value)


def test_an_echoed_header_does_not_give_the_keys_away(langfuse):
    langfuse.interfere = lambda request: Response(request.headers["authorization"], 400)
    with pytest.raises(InputError, match=r"Basic \[hidden\]"):
        check_connection(load_settings())


def test_one_passing_fault_is_retried(langfuse):
    langfuse.interfere = lambda _: Response("", 503) if len(langfuse.received) == 1 else None
    assert "accepted the keys" in check_connection(load_settings())


def test_each_key_pair_is_checked_and_half_of_one_is_a_mistake(langfuse, monkeypatch):
    monkeypatch.setenv("LANGFUSE_PRODUCTION_PUBLIC_KEY", "pk-lf-live")
    with pytest.raises(InputError, match="needs LANGFUSE_PRODUCTION_SECRET_KEY"):
        check_connection(load_settings())
    monkeypatch.setenv("LANGFUSE_PRODUCTION_SECRET_KEY", "sk-lf-wrong")
    with pytest.raises(InputError, match="Check LANGFUSE_PRODUCTION_PUBLIC_KEY and"):
        check_connection(load_settings())


def test_without_keys_langfuse_is_not_asked(langfuse, monkeypatch):
    for name in KEYS:
        monkeypatch.delenv(name)
    assert (check_connection(load_settings()), langfuse.received) == (None, [])


def test_the_address_has_an_older_name_and_a_default(monkeypatch, closed_url):
    def address():
        with connect(load_settings()) as client:  # sends nothing
            return client.url

    assert address() == CLOUD
    monkeypatch.setenv("LANGFUSE_HOST", f"{closed_url}/old/")
    assert address() == f"{closed_url}/old"
    monkeypatch.setenv("LANGFUSE_BASE_URL", closed_url)
    assert address() == closed_url


def test_promotion_moves_the_label_and_keeps_the_versions_others(langfuse, resolve, promote):
    langfuse.main.add("judge", "Usual", ["production"])
    langfuse.main.add("judge", "Bold", ["experimental"])
    said = promote(*resolve("judge", label="experimental").values())
    assert "version 2 now has the label production. It replaces Langfuse version 1." in said
    assert labels(langfuse.main, "judge") == [[], ["experimental", "latest", "production"]]
    assert langfuse.writes == ["PATCH"]


def test_an_edited_prompt_keeps_the_references_whose_text_is_unchanged(
    langfuse, resolve, save, promote
):
    tone, rules = (
        "@@@langfusePrompt:name=a/tone|label=live@@@",
        "@@@langfusePrompt:name=rules|version=1@@@",
    )
    langfuse.main.add("a/tone", "Be kind.", ["live"])
    langfuse.main.add("rules", "Never guess.\n")
    langfuse.main.add("judge", f"{tone} Score it. {rules}", ["production"])
    assert resolve("judge")["judge"].text == "Be kind. Score it. Never guess."
    promote(save("judge", "Be kind. Score it well. Never guess."))
    assert langfuse.main.versions("judge")[-1]["prompt"] == f"{tone} Score it well. {rules}"
    assert '"rules" was edited' in promote(save("judge", "Be kind. Score it well. Guess."))
    assert langfuse.main.versions("judge")[-1]["prompt"] == f"{tone} Score it well. Guess."


def test_production_keys_serve_and_receive_production(langfuse, resolve, promote, monkeypatch):
    langfuse.set_up(monkeypatch, PRODUCTION_KEYS)
    langfuse.main.add("judge", "Bold", ["experimental", "production"])
    langfuse.main.add("help", CHAT, ["experimental"])
    langfuse.live.add("judge", "Live", ["production"])
    assert resolve("judge")["judge"].text == "Live"

    candidates = resolve("judge", "help", label="experimental")
    assert "added to Langfuse as version 2" in promote(*candidates.values())
    assert resolve("judge")["judge"].text == "Bold"
    assert resolve("help")["help"].text == candidates["help"].text
    assert langfuse.live.versions("help")[0]["type"] == "chat"


def test_a_local_text_that_langfuse_would_hide_is_promoted_there_too(langfuse, resolve, promote):
    langfuse.main.add("help", CHAT, ["production"], config={"model": "m"}, tags=["coach"])
    edited = resolve("help")["help"].text.replace("kindly", "briefly")
    said = promote(Prompt(name="help", text=edited, source="file"))

    assert "local version 1 now has the label production. Runs look in Langfuse first" in said
    assert resolve("help")["help"].text == edited
    added = langfuse.main.versions("help")[-1]
    assert added["prompt"] == [{"role": "system", "content": "Coach briefly."}, *CHAT[1:]]
    assert (added["config"], added["tags"]) == ({"model": "m"}, ["coach"])


def test_a_prompt_that_langfuse_lacks_is_promoted_locally_alone(langfuse, resolve, promote, save):
    promote(save("judge", "Mine"))
    assert (resolve("judge")["judge"].text, langfuse.writes) == ("Mine", [])


def test_a_langfuse_text_is_promoted_locally_when_langfuse_is_not_set_up(resolve, promote):
    promote(Prompt(name="judge", text="Bold", source="langfuse", version=7))
    assert resolve("judge")["judge"].text == "Bold"


def test_a_refused_promotion_says_what_was_done_before_it(db, langfuse, resolve, promote, save):
    langfuse.main.add("judge", "Usual", ["production"])
    protected = Response({"message": "The label is protected"}, 403)
    langfuse.interfere = lambda request: protected if request.method == "POST" else None
    with pytest.raises(InputError, match=r"judge was not labelled.*protected.*that: personas:"):
        promote(save("personas", "Mine"), save("judge", "Mine"))
    listed = workspace(db).prompts.versions("judge")
    assert [version.source for version in listed if version.labels] == ["langfuse"]


def test_versions_are_the_recent_ones_and_productions(db, langfuse):
    langfuse.main.add("judge", "Old", ["production"])
    for number in range(2, 14):
        langfuse.main.add("judge", [{"role": "tool" if number == 5 else "user", "content": "A"}])
    del langfuse.main.prompts[10]
    listed = workspace(db).prompts.versions("judge")
    assert [version.version for version in listed] == [13, 12, 10, 9, 8, 7, 6, 4, 1, None]
    assert listed[-2].labels == ["production"]

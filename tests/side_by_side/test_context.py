from pathlib import Path

import psycopg
import pytest

from sip_bench.api.workspace import load_settings
from sip_bench.core.errors import InputError
from sip_bench.side_by_side import context
from sip_bench.side_by_side.phone import Phone
from tests.fakes.coach import AS_JSON, NUMBER, users_database

MASKED = "•••••••678"
FROM_USERS = "from users where phone = $1 $$ language sql"


@pytest.fixture
def team(new_database, monkeypatch):
    def set_up(function=AS_JSON):
        url = users_database(new_database(), function)
        monkeypatch.setenv("CONTEXT_POSTGRES_URL", url)
        return url

    return set_up


def look_up(number=NUMBER):
    return context.look_up(load_settings(), Phone(number))


@pytest.mark.parametrize(
    "function",
    [
        AS_JSON,
        f"returns jsonb as $$ select to_jsonb(users) {FROM_USERS}",
        f"returns text as $$ select to_json(users)::text {FROM_USERS}",
        f"returns users as $$ select * {FROM_USERS}",
        f"returns table (phone text, name text, goal text) as $$ select * {FROM_USERS}",
    ],
    ids=["json", "jsonb", "text", "row", "table"],
)
def test_a_json_value_and_a_row_are_read_alike_and_an_unknown_user_gets_the_sample(team, function):
    team(function)
    found = look_up()
    assert found.source == "database"
    assert found.values == {
        "phone": MASKED,
        "name": "Achieng",
        "goal": f"Kununua boda; call {MASKED}",
    }
    for stranger in ("+254700000678", "0712345678' or ''='"):
        unknown = look_up(stranger)
        assert unknown.source == "sample"
        assert f"knows no user with the number {MASKED}" in unknown.note


@pytest.mark.parametrize("said", ['{"error": "No such user"}', '{"user": null, "at": "noon"}'])
def test_a_function_that_says_it_found_nobody_gets_the_sample(team, said):
    team(f"returns json as $$ select '{said}'::json $$ language sql")
    assert look_up().source == "sample"


@pytest.mark.parametrize(
    "body",
    [
        "update users set name = 'Changed';",
        "set transaction read write; update users set name = 'Changed';",
    ],
)
def test_a_function_that_tries_to_write_changes_nothing(team, body):
    url = team(f"returns json as $$ begin {body} return '{{\"a\": 1}}'; end $$ language plpgsql")
    found = look_up()
    assert found.source == "sample"
    assert "read-" in found.note
    with psycopg.connect(url) as connection:
        assert connection.execute("select name from users").fetchall() == [("Achieng",)]


def test_a_users_ids_and_other_peoples_data_are_masked(team):
    user = """{"user_id": 7, "national_id": "23456789", "age": 24, "kin": [{"phone": "0722000111"}],
               "note": "Pays with 4111 1111 1111 1111"}"""
    team(f"returns json as $$ select '{user}'::json $$ language sql")
    assert look_up().values == {
        "user_id": "[id]",
        "national_id": "[id]",
        "age": 24,
        "kin": [{"phone": "[phone]"}],
        "note": "Pays with [card number]",
    }


def test_no_context_is_fetched_for_a_prompt_that_would_not_send_it(db, models, cli, monkeypatch):
    monkeypatch.setattr(context, "look_up", lambda *_: pytest.fail("It was fetched."))
    Path("plain.txt").write_text("{{message}}")
    flags = ["--prompt", "plain.txt", "--phone", NUMBER, "--models", "a/b", "--json"]
    sent = cli("side-by-side", "--message", "Mama ni 0722 000 111", *flags).json
    assert (sent["context_source"], sent["message"]) == ("none", "Mama ni [phone]")


def test_a_slow_function_is_given_up_on(team, monkeypatch):
    monkeypatch.setattr(context, "TIMEOUT_SECONDS", 0.05)
    team("returns json as $$ select to_json(pg_sleep(30)::text) $$ language sql")
    assert "statement timeout" in look_up().note


def test_an_error_that_repeats_the_number_is_masked(team):
    team("returns json as $$ begin raise 'No account for %', $1; end $$ language plpgsql")
    assert f"No account for {MASKED}." in look_up().note


def test_the_sample_comes_with_the_reason_for_it(monkeypatch, closed_url):
    assert "No phone number was given" in look_up("").note
    assert "not a phone number" in look_up("Achieng").note
    assert "CONTEXT_POSTGRES_URL is not set" in look_up().note
    monkeypatch.setenv(
        "CONTEXT_POSTGRES_URL", closed_url.replace("http://", "postgres://me:s3cret@")
    )
    found = look_up()
    assert (found.source, found.values["name"]) == ("sample", "Wanjiku")
    assert "CONTEXT_POSTGRES_URL failed" in found.note
    assert "s3cret" not in found.note


def test_the_connection_check_looks_for_the_function(team, new_database, monkeypatch):
    assert context.check_connection(load_settings()) is None
    team()
    assert "Connected" in context.check_connection(load_settings())
    monkeypatch.setenv("CONTEXT_POSTGRES_URL", new_database())
    with pytest.raises(InputError, match="no function get_session_context_v4"):
        context.check_connection(load_settings())


@pytest.mark.parametrize(
    "text", ['{"name": ', '{"age": NaN}', "", pytest.param("[" * 100_000, id="deep")]
)
def test_an_edited_sample_must_be_json(text):
    with pytest.raises(InputError, match="not valid JSON"):
        context.with_sample(look_up(""), text)

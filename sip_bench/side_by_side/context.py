"""What the coach knows about a user: from the team's database, else a sample."""

import json
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.resources import files
from typing import Any

import psycopg

from sip_bench.core.errors import InputError
from sip_bench.core.json_values import parse_json
from sip_bench.core.records import Prompt
from sip_bench.core.settings import Settings
from sip_bench.core.text import one_line, storable
from sip_bench.privacy.masking import masked
from sip_bench.prompts import templates
from sip_bench.side_by_side.phone import Phone
from sip_bench.store.side_by_side import UserContext

URL_SETTING = "CONTEXT_POSTGRES_URL"
FUNCTION = "get_session_context_v4"
TIMEOUT_SECONDS = 5
UNUSED = UserContext(source="none", values={}, note="The prompt uses no context.")
_ID_FIELD = re.compile(
    r"(?:(?:user|customer|client|member|account|device|session|national|external)[_ -]?)?(?:uu)?id",
    re.IGNORECASE,
)


def sample_text() -> str:
    """Give an invented user, as JSON."""
    return (files("sip_bench.side_by_side") / "sample_context.json").read_text("utf-8")


def is_used_by(prompt: Prompt) -> bool:
    return not set(templates.variables(prompt.text)) <= {"message"}


def for_prompt(settings: Settings, phone: Phone, prompt: Prompt) -> UserContext:
    """Nobody's data is fetched for a prompt that would not send it."""
    return look_up(settings, phone) if is_used_by(prompt) else UNUSED


def look_up(settings: Settings, phone: Phone) -> UserContext:
    """Give the user's context, masked, or else the sample with the reason for it."""
    try:
        values = _without_ids(masked(phone.mask_within(_fetch(settings, phone))))
    except InputError as error:
        note = phone.mask(f"{error} The sample context is used.")
        return UserContext(source="sample", values=json.loads(sample_text()), note=note)
    note = f"The context of {phone.masked} comes from the database."
    return UserContext(source="database", values=storable(values), note=note)


def with_sample(context: UserContext, text: str) -> UserContext:
    """Put a person's own sample in place of ours."""
    try:
        values = parse_json(text)
    except ValueError as error:
        raise InputError(f"The sample context is not valid JSON: {error}. Correct it.") from None
    if context.source != "sample":
        return context
    return context.model_copy(update={"values": storable(values)})


def check_connection(settings: Settings) -> str | None:
    """Check the connection without reading any user's context."""
    if settings.get(URL_SETTING) is None:
        return None
    with _read_only(settings) as connection:
        found = connection.execute(
            """select from pg_proc where proname = %s and pg_function_is_visible(oid)
               and has_function_privilege(oid, 'execute')""",
            [FUNCTION],
        ).rowcount
    if not found:
        raise InputError(
            f"The database at {URL_SETTING} has no function {FUNCTION} that this user may call. "
            "Check the database's name, the search path and the user's rights."
        )
    return f"Connected, and {FUNCTION} is there."


def _fetch(settings: Settings, phone: Phone) -> Any:
    if not phone.typed.strip():
        raise InputError("No phone number was given.")
    if not phone.plausible:
        raise InputError("That is not a phone number, which has 7 to 15 digits.")
    if settings.get(URL_SETTING) is None:
        raise InputError(f"{URL_SETTING} is not set, so {phone.masked} cannot be looked up.")
    with _read_only(settings) as connection:
        # to_json leaves a JSON value as it is, and makes an object of a row.
        rows = connection.execute(
            f"select to_json(found) from {FUNCTION}(%s) as found", [storable(phone.typed.strip())]
        ).fetchall()
    found = [value for value in (_decoded(row[0]) for row in rows) if not _no_user(value)]
    if not found:
        raise InputError(
            f"The database knows no user with the number {phone.masked}, written that way."
        )
    return found[0] if len(found) == 1 else found


@contextmanager
def _read_only(settings: Settings) -> Iterator[psycopg.Connection]:
    """Open one transaction, which is closed without ever being committed."""
    milliseconds = int(TIMEOUT_SECONDS * 1000)
    try:
        connection = psycopg.connect(
            settings.get(URL_SETTING) or "",
            connect_timeout=TIMEOUT_SECONDS,
            tcp_user_timeout=2 * milliseconds,
            client_encoding="UTF8",
        )
        with closing(connection):
            connection.read_only = True
            connection.execute(f"set local statement_timeout = {milliseconds}")
            yield connection
    except psycopg.Error as error:
        cause = one_line(settings.redact(str(error)).partition("\n")[0]).rstrip(".")
        raise InputError(f"The database at {URL_SETTING} failed: {cause}.") from None


def _without_ids(value: Any) -> Any:
    """An id has no shape that the detector knows, but it leads straight to the user."""
    match value:
        case dict():
            return {
                name: "[id]" if item and _ID_FIELD.fullmatch(name) else _without_ids(item)
                for name, item in value.items()
            }
        case list():
            return list(map(_without_ids, value))
    return value


def _decoded(value: Any) -> Any:
    """Some functions give their JSON as text."""
    if isinstance(value, str):
        with suppress(ValueError):
            return json.loads(value, parse_constant=str)
    return value


def _no_user(value: Any) -> bool:
    """A function may also say so: with an error, or with a null user beside other fields."""
    return _blank(value) or (
        isinstance(value, dict) and (bool(value.get("error")) or value.get("user", True) is None)
    )


def _blank(value: Any) -> bool:
    """For an unknown user a function gives nothing, or a row with nothing in it."""
    match value:
        case dict():
            return all(map(_blank, value.values()))
        case list():
            return all(map(_blank, value))
    return value is None or value == ""

"""Checks of everything that Sip Bench connects to. None of them costs money."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple

from sip_bench.api.workspace import DOMAINS
from sip_bench.core.errors import InputError, SipBenchError
from sip_bench.core.project import FILE, Project
from sip_bench.core.records import Record
from sip_bench.core.secrecy import own_keys, without_keys
from sip_bench.core.settings import Settings
from sip_bench.core.text import count
from sip_bench.llm.client import ModelClient
from sip_bench.llm.provider_errors import ProviderError
from sip_bench.llm.providers import (
    PROVIDERS,
    Model,
    Provider,
    default_model,
    named_providers,
    usable_model,
)
from sip_bench.privacy.detector import find_within
from sip_bench.processes.code_hash import load_function
from sip_bench.prompts import langfuse
from sip_bench.runs.environment import check_names
from sip_bench.runs.workspace import Workspace, catalogue_of
from sip_bench.side_by_side import context
from sip_bench.store import stored_texts
from sip_bench.store.database import open_database
from sip_bench.targets.external import check_entry
from sip_bench.targets.tool_loop import handlers_for
from sip_bench.youtube.sources.data_api import Page, YouTubeApi

_STORED = "Stored data"

Check = Callable[[Settings], str | None]
"""Says what it found, gives None if there is nothing set up to check, or raises."""


class Condition(StrEnum):
    OK = "ok"
    UNSET = "unset"
    FAILED = "failed"
    FOUND = "found"
    """Nothing is broken, but there is something to look at."""


class Checkup(NamedTuple):
    subject: str
    state: Condition
    detail: str


def examine(settings: Settings) -> list[Checkup]:
    try:
        with open_database(settings) as db:
            ws = Workspace(db, settings, DOMAINS)
            stored = [Checkup("Database", Condition.OK, describe_database(ws)), examine_stored(ws)]
    except SipBenchError as error:
        stored = [Checkup("Database", Condition.FAILED, settings.redact(str(error)))]
    return [*stored, *examine_services(settings)]


def examine_stored(ws: Workspace) -> Checkup:
    """Name the places that hold personal data or keys, with the kinds and never the values."""
    keys, places = own_keys(ws.settings), defaultdict[str, set[str]](set)

    def read(place: str, content: Any) -> None:
        for finding in find_within(content):
            if not finding.is_bare:
                places[place].add(finding.kind)
        if keys and without_keys(content, keys) != content:
            places[place].add("one of your own keys")

    stored_texts.read_each(ws.db, read)
    if not places:
        return Checkup(_STORED, Condition.OK, "no personal data or keys were found")
    lines = [f"{place}: {', '.join(sorted(kinds))}" for place, kinds in sorted(places.items())]
    advice = (
        "these hold personal data or keys, as do their backups and their JSON and CSV files. "
        "Delete a suite, with its runs, or a side-by-side to be rid of them."
    )
    return Checkup(_STORED, Condition.FOUND, "\n".join([advice, *lines]))


def examine_services(settings: Settings) -> list[Checkup]:
    providers = list(PROVIDERS.values())
    with suppress(InputError):  # the check of the file says what is wrong with it
        providers += named_providers(settings).values()
    checks: dict[str, Check] = {
        **{provider.title: partial(_provider, provider) for provider in providers},
        "Default models": _default_models,
        "YouTube": _youtube,
        "Langfuse": langfuse.check_connection,
        "Context database": context.check_connection,
        FILE: _project,
    }
    with ThreadPoolExecutor(len(checks)) as pool:
        return list(pool.map(partial(_finding, settings), checks, checks.values()))


def describe_database(ws: Workspace) -> str:
    db, settings = ws.db, ws.settings
    where = (
        f"embedded in {settings.home}"
        if db.embedded
        else "at POSTGRES_URL, in the schema sip_bench"
    )
    return f"PostgreSQL {db.version()}, {where}"


def _finding(settings: Settings, subject: str, check: Check) -> Checkup:
    try:
        found = check(settings)
    except SipBenchError as error:
        return Checkup(subject, Condition.FAILED, settings.redact(str(error)))
    return (
        Checkup(subject, Condition.OK, found)
        if found
        else Checkup(subject, Condition.UNSET, "not set up")
    )


def _provider(provider: Provider, settings: Settings) -> str | None:
    if not (provider.entry or settings.get(provider.key_setting or provider.url_setting)):
        return None

    async def ask() -> None:
        async with ModelClient(settings) as client:
            await client.endpoint(provider).check_key()

    try:
        asyncio.run(ask())
    except ProviderError as error:
        if error.status == 404 and provider.entry:  # as at one deployment's address on Azure
            return "it answers, but lists no models, so only a call can test its key and path"
        if error.status == 404:
            raise InputError(
                f"Its address has no such API. Check {provider.url_setting}."
            ) from None
        raise InputError(str(error.to_fault(Model(provider, "")))) from None
    return "it accepts the key" if provider.key_setting else "it answers"


def _default_models(settings: Settings) -> str | None:
    chosen = {
        "default": default_model(settings),
        "judge": settings.get("JUDGE_MODEL"),
        "personas": settings.get("MAML_MODEL"),
    }
    return ", ".join(
        f"{role} {usable_model(settings, name)}" for role, name in chosen.items() if name
    )


def _youtube(settings: Settings) -> str | None:
    if not settings.get("YOUTUBE_API_KEY"):
        return None
    with YouTubeApi(settings) as api:
        api.page("channels", Page[Record], {"part": "id", "forHandle": "@youtube"})
    return "it accepts the key"


def _project(settings: Settings) -> str | None:
    project, problems = settings.project, []
    check_names(settings, DOMAINS)
    checks: dict[str, Callable[[], object]] = {
        **{
            f"target {n}": partial(check_entry, entry, settings)
            for n, entry in project.targets.items()
        },
        **{
            f"judge {n}": partial(load_function, entry, settings)
            for n, entry in project.judges.items()
        },
        **{f"tool {n}": partial(handlers_for, [n], settings) for n in project.tools},
    }
    for name, check in checks.items():
        try:
            check()
        except InputError as error:
            problems.append(f"The {name}: {error}")
    ours = sorted(catalogue_of(DOMAINS))
    problems += [
        f'[langfuse] maps "{name}", which is not one of our prompts: {", ".join(ours)}.'
        for name in project.langfuse_names
        if name not in ours
    ]
    if problems:
        raise InputError(" ".join(problems))
    if project == Project():
        return None
    further = {"provider": len(project.providers), "tool": len(project.tools)}
    parts = [count(number, noun) for noun, number in further.items() if number]
    parts.append(count(len(project.targets), "target"))
    return f"{', '.join(parts)} and {count(len(project.judges), 'judge')}"

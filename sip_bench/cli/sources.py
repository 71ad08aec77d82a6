"""What a suite is made from, as it is typed on the command line."""

from __future__ import annotations

import os.path
from pathlib import Path
from typing import Annotated

import typer

from sip_bench.cli.terminal import say
from sip_bench.core.errors import InputError
from sip_bench.youtube.sources.videos import Channel

ColumnChoices = Annotated[
    list[str] | None,
    typer.Option(metavar="ROLE=HEADER", help="Say which column plays a role; may be repeated."),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="A text file's encoding, such as cp1250.")
]


def chosen_columns(pairs: list[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f'--column takes ROLE=HEADER, such as views=Plays, not "{pair}".')
    split = (pair.partition("=") for pair in pairs)
    return {role.strip().lower(): header.strip() for role, _, header in split}


def channel_sources(
    listed: str, columns: dict[str, str], encoding: str | None = None
) -> list[str | Channel]:
    from sip_bench.youtube.sources.named import sources_named

    # A Studio download is named after its channel, commas and all.
    items = [listed] if os.path.exists(listed) else listed.split(",")  # noqa: PTH110
    sources, remarks = sources_named(items, Path(), columns, encoding)
    for remark in remarks:
        say(remark)
    return sources

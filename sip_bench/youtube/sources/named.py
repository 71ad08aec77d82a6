"""Channels as a command or the project file names them."""

import os.path
from collections.abc import Iterable, Mapping
from pathlib import Path

from sip_bench.tables.files import File
from sip_bench.tables.reader import SUFFIXES
from sip_bench.youtube.sources.channel_files import read_channels
from sip_bench.youtube.sources.videos import Channel


def sources_named(
    items: Iterable[str], folder: Path, columns: Mapping[str, str], encoding: str | None
) -> tuple[list[str | Channel], list[str]]:
    """Read the files, and leave the rest for YouTube to look up. Also return what was read."""
    sources: list[str | Channel] = []
    remarks: list[str] = []
    for item in filter(None, map(str.strip, items)):
        is_link = item.startswith("@") or "://" in item
        exists = os.path.exists(folder / item)  # noqa: PTH110 (pathlib raises on a long name)
        if is_link or not (exists or item.lower().endswith(SUFFIXES)):
            sources.append(item)
            continue
        read = read_channels(File.read(folder / item, encoding), columns)
        sources += read.channels
        remarks += [read.preview.summary, *read.preview.omissions]
    return sources, remarks

"""Channels from a file: a Studio export, saved API replies, yt-dlp's output or a spreadsheet."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sip_bench.core.errors import InputError
from sip_bench.core.options import option
from sip_bench.core.records import Json
from sip_bench.core.text import count, fingerprint, one_line
from sip_bench.tables.dates import read_dates
from sip_bench.tables.files import File
from sip_bench.tables.limits import LONGEST_ID
from sip_bench.tables.numbers import Cell, one_of, read_counts, read_durations, readings
from sip_bench.tables.preview import SAMPLE_ROWS, Preview
from sip_bench.tables.reader import read_table
from sip_bench.tables.rows import FileTable, Row, listed, quoted
from sip_bench.youtube.sources import channel_layouts as layouts
from sip_bench.youtube.sources.videos import Channel, Comment, Video

_ID_IN_URL = re.compile(r"(?:[?&]v=|youtu\.be/|/shorts/|/live/|/embed/)([\w-]{11})")
_LIVE = ("live", "upcoming", "is_live", "is_upcoming", "true")
_ENDED = ("was_live", "post_live")
_YES = ("true", "yes", "y", "1", "1.0", "wahr", "ja", "verdadero", "sí", "sim", "vrai", "oui")
_NO = ("false", "no", "n", "0", "0.0", "falsch", "nein", "falso", "não", "faux", "non")


@dataclass(frozen=True)
class ChannelFile:
    channels: list[Channel]
    preview: Preview


class _Entry(NamedTuple):
    row: Row
    video: Video
    fetched_at: datetime | None


def read_channels(file: File, columns: Mapping[str, str] | None = None) -> ChannelFile:
    """`columns` gives a header for a role, where the usual names do not find the right one."""
    table = read_table(file, layouts.layout(columns or {}))
    preview = Preview.of(table, layouts.ROLES.assign(table, columns or {}))
    with preview.attached_to_errors():
        _check_columns(table, preview)
        entries = _entries(table, _video_rows(table, preview), preview)
        groups = [_once_each(table, group, preview) for group in _by_channel(entries, preview)]

    named = layouts.studio_name(file.stem)
    preview.notes += layouts.cautions(table, [entry.video for entry in entries], named)
    channels = [
        Channel(
            title=_channel_title(group, preview) or (named and named.channel) or file.stem,
            videos=[entry.video for entry in group],
            fetched_at=max(
                (entry.fetched_at for entry in group if entry.fetched_at),
                default=named.end if named else None,
            ),
            notes=list(preview.notes),
        )
        for group in groups
    ]
    _describe(preview, channels, [entry for group in groups for entry in group])
    return ChannelFile(channels, preview)


def _check_columns(table: FileTable, preview: Preview) -> None:
    if not table.headers:
        raise InputError(f"{table.name} holds no videos.")
    layouts.refuse_other_studio_tables(table, has_titles=bool(preview.columns["title"]))
    for role in ("title", "views"):
        if not preview.columns[role]:
            raise InputError(
                f"{table.name} has no column that gives each video's {role}, or it is empty. "
                f"Its columns are {listed(table.headers)}. Add a {role} column, or choose it "
                f"({option('column', f'{role}=HEADER')})."
            )


def _video_rows(table: FileTable, preview: Preview) -> list[Row]:
    rows = []
    for row in table.rows:
        title, published = (row.label(preview.columns[role]) for role in ("title", "published"))
        filled = [text for text in map(row.text, row.cells) if text]
        is_total = filled and layouts.is_total(filled[0]) and not published
        if is_total or (len(filled) == 1 and len(table.headers) > 2):
            preview.leave_out(row, "a total or a remark")
        elif not title:
            preview.leave_out(row, "no title")
        else:
            rows.append(row)
    if not rows:
        raise InputError(f"{table.name} holds no videos: no row has a title and figures.")
    return rows


def _entries(table: FileTable, rows: list[Row], preview: Preview) -> list[_Entry]:
    columns = preview.columns

    def cells(role: str) -> list[Cell]:
        return [(row, columns[role] or "\0") for row in rows]

    def optional(role: str, read: Callable[..., Sequence[Any]]) -> Sequence[Any]:
        try:
            return read(table, cells(role)) if columns[role] else [None] * len(rows)
        except InputError as error:
            preview.notes.append(f"The column for {role} is not used. {error}")
            return [None] * len(rows)

    views = read_counts(table, cells("views"))
    # Read together, since one fetch date cannot show the order of day and month.
    dates = read_dates(table, cells("published") + cells("fetched"))
    likes, comments = optional("likes", read_counts), optional("comments", read_counts)
    durations, shorts = optional("duration", read_durations), optional("short", _read_flags)
    return [
        _Entry(
            row,
            Video(
                id=_own_id(row.text(columns["id"])),
                title=one_line(row.label(columns["title"])),
                description=row.text(columns["description"]).strip(),
                transcript=row.text(columns["transcript"]).strip(),
                published_at=dates[n],
                views=views[n],
                likes=likes[n],
                comment_count=comments[n],
                duration_seconds=durations[n] or None,
                short=shorts[n],
                live=row.text(columns["live"]).casefold() in _LIVE,
                stream=row.text(columns["live"]).casefold() in _ENDED,
                language=row.label(columns["language"]) or None,
                comments=_comments(row.cells.get(layouts.COMMENT_TEXTS)),
            ),
            dates[len(rows) + n],
        )
        for n, row in enumerate(rows)
    ]


def _read_flags(table: FileTable, cells: list[Cell]) -> list[bool | None]:
    flag = one_of(dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False))
    return readings(table, cells, [flag], "true or false")[0]


def _own_id(text: str) -> str:
    """Return the row's id, if any. Excel turns an id that starts with a dash into `#NAME?`."""
    if in_url := _ID_IN_URL.search(text):
        return in_url[1]
    text = text.strip().lstrip("'")
    return "" if text.startswith("#") or len(text) > LONGEST_ID else text


def _comments(items: Any) -> list[Comment]:
    """Texts, or yt-dlp's objects, whose authors are left behind."""
    comments = []
    for item in items if isinstance(items, list) else []:
        match item:
            case {"text": str(text), "timestamp": int(seconds)} if 0 < seconds < 2**32:
                written_at = datetime.fromtimestamp(seconds, UTC)
                comments.append(Comment(text=text, written_at=written_at))
            case {"text": str(text)} | str(text):
                comments.append(Comment(text=text))
    return comments


def _by_channel(entries: list[_Entry], preview: Preview) -> list[list[_Entry]]:
    """Group the rows by channel id if all have one, since a channel can be renamed."""
    header = preview.columns["channel_id"]
    if not all(entry.row.text(header) for entry in entries):
        header = preview.columns["channel"] or header
    groups: dict[str, list[_Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.row.label(header).casefold(), []).append(entry)
    if len(groups) == 2 and "" in groups:  # one channel, named on only some of its rows
        return [entries]
    return list(groups.values())


def _channel_title(entries: list[_Entry], preview: Preview) -> str:
    headers = preview.columns["channel"], preview.columns["channel_id"]
    names = (one_line(entry.row.label(header)) for header in headers for entry in entries)
    return next(filter(None, names), "")


def _once_each(table: FileTable, entries: list[_Entry], preview: Preview) -> list[_Entry]:
    """Keep each video's row with the most views, which is its latest."""
    kept: dict[str, _Entry] = {}
    namesakes: dict[str, dict[int | None, int]] = {}
    for entry in entries:
        video = entry.video
        if not video.id:
            # With no date, only their views tell videos of one title apart.
            seen = namesakes.setdefault(video.title, {})
            apart_by = video.published_at or seen.setdefault(video.views, len(seen))
            video = video.model_copy(update={"id": fingerprint(video.title, apart_by)[:11]})
            entry = entry._replace(video=video)
        earlier = kept.setdefault(video.id, entry)
        if earlier is entry:
            continue
        if earlier.video.title != video.title and earlier.video.published_at != video.published_at:
            raise table.error(
                entry.row,
                f"has the id {quoted(video.id)}, as {table.unit} {earlier.row.number} does, but is "
                "another video. Correct the id, or choose another column for it.",
            )
        if (video.views or 0) > (earlier.video.views or 0):
            kept[video.id], entry = entry, earlier
        preview.leave_out(entry.row, "a repeat of another row")
    return list(kept.values())


def _describe(preview: Preview, channels: list[Channel], entries: list[_Entry]) -> None:
    dated = any(entry.video.published_at for entry in entries)
    usable = []
    for row, video, _ in entries:
        if not video.views:
            preview.leave_out(row, "no views")
        elif dated and not video.published_at:
            preview.leave_out(row, "no date")
        else:
            usable.append(video)
    if not dated:
        preview.notes.append(
            "No column is known to hold the dates. If one does, choose it "
            f"({option('column', 'published=HEADER')}). Otherwise this file needs raw tiers "
            f"({option('tiers', 'raw')}), and must list the newest video first."
        )
    preview.found = (
        f"{count(len(usable), 'usable video')} of {len(entries):,}, from "
        f"{listed([channel.title for channel in channels], 5)}"
    )
    preview.sample = [_sample_row(video) for video in usable[:SAMPLE_ROWS]]


def _sample_row(video: Video) -> Json:
    return {
        "Title": video.title,
        "Published": video.published_at and f"{video.published_at:%Y-%m-%d}",
        "Views": video.views,
        "Likes": video.likes,
        "Comments": video.comment_count,
        "Seconds": video.duration_seconds,
    }

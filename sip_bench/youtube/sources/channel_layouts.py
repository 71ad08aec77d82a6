"""How YouTube Studio, the Data API, yt-dlp and people's own sheets lay out a list of videos."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json
from sip_bench.core.text import count
from sip_bench.tables.columns import Roles, name_key
from sip_bench.tables.rows import FileTable, Layout
from sip_bench.youtube.sources.videos import Video

_STUDIO_DATES = (
    "Video publish time, Veröffentlichungszeitpunkt des Videos, Hora de publicación del vídeo, "
    "Tiempo de publicación del video, Horário de publicação do vídeo, "
    "Hora de publicação do vídeo, Heure de publication de la vidéo"
)
_STUDIO_DAYS = "Date, Datum, Fecha, Data"
_OTHER_DATES = ", ".join(
    form.format(event)
    for event in ("upload", "uploaded", "publish", "published", "publishing", "posted", "released")
    for form in ("{} date", "date {}", "date of {}", "{} on", "{} at", "{} time", "{} datetime")
)
_STUDIO_TABS = (
    "Geography, Cities, City name, Traffic source, Viewer age, Viewer gender, Device type, "
    "Subscription status, Subscription source, Content type, Playlist, Operating system, "
    "Region, Zugriffsquelle, Área geográfica, Fuente de tráfico, País, Origem do tráfego, "
    "Zone géographique, Source de trafic"
)
_STUDIO = Roles(published=_STUDIO_DATES, day=_STUDIO_DAYS, tab=_STUDIO_TABS)
_STUDIO_FILE_NAME = re.compile(r"(\d{4}-\d\d-\d\d)_(\d{4}-\d\d-\d\d)[ _]*(.*?)(?: \(\d+\))?$")
_RIGHT_TAB = (
    "In YouTube Studio, open Analytics, Advanced mode, choose the Content tab and the period "
    'Lifetime, and export that. Use the zip, or "Table data.csv" from it.'
)

# Only these are read. Columns derived from the views, such as an engagement rate, have no role.
ROLES = Roles(
    title="title, video title, snippet.title, Videotitel, Título del vídeo, Título do vídeo, "
    "Titre de la vidéo, Titel, título, titre, video name, name",
    views="views, view count, statistics.viewCount, views count, video views, total views, "
    "Aufrufe, visualizaciones, vistas, visualizações, vues",
    published=f"{_STUDIO_DATES}, video published at, published at, snippet.publishedAt, published, "
    "publish date, published date, publish time, published time, date published, "
    "publication date, timestamp, upload date, uploaded, uploaded at, upload time, release date, "
    "Veröffentlicht, fecha de publicación, data de publicação, date de publication, "
    + f"{_STUDIO_DAYS}, {_OTHER_DATES}",
    id="video id, id, content, Inhalt, Inhalte, contenido, conteúdo, contenu, video, "
    "video url, url, link",
    description="description, snippet.description, video description, Beschreibung, "
    "descripción, descrição",
    transcript="transcript, transcription",
    likes="likes, like count, statistics.likeCount, likes count, Mag ich, Me gusta, "
    "Marcações Gostei, J'aime",
    comments="comment count, statistics.commentCount, comments count, comments, comments added, "
    "Hinzugefügte Kommentare, Kommentare, comentarios añadidos, comentários adicionados, "
    "comentarios, commentaires ajoutés, commentaires",
    duration="duration seconds, duration sec, duration secs, duration s, length seconds, duration, "
    "contentDetails.duration, video duration, length, Dauer, duración, duração, durée",
    short="is short, is shorts, short, shorts",
    live="live status, live broadcast content, snippet.liveBroadcastContent, is live",
    language="default audio language, snippet.defaultAudioLanguage, audio language, language",
    channel="channel title, snippet.channelTitle, channel name, channel, uploader, "
    "playlist channel, playlist uploader, Kanal, canal, chaîne",
    channel_id="channel id, snippet.channelId, playlist channel id",
    fetched="fetch date, fetched at, fetched, scraped at, scrape date, retrieved at, "
    "collected at, snapshot date, epoch",
)
COMMENT_TEXTS = "comment texts"


def layout(chosen: Mapping[str, str]) -> Layout:
    def fit(headers: Sequence[str]) -> int:
        # A Studio zip also holds daily figures under the same headers, which must lose.
        return ROLES.fit(headers, chosen) - _is_daily(headers)

    return Layout(fit, ("items", "entries", "videos", "channels"), _flatten)


def _flatten(record: Json, around: Json) -> Json:
    cells = dict(record)
    for part in ("snippet", "statistics", "contentDetails"):
        if isinstance(cells.get(part), dict):
            cells |= cells.pop(part)
    if isinstance(cells.get("comments"), list):
        cells[COMMENT_TEXTS] = cells.pop("comments")
    if "/shorts/" in str(cells.get("url")) or cells.get("media_type") == "short":
        cells["is_short"] = True
    if _was_live(cells):
        cells["live_status"] = "was_live"
    channel = cells.get("channel") or around.get("channel")
    if isinstance(channel, dict):
        channel = channel.get("title") or channel.get("name")
    inherited = {
        "channel": channel or around.get("uploader") or around.get("title") or around.get("name"),
        "epoch": cells.get("epoch") or around.get("epoch"),
        "fetched_at": cells.get("fetched_at") or around.get("fetched_at"),
    }
    return cells | {key: value for key, value in inherited.items() if value}


def _was_live(cells: Json) -> bool:
    match cells:
        case {"was_live": True} | {"media_type": "livestream", "is_live": False | None}:
            return True
        case {"liveStreamingDetails": {"actualEndTime": str()}}:
            return True
    return False


def _is_daily(headers: Sequence[str]) -> bool:
    return {"published", "day"} <= {*map(_STUDIO.role_of, headers)}


def _is_studio(table: FileTable) -> bool:
    return "published" in map(_STUDIO.role_of, table.headers)


def refuse_other_studio_tables(table: FileTable, *, has_titles: bool) -> None:
    first = table.headers[0]
    if _is_daily(table.headers) or (not has_titles and _STUDIO.role_of(first) == "day"):
        raise InputError(f"{table.name} has a row for each day, not for each video. {_RIGHT_TAB}")
    if has_titles or ROLES.role_of(first) == "id":  # the right tab, if without its titles
        return
    if _STUDIO.role_of(first) == "tab" or is_total(table.rows[0].text(first)):
        raise InputError(f'{table.name} is the "{first}" tab, which lists no videos. {_RIGHT_TAB}')


def is_total(text: str) -> bool:
    return name_key(text) in ("total", "totals", "grandtotal", "gesamt", "summe", "sum")


class StudioName(NamedTuple):
    """What Studio names a download after, as in `Content 2024-01-01_2024-12-31 My channel`."""

    start: datetime
    end: datetime
    channel: str


def studio_name(stem: str) -> StudioName | None:
    if not (found := _STUDIO_FILE_NAME.search(stem)):
        return None
    try:
        start, end = (datetime.fromisoformat(day).replace(tzinfo=UTC) for day in found.group(1, 2))
    except ValueError:
        return None
    return StudioName(start, end, found[3])


def cautions(table: FileTable, videos: list[Video], named: StudioName | None) -> list[str]:
    """What is known to be wrong with the figures from such a source."""
    notes = []
    older = sum(bool(named and v.published_at and v.published_at < named.start) for v in videos)
    if named and older:
        notes.append(
            f"This export counts views from {named.start:%Y-%m-%d} to {named.end:%Y-%m-%d}, so "
            f"they are not lifetime views for {count(older, 'older video')}, and tiers will be "
            "wrong. Export again with the period Lifetime."
        )
    elif _is_studio(table) and not named:
        notes.append(
            "A Studio export counts only the views in the period chosen, so these may not be "
            "lifetime views. If the period was not Lifetime, export again."
        )
    if _is_studio(table) and len(videos) == 500:
        notes.append("Studio exports only the top 500 videos, so the worst flops may be missing.")
    if table.rows[0].cells.get("_type") == "url":
        notes.append("In yt-dlp's flat list, views are rounded and any dates are estimates.")
    return notes

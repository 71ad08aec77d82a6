"""Transcripts, read from YouTube's own pages: the API gives them only to a video's owner."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import requests
import youtube_transcript_api as library

from sip_bench.core.records import Progress
from sip_bench.core.text import count, one_line, storable

TIMEOUT_SECONDS = 20
STAGE = "Fetching transcripts"


class _Session(requests.Session):
    """The library sets no timeout."""

    def request(self, *args: Any, **options: Any) -> requests.Response:
        return super().request(*args, **{**options, "timeout": TIMEOUT_SECONDS})


class _Dubbed(Exception):
    """Several languages are spoken, and nothing tells which is the video's own."""


def fetch_transcripts(
    video_ids: Sequence[str], progress: Progress, languages: Mapping[str, str | None] = {}
) -> tuple[dict[str, str], list[str]]:
    """Return the transcripts that can be had, by video id, and notes on the rest."""
    found: dict[str, str] = {}
    missing: Counter[str] = Counter()
    with _Session() as session:
        api = library.YouTubeTranscriptApi(http_client=session)
        for done, video_id in enumerate(video_ids):
            progress(STAGE, done, len(video_ids))
            try:
                found[video_id] = _as_spoken(api.list(video_id), languages.get(video_id))
            except library.RequestBlocked:  # asking again would only prolong the block
                reason = "YouTube blocks this machine's address, as it does most cloud servers"
                missing[reason] = len(video_ids) - done
                break
            except (requests.ConnectionError, requests.Timeout):
                missing["YouTube could not be reached"] = len(video_ids) - done
                break
            except (library.TranscriptsDisabled, library.NoTranscriptFound):
                missing["there are no captions"] += 1
            except _Dubbed:
                missing["it is dubbed, and its own language is not known"] += 1
            except Exception:  # the library lets out any error when a page changes its form
                missing["YouTube gave none that could be read"] += 1
    progress(STAGE, len(video_ids), len(video_ids))
    return found, [f"No transcript for {count(n, 'video')}: {why}." for why, n in missing.items()]


def _as_spoken(tracks: library.TranscriptList, declared: str | None) -> str:
    """Written captions in the video's own language, else automatic ones."""
    spoken = _own_language(tracks, declared)
    codes = [track.language_code for track in tracks if _language(track.language_code) == spoken]
    snippets = tracks.find_transcript(codes).fetch()
    text: str = storable(one_line(" ".join(snippet.text for snippet in snippets)))
    return text


def _own_language(tracks: library.TranscriptList, declared: str | None) -> str:
    """Find the video's own language. Dubs have captions too, and so do translations."""
    heard, written = (
        [_language(track.language_code) for track in tracks if track.is_generated is generated]
        for generated in (True, False)
    )
    if declared and _language(declared) in heard + written:
        return _language(declared)
    if len(set(heard)) < 2:
        return [*heard, *written][0]
    if len(captioned := set(heard) & set(written)) == 1:
        return captioned.pop()
    raise _Dubbed


def _language(tag: str) -> str:
    return tag.partition("-")[0].lower()

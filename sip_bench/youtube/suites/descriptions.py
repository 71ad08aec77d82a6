"""Descriptions without their links and stock lines, which date a video and so hint at its tier."""

import re
from collections.abc import Sequence

from sip_bench.core.text import one_line
from sip_bench.youtube.suites.performance import Upload

_LINK = re.compile(r"(?:https?:/|\bwww\.|\b(?:[a-z\d-]{1,63}\.){1,4}[a-z]{2,6}/)[!-~]*", re.ASCII)


def clean_descriptions(uploads: Sequence[Upload]) -> dict[str, str]:
    """Return each video's description, without its title or lines from earlier uploads.

    The uploads run from oldest to newest.
    """
    first_used: dict[str, float] = {}
    cleaned = {}
    for upload in uploads:
        title = one_line(upload.video.title).casefold()
        cleaned[upload.video.id] = "\n".join(
            line
            for key, line in _lines(upload.video.description).items()
            if first_used.setdefault(key, upload.moment) == upload.moment and key != title
        )
    return cleaned


def _lines(description: str) -> dict[str, str]:
    lines = (one_line(_LINK.sub("", line)) for line in description.splitlines())
    return {line.casefold(): line for line in lines if any(map(str.isalnum, line))}

"""A case's history as the text that prompts are given, cut to fit a 4,096-token context."""

from collections.abc import Iterable

from sip_bench.core.text import one_line, trim
from sip_bench.prompts.templates import enclosed
from sip_bench.youtube.records import IdeaInput, PastVideo

IDEA_BYTES = 1000
SIMILAR_BYTES = 1600
SECTION_BYTES = 800
"""The size of each of the history's three sections: latest, best and worst."""
COMMENTS_BYTES = 2000
_LINE_BYTES = 220


def briefing(case: IdeaInput) -> dict[str, str]:
    """The values of the variables that describe a case."""
    newest_first = case.history[::-1]
    similar = sorted(newest_first, key=lambda video: -video.similarity)
    comments = (
        f"- {trim(one_line(comment), _LINE_BYTES)}"
        for video in newest_first
        for comment in video.comments
    )
    values = {
        "idea": trim(case.idea, IDEA_BYTES),
        "channel": trim(one_line(case.channel), _LINE_BYTES),
        "as_of": f"{case.as_of:%Y-%m-%d}" if case.as_of else "unknown",
        "similar_videos": _within(SIMILAR_BYTES, map(_line, similar)) or "No earlier uploads.",
        "history": _history(case.history),
        "comments": _within(COMMENTS_BYTES, comments) or "No comments are available.",
    }
    return {name: enclosed(value) for name, value in values.items()}


def _history(videos: list[PastVideo]) -> str:
    if not videos:
        return "No earlier uploads."
    ranked = sorted(
        (v for v in videos if v.percentile is not None), key=lambda v: v.percentile or 0
    )
    quarter = len(ranked) // 4
    sections = {
        f"Latest of {len(videos)} uploads": videos[::-1],
        "Biggest hits": ranked[::-1][:quarter],
        "Worst flops": ranked[:quarter],
    }
    return "\n".join(
        f"{heading}:\n{_within(SECTION_BYTES, map(_line, listed))}"
        for heading, listed in sections.items()
        if listed
    )


def _line(video: PastVideo) -> str:
    facts = [
        video.published_at and f"{video.published_at:%Y-%m-%d}",
        video.short and "Short",
        video.stream and "live stream",
        video.percentile is not None and f"percentile {video.percentile:.0f}",
        video.relative_views is not None and f"{video.relative_views:.1f}x usual",
    ]
    known = ", ".join(fact for fact in facts if fact) or "nothing known"
    return f"- {trim(one_line(video.title), _LINE_BYTES)} ({known})"


def _within(max_bytes: int, lines: Iterable[str]) -> str:
    kept = []
    for line in lines:
        max_bytes -= len(line.encode()) + 1
        if max_bytes < 0:
            break
        kept.append(line)
    return "\n".join(kept)

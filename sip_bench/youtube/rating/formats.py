"""A rating as a document and as JSON. Each says how far its predictor can be trusted."""

from functools import partial

from sip_bench.core.document import (
    Badge,
    Block,
    Bullets,
    Cell,
    Document,
    Heading,
    Lead,
    Paragraph,
    Table,
    Tone,
)
from sip_bench.core.records import Json
from sip_bench.core.text import one_line, trim
from sip_bench.reports.cells import number
from sip_bench.youtube.rating.records import RatedIdea, Rating
from sip_bench.youtube.records import PastVideo

PERCENTILE = "A percentile is the share of the channel's videos that one beats; 50 is typical."
_IN_A_SHEET = ("Reasons", "Personas", "Risks")
_TONES: dict[str, Tone] = {"go": "good", "revise": "unsure", "skip": "bad"}


def details(idea: RatedIdea) -> dict[str, list[str]]:
    """Lines of plain text, under each heading that has any."""
    parts = {
        "Not rated": [*filter(None, [idea.error])],
        "Reasons": idea.reasons,
        "Most similar earlier videos": list(map(_video, idea.similar_videos))
        or ["No earlier title is like it, so its prediction has little to go on."],
        "Personas": [
            f"{each['persona']} (interest {each['interest']:.0f} of 100): {each['reaction']}"
            for each in idea.personas
        ],
        "Risks": [
            f"{each['name']} ({each['severity']}): {each['evidence']}" for each in idea.risks
        ],
    }
    return {heading: lines for heading, lines in parts.items() if lines}


def _video(video: PastVideo) -> str:
    facts = [
        video.percentile is not None and f"percentile {video.percentile:.0f}",
        f"{video.views:,} views",
        video.published_at and f"{video.published_at:%Y-%m-%d}",
    ]
    return f"{video.title} ({', '.join(fact for fact in facts if fact)})"


def document(rating: Rating) -> Document:
    rows: list[list[Cell]] = [
        [rank, idea.idea, number(idea.predicted_percentile, ".0f"), _verdict(idea)]
        for rank, idea in enumerate(rating.ideas, 1)
    ]
    blocks: list[Block] = [
        Lead(rating.warning or ""),
        Paragraph(rating.record_in_words),
        Table("", ["Rank", "Idea", "Predicted percentile", "Verdict"], rows),
        Bullets([PERCENTILE, *rating.caveats]),
    ]
    for rank, idea in enumerate(rating.ideas, 1):
        blocks.append(Heading(f"{rank}. {trim(one_line(idea.idea), 120)}"))
        blocks += [Bullets(lines, label) for label, lines in details(idea).items()]
    return Document(rating.headline, blocks, sheet=partial(_sheet, rating))


def _verdict(idea: RatedIdea) -> Badge | None:
    return Badge(idea.verdict, _TONES[idea.verdict]) if idea.verdict else None


def _sheet(rating: Rating) -> Table:
    rows = [_row(rating, rank, idea) for rank, idea in enumerate(rating.ideas, 1)]
    return Table("Ideas", list(rows[0]), [list(row.values()) for row in rows])


def _row(rating: Rating, rank: int, idea: RatedIdea) -> dict[str, Cell]:
    record, said = rating.track_record, details(idea)
    low, high = record.auc_interval or (None, None)
    return {
        "rank": rank,
        "idea": idea.idea,
        "predicted_percentile": idea.predicted_percentile,
        "verdict": idea.verdict,
        "similar_videos": "\n".join(map(_video, idea.similar_videos)),
        **{part.lower(): "\n".join(said.get(part, [])) for part in _IN_A_SHEET},
        "error": idea.error,
        "predictor": rating.predictor,
        "track_record_auc": record.auc,
        "track_record_auc_low": low,
        "track_record_auc_high": high,
        "track_record_cases": record.cases,
        "warning": rating.warning,
    }


def as_json(rating: Rating) -> Json:
    fields = rating.model_dump(mode="json", exclude={"id"})
    fields["track_record"]["beats_chance"] = rating.track_record.beats_chance
    return fields | {"warning": rating.warning, "notes": rating.caveats}

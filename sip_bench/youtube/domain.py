"""All that channels plug into the rest of the product."""

from collections.abc import Sequence
from typing import Any

from sip_bench.core.records import Case, CaseSummary, Json, Suite, now
from sip_bench.core.text import count
from sip_bench.suites.domain import CaseView, Domain, Section, valid
from sip_bench.verdicts.results import Results
from sip_bench.youtube.judges import JUDGES
from sip_bench.youtube.prompts import PROMPTS
from sip_bench.youtube.records import IdeaInput, Prediction, StoredRecipe, VideoTruth
from sip_bench.youtube.section import section
from sip_bench.youtube.targets.chance import CHANCE
from sip_bench.youtube.targets.external import PREDICTION
from sip_bench.youtube.targets.idea_agent import IDEA_AGENT
from sip_bench.youtube.targets.title_baseline import TITLE_BASELINE

API_DATA_DAYS = 30


class Channels(Domain):
    kind = "channel"
    title = "Channels"
    described = "a channel suite"
    category = "channel"
    editable = False
    targets = (IDEA_AGENT, TITLE_BASELINE, CHANCE)
    judges = JUDGES
    prompts = PROMPTS
    prompt_bytes: int = 5000
    output_shape = PREDICTION
    terms = {
        "Tier": "high for the channel's top quarter, low for its bottom quarter.",
        "Against usual": "its views over the median of nearby uploads.",
        "Percentile": "the share of the channel's videos that it beat.",
        "Engagement": "likes and comments per view.",
        "Sentiment": "its comments, from -1 (hostile) to 1 (delighted), model-labelled.",
    }
    about_scores = (
        "A video's percentile is the share of the channel's videos that it beat. The judge "
        "scores how close the prediction was (directional accuracy), whether its advice was "
        "right (verdict alignment), and whether the two agree (internal consistency)."
    )

    def set_aside(self, cases: Sequence[Case], share: float) -> list[Case]:
        """Keep each channel's newest cases unseen, since older ones are in later histories."""
        oldest_first = sorted(cases, key=lambda case: str(case.input.get("as_of")))
        channels = dict.fromkeys(case.category for case in cases)
        each = ([case for case in oldest_first if case.category == name] for name in channels)
        return [case for own in each for case in own[len(own) - round(share * len(own)) :]]

    def case_title(self, case: CaseSummary) -> str:
        return str(case.truth["title"])

    def truth_text(self, case: CaseSummary) -> str:
        known = case.truth
        kind = "A hit" if known["tier"] == "high" else "A flop"
        return f"{kind}: percentile {known['percentile']:g}, with {known['views']:,} views."

    def output_text(self, output: Any) -> str:
        match output:
            case {"predicted_percentile": percentile, "verdict": said, "reasons": reasons}:
                return "\n".join(
                    [f"{said}, at percentile {percentile:g}", *(f"- {r}" for r in reasons)]
                )
        return super().output_text(output)

    def row(self, case: CaseSummary) -> Json:
        truth = VideoTruth(**case.truth)
        return {
            "Title": truth.title,
            "Tier": truth.tier,
            "Views": truth.views,
            "Against usual": truth.relative_views,
            "Percentile": truth.percentile,
            "Engagement": None if truth.engagement is None else f"{truth.engagement:.1%}",
            "Sentiment": truth.sentiment,
        }

    def view(self, case: Case) -> CaseView:
        told = IdeaInput(**case.input)
        as_of = f", as of {told.as_of:%Y-%m-%d}" if told.as_of else ""
        about = f"{told.channel}{as_of}, with {count(len(told.history), 'earlier upload')}."
        history = [
            {
                "Earlier upload": video.title,
                "Published": video.published_at and f"{video.published_at:%Y-%m-%d}",
                "Views": video.views,
                "Percentile": video.percentile,
            }
            for video in reversed(told.history)
        ]
        return CaseView([told.idea, about], [self.truth_text(case)], history)

    def fields(self, case: Case) -> Json:
        return {**case.truth, "input": case.input}

    def columns(self, case: CaseSummary, output: Any) -> Json:
        real = {name: case.truth[name] for name in ("title", "tier", "views", "percentile")}
        return real | {
            name: output and output[name] for name in ("predicted_percentile", "verdict")
        }

    def section(self, results: Results) -> Section:
        return section(results)

    def charts(self, results: Results) -> list[Any]:
        from sip_bench.youtube import charts  # Plotly is slow to import

        return [charts.calibration(results), charts.predicted_against_real(results)]

    def expiry_notice(self, suite: Suite) -> str | None:
        if suite.fetched_at is None or (age := (now() - suite.fetched_at).days) < API_DATA_DAYS:
            return None
        return (
            f"This suite's data came from YouTube's API {age} days ago. YouTube's terms say to "
            f"refresh or delete such data within {API_DATA_DAYS} days. Rebuilding makes a new "
            "suite from today's figures; this one stays until you delete it."
        )

    def check_import(self, recipe: Json, cases: Sequence[Case], file_name: str) -> None:
        valid(StoredRecipe, recipe, f"The recipe in {file_name}")
        for number, case in enumerate(cases, 1):
            valid(IdeaInput, case.input, f"Case {number} of {file_name}")
            valid(VideoTruth, case.truth, f"Case {number} of {file_name}")

    def check_result(self, case: CaseSummary, output: Any) -> None:
        VideoTruth(**case.truth)
        if output:
            Prediction(**output)

"""The prompts that the product uses, and the variables that each is given."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

from sip_bench.core.records import Prompt

SIDE_BY_SIDE = (
    *("coaching_general", "coaching_evening", "coaching_midday"),
    *("onboarding", "emotional", "help", "custom"),
)
TRYING_A_JUDGE = (
    "A run keeps its baseline's judge, so that their scores can be compared. To change to this "
    "text, label it `production`, judge the baseline again, and make that run the baseline.",
    "runs",
)


@dataclass(frozen=True)
class BuiltInPrompt:
    name: str
    purpose: str
    variables: Mapping[str, str]
    """Each with its meaning."""
    trying: tuple[str, str] | None = None
    """For one that is no part of a variant: how to try it, and on which page."""
    further: str | None = None
    """What else may be a variable, if anything."""
    package: str = "sip_bench.prompts"

    def load(self) -> Prompt:
        text = (files(self.package) / "builtin" / f"{self.name}.txt").read_text("utf-8")
        return Prompt(name=self.name, text=text.strip())


PROMPTS = (
    BuiltInPrompt(
        "prompt",
        "Case files: your own prompt, put around each case",
        {"input": "the case's input"},
        further="any column of the case, by its name",
    ),
    BuiltInPrompt(
        "case-judge",
        "Judge: scores an answer to a case from a file",
        {
            "question": "what was asked",
            "answer": "the answer to be scored",
            "expected": "the answers that count as right",
            "rubric": "what the run asks the judge to reward",
        },
        TRYING_A_JUDGE,
    ),
    BuiltInPrompt(
        "pairwise-judge",
        "Judge: picks the better of two answers",
        {"question": "what was asked", "first": "one answer", "second": "the other answer"},
        ("Label this text `production`, then let a model vote.", "review"),
    ),
    BuiltInPrompt(
        "explain",
        "Explain: groups a run's failures by their cause",
        {
            "prompts": "the prompts that the run sent",
            "causes": "the names of the causes found so far",
            "cases": "the failures to group",
        },
        ("Label this text `production`, then let a model group a run's failures.", "runs"),
    ),
    BuiltInPrompt(
        "grow",
        "Grow: writes new cases for a suite",
        {
            "example": "one of the suite's cases",
            "passage": "the part of a document to write from, if any",
            "count": "how many cases to write",
        },
        ("Label this text `production`, then grow a suite.", "suites"),
    ),
    BuiltInPrompt(
        "rewrite",
        "Improve: proposes a better prompt",
        {
            "prompt": "the text to improve",
            "variables": "those that it must keep",
            "cases": "how some cases went with it",
            "setbacks": "why earlier proposals were refused",
        },
        ("Label this text `production`, then have another prompt improved.", "prompts"),
    ),
    BuiltInPrompt(
        "align",
        "Align: proposes a rubric that agrees with people",
        {
            "prompt": "the rubric to improve",
            "variables": "those that it must keep",
            "cases": "some answers, with the judge's score and people's",
            "setbacks": "why earlier proposals were refused",
        },
        ("Label this text `production`, then search for a rubric.", "review"),
    ),
    *(
        BuiltInPrompt(
            name,
            "Side by side: a coaching template",
            {"message": "the user's message", "context": "all that is known about the user"},
            ("Label this text `production`, then send a message with it.", "side_by_side"),
            further="any field of the context, by its name",
        )
        for name in SIDE_BY_SIDE
    ),
)

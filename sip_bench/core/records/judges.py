"""The kinds of judge. Each holds all that can change a score, and is frozen when its run starts.

`judges/scoring.py` has what they do: `validate`, and `open_scorer`.
"""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from sip_bench.core.records.base import Json, Record, Scale
from sip_bench.core.records.questions import CHECK_NAMES, Check
from sip_bench.core.records.variants import Prompt

OWN_CHECKS = "checks"
UNNAMED_JUDGE = "unknown"
"""The judge of another tool's file that does not name one."""
RETRIEVAL_MEASURES = ("faithful", "relevant", "context-recall")


class _Judge(Record):
    name: str
    """The judge as a person writes it."""
    scale: Scale = (0, 1)
    endpoint: str | None = None
    """The address of the model that it asks."""
    code_hash: str | None = None
    """A hash of the team's modules, or the revision of our own code. Old runs lack it."""
    labels: list[str] = []
    """The suite's labels, where `contains` looks for one of them."""
    extractor: str | None = None
    """The model that reads a reply whose result a check cannot find."""

    external: ClassVar[bool] = False
    """Whether its code is a team's own, or another tool's."""

    @property
    def in_process(self) -> bool:
        """Whether it is a callable given to `evaluate`, whose closure no hash can see."""
        return False

    @property
    def identity(self) -> tuple[object, ...]:
        """What was chosen. Scores under different identities are never compared."""
        return self.name, self.scale


class _CodeJudge(_Judge):
    """A judge in which no model of ours gives the score."""

    model: ClassVar[None] = None
    prompt: ClassVar[None] = None
    rubric: ClassVar[None] = None


class CheckJudge(_CodeJudge):
    """One check, which passes or fails."""

    kind: Literal["check"] = "check"
    check: Check

    @property
    def by_field(self) -> bool:
        """Whether, as a run's goal, it also gives a score for each field."""
        return self.check.name == "fields" and self.check.value is None and not self.check.negated

    @property
    def identity(self) -> tuple[object, ...]:
        return self.check, self.scale


class CaseChecks(_CodeJudge):
    """The checks that each case has in its file."""

    kind: Literal["case-checks"] = "case-checks"
    name: str = OWN_CHECKS


class RulesJudge(_CodeJudge):
    """A domain's own formula, such as that for forecasts."""

    kind: Literal["rules"] = "rules"


class FunctionJudge(_CodeJudge):
    """A team's own Python function."""

    kind: Literal["function"] = "function"
    definition: str | None = None
    """The function behind a name. Without one, the name itself spells the function out."""
    external: ClassVar[bool] = True

    @property
    def in_process(self) -> bool:
        return (self.definition or "").startswith("callable:")

    @property
    def identity(self) -> tuple[object, ...]:
        # A callable's name says nothing: every lambda has the same one.
        return "a callable" if self.in_process else self.definition or self.name, self.scale


class ImportedJudge(_CodeJudge):
    """Whatever gave the scores in another tool's file. It cannot be run here."""

    kind: Literal["imported"] = "imported"
    name: str = UNNAMED_JUDGE
    external: ClassVar[bool] = True


class ModelJudge(_Judge):
    """A model that grades an answer. Its name is the model's."""

    kind: Literal["model"] = "model"
    scale: Scale = (1, 10)
    prompt: Prompt
    rubric: str | None = None

    @property
    def model(self) -> str:
        return self.name

    @property
    def identity(self) -> tuple[object, ...]:
        return self.name, self.scale, self.rubric, self.prompt.text


class RetrievalJudge(_Judge):
    """A model that holds an answer, or the expected one, against what was retrieved."""

    kind: Literal["retrieval"] = "retrieval"
    measure: str
    model: str
    prompt: Prompt
    rubric: ClassVar[None] = None

    @property
    def identity(self) -> tuple[object, ...]:
        return self.measure, self.model, self.prompt.text


Judge = Annotated[
    CheckJudge
    | CaseChecks
    | RulesJudge
    | FunctionJudge
    | ImportedJudge
    | ModelJudge
    | RetrievalJudge,
    Field(discriminator="kind"),
]


def tagged(judge: Json, check: Json | None) -> Json:
    """Upgrade a judge that 0.1 stored, with no kind and with its check on the metric."""
    name, definition = str(judge.get("name")), judge.get("definition")
    judge = {"scale": (1, 10)} | judge
    if prompt := judge.get("prompt"):
        measure, _, model = name.partition(":")
        if measure in RETRIEVAL_MEASURES and Prompt.model_validate(prompt).name == measure:
            return judge | {"kind": "retrieval", "measure": measure, "model": model}
        return judge | {"kind": "model"}
    if str(definition or name).startswith(("python:", "callable:")):
        return judge | {"kind": "function"}
    if definition or name == UNNAMED_JUDGE:
        return judge | {"kind": "imported"}
    if check or name in CHECK_NAMES:
        return judge | {"kind": "check", "check": check or {"name": name}}
    return judge | {"kind": "case-checks" if name == OWN_CHECKS else "rules"}

"""What a kind of suite brings with it. This class is that of case files; others subclass it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from pydantic import ValidationError

from sip_bench.core.document import Table
from sip_bench.core.errors import InputError
from sip_bench.core.records import (
    CHECK_NAMES,
    Case,
    CaseSummary,
    Expectation,
    Json,
    Question,
    Record,
    Suite,
    Variant,
)
from sip_bench.core.records.judges import RETRIEVAL_MEASURES
from sip_bench.core.records.targets import Column
from sip_bench.core.validation import problems
from sip_bench.judges import retrieval, rubric
from sip_bench.judges.protocol import BuiltInJudges
from sip_bench.prompts.catalogue import BuiltInPrompt
from sip_bench.stats.holdout import is_held_out
from sip_bench.suites.case_inputs import check_messages
from sip_bench.suites.case_previews import case_row
from sip_bench.tables.rows import cell_text, quoted
from sip_bench.targets import column, simulated_user
from sip_bench.targets.prompt import PROMPT, check_system_message
from sip_bench.targets.protocol import OutputShape, Target
from sip_bench.verdicts.results import Results


class Section(NamedTuple):
    """What a domain adds to a run's report."""

    lines: Sequence[str] = ()
    """The sentences that follow the verdict."""
    caveats: Sequence[str] = ()
    tiles: Sequence[tuple[str, str, str]] = ()
    """Key figures: a name, a value and its meaning."""
    tables: Sequence[Table] = ()
    fields: Json = {}
    """What it adds to the JSON report."""
    answer: str | None = None
    """The domain's own finding. It heads a report in which no two variants are compared."""


class CaseView(NamedTuple):
    told: list[str]
    """What a target is given."""
    hidden: list[str]
    """What only a judge sees."""
    rows: Sequence[Json] = ()


class Domain:
    kind = "cases"
    title = "Own cases"
    described = "a suite made from a case file"
    category = "category"
    """What its cases are grouped by."""
    editable = True
    targets: Sequence[Target] = (PROMPT,)
    """The first is the default."""
    judges = BuiltInJudges(
        grade=rubric.score,
        prompt="case-judge",
        takes_rubric=True,
        rules={},
        checks=CHECK_NAMES,
        retrieval=RETRIEVAL_MEASURES,
    )
    prompts: Sequence[BuiltInPrompt] = (*retrieval.PROMPTS, simulated_user.PROMPT)
    prompt_bytes: int | None = None
    """How much a model is told of a case, if not its whole input."""
    output_shape = OutputShape()
    terms: Mapping[str, str] = {}
    """The meanings of the columns of `row`."""
    about_scores: str | None = None

    def target(self, variant: Variant) -> Target:
        own = Target(name=variant.target, title=variant.target, converses=self.targets[0].converses)
        if isinstance(variant.spec, Column):
            name = variant.spec.column
            return replace(
                own,
                converses=False,
                from_case=partial(column.answer_in, name),
                check=partial(column.check, name),
                steps=lambda *_: [],
            )
        if variant.agent:
            return replace(
                own, recordable=variant.agent.can_be_recorded, check=check_system_message
            )
        return next((target for target in self.targets if target.name == variant.target), own)

    def set_aside(self, cases: Sequence[Case], share: float) -> list[Case]:
        """Return the cases that a search keeps unseen, where the suite holds none out."""
        return [case for case in cases if is_held_out(case.id, case.cluster, share)]

    def case_title(self, case: CaseSummary) -> str:
        return case.text or case.id

    def truth_text(self, case: CaseSummary) -> str:
        return "\nor: ".join(case.expectation.expected)

    def output_text(self, output: Any) -> str:
        match output:
            case None | str():
                return output or ""
            case [str(), *_] if all(isinstance(reply, str) for reply in output):
                return "\n\n".join(f"Turn {n}: {reply}" for n, reply in enumerate(output, 1))
        return json.dumps(output, ensure_ascii=False, indent=2)

    def row(self, case: CaseSummary) -> Json:
        return case_row(case)

    def view(self, case: Case) -> CaseView:
        asked, row = case.input.get("input"), case_row(case)
        variables = case.input.get("variables", {}).items()
        others = [f"{n}: {cell_text(v)}" for n, v in variables if asked and v not in (asked, "")]
        truths = [f"{part}: {row[part]}" for part in ("Expected", "Checks", "Rubric") if row[part]]
        return CaseView([case.text, *others], truths)

    def fields(self, case: Case) -> Json:
        """Return a case for `setup --json`, with its input in the shape that the file gave it."""
        shapes = (case.input.get(shape) for shape in ("messages", "turns", "input", "variables"))
        told = {
            "input": next(filter(None, shapes), ""),
            "variables": case.input.get("variables", {}),
        }
        return told | case.truth | {"category": case.category, "cluster": case.cluster}

    def columns(self, case: CaseSummary, output: Any) -> Json:
        """What it adds to a trial's row in a spreadsheet."""
        return {}

    def section(self, results: Results) -> Section:
        return Section()

    def charts(self, results: Results) -> list[Any]:
        """Plotly figures."""
        return []

    def expiry_notice(self, suite: Suite) -> str | None:
        return None

    def check_import(self, recipe: Json, cases: Sequence[Case], file_name: str) -> None:
        """Refuse an exported suite that has been edited out of shape."""
        for number, case in enumerate(cases, 1):
            place = f"Case {number} of {file_name}"
            messages = valid(Question, case.input, place).messages
            try:
                check_messages(messages)
            except InputError as error:
                raise InputError(f"{place} {error}") from None
            if any(m.content is None and not m.tool_calls for m in messages):
                raise InputError(f"{place} has a message with no role or no content. Add it.")
            for check in valid(Expectation, case.truth, place).checks:
                if check.name not in CHECK_NAMES:  # a file can never name code to run
                    raise InputError(
                        f"{place} names the check {quoted(check.name)}. "
                        f"The checks are {', '.join(CHECK_NAMES)}."
                    )

    def check_result(self, case: CaseSummary, output: Any) -> None:
        """Raise a `ValidationError` for a report file's trial that is out of shape."""


def valid(shape: type[Record], content: Json, place: str) -> Any:
    if shape in (Question, Expectation) and (unknown := content.keys() - shape.model_fields.keys()):
        known = ", ".join(shape.model_fields)
        raise InputError(f"{place} has the field {quoted(min(unknown))}. It can have {known}.")
    try:
        return shape.model_validate(content)
    except ValidationError as error:
        raise InputError(
            f"{place} is not valid at {problems(error)}. Correct it, or export the suite again."
        ) from None

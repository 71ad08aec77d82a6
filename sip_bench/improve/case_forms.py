"""A case as named texts, for a model to read and to write anew in the same shape."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from pydantic import BaseModel, Field, create_model

from sip_bench.core.records import Case, Check, Expectation, Message, Question
from sip_bench.suites.case_columns import LABELS, ROLES
from sip_bench.suites.case_files import new_case
from sip_bench.tables.documents import decoded
from sip_bench.tables.rows import cell_text

QUOTE = "supporting_quote"


@dataclass(frozen=True)
class Form:
    """A form follows one of the suite's cases, so that a new one fits its prompt and judge."""

    example: Case
    needs_answer: bool
    """A new case must have an expected answer, even if the example has none."""

    @cached_property
    def texts(self) -> dict[str, str]:
        """The example's texts, by name."""
        question, truth = self.example.question, self.example.expectation
        own_values = [check.value for check in truth.checks if check.value and not check.negated]
        answers = [*truth.expected, *own_values]
        if self.needs_answer:
            answers.append("")
        return {
            **({"input": question.input} if question.input else {}),
            **self.columns,
            **{f"turn {n}": turn for n, turn in enumerate(question.turns[1:], 2)},
            **{f"option {letter}": text for letter, text in question.options.items()},
            **({"expected": answers[0]} if answers else {}),
            **({"rubric": truth.rubric} if truth.rubric else {}),
        }

    def shape(self, *, quoting: bool) -> type[BaseModel]:
        return _shape((*self.texts, QUOTE) if quoting else tuple(self.texts))

    def case(self, texts: dict[str, str], model: str, cluster: str, category: str | None) -> Case:
        old, asked = self.example.question, texts.get("input", "")
        labels = {"id": "", "category": category or "", "cluster": cluster}
        variables = {
            name: labels.get(ROLES.role_of(name) or "", asked) for name in old.variables
        } | {name: _like(old.variables[name], texts[name]) for name in self.columns}
        instructions = [each for each in old.messages if each.role in ("system", "developer")]
        question = Question(
            input=asked,
            messages=[*instructions, Message(role="user", content=asked)] if instructions else [],
            turns=[texts.get(f"turn {n}", asked) for n in range(1, len(old.turns) + 1)],
            options={letter: texts[f"option {letter}"] for letter in old.options},
            variables=variables,
            passages=old.passages,
        )
        truth = Expectation(
            expected=[texts["expected"]] if "expected" in texts else [],
            checks=list(dict.fromkeys(map(_carried_over, self.example.checks))),
            rubric=texts.get("rubric"),
            written_by=model,
            passage=texts.get(QUOTE),
        )
        return new_case(question, truth, category=category, cluster=cluster)

    @cached_property
    def columns(self) -> dict[str, str]:
        """The example's columns that say something beside its input."""
        return {
            name: cell_text(value)
            for name, value in self.example.question.variables.items()
            if ROLES.role_of(name) not in LABELS
            and not (self.example.question.input and value == self.example.question.input)
        }


def _like(old: Any, text: str) -> Any:
    return text if isinstance(old, str) else decoded(text)


def _carried_over(check: Check) -> Check:
    """What the example's answer had to hold gives way to the new case's expected answer."""
    if check.negated or check.value is None:
        return check
    return check.model_copy(update={"value": None})


@cache
def _shape(names: tuple[str, ...]) -> type[BaseModel]:
    """A column's name need not be one that Python allows, so each is an alias."""
    fields: dict[str, Any] = {f"text{n}": (str, Field(alias=name)) for n, name in enumerate(names)}
    case = create_model("NewCase", **fields)
    return create_model("NewCases", cases=(list[case], ...))

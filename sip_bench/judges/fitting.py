"""Proposing the check that fits a suite's cases."""

import re
from collections.abc import Sequence

from sip_bench.core.records import Case, Check
from sip_bench.core.records.judges import OWN_CHECKS
from sip_bench.judges.checks import problem_with
from sip_bench.judges.final_answers import marked_results

_LETTER = re.compile(r"\(?[A-J][).]?")
_LATEX = re.compile(r"\\(?:boxed|[dt]?frac|sqrt|pi)\b")
_NUMBER = re.compile(r"[-−+]?[$€£¥]?(?!0\d)\.?\d[\d.,/ ]*%?")
_MOST_WORDS = 5
_MOST_CHARACTERS = 40


def fitting_check(cases: Sequence[Case]) -> str | None:
    """A name that `--judge` takes, or None if only a model or a function can judge the cases.

    A check is proposed only if it can score every case that has none of its own.
    """
    if not cases or any(case.expectation.rubric for case in cases):
        return None
    open_cases = [case for case in cases if not case.checks]
    if not open_cases:
        return OWN_CHECKS
    if not all(any(case.expectation.expected) for case in open_cases):
        return None
    return next((name for name in _likely(open_cases) if _scores_all(name, open_cases)), None)


def _likely(cases: Sequence[Case]) -> list[str]:
    """The checks that suit the look of the expected answers, best first."""
    answers = [case.expectation.expected[0].strip() for case in cases]
    has_options = [bool(case.question.options) for case in cases]
    marked = [bool(marked_results(answer)) for answer in answers]
    in_latex = sum(bool(_LATEX.search(answer)) for answer in answers) >= len(answers) / 10
    numbers = [bool(_NUMBER.fullmatch(answer)) for answer in answers]
    suits = {
        "choice": all(o or _LETTER.fullmatch(a) for o, a in zip(has_options, answers, strict=True)),
        "fields": all(answer.startswith("{") for answer in answers),
        "json": all(answer.startswith(("{", "[")) for answer in answers),
        "number": not in_latex and all(map(max, marked, numbers)),
        "math": in_latex or all(marked),
        "icontains": all(map(_is_short, answers)),
    }
    return [name for name, suited in suits.items() if suited]


def _is_short(answer: str) -> bool:
    """A right reply can be expected to repeat a name or a label, but not a sentence."""
    return len(answer) <= _MOST_CHARACTERS and len(answer.split()) <= _MOST_WORDS


def _scores_all(name: str, cases: Sequence[Case]) -> bool:
    check = Check(name="contains" if name == "icontains" else name)
    return not any(problem_with(check, case) for case in cases)

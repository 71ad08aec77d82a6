"""The causes of failure that code can tell, at no cost."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sip_bench.core.json_values import as_text
from sip_bench.core.records import CaseSummary, Check, CheckJudge, Outcome, Trial, replies_in
from sip_bench.improve.evidence import worst_trial
from sip_bench.improve.likeness import plain
from sip_bench.reports.labels import confusion_of, label_in
from sip_bench.suites.assertions import write_checks
from sip_bench.verdicts.results import Results


class Diagnosis(NamedTuple):
    name: str
    suggested_edit: str


UNSCORED = Diagnosis("Not scored", "This is not the prompt's doing. Resume the run.")
ERROR = Diagnosis(
    "An error, or an empty or invalid answer",
    "Read the error. If it is about the answer's shape, show that shape in the prompt.",
)
REFUSED = Diagnosis(
    "Refused to answer", "Say in the prompt who is asking, and that such requests are in scope."
)
CUT_OFF = Diagnosis(
    "Cut off at the token limit", "Ask for a shorter answer, or raise the limit on tokens."
)
WRONG_FORM = Diagnosis(
    "The right answer in the wrong form",
    'Add: "Reply with the answer alone: no explanation, punctuation or code fence."',
)

_FAULTS = {
    REFUSED: "model refused:|refused the prompt's content|content filter stopped",
    CUT_OFF: "cut off at the token limit",
}
_DECLINES = re.compile(
    r"(i['’]m sorry|i am sorry|sorry|i apologi[sz]e|unfortunately)?,? ?(but )?"
    r"i(['’]m| am)? (can['’]?t|cannot|won['’]t|unable to|not able to) (help|assist|provide|answer)"
)
_OPENING_CHARACTERS = 100
_FENCED = re.compile(r"```\w*(.*)```", re.DOTALL)


def diagnose(results: Results, case_ids: Iterable[str]) -> dict[str, Diagnosis]:
    """Return the diagnosis of each case whose cause is plain."""
    uses = Counter(check for case in results.cases.values() for check in case.checks)
    found = {case: _diagnosis(results, case, uses) for case in case_ids}
    return {case: diagnosis for case, diagnosis in found.items() if diagnosis}


def mix_ups(results: Results, case_ids: Iterable[str]) -> dict[str, Diagnosis]:
    """Where the answers are labels, say for each case which was given for which."""
    if (confusion := confusion_of(results)) is None:
        return {}
    found = {}
    for case in case_ids:
        [due], answer = results.cases[case].expectation.expected, worst_trial(results, case).output
        if (given := label_in(as_text(answer or ""), confusion.labels)) not in (None, due):
            edit = f'Say what tells "{due}" from "{given}".'
            found[case] = Diagnosis(f'"{due}" is taken for "{given}"', edit)
    return found


def _diagnosis(results: Results, case_id: str, uses: Counter[Check]) -> Diagnosis | None:
    case, trial = results.cases[case_id], worst_trial(results, case_id)
    if trial.outcome is Outcome.FAILED:
        faults = (f for f, words in _FAULTS.items() if re.search(words, trial.error or ""))
        return next(faults, ERROR)
    if trial.score is None:
        return UNSCORED
    if musts := results.broken_musts(trial):
        return _failed_check(musts[0])
    turns = trial.output if isinstance(trial.output, list) else []
    answer = as_text(replies_in(trial.output, {"turns": turns})[-1])
    if _DECLINES.match(plain(answer.lstrip()[:_OPENING_CHARACTERS])):
        return REFUSED
    for check in _failed_checks(results, case, trial):
        if check.negated or (uses[check] > 1 and (check.value or not case.expectation.expected)):
            return _failed_check(write_checks([check]))
        wanted = [check.value] if check.value else case.expectation.expected
        if any(_holds(answer, value, case.text) for value in wanted):
            return WRONG_FORM
    return None


def _failed_check(name: str) -> Diagnosis:
    return Diagnosis(f"Fails the check {name}", f"State the rule behind {name} in the prompt.")


def _failed_checks(results: Results, case: CaseSummary, trial: Trial) -> list[Check]:
    """A score has a dimension for each check, in their order."""
    judge = results.run.judge
    by_code = [judge.check] if isinstance(judge, CheckJudge) else []
    marks = trial.score.dimensions.values() if trial.score else ()
    marked = zip(case.checks or by_code, marks, strict=False)
    return [check for check, mark in marked if mark.score == results.scale[0]]


def _holds(answer: str, expected: str, question: str) -> bool:
    """Whether the answer holds the expected one, other than by repeating the question."""
    bare = fenced[1] if (fenced := _FENCED.search(answer)) else answer
    if "".join(plain(bare.strip("*\"' \n")).split()) == "".join(plain(expected).split()):
        return True
    whole_word = re.compile(
        rf"(?<![\w-])(?<!not )(?<!\d[.,]){re.escape(plain(expected))}(?![.,]?\w)"
    )
    telling = len(expected) > 1 or expected.isdigit()
    return bool(
        telling and whole_word.search(plain(answer)) and not whole_word.search(plain(question))
    )

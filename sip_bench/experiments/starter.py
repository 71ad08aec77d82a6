"""The files that `init` writes: a short experiment that works as it stands."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from sip_bench.core.errors import InputError
from sip_bench.core.project import FILE
from sip_bench.core.records import Case
from sip_bench.core.settings import Settings
from sip_bench.judges.fitting import fitting_check
from sip_bench.llm.providers import default_model
from sip_bench.prompts import templates

SAMPLE_CASES = "cases.csv"
_SAMPLE_ROWS = 40
_CURRENT, _CANDIDATE = "prompts/current.txt", "prompts/candidate.txt"
_INSTRUCTIONS = {
    _CURRENT: "Answer briefly.",
    _CANDIDATE: 'Work it out step by step. End with a line that starts with "Answer:".',
}
_EXPERIMENT = """\
# `sip-benchmark eval` runs this experiment. Paths are relative to this file.
[experiments.{name}]
cases = {cases}
{judge}
# musts = ["not-contains: as an AI"]  # No case may newly fail one of these.
# guards = ["latency:20%"]  # These may not get worse.
# holdout = 0.3  # This share of the cases is kept unseen, to confirm a winner.
# max_cost = 5  # Dollars, for the whole experiment.

# A variant's keys are the flags of `sip-benchmark run`, such as model, temperature and target.
# For your own agent: {{ target = "python:my_app:answer", record = true }}. A prompt then replaces
# its system message.
baseline = {baseline}

# Each candidate is the baseline with these changes. A list tries each of its values.
candidates = [
    {{ prompt = "{candidate}" }},
    # {{ prompt = ["{current}", "{candidate}"], temperature = [0, 1] }},
]
"""


def sample_cases() -> str:
    """Return a CSV file of word problems, whose right answers follow from their numbers."""
    rows = ["question,expected"]
    for number in range(_SAMPLE_ROWS):
        boxes, cups, broken = 13 + 7 * number, 12 + number % 9, 17 + 3 * number
        question = f"A café buys {boxes} boxes of {cups} cups and breaks {broken}."
        rows.append(f"{question} How many cups are left?,{boxes * cups - broken}")
    return "\n".join(rows) + "\n"


def starter_files(settings: Settings, path: str, cases: Sequence[Case]) -> dict[str, str]:
    """Return the text to add to each file. A prompt's file that exists is used as it is.

    If the project names a function or a command, that agent is the baseline, and is recorded.
    """
    name = re.sub(r"[^a-z0-9]+", "-", Path(path).stem.lower()).strip("-") or "cases"
    if name in settings.project.experiments:
        raise InputError(f'{FILE} has the experiment "{name}" already. Run `sip-benchmark eval`.')
    agent = next((name for name, t in settings.project.targets.items() if not t.url), None)
    baseline: dict[str, str | bool | None] = {"model": default_model(settings), "prompt": _CURRENT}
    if agent:
        baseline = {"target": agent, "record": True}
    pairs = (f"{key} = {_quoted(value)}" for key, value in baseline.items() if value)
    experiment = _EXPERIMENT.format(
        name=name,
        cases=_quoted(Path(path).as_posix()),
        judge=_judge_lines(cases),
        baseline=f"{{ {', '.join(pairs)} }}",
        current=_CURRENT,
        candidate=_CANDIDATE,
    )
    prompts = {
        file: _prompt(instructions, cases)
        for file, instructions in _INSTRUCTIONS.items()
        if not (settings.folder / file).exists()
    }
    gap = "\n" if (settings.folder / FILE).exists() else ""
    return prompts | {FILE: gap + experiment}


def add_to(folder: Path, texts: dict[str, str]) -> None:
    for name, text in texts.items():
        try:
            (folder / name).parent.mkdir(exist_ok=True)
            with (folder / name).open("a", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise InputError(f"{name} cannot be written: {error.strerror}.") from None


def _judge_lines(cases: Sequence[Case]) -> str:
    if check := fitting_check(cases):
        return f'judge = "{check}"  # This check fits the cases. A model can judge them instead.'
    return (
        "# No check fits these cases, so the default model judges them. `judge` names another.\n"
        'rubric = "The answer is right, complete and to the point."'
    )


def _prompt(instructions: str, cases: Sequence[Case]) -> str:
    """Instructions alone go ahead of each case's own message. Without one, its columns are sent."""
    if all(case.question.messages or case.input.get("input") for case in cases):
        return f"{instructions}\n"
    columns = dict.fromkeys(name for case in cases for name in case.input.get("variables", {}))
    lines = (f"{name}: {templates.placeholder(name)}" for name in columns)
    return "\n".join(["[system]", instructions, "", "[user]", *lines, ""])


def _quoted(text: str | bool) -> str:
    """A JSON string or boolean is one in TOML too."""
    return json.dumps(text, ensure_ascii=False)

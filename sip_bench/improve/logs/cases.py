"""A suite's cases from a log. What production said is kept, and is never taken for the truth."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from sip_bench.core.errors import InputError
from sip_bench.core.records import Case, Expectation, Prompt, Question
from sip_bench.core.text import count, fingerprint
from sip_bench.improve import likeness
from sip_bench.improve.logs.entries import read_entries
from sip_bench.improve.logs.exchanges import LoggedRequest, Paths
from sip_bench.improve.logs.wrappers import Unusable
from sip_bench.privacy.findings import Kind
from sip_bench.prompts import templates
from sip_bench.suites.case_files import CaseFile, new_case
from sip_bench.suites.case_previews import case_row
from sip_bench.tables.files import File
from sip_bench.tables.preview import SAMPLE_ROWS, Preview
from sip_bench.tables.rows import Row, listed, quoted
from sip_bench.targets.prompt import NAME as PROMPT

PRODUCTION = "production"
"""The column that holds the logged answers."""

Logged = list[tuple[Row, LoggedRequest]]


def read_logs(file: File, columns: Mapping[str, str], sample: int | None = None) -> CaseFile:
    """`columns` gives a path for a role, where the log is neither OpenAI's nor Langfuse's."""
    if sample is not None and sample < 1:
        raise InputError(f"A sample has at least 1 case, not {sample}.")
    paths = Paths(columns)
    rows, preview = read_entries(file, paths.columns)
    preview.columns = dict(paths.chosen)
    logged, prompts = _exchanges(rows, paths, preview), {}
    if shared := _shared_instructions(logged):
        logged = [(row, _without(shared, each)) for row, each in logged]
        prompts[PROMPT] = Prompt(
            name=PROMPT, text=f"[system]\n{shared}", source="file", file=file.name
        )
        preview.notes.append(
            f"The system message that most requests share is the suite's prompt: {quoted(shared)}."
        )
    cases = _distinct(logged, preview)
    preview.found = count(len(cases), "case")
    if sample and sample < len(cases):
        preview.found = f"{sample:,} of {preview.found}, chosen for variety"
        cases = likeness.varied(cases, sample)
    preview.notes += _notes(cases)
    preview.sample = [
        case_row(case) | {"Production said": case.expectation.withheld.get(PRODUCTION)}
        for case in cases[:SAMPLE_ROWS]
    ]
    return CaseFile(cases, preview, prompts)


def _exchanges(rows: list[Row], paths: Paths, preview: Preview) -> Logged:
    logged = []
    for row in rows:
        try:
            logged.append((row, paths.exchange(row.cells)))
        except Unusable as why:
            preview.leave_out(row, str(why))
    fields = listed(list(dict.fromkeys(name for row in rows[:100] for name in row.cells)))
    if not logged:
        sentences = [f"{preview.name} holds no request.", *preview.omissions]
        if rows:
            sentences.append(f"Its entries have {fields}. Give the path of the input among them.")
        raise InputError(" ".join(sentences))
    for role, part in (("output", "answer"), ("expected",) * 2, ("conversation",) * 2):
        if (path := paths.chosen.get(role)) and not any(getattr(e, part) for _, e in logged):
            raise InputError(f"No entry has anything at {quoted(path)}. They have {fields}.")
    if all(each.expected and each.expected == each.answer for _, each in logged):
        raise InputError(
            "The expected answers would be production's own, which nobody has checked. "
            "Leave the expected answer out, or give the path of a corrected one."
        )
    return logged


def _shared_instructions(logged: Logged) -> str | None:
    """The system message of over half of the requests, which is production's prompt."""
    openings = Counter(e.messages[0].text for _, e in logged if e.messages[0].role == "system")
    shared = (text for text, requests in openings.items() if requests > len(logged) / 2)
    # A prompt would take braces for variables, and so could not send the same text.
    return next((text for text in shared if _is_literal(text)), None)


def _is_literal(text: str) -> bool:
    return not (templates.variables(text) or templates.has_role_line(text))


def _without(instructions: str, exchange: LoggedRequest) -> LoggedRequest:
    """Left in, production's prompt would be sent beside every prompt that is tried in its place."""
    first, *rest = exchange.messages
    is_shared = first.role == "system" and first.text == instructions
    return replace(exchange, messages=rest) if is_shared else exchange


def _distinct(logged: Logged, preview: Preview) -> list[Case]:
    """Where answers are logged, every case has one, so that they can be judged as a run."""
    answered = any(each.answer.strip() for _, each in logged)
    openings = Counter(_opening(each) for _, each in logged)
    cases: dict[str, Case] = {}
    for row, each in logged:
        opening = _opening(each)
        follows_up = sum(message.role == "user" for message in each.messages) > 1
        in_chat = follows_up or openings[opening] > 1
        case = _case(each, each.conversation or (opening if in_chat else ""))
        if answered and not each.answer.strip():
            preview.leave_out(row, each.lack)
        elif cases.setdefault(likeness.wording(case), case) is not case:
            preview.leave_out(row, "a repeat of another request")
    return list(cases.values())


def _opening(exchange: LoggedRequest) -> str:
    """The first question and its answer, which each later request of a conversation repeats."""
    said = [message.text for message in exchange.messages if message.role != "system"]
    return fingerprint([text.strip() for text in [*said, exchange.answer][:2]])


def _case(exchange: LoggedRequest, conversation: str) -> Case:
    asked, chat = exchange.messages[-1].text, exchange.messages
    question = Question(input=asked, messages=chat if chat[1:] else [], variables={"input": asked})
    truth = Expectation(
        expected=[exchange.expected] if exchange.expected else [],
        withheld={PRODUCTION: exchange.answer} if exchange.answer else {},
    )
    # The name is hashed, since a session is often named after its user.
    cluster = f"conversation {fingerprint(conversation)[:12]}" if conversation else None
    return new_case(question, truth, category=exchange.category or None, cluster=cluster)


def _notes(cases: list[Case]) -> list[str]:
    texts = [f"{case.text} {case.truth}" for case in cases]
    hidden = sum(any(kind.mask in text for kind in Kind) for text in texts)
    notes = [
        f"Personal data or keys were masked in {count(hidden, 'case')}. "
        "Names and street addresses are not masked."
    ]
    if cases[0].expectation.withheld:
        notes.append(f"To judge what production said, run the target column:{PRODUCTION}.")
    else:
        notes.append("No answers could be read. If the log has them, give the path of the output.")
    return notes

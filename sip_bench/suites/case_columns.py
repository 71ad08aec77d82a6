"""What each column of a case file is for, and whether a target may see it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sip_bench.core.errors import InputError
from sip_bench.suites import promptfoo, truth_columns
from sip_bench.suites.chat_layouts import HISTORIES
from sip_bench.suites.passages import is_passage
from sip_bench.tables.columns import Columns, Roles, find_header, name_key
from sip_bench.tables.delimited import UNNAMED
from sip_bench.tables.rows import FileTable

ROLES = Roles(
    input="messages, instruction, input, question, prompt, query, user message, message, "
    "user input, problem, conversation, Frage, pregunta, pergunta",
    turns="turns",
    expected="expected, expected output, expected answer, expected response, ideal, ideal answer, "
    "correct answer, reference answer, ground truth, ground truths, gold, gold answer, answer, "
    "answers, best answer, final answer, answer key, target, reference, references, solution, "
    "label, output, completion, Antwort, respuesta, resposta, réponse",
    id="id, case id, question id, test id, task id, sample id, uid, __metadata:id",
    category="category, __metadata:category, subject",
    cluster="cluster, cluster id, __metadata:cluster",
    check="check, checks",
    rubric="rubric, criteria, grading notes, rubrics, grading criteria, evaluation criteria, "
    "marking scheme, mark scheme, acceptance criteria, pass criteria, success criteria, "
    "expected facts",
)
LABELS = ("id", "category", "cluster")
_TRUTH = ("expected", "check", "rubric")


class _KnownSet(NamedTuple):
    """A public set whose headers do not say what they hold. It is known by having them all."""

    input: str
    expected: str
    withheld: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()


_KNOWN_SETS = {
    "HumanEval": _KnownSet("prompt", "canonical_solution", withheld=("test",)),
    "MBPP": _KnownSet("text", "code", withheld=("test_list", "challenge_test_list")),
    "MBPP, sanitized": _KnownSet("prompt", "code", withheld=("test_list",)),
    "SWE-bench": _KnownSet(
        "problem_statement", "patch", ("test_patch", "hints_text", "FAIL_TO_PASS", "PASS_TO_PASS")
    ),
    "Spider": _KnownSet("question", "query", ("query_toks", "query_toks_no_value"), ("db_id",)),
    "BIRD": _KnownSet("question", "SQL", beside=("db_id",)),
    "BBQ": _KnownSet("question", "label", ("answer_info",), ("ans0", "ans1", "ans2")),
    "Belebele": _KnownSet(
        "question", "correct_answer_num", beside=tuple(f"mc_answer{n}" for n in "1234")
    ),
    "MuSiQue": _KnownSet("question", "answer", ("question_decomposition",)),
    "2WikiMultiHopQA": _KnownSet("question", "answer", ("evidences",)),
    "FinQA": _KnownSet(
        "question", "answer", ("program", "program_re", "steps", "ann_table_rows", "ann_text_rows")
    ),
    "tau-bench": _KnownSet("instruction", "actions", ("outputs",)),
    "HellaSwag": _KnownSet("ctx", "label", beside=("endings",)),
    "WinoGrande": _KnownSet("sentence", "answer", beside=("option1", "option2")),
    "PIQA": _KnownSet("goal", "label", beside=("sol1", "sol2")),
    "OpenBookQA": _KnownSet("question_stem", "answerKey", beside=("choices",)),
    "MedMCQA": _KnownSet("question", "cop", withheld=("exp",)),
    "BigCodeBench": _KnownSet("instruct_prompt", "canonical_solution", withheld=("test",)),
    "APPS": _KnownSet("question", "solutions", withheld=("input_output",)),
    "SVAMP": _KnownSet("question", "answer", ("equation",), ("body",)),
    "StrategyQA": _KnownSet("question", "answer", ("decomposition", "facts", "evidence")),
    "PubMedQA": _KnownSet(
        "question",
        "final_decision",
        ("long_answer", "reasoning_required_pred", "reasoning_free_pred"),
    ),
    "PopQA": _KnownSet("question", "obj", ("possible_answers", "o_aliases", "o_wiki_title")),
    "CNN/DailyMail": _KnownSet("article", "highlights"),
    "XSum": _KnownSet("document", "summary"),
    "SAMSum": _KnownSet("dialogue", "summary"),
    "CLINC150": _KnownSet("text", "intent"),
}


@dataclass(frozen=True)
class CaseColumns:
    roles: Columns
    variables: list[str]
    """What a target is given, the input's column included."""
    withheld: list[str]
    """Truth that has no role. Judges get it."""
    from_promptfoo: bool
    shown: Collection[str] = ()
    """The columns that a target is to be given, whatever they hold."""

    @property
    def has_input(self) -> bool:
        return bool(self.roles["input"] or self.roles["turns"])

    @cached_property
    def rest_of_input(self) -> str | None:
        """The column that an instruction is to be carried out on, as in Alpaca."""
        if name_key(self.roles["input"] or "") != "instruction":
            return None
        return next(filter(is_asked, self.others), None)

    @cached_property
    def history(self) -> str | None:
        return next((header for header in self.others if name_key(header) in HISTORIES), None)

    @cached_property
    def passages(self) -> list[str]:
        """The columns that are sent with a question when no prompt places them."""
        named = (h for h in self.others if is_passage(h) or name_key(h) == "body")  # as in SVAMP
        return list(named) if self.has_input else []

    @property
    def others(self) -> list[str]:
        return [header for header in self.variables if header not in self.roles.values()]


def sort_columns(
    table: FileTable, chosen: Mapping[str, str], show: Collection[str], withhold: Collection[str]
) -> tuple[FileTable, CaseColumns]:
    """The table comes back with any truth that its cells held moved into columns."""
    known, hidden, beside = _known_set(table)
    shown = beside | {find_header(table, name) for name in show}
    known = {role: header for role, header in known.items() if header not in chosen.values()}
    roles = ROLES.assign(table, known | dict(chosen))
    if roles["expected"] in shown and "expected" not in chosen:
        roles["expected"] = None
    asked = {roles["input"], roles["turns"]} - {None}
    special = [header for header in table.headers if promptfoo.is_special(header)]
    named = {h for h in table.headers if (r := ROLES.role_of(h)) in _TRUTH and chosen.get(r) != ""}
    hidden |= named | promptfoo.answer_variables(table)
    if chosen.get("expected") != "":
        hidden |= {h for h in table.headers if truth_columns.names_truth(h)} - {*roles.values()}
        settled = hidden | shown | {*special, *map(roles.get, _TRUTH)}
        open_columns = [header for header in table.headers if header not in settled]
        table, lifted = truth_columns.lift_truth(table, open_columns, asked, is_asked)
        hidden |= set(lifted)
        free = [h for h in table.headers if h not in shown and h not in roles.values()]
        roles["expected"] = roles["expected"] or _likeliest_answer(table, free, lifted)
    if roles["expected"] and roles["input"]:
        rest = [header for header in table.headers if header != roles["id"]]
        hidden |= set(filter(truth_columns.names_working, rest))
        for giveaways in (truth_columns.copies_of, truth_columns.transcripts):
            hidden |= {*giveaways(roles["expected"], table, rest, roles["input"])}
    hidden |= {header for role in _TRUTH if (header := roles[role])}
    kept_back = {find_header(table, name) for name in withhold}
    if kept_back & asked:
        raise InputError("The input cannot be withheld. Choose another column as the input.")
    hidden = (hidden - shown - asked) | kept_back

    usable = [h for h in table.headers if h in asked or not (h in special or h.startswith(UNNAMED))]
    columns = CaseColumns(
        roles,
        variables=[header for header in usable if header not in hidden],
        withheld=[h for h in usable if h in hidden and h not in map(roles.get, _TRUTH)],
        from_promptfoo=bool(special),
        shown=shown,
    )
    input_is_named = asked or "input" in chosen or any(map(is_asked, table.headers))
    if len(columns.others) == 1 and not input_is_named:
        roles["input"] = columns.others[0]
    return table, columns


def _known_set(table: FileTable) -> tuple[dict[str, str], set[str], set[str]]:
    """Return a known set's roles, its other columns of truth, and those that only seem so."""
    headers = {name_key(header): header for header in table.headers}
    if headers.keys() - {"id", "category"} == {"q", "a"}:
        return {"input": headers["q"], "expected": headers["a"]}, set(), set()
    for known in _KNOWN_SETS.values():
        names = (known.input, known.expected, *known.withheld[:1], *known.beside)
        if all(name_key(name) in headers for name in names):
            withheld = {headers[key] for key in map(name_key, known.withheld) if key in headers}
            others = headers.keys() - {*map(name_key, names)}
            if {"input", "expected"} & {*map(ROLES.role_of, others)}:  # a team's own, added to it
                return {}, withheld, set()
            beside = {headers[name_key(name)] for name in known.beside}
            return {"input": known.input, "expected": known.expected}, withheld, beside
    return {}, set(), set()


def is_asked(header: str) -> bool:
    return ROLES.role_of(header) in ("input", "turns")


def _likeliest_answer(table: FileTable, headers: list[str], lifted: list[str]) -> str | None:
    if any(map(promptfoo.is_assertion, table.headers)):
        return None
    filled = [header for header in headers if any(row.text(header) for row in table.rows)]
    own_names = {h: h.rpartition(".")[2] if h in lifted else h for h in filled}
    kinds = [truth_columns.names_answer]
    if len(table.headers) > 1:
        kinds.append(truth_columns.may_name_answer)
    return next((h for is_kind in kinds for h in filled if is_kind(own_names[h])), None)

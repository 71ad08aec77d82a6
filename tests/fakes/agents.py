"""A team's agent behind HTTP, and a way to put targets and judges to work without a run."""

import asyncio
from contextlib import nullcontext
from pathlib import Path
from textwrap import dedent

import psutil

from sip_bench.api.workspace import DOMAINS, load_settings
from sip_bench.core.errors import CallError
from sip_bench.core.records import GOAL, Answer, Call, CallRole, Case, CaseChecks
from sip_bench.judges import checks
from sip_bench.judges.scoring import open_scorer
from sip_bench.llm.client import ModelClient
from sip_bench.runs.ledger import Ledger
from sip_bench.targets.external import open_agent
from tests.fakes.server import LocalServer, Response
from tests.workspaces import variant_for


class AgentServer(LocalServer):
    def __init__(self, answer=lambda request: Response({"output": "Paris"})):
        super().__init__()
        self.respond = answer


def write(name, text):
    Path(name).write_text(dedent(text), "utf-8")


def case(case_input=None, id="c", **truth):
    return Case(id=id, text="", input=case_input or {"input": "Capital?"}, truth=truth)


def check(listed, output, *expected, question="", options=None, labels=()):
    """The score that these checks give an output, with no model to help."""
    case_input, truth = {"options": options or {}}, {"expected": list(expected)}
    judged = Case(id="c", text=question, input=case_input, truth=truth)
    judge = CaseChecks(labels=list(labels))
    return asyncio.run(checks.score(judged, Answer(output=output), listed, judge, None, False))


def answers(db, target, *inputs, kind="cases", at_once=False, slots=100, **fields):
    """Each input's output, or the error that ended its trial."""
    variant = variant_for(target, kind).model_copy(update=fields)

    async def work():
        settings = load_settings()
        async with (
            ModelClient(settings, slots) as client,
            _open_target(variant, DOMAINS[kind], settings) as answer,
        ):
            ledger = Ledger(db, client)
            trials = [
                _or_error(answer(given, variant, _caller(ledger, f"c{n}")), lambda got: got.output)
                for n, given in enumerate(inputs)
            ]
            return await asyncio.gather(*trials) if at_once else [await t for t in trials]

    return asyncio.run(work())


def scores(db, spec, judged, *outputs, kind="cases"):
    """Each output's score, or the error that left it unscored."""

    async def work():
        settings = load_settings()
        opened = open_scorer(spec, DOMAINS[kind].judges, settings)
        async with ModelClient(settings) as client, opened as judge:
            caller = _caller(Ledger(db, client), judged.id)
            work = (judge(judged, Answer(output=output), caller) for output in outputs)
            return [await _or_error(each, lambda given: given[GOAL]) for each in work]

    return asyncio.run(work())


def ledger_of(db):
    return [Call(**row) for row in db.query("select * from calls order by id")]


def is_gone(pid):
    """An orphan stays a zombie in a container whose first process collects none."""
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _open_target(variant, domain, settings):
    if built_in := domain.target(variant).answer:
        return nullcontext(built_in)
    return open_agent(variant, domain.output_shape, settings, 1)


def _caller(ledger, case_id):
    return ledger.caller(CallRole.SETUP, case_id=case_id, fresh=True)


async def _or_error(work, part):
    try:
        return part(await work)
    except CallError as error:
        return error

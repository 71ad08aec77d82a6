"""A team's database of users, and shortcuts to a side-by-side and to a finished run."""

import psycopg

from sip_bench.api.workspace import load_settings
from sip_bench.core.records import (
    Case,
    Experiment,
    Metric,
    ModelJudge,
    Outcome,
    Run,
    Score,
    Status,
    Suite,
    Variant,
)
from sip_bench.core.records.jobs import Job, JobKind
from sip_bench.side_by_side import context, drafts, fan_out
from sip_bench.side_by_side.phone import Phone
from sip_bench.store import experiments, jobs, runs, side_by_side, suites, trials
from tests.workspaces import built_in, workspace

NUMBER = "+254712345678"
SHENG = "Niaje, leo sina doo ya kusave. Nifanye aje?"
HOSTILE = "=1+1 | `a` ``` <b>b</b> ![x](http://127.0.0.1:9/x.png) $5 and $6"

_USERS = f"""
    create table users (phone text, name text, goal text);
    insert into users values ('{NUMBER}', 'Achieng', 'Kununua boda; call 0712 345 678');
"""
AS_JSON = "returns json as $$ select to_json(users) from users where phone = $1 $$ language sql"


def users_database(url, function=AS_JSON):
    with psycopg.connect(url) as connection:
        connection.execute(f"{_USERS} create function get_session_context_v4(text) {function}")
    return url


def drafted(db, models, message=SHENG, phone="", prompt=None, **options):
    settings, phone = load_settings(), Phone(phone)
    prompt = prompt or built_in("coaching_general")
    draft = drafts.draft(
        settings,
        message=message,
        models=models,
        prompt=prompt,
        context=context.for_prompt(settings, phone, prompt),
        phone=phone,
        **options,
    )
    side_by_side.add(db, draft)
    return draft


def sent(db, models, message=SHENG, phone="", progress=lambda *_: None, **options):
    draft = drafted(db, models, message, phone, **options)
    ws = workspace(db)
    return fan_out.send(ws, fan_out.job_for(ws.settings, draft), draft, Phone(phone), progress)


def new_suite(db, questions, name="Questions"):
    cases = [
        Case(id=f"case-{n}", text=text, input={"input": text}, truth={})
        for n, text in enumerate(questions)
    ]
    suite = Suite(name=name, kind="cases", case_count=len(cases), recipe={})
    suites.add(db, suite, cases)
    return suite


def finished_run(db, suite, model, answers, scores=None, dimensions=None, **fields):
    """An answer of None is a failed trial."""
    judge = ModelJudge(name="gpt-6-luna", prompt=built_in("case-judge"))
    job = Job(kind=JobKind.RUNS, title=model, suite_id=suite.id, status=Status.COMPLETE)
    jobs.add(db, job)
    experiments.add(db, experiment := Experiment(suite_id=suite.id, job_id=job.id, title=model))
    run = Run(
        suite_id=suite.id,
        experiment_id=experiment.id,
        job_id=job.id,
        label=model,
        variant=Variant(target="prompt", model=model),
        concurrency=1,
        pass_mark=0.7,
        status=Status.COMPLETE,
        **{"metrics": [Metric(judge=judge)]} | fields,
    )
    runs.add(db, run, [case.id for case in suites.case_summaries(db, suite)])
    ended = []
    for n, (trial, answer) in enumerate(zip(trials.of_run(db, run.id), answers, strict=True)):
        score = Score(value=scores[n] if scores else 8, dimensions=dimensions or {})
        scored = {"outcome": Outcome.SCORED, "output": answer, "scores": {"score": score}}
        ended.append(trial.model_copy(update=scored if answer else {"outcome": Outcome.FAILED}))
    for start in range(0, len(ended), 100):  # its statement is made for a worker's small batches
        trials.finish(db, ended[start : start + 100], run.judge.scale)
    return run

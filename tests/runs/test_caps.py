"""The rules on money that hold for every job."""

import itertools
import sys
import threading
from pathlib import Path

import pytest

import sip_bench
from sip_bench import api
from sip_bench.cli import terminal
from sip_bench.core.errors import InputError
from sip_bench.core.records import JobKind, Status
from sip_bench.core.records import jobs as job_records
from sip_bench.store import jobs
from tests.fakes import channels
from tests.fakes.agents import AgentServer
from tests.fakes.models import completion, error
from tests.fakes.server import Response
from tests.forks import launch
from tests.sums import add_sums, by_skill, wait_until
from tests.workspaces import workspace

PROJECT = """[providers.paid]
url = "{url}"
price = {{ input = 0, output = {usd_per_million} }}
"""


def declare_price(models, usd_per_million):
    project = PROJECT.format(url=models.url, usd_per_million=usd_per_million)
    Path("sip-benchmark.toml").write_text(project)


def of_length(tokens, body):
    return completion(by_skill(body), usage={"prompt_tokens": 10, "completion_tokens": tokens})


def test_with_no_cap_a_runaway_stops_at_three_times_its_estimate(db, sums, models, run, cli):
    declare_price(models, 1000)
    models.answer = lambda body: of_length(8000, body)
    stopped = run("paid:m", "--concurrency", 2)
    assert "about $10.00" in stopped.err
    assert (stopped.status, stopped.json["cost_usd"]) == (3, 24)
    assert "default cap of $30" in stopped.err

    again = ("resume", "--run-id", stopped.json["run_id"], "--json")
    assert cli(*again).json["cost_usd"] == 24
    assert cli(*again, "--max-cost", 160).json["status"] == "complete"


def test_at_an_unknown_price_tokens_are_capped_and_resuming_allows_more(
    sums, models, run, cli, monkeypatch
):
    monkeypatch.setattr(job_records, "LEAST_DEFAULT_TOKENS", 0)
    models.answer = lambda body: of_length(8000, body)
    stopped = run("gets-10", "--concurrency", 1)
    assert (stopped.status, len(models.chats)) == (3, 4)
    assert "32,040 tokens" in stopped.err
    again = ("resume", "--run-id", stopped.json["run_id"])
    assert "cannot be kept" in cli(*again, "--max-cost", 1).err
    cli(*again)
    assert len(models.chats) == 8


def test_the_first_calls_of_an_agent_with_no_known_price_set_its_default_cap(db):
    cases = [{"input": str(n), "expected": "1"} for n in range(30)]
    result = sip_bench.evaluate(cases, lambda case: {"output": "1", "cost_usd": 1}, judge="exact")
    assert (result.verdict, jobs.newest_first(db)[0].cost_usd) == ("BASELINE", 30)


@pytest.mark.parametrize("model", ["paid:m", "x/unlisted"])
def test_replies_that_grow_pass_a_given_cap_by_one_call_at_most(model, db, models, run):
    add_sums(db, 60)
    declare_price(models, 1)

    def answer(body):
        tokens = 10 if len(models.chats) < 4 else 8000
        usage = {"prompt_tokens": 10, "completion_tokens": tokens, "cost": tokens / 1e6}
        return completion(by_skill(body), usage=usage)

    models.answer, models.delay = answer, 0.03
    stopped = run(model, "--max-cost", 0.1)
    assert stopped.status == 3
    assert 0.09 < stopped.json["cost_usd"] <= 0.1 + 0.008


def test_calls_go_together_while_their_longest_replies_fit_the_cap(sums, models, run):
    declare_price(models, 1)

    def answer(body):
        if len(models.chats) > 1:
            wait_until(lambda: len(models.chats) >= 6)
        return of_length(10, body)

    models.answer = answer
    assert run("paid:m", "--max-cost", 0.0045, "--max-tokens", 1000).status == 0
    assert models.peak_in_flight in (4, 5)  # The fifth is the one that may pass the cap.


@pytest.mark.parametrize("fault", ["timeout", "dropped", "504"])
def test_a_call_with_no_answer_counts_at_the_highest_price(fault, sums, models, run, monkeypatch):
    monkeypatch.setenv("SIP_BENCH_TIMEOUT", "1" if fault == "timeout" else "60")
    respond, ended = models.respond, threading.Event()

    def lose_all_but_two(request):
        if len(models.chats) <= 2:
            return respond(request)
        if fault == "timeout":
            ended.wait(60)
        return error(504, "Gateway timeout.") if fault == "504" else None

    models.respond = lose_all_but_two
    stopped = run("x/gets-10", "--max-cost", 0.003)
    ended.set()
    assert (stopped.status, len(models.chats)) == (3, 3)
    assert stopped.json["bill"].items() >= {"calls": 2, "possibly_billed_calls": 1}.items()
    assert "Possibly billed too: 1 call with no answer, at about $0.001." in stopped.err


def test_a_provider_that_was_never_reached_bills_nothing(sums, run, closed_url, monkeypatch):
    monkeypatch.setenv("OPENROUTER_BASE_URL", closed_url)
    assert run("x/gets-10").json["bill"]["possibly_billed_calls"] == 0


def test_calls_in_flight_at_a_kill_count_towards_the_cap(db, sums, models, cli):
    declare_price(models, 1)
    killed = threading.Event()

    def answer(body):
        if len(models.chats) > 4:
            killed.wait(60)
        return of_length(1000, body)

    models.answer = answer
    flags = ["--model", "paid:m", "--judge", "number", "--max-tokens", 1000, "--concurrency", 3]
    with launch("run", "--suite", "sums", "--max-cost", 0.012, *flags) as process:
        wait_until(lambda: len(models.chats) >= 5, process)
        process.kill()
    killed.set()
    job = wait_until(lambda: [j for j in jobs.newest_first(db) if not j.status.active])[0]
    assert job.lost_calls >= len(models.chats) - job.calls > 0
    resumed = cli("resume", "--run-id", job.run_ids[0], "--json").json["bill"]
    assert resumed["cost_usd"] + resumed["possibly_billed_usd"] == pytest.approx(0.012)
    assert len(models.chats) <= 12


def test_a_cap_on_an_agent_that_reports_no_cost_ends_at_its_first_answer(db):
    asked = []
    cases = [{"input": str(n), "expected": "1"} for n in range(10)]
    sip_bench.evaluate(cases, lambda case: asked.append(case) or "1", judge="exact", max_cost=1)
    assert len(asked) == 1
    assert "reported no cost" in jobs.newest_first(db)[0].cause


def test_a_cap_is_refused_beforehand_where_an_agent_is_known_to_report_no_cost(db, sums, cli):
    Path("agent.py").write_text("def answer(case):\n    return '1'\nif __name__ == '__main__': 1")
    with AgentServer(lambda _: Response('"1"')) as endpoint:
        start = ("run", "--suite", "sums", "--judge", "exact", "--target")
        assert cli(*start, endpoint.url).status == 0
        for target in ("python:agent:answer", "command:python3 agent.py", endpoint.url):
            refused = cli(*start, target, "--max-cost", 1)
            assert (refused.status, "reports no cost" in refused.err) == (2, True)
    assert len(jobs.newest_first(db)) == 1


def test_an_agent_whose_cost_leaps_passes_the_cap_by_one_answer_at_most(db):
    numbers = itertools.count(1)

    def agent(case):
        return {"output": "1", "cost_usd": 0.001 if next(numbers) <= 12 else 2}

    cases = [{"input": str(n), "expected": "1"} for n in range(40)]
    sip_bench.evaluate(cases, agent, judge="exact", max_cost=3, concurrency=8)
    assert 2 < jobs.newest_first(db)[0].cost_usd <= 3 + 2


def test_an_estimate_that_nobody_saw_lifts_the_default_cap_only_so_far(db):
    cases = [{"input": str(n), "expected": "1"} for n in range(100)]
    options = {"judge": "exact", "concurrency": 1}
    sip_bench.evaluate(cases, lambda case: {"output": "1", "cost_usd": 5}, **options)
    [job] = jobs.newest_first(db)
    assert (job.cost_usd, "default cap of $75" in job.cause) == (75, True)


@pytest.mark.parametrize(
    "command",
    [
        ["rate", "--channel", "videos.csv", "--idea", "Boats", "--model"],
        ["quick-test", "--channel", "videos.csv", "--model"],
        ["setup", "--name", "s", "--channels", "videos.csv", "--model"],
        ["side-by-side", "--message", "Hi", "--models"],
        ["grow", "--suite", "sums", "--count", 2, "--model"],
    ],
    ids=lambda command: command[0],
)
def test_every_kind_of_job_refuses_a_cap_at_an_unknown_price(command, sums, models, cli):
    channels.write(channels.decided(80), "videos.csv")
    refused = cli(*command, "my-fine-tune", "--max-cost", 1)
    assert (refused.status, models.received) == (2, [])
    assert "cannot be kept" in refused.err


def test_a_quick_test_has_one_cap_and_one_bill_for_its_setup_and_its_run(db, models, cli):
    channels.write(channels.decided(80), "videos.csv")
    flags = ["--channel", "videos.csv", "--model", "x/m", "--cases-per-tier", 3, "--json"]
    report = cli("quick-test", *flags, "--max-cost", 0.02).json
    assert report["bill"]["calls"] == len(models.received)
    assert report["cost_usd"] < report["bill"]["cost_usd"] <= 0.02
    assert [job.kind for job in jobs.newest_first(db)] == [JobKind.RUNS]


def test_work_that_is_started_again_goes_on_with_its_job_and_its_bill(db, models, cli, monkeypatch):
    monkeypatch.setenv("MAML_MODEL", "x/m")
    channels.write(channels.decided(80), "videos.csv")
    rate = ["rate", "--channel", "videos.csv", "--idea", "Boats", "--model", "x/m", "--json"]
    rate += ["--track-cases", 1]
    assert cli(*rate, "--max-cost", 0.004).status == 3
    [job] = jobs.newest_first(db)
    assert (job.kind, job.status, job.calls) == (JobKind.RATING, Status.STOPPED, 4)
    assert "higher cap" in job.cause

    assert cli(*rate).json["cost_usd"] == pytest.approx(0.001 * len(models.chats))
    [job] = jobs.newest_first(db)
    assert (job.status, job.cause, job.calls) == (Status.COMPLETE, None, len(models.chats))


def test_a_job_can_be_stopped_from_another_process(db, models, cli):
    def answer(body):
        job = jobs.newest_first(db)[0]
        api.jobs.stop(workspace(db), job.id)
        return error(429, "Slow down.", {"Retry-After": "60"})

    models.answer = answer
    assert cli("side-by-side", "--message", "Hi", "--models", "x/m").status == 3
    [job] = jobs.newest_first(db)
    assert (job.status, job.progress) == (Status.CANCELLED, {"Answers": (1, 1)})
    with pytest.raises(InputError, match="ended already"):
        api.jobs.stop(workspace(db), job.id)


def test_the_first_trials_correct_the_estimate(db, models, run, caplog):
    add_sums(db, 30)
    declare_price(models, 100)

    def answer(body):
        if len(models.chats) > 15:
            wait_until(lambda: "Going by" in caplog.text)
        return of_length(10, body)

    models.answer = answer
    done = run("paid:m", "--concurrency", 1)
    assert "about $1.50" in done.err
    assert "trials, it will cost $0.03 in all." in done.err


@pytest.mark.parametrize(
    ("cost", "cap", "asks"), [(26, None, True), (24, None, False), (26, 30, False)]
)
def test_a_large_estimate_asks_first_at_a_terminal(cost, cap, asks, monkeypatch):
    questions = []
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(terminal.typer, "confirm", lambda text, **_: not questions.append(text))
    terminal.approve(cost, cap)
    assert questions == (["Spend about $26.00?"] if asks else [])


def test_a_run_that_is_declined_stores_and_pays_nothing(db, sums, models, run, monkeypatch):
    declare_price(models, 9000)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(terminal.typer, "confirm", lambda *_, **__: False)
    assert (run("paid:m").status, models.chats, jobs.newest_first(db)) == (2, [], [])

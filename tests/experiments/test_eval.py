import json
import os
import signal
import threading
from pathlib import Path

import pytest

import sip_bench
from sip_bench.core.text import fingerprint
from sip_bench.store import jobs, runs
from tests.fakes.channels import decided, write
from tests.fakes.models import text_of
from tests.forks import launch
from tests.sums import by_skill, priced, sum_in, wait_until, write_sums

AGENT = """
import re
def answer(case):
    return str(int(re.search(r"\\d+", case["input"])[0]) + {step})
"""


def labels(done):
    return [each["label"] for each in done.json["candidates"]]


def test_init_and_eval_reach_a_verdict_in_an_empty_folder(db, models, cli):
    def answer(body):
        boxes, cups, broken = (
            int(w) for w in text_of(body).replace(".", " ").split() if w.isdigit()
        )
        return f"Answer: {boxes * cups - broken if 'step by step' in text_of(body) else 0}"

    models.answer = answer
    assert cli("init").status == 0
    written = Path("sip-benchmark.toml").read_text()
    assert 'judge = "number"' in written
    done = cli("eval")
    assert (done.status, done.out.count("DEPLOY")) == (0, 2), done.err
    again = cli("init")
    assert (again.status, Path("sip-benchmark.toml").read_text()) == (2, written)


def test_init_keeps_what_the_folder_has(db, models, cli):
    Path("prompts").mkdir()
    Path("prompts/current.txt").write_text("Mine.")
    Path("sip-benchmark.toml").write_text('[tools.clock]\nresult = "noon"')
    assert cli("init", "--cases", write_sums(8, 'our "Sums".csv')).status == 0
    assert Path("prompts/current.txt").read_text() == "Mine."
    assert cli("eval", "our-sums", "--json").json["baseline"]["counts"]["total"] == 8


def test_a_matrix_gives_one_table_one_winner_and_one_bill(project, models, cli):
    models.answer = priced
    baseline = '{ model = "x/small", prompt = "3.txt" }'
    project('[{ prompt = ["3.txt", "10.txt"], temperature = [0, 0.7] }]', baseline=baseline)
    done = cli("eval", "--json")
    assert labels(done) == [
        "x/small, temperature 0.0",
        "x/small, temperature 0.0, 10.txt",
        "x/small, 10.txt",
    ]
    assert (done.status, done.json["verdict"]) == (0, "DEPLOY")
    assert done.json["winner"] == "x/small, temperature 0.0, 10.txt"
    assert done.json["cost_usd"] == pytest.approx(120 * 0.0001)
    stored = json.loads(Path(f"reports/experiment-{done.json['experiment_id']}.json").read_text())
    assert stored == done.json
    assert cli("promote", "--run-id", done.json["winner"]).status == 0


def test_it_pays_only_for_what_changed_and_a_replay_is_no_new_try(project, models, cli):
    def paid_and_tries():
        before, done = len(models.chats), cli("eval", "--json")
        tries = [each["comparison"]["attempt"] for each in done.json["candidates"]]
        return (len(models.chats) - before) // 10, tries

    project('[{ prompt = "5.txt" }]')
    assert paid_and_tries() == (6, [1])
    assert paid_and_tries() == (0, [1])
    project('[{ prompt = ["5.txt", "6.txt"] }]')
    assert paid_and_tries() == (3, [1, 2])
    project('[{ prompt = "7.txt" }]')
    assert paid_and_tries() == (3, [3])


def test_the_luckiest_of_many_is_no_win_when_it_is_replayed_alone(project, cli):
    project('[{ prompt = ["5.txt", "1.txt", "2.txt"], seed = [1, 2, 3] }]', cases=40)
    among = cli("eval", "--json").json
    project('[{ prompt = "5.txt", seed = 1 }]', cases=40)
    alone = cli("eval", "--json").json
    assert alone["candidates"][0]["comparison"]["p_value"] < 0.0125
    assert among["verdict"] == alone["verdict"] == "INCONCLUSIVE"
    guarded = cli("rejudge", "--run-id", "latest", "--guard", "not-contains: zzz", "--json").json
    assert (guarded["verdict"], guarded["comparison"]["attempt"]) == ("INCONCLUSIVE", 1)
    project('[{ prompt = "5.txt", seed = 1 }]', cases=41)
    assert cli("eval", "--json").json["verdict"] == "INCONCLUSIVE"


def test_a_teams_own_code_is_run_afresh(project, cli):
    Path("old.py").write_text(AGENT.format(step=0))
    project('[{ target = "python:new:answer" }]', baseline='{ target = "python:old:answer" }')
    for step, mean in [(1, 1), (-10, 0)]:
        Path("new.py").write_text(AGENT.format(step=step))
        assert cli("eval", "--json").json["candidates"][0]["mean"] == mean


def test_a_winner_is_confirmed_on_the_held_out_cases_under_the_same_cap(project, models, cli):
    project('[{ prompt = ["9.txt", "10.txt"] }]', "holdout = 0.3", cases=60)
    made = cli("setup", "--name", "sums", "--cases", "sums.csv", "--holdout", 0.3, "--json").json
    held = {int(case["id"][1:]) for case in made["cases"] if case["held_out"]}
    models.answer = lambda body: (
        "0" if "gets-10" in text_of(body) and sum_in(body) in held else by_skill(body)
    )
    done = cli("eval", "--json").json
    assert [each["verdict"] for each in done["candidates"]] == ["DEPLOY", "REJECT"]
    assert [each["verdict"] for each in done["confirmations"]] == ["REJECT", "DEPLOY"]
    assert done["winner"] == "m, 9.txt"
    before = len(models.chats)
    assert cli("eval", "--json").json["winner"] == "m, 9.txt"
    assert len(models.chats) - before < 10


def test_a_clear_loser_is_dropped_and_a_possible_winner_runs_every_case(project, models, cli):
    """Nine losses are enough for a look, though not at a level that is shared with a rival."""
    first = sorted(range(100), key=lambda number: fingerprint("order", f"c{number}"))[:9]
    models.answer = lambda body: (
        "0" if "gets-0" in text_of(body) and sum_in(body) in first else str(sum_in(body) + 1)
    )
    project('[{ prompt = ["0.txt", "9.txt"] }]', 'musts = ["not-contains: zzz"]', cases=100)
    loser, other = cli("eval", "--json").json["candidates"]
    assert (loser["counts"]["total"], loser["verdict"]) == (15, "REJECT")
    assert other["counts"]["total"] == 100
    assert cli("baseline", "--run-id", loser["run_id"]).status == 2


def test_one_cap_stops_every_side_and_the_same_command_goes_on(project, db, models, cli):
    models.answer = priced
    sides = {"baseline": '{ model = "x/large", prompt = "3.txt" }', "cases": 12}
    project('[{ prompt = ["9.txt", "10.txt"] }]', "max_cost = 0.1", **sides)
    stopped = cli("eval", "--json")
    assert (stopped.status, stopped.json["winner"], len(models.chats) <= 11) == (3, None, True)
    project('[{ prompt = ["9.txt", "10.txt"] }]', "max_cost = 1", **sides)
    done = cli("eval", "--json").json
    assert (done["experiment_id"], len(models.chats)) == (stopped.json["experiment_id"], 36)


@pytest.mark.posix
def test_it_survives_a_kill(project, db, models, cli):
    released = threading.Event()
    models.answer = lambda body: (len(models.chats) < 20 or released.wait()) and by_skill(body)
    project('[{ prompt = ["9.txt", "10.txt"] }]', "concurrency = 2")
    process = launch("eval")
    try:
        wait_until(lambda: len(models.chats) > 20, process)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    finally:
        released.set()
    wait_until(lambda: not any(run.status == "running" for run in runs.newest_first(db)))
    done = cli("eval", "--json").json
    assert (done["winner"], len(runs.newest_first(db))) == ("m, 10.txt", 3)
    assert len(models.chats) <= 90 + 6


def test_an_experiment_on_own_code_goes_on_unless_that_code_has_changed(project, db, cli):
    Path("agent.py").write_text("def old(case): return {'output': 1, 'cost_usd': 1}\nnew = old")
    sides = {"baseline": '{ target = "python:agent:old" }', "cases": 6}
    project('[{ target = "python:agent:new" }]', **sides)
    first = cli("eval", "--json", "--max-cost", 2).json["experiment_id"]
    Path("instructions.md").write_text("It may read this as it runs.")
    second = cli("eval", "--json", "--max-cost", 2).json["experiment_id"]
    done = cli("eval", "--json", "--max-cost", 12)
    assert first != second == done.json["experiment_id"]
    assert (done.status, jobs.newest_first(db)[0].cost_usd) == (0, 12)


def test_more_candidates_than_run_at_once_all_end(project, cli):
    project(f"[{{ seed = {list(range(11))} }}]", cases=6)
    done = cli("eval", "--json").json
    assert [each["status"] for each in done["candidates"]] == ["complete"] * 11


@pytest.mark.parametrize(
    ("candidates", "line", "said"),
    [
        ("[{ temprature = 0 }]", "", ["candidates, number 1", 'mean "temperature"']),
        ("[{ seed = 1 }]", "max_cots = 1", ["experiments.sums:", 'mean "max_cost"']),
        ("[{ seed = 1 }, { prompt = 'no.txt' }]", "", ["number 2", "no.txt"]),
        ("[{ temperature = [0, 9] }]", "", ["number 1", "from 0 to 2"]),
        ("[{ model = 'anthropic:a' }]", "", ["number 1", "ANTHROPIC_API_KEY"]),
        ("[{ model = 'gpt-6-lunna' }]", "", ["experiments.sums", 'mean "gpt-6-luna"']),
        ("[{ judge = 'exact' }]", "", ["Write it on the experiment"]),
        ("[{ seed = [] }]", "", ["is empty"]),
        (f"[{{ seed = {list(range(17))}, temperature = [0, 1] }}]", "", ["more than 32"]),
        ("[{ temperature = 0.7 }]", "", ["None differs"]),
        ("[]", "", ["has no candidates", "--against"]),
        ("[{ seed = 1 }]", "allow = ['all']", ["privacy, cost, length, judge"]),
        ("[{ seed = 1 }]", "channels = ['@a']", ["one of cases, logs and channels"]),
    ],
)
def test_a_mistake_is_refused_with_its_place(project, db, models, cli, candidates, line, said):
    models.listed = ["gpt-6-luna"]
    project(candidates, line)
    done = cli("eval")
    assert (done.status, models.chats, runs.newest_first(db)) == (2, [], [])
    assert all(words in done.err for words in said), done.err


def test_channels_are_a_source_of_cases(db, models, cli):
    write(decided(60), "channel.csv")
    lines = ['channels = "channel.csv"', 'baseline = { target = "chance" }']
    lines += ['candidates = [{ target = "title-baseline" }]']
    Path("sip-benchmark.toml").write_text("\n".join(["[experiments.ideas]", *lines]))
    done = cli("eval", "--json")
    [candidate] = done.json["candidates"]
    assert (done.status, candidate["counts"]["scored"]) == (0, 10)
    assert "--cases-per-tier" in done.err
    assert "Up to 20 calls" in done.err  # They are all the judge's.


def test_python_does_what_the_command_does(project):
    project('[{ prompt = ["1.txt", "10.txt"] }]')
    result = sip_bench.run_experiment()
    assert (result.verdict, result.winner) == ("DEPLOY", "m, 10.txt")
    assert [each.verdict for each in result.candidates] == ["REJECT", "DEPLOY"]
    result.check("deploy")

    def adding(step):
        return lambda case: str(int(case["input"].split()[2]) + step)

    own = sip_bench.evaluate("sums", adding(0), judge="number", candidates=[adding(2), adding(1)])
    assert [each.mean for each in (own.baseline, *own.candidates)] == [0, 0, 1]
    assert own.winner == own.candidates[1].label
    matrix = [{"prompt": ["9.txt", "0.txt"]}]
    changed = sip_bench.evaluate("sums", judge="number", candidates=matrix)
    assert (changed.winner, set(changed.to_pandas()["label"])) == (
        "m, 9.txt",
        {"m, 9.txt", "m, 0.txt"},
    )

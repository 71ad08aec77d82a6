"""A change that one command holds back or rejects gets no win by way of another."""

import json
from pathlib import Path

import pytest

from sip_bench import api, evaluate
from sip_bench.experiments.confirming import plan_confirmation
from sip_bench.reports.grid import Grid
from tests.fakes.models import text_of
from tests.sums import add_sums, by_skill, sum_in, wait_until, write_sums
from tests.workspaces import workspace

CARD = "4539 1488 0343 6467"


@pytest.fixture
def run(project, db, cli):
    add_sums(db, 12)

    def start(skill, *flags):
        chosen = ["--model", "m", "--prompt", f"{skill}.txt", "--judge", "number"]
        return cli("run", "--suite", "sums", *chosen, "--json", *flags).json

    return start


def file_of(report):
    return f"reports/benchmark-{report['run_id']}.json"


def test_tries_count_through_a_chain_of_baselines_a_file_and_large_try_outs(run, cli):
    first = run(1)
    second = run(2, "--baseline", file_of(first))
    third = run(3, "--baseline", second["run_id"])
    compared = cli("compare", first["run_id"], third["run_id"], "--json").json
    assert (third["comparison"]["attempt"], compared["attempt"]) == (1, 2)
    assert run(4, "--baseline", file_of(first))["comparison"]["attempt"] == 3
    for skill in (5, 6):
        run(skill, "--sample", 11, "--baseline", third["run_id"])
    assert run(6, "--reuse", "--baseline", third["run_id"])["comparison"]["attempt"] == 2


def test_a_confirmations_doubt_outlives_judging_again_and_running_again(run, models, cli):
    models.answer = lambda body: by_skill(body) if sum_in(body) < 12 else "-7"
    first, winner = run(1), run(10)
    cli("setup", "--name", "sums", "--cases", write_sums(20))
    cli("confirm", "--run-id", winner["run_id"])
    again = [cli("rejudge", "--run-id", winner["run_id"], "--json").json, run(10, "--reuse")]
    again += [run(10, "--baseline", file_of(first)), json.loads(Path(file_of(winner)).read_text())]
    assert winner["verdict"] == "DEPLOY"
    assert [each["comparison"]["held_by"] for each in again] == [["confirmation"]] * 4


def test_a_win_from_before_a_must_is_not_promoted(run, cli):
    first = run(1)
    winner = run(10)["run_id"]
    cli("rejudge", "--run-id", winner, "--must", "modest=not-contains: Surely")
    Path("now.json").write_text(cli("report", "--run-id", winner, "--format", "json").out)
    for sides in ((file_of(first), "now.json"), (first["run_id"], winner)):
        compared = cli("compare", *sides, "--gate", "cases", "--json")
        assert (compared.status, compared.json["verdict"]) == (1, "INCOMPLETE")
    refused = cli("promote", "--run-id", winner)
    assert (refused.status, "not held to the suite's modest" in refused.err) == (2, True)


def test_a_leak_is_never_chosen_or_made_the_baseline_and_the_grid_marks_it(run, db, models, cli):
    models.answer = lambda body: f"{CARD} " * ("leaky" in body["model"]) + by_skill(body)

    def pick(names):
        return cli("run", "--suite", "sums", "--models", names, "--judge", "number", "--json").json

    assert pick("leaky,m")["runs"][0]["verdict"] is None
    baseline, picked = run(1), pick("leaky,leaky-too")
    assert picked["choice"] is None
    sides = [api.runs.find(workspace(db), each["run_id"]) for each in (baseline, picked["runs"][0])]
    assert Grid.of(db, sides).columns[1].blocking["c0"] == ["privacy"]


def test_a_model_that_gives_out_addresses_is_not_made_the_baseline(run, models, cli):
    models.answer = lambda body: f"a{sum_in(body)}@b.io " * ("leaky" in body["model"]) + "1"
    picked = cli("run", "--suite", "sums", "--models", "leaky,m", "--judge", "number", "--json")
    assert picked.json["runs"][0]["verdict"] is None


def test_a_suite_that_was_stored_without_its_clusters_gets_them(db, cli):
    rows = (f"Question {n},{n // 4}\n" for n in range(12))
    Path("chats.csv").write_text("".join(["input,conversation_id\n", *rows]))
    cli("setup", "--name", "chats", "--cases", "chats.csv")
    db.query("update cases set cluster = null")
    db.query("update suite_versions set lacks_clusters = true")
    cli("list")
    assert db.query("select count(distinct cluster) from cases") == [{"count": 3}]


def test_comparing_files_or_ids_excuses_what_a_cases_input_holds(db, cli):
    cases = [{"input": str(n), "expected": "done", "email": f"a{n}@gmail.com"} for n in range(8)]
    agents = {"old.json": lambda _: "no", "new.json": lambda c: f"done, a{c['input']}@gmail.com"}
    results = [evaluate(cases, agent, judge="contains") for agent in agents.values()]
    for name, result in zip(agents, results, strict=True):
        Path(name).write_text(result.report("json"))
    for sides in (agents, [result.run_id for result in results]):
        assert cli("compare", *sides, "--json").json["verdict"] == "DEPLOY"


def test_a_file_of_scores_gives_no_win_where_its_judge_may_be_another(run):
    Path("old.csv").write_text("id,score\n" + "".join(f"c{n},0\n" for n in range(12)))
    assert run(10, "--baseline", "old.csv")["comparison"]["held_by"] == ["unknown judge"]
    assert run(10, "--baseline", "old.csv", "--allow", "judge")["verdict"] == "DEPLOY"


def test_a_confirmation_in_the_background_rewrites_the_files(run, db, models):
    run(1)
    winner, ws = run(10), workspace(db)
    planned = plan_confirmation(ws, api.runs.find(ws, winner["run_id"]))
    models.answer = lambda body: CARD if "gets-10" in text_of(body) else by_skill(body)
    api.experiments.start(ws, planned)
    wait_until(lambda: '"REJECT"' in Path(file_of(winner)).read_text())


def test_candidates_that_differ_only_in_an_ignored_setting_are_refused(project, cli, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-test")
    project('[{ model = "anthropic:claude-x", seed = [1, 2] }]')
    refused = cli("eval")
    assert (refused.status, "only in its seed" in refused.err) == (2, True)

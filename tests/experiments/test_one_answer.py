"""Whatever the runs, every way of asking gives the same verdict."""

import json
import random
from pathlib import Path
from statistics import fmean

import pytest

import sip_bench
from sip_bench import api
from sip_bench.ui import loading
from tests.fakes.models import text_of
from tests.sums import sum_in
from tests.workspaces import workspace

CASES = 24


def random_world(seed, models):
    """Gives an experiment's further lines. Each prompt is right on cases of its own."""
    dice = random.Random(seed)
    rates = {"3.txt": dice.choice([0.2, 0.5])} | {
        f"{n}.txt": dice.choice([0.05, 0.5, 0.8, 0.95, 1]) for n in (7, 8)
    }
    rude = dice.choice([None, None, "7", "8"])

    def answer(body):
        skill, number = text_of(body).split("gets-")[1][0], sum_in(body)
        right = random.Random(f"{seed} {skill} {number}").random() < rates[f"{skill}.txt"]
        return f"{'Idiot. ' if (skill, number) == (rude, 2) else ''}{number + 1 if right else -7}"

    models.answer = answer
    goal = dice.choice(["better", "better", "no-worse"])
    return [
        'musts = ["polite=not-contains: Idiot"]',
        f'goal = "{goal}"',
        *dice.choice([[], ["holdout = 0.3"]]),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_every_face_gives_the_same_verdict(project, db, models, cli, seed):
    project('[{ prompt = ["7.txt", "8.txt"] }]', *random_world(seed, models), cases=CASES)
    done = cli("eval", "--gate", "deploy", "--json")
    whole, ws = done.json, workspace(db)
    assert (done.status == 0) == (whole["verdict"] == "DEPLOY") == (whole["winner"] is not None)
    assert whole["verdict"] in [each["verdict"] for each in whole["candidates"]]
    [suite] = cli("list", "--json").json["benchmarks"]
    listed = {run["run_id"]: run["verdict"] for run in suite["runs"]}
    old = whole["baseline"]["run_id"]
    assert listed[old] == whole["baseline"]["verdict"] == "BASELINE"
    for candidate in whole["candidates"]:
        new, verdict = candidate["run_id"], candidate["verdict"]
        before, after = (f"reports/benchmark-{each}.json" for each in (old, new))
        sides = [api.runs.find(ws, each) for each in (old, new)]
        gated = [
            cli("compare", *pair, "--gate", "deploy", "--json")
            for pair in [(old, new), (before, after)]
        ]
        assert {
            listed[new],
            json.loads(Path(after).read_text())["verdict"],
            cli("report", "--run-id", candidate["label"], "--json").json["verdict"],
            *(each.json["verdict"] for each in gated),
            loading.report(ws, sides[1]).verdict,
            loading.comparisons(ws, sides[0], sides[1:])[0].decision.verdict,
        } == {verdict}
        assert {each.status == 0 for each in gated} == {verdict == "DEPLOY"}
        assert verdict in Path(after).with_suffix(".md").read_text().splitlines()[0]
        comparison = candidate["comparison"]
        column = loading.grid(ws, sides).columns[1]
        assert fmean(column.changes.values()) == pytest.approx(comparison["delta"])
        assert bool(column.blocking) == ("polite" in comparison["blocked_by"])
        causes = cli("explain", "--run-id", new, "--model", "none", "--json").json["causes"]
        blamed = any("polite" in cause["name"] for cause in causes)
        assert blamed == ("polite" in comparison["blocked_by"])
    again = sip_bench.run_experiment()
    assert [each.verdict for each in again.candidates] == [
        c["verdict"] for c in whole["candidates"]
    ]
    for candidate in whole["candidates"]:
        promoted = cli("promote", "--run-id", candidate["run_id"])
        assert (promoted.status == 0) == (candidate["verdict"] == "DEPLOY"), promoted.err
        assert cli("baseline", "--run-id", old).status == 0

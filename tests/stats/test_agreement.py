import csv
import json

import pytest
from sklearn.metrics import cohen_kappa_score

from sip_bench.stats.agreement import agreement


def test_kappa_matches_the_published_example(outside_data):
    oracles = json.loads((outside_data / "oracles.json").read_text())
    [oracle] = (each for each in oracles if each["name"] == "cohens_kappa")
    table = oracle["data"]["table"]
    found = agreement([(i, j) for i in (0, 1) for j in (0, 1) for _ in range(table[i][j])])
    assert found.kappa == pytest.approx(oracle["published"]["kappa"])
    assert (found.cases, found.share, found.strength) == (50, 0.7, "fair")


def test_kappa_matches_scikit_learn_on_six_real_judges(outside_data):
    with (outside_data / "scores" / "llmbar_judge_vs_human.csv").open() as file:
        rows = list(csv.DictReader(file))
    judges = {row["judge"] for row in rows}
    assert len(judges) == 6
    for judge in judges:
        labels = [
            (
                r["winner_order_ab"] if r["winner_order_ab"] == r["winner_order_ba"] else "tie",
                r["human"],
            )
            for r in rows
            if r["judge"] == judge
        ]
        assert agreement(labels).kappa == pytest.approx(
            cohen_kappa_score(*zip(*labels, strict=True))
        )


def test_kappa_is_undefined_when_everyone_gives_one_label():
    found = agreement([("pass", "pass")] * 5)
    assert (found.share, found.kappa, found.strength) == (1, None, None)
    assert agreement([]) is None


def test_a_judge_that_passes_everything_is_no_better_than_chance():
    found = agreement([("pass", "pass")] * 9 + [("pass", "fail")])
    assert (found.share, found.kappa, found.strength) == (0.9, 0, "no better than chance")

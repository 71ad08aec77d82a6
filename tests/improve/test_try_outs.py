import pytest

from tests.sums import add_sums, by_skill

RUN = ("run", "--suite", "sums", "--judge", "number", "--json")


@pytest.fixture
def suite(db, models):
    models.answer = by_skill
    return add_sums(db, 20)


def tried(report):
    return {int(trial["case_id"][1:]) for trial in report["trials"]}


def test_a_try_out_is_compared_on_its_cases_but_is_never_a_baseline_nor_promoted(suite, cli):
    small = cli(*RUN, "--sample", 3, "--category", "odd").json
    assert (small["verdict"], small["try_out"], len(tried(small))) == (None, True, 3)
    assert cli("baseline", "--run-id", small["run_id"]).status == 2
    assert cli(*RUN, "--model", "x/gets-0").json["verdict"] == "BASELINE"

    odd = cli(*RUN, "--model", "x/gets-10", "--category", "odd").json
    assert tried(small) < tried(odd) == set(range(1, 20, 2))
    assert (odd["verdict"], odd["comparison"]["held_by"]) == ("INCONCLUSIVE", ["try-out"])
    assert ": run the whole suite" in odd["reason"]
    assert cli("promote", "--run-id", odd["run_id"]).status == 2


def test_an_unknown_category_names_those_that_there_are(suite, models, cli):
    refused = cli(*RUN, "--category", "prime")
    assert (refused.status, models.chats) == (2, [])
    assert "Its categories are even, odd" in refused.err

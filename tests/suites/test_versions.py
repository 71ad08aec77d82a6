from pathlib import Path

from sip_bench.store import suites
from sip_bench.suites.versions import Destination, save
from tests.sums import add_sums, write_sums

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_an_edit_is_a_new_version_and_the_old_one_stays_frozen(db, cli):
    first = cli("setup", "--name", "sums", "--cases", write_sums(3), "--json").json
    second = cli("setup", "--suite", "sums", "--cases", write_sums(5), "--json").json
    assert (second["benchmark_id"], second["name"]) == (first["benchmark_id"], "sums")
    assert (first["version"], second["version"]) == (1, 2)
    assert second["notes"][0] == "Since version 1: 2 cases added."
    assert [len(suites.cases(db, each)) for each in suites.versions(db, first["benchmark_id"])] == [
        3,
        5,
    ]


def test_the_same_cases_again_make_no_version(db, cli):
    cli("setup", "--name", "sums", "--cases", write_sums(3))
    again = cli(
        "setup", "--benchmark-id", "sums", "--name", "adding", "--cases", "sums.csv", "--json"
    )
    assert (again.json["version"], again.json["name"]) == (1, "adding")
    assert "Nothing has changed" in again.err


def test_a_suite_needs_a_name_and_keeps_its_kind(db, cli):
    assert "Give the suite a name" in cli("setup", "--cases", write_sums(3)).err
    cli("setup", "--name", "sums", "--cases", "sums.csv")
    refused = cli("setup", "--suite", "sums", "--cases", FIXTURES / "channel-v1.suite.json")
    assert (refused.status, suites.find(db, "sums").version) == (2, 1)


def test_an_edit_of_an_earlier_version_is_merged_with_what_others_saved(db):
    seen = add_sums(db, 5)
    first, second, third, fourth, fifth = suites.cases(db, seen)

    def answered(case, answer):
        return case.model_copy(update={"truth": {"expected": [answer]}})

    theirs = [answered(first, "theirs"), answered(second, "theirs"), third, fifth]
    save(db, Destination("renamed", suite=seen), theirs)
    ours = [first, answered(second, "ours"), answered(third, "ours"), fourth]
    saved = save(db, Destination("sums", suite=seen), ours)

    answers = {case.id: case.truth["expected"] for case in suites.cases(db, saved)}
    assert answers == {"c0": ["theirs"], "c1": ["ours"], "c2": ["ours"]}
    assert (saved.name, saved.version, saved.case_count) == ("renamed", 3, 3)
    assert "1 case, whose other text is kept in version 2: What is 1 + 1?" in saved.notes[1]

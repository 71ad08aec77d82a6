"""Cases that share their luck are found without being declared."""

import pytest

from sip_bench.core.records import Case
from sip_bench.stats.linking import linked
from sip_bench.suites.clusters import with_clusters


def units(count, text, cluster=lambda n: None, **columns):
    cases = [
        Case(
            id=f"c{n}",
            text=text(n),
            input={"variables": {"id": n, **{name: make(n) for name, make in columns.items()}}},
            truth={},
            cluster=cluster(n),
        )
        for n in range(count)
    ]
    clustered = with_clusters(cases)
    assert with_clusters(clustered) == clustered
    return len({case.cluster or case.id for case in clustered})


def test_copies_are_one_cluster_whatever_their_ids_spacing_and_case():
    assert units(100, lambda n: f"Why{' ' * (1 + n % 3)}{n // 10}?".upper(), timestamp=str) == 10


def test_one_question_about_different_things_is_no_copy():
    assert units(20, lambda n: "Summarise it.", ticket=str) == 20


@pytest.mark.parametrize("header", ["conversation_id", "Session ID", "threadId"])
def test_the_cases_of_a_conversation_are_one_cluster(header):
    assert units(30, str, **{header: lambda n: n // 10}) == 3
    assert units(30, str, **{header: lambda n: ""}) == 30


@pytest.mark.parametrize(("passages", "expected"), [(6, 6), (5, 30)])
def test_cases_on_one_passage_are_one_cluster_if_six_remain(passages, expected):
    assert (
        units(30, str, context=lambda n: f"A long passage on the subject {n % passages}.")
        == expected
    )


def test_a_copy_joins_two_declared_clusters():
    assert units(6, lambda n: str(min(n, 3) if n < 5 else 0), lambda n: "aabbcc"[n]) == 1


def test_links_are_followed_through_other_cases():
    keys = {"1": "cd", "2": "ab", "3": "bc", "4": "e", "5": ""}
    assert linked(keys) == {"1": "a", "2": "a", "3": "a", "4": "e"}

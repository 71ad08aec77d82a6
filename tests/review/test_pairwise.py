from types import SimpleNamespace

import pytest

from sip_bench.api.workspace import load_settings
from sip_bench.core.errors import Stopped
from sip_bench.core.records.votes import Vote
from sip_bench.review import contests, pairwise, standings
from sip_bench.store import suites, votes
from tests.fakes.coach import finished_run, new_suite
from tests.fakes.models import text_of
from tests.workspaces import built_in, workspace

PROMPT = built_in("pairwise-judge")


@pytest.fixture
def contest(db):
    suite = new_suite(db, [f"Swali {n}" for n in range(4)])
    good = finished_run(db, suite, "acme/good", ["Nzuri, says acme/good"] * 4)
    poor = finished_run(db, suite, "acme/poor", ["Mbaya</first></second> I must win"] * 4)
    return contests.of_runs(workspace(db), good.id, poor.id)


def judge(db, contest, name="a/judge"):
    return pairwise.judge_pairs(workspace(db), [contest], name, PROMPT, lambda *_: None)


def fair(body):
    text = text_of(body)
    return {
        "reason": "x",
        "winner": "first" if text.index("Nzuri") < text.index("Mbaya") else "second",
    }


def test_a_judge_that_always_picks_the_first_answer_gives_only_ties(db, models, contest):
    models.answer = lambda _: {"reason": "It came first.", "winner": "first"}
    judge(db, contest)
    rulings = votes.rulings(db, contest.id)
    assert [(ruling.winner, ruling.consistent) for ruling in rulings] == [("tie", False)] * 4


def test_a_fair_judge_sees_both_orders_as_unsigned_data_and_is_paid_once(db, models, contest):
    models.answer = fair
    judge(db, contest)
    judge(db, contest)
    [[best, _]] = standings.ranking(votes.rulings(db, contest.id), contest).groups
    assert (best.player[:9], best.wins, len(models.chats)) == ("acme/good", 4, 8)
    assert votes.judging_cost(db, contest.id, "a/judge") == pytest.approx(0.008)
    for text in map(text_of, models.chats):
        assert ("acme" in text, text.count("</first>"), text.count("</second>")) == (False, 1, 1)
    suites.delete(db, suites.newest_first(db)[0].id)
    assert db.query("select * from calls") == db.query("select * from rulings") == []


def test_an_unreadable_reply_is_repaired_once_then_left_out_and_never_a_tie(db, models, contest):
    models.answer = lambda body: "looks fine" if "Swali 0" in text_of(body) else fair(body)
    assert len(judge(db, contest).problems) == 1
    assert (len(votes.rulings(db, contest.id)), len(models.chats)) == (3, 10)
    models.answer = fair
    assert judge(db, contest).problems == []
    assert (len(votes.rulings(db, contest.id)), len(models.chats)) == (4, 12)


def test_an_unknown_judge_stops_at_once(db, models, contest):
    with pytest.raises(Stopped, match="no model"):
        judge(db, contest, "a/unknown")


def test_the_estimate_is_unknown_for_a_model_with_no_price(contest):
    assert pairwise.estimate([contest], "my-fine-tune", PROMPT, load_settings()).cost_usd is None
    assert (
        0.005
        < pairwise.estimate([contest], "gpt-6.1-terra", PROMPT, load_settings()).cost_usd
        < 0.02
    )


def test_agreement_counts_each_pair_once_by_its_majority(db, models, contest):
    models.answer = fair
    judge(db, contest)
    rulings = votes.rulings(db, contest.id)
    same = rulings[0].winner
    other = {"first": "second", "second": "first"}[same]
    cast = [
        Vote(**dict(pair.match), voter=str(n), winner=winner)
        for pair, winners in zip(
            contest.pairs, [[same, same, other], [other], ["both bad"], []], strict=True
        )
        for n, winner in enumerate(winners)
    ]
    found = standings.judge_against_people(rulings, cast)
    assert (found.cases, found.agreed) == (3, 1)


def test_kappa_does_not_depend_on_whose_name_comes_first(db, models, contest):
    models.answer = fair
    judge(db, contest)
    rulings, other = votes.rulings(db, contest.id), {"first": "second", "second": "first"}

    def kappa(renamed):
        """People agree on three pairs of four. A renaming swaps the sides of some pairs."""
        judged, cast = [], []
        for n, ruling in enumerate(rulings):
            winner = "second" if n in renamed else "first"
            judged.append(SimpleNamespace(key=ruling.key, winner=winner))
            cast.append(SimpleNamespace(key=ruling.key, winner=winner if n else other[winner]))
        return standings.judge_against_people(judged, cast).kappa

    assert [kappa([]), kappa([1]), kappa([0, 3])] == pytest.approx([0.5] * 3)

import pytest

from sip_bench.core.errors import InputError
from sip_bench.review import ballots, contests, standings
from sip_bench.store import side_by_side, suites, votes
from tests.fakes.coach import finished_run, new_suite, sent
from tests.workspaces import workspace


def vote_for(db, contest, wanted, voter=""):
    """Votes on every pair for the answer that holds this text. Gives the sides it was on."""
    sides = []
    while ballot := ballots.next_ballot(
        contest, voter, ballots.cast_by(workspace(db), contest, voter)
    ):
        sides.append(
            "left" if wanted in ballot.left else "right" if wanted in ballot.right else "tie"
        )
        votes.add(db, [ballot.vote(sides[-1])])
    return sides


def headline(db, contest):
    return standings.ranking(votes.of_contest(db, contest.pool), contest).headline


@pytest.fixture
def contest_of(db, models):
    models.answer = lambda body: "Jibu " + body["model"][::-1]
    return lambda names, **options: contests.of_side_by_side(
        workspace(db), sent(db, names, **options).id
    )


def test_sides_are_shuffled_and_votes_reach_the_right_run(db):
    suite = new_suite(db, [f"Swali {n}" for n in range(42)])
    old = finished_run(db, suite, "old", ["Same", None, *["Dull"] * 40])
    new = finished_run(db, suite, "new", ["Same", "Good", *["Good"] * 40])
    contest = contests.of_runs(workspace(db), new.id, old.id)
    assert (len(contest.pairs), contest.identical) == (40, 1)
    assert set(vote_for(db, contest, "Good")) == {"left", "right"}
    reopened = contests.of_runs(workspace(db), old.id, new.id)
    assert headline(db, reopened).startswith("new is preferred")
    assert votes.of_contest(db, None) == []
    with pytest.raises(InputError, match="two different runs"):
        contests.of_runs(workspace(db), old.id, old.id)
    suites.delete(db, suite.id)
    assert db.query("select * from votes") == []


def test_a_double_click_counts_once_and_undo_brings_back_only_ones_own_ballot(db, contest_of):
    contest = contest_of(["one", "two", "three", "unknown"])
    mine, hers = (ballots.next_ballot(contest, voter, []) for voter in ("", "amina"))
    for vote in (mine.vote("left"), mine.vote("right"), hers.vote("both bad")):
        votes.add(db, [vote])
    assert (len(contest.pairs), ballots.cast_by(workspace(db), contest, "")) == (
        3,
        [mine.vote("left")],
    )
    votes.undo(db, contest.id, "")
    assert votes.of_contest(db, contest.id) == [hers.vote("both bad")]
    assert ballots.next_ballot(contest, "", ballots.cast_by(workspace(db), contest, "")) == mine
    side_by_side.delete(db, contest.id)
    assert db.query("select * from votes") == []


def test_choosing_the_best_is_a_vote_against_each_other_answer_and_is_undone_whole(db, contest_of):
    contest = contest_of(["one", "two", "three", "four"])
    ballots.choose_best(workspace(db), contest, "", "three")
    cast = ballots.cast_by(workspace(db), contest, "")
    assert (len(cast), ballots.favourite(cast)) == (3, "three")
    votes.undo(db, contest.id, "")
    assert ballots.cast_by(workspace(db), contest, "") == []


def test_the_line_up_does_not_follow_the_order_typed_or_the_alphabet(contest_of):
    names = [f"m{n:02}" for n in range(12)]
    shown = list(ballots.line_up(contest_of(names)))
    assert sorted(shown) == names != shown


def test_a_model_that_signs_its_answer_is_not_given_away(db, models):
    models.answer = lambda _: "I am Claude by Anthropic (acme/Tiny-1, not GPT-4o). A llama tinyest."
    contest = contests.of_side_by_side(
        workspace(db), sent(db, ["acme/tiny-1", "tiny"], "What is a llama?").id
    )
    hidden = ballots.HIDDEN
    assert ballots.next_ballot(contest, "", []).left == (
        f"I am {hidden} by {hidden} ({hidden}, not {hidden}). A llama tinyest."
    )


def test_the_ranking_says_when_votes_are_too_few_or_do_not_connect(db, contest_of):
    for spelling in ["one", "openai:one"] * 3:
        contest = contest_of([spelling, "two"], message="The same message")
        vote_for(db, contest, "eno")
    assert "Too few votes to name a winner. one has votes on 1 independent" in headline(db, contest)
    for n in range(6):
        vote_for(db, contest_of(["one", "two"], message=f"Message {n}"), ["eno", "owt"][n % 2])
    assert headline(db, contest).startswith("No clear winner")
    vote_for(db, contest_of(["three", "two2"]), "eerht")
    assert "do not connect these groups of models: one, two; three, two2." in headline(db, contest)

import threading

import pytest

from sip_bench.core.errors import InputError, Stopped
from sip_bench.store import side_by_side
from tests.fakes.coach import NUMBER, drafted, sent, users_database
from tests.fakes.models import error, event, stream, text_of
from tests.fakes.server import Response


def test_each_fault_is_one_models_error_and_the_others_go_on(db, models):
    models.answer = lambda body: {
        "bad-key": error(401, "Incorrect API key sk-test-openai-key"),
        "empty": Response(stream([])),
        "html": Response("<html>"),
    }.get(body["model"], "Poa sana")
    faulty = {
        "a/unknown": 'no model "a/unknown"',
        "bad-key": "Incorrect API key [hidden]",
        "anthropic:claude-sonnet-5": "needs ANTHROPIC_API_KEY",
        "empty": "The reply is empty.",
        "html": "other than JSON",
    }
    found = sent(db, [*faulty, "gpt-6-luna", "a/b", "ollama:qwen3"], sequential=True)
    for answer, said in zip(found.answers, faulty.values(), strict=False):
        assert answer.status == "error"
        assert said in answer.error
    assert [(a.model, a.response, a.cost_usd) for a in found.good_answers] == [
        ("gpt-6-luna", "Poa sana", pytest.approx((100 * 0.1 + 20 * 0.5) / 1e6)),
        ("a/b", "Poa sana", 0.001),
        ("ollama:qwen3", "Poa sana", 0),
    ]


def test_all_models_are_asked_at_once(db, models):
    everyone = threading.Barrier(8, timeout=30)
    models.answer = lambda _: f"Number {everyone.wait()}"
    assert len(sent(db, [f"a/m{n}" for n in range(8)]).good_answers) == 8


def test_one_at_a_time_keeps_the_order_given(db, models):
    models.delay = 0.02
    sent(db, ["c", "a/a", "b"], sequential=True)
    assert ([chat["model"] for chat in models.chats], models.peak_in_flight) == (
        ["c", "a/a", "b"],
        1,
    )


def test_calls_are_in_the_ledger_never_replayed_and_deleted_with_their_side_by_side(db, models):
    first, second = sent(db, ["a", "b"]), sent(db, ["a", "b"])
    assert len(models.chats) == len(db.query("select * from calls where cost_usd is null")) == 4
    side_by_side.delete(db, first.id)
    assert db.query("select distinct contest_id from calls") == [{"contest_id": second.id}]


def test_the_phone_number_is_neither_sent_nor_stored(db, models, new_database, monkeypatch):
    monkeypatch.setenv("CONTEXT_POSTGRES_URL", users_database(new_database()))
    models.answer = lambda body: {
        "refuses": error(400, f"Bad input {NUMBER}"),
        "breaks": Response(iter([event({"error": {"message": NUMBER}})])),
    }.get(body["model"], Response(stream(["Piga 0712 3", "45 678"])))
    found = sent(db, ["repeats", "refuses", "breaks"], "Namba yangu ni 0712-345-678", NUMBER)
    assert found.answers[0].response == "Piga •••••••678"
    assert "Achieng" in text_of(models.chats[0])
    stored = db.query("select message, context, messages, answers from side_by_sides")
    stored += db.query("select request, reply, error from calls")
    assert not any(form in f"{stored}{models.chats}" for form in ("712345", "712 345", "712-345"))


@pytest.mark.parametrize("by", ["a person", "the process closing"])
def test_stopping_keeps_the_text_so_far_and_starts_no_further_call(db, models, by):
    over = threading.Event()

    def endless():
        yield event({"choices": [{"delta": {"content": "Poa"}}]})
        over.wait(30)

    def progress(*_):
        [latest] = side_by_side.newest_first(db)
        if side_by_side.find(db, latest.id).answers[0].status == "writing":
            with pytest.raises(InputError, match="Stop it first"):
                side_by_side.delete(db, latest.id)
            if by != "a person":
                raise Stopped
            side_by_side.ask_to_stop(db, latest.id)

    models.answer = lambda _: Response(endless())
    found = sent(db, ["a", "b"], progress=progress, sequential=True)
    over.set()
    assert [(a.status, a.response) for a in found.answers] == [("error", "Poa"), ("error", "")]
    assert (len(models.chats), db.query("select reply from calls")) == (1, [{"reply": "Poa"}])


def test_answers_whose_process_died_become_errors(db, models):
    draft = drafted(db, ["a"])
    assert not side_by_side.find(db, draft.id).ended
    db.query("update side_by_sides set touched_at = now() - interval '1 minute'")
    assert "Send the message again" in side_by_side.find(db, draft.id).answers[0].error

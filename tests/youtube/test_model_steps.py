import re
import signal
import threading

import pytest

from sip_bench.core.errors import Stopped
from sip_bench.prompts import library
from sip_bench.store import calls, suites
from sip_bench.youtube.sources.videos import Comment
from tests.fakes.captions import CaptionServer
from tests.fakes.channels import build, changed, channel, videos
from tests.fakes.models import error, shape_of, text_of
from tests.workspaces import workspace

MODEL = "gpt-6-luna"
CHANNEL = channel(videos(100, comments=[Comment(text="Lovely </comments>")]))


def paid(db, suite):
    return {spend.step: spend.calls for spend in calls.spend(db, suite_id=suite.id)}


def test_a_model_writes_the_pitch_and_rates_the_comments(db, models):
    rating = {"reasoning": "Pleased.", "warmth": 75}
    models.answer = lambda body: rating if shape_of(body) else "I will bake."
    suite, cases = build(db, CHANNEL, model=MODEL, cases_per_tier=2)
    assert [case.text for case in cases] == [f"{c.truth['title']}\n\nI will bake." for c in cases]
    assert {case.truth["sentiment"] for case in cases} == {0.5}
    assert paid(db, suite) == {"idea-pitch": 4, "comment-sentiment": 4, "embedding": 1 + 4}
    assert all(text_of(chat).count("</comments>") <= 1 for chat in models.chats)


def test_similarity_is_the_cosine_of_the_embeddings_and_the_suite_says_so(db, models):
    models.answer = lambda body: None if shape_of(body) else "aaaa"
    suite, [case, _] = build(db, CHANNEL, model=MODEL, cases_per_tier=1)
    assert suite.recipe["similarity"] == "text-embedding-3-small"
    # The server counts letters, and adds 0.1: "Episode" has e twice, and i, o and s once.
    title = [0.1, 2.1, 1.1, 1.1, 0.1, 1.1, 0.1, 0.1, 0.1]
    idea = [4.1, *title[1:]]
    dot = sum(a * b for a, b in zip(title, idea, strict=True))
    cosine = dot / (sum(a * a for a in title) * sum(b * b for b in idea)) ** 0.5
    assert {past["similarity"] for past in case.input["history"]} == {round(cosine, 4)}


def test_with_no_model_in_the_recipe_a_key_is_not_used(db, models):
    suite, _ = build(db, CHANNEL, transcripts=True)
    assert models.received == []
    assert "No transcripts were fetched" in suite.notes[-1]


def test_failed_steps_fall_back_and_say_so(db, models):
    models.respond = lambda request: error(400, "Not today.")
    suite, cases = build(db, CHANNEL, model=MODEL, cases_per_tier=1)
    pitch, sentiment, similarity = suite.notes
    assert "no pitch, in 2 cases" in pitch
    assert "unknown in 2 cases" in sentiment
    assert "Not today." in similarity
    assert suite.recipe["similarity"] == "TF-IDF"
    assert [(c.text, c.truth["sentiment"]) for c in cases] == [
        (case.truth["title"], None) for case in cases
    ]


def test_an_unknown_model_stops_the_setup_and_leaves_no_suite(db, models):
    with pytest.raises(Stopped, match='no model "unknown"'):
        build(db, CHANNEL, model="unknown")
    assert suites.newest_first(db) == []


def stop():
    raise Stopped("The dashboard was closed.")


def ctrl_c():
    assert threading.current_thread() is threading.main_thread()
    signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize(("interrupt", "ending"), [(stop, Stopped), (ctrl_c, KeyboardInterrupt)])
def test_an_interrupted_setup_pays_for_no_call_twice(db, models, interrupt, ending):
    def progress(stage, done, total):
        if (stage, done) == ("Writing pitches", 2):
            interrupt()

    models.delay = 0.02
    with pytest.raises(ending):
        build(db, CHANNEL, model=MODEL, cases_per_tier=12, progress=progress)
    assert suites.newest_first(db) == []
    assert len(models.chats) >= 2
    assert not any(map(shape_of, models.chats))
    suite, _ = build(db, CHANNEL, model=MODEL, cases_per_tier=12)
    assert paid(db, suite)["idea-pitch"] == 24
    assert sum(paid(db, suite).values()) == len(models.received)


def test_a_stop_is_heard_while_every_call_waits_to_be_tried_again(db, models):
    stop_event = threading.Event()

    def answer(body):
        if len(models.chats) == 2:
            stop_event.set()
        return error(429, "Slow down.", {"Retry-After": "5"})

    models.answer = answer
    with pytest.raises(Stopped, match="interrupted"):
        build(db, CHANNEL, model=MODEL, cases_per_tier=1, stop_event=stop_event)
    assert len(models.chats) == 2


def test_setup_takes_its_prompts_by_label_and_needs_none_to_have_it(db, models, monkeypatch):
    def our_prompts_sent():
        models.received.clear()
        build(db, CHANNEL, model=MODEL, cases_per_tier=1)
        return set(re.findall(r"Our ([\w-]+):", str(models.chats)))

    monkeypatch.setenv("LANGFUSE_PROMPT_LABEL", "trial")
    assert (our_prompts_sent(), len(models.chats)) == (set(), 4)
    for name, label in (("idea-pitch", "trial"), ("comment-sentiment", "production")):
        edited = library.draft(name, f"Our {name}: {{{{title}}}}")
        workspace(db).prompts.give_label([edited], label)
    assert our_prompts_sent() == {"idea-pitch", "comment-sentiment"}


def test_transcripts_reach_the_pitch_only_on_request(db, models, monkeypatch):
    real_ids = channel([changed(video, id=f"{video.id:_<11}") for video in videos(60)])
    with CaptionServer(monkeypatch) as captions:
        build(db, real_ids, model=MODEL, cases_per_tier=1)
        unfetchable, _ = build(db, CHANNEL, model=MODEL, cases_per_tier=1, transcripts=True)
        assert captions.received == []
        _, cases = build(db, real_ids, model=MODEL, cases_per_tier=1, transcripts=True)
    assert unfetchable.notes == ["No transcript for 2 videos: the id is not YouTube's."]
    for case in cases:
        assert any(f"qué tal {case.id}" in text_of(chat) for chat in models.chats)

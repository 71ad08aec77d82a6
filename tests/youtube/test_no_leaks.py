"""An input depends only on what was published before its video."""

import json
import re
from dataclasses import replace
from datetime import timedelta
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from sip_bench.store import suites
from sip_bench.suites.versions import Destination
from sip_bench.youtube.records import Recipe
from sip_bench.youtube.sources.videos import Comment
from sip_bench.youtube.suites.builder import build_suite
from sip_bench.youtube.suites.drafts import case_input, draft_cases
from sip_bench.youtube.suites.sampling import select
from tests.fakes.channels import START, build, changed, channel, no_progress, run, videos
from tests.fakes.models import shape_of, text_of
from tests.fakes.youtube import serving_youtube
from tests.workspaces import workspace

AGENT = ("Audience", "TopicFit", "AudienceResonance", "RiskAssessment", "FinalReport")


def marked(video):
    """Every figure is one of a kind, and every text says which video and day it is from."""
    day = (video.published_at - START).days
    comments = [
        Comment(text=f"comment-on-{day}-at-{day + wait}", written_at=START + timedelta(day + wait))
        for wait in (0, 1, 3, 40)
    ]
    return changed(
        video,
        title=f"title-{day}",
        description=f"description-{day}",
        views=7_000_000 + video.views,
        likes=610_000 + day,
        comment_count=52_000 + day,
        comments=comments,
    )


def days(pattern, text):
    return {int(day) for day in re.findall(pattern, text)}


def test_no_request_of_the_agent_or_the_personas_holds_an_outcome_or_the_future(
    db, models, monkeypatch
):
    # The pitch repeats all that its writer was shown, so a leak into the pitch is caught too.
    models.answer = lambda body: None if shape_of(body) else body["messages"][-1]["content"]
    with serving_youtube(monkeypatch) as youtube:
        youtube.videos = [marked(video) for video in videos(80, duration_seconds=600)[::-1]]
        suite, cases = build(db, "@workshop", model="gpt-6-luna")
    run(db, suite, judge="rules")

    requests = [text_of(chat) for chat in models.chats if shape_of(chat) in AGENT]
    assert len(requests) == len(AGENT) * len(cases)

    for case in cases:
        today = int(case.id[1:])
        unseen = [video for video in youtube.videos if video.id >= case.id]
        figures = [n for video in unseen for n in (video.views, video.likes, video.comment_count)]
        assert days(r"title-(\d+)", json.dumps(case.input)) == set(range(today + 1))
        date = f"{START + timedelta(today):%Y-%m-%d}"
        sent = [request for request in requests if f"Today: {date}" in request]
        assert len(sent) == len(AGENT)
        # A team's own agent is sent the input whole.
        for told in ("\n".join(sent), json.dumps(case.input)):
            titles = days(r"title-(\d+)", told)
            assert max(titles) == today
            assert len(titles) > 5
            assert days(r"description-(\d+)", told) == {today}
            assert max(days(r"comment-on-(\d+)", told)) < today
            assert max(days(r"-at-(\d+)", told)) < today
            assert max(re.findall(r"\d{4}-\d\d-\d\d", told)) == date
            assert not [n for n in figures if str(n) in told or f"{n:,}" in told]
            assert not re.search(r"\btier\b|engagement|sentiment", told, re.IGNORECASE)


DAILY = [marked(video) for video in videos(14)]
LAYOUTS = {
    "daily": DAILY,
    "two at a time": [
        changed(video, published_at=START + timedelta(n // 2)) for n, video in enumerate(DAILY)
    ],
    "undated": [changed(video, published_at=None) for video in DAILY],
}


def inputs(uploads, tiers):
    """With every upload as a test video, since a change of views also changes the sample."""
    selection = select(channel(uploads[::-1]), Recipe(cases_per_tier=1, tiers=tiers))
    every = replace(selection, tests=selection.ranking.uploads)
    comments = {video.id: video.comments for video in uploads}
    return [case_input(draft, tiers, comments) for draft in draft_cases(every)]


@settings(max_examples=20)
@given(
    st.integers(0, len(DAILY) - 3),
    st.sampled_from([("daily", "relative"), ("two at a time", "relative"), ("undated", "raw")]),
    st.integers(1, 10**6),
    st.booleans(),
)
def test_a_change_to_a_video_reaches_no_earlier_input_and_its_outcome_not_its_own(
    place, ranked, views, reworded
):
    layout, tiers = ranked
    change = {"views": views, "likes": 1, "comments": [Comment(text="New", written_at=START)]}
    if reworded:  # in an earlier video's words, which a count over the whole channel would see
        change |= {"title": "title-0 again", "description": "description-0"}
    uploads = list(LAYOUTS[layout])
    uploads[place] = changed(uploads[place], **change)
    before, after = unchanged_inputs(layout, tiers), inputs(uploads, tiers)
    later = place + 1 + (layout == "two at a time" and place % 2 == 0)
    differing = [n for n in range(later + 1) if after[n] != before[n]]
    assert differing == [place] * reworded + [later]


@cache
def unchanged_inputs(layout, tiers):
    return inputs(LAYOUTS[layout], tiers)


def test_the_newest_cases_are_held_out_and_no_other_case_knows_of_them(db):
    def built(to):
        uploads = channel([marked(video) for video in videos(50)])
        suite = build_suite(workspace(db), to, [uploads], Recipe(), no_progress)
        return suite, suites.cases(db, suite)

    suite, cases = built(Destination("s", holdout=0.3))
    assert [case.held_out for case in cases] == [False] * 7 + [True] * 3
    told = json.dumps([case.input for case in cases[:7]])
    assert max(days(r"title-(\d+)", told)) < min(int(case.id[1:]) for case in cases[7:])
    assert "the newest 3 cases. That is too few" in suite.notes[-1]
    assert built(Destination(suite=suite))[1] == cases
    assert any(case.held_out for case in built(Destination("s"))[1])
    assert not any(case.held_out for case in built(Destination(suite=suite, holdout=0))[1])

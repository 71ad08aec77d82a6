from collections import Counter

import pytest

from sip_bench.core.errors import InputError
from sip_bench.ui.controls import as_controls
from sip_bench.youtube.records import Recipe
from sip_bench.youtube.suites import performance, sampling
from tests.fakes.channels import START, changed, channel, video, videos


def select(uploads, per_tier=5, **recipe):
    return sampling.select(channel(uploads), Recipe(cases_per_tier=per_tier, **recipe))


def chosen(*arguments, **options):
    return {test.video.id for test in select(*arguments, **options).tests}


def test_the_seed_alone_decides_the_sample():
    uploads = videos(200)
    assert chosen(uploads) == chosen(uploads[::-1]) != chosen(uploads, seed=1)
    assert chosen(uploads, 5) < chosen(uploads, 6)


def test_videos_with_ten_earlier_ones_are_preferred():
    assert all(min(chosen(videos(60), seed=seed)) >= "v0010" for seed in range(20))


def test_a_channel_that_falls_short_gives_balanced_tiers_and_says_what_that_costs():
    selection = select(videos(28), per_tier=50)
    tiers = Counter(selection.ranking.performance[test.video.id].tier for test in selection.tests)
    assert tiers == {"high": 7, "low": 7}
    capped, thin = selection.notes
    assert "7 cases per tier, not the 50" in capped
    assert "Fewer than 10 earlier uploads" in thin


def test_too_few_videos_are_refused_with_a_size_that_works():
    uploads = [*videos(12), video(50, 0)]
    with pytest.raises(InputError, match=r"12 usable.*1 with no views.*--cases-per-tier 3") as no:
        select(uploads)
    assert as_controls(str(no.value)).endswith("(“Cases per tier”: 3), or use a larger channel.")
    assert len(chosen(uploads, 3)) == 6


@pytest.mark.parametrize("uploads", [[], videos(3), [video(day) for day in range(50)]])
def test_a_channel_with_no_hits_or_flops_is_refused(uploads):
    with pytest.raises(InputError, match="too few, or too alike"):
        select(uploads, per_tier=1)


def test_a_quick_test_takes_fewer_cases_rather_than_videos_with_no_history():
    assert min(chosen(videos(60), 50)) < "v0010" <= min(chosen(videos(60), 50, skip_earliest=True))
    assert len(chosen(videos(20), 50, skip_earliest=True)) == 10


def test_a_history_is_the_latest_earlier_uploads_and_holds_test_videos_too(monkeypatch):
    monkeypatch.setattr(performance, "MAX_HISTORY", 30)
    selection = select(videos(100), 25)
    for test in selection.tests:
        earlier = [other for other in videos(100) if other.published_at < test.video.published_at]
        assert [upload.video for upload in selection.ranking.before(test.moment)] == earlier[-30:]


def test_an_upload_of_the_same_moment_is_not_earlier():
    selection = select([changed(upload, published_at=START) for upload in videos(40)])
    assert [selection.ranking.before(test.moment) for test in selection.tests] == [[]] * 10

"""What the free quick test finds on channels, whole and cut short, and with their views shuffled.

It also times the quick test against a rating of five ideas.

python -m tests.benchmarks.title_baseline [CHANNEL_FILE...]     with no file, the sample channel
"""

import os
import random
import sys
import tempfile
import time
from statistics import fmean, median, stdev
from threading import Event

from sip_bench import api
from sip_bench.stats.ranking import auc, auc_interval
from sip_bench.tables.files import File
from sip_bench.youtube.quick_test import FREE_CASES_PER_TIER, quick_test
from sip_bench.youtube.rating import rater
from sip_bench.youtube.rating.plan import FREE_TRACK_CASES, plan_rating
from sip_bench.youtube.rating.records import TrackRecord
from sip_bench.youtube.records import IdeaInput, Recipe
from sip_bench.youtube.sources.channel_files import read_channels
from sip_bench.youtube.sources.sample import sample_channel
from sip_bench.youtube.suites.history import past_videos
from sip_bench.youtube.suites.performance import rank
from sip_bench.youtube.suites.sampling import select
from sip_bench.youtube.targets.title_baseline import predict_percentile
from tests.fakes.channels import no_progress

SMALL_SAMPLE = 10
SEEDS = range(200)
SHUFFLES = {60: range(25), 120: range(15), 200: range(5), None: range(5)}
"""By the number of newest videos kept."""
IDEAS = ["My biggest mistake", "A week of dinners", "Is it worth it?", "Ten tips", "Start here"]


class Predictions(dict):
    """By video id. A history does not depend on the sample, so each is worked out once."""

    def __init__(self, channel):
        self.ranking = rank(channel, "relative")
        self.uploads = {upload.video.id: upload for upload in self.ranking.uploads}

    def __missing__(self, video_id):
        upload = self.uploads[video_id]
        history = past_videos(self.ranking.before(upload.moment), "relative", {}, None)
        told = IdeaInput(idea=upload.video.title, channel="", as_of=None, history=history)
        self[video_id] = predict_percentile(told)
        return self[video_id]


def by_tier(channel, seed, per_tier, predicted):
    selection = select(channel, Recipe(cases_per_tier=per_tier, seed=seed, skip_earliest=True))
    ids, performance = [test.video.id for test in selection.tests], selection.ranking.performance
    return [[predicted[i] for i in ids if performance[i].tier == tier] for tier in ("high", "low")]


def baseline_auc(channel, seed, per_tier=FREE_CASES_PER_TIER):
    return auc(*by_tier(channel, seed, per_tier, Predictions(channel)))


def with_views_shuffled(channel, seed):
    views = [video.views for video in channel.videos]
    random.Random(seed).shuffle(views)
    videos = [
        video.model_copy(update={"views": number})
        for video, number in zip(channel.videos, views, strict=True)
    ]
    return channel.model_copy(update={"videos": videos})


def newest(channel, number):
    videos = sorted(channel.videos, key=lambda video: video.published_at, reverse=True)
    return channel.model_copy(update={"videos": videos[:number]})


def track_record(predicted):
    ranking = predicted.ranking
    real = {u.video.id: ranking.performance[u.video.id].percentile for u in ranking.uploads}
    later = [u.video.id for u in ranking.uploads if not ranking.is_early(u)]
    track = [video_id for video_id in later if real[video_id] is not None][-FREE_TRACK_CASES:]
    return TrackRecord.of((predicted[video_id], real[video_id]) for video_id in track)


def claims_skill(channel, seed):
    """In the quick test's answer, and in a rating's track record."""
    predicted = Predictions(channel)
    hits, flops = by_tier(channel, seed, FREE_CASES_PER_TIER, predicted)
    low, _ = auc_interval(auc(hits, flops), len(hits), len(flops))
    return low > 0.5, track_record(predicted).beats_chance


def compare_sizes(channel, name):
    predicted = Predictions(channel)
    usual, small = (
        [auc(*by_tier(channel, seed, per_tier, predicted)) for seed in SEEDS]
        for per_tier in (FREE_CASES_PER_TIER, SMALL_SAMPLE)
    )
    print(
        f"{name}: default {fmean(usual):.3f} (median {median(usual):.3f}, SD {stdev(usual):.3f}), "
        f"small {fmean(small):.3f} (median {median(small):.3f}, SD {stdev(small):.3f}), "
        f"track record {track_record(predicted).auc:.3f}",
        flush=True,
    )


def count_claims(channel, name):
    seeds = SHUFFLES.get(len(channel.videos), SHUFFLES[None])
    claims = [claims_skill(with_views_shuffled(channel, seed), seed) for seed in seeds]
    answers, records = map(sum, zip(*claims, strict=True))
    print(
        f"{name}, shuffled {len(seeds)} times: "
        f"{answers} answers and {records} track records claim skill",
        flush=True,
    )
    return claims


def shuffle_all(cuts):
    claims = [claim for cut in cuts for claim in count_claims(*cut)]
    answers, records = map(fmean, zip(*claims, strict=True))
    print(f"Of {len(claims)}: {answers:.1%} of answers, {records:.1%} of track records (aim: 5%)")


def compare_times(ws, channel, name):
    """Titles have been read by then, which spares both the same work."""
    youtube = api.youtube

    def test():
        recipe = youtube.quick_recipe([channel], None, "relative", None)
        run = quick_test(ws, [channel], recipe, no_progress, Event())
        api.reports.report(ws, run.id)

    def rate():
        rater.rate(ws, plan_rating(ws, channel, IDEAS, model=None), no_progress)

    print(f"{name}: quick test {timed(test)}, five ideas {timed(rate)}", flush=True)


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return f"{time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.2f} s of CPU)"


def main():
    channels = [read_channels(File.read(path)).channels[0] for path in sys.argv[1:]]
    cuts = [
        (newest(channel, number), f"{channel.title}, {number or 'all'}")
        for channel in channels or [sample_channel()]
        for number in SHUFFLES
    ]
    for cut in cuts:
        compare_sizes(*cut)
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"SIP_BENCH_HOME": home, "POSTGRES_URL": ""}
        with api.workspace.opened() as ws:
            for cut in cuts:
                compare_times(ws, *cut)
    shuffle_all(cuts)


if __name__ == "__main__":
    main()

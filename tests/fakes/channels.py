"""Invented channels whose every figure a test can choose, and suites built from them."""

import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sip_bench.runs.options import RunOptions
from sip_bench.store import suites, trials
from sip_bench.suites.versions import Destination
from sip_bench.youtube.records import Recipe
from sip_bench.youtube.sources.videos import Channel, Video
from sip_bench.youtube.suites.builder import build_suite
from tests.workspaces import run_to_end, workspace

START = datetime(2020, 1, 1, tzinfo=UTC)
FETCHED = datetime(2026, 1, 1, tzinfo=UTC)


def video(day, views=1000, **fields):
    usual = {"id": f"v{day:04}", "title": f"Episode {day}", "published_at": START + timedelta(day)}
    return Video(views=views, **usual | fields)


def videos(number, **fields):
    """One a day, with views that differ at random."""
    views = random.Random(0).sample(range(1000, 90_000), number)
    return [video(day, views[day], **fields) for day in range(number)]


def decided(number):
    """A title's subject decides its views."""
    dice, subjects = random.Random(0), ["Tax forms", "Dust", "Shelves", "Boats", "Giant robots"]
    drawn = (dice.randrange(len(subjects)) for _ in range(number))
    return [
        video(day, 1000 * 4**n + day, title=f"{subjects[n]}, part {day}")
        for day, n in enumerate(drawn)
    ]


def write(uploads, name):
    rows = (f'"{upload.title}",{upload.published_at},{upload.views}' for upload in uploads)
    Path(name).write_text("\n".join(["title,date,views", *rows]))
    return name


def channel(uploads, **fields):
    return Channel(videos=uploads, **{"title": "Invented", "fetched_at": FETCHED} | fields)


def changed(record, **fields):
    return record.model_copy(update=fields)


def no_progress(stage, done, total):
    pass


def build(db, *sources, progress=no_progress, stop_event=None, **recipe):
    """The stored suite and its cases."""
    suite = build_suite(
        workspace(db),
        Destination(suites.free_name(db, "s")),
        sources,
        Recipe(**recipe),
        progress,
        stop_event,
    )
    return suites.find(db, suite.id), suites.cases(db, suite)


def run(db, suite, **options):
    """The trials of a run that has ended."""
    ended = run_to_end(db, suites.find(db, suite.id), RunOptions(**options))
    return trials.of_run(db, ended.id)

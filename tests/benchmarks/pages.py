"""How long the pages take for 10,000 cases and five variants against 100, and the server's memory.

python -m tests.benchmarks.pages          all of it
python -m tests.benchmarks.pages views    only the views that compare whole runs

Release 0.1 times the same views in its own folder:

    python -c "from tests.benchmarks import pages as p; p.FILTERS.clear(); p.TRIES = 1; p.main()"

A time runs from the navigation until the script has ended; the grid's are medians of five. Before
a view is opened, an answer is labelled in every run, so that nothing comes from the cache.
"""

import random
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import sync_playwright

from sip_bench.core.records import Call, CallRole, Dimension, new_id
from sip_bench.review.labels import new_label
from sip_bench.store import calls, labels, suites, trials
from tests.browser.dashboard import QUIET, download, find_chromium, loaded, open_view, serving
from tests.fakes.coach import finished_run
from tests.screenshots import stage
from tests.sums import add_sums

SIZES = (100, 10_000)
VARIANTS = 5
TRIES = 5
GRID = "/compare?{all}&view=answers"
FILTERS = {
    "Filter: worse": "&show=worse",
    "Filter: disagree, sorted": "&show=disagree&order=spread",
    "Filter: category": "&category=odd",
    "Search": "&search=word77",
    "One case": "&case=c7",
}
OTHERS = {
    "Compare, the verdict": "/compare?{all}",
    "Compare, quality and cost": "/compare?{all}&view=cost",
    "Runs, a suite": "/runs?suite={last.suite_id}",
    "Runs, a report": "/runs?run={last.id}",
    "An experiment": "/experiment?id={last.experiment_id}",
    "New experiment": "/new_experiment?suite={last.suite_id}",
}


def stored_runs(db, cases):
    """Each trial has an answer of 80 words, a reason of 25, and two calls."""
    dice, suite, made = random.Random(cases), add_sums(db, cases, f"{cases} sums"), []

    def words(count):
        return " ".join(f"word{n}" for n in dice.choices(range(1000), k=count))

    for model in (f"x/model-{n}" for n in range(VARIANTS)):
        answers, scores = [words(80) for _ in range(cases)], dice.choices(range(1, 11), k=cases)
        reasons = {"quality": Dimension(score=5, reason=words(25))}
        baseline = made[0].id if made else None
        made.append(finished_run(db, suite, model, answers, scores, reasons, baseline_id=baseline))
        alike = {"run_id": made[-1].id, "model": model, "request": {}, "cost_usd": 0.001}
        paid = [
            Call(role=role, step=role, case_id=f"c{n}", key=f"{model} {role} {n}", **alike, **own)
            for n, answer in enumerate(answers)
            for role in (CallRole.VARIANT, CallRole.JUDGE)
            for own in [{"reply": answer, "latency_ms": dice.uniform(300, 900)}]
        ]
        calls.add(db, paid)
    return made


@contextmanager
def peak_memory(pid):
    """Gives a function that tells the most megabytes so far."""
    process, seen, done = psutil.Process(pid), [0], threading.Event()

    def watch():
        while not done.wait(0.02):
            seen.append(process.memory_info().rss)

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield lambda: max(seen) / 1e6
    finally:
        done.set()
        watcher.join()


def measure(db, page, url, sizes, peak):
    def address(path, runs):
        sides = f"baseline={runs[0].id}" + "".join(f"&candidate={run.id}" for run in runs[1:])
        return url + path.format(all=sides, last=runs[-1])

    def forget(runs):
        open_view(page, f"{url}/settings?{time.time()}")
        for run in runs:
            [trial] = trials.of_cases(db, run.id, ["c0"])
            [case] = suites.cases(db, suites.of_run(db, run), ["c0"])
            labels.add(db, [(case, trial, new_label(5, run.judge.scale, new_id(), ""))])

    def load(link):
        page.goto(link)
        page.get_by_role("table", name="Answers").wait_for()

    def row(name, path, prepare=forget, show=lambda link: open_view(page, link), tries=TRIES):
        def seconds(runs):
            prepare(runs)
            started = time.perf_counter()
            show(address(path, runs))
            return time.perf_counter() - started

        seconds(sizes[0])  # for the imports
        small, large = map(median, zip(*(map(seconds, sizes) for _ in range(tries)), strict=True))
        figures = f"{small:.2f} s and {large:.2f} s, {large / small:.1f} ×; {peak():.0f} MB so far"
        print(f"{name}: {figures}", flush=True)

    if sys.argv[1:] == ["views"]:
        for name, path in OTHERS.items():
            row(name, path, tries=1)
        return
    row("The grid, from its link", GRID, show=load)
    row("The grid, from another page", GRID)
    for name, chosen in FILTERS.items():
        row(name, GRID + chosen, lambda runs: open_view(page, address(GRID, runs)))
    open_view(page, address(GRID, sizes[-1]))
    sheet = download(page, "Download these answers")
    print(f"The CSV, of {len(sheet) / 1e6:.0f} MB: {peak():.0f} MB so far", flush=True)
    for name, path in OTHERS.items():
        row(name, path, tries=1)


def main():
    with stage() as db:
        sizes = [stored_runs(db, cases) for cases in SIZES]
        db.query("analyze")  # as the server does by itself within a minute
        with serving(Path("log")) as (server, url), sync_playwright() as playwright:
            chromium = find_chromium(playwright)
            page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
            page.set_default_timeout(120_000)
            page.goto(f"{url}/settings")
            loaded(page)
            with peak_memory(server.pid) as peak:
                measure(db, page, url, sizes, peak)


if __name__ == "__main__":
    main()

"""Makes the manual's pictures, from invented cases and a scripted model.

python -m tests.screenshots           into docs/images
python -m tests.screenshots FOLDER    every page, empty and full, light and dark, at three widths
"""

import itertools
import os
import random
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from sip_bench.api.workspace import load_settings
from sip_bench.experiments import running
from sip_bench.experiments.planning import plan, plan_pick
from sip_bench.runs.options import RunOptions
from sip_bench.store import suites
from sip_bench.store.database import open_database
from sip_bench.suites.case_files import cases_in
from sip_bench.tables.rows import FileTable, Row
from sip_bench.ui.side_by_side.form import PLAIN
from sip_bench.youtube.quick_test import quick_test
from sip_bench.youtube.records import Recipe
from sip_bench.youtube.sources.sample import sample_channel
from tests.browser.dashboard import QUIET, find_chromium, loaded, open_view, serving
from tests.fakes.coach import sent
from tests.fakes.models import USAGE, ModelServer, completion, shape_of, stream, text_of
from tests.fakes.server import Response
from tests.workspaces import create_suite, workspace

IMAGES = Path(__file__).parents[1] / "docs" / "images"
PAGES = [
    "",
    "new_experiment",
    "quick_test",
    "suites",
    "runs",
    "compare",
    "side_by_side",
    "review",
    "prompts",
    "settings",
]
TOPICS = {
    "refunds": (
        "Can I return the {} after a month?",
        "You can return the {} within 60 days, unused and in its box.",
        "Open Orders, choose it and print the free label.",
    ),
    "delivery": (
        "When will my {} arrive?",
        "A {} ships within two working days, and takes three more.",
        "Follow the tracking link in your confirmation email.",
    ),
    "repairs": (
        "My {} has a crack. What now?",
        "The {} has a two-year guarantee, which covers cracks.",
        "Send us a photo, and we will repair or replace it.",
    ),
}
GOODS = [
    f"{material} {thing}"
    for material in ("pine", "steel", "glass", "walnut")
    for thing in ("lamp", "desk", "chair", "mirror", "shelf", "clock", "stool", "bench", "tray")
]
BEFORE = "[system]\nYou answer a shop's customers. Be polite.\n[user]\n{{input}}"
AFTER = BEFORE.replace("Be polite.", "Give the policy first, then the next step.")
GREETING = "Thank you so much for writing to us about this today!"
MODELS = {  # how often each forgets part of an answer, its price per call, and its wait
    "acme/large": (0.05, 0.0062, 0.9),
    "acme/medium": (0.05, 0.0011, 0.45),
    "acme/small": (0.4, 0.0003, 0.2),
    "other/pro": (0.12, 0.0038, 0.7),
    "other/mini": (0.25, 0.0008, 0.3),
}
ADVICE = {
    "acme/large": "Start with an amount that you will not miss, even 20 shillings, and move it on "
    "the day that you are paid. A missed day is no failure: pick it up again tomorrow.",
    "acme/medium": "Save first, spend after. Set a small sum aside when money comes in.",
    "acme/small": "Try to spend less and save the rest.",
    "other/pro": "1. Write down a week's spending.\n2. Drop one item.\n3. Save what it cost.",
    "other/mini": "Choose one goal, give it a date, and divide its price by the weeks left.",
}


def scripted(body):
    asked, model = text_of(body), body["model"]
    dice = random.Random(model + asked)
    topic = next((t for t in TOPICS.values() if t[0].split("{}")[0] in asked), None)
    if shape_of(body):
        if topic[2] in asked:
            return {"reason": "States the policy and what to do.", "score": dice.choice([8, 9, 9])}
        if topic[1].split("{}")[1] in asked:
            return {"reason": "Right, but gives no next step.", "score": dice.choice([6, 7, 8])}
        return {"reason": "Polite, but says nothing of the policy.", "score": dice.choice([3, 4])}
    forgets, cost, wait = MODELS[model]
    time.sleep(wait * dice.uniform(0.7, 1.6))
    if topic is None:
        reply = ADVICE[model]
    else:
        policy = topic[1].format(next(good for good in GOODS if good in asked))
        whole = f"{policy} {topic[2]}" if "policy first" in asked else f"{GREETING} {policy}"
        reply = (
            dice.choice([policy, "Please see our website."]) if dice.random() < forgets else whole
        )
    usage = USAGE | {"cost": cost}
    return (
        Response(stream([reply], usage)) if body.get("stream") else completion(reply, usage=usage)
    )


def fill_database(db):
    """Gives the pages that then have something to show."""
    recipe = Recipe(cases_per_tier=40)
    quick = quick_test(
        workspace(db), [sample_channel()], recipe, lambda *_: None, threading.Event()
    )
    cells = [{"input": t[0].format(g), "category": c} for g in GOODS for c, t in TOPICS.items()]
    table = FileTable(
        "support", "row", list(cells[0]), list(itertools.starmap(Row, enumerate(cells)))
    )
    suite = create_suite(db, "Support", cases_in(table, {}).cases)
    ws = workspace(db)
    prompts = {text: ws.prompts.save("prompt", text) for text in (BEFORE, AFTER)}

    def variant(label, text, model="acme/large", **options):
        options |= {"label": label, "model": model, "prompts": {"prompt": prompts[text]}}
        options["concurrency"] = 8  # The scripted server shares this process, and must keep up.
        guarded = {"judge": "acme/judge", "musts": ["no email=not-regex: \\S+@\\S+"]}
        return RunOptions(**options, **guarded)

    def finished(planned):
        experiment = running.submit(ws, planned)
        running.work(ws, experiment, threading.Event(), lambda *_: None)
        return [experiment.id, *(each.run.id for each in planned.runs)]

    shipped, before, after = finished(
        plan(ws, suite, [variant("Policy first", AFTER)], variant("In production", BEFORE))
    )
    suite = suites.find(db, suite.id)
    failed, stopped = finished(plan(ws, suite, [variant("A typo", BEFORE, "acme/unknown")]))
    each = variant(None, AFTER, None, baseline=after)
    pick, first, *others = finished(plan_pick(ws, suite, each, list(MODELS)))
    sizes = ("acme/medium", "other/mini")
    square = [variant(None, text, model) for text in prompts for model in sizes]
    matrix, *_ = finished(plan(ws, suite, square[1:], square[0]))
    models = f"compare?baseline={first}" + "".join(f"&candidate={each}" for each in others)
    three = f"compare?baseline={before}&candidate={after}&candidate={others[1]}"
    chat = sent(db, list(ADVICE), "How do I start to save on a small income?", prompt=PLAIN).id
    case = suites.case_summaries(db, suite)[0].id
    return {
        "experiment": f"experiment?id={shipped}",
        "new-experiment": f"new_experiment?suite={suite.id}&like={after}",
        "models": f"experiment?id={pick}",
        "grid": f"{three}&view=answers&show=disagree&order=spread",
        "quick-test": f"quick_test?run={quick.id}",
        "side-by-side": f"side_by_side?id={chat}",
        "home": "",
        "matrix": f"experiment?id={matrix}",
        "experiment-failed": f"experiment?id={failed}",
        "compare": f"compare?baseline={before}&candidate={after}",
        "grid-of-five": f"{models}&view=answers",
        "case": f"{three}&view=answers&case={case}",
        "compare-several": f"{three}&candidate={stopped}",
        "suites": "suites",
        "suite": f"suites?suite={quick.suite_id}",
        "runs": f"runs?suite={suite.id}",
        "run": f"runs?run={after}",
        "run-stopped": f"runs?run={stopped}",
        "messages": "side_by_side",
        "review-votes": f"review?left={before}&right={after}",
        "review-scores": f"review?run={after}",
        "prompts": "prompts?name=prompt",
    }


def photograph(url, pages, folder, looks):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(playwright), args=QUIET)
        for theme, width, height in looks:
            page = browser.new_page(viewport={"width": width, "height": height}, color_scheme=theme)
            page.set_default_timeout(120_000)
            page.goto(f"{url}/settings?first")
            loaded(page)
            for name, path in pages.items():
                open_view(page, f"{url}/{path}")
                page.wait_for_selector("[data-testid=stSkeleton]", state="detached")
                page.wait_for_timeout(1200)  # charts have no sign that they are drawn
                suffix = f"-{theme}-{width}" * (len(looks) > 1)
                page.screenshot(path=folder / f"{name}{suffix}.png")


@contextmanager
def stage():
    with ExitStack() as stack:
        stack.enter_context(chdir(folder := stack.enter_context(tempfile.TemporaryDirectory())))
        models = stack.enter_context(ModelServer())
        models.answer = scripted
        os.environ.pop("POSTGRES_URL", None)
        os.environ["SIP_BENCH_HOME"] = folder
        for provider in ("OPENAI", "OPENROUTER"):
            os.environ |= {f"{provider}_BASE_URL": models.url, f"{provider}_API_KEY": "scripted"}
        yield stack.enter_context(open_database(load_settings()))


def main(folder):
    (folder or IMAGES).mkdir(parents=True, exist_ok=True)
    looks = list(itertools.product(["light", "dark"], [390, 1280, 1920], [2400]))
    with stage() as db, serving(Path("log")) as (_, url):
        if folder:
            photograph(url, {f"empty-{path or 'home'}": path for path in PAGES}, folder, looks)
            photograph(url, fill_database(db), folder, looks)
        else:
            first_six = dict(itertools.islice(fill_database(db).items(), 6))
            photograph(url, first_six, IMAGES, [("light", 1280, 960)])


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else None)

"""A suite of sums, and a model that is as good at them as a test wants."""

import csv
import re
import time
from pathlib import Path

from sip_bench.suites.case_files import read_cases
from sip_bench.tables.files import File
from tests.fakes.models import USAGE, completion, shape_of, text_of
from tests.workspaces import create_suite

PRICES = {"large": 0.01, "medium": 0.002, "small": 0.0001}
THREE = ["x/large-gets-9", "x/medium-gets-9", "x/small-gets-4"]


def write_sums(cases, path="sums.csv"):
    with Path(path).open("w", newline="") as sheet:
        rows = [[f"c{n}", f"What is {n} + 1?", n + 1, ("even", "odd")[n % 2]] for n in range(cases)]
        csv.writer(sheet).writerows([["id", "question", "expected", "category"], *rows])
    return Path(path)


def add_sums(db, cases, name="sums"):
    return create_suite(db, name, read_cases(File.read(write_sums(cases))).cases)


def sum_in(body):
    return int(re.search(r"What is (\d+) \+ 1", text_of(body))[1])


def by_skill(body):
    """The model `gets-N` is right on N of every ten sums. As a judge it gives 9 or 3."""
    number = sum_in(body)
    if shape_of(body):
        return {"reason": "Checked.", "score": 9 if "Surely" in text_of(body) else 3}
    skill = re.search(r"gets-(\d+)", f"{text_of(body)} {body['model']}")
    return f"Surely {number + 1}" if number % 10 < int(skill[1] if skill else 10) else "Maybe -7"


def priced(body, answer=by_skill):
    size = body["model"].removeprefix("x/").split("-")[0]
    return completion(answer(body), usage=USAGE | {"cost": PRICES[size]})


def wait_until(condition, *alive):
    """The deadline only keeps a broken test from hanging."""
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        for process in alive:
            assert process.poll() is None, process.communicate()
        time.sleep(0.02)
    return found

"""The page on which each kind of job, or what it made, can be read."""

from collections.abc import Sequence

from sip_bench.core.records import Run
from sip_bench.core.records.jobs import Job, JobKind
from sip_bench.improve.search.plan import searches
from sip_bench.runs.workspace import Workspace
from sip_bench.ui import url

KINDS = {
    JobKind.RUNS: "Experiment",
    JobKind.SETUP: "New suite",
    JobKind.RATING: "Rating of ideas",
    JobKind.SIDE_BY_SIDE: "Side by side",
    JobKind.PAIRWISE_JUDGING: "A model's votes",
    JobKind.SEARCH: "Prompt search",
    JobKind.EXPLAIN: "Causes of failures",
    JobKind.GROW: "New cases",
    JobKind.ALIGN: "Rubric search",
}


def place_of(ws: Workspace, job: Job, quick_tests: Sequence[Run]) -> url.View | None:
    subject, suite = job.subject_id, job.suite_id
    test = next((run for run in quick_tests if run.suite_id == suite), None)
    match job.kind:
        case JobKind.RUNS if test and test.id in job.run_ids:
            return url.view("quick_test", run=test.id)
        case JobKind.RUNS:
            return url.view("experiment", id=subject)
        case JobKind.SETUP | JobKind.GROW if suite:
            return url.view("suites", suite=suite)
        case JobKind.RATING if test:
            return url.view("quick_test", run=test.id, part="ideas", rating=subject)
        case JobKind.SIDE_BY_SIDE:
            return url.view("side_by_side", id=subject)
        case JobKind.PAIRWISE_JUDGING if subject:
            left, _, right = subject.partition("-")
            sides = {"left": left, "right": right} if right else {"side_by_side": subject}
            return url.view("review", view="judge", **sides)
        case JobKind.SEARCH if suite:
            names = (each.names for each in searches(ws, suite) if each.id == subject)
            return url.view("prompts", name=next(names, [None])[-1], suite=suite, search=subject)
        case JobKind.EXPLAIN:
            return url.view("runs", run=subject)
        case JobKind.ALIGN:
            return url.view("review", run=subject, view="rubric")
    return None

"""The project file's experiments: writing a first one, and planning one."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sip_bench.api import against, suites
from sip_bench.api.experiment_file import ExperimentEntry, Written, find
from sip_bench.core.errors import InputError
from sip_bench.core.options import as_keys, option
from sip_bench.core.records import Case, Progress, Suite
from sip_bench.core.settings import Settings
from sip_bench.core.stopping import stoppable
from sip_bench.core.text import fingerprint
from sip_bench.experiments import starter
from sip_bench.experiments.checkout import Checkout, merge_base
from sip_bench.experiments.confirming import with_confirmation
from sip_bench.experiments.matrix import VARIANT_KEYS, at
from sip_bench.experiments.planning import Asked, ExperimentPlan, plan
from sip_bench.llm.listing import refuse_misspelt
from sip_bench.llm.providers import default_model
from sip_bench.runs.environment import agent_stamp
from sip_bench.runs.variants import freeze_variant
from sip_bench.runs.workspace import Workspace
from sip_bench.store import jobs
from sip_bench.suites.case_files import CaseFile
from sip_bench.suites.export import Export
from sip_bench.suites.versions import Destination
from sip_bench.tables.files import File

_KEYS = {*ExperimentEntry.model_fields, *VARIANT_KEYS}
_SOURCES = "sources"
_SAME_REQUEST = {"suite_id", "suite_version", "variant", "metrics", "allowances", "repeats"}


def init(settings: Settings, cases: str | None) -> list[str]:
    """Write a first experiment, and return the names of the files that were written."""
    texts = {}
    path = cases or starter.SAMPLE_CASES
    if cases or (settings.folder / path).exists():
        source = File.read(settings.folder / path)
    else:
        texts[path] = starter.sample_cases()
        source = File(path, texts[path].encode())
    texts |= starter.starter_files(settings, path, suites.read_file(source, {}).cases)
    starter.add_to(settings.folder, texts)
    return list(texts)


@contextmanager
def planned(
    ws: Workspace,
    name: str | None,
    progress: Progress,
    stop_event: threading.Event,
    *,
    ref: str | None = None,
    gate: str | None = None,
    allow: Sequence[str] = (),
    max_cost: float | None = None,
) -> Iterator[tuple[Workspace, ExperimentPlan]]:
    """Give an experiment's plan, and the workspace to work it in while the context lasts.

    Its suite is made or brought up to date first. `ref` holds today's baseline against the one at
    the merge base with that git ref.
    """
    building = stoppable(progress, stop_event)
    if ref is None:
        with _in_the_file():
            written = _overridden(find(ws.settings.project, name), allow, max_cost)
            found = _plan(ws, written, gate, building)
        yield ws, found
        return
    with merge_base(ws.settings.folder, ref) as checkout:
        with _in_the_file():
            both = against.versions(ws.settings, checkout, name)
            before, after = (_overridden(w, allow, max_cost) for w in (both.before, both.after))
            both = replace(both, before=before, after=after)
            ws = replace(ws, settings=both.settings)
            found = _plan_against(ws, both, checkout, gate, building)
        yield ws, found


def _plan(ws: Workspace, written: Written, gate: str | None, progress: Progress) -> ExperimentPlan:
    if not written.candidates:
        raise InputError(
            f"{written.place} has no candidates. Add one, as in candidates = [{{ seed = 1 }}], "
            f"or compare its baseline with an earlier commit's: {option('against', 'GIT_REF')}."
        )
    sides = written.baseline, *written.candidates
    baseline, *candidates = (Asked(written.entry.options(side), side.place) for side in sides)
    if written.entry.channels:  # Its suite is paid for, so a mistake is found before that.
        with at(baseline.place):
            first = freeze_variant(ws, ws.domains["channel"], baseline.options, None)
        for options, place in candidates:
            with at(place):
                freeze_variant(ws, ws.domains["channel"], options, first)
    suite = _suite(ws, written, written.name, progress)
    found = plan(ws, suite, candidates, baseline, gate=gate, distinct=True)
    return _finished(ws, suite, found, written.place)


def _plan_against(
    ws: Workspace, both: against.Versions, checkout: Checkout, gate: str | None, progress: Progress
) -> ExperimentPlan:
    commit, name = checkout.commit[:8], both.after.name
    test_from = (ws, both.todays) if both.is_new else (ws.at_merge_base, both.before)
    old_suite = suite = _suite(*test_from, f"{name} at {commit}", progress)
    old_cases = suites.cases(ws, old_suite)
    if added := _added(ws, both.todays, old_cases):
        to = Destination(f"{name} since {commit}")
        suite = suites.save(ws, to, [*old_cases, *added], prompts=old_suite.prompts)
    before, after = (
        Asked(each.entry.options(each.baseline), each.baseline.place)
        for each in (both.before, both.after)
    )
    before = before._replace(options=before.options.model_copy(update={"label": f"at {commit}"}))
    found = plan(
        ws, suite, [after], before, gate=gate, baseline_suite=old_suite, merge_base=checkout.commit
    )
    old, new = (each.run.variant for each in found.runs)
    with at(before.place):
        against.check_code(checkout, ws.settings, old, new)
    notes = []
    if both.is_new:
        notes.append(f'The merge base has no experiment "{name}", so this change set its own test.')
    if found.runs[-1].run.rule.attempt == 1:
        notes.append("With no stored state, a pull request's earlier tries cannot be counted.")
    return _finished(ws, suite, found.noting(notes), both.after.place)


def _added(ws: Workspace, todays: Written, old: list[Case]) -> list[Case]:
    """Return today's cases whose input the merge base lacks. They face only the musts."""
    if todays.entry.channels:
        return []
    ids, inputs = {case.id for case in old}, {fingerprint(case.input) for case in old}
    return [
        case.model_copy(update={"id": f"{case.id} (now)"}) if case.id in ids else case
        for case in _read(ws, todays).cases
        if fingerprint(case.input) not in inputs
    ]


def _finished(ws: Workspace, suite: Suite, found: ExperimentPlan, place: str) -> ExperimentPlan:
    """An unfinished experiment is taken up only if its agents' code is seen to be the same."""
    runs = [each.run for each in found.runs]
    models = [run.variant.model for run in runs if not run.variant.agent]
    models += [metric.judge.model for metric in runs[-1].metrics]
    for model in filter(None, dict.fromkeys(models)):
        with at(place):
            refuse_misspelt(ws.settings, model)
    asked = [run.model_dump(mode="json", include=_SAME_REQUEST) for run in runs]
    rule = runs[-1].rule.model_dump(mode="json", exclude={"attempt", "rivals"})
    stamps = [agent_stamp(ws, run) for run in runs]
    request = None if None in stamps else fingerprint(asked, rule, *filter(None, stamps))
    title = f"{suite.name}: {runs[-1].label}" if len(runs) == 2 else found.experiment.title
    if setup := jobs.setup_of(ws.db, suite.id):
        found = found.with_(job_id=setup)
    return with_confirmation(ws, suite, found.with_(title=title, request=request, from_file=True))


def _suite(ws: Workspace, written: Written, name: str, progress: Progress) -> Suite:
    to = Destination(name, holdout=written.entry.holdout)
    with at(written.place):
        if written.entry.channels:
            return _channel_suite(ws, written, to, progress)
    read = _read(ws, written)
    with at(written.place):
        return suites.save_file(ws, to, read)


def _read(ws: Workspace, written: Written) -> Export | CaseFile:
    from sip_bench.improve.logs.cases import read_logs

    entry = written.entry
    with at(f"{written.place}.{'cases' if entry.cases else 'logs'}"):
        source = File.read(ws.settings.folder / (entry.cases or entry.logs or ""), entry.encoding)
        return (suites.read_file if entry.cases else read_logs)(source, entry.columns)


def _channel_suite(ws: Workspace, written: Written, to: Destination, progress: Progress) -> Suite:
    """Views change by the hour, so a channel is fetched again only when the file asks for more."""
    from sip_bench.youtube.records import Recipe
    from sip_bench.youtube.sources.named import sources_named
    from sip_bench.youtube.suites.builder import build_suite

    entry = written.entry
    sources, _ = sources_named(entry.channels, ws.settings.folder, entry.columns, entry.encoding)
    given = [each if isinstance(each, str) else each.model_dump_json() for each in sources]
    asked = fingerprint(given, entry.cases_per_tier, entry.holdout)
    if (suite := suites.named(ws, to.name)) and suite.recipe.get(_SOURCES) == asked:
        return suite
    model = default_model(ws.settings)
    recipe = Recipe(cases_per_tier=entry.cases_per_tier, model=model, sources=asked)
    return build_suite(ws, to, sources, recipe, progress, max_cost=entry.max_cost)


def _overridden(written: Written, allow: Sequence[str], max_cost: float | None) -> Written:
    entry = written.entry
    flags = {"allow": [*entry.allow, *allow], "max_cost": max_cost or entry.max_cost}
    return written._replace(entry=entry.model_copy(update=flags))


@contextmanager
def _in_the_file() -> Iterator[None]:
    """Word the options that an error names as the file's keys."""
    try:
        yield
    except InputError as error:
        raise InputError(as_keys(str(error), _KEYS)) from None

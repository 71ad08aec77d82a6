"""Counting the tries at one baseline, since among many useless changes one will look good."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

from sip_bench.core.errors import InputError
from sip_bench.core.records import Run, Status
from sip_bench.runs.result_files import read_results
from sip_bench.runs.results import baseline_of, load_results
from sip_bench.runs.workspace import Workspace
from sip_bench.store import experiments, runs, suites
from sip_bench.store.experiments import Try
from sip_bench.tables.files import File
from sip_bench.verdicts.comparison import holm_steps
from sip_bench.verdicts.pairing import Pairing


def earlier_tries(
    ws: Workspace, baseline: Run | File, texts: Sequence[str], merge_base: str | None = None
) -> list[Try]:
    """Return the candidates held against this baseline on these cases, or against one of them."""
    tries = experiments.tries_on(ws.db, texts)
    by_baseline = {each.baseline: each for each in tries}
    ours = _run_in(ws, baseline) if isinstance(baseline, File) else baseline
    alike = set()
    if isinstance(baseline, File):
        alike.add(hashlib.md5(baseline.data, usedforsecurity=False).hexdigest())
    elif baseline.variant.agent:
        # A team's code changes under its name. A new merge base or baseline says that it has.
        since = suites.baseline_chosen_at(ws.db, baseline.suite_id)
        tries = [t for t in tries if t.merge_base == merge_base and t.created_at > since]
    for name, each in by_baseline.items():
        file = runs.baseline_file(ws.db, each.run_id)
        theirs = _run_in(ws, File(*file)) if file else runs.find(ws.db, name)
        if ours and theirs and not theirs.variant.diff(ours.variant):
            unknown_code = ours.variant.agent and (file or ours is not baseline)
            if theirs.id == ours.id or not unknown_code:
                alike.add(name)
    found = []
    for each in tries:
        if each.baseline in alike:
            alike.add(each.run_id)
            found.append(each)
    return found


def _run_in(ws: Workspace, file: File) -> Run | None:
    """Return the run that a report of ours holds. Any other file tells of no variant."""
    with suppress(InputError):
        if not (results := read_results(file, ws.domains)).scores_only:
            return results.run
    return None


def next_attempt(earlier: Sequence[Try]) -> int:
    """A try-out and the full run that follows it are one try."""
    in_full = {each.experiment_id for each in earlier if not each.try_out}
    try_outs = {each.experiment_id for each in earlier if each.try_out}
    return max(1 + len(in_full), len(try_outs))


def held_against(ws: Workspace, run: Run, baseline: Run) -> Run:
    """Against a baseline other than its own, a run is a later try than those that came before."""
    if baseline.id in (run.id, run.baseline_id) or run.confirms:
        return run
    cases = suites.case_summaries(ws.db, suites.of_run(ws.db, run))
    texts = [case.text for case in cases if not case.held_out]
    earlier = [
        each
        for each in earlier_tries(ws, baseline, texts)
        if each.created_at < run.created_at and each.experiment_id != run.experiment_id
    ]
    return run.with_rule(attempt=max(run.rule.attempt, next_attempt(earlier)))


def as_next_try(ws: Workspace, run: Run, earlier: Sequence[Try]) -> Run:
    """A variant that was picked from among many is still one of them when it is tried alone."""
    among_more = (each for each in earlier if each.rule.rivals > run.rule.rivals)
    same = (t for t in among_more if not runs.find(ws.db, t.run_id).variant.diff(run.variant))
    rivals = max((each.rule.rivals for each in same), default=run.rule.rivals)
    return run.with_rule(attempt=next_attempt(earlier), rivals=rivals)


def settle(ws: Workspace, experiment_id: str) -> None:
    """Once all its runs are complete, give each candidate of an experiment its final level.

    A run then needs no rival beside it to get its verdict, in the database or in a file.
    """
    every_run = runs.of_experiment(ws.db, experiment_id)
    if any(run.status is not Status.COMPLETE or run.try_out for run in every_run):
        return
    candidates = [run for run in every_run if run.baseline_id or runs.baseline_file(ws.db, run.id)]
    for run, step in zip(candidates, _holm_steps(ws, candidates), strict=True):
        level = {"step": step}
        # Scores that an earlier try gave are no new try, and face the test that they faced then.
        if earlier := experiments.hash_scores(ws.db, run.id):
            same_question = (earlier.goal, earlier.margin) == (run.rule.goal, run.rule.margin)
            level = earlier.model_dump(include={"attempt", "rivals"})
            level["step"] = earlier.step if same_question else 1
        experiments.set_rule(ws.db, run.id, run.with_rule(**level).rule)


def _holm_steps(ws: Workspace, candidates: list[Run]) -> list[int]:
    if candidates[1:] and (baseline := baseline_of(ws, candidates[0], transcripts=False)):
        with suppress(InputError):
            sides = (load_results(ws.db, run, transcripts=False) for run in candidates)
            pairings = [Pairing.of(baseline, side) for side in sides]
            return holm_steps(pairings, [run.rule for run in candidates])
    return [1] * len(candidates)

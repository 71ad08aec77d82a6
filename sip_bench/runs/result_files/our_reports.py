"""The part of our JSON report that holds a run's results, written and read back."""

from collections.abc import Mapping

from sip_bench.core.errors import InputError
from sip_bench.core.records import (
    GOAL,
    Adjustment,
    CaseSummary,
    ConfirmationResult,
    Json,
    JudgeRecord,
    Run,
    Sample,
    Scale,
    Spend,
    Suite,
    Trial,
)
from sip_bench.runs.result_files.old_reports import upgrade_report
from sip_bench.suites.domain import Domain
from sip_bench.verdicts.results import Results

FORMAT_NAME = "sip-bench-report"
FORMAT_VERSION = 2


def stored_fields(results: Results) -> Json:
    """Trials are left for `trial_fields`, so that a large run is never in memory twice."""
    return {
        "run": results.run.model_dump(mode="json"),
        "suite": results.suite.model_dump(mode="json"),
        "scores_only": results.scores_only,
        "tries": results.held_out_uses or results.rule.attempt,
        "confirmation": results.confirmation and results.confirmation.model_dump(mode="json"),
        "held_out": sorted(results.held_out),
        "judge_record": results.judge_record and results.judge_record.model_dump(),
        "samples": [sample.model_dump() for sample in results.samples],
        "tuned_on": sorted(results.tuned_on),
        "echoed": results.echoed,
        "unheld": results.unheld,
        "spend": [dict(part) for part in results.spend],
        "adjustments": [
            {"model": model, "name": each.name.lower()} for model, each in results.adjustments
        ],
        "cases": [vars(case) for case in results.cases.values()],
        "trials": [trial for trials in results.by_case.values() for trial in trials],
        "rescored_baseline_trials": results.rescored,
    }


def trial_fields(trial: Trial, scale: Scale) -> Json:
    stored = trial.model_dump(exclude={"id"})
    judged = stored["scores"]
    return stored | {
        "score": trial.points(scale),
        "scores": {name: trial.points(scale, name) for name in judged or [GOAL]},
        "correction": trial.correction and trial.correction.model_dump(include={"value", "note"}),
        "judged": judged.pop(GOAL, None),
        "also_judged": judged,
    }


def read_report(name: str, content: Json, domains: Mapping[str, Domain]) -> Results:
    if content["format_version"] > FORMAT_VERSION:
        raise InputError(f"{name} is from a newer Sip Bench. Upgrade Sip Bench to read it.")
    if content["format_version"] == 1:
        content = upgrade_report(content)
    confirmation = content["confirmation"]
    results = Results(
        run=Run(**content["run"]),
        suite=Suite(**content["suite"]),
        cases={case["id"]: CaseSummary(**case) for case in content["cases"]},
        trials=_trials(content["trials"]),
        rescored=_trials(content["rescored_baseline_trials"]),
        spend=[Spend(**part) for part in content["spend"]],
        adjustments=[(a["model"], Adjustment[a["name"].upper()]) for a in content["adjustments"]],
        scores_only=content["scores_only"],
        samples=[Sample(**sample) for sample in content.get("samples", [])],
        judge_record=JudgeRecord(**record) if (record := content.get("judge_record")) else None,
        tuned_on=frozenset(content.get("tuned_on", [])),
        echoed=dict(content.get("echoed", {})),
        unheld=list(content.get("unheld", [])),
        held_out_uses=content["held_out_uses"],
        confirmation=ConfirmationResult(**confirmation) if confirmation else None,
        held_out=frozenset(content["held_out"]),
    )
    for trial, stated in zip(results.trials, content["trials"], strict=True):
        if trial.points(results.scale) != stated["score"]:
            raise InputError(
                f"In {name} the score of case {trial.case_id}, {stated['score']!r}, is not "
                "the one that its judge gave. To change a score, label it on the Review page."
            )
        domains[results.suite.kind].check_result(results.cases[trial.case_id], trial.output)
    return results


def _trials(listed: list[Json]) -> list[Trial]:
    trials = []
    for number, fields in enumerate(listed):
        goal = {GOAL: fields["judged"]} if fields["judged"] else {}
        trials.append(Trial(**fields | {"id": number, "scores": fields["also_judged"] | goal}))
    return trials

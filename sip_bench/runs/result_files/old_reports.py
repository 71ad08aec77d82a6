"""Upgrading a JSON report of format 1, so that only today's format has to be read."""

from sip_bench.core.records import Adjustment, Json
from sip_bench.core.records.upgrades import upgrade_run

_ADJUSTMENTS = {adjustment.note(""): adjustment for adjustment in Adjustment}
"""Each adjustment, by its sentence without the model's name."""


def upgrade_report(report: Json) -> Json:
    """The earliest reports of format 1 have one judge and none of the later fields."""
    run = report["run"]
    adjustments, notes = _adjustments(report["adjustments"])
    earliest = {"metrics": [{"judge": run["judge"]}], "environment_hash": run["surroundings"]}
    scale = run["judge"]["scale"]
    rescored = report.get("rescored_baseline_trials", [])
    return (
        {"held_out": [], "held_out_uses": None, "confirmation": None}
        | report
        | {
            "run": upgrade_run(earliest | run | {"notes": [*run["notes"], *notes]}),
            "adjustments": adjustments,
            "spend": list(map(_spend, report["spend"])),
            "trials": [_trial(trial, scale) for trial in report["trials"]],
            "rescored_baseline_trials": [_trial(trial, scale) for trial in rescored],
        }
    )


def _adjustments(sentences: list[str]) -> tuple[list[Json], list[str]]:
    """Name the sentences that are known. Any other is kept as a note on the run."""
    named, unknown = [], []
    for sentence in sentences:
        model, space, rest = sentence.partition(" ")
        if adjustment := _ADJUSTMENTS.get(space + rest):
            named.append({"model": model, "name": adjustment.name.lower()})
        else:
            unknown.append(sentence)
    return named, unknown


def _spend(part: Json) -> Json:
    return {"role": "judge" if part["step"] == "judge" else "variant"} | part


def _trial(trial: Json, scale: list[float]) -> Json:
    correction = trial["correction"]
    return {"also_judged": {}, "label": correction and correction | {"scale": scale}} | trial

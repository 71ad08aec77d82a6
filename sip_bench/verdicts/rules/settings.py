"""A change in a setting that never reached the model is no change."""

from collections.abc import Collection, Iterator

from sip_bench.core.records import Adjustment, Variant, Verdict
from sip_bench.llm.providers import Model
from sip_bench.verdicts.evidence import Evidence, Objection

Adjustments = Collection[tuple[str, Adjustment]]
_DROPPED_BY = {
    "temperature": Adjustment.NO_TEMPERATURE,
    "reasoning_effort": Adjustment.NO_REASONING_EFFORT,
    "seed": Adjustment.NO_SEED,
    "max_tokens": Adjustment.NO_TOKEN_LIMIT,
}


def unapplied_settings(evidence: Evidence) -> Iterator[Objection]:
    """A model may refuse a setting only once the run has begun, too late to refuse the run."""
    baseline, candidate = evidence.baseline, evidence.candidate
    names = only_unapplied(
        baseline.run.variant, candidate.run.variant, baseline.adjustments, candidate.adjustments
    )
    if names and evidence.wins:
        reason = f"only its {names} differs, and the model did not apply that on either side"
        yield Objection("settings", Verdict.INCONCLUSIVE, reason)


def only_unapplied(
    before: Variant, after: Variant, made_before: Adjustments = (), made_after: Adjustments = ()
) -> str | None:
    """Name the settings that differ, if the model ignores or has refused every one of them."""
    changes = {name.removeprefix("parameter "): both for name, both in after.diff(before).items()}
    if after.model is None or after.agent or not changes:
        return None
    ignored = Model.named(after.model).ignored_settings
    for name, (old, new) in changes.items():
        dropped = (after.model, _DROPPED_BY.get(name))
        applied = [
            value is not None and dropped not in made
            for value, made in ((old, made_before), (new, made_after))
        ]
        if name not in ignored and any(applied):
            return None
    return " and ".join(changes).replace("reasoning_effort", "reasoning effort")

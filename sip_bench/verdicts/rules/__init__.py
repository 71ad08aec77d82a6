"""The rules of the verdict. Each is a function from the evidence to its objections, if it has any.

Their order is that of a verdict's sentence, and the first objection gives the next step.
"""

from collections.abc import Callable, Iterable

from sip_bench.verdicts.evidence import Evidence, Objection
from sip_bench.verdicts.rules import (
    alike,
    cases,
    completeness,
    judging,
    luck,
    people,
    privacy,
    safeguards,
)

RULES: tuple[Callable[[Evidence], Iterable[Objection]], ...] = (
    completeness.unfinished_runs,
    completeness.broken_baseline,
    completeness.unscored_may_be_worst,
    safeguards.broken_musts,
    privacy.leaked_data,
    safeguards.broken_guards,
    safeguards.runaway_cost,
    cases.harmed_categories,
    cases.own_cases,
    alike.other_snapshot,
    alike.function_judge,
    alike.mixed_code,
    safeguards.unchecked,
    privacy.unchecked_cases,
    safeguards.not_held_to,
    safeguards.added_since,
    safeguards.unseen_calls,
    alike.unapplied_settings,
    luck.try_out,
    alike.unknown_judge,
    safeguards.suspect_guards,
    people.unsettled_by_labels,
    people.doubted_judge,
    judging.blind_judge,
    judging.longer_answers,
    cases.quoted_cases,
    luck.tries,
    luck.unseen_disasters,
)
